"""Rearranging terms for the eye. Nothing here is trusted: the checker sees every result."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

from symbayes.algebra import Scope, forms
from symbayes.algebra.forms import Form
from symbayes.algebra.spelling import spelled_out
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import QUANTITIES, Random
from symbayes.model.terms import (
    INF,
    NEG_INF,
    ONE,
    ZERO,
    Add,
    Binder,
    Call,
    Div,
    Each,
    Idx,
    Mul,
    Neg,
    Pow,
    Prod,
    Relation,
    Seq,
    Sum,
    Sym,
    Term,
    Vec,
    Whole,
    add,
    mul,
)
from symbayes.proof.reduction import is_open


def fraction(above: list[Term], below: list[Term]) -> Term:
    top, bottom = (mul(*[factor for factor in side if factor != ONE]) for side in (above, below))
    return top if bottom == ONE else Div(top, bottom)


def factors(term: Term) -> tuple[list[Term], list[Term]]:
    """The factors above and below the line."""
    if isinstance(term, Div):
        (above, below), (under, over) = factors(term.top), factors(term.bottom)
        return above + over, below + under
    if isinstance(term, Mul):
        sides = [factors(factor) for factor in term.factors]
        return [x for above, _ in sides for x in above], [x for _, below in sides for x in below]
    return [] if term == ONE else [term], []


def times(*terms: Term) -> Term:
    return mul(*[term for term in terms if term != ONE])


def joined(*terms: Term, over: Term = ONE) -> Term:
    """A product as one fraction, without the factors that cancel."""
    above, below = factors(Div(mul(*terms), over))
    for factor in list(above):
        if factor in below:
            above.remove(factor)
            below.remove(factor)
    return fraction(above, below)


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
        return constant if constant == ONE else replace(term, body=constant), replace(
            term, body=kernel
        )
    return ONE, term


def neat(scope: Scope, term: Term) -> Term:
    """A formula with its shape kept, but with its arguments and exponents simplified."""
    match term:
        case Mul():
            return times(*[neat(scope, factor) for factor in term.factors])
        case Div(top, bottom) if bottom.free:
            return fraction([neat(scope, top)], [neat(scope, bottom)])
        case Pow(base, exponent):
            base, exponent = neat(scope, base), neat(scope, exponent)
            return (
                ONE
                if exponent == ZERO or base == ONE
                else base
                if exponent == ONE
                else base**exponent
            )
        case Sum() | Prod() if any(
            isinstance(p, Idx) and isinstance(p.base, Vec) for p in term.walk()
        ):
            cases = scope.written_out(term.body, term.var, term.low, term.high) or [term]
            return (add if isinstance(term, Sum) else times)(*[neat(scope, case) for case in cases])
        case Binder():
            return replace(term, body=neat(scope.inside(term), term.body))
        case Add() | Div() if not is_open(term) and _is_linear(term):
            return scope.simplify(term) if _untidy(term) else term
    return term if isinstance(term, QUANTITIES) else term.map(lambda child: neat(scope, child))


def _is_linear(term: Term) -> bool:
    return not any(isinstance(part, Call | Pow | Binder) for part in term.walk())


def _untidy(term: Term) -> bool:
    """Whether a sum has brackets to remove or numbers to combine."""
    parts = [part.arg if isinstance(part, Neg) else part for part in term.children()]
    numbers = [part for part in parts if not part.free]
    return len(numbers) > 1 or ZERO in numbers or any(isinstance(part, Add) for part in parts)


def in_gammas(term: Term) -> Term:
    """The term with each Beta function written through Γ."""
    if isinstance(term, Call) and term.name in ("beta", "vector_beta"):
        return spelled_out(term) or term
    return term.map(in_gammas)


def collected(
    scope: Scope, form: Form, var: Sym, wrap: Callable[[Term], Term] = lambda t: t
) -> Term:
    """A sum with one term for each function of `var`, which is wrapped, and its coefficient first."""
    terms = []
    pieces = forms.collect(form, var)
    for part in sorted(pieces, key=lambda part: _position(scope, part.form, var)):
        coeff = scope.write(pieces[part])
        if var in part.form.free:
            negative = isinstance(coeff, Neg)
            if isinstance(coeff, Add) and isinstance(flipped := scope.write(-pieces[part]), Add):
                negative = _minus_signs(flipped) < _minus_signs(coeff)
            size = scope.write(-pieces[part]) if negative else coeff
            coeff = times(size, wrap(scope.write(part.form)))
            coeff = Neg(coeff) if negative else coeff
        terms.append(coeff)
    return add(*terms)


def _minus_signs(term: Add) -> int:
    return sum(isinstance(part, Neg) for part in term.terms)


def _position(scope: Scope, form: Form, var: Sym) -> tuple[int, int]:
    """Constants first, then other functions by size, then powers from the highest down."""
    if var not in form.free:
        return -1, 0
    line = forms.coefficients(form, var)
    return (1, -len(line)) if line else (0, sum(1 for _ in scope.write(form).walk()))


def unresolved(term: Term) -> Term:
    """A term as it is written, with random variables as plain symbols."""
    return Sym(term.name) if isinstance(term, Random) else term.map(unresolved)


def tidy(scope: Scope, term: Term) -> Term:
    """The normal form written out, with B and binomial coefficients put back where they fit."""
    if isinstance(term, Seq | Each):
        return replace(term, body=tidy(scope.inside(term), term.body))
    if isinstance(term, Vec | Dist | Density | Relation | Whole):
        return term.map(lambda child: tidy(scope, child))
    if term in (INF, NEG_INF):
        return term
    written = scope.simplify(term)
    terms = [
        _with_betas(scope, part)
        for part in (written.terms if isinstance(written, Add) else [written])
    ]
    return add(*_with_log_betas(scope, terms))


def _gamma_argument(scope: Scope, term: Term) -> Form | None:
    if isinstance(term, Call) and term.name in ("gamma", "factorial"):
        return scope.form(term.args[0]) + forms.number(int(term.name == "factorial"))
    return None


def _triple(
    scope: Scope, parts: list[Term], wholes: list[Term], shift: Form
) -> tuple[Term, Term, Term] | None:
    """Γ(a) and Γ(b) among `parts`, with Γ(a + b + shift) among `wholes`."""
    sums = {argument: term for term in wholes if (argument := _gamma_argument(scope, term))}
    known = [
        (term, argument) for term in parts if sums and (argument := _gamma_argument(scope, term))
    ]
    for (one, a), (other, b) in combinations(known[:8], 2):
        if whole := sums.get(a + b + shift):
            return one, other, whole
    return None


def _beta_of(scope: Scope, one: Term, other: Term) -> Term:
    return f.beta(*[scope.write(_gamma_argument(scope, x) or forms.ZERO) for x in (one, other)])


def _with_betas(scope: Scope, term: Term) -> Term:
    if isinstance(term, Neg):
        return Neg(_with_betas(scope, term.arg))
    sides, before = factors(term), []
    counts = [[x for x in side if isinstance(x, Call) and x.name == "factorial"] for side in sides]
    if found := _triple(scope, counts[1], counts[0], -forms.ONE):
        before.append(
            f.binomial(
                found[2].children()[0],
                min(
                    found[0].children()[0], found[1].children()[0], key=lambda t: len(t.children())
                ),
            )
        )
        for side, used in zip((1, 1, 0), found, strict=True):
            sides[side].remove(used)
    changed = bool(before)
    for side in (0, 1):
        while found := _triple(scope, sides[side], sides[1 - side], forms.ZERO):
            sides[side][sides[side].index(found[0])] = _beta_of(scope, *found[:2])
            sides[side].remove(found[1])
            sides[1 - side].remove(found[2])
            changed = True
    for place, factor in enumerate(sides[0]):
        if isinstance(factor, Call) and factor.name == "incomplete_beta":
            for whole in {f.beta(*factor.args[1:]), f.beta(*factor.args[:0:-1])} & set(sides[1]):
                sides[1].remove(whole)
                sides[0][place] = f.regularised_beta(*factor.args)
    return times(*before, fraction(*sides)) if changed else term


def _with_log_betas(scope: Scope, terms: list[Term]) -> list[Term]:
    def logged(negative: bool) -> list[Term]:
        signed = [
            t.children()[0] if negative else t for t in terms if isinstance(t, Neg) == negative
        ]
        return [t.args[0] for t in signed if isinstance(t, Call) and t.name == "log"]

    for negative in (False, True):
        while found := _triple(scope, logged(negative), logged(not negative), forms.ZERO):
            one, other, whole = (f.log(part) for part in found)
            merged = f.log(_beta_of(scope, *found[:2]))
            terms[terms.index(-one if negative else one)] = -merged if negative else merged
            terms.remove(-other if negative else other)
            terms.remove(whole if negative else -whole)
    return terms
