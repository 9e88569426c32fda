"""Several unknowns: their joint posterior as a marginal times conditionals, and their marginals."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import cast

from symbayes.derivation.methods.integration import conclude, formula
from symbayes.derivation.methods.likelihoods import evidence_for, likelihood, observing, stated
from symbayes.derivation.methods.updates import with_updated_names
from symbayes.derivation.methods.working import Calc, Working
from symbayes.derivation.presentation.rearranging import factors, fraction, split, times
from symbayes.derivation.presentation.tidying import tidy
from symbayes.derivation.presentation.wording import convention_of
from symbayes.derivation.recognition import recognise
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.kernel.shapes.joint import linked_names
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import At, Law, Prob, at
from symbayes.model.supports import REAL, Interval
from symbayes.model.terms import ONE, Call, Mul, Neg, Relation, Sym, Term, Vec, add, equals
from symbayes.model.variables import Variable
from symbayes.printing.phrases import listed

Given = tuple[At, ...]
OneUnknown = Callable[[Working, Variable, Given], Dist | None]


def unknowns(working: Working, subjects: Sequence[Term], given: Given) -> list[Variable]:
    """The continuous scalars that have to be dealt with together, spreads before means.

    There are none if one of them is of another kind.
    """
    model = working.model
    if len(model.variables) < 2:
        return []
    known = [At(model.as_random(place.variable), place.value) for place in given]
    names = linked_names(model, model.as_random(Vec(tuple(subjects))), tuple(known))
    seen = {symbol.name for place in given for symbol in model.expand(place.variable).free}
    found = [v for name, v in model.random.items() if name in names - seen]
    if any(v.size or not isinstance(v.dist.support, Interval) for v in found):
        return []
    spreads = model.ancestry([v.symbol.name for v in found if v.dist.support != REAL])
    above = [v for v in found if any(v.symbol in other.dist.free for other in found)]
    return sorted(found, key=lambda v: (v not in spreads or _is_below(v, found, above),))


def _is_below(variable: Variable, found: list[Variable], above: list[Variable]) -> bool:
    """Whether it is a future observation, which depends on a mean that is itself unknown."""
    means = [v.symbol for v in found if v.dist.support == REAL]
    return variable not in above and not variable.dist.free.isdisjoint(means)


def factorised(
    working: Working, group: Sequence[Variable], data: Given, held: Given = ()
) -> list[Relation]:
    """The law of the first variable, and of each later one given those before it, with steps."""
    laws = [
        Law(v.symbol, (*held, *at(*[u.symbol for u in group[:n]]), *data))
        for n, v in enumerate(group)
    ]
    if not all(law in working.laws for law in laws):
        dists = [working.closed(law) for law in laws]  # Nothing is written unless each has a name.
        for law, found, variable in reversed([*zip(laws, dists, group, strict=True)]):
            dist = cast(Dist, working.abbreviated(found))
            working.laws[law] = with_updated_names(working, dist, variable.dist)
        _show_joint(working, group, (*held, *data), laws)
        for law in laws:
            working.shown(law)
    return [Relation("~", law, working.laws[law]) for law in laws]


def joint_density(working: Working, laws: Sequence[Relation]) -> Term:
    return times(*[Density(cast(Dist, one.right), one.left.children()[0]) for one in laws[::-1]])


def _show_joint(working: Working, group: Sequence[Variable], given: Given, laws: list[Law]) -> None:
    symbols = tuple([v.symbol for v in group[::-1]])
    data, dists = _data(working, group, given), [working.laws[law] for law in laws]
    known = tuple([place for place in given if place not in data])
    opening = (
        "By Bayes' rule, the joint posterior is proportional to the likelihood times the prior:"
    )
    calc = working.calc(Prob(at(*symbols), given), opening, variables=symbols)
    bayes = times(observing(data, (*at(*symbols), *known)), *_priors(working, group, known))
    calc.propose(bayes, rules.BAYES, relation="∝", key=True)
    parts = [likelihood(working, data, (*at(*symbols), *known))]
    parts += [formula(working, _prior(working, v, group, known), v.symbol) for v in group[::-1]]
    kernels = [_kernel(part, symbols) for part in parts]
    calc.propose(_side_by_side(kernels), rules.DROP_CONSTANTS, relation="∝")
    if working.abbreviations.summaries:
        calc.propose(
            _side_by_side([_summarised(working, kernels[0]), *kernels[1:]]), rules.IN_SUMMARIES
        )
    pairs = list(zip(dists[::-1], symbols, strict=True))
    ends = _side_by_side([_kernel(formula(working, *pair), symbols) for pair in pairs])
    reason = rules.COMPLETE_SQUARE if dists[-1].support == REAL else rules.COLLECT_POWERS
    if not calc.propose(ends, reason, key=True):
        calc.propose(ends, reason, relation="∝", key=True)
    calc.step(times(*[Density(*pair) for pair in pairs]), rules.KERNELS, relation="∝")
    calc.done("Two proportional densities are equal, so this product is the joint posterior.")


def _data(working: Working, group: Sequence[Variable], given: Given) -> Given:
    found = {place for v in group for place in evidence_for(working.model, v, given)}
    return tuple([place for place in given if place in found])


def _prior(working: Working, variable: Variable, group: Sequence[Variable], known: Given) -> Dist:
    if (dist := stated(working, variable, (*at(*[v.symbol for v in group]), *known))) is None:
        raise CannotDerive(f"the prior of {variable.symbol} depends on another unknown")
    return dist


def _priors(working: Working, group: Sequence[Variable], known: Given) -> list[Term]:
    """The prior of each variable given its parents, or one for those that have it jointly."""
    found = []
    for v in group[::-1]:
        own = [x for x in v.jointly if x in [u.symbol for u in group]] or [v.symbol]
        parents = [u.symbol for u in group if u.symbol in v.dist.free and u.symbol not in own]
        found.append(Prob(at(*own), (*at(*parents), *known)))
    return list(dict.fromkeys(found))


def _kernel(product: Term, symbols: Sequence[Sym]) -> Term:
    """The factors that vary with any of the symbols. A root such as √(2πσ²) loses its constant."""
    kept: tuple[list[Term], list[Term]] = [], []
    for side, parts in zip(kept, factors(product), strict=True):
        for part in (part for part in parts if not part.free.isdisjoint(symbols)):
            if isinstance(part, Call) and part.name == "sqrt":
                part = f.sqrt(_kernel(part.args[0], symbols))
            elif hasattr(part, "body") and not isinstance(part, Call):
                part = part.map(lambda c, own=part: _kernel(c, symbols) if c is own.body else c)  # type: ignore[misc]
            side.append(part)
    roots = [x for x in kept[1] if isinstance(x, Call) and x.name == "sqrt"]
    halves = [_inverse_root(root.args[0]) for root in roots if isinstance(root, Call)]
    return fraction([*halves, *kept[0]], [x for x in kept[1] if x not in roots])


def _inverse_root(base: Term) -> Term:
    above, below = factors(base)
    return base ** Neg(ONE / 2) if above else times(*below) ** (ONE / 2)


def _side_by_side(kernels: Sequence[Term]) -> Term:
    """A product that keeps each kernel's factors together."""
    kept = [kernel for kernel in kernels if kernel != ONE]
    return Mul(tuple(kept)) if len(kept) > 1 else times(*kept)


def _summarised(working: Working, kernel: Term) -> Term:
    """A product over the data as powers, and one exponential in the data's summaries."""
    above, below = factors(working.scope().simplify(working.model.resolve(kernel)))
    exponents = [x.args[0] for x in above if isinstance(x, Call) and x.name == "exp"]
    powers = [x for x in above if not isinstance(x, Call) or x.name != "exp"]
    powers += [
        x.children()[0] ** Neg(x.children()[1]) if len(x.children()) == 2 else 1 / x for x in below
    ]
    top, bottom = factors(working.scope().simplify(-add(*exponents)))
    shown = fraction([working.abbreviated(working.in_summaries(times(*top)))], bottom)
    return times(*powers, f.exp(-shown))


def law(
    working: Working, variable: Variable, data: Given, alone: OneUnknown, held: Given = ()
) -> Dist | None:
    """The distribution of a variable that is bound up with other unknowns, if it has a name.

    `alone` finds that of a variable which is not. `held` are unknowns that are fixed for now.
    """
    given = (*held, *data)
    wanted, group = Law(variable.symbol, given), unknowns(working, [variable.symbol], given)
    if wanted in working.laws:
        return working.laws[wanted]
    if len(group) < 2:
        return alone(working, variable, given)
    dist = cast(Dist, working.closed(wanted))
    informed = [v for v in group if evidence_for(working.model, v, given)]
    if len(informed) > 1:
        factorised(working, informed, data, held)
    if wanted in working.laws:
        _integrate_out(working, wanted, informed[1:])
        return working.laws[wanted]
    other = next(v for v in group if v.symbol != variable.symbol)
    outer = law(working, other, data, alone, held)
    inner = law(working, variable, data, alone, (*held, *at(other.symbol)))
    if outer is None or inner is None:
        raise CannotDerive(f"{other.symbol} has no named distribution")
    working.laws[wanted] = cast(Dist, working.abbreviated(working.abbreviations.written_out(dist)))
    fixed = Law(variable.symbol, (*held, *at(other.symbol), *data))
    _mix(working, wanted, Relation("~", fixed, inner), other.symbol, outer)
    working.shown(wanted)
    return working.laws[wanted]


def _integrate_out(working: Working, wanted: Law, others: Sequence[Variable]) -> None:
    """The first factor of a joint posterior is its marginal, since the others integrate to 1."""
    x, symbols = cast(Sym, wanted.of), [v.symbol for v in others]
    laws = [law for v in others for law in working.laws if law.of == v.symbol]
    laws = [law for law in laws if set(wanted.given) < set(law.given)][: len(others)]
    whole: Term = Prob(at(*symbols[::-1], x), wanted.given)
    inner = times(*[Density(working.laws[law], law.of) for law in laws[::-1]])
    marginal = Density(working.laws[wanted], x)
    if theorem := working.prove(equals(whole, inner * marginal)):
        working.known.append(theorem)
    for v in reversed(others):
        whole, inner = (v.dist.support.total(part, v.symbol) for part in (whole, inner))
    named = listed([(symbol,) for symbol in symbols])
    calc = working.calc(Prob(at(x), wanted.given), "Integrate out ", *named, ":")
    calc.propose(whole, rules.SUM_RULE, key=True)
    calc.propose(marginal * inner, rules.JOINT_ABOVE)
    calc.step(marginal, rules.TOTAL_IS_ONE).done()


def _mix(working: Working, wanted: Law, fixed: Relation, other: Sym, outer: Dist) -> None:
    """p(x | y) = ∫ p(x | h, y) p(h | y) dh, where h is the other unknown."""
    x, given, support = cast(Sym, wanted.of), wanted.given, outer.support
    dist, inner, held = working.laws[wanted], cast(Dist, fixed.right), cast(Law, fixed.left).given
    opening = ("For ", x, ", integrate out ", other, ":")
    calc = working.calc(Prob(at(x), given), *opening, variables=(x,))
    whole = support.total(Prob(at(x), held) * Prob(at(other), given), other)
    calc.propose(whole, rules.SUM_AND_PRODUCT, key=True)
    calc.propose(support.total(Density(inner, x) * Density(outer, other), other), rules.FOUND_ABOVE)
    pairs = ((inner, x), (outer, other))
    kernel = _side_by_side([_kernel(formula(working, *pair), (x, other)) for pair in pairs])
    end = split(formula(working, dist, x), x)[1]
    if support == REAL or not _collected(calc, kernel, x, other, outer):
        calc.propose(support.total(kernel, other), rules.DROP_FACTORS(x), relation="∝")
    calc.propose(end, rules.INTEGRATE_OUT(other), relation="∝", key=True)
    calc.step(Density(dist, x), rules.KERNEL(dist, x), relation="∝")
    calc.done(*convention_of(dist, working.model) if working.is_new(dist.family.density) else ())


def _collected(calc: Calc, kernel: Term, x: Sym, other: Sym, outer: Dist) -> bool:
    """Write the integrand as one kernel of the other unknown's family, and give its integral."""
    working = calc.working
    scope = working.scope().binding(x, ())
    with suppress(CannotDerive):
        if match := recognise(
            scope, working.model.resolve(kernel), other, outer.support, [outer.family]
        ):
            match = match.map(working.abbreviated)
            scale, own = split(match.density(other), other)
            if calc.propose(outer.support.total(own, other), rules.DROP_FACTORS(x), relation="∝"):
                value = _power_of(split(scale, x)[1])
                calc.propose(value, rules.NORMALISER(match), relation="∝", key=True)
                return True
    return False


def _power_of(reciprocal: Term) -> Term:
    """b⁻ᵃ, from bᵃ."""
    base, *exponent = reciprocal.children()
    return base ** Neg(exponent[0]) if len(exponent) == 1 else 1 / reciprocal


def evidence(working: Working, quantity: Prob, group: Sequence[Variable]) -> Term:
    """The density of the data: the model's constants, times the joint posterior's normaliser."""
    known, symbols = quantity.given, [v.symbol for v in group[::-1]]
    laws = factorised(working, group, (*quantity.of, *known))
    seen = likelihood(working, quantity.of, (*at(*symbols), *known))
    priors = [_prior(working, v, group, known).density(v.symbol) for v in group]
    kernels = [
        _kernel(formula(working, cast(Dist, one.right), x), symbols)
        for one, x in zip(laws[::-1], symbols, strict=True)
    ]
    ratio = working.abbreviations.written_out(times(seen, *priors) / times(*kernels))
    constant = working.abbreviated(ratio)
    densities = [formula(working, cast(Dist, one.right), one.left.children()[0]) for one in laws]
    normaliser = times(*kernels) / times(*densities)
    whole = times(Prob(quantity.of, (*at(*symbols), *known)), *_priors(working, group, known))
    inner = _side_by_side(kernels)
    for v in reversed(group):
        whole, inner = (v.dist.support.total(part, v.symbol) for part in (whole, inner))
    calc = working.calc(quantity, "For the evidence, keep the constants and integrate:")
    calc.propose(whole, rules.SUM_AND_PRODUCT, key=True)
    calc.propose(times(constant, inner), rules.AS_ABOVE, key=True)
    found = tidy(working.scope(), constant * normaliser)
    return conclude(calc, found)
