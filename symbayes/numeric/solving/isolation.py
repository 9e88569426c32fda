"""All the zeros of a form in one variable, by Rolle's theorem.

A sum is monotone between its poles and the zeros of its derivative, so it has one zero there at
most. With common factors taken out, each derivative is plainer than the last, until one is a
quadratic. If that does not happen, the zeros are refused: a scan could step over two of them.
"""

from contextlib import suppress
from itertools import pairwise

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic import special
from symbayes.numeric.arithmetic.balls import (
    HALF,
    NIL,
    UNIT,
    Number,
    Q,
    finite,
    is_whole,
    order,
    sign,
)
from symbayes.numeric.arithmetic.elementary import floor
from symbayes.numeric.arithmetic.work import Coarse, Undefined, remembered, sampling
from symbayes.numeric.formulas import functions
from symbayes.numeric.formulas.asymptotics import leading, limit, toward
from symbayes.numeric.formulas.derivatives import derivative
from symbayes.numeric.formulas.forms import (
    Exp,
    Form,
    Lazy,
    Log,
    Plus,
    Times,
    Value,
    Var,
    atoms,
    factors,
)
from symbayes.numeric.formulas.operations import (
    add,
    at,
    div,
    expand,
    mul,
    positive,
    product,
    sub,
    substitute,
    summands,
)
from symbayes.numeric.solving.roots import Chart, crossings, exact_roots, increasing

_DEEPEST = 48
_MOST_TERMS = 64
_MOST_WAVES = 400
_FAR = [side * Q(2) ** k for k in (16, 24, 40) for side in (-1, 1)]
_POLES_BELOW_0 = (functions.gamma, functions.polygamma)


def _unknown() -> CannotEvaluate:
    return CannotEvaluate("not all the points at which a condition changes can be found")


def between(cuts: list[Number], low: Number, high: Number) -> list[tuple[Number, Number]]:
    """The parts into which the cuts divide an interval."""
    inside = sorted((x for x in cuts if order(low, x) < 0 < order(high, x)), key=increasing)
    return [(a, b) for a, b in pairwise([low, *inside, high]) if order(a, b)]


def zeros(value: Value, var: Var, depth: int = 0) -> list[Number]:
    """Points between which a form without gates is smooth and keeps its sign.

    Some may lie outside the range of the variable.
    """
    tick()
    if not isinstance(value, Form) or var not in value.variables:
        return []
    if depth > _DEEPEST or len(summands(value)) > _MOST_TERMS or len(value.variables) > 1:
        raise _unknown()
    found: list[Number] = remembered(("zeros", value), lambda: _zeros(value, var, depth + 1))
    return found


def _zeros(value: Form, var: Var, depth: int) -> list[Number]:
    if type(value) is Times:
        return [x for base in value.powers for x in zeros(base, var, depth)]
    breaks = poles(value, var, depth)
    if type(value) is Exp or positive(value):
        return breaks
    if (exact := exact_roots(value, var)) is not None:
        return breaks + exact
    if type(value) is Log:
        return breaks + zeros(sub(value.arg, UNIT), var, depth)
    if type(value) is Lazy:
        if value.function in (functions.sin, functions.cos):
            return breaks + _of_wave(value, var, depth)
        if value.function is functions.gamma or (
            value.function is functions.polygamma and value.args[0] != 0
        ):
            return breaks
    elif (reduced := _reduced(value)) is not None:
        common, value = reduced
        breaks += zeros(common, var, depth)
        if type(value) is not Plus or exact_roots(value, var) is not None:
            return breaks + zeros(value, var, depth)
    stops = breaks + zeros(derivative(value, var), var, depth)
    parts = between(stops, var.low, var.high)
    touching = [a for a, _ in parts[1:] if _touches(value, var, a)]
    return breaks + touching + [x for a, b in parts for x in _of_monotone(value, var, a, b)]


def poles(value: Value, var: Var, depth: int = 0) -> list[Number]:
    """Points between which a form without gates is smooth."""
    bases: list[Value] = []
    for part in atoms(value, var):
        if type(part) is Log:
            bases.append(part.arg)
        elif type(part) is Times:
            bases += [b for b, e in part.powers.items() if not is_whole(e) or e < 0]
        elif type(part) is Lazy:
            call, (*fixed, last) = part.function, part.args
            plain = isinstance(call, functions.Function) and call.slope
            if not plain or any(isinstance(arg, Form) for arg in fixed):
                raise _unknown()
            if call in _POLES_BELOW_0 and not positive(last):
                raise _unknown()
    return [x for base in bases for x in zeros(base, var, depth)]


def turns(value: Value, var: Var, depth: int = 0) -> list[Number]:
    """Points between which a form without gates is smooth and monotone."""
    return poles(value, var, depth) + zeros(derivative(value, var), var, depth)


def _reduced(value: Value) -> tuple[Value, Value] | None:
    """A sum as a factor, and a sum whose derivative is plainer. None if it is one already."""
    terms = [factors(term) for term in summands(value)]
    if any(type(product(UNIT, powers)) in (Log, Lazy) for _, powers in terms):
        return None
    if len(terms) == 2:
        first = product(UNIT, terms[0][1])
        return first, add(*[div(term, first) for term in summands(value)])
    bases = dict.fromkeys(base for _, powers in terms for base in powers)
    least = {b: min((powers.get(b, NIL) for _, powers in terms), key=increasing) for b in bases}
    rest = [
        product(scale, {b: _less(powers.get(b, NIL), e) for b, e in least.items()})
        for scale, powers in terms
    ]
    return product(UNIT, least), expand(add(*rest), most=_DEEPEST)


def _less(exponent: Number, least: Number) -> Number:
    return exponent - least if order(exponent, least) else NIL


def _touches(value: Form, var: Var, x: Number) -> bool:
    with suppress(Undefined):
        return not sign(at(value, {var: x}))
    return True


def _of_monotone(value: Form, var: Var, low: Number, high: Number) -> list[Number]:
    """The zero, if there is one, of a form that is monotone on the interval."""
    chart = Chart(low, high)
    curve = chart.along(value, var)
    if found := crossings(curve, _FAR):
        return [chart.point(t) for t, _ in found]
    signs = set()
    with sampling(), suppress(Undefined):
        signs.add(sign(curve(Q(1, 7))))
        for end, side in ((low, 1), (high, -1)):
            if first := leading(toward(value, var, end, side)):
                signs.add(sign(first.coefficient))
    if signs >= {-1, 1}:
        raise Coarse("a condition changes too near an end of the range for the place to be found")
    return []


def _of_wave(wave: Lazy, var: Var, depth: int) -> list[Number]:
    """The zeros of a sine or a cosine, whose angle has to stay within bounds."""
    angle, shift = wave.args[0], HALF if wave.function is functions.cos else NIL
    count = sub(mul(angle, 1 / special.pi()), shift)
    found = []
    for a, b in between(turns(angle, var, depth), var.low, var.high):
        first, last = sorted((limit(count, var, a, 1), limit(count, var, b, -1)), key=increasing)
        if not (finite(first) and finite(last)) or float(last - first) > _MOST_WAVES:
            raise CannotEvaluate("a condition changes too many times")
        part = Var(a, b)
        for k in range(int(floor(first)), int(floor(last)) + 1):
            level = substitute(sub(angle, (k + shift) * special.pi()), {var: part})
            found += [x for x, _ in between(zeros(level, part, depth), a, b)]
    return found
