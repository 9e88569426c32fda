"""A posterior mean as a weighted average of the prior mean and the estimate from the data."""

from symbayes.derivation.closed_forms import close
from symbayes.derivation.methods.working import Working
from symbayes.errors import CannotDerive, DoesNotExist
from symbayes.kernel import rules
from symbayes.model.family import Family
from symbayes.model.quantities import Law, Stat, at
from symbayes.model.terms import ONE, Idx, Mul, Sum, Sym, Term


def weighted_average(working: Working, asked: Term, quantity: Stat, value: Term) -> Term | None:
    """Add the steps, if the weights do not depend on the data, and give the weighted form."""
    model, subject = working.model, quantity.args[0]
    root = subject.base if isinstance(subject, Idx) else subject
    if not isinstance(root, Sym) or root.name not in model.random or len(quantity.given) != 1:
        return None
    (place,) = quantity.given
    data = model.random.get(place.variable.name) if isinstance(place.variable, Sym) else None
    if (
        data is None
        or place.value != place.variable
        or model.parents(data.symbol.name) != [root.name]
    ):
        return None
    # With a mixture for a prior, or with the data put in, weights can look constant and not be so.
    own = model.random[root.name].dist.family
    if not own.name or (
        model.resolve(data.symbol) != data.symbol and not _keeps(working, root, own, quantity)
    ):
        return None
    statistic: Term = data.symbol
    if data.count:
        i = data.index or working.name("i")
        statistic = Sum(data.symbol[i], i, ONE, data.count)
    elif isinstance(subject, Idx):
        statistic = data.symbol[subject.index]
    try:
        expected = close(working.checker, Stat("mean", (statistic,), at(root))).term
        prior = close(working.checker, Stat("mean", (subject,)))
        # The estimate is the parameter at which the statistic equals its mean.
        scope = working.scope(subject)
        if root in (slope := scope.simplify(expected / subject)).free:
            return None
        if prior.conditions or not scope.holds(slope > 0):
            return None
        estimate = model.resolve(statistic) / slope
        weight = scope.simplify((model.resolve(value) - estimate) / (prior.term - estimate))
    except (CannotDerive, DoesNotExist):
        return None
    if data.symbol in weight.free:
        return None
    shown = [working.abbreviated(x, subject) for x in (weight, prior.term, 1 - weight, estimate)]
    average = Mul((shown[0], shown[1])) + Mul((shown[2], shown[3]))
    calc = working.calc(
        asked,
        "This is a weighted average of the prior mean ",
        shown[1],
        " and the estimate ",
        shown[3],
        " from the data alone:",
    )
    if not calc.propose(average, rules.SPLIT_NUMERATOR, key=True):
        return None
    count = working.abbreviated(weight * slope / (1 - weight), subject)
    calc.done(
        "The weights are in the ratio of ",
        count,
        " to ",
        working.abbreviated(slope),
        ", so the prior counts as ",
        count,
        " observations, and the data outweigh it as they grow.",
    )
    return average


def _keeps(working: Working, parameter: Sym, family: Family, quantity: Stat) -> bool:
    """Whether the posterior was found to be in the prior's family."""
    posterior = working.laws.get(Law(parameter, quantity.given))
    return posterior is not None and posterior.family.name == family.name
