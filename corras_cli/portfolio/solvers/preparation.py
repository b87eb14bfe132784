"""Give a known solver an instance only in a form that it is known to read right."""

from collections.abc import Iterator
from pathlib import Path

from corras_cli.features.parsers.programs import Program
from corras_cli.io.files.compressed import without_compression
from corras_cli.io.files.instances import compression, line_blocks, unpacked
from corras_cli.portfolio.checking.contents import OTHER_FORMAT, Contents
from corras_cli.portfolio.checking.plain_programs import KEPT_IF_SUPPORTED, plain_text
from corras_cli.portfolio.solvers.instances import SAFE_NAME, Instance
from corras_cli.portfolio.solvers.presets import OPTIONS, Preset
from corras_cli.portfolio.solvers.solver import Solver

_LINE_ENDINGS = {"crlf", "unusual_text"}
"""A copy of the text with bare newlines has neither of these constructs."""
_SPELLINGS = _LINE_ENDINGS | {
    *("trailer", "wrapped_clauses", "no_last_zero", "no_header", "late_header", "wrong_counts"),
    *("zero_weights", "weights_above_top", "unusual_syntax", "unusual_names", "infinite_numbers"),
    *("objsense", "sense_in_comment", "free_layout", "blank_names", "spaces_in_names", "free_rows"),
    *("default_integer_bounds", "fractional_integer_bounds", "wide_binaries", "no_rows"),
    *("mps_constant", "lp_constant", "spaced_powers", "short_keywords", "trailing_comments"),
    *("brackets_in_names", "repeated_terms"),
}
"""Rewriting an instance plainly removes these constructs."""


def supported(solver: Solver) -> set[str]:
    """Return the constructs that a preset's solver reads right, with the options it will get."""
    words, preset = solver.command.words, solver.preset
    assert preset
    by_option = (c for c, word in preset.options.items() if OPTIONS in words or word in words)
    return {*preset.supports, *by_option}


def unsupported(solver: Solver, contents: Contents) -> set[str]:
    """Return the constructs that keep the solver from being run, even on a rewritten copy."""
    if not solver.preset:
        return set()
    removable = _SPELLINGS if contents.parsed else _LINE_ENDINGS
    missing = contents.constructs - supported(solver) - removable
    # Name what keeps the file from being rewritten, rather than what a rewrite would remove.
    return (missing - _SPELLINGS) or missing


def needs_rewriting(solver: Solver, contents: Contents) -> bool:
    return bool(solver.preset) and not contents.constructs <= supported(solver)


def _rewritten(solver: Solver, instance: Instance, contents: Contents) -> Path:
    parsed, suffix = contents.parsed, contents.format
    if isinstance(parsed, Program):
        kept = sorted(KEPT_IF_SUPPORTED & supported(solver))
        return instance.copy(".".join(["plain", *kept, suffix]), plain_text(parsed, suffix, kept))
    blocks = parsed.plain_text() if parsed else line_blocks(instance.path)
    return instance.copy(f"plain.{suffix}", blocks)


def _unpacked_files(instance: Instance, preset: Preset) -> Iterator[Path]:
    """Yield each file, or a copy where the solver needs one. Only the original finds includes."""
    for place, path in enumerate(instance.paths):
        suffix = Path(without_compression(path.name)).suffix
        if compression(path) or not suffix or set(preset.separators) & set(str(path)):
            suffix = suffix if suffix[1:].isalnum() else preset.suffixes[0]
            yield instance.copy(f"part{place}{suffix}", unpacked(path))
        else:
            yield path


def _single_file(instance: Instance) -> Path:
    """Return the file itself if that will do, or else an unpacked copy or a link."""
    path, suffix = instance.path, instance.suffix
    if instance.compression:
        return instance.copy(f"instance{suffix}", unpacked(path))
    if SAFE_NAME.fullmatch(str(path)) and path.name.endswith(suffix):
        return path
    return instance.link(f"instance{suffix}")


def prepared(solver: Solver, instance: Instance, contents: Contents) -> tuple[Path, ...]:
    """Return the files to give the solver. It must have no `unsupported` constructs."""
    if needs_rewriting(solver, contents):
        return (_rewritten(solver, instance, contents),)
    # A command that names `{instance}.sol` needs the file to be where it is.
    if not solver.preset or any("{instance}." in word for word in solver.command.words):
        return instance.paths
    if solver.preset.suffixes and contents.format == OTHER_FORMAT:
        return tuple(_unpacked_files(instance, solver.preset))
    return (_single_file(instance),)
