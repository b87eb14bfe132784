"""The gates of `corras evaluate`, which are limits on its figures for CI."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from corras_cli.cli.options import option
from corras_cli.errors import InputError
from corras_cli.evaluation.baseline import StoredReport, against_baseline
from corras_cli.evaluation.report import Check, Report

DEFAULT_TOLERANCE = 0.02


class Gated(StrEnum):
    top_pick = "top-pick"
    schedule = "schedule"


def _limit(text: str, **details: str) -> object:
    return option(text, "Gates", metavar="X", **details)


@dataclass(frozen=True)
class Gates:
    max_par10: Annotated[float | None, _limit("Fail above this PAR10.")] = None
    min_gap_closed: Annotated[float | None, _limit("Fail below this gap closed.")] = None
    min_tau: Annotated[float | None, _limit("Fail below this Kendall's τ.")] = None
    baseline: Annotated[
        Path | None, option("Fail if worse than this earlier JSON report.", "Gates", metavar="FILE")
    ] = None
    tolerance: Annotated[
        float | None, _limit("How much worse is allowed.", show_default=str(DEFAULT_TOLERANCE))
    ] = None
    policy: Annotated[Gated | None, option("Gate just one.", "Gates", show_default="both")] = None

    def __post_init__(self) -> None:
        limits = (self.max_par10, self.min_gap_closed, self.min_tau, self.tolerance)
        if not all(math.isfinite(limit or 0) for limit in limits) or (self.tolerance or 0) < 0:
            raise InputError(
                "A gate's limit must be a finite number, and --tolerance not negative."
            )
        if self.tolerance is not None and self.baseline is None:
            raise InputError(
                "--tolerance has no effect without --baseline. Give one, or leave it out."
            )
        if self.policy and not self.active:
            raise InputError("--policy has no effect without a gate, such as --min-gap-closed.")

    @property
    def active(self) -> bool:
        gates = (self.max_par10, self.min_gap_closed, self.min_tau, self.baseline)
        return any(gate is not None for gate in gates)

    def require_applicable(self, cutoff: float | None, cores: int) -> None:
        """Refuse a gate on a figure that this data cannot have."""
        planless = self.policy == Gated.schedule and cores == 1
        if cutoff is None and (self.max_par10 is not None or planless):
            raise InputError(
                "Quality scores have no PAR10, and on one core no schedule. Gate them with "
                "--min-gap-closed, --min-tau or --baseline."
            )

    def check(self, report: Report, baseline: StoredReport | None) -> Report:
        """Return the report with each gate's result, and with any notes on the baseline."""
        chosen = [self.policy.name] if self.policy else [policy.name for policy in Gated]
        gated = {row: figures for row, figures in report.figures.items() if row in chosen}
        checks = []
        for row, figures in gated.items():
            name = row.replace("_", " ")
            if self.max_par10 is not None:
                checks.append(Check(f"{name} PAR10", figures.mean, self.max_par10, at_most=True))
            if self.min_gap_closed is not None:
                checks.append(Check(f"{name} gap closed", figures.gap_closed, self.min_gap_closed))
        if self.min_tau is not None:
            checks.append(Check("Kendall's tau", report.evaluation.kendall_tau, self.min_tau))
        if baseline is None:
            return replace(report, checks=checks)
        tolerance = DEFAULT_TOLERANCE if self.tolerance is None else self.tolerance
        further, notes = against_baseline(baseline, report, list(gated), tolerance)
        return replace(report, checks=checks + further, baseline_notes=notes)
