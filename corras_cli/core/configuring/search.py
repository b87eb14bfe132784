"""The search races new candidates where its team does badly, and keeps the best small team."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.configuring.observations import Observations
from corras_cli.core.configuring.proposals import options, proposals
from corras_cli.core.configuring.prospects import MARGIN, Prospects
from corras_cli.core.configuring.space import Configuration, Space

Request = tuple[Configuration, int, float]
"""A request asks for a run on an instance, which is to be stopped after so many seconds."""

STAGES = ((24, 3), (8, 9), (3, 27))
"""In each stage of a round, so many candidates are brought up to so many runs."""
RACED_SHARE = 0.2
"""The later stages run a candidate on at most this share of the instances."""
NEAR_MISSES = 3
"""Besides the members, so many of the best candidates are parents of new ones."""
DRAWS = 8
"""If so many draws for each place don't fill a field, the spaces have run out of candidates."""
DOUBLINGS = 4
"""The shortest limit of a race reaches the cutoff when it has been doubled so many times."""
ADMISSION_LIMIT = 1.25
"""A winner's runs get this many times a race's limit, so that its narrow wins stand."""
HANDICAP = 1.5
"""A selector sometimes errs and shares out the time, so all members but one cost this much more."""
WORTH, LEAST_WORTH = 0.04, 0.005
"""A member must save this share of the team's cost, and this share of the defaults' besides."""
WITNESSES = 8
"""A winner's changes are undone on so many of the instances where it gained most."""
SLOWER, LEAST_LOSS, MOST_LOSS = 0.5, 0.05, 0.2
"""Undoing a change may raise the cost by the first share, since a machine's speed drifts that far.
That allowance is held between the other two shares of the winner's gain."""
PATIENCE, LEAST_ROUNDS = 10, 4
"""The search gives up after so many barren candidates for each option, and so many rounds."""


@dataclass
class Search:
    spaces: Mapping[str, Space]
    """Each given solver has a space, which may be empty, and a whole row of observations."""
    seen: Observations
    run: Callable[[Sequence[Request]], None]
    """This makes the runs, and adds them to the observations."""
    keep: int
    rng: np.random.Generator
    width: int = 1
    """The number of candidates is multiplied by this, to keep many cores busy."""
    finalists: list[Configuration] = field(default_factory=list)
    """These have been run on every instance, so that they may join the team."""

    def __post_init__(self) -> None:
        self.given = [Configuration(solver) for solver in self.spaces]
        self.default = self.given[self.seen.costs(self.given).sum(1).argmin()]
        self._barren, self._winners = 0, set[Configuration]()

    def _worth(self, cost: float) -> float:
        return WORTH * cost + LEAST_WORTH * float(self.seen.costs([self.default]).sum())

    def team(self) -> list[Configuration]:
        """Choose the members greedily around each possible leader, and return the best team."""
        found = (own for own in self.finalists if own not in self.seen.refuted)
        eligible = [*self.given, *found]
        costs, default = self.seen.costs(eligible), eligible.index(self.default)
        fees = np.array([bool(own.changes) for own in eligible])
        base = self._worth(0)

        def around(leader: int) -> tuple[float, list[int]]:
            members = list(dict.fromkeys([leader, default]))[: self.keep]
            paid = np.minimum(costs[leader], HANDICAP * costs[members[-1]])
            while len(members) < self.keep:
                totals = np.minimum(paid, HANDICAP * costs).sum(1)
                totals += fees * (WORTH * totals + base)
                if totals.min() >= paid.sum():
                    break
                members.append(int(totals.argmin()))
                paid = np.minimum(paid, HANDICAP * costs[members[-1]])
            return paid.sum() + fees[members].sum() * (WORTH * paid.sum() + base), members

        return [eligible[place] for place in min(map(around, range(len(eligible))))[1]]

    def gain(self) -> float:
        """Return the factor by which the team's best runs cost less than the defaults'."""
        return float(
            self.seen.costs([self.default]).sum() / self.seen.costs(self.team()).min(0).sum()
        )

    def seconds_to_complete(self, member: Configuration, further: int) -> float:
        """Estimate the time for a member's runs that were stopped, and for further instances."""
        most = self.seen.seconds(member)
        return float(
            most[self.seen.limits[member] < self.seen.cutoff].sum() + further * most.mean()
        )

    def _make(self, requests: Iterable[Request]) -> None:
        self.run([request for request in requests if not self.seen.is_known(*request)])

    def _limits(self, wanted: Array) -> Array:
        """A score is known only at the end of a run, so only timed runs are stopped early."""
        cutoff = self.seen.cutoff
        return np.minimum(wanted, cutoff) if self.seen.timed else np.full(len(wanted), cutoff)

    @property
    def _stretch(self) -> int:
        """Each barren round doubles the limit, until that is the cutoff and starts over."""
        return 1 << self._barren % (DOUBLINGS + 1) if self.seen.timed else 1

    def _ceiling(self, paid: Array) -> float:
        """Return the limit of a race's runs. Most wins come quickly, so it is short at first."""
        cutoff = self.seen.cutoff
        typical = float(np.median(paid[paid < cutoff])) if paid.min() < cutoff else 0
        return max(cutoff / (1 << DOUBLINGS), typical) * self._stretch

    def _is_open(self, own: Configuration) -> bool:
        """A candidate that has all the changes of a refuted one is likely to have its fault too."""
        if not own.changes or own in self.finalists or own in self._winners:
            return False
        faults = (other.changes for other in self.seen.refuted if other.solver == own.solver)
        return not any(map(set(own.changes).issuperset, faults))

    def _leading(self, prospects: Prospects) -> list[Configuration]:
        """Rank the candidates that have won anything, since small steps add up to large gains."""
        order = np.argsort(-prospects.gain, kind="stable")
        ranked = (prospects.configurations[place] for place in order[prospects.won[order] > 0])
        return list(filter(self._is_open, ranked))

    def _runs(self, own: Configuration) -> int:
        return int((self.seen.limits[own] > 0).sum()) if own in self.seen.limits else 0

    def _race(self, field: Mapping[Configuration, int], prospects: Prospects) -> None:
        """Bring each candidate up to its number of runs, where wins are likely and large."""
        paid, requests = prospects.paid, []
        limits = self._limits(np.minimum(paid / MARGIN, self._ceiling(paid)))
        weights = prospects.ease * paid
        for own, runs in field.items():
            # A run is worth repeating only with much more time.
            made = 1.5 * self.seen.limits.get(own, np.zeros(len(paid))) >= limits
            order = np.argsort(self.rng.exponential(size=len(paid)) / weights)
            chosen = order[~made[order]][: max(0, runs - self._runs(own))]
            requests += [(own, instance, limits[instance]) for instance in chosen.tolist()]
        self._make(requests)

    def _simplified(self, winner: Configuration, prospects: Prospects) -> Configuration:
        """Undo each change that makes no difference where the winner gained most."""
        costs, space = self.seen.costs([winner])[0], self.spaces[winner.solver]
        gains = prospects.paid - costs
        witnesses = np.argsort(-gains)[: min(WITNESSES, (gains > 0).sum())]
        limits = self._limits(2 * (costs + LEAST_LOSS * gains))
        simplest = winner
        for name, _ in winner.changes:
            changes = space.effective({n: value for n, value in simplest.changes if n != name})
            if not changes or not space.allows(changes):
                continue
            simpler = Configuration.of(winner.solver, changes)
            self._make((simpler, instance, limits[instance]) for instance in witnesses.tolist())
            if simpler not in self.seen.refuted:
                before, after = self.seen.costs([winner, simpler])[:, witnesses].sum(1)
                gain = gains[witnesses].sum()
                if after - before <= np.clip(SLOWER * before, LEAST_LOSS * gain, MOST_LOSS * gain):
                    simplest = simpler
        return simplest

    def _admit(self, winner: Configuration, prospects: Prospects) -> Configuration:
        """Run the winner everywhere, long enough to see whether it could replace a member."""
        paid = prospects.paid
        finalist = self._simplified(winner, prospects)
        ceiling = ADMISSION_LIMIT * self._ceiling(paid)
        limits = self._limits(np.minimum(2 * paid + ceiling / 4, ceiling))
        self._make((finalist, instance, limit) for instance, limit in enumerate(limits.tolist()))
        self._winners.add(winner)
        if finalist not in self.finalists:
            self.finalists.append(finalist)
        return finalist

    def admit_winners(self) -> Prospects:
        """Admit the best candidate if it promises half a member's worth, and any that won it."""
        is_first = True
        while leading := self._leading(prospects := Prospects.of(self.seen, self.team())):
            place, paid = prospects.configurations.index(leading[0]), prospects.paid
            gain = 2 * prospects.gain[place] if is_first else prospects.wins[place] @ paid
            if gain < self._worth(paid.sum()):
                break
            is_first &= self._admit(leading[0], prospects) in self.seen.refuted
        return prospects

    def _is_exhausted(self, paid: Array) -> bool:
        """The less there is left to gain, the fewer barren rounds it takes to give up."""
        left = paid.sum() / self.seen.costs([self.default]).sum()
        choices = sum(len(options(space)) for space in self.spaces.values())
        tried = self._barren * STAGES[0][0] * self.width
        return self._barren >= LEAST_ROUNDS and tried >= PATIENCE * choices * left

    def _field(
        self, team: Sequence[Configuration], prospects: Prospects
    ) -> dict[Configuration, int]:
        """Draw new candidates. Once a space runs out of those, earlier ones get further runs."""
        (count, runs), near = STAGES[0], self._leading(prospects)[:NEAR_MISSES]
        # Long runs are dear, and are better spent on many candidates than on a few.
        runs = runs if self._stretch == 1 else 1
        parents = list(dict.fromkeys([*team, *self.given, *near]))
        drawn = proposals(self.spaces, team, parents, prospects, self.rng)
        new = (c for c in islice(drawn, DRAWS * count * self.width) if c not in self.seen.results)
        earlier = sorted(prospects.configurations, key=self._runs)
        field: dict[Configuration, int] = {}
        for own in filter(self._is_open, chain(new, earlier)):
            field[own] = runs + 2 * self._runs(own)
            if len(field) == count * self.width:
                break
        return field

    def _give_members_their_time(self) -> None:
        """A candidate must not win only by having had more time than the members."""
        team = self.team()
        paid = self.seen.costs(team).min(0)
        racing = self._limits(np.minimum(paid, self._ceiling(paid)))
        self._make(
            (member, instance, self.seen.cutoff)
            for member in team
            for instance in np.flatnonzero(self.seen.limits[member] < racing).tolist()
        )

    def round(self) -> bool:
        """Race a field of candidates, and return whether another round is worth its time."""
        self._give_members_their_time()
        team = self.team()
        prospects = Prospects.of(self.seen, team)
        self._race(self._field(team, prospects), prospects)
        for count, runs in STAGES[1:]:
            prospects = Prospects.of(self.seen, self.team())
            survivors = self._leading(prospects)[: count * self.width]
            most = round(RACED_SHARE * self.seen.instances)
            self._race(dict.fromkeys(survivors, min(runs, most)), prospects)
        paid = self.admit_winners().paid
        was_cut_short = self._ceiling(paid) < min(paid.max(), self.seen.cutoff)
        self._barren = self._barren + 1 if self.team() == team else 0
        return (was_cut_short and self.seen.timed) or not self._is_exhausted(paid)
