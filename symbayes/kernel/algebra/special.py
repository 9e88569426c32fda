"""Special functions: each is rewritten through a few others, and Γ and ψ are shifted."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from math import floor

from gmpy2 import comb, fac, mpq

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import forms, powers, signs
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.forms import HALF, ONE, ZERO, Form, Undefined, number
from symbayes.kernel.algebra.polynomials import Atom, Rational
from symbayes.model import functions as f
from symbayes.model.functions import spelled_out
from symbayes.model.terms import PI, Call, Relation, Term, add, mul

RECURRENCE = "gamma-recurrence"
BETA_IN_GAMMAS = "beta-normaliser"

# Further than these, a shift would cost more than it could show, and the function stays an atom.
MAX_FACTORIAL = 5000
MAX_SHIFT = 256
MAX_SYMBOLIC_SHIFT = 64
MAX_ELEMENTARY = 40
MAX_CONTIGUOUS = 4


def call(scope: Assumptions, term: Call) -> Form:
    name = term.name
    if name == "indicator":
        if isinstance(event := term.args[0], Relation) and event.op == "=":
            return _delta(scope, scope.form(event.left), scope.form(event.right))
        decided = scope.holds(term.args[0])
        unknown = forms.of_atom(scope.atom(name, term, term=term))
        return unknown if decided is None else number(int(decided))
    if name == "binomial":
        n, k = (scope.form(arg).integer for arg in term.args)
        if n is not None and k is not None and 0 <= n <= MAX_FACTORIAL:
            return number(comb(n, k) if k >= 0 else 0)
    spelled = (
        None if name == "beta" and BETA_IN_GAMMAS in scope.space.without else spelled_out(term)
    )
    if spelled is not None:
        return scope.form(spelled)
    args = [scope.form(arg) for arg in term.args]
    rule = _RULES.get(name)
    value = rule(scope, *args) if rule else None
    return forms.raised(scope.atom(name, *args)) if value is None else value


def _anchor(scope: Assumptions, x: Form, reach: int) -> tuple[Form, int]:
    """x as a standard argument, off the poles if it can be, plus a whole shift."""
    shift = x.shift
    anchor = x - number(shift) if shift else x
    if x.integer is not None and shift <= 0:
        raise Undefined(f"the Gamma function has a pole at {shift}")

    def is_positive(step: int) -> bool:
        return scope.sign(anchor + number(step)) == signs.POSITIVE

    if is_positive(0):
        steps = 0
    elif is_positive(1):
        steps = 1
    elif x.free and scope.whole(x) and is_positive(reach):
        steps = 2 if is_positive(2) else bisect_left(range(reach), True, key=is_positive)
    else:
        steps = 0
    anchor, shift = anchor + number(steps) if steps else anchor, shift - steps
    if abs(shift) <= reach and (x.free or anchor == HALF or shift < 0):
        return anchor, shift
    # For a number, or far from the standard argument, the first one met nearby takes its place.
    met = scope.space.anchors.setdefault((anchor, reach), [])
    far = next((other for other in met if abs(shift - other) <= reach), shift)
    met += [] if far in met else [far]
    return anchor + number(far), shift - far


def _passed(anchor: Form, shift: int) -> list[Form]:
    """The arguments at which the recurrence is used on the way from the anchor."""
    return [anchor + number(step) for step in range(min(shift, 0), max(shift, 0))]


def has_rarer_identity(atom: Atom) -> bool:
    """Whether an exhaustive workspace may rewrite the atom further."""
    duplicated = atom.kind == "gamma" and _is_double(atom.args[0])
    return (
        duplicated
        or atom.kind in ("incomplete_beta", "lower_gamma")
        or (
            atom.kind == "prod"
            and not any(a.kind == "entry" for a in atom.args[0].atoms)
            and not any(part.kernel for part in atom.args[0])
        )
    )


def _is_double(x: Form) -> bool:
    """Whether x is twice a polynomial with whole coefficients, give or take a constant."""
    part = (x - number(x.offset)).part
    return part is not None and not part.kernel and abs(part.coeff) == 2


def _gamma(scope: Assumptions, x: Form) -> Form | None:
    if RECURRENCE in scope.space.without:
        return None
    if x.integer is not None and 0 < x.integer <= MAX_FACTORIAL:
        return number(fac(x.integer - 1))
    if scope.space.exhaustive and _is_double(x):  # Legendre's duplication formula
        half = scope.write(x.scaled(mpq(1, 2)))
        return scope.form(
            2 ** (2 * half - 1) * f.gamma(half) * f.gamma(half + mul(1) / 2) / f.sqrt(PI)
        )
    anchor, shift = _anchor(scope, x, MAX_SYMBOLIC_SHIFT if x.free else MAX_SHIFT)
    at_anchor = forms.raised(scope.atom("gamma", anchor))
    if anchor == HALF:
        at_anchor = powers.power(scope, scope.form(PI), HALF)
    if not shift:
        return at_anchor
    steps = forms.product(_passed(anchor, shift))
    return at_anchor * steps if shift >= 0 else powers.divide(scope, at_anchor, steps)


def _polygamma(scope: Assumptions, order: Form, x: Form) -> Form:
    m = order.integer
    if m is None or not 0 <= m <= MAX_SHIFT:
        raise CannotDerive("the order of a polygamma function must be a small whole number")
    anchor, shift = _anchor(scope, x, MAX_ELEMENTARY)
    steps = [powers.power(scope, point, number(-m - 1)) for point in _passed(anchor, shift)]
    weight = (-1) ** m * fac(m) * (1 if shift > 0 else -1)
    return forms.raised(scope.atom("polygamma", order, anchor)) + forms.total(steps).scaled(weight)


def _small(x: Form) -> int:
    return x.integer if x.integer is not None and 0 < x.integer <= MAX_ELEMENTARY else 0


def _plainness(*args: Form) -> tuple[int, ...]:
    """An order on arguments, to choose between the two sides of a reflection formula."""
    first = args[0]
    terms = sum(len(poly) for part in first for poly, _ in part.factors)
    negative = sum(part.coeff < 0 for part in first)
    return terms, negative, int((first.number or 0) > mpq(1, 2)), *map(hash, args)


def _contiguous(scope: Assumptions, x: Term, a: Form, b: Form) -> Term | None:
    """B(x; a, b) through a neighbour with a smaller shift, by parts."""
    p, q = scope.write(a), scope.write(b)
    for own, da, db in ((a, 1, 0), (b, 0, 1)):
        if own.free and 0 < own.shift <= MAX_CONTIGUOUS:
            end = (db - da) * x ** (p - da) * (1 - x) ** (q - db)
            lower = f.incomplete_beta(x, p - da, q - db)
            return (scope.write(own - ONE) * lower + end) / (p + q - 1)
        if own.free and 0 > own.shift >= -MAX_CONTIGUOUS:
            end = (db - da) * x**p * (1 - x) ** q
            return ((p + q) * f.incomplete_beta(x, p + da, q + db) - end) / scope.write(own)
    return None


def _incomplete_beta(scope: Assumptions, x: Form, a: Form, b: Form) -> Form | None:
    at, p, q = map(scope.write, (x, a, b))
    if not x and scope.sign(a) == signs.POSITIVE:
        return ZERO
    if n := _small(b):
        terms = [f.binomial(n - 1, k) * (-1) ** k * at ** (p + k) / (p + k) for k in range(n)]
        return scope.form(add(*terms))
    if scope.space.exhaustive and (shifted := _contiguous(scope, at, a, b)) is not None:
        return scope.form(shifted)
    reflects = scope.space.exhaustive or scope.sign(a) == signs.POSITIVE == scope.sign(b)
    if reflects and (_small(a) or _plainness(ONE - x, b, a) < _plainness(x, a, b)):
        return scope.form(f.beta(p, q) - f.incomplete_beta(1 - at, q, p))
    return scope.form(f.beta(p, q) / 2) if reflects and x == HALF and a == b else None


def _lower_gamma(scope: Assumptions, a: Form, x: Form) -> Form | None:
    at = scope.write(x)
    if scope.space.exhaustive and a.free and 0 < a.shift <= MAX_CONTIGUOUS:
        p = scope.write(a - ONE)
        return scope.form(p * f.lower_gamma(p, at) - at**p * f.exp(-at))
    if not (n := _small(a)):
        return None
    series = add(*[at**k / f.factorial(k) for k in range(n)])
    return scope.form(f.factorial(n - 1) * (1 - f.exp(-at) * series))


def _kummer(scope: Assumptions, a: Form, b: Form, z: Form) -> Form | None:
    """₁F₁ is elementary if Euler's integral for it is that of a polynomial times an exponential."""
    p, q, rate = _small(a), _small(b - a), scope.write(-z)
    if not z or a == b:
        return powers.exp(scope, z)
    if not p or not q or p + q > MAX_CONTIGUOUS:
        return None
    terms = [
        f.binomial(q - 1, k) * (-1) ** k * f.lower_gamma(p + k, rate) / rate ** (p + k)
        for k in range(q)
    ]
    return scope.form(add(*terms) / f.beta(p, q))


def _normal_cdf(scope: Assumptions, x: Form) -> Form | None:
    if _plainness(-x) < _plainness(x):
        return ONE - forms.raised(scope.atom("normal_cdf", -x))
    return None if x else HALF


def _absolute(scope: Assumptions, x: Form) -> Form:
    sign = scope.sign(x)
    if signs.definite(sign):
        return -x if sign & signs.NEGATIVE else x
    if x.part is None:
        return forms.raised(scope.atom("abs", min(x, -x, key=hash)))
    return powers.power(scope, x**2, HALF)


def _delta(scope: Assumptions, i: Form, j: Form) -> Form:
    sign = scope.sign(i - j)
    if sign == signs.ZERO or not sign & signs.ZERO:
        return ONE if sign == signs.ZERO else ZERO
    i, j = sorted((i, j), key=hash)
    return forms.of_atom(scope.atom("delta", i, j, term=f.delta(scope.write(i), scope.write(j))))


def _floor(scope: Assumptions, x: Form) -> Form:
    value: Rational | None = x.number
    if value is not None or scope.whole(x):
        return x if value is None else number(floor(value))
    return forms.raised(scope.atom("floor", x - number(x.shift))) + number(x.shift)


def _minimum(scope: Assumptions, x: Form, y: Form) -> Form | None:
    sign = scope.sign(x - y)
    if signs.definite(sign):
        return y if sign & signs.POSITIVE else x
    x, y = sorted((x, y), key=hash)
    return forms.of_atom(
        scope.atom("min", x, y, term=Call("min", (scope.write(x), scope.write(y))))
    )


_RULES: dict[str, Callable[..., Form | None]] = {
    "exp": powers.exp,
    "log": powers.log,
    "gamma": _gamma,
    "polygamma": _polygamma,
    "digamma": lambda scope, x: _polygamma(scope, ZERO, x),
    "incomplete_beta": _incomplete_beta,
    "lower_gamma": _lower_gamma,
    "normal_cdf": _normal_cdf,
    "hyp1f1": _kummer,
    "abs": _absolute,
    "delta": _delta,
    "floor": _floor,
    "min": _minimum,
}
