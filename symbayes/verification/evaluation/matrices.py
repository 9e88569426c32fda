"""The value of a formula at matrices of numbers."""

from collections.abc import Sequence
from typing import Any

import mpmath
from flint import ctx

from symbayes.errors import DoesNotExist, ModelError
from symbayes.model import matrices as m
from symbayes.model.model import Model
from symbayes.model.terms import Term
from symbayes.numeric.matrices import Evaluator, Value, arithmetic, matrix_value
from symbayes.reader.matrices import MatrixText
from symbayes.reader.matrix_signs import Given


def evaluate_matrices(formula: str, givens: Sequence[Given], digits: int) -> Any:
    """An mpf, a tuple of them for a vector, or a tuple of rows."""
    reading = MatrixText(formula, givens).formula()
    if reading.unknown & reading.term.free:
        raise ModelError(f"nothing is known of {min(reading.unknown & reading.term.free, key=str)}")
    return value_of(reading.term, reading.model, digits)


def value_of(term: Term, model: Model, digits: int) -> Any:
    check_conditions(model)
    resolved = model.resolve(term)
    if missing := resolved.free_in_order():
        example = "[[1, 2], [3, 4]]" if isinstance(missing[0], m.Mat) else "2"
        names = ", ".join(map(str, missing))
        raise ModelError(
            f"no value is given for {names}; give one, as in '{missing[0]} = {example}'"
        )
    value = matrix_value(resolved, {}, digits + 4)
    rows = [tuple([_as_mpf(x, digits + 4) for x in row]) for row in arithmetic.rows_of(value)]
    if len(rows[0]) > 1:
        return tuple(rows)
    return tuple([row[0] for row in rows]) if len(rows) > 1 else rows[0][0]


def _as_mpf(x: Value, digits: int) -> Any:
    with ctx.workprec(int(digits * 3.33) + 10):
        mantissa, exponent = arithmetic.ball(x).mid().man_exp()
    return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(int(mantissa), int(exponent)))


def check_conditions(model: Model) -> None:
    """Refuse numbers that do not have the properties which are stated of them."""

    def lookup(symbol: Term) -> Value:
        raise KeyError(symbol)

    for stated in model.conditions:
        fact = model.resolve(stated)
        try:
            with ctx.workprec(256):
                if fact.free or Evaluator(lookup).holds(fact):
                    continue
        except KeyError:
            continue
        except DoesNotExist as error:
            raise ModelError(f"the givens are not defined: {error}") from None
        if isinstance(stated, m.Is):
            both = "symmetric " * ("definite" in stated.quality)
            raise ModelError(f"{stated.matrix} is not {both}{stated.quality}")
        raise ModelError(f"the givens need {stated}, which does not hold")
