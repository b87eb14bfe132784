"""A scenario is written anew whenever it grows. This carries over what its user has edited."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from corras_cli.errors import InputError
from corras_cli.io.aslib.arff import format_arff, read_arff
from corras_cli.io.files.atomic import write_file
from corras_cli.io.files.text import read_text
from corras_cli.portfolio.journal import Journal

README, DESCRIPTION, FOLDS = "readme.txt", "description.txt", "cv.arff"
_SOLVERS = "metainfo_algorithms"
_REMARKS = ("scenario_id", "algorithm_cutoff_memory", "features_cutoff_memory", _SOLVERS)
"""These keys of a description don't follow from the runs."""
_TOP_KEY = re.compile(r"(?m)^(?=[^\s#-])")


def _readme(old: str, edited: str, new: str) -> str:
    before, now = (text.strip().split("\n\n") for text in (old, new))
    for paragraph in set(before) - {*now, ""}:
        edited = edited.replace(paragraph, "")
    added = [paragraph for paragraph in now if paragraph not in before and paragraph not in edited]
    return "\n\n".join([edited.strip(), *added]) + "\n"


def _merged(old: Any, edited: Any, new: Any) -> Any:
    """An edited value stays, unless the runs now call for another than they did."""
    if not all(isinstance(one, dict) for one in (old, edited, new)):
        return edited if old == new else new
    own = {key: value for key, value in edited.items() if key not in old}
    return own | {key: _merged(old.get(key), edited.get(key), new[key]) for key in new}


def _description(old: str, edited: str, new: str) -> str:
    """Each key that keeps its value keeps its text too, with any comments."""
    try:
        theirs, ours = dict(yaml.safe_load(edited)), yaml.safe_load(new)
        blocks = [(block, yaml.safe_load(block) or {}) for block in _TOP_KEY.split(edited)]
    except (yaml.YAMLError, TypeError, ValueError):
        raise InputError(
            f"The scenario's {DESCRIPTION} isn't plain YAML. Mend or remove it."
        ) from None
    before = yaml.safe_load(old) or {k: ours[k] if k in _REMARKS else theirs.get(k) for k in ours}
    merged, parts = _merged(before, theirs, ours), []
    merged[_SOLVERS] = {
        name: (merged[_SOLVERS] or {}).get(name) or entry for name, entry in ours[_SOLVERS].items()
    }
    for block, values in [*blocks, ("", dict.fromkeys(k for k in ours if k not in theirs))]:
        now = {key: merged[key] for key in values if merged.get(key) is not None}
        if now == values:
            parts.append(block)
        else:
            parts += [yaml.safe_dump(now, sort_keys=False, allow_unicode=True)] if now else []
            parts += re.findall(r"(?m)^\s*#.*\n", block)
    return "".join(part.rstrip("\n") + "\n" for part in parts if part)


def _fold_rows(path: Path) -> dict[tuple[str, str], str]:
    rows = zip(*read_arff(path, "utf-8").columns, strict=True) if path.exists() else ()
    return {(instance, repetition): fold for instance, repetition, fold, *_ in rows}


def _format_folds(name: str, folds: Mapping[tuple[str, str], str]) -> str:
    attributes = ("instance_id", "STRING"), ("repetition", "NUMERIC"), ("fold", "NUMERIC")
    rows = ((key[0], int(float(key[1])), int(float(fold))) for key, fold in folds.items())
    return format_arff(f"CV_{name}", attributes, rows)


def _folds(edited: Path, kept: Path, generated: Path) -> str:
    """The user's folds stay, also for instances that are away, and new ones are dealt to them."""
    chosen = _fold_rows(kept) | _fold_rows(edited)
    write_file(kept, _format_folds(edited.parent.name, chosen))
    numbers, folds = sorted(set(chosen.values())), {}
    for repetition in sorted({repetition for _, repetition in chosen}):
        for (instance, _), fold in _fold_rows(generated).items():
            dealt = numbers[(int(fold) - 1) % len(numbers)]
            folds[instance, repetition] = chosen.get((instance, repetition), dealt)
    if folds == _fold_rows(edited):
        return read_text(edited)
    comments = re.findall(r"(?m)^[ \t]*%.*", read_text(edited))
    return "\n".join([*comments, _format_folds(edited.parent.name, folds)])


def write_keeping_edits(journal: Journal, name: str, new: str) -> None:
    """Write a scenario's file. The journal has a copy of each editable one, which shows edits."""
    if name not in (README, DESCRIPTION, FOLDS):
        write_file(journal.scenario / name, new)
        return
    path, made = journal.scenario / name, journal.directory / f"unedited_{name}"
    old, edited = (read_text(file) if file.exists() else "" for file in (made, path))
    is_edited, kept = bool(edited.strip()) and edited != old, journal.directory / f"edited_{name}"
    if not edited:
        kept.unlink(missing_ok=True)
    if name == FOLDS and (is_edited or kept.exists()):
        write_file(made, new)
        write_file(path, _folds(path, kept, made))
    elif not edited or new != old:
        merge = _readme if name == README else _description
        write_file(path, merge(old, edited, new) if is_edited else new)
        write_file(made, new)
