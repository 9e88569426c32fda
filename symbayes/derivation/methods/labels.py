"""The probability of a category, such as a mixture's label: with all else given, or collapsed."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from symbayes.derivation.closed_forms import closed_form
from symbayes.derivation.methods.conditionals import (
    Draw,
    conditional,
    joined,
    keep_factors,
    parts_of,
)
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.counting import Counts
from symbayes.derivation.presentation.rearranging import factors, fraction, size, times
from symbayes.derivation.presentation.tidying import tidy
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.kernel.algebra import Scope
from symbayes.model.arrays import Others, entries_in, split_entry
from symbayes.model.family import Density, Dist
from symbayes.model.model import Model, Variable
from symbayes.model.quantities import At, Law, Prob, Stat, at, mean
from symbayes.model.substitution import fresh, length, replaced, substitute, vector, write_out
from symbayes.model.terms import (
    ONE,
    Add,
    Idx,
    Prod,
    Relation,
    Seq,
    Sum,
    Sym,
    Term,
    Whole,
    add,
    equals,
)

# A normalised formula with more parts than this is left as a kernel.
_LONGEST = 60
_DRAW, _VALUE = Sym("x"), Sym("v")


def in_family(working: Working, dist: Dist, quantity: Term, subject: Term) -> Term:
    """A statistic of a subject that has this distribution, with the parameters kept as written."""
    names = [Sym(f"#{number}") for number in range(len(dist.args))]
    pairs = list(zip(names, dist.args, strict=True))
    general = [vector(x, length(arg)) if isinstance(arg, Seq) else x for x, arg in pairs]
    x = fresh(quantity.free | dist.free, "x", "t", "u")
    quantity, model = replaced(quantity, {subject: x}), Model((Variable(x, dist.family(*general)),))
    found = closed_form(quantity, model)
    value = tidy(Scope.of(model, [found.term]).assuming(*found.conditions), found.term)
    return _with_totals(working, substitute(value, dict(pairs)))


def _with_totals(working: Working, term: Term) -> Term:
    """The term with Σₖ (αₖ + nₖ) as α₀ + n, and without brackets round a sum within a sum."""
    term = term.map(lambda child: _with_totals(working, child))
    if isinstance(term, Sum) and isinstance(term.body, Add) and not term.skip:
        each = [term.over(part) for part in term.body.terms]
        short = [working.abbreviated(write_out(one, working.names)) for one in each]
        return add(*[min(pair, key=size) for pair in zip(short, each, strict=True)])
    return add(*term.terms) if isinstance(term, Add) else term


def category(
    working: Working, counts: Counts, draw: Draw, quantity: Prob, *intro: str | Term
) -> Relation:
    """P(z = k | …), by Bayes' rule over the values of k."""
    asked = quantity.of[0].value
    k = (
        asked
        if isinstance(asked, Sym) and asked not in working.model.symbols
        else working.name("k", "l", "c", avoid=[quantity])
    )
    support = draw.dist.support
    inner = working.aside(*support.contains(k))
    general = Prob((At(draw.term, k),), quantity.given)
    gapped = Others(draw.variable.symbol, draw.indices) in [p.variable for p in quantity.given]
    if gapped and (sites := _collapsed_sites(inner, draw, general)):
        found = _collapsed(inner, counts, draw, general, sites)
    else:
        calc = inner.calc(general, *intro, variables=(k,))
        parts = parts_of(inner, general.of, general.given)
        parts = [replace(one, body=_with_chances(one.body)) for one in parts]
        parts = keep_factors(calc, parts, {}, inner.scope(general))
        if not calc.steps:
            calc.step(joined(parts), relation="∝")
        found = Relation("∝", general, calc.done(), (k,))
    working.require(*inner.conditions)
    if (
        found.op == "∝"
        and (size(found.right) <= _LONGEST or asked != k)
        and not (gapped and sites and asked == k)
    ):
        other = fresh(working.model.symbols | found.free | set(_bound(found.right)), "l", "j", "m")
        ratio = found.right / support.total(substitute(found.right, {k: other}), other)
        lead = "The probabilities sum to 1 over ", k, ", so"
        calc = (inner if asked == k else working).calc(quantity if asked != k else general, *lead)
        calc.step(substitute(ratio, {k: asked if asked != draw.term else k}), rules.NORMALISE)
        return equals(calc.start, calc.done())
    return found if asked in (k, draw.term) else cast(Relation, substitute(found, {k: asked}))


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
        uses = [e for e in entries_in(dist) if e.root == Sym(name)] or [Sym(name)]
        parent = Draw.of(working, uses[0])
        if parent is None:
            raise CannotDerive(f"{name} cannot be integrated out one entry at a time")
        intro = "Given the other draws, ", parent.term, " has the density"
        law = conditional(inner, counts, parent, given, *intro)
        if not isinstance(law.right, Dist):
            raise CannotDerive(f"{name} cannot be integrated out: its prior is not conjugate")
        each = replaced(lines[0], {value: _VALUE})
        found = in_family(inner, law.right, mean(each), parent.term)
        lines = [Stat("mean", (lines[0],), given), substitute(found, {_VALUE: value})]
    for plate in reversed(extra):
        lines = [Prod(line, plate.index, ONE, plate.count) for line in lines]
    calc = working.calc(
        quantity, "Averaging over it gives" if len(lines) > 1 else "The model gives"
    )
    if len(lines) > 1 and isinstance(dist.family.density, Idx):
        calc.propose(lines[0], rules.AVERAGE_OVER_PARENT, key=True)
    reason = rules.MEAN_OF_FAMILY(law.right) if len(lines) > 1 and calc.steps else None
    return calc.step(lines[-1], reason).done()


def statistic(working: Working, counts: Counts, draw: Draw, quantity: Stat) -> list[Relation]:
    """A statistic of one draw, from its distribution."""
    intro = "First find the distribution of ", draw.term, ":"
    law = conditional(working, counts, draw, quantity.given, *intro)
    if not isinstance(law.right, Dist):
        raise CannotDerive(
            f"the distribution of {Law(draw.term, quantity.given)} is of no known family"
        )
    value = in_family(working, law.right, replace(quantity, given=()), draw.term)
    calc = working.calc(quantity, "So ", law, ", and")
    reason = rules.MEAN_OF_FAMILY(law.right) if quantity.name == "mean" else None
    return [equals(quantity, calc.step(value, reason).done())]
