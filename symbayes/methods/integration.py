"""The steps of an integral against a density: collect the powers, and recognise the kernel."""

from dataclasses import replace
from itertools import product

from symbayes.algebra import Scope, forms
from symbayes.algebra.spelling import sum_of
from symbayes.errors import CannotDerive
from symbayes.methods.tidying import factors, fraction, in_gammas, joined, neat, split, tidy, times
from symbayes.methods.working import Calc, Working
from symbayes.model import functions as f
from symbayes.model.families import DIRICHLET
from symbayes.model.family import Dist
from symbayes.model.substitution import entry
from symbayes.model.supports import REAL, Interval, Simplex
from symbayes.model.terms import (
    ONE,
    Add,
    Call,
    Deriv,
    Idx,
    Mul,
    Pow,
    Prod,
    Seq,
    Sym,
    Term,
    Vec,
    add,
    equals,
    mul,
)
from symbayes.proof.integrand import Shape, dissect
from symbayes.proof.recognition import recognise
from symbayes.proof.reduction import is_open

_x = Sym("x")
RECURRENCE = equals(f.gamma(_x + 1), _x * f.gamma(_x))
_B_IN_GAMMAS = ("write ", Sym("B"), " with ", Sym("Gamma"))


def formula(working: Working, dist: Dist, at: Term) -> Term:
    """The density as its family writes it."""
    return neat(working.scope(at), dist.density(at))


def integrate(calc: Calc, weight: Term, dist: Dist, var: Sym, *reason: str | Term) -> None:
    """Add the steps from the mean of `weight` under `dist` up to, but without, the closed form."""
    working, support = calc.working, dist.support
    constant, kernel = split(formula(working, dist, var), var)
    outside, inside = split(weight, var)
    whole = support.total(times(inside, kernel), var)
    if not dist.family.normalised or not calc.propose(
        times(outside, constant, whole), *reason, key=True
    ):
        return
    if not isinstance(support, Interval | Simplex):
        return
    scope = working.display(whole)
    inner = scope.inside(whole)
    try:
        part = inner.form(working.model.resolve(inside)).part
        shape = dissect(inner, forms.separate(part, var)[1], var) if part else None
    except CannotDerive:
        shape = None
    if shape and shape.logs:
        _by_differentiating(calc, times(outside, constant), inside, dist, var)
    elif (
        shape
        and isinstance(dist.args[-1] if dist.args else None, Seq)
        and dist.family == DIRICHLET
        and shape.powers
        and not scope.space.literal
    ):
        _by_named_entries(calc, scope, shape, outside, dist, var)
    else:
        _by_kernel(calc, scope, times(outside, constant), times(inside, kernel), dist, var)


def _by_kernel(
    calc: Calc, scope: Scope, constant: Term, kernel: Term, dist: Dist, var: Sym
) -> None:
    """The integrand is a family's kernel, so its integral is that family's normaliser."""
    support = dist.support
    match = recognise(scope, calc.working.model.resolve(kernel), var, support, [dist.family])
    if match is None:
        return
    match = replace(match, args=tuple(_brief(tidy(scope, arg)) for arg in match.args))
    scale, own = split(match.density(var), var)
    own = _written_out(scope, own)
    whole = support.total(own, var)
    extra = tidy(scope.inside(whole), calc.working.model.resolve(kernel / own))
    square = (
        any(isinstance(part, Pow) and isinstance(part.base, Add) for part in own.walk())
        and support == REAL
    )
    calc.propose(
        times(constant, extra, whole), "complete the square" if square else "collect the powers"
    )
    counts = [factor for factor in factors(constant)[0] if _is_count(factor)]
    value = times(
        *counts,
        joined(
            extra,
            fraction(*[[x for x in side if x not in counts] for side in factors(constant)]),
            over=neat(scope, scale),
        ),
    )
    if calc.propose(value, f"the {match.family.title} normaliser", key=True):
        _spell_out(calc, scope)


def _is_count(factor: Term) -> bool:
    return isinstance(factor, Call) and factor.name in ("binomial", "multinomial")


def _written_out(scope: Scope, kernel: Term) -> Term:
    cases = isinstance(kernel, Prod) and scope.written_out(
        kernel.body, kernel.var, kernel.low, kernel.high
    )
    return mul(*cases) if cases else kernel


def _brief(arg: Term) -> Term:
    """α + N for (α₁ + N₁, …, α_K + N_K)."""
    if not isinstance(arg, Seq):
        return arg
    parts = arg.body.terms if isinstance(arg.body, Add) else (arg.body,)
    return replace(
        arg, brief=all(isinstance(part, Idx) and part.index == arg.var for part in parts)
    )


def _spell_out(calc: Calc, scope: Scope) -> None:
    """Write B with Γ, if the Gamma functions are going to cancel."""
    resolved = calc.working.model.resolve(calc.end)
    if not any(atom.kind in ("gamma", "prod") for atom in scope.form(resolved).atoms):
        above, below = factors(calc.end)
        pieces = [in_gammas(x) for x in above] + [joined(ONE, over=in_gammas(x)) for x in below]
        if len(pieces) == 2 and in_gammas(calc.end) != calc.end:
            calc.propose(Mul(tuple(neat(scope, piece) for piece in pieces)), *_B_IN_GAMMAS)


def conclude(calc: Calc, value: Term) -> Term:
    """End a chain with the closed form."""
    gammas = [
        sum(isinstance(p, Call) and p.name in ("gamma", "beta", "vector_beta") for p in t.walk())
        for t in (calc.end, value)
    ]
    if is_open(calc.end):
        calc.step(value)
    elif any(isinstance(part, Deriv) for part in calc.end.walk()):
        calc.step(value, "differentiate")
    elif gammas[0] and not gammas[1]:
        calc.step(value, RECURRENCE)
    elif size(value) < size(calc.end) or not calc.steps or not gammas[0]:
        calc.step(value, "simplify")
    return calc.done()


def size(term: Term) -> int:
    return sum(1 for _ in term.walk())


def _by_named_entries(
    calc: Calc, scope: Scope, shape: Shape, outside: Term, dist: Dist, var: Sym
) -> None:
    """Dirichlet's integral where the weight raises the exponents of a few entries."""
    shapes, support = dist.args[-1], dist.support
    assert isinstance(shapes, Seq)
    raised: dict[Term, Term] = {}
    for base, power in shape.powers.items():
        written = scope.write(base)
        if not isinstance(written, Idx):
            return
        raised[written.index] = scope.write(power)
    k = calc.working.name("k", "l", avoid=raised)
    own, named = entry(shapes, k), {j: add(entry(shapes, j), power) for j, power in raised.items()}

    def rest(body: Term) -> Term:
        return Prod(body, k, ONE, shapes.size, tuple(named))

    constant = split(formula(calc.working, dist, var), var)[0]
    powers = [var[j] ** Add((p, -ONE)) for j, p in named.items()]
    kernel = mul(*powers, rest(var[k] ** (own - 1)))
    calc.propose(times(outside, constant, support.total(kernel, var)), "collect the powers")
    total = tidy(scope, sum_of(shapes))
    after = f.gamma(add(total, tidy(scope, add(*raised.values()))))
    normaliser = mul(*map(f.gamma, named.values()), rest(f.gamma(own))) / after
    before = f.gamma(total) / Prod(f.gamma(own), k, ONE, shapes.size)
    calc.propose(times(outside, Mul((before, normaliser))), "Dirichlet's integral", key=True)
    ratios = mul(*map(f.gamma, named.values())) / mul(*[f.gamma(entry(shapes, j)) for j in named])
    calc.propose(times(outside, Mul((f.gamma(total) / after, ratios))), "the other factors cancel")


def _by_differentiating(calc: Calc, constant: Term, weight: Term, dist: Dist, var: Sym) -> None:
    """A logarithm under the integral is the kernel's derivative in one of its parameters."""
    working = calc.working
    scale, kernel = split(formula(working, dist, var), var)
    whole = dist.support.total(kernel, var)
    inner = working.scope(weight).inside(whole)
    candidates: list[Term] = [arg for arg in dist.args if isinstance(arg, Sym)]
    for arg in dist.args:
        used = [p.index for p in weight.walk() if isinstance(p, Idx)]
        written = (
            arg.items
            if isinstance(arg, Vec)
            else [entry(arg, j) for j in used]
            if isinstance(arg, Seq)
            else []
        )
        candidates += [item for item in written if isinstance(item, Sym | Idx)]
    target = inner.form(weight * kernel)
    for parameter, order in product(candidates, (1, 2)):
        if inner.form(Deriv(kernel, parameter, order)) == target:
            calc.propose(
                times(constant, Deriv(whole, parameter, order)), "differentiate under the integral"
            )
            normaliser = joined(ONE, over=scale)
            if (
                calc.propose(
                    times(constant, Deriv(normaliser, parameter, order)),
                    f"the {dist.family.title} normaliser",
                    key=True,
                )
                and order == 1
                and constant == scale
            ):
                calc.propose(Deriv(f.log(in_gammas(normaliser)), parameter), "chain rule")
            return
