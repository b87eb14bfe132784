"""An evaluation's conclusion in words: what it gains, how sure that is, and what to do."""

import shlex
from collections.abc import Iterator, Sequence

from corras_cli.core.decide.policy import PolicyName
from corras_cli.core.method import UNFAMILIAR_SHARE
from corras_cli.core.metrics import ROUNDING
from corras_cli.errors import counted, listed
from corras_cli.evaluation.evaluated import POLICY_OF, REFIT
from corras_cli.evaluation.parts import Row
from corras_cli.evaluation.report import Report
from corras_cli.report.blocks import figure, percent

MANY_STRADDLING = 0.25
"""The share of the instances from which their copies in other folds could decide a verdict."""
_NAMES: dict[Row, str] = {
    "schedule": "the schedule",
    "top_pick": "the top pick",
    "fixed_schedule": "the fixed schedule",
    "fixed_portfolio": "the fixed portfolio",
}


def team_name(solvers: Sequence[str]) -> str:
    *others, last = solvers
    return f"{', '.join(others)} and {last} side by side" if others else f"{last} alone"


def _changes(report: Report) -> Iterator[str]:
    if (saved := report.evaluation.saved) is None:
        return
    count = len(report.evaluation.scenario.instances)
    if report.evaluation.protocol == "held-out":
        unfamiliar = round(saved.unfamiliar * count)
        usual = round(UNFAMILIAR_SHARE * count)
        yield f"{unfamiliar:,} of {count:,} instances are unfamiliar; about {usual:,} is usual."
    if new := saved.new_solvers:
        yield f"The model lacks {counted(len(new), 'new solver')}: {listed(new, 3)}."


def _difference(report: Report, row: Row, other: Row, opponent: str) -> str:
    """Set one row's figures beside another's, as in: PAR10 5 against 9 for kissat alone."""
    ours, theirs = report.figures[row], report.figures[other]
    text = f"{report.measure.label} {figure(ours.mean)} against {figure(theirs.mean)} {opponent}"
    if not report.measure.timed or not (more := round(ours.solved - theirs.solved, 1)):
        return f"{text}."
    return f"{text}, and {figure(abs(more))} {'more' if more > 0 else 'fewer'} solved."


def _is_ahead(report: Report, row: Row, other: Row = "single_best") -> bool:
    ours, theirs = report.figures[row].mean, report.figures[other].mean
    return report.measure.sign * (theirs - ours) > ROUNDING * abs(theirs)


def _gain(report: Report) -> Iterator[str]:
    evaluation, refit = report.evaluation, report.figures.get(REFIT)
    model: Row = "schedule" if evaluation.schedule else "top_pick"
    if evaluation.advice == REFIT:
        yield f"a refit has {_difference(report, REFIT, model, 'for this model')}"
        return
    advised, solver = evaluation.advised, evaluation.single_best_name
    if evaluation.advised_solvers == [solver]:
        yield f"none, as selecting does no better than {solver} alone."
    else:
        difference = _difference(report, advised, "single_best", f"for {solver} alone")
        yield difference if _is_ahead(report, advised) else f"none here. {difference}"
    if refit and _is_ahead(report, REFIT, model):
        doubt = "" if evaluation.refit_verdict == "better" else " That lead may be chance."
        yield f"A refit has {_difference(report, REFIT, model, 'for this model')}{doubt}"
    elif refit:
        yield f"A refit on this data would gain nothing: it has {figure(refit.mean)}."


def _rivals(report: Report) -> Iterator[str]:
    """Say how the advised policy stands to the others that the table shows."""
    evaluation, advised = report.evaluation, report.evaluation.advised
    if not evaluation.uses_features:
        if evaluation.scenario.features.names:
            yield "The features add nothing here, so the model does without them."
        return
    hidden = "top_pick" if evaluation.cores > 1 else "fixed_portfolio"
    rivals = [row for row in POLICY_OF if row in report.figures and row != hidden]
    best = min(rivals, key=lambda row: report.measure.sign * report.figures[row].mean)
    if _is_ahead(report, best, advised):
        yield f"The lead of {_NAMES[best]} is small, or may be chance."
    elif advised == "schedule" and evaluation.verdict["features"] != "better":
        yield "The lead over the fixed schedule may be chance."


def _confidence(report: Report) -> Iterator[str]:
    evaluation, advised = report.evaluation, report.evaluation.advised
    if evaluation.advice == REFIT:
        yield "the gain is more than chance explains, in a cross-validation of the refit."
        return
    if evaluation.advised_solvers:
        yield "nothing else does clearly better on these instances."
        yield from _rivals(report)
        return
    verdict = evaluation.against_fixed(evaluation.outcomes[advised])
    samples = "instances" if evaluation.scenario.groups is None else "families"
    # A gain over the training data's best solver may still fall short of the best in hindsight.
    if verdict == "better" and _is_ahead(report, advised):
        yield "the gain is more than chance explains."
    elif verdict == "unclear":
        yield f"the difference may be chance; more {samples} would settle it."
    else:
        stands = "clearly beats" if verdict == "better" else "is clearly worse than"
        yield f"it {stands} the solver that was best in training."
    if interval := report.figures[advised].interval:
        low, high = map(percent, interval)
        yield f"The gap closed is {low} to {high}, with 95% confidence."
    yield from _rivals(report)


def _remedy(report: Report) -> str:
    evaluation = report.evaluation
    if evaluation.advice == REFIT:
        return "fit again, with `corras fit` on this data and any earlier data."
    policy, solvers = POLICY_OF[evaluation.advised], evaluation.advised_solvers
    words: list[str] = []
    if policy != PolicyName.schedule:
        words += ["--policy", policy]
    if evaluation.cores > 1:
        words += ["--cores", str(evaluation.cores)]
    if solvers:
        words += [word for solver in solvers for word in ("--only", solver)]
    command = f"`corras run` with `{shlex.join(words)}`" if words else "`corras run`"
    if solvers:
        return f"run {team_name(solvers)}: {command}."
    if policy == PolicyName.top_pick:
        return f"run the top pick: {command}, or `select --best`."
    return f"follow {_NAMES[evaluation.advised]}: {command}."


def _action(report: Report) -> str:
    """Name first whatever could overturn the advice."""
    evaluation = report.evaluation
    if evaluation.protocol == "training":
        return "test on new instances, or cross-validate. The model has seen these."
    if report.leaks:
        return (
            f"unless {listed(report.leaks, 3)} can be known before solving, use --ignore-column "
            f"and evaluate again. Otherwise, {_remedy(report)}"
        )
    if report.straddling > MANY_STRADDLING * len(evaluation.scenario.instances):
        return (
            f"evaluate again with --folds {evaluation.fold_count}, which keeps the copies "
            f"together. If the figures hold, {_remedy(report)}"
        )
    is_selecting = evaluation.advice != REFIT and not evaluation.advised_solvers
    if is_selecting and _is_ahead(report, "single_best", evaluation.advised):
        return f"measure more instances, as these show no gain. Until then, {_remedy(report)}"
    return _remedy(report)


def conclusion(report: Report) -> dict[str, str]:
    """Return a few sentences under each heading that has any. What to do comes last."""
    evaluation, baselines = report.evaluation, report.evaluation.baselines
    refitting, confidence = evaluation.advice == REFIT, ""
    # Finding no gain says little where the runs that could show one were not made.
    telling = refitting or baselines.virtual_best_known or _is_ahead(report, evaluation.advised)
    if not (refitting or baselines.solvable.any()):
        count = counted(len(evaluation.scenario.instances), "instance")
        gain = f"none; no solver solves any of {count}."
        action = "raise the cutoff, or add solvers."
    elif telling and evaluation.comparable:
        gain, confidence = " ".join(_gain(report)), " ".join(_confidence(report))
        action = _action(report)
    else:
        gain = (
            "unknown. A run that was not made counts as unsolved, so the figures mostly show "
            "which runs were made."
        )
        action = "run every solver on some instances, and evaluate those. Until then, "
        action += _remedy(report)
    changes = " ".join(_changes(report))
    parts = {"What changed": changes, "Gain": gain, "How sure": confidence, "What to do": action}
    return {heading: text for heading, text in parts.items() if text}


def advice_lines(report: Report) -> list[str]:
    return [f"{heading}: {text}" for heading, text in conclusion(report).items()]
