"""Rearranging terms for the eye. Nothing here is trusted: the checker sees every result."""

from collections.abc import Callable
from itertools import filterfalse

from symbayes.kernel.algebra import Scope, forms, signs
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.algebra.writing import plus_first
from symbayes.kernel.reduction import is_open
from symbayes.model import functions as f
from symbayes.model.functions import spelled_out
from symbayes.model.node_methods import shared
from symbayes.model.parts import bound_in, is_call, signed_factors, summands
from symbayes.model.quantities import QUANTITIES
from symbayes.model.terms import (
    ONE,
    ZERO,
    Add,
    Binder,
    Call,
    Div,
    Idx,
    Mul,
    Neg,
    Pow,
    Prod,
    Sum,
    Sym,
    Term,
    Vec,
    add,
    bits_of,
    mul,
    per_term,
)

_IS_ONE = {ONE}.__contains__
_UNTIDY = bits_of(Add, Mul, Div, Pow, Call, Sum, Prod)


@per_term
def size(term: Term) -> int:
    return 1 + sum(map(size, term.children()))


def logarithm(product: Term) -> Term:
    return plus_first(logarithms(product))


def logarithms(product: Term, sign: int = 1) -> list[Term]:
    """The terms of the logarithm of a product, factor by factor and in the same order."""
    match product:
        case Mul(parts):
            return [term for part in parts for term in logarithms(part, sign)]
        case Div(top, bottom):
            return logarithms(top, sign) + logarithms(bottom, -sign)
        case Call("exp", (Neg(exponent),)):
            return logarithms(f.exp(exponent), -sign)
        case Call("exp", (exponent,)):
            term = exponent
        case Pow(base, exponent):
            term = Mul((exponent, f.log(base)))
        case Prod():
            term = Sum(logarithm(product.body), *product.fields()[1:])
        case _:
            term = f.log(product)
    return [] if product == ONE else [term if sign > 0 else Neg(term)]


def fraction(above: list[Term], below: list[Term]) -> Term:
    top, bottom = times(*above), times(*below)
    return top if bottom == ONE else Div(top, bottom)


def factors(term: Term) -> tuple[list[Term], list[Term]]:
    """The factors above and below the line."""
    above: list[Term] = []
    below: list[Term] = []
    for factor, side in signed_factors(term):
        if factor != ONE:
            (above if side > 0 else below).append(factor)
    return above, below


def times(*terms: Term) -> Term:
    return mul(*filterfalse(_IS_ONE, terms))


def joined(*terms: Term, over: Term = ONE) -> Term:
    """A product as one fraction, without the factors that cancel."""
    above, below = factors(Div(mul(*terms), over))
    for factor in list(above):
        if factor in below:
            above.remove(factor)
            below.remove(factor)
    return fraction(above, below)


@shared
def split(term: Term, var: Sym) -> tuple[Term, Term]:
    """A product as its constant and its kernel in `var`, each with its factors as written."""
    if var not in term.free:
        return term, ONE
    if isinstance(term, Mul):
        constants, kernels = zip(*[split(factor, var) for factor in term.factors], strict=True)
        return times(*constants), times(*kernels)
    if isinstance(term, Div):
        top, bottom = split(term.top, var), split(term.bottom, var)
        return fraction([top[0]], [bottom[0]]), fraction([top[1]], [bottom[1]])
    if isinstance(term, Prod):
        constant, kernel = split(term.body, var)
        return constant if constant == ONE else term.over(constant), term.over(kernel)
    return ONE, term


def neat(scope: Scope, term: Term) -> Term:
    """A formula with its shape kept, but with its arguments and exponents simplified."""
    if not term.kind_bits & _UNTIDY:
        return term
    match term:
        case Mul():
            return times(*[neat(scope, factor) for factor in term.factors])
        case Div(top, bottom) if bottom.free:
            return fraction([neat(scope, top)], [neat(scope, bottom)])
        case Call("exp", (Neg(Div() as ratio),)) if any(x.has(Div) for x in ratio.children()):
            return f.exp(Neg(_one_storey(neat(scope, ratio))))
        case Pow(base, exponent):
            base, exponent = neat(scope, base), neat(scope, exponent)
            if exponent == ZERO or base == ONE:
                return ONE
            return base if exponent == ONE else base**exponent
        case Call("abs", (inner,)) if not is_open(term) and _has_sign(scope, inner):
            return scope.simplify(term)
        case Binder():
            return _neat_binder(scope, term)
        case Add() | Div() if not is_open(term) and _is_linear(term):
            return scope.simplify(term) if _untidy(term) else term
    return term if isinstance(term, QUANTITIES) else term.map(lambda child: neat(scope, child))


def _neat_binder(scope: Scope, term: Binder) -> Term:
    match term:
        case Sum() | Prod() if any(isinstance(p.base, Vec) for p in term.find(Idx)):
            cases = scope.written_out(term.body, term.var, term.low, term.high) or [term]
            return (add if isinstance(term, Sum) else times)(*[neat(scope, case) for case in cases])
        case Prod(body, var, low, count, ()) if low == ONE and var not in body.free:
            sides = factors(neat(scope, body))
            return fraction(*[[mul(*side) ** count] if side else [] for side in sides])
    return term.over(neat(scope.inside(term), term.body))


def _one_storey(ratio: Term) -> Term:
    """κ x²/(2σ²) for x²/(2 · σ²/κ)."""
    above, below = factors(ratio)
    return fraction(sorted(above, key=lambda x: x.has(Add) and isinstance(x, Pow)), below)


def _has_sign(scope: Scope, term: Term) -> bool:
    return signs.definite(scope.sign(scope.form(term)))


def _is_linear(term: Term) -> bool:
    return not term.has(Call, Pow) and not bound_in(term)


def _untidy(term: Term) -> bool:
    """Whether a sum has brackets to remove or numbers to combine."""
    parts = [part.arg if isinstance(part, Neg) else part for part in term.children()]
    numbers = [part for part in parts if not part.free]
    return len(numbers) > 1 or ZERO in numbers or any(isinstance(part, Add) for part in parts)


def in_gammas(scope: Scope, term: Term) -> Term:
    """The term with each Beta function written through Γ."""
    if is_call(term, "beta"):
        return mul(*map(f.gamma, term.args)) / f.gamma(scope.simplify(add(*term.args)))
    if is_call(term, "vector_beta"):
        return spelled_out(term) or term
    return term.map(lambda child: in_gammas(scope, child))


def collected(
    scope: Scope, form: Form, var: Sym, wrap: Callable[[Term], Term] = lambda t: t
) -> Term:
    """A sum with a coefficient times each function of `var`, which is wrapped."""
    terms = []
    pieces = forms.collect(form, var)
    for part in sorted(pieces, key=lambda part: _position(scope, part.form, var)):
        coeff = scope.write(pieces[part])
        if var in part.form.free:
            flipped = scope.write(-pieces[part])
            negative = _minus_signs(flipped) < _minus_signs(coeff)
            coeff = times(flipped if negative else coeff, wrap(scope.write(part.form)))
            coeff = Neg(coeff) if negative else coeff
        terms.append(coeff)
    return plus_first(terms)


def _minus_signs(term: Term) -> int:
    return sum(isinstance(part, Neg) for part in summands(term))


def _position(scope: Scope, form: Form, var: Sym) -> tuple[int, int]:
    """Other functions by size, and then powers from the highest down."""
    line = forms.coefficients(form, var)
    return (1, -len(line)) if line else (0, size(scope.write(form)))
