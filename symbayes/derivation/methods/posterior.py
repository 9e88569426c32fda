"""Distributions: a posterior by Bayes' rule, a marginal, or that of a function of a variable."""

from collections.abc import Callable
from contextlib import suppress
from typing import cast

from symbayes.derivation.methods import several
from symbayes.derivation.methods.integration import formula, with_names
from symbayes.derivation.methods.likelihoods import (
    evidence_for,
    likelihood,
    observing,
    sources,
    stated,
)
from symbayes.derivation.methods.unfolding import by_definition
from symbayes.derivation.methods.working import Calc, Working
from symbayes.derivation.presentation.rearranging import factors, neat, split, times
from symbayes.derivation.recognition import features
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.algebra.writing import plus_first
from symbayes.kernel.rules import called
from symbayes.kernel.shapes.joint import is_category
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import At, Chance, Law, Prob, at, events_in
from symbayes.model.supports import REAL
from symbayes.model.terms import ONE, ZERO, Mul, Relation, Sym, Term, Vec, add
from symbayes.model.variables import Variable
from symbayes.printing import phrases

__all__ = ["NotConjugate", "evidence_for", "law", "likelihood", "sources", "stated"]


class NotConjugate(CannotDerive):
    """`said` names the factor of the likelihood that takes the prior out of its family."""

    def __init__(self, *said: str | Term) -> None:
        super().__init__("".join(map(str, said)) + " `evaluate` still gives its numbers.")
        self.said = said


def law(working: Working, variable: Variable, given: tuple[At, ...]) -> Dist | None:
    """The distribution of a variable given values: as stated, or by Bayes' rule with its steps."""
    if len(working.model.variables) > 2 and evidence_for(working.model, variable, given):
        with suppress(CannotDerive):
            return several.law(working, variable, given, alone)
    return alone(working, variable, given)


def alone(working: Working, variable: Variable, given: tuple[At, ...]) -> Dist | None:
    """The same, with any other unknowns left inside the likelihood and the prior."""
    data = evidence_for(working.model, variable, given)
    if not data:
        return stated(working, variable, given)
    wanted = Law(variable.symbol, given)
    if wanted not in working.laws:
        working.laws[wanted] = _bayes(working, variable, data, wanted)
        working.shown(wanted)
    return working.laws[wanted]


def _bayes(working: Working, variable: Variable, data: tuple[At, ...], wanted: Law) -> Dist:
    var, given = variable.symbol, wanted.given
    earlier = [k for k in working.laws if k.of == var and set(k.given) < set(given)]
    known = earlier[-1].given if earlier else tuple(place for place in given if place not in data)
    data = tuple(place for place in given if place not in known)
    prior = working.laws[earlier[-1]] if earlier else stated(working, variable, known)
    others = at(var, *(place for place in known if not earlier))
    try:
        dist = cast(Dist, working.closed(wanted))
    except CannotDerive as error:
        raise _not_conjugate(working, var, prior, data, others) or error from None
    if not earlier and prior and _is_like_another(working, variable, prior, data, wanted):
        working.calc(wanted, "Likewise, ").step(dist, rules.UNEXPLAINED, relation="~").done(
            ".", inline=True
        )
        return dist
    intro = (
        "Update that posterior with the new data:"
        if earlier and known
        else "Start again from the prior:"
        if Law(var) in working.patterns
        else "By Bayes' rule, the posterior is proportional to the likelihood times the prior:"
    )
    for chance in observing(data, others).walk() if events_in(data) else ():
        if isinstance(chance, Chance) and var not in Vec(chance.event).free:
            by_definition(working, chance, working.closed(chance), "The data include an event:")
            working.shown(chance)
    inner = working
    if dist.support != variable.dist.support:
        inner = working.aside(*dist.support.contains(var))
        intro = (
            intro[:-1],
            ", which is 0 unless ",
            *phrases.stated(dist.support.contains(var)),
            ". There",
        )  # type: ignore[assignment]
    calc = inner.calc(
        Prob(at(var), given), *((intro,) if isinstance(intro, str) else intro), variables=(var,)
    )
    calc.propose(
        observing(data, others) * Prob(at(var), known), rules.BAYES, relation="∝", key=True
    )
    dist = _to_kernel(calc, var, dist, prior, known, lambda: likelihood(inner, data, others))
    if not working.is_new(Law(var)) or wanted not in working.terms:
        calc.done("So ", Relation("~", wanted, dist), ".")
        return dist
    same = prior is not None and prior.family.name == dist.family.name
    conjugate = ". So is the prior, which is therefore conjugate" if same else ""
    family = called(dist, "family")
    calc.done(f"Two proportional densities are equal, so the posterior is in {family}{conjugate}.")
    return dist


def _is_like_another(
    working: Working, variable: Variable, prior: Dist, data: tuple[At, ...], wanted: Law
) -> bool:
    """Whether another variable has been updated with the same families for prior and data."""
    seen = [v for place in data for v in sources(working.model, place.variable)]
    shape = Vec((prior.family.density, *[v.dist.family.density for v in seen]))
    is_first = working.is_new(shape) | (not working.is_new(Vec((shape, variable.symbol))))
    return not is_first and wanted not in working.terms


def _to_kernel(
    calc: Calc,
    var: Sym,
    dist: Dist,
    prior: Dist | None,
    known: tuple[At, ...],
    seen: Callable[[], Term],
) -> Dist:
    """Multiply the likelihood that is `seen` by the prior, and reach the posterior's kernel."""
    working = calc.working
    scope = working.display().binding(var, dist.support.contains(var))
    try:
        before = formula(working, prior, var) if prior else working.closed(Prob(at(var), known))
        kernels = [split(part, var)[1] for part in (seen(), before)]
        product = Mul(tuple(kernels)) if ONE not in kernels else times(*kernels)
        calc.propose(product, rules.DROP_FACTORS(var), relation="∝")
        if dist.support == REAL:
            calc.propose(_quadratic(working, scope, product, var), rules.EXPAND(var), relation="∝")
    except CannotDerive:
        pass
    if prior:
        dist = with_names(working, dist, prior)
    kernel = split(dist.density(var), var)[1]
    kernel = neat(scope, kernel) if scope.space.literal or not dist.free else kernel
    reason = rules.COMPLETE_SQUARE if dist.support == REAL else rules.COLLECT_POWERS
    if dist.support == REAL or not calc.propose(kernel, reason, key=True):
        calc.propose(kernel, reason, relation="∝", key=True)
    calc.step(Density(dist, var), rules.KERNEL(dist, var), relation="∝")
    return dist


def _quadratic(working: Working, scope: Scope, kernel: Term, var: Sym) -> Term | None:
    """A Gaussian kernel as exp(−a x²/2 + b x), with each factor's share of a and b kept apart."""
    logs = [scope.form(f.log(working.model.resolve(factor))) for factor in factors(kernel)[0]]
    lines = [forms.coefficients(log, var) or [] for log in reversed(logs)]
    if not all(2 <= len(line) <= 3 for line in lines):
        return None
    a = plus_first([scope.write(line[2].scaled(-2)) for line in lines if len(line) == 3])
    b = plus_first([scope.write(line[1]) for line in lines if line[1]])
    return f.exp(add(-Mul((ONE / 2, a, var**2)), *([] if b == ZERO else [Mul((b, var))])))


def _not_conjugate(
    working: Working, var: Sym, prior: Dist | None, data: tuple[At, ...], given: tuple[At, ...]
) -> CannotDerive | None:
    """The refusal that names a factor with a function of the variable which the prior lacks."""
    if prior is None or not prior.family.name or is_category(working.model.random[var.name]):
        return None
    scope, own = working.scope(), prior.density(var)
    above, below = factors(split(likelihood(working, data, given), var)[1])
    for factor in (*above, *(1 / factor for factor in below)):
        if _is_foreign(scope, working.model.resolve(factor), prior, var):
            return NotConjugate(
                f"This likelihood is not conjugate to {called(prior, 'prior')}: its factor ",
                factor,
                " does not fit the kernel ",
                split(own, var)[1],
                ".",
            )
    return None


def _is_foreign(scope: Scope, factor: Term, prior: Dist, var: Sym) -> bool:
    """Whether the log of the factor has a function of the variable that no kernel like it has."""
    general = (
        prior.family(*[Sym(f"#{place}") for place in range(len(prior.args))])
        if not prior.family.size
        else prior
    )
    inner = scope.assuming(*general.domain).binding(var, prior.support.contains(var))
    try:
        own, other = (features(inner, inner.form(x), var) for x in (general.density(var), factor))
    except CannotDerive:
        return False
    has_open_sign = any(atom.kind == "abs" for part in other for atom in part.form.atoms)
    return not has_open_sign and not other.keys() <= own.keys()
