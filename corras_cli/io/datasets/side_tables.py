"""What comes with a table of runs: features, their costs and families, in it or beside it."""

from collections.abc import Sequence
from dataclasses import replace

from corras_cli.errors import InputError, listed
from corras_cli.io.datasets.assembly import Keyed, leaving_out, read_groups, with_features
from corras_cli.io.datasets.costs import steps_from_costs
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.readings import vocabulary
from corras_cli.io.readings.header import lacks_header
from corras_cli.io.tabular import columns
from corras_cli.io.tabular.summaries import is_summary
from corras_cli.io.tabular.table import Table, normalized
from corras_cli.io.tabular.units import without_units_row
from corras_cli.scenario import Scenario


def _key(table: Table, runs_key: Sequence[str], options: DataOptions) -> list[int]:
    """Find the key of a second table: as the user says, or else named as that of the runs."""
    shared = len(table.matching_any(runs_key)) == len(runs_key) and all(runs_key)
    given = options.feature_instance_column or (runs_key if shared else ())
    if not given and lacks_header(table):
        raise InputError(
            f"{table.source}: the first row ({listed(table.header, 4)}) looks like data. Add a "
            "header above it. If it is the header, name the key with --feature-instance-column."
        )
    key = columns.find_key(table, given, "--feature-instance-column", ())
    if not given and len(key) != 1:
        raise InputError(
            f"{table.source}: it is unclear which column names the instances. Its columns are "
            f"{listed(table.header)}. Name it with --feature-instance-column."
        )
    blank = [row for row, name in enumerate(table.keys(key)) if not name]
    table.complain(blank, key[0], "is no name for an instance. Name it, or remove the line.")
    return key


def _parts(
    table: Table, runs_key: Sequence[str], scenario: Scenario, options: DataOptions
) -> tuple[Table, list[int], list[int]]:
    """Return a table without its summaries and ignored parts, with its key and its values."""
    table = without_units_row(table.without(table.matching_any(options.ignore_column)))
    key = _key(table, runs_key, options)
    # A name that the runs have is an instance, whatever it looks like.
    lone = set(table.keys(key)).difference(scenario.instances)
    ignored = {*options.ignore_row, *scenario.provenance.left_out}
    table = table.without_rows(key, {name for name in lone if name in ignored or is_summary(name)})
    numbering = table.known(("repetition", "unnamed0"))
    return table, key, [p for p in table.others([*key, *numbering]) if table.header[p]]


def _check_no_runtimes(table: Table, places: Sequence[int], scenario: Scenario) -> None:
    """Refuse runtimes as features, with which a selector would look perfect and be useless."""
    solvers = table.titles(table.known(columns.SOLVER))
    times = [title for title in table.header if vocabulary.means(title, vocabulary.TIME)]
    of_wide_table = sorted(set(table.titles(places)) & set(scenario.solvers))
    of_long_table = solvers + times if solvers and times else []
    if found := of_wide_table or of_long_table:
        raise InputError(
            f"{table.source} seems to hold runs, not features: it has the columns {listed(found)}. "
            "Give --features the table of instance features, or remove those columns from one file."
        )


def with_inline_features(scenario: Scenario, runs: Keyed, options: DataOptions) -> Scenario:
    """Add the feature_ columns of a table of runs."""
    table, key, _ = _parts(*runs, scenario, replace(options, feature_instance_column=runs[1]))
    places = columns.inline_features(table)
    return with_features(scenario, table, key, places) if places else scenario


def with_side_tables(
    scenario: Scenario,
    runs: Sequence[Keyed],
    features: Table | None,
    costs: Table | None,
    options: DataOptions,
) -> Scenario:
    """Add the features of a table of their own, the features' costs and the families."""
    tables = [*(table for table, _ in runs), *filter(None, (features, costs))]
    left_out_already = set(map(normalized, scenario.provenance.left_out))
    unseen = (name for name in options.ignore_column if normalized(name) not in left_out_already)
    if absent := [name for name in unseen if not any(table.matching(name) for table in tables)]:
        raise InputError(f"--ignore-column {listed(absent)}: no table has such a column.")
    if not (features or costs):
        options.refuse(["feature_instance_column"], "without --features")
    left_out, runs_key = dict.fromkeys(options.ignore_column, "--ignore-column"), runs[0][1]
    if features:
        for table, _ in runs:
            inline = table.titles(columns.inline_features(table))
            left_out |= dict.fromkeys(inline, "--features given")
        table, key, places = _parts(features, runs_key, scenario, options)
        _check_no_runtimes(table, places, scenario)
        runs = [*runs, (features, table.titles(key))]
        scenario = with_features(scenario, table, key, places) if places else scenario
    if options.quality:
        options.refuse(["feature_costs"], "with quality scores")
    if not scenario.features.names and options.instances is None:
        options.refuse(["feature_costs"], "without features")
    if costs:
        steps, totals = steps_from_costs(*_parts(costs, runs_key, scenario, options), scenario)
        scenario = replace(scenario, steps=tuple(steps))
        left_out |= dict.fromkeys(totals, "the steps' total")
    if options.group_by:
        scenario = replace(scenario, groups=read_groups(scenario, options.group_by, runs))
    return leaving_out(scenario, left_out)
