"""From a normal form back to a term, arranged as a person would write it."""

from __future__ import annotations

from typing import Any

from gmpy2 import mpq

from symbayes.kernel.algebra import forms, signs
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.algebra.ordering import (
    after_counts,
    atom_rank,
    form_rank,
    in_order,
    kernel_rank,
)
from symbayes.kernel.algebra.polynomials import Atom, Monomial, Poly, Rational, monomial_factors
from symbayes.model import functions as f
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import (
    NO_SYMBOLS,
    ONE,
    ZERO,
    Add,
    Binder,
    Call,
    Div,
    Neg,
    Pow,
    Prod,
    Sum,
    Sym,
    Term,
    add,
    mul,
    term,
)


def write(scope: Assumptions, form: Form) -> Term:
    value = form.number
    if value is not None:
        return _signed(value < 0, _fraction(abs(value), [], []))
    if part := form.part:
        return (
            _one_atom(scope, part)
            or _distributed(scope, part)
            or _signed(*_part(scope, part, alone=True))
        )
    parts = sorted(form, key=lambda part: form_rank(scope, part.form))
    written = [_part(scope, part) for part in parts if not _is_plain_sum(part)]
    written += _joined_sums(scope, [part for part in parts if _is_plain_sum(part)])
    return plus_first([_signed(negative, term) for negative, term in written])


def _one_atom(scope: Assumptions, part: Part) -> Term | None:
    if part.kernel or len(part.factors) > 1 or part.coeff != 1:
        return None
    ((poly, power),) = part.factors
    return _atom(scope, poly.atom) if poly.atom and power == 1 else None


def _distributed(scope: Assumptions, part: Part) -> Term | None:
    """a + n/2 for (2a + n)/2: a sum over a monomial, which cancels from one of its terms."""
    if part.kernel or (len(part.factors) == 1 and part.coeff.denominator == 1):
        return None
    sums = [(poly, n) for poly, n in part.factors if len(poly) > 1 or n > 0]
    if len(sums) != 1 or sums[0][1] != 1 or len(sums[0][0]) == 1:
        return None
    rest = part._replace(factors=part.factors - set(sums)).form
    ordered = in_order(scope, sums[0][0])
    terms = [
        scope.write(Part(part.kernel, mpq(c), monomial_factors(m)).form * rest) for m, c in ordered
    ]
    if all(isinstance(term.arg if isinstance(term, Neg) else term, Div) for term in terms):
        return None
    return plus_first(terms)


def _signed(negative: bool, term: Term) -> Term:
    if negative and isinstance(term, Add):
        return plus_first([t.arg if isinstance(t, Neg) else Neg(t) for t in term.terms])
    return Neg(term) if negative else term


def _is_plain_sum(part: Part) -> bool:
    kinds = [(atom.kind, exponent) for atom, exponent in part.kernel]
    return not part.factors and kinds == [("sum", forms.ONE)]


def _joined_sums(scope: Assumptions, parts: list[Part]) -> list[tuple[bool, Term]]:
    """Σ αₖ ψ(αₖ) − Σ ψ(αₖ) as Σ (αₖ − 1) ψ(αₖ)."""
    groups: dict[tuple[Any, ...], list[tuple[Atom, Rational]]] = {}
    for part in parts:
        ((atom, _),) = part.kernel
        kernels = frozenset(inner.kernel for inner in atom.args[0])
        groups.setdefault((kernels, *atom.args[1:]), []).append((atom, part.coeff))
    joined: list[tuple[bool, Term]] = []
    for group in groups.values():
        ranged, bodies = _one_range([atom for atom, _ in group])
        inner = scope.inside(ranged)
        pairs = zip(bodies, group, strict=True)
        body = inner.write(forms.total([inner.form(b).scaled(c) for b, (_, c) in pairs]))
        negative = isinstance(body, Neg)
        joined.append((negative, ranged.over(body.children()[0] if negative else body)))
    return joined


def _one_range(atoms: list[Atom], avoid: frozenset[Sym] = frozenset()) -> tuple[Binder, list[Term]]:
    """Sums or products over one range, with their bodies put in terms of one index."""
    binders = [atom.term for atom in atoms if isinstance(atom.term, Binder)]
    taken = avoid.union(*[binder.free for binder in binders])
    var = binders[0].var
    if _needs_new_index(binders[0], taken):
        var = fresh(taken, *(() if isinstance(binders[0], Sum | Prod) else ("t", "u", "s")))
    bodies = [b.body if b.var is var else substitute(b.body, {b.var: var}) for b in binders]
    return binders[0].over(bodies[0], var), bodies


def _needs_new_index(binder: Binder, taken: frozenset[Sym]) -> bool:
    return binder.var in taken or binder.var.name.startswith("#")


class _Product:
    """A part being written. Powers and Γs take in what fits of its rational factors."""

    def __init__(self, part: Part) -> None:
        self.coeff, self.factors = part.coeff, dict(part.factors)
        self.above: list[Term] = []
        self.below: list[Term] = []
        self.last: list[Term] = []
        self.roots: tuple[list[Form], list[Form]] = [], []

    def take(self, scope: Assumptions, atom: Atom, exponent: Form) -> None:
        """Write one factor of the kernel."""
        if atom.kind == "e":
            power = scope.write(exponent)
            (self.last if power.has(Div, Add, Neg) else self.above).append(f.exp(power))
        elif atom.kind == "base":
            base = atom.args[0]
            exponent, self.coeff = _absorb_power(base, exponent, self.coeff, self.factors)
            if exponent.number is not None and abs(exponent.number) * 2 == 1 and base.part:
                self.roots[exponent.number < 0].append(base)
            else:
                self._raise(scope, scope.write(base), exponent)
        elif atom.kind == "gamma" and (n := exponent.integer) is not None:
            gamma, self.coeff = _absorb_gamma(scope, atom.args[0], n, self.coeff, self.factors)
            self._raise(scope, gamma, exponent)
        elif (
            atom.kind == "floor"
            and exponent == forms.ONE
            and isinstance(scope.write(atom.args[0]), Neg)
        ):
            self.coeff = -self.coeff
            self.above.append(f.ceiling(scope.write(-atom.args[0])))
        else:
            self._raise(scope, _atom(scope, atom), exponent)

    def _raise(self, scope: Assumptions, base: Term, exponent: Form) -> None:
        negative, power = (False, ONE) if exponent == forms.ONE else _exponent(scope, exponent)
        side = self.below if negative else self.above
        before = side[-1] if side else None
        if (
            isinstance(before, Pow)
            and before.exponent == power
            and not base.free | before.base.free
        ):
            base = mul(side.pop().children()[0], base)  # (2π)ⁿ
        side.append(base if power == ONE else base**power)

    def rational(self, scope: Assumptions, *, alone: bool) -> tuple[list[Term], list[Term]]:
        """The polynomials and square roots above and below the line."""
        sides: tuple[list[Term], list[Term]] = [], []
        polys = [poly for poly, n in self.factors.items() if n]
        if len(polys) > 1:
            polys.sort(key=lambda poly: _poly_rank(scope, poly))
        if polys:
            ordered = {poly: self.factors[poly] for poly in polys}
            for poly, sign in _orientations(scope, ordered, self.coeff if alone else 0).items():
                n, written = ordered[poly], _poly(scope, poly, sign)
                if sign < 0 and n % 2:
                    self.coeff = -self.coeff
                sides[n < 0].append(written if abs(n) == 1 else written ** abs(n))
        for below in (False, True):
            if self.roots[below]:
                sides[below].append(_root(scope, self.roots[below]))
        return sides


def _root(scope: Assumptions, bases: list[Form]) -> Term:
    numeral = forms.product([base for base in bases if base.number is not None])
    others = [base for base in bases if base.number is None]
    return f.sqrt(mul(*map(scope.write, others if numeral == forms.ONE else [numeral, *others])))


def _part(scope: Assumptions, part: Part, *, alone: bool = False) -> tuple[bool, Term]:
    """Whether the part is written with a minus sign, and the rest of it."""
    written = _Product(part)
    products: dict[tuple[Any, ...], list[tuple[Atom, Form]]] = {}
    for atom, exponent in sorted(part.kernel, key=lambda item: kernel_rank(scope, item[0])):
        if atom.kind == "prod":
            products.setdefault(atom.args[1:3], []).append((atom, exponent))
        else:
            written.take(scope, atom, exponent)
    for group in products.values():
        negative, joined = _joined_products(scope, group)
        (written.below if negative else written.above).append(joined)
    above, below = written.rational(scope, alone=alone)
    top = _fraction(abs(written.coeff), above + written.above, below + written.below)
    if written.last:
        top = mul(*([] if top == ONE else [top]), *written.last)
    return written.coeff < 0, top


def _fraction(coeff: Rational, above: list[Term], below: list[Term]) -> Term:
    if coeff != 1:
        top, bottom = int(coeff.numerator), int(coeff.denominator)
        above = above if top == 1 else [term(top), *above]
        below = below if bottom == 1 else [term(bottom), *below]
    numerator = above[0] if len(above) == 1 else mul(*above)
    return Div(numerator, under) if below and (under := mul(*below)) != ONE else numerator


def _exponent(scope: Assumptions, exponent: Form) -> tuple[bool, Term]:
    """Whether a power belongs below the line, and its exponent there."""
    written = scope.write(exponent)
    terms = written.terms if isinstance(written, Add) else (written,)
    mixed = any(isinstance(term, Neg) and term.free for term in terms)
    if all(isinstance(term, Neg) for term in terms) or (
        mixed and not scope.sign(exponent) & signs.POSITIVE
    ):
        return True, scope.write(-exponent)
    return False, written


def _poly_rank(scope: Assumptions, poly: Poly) -> tuple[Any, ...]:
    ranks = sorted([atom_rank(scope, atom) for atom in poly.atoms])
    return len(poly), after_counts(scope, poly.atom), ranks, poly.terms.get((), 0), hash(poly)


def _absorb_power(
    base: Form, exponent: Form, coeff: Rational, factors: dict[Poly, int]
) -> tuple[Form, Rational]:
    """θ^α / θ as θ^(α − 1), and √2 / 2 as 1/√2."""
    part = base.part
    if part is None or part.kernel or len(part.factors) > 1:
        return exponent, coeff
    if not part.factors:
        whole = -1 if coeff.denominator % part.coeff == 0 and part.coeff > 1 else 0
    else:
        ((poly, n),) = part.factors
        whole = factors.get(poly, 0) // n
        factors[poly] = factors.get(poly, 0) - whole * n
    return exponent + forms.number(whole), coeff if part.coeff == 1 else coeff / part.coeff**whole


def _absorb_gamma(
    scope: Assumptions, x: Form, n: int, coeff: Rational, factors: dict[Poly, int]
) -> tuple[Term, Rational]:
    """x Γ(x) as Γ(x + 1), and Γ(x)/(x − 1) as Γ(x − 1)."""
    for step in (1, -1):
        while (
            (part := (x if step > 0 else x - forms.ONE).part) and part.factors and not part.kernel
        ):
            wanted = {poly: power * n * step for poly, power in part.factors}
            if any(factors.get(poly, 0) / power < 1 for poly, power in wanted.items()):
                break
            for poly, power in wanted.items():
                factors[poly] -= power
            coeff /= part.coeff ** (n * step)
            x += forms.number(step)
    if x.shift == 1 and scope.whole(x) and x.number is None:
        return f.factorial(scope.write(x - forms.ONE)), coeff
    return f.gamma(scope.write(x)), coeff


def _joined_products(scope: Assumptions, group: list[tuple[Atom, Form]]) -> tuple[bool, Term]:
    """∏ θₖ^αₖ / ∏ θₖ as ∏ θₖ^(αₖ − 1)."""
    exponents = [exponent for _, exponent in group]
    avoid = NO_SYMBOLS.union(*[exponent.free for exponent in exponents])
    ranged, bodies = _one_range([atom for atom, _ in group], avoid)
    inner = scope.inside(ranged)
    if any(inner.sign(inner.form(b)) & signs.NEGATIVE for b in bodies) and not all(
        exponent.integer is not None for exponent in exponents
    ):
        pairs = zip(bodies, exponents, strict=True)
        return False, mul(*[ranged.over(b) ** scope.write(e) for b, e in pairs])
    pairs = zip(bodies, exponents, strict=True)
    body = inner.simplify(mul(*[b ** scope.write(e) for b, e in pairs]))
    if isinstance(body, Div) and body.top == ONE:
        return True, ranged.over(body.bottom)
    return False, ranged.over(body)


def _orientations(scope: Assumptions, factors: dict[Poly, int], coeff: Rational) -> dict[Poly, int]:
    """The sign to write each polynomial with: positive if known, and else to spare a minus sign."""
    found, open_ones = {}, []
    for poly, n in factors.items():
        found[poly] = 1
        if min(poly.terms.values()) < 0:
            found[poly] = 1 if in_order(scope, poly)[0][1] > 0 else -1
            # A sum with no more minus than plus signs is left as it is, to spare a search.
            plain = len(poly) > 2 and 2 * sum(v * found[poly] < 0 for _, v in poly) <= len(poly)
            lone = len(factors) == 1 and abs(n) == 1
            known = signs.ANY if plain and lone else scope.sign(forms.of_poly(poly))
            if signs.definite(known):
                found[poly] = 1 if known & signs.POSITIVE else -1
            else:
                open_ones += [poly] * (n % 2)
            coeff *= found[poly] ** (n % 2)
    if coeff >= 0:
        return found
    # α − 1 is never turned round, as −(α − 1) reads better than 1 − α.
    turnable = [
        p
        for p in open_ones
        if p.terms.get((), 0) * found[p] >= 0 or max(abs(v) for m, v in p if m) > 1
    ]
    if turnable:
        found[turnable[-1]] *= -1
    return found


def _poly(scope: Assumptions, poly: Poly, sign: int) -> Term:
    if poly.atom:
        return _atom(scope, poly.atom)
    if (poly, sign) in scope.space.written:
        return scope.space.written[poly, sign]
    terms = []

    def is_late(item: tuple[Monomial, int]) -> int:  # α₀ + n − K
        monomial, coeff = item
        return (
            2
            if not monomial
            else len(monomial) == 1 and coeff * sign < 0 and not after_counts(scope, monomial[0][0])
        )

    for monomial, coeff in sorted(in_order(scope, poly), key=is_late):
        atoms = (
            monomial
            if len(monomial) < 2
            else sorted(
                monomial, key=lambda item: (after_counts(scope, item[0]), atom_rank(scope, item[0]))
            )
        )
        powers = [_atom(scope, a) if n == 1 else _atom(scope, a) ** n for a, n in atoms]
        terms.append(_signed(coeff * sign < 0, _fraction(abs(coeff), powers, [])))
    return scope.space.written.setdefault((poly, sign), plus_first(terms))


def plus_first(terms: list[Term]) -> Term:
    """The sum, opening with a plus sign if it can."""
    if not terms:
        return ZERO
    first = next((place for place, part in enumerate(terms) if not isinstance(part, Neg)), 0)
    return add(terms[first], *terms[:first], *terms[first + 1 :])


def _atom(scope: Assumptions, atom: Atom) -> Term:
    own = atom.term
    if isinstance(own, Binder) and atom.kind != "opaque" and _needs_new_index(own, own.free):
        ranged, (body,) = _one_range([atom])
        return ranged.over(body)
    if own is not ONE:
        return own
    args = tuple(scope.write(arg) for arg in atom.args)
    if atom.kind == "polygamma" and args[0] == ZERO:
        return f.digamma(args[1])
    return Call(atom.kind, args)
