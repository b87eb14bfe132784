"""Find the constructs of a linear or integer program, and check a solution against it."""

from pathlib import Path

import numpy as np

from corras_cli.core.arrays import Array
from corras_cli.features.parsers.programs import Program
from corras_cli.portfolio.checking.solutions import ColumnValues, WrongSolution, column_values

RIGHT_WITHIN, WRONG_BEYOND = 1e-6, 1e-5
"""A solution is right within the first tolerance, wrong beyond the second, or else unchecked."""
MOST_DENSE_COLUMNS = 2000
_ROUNDING = 1e-12
"""A sum of floating-point numbers may be off by this share of its terms' sizes."""


def _is_convex(program: Program) -> bool:
    """Tell whether the objective is surely convex. A large Hessian gets only a quick test."""
    row, column, value = program.hessian
    used, places = np.unique(np.r_[row, column], return_inverse=True)
    # By Gershgorin's theorem, it is convex if each diagonal entry outweighs the rest of its row.
    margins = np.bincount(places, np.tile(np.where(row == column, value / 2, -abs(value)), 2))
    if (margins >= 0).all() or len(used) > MOST_DENSE_COLUMNS:
        return bool((margins >= 0).all())
    lower = np.zeros((len(used), len(used)))
    lower[places[: len(row)], places[len(row) :]] = value
    return bool(np.linalg.eigvalsh(lower)[0] >= -1e-9 * np.abs(value).max())


def program_constructs(program: Program, suffix: str) -> set[str]:
    """Return the constructs that show in the file's spelling, and in the program itself."""
    is_integer, is_quadratic = program.types % 2 == 1, program.hessian[2].any()
    bounds = np.r_[program.lower[is_integer], program.upper[is_integer]]
    tests = {
        "maximized_mps": program.maximize and suffix == "mps",
        f"{suffix}_constant": program.constant,
        "fractional_integer_bounds": (bounds != bounds.round()).any(),
        "crossed_bounds": (program.lower > program.upper).any(),
        "no_rows": not len(program.row_lower),
        "semicontinuous": (program.types == 2).any(),
        "semi_integer": (program.types == 3).any(),
        "quadratic_objective": is_quadratic,
        "nonconvex_objective": is_quadratic and not _is_convex(program),
        "negative_semicontinuous": ((program.types >= 2) & (program.lower < 0)).any(),
        "discrete_quadratic": is_quadratic and program.types.any(),
        "sos": program.special.sos,
        "indicators": program.special.indicator,
        "quadratic_constraints": program.special.quadratic,
    }
    return {*program.constructs, *(construct for construct, is_there in tests.items() if is_there)}


def _outside(values: Array, lower: Array, upper: Array) -> Array:
    return np.asarray(np.maximum(lower - values, values - upper))


def _bound_violations(program: Program, values: Array) -> Array:
    """Return how far each value is outside its bounds. A semi-continuous one may also be 0."""
    outside = _outside(values, program.lower, program.upper)
    return np.where(program.types >= 2, np.minimum(outside, np.abs(values)), outside)


def _row_violations(program: Program, values: Array) -> Array:
    sums = program.per_row(program.value * values[program.column])
    return _outside(sums, program.row_lower, program.row_upper)


def _row_sizes(program: Program, values: Array) -> Array:
    return program.per_row(np.abs(program.value * values[program.column]))


def _refuse(violations: Array, allowed: Array | float, names: bytes, what: str) -> None:
    """Raise WrongSolution for the first violation that is more than allowed, or is NaN."""
    if (beyond := np.flatnonzero(~(violations <= allowed))).size:
        name = names.split(b"\n")[beyond[0]].decode(errors="replace")
        raise WrongSolution(f"its solution violates {what} {name} by {violations[beyond[0]]:.3g}")


def _printing_errors(program: Program, printed: ColumnValues) -> Array:
    absolute = np.where(program.types % 2 == 1, 0, printed.absolute_error)
    return np.asarray(np.maximum(printed.relative_error * np.abs(printed.values), absolute))


def _is_feasible(program: Program, printed: ColumnValues) -> bool:
    """Tell whether the solution is surely feasible, and raise WrongSolution if it surely isn't.

    The tolerances are relative to the sizes of a row's terms, once those exceed 1.
    """
    if not np.isfinite(printed.values).all():
        raise WrongSolution("its solution has a value that is no finite number")
    values, errors = printed.values, _printing_errors(program, printed)
    is_integer, sizes = program.types % 2 == 1, np.abs(values)
    fractions = np.where(is_integer, np.abs(values - values.round()), 0)
    _refuse(fractions, WRONG_BEYOND + errors, program.names, "the integrality of")
    allowed = WRONG_BEYOND * np.maximum(1, sizes) + errors
    _refuse(_bound_violations(program, values), allowed, program.names, "the bounds of")
    terms = _row_sizes(program, values)
    allowed = WRONG_BEYOND * np.maximum(1, terms) + _row_sizes(program, errors)
    _refuse(_row_violations(program, values), allowed, program.row_names, "the row")
    # A solution that refutes others must hold with whole integers, which get no tolerance:
    # a binary of 0.000001 would open a big-M row, and 1 too many would hide in a large sum.
    whole, reals = np.where(is_integer, values.round(), values), np.where(is_integer, 0, sizes)
    allowed = RIGHT_WITHIN * np.maximum(1, _row_sizes(program, reals)) + _ROUNDING * terms
    return bool(
        (_row_violations(program, whole) <= allowed).all()
        and (_bound_violations(program, whole) <= RIGHT_WITHIN * np.maximum(1, reals)).all()
    )


def _objective_terms(program: Program, values: Array) -> Array:
    row, column, weight = program.hessian
    squares = weight * values[row] * values[column] * np.where(row == column, 0.5, 1)
    return np.asarray(np.r_[program.costs * values, squares, program.constant])


def _has_objective(program: Program, printed: ColumnValues, claimed: float, exact: bool) -> bool:
    """Tell whether the solution surely has this objective, and raise if it surely hasn't."""
    # A wrapper may print few decimals, so its claim may be off by half a unit of the last.
    decimals = (n for n in range(12) if round(claimed, n) == claimed)
    rounding = 0 if exact else next((0.5 * 10.0**-n for n in decimals), 0)
    terms = _objective_terms(program, printed.values)
    found, size = terms.sum() * (-1 if program.maximize else 1), np.abs(terms).sum()
    largest = np.abs(printed.values) + _printing_errors(program, printed)
    printing = np.abs(_objective_terms(program, largest)).sum() - size
    if not (error := abs(found - claimed)) <= WRONG_BEYOND * max(1, size) + printing + rounding:
        raise WrongSolution(f"its solution has the objective {found:.10g}, not {claimed:.10g}")
    return bool(error <= RIGHT_WITHIN * max(1, size))


def verify_solution(
    program: Program, output: Path, names: list[bytes], claim: float | None, exact: bool
) -> bool:
    """Tell whether the file has a solution that is surely feasible, with the objective `claim`.

    Raise WrongSolution if it surely isn't, or hasn't. The solver knows the columns by `names`,
    and is `exact` if it prints all of the objective's digits that matter.
    """
    if not (found := column_values(output, names)) or len(names) != len(program.costs):
        return False
    is_feasible = _is_feasible(program, found)
    return (claim is None or _has_objective(program, found, claim, exact)) and is_feasible
