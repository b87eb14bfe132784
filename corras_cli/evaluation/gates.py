"""Limits on an evaluation's figures, for CI."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from corras_cli.errors import InputError
from corras_cli.evaluation.baseline import StoredReport, against_baseline
from corras_cli.evaluation.parts import Row
from corras_cli.evaluation.report import Check, Report

DEFAULT_TOLERANCE = 0.02
GATED: tuple[Row, ...] = ("top_pick", "schedule")


@dataclass(frozen=True)
class Gates:
    max_par10: float | None = None
    min_gap_closed: float | None = None
    min_tau: float | None = None
    baseline: StoredReport | None = None
    tolerance: float | None = None
    policy: str | None = None
    """`top_pick` or `schedule`; None for both."""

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
        planless = self.policy == "schedule" and cores == 1
        if cutoff is None and (self.max_par10 is not None or planless):
            raise InputError(
                "Quality scores have no PAR10, and on one core no schedule. Gate them with "
                "--min-gap-closed, --min-tau or --baseline."
            )

    def check(self, report: Report) -> Report:
        """Return the report with each gate's result, and with any notes on the baseline."""
        policies = [row for row in GATED if row in report.figures and self.policy in (None, row)]
        checks = list(self._against_limits(report, policies))
        if self.baseline is None:
            return replace(report, checks=checks)
        tolerance = DEFAULT_TOLERANCE if self.tolerance is None else self.tolerance
        further, notes = against_baseline(self.baseline, report, policies, tolerance)
        return replace(report, checks=checks + further, baseline_notes=notes)

    def _against_limits(self, report: Report, policies: list[Row]) -> Iterator[Check]:
        for policy in policies:
            name, figures = policy.replace("_", " "), report.figures[policy]
            if self.max_par10 is not None:
                yield Check(f"{name} PAR10", figures.mean, self.max_par10, at_most=True)
            if self.min_gap_closed is not None:
                yield Check(f"{name} gap closed", figures.gap_closed, self.min_gap_closed)
        if self.min_tau is not None:
            yield Check("Kendall's tau", report.evaluation.kendall_tau, self.min_tau)
