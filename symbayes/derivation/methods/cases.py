"""Quantities that are best found through others: by a label's two cases, or by holding a variable.

The parts are derived and put in, and the result keeps the structure that this gives it.
"""

from contextlib import suppress
from dataclasses import replace

from symbayes.derivation.methods import independent, posterior
from symbayes.derivation.methods.comparing import Value
from symbayes.derivation.methods.conditionals import Draw, conditional
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.counting import Counts
from symbayes.derivation.presentation.rearranging import times
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.kernel.algebra import holds
from symbayes.model.arrays import split_entry
from symbayes.model.families import BERNOULLI
from symbayes.model.family import Density, Dist
from symbayes.model.model import Model
from symbayes.model.quantities import At, Chance, Law, Prob, Stat
from symbayes.model.supports import Interval
from symbayes.model.terms import ONE, ZERO, Add, Div, Neg, Relation, Sym, Term, Vec
from symbayes.model.variables import Variable


def derived(working: Working, quantity: Term, value: Value) -> Term | None:
    """The closed form, if one of these routes fits. `value` derives any other quantity."""
    if isinstance(quantity, Chance):
        return _comparison(working, quantity)
    if isinstance(quantity, Prob) or (isinstance(quantity, Stat) and quantity.name == "mean"):
        coin = _hidden_coin(working, quantity)
        return _by_cases(working, quantity, coin.symbol, value) if coin else None
    return None


def _hidden_coin(working: Working, quantity: Prob | Stat) -> Variable | None:
    """The one Bernoulli label that is not given, and whose value others' distributions use."""
    model, known = working.model, {place.variable for place in quantity.given}
    asked = [place.variable for place in quantity.of] if isinstance(quantity, Prob) else []
    about = posterior.sources(model, Vec(tuple(asked or quantity.children()[:1])))
    coins = [
        v
        for v in model.ancestry([one.symbol.name for one in about])
        if v.dist.family == BERNOULLI and not v.count and model.children[v.symbol.name]
        if v.symbol not in known and not model.parents(v.symbol.name)
    ]
    if len(coins) != 1 or model.hypotheses or model.is_hierarchical:
        return None
    if coins[0] not in about:
        return coins[0]
    is_case = isinstance(quantity, Prob) and [x.value for x in quantity.of] in ([ZERO], [ONE])
    return coins[0] if is_case and quantity.given else None


def _by_cases(working: Working, quantity: Prob | Stat, coin: Sym, value: Value) -> Term:
    if quantity in working.values:
        return working.values[quantity]
    working.closed(quantity)
    given, chance = quantity.given, working.model.random[coin.name].dist.args[0]
    cases, weights = [At(coin, ONE), At(coin, ZERO)], [chance, 1 - chance]
    if isinstance(quantity, Prob) and quantity.of[0] in cases:
        joints = [w * Prob(given, (case,)) for w, case in zip(weights, cases, strict=True)]
        defined = joints[cases.index(quantity.of[0])] / (joints[0] + joints[1])
        filled = working.with_values(defined, value)
        calc, reason = working.calc(quantity, "By Bayes' rule,"), rules.BAYES_ON_PLATES
    else:
        parts = [replace(quantity, given=(case, *given)) for case in cases]
        values = [working.with_values(part, value) for part in parts]
        chances = [Prob((case,), given) for case in cases] if given else weights
        if given:
            name = working.name("wstar", "vstar")
            working.define({name: working.with_values(chances[0], value)})
            weights = [name, 1 - name]
        defined = chances[0] * parts[0] + chances[1] * parts[1]
        filled = times(weights[0], values[0]) + times(weights[1], values[1])
        calc = working.calc(quantity, "Average over ", coin, ":")
        reason = rules.TOTAL_MOMENT if isinstance(quantity, Stat) else rules.AVERAGE_OVER_PARENT
    calc.propose(defined, reason, key=True)
    reason = (
        rules.SUBSTITUTE_MOMENTS if isinstance(quantity, Stat) else rules.SUBSTITUTE_PREDICTIVES
    )
    working.values[quantity] = calc.step(filled, reason).done()
    return working.values[quantity]


def as_comparison(quantity: Chance, model: Model) -> Relation | None:
    """An event that compares two variables, in the form that is easiest to derive.

    That is A − B > 0 if both are Normal, since so is their difference, and else A > B.
    """
    (event, *more), left = quantity.event, model.expand(quantity.event[0].left)
    match left, event.right:
        case Add((one, Neg(other))), right if right == ZERO:
            pass
        case Div(one, other), right if right == ONE and holds(other > 0, model):
            pass
        case one, other:
            pass
    sides = [model.random.get(getattr(split_entry(x)[0], "name", "")) for x in (one, other)]
    if more or not all(sides):
        return None
    if all(v and v.dist.family.name == "N" and not v.count for v in sides):
        return Relation(event.op, one - other, ZERO)
    return Relation(event.op, one, other)


def _comparison(working: Working, quantity: Chance) -> Term | None:
    """P(A > B | y) for two variables that are independent given the data."""
    (event, *more), given = quantity.event, quantity.given
    one, other = (Draw.of(working, x) for x in (event.left, event.right))
    if more or not one or not other or (one.term, other.term) != (event.left, event.right):
        return None
    if not isinstance(support := other.dist.support, Interval):
        return None
    written = len(working.blocks)
    with suppress(CannotDerive):
        (seen, _), (own, dist) = _apart(working, [one, other], given)
        t = working.name("t", "u", "s")
        tail = Chance((replace(event, right=t),), seen)
        inner = working.aside(*support.contains(t))
        calc = working.calc(quantity, "Hold ", other.term, " at ", t, ", and average over that:")
        held = support.total(tail * Prob((At(other.term, t),), own), t)
        calc.propose(held, rules.TOTAL_PROBABILITY, key=True) or calc.attempt(held)
        if dist and calc.attempt(support.total(inner.closed(tail) * Density(dist, t), t)):
            with suppress(CannotDerive):
                calc.step(working.closed(quantity))
            return calc.step(calc.end).done()
    del working.blocks[written:]
    return None


def _apart(
    working: Working, draws: list[Draw], given: tuple[At, ...]
) -> list[tuple[tuple[At, ...], Dist | None]]:
    """For each of two independent draws, the data that matter to it and its distribution."""
    if not any(draw.indices for draw in draws):
        if not independent.are_apart(working, [draw.term for draw in draws], given):
            raise CannotDerive("the two variables are not independent")
        own = [independent.given_what_matters(working, Law(x.term, given)).given for x in draws]
        pairs = zip(draws, own, strict=True)
        return [(seen, posterior.law(working, x.variable, seen)) for x, seen in pairs]
    counts, intros = Counts(working.model, dict(working.names)), ("By Bayes' rule,", "Likewise,")
    laws = [conditional(working, counts, x, given, y) for x, y in zip(draws, intros, strict=True)]
    return [(given, law.right if isinstance(law.right, Dist) else None) for law in laws]
