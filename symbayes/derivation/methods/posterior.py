"""Distributions: a posterior by Bayes' rule, a marginal, or that of a function of a variable."""

from collections.abc import Callable
from typing import cast

from symbayes.derivation.methods.integration import formula, with_names
from symbayes.derivation.methods.working import Calc, Working
from symbayes.derivation.presentation.rearranging import factors, neat, split, times
from symbayes.derivation.recognition import recognise
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.algebra.writing import plus_first
from symbayes.kernel.rules import called
from symbayes.kernel.shapes.joint import is_category
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.model import Model, Variable
from symbayes.model.quantities import At, Law, Prob, at, randoms
from symbayes.model.substitution import entry, substitute
from symbayes.model.supports import REAL
from symbayes.model.terms import ONE, ZERO, Mul, Prod, Relation, Sym, Term, add


class NotConjugate(CannotDerive):
    """`said` names the factor of the likelihood that takes the prior out of its family."""

    def __init__(self, *said: str | Term) -> None:
        super().__init__("".join(map(str, said)) + " `evaluate` still gives its numbers.")
        self.said = said


def sources(model: Model, term: Term) -> list[Variable]:
    """The random variables that a term, taken as random, is a function of."""
    marked = cast(Law, model.resolve(Law(term))).of
    return [model.random[found.name] for found in randoms(marked)]


def evidence_for(model: Model, variable: Variable, given: tuple[At, ...]) -> tuple[At, ...]:
    """The given values that depend on the variable."""

    def depends(place: At) -> bool:
        names = [source.symbol.name for source in sources(model, place.variable)]
        return variable in model.ancestry(names)

    return tuple(filter(depends, given))


def stated(working: Working, variable: Variable, given: tuple[At, ...]) -> Dist | None:
    """The variable's own distribution, if all its parents are given."""
    values = {place.variable: working.model.resolve(place.value) for place in given}
    parents = [Sym(name) for name in working.model.parents(variable.symbol.name)]
    if not all(parent in values for parent in parents):
        return None
    return cast(Dist, substitute(variable.dist, {parent: values[parent] for parent in parents}))


def likelihood(working: Working, data: tuple[At, ...], given: tuple[At, ...]) -> Term:
    """p(data | given) as the product of the densities that the model states, or else derived."""
    model, found = working.model, []
    for place in data:
        variable = (
            model.random.get(place.variable.name) if isinstance(place.variable, Sym) else None
        )
        dist = stated(working, variable, (*given, *data)) if variable else None
        if variable is None or dist is None:
            return working.closed(Prob(data, given))
        value = model.resolve(place.value)
        if variable.count:
            i = variable.index or working.name("i")
            found.append(
                neat(working.scope(), Prod(dist.density(entry(value, i)), i, ONE, variable.count))
            )
        else:
            found.append(formula(working, dist, value))
    return times(*found)


def law(working: Working, variable: Variable, given: tuple[At, ...]) -> Dist | None:
    """The distribution of a variable given values: as stated, or by Bayes' rule with its steps."""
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
    intro = (
        "Update that posterior with the new data:"
        if earlier and known
        else "Start again from the prior:"
        if Law(var) in working.patterns
        else "By Bayes' rule, the posterior is proportional to the likelihood times the prior:"
    )
    calc = working.calc(Prob(at(var), given), intro, variables=(var,))
    calc.propose(Prob(data, others) * Prob(at(var), known), rules.BAYES, relation="∝", key=True)
    dist = _to_kernel(calc, var, dist, prior, known, lambda: likelihood(working, data, others))
    if not working.is_new(Law(var)) or wanted not in working.terms:
        calc.done("So ", Relation("~", wanted, dist), ".")
        return dist
    same = prior is not None and prior.family.name == dist.family.name
    conjugate = ". So is the prior, which is therefore conjugate" if same else ""
    family = called(dist, "family")
    calc.done(f"Two proportional densities are equal, so the posterior is in {family}{conjugate}.")
    return dist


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
    if prior is None or not prior.family.name or is_category(working.model.random[var.name]):
        return None
    scope, own = working.scope(), prior.density(var)
    above, below = factors(split(likelihood(working, data, given), var)[1])
    for factor in (*above, *(1 / factor for factor in below)):
        if recognise(scope, working.model.resolve(own * factor), var, prior.support) is None:
            return NotConjugate(
                f"This likelihood is not conjugate to {called(prior, 'prior')}: its factor ",
                factor,
                " does not fit the kernel ",
                split(own, var)[1],
                ".",
            )
    return None
