"""A reading whose keys are being filled in, and the facts about columns that this goes by."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from corras_cli.errors import option_name
from corras_cli.io.datasets.options import DataOptions
from corras_cli.io.readings import vocabulary as titles
from corras_cli.io.readings.points import OpenPoints, commonest, option
from corras_cli.io.tabular.columns import are_files
from corras_cli.io.tabular.numbers import is_word, number_of
from corras_cli.io.tabular.statuses import status_of, truth_of
from corras_cli.io.tabular.table import Table


def is_measured(table: Table, place: int) -> bool:
    """Tell whether a column has more numbers than words, and is no flag and no exit code."""
    cells = set(table.sample(place))
    numbers = [cell for cell in cells if number_of(cell) is not None]
    is_flag = all(truth_of(cell) is not None for cell in numbers)
    is_code = titles.means(table.header[place], titles.EXIT_CODE)
    return len(numbers) > sum(map(is_word, cells)) and not (is_flag or is_code)


def has_statuses(table: Table, place: int) -> bool:
    cells = set(table.sample(place)) - {""}
    known = sum(status_of(cell) is not None or truth_of(cell) is not None for cell in cells)
    is_titled = titles.means(table.header[place], titles.OUTCOME)
    return is_titled or (2 * known > len(cells) and not are_files(cells))


class Proposal:
    """A proposal is for all files with one header. `table` has their rows one below the other."""

    def __init__(self, table: Table, reading: DataOptions, points: OpenPoints) -> None:
        self.table, self.reading, self.points = table, reading, points
        self.settled: dict[str, Any] = {}
        self._counts: dict[frozenset[int], int] = {}

    def count(self, *places: int) -> int:
        """Count the distinct values of these columns together."""
        if (key := frozenset(places)) not in self._counts:
            self._counts[key] = len(set(self.table.keys(places)))
        return self._counts[key]

    def titled(self, places: Iterable[int], *patterns: str) -> list[int]:
        return [place for place in places if titles.means(self.table.header[place], *patterns)]

    def assign(self, key: str, places: Sequence[int], sure: bool = True) -> list[int]:
        """Give these columns a role. Unless `sure`, that only serves to find more open points."""
        names = self.table.titles(places)
        keys: dict[str, Any] = {key: names[0] if key == "time_column" else tuple(names)}
        self.reading = replace(self.reading, **keys)
        self.settled |= keys if sure else {}
        return list(places)

    def ask(self, key: str, places: Sequence[int], question: str) -> list[int]:
        """Offer these columns for a role, and go on with the first."""
        table, flag = self.table, option_name(key)
        lines = (
            f"{option(flag, table.header[p])}    {commonest(table.columns[p])}" for p in places
        )
        self.points.add(table.source, question, *lines)
        return self.assign(key, places[:1], sure=False)
