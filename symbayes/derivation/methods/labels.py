"""The probability of a category, such as a mixture's label: with all else given, or collapsed."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from symbayes.derivation.methods.conditionals import (
    Draw,
    conditional,
    joined,
    keep_factors,
    parts_of,
)
from symbayes.derivation.methods.moments import in_family
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.counting import Counts
from symbayes.derivation.presentation.rearranging import factors, fraction, neat, size, times
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.model.arrays import Others, entries_in, split_entry
from symbayes.model.families import NORMAL
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import At, Prob, Stat, at, mean
from symbayes.model.substitution import fresh, replaced, substitute
from symbayes.model.terms import (
    ONE,
    Idx,
    Prod,
    Relation,
    Seq,
    Sym,
    Term,
    Vec,
    Whole,
    equals,
)

# A normalised formula with more parts than this is left as a kernel.
_LONGEST = 60
_VALUE = Sym("#value")


def category(
    working: Working, counts: Counts, draw: Draw, quantity: Prob, *intro: str | Term
) -> Relation:
    """P(z = k | …), by Bayes' rule over the values of k. A particular value is put in last."""
    asked, support = quantity.of[0].value, draw.dist.support
    used = {x for v in working.model.random.values() for x in (v.symbol, *v.dist.free)}
    is_letter = (
        isinstance(asked, Sym) and asked not in used and working.model.expand(asked) == asked
    )
    letters = ("c", "k") if Sym("C") in support.free else ("k", "l", "c")
    k = cast(Sym, asked) if is_letter else working.name(*letters, avoid=[quantity])
    value = k if asked == draw.term else asked
    inner, written = working.aside(*support.contains(k)), len(working.blocks)
    general = Prob((At(draw.term, k),), quantity.given)
    gapped = Others(draw.variable.symbol, draw.indices) in [p.variable for p in quantity.given]
    sites = _collapsed_sites(inner, draw, general) if gapped else None
    if sites == [draw] and not value.free and not draw.dist.family.size:
        return _collapsed(working, counts, draw, quantity, sites)  # simpler than for any k
    found = (
        _collapsed(inner, counts, draw, general, sites) if sites else _kept(inner, general, intro)
    )
    working.require(*inner.conditions)
    if value == k and (found.op == "=" or sites or size(found.right) > _LONGEST):
        return found
    ratio = found.right
    if found.op == "∝":
        other = fresh(working.model.symbols | set(_bound(found)), "l", "j", "m")
        ratio /= support.total(substitute(ratio, {k: other}), other)
    lead = ("The probabilities sum to 1 over ", k, ", so") if found.op == "∝" else ("So",)
    ratio = substitute(ratio, {k: value})
    if value != k and ratio.has(Vec):  # With the categories listed, so are the terms.
        del working.blocks[written:]
        lead, ratio = ("By Bayes' rule,",), neat(working.scope(), ratio)
    calc = inner.calc(Prob((At(draw.term, value),), quantity.given), *lead)
    calc.step(ratio, rules.NORMALISE)
    working.require(*inner.conditions)
    return equals(calc.start, calc.done())


def mixture(
    working: Working, counts: Counts, draw: Draw, label: Draw, given: tuple[At, ...]
) -> list[Relation]:
    """The posterior under a mixture of priors: each is updated, and so are their weights."""
    k, name = working.name("k", "l"), working.name("wstar", "vstar")
    support, place = label.dist.support, At(label.term, k)
    inner = working.aside(*support.contains(k))
    inner.blocks = []
    law = conditional(inner, counts, draw, (place, *given), "Under component ", k, " alone,")
    if not isinstance(law.right, Dist):
        raise CannotDerive("the components are not conjugate to the likelihood")
    weight = category(inner, counts, label, Prob((place,), given), "The data reweigh them:")
    if weight.op != "=":
        raise CannotDerive("the new weights are too long to show")
    working.blocks += inner.blocks
    working.define({name: Seq(weight.right, k, support.children()[1])})
    density = Prob(at(draw.term), given)
    calc = working.calc(density, "The posterior is therefore a mixture again:")
    each = weight.left * Prob(at(draw.term), (place, *given))
    calc.propose(support.total(each, k), rules.AVERAGE_OVER_PARENT, key=True)
    mixed = support.total(name[k] * Density(law.right, draw.term), k)
    return [equals(density, calc.step(mixed, rules.SUBSTITUTE_PREDICTIVES).done())]


def _kept(working: Working, general: Prob, intro: tuple[str | Term, ...]) -> Relation:
    k = cast(Sym, general.of[0].value)
    calc = working.calc(general, *intro, variables=(k,))
    parts = parts_of(working, general.of, general.given)
    parts = [replace(one, body=_with_chances(one.body)) for one in parts]
    parts = keep_factors(calc, parts, {}, working.scope(general))
    if not calc.steps:
        calc.step(joined(parts), relation="∝")
    return Relation("∝", general, calc.done(), (k,))


def _bound(term: Term) -> list[Sym]:
    return [part for part in term.walk() if isinstance(part, Sym)]


def _with_chances(term: Term) -> Term:
    """The term with πₖ for Cat(k | π)."""
    if isinstance(term, Density) and isinstance(term.dist.family.density, Idx):
        return term.dist.density(term.at)
    return term.map(_with_chances) if term.has(Density) else term


def _collapsed_sites(working: Working, draw: Draw, quantity: Prob) -> list[Draw] | None:
    """The label and the data that it explains, if each has one parent that is integrated out."""
    model, name = working.model, draw.variable.symbol.name
    whole = {place.variable for place in quantity.given}
    sites = [draw]
    for child in (model.random[one] for one in model.children[name] if Sym(one) in whole):
        depth = len(draw.indices)
        if child.plates[:depth] != draw.variable.plates:
            return None
        sites.append(Draw(child, (*draw.indices, *(plate.index for plate in child.plates[depth:]))))
    hidden = [_hidden_parents(working, site, whole | {draw.variable.symbol}) for site in sites]
    return sites if any(hidden) and all(len(own) <= 1 for own in hidden) else None


def _hidden_parents(working: Working, site: Draw, known: set[Term]) -> list[str]:
    parents = working.model.parents(site.variable.symbol.name)
    return [name for name in parents if Sym(name) not in known]


def _collapsed(
    working: Working, counts: Counts, draw: Draw, quantity: Prob, sites: list[Draw]
) -> Relation:
    """Bayes' rule for one label, where each factor is a predictive given all the other draws."""
    label, symbols = quantity.of[0], {site.variable.symbol for site in sites[1:]}
    rest = [place for place in quantity.given if place.variable not in symbols]
    others = (*rest, *at(*[Others(site.variable.symbol, draw.indices) for site in sites[1:]]))
    asked, values = [], []
    for site in sites:
        row = site.variable.symbol[draw.indices]
        own = Prob((label,), tuple(rest)) if site is draw else Prob(at(row), (label, *others))
        given = tuple(rest) if site is draw else others
        asked.append(own)
        values.append(_predictive(working, counts, site, own, given, draw.term, label.value))
    if len(sites) == 1:
        return equals(quantity, values[0])
    k = cast(Sym, label.value)
    calc = working.calc(
        quantity, "By Bayes' rule, the update is the product of these:", variables=(k,)
    )
    calc.propose(times(*asked), rules.BAYES_ON_PLATES, relation="∝", key=True)
    if not calc.propose(times(*values), rules.SUBSTITUTE_PREDICTIVES, key=True):
        calc.step(times(*values), relation="∝")
    varying = [fraction(*[[x for x in side if k in x.free] for side in factors(v)]) for v in values]
    calc.propose(times(*varying), rules.DROP_FACTORS(k), relation="∝", key=True)
    return Relation("∝", quantity, calc.done(), (k,))


def _predictive(
    working: Working,
    counts: Counts,
    site: Draw,
    quantity: Prob,
    given: tuple[At, ...],
    label: Term,
    k: Term,
) -> Term:
    """The density of one draw, averaged over its parent's distribution given the other draws."""
    value = k if site.term == label else site.term
    dist = cast(Dist, replaced(site.dist, {label: k}))
    known = {split_entry(getattr(p.variable, "base", p.variable))[0] for p in given}
    extra = site.variable.plates[len(split_entry(label)[1]) :]
    inner = working.aside(
        *[x for p in extra for x in (Whole(p.index), p.index >= 1, p.index <= p.count)]
    )
    lines = [dist.density(value)]
    for name in _hidden_parents(working, site, known):
        uses = (e for e in entries_in(dist) if e.root == Sym(name))
        parent = Draw.of(working, next(uses, Sym(name)))
        if parent is None:
            raise CannotDerive(f"{name} cannot be integrated out one entry at a time")
        intro = "Given the other draws, ", parent.term, " has the density"
        law = conditional(inner, counts, parent, given, *intro)
        if not isinstance(law.right, Dist):
            raise CannotDerive(f"{name} cannot be integrated out: its prior is not conjugate")
        each = replaced(lines[0], {value: _VALUE}) if value.free else inner.abbreviated(lines[0])
        found = in_family(inner, law.right, mean(each), parent.term)
        lines = [Stat("mean", (lines[0],), given), substitute(found, {_VALUE: value})]
        if dist.family == law.right.family == NORMAL and dist.args[0] == parent.term:
            centre, spread = law.right.args
            lines[1] = Density(NORMAL(centre, dist.args[1] + spread), value)
    for plate in reversed(extra):
        lines = [Prod(line, plate.index, ONE, plate.count) for line in lines]
    calc = working.calc(
        quantity, "Averaging over it gives" if len(lines) > 1 else "The model gives"
    )
    if len(lines) > 1 and isinstance(dist.family.density, Idx):
        calc.propose(lines[0], rules.AVERAGE_OVER_PARENT, key=True)
    reason = rules.MEAN_OF_FAMILY(law.right) if len(lines) > 1 and calc.steps else None
    return calc.step(lines[-1], reason).done()
