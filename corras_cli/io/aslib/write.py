"""Writing a scenario as an ASlib directory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from corras_cli.core.arrays import Array
from corras_cli.core.copies import find_copies
from corras_cli.core.folds import make_folds
from corras_cli.io.aslib import conform, stand_ins
from corras_cli.io.aslib.arff import format_arff
from corras_cli.io.aslib.conform import Changes, Measures
from corras_cli.io.aslib.description import OWN_KEY
from corras_cli.io.files.atomic import check_new_directory, staged
from corras_cli.scenario import STEP_STATUSES, Scenario, Step

_KEY = (("instance_id", "STRING"), ("repetition", "NUMERIC"))
_RUN_STATUSES = ("ok", "timeout", "memout", "not_applicable", "crash", "other")


def _own_entries(scenario: Scenario, measures: Measures, changes: Changes) -> dict[str, Any]:
    """Collect what ASlib's description has no key for."""
    extractor = scenario.features.extractor
    entries = {
        "time_unit": next((m.unit for _, m in measures.values() if m.unit), None),
        "extractor": extractor and {"kind": extractor.kind, "version": extractor.version},
        "text_features": {name: list(texts) for name, texts in scenario.features.levels.items()},
        "renamed": changes.renamed,
        "part_of": changes.part_of,
        "placeholder": changes.placeholder,
        "identities": {s: own for s, own in scenario.identities.items() if s in scenario.solvers},
    }
    if entries["time_unit"] not in (None, "s"):
        changes.notes.append(f"Times are in {entries['time_unit']}, where ASlib expects seconds.")
    return {key: value for key, value in entries.items() if value}


def _step_entry(step: Step) -> dict[str, list[str]]:
    requires = {"requires": list(step.requires)} if step.requires else {}
    return {"provides": list(step.provides)} | requires


def _description(scenario: Scenario, measures: Measures, changes: Changes) -> str:
    kinds = [measure for _, measure in measures.values()]
    solver = {"configuration": "", "deterministic": scenario.measured.shape[2] == 1}
    document = {
        "scenario_id": scenario.name,
        "performance_measures": list(measures),
        "maximize": [bool(kind.maximize) for kind in kinds],
        "performance_type": ["runtime" if kind.timed else "solution_quality" for kind in kinds],
        "algorithm_cutoff_time": conform.cutoff(measures, changes),
        "algorithm_cutoff_memory": "?",
        "features_cutoff_time": float(scenario.feature_cutoff) if scenario.feature_cutoff else "?",
        "features_cutoff_memory": "?",
        "features_deterministic": list(scenario.features.names),
        "features_stochastic": [],
        "number_of_feature_steps": len(scenario.steps),
        "default_steps": [step.name for step in scenario.steps if step.default],
        "feature_steps": {step.name: _step_entry(step) for step in scenario.steps},
        "metainfo_algorithms": {name: dict(solver) for name in scenario.solvers},
    }
    if own := _own_entries(scenario, measures, changes):
        document[OWN_KEY] = own
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True)


def _runs(scenario: Scenario, measures: Measures, changes: Changes) -> str:
    columns = conform.run_columns(scenario, measures, changes)
    kinds = ["STRING", "NUMERIC", "STRING", *["NUMERIC"] * len(measures), _RUN_STATUSES]
    attributes = zip(columns, kinds, strict=True)
    rows = zip(*columns.values(), strict=True)
    # Whoever opens the file should see which of its values no solver gave.
    comments = "".join(f"% {note}\n" for note in changes.notes)
    return comments + format_arff(f"ALGORITHM_RUNS_{scenario.name}", attributes, rows)


def _per_instance(
    scenario: Scenario, name: str, kind: str | Sequence[str], columns: Mapping[str, Any]
) -> tuple[str, str]:
    cells = (column.tolist() for column in columns.values())
    rows = zip(scenario.instances, [1] * len(scenario.instances), *cells, strict=True)
    attributes = [*_KEY, *((title, kind) for title in columns)]
    return f"{name}.arff", format_arff(f"{name.upper()}_{scenario.name}", attributes, rows)


def _folds(scenario: Scenario, rounds: Iterable[tuple[int, Array]]) -> str:
    rows = (
        (name, repetition, fold)
        for repetition, folds in rounds
        for name, fold in zip(scenario.instances, folds.tolist(), strict=True)
    )
    return format_arff(f"CV_{scenario.name}", [*_KEY, ("fold", "NUMERIC")], rows)


def aslib_files(
    scenario: Scenario, extra: Measures | None = None, changes: Changes | None = None
) -> Iterator[tuple[str, str]]:
    """Yield each file's name and text. `extra` has more measures of the runs, NaN where none."""
    changes, primary = changes or Changes(), "runtime" if scenario.measure.timed else "score"
    measures = {primary: (scenario.measured, scenario.measure), **(extra or {})}
    yield "algorithm_runs.arff", _runs(scenario, measures, changes)

    scenario = conform.with_conforming_features(scenario, changes)
    features, steps = scenario.features, scenario.steps
    values = dict(zip(features.names, features.values.T, strict=True))
    yield _per_instance(scenario, "feature_values", "NUMERIC", values)
    statuses = {step.name: step.statuses for step in steps}
    yield _per_instance(scenario, "feature_runstatus", STEP_STATUSES, statuses)
    if any(step.costs is not None for step in steps):
        free = np.zeros(len(scenario.instances))
        costs = {step.name: free if step.costs is None else step.costs for step in steps}
        yield _per_instance(scenario, "feature_costs", "NUMERIC", costs)

    folds = scenario.folds
    if folds is None:
        copies = find_copies(scenario.features.values, scenario.runs)
        folds = make_folds(len(copies), groups=scenario.groups, copies=copies)[None]
    first, *others = enumerate(folds, 1)
    yield "cv.arff", _folds(scenario, [first])
    if others:
        # The specification allows them in cv.arff, but its own checker fails there.
        changes.notes.append("cv.arff has the first round of folds, and more_cv.arff the others.")
        yield "more_cv.arff", _folds(scenario, others)

    description = _description(scenario, measures, changes)
    attributes = [(name, "STRING") for name in stand_ins.StandIn._fields]
    yield stand_ins.FILE, format_arff(f"STAND_INS_{scenario.name}", attributes, changes.stand_ins)
    lines = [f"{scenario.name}: an ASlib scenario written by corras.", *changes.notes]
    yield "readme.txt", "\n\n".join(lines) + "\n"
    yield "description.txt", description


def export_aslib(scenario: Scenario, directory: Path) -> list[str]:
    """Write a new directory, whole or not at all. The notes say what ASlib couldn't hold."""
    check_new_directory(directory)
    changes = Changes()
    with staged(directory) as draft:
        draft.mkdir(parents=True)
        for name, text in aslib_files(scenario, changes=changes):
            (draft / name).write_bytes(text.encode())
    return changes.notes
