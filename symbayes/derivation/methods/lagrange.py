"""The steps to a mode on the simplex, by a Lagrange multiplier."""

from symbayes.derivation.methods.integration import formula
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.rearranging import logarithm, split
from symbayes.kernel import rules
from symbayes.kernel.algebra.conditions import plainly
from symbayes.kernel.algebra.scope import Scope
from symbayes.kernel.algebra.workspace import Workspace
from symbayes.kernel.lemmas.dirichlet_integral import exponents
from symbayes.model.family import Dist
from symbayes.model.quantities import Stat
from symbayes.model.substitution import entry
from symbayes.model.terms import (
    ONE,
    ZERO,
    Add,
    Deriv,
    Idx,
    Num,
    Relation,
    Sum,
    Sym,
    Term,
    Whole,
    add,
    equals,
)


def lagrange(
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
    logged = logarithm(kernel)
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
    inner.calc(lagrangian, *intro).step(objective, rules.DROP_CONSTANTS).done()

    part = scope.form(working.model.resolve(kernel)).part
    assert part is not None
    powers = working.abbreviated(exponents(scope, part, x, size))
    own = entry(powers, j)
    calc = inner.calc(Deriv(lagrangian, x[j]))
    calc.step(
        own / x[j] - multiplier,
        rules.ONE_OF_EACH_CONTRIBUTES if entries else rules.ONE_CONTRIBUTES(equals(k, j)),
    ).done()
    weights = powers.children() if entries else [entry(powers, k)]

    def over(terms: list[Term]) -> Term:
        return add(*terms) if entries else Sum(terms[0], k, ONE, size)

    found = working.abbreviated(over(weights))
    solved = working.aside(*ranged, defining={multiplier: found})
    coordinate = asked if isinstance(resolved, Idx) else Idx(quantity, j)
    calc = solved.calc(coordinate, "Setting this to zero gives ")
    calc.step(own / multiplier, rules.LAGRANGE).done(".", inline=True)
    calc = solved.calc(ONE, "The constraint fixes ", multiplier, ":")
    calc.step(over([w / multiplier for w in weights]), rules.PUT_IN)
    calc.step(found / multiplier, rules.ADD_NUMERATORS).done("so ", equals(multiplier, found), ".")
    calc = inner.calc(
        Deriv(lagrangian, x[j], 2), "The Hessian in ", x, " is diagonal, with entries "
    )
    calc.step(-(own / x[j] ** 2), rules.DIFFERENTIATE_AGAIN)
    strict = calc.propose(ZERO, rules.POSITIVE_WEIGHTS, relation="<", key=True)
    calc.done(
        ", so the log density is strictly concave and this point is its only maximum."
        if strict
        else ", so the log density is concave and this point is its maximum.",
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
