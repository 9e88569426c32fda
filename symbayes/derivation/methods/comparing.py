"""Rival hypotheses: a quantity under one of them, their probabilities, and averages over them."""

from collections.abc import Callable
from dataclasses import replace

from symbayes.derivation.methods.integration import conclude
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.rearranging import times
from symbayes.derivation.presentation.wording import under
from symbayes.kernel import rules
from symbayes.kernel.argument import Chain
from symbayes.model.hypotheses import labels_in
from symbayes.model.parts import factors_of
from symbayes.model.quantities import QUANTITIES, At, Chance, Label, Law, Prob, Stat, at, by_means
from symbayes.model.terms import ONE, ZERO, Add, Div, Mul, Term, add

Value = Callable[[Working, Term], Term]


def is_about_rivals(working: Working, quantity: Term) -> bool:
    model = working.model
    if not model.hypotheses or not isinstance(quantity, QUANTITIES):
        return False
    if working.hypothesis is not None:
        return False
    return quantity.has(Label) or not isinstance(model.resolve(quantity), type(quantity))


def derived(working: Working, quantity: Term, value: Value) -> Term:
    """The closed form, where `value` derives a quantity in a model with no rivals."""
    assert isinstance(quantity, QUANTITIES)
    if labels := labels_in(quantity.given):
        return _under(working, quantity, labels[0], value)
    defined, opening, reason = _through_rivals(working, quantity)
    filled = working.with_values(defined, value)
    calc = working.calc(quantity, opening)
    calc.propose(defined, reason, key=True)
    calc.propose(filled, rules.SUBSTITUTE)
    if isinstance(filled, Add):  # Under a point null, a term may be 0.
        calc.propose(add(*[x for x in filled.terms if ZERO not in factors_of(x)]), rules.SIMPLIFY)
    closed = working.closed(quantity)
    if reason == rules.BAYES and isinstance(filled, Div):
        return calc.step(_by_odds(working, filled), rules.DIVIDE_THROUGH).done()
    return conclude(calc, closed, keeping=True)


def odds(working: Working, asked: Term, ratio: Term, value: Value) -> Term | None:
    """Posterior odds are prior odds times the Bayes factor. Of events, the odds come first."""
    rivals = {one.label: one for one in working.model.hypotheses}
    are_events = all(one.chance.has(Chance) for one in rivals.values())
    if working.hypothesis is not None or not (found := _compared(ratio, before_bar=not are_events)):
        return None
    labels, seen = found
    pair = [at(label) for label in labels]
    working.closed(asked)
    if are_events:
        after, before = (Prob(pair[0], given) / Prob(pair[1], given) for given in (seen, ()))
        defined: Term = after / before
        filled = working.with_values(defined, value)
        lead = "The Bayes factor is the posterior odds over the prior odds:"
    else:
        before = rivals[labels[0]].chance / rivals[labels[1]].chance
        factor = Prob(seen, pair[0]) / Prob(seen, pair[1])
        working.with_values(factor, value)
        defined = Mul((before, factor))
        filled = times(working.abbreviated(before), working.closed(factor))
        lead = "The posterior odds are the prior odds times the Bayes factor:"
    calc = working.calc(asked, lead)
    calc.propose(defined, rules.BAYES_ON_PLATES, key=True) or calc.attempt(defined)
    return calc.step(filled, rules.SUBSTITUTE).done()


def _compared(ratio: Term, *, before_bar: bool) -> tuple[list[Label], tuple[At, ...]] | None:
    """The hypotheses and the data of P(H₁ | y)/P(H₀ | y), or else of p(y | H₁)/p(y | H₀)."""
    sides = [x for x in ratio.children() if isinstance(x, Prob)] if isinstance(ratio, Div) else []
    halves = [(x.of, x.given) if before_bar else (x.given, x.of) for x in sides]
    labels = [label for own, _ in halves if len(own) == 1 for label in labels_in(own)]
    is_ratio = len(labels) == 2 and halves[0][1] == halves[1][1] != ()
    return (labels, halves[0][1]) if is_ratio else None


def _by_odds(working: Working, share: Div) -> Term:
    """1/(1 + odds against), for one term over the sum of them all."""
    others = list(share.bottom.children())
    others.remove(share.top)
    odds = [working.abbreviated(other / share.top) for other in others]
    found = 1 / add(ONE, *odds)
    return found if found.free else working.abbreviated(found)


def _under(working: Working, quantity: Term, label: Label, value: Value) -> Term:
    if quantity not in working.values:
        inner, start = working.under(label, quantity), len(working.blocks)
        working.values[quantity] = value(inner, quantity)
        working.require(*inner.conditions)
        rival = next(one for one in working.model.hypotheses if one.label == label)
        if isinstance(first := (*working.blocks[start:], None)[0], Chain):
            words = ("Under ", label, ", ", *under(working.model, rival), ". ")
            working.blocks[start] = replace(first, intro=(*words, *first.intro))
        if not isinstance(quantity, Law):
            working.closed(quantity)
            working.shown(quantity)
    return working.values[quantity]


def _through_rivals(working: Working, quantity: Term) -> tuple[Term, str, rules.Reason]:
    """The quantity through those under each hypothesis, with the words for that step."""
    assert isinstance(quantity, QUANTITIES)
    rivals, given = working.model.hypotheses, quantity.given
    if isinstance(quantity, Prob) and (asked := labels_in(quantity.of)):
        own = next(one for one in rivals if one.label == asked[0])
        if rest := tuple([place for place in quantity.of if place.variable != own.label]):
            whole = Prob(at(own.label), given) * Prob(rest, (*given, *at(own.label)))
            return whole, "By the product rule,", rules.DEFINITION
        if all(one.events for one in rivals) and own.chance.has(Chance):
            return Chance(own.events, given), "The hypothesis is an event:", rules.DEFINITION
        if not given:
            return own.chance, "The model gives this directly:", rules.MODEL
        joints = [times(one.chance, Prob(given, at(one.label))) for one in rivals]
        return joints[rivals.index(own)] / add(*joints), "By Bayes' rule,", rules.BAYES
    if isinstance(quantity, Stat) and (defined := by_means(quantity)) is not None:
        return defined, "Put these together:", rules.DEFINITION
    terms = [
        times(
            Prob(at(one.label), given) if given else one.chance,
            replace(quantity, given=(*given, *at(one.label))),
        )
        for one in rivals
    ]
    return add(*terms), "Average over the hypotheses:", rules.TOTAL_PROBABILITY
