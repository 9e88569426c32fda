"""Densities and probabilities: evidence, predictives, marginals and posteriors as formulas."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from symbayes.derivation.methods import independent, posterior, several
from symbayes.derivation.methods.expectation import any_index
from symbayes.derivation.methods.integration import conclude, formula, integrate
from symbayes.derivation.methods.unfolding import by_definition, unfold
from symbayes.derivation.methods.working import Calc, Working
from symbayes.derivation.presentation.rearranging import size, split, times
from symbayes.derivation.presentation.tidying import tidy
from symbayes.derivation.presentation.wording import convention_of
from symbayes.derivation.recognition import recognise
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.kernel.shapes.joint import is_category
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.functions import sum_of
from symbayes.model.quantities import At, Label, Law, Prob, Stat, at, events_in
from symbayes.model.substitution import entry, substitute
from symbayes.model.supports import UNIT, Simplex
from symbayes.model.terms import (
    ONE,
    Add,
    Idx,
    Prod,
    Relation,
    Seq,
    SimplexIntegral,
    Sum,
    Sym,
    Term,
    add,
)
from symbayes.model.variables import Variable
from symbayes.printing.phrases import listed, stated


def density(working: Working, quantity: Prob) -> Term:
    """Derive a density or mass, unless it has been, and give its closed form."""
    if quantity not in working.values:
        new = working.is_new(any_index(quantity)) or quantity in working.terms
        working.values[quantity] = _density(working, quantity) if new else working.closed(quantity)
        working.shown(quantity)
    return working.values[quantity]


def _density(working: Working, quantity: Prob) -> Term:
    model, given = working.model, quantity.given
    names = [place.variable.name for place in quantity.of if isinstance(place.variable, Sym)]
    subjects = [model.random[name] for name in names if name in model.random]
    if len(subjects) < len(quantity.of):
        return by_definition(working, quantity, working.closed(quantity))
    if any(posterior.evidence_for(model, subject, given) for subject in subjects):
        return _posterior_density(working, quantity, subjects)
    known = {place.variable for place in (*quantity.of, *given)}
    parents = [name for subject in subjects for name in model.parents(subject.symbol.name)]
    hidden = [model.random[name] for name in dict.fromkeys(parents) if Sym(name) not in known]
    value = working.closed(quantity)
    if len(hidden) > 1 and (found := _of_several(working, quantity, subjects)):
        return found
    if not hidden:
        calc = working.calc(quantity, "The model gives this directly:")
        dists = [posterior.stated(working, v, (*given, *quantity.of)) for v in subjects]
        pairs = zip(subjects, dists, quantity.of, strict=True)
        named = [Density(d, p.value) for v, d, p in pairs if d and d.family.name and not v.count]
        calc.propose(times(*named) if len(named) == len(dists) else None, rules.MODEL)
        calc.propose(posterior.likelihood(working, quantity.of, given), rules.WRITE_OUT, key=True)
        return calc.done() if calc.steps and not working.hypothesis else conclude(calc, value)
    try:
        dist = posterior.law(working, hidden[0], given) if len(hidden) == 1 else None
    except CannotDerive:
        dist = None
    if dist is None or hidden[0].count:
        return by_definition(working, quantity, value)
    return _averaged(working, quantity, hidden[0], dist, value)


def _of_several(working: Working, quantity: Prob, subjects: list[Variable]) -> Term | None:
    """The evidence, or a predictive density, in a model with several unknowns."""
    (place, *more), given = quantity.of, quantity.given
    if more and (parts := independent.in_factors(working, quantity)):
        filled = working.with_values(parts, lambda inner, part: density(inner, cast(Prob, part)))
        calc = working.calc(quantity, "The groups are independent:")
        if calc.propose(parts, rules.FACTORISE, key=True):
            return calc.step(filled, rules.SUBSTITUTE).done()
    with suppress(CannotDerive):
        if (
            not more
            and not subjects[0].size
            and (dist := several.law(working, subjects[0], given, posterior.alone))
        ):
            calc = working.calc(quantity, "Its density is")
            return calc.step(
                formula(working, dist, place.value), rules.DENSITY(dist, place.value)
            ).done()
    parents = [Sym(name) for v in subjects for name in working.model.parents(v.symbol.name)]
    group = several.unknowns(working, parents, (*quantity.of, *given))
    if len(group) > 1 and all(p.variable == p.value for p in quantity.of):
        with suppress(CannotDerive):
            return several.evidence(working, quantity, group)
    return None


def _averaged(working: Working, quantity: Prob, hidden: Variable, dist: Dist, value: Term) -> Term:
    """p(y) = ∫ p(y | θ) p(θ) dθ, with the posterior for p(θ) if there are data."""
    var, given = hidden.symbol, quantity.given
    data = posterior.evidence_for(working.model, hidden, given)
    place = At(var, working.name("k", "l") if is_category(hidden) else var)
    rest = (place, *(other for other in given if other not in data))
    weight = posterior.likelihood(working, quantity.of, rest)
    marginal = None
    is_entry = isinstance(weight, Idx) and weight.base == var and not dist.has(Sum)
    if is_entry and isinstance(dist.support, Simplex):
        marginal = distribution(working, Law(weight, given))
    over = "posterior" if data else "prior"
    calc = working.calc(quantity, f"Average the likelihood over the {over}:")
    var = cast(Sym, place.value)
    averaged = dist.support.total(Prob(quantity.of, rest) * Prob((place,), given), var)
    calc.propose(averaged, rules.SUM_AND_PRODUCT, key=True)
    if marginal is None:
        integrate(calc, weight, dist, var, rules.WRITE_DENSITIES)
        return conclude(calc, value)
    t = working.name("t", "u")
    mean = Stat("mean", (weight,), given)
    calc.propose(UNIT.total(t * Density(marginal, t), t), rules.MARGINALISE(mean, weight), key=True)
    calc.propose(mean, rules.MARGINAL_MEAN, key=True)
    a, b = marginal.args
    calc.propose(f.beta(a + 1, b) / f.beta(a, b), rules.BETA_INTEGRAL)
    working.values[mean] = value
    return conclude(calc, value)


def _posterior_density(working: Working, quantity: Prob, subjects: list[Variable]) -> Term:
    (place, *more), given = quantity.of, quantity.given
    try:
        dist = None if more else posterior.law(working, subjects[0], given)
    except CannotDerive as error:
        try:
            value = working.closed(quantity)
        except CannotDerive:
            raise error from None
        if isinstance(error, posterior.NotConjugate):
            working.say(*error.said)
        return _with_evidence(working, quantity, subjects[0], value)
    if dist is None:
        return _joint_density(working, quantity)
    working.closed(quantity)
    calc = working.calc(quantity, "Its density is")
    calc.step(formula(working, dist, place.value), rules.DENSITY(dist, place.value))
    return calc.done()


def joint_laws(working: Working, subjects: Sequence[Term], given: tuple[At, ...]) -> list[Relation]:
    """The laws that a joint distribution is the product of: a marginal, and then conditionals."""
    group = several.unknowns(working, subjects, given)
    if (
        {v.symbol for v in group} == set(subjects)
        and all(posterior.evidence_for(working.model, v, given) for v in group)
        and not independent.are_apart(working, subjects, given)
    ):
        return several.factorised(working, group, given)
    order = [v.symbol for v in working.model.variables if v.symbol in subjects]
    if len(order) < len(subjects):
        raise CannotDerive("a joint distribution is found only of the model's own variables")
    laws = [
        independent.given_what_matters(working, Law(x, (*at(*order[:n]), *given)))
        for n, x in enumerate(order)
    ]
    return [
        Relation(
            "~",
            law,
            posterior.law(working, working.model.random[x.name], law.given)
            or distribution(working, law),
        )
        for law, x in zip(laws, order, strict=True)
    ]


def _joint_density(working: Working, quantity: Prob) -> Term:
    value = working.closed(quantity)
    with suppress(CannotDerive):
        if all(place.variable == place.value for place in quantity.of):
            laws = joint_laws(working, [place.variable for place in quantity.of], quantity.given)
            return several.joint_density(working, laws)
    return by_definition(working, quantity, value)


def _with_evidence(working: Working, quantity: Prob, subject: Variable, value: Term) -> Term:
    """Bayes' rule in full, for a posterior that is of no named family."""
    data = posterior.evidence_for(working.model, subject, quantity.given)
    known = tuple(place for place in quantity.given if place not in data)
    prior = posterior.stated(working, subject, known)
    (place,) = quantity.of
    seen = posterior.likelihood(working, data, (place, *known))
    whole = prior and place.value == subject.symbol
    mixed = prior and whole and _mixture(working, prior, subject.symbol, data, known)
    if events_in(data):
        return by_definition(working, quantity, value)
    evidence = ONE if mixed else density(working, Prob(data, known))
    calc = working.calc(quantity, *(mixed[1] if mixed else ("By Bayes' rule,",)))
    calc.propose(
        Prob(data, (place, *known)) * Prob((place,), known) / Prob(data, known),
        rules.BAYES,
        key=True,
    )
    if mixed:
        return calc.step(mixed[0], rules.UPDATE_COMPONENTS).done()
    if prior:
        calc.propose(
            times(seen, formula(working, prior, place.value)) / evidence, rules.SUBSTITUTE_DENSITIES
        )
    return conclude(calc, value)


def _mixture(
    working: Working, prior: Dist, var: Sym, data: tuple[At, ...], known: tuple[At, ...]
) -> tuple[Term, tuple[str | Term, ...]] | None:
    """The posterior of a mixture of named priors, which mixes their posteriors."""
    whole, components = prior.density(var), []
    for part in whole.terms if isinstance(whole, Add) else ():
        weight, component = split(part, var)
        if not isinstance(component, Density):
            return None
        variables = [
            replace(v, dist=component.dist) if v.symbol == var else v
            for v in working.model.variables
        ]
        own = Working(replace(working.model, variables=tuple(variables)))
        components.append(
            (weight, own.closed(Prob(data, known)), own.closed(Law(var, (*known, *data))))
        )
    if not components:
        return None
    names = [working.name(f"m_{n}", f"e_{n}") for n in range(1, len(components) + 1)]
    evidences = {name: own[1] for name, own in zip(names, components, strict=True)}
    working.define(evidences)
    weights = [times(weight, name) for name, (weight, _, _) in zip(names, components, strict=True)]
    pairs = zip(weights, components, strict=True)
    mixture = add(
        *[w / add(*weights) * Density(cast(Dist, dist), var) for w, (_, _, dist) in pairs]
    )
    return mixture, (
        "Each component is updated as usual. Its weight is multiplied by the probability that it",
        " alone gives to the data, ",
        "which is ",
        *listed([(name,) for name in names]),
        " in turn",
        ":",
    )


def distribution(working: Working, wanted: Law) -> Dist:
    """Derive a distribution, and name it."""
    if wanted in working.laws:
        return working.laws[wanted]
    model, subject, given = working.model, wanted.of, wanted.given
    variable = model.random.get(subject.name) if isinstance(subject, Sym) else None
    if variable and posterior.evidence_for(model, variable, given):
        return cast(Dist, posterior.law(working, variable, given))
    if variable and len(several.unknowns(working, [subject], given)) > 1 + (not given):
        with suppress(CannotDerive):
            if dist := several.law(working, variable, given, posterior.alone):
                return dist
    source = None if variable else _known_source(working, wanted)
    dist = working.laws[wanted] = cast(Dist, working.closed(wanted))
    plain = variable or isinstance(subject, Idx)
    point = subject if plain else working.name("u", "t", "v")
    inner = working if plain else working.aside(*dist.support.contains(point))
    quantity = Prob((At(subject, point),), given)
    calc = _marginal(working, quantity, subject) if isinstance(subject, Idx) else None
    if variable and posterior.stated(working, variable, given) is None:
        value = density(working, quantity)
        if not value.free.isdisjoint(working.names):
            scope = working.display()
            named = recognise(
                scope, model.resolve(value), variable.symbol, dist.support, [dist.family]
            )
            dist = working.laws[wanted] = min(
                dist, cast(Dist, tidy(scope, named or dist)), key=size
            )
        calc = working.resume(quantity)
    elif calc is None:
        values = () if plain else stated(dist.support.contains(point))
        lead = "Where " if isinstance(dist.support, Simplex) else "For "
        opening = (lead, *values, ", the density is") if values else ("The density is",)
        calc = inner.calc(quantity, *opening)
        unfold(calc, formulas=source is None)
        if source is None:
            calc.attempt(inner.closed(quantity))
    calc.step(Density(dist, point), rules.DENSITY(dist, point)).done(*convention_of(dist, model))
    working.shown(wanted)
    return dist


def _known_source(working: Working, wanted: Law) -> Dist | None:
    """The posterior of the one unknown that a function is of, if it has a name."""
    hidden = independent.hidden_in(working, wanted.of, wanted.given)
    variable = working.model.random[cast(Sym, hidden[0]).name] if len(hidden) == 1 else None
    if (
        variable
        and not variable.size
        and posterior.evidence_for(working.model, variable, wanted.given)
    ):
        with suppress(CannotDerive):
            return posterior.law(working, variable, wanted.given)
    return None


def _marginal(working: Working, quantity: Prob, subject: Idx) -> Calc | None:
    """Integrate a density on the simplex over all its entries but one."""
    (variable,) = posterior.sources(working.model, subject.base)
    dist = posterior.law(working, variable, quantity.given)
    if dist is None or not isinstance(dist.support, Simplex):
        return None
    var, j, count = variable.symbol, subject.index, dist.support.size
    calc = working.calc(
        quantity, "Integrate out the other entries, which add up to ", 1 - subject, ":"
    )
    constant, kernel = split(formula(working, dist, var), var)
    calc.propose(
        SimplexIntegral(Prob(at(var), quantity.given), var, count, (j,)), rules.SUM_RULE, key=True
    )
    if isinstance(kernel, Prod) and isinstance(shapes := dist.args[-1], Seq):
        own, k = substitute(kernel.body, {kernel.var: j}), kernel.var
        k = working.name("l", "m", avoid=[j]) if k in j.free else k
        others = replace(kernel, body=substitute(kernel.body, {kernel.var: k}), var=k, skip=(j,))
        calc.propose(
            times(constant, own, SimplexIntegral(others, var, count, (j,))), rules.WRITE_DENSITY
        )
        rest = working.abbreviated(sum_of(shapes) - entry(shapes, j))
        normaliser = replace(others, body=f.gamma(entry(shapes, k))) / f.gamma(rest)
        scaled = times(constant, own, (1 - subject) ** Add((rest, -ONE)), normaliser)
        calc.propose(scaled, rules.SCALED_DIRICHLET, key=True)
    return calc


def named_predictive(working: Working, quantity: Term) -> list[Relation]:
    """The family of a predictive distribution whose density was asked for, if it has one."""
    if not isinstance(quantity, Prob) or len(quantity.of) > 1 or not quantity.given:
        return []
    (place,), given, model = quantity.of, quantity.given, working.model
    variable = model.random.get(place.variable.name) if isinstance(place.variable, Sym) else None
    if variable is None or variable.count or is_category(variable) or quantity.has(Label):
        return []
    parents = [model.random[name] for name in model.parents(variable.symbol.name)]
    is_updated = any(posterior.evidence_for(model, parent, given) for parent in parents)
    if (
        not is_updated
        or posterior.evidence_for(model, variable, given)
        or posterior.stated(working, variable, given)
    ):
        return []
    wanted, inner = Law(variable.symbol, given), working.aside()
    with suppress(CannotDerive):
        dist = working.laws.get(wanted) or cast(Dist, inner.closed(wanted))
        if wanted not in working.laws and not inner.conditions:
            calc = working.resume(quantity)
            calc.propose(Density(dist, place.value), rules.DENSITY(dist, place.value), key=True)
            calc.done(*convention_of(dist, model))
        return [] if inner.conditions else [Relation("~", wanted, dist)]
    return []
