"""An evaluation for people: a short report, and the details behind it."""

from collections.abc import Iterable, Iterator, Sequence

from corras_cli.core.metrics import ROUNDING
from corras_cli.evaluation.evaluated import REFIT
from corras_cli.evaluation.findings.losses import by_family, loss_steps, worst_losses
from corras_cli.evaluation.parts import Row
from corras_cli.evaluation.report import Figures, Report
from corras_cli.report.advice import advice_lines, team_name
from corras_cli.report.blocks import Cell, Document, Heading, Listing, bar, figure, fixed, percent
from corras_cli.report.fits import data_sentence, model_name

Blocks = Iterator[Listing | str]
MOST_PICKS, MOST_FAMILIES, FEW_LOSSES, FEW_NAMES = 10, 15, 5, 3
LONGEST_MEANING = 28
"""A longer list of solvers would push the figures out of 80 columns."""
_ALL_ROWS: tuple[Row, ...] = (
    *("single_best", "trained_single_best", "fixed_portfolio", "fixed_schedule"),
    *("top_pick", "schedule", "virtual_best"),
)
_ENDS = ("single_best", "virtual_best")
"""These rows are the ends of the gap, so they have no interval."""


def method_sentence(report: Report) -> str:
    evaluation, settings = report.evaluation, report.evaluation.settings
    name = model_name(settings.model, settings.loss, settings.lambda_)
    protocols = {"held-out": "on new instances", "training": "on its training instances"}
    parts = [
        name if evaluation.scenario.features.names else "no features",
        protocols.get(evaluation.protocol, f"{evaluation.fold_count}-fold cross-validation"),
    ]
    if evaluation.repeats > 1:
        parts.append(f"mean of {evaluation.repeats} seeds")
    if settings.keep:
        parts.append(f"the best {settings.keep} solvers")
    if evaluation.cores > 1:
        parts.append(f"{evaluation.cores} cores")
    if evaluation.feature_costs_counted:
        parts.append("feature costs counted")
    return f"Tested: {', '.join(parts)}."


def _meanings(report: Report) -> dict[Row, str]:
    """Say what runs in each row of the short table. Rows that would repeat another are left out."""
    evaluation, single = report.evaluation, report.evaluation.single_best_name

    def named(solvers: Sequence[str], otherwise: str) -> str:
        return name if len(name := team_name(solvers)) <= LONGEST_MEANING else otherwise

    team = evaluation.team("fixed_portfolio")
    rows: dict[Row, str] = {"single_best": named([single], "the best solver alone")}
    if evaluation.cores > 1:
        rows["fixed_portfolio"] = named(team, "the best team side by side")
    elif evaluation.advised_solvers not in (None, [single]):
        rows["fixed_portfolio"] = named(team, "the best solver in training")
    rows["fixed_schedule"] = "one plan for all instances"
    if evaluation.uses_features:
        if evaluation.cores == 1:
            rows["top_pick"] = "a solver for each instance"
        rows["schedule"] = "a plan for each instance"
    lacking = evaluation.saved and evaluation.saved.new_solvers
    rows["virtual_best"] = "best of the model's solvers" if lacking else "a perfect choice"
    rows[REFIT] = "a new model of this data"
    return {row: meaning for row, meaning in rows.items() if row in report.figures}


def _figure_titles(report: Report) -> tuple[str, str, str]:
    return report.measure.with_unit(report.measure.label), "solved", "gap closed"


def short_table(report: Report) -> Listing:
    """An arrow marks the row that is advised."""
    evaluation, meanings = report.evaluation, _meanings(report)
    advised = evaluation.advised if evaluation.advised in meanings else "single_best"
    marked = REFIT if evaluation.advice == REFIT else advised
    rows: list[list[Cell]] = []
    for row, meaning in meanings.items():
        name, figures = row.replace("_", " "), report.figures[row]
        solved = figures.solved if report.measure.timed else None
        mark = "◀" if row == marked else ""
        rows.append([name, meaning, figures.mean, solved, figures.gap_closed, mark])
    header = "", "what runs", *_figure_titles(report), " "
    return Listing("", header, rows, {"gap closed": percent})


def _rows(report: Report, order: Iterable[Row]) -> Iterator[tuple[Row, Figures, float | None]]:
    """Yield each row of the full table, with its figures and its τ."""
    for row in order:
        # On one core, the fixed portfolio is the trained single best.
        if row in report.figures and (row != "fixed_portfolio" or report.evaluation.cores > 1):
            tau = report.evaluation.kendall_tau if row == "top_pick" else None
            yield row, report.figures[row], tau


def full_table(report: Report) -> Listing:
    rows: list[list[Cell]] = []
    for row, own, tau in _rows(report, _ALL_ROWS):
        ends = () if row in _ENDS else own.interval or ()
        span = " to ".join(fixed(end, 2) for end in ends)
        rows.append([row.replace("_", " "), own.mean, own.solved, own.gap_closed, span, tau])
    header = "", *_figure_titles(report), "95% interval", "τ"
    return Listing("All figures", header, rows, {"gap closed": fixed, "τ": fixed})


def csv_table(report: Report) -> Listing:
    first: tuple[Row, ...] = "single_best", "top_pick", "schedule", "virtual_best"
    rows: list[list[Cell]] = []
    for row, own, tau in _rows(report, dict.fromkeys(first + _ALL_ROWS)):
        gap = [None] * 3 if row in _ENDS else [own.gap_closed, *(own.interval or (None, None))]
        rows.append([row, own.mean, own.solved, *gap, tau, report.evaluation.verdict.get(row)])
    gaps = "gap_closed", "gap_closed_low", "gap_closed_high"
    header = "policy", report.measure.key, "solved", *gaps, "kendall_tau", "verdict"
    return Listing("", header, rows)


def _trained_best(report: Report) -> Iterator[str]:
    evaluation = report.evaluation
    hindsight, (trained,) = evaluation.single_best_name, evaluation.team("trained_single_best")
    if hindsight != trained:
        yield f"The single best is {hindsight} here, and {trained} in training."
    elif (report.figures["trained_single_best"].gap_closed or 0) < -ROUNDING:
        yield f"The single best is {hindsight}, but on some training folds it was another."


def _loss_sentence(report: Report) -> Iterator[str]:
    loss = loss_steps(report.evaluation)
    if not loss or not (loss["slices"] or loss["feature_costs"]):
        return
    slices = "slices" if report.evaluation.cores == 1 else "slices and further cores"
    steps = dict(zip(("wrong picks", slices, "feature costs"), loss.values(), strict=True))
    parts = [
        f"{name} {'add' if step > 0 else 'win back'} {figure(abs(step))}"
        for name, step in steps.items()
        if step
    ]
    total = f"{report.measure.label} is {figure(sum(steps.values()))}"
    yield f"The schedule's {total} from the virtual best: {', '.join(parts)}."


def _and_more(items: Sequence[object], shown: int) -> Iterator[str]:
    if len(items) > shown:
        yield f"And {len(items) - shown:,} more; --format json lists all."


def _picks(report: Report) -> Blocks:
    picks = sorted(report.pick_counts.items(), key=lambda pick: -pick[1])
    rows = [(solver, count, count / picks[0][1]) for solver, count in picks if count]
    yield Listing("Top picks", ("solver", "picked", ""), rows[:MOST_PICKS], {"": bar})
    yield from _and_more(rows, MOST_PICKS)
    unpicked = [solver for solver, count in picks if not count]
    if len(unpicked) > FEW_NAMES:
        yield f"Never picked: {len(unpicked):,} solvers; --format json names them."
    elif unpicked:
        yield f"Never picked: {', '.join(unpicked)}."


def detail_blocks(report: Report, most_losses: int = FEW_LOSSES) -> Blocks:
    measure = report.measure
    yield full_table(report)
    yield from _trained_best(report)
    yield from _picks(report)
    if losses := [list(loss.values()) for loss in worst_losses(report.evaluation)[:most_losses]]:
        header = "instance", "picked", "best", measure.with_unit("lost"), "schedule lost"
        yield Listing("Where the top pick loses most", header, losses)
    yield from _loss_sentence(report)
    if families := by_family(report.evaluation):
        header = "instances", "trained single best", "top pick", "schedule", "virtual best"
        rows = [list(family.values())[:-1] for family in families[:MOST_FAMILIES]]
        title = f"{measure.with_unit(measure.label)} by family, the largest loss first"
        yield Listing(title, ("family", *header), rows)
        yield from _and_more(families, MOST_FAMILIES)


def requested_blocks(report: Report) -> Blocks:
    """Yield what only some options ask for."""
    if report.curve:
        header = ("training instances", "gap closed, top pick", "gap closed, schedule", "τ")
        points = [list(point.values()) for point in report.curve.points]
        yield Listing("Learning curve", header, points, dict.fromkeys(header[1:], fixed))
        yield report.curve.verdict
    if checks := report.checks:
        outcomes = [("passed" if check.passed else "FAILED", str(check)) for check in checks]
        yield Listing("Gates", ("result", "gate"), outcomes)


def evaluation_document(report: Report, detailed: bool) -> Document:
    """The advice comes last, where the eye is when the command ends."""
    penalty = ["PAR10 is the mean time, with 10 cutoffs for an unsolved instance."]
    return [
        f"{data_sentence(report.evaluation.scenario)}.",
        method_sentence(report),
        *(detail_blocks(report) if detailed else ()),
        *requested_blocks(report),
        short_table(report),
        *(penalty if report.measure.timed else ()),
        *report.notes,
        Heading("Advice"),
        *advice_lines(report),
    ]
