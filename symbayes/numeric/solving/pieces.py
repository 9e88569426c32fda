"""Cutting an interval where an integrand jumps, has a corner or a pole, or may have a peak."""

from contextlib import suppress
from dataclasses import dataclass

from symbayes.numeric.arithmetic.balls import (
    HALF,
    NIL,
    Number,
    Q,
    finite,
    is_whole,
    order,
    sign,
    vanishes,
)
from symbayes.numeric.arithmetic.elementary import power
from symbayes.numeric.arithmetic.work import Diverges
from symbayes.numeric.bounding.corners import Unbounded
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
    calls,
)
from symbayes.numeric.formulas.operations import at, gate, is_gate, positive, substitute
from symbayes.numeric.formulas.polynomials import exponent_of, quadratic
from symbayes.numeric.solving.roots import Chart
from symbayes.numeric.solving.zeros import between, turns, zeros


@dataclass(frozen=True)
class Piece:
    """A form without jumps in `var`, which runs over its whole range."""

    value: Value
    var: Var


def converging(rate: Value) -> Value:
    """1 where a rate of decay is positive. Elsewhere the integral that has this rate diverges."""
    if positive(rate):
        return Q(1)
    if isinstance(rate, Form):
        return Lazy(converging, (rate,))
    sign(rate)
    raise Diverges("the integral diverges")


def pieces(value: Value, var: Var, low: Number, high: Number) -> list[Piece]:
    """The parts of the interval on which the form is smooth and not 0."""
    return [piece for piece in _ungated(value, var, low, high) if piece.value != 0]


def monotone(value: Value, var: Var, low: Number, high: Number) -> list[Piece]:
    """The parts of the interval on which the form is smooth, and rises, falls or is constant."""
    return [
        _narrowed(piece.value, piece.var, a, b)
        for piece in _ungated(value, var, low, high)
        for a, b in between(turns(piece.value, piece.var), piece.var.low, piece.var.high)
    ]


def _narrowed(value: Value, var: Var, low: Number, high: Number) -> Piece:
    narrow = Var(low, high)
    return Piece(substitute(value, {var: narrow}), narrow)


def _ungated(value: Value, var: Var, low: Number, high: Number) -> list[Piece]:
    switches = [part for part in atoms(value, var) if calls(part, gate, converging)]
    # The argument of an outer switch is smooth only between the cuts of those within it.
    inner = [s for s in switches if not any(map(is_gate, atoms(s.args[0], var)))]
    arguments = _narrowed(tuple(s.args[0] for s in inner), var, low, high)
    cuts = [x for argument in arguments.value for x in zeros(argument, arguments.var)]
    found = []
    for a, b in between(cuts, low, high):
        inside = Chart(a, b).point(Q(1, 7))
        settled: dict[Form, Value] = {s: at(s, {var: inside}) for s in inner if is_gate(s)}
        rest = substitute(value, settled)
        if len(inner) < len(switches):
            found += _ungated(rest, var, a, b)
            continue
        if rest != 0:
            rest = substitute(rest, {s: at(s, {var: inside}) for s in inner if not is_gate(s)})
        found.append(_narrowed(rest, var, a, b))
    return found


def spans(value: Value, var: Var) -> list[tuple[Number, Number]]:
    """The range of `var` cut at singular points and at peaks, into parts with a finite end."""
    cuts = [x for base in singular(value, var) for x in _known_zeros(base, var)]
    if any(type(part) is Exp for base in singular(value, var) for part in atoms(base, var)):
        cuts.append(NIL)  # where 1 + eˣ bends, however far off the other factors have their peak
    found = between(cuts + _vertices(value, var), var.low, var.high)
    return found if len(found) > 1 or any(map(finite, found[0])) else between([NIL], *found[0])


def _known_zeros(base: Form, var: Var) -> list[Number]:
    """One that is missed here is met again when the integrand is bounded."""
    with suppress(Unbounded):
        return zeros(base, var)
    return []


def singular(value: Value, var: Var) -> list[Form]:
    """The forms at whose zeros the value may not be smooth."""
    bases: list[Form] = []
    for part in atoms(value, var):
        if type(part) is Log:
            bases.append(part.arg)
        elif type(part) is Times:
            bases += [b for b, e in part.powers.items() if not is_whole(e) or not 0 < e < 32]
    return [
        base
        for base in dict.fromkeys(bases)
        if var in base.variables
        and not (type(base) is Lazy and base.bound)
        and type(base) is not Exp
    ]


def _vertices(value: Value, var: Var) -> list[Number]:
    """Where each quadratic is flat, but one only of those that lie within each other's width."""
    exponent = exponent_of(value)[0]
    kept: list[Number] = []
    for form in [exponent, *(part for part in singular(value, var) if type(part) is Plus)]:
        c, b, a = quadratic(form, var)
        if vanishes(a) or (form is exponent and sign(a) > 0):
            continue
        vertex = -b / (2 * a)
        square = 1 / a if form is exponent else c / a - vertex * vertex
        if all(order(abs(vertex - x), 4 * power(abs(square), HALF)) > 0 for x in kept):
            kept.append(NIL if vanishes(vertex) else vertex)
    return kept
