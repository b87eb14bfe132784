"""What `--help` prints. It is laid out here, since typer's own layout changes with its version.

The formatters and contexts are click's, which newer typers keep private: hence `Any`.
"""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, get_args

import typer
from typer.core import TyperCommand, TyperGroup
from typer.models import ArgumentInfo

from corras_cli.cli.options import NETWORK, PAPERS
from corras_cli.errors import option_name

ARGUMENTS = "Arguments"
RARELY_NEEDED = ("Columns", PAPERS, NETWORK)
"""These panels come last, in this order."""
MOST_INDENT = 24
BRIEF_PER_LINE = 3
"""A line has this many of the network's options, which are listed without their meanings."""


def _usage(name: str, kind: Any, info: Any) -> str:
    """Write an option's names and its value, as in `--output, -o FILE`."""
    # Inside Annotated, typer keeps an option's first name in the place of its default.
    names = [flag for flag in (info.default, *info.param_decls) if isinstance(flag, str)]
    enums = [k for k in (kind, *get_args(kind)) if isinstance(k, type) and issubclass(k, Enum)]
    value = info.metavar or "|".join(choice.value for enum in enums for choice in enum)
    return f"{', '.join(names) or option_name(name)} {value}".strip()


@dataclass(frozen=True)
class HelpEntry:
    """This is an argument or an option, as the help and the command reference show it."""

    panel: str
    usage: str
    meaning: str
    default: str
    required: bool

    @classmethod
    def of(cls, parameter: inspect.Parameter) -> "HelpEntry":
        kind, info = get_args(parameter.annotation)
        required = parameter.default is parameter.empty
        if isinstance(info, ArgumentInfo):
            return cls(ARGUMENTS, str(info.metavar), str(info.help), "", required)
        unset = required or parameter.default is None or parameter.default is False
        default = "" if unset else str(parameter.default)
        shown = info.show_default if isinstance(info.show_default, str) else default
        panel, usage = info.rich_help_panel or "Options", _usage(parameter.name, kind, info)
        return cls(panel, usage, info.help, shown, required)

    @property
    def text(self) -> str:
        if self.required and self.panel != ARGUMENTS:
            return f"{self.meaning} Required."
        return f"{self.meaning} Default: {self.default}." if self.default else self.meaning


def entries(command: Callable[..., Any]) -> dict[str, HelpEntry]:
    """Return a command's entries, by the names of its function's parameters."""
    parameters = inspect.signature(command).parameters
    return {name: HelpEntry.of(own) for name, own in parameters.items() if get_args(own.annotation)}


def _write_description(formatter: Any, text: str) -> None:
    """Write a command's docstring. Its fenced examples are never wrapped."""
    for place, part in enumerate(re.split(r"\s*```\n?", text.strip())):
        if not part:
            continue
        formatter.write_paragraph()
        if place % 2:
            formatter.write("".join(f"  {line}\n" for line in part.splitlines()))
        else:
            formatter.write_text(part.strip())


def _write_section(formatter: Any, title: str, rows: Sequence[tuple[str, str]]) -> None:
    with formatter.section(typer.style(title, bold=True)):
        formatter.write_dl(rows, col_max=MOST_INDENT)


def _write_briefly(formatter: Any, title: str, members: Sequence[HelpEntry]) -> None:
    with formatter.section(f"{typer.style(title, bold=True)}, with their defaults"):
        pairs = [f"{entry.usage.split()[0]}={entry.default}" for entry in members]
        for first in range(0, len(pairs), BRIEF_PER_LINE):
            formatter.write_text("  ".join(pairs[first : first + BRIEF_PER_LINE]))


class CommandHelp(TyperCommand):
    def _panels(self) -> Iterator[tuple[str, list[HelpEntry]]]:
        own = entries(self.callback).values() if self.callback else ()
        used = dict.fromkeys(entry.panel for entry in own)
        usual = [panel for panel in used if panel not in RARELY_NEEDED]
        for panel in (*usual, *(panel for panel in RARELY_NEEDED if panel in used)):
            yield panel, [entry for entry in own if entry.panel == panel]

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = dict(self._panels()).get(ARGUMENTS, [])
        return ["[OPTIONS]", *(a.usage if a.required else f"[{a.usage}]" for a in arguments)]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.format_usage(ctx, formatter)
        _write_description(formatter, self.help or "")
        for panel, members in self._panels():
            if panel == NETWORK:
                _write_briefly(formatter, panel, members)
            else:
                _write_section(formatter, panel, [(entry.usage, entry.text) for entry in members])


class GroupHelp(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.format_usage(ctx, formatter)
        _write_description(formatter, self.help or "")
        summaries = [
            (name, (own.help or "").split("\n\n")[0]) for name, own in self.commands.items()
        ]
        _write_section(formatter, "Commands", summaries)
        # Click keeps the names of --help in a set, whose order changes from run to run.
        known: list[Any] = self.get_params(ctx)
        options = [(", ".join(sorted(option.opts)), option.help) for option in known]
        _write_section(formatter, "Options", options)
