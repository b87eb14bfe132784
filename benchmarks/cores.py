"""Gap closed on one, two and four cores, beside simpler ways to use them.

python benchmarks/cores.py path/to/aslib_data [--part corras|asf|time]
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import peer
from harness import MODERN, SEEDS, SUITE, print_header, print_row, splits
from threadpoolctl import threadpool_limits

from corras_cli import Scenario, Selector, Settings, load_scenario
from corras_cli.core.decide.simulation import Plan, Schedules
from corras_cli.core.decide.teams import best_team
from corras_cli.core.runs import FeatureBill
from corras_cli.evaluation.scoring import Baselines, Outcome, score_selector

CORES = (1, 2, 4)


def side_by_side(scenario: Scenario, rows: np.ndarray, teams: np.ndarray) -> np.ndarray:
    plan = Plan.at_once(Schedules.side_by_side(teams))
    return Outcome.of_plan(scenario.runs, rows, plan, FeatureBill.free(len(rows))).costs


def corras_row(scenario: Scenario) -> list[float]:
    """As `corras evaluate --cores N --repeats 3` scores them, but with one fit for all N."""
    totals = np.zeros((4, len(CORES)))
    for seed in range(SEEDS):
        for training, rows in splits(scenario):
            free = paid = Selector.fit(training, Settings(seed=seed, feature_costs=False), 1)
            if scenario.has_feature_costs:
                paid = Selector.fit(training, Settings(seed=seed), 1)
            values = scenario.take(rows).features.aligned(free.features, free.levels)
            order = free.policy.rank(values, free.policy.everything.allowed).order
            order = order[np.arange(len(rows)) % len(order)]
            for place, cores in enumerate(CORES):
                fixed = np.tile(best_team(training.runs.charged, cores), (len(rows), 1))
                plans = (
                    score_selector(selector, scenario, rows, "plans", cores).schedule.costs
                    for selector in (free, paid)
                )
                simple = (side_by_side(scenario, rows, team) for team in (fixed, order[:, :cores]))
                totals[:, place] += [costs.sum() for costs in (*plans, *simple)]
    baselines, means = Baselines(scenario.runs), totals / SEEDS / len(scenario.instances)
    return [baselines.gap_closed(mean) for mean in (*means[:2].ravel(), *means[2:, 1:].ravel())]


def asf_row(scenario: Scenario) -> list[float]:
    """APPS takes the solvers whose overlap passes a threshold. Here the threshold is the one that
    gives the same mean number of cores, which only hindsight could choose.
    """
    overlaps = np.empty(scenario.runs.charged.shape)
    for training, rows in splits(scenario):
        overlaps[rows] = peer.parallel_overlaps(training, scenario.take(rows))
    closed, places = [], np.argsort(np.argsort(-overlaps.ravel(), kind="stable"))
    for cores in CORES[1:]:
        chosen = places.reshape(overlaps.shape) < cores * len(overlaps)
        costs = np.where(chosen, scenario.runs.charged, np.inf).min(1)
        closed.append(Baselines(scenario.runs).gap_closed(costs.mean()))
    return closed


def time_row(scenario: Scenario) -> list[float]:
    selector, times = Selector.fit(scenario, Settings(feature_costs=False), 1), []
    policy, values = selector.policy, scenario.features.aligned(selector.features, selector.levels)
    near = policy.neighbours(values[:256])
    order = policy.rank_by(near, policy.everything.allowed).order
    for cores in CORES:
        start = time.process_time()
        for _ in range(5):
            policy.plan(near, order, selector.request(cores=cores))
        times.append((time.process_time() - start) / 5 / len(order) * 1000)
    return [*times, times[1] / times[0]]


PARTS = {
    "corras": (
        corras_row,
        *(f"{what}{n}" for what in ("plan on ", "with feature costs, ") for n in CORES),
        *(f"{what} {n}" for what in ("best fixed", "first") for n in CORES[1:]),
    ),
    "asf": (asf_row, *(f"APPS on {n}" for n in CORES[1:])),
    "time": (time_row, *(f"ms to plan for {n}" for n in CORES), "2 against 1"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslib", type=Path)
    parser.add_argument("--part", choices=PARTS, action="append")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in arguments.part or PARTS:
        measure, *titles = PARTS[part]
        print_header("scenario", *titles)
        for title, names in (("the suite", SUITE), ("the modern five", MODERN)):
            rows = []
            for scenario in (load_scenario(arguments.aslib / name) for name in names):
                if part != "asf" or scenario.runs.charged.size <= peer.MOST_RUNS:
                    with threadpool_limits(1):
                        rows.append(measure(scenario))
                    print_row(scenario.name, *rows[-1])
            print_row(f"{title}, mean of {len(rows)}", *np.mean(rows, 0))


if __name__ == "__main__":
    main()
