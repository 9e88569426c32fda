"""An integrand as a function of t on the whole line, evaluated through its logarithm.

On (0, 1), t = logit x, and U is the distance from the nearer end, so 1 − x is never a difference.
On (0, ∞), t = log x and U = x.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeAlias

from flint import arb

from symbayes.budget import tick
from symbayes.numeric.arithmetic.balls import (
    INFINITY,
    NIL,
    UNIT,
    Ball,
    Number,
    as_arb,
    finite,
    is_whole,
    sharp,
    sign,
    size,
    vanishes,
)
from symbayes.numeric.arithmetic.elementary import as_whole
from symbayes.numeric.arithmetic.work import Coarse, Diverges, Undefined, at_precision, current
from symbayes.numeric.bounding.enclosures import can_bound, for_bounds, in_gammas
from symbayes.numeric.formulas.asymptotics import Leading, U, leading, toward
from symbayes.numeric.formulas.forms import (
    Exp,
    Form,
    Lazy,
    Log,
    Plus,
    Value,
    Var,
    atoms,
    factors,
    is_nested,
    variables,
)
from symbayes.numeric.formulas.operations import at, mul, product, sub, summands
from symbayes.numeric.formulas.polynomials import exponent_of

REST = sub(UNIT, U)
_DEEPEST = 20_000
_Quick: TypeAlias = Callable[[arb], arb]


class Sample(NamedTuple):
    """sign · exp(log). A sign of 0 is for a value no larger than that."""

    sign: int
    log: arb


class Node:
    """One value of t, with the values and logarithms that integrands have needed there."""

    __slots__ = ("known", "logs", "upper")

    def __init__(self, t: arb, bounded: bool) -> None:
        self.upper = not t < 0
        self.logs: dict[Form, Sample | None] = {}
        if bounded:
            t = -abs(t)
            shrink = -t.exp().log1p()
            t += shrink
            self.logs[REST] = Sample(1, shrink)
        near = Ball(t.exp())
        if near.bits < 8:
            raise Coarse("an integrand decays too slowly")
        self.known: dict[Form, Number] = {U: near}
        self.logs[U] = Sample(1, t)

    def value(self, form: Value) -> Number:
        """With more precision where the form cancels near an end, as 1 − xᶜ does near 1."""
        work, near = current(), self.known[U]
        work.guessed = False
        depth = abs(size(near)) if abs(size(near)) < _DEEPEST else 0
        precisions = sorted({0, depth, 4 * work.prec})
        for extra in precisions:
            try:
                if extra:
                    with at_precision(work.goal, work.prec + extra // 64 * 64 + 64):
                        found = at(form, {U: sharp(near)})
                else:
                    found = at(form, self.known)
            except (Undefined, Coarse) as error:
                if isinstance(error, Undefined) and not work.guessed:
                    raise
                found = None
            except Diverges:
                # An inner integrand may have lost the small constant that keeps it from a pole.
                if extra == precisions[-1] and depth == abs(size(near)):
                    raise
                found = None
            else:
                if type(found) is not Ball or found.bits > work.goal - 8 or is_nested(form, U):
                    break
        if found is None:
            raise Coarse("an integrand is not known well enough near an end")
        return found

    def log(self, base: Form, quick: _Quick | None) -> Sample | None:
        """The logarithm of |base|, or None if that is exactly 0."""
        if quick and (x := quick(self.known[U].arb)).rel_accuracy_bits() > current().goal + 8:
            if type(base) is Exp:
                return Sample(1, x)
            if x > 0 or x < 0:
                return Sample(1 if x > 0 else -1, abs(x).log())
        if base in self.logs:
            return self.logs[base]
        value = self.value(base.arg if type(base) is Exp else base)
        if not finite(value):
            raise Undefined("an integrand is infinite")
        found = Sample(1, as_arb(value)) if type(base) is Exp else _sample_of(value)
        self.logs[base] = found
        return found


def _sample_of(x: Number) -> Sample | None:
    if vanishes(x):
        return None if x == 0 else Sample(0, x.arb.abs_upper().log())
    return Sample(sign(x), abs(as_arb(x)).log())


def _in_arb(form: Value) -> _Quick:
    """An elementary form as a function on Arb's own balls, which is quicker than `at`."""
    if not isinstance(form, Form):
        constant = as_arb(form)
        return lambda u: constant
    if form is U:
        return lambda u: u
    if type(form) is Plus:
        terms = [_in_arb(term) for term in summands(form)]
        return lambda u: sum([term(u) for term in terms])
    if type(form) is Log:
        inner = _in_arb(form.arg)
        return lambda u: inner(u).log()
    exponent, rest = exponent_of(form)
    scale, powers = factors(rest)
    raised = [(_in_arb(base), as_arb(e)) for base, e in powers.items()]
    start, growth = as_arb(scale), exponent != 0 and _in_arb(exponent)

    def times(u: arb) -> arb:
        found = start * growth(u).exp() if growth else start
        for base, e in raised:
            found *= base(u) ** e
        return found

    return times


def _quick(base: Form) -> _Quick | None:
    if base is U or base == REST or any(type(part) is Lazy for part in atoms(base, U)):
        return None
    return _in_arb(base.arg if type(base) is Exp else base)


class _Half:
    """A product of powers, ready to be sampled."""

    def __init__(self, form: Value) -> None:
        self.form = form
        scale, powers = factors(form)
        self.start = _sample_of(scale)
        self.powers = [(base, as_arb(e), e, _quick(base)) for base, e in powers.items()]

    def sample(self, node: Node, shape_only: bool) -> Sample | None:
        if self.start is None:
            return None
        side, total = self.start
        for base, weight, exponent, quick in self.powers:
            if shape_only and type(base) is Log:
                continue
            found = node.log(base, quick)
            if found is None or found[0] < 1:
                if (found is None or not found[0]) and weight < 0:
                    raise (Undefined if found is None else Coarse)("an integrand has a pole")
                if found is None:
                    return None
                side *= _sign_of_power(found[0], exponent)
            total += found[1] * weight
        return Sample(side, total)


def _sign_of_power(side: int, exponent: Number) -> int:
    whole = as_whole(exponent) if side else 1
    if whole is None:
        raise Undefined("a negative number has no fractional power")
    return side if whole % 2 else 1


class Integrand:
    """f(x) dx/dt for x in (0, 1) if `bounded`, and otherwise in (0, ∞)."""

    def __init__(self, value: Value, var: Var, bounded: bool) -> None:
        self.bounded = bounded
        jacobian = mul(U, REST) if bounded else U
        lower = mul(toward(value, var, NIL, 1), jacobian)
        upper = mul(toward(value, var, UNIT, -1), jacobian) if bounded else lower
        self.halves = (_Half(lower), _Half(upper))
        far = upper if bounded else toward(lower, U, INFINITY, -1)
        self.ends: tuple[Leading | None, ...] = (leading(lower), leading(far))
        plain = [product(UNIT, _without_logs(form)) for form in (lower, far)]
        self.slopes = [min(float(end.power), 1) if end else None for end in map(leading, plain)]
        self.one_peak = _has_one_peak(lower, bounded)
        self._stated = value, var

    @cached_property
    def surveyed(self) -> list[Value] | None:
        """The forms of the halves as they are bounded, or None if that cannot be done."""
        value, var = self._stated
        ends = ((NIL, 1), (UNIT, -1))[: 1 + self.bounded]
        jacobian = mul(U, REST) if self.bounded else U
        written = in_gammas(value, var)
        found = [mul(for_bounds(toward(written, var, *end)), jacobian) for end in ends]
        return found if all(can_bound(form, U) for form in found) else None

    def at(self, t: Number, shape_only: bool = False) -> Sample | None:
        tick()
        nodes: dict[Number, Node] = current().cache.setdefault(("places", self.bounded), {})
        return self.sample(
            nodes.get(t) or nodes.setdefault(t, Node(as_arb(t), self.bounded)), shape_only
        )

    def sample(self, node: Node, shape_only: bool = False) -> Sample | None:
        return self.halves[node.upper].sample(node, shape_only)


def _without_logs(value: Value) -> dict[Form, Number]:
    return {base: e for base, e in factors(value)[1].items() if type(base) is not Log}


def _has_one_peak(form: Value, bounded: bool) -> bool:
    """Whether it is a Beta or a Gamma kernel, times low powers of logarithms or tails of kernels.

    The slope of such a kernel has one zero, and a tail of one is log-concave in t.
    """
    exponent, rest = exponent_of(form)
    powers = factors(exponent)[1]
    if exponent != 0 and not (set(powers) == {U} and (powers[U] == 1 or not bounded)):
        return False
    has_tails = not bounded or exponent == 0
    return all(_keeps_one_peak(*power, bounded, has_tails) for power in factors(rest)[1].items())


def _keeps_one_peak(base: Form, e: Number, bounded: bool, has_tails: bool) -> bool:
    if type(base) is Log:
        return base.arg in (U, REST) and is_whole(e) and 0 < e <= 8
    if type(base) is Lazy and getattr(base.function, "monotone", False) and len(base.args) > 1:
        moving = [arg for arg in base.args if variables(arg)]
        kernel = moving in ([U, REST], [REST, U]) if bounded else factors(moving[0])[1] == {U: 1}
        return kernel and can_bound(base, U) and sign(e) > 0 and has_tails
    return base is U or (bounded and base == REST)
