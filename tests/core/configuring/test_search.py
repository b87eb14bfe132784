"""The search on simulated solvers, whose runs take no time."""

import math

import numpy as np
import pytest

from corras_cli.core.configuring.observations import Observations
from corras_cli.core.configuring.search import Search
from corras_cli.core.configuring.space import Configuration, Parameter, Space

CUTOFF, INSTANCES = 10, 60
IDLE = {f"idle{n}": Parameter("0", ("0", "1")) for n in range(8)}
MODE = Parameter("0", tuple("012345"))
BASE = np.exp(np.random.default_rng(0).normal(1.5, 1, INSTANCES))


def searched(spaces, factor, keep=6, rounds=60):
    """Return the search, and each request with the time that it took."""
    seen, rng, log = Observations(INSTANCES, CUTOFF), np.random.default_rng(1), []

    def run(requests):
        for own, instance, limit in requests:
            assert spaces[own.solver].has(dict(own.changes))
            values = spaces[own.solver].values(dict(own.changes))
            time = BASE[instance] * factor(values, instance) * rng.uniform(0.98, 1.02)
            seen.add(own, instance, *((time, math.inf) if time < limit else (math.inf, limit)))
            log.append((own, instance, min(time, limit)))

    run([(Configuration(solver), n, CUTOFF) for solver in spaces for n in range(INSTANCES)])
    search = Search(spaces, seen, run, keep, rng)
    search.ended = not all(search.round() for _ in range(rounds))
    return search, log


def changes(search):
    return sorted(own.changes for own in search.team() if own.changes)


def niches(values, instance):
    return 1 if values["mode"] == "0" else 0.05 if int(values["mode"]) == 1 + instance % 3 else 3


def test_each_niche_gets_a_member_with_only_the_settings_that_matter():
    search, _ = searched({"s": Space({"mode": MODE, **IDLE})}, niches)
    assert changes(search) == [(("mode", mode),) for mode in "123"]
    assert search.ended


@pytest.mark.parametrize("keep", [1, 2, 3])
def test_the_team_keeps_to_its_size(keep):
    search, _ = searched({"s": Space({"mode": MODE})}, niches, keep)
    assert len(search.team()) == keep


def test_steady_gains_are_combined_in_one_member():
    def factor(values, instance):
        distance = abs(math.log10(float(values["size"])) - 3)
        return (0.5 if values["mode"] == "4" else 1) * (1 + distance) / 4

    size = Parameter("1", ends=(1, 10_000), integer=True, log=True)
    search, _ = searched({"s": Space({"mode": MODE, "size": size, **IDLE})}, factor)
    (found,) = map(dict, changes(search))
    assert (found.keys(), found["mode"]) == ({"mode", "size"}, "4")
    assert 300 < int(found["size"]) < 3000


def test_a_machine_that_slows_down_does_not_make_idle_settings_matter():
    seen, winner = Observations(8, CUTOFF), Configuration.of("s", {"mode": "1", "idle0": "1"})

    def run(requests):
        for own, instance, _ in requests:
            seen.add(own, instance, 4.2 if ("mode", "1") in own.changes else math.inf, math.inf)

    run((Configuration("s"), instance, CUTOFF) for instance in range(8))
    for instance in range(8):
        seen.add(winner, instance, 3, math.inf)
    search = Search({"s": Space({"mode": MODE, **IDLE})}, seen, run, 6, np.random.default_rng(0))
    search.admit_winners()
    assert changes(search) == [(("mode", "1"),)]


def test_noise_is_no_gain_and_hopeless_runs_are_stopped():
    search, log = searched({"s": Space(IDLE)}, lambda *_: 1)
    assert (search.team(), search.ended) == ([Configuration("s")], True)
    assert all(time <= BASE[instance] * 1.02 for own, instance, time in log if own.changes)


def test_the_solver_that_gains_gets_most_of_the_runs():
    def factor(values, instance):
        return niches(values, instance) if "mode" in values else 1 + 9 * ("1" in values.values())

    spaces = {"dull": Space(IDLE), "fixed": Space(), "lively": Space({"mode": MODE, **IDLE})}
    search, log = searched(spaces, factor, rounds=3)
    assert {own.solver for own in search.team() if own.changes} == {"lively"}
    assert np.mean([own.solver == "lively" for own, *_ in log if own.changes]) > 0.7


def test_a_parameter_is_reached_through_its_condition_but_not_against_a_ban():
    inner = Parameter("0", tuple("012"), when={"mode": ("5",)})
    space = Space({"mode": MODE, "inner": inner}, forbidden=({"mode": "5", "inner": "2"},))
    search, _ = searched({"s": space}, lambda values, _: 0.3 ** int(values.get("inner", 0)))
    assert changes(search) == [(("inner", "1"), ("mode", "5"))]


def test_a_slow_solution_is_found_for_a_few_rows_of_time():
    def factor(values, instance):
        is_easy, is_on = instance % 10 == 0, values["idle0"] == "1"
        return (0.05 if is_easy else 0.6 if is_on else 9) * CUTOFF / BASE[instance]

    search, log = searched({"s": Space(IDLE)}, factor, rounds=5)
    assert changes(search) == [(("idle0", "1"),)]
    assert sum(time for own, _, time in log if own.changes) < 3 * INSTANCES * CUTOFF


def test_small_steps_add_up():
    """No one change saves what a member must, and all of them together save a fifth."""
    search, _ = searched({"s": Space(IDLE)}, lambda v, _: 0.97 ** [*v.values()].count("1"))
    assert max(map(len, changes(search))) >= 4


def test_the_search_does_not_end_before_it_has_tried_the_whole_cutoff():
    def factor(values, instance):
        return (0.9 if values["mode"] == "2" else 2) * CUTOFF / BASE[instance]

    search, _ = searched({"s": Space({"mode": MODE})}, factor)
    assert (changes(search), search.ended) == ([(("mode", "2"),)], True)
