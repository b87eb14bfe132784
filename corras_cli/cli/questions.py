"""What `select` is asked about: rows of tables, instance files, or a stream of either."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, starmap
from pathlib import Path
from typing import TYPE_CHECKING

from corras_cli.cli.terminal import note
from corras_cli.core.arrays import Array
from corras_cli.core.decide.replanning import Request
from corras_cli.errors import InputError, as_text
from corras_cli.io.datasets.queries import QueryColumns
from corras_cli.io.files.text import STDIN, read_lines, source_name
from corras_cli.io.tabular.forms import is_table_name, open_stream, read_pieces
from corras_cli.io.tabular.table import Table
from corras_cli.report.decisions import Answer, DecisionWriter
from corras_cli.selection.selector import Selector

if TYPE_CHECKING:
    from corras_cli.selection.explanation import Explainer


def _is_aslib(path: Path) -> bool:
    return (path / "feature_values.arff").exists()


def _is_table(path: Path, selector: Selector) -> bool:
    if is_table_name(path) or _is_aslib(path):
        return True
    # Imported here, so that a table's answer doesn't wait for the extractors.
    from corras_cli.selection.instance_files import is_instance

    return not is_instance(path, selector)


def _files(path: Path) -> list[tuple[str, Path]]:
    """List the files at a path with their names, which below a directory are relative to it."""
    if not path.is_dir():
        return [(str(path), path)]
    from corras_cli.features.folders import search

    folder = search(path)
    for text in folder.notes:
        note(f"Note: {text}")
    return list(folder.files.items())


def _named_apart(paths: Sequence[Path]) -> list[tuple[str, Path]]:
    """If two files would have the same name, all go by their paths."""
    files = [file for path in paths for file in _files(path)]
    if len(dict(files)) == len(set(files)):
        return files
    return [(str(path), path) for _, path in files]


def _names_in(path: Path, encoding: str) -> Iterator[str]:
    """Yield whatever in the data may be an instance's name. The model recognises its own."""
    if path.is_dir() and not _is_aslib(path):
        yield from (name for name, _ in _files(path))
        return
    for table in read_pieces(path, encoding):
        yield from table.header
        for column in table.columns:
            yield from set(column)


def explainer_of(selector: Selector, data: Sequence[Path], encoding: str) -> "Explainer":
    from corras_cli.selection.explanation import Explainer

    explainer = Explainer.of(selector, (n for path in data for n in _names_in(path, encoding)))
    if data and not explainer.names:
        raise InputError(f"{data[0]} names none of the model's training instances. Check --data.")
    return explainer


@dataclass(frozen=True, eq=False)
class Questions:
    selector: Selector
    request: Request
    writer: DecisionWriter
    key: Sequence[str]
    encoding: str
    explainer: "Explainer | None"

    def _answers(self, values: Array, names: Sequence[str | None]) -> Iterator[Answer]:
        """Answer each row. Expectations and schedules are slow, so are made only if shown."""
        detailed = self.writer.shows_details(len(values))
        decisions = self.selector.decide_rows(values, names, self.request, detailed)
        if self.explainer:
            return starmap(Answer, self.explainer.explain(values, decisions))
        return map(Answer, decisions)

    def without_features(self, name: str | None = None) -> Answer:
        decision = self.selector.decide_fixed(self.request, name)
        return Answer(decision, {"similar": [], "features": []} if self.explainer else None)

    def _columns(self, table: Table) -> QueryColumns:
        return QueryColumns.find(table, self.selector.features, self.selector.levels, self.key)

    @contextmanager
    def _taken_for_table(self, path: Path) -> Iterator[None]:
        """Add a hint to an error, if a pipe or a stream may have been meant as instances."""
        try:
            yield
        except InputError as error:
            named = path != STDIN and is_table_name(path)
            if named or not self.selector.extractor or not (path == STDIN or path.exists()):
                raise
            hint = "It was read as a table of features; for instances, add --instances."
            raise InputError(f"{error}\n{hint}") from None

    def _from_table(self, path: Path) -> Iterator[Answer]:
        columns, answered = None, 0
        with self._taken_for_table(path):
            for table in read_pieces(path, self.encoding, self.selector.features):
                columns = columns or self._columns(table)
                table = columns.instances_only(table)
                yield from self._answers(columns.values(table), columns.names(table))
                answered += len(table.lines)
            if not answered:
                source = source_name(path)
                raise InputError(f"{source} has a header but no rows. Add a row per instance.")

    def _from_files(
        self, files: Sequence[tuple[str, Path]], progress: Callable[[int, int], None]
    ) -> Iterator[Answer]:
        """Answer each instance file. A broken one gets the fixed ranking and schedule."""
        from corras_cli.selection.instance_files import file_features

        names, paths = [as_text(name) for name, _ in files], [path for _, path in files]
        values, problems = file_features(self.selector, paths, progress)
        for row, answer in enumerate(self._answers(values, names)):
            if row in problems:
                note(f"Warning: {problems[row]} It is answered without features.")
                decision, explanation = self.without_features(names[row])
                answer = Answer(replace(decision, familiar=False), explanation)
            yield answer

    def from_paths(
        self, paths: Sequence[Path], instances: bool, progress: Callable[[int, int], None]
    ) -> Iterator[Answer]:
        """Answer tables and instance files in their order. With `instances`, none is a table."""
        kinds = groupby(paths, lambda path: not instances and _is_table(path, self.selector))
        for are_tables, group in kinds:
            if are_tables:
                for path in group:
                    yield from self._from_table(path)
            else:
                yield from self._from_files(_named_apart(list(group)), progress)

    def _reply(self, number: int, name: str | None, values: Callable[[], Array]) -> None:
        """Answer one line of a stream. A bad line gets an error in the place of its answer."""
        try:
            self.writer.line(number, next(self._answers(values(), [name])))
        except InputError as error:
            self.writer.failure(name, str(error))
        self.writer.stream.flush()

    def stream_rows(self, path: Path) -> None:
        with self._taken_for_table(path):
            reader = open_stream(path, self.encoding)
            # A header that lacks features would spoil every line, so that ends the stream.
            columns = self._columns(reader.table([]))
        self.writer.begin()
        for number, table in enumerate(reader.chunks(1), 1):
            columns = columns if columns.key else self._columns(table)
            name = next(iter(columns.names(table)), None)
            self._reply(number, name, partial(columns.values, table))

    def stream_files(self, path: Path) -> None:
        from corras_cli.selection.instance_files import built_in

        # A model that reads no files would spoil every line.
        built_in(self.selector)
        if path.is_dir():
            raise InputError(f"--stream reads a path per line. For all of {path}, leave it out.")
        self.writer.begin()
        lines = (line.rstrip("\r\n") for line in read_lines(path, self.encoding, "surrogateescape"))
        for number, name in enumerate(lines, 1):
            self._reply(number, as_text(name), partial(self.selector.matrix, [name]))
