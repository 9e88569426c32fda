"""Signs that linear reasoning misses: a polynomial as two halves, or as a square and a rest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from gmpy2 import mpq

from symbayes.kernel.algebra import forms, signs
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.algebra.polynomials import Atom, Expansion, Poly, factorise, monomial_factors
from symbayes.model.arrays import entries_in
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import ONE, TWO, Call, Idx, Pow, Sum, Term, add

MAX_ATOMS = 8
MAX_TERMS = 24


def sign(scope: Assumptions, poly: Poly) -> int:
    found = signs.ANY
    if cases := by_indicator(poly):
        found = scope.sign(cases[1]) | scope.sign(cases[2])
    is_linear = poly.degree == 1 and not any(isinstance(atom.term, Sum) for atom in poly.atoms)
    if not is_linear and len(poly.atoms) <= MAX_ATOMS and len(poly) <= MAX_TERMS:
        for bound in _bounds(scope, poly):
            found &= signs.ANY if bound is None else bound
            is_hopeless = bound is None and not signs.definite(found)
            if is_hopeless or found in (signs.POSITIVE, signs.NEGATIVE):
                break
    return found


def by_indicator(poly: Poly) -> tuple[Form, Form, Form] | None:
    """The only indicator in a sum, and the sum's values where that is 1 and where it is 0."""
    tests = [atom for atom in poly.atoms if atom.kind == "indicator"]
    line = _coefficients(poly, tests[0]) if len(tests) == 1 and not poly.atom else []
    return (forms.of_atom(tests[0]), forms.total(line), line[0]) if line else None


def _bounds(scope: Assumptions, poly: Poly) -> Iterator[int | None]:
    """Signs that the polynomial has. None marks a square that failed, after which few succeed."""
    yield from _as_one_sum(scope, poly)
    plain_first = sorted(poly.atoms, key=lambda atom: (atom.kind == "sum", atom))
    for atom in sorted(plain_first, key=lambda atom: not _is_sum_of_squares(atom.term)):
        total, squares = atom.term, _is_sum_of_squares(atom.term)
        line = _coefficients(poly, atom) if squares or poly.degree > 1 else []
        if len(line) == 3 and (lead := scope.sign(line[2])) in (signs.POSITIVE, signs.NEGATIVE):
            # a x² + b x + c = a (x + b/2a)² + c − b²/4a
            rest = line[0] - (line[1] * line[1] * line[2] ** -1).scaled(mpq(1, 4))
            square = signs.NOT_NEGATIVE if line[1] else scope.sign(forms.of_atom(atom) ** 2)
            yield (found := signs.plus(signs.times(lead, square), scope.sign(rest)))
            if not signs.definite(found):
                yield None
        if len(line) != 2 or not signs.definite(slope := scope.sign(line[1])):
            continue
        if signs.definite(own := scope.sign(forms.of_atom(atom))):
            yield signs.plus(signs.times(own, slope), scope.sign(line[0]))
        if squares and isinstance(total, Sum):
            # Σ uₖ² = (Σ uₖ)²/n + R, where R ≥ 0 by Cauchy and Schwarz.
            count = scope.form(total.high - total.low + 1)
            if scope.sign(count) == signs.POSITIVE:
                least = scope.form(replace(total, body=total.body.children()[0])) ** 2 * count**-1
                excess = signs.times(slope, signs.NOT_NEGATIVE)
                yield signs.plus(excess, scope.sign(line[0] + line[1] * least))


def _as_one_sum(scope: Assumptions, poly: Poly) -> Iterator[int]:
    """The sign with the sums over one range put together again, as in Σ wᵢ (yᵢ − μ)² + c."""
    sums = [atom.term for atom in sorted(poly.atoms) if atom.kind == "sum"]
    is_plated = any(
        x.has(Call) or any(isinstance(e.base, Idx) for e in entries_in(x)) for x in sums
    )
    if len(sums) < 2 or not is_plated or not isinstance(first := sums[0], Sum):
        return
    k = fresh(poly.free | scope.bound | {part.children()[1] for part in sums}, "#k")  # type: ignore[arg-type]
    count, inside, outside = scope.form(first.high - first.low + 1), [], []
    for monomial, coeff in poly:
        part = Part(forms.NO_KERNEL, mpq(coeff), monomial_factors(monomial)).form
        own = [
            a for a, n in monomial if a.kind == "sum" and a.term.fields()[2:] == first.fields()[2:]
        ]
        if len(own) == 1 and isinstance(total := own[0].term, Sum):
            weight = scope.write(part * forms.of_atom(own[0]) ** -1)
            inside.append(weight * substitute(total.body, {total.var: k}))
        elif isinstance(first.high, Idx) and count.atoms <= part.atoms:
            inside.append(scope.write(part * count**-1))
        else:
            outside.append(part)
    if len(inside) > 1:
        inner = scope.inside(first.over(ONE, k))
        each = inner.sign(inner.form(add(*inside))) | signs.ZERO
        yield signs.plus(each, scope.sign(forms.total(outside)))


def _is_sum_of_squares(term: Term) -> bool:
    return isinstance(term, Sum) and isinstance(term.body, Pow) and term.body.exponent == TWO


def _coefficients(poly: Poly, atom: Atom) -> list[Form]:
    """The coefficients of the powers of an atom, each factored, or none past its square."""
    parts: dict[int, Expansion] = {}
    for monomial, coeff in poly:
        others = tuple([item for item in monomial if item[0] != atom])
        parts.setdefault(dict(monomial).get(atom, 0), {})[others] = coeff
    return [
        Part(forms.NO_KERNEL, *factorise(parts[power])).form if power in parts else forms.ZERO
        for power in range(max(parts) + 1 if max(parts) <= 2 else 0)
    ]
