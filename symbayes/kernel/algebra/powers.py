"""Powers, exponentials and logarithms. A product is split only over factors of known sign."""

from __future__ import annotations

from dataclasses import replace

from flint import fmpz

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import forms, signs
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.forms import ONE, Form, Part, Undefined
from symbayes.kernel.algebra.nonlinear import by_indicator
from symbayes.kernel.algebra.polynomials import (
    Atom,
    common,
    expand,
    monomial_factors,
    rational_content,
)
from symbayes.model import functions as f
from symbayes.model.terms import INF, Prod, Sum

MAX_FACTORED_BITS = 80
MAX_PIVOTS = 8
_MINUS_ONE = -ONE


def divide(scope: Assumptions, top: Form, bottom: Form) -> Form:
    inverse = power(scope, bottom, _MINUS_ONE)
    return ONE if top == bottom else top * inverse


def power(scope: Assumptions, base: Form, exponent: Form) -> Form:
    n = exponent.integer
    if n is not None and (n >= 0 or len(base) == 1):
        return base**n
    if forms.is_zero(base):
        if scope.sign(exponent) != signs.POSITIVE:
            raise Undefined("there is a division by zero")
        return forms.ZERO
    if (
        (part := base.part)
        and part.poly
        and abs(part.coeff) == 1
        and scope.sign(base) == signs.POSITIVE
        and not by_indicator(part.poly)
    ):
        return forms.raised(scope.atom("base", base), exponent)
    whole = n is not None or scope.whole(exponent)
    pieces = _pieces(scope, base, any_sign=whole)
    return forms.product([forms.raised(atom, own * exponent) for atom, own in pieces])


def by_parity(scope: Assumptions, form: Form) -> Form:
    """The form with the exponents of −1 taken modulo 2."""
    sign = scope.space.atoms.get(("base", _MINUS_ONE))
    if sign is None or sign not in form.atoms:
        return form
    parts = []
    for part in form:
        exponent = dict(part.kernel).get(sign, forms.ZERO)
        own = exponent.part
        if own and not own.kernel and all(n > 0 for _, n in own.factors):
            terms = [
                (Part(own.kernel, own.coeff * c, monomial_factors(m)))
                for m, c in expand(own.factors).items()
            ]
            even = [
                t.form.scaled(t.coeff // 2 * 2 / t.coeff)
                for t in terms
                if scope.whole(t.form.scaled(1 / t.coeff))
            ]
            parts.append(part.form * forms.raised(sign, -forms.total(even)))
        else:
            parts.append(part.form)
    return forms.total(parts)


def _pieces(scope: Assumptions, form: Form, *, any_sign: bool = False) -> list[tuple[Atom, Form]]:
    """A form as powers of bases, none of them negative where the whole is positive."""
    part = form.part
    if part is None:
        return _pieces_of_sum(scope, form, any_sign=any_sign)
    primes = _primes(part) if part.coeff != 1 else ()
    pieces = [(scope.atom("base", forms.number(p)), forms.number(n)) for p, n in primes]
    rest = _signed_factors(scope, part, pieces, any_sign=any_sign)
    for atom, exponent in sorted(part.kernel, key=hash):
        root = exponent.number is not None and exponent.integer is None
        if any_sign or root or not scope.atom_sign(atom) & signs.NEGATIVE:
            pieces.append((atom, exponent))
        else:
            rest *= forms.raised(atom, exponent)
    if rest == -ONE and not any_sign:
        raise CannotDerive("a negative number has no real logarithm or fractional power")
    if rest != ONE:
        # One factor of unknown sign must be positive, so 1/x may be written through x.
        below = rest.part and not rest.part.kernel and [n for _, n in rest.part.factors] == [-1]
        pieces.append(
            (scope.atom("base", rest**-1), -ONE) if below else (scope.atom("base", rest), ONE)
        )
    return pieces


def _pieces_of_sum(scope: Assumptions, form: Form, *, any_sign: bool) -> list[tuple[Atom, Form]]:
    numerator, inverse = forms.over_sums(form)
    if numerator and inverse != ONE and inverse.part and scope.sign(inverse) == signs.POSITIVE:
        return _pieces(scope, inverse) + _pieces(scope, numerator, any_sign=any_sign)
    content = _content(scope, form)
    if any_sign and not scope.sign(form) & signs.POSITIVE:
        content = -content
    primitive = (scope.atom("base", form * content**-1), ONE)
    return [*_pieces(scope, content, any_sign=any_sign), primitive]


def _signed_factors(
    scope: Assumptions, part: Part, pieces: list[tuple[Atom, Form]], *, any_sign: bool
) -> Form:
    """Add to `pieces` the polynomials whose sign is no obstacle, and give the others' product."""
    sign, unsigned = (1 if part.coeff > 0 else -1), []
    for poly, n in sorted(part.factors, key=hash):
        base = forms.of_poly(poly)
        known = scope.sign(base)
        if not known & signs.POSITIVE:
            base, sign = -base, -sign if n % 2 else sign
        elif known & signs.NEGATIVE and not any_sign:
            if n % 2:
                unsigned.append(base**n)
                continue
            base, n = base**2, n // 2
        pieces += [(atom, own.scaled(n)) for atom, own in _by_cases(scope, base)]
    return forms.product(unsigned).scaled(sign)


def _by_cases(scope: Assumptions, base: Form) -> list[tuple[Atom, Form]]:
    """A base by itself, or c a + (1 − c) b as aᶜ b¹⁻ᶜ for an indicator c and positive a and b."""
    part = base.part
    test, *cases = (part and part.poly and by_indicator(part.poly)) or (ONE,)
    cases = [case.scaled(part.coeff) for case in cases] if part else []
    if not cases or any(scope.sign(case) != signs.POSITIVE for case in cases):
        return [(scope.atom("base", base), ONE)]
    pairs = zip(cases, (test, ONE - test), strict=True)
    return [(atom, own * weight) for case, weight in pairs for atom, own in _pieces(scope, case)]


def _content(scope: Assumptions, form: Form) -> Form:
    """A positive factor without which a sum is the same for all its multiples, as far as can be."""
    parts = sorted(form, key=hash)
    factors = [forms.of_poly(*item) for item in common([part.factors for part in parts])]
    signed = [(scope.sign(factor), factor) for factor in factors]
    positive = [
        -x if sign == signs.NEGATIVE else x
        for sign, x in signed
        if sign in (signs.NEGATIVE, signs.POSITIVE)
    ]
    content = forms.product(positive).scaled(rational_content([part.coeff for part in parts]))
    e = scope.atom("e")
    exponents = list(dict.fromkeys(dict(part.kernel).get(e, forms.ZERO) for part in parts))

    def rank(pivot: Form) -> tuple[int, int]:
        shifted = frozenset(exponent - pivot for exponent in exponents)
        return sum(part.coeff < 0 for exponent in shifted for part in exponent), hash(shifted)

    return (
        content * forms.raised(e, min(exponents, key=rank))
        if len(exponents) <= MAX_PIVOTS
        else content
    )


def _primes(part: Part) -> list[tuple[int, int]]:
    found = []
    for value, sign in ((abs(part.coeff.numerator), 1), (part.coeff.denominator, -1)):
        if value.bit_length() > MAX_FACTORED_BITS:
            found.append((int(value), sign))
        elif value > 1:
            found += [(int(prime), sign * int(n)) for prime, n in fmpz(int(value)).factor()]
    return found


def exp(scope: Assumptions, exponent: Form) -> Form:
    plain, factors = [], []
    for part in sorted(exponent, key=hash):
        logs = [atom for atom, own in part.kernel if own == ONE and _is_log(atom)]
        if len(logs) != 1:
            plain.append(part)
            continue
        weight = part._replace(kernel=part.kernel - {(logs[0], ONE)}).form
        base = logs[0].args[0]
        if isinstance(total := logs[0].term, Sum):
            base = scope.form(Prod(f.exp(total.body), *total.fields()[1:]))
        factors.append(power(scope, base, weight))
    return forms.product([forms.raised(scope.atom("e"), forms.of_parts(plain)), *factors])


def _is_log(atom: Atom) -> bool:
    if isinstance(atom.term, Sum) and atom.term.high != INF:
        return any(inner.kind == "log" for inner in atom.args[0].atoms)
    return atom.kind == "log"


def log(scope: Assumptions, form: Form) -> Form:
    if not form:
        raise Undefined("0 has no logarithm")
    return forms.total([own * _log_atom(scope, atom) for atom, own in _pieces(scope, form)])


def _log_atom(scope: Assumptions, atom: Atom) -> Form:
    if atom.kind == "e":
        return ONE
    if atom.kind == "prod" and isinstance(term := atom.term, Prod):
        inner = scope.inside(term)
        if not inner.sign(inner.form(term.body)) & signs.NEGATIVE:
            return scope.form(Sum(*replace(term, body=f.log(term.body)).fields()))
    return forms.raised(
        scope.atom("log", atom.args[0] if atom.kind == "base" else forms.raised(atom))
    )
