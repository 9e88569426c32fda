"""The value of a quantity in a model with vectors and matrices, at matrices of numbers.

Its closed form gives the value at any size. If the data are few, the numeric side finds it from the
densities as well, and it does so alone where there is no closed form.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from flint import ctx, fmpq

from symbayes.derivation.checking import new_checker
from symbayes.errors import (
    CannotDerive,
    CannotEvaluate,
    DoesNotExist,
    InternalError,
    ModelError,
    TooLarge,
)
from symbayes.model import matrices as m
from symbayes.model.model import Model
from symbayes.model.network import Network
from symbayes.model.quantities import Law
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.terms import ONE, Sym, Term
from symbayes.numeric.matrices import Evaluator, MatrixPoint, Value, arithmetic, matrix_value
from symbayes.numeric.matrices.densities import evaluator_for

_FEW_ENTRIES = 40
_BITS = 512


def quantity_value(term: Term, model: Model, digits: int) -> Value:
    if isinstance(model.expand(term), Law):
        raise ModelError("a distribution is not a number; ask for its mean, covariance or density")
    data = [x for x in model.definitions if isinstance(x.value, m.Table)]
    kept = tuple([x for x in model.definitions if x not in data])
    general = replace(model, definitions=kept, observed=())
    point: MatrixPoint = {}
    for given in (*data, *model.observed):
        point[given.symbol] = matrix_value(general.expand(given.value), point, digits)
    network = Network(general)
    point |= _draws(network, point)
    plain, kind = network.plain(general.resolve(term)), evaluator_for(network)
    if unmet := _unmet(map(network.plain, general.assumptions), point):
        raise ModelError(_needed("the model", unmet))
    try:
        theorem = new_checker(general, [term]).evaluate(term)
    except CannotDerive:
        return matrix_value(plain, point, digits, kind)
    if unmet := _unmet(theorem.conditions, point):
        raise DoesNotExist(_needed(str(term), unmet))
    value = matrix_value(_from_the_right(theorem.statement.right), point, digits)
    if sum(len(arithmetic.entries(x)) for x in point.values()) <= _FEW_ENTRIES:
        with suppress(KeyError, CannotEvaluate, TooLarge, CannotDerive), ctx.workprec(_BITS):
            if not arithmetic.may_be_zero(arithmetic.minus(value, kind(point.__getitem__)(plain))):
                raise InternalError(f"the numeric side rejects the closed form of {term}")
    return value


def _from_the_right(term: Term) -> Term:
    """X P Xᵀ y as X (P (Xᵀ y)), which forms no matrix with a row and a column for each datum."""
    term = term.map(_from_the_right)
    if isinstance(term, m.MatMul) and len(term.factors) > 2:
        *others, last = term.factors
        if (
            shape(last).columns == ONE
            and all(is_scalar(x) or shape(x).columns != ONE for x in others)
            and not is_scalar(last)
        ):
            return reduce(lambda right, left: m.MatMul((left, right)), reversed(others), last)
    return term


def _draws(network: Network, point: MatrixPoint) -> MatrixPoint:
    """The members y₁, …, yₙ of a family, from the rows of the data y, and their number."""
    found: MatrixPoint = {}
    tables = {key.name: value for key, value in point.items() if isinstance(key, Sym)}
    for variable in network.variables.values():
        for family in (variable.symbol, *variable.dist.free) if variable.count else ():
            if family.name.endswith("_") and family.name.rstrip("_") in tables:
                rows = arithmetic.rows_of(tables[family.name.rstrip("_")])
                for place, row in enumerate(rows, 1):
                    found[family[place]] = arithmetic.from_rows([[x] for x in row])
                count = variable.plates[0].count
                known = (
                    found.setdefault(count, fmpq(len(rows)))
                    if isinstance(count, Sym)
                    else matrix_value(count, point, 5)
                )
                if known != len(rows):
                    raise ModelError(f"{family} has {len(rows)} rows, and {known} are needed")
    return found


def _unmet(facts: Iterable[Term], point: MatrixPoint) -> Term | None:
    """The first fact that is false, of those whose symbols all have values."""
    evaluator = Evaluator(point.__getitem__)
    with ctx.workprec(_BITS):
        for fact in facts:
            with suppress(KeyError):
                if not evaluator.holds(fact):
                    return fact
    return None


def _needed(subject: str, fact: Term) -> str:
    if isinstance(fact, m.Is):
        return f"{fact.matrix} is not symmetric {fact.quality}, as {subject} needs"
    return f"{subject} needs {fact}, which does not hold"
