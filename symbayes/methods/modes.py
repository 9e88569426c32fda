"""Modes: by the derivative on an interval, and by a Lagrange multiplier on the simplex."""

from dataclasses import replace
from itertools import product
from typing import cast

from symbayes.algebra import forms
from symbayes.algebra.conditions import plainly
from symbayes.algebra.derivative import derivative
from symbayes.algebra.scope import Scope, Workspace
from symbayes.algebra.writing import plus_first
from symbayes.errors import CannotDerive
from symbayes.methods import densities, posterior
from symbayes.methods.integration import formula
from symbayes.methods.rearranging import collected, logarithms, neat, split
from symbayes.methods.working import Working, prose
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import Law, Prob, Stat, at
from symbayes.model.substitution import entry
from symbayes.model.supports import Simplex
from symbayes.model.terms import (
    INF,
    ONE,
    ZERO,
    Add,
    Deriv,
    Idx,
    Neg,
    Num,
    Relation,
    Sum,
    Sym,
    Term,
    Whole,
    add,
    equals,
)
from symbayes.proof.argument import Case, Cases, Chain, Text
from symbayes.proof.limits import limit
from symbayes.proof.simplex import exponents


def mode(working: Working, asked: Term, quantity: Stat) -> Term:
    """Derive `asked`, which is the mode `quantity` or one coordinate of it."""
    subject, given = quantity.args[0], quantity.given
    open_model = working.aside()
    value = working.closed(asked)
    try:
        dist = _distribution(working, subject, quantity)
    except CannotDerive:
        dist = None
    if dist is None or not isinstance(subject, Sym | Idx):
        return working.calc(asked).step(value).done()
    if isinstance(dist.support, Simplex) and isinstance(subject, Sym):
        _lagrange(working, asked, quantity, dist, subject, value)
        return value
    density = Prob(at(subject), given)
    if isinstance(subject, Idx):
        # A marginal is differentiated in a variable of its own, not along the simplex.
        t = working.name("t", "u")
        _stationary(
            working.aside(*dist.support.contains(t)), asked, Density(dist, t), dist, t, value
        )
        return value
    _stationary(working, asked, density, dist, subject, value)
    _shapes(open_model, working.needed(), density, dist, subject)
    return value


def _distribution(working: Working, subject: Term, quantity: Stat) -> Dist | None:
    variable = working.model.random.get(subject.name) if isinstance(subject, Sym) else None
    stated = variable and posterior.law(working, variable, quantity.given)
    return stated or densities.distribution(working, Law(subject, quantity.given))


def _logarithm(kernel: Term) -> Term:
    return plus_first(logarithms(kernel))


def _termwise(working: Working, total: Term, var: Term) -> Term:
    """The derivative of a sum, one term at a time."""
    terms = total.terms if isinstance(total, Add) else (total,)
    slopes = [working.abbreviated(derivative(term, var), var) for term in terms]
    return add(*[slope for slope in slopes if slope != ZERO])


def _stationary(
    working: Working, asked: Term, density: Term, dist: Dist, x: Sym, value: Term
) -> None:
    logged = _logarithm(split(formula(working, dist, x), x)[1])
    calc = working.calc(
        Deriv(f.log(density), x), "The log density has the same maximum. Its slope is"
    )
    calc.propose(Deriv(logged, x), "constants dropped")
    slope = calc.step(_termwise(working, logged, x), "differentiate").end
    scope = working.display()
    if (part := scope.form(slope).part) and isinstance(slope, Add):
        below = forms.product([forms.of_poly(p, -n) for p, n in part.factors if n < 0])
        bottom = scope.write(below)
        negative = isinstance(bottom, Neg)
        top = collected(scope, part.form * (-below if negative else below), x)
        calc.propose(top / (bottom.children()[0] if negative else bottom), "common denominator")
    calc.done()
    if value in dist.support.children():
        side = ">" if value == dist.support.children()[1] else "<"
        calc = working.calc(slope, "The slope never changes sign,")
        calc.step(ZERO, "on the whole support", relation=side).done(
            ", so the mode is at an end:", inline=True
        )
        working.calc(asked).step(value).done(".", inline=True)
        return
    calc = working.calc(
        asked, "It is zero at one point only, where it turns from positive to negative:"
    )
    calc.step(value, "solve for ", x).done()
    calc = working.calc(
        Deriv(f.log(density), x, 2), "As a check, the log density is strictly concave:"
    )
    calc.propose(_termwise(working, slope, x), "differentiate again", key=True)
    if calc.propose(
        ZERO,
        "every term is negative" if isinstance(calc.end, Add) else "on the whole support",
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
    slope = _termwise(working, _logarithm(neat(scope, kernel)), x)
    for order, ops in ((1, "=<>"), (2, "<>")):
        slope = slope if order == 1 else _termwise(working, slope, x)
        if op := next((op for op in ops if scope.holds(Relation(op, slope, ZERO))), None):
            break
    calc = working.calc(Deriv(f.log(density), x, order))
    if op is None or not calc.propose(slope, "differentiate", key=True):
        return None
    if op != "=" and not calc.propose(ZERO, "by the signs of its terms", relation=op, key=True):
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


def _lagrange(
    working: Working, asked: Term, quantity: Stat, dist: Dist, x: Sym, value: Term
) -> None:
    size = dist.support.children()[0]
    resolved = working.model.expand(asked)
    j = resolved.index if isinstance(resolved, Idx) else working.name("j", "i")
    scope = working.scope()
    if scope.space.literal and not isinstance(j, Num):
        j = ONE
    k = working.name("k", "l", avoid=[j])
    multiplier = working.name("lambda", "eta")
    lagrangian = working.name("Lcal", "Mcal")
    kernel = split(formula(working, dist, x), x)[1]
    logged = _logarithm(kernel)
    entries = scope.written_out(x[k], k, ONE, size)
    total = add(*entries) if entries else Sum(x[k], k, ONE, size)
    objective = logged + multiplier * Add((ONE, -total))
    ranged = (Whole(j), j >= 1, j <= size) if j.free else ()
    inner = working.aside(*ranged, defining={lagrangian: objective})
    intro = (
        "Maximise the log density subject to ",
        equals(total, 1),
        ", with multiplier ",
        multiplier,
        ":",
    )
    inner.calc(lagrangian, *intro).step(objective, "constants dropped").done()

    part = scope.form(working.model.resolve(kernel)).part
    assert part is not None
    powers = working.abbreviated(exponents(scope, part, x, size))
    own = entry(powers, j)
    calc = inner.calc(Deriv(lagrangian, x[j]))
    calc.step(
        own / x[j] - multiplier,
        *(
            ("one term of each sum contributes",)
            if entries
            else ("only ", equals(k, j), " contributes")
        ),
    ).done()
    weights = powers.children() if entries else [entry(powers, k)]

    def over(terms: list[Term]) -> Term:
        return add(*terms) if entries else Sum(terms[0], k, ONE, size)

    found = working.abbreviated(over(weights))
    solved = working.aside(*ranged, defining={multiplier: found})
    coordinate = asked if isinstance(resolved, Idx) else Idx(quantity, j)
    calc = solved.calc(coordinate, "Setting this to zero gives ")
    calc.step(own / multiplier, "Lagrange's condition").done(".", inline=True)
    calc = solved.calc(ONE, "The constraint fixes ", multiplier, ":")
    calc.step(over([w / multiplier for w in weights]), "substitute")
    calc.step(found / multiplier, "add up the numerators").done(
        "so ", equals(multiplier, found), "."
    )
    calc = inner.calc(
        Deriv(logged, x[j], 2), "The Hessian of the log density is diagonal, with entries "
    )
    calc.step(-(own / x[j] ** 2), "differentiate again")
    strict = calc.propose(ZERO, "every weight is positive", relation="<", key=True)
    calc.done(
        ", so it is strictly concave and this point is its only maximum."
        if strict
        else ", so it is concave and this point is its maximum.",
        inline=True,
    )
    if working.conditions and not entries:
        _boundary(working, own, x, j)


def _boundary(working: Working, weight: Term, x: Sym, j: Term) -> None:
    below, level = (plainly(Scope(Workspace()), Relation(op, weight, ZERO)) for op in "<=")
    working.say(
        "If some ", below, ", the factor ", x[j] ** weight, " grows without bound as ", x[j],
        " tends to 0, and there is no mode. If some ", level, " and no exponent is negative, that",
        " factor is constant and the formula still holds, with the mode on the boundary,",
        " unless every exponent is 0 and the density is flat.",
    )  # fmt: skip
