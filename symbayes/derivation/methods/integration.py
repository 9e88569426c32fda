"""The steps of an integral against a density: collect the powers, and recognise the kernel."""

from dataclasses import replace
from itertools import product

from symbayes.derivation.methods.working import Calc, Working
from symbayes.derivation.presentation.grouping import is_multiplied_out
from symbayes.derivation.presentation.rearranging import (
    factors,
    fraction,
    in_gammas,
    joined,
    neat,
    size,
    split,
    times,
)
from symbayes.derivation.presentation.tidying import brief, tidy
from symbayes.derivation.recognition import recognise
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.algebra.ordering import form_rank
from symbayes.kernel.algebra.writing import plus_first
from symbayes.kernel.reduction import is_open
from symbayes.kernel.rules import Reason
from symbayes.kernel.shapes.integrand import Shape, dissect
from symbayes.model import functions as f
from symbayes.model.families import DIRICHLET
from symbayes.model.family import Dist
from symbayes.model.functions import sum_of
from symbayes.model.quantities import Stat, mean
from symbayes.model.substitution import entry, substitute
from symbayes.model.supports import NATURAL, REAL, UNIT, Interval, Simplex
from symbayes.model.terms import (
    ONE,
    ZERO,
    Add,
    Call,
    Deriv,
    Div,
    Idx,
    Integral,
    Mul,
    Pow,
    Prod,
    Seq,
    SimplexIntegral,
    Sym,
    Term,
    Vec,
    add,
    mul,
)

LONGEST_PARAMETERS = 16


def formula(working: Working, dist: Dist, at: Term) -> Term:
    """The density as its family writes it."""
    key = (working.scope(at), dist.density(at))
    if key not in working.formulas:
        working.formulas[key] = neat(*key)
    return working.formulas[key]


def integrate(calc: Calc, weight: Term, dist: Dist, var: Sym, reason: Reason) -> None:
    """Add the steps from the mean of `weight` under `dist` up to, but without, the closed form."""
    working, support = calc.working, dist.support
    constant, kernel = split(formula(working, dist, var), var)
    outside, inside = split(weight, var)
    whole = support.total(times(inside, kernel), var)
    if not dist.family.normalised:
        calc.propose(times(outside, whole / support.total(kernel, var)), reason, key=True)
    if not dist.family.normalised or not calc.propose(
        times(outside, constant, whole), reason, key=True
    ):
        return
    if not isinstance(support, Interval | Simplex) or kernel == ONE:
        return
    scope = working.display(whole)
    inner = scope.inside(whole)
    try:
        part = inner.form(working.model.resolve(inside)).part
        shape = dissect(inner, forms.separate(part, var)[1], var) if part else None
    except CannotDerive:
        shape = None
    full, constant = working.is_new(dist), times(outside, constant)
    general = (
        dist.family == DIRICHLET and isinstance(dist.args[-1], Seq) and not scope.space.literal
    )
    if shape and shape.logs:
        _by_differentiating(calc, constant, inside, dist, var, full=full)
    elif shape and shape.powers and general:
        _by_named_entries(calc, scope, shape, outside, dist, var, full=full)
    elif shape and shape.exponent and not shape.powers and support == UNIT:
        _by_series(calc, constant, scope.write(shape.exponent), dist, var)
    else:
        _by_kernel(calc, scope, constant, times(inside, kernel), dist, var, full=full)


def recognise_integral(calc: Calc, integral: Integral | SimplexIntegral) -> None:
    """Add the steps for an integral that the user wrote, if its body is a family's kernel."""
    var, scope = integral.var, calc.working.display(integral)
    support = (
        Interval(integral.low, integral.high)
        if isinstance(integral, Integral)
        else Simplex(integral.size)
    )
    constant, kernel = split(integral.body, var)
    if match := recognise(scope, calc.working.model.resolve(kernel), var, support):
        _by_kernel(calc, scope, constant, kernel, match, var, full=True)


def _by_series(calc: Calc, constant: Term, exponent: Term, dist: Dist, var: Sym) -> None:
    """The mean of an exponential is the series of the moments."""
    working, k = calc.working, calc.working.name("k", "r")
    rate = working.abbreviated(exponent / var)
    declared = working.model.random.get(var.name)
    if var not in rate.free and declared and declared.dist == dist:
        inner = working.aside(*NATURAL.contains(k))
        series = NATURAL.total(rate**k / f.factorial(k) * inner.closed(mean(var**k)), k)
        if not inner.conditions:
            calc.propose(series, rules.EXPAND_EXPONENTIAL, key=True)


def _by_kernel(
    calc: Calc, scope: Scope, constant: Term, kernel: Term, dist: Dist, var: Sym, *, full: bool
) -> None:
    """The integrand is a family's kernel, so its integral is that family's normaliser."""
    working, support = calc.working, dist.support
    match = recognise(scope, working.model.resolve(kernel), var, support, [dist.family])
    if match is None:
        return
    match = replace(match, args=tuple(brief(tidy(scope, arg)) for arg in match.args))
    named = with_names(working, match, dist)
    scale, own = split(named.density(var), var)
    own = _two_storeys(scope, _written_out(scope, own)) if match.free else neat(scope, own)
    whole = support.total(own, var)
    if named == match:
        extra = tidy(scope.inside(whole), working.model.resolve(kernel / own))
    else:  # The ratio of the two kernels is constant, so take it at 0.
        above, below = factors(substitute(kernel / own, {var: ZERO}))
        logs = [*map(f.log, above), *(-f.log(factor) for factor in below)]
        extra = f.exp(plus_first([x for x in map(working.abbreviated, logs) if x != ZERO]))
    if extra.has(Prod) and constant.has(Prod) and support != REAL:
        products = [x for x in factors(constant)[0] if isinstance(x, Prod)]
        constant, extra = (
            joined(constant, over=mul(*products)),
            working.abbreviated(mul(*products, extra)),
        )
    if support == REAL:
        calc.propose(times(working.abbreviated(constant), extra, whole), rules.COMPLETE_SQUARE)
        value = times(working.abbreviated(constant / scale), extra)
    else:
        if full or extra != ONE or size(kernel) > size(own) + 4:
            calc.propose(times(constant, extra, whole), rules.COLLECT_POWERS)
        counts = [factor for factor in factors(constant)[0] if _is_count(factor)]
        rest = fraction(*[[x for x in side if x not in counts] for side in factors(constant)])
        value = times(*counts, joined(extra, rest, over=neat(scope, scale)))
    if calc.propose(value, rules.NORMALISER(named), key=True) and full:
        _spell_out(calc, scope)


def with_names(working: Working, dist: Dist, prior: Dist) -> Dist:
    """The distribution with its parameters named after the prior's, if they are long fractions."""
    if working.names or dist.support != REAL or size(dist) <= LONGEST_PARAMETERS:
        return dist
    counts = [v.count.name for v in working.model.variables if isinstance(v.count, Sym)]
    own = prior.args if prior.family == dist.family else dist.family.parameters
    names: dict[Sym, Term] = {}
    for stated, parameter, value in zip(own, dist.family.parameters, dist.args, strict=True):
        is_square = isinstance(stated, Pow) and isinstance(stated.base, Sym)
        (letter,) = stated.free if is_square or isinstance(stated, Sym) else (parameter,)
        stem, power = letter.name.removesuffix("^2").split("_")[0], "^2" * is_square
        options = [f"{stem}_{end}{power}" for end in (*counts[:1], 1, 2)]
        names[working.name(*options, avoid=names)] = working.abbreviated(value)
    named = replace(dist, args=tuple(names))
    working.define(names, named.domain)
    return named


def _two_storeys(scope: Scope, term: Term) -> Term:
    """c/d · x for x/(d/c), which would be a fraction of fractions."""
    if isinstance(term, Div) and term.bottom.has(Div) and term.top.has(Div):
        return Mul((tidy(scope, 1 / term.bottom), term.top))
    return term.map(lambda child: _two_storeys(scope, child)) if term.has(Div) else term


def _is_count(factor: Term) -> bool:
    return isinstance(factor, Call) and factor.name in ("binomial", "multinomial")


def _written_out(scope: Scope, kernel: Term) -> Term:
    cases = isinstance(kernel, Prod) and scope.written_out(
        kernel.body, kernel.var, kernel.low, kernel.high
    )
    return mul(*cases) if cases else kernel


def _spell_out(calc: Calc, scope: Scope) -> None:
    """Write B with Γ, if the Gamma functions are going to cancel."""
    resolved = calc.working.model.resolve(calc.end)
    if not any(atom.kind in ("gamma", "prod") for atom in scope.form(resolved).atoms):
        above, below = ([in_gammas(scope, x) for x in side] for side in factors(calc.end))
        pieces = above + [joined(ONE, over=x) for x in below]
        if len(pieces) == 2 and (above, below) != factors(calc.end):
            calc.propose(Mul(tuple(neat(scope, piece) for piece in pieces)), rules.B_IN_GAMMAS)


def conclude(calc: Calc, value: Term, *, keeping: bool = False) -> Term:
    """End a chain with the closed form, unless its last line says the same more briefly.

    That is so if the closed form is multiplied out, or if the line's structure is worth `keeping`.
    """
    working, end = calc.working, calc.end
    is_finished = bool(calc.steps) and not is_open(end) and not end.has(Deriv)
    if is_finished and (keeping or is_multiplied_out(value)) and size(end) < size(value):
        return calc.step(end).done()
    named = not end.free.isdisjoint(working.names) and not is_open(end)
    if named:
        value = min(value, working.abbreviated(end), key=size)
    gammas = [
        any(call.name in ("gamma", "beta", "vector_beta") for call in t.find(Call))
        for t in (end, value)
    ]
    if end.has(Stat) and calc.steps:
        calc.step(value, rules.SUBSTITUTE_AND_SIMPLIFY)
    elif is_open(end):
        calc.step(value)
    elif end.has(Deriv):
        calc.step(value, rules.DIFFERENTIATE)
    elif gammas[0] and not gammas[1]:
        calc.step(value, rules.RECURRENCE)
    elif size(value) < size(end) or not calc.steps or not (gammas[0] or named):
        calc.step(value, rules.SIMPLIFY)
    return calc.done()


def _by_named_entries(
    calc: Calc, scope: Scope, shape: Shape, outside: Term, dist: Dist, var: Sym, *, full: bool
) -> None:
    """Dirichlet's integral where the weight raises the exponents of a few entries."""
    shapes, support = dist.args[-1], dist.support
    assert isinstance(shapes, Seq)
    raised: dict[Term, Term] = {}
    for base, power in sorted(shape.powers.items(), key=lambda item: form_rank(scope, item[0])):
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
    if full:
        calc.propose(times(outside, constant, support.total(kernel, var)), rules.COLLECT_POWERS)
    total = tidy(scope, sum_of(shapes))
    after = f.gamma(add(total, tidy(scope, add(*raised.values()))))
    normaliser = mul(*map(f.gamma, named.values()), rest(f.gamma(own))) / after
    before = f.gamma(total) / Prod(f.gamma(own), k, ONE, shapes.size)
    if full:
        calc.propose(times(outside, Mul((before, normaliser))), rules.DIRICHLET_INTEGRAL, key=True)
    ratios = mul(*map(f.gamma, named.values())) / mul(*[f.gamma(entry(shapes, j)) for j in named])
    reason = rules.OTHERS_CANCEL if full else rules.DIRICHLET_INTEGRAL
    calc.propose(times(outside, Mul((f.gamma(total) / after, ratios))), reason, key=not full)


def _by_differentiating(
    calc: Calc, constant: Term, weight: Term, dist: Dist, var: Sym, *, full: bool
) -> None:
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
        if inner.form(Deriv(kernel, parameter, order)) != target:
            continue
        reason = rules.UNDER_THE_INTEGRAL
        if full and calc.propose(times(constant, Deriv(whole, parameter, order)), reason):
            reason = rules.NORMALISER(dist)
        normaliser = joined(ONE, over=scale)
        found = calc.propose(times(constant, Deriv(normaliser, parameter, order)), reason, key=True)
        if found and full and order == 1 and constant == scale:
            calc.propose(Deriv(f.log(in_gammas(inner, normaliser)), parameter), rules.CHAIN_RULE)
        return
