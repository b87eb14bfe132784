"""This module reads a log, and judges whether its latest model still fits the instances."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from corras_cli.core.method import UNFAMILIAR_SHARE
from corras_cli.errors import InputError
from corras_cli.io.files.text import reading
from corras_cli.io.files.versioned import check_format
from corras_cli.portfolio.logs import KIND, SOLVES, VERSION

FALSE_ALARMS = 0.001
"""Each test calls a sound model stale this rarely, since a log is looked at again and again."""


def exceeds_chance(count: int, expected: float, trials: int, trained_on: int) -> bool:
    """Tell whether so many events in so many trials are more than chance explains.

    The model's rate is itself an estimate from its training instances. So the count follows a
    beta-binomial law, and a long log doesn't turn a small error of that rate into a finding.
    """
    from scipy.stats import betabinom

    rate = expected / max(trials, 1)
    law = betabinom(trials, 1 + rate * trained_on, 1 + (1 - rate) * trained_on)
    return count > expected and bool(law.sf(count - 1) < FALSE_ALARMS)


@dataclass
class Tally:
    """A tally sums up the solves of one model."""

    model_file: str = ""
    solvers_file: str = ""
    trained_on: int = 0
    changed: tuple[str, ...] = ()
    """At the last solve, these solvers were no longer those that had been measured."""
    solves: int = 0
    solved: int = 0
    expected_solved: float = 0.0
    with_features: int = 0
    unfamiliar: int = 0
    not_kept: int = 0
    """The log had no room for so many of the instances that it should have kept."""

    def add(self, record: dict[str, Any]) -> None:
        """Count a solve. A damaged record raises an error before it has changed the tally."""
        solved, familiar, kept = bool(record["solved"]), record["familiar"], record["kept"]
        # A model of quality scores expects nothing, so its solves can't surprise it.
        chance = float(solved if record["chance"] is None else record["chance"])
        origin = str(record["model_file"]), str(record["solvers_file"]), int(record["trained_on"])
        if not (math.isfinite(chance) and 0 <= chance <= 1):
            raise ValueError(chance)
        self.changed = tuple(map(str, record["changed"]))
        self.model_file, self.solvers_file, self.trained_on = origin
        self.solves += 1
        self.solved += solved
        self.expected_solved += chance
        self.with_features += familiar is not None
        self.unfamiliar += familiar is False
        self.not_kept += (familiar is False or not solved) and not kept

    @property
    def too_unfamiliar(self) -> bool:
        usual = UNFAMILIAR_SHARE * self.with_features
        return exceeds_chance(self.unfamiliar, usual, self.with_features, self.trained_on)

    @property
    def too_unsolved(self) -> bool:
        unsolved, usual = self.solves - self.solved, self.solves - self.expected_solved
        return exceeds_chance(unsolved, usual, self.solves, self.trained_on)


@dataclass(frozen=True)
class LogReport:
    directory: Path
    latest: Tally
    """This is the tally of the model that solved last."""
    distinct: Tally
    """This counts only its first solve of each instance, since a repeat is no new evidence."""
    earlier_solves: int
    damaged_lines: int

    @property
    def stale(self) -> bool:
        return self.distinct.too_unfamiliar or self.distinct.too_unsolved


def is_log(path: Path) -> bool:
    return (path / SOLVES).is_file()


def inspect_log(directory: Path) -> LogReport:
    path, damaged, latest = directory / SOLVES, 0, ""
    tallies: dict[str, Tally] = defaultdict(Tally)
    distinct: dict[str, Tally] = defaultdict(Tally)
    seen = set()
    with reading(path), path.open("rb") as lines:
        for line in filter(bytes.strip, lines):
            try:
                record = orjson.loads(line)
                if record["version"] > VERSION:
                    check_format(record, KIND, VERSION, path)
                model, instance = str(record["model"]), str(record["digest"])
                tallies[model].add(record)
                latest = model
                if (model, instance) not in seen:
                    seen.add((model, instance))
                    distinct[model].add(record)
            except InputError:
                raise
            except (ValueError, TypeError, KeyError):
                damaged += 1
    earlier = sum(tally.solves for model, tally in tallies.items() if model != latest)
    return LogReport(directory, tallies[latest], distinct[latest], earlier, damaged)
