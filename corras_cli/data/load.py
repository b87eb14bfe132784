"""The way in for every kind of DATA.

A table is understood in this order:

1. `io.tabular.forms` makes a `Table` of text cells from a file or a DataFrame.
2. `io.readings` says what its rows and columns mean, and finds its runs, as `Records`.
3. `data.merging` joins the runs of several files, if there are several.
4. `io.datasets.assembly` applies the cutoff, --only and --exclude, and makes the `Scenario`.
5. `io.datasets.side_tables` adds the features, their costs and the families.
6. `data.built_in` applies --instances.

An ASlib directory says what its columns are, so `io.aslib.read` takes the place of 1, 2 and 5.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from corras_cli.errors import InputError, listed
from corras_cli.io.aslib.read import TABLE_OPTIONS, read_aslib
from corras_cli.io.datasets.assembly import assemble, check_choice
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.datasets.records import Records
from corras_cli.io.datasets.side_tables import with_inline_features, with_side_tables
from corras_cli.io.files.kinds import MODEL
from corras_cli.io.readings.interpret import RunsFile, interpret
from corras_cli.io.readings.points import OpenPoints, listed_sources
from corras_cli.io.readings.stated import with_reading
from corras_cli.io.tabular.columns import inline_features
from corras_cli.io.tabular.forms import is_frame, is_scenario_directory, read_source, table_name
from corras_cli.io.tabular.forms.headers import Framing
from corras_cli.io.tabular.table import Table
from corras_cli.parallel import Workers
from corras_cli.scenario import Scenario

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "os.PathLike[str] | str | DataFrame"
_MOST_NAMES = 3
"""The data set's name spells out at most this many of its files' names."""


def _sources(data: Any) -> "list[Path | DataFrame]":
    given = list(data) if isinstance(data, Sequence) and not isinstance(data, str) else [data]
    if not given or not all(isinstance(s, os.PathLike | str) or is_frame(s) for s in given):
        raise InputError(
            f"The data must be a path, a DataFrame or a list of those, not {data!r:.60}."
        )
    return [source if is_frame(source) else Path(source) for source in given]


def _check_is_table(path: Path) -> None:
    in_scenario = path.with_name("description.txt").exists()
    if in_scenario and (path.suffix == ".arff" or path.name == "description.txt"):
        raise InputError(f"{path} is one file of a scenario. Give its directory: {path.parent}")
    if MODEL.is_at(path):
        raise InputError(
            f"{path} is a model, and runtime data is needed here. To use a model, run "
            f"`corras select {path} features.csv` or `corras evaluate {path} DATA`."
        )


def _solver_names(paths: Sequence[Path]) -> list[str]:
    """Name each file's solver as the file, or as its directory if the files' names agree."""
    names = list(map(table_name, paths))
    if len(names) <= 1 or len(set(names)) > 1:
        return names
    folders = [path.absolute().parent for path in paths]
    common = os.path.commonpath(folders)
    return [
        "/".join(folder.relative_to(common).parts) or name
        for folder, name in zip(folders, names, strict=True)
    ]


def _tables(sources: "list[Path | DataFrame]", options: DataOptions) -> list[tuple[str, Table]]:
    """Read each table, and name its solver in case it has no column for that."""
    tables, points = [], OpenPoints()
    framing = Framing(options.skip, options.comment, options.titles)
    for number, source in enumerate(sources, 1):
        label = f"DataFrame {number}" if len(sources) > 1 else "DataFrame"
        with points.gathering():
            if isinstance(source, Path):
                _check_is_table(source)
            table = read_source(source, options.encoding, label, framing)
            tables.append((source if isinstance(source, Path) else Path(label), table))
    points.stop_if_open()
    # In sorted order, so that the order of the arguments never matters.
    tables.sort(key=lambda pair: pair[0])
    names = _solver_names([path for path, _ in tables])
    return [(name, table) for name, (_, table) in zip(names, tables, strict=True)]


def _side_tables(options: DataOptions) -> Iterator[Table | None]:
    """Yield the table of features, and then that of their costs."""
    if is_scenario_directory(options.features):
        raise InputError(
            f"--features takes a table, and {options.features} is a directory. To compute features "
            f"from the instance files in it, use --instances {options.features}."
        )
    for role, source in (("features", options.features), ("costs", options.feature_costs)):
        label = f"the DataFrame of {role}"
        yield None if source is None else read_source(source, options.encoding, label)


def _from_one_table(file: RunsFile, records: Records, options: DataOptions) -> Scenario:
    features, costs = _side_tables(options)
    scenario = assemble(file.name, records, options)
    check_choice(scenario, options)
    if inline_features(file.table) and not features:
        scenario = with_inline_features(scenario, file.keyed, options)
    return with_side_tables(scenario, [file.keyed], features, costs, options)


def _common_measure(scenarios: dict[str, Scenario], options: DataOptions) -> DataOptions:
    measures = {source: replace(s.measure, unit=None) for source, s in scenarios.items()}
    if len(set(measures.values())) > 1:
        cutoffs = [measure.cutoff or 0 for measure in measures.values()]
        remedy = f"Give --cutoff {min(cutoffs):g}." if all(cutoffs) else "Choose with --measure."
        stated = ", ".join(f"{source} has {measure}" for source, measure in measures.items())
        raise InputError(f"The scenarios measure differently: {stated}. {remedy}")
    measure = next(iter(measures.values()))
    minimize = not (measure.timed or measure.maximize)
    return replace(options, cutoff=measure.cutoff, maximize=measure.maximize, minimize=minimize)


def _from_several(
    directories: list[Path], files: list[tuple[RunsFile, Records]], options: DataOptions
) -> Scenario:
    from corras_cli.data.merging.details import narrowed_to, with_details_of
    from corras_cli.data.merging.runs import merge_runs, records_of

    features, costs = _side_tables(options)
    # Beside tables, the options that a directory would refuse are meant for the tables.
    unset = (*TABLE_OPTIONS, "ignore_column", "missing") if files else ()
    for_aslib = replace(options, **{name: getattr(DataOptions, name) for name in unset})
    parts = {str(directory): read_aslib(directory, for_aslib) for directory in directories}
    options = _common_measure(parts, options) if parts else options
    batches = [*starmap(records_of, parts.items()), *(records for _, records in files)]
    records, planned = merge_runs(batches, options)
    names = sorted({*(file.name for file, _ in files), *(part.name for part in parts.values())})
    name = "+".join(names) if len(names) <= _MOST_NAMES else f"{names[0]}+{len(names) - 1}"
    scenario = assemble(name, records, options, planned)
    check_choice(scenario, options)
    if files:
        part = narrowed_to(scenario, {name for _, own in files for name in own.instances})
        inline = {
            own.source: with_inline_features(narrowed_to(part, own.instances), file.keyed, options)
            for file, own in files
            if inline_features(file.table) and not features
        }
        part = with_details_of(part, inline) if inline else part
        keyed, source = [file.keyed for file, _ in files], (features or files[0][0].table).source
        parts[source] = with_side_tables(part, keyed, features, costs, options)
    return with_details_of(scenario, parts)


def _read(sources: "list[Path | DataFrame]", options: DataOptions) -> Scenario:
    directories = sorted(s for s in sources if isinstance(s, Path) and is_scenario_directory(s))
    if len(sources) == len(directories) == 1:
        check_choice(scenario := read_aslib(directories[0], options), options)
        return scenario
    if not (tables := _tables([s for s in sources if not is_scenario_directory(s)], options)):
        return _from_several(directories, [], options)
    points = OpenPoints()
    with points.gathering():
        if files := interpret(tables, options, len(sources) > 1, points):
            # Without --cutoff, the likely one serves to find the other open points.
            options = replace(options, cutoff=files[0][0].reading.cutoff)
            if len(directories) + len(files) > 1:
                scenario = _from_several(directories, files, options)
            else:
                scenario = _from_one_table(*files[0], options)
            is_explained = options.only or options.exclude or points.pending
            if len(scenario.solvers) < 2 and not is_explained:
                raise InputError(
                    f"{listed_sources(t.source for _, t in tables)}: selection needs two or more "
                    f"solvers, and there is only {listed(scenario.solvers)}. Add the others' runs."
                )
    points.stop_if_open()
    return replace(scenario, provenance=replace(scenario.provenance, reading=points.settled))


def read_scenario(
    data: "Source | Sequence[Source]", options: DataOptions, workers: Workers | None = None
) -> Scenario:
    """Read the data as one scenario. `workers` compute the features that --instances asks for."""
    scenario = _read(_sources(data), options)
    if options.instances is None:
        return scenario
    # Only this option needs the extractors.
    from corras_cli.data.built_in import with_built_in_features

    return with_built_in_features(scenario, Path(options.instances), workers)


def load_scenario(
    path: "Source | Sequence[Source]",
    options: DataOptions | None = None,
    *,
    features: "Source | None" = None,
    cutoff: float | None = None,
    reading: os.PathLike[str] | str | Mapping[str, Any] | None = None,
) -> Scenario:
    """Read an ASlib directory or a table of runs, or several of them as one data set.

    A table is a file or a DataFrame. `features` and `cutoff` are short for the `options` of those
    names. `reading` is a YAML file or a mapping that says what a table's columns are.
    """
    if not isinstance(options, DataOptions | None):
        raise InputError(
            f"options must be a DataOptions, not {options!r:.60}. Features go in features=."
        )
    given: dict[str, Any] = {"features": features, "cutoff": cutoff}
    given = {name: value for name, value in given.items() if value is not None}
    return read_scenario(path, with_reading(replace(options or DataOptions(), **given), reading))
