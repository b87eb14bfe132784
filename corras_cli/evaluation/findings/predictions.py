"""Each decision of an evaluation, beside how the solvers really did."""

from collections.abc import Iterator
from itertools import zip_longest

from corras_cli.core.copies import solved_costs
from corras_cli.core.metrics import excess
from corras_cli.evaluation.evaluated import Evaluation
from corras_cli.evaluation.records import Record, nullable
from corras_cli.io.files.kinds import Kind

PREDICTIONS = Kind("a file of predictions")


def prediction_lines(evaluation: Evaluation) -> Iterator[Record]:
    """In `actual`, null is a run that failed or wasn't made."""
    scenario, best = evaluation.scenario, evaluation.best_solvers
    actual = scenario.measure.sign * solved_costs(scenario.runs)
    for part, split in zip_longest(evaluation.parts, evaluation.splits):
        tested = part.tested
        least = evaluation.baselines.virtual_best.costs[tested.rows]
        regrets = excess(tested.top_pick.costs, least).tolist()
        scheduled = excess(tested.schedule.costs, least).tolist() if tested.schedule else None
        for place, (row, decision) in enumerate(zip(tested.rows, tested.decisions, strict=True)):
            yield {
                **decision.to_json(),
                "fold": split.fold if split else None,
                "repeat": split.repeat + 1 if split else 1,
                "actual": dict(zip(scenario.solvers, nullable(actual[row]), strict=True)),
                "best": best[row],
                "regret": regrets[place],
                "schedule_regret": scheduled[place] if scheduled else None,
            }
