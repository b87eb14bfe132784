"""The selector, which is how programs and commands fit, save and ask a model."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.core.decide.replanning import Request
from corras_cli.core.decide.simulation import Schedules
from corras_cli.core.settings import Settings
from corras_cli.errors import InputError, SettingError, listed, require_count
from corras_cli.scenario import Scenario
from corras_cli.selection.decision import Decision, Slice
from corras_cli.selection.model import Model
from corras_cli.selection.model_file import read_model, write_model

if TYPE_CHECKING:
    from highspy import Highs
    from pandas import DataFrame

NamedValues = Mapping[str, float | str | None]
"""One instance's features by name. None and NaN are missing values."""
Instance: TypeAlias = (
    "NamedValues | str | PathLike[str] | Sequence[str | PathLike[str]] | bytes | Highs"
)
"""With built-in features, an instance may also be its files, its bytes or a model in HiGHS."""


def _names(given: Collection[str] | None) -> set[str]:
    """Take a bare string for one name, not for a collection of letters."""
    if isinstance(given, str):
        return {given}
    return set() if given is None else set(given)


@dataclass(frozen=True, eq=False, repr=False)
class Selector(Model):
    """A fitted model, with the methods that decide what to run on an instance."""

    def __repr__(self) -> str:
        sizes = f"{len(self.solvers)} solvers, {len(self.features)} features"
        return f"<Selector {self.settings.model}: {sizes}>"

    @classmethod
    def fit(
        cls, scenario: Scenario, settings: Settings | None = None, jobs: int | None = None
    ) -> "Selector":
        """Learn from every instance of the scenario, on all cores unless `jobs` says otherwise."""
        # Imported here, so that selecting doesn't wait for what only fitting needs.
        from corras_cli.parallel import cores
        from corras_cli.selection.fitting import fit_models

        require_count("jobs", jobs or 1)
        settings = settings or Settings()
        return cls.of(fit_models(scenario, settings, [settings.lambda_], jobs or cores())[0])

    @classmethod
    def of(cls, model: Model) -> "Selector":
        return cls(**vars(model))

    def save(self, path: Path | str) -> None:
        write_model(Path(path), self)

    @classmethod
    def load(cls, path: Path | str) -> "Selector":
        """Read a model file. That runs no code, so it is safe for a stranger's file."""
        return cls.of(read_model(Path(path))[0])

    def rank(self, features: Instance) -> list[str]:
        """Return the solvers, best first."""
        (decision,) = self.decide_rows(*self._rows([features]), detailed=False)
        return list(decision.ranking)

    def schedule(self, features: Instance, cores: int = 1) -> list[Slice]:
        """Return the slices to run, core by core."""
        self.measure.require_cutoff("A schedule")
        return list(self.decide(features, cores=cores).schedule or ())

    def decide(
        self,
        features: "Instance | None",
        only: Collection[str] = (),
        exclude: Collection[str] = (),
        elapsed: float | None = None,
        cores: int = 1,
    ) -> Decision:
        """Rank and plan for an instance. Given None, return the best fixed ranking and schedule."""
        request = self.request(only, exclude, elapsed, cores)
        if features is None:
            return self.decide_fixed(request)
        return next(self.decide_rows(*self._rows([features]), request))

    def decide_fixed(self, request: Request, instance: str | None = None) -> Decision:
        """Return the best fixed ranking and schedule, for an instance with unknown features."""
        blind = self.without_features()
        return next(blind.decide_rows(np.empty((1, 0)), [instance], request))

    def decide_all(
        self,
        rows: "Iterable[Instance] | DataFrame",
        only: Collection[str] = (),
        exclude: Collection[str] = (),
        cores: int = 1,
    ) -> list[Decision]:
        """Decide for many instances, which is many times faster than `decide` in a loop."""
        request = self.request(only, exclude, cores=cores)
        return list(self.decide_rows(*self._rows(rows), request))

    def presolve(
        self, only: Collection[str] = (), exclude: Collection[str] = (), cores: int = 1
    ) -> list[Slice]:
        """Return the slices to start before the features. Beside core 0, they run till the plan."""
        opening = self.policy.opening(self.request(only, exclude, cores=cores))
        return list(self.terms.slices(opening, Schedules.idle(1, opening.solver.shape[1], 0)))

    def without_features(self) -> "Selector":
        return replace(self, policy=self.policy.without_features(), features=(), steps=())

    def request(
        self,
        only: Collection[str] = (),
        exclude: Collection[str] = (),
        elapsed: float | None = None,
        cores: int = 1,
        tried: Mapping[str, float] | None = None,
        running: Mapping[int, str] | None = None,
    ) -> Request:
        """Describe what `decide_rows` is to plan for, with times in the model's unit.

        By default the elapsed time went to `presolve`'s slices and the features. Otherwise `tried`
        says how long each solver has run, and `running` which is still under way on which core.
        """
        solvers, only, exclude = self.solvers, _names(only), _names(exclude)
        running = running or {}
        if unknown := sorted(map(str, {*only, *exclude} - set(solvers))):
            raise InputError(
                f"The model has no solver {listed(unknown)}. It has {listed(solvers, 30)}."
            )
        allowed = np.array([s in (only or solvers) and s not in exclude for s in solvers])
        if not allowed.any():
            raise SettingError("exclude", "must leave at least one solver.")
        require_count("cores", cores)
        # More cores than solvers would only be idle, but one that is in use keeps its number.
        cores = max([min(cores, int(allowed.sum())), *(core + 1 for core in running)])
        if elapsed is None:
            return Request(allowed, cores)
        cutoff = self.measure.require_cutoff("A plan for the time left")
        if not (isinstance(elapsed, Real) and 0 <= float(elapsed) < cutoff):
            raise SettingError("elapsed", f"must be 0 or more, and under the cutoff of {cutoff:g}.")
        shares = None
        if tried is not None:
            shares = {solvers.index(solver): time / cutoff for solver, time in tried.items()}
        under_way = {core: solvers.index(solver) for core, solver in running.items()}
        return Request(allowed, cores, elapsed / cutoff, shares, under_way)

    def matrix(self, rows: Iterable[Instance]) -> Array:
        """Turn instances into the array that `decide_rows` takes."""
        return self._rows(rows)[0]

    def _rows(self, rows: "Iterable[Instance] | DataFrame") -> tuple[Array, Sequence[str | None]]:
        """Return the instances' features, and their names where they have any."""
        # Imported here, so that `corras run` doesn't wait for the readers of tables.
        from corras_cli.io.datasets.queries import QueryColumns, feature_matrix
        from corras_cli.io.tabular.forms import is_frame, read_source

        if is_frame(rows):
            table = read_source(rows)
            columns = QueryColumns.find(table, self.features, self.levels)
            return columns.values(table), columns.names(table)
        if isinstance(rows, str | bytes | PathLike | Mapping):
            raise InputError(
                "decide_all takes a list or a DataFrame. For one instance, use decide."
            )
        given: list[Any] = list(rows)
        if given and not any(hasattr(row, "keys") for row in given):
            from corras_cli.selection.instance_files import instance_features

            names = [fspath(row) if isinstance(row, str | PathLike) else None for row in given]
            return instance_features(self, given), names
        if given and is_frame(given[0]):
            raise InputError("A DataFrame goes to decide_all. For one instance, give its row.")
        if not all(hasattr(row, "keys") for row in given):
            raise InputError(
                "Give each instance as a mapping of feature names to values, or a path."
            )
        mappings = map(dict, given)
        return feature_matrix(mappings, self.features, self.levels), [None] * len(given)

    def decide_rows(
        self,
        values: Array,
        instances: Sequence[str | None],
        request: Request | None = None,
        detailed: bool = True,
    ) -> Iterator[Decision]:
        """Decide for an array with a column per name in `features`. Only `detailed` plans."""
        policy, request = self.policy, request or self.policy.everything
        for batch in policy.batches(len(values)):
            rows, names = values[batch], instances[batch]
            familiar = self.familiarity(rows)
            if detailed:
                yield from self.terms.decisions(policy.choose(rows, request), names, familiar)
            else:
                order = policy.rank(rows, request.allowed).order
                yield from self.terms.rankings(order, names, familiar)
