"""Integrals of forms, which may depend on other variables too.

Changes of variable move those others out of the integral where they can, so that a nested
integral costs one quadrature for each level and not one for each node of the level above.
"""

from collections.abc import Callable
from math import comb

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import (
    HALF,
    INFINITY,
    NIL,
    UNIT,
    Ball,
    Number,
    Q,
    finite,
    is_whole,
    order,
    sign,
    vanishes,
)
from symbayes.numeric.arithmetic.work import Coarse, Diverges, current
from symbayes.numeric.bounding.corners import TOTALS, Between
from symbayes.numeric.formulas import functions
from symbayes.numeric.formulas.forms import (
    Exp,
    Form,
    Lazy,
    Log,
    Plus,
    Value,
    Var,
    atoms,
    calls,
    factors,
    is_nested,
    variables,
)
from symbayes.numeric.formulas.operations import (
    add,
    bounds,
    div,
    exp,
    expand,
    gate,
    is_gate,
    known_sign,
    mul,
    positive,
    power,
    settled,
    sub,
    substitute,
    summands,
    without,
)
from symbayes.numeric.formulas.polynomials import (
    coefficients,
    exponent_of,
    has_parity,
    quadratic,
    separate,
)
from symbayes.numeric.integration.incomplete import beta_tail, lower_gamma, upper_gamma
from symbayes.numeric.integration.spans import over_span, rescaled
from symbayes.numeric.solving.pieces import converging, pieces, spans
from symbayes.numeric.solving.roots import increasing

Total = Callable[[Value, Var, Value, Value], Value]


def between(low: Value, high: Value, whole: bool = False) -> Var:
    """A new variable that runs between two limits, in either order."""
    ends = sorted([*bounds(low), *bounds(high)], key=increasing)
    return Var(ends[0], ends[-1], whole)


def integrate(value: Value, var: Var, low: Value, high: Value) -> Value:
    if type(value) is tuple:
        return tuple(integrate(entry, var, low, high) for entry in value)
    if not variables((low, high)):
        if order(low, high) == 0:
            return NIL
        if order(low, high) > 0:
            return integrate(mul(-UNIT, value), var, high, low)
    found = by_terms(_of_product, value, var, low, high)
    cancelled = type(found) is Ball and vanishes(found) and low == -high
    return NIL if cancelled and has_parity(value, var, -1) else found


TOTALS.append(integrate)


def by_terms(total: Total, value: Value, var: Var, low: Value, high: Value) -> Value:
    """Take a sum term by term, so that each has its own peak. `total` does one product."""

    def wanted(base: Form) -> bool:
        kernel = type(base) is Plus and len(base.terms) == 1 and base.variables == {var}
        return var in base.variables and not (kernel and positive(base))

    groups: dict[Value, list[Value]] = {}
    for term in summands(expand(value, wanted, 40)) if value != 0 else ():
        outside, inside = separate(term, var)
        groups.setdefault(inside, []).append(outside)
    found, failures, directions = [], [], []
    for inside, outsides in groups.items():
        tick()
        outside = add(*outsides)
        try:
            found.append(mul(outside, total(inside, var, low, high)))
        except Diverges as error:
            side = known_sign(outside)
            cancelled = vanishes(factors(outside)[0])
            directions.append(0 if cancelled else error.direction * side)
            failures.append(error)
    if not failures:
        return add(*found)
    if len(failures) == 1 and cancelled:
        raise Coarse("an integral that diverges has a factor that cannot be told from 0")
    if len(failures) == 1 or set(directions) in ({1}, {-1}):
        raise Diverges(str(failures[0]), directions[0])
    # The terms diverge in ways that may cancel.
    return total(expand(value, _is_exponential), var, low, high)


def _is_exponential(base: Form) -> bool:
    """Whether each term of a sum has an exponential factor, which one outside it may cancel."""
    return all(exponent_of(term)[0] != 0 for term in summands(base))


def postponed(total: Total, value: Value, var: Var, low: Value, high: Value) -> Lazy:
    inner = Var(var.low, var.high, var.whole)
    return Lazy(total, (substitute(value, {var: inner}), inner, low, high), inner)


def _of_product(value: Value, var: Var, low: Value, high: Value) -> Value:
    others = variables((value, low, high)) - {var}
    if var not in variables(value):
        if finite(low) and finite(high):
            return mul(value, sub(high, low))
        raise Diverges("the integral diverges", 1)
    rules = [_gaussian, _scaled] + (
        [_gated, _by_cases, _mirrored, _euler, _incomplete, _on_unit] if others else [_swapped]
    )
    for rule in rules:
        if (found := rule(value, var, low, high)) is not None:
            return found
    if others:
        return postponed(integrate, value, var, low, high)
    if any(calls(part, functions.floor) for part in atoms(value, var)):
        raise CannotEvaluate("an integrand is rounded to whole numbers, so it has too many jumps")
    parts = pieces(value, var, low, high)
    if any(map(is_gate, atoms(value, var))):
        return _joined([(integrate, p.value, p.var, p.var.low, p.var.high) for p in parts])
    return _joined(
        [(over_span, p.value, p.var, *ends) for p in parts for ends in spans(p.value, p.var)]
    )


def _joined(parts: list[tuple[Total, Value, Var, Value, Value]]) -> Value:
    found, directions = [], set()
    for total, *arguments in parts:
        try:
            found.append(total(*arguments))
        except Diverges as error:
            directions.add(error.direction)
    if directions:
        raise Diverges("the integral diverges", directions.pop() if len(directions) == 1 else 0)
    return add(*found)


def _on_unit(value: Value, var: Var, low: Value, high: Value) -> Value:
    """Move limits that vary into the integrand."""
    if not variables((low, high)):
        return None
    moved = _moved(value, var, low, high)
    nested = any(is_nested(moved, other) for other in variables(moved))
    if nested and current().strict and variables(value) == {var}:
        return Between(integrate, value, var)(moved, low, high)
    return moved


def _moved(value: Value, var: Var, low: Value, high: Value) -> Value:
    if finite(low) and finite(high):
        unit = Var(NIL, UNIT)
        moved = rescaled(value, var, low, high, unit)
        return mul(sub(high, low), integrate(moved, unit, NIL, UNIT))
    end, side = (low, sign(high)) if finite(low) else (high, sign(low))
    distance = Var(NIL)
    moved = substitute(value, {var: add(end, mul(Q(side), distance))}, settle=True)
    return mul(Q(side if finite(low) else -side), integrate(moved, distance, NIL, INFINITY))


def _swapped(value: Value, var: Var, low: Value, high: Value) -> Value:
    """Take a positive double integral in the other order, if that leaves no quadrature nested."""
    for base, exponent in factors(value)[1].items():
        if calls(base, integrate) and exponent == 1:
            body, inner, *ends = base.args
            body = mul(body, without(value, base))
            if positive(body) and not variables(tuple(ends)):
                once = integrate(body, var, low, high)
                if not is_nested(once, inner):
                    return integrate(once, inner, *ends)
    return None


def _gated(value: Value, var: Var, low: Value, high: Value) -> Value:
    """Turn a gate that is linear in the variable into a limit."""
    for base in filter(is_gate, factors(value)[1]):
        offset, slope = coefficients(base.args[0], var, 1) or (NIL, NIL)
        side = Q(known_sign(slope))
        if not side:
            continue
        root = settled(div(mul(-UNIT, offset), slope))
        rest = without(value, base)
        near, far = (low, high)[:: int(side)]
        before = gate(mul(side, sub(near, root)), True)
        inside = mul(
            gate(mul(side, sub(root, near)), False), gate(mul(side, sub(far, root)), False)
        )
        cut = (root, high) if side > 0 else (low, root)
        return add(
            before and mul(before, integrate(rest, var, low, high)),
            inside and mul(inside, integrate(rest, var, *cut)),
        )
    return None


def _by_cases(value: Value, var: Var, low: Value, high: Value) -> Value:
    """Take each side of a linear gate that lies within another, as in |x − y| < c."""
    for outer in filter(is_gate, factors(value)[1]):
        for inner in filter(is_gate, atoms(outer.args[0], var)):
            lead, closed = inner.args
            line = coefficients(lead, var, 1)
            if line and known_sign(line[1]):
                other = gate(mul(-UNIT, lead), not closed)
                cases = [
                    mul(holds, substitute(value, {holds: UNIT, fails: NIL}))
                    for holds, fails in ((inner, other), (other, inner))
                ]
                return add(*[integrate(case, var, low, high) for case in cases])
    return None


def _mirrored(value: Value, var: Var, low: Value, high: Value) -> Value:
    """Move an integral over the negative numbers to the positive ones."""
    if (low, high) != (-INFINITY, NIL):
        return None
    distance = Var(NIL)
    return integrate(substitute(value, {var: mul(-UNIT, distance)}), distance, NIL, INFINITY)


def _monomial(value: Value, var: Var) -> tuple[Value, Number] | None:
    """(q, p) if the form is exp(q) · varᵖ."""
    exponent, rest = exponent_of(value)
    scale, powers = factors(rest)
    return (exponent, powers.get(var, NIL)) if scale == 1 and set(powers) <= {var} else None


def _gaussian(value: Value, var: Var, low: Value, high: Value) -> Value:
    """Shift and scale xᵏ exp(c + bx − ax²) on the line to zʲ exp(−z²)."""
    exponent, k = _monomial(value, var) or (NIL, HALF)
    c, b, a = quadratic(exponent, var) if is_whole(k) and 0 <= k <= 64 else (NIL, NIL, NIL)
    if a == 0 or (finite(low) and finite(high)):
        return None
    a = mul(-UNIT, a)
    whole_line = (low, high) == (-INFINITY, INFINITY)
    if not whole_line and not (k == 0 and variables((low, high)) and positive(a)):
        return None
    exists, centre = converging(a), div(b, mul(Q(2), a))
    front = mul(exists, exp(add(c, mul(HALF, b, centre))), power(a, -HALF))
    z = Var(NIL)

    def half_moment(j: int) -> Number:
        return _of_product(mul(power(z, Q(j)), exp(mul(-UNIT, z, z))), z, NIL, INFINITY)

    if not whole_line:
        gap = sub(low, centre) if finite(low) else sub(centre, high)
        if high == -INFINITY or low == INFINITY:
            return None
        return mul(front, half_moment(0), functions.erfc(mul(gap, power(a, HALF))))
    return add(*[
        mul(front, 2 * comb(int(k), j) * half_moment(j), power(centre, k - j), power(a, Q(-j, 2)))
        for j in range(0, int(k) + 1, 2)
    ])  # fmt: skip


def _decay(value: Value, var: Var) -> tuple[Value, Number] | None:
    """(r, d) if the exponential factors of the form are exp(−r · varᵈ)."""
    parts = [separate(term, var) for term in summands(exponent_of(value)[0])]
    powers = factors(parts[0][1])[1]
    if set(powers) != {var} or any(inside != parts[0][1] for _, inside in parts):
        return None
    return mul(-UNIT, add(*[outside for outside, _ in parts])), powers[var]


def _scaled(value: Value, var: Var, low: Value, high: Value) -> Value:
    """Put z = r · xᵈ in xᵖ (log x)ᵐ exp(−r · xᵈ) on the positive numbers."""
    decay = _decay(value, var) if (low, high) == (NIL, INFINITY) else None
    rest = exponent_of(value)[1]
    if not decay or decay == (UNIT, UNIT) or not set(factors(rest)[1]) <= {var, Log(var)}:
        return None
    rate, degree = decay
    if not variables(rate) and not positive(rate):
        return None
    z = Var(NIL)
    x = power(div(z, rate), 1 / degree)
    moved = mul(substitute(rest, {var: x}), exp(mul(-UNIT, z)), div(x, z), abs(1 / degree))
    return mul(converging(rate), integrate(moved, z, NIL, INFINITY))


def _euler(value: Value, var: Var, low: Value, high: Value) -> Value:
    """An inner integral whose exponents vary under a hyperprior, as a beta or gamma function."""
    exponent, plain = exponent_of(value)
    rest, powers = sub(UNIT, var), factors(plain)[1]
    other = Log(rest) if high == 1 else var
    weights: dict[Value, Value] = dict.fromkeys((Log(var), other), NIL)
    for outside, inside in (separate(term, var) for term in summands(exponent)):
        weights[inside] = add(weights.get(inside, NIL), outside)
    if low != 0 or len(weights) > 2 or not set(powers) <= ({var, rest} if high == 1 else {var}):
        return None
    a = add(weights[Log(var)], powers.get(var, NIL) + 1)
    if high == 1:
        b = add(weights[other], powers.get(rest, NIL) + 1)
        return mul(converging(a), converging(b), functions.beta(a, b))
    rate = mul(-UNIT, weights[other])
    if high != INFINITY or not positive(rate):
        return None
    return mul(converging(a), functions.gamma(a), power(rate, mul(-UNIT, a)))


def _incomplete(value: Value, var: Var, low: Value, high: Value) -> Value:
    """An inner integral with one varying limit, as an incomplete beta or gamma function."""
    if not variables((low, high)):
        return None
    if variables(low) and variables(high):
        upto = [_incomplete(value, var, NIL, end) for end in (high, low)]
        return None if None in upto else sub(*upto)
    limit = low if variables(low) else high
    powers, rest = dict(factors(value)[1]), sub(UNIT, var)
    a, b = powers.pop(var, NIL) + 1, powers.pop(rest, NIL) + 1
    if min(sign(a), sign(b)) <= 0 or not positive(var):
        return None
    if not powers and positive(rest) and (low == 0 or high == 1):
        ends = (limit, sub(UNIT, limit))
        return beta_tail(*((*ends, a, b) if low == 0 else (*ends[::-1], b, a)))
    if b != 1 or not all(type(base) is Exp for base in powers):
        return None
    return _gamma_tail(value, var, a, low, high)


def _gamma_tail(value: Value, var: Var, a: Value, low: Value, high: Value) -> Value:
    """∫ xᵃ⁻¹ exp(−rx) dx from 0 or up to ∞, if the exponent of the value is of that form."""
    rate, degree = _decay(value, var) or (NIL, NIL)
    if not (degree == 1 and positive(rate) and (low == 0 or high == INFINITY)):
        return None
    tail, limit = (lower_gamma, high) if low == 0 else (upper_gamma, low)
    return mul(power(rate, -a), tail(a, mul(rate, limit)))
