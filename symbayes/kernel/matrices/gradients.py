"""Gradients, by the chain rule from the outside in. The result is a term with no derivative.

For a number y and a part P of it, the weight W of P is the matrix with dy = tr(Wᵀ dP). The
gradient is the sum of the weights of all the places where the variable stands.
"""

from dataclasses import replace

from symbayes.budget import tick
from symbayes.errors import CannotDerive
from symbayes.kernel.algebra.derivative import derivative
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.matrices import matmul
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.substitution import fresh, rebound, substitute
from symbayes.model.terms import ONE, Term


def without_gradients(term: Term) -> Term:
    if not term.has(m.Gradient):
        return term
    term = term.map(without_gradients)
    return gradient(term.body, term.var) if isinstance(term, m.Gradient) else term


def gradient(body: Term, var: Term) -> Term:
    if is_scalar(body):
        parts = _weights(body, ONE, var)
        zero = t.ZERO if is_scalar(var) else m.Filled(0, *shape(var))
        return t.add(*parts) if parts else zero
    size = shape(body).rows
    if (columns := shape(body).columns) != ONE:
        if not is_scalar(var):
            raise CannotDerive("the derivative of a matrix is derived only in a number")
        unit = m.Unit(j := fresh(body.free | var.free, "#column"), columns)
        return t.Sum(matmul(gradient(matmul(body, unit), var), unit.T), j, ONE, columns)
    i = fresh(body.free | var.free, "#row")
    unit, slope = m.Unit(i, size), gradient(m.Entry(body, i), var)
    return t.Sum(matmul(slope, unit if is_scalar(var) else unit.T), i, ONE, size)


def _weights(term: Term, weight: Term, var: Term) -> list[Term]:
    tick()
    root = var.root if isinstance(var, t.Idx) else var
    if term == var:
        return [weight]
    if root not in term.free:
        return []
    if isinstance(term, t.Sum):
        return _of_sum(term, weight, var)
    return [found for part, own in _parts(term, weight) for found in _weights(part, own, var)]


def _of_sum(total: t.Sum, weight: Term, var: Term) -> list[Term]:
    """In μⱼ, only the term k = j of a sum of functions of μₖ has a derivative."""
    index = fresh(total.body.free | weight.free | var.free, "#k")
    total = rebound(total, index)
    if isinstance(var, t.Idx):
        members = {p for p in total.body.walk() if isinstance(p, t.Idx) and p.base == var.base}
        if members == {t.Idx(var.base, index)} and total.low == ONE and not total.skip:
            return _weights(substitute(total.body, {index: var.index}), weight, var)
    parts = _weights(total.body, weight, var)
    return [replace(total, body=t.add(*parts))] if parts else []


def _parts(term: Term, weight: Term) -> list[tuple[Term, Term]]:
    """The operands of a term, each with its weight."""
    match term:
        case t.Add(parts):
            return [(part, weight) for part in parts]
        case t.Neg(arg):
            return [(arg, t.Neg(weight))]
        case m.MatMul((*first, last)):
            return _of_product(matmul(*first), last, weight)
        case t.Div(top, bottom) if not is_scalar(top):
            return _of_product(top, 1 / bottom, weight)
        case t.Mul() | t.Div() | t.Pow() | t.Call():
            return _of_function(term, weight)
        case m.MultiGamma():
            return [(term.definition, weight)]
    return [_of_operation(term, weight)]


def _of_operation(term: Term, weight: Term) -> tuple[Term, Term]:
    match term:
        case m.Transpose(arg):
            return arg, m.Transpose(weight)
        case m.Inverse(arg):
            return arg, t.Neg(matmul(term.T, weight, term.T))
        case m.MatPow(base, exponent) if exponent.denominator == 1 and 0 < abs(exponent) < 9:
            factor = base if exponent > 0 else m.Inverse(base)
            return matmul(*[factor] * abs(int(exponent))), weight
        case m.Trace(arg):
            return arg, weight if is_scalar(arg) else matmul(weight, m.Identity(shape(arg).rows))
        case m.Det(arg):
            return arg, matmul(weight, term, m.Inverse(arg).T)
        case m.Norm(arg):
            return arg, matmul(weight / term, arg)
        case m.Entry(arg, row, column):
            rows, columns = shape(arg)
            return arg, matmul(weight, m.Unit(row, rows), m.Unit(column, columns).T)
    raise CannotDerive("no rule gives this gradient")


def _of_product(left: Term, right: Term, weight: Term) -> list[tuple[Term, Term]]:
    if is_scalar(right):
        left, right = right, left
    if is_scalar(left):
        inner = m.Trace(matmul(m.Transpose(weight), right))
        return [(left, inner), (right, matmul(left, weight))]
    return [(left, matmul(weight, m.Transpose(right))), (right, matmul(m.Transpose(left), weight))]


def _of_function(term: Term, weight: Term) -> list[tuple[Term, Term]]:
    """A function of numbers is differentiated by the scalar algebra, with names for them."""
    names = {part: t.Sym(f"#arg{place}") for place, part in enumerate(term.children()) if part.free}
    plain = term.map(lambda part: names.get(part, part))
    values = {name: part for part, name in names.items()}
    return [
        (part, weight * substitute(derivative(plain, name), values)) for part, name in names.items()
    ]
