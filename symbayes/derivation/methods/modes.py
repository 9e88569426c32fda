"""The steps to a mode, and the shape of a density on an interval in each case."""

from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import cast

from symbayes.derivation.methods import densities, posterior
from symbayes.derivation.methods.integration import formula
from symbayes.derivation.methods.lagrange import simplex_mode
from symbayes.derivation.methods.working import Working, prose
from symbayes.derivation.presentation.rearranging import collected, logarithm, neat, split
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.kernel.algebra import forms
from symbayes.kernel.algebra.derivative import derivative
from symbayes.kernel.argument import Case, Cases, Chain, Text
from symbayes.kernel.lemmas.limit import limit
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import At, Law, Prob, Stat, at
from symbayes.model.supports import Integers, Simplex
from symbayes.model.terms import (
    INF,
    ZERO,
    Add,
    Deriv,
    Neg,
    Num,
    Relation,
    Sym,
    Term,
    add,
)


def mode(working: Working, asked: Term, quantity: Stat, *, shapes: bool = True) -> Term:
    """Derive `asked`, which is the mode `quantity` or one coordinate of it."""
    subject, given = quantity.args[0], quantity.given
    open_model = working.aside()
    value = working.closed(asked)
    try:
        dist = _distribution(working, subject, quantity)
    except CannotDerive:
        dist = None
    if dist is None or isinstance(dist.support, Integers):
        return _by_its_density(working, asked, quantity, value)
    if isinstance(dist.support, Simplex) and isinstance(subject, Sym):
        simplex_mode(working, asked, dist, subject)
        return value
    density = Prob(at(subject), given)
    if not isinstance(subject, Sym):
        # A marginal or a function is differentiated in a variable of its own.
        t = working.name("t", "u")
        _stationary(
            working.aside(*dist.support.contains(t)), asked, Density(dist, t), dist, t, value
        )
        return value
    _stationary(working, asked, density, dist, subject, value)
    if shapes:
        _shapes(open_model, working.needed(), density, dist, subject)
    return value


def _by_its_density(working: Working, asked: Term, quantity: Stat, value: Term) -> Term:
    """Show the density, and leave its one turning point to the lemma."""
    subject = quantity.args[0]
    point = (
        subject
        if isinstance(subject, Sym) and subject.name in working.model.random
        else working.name("u", "t")
    )
    with suppress(CannotDerive):
        densities.density(working.aside(), Prob((At(subject, point),), quantity.given))
    return (
        working.calc(asked, "It rises up to one point and falls after it:")
        .step(value, rules.UNEXPLAINED)
        .done()
    )


def _distribution(working: Working, subject: Term, quantity: Stat) -> Dist | None:
    variable = working.model.random.get(subject.name) if isinstance(subject, Sym) else None
    stated = variable and posterior.law(working, variable, quantity.given)
    return stated or densities.distribution(working, Law(subject, quantity.given))


def _termwise(working: Working, total: Term, var: Term) -> Term:
    """The derivative of a sum, one term at a time."""
    terms = total.terms if isinstance(total, Add) else (total,)
    slopes = [working.abbreviated(derivative(term, var), var) for term in terms]
    return add(*[slope for slope in slopes if slope != ZERO])


def _stationary(
    working: Working, asked: Term, density: Term, dist: Dist, x: Sym, value: Term
) -> None:
    logged = logarithm(split(formula(working, dist, x), x)[1])
    calc = working.calc(
        Deriv(f.log(density), x), "The log density has the same maximum. Its slope is"
    )
    calc.propose(Deriv(logged, x), rules.DROP_CONSTANTS)
    slope = calc.step(_termwise(working, logged, x), rules.DIFFERENTIATE).end
    scope = working.display()
    if (part := scope.form(slope).part) and isinstance(slope, Add):
        below = forms.product([forms.of_poly(p, -n) for p, n in part.factors if n < 0])
        bottom = scope.write(below)
        negative = isinstance(bottom, Neg)
        top = collected(scope, part.form * (-below if negative else below), x)
        calc.propose(top / (bottom.children()[0] if negative else bottom), rules.COMMON_DENOMINATOR)
    calc.done()
    if value in dist.support.children():
        side = ">" if value == dist.support.children()[1] else "<"
        calc = working.calc(slope, "The slope never changes sign,")
        calc.step(ZERO, rules.ON_SUPPORT, relation=side).done(
            ", so the mode is at an end:", inline=True
        )
        working.calc(asked).step(value, rules.STATIONARY_POINT).done(".", inline=True)
        return
    calc = working.calc(
        asked, "It is zero at one point only, where it turns from positive to negative:"
    )
    calc.step(value, rules.SOLVE(x)).done()
    calc = working.calc(
        Deriv(f.log(density), x, 2), "As a check, the log density is strictly concave:"
    )
    calc.propose(_termwise(working, slope, x), rules.DIFFERENTIATE_AGAIN, key=True)
    if calc.propose(
        ZERO,
        rules.NEGATIVE_TERMS if isinstance(calc.end, Add) else rules.ON_SUPPORT,
        relation="<",
        key=True,
    ):
        calc.done()


def _shapes(
    working: Working, conditions: tuple[Term, ...], density: Term, dist: Dist, x: Sym
) -> None:
    """The shape of the density with each parameter below, at and above its threshold."""
    bounds = [
        c
        for c in conditions
        if isinstance(c, Relation) and isinstance(c.left, Sym) and isinstance(c.right, Num)
    ]
    if not bounds or len(bounds) != len(conditions) or len(bounds) > 2:
        return
    rows = []
    for ops in product(">=<", repeat=len(bounds)):
        case = [replace(bound, op=op) for bound, op in zip(bounds, ops, strict=True)]
        values = {c.left: c.right for c in case if c.op == "=" and isinstance(c.left, Sym)}
        inner = working.aside(*[c for c in case if c.op != "="], defining=values)
        row = _shape(inner, density, cast(Dist, inner.model.resolve(dist)), x)
        if row is None:
            return
        rows.append(Case(tuple(case), *row))
    working.blocks.append(
        Cases(
            prose("The derivatives of the log density give the shape in every case:"), tuple(rows)
        )
    )


def _shape(
    working: Working, density: Term, dist: Dist, x: Sym
) -> tuple[tuple[Chain, ...], Text] | None:
    low, high = dist.support.children()
    kernel = split(dist.density(x), x)[1]
    scope = working.scope()
    slope = _termwise(working, logarithm(neat(scope, kernel)), x)
    for order, ops in ((1, "=<>"), (2, "<>")):
        slope = slope if order == 1 else _termwise(working, slope, x)
        if op := next((op for op in ops if scope.holds(Relation(op, slope, ZERO))), None):
            break
    calc = working.calc(Deriv(f.log(density), x, order))
    if op is None or not calc.propose(slope, rules.DIFFERENTIATE_DENSITY, key=True):
        return None
    if op != "=" and not calc.propose(ZERO, rules.SIGNS, relation=op, key=True):
        return None
    if order == 2:
        said = prose(
            "bell-shaped, with the mode found above"
            if op == "<"
            else "U-shaped and unbounded at both ends, so there is no mode"
        )
    elif op == "=":
        said = prose("uniform, so every point is a mode")
    else:
        end, side, way = (low, 1, "falling") if op == "<" else (high, -1, "rising")
        if limit(scope, kernel, x, end, side) == INF:
            said = prose(f"J-shaped, {way} and unbounded at ", end, ", so there is no mode")
        else:
            said = prose(f"{way}, with the mode at ", end)
    return (calc.chain(inline=True),), said
