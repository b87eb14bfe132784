"""ASlib's description.txt: its measures, cutoffs and steps, and what corras adds to it."""

import math
import re
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from corras_cli.core.measure import SECONDS
from corras_cli.errors import InputError, listed
from corras_cli.io.files import limits
from corras_cli.io.files.text import read_text
from corras_cli.io.files.yaml_text import as_list, parse_yaml
from corras_cli.scenario import Extractor, Step

OWN_KEY = "corras"
"""This key holds what ASlib has no key for. ASlib's tools pass over it."""
# The specification prescribes a bare ? for an unknown value, which is not YAML.
_BARE_QUESTION_MARK = re.compile(r"(?<=[:,\[-]) *+\?(?= *+([,\]#]|$))", re.MULTILINE)


class Description:
    """These are the parts of description.txt that corras uses, with an export's changes undone."""

    def __init__(self, path: Path, encoding: str) -> None:
        text = read_text(path, encoding, limits.YAML_BYTES).expandtabs(4)
        document = parse_yaml(_BARE_QUESTION_MARK.sub(" '?'", text), path, unique_keys=False)
        own = _mapping(document.get(OWN_KEY))
        self.measures = _measures(document)
        self.cutoff = _cutoff(document.get("algorithm_cutoff_time"))
        self.feature_cutoff = _cutoff(document.get("features_cutoff_time"))
        self.unit: str | None = own.get("time_unit")
        if self.unit not in (None, *SECONDS):
            raise InputError(f"{path}: `time_unit` must be one of {', '.join(SECONDS)}. Mend it.")
        # `conform.Changes` says what `part_of`, `renamed` and `placeholder` hold.
        self.part_of, self.renamed, self.identities = (
            {name: str(value) for name, value in _mapping(own.get(key)).items()}
            for key in ("part_of", "renamed", "identities")
        )
        self.placeholder = next(iter(_as_texts(own.get("placeholder"))), None)
        self.steps = _as_meant(_steps(document, path), self.part_of, self.renamed)
        self.extractor = _extractor(own.get("extractor"), path)
        texts = _mapping(own.get("text_features"))
        self.text_features = {name: _as_texts(levels) for name, levels in texts.items()}


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _as_texts(value: Any) -> tuple[str, ...]:
    return tuple(str(item) for item in as_list(value))


def _cutoff(value: Any) -> float | None:
    try:
        return float(value) if 0 < float(value) < math.inf else None
    except (TypeError, ValueError):
        return None


def _measures(document: dict[str, Any]) -> dict[str, str]:
    """Map each measure to its kind, which is `runtime`, `maximize` or `minimize`."""
    names, types, maximize = (
        _as_texts(document.get(key))
        for key in ("performance_measures", "performance_type", "maximize")
    )

    def entry(values: Sequence[str], place: int, default: str) -> str:
        return values[min(place, len(values) - 1)].lower() if values else default

    kinds: dict[str, str] = {}
    for place, name in enumerate(names or ["runtime"]):
        is_runtime = entry(types, place, "runtime") == "runtime"
        goal = "maximize" if entry(maximize, place, "no") in ("true", "yes") else "minimize"
        kinds.setdefault(name, "runtime" if is_runtime else goal)
    return kinds


def _steps(document: dict[str, Any], path: Path) -> list[Step]:
    """Return the steps as listed, except that each comes after those that it requires."""
    entries = _mapping(document.get("feature_steps"))
    defaults = set(_as_texts(document.get("default_steps"))) & set(entries) or set(entries)
    steps = {}
    for name, entry in entries.items():
        parts = entry if isinstance(entry, dict) else {"provides": entry}
        requires = tuple(step for step in _as_texts(parts.get("requires")) if step in entries)
        steps[name] = Step(name, _as_texts(parts.get("provides")), requires, name in defaults)
    try:
        TopologicalSorter({name: step.requires for name, step in steps.items()}).prepare()
    except CycleError as error:
        raise InputError(
            f"{path}: the feature steps {listed(error.args[1])} require each other. "
            "Remove one of the requirements."
        ) from None
    ordered = []
    while steps:
        ready = (name for name, step in steps.items() if steps.keys().isdisjoint(step.requires))
        ordered.append(steps.pop(next(ready)))
    return ordered


def _as_meant(
    steps: Sequence[Step], part_of: Mapping[str, str], renamed: Mapping[str, str]
) -> tuple[Step, ...]:
    """Undo an export's splitting and renaming of steps."""
    provides: dict[str, list[str]] = {}
    for step in steps:
        provides.setdefault(part_of.get(step.name, step.name), []).extend(step.provides)

    def own(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(renamed.get(name, name) for name in names)

    return tuple(
        Step(renamed.get(s.name, s.name), own(provides[s.name]), own(s.requires), s.default)
        for s in steps
        if s.name not in part_of
    )


def _extractor(entry: Any, path: Path) -> Extractor | None:
    try:
        return entry and Extractor(str(entry["kind"]), int(entry["version"]))
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{path}: `extractor` needs a kind and a version. Mend it.") from None
