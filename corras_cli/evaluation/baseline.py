"""An earlier report to gate against, and the limits that it sets for a new one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from corras_cli.core.arrays import Array, known_mean
from corras_cli.core.measure import Measure
from corras_cli.core.metrics import chance_total
from corras_cli.errors import InputError, counted
from corras_cli.evaluation.records import Record, number_or_none
from corras_cli.evaluation.report import KIND, VERSION, Check, Report
from corras_cli.evaluation.saved import LEAST_NEW_INSTANCES
from corras_cli.io.files.versioned import check_format, read_json

RENEW = "write a new one with `corras evaluate --format json`"
_PROTOCOL = {
    "cutoff": "another cutoff",
    "maximize": "another kind of measure",
    "protocol": "another protocol",
    "folds": "another number of folds",
    "grouped": "another --group-by",
    "feature_costs_counted": "another treatment of feature costs",
    "cores": "another number of --cores",
}
"""The keys in which two reports must agree, each with the words for a difference."""
_IMPLIED = {"cores": 1, "time_unit": None, "copies": None, "by_instance": None}
"""What a report of 0.1.0 doesn't state."""
_GATED = ("top_pick", "schedule", "kendall_tau")


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise ValueError(number)
    return number


@dataclass(frozen=True, eq=False)
class StoredReport:
    """What a gate reads of a report's JSON."""

    facts: Record
    """This has the keys of the protocol, and `time_unit`, `instance_digest` and `copies`."""
    ranked: tuple[tuple[str, ...], int]
    """These are the solvers, and how many of them a ranking holds."""
    gap: float | None
    """This is the distance from the single best to the virtual best, where that is known."""
    means: Array
    """These are the means of `_GATED`, with NaN for any that the report lacks."""
    values: Mapping[str, Array]
    """Each instance has its own values of `_GATED` here. A report of 0.1.0 lists no instances."""

    @classmethod
    def of(cls, record: Record) -> "StoredReport":
        """Raise a LookupError, TypeError or ValueError if anything is absent or misshapen."""
        record = _IMPLIED | record
        key, solvers = Measure.of_report(record).key, tuple(record["solvers"])
        keep = min(dict(record["settings"]).get("keep") or len(solvers), len(solvers))
        single, virtual = _finite(record["single_best"][key]), record["virtual_best"][key]
        planned, tau = record["cutoff"] or record["cores"] > 1, record["kendall_tau"]
        top_pick = _finite(record["top_pick"][key])
        schedule = _finite(record["schedule"][key]) if planned else None
        table = record["by_instance"] or dict.fromkeys(["instance", *_GATED], ())
        absent = [None] * len(table["instance"])
        values = np.array([table[name] or absent for name in _GATED], float).T
        if not np.isfinite(values[:, : 2 if planned else 1]).all():
            raise ValueError("an instance lacks its cost")
        return cls(
            {name: record[name] for name in (*_PROTOCOL, "time_unit", "instance_digest", "copies")},
            ranked=(solvers, keep),
            gap=None if virtual is None else abs(single - _finite(virtual)),
            means=np.array([top_pick, schedule, tau and _finite(tau)], float),
            values=dict(zip(table["instance"], values, strict=True)),
        )


def read_baseline(path: Path) -> StoredReport:
    record = read_json(path, KIND)
    check_format(record, KIND, VERSION, path)
    try:
        return StoredReport.of(record)
    except (LookupError, TypeError, ValueError):
        raise InputError(f"{path} is incomplete. To mend that, {RENEW}.") from None


def _incomparable(made_with: str) -> InputError:
    return InputError(
        f"The baseline can't be compared: it was made with {made_with}. Run as it was run, or "
        f"{RENEW}."
    )


def _noise(changes: Array, copies: Array) -> float:
    """Return what the mean of the instances' changes would seldom reach by chance."""
    known = ~np.isnan(changes)
    return chance_total(changes[known], copies[known]) / int(known.sum()) if known.any() else 0.0


def _on_shared_instances(
    old: StoredReport, new: StoredReport, report: Report
) -> tuple[Array, Array, Array, str]:
    """Return both reports' means on the instances that both have, their noise, and a note."""
    then, now = old.values.keys(), new.values.keys()
    if not then:
        raise _incomparable("other instances, and by a corras that didn't list them")
    names = [name for name in now if name in then]
    if len(names) < min(LEAST_NEW_INSTANCES, len(then)):
        raise _incomparable(f"other instances, and shares only {len(names)} with this data")
    note = (
        f"The baseline was compared on the {counted(len(names), 'instance')} that both reports "
        f"have: {len(now - then):,} are new, and {len(then - now):,} are gone."
    )
    before, after = (np.column_stack([one.values[name] for name in names]) for one in (old, new))
    noise = np.zeros(len(_GATED))
    if report.evaluation.splits:
        copies = report.evaluation.copies[[name in then for name in now]]
        noise = np.array([_noise(changes, copies) for changes in after - before])
        note += " That changes the folds, so the limits allow for chance."
    return known_mean(before, 1), known_mean(after, 1), noise, note


def against_baseline(
    old: StoredReport, report: Report, policies: Sequence[str], tolerance: float
) -> tuple[list[Check], list[str]]:
    """Check the policies' means, and τ, against the old report's. Return any notes as well."""
    new, measure = StoredReport.of(report.to_json()), report.measure
    changes = [words for key, words in _PROTOCOL.items() if old.facts[key] != new.facts[key]]
    if old.facts["time_unit"] and measure.unit and old.facts["time_unit"] != measure.unit:
        changes.append("another --time-unit")
    if changes:
        raise _incomparable(" and ".join(changes))
    before, after, noise, note = old.means, new.means, np.zeros(len(_GATED)), ""
    if old.facts["instance_digest"] != new.facts["instance_digest"]:
        before, after, noise, note = _on_shared_instances(old, new, report)
    elif report.evaluation.splits and report.copies > report.straddling and not old.facts["copies"]:
        note = (
            f"The baseline is from a corras that let copies of an instance into different folds. "
            f"{report.copies:,} instances here are copies, so its figures may be too good: "
            "make a new baseline with `corras evaluate --format json`."
        )
    now = report.evaluation.baselines
    # Where the true gap is unknown, the runs that were made still give the tolerance a scale.
    gap = now.single_best.mean - now.virtual_best.mean if old.gap is None else old.gap
    checks, label = [], "PAR10" if measure.timed else "mean"
    for place, policy in enumerate(_GATED):
        if policy in policies:
            name = f"{policy.replace('_', ' ')} {label} against the baseline"
            limit = float(before[place] + measure.sign * (tolerance * gap + noise[place]))
            checks.append(Check(name, float(after[place]), limit, at_most=not measure.maximize))
    # A ranking of other solvers is another task, so its tau says nothing about this one.
    if old.ranked == new.ranked and not np.isnan(before[-1]):
        limit = float(before[-1] - tolerance - noise[-1])
        checks.append(Check("Kendall's tau against the baseline", number_or_none(after[-1]), limit))
    return checks, [note] if note else []
