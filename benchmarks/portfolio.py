"""This times a portfolio on one core and on two, beside the best fixed solver and pair.

python benchmarks/portfolio.py solvers.yaml scenario/ fresh/

The scenario is what `corras collect` made of other instances of the same kind. Everything is timed
from outside, so corras pays for its features, plan and check, and the fixed solvers for nothing.
"""

import argparse
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path

import numpy as np
from harness import CORRAS, print_header, print_row, timed

from corras_cli import Portfolio, Scenario, load_scenario
from corras_cli.core.decide.teams import best_team
from corras_cli.core.measure import PENALTY
from corras_cli.features.folders import search
from corras_cli.portfolio.config import read_portfolio, read_solver
from corras_cli.portfolio.processes.limits import Limit
from corras_cli.portfolio.processes.runner import Runner
from corras_cli.portfolio.solvers.instances import Instance
from corras_cli.portfolio.solvers.scratch import Files
from corras_cli.portfolio.solvers.solver import CODES_WITH_AN_ANSWER, Solver
from corras_cli.portfolio.solvers.trial import Trial
from corras_cli.scenario import Status

LEAST_SECONDS = 0.1
"""The ratio of two shorter times says more of starting a process than of running it."""

Team = Mapping[str, Solver]


def best_fixed(scenario: Scenario, size: int) -> list[str]:
    return [scenario.solvers[place] for place in sorted(best_team(scenario.runs.charged, size))]


def side_by_side(team: Team, path: Path, cutoff: float) -> tuple[str | None, float]:
    """The first to solve the instance, and its time."""
    runner = Runner()
    with runner.scratch() as scratch, ThreadPoolExecutor() as threads, runner:
        instance = Instance(path.absolute(), scratch)
        trials = {
            name: Trial(runner, s, instance, Files.within(scratch)) for name, s in team.items()
        }
        runs = {threads.submit(trial.run, Limit(cutoff)): name for name, trial in trials.items()}
        for ended in as_completed(runs):
            if team[name := runs[ended]].status(ended.result()) == Status.OK:
                return name, ended.result().wall
    return None, PENALTY * cutoff


def resident(portfolio: Portfolio, cores: int, path: Path, cutoff: float) -> tuple[None, float]:
    start = time.perf_counter()
    answer = portfolio.solve(path, cutoff, cores).answer
    seconds = time.perf_counter() - start
    return None, seconds if answer and seconds <= cutoff else PENALTY * cutoff


def as_solver(model: Path, solvers: Path, cores: int) -> Team:
    words = [CORRAS, "run", model, solvers.absolute(), "{instance}", "--cores", cores]
    entry = {"command": list(map(str, words)), "success": list(CODES_WITH_AN_ANSWER)}
    return {"corras": read_solver(entry, Path())}


def print_times(times: Mapping[str, list[float]], cutoff: float, pair: str) -> None:
    count = len(times[pair])
    print_header("", "PAR10", f"solved of {count}", "PAR10 less the pair's ± standard error")
    for name, own in times.items():
        lead = np.subtract(own, times[pair])
        margin = f"{lead.mean():+.2f} ± {lead.std(ddof=1) / count**0.5:.2f}" * (name != pair)
        print_row(name, f"{np.mean(own):.2f}", int((np.array(own) < cutoff).sum()), margin)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("solvers", "scenario", "fresh"):
        parser.add_argument(name, type=Path)
    parser.add_argument(
        "--minutes", type=float, default=np.inf, help="then begin no more instances"
    )
    arguments = parser.parse_args()
    scenario, portfolio = load_scenario(arguments.scenario), read_portfolio(arguments.solvers)
    cutoff, end = portfolio.cutoff, time.monotonic() + 60 * arguments.minutes
    single, both = ({n: portfolio.solvers[n] for n in best_fixed(scenario, k)} for k in (1, 2))
    pair = f"{' and '.join(both)}, the best fixed pair"
    fresh = np.random.default_rng(0).permutation(list(search(arguments.fresh).files.values()))
    with Runner() as runner, runner.scratch() as scratch:
        timed(CORRAS, "fit", arguments.scenario, "-o", model := scratch / "model.pkl")
        loaded = Portfolio.load(model, arguments.solvers)
        ways = {
            f"{next(iter(single))}, the single best": partial(side_by_side, single),
            pair: partial(side_by_side, both),
            "`Portfolio.solve`": partial(resident, loaded, 1),
            "`Portfolio.solve`, two cores": partial(resident, loaded, 2),
            "`corras run --cores 2`": partial(side_by_side, as_solver(model, arguments.solvers, 2)),
        }
        times: dict[str, list[float]] = {name: [] for name in ways}
        ratios = []
        for path in (path for path in fresh if time.monotonic() < end):
            for name, way in ways.items():
                winner, seconds = way(path, cutoff)
                times[name].append(seconds)
                if name == pair and winner and seconds >= LEAST_SECONDS:
                    # As `collect` records it: with the machine to itself.
                    again, alone = side_by_side({winner: both[winner]}, path, cutoff)
                    ratios += [seconds / alone] if again else []
    print_times(times, cutoff, pair)
    if ratios:
        low, median, high = np.quantile(ratios, [0.1, 0.5, 0.9])
        print(
            f"\nBeside another solver, the pair's winner took {median:.2f} times as long as alone: "
            f"the median of {len(ratios)} runs, with deciles of {low:.2f} and {high:.2f}."
        )


if __name__ == "__main__":
    main()
