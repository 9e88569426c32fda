"""The meaning of each quantity, from the joint density."""

from symbayes.errors import CannotEvaluate
from symbayes.model.arrays import Others, split_entry
from symbayes.model.family import Dist
from symbayes.model.parts import denied
from symbayes.model.quantities import Chance, Law, Prob, Stat
from symbayes.model.terms import Mul, Term
from symbayes.numeric.arithmetic.balls import HALF, INFINITY, UNIT, Q, order
from symbayes.numeric.arithmetic.work import Diverges
from symbayes.numeric.formulas.forms import Form, Lazy, Value, Var, factors, flat, variables
from symbayes.numeric.formulas.operations import (
    add,
    div,
    exp,
    gate,
    log,
    mul,
    power,
    sub,
    substitute,
)
from symbayes.numeric.inputs import parameters_used
from symbayes.numeric.interpreter import Valuation, complement, entrywise, evaluate, meaning
from symbayes.numeric.probability.densities import to_the_edge
from symbayes.numeric.probability.integrability import checked_mean
from symbayes.numeric.probability.joint import Improper, Joint, conditions
from symbayes.numeric.probability.marginals import marginal
from symbayes.numeric.summaries import intervals, quantiles
from symbayes.numeric.summaries.marginal import Marginal
from symbayes.numeric.summaries.modes import mode


@meaning.register
def _prob(term: Prob, scope: Valuation) -> Value:
    given, asked = conditions(term.given, scope), conditions(term.of, scope)
    return density(scope, asked, given)


def up_to_evidence(term: Term, varying: tuple[Term, ...], scope: Valuation) -> Value:
    """A side of ∝. With several unknowns, a density is not divided by evidence that is fixed."""
    has_several = scope.model.is_hierarchical or len(scope.model.random) > 2
    if has_several and isinstance(term, Mul) and any(type(x) is Prob for x in term.factors):
        return mul(*[up_to_evidence(factor, varying, scope) for factor in term.factors])
    if not isinstance(term, Prob) or not has_several:
        return evaluate(term, scope)
    # The entry that varies is not among the others of its array.
    gaps = [Others(*split_entry(one)) for one in varying]
    fixed = [place.value for place in term.given if place.value not in gaps]
    fixed += [place.variable for place in (*term.of, *term.given)]
    used = {*parameters_used(term, scope.model)}.union(*[value.free for value in fixed])
    if any(gap.base in used for gap in gaps):
        return evaluate(term, scope)
    return Joint(scope, [], conditions(term.given, scope), conditions(term.of, scope)).total()


def density(
    scope: Valuation, asked: list[tuple[Term, Value]], given: list[tuple[Term, Value]]
) -> Value:
    """The joint density of what is `asked`, conditional on what is `given`."""
    below = Joint(scope, [variable for variable, _ in asked], given)
    try:
        evidence = below.evidence
    except Improper:
        if not scope.unscaled:
            raise
        evidence = UNIT
    (first, value), rest = asked[0], asked[1:]

    def above(x: Value) -> Value:
        return div(Joint(scope, [], given, [(first, x), *rest]).total(), evidence)

    try:
        shape = below.read(first)
    except CannotEvaluate:
        return above(value)
    return to_the_edge(above, value, shape)


@meaning.register
def _chance(term: Chance, scope: Valuation) -> Value:
    joint = Joint(scope, term.event, conditions(term.given, scope))
    found = joint.mean(mul(*map(joint.read, term.event)))
    if variables(found) or float(found) < 0.999:
        return found
    return 1 - _other_way(term, scope)


@complement.register
def _other_way(term: Chance, scope: Valuation) -> Value:
    joint = Joint(scope, term.event, conditions(term.given, scope))
    holds = [joint.read(relation) for relation in term.event]
    if any(type(joint.read(side)) is tuple for r in term.event for side in (r.left, r.right)):
        return sub(UNIT, joint.mean(mul(*holds)))
    fails = [joint.read(denied(relation)) for relation in term.event]
    return add(*[joint.mean(mul(*holds[:k], fail)) for k, fail in enumerate(fails)])


@meaning.register
def _stat(term: Stat, scope: Valuation) -> Value:
    name, of = term.name, term.args[0]
    if name == "kl":
        return _divergence(*(marginal(arg, term.given, scope) for arg in term.args))
    if name not in ("entropy", "mode", "median", "quantile", "interval", "hdi"):
        return _moment(term, scope)
    law = marginal(of, term.given, scope)
    if name == "entropy":
        return law.total(mul(-UNIT, law.density, _log_where_possible(law, law.height)))
    if name == "mode":
        return mode(law)
    if name == "median":
        return quantiles.quantile(law, HALF)
    summary = {"interval": intervals.interval, "hdi": intervals.highest_density}.get(name)
    level = evaluate(term.args[1], scope)
    return entrywise(lambda mass: (summary or quantiles.quantile)(law, mass), level)


def _moment(term: Stat, scope: Valuation) -> Value:
    name, of = term.name, term.args[0]
    if isinstance(of, Dist | Law):
        law = marginal(of, term.given, scope)
        args = [law.image, *[evaluate(arg, scope) for arg in term.args[1:]]]

        def mean(body: Value) -> Value:
            return entrywise(lambda entry: law.total(mul(entry, law.density)), body)
    else:
        joint = Joint(scope, term.args, conditions(term.given, scope))
        args = [joint.read(arg) for arg in term.args]

        def mean(body: Value) -> Value:
            return entrywise(lambda entry: checked_mean(joint, entry), body)

    def centred(x: Value) -> Value:
        return sub(x, mean(x))

    def central(x: Value, k: int) -> Value:
        return mean(power(centred(x), Q(k)))

    def standard(x: Value, k: int) -> Value:
        return div(central(x, k), power(central(x, 2), Q(k, 2)))

    def pair(x: Value, y: Value) -> Value:
        if type(x) is tuple:
            return tuple(pair(entry, y) for entry in x)
        if type(y) is tuple:
            return tuple(pair(x, entry) for entry in y)
        cov = mean(mul(centred(x), centred(y)))
        return cov if name == "cov" else div(cov, power(mul(central(x, 2), central(y, 2)), HALF))

    summaries = {
        "mean": mean,
        "var": lambda x: central(x, 2),
        "sd": lambda x: power(central(x, 2), HALF),
        "skewness": lambda x: standard(x, 3),
        "kurtosis": lambda x: standard(x, 4),
        "excess_kurtosis": lambda x: sub(standard(x, 4), Q(3)),
    }
    try:
        if name == "mgf":
            return mean(exp(add(*flat(entrywise(mul, *args)))))
        return pair(*args) if name in ("cov", "corr") else entrywise(summaries[name], args[0])
    except Diverges as error:
        reason = str(error).rpartition(": ")[2]
        direction = error.direction if name in ("mean", "var", "sd", "mgf") else 0
        raise Diverges(
            f"the {_NAMES.get(name, name)} does not exist: {reason}", direction
        ) from None


_NAMES = {
    "var": "variance",
    "sd": "standard deviation",
    "cov": "covariance",
    "corr": "correlation",
    "excess_kurtosis": "kurtosis",
    "mgf": "moment generating function",
}


def _divergence(first: Marginal, second: Marginal) -> Value:
    ours, theirs = flat(first.image), flat(second.image)
    are_plain = all(type(x) is Var for x in (*ours, *theirs))
    if not are_plain or [x.whole for x in ours] != [x.whole for x in theirs]:
        raise CannotEvaluate("a divergence needs two laws of the same kind of variable")
    for x, y in zip(ours, theirs, strict=True):
        if order(x.low, y.low) < 0 or order(x.high, y.high) > 0:
            return INFINITY
    places: dict[Form, Value] = dict(zip(theirs, ours, strict=True))
    other = substitute(second.density, places)
    return first.total(
        mul(first.density, sub(_log_where_possible(first, first.density), log(other)))
    )


def _log_where_possible(law: Marginal, height: Value) -> Value:
    """The logarithm, or 0 for a category whose chance is 0, since p log p tends to 0."""
    is_finite = law.regions[0].whole and law.regions[0].high != INFINITY
    is_table = is_finite and any(isinstance(part, Lazy) for part in factors(height)[1])
    return log(add(height, gate(mul(-UNIT, height), closed=True)) if is_table else height)
