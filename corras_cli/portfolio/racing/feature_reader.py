"""This module computes the features that a model asks for, of the instance to be solved."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.errors import InputError, listed
from corras_cli.features.base import Values
from corras_cli.features.extraction import rounded
from corras_cli.features.kinds import WrongKind, detect, feature_names, kind_of, newest, recognise
from corras_cli.features.mip import program_features
from corras_cli.features.parsers.programs import Program
from corras_cli.portfolio.config import PortfolioConfig
from corras_cli.portfolio.feature_source import FeatureSource
from corras_cli.portfolio.processes.limits import Limit
from corras_cli.portfolio.processes.runner import Runner
from corras_cli.portfolio.solvers.instances import Instance
from corras_cli.scenario import Extractor
from corras_cli.selection.decision import Decision
from corras_cli.selection.selector import Selector

FEATURE_SHARE = 1 / 3
"""After this share of the cutoff, an extractor without a timeout of its own counts as hung."""


@dataclass(frozen=True, eq=False)
class InstanceFeatures:
    """This holds one instance's features, or the problem that kept them from being computed."""

    values: Array | None = None
    """The values are None where the plan must do without."""
    seconds: float = 0.0
    problem: str = ""

    def notes(self, decision: Decision | None) -> Iterator[str]:
        if self.problem:
            yield f"going on without features, as {self.problem}"
        elif self.values is not None and decision and not decision.familiar:
            yield "this instance is unfamiliar: the model was trained on none like it."


@dataclass(frozen=True)
class FeatureReader:
    selector: Selector
    source: FeatureSource
    extractor: Extractor | None
    """It computes the features that no command gives."""

    @classmethod
    def of(cls, selector: Selector, portfolio: PortfolioConfig) -> "FeatureReader | None":
        """Return None if the model needs no features."""
        if not selector.features:
            return None
        source = portfolio.features
        extractor = selector.extractor or recognise(selector.features)
        built_in = feature_names(extractor) if extractor and source else ()
        others = [name for name in selector.features if name not in built_in]
        if not source or (others and not source.command):
            raise InputError(
                f"The model needs the features {listed(others, 4)}. Give the YAML file "
                f"`features:` with {'`auto`' if extractor and not source else 'their command'}."
            )
        return cls(selector, source, extractor)

    def require_kind(self, instance: Instance) -> None:
        """Refuse an instance of another kind. One that corras can't open may suit the solvers."""
        if not self.extractor or self.source.command:
            return
        shown = instance.paths if instance.more else Path(instance.shown)
        try:
            if instance.format not in kind_of(self.extractor).formats:
                detect(instance.paths).require(self.extractor, shown)
        except WrongKind as error:
            raise WrongKind(f"{error} Use a model that was fitted on its kind.") from None
        except InputError:
            pass

    def _built_in(self, runner: Runner, instance: Instance, limit: Limit) -> Values:
        # A linear program is read once, for the features and the solvers together.
        is_linear = self.extractor == newest("mip")
        if is_linear and isinstance(program := instance.read(runner).parsed, Program):
            return rounded(program_features(program))
        source = FeatureSource(extractor=self.extractor)
        if compute := source.quick_way(instance):
            return compute()
        cells = source.cells(source.run(runner, instance, limit))
        return {name: float(cell or "nan") for name, cell in cells.items()}

    def _values(self, runner: Runner, instance: Instance, limit: Limit) -> Array:
        """Return the model's row. A word among numbers is a missing value, as in `collect`."""
        names = self.selector.features
        if not self.source.command:
            found = self._built_in(runner, instance, limit)
            return np.array([[found[name] for name in names]])
        cells = self.source.cells(self.source.run(runner, instance, limit))
        if self.extractor and not cells.keys() >= set(names):
            cells = {n: str(v) for n, v in self._built_in(runner, instance, limit).items()} | cells
        # Imported here, since built-in features do without.
        from corras_cli.io.datasets.features import feature_numbers
        from corras_cli.io.datasets.queries import QueryColumns
        from corras_cli.io.tabular.table import Table

        table = Table("the features", list(cells), [[cell] for cell in cells.values()], [1])
        columns = QueryColumns.find(table, names, self.selector.levels)
        parsed = zip(columns.numeric, feature_numbers(table, columns.numeric), strict=True)
        stray = {place for place, numbers in parsed if numbers.words}
        cleaned = [[""] if place in stray else own for place, own in enumerate(table.columns)]
        return columns.values(Table(table.source, table.header, cleaned, table.lines))

    def read(
        self, runner: Runner, instance: Instance, cutoff: float, deadline: float
    ) -> InstanceFeatures:
        start, seconds = time.perf_counter(), self.source.timeout or FEATURE_SHARE * cutoff
        try:
            values = self._values(runner, instance, Limit(seconds, deadline))
            return InstanceFeatures(values, time.perf_counter() - start)
        except InputError as error:
            # A broken instance is an error, and no reason to go on without features.
            instance.read(runner)
            return InstanceFeatures(None, time.perf_counter() - start, str(error))
