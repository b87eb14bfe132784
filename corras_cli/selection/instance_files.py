"""A selector's features from instance files, by the extractor that it was fitted with."""

import os
from collections.abc import Sequence
from pathlib import Path

from corras_cli.core.arrays import Array
from corras_cli.errors import InputError, listed, quoted
from corras_cli.features.extraction import extract_all
from corras_cli.features.folders import kind_or_none
from corras_cli.features.kinds import TEXT, UnknownKind, WrongKind, feature_names, recognise
from corras_cli.features.sources import Source, as_source, files_of
from corras_cli.io.files.instances import line_blocks
from corras_cli.io.files.text import STDIN
from corras_cli.parallel import Progress, Workers
from corras_cli.scenario import Extractor
from corras_cli.selection.model import Model


def _extractor(selector: Model) -> Extractor | None:
    """A model that was fitted on a table may still use only built-in features."""
    return selector.extractor or recognise(selector.features)


def built_in(selector: Model) -> Extractor:
    """Return the extractor that gives all of the selector's features."""
    extractor = _extractor(selector)
    if extractor is None:
        raise InputError(
            "This model has no built-in features, so it can't read instance files. Give it a "
            "table of features, or fit it with --instances DIR."
        )
    if others := [name for name in selector.features if name not in feature_names(extractor)]:
        raise InputError(
            f"Beside built-in features, this model needs {listed(others)}. Write the built-in ones "
            "with `corras features FILE... -o features.csv`, add the others, and give that table."
        )
    return extractor


def is_instance(path: Path, selector: Model) -> bool:
    """Say whether a path that isn't named as a table holds instances. A pipe is a table."""
    if not path.is_file():
        return path.is_dir()
    extractor, kind = _extractor(selector), kind_or_none(path)
    if extractor is None:
        return kind not in (TEXT, None)
    if kind != TEXT:
        return True
    # Of the files in no known format, only a table names the features.
    start = next(line_blocks(path), b"").lower()
    names = selector.features or feature_names(extractor)
    return sum(name.lower().encode() in start for name in names) <= len(names) / 2


def require_files(source: Source) -> None:
    for path in files_of(source):
        if "\n" in str(path) and not os.path.exists(path):  # noqa: PTH110
            raise InputError(
                f"{quoted(str(path))} is no path. Give an instance's text as bytes: text.encode()."
            )
        # Path.exists raises for a name that is too long for any file.
        if path != STDIN and not os.path.exists(path):  # noqa: PTH110
            raise InputError(f"{path} does not exist. Check the path.")


def file_features(
    selector: Model, sources: Sequence[Source], progress: Progress | None = None
) -> tuple[Array, dict[int, InputError]]:
    """Return a row of features per file, and for each broken file's row what is wrong with it.

    A file of another kind is an error, and so is having no file that can be read.
    """
    for source in sources:
        require_files(source)
        if folder := next(filter(Path.is_dir, files_of(source)), None):
            raise InputError(f"{folder} is a directory. Give the paths of the files in it.")
    extraction = extract_all(sources, built_in(selector), Workers(progress=progress))
    for problem in extraction.problems.values():
        if isinstance(problem, WrongKind) and not isinstance(problem, UnknownKind):
            raise WrongKind(f"{problem} Use a model that was fitted on its kind.")
    extraction.require_any()
    return extraction.features.aligned(selector.features, selector.levels), extraction.problems


def instance_features(selector: Model, instances: Sequence[object]) -> Array:
    """Any broken instance is an error here, and `-` is a name like any other."""
    if any(isinstance(name, str) and not name.strip() for name in instances):
        raise InputError("The path is blank. Give the path of an instance.")
    sources = [STDIN.absolute() if own == STDIN else own for own in map(as_source, instances)]
    values, problems = file_features(selector, sources)
    if problems:
        raise next(iter(problems.values()))
    return values
