"""The steps to an optimum under a linear constraint, by a Lagrange multiplier."""

from dataclasses import dataclass
from typing import cast

from symbayes.derivation.methods.integration import formula
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.rearranging import factors, joined, logarithm, split, times
from symbayes.derivation.stationary_points import stationary
from symbayes.kernel import rules
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.conditions import plainly
from symbayes.kernel.algebra.workspace import Workspace
from symbayes.kernel.lemmas.dirichlet_integral import exponents
from symbayes.model.constrained import Constrained, Problem
from symbayes.model.family import Dist
from symbayes.model.substitution import entry, substitute
from symbayes.model.terms import (
    ONE,
    ZERO,
    Add,
    Deriv,
    Div,
    Idx,
    Num,
    Relation,
    Sum,
    Sym,
    Term,
    Whole,
    add,
    equals,
    mul,
)


def optimum(working: Working, asked: Term, node: Constrained) -> Term:
    """Derive `asked`, which is the solution of a problem or one entry of it."""
    value = working.closed(asked)
    _Steps.of(working, asked, node, of_mode=False).show()
    return value


def simplex_mode(working: Working, asked: Term, dist: Dist, x: Sym) -> None:
    """Add the steps to the mode of a density on the simplex, or to one entry of it."""
    size, scope, k = dist.support.children()[0], working.scope(), working.name("k", "l")
    kernel = split(formula(working, dist, x), x)[1]
    entries = scope.written_out(x[k], k, ONE, size)
    total = add(*entries) if entries else Sum(x[k], k, ONE, size)
    node = Constrained(Problem(logarithm(kernel), equals(total, 1), positive=True), x, size)
    part = scope.form(working.model.resolve(kernel)).part
    assert part is not None
    powers = exponents(scope, part, x, size)
    if entries and ZERO in powers.children():
        intro = "An entry whose exponent is 0 is 0 at the mode, and the others share the total:"
        working.calc(asked, intro).step(working.closed(asked), rules.LAGRANGE).done()
        return
    steps = _Steps.of(working, asked, node, of_mode=True)
    steps.show()
    if working.conditions and not entries:
        _boundary(working, entry(working.abbreviated(powers), steps.j), x, steps.j)


@dataclass(frozen=True)
class _Steps:
    """The argument for entry `j`, which is called `coordinate`."""

    working: Working
    node: Constrained
    coordinate: Term
    j: Term
    multiplier: Sym
    of_mode: bool

    @staticmethod
    def of(working: Working, asked: Term, node: Constrained, *, of_mode: bool) -> "_Steps":
        picked, avoid = working.model.expand(asked), [node.body]
        j = picked.index if isinstance(picked, Idx) else working.name("j", "i", avoid=avoid)
        if working.scope().space.literal and not isinstance(j, Num):
            j = ONE
        whole = asked.base if isinstance(asked, Idx) else asked
        coordinate = (
            asked if isinstance(picked, Idx) and not isinstance(asked, Idx) else Idx(whole, j)
        )
        multiplier = working.name("lambda", "eta", avoid=avoid)
        return _Steps(working, node, coordinate, j, multiplier, of_mode)

    def _aside(self, name: Sym, value: Term) -> Working:
        ranged = (Whole(self.j), self.j >= 1, self.j <= self.node.size) if self.j.free else ()
        domain = () if self.of_mode else self.node.domain(self.node.var)
        return self.working.aside(*ranged, *domain, defining={name: value})

    def show(self) -> None:
        problem, x = self.node.body, self.node.var
        left, right = problem.constraint.left, problem.constraint.right
        lagrangian = self.working.name("Lcal", "Mcal", avoid=[problem])
        value = problem.objective + self.multiplier * Add((right, -left))
        inner = self._aside(lagrangian, value)
        intro = (
            ("Maximise the log density subject to ", problem.constraint, ", with multiplier ")
            if self.of_mode
            else ("Add the constraint to the function, with multiplier ",)
        )
        calc = inner.calc(lagrangian, *intro, self.multiplier, ":")
        calc.step(value, rules.DROP_CONSTANTS if self.of_mode else rules.LAGRANGIAN).done()
        own = inner.abbreviated(Deriv(problem.objective, x[self.j]))
        normal = inner.abbreviated(self.multiplier * Deriv(left - right, x[self.j]))
        reason = (
            rules.ONE_CONTRIBUTES(equals(left.var, self.j))
            if isinstance(left, Sum)
            else rules.ONE_OF_EACH_CONTRIBUTES
        )
        inner.calc(Deriv(lagrangian, x[self.j])).step(own - normal, reason).done()
        self._solve()
        self._curvature(inner, Deriv(lagrangian, x[self.j], 2))

    def _solve(self) -> None:
        working, multiplier = self.working, self.multiplier
        constraint, resolved = self.node.body.constraint, working.model.resolve(self.node)
        found = stationary(working.scope(self.node), cast(Constrained, resolved), multiplier)
        point, total, value = map(working.abbreviated, (found.point, found.total, found.value))
        solved = self._aside(multiplier, value)
        calc = solved.calc(self.coordinate, "Setting this to zero gives ")
        calc.step(entry(point, self.j), rules.LAGRANGE).done(".", inline=True)
        calc = solved.calc(constraint.right, "The constraint fixes ", multiplier, ":")
        calc.step(substitute(constraint.left, {self.node.var: point}), rules.PUT_IN)
        below = isinstance(total, Div) and total.bottom == multiplier
        constant, varying = split(total, multiplier)
        total = total if below or not constant.has(Sum) else _factor_first(constant, varying)
        calc.step(total, rules.ADD_NUMERATORS if below else rules.ADD_UP)
        calc.done("so ", equals(multiplier, value), ".")

    def _curvature(self, inner: Working, second: Deriv) -> None:
        least = self.node.body.least
        calc = inner.calc(second, "The Hessian in ", self.node.var, " is diagonal, with entries ")
        calc.step(inner.abbreviated(second), rules.DIFFERENTIATE_AGAIN)
        reason = rules.POSITIVE_WEIGHTS if self.of_mode else rules.SIGNS
        strict = calc.propose(ZERO, reason, relation=">" if least else "<", key=True)
        name = "the log density" if self.of_mode else "the function"
        shape, goal = ("convex", "minimum") if least else ("concave", "maximum")
        if strict:
            shape, goal = f"strictly {shape}", f"only {goal}"
        calc.done(f", so {name} is {shape} and this point is its {goal}.", inline=True)


def _factor_first(constant: Term, varying: Term) -> Term:
    """λ/2 · Σ 1/vₖ, with the sum last."""
    above, below = factors(constant)
    sums = [factor for factor in above if isinstance(factor, Sum)]
    return times(joined(varying, *[x for x in above if x not in sums], over=mul(*below)), *sums)


def _boundary(working: Working, weight: Term, x: Sym, j: Term) -> None:
    below, level = (plainly(Scope(Workspace()), Relation(op, weight, ZERO)) for op in "<=")
    working.say(
        "If some ", below, ", the factor ", x[j] ** weight, " grows without bound as ", x[j],
        " tends to 0, and there is no mode. If some ", level, " and no exponent is negative, that",
        " factor is constant and the formula still holds, with the mode on the boundary,",
        " unless every exponent is 0 and the density is flat.",
    )  # fmt: skip
