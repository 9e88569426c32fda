"""The value of a formula at matrices of numbers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import mpmath
from flint import ctx

from symbayes.errors import DoesNotExist, ModelError
from symbayes.model import matrices as m
from symbayes.model.family import Dist
from symbayes.model.matrices import MatrixIntegral
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES
from symbayes.model.shapes import ShapeError, shape
from symbayes.model.terms import Num, Sym, Term
from symbayes.numeric.matrices import Evaluator, MatrixPoint, Value, arithmetic, matrix_value
from symbayes.reader.matrices import read_matrix_question
from symbayes.reader.matrix_signs import Given
from symbayes.reader.tables import written_table
from symbayes.verification.evaluation.multivariate import quantity_value


def evaluate_matrices(formula: str | Term, givens: Sequence[Given], digits: int) -> Any:
    """An mpf, a tuple of them for a vector, or a tuple of rows."""
    if isinstance(formula, Term):
        return _of_term(formula, givens, digits)
    return value_of(*read_matrix_question(formula, givens), digits)


def _of_term(term: Term, givens: Sequence[Given], digits: int) -> Any:
    """A term has its shapes already, so the givens only name values."""
    pairs = [written_table(one) if isinstance(one, str) else one for one in givens]
    if None in pairs:
        raise ModelError("give the values of a matrix expression as in {'A': [[1, 2], [3, 4]]}")
    named = dict(pair for pair in pairs if isinstance(pair, tuple))
    values = {x: named[x.name] for x in term.free if x.name in named}
    for symbol, value in list(values.items()):
        for size, number in zip(shape(symbol), shape(value), strict=True):
            known = values.setdefault(size, number) if isinstance(size, Sym) else size
            if isinstance(known, Num) and known != number:
                raise ShapeError(
                    "the value does not fit", [symbol, value], [shape(symbol), shape(value)]
                )
    return value_of(term, Model().defining(values), digits)


def value_of(term: Term, model: Model, digits: int) -> Any:
    check_conditions(model)
    if model.expand(term).has(*QUANTITIES, Dist, MatrixIntegral):
        return _as_numbers(quantity_value(term, model, digits + 4), digits)
    if missing := model.resolve(term).free_in_order():
        example = "[[1, 2], [3, 4]]" if isinstance(missing[0], m.Mat) else "2"
        names = ", ".join(map(str, missing))
        raise ModelError(
            f"no value is given for {names}; give one, as in '{missing[0]} = {example}'"
        )
    # Data keep their names, for the sake of messages.
    data = [one for one in model.definitions if isinstance(one.value, m.Table)]
    named = replace(model, definitions=tuple([x for x in model.definitions if x not in data]))
    point: MatrixPoint = {one.symbol: matrix_value(one.value, {}, digits) for one in data}
    return _as_numbers(matrix_value(named.resolve(term), point, digits + 4), digits)


def _as_numbers(value: Value, digits: int) -> Any:
    rows = [tuple([as_mpf(x, digits + 4) for x in row]) for row in arithmetic.rows_of(value)]
    if len(rows[0]) > 1:
        return tuple(rows)
    return tuple([row[0] for row in rows]) if len(rows) > 1 else rows[0][0]


def as_mpf(x: Value, digits: int) -> Any:
    with ctx.workprec(int(digits * 3.33) + 10):
        mantissa, exponent = arithmetic.ball(x).mid().man_exp()
    return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(int(mantissa), int(exponent)))


def check_conditions(model: Model) -> None:
    """Refuse numbers that do not have the properties which are stated of them."""

    def lookup(symbol: Term) -> Value:
        raise KeyError(symbol)

    domains = [fact for variable in model.variables for fact in variable.dist.domain]
    for stated in (*model.conditions, *domains):
        fact = model.resolve(stated)
        try:
            with ctx.workprec(256):
                if fact.free or Evaluator(lookup).holds(fact):
                    continue
        except KeyError:
            continue
        except DoesNotExist as error:
            raise ModelError(f"the givens are not defined: {error}") from None
        raise unmet(stated)


def unmet(fact: Term) -> ModelError:
    if isinstance(fact, m.Is):
        both = "symmetric " * ("definite" in fact.quality)
        return ModelError(f"{fact.matrix} is not {both}{fact.quality}")
    return ModelError(f"the givens need {fact}, which does not hold")
