"""Questions about a hierarchy of plates: which method each takes."""

from __future__ import annotations

from contextlib import suppress

from symbayes.derivation.methods import collapsing, conditionals, independent, labels, moments
from symbayes.derivation.methods.conditionals import Draw
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.counting import Counts
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.model import functions as f
from symbayes.model.arrays import Others, entries_in
from symbayes.model.parts import summands
from symbayes.model.quantities import At, Law, Prob, Stat, at, events_in, mean, stat
from symbayes.model.substitution import fresh
from symbayes.model.supports import Integers
from symbayes.model.terms import INF, Add, Neg, Relation, Sum, Sym, Term, Vec, Whole, add, equals
from symbayes.model.variables import Variable

_KEEP = "By Bayes' rule, the density is proportional to the joint density of all the variables:"


def results(working: Working, quantity: Term) -> list[Relation] | None:
    """The results for a quantity of a hierarchy, or None if the usual methods are to be used."""
    if not isinstance(quantity, Law | Prob | Stat):
        return None
    if isinstance(quantity, Stat) and (product := moments.of_product(working, quantity)):
        return [product]
    if not (working.model.is_hierarchical or quantity.has(Others)) or events_in(quantity.given):
        return None
    counts = Counts(working.model, dict(working.names))
    if isinstance(quantity, Stat) and (linear := _by_linearity(working, quantity)):
        return [linear]
    if isinstance(quantity, Stat):
        draw = _only_draw(working, quantity)
        found = draw and _has_evidence(working, [draw.term], quantity.given)
        return [moments.statistic(working, counts, draw, quantity)] if draw and found else None
    if isinstance(quantity, Prob):
        places = quantity.of
        if not _has_evidence(working, [place.variable for place in places], quantity.given):
            return collapsing.marginal(working, counts, quantity)
    else:
        places = at(*quantity.of.items) if isinstance(quantity.of, Vec) else at(quantity.of)
    if len(places) > 1:
        is_plain = all(p.variable == p.value and isinstance(p.value, Sym) for p in places)
        density = Prob(places, quantity.given)
        return [conditionals.kernel_of(working, density, _KEEP)] if is_plain else None
    return _of_one(working, counts, places[0], quantity)


def _by_linearity(working: Working, quantity: Stat) -> Relation | None:
    """The posterior mean or spread of a sum or a difference of draws, from that of each."""
    body, given = quantity.args[0], quantity.given
    if quantity.name not in ("mean", "var", "sd") or not given or not isinstance(body, Add | Sum):
        return None
    if isinstance(body, Sum) and quantity.name != "mean":
        return None
    if quantity.name == "mean":
        parts = independent.by_terms(working, quantity)
        parts = body.over(mean(body.body, *given)) if isinstance(body, Sum) else parts
        lead, reason = "The mean of a sum is the sum of the means:", rules.LINEARITY
    else:
        draws = [x.arg if isinstance(x, Neg) else x for x in summands(body)]
        parts = add(*[stat("var", x, given=given) for x in draws])
        parts = f.sqrt(parts) if quantity.name == "sd" else parts
        lead, reason = "The draws are independent, so their variances add:", rules.INDEPENDENT_DRAWS

    def of_draw(inner: Working, part: Term) -> Term:
        if not (found := results(inner, part)):
            raise CannotDerive(f"{part} is not about one draw")
        return found[0].right

    written = len(working.blocks)
    with suppress(CannotDerive):
        filled = working.with_values(parts or quantity, of_draw)
        calc = working.calc(quantity, lead)
        if calc.propose(parts, reason, key=True) or quantity.name == "mean":
            return equals(quantity, calc.step(filled, rules.SUBSTITUTE_MOMENTS).done())
    del working.blocks[written:]
    return None


def _of_one(
    working: Working, counts: Counts, place: At, quantity: Law | Prob
) -> list[Relation] | None:
    subject, given = place.variable, quantity.given
    whole = working.model.random.get(subject.name) if isinstance(subject, Sym) else None
    if whole and whole.plates and isinstance(quantity, Law):
        working, draw = any_draw(working, whole, quantity)
        given = (*at(Others(whole.symbol, draw.indices)), *given)
        return [full_conditional(working, counts, draw, given, "Take one draw, given the others:")]
    own = Draw.of(working, subject)
    if own is None or own.term != subject or not _has_evidence(working, [subject], given):
        return None
    if _is_label(own) and isinstance(quantity, Prob):
        return [labels.category(working, counts, own, quantity, _KEEP)]
    if place.value != subject:
        return None
    if normal := moments.through_hyperparameter(working, counts, own, given):
        return [normal]
    if label := _hidden_label(working, own, given):
        with suppress(CannotDerive):
            return labels.mixture(working, counts, own, label, given)
    return [full_conditional(working, counts, own, given, _KEEP)]


def full_conditional(
    working: Working, counts: Counts, draw: Draw, given: tuple[At, ...], *intro: str | Term
) -> Relation:
    if _is_label(draw):
        return labels.category(working, counts, draw, Prob(at(draw.term), given), *intro)
    return conditionals.conditional(working, counts, draw, given, *intro)


def any_draw(working: Working, variable: Variable, *avoid: Term) -> tuple[Working, Draw]:
    """A draw with a letter for each index, and the work in which those are in their ranges."""
    taken = working.model.symbols.union(*[one.free for one in avoid])
    indices: list[Sym] = []
    facts: list[Term] = []
    for plate in variable.plates:
        index = fresh(taken | {*indices}, plate.index.name, "j", "l", "i")
        facts += [Whole(index), index >= 1, index <= variable.size_at(*indices)]  # type: ignore[operator]
        indices.append(index)
    inner = working.aside(*facts)
    inner.conditions, inner.terms = working.conditions, (*working.terms, *indices)
    return inner, Draw(variable, tuple(indices))


def _hidden_label(working: Working, draw: Draw, given: tuple[At, ...]) -> Draw | None:
    """The label that picks the prior of a single unknown, if that is all that is not given."""
    known = {place.variable for place in given}
    parents = map(Sym, working.model.parents(draw.variable.symbol.name))
    hidden = [Draw.of(working, parent) for parent in parents if parent not in known]
    label = hidden[0] if len(hidden) == 1 and not draw.indices else None
    return label if label and label.variable.symbol in working.model.categories else None


def _is_label(draw: Draw) -> bool:
    """Whether it is a category or a Bernoulli draw, whose values are compared one by one."""
    support = draw.dist.support
    is_count = isinstance(support, Integers) and support.high != INF
    return is_count and (bool(draw.dist.family.size) or not support.free)


def _only_draw(working: Working, quantity: Stat) -> Draw | None:
    """The one draw that a statistic is about."""
    about = Vec(quantity.args)
    if any(symbol in about.free for symbol in (d.symbol for d in working.model.definitions)):
        return None
    names = [symbol for symbol in about.free if symbol.name in working.model.random]
    uses = [e for e in entries_in(about) if e.root in names] or names
    draws = {Draw.of(working, use) for use in uses}
    is_free = all(use.free <= about.free for use in uses)
    return draws.pop() if len(draws) == 1 and len(names) == 1 and is_free else None


def _has_evidence(working: Working, asked: list[Term], given: tuple[At, ...]) -> bool:
    """Whether anything that is given descends from what is asked, or is its other draws."""
    names = [s.name for p in given for s in p.variable.free if s.name in working.model.random]
    return any(v.symbol in x.free for v in working.model.ancestry(names) for x in asked)
