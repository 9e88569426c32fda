"""Sums over vectors of counts with a fixed total."""

from dataclasses import replace
from itertools import product

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.lemma import Ledger
from symbayes.kernel.lemmas import binomial_theorem, hypergeometric_sum
from symbayes.kernel.shapes.entries import Entries
from symbayes.kernel.shapes.hypergeometric import Series, analyse, rising
from symbayes.kernel.shapes.integrand import unknown_factor
from symbayes.model import functions as f
from symbayes.model.substitution import fresh
from symbayes.model.supports import NATURAL
from symbayes.model.terms import (
    ONE,
    ZERO,
    CountsSum,
    Each,
    Prod,
    Relation,
    Sum,
    Term,
    Whole,
    add,
    mul,
)


def add_up(ledger: Ledger, scope: Scope, entries: Entries, _alone: bool) -> Term:
    """The multinomial theorem, Σ ∏ zₖ^Nₖ/Nₖ! = (Σ zₖ)ⁿ/n!, with powers or with rising powers.

    A falling power of Nⱼ in the body lowers n, and δ(Nⱼ, m) holds that count at m.
    """
    node, k, inner = entries.node, entries.k, entries.inner
    assert isinstance(node, CountsSum)
    t = fresh(node.free | {k} | scope.bound, "t", "u")

    def terms_of(outer: Scope, body: Term) -> Series:
        counted = outer.binding(t, NATURAL.contains(t))
        part = counted.form(entries.scalar(body, t)).part
        if part is not None:
            outside, inside = forms.separate(part, t)
            found = analyse(outer, counted, inside, t)
            if not found.lower and (not found.upper or (len(found.upper) == 1 and found.z == ONE)):
                return replace(found, first=outer.write(outside) * found.first)
        raise unknown_factor(inner, inner.form(body))

    n, named, firsts = node.total, [], []
    for j in entries.named:
        count, rest = _held(entries.at(j), node.var[j])
        if count is None:
            named.append(terms_of(scope, inner.write(rest)))
            continue
        n -= count
        scope = ledger.require(scope, Whole(count), count >= 0, n >= 0)
        firsts.append(entries.scalar(inner.write(rest), count))
    firsts += [one.first for one in named]
    rates, kinds = [_rate(one) for one in named], {len(one.upper) for one in named}
    if entries.general is not None:
        general = terms_of(scope.inside(Each(ONE, k, node.size)), entries.general)
        if general.weights != [ONE]:
            raise unknown_factor(inner, inner.form(entries.general))
        firsts += entries.over_rest(Prod, general.first)
        rates += entries.over_rest(Sum, _rate(general))
        kinds.add(len(general.upper))
    if len(kinds) != 1:
        raise CannotDerive("the sum over the counts is not a known series")
    ledger.cite(hypergeometric_sum.LEMMA if kinds == {1} else binomial_theorem.LEMMA)
    whole = ONE if scope.equal(add(*rates), ONE) else add(*rates)
    ledger.require(scope, whole > 0 if kinds == {1} else Relation("≠", whole, ZERO))
    terms = []
    for orders in product(*[range(len(one.weights)) for one in named]):
        pairs, drawn = list(zip(named, orders, strict=True)), sum(orders)
        if kinds == {1}:
            chosen = [one.weights[m] * rising(one.upper[0], m) for one, m in pairs]
            rest_total = f.gamma(whole + n) / f.gamma(whole + drawn)
        else:
            chosen = [one.weights[m] * one.z**m for one, m in pairs]
            rest_total = whole ** (n - drawn)
        terms.append(mul(*chosen, rising(n - drawn + 1, drawn), rest_total))
    return mul(*firsts, add(*terms)) / f.factorial(n)


def _rate(terms: Series) -> Term:
    return terms.upper[0] if terms.upper else terms.z


def _held(form: Form, count: Term) -> tuple[Term | None, Form]:
    """m and f, if the form is δ(count, m) f."""
    for poly, power in sorted(form.part.factors if form.part else (), key=hash):
        if poly.atom and poly.atom.kind == "delta" and power > 0:
            others = [side for side in poly.atom.term.children() if side != count]
            if len(others) == 1 and count.children()[0] not in others[0].free:
                return others[0], form * forms.of_poly(poly, -power)
    return None, form
