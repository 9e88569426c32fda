"""Integrals and sums over a whole vector: the simplex, counts with a fixed total, and n draws."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.forms import Part
from symbayes.kernel.lemma import Ledger
from symbayes.kernel.lemmas import dirichlet_integral
from symbayes.kernel.shapes import counts
from symbayes.kernel.shapes.entries import Draws, Entries, Vectorial, by_entry
from symbayes.kernel.shapes.integrand import term_by_term
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.substitution import entry, fresh, substitute
from symbayes.model.terms import (
    ONE,
    CountsSum,
    Prod,
    Relation,
    SimplexIntegral,
    Sym,
    Term,
    add,
    mul,
)


def total(ledger: Ledger, scope: Scope, node: Vectorial) -> Term:
    leaf: Callable[[Ledger, Scope, Entries, bool], Term]
    leaf = (
        dirichlet_integral.integrate
        if isinstance(node, SimplexIntegral)
        else counts.add_up
        if isinstance(node, CountsSum)
        else _draws
    )

    def value(part: Part, alone: bool, ledger: Ledger) -> Term:
        entries = by_entry(scope, _shortened(scope, node, part), part)
        if entries.general is None and (j := next((j for j in entries.named if j.free), None)):
            each = replace(node, body=entries.inner.write(part.form))
            return _by_values(ledger, scope, each, j, [i for i in entries.named if not i.free])
        for i, j in combinations(entries.named, 2):
            if not scope.holds(Relation("≠", i, j)):
                return _by_cases(
                    ledger, scope, replace(node, body=entries.inner.write(part.form)), i, j
                )
        if scope.holds(node.size >= len(entries.named)) is False:
            raise CannotDerive("the vector has too few entries for these indices to differ")
        return leaf(ledger, scope, entries, alone)

    return term_by_term(ledger, scope, node, value, expand=True)


def _shortened(scope: Scope, node: Vectorial, part: Part) -> Vectorial:
    """Only the first k draws, if a product stops there, as in a stick broken k times."""
    if not isinstance(node, Draws):
        return node
    ends = {atom.term.high for atom, _ in part.kernel if isinstance(atom.term, Prod)}
    if len(ends) == 1 and scope.form(node.size - (end := ends.pop())).integer is None:
        return replace(node, size=end) if scope.holds(end <= node.size) else node
    return node


def _by_values(ledger: Ledger, scope: Scope, node: Vectorial, j: Term, places: list[Term]) -> Term:
    """A free index into a vector that is written out is each of its places in turn."""
    if not isinstance(j, Sym):
        raise CannotDerive(f"the index {j} is not known")
    values = [scope.simplify(ledger.evaluate(scope, substitute(node, {j: i}))) for i in places]
    if len(set(values)) == 1:
        return values[0]
    return add(*[f.delta(j, i) * value for i, value in zip(places, values, strict=True)])


def _by_cases(ledger: Ledger, scope: Scope, node: Vectorial, i: Term, j: Term) -> Term:
    """Two indices that may be equal. A summed one takes both cases; free ones must differ."""
    differ = Relation("≠", i, j)
    if j not in scope.bound:
        i, j = j, i
    if j not in scope.bound or not isinstance(j, Sym):
        return total(ledger, ledger.require(scope, differ), node)
    apart = scope.assuming(differ).simplify(ledger.evaluate(scope.assuming(differ), node))
    together = ledger.evaluate(scope, substitute(node, {j: i}))
    return apart + f.delta(i, j) * (together - apart)


def _draws(_ledger: Ledger, scope: Scope, entries: Entries, _alone: bool) -> Term:
    """The mean of a product of independent factors is the product of their means."""
    node = entries.node
    assert isinstance(node, Draws)
    t = fresh(node.free | {entries.k, node.var} | scope.bound, "t", "u")

    def mean(body: Term, index: Term) -> Term:
        dist = entry(node.laws, index)
        assert isinstance(dist, Dist)
        if node.var not in body.free:
            return body
        return dist.support.total(entries.scalar(body, t) * Density(dist, t), t)

    named = [mean(entries.inner.write(entries.at(j)), j) for j in entries.named]
    return mul(*named, *entries.over_rest(Prod, mean(entries.general or ONE, entries.k)))
