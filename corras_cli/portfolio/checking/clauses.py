"""Read a CNF or MaxSAT instance, write it plainly, and check an assignment against it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.features.base import Blocks, Malformed
from corras_cli.features.parsers.dimacs import LARGEST, DimacsReader
from corras_cli.features.parsers.formula import MOST_VARIABLES, Clauses
from corras_cli.features.parsers.spelling import UNUSUAL
from corras_cli.features.wcnf import weighted_clauses
from corras_cli.portfolio.checking.solutions import WrongSolution, assignment

_PLAIN_LINES = re.compile(
    rb"(?m)^(?:(?:[ \t]*+(?:h )?+(?:-?+[1-9]\d*+[ \t]++)*+0[ \t]*+|c.*|p w?cnf [\d ]++|)\n)++"
)
_INNER_COMMENT = rb"(?m)^[-\d \t]*[1-9]\d*+[ \t]*+\n\s*+c"
_OPENING = re.compile(rb"(?:c.*\n)*+(?:p |\Z)")


@dataclass(frozen=True, eq=False)
class ClauseSet:
    hard: list[Clauses]
    soft: list[tuple[Clauses, Array]]
    """Each part of the soft clauses comes with their weights."""
    variables: int
    weighted: bool

    def plain_text(self) -> Iterator[bytes]:
        """Write a header with the right counts, and then a clause on each line."""
        count = sum(len(part.sizes) for part in self.hard)
        count += sum(int(np.count_nonzero(weights)) for _, weights in self.soft)
        top = 1 + sum(sum(weights.tolist()) for _, weights in self.soft)
        header = (self.variables, count, top) if self.weighted else (self.variables, count)
        yield (b"p wcnf %d %d %d\n" if self.weighted else b"p cnf %d %d\n") % header
        for part in self.hard:
            start = f"{top} " if self.weighted else ""
            yield "".join(f"{start}{line}0\n" for line in _lines(part)).encode()
        for part, weights in self.soft:
            pairs = zip(weights.tolist(), _lines(part), strict=True)
            yield "".join(f"{weight} {line}0\n" for weight, line in pairs if weight).encode()

    def _cost(self, *paths: Path) -> int | None:
        """Return the weight of the soft clauses that the first file with an assignment falsifies.

        Raise WrongSolution if it falsifies a hard clause. Return None if there is no assignment,
        or if a clause is undecided, because the assignment leaves out one of its variables.
        """
        found = (assignment(path, may_be_bits=self.weighted) for path in paths)
        if (literals := next((own for own in found if own is not None), None)) is None:
            return None
        literals = literals[(literals >= -self.variables) & (literals <= self.variables)]
        signs = np.zeros(np.abs(literals).max(initial=0) + 2, np.int8)
        signs[np.abs(literals)] = np.sign(literals)
        if (both := literals[signs[np.abs(literals)] != np.sign(literals)]).size:
            raise WrongSolution(f"its assignment makes variable {abs(both[0])} true and false")
        cost, is_known = 0, True
        for part, weights in [*((part, None) for part in self.hard), *self.soft]:
            values = signs.take(part.variables, mode="clip")
            unmet = part.sums(values == np.where(part.negated, np.int8(-1), np.int8(1))) == 0
            if not unmet.any():
                continue
            false = unmet & (part.sums(values == 0) == 0)
            is_known &= bool((false == unmet).all())
            if weights is not None:
                cost += sum(weights[false].tolist())
            elif false.any():
                clause = _lines(part)[false.argmax()]
                raise WrongSolution(f"its assignment falsifies the clause {clause[:60]}0")
        return cost if is_known else None

    def verify(self, stdout: Path, output: Path, claim: float | None) -> bool:
        """Tell whether a run's assignment is surely right. Raise WrongSolution if it is wrong."""
        cost = self._cost(stdout, output)
        if cost is not None and self.weighted and claim not in (None, float(cost)):
            raise WrongSolution(f"its assignment has the cost {cost}, not {claim:.17g}")
        return cost is not None

    def costs_nothing(self, stdout: Path) -> bool:
        """Tell whether a MaxSAT solution that was printed without a cost has the cost 0."""
        try:
            return not any(weights.any() for _, weights in self.soft) or self._cost(stdout) == 0
        except WrongSolution:
            return False


def _lines(part: Clauses) -> list[str]:
    """Return each clause's literals as text, with a space after each."""
    literals = np.where(part.negated, -part.variables, part.variables)
    numbers = np.insert(literals, np.cumsum(part.sizes), 0).tolist()
    return "".join([f"{number} " if number else "\n" for number in numbers]).split("\n")[:-1]


def _noting_layout(blocks: Blocks, found: set[str]) -> Iterator[bytes]:
    """Pass the blocks on, and add to `found` how they depart from a clause on each line."""
    for place, block in enumerate(blocks):
        if not place and not _OPENING.match(block):
            found.add("late_header")
        # Counting is far quicker than the patterns, and passes almost every block.
        if block.count(b" 0\n") != block.count(b"\n") or b" 0 " in block or b"+" in block:
            odd, trailer, _ = _PLAIN_LINES.sub(b"", block).partition(b"%")
            if trailer:
                found.add("trailer")
            if odd:
                is_unusual = re.search(rb"[^-\d\s]|\b0\d", odd) or re.search(_INNER_COMMENT, block)
                found.add(UNUSUAL if is_unusual else "wrapped_clauses")
        yield block


def read_clauses(blocks: Blocks, weighted: bool) -> tuple[ClauseSet, set[str]]:
    """Return the clauses, and the constructs that the file has."""
    found = set[str]()
    blocks, hard, soft = _noting_layout(blocks, found), [], []
    if weighted:
        reader = DimacsReader({b"h": LARGEST}, weighted=True)
        for hard_part, soft_part, weights, heaviest in weighted_clauses(reader, blocks):
            hard.append(hard_part)
            soft.append((soft_part, weights))
            tests = {
                "zero_weights": not weights.all(),
                "large_weights": weights.max(initial=0) >= 2**31,
                # A line that starts with `h` has the largest weight of all.
                "weights_above_top": heaviest > max(reader.header[2:], default=LARGEST - 1),
            }
            found |= {construct for construct, is_there in tests.items() if is_there}
    else:
        reader = DimacsReader()
        hard = [Clauses.of(*rows) for rows in reader.rows(blocks)]
    parts = [*hard, *(part for part, _ in soft)]
    highest = max((int(part.variables.max(initial=0)) for part in parts), default=0)
    declared, count, *_ = [*reader.header, -1, -1]
    if not highest <= declared <= MOST_VARIABLES or count != reader.clauses:
        found.add("wrong_counts" if reader.header else "no_header")
    if count > 0 and not reader.clauses:
        raise Malformed("it has a header and none of its clauses, so it seems to be cut off")
    if reader.unclosed:
        found.add("no_last_zero")
    variables = declared if highest <= declared <= MOST_VARIABLES else highest
    return ClauseSet(hard, soft, variables, weighted), found
