"""Fubini's theorem for a finite sum: it may be taken outside an integral or a series.

Condition: each term converges, which the lemma that evaluates it requires.
"""

from dataclasses import replace

from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.algebra.forms import Part
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import (
    ONE,
    Binder,
    Sum,
    Sym,
    Term,
    mul,
)

LEMMA = Lemma("fubini", "term by term")


def sum_outside(ledger: Ledger, inner: Scope, node: Binder, part: Part) -> Term | None:
    """The integral or series of `part`, with a finite sum among its factors taken outside."""
    total = as_one_sum(inner, part, {node.var}, node.free)
    if total is None:
        return None
    ledger.cite(LEMMA)
    return replace(total, body=replace(node, body=total.body))


def as_one_sum(scope: Scope, part: Part, varying: set[Sym], taken: frozenset[Sym]) -> Sum | None:
    """c Σ aₖ as Σ c aₖ, for a factor that is a finite sum whose range is free of `varying`."""
    factors = [(poly.atom, forms.of_poly(poly)) for poly, n in part.factors if n > 0 and poly.atom]
    factors += [(atom, forms.raised(atom)) for atom, n in part.kernel if (n.integer or 0) > 0]
    for atom, factor in sorted(factors, key=lambda item: item[0]):
        total = atom.term
        if (
            atom.kind == "sum"
            and isinstance(total, Sum)
            and varying.isdisjoint(total.low.free | total.high.free)
        ):
            rest = scope.write(part.form * factor**-1)
            k = fresh(rest.free | total.free | taken | scope.bound)
            each = substitute(total.body, {total.var: k})
            return Sum(each if rest == ONE else mul(each, rest), k, total.low, total.high)
    return None
