"""The sign of a polynomial in Σ uₖ² and Σ uₖ, such as a sum of squared deviations."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

from symbayes.algebra import forms, signs
from symbayes.algebra.forms import Form, Part
from symbayes.algebra.polynomials import Atom, Poly, factorise
from symbayes.model.terms import TWO, Pow, Sum

if TYPE_CHECKING:
    from symbayes.algebra.scope import Scope


def sign(scope: Scope, poly: Poly) -> int:
    """Use Σ uₖ² = (Σ uₖ)²/n + R, where R ≥ 0 by Cauchy and Schwarz."""
    for atom in sorted(poly.atoms):
        total = atom.term
        if isinstance(total, Sum) and isinstance(total.body, Pow) and total.body.exponent == TWO:
            count = scope.form(total.high - total.low + 1)
            powers = {n for monomial, _ in poly for other, n in monomial if other == atom}
            if powers != {1} or scope.sign(count) != signs.POSITIVE:
                continue
            having, lacking = _split(poly, atom)
            slope = having * forms.of_atom(atom) ** -1
            least = scope.form(replace(total, body=total.body.base)) ** 2 * count**-1
            excess = signs.times(scope.sign(slope), signs.NOT_NEGATIVE)
            return signs.plus(excess, _by_halves(scope, lacking + slope * least))
    return signs.ANY


def _split(poly: Poly, atom: Atom) -> tuple[Form, Form]:
    """The terms with an atom and those without, each factored."""
    halves = [
        factorise({m: c for m, c in poly if any(other == atom for other, _ in m) == wanted})
        for wanted in (True, False)
    ]
    having, lacking = (
        Part(forms.NO_KERNEL, *half).form if half[0] else forms.ZERO for half in halves
    )
    return having, lacking


def _by_halves(scope: Scope, form: Form) -> int:
    """The sign of a product, each factor of which may be a square plus the terms with some atom."""
    if form.part is None:
        return scope.sign(form)
    found = scope.sign(form.part._replace(factors=frozenset()).form)
    for poly, n in sorted(form.part.factors, key=hash):
        own = scope.sign(forms.of_poly(poly))
        for atom in sorted(poly.atoms) if own & signs.NOT_ZERO == signs.NOT_ZERO and n % 2 else ():
            own &= reduce(signs.plus, map(scope.sign, _split(poly, atom)))
        found = signs.times(found, signs.power(own or signs.ANY, n))
    return found
