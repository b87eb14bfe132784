"""A comparison for people."""

from collections.abc import Iterator

import numpy as np

from corras_cli.errors import counted
from corras_cli.evaluation.comparison import Comparison
from corras_cli.report.blocks import VERDICTS, Document, Heading, Listing, abridged
from corras_cli.report.charts.chart import Chart
from corras_cli.report.charts.costs import performance_profile, scatter

ROLES = ("base", "new")
MOST_NAMES = 10
_TITLES = {
    "par10": "PAR10",
    "par2": "PAR2",
    "mean": "mean score",
    "solved": "solved",
    "shifted_geometric_mean": "shifted geometric mean",
}


def _table(comparison: Comparison) -> tuple[list[str], list[list[str | float]]]:
    """Return the keys of the measures, and a row for each side."""
    record = comparison.to_json()
    keys = [key for key in _TITLES if key in record["base"]]
    return keys, [[role, *(record[role][key] for key in ("name", *keys))] for role in ROLES]


def csv_table(comparison: Comparison) -> Listing:
    keys, (base, new) = _table(comparison)
    count = len(comparison.scenario.instances)
    factor = comparison.speedup.factor if comparison.speedup else None
    header = "role", "name", *keys, "instances", "speedup", "verdict"
    return Listing(
        "", header, [[*base, count, None, None], [*new, count, factor, comparison.verdict]]
    )


def finding_lines(comparison: Comparison) -> Iterator[str]:
    """Yield what each test found, and the instances that only one side solves."""
    words = {"better": "clearly better", "unclear": "no clear change", "worse": "clearly worse"}
    label = "PAR10" if comparison.scenario.measure.timed else "Mean score"
    yield f"{label}: {words[comparison.cost_verdict]}."
    if speedup := comparison.speedup:
        words |= {"better": "clearly faster", "worse": "clearly slower"}
        ends = speedup.interval
        interval = f" (95% interval {ends[0]:.3g} to {ends[1]:.3g})" if ends else ""
        yield f"Speed-up: {speedup.factor:.3g}{interval}, {words[speedup.verdict]}."
    for heading, names in (("Gained", comparison.gained), ("Lost", comparison.lost)):
        if names:
            yield f"{heading} {counted(len(names), 'instance')}: {abridged(names, MOST_NAMES)}."


def verdict_sentence(comparison: Comparison) -> str:
    (base, new), speedup = comparison.names, comparison.speedup
    sentence = f"Verdict: {new} is {VERDICTS[comparison.verdict]} {base}"
    if comparison.verdict == "unclear" and speedup and speedup.verdict == "better":
        return f"{sentence}: it is faster, but its PAR10 is higher."
    if comparison.verdict == comparison.cost_verdict:
        return f"{sentence}."
    return f"{sentence}, as it is {'faster' if comparison.verdict == 'better' else 'slower'}."


def comparison_document(comparison: Comparison) -> Document:
    scenario, (keys, rows) = comparison.scenario, _table(comparison)
    title = f"{scenario.name}: {counted(len(scenario.instances), 'instance')}, {scenario.measure}"
    return [
        Listing(title, ("", " ", *(_TITLES[key] for key in keys)), rows),
        *comparison.notes,
        *finding_lines(comparison),
        Heading(verdict_sentence(comparison)),
    ]


def comparison_charts(comparison: Comparison) -> list[Chart]:
    """An instance is drawn as solved if all of its repetitions were. Scores have no profile."""
    scenario, sides = comparison.scenario, (comparison.base, comparison.new)
    if not scenario.measure.timed:
        return [scatter(scenario, comparison.names, *(side.costs for side in sides))]
    solved = [side.solved == 1 for side in sides]
    base, new = np.where(solved, [side.costs for side in sides], scenario.runs.bounds[1])
    names = [f"{role}: {name}" for role, name in zip(ROLES, comparison.names, strict=True)]
    profile = performance_profile(names, np.where(solved, comparison.times, np.inf))
    return [scatter(scenario, comparison.names, base, new), profile]
