"""Conditions such as Σ yᵢ = s or log θ = ψ, taken out of an integral by a change of variable."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import INFINITY, NIL, UNIT, ball, finite, order
from symbayes.numeric.arithmetic.work import sampling
from symbayes.numeric.formulas import functions
from symbayes.numeric.formulas.derivatives import derivative, log_slope
from symbayes.numeric.formulas.forms import Form, Plus, Value, Var, factors, variables
from symbayes.numeric.formulas.operations import (
    add,
    at,
    div,
    gate,
    is_gate,
    mul,
    product,
    settled,
    sub,
    substitute,
)
from symbayes.numeric.formulas.polynomials import coefficients, numerator
from symbayes.numeric.integration.integrals import postponed
from symbayes.numeric.integration.regions import Region
from symbayes.numeric.solving import zeros as solving
from symbayes.numeric.solving.pieces import monotone
from symbayes.numeric.solving.roots import exact_roots


def total(weight: Value, regions: Sequence[Region], zeros: Sequence[Value]) -> Value:
    """∫ weight · ∏ δ(zero) over the regions, which come parents first."""
    regions, zeros = list(regions), list(zeros)
    while zeros and weight != 0:
        found = _last_entry(weight, regions, zeros[0])
        weight, regions, solved = found or _impose(weight, regions, zeros.pop(0))
        if solved:
            weight = weight and substitute(weight, solved)
            regions = [region.moved(solved) for region in regions]
            zeros = [substitute(zero, solved) for zero in zeros]
    for region in reversed(_in_easiest_order(weight, regions)):
        weight = region.total(weight) if weight != 0 else NIL
    return weight


def _in_easiest_order(weight: Value, regions: list[Region]) -> list[Region]:
    """The regions with the innermost last. If one bounds another, they stay as they are."""
    own = {entry for region in regions for entry in region.entries}
    if any(own & variables((r.low, r.high, r.mass)) for r in regions):
        return regions
    # Sums and Gaussian integrals leave the plainest forms behind, so they go first.
    regions.sort(key=lambda r: 2 if r.whole else (r.low, r.high) == (-INFINITY, INFINITY))
    # In P(X > Y), the wider variable goes first, since its tail is gentle across the other.
    # In P(X > Y, X > Z), X goes last.
    gates = [base.variables & own for base in factors(weight)[1] if is_gate(base)]
    if gates := [compared for compared in gates if len(compared) > 1]:
        uses = {r: sum(r.entries[0] in compared for compared in gates) for r in regions}
        regions.sort(key=lambda r: (r.whole, -uses[r], -_sharpness(weight, r)))
    return regions


def _sharpness(weight: Value, region: Region) -> float:
    """The curvature at the peak of the factors in one continuous variable alone, or else 0."""
    var = region.entries[0]
    if region.whole or region.mass is not None:
        return -1
    powers = {b: e for b, e in factors(weight)[1].items() if b.variables == {var}}
    with sampling():
        slope = log_slope(product(UNIT, powers), var)
        tops = [
            x for x in exact_roots(slope, var) or () if order(var.low, x) < 0 < order(var.high, x)
        ]
        return max([0, *(-float(ball(UNIT) * at(derivative(slope, var), {var: x})) for x in tops)])


@dataclass(frozen=True)
class _Roots(Region):
    """The points of a region at which a form is 0, for a variable on which later ones depend."""

    zero: Value = None

    def total(self, value: Value) -> Value:
        return _on_roots((value, self.zero), self.entries[0], self.low, self.high)


_Imposed: TypeAlias = tuple[Value, list[Region], dict[Form, Value]]
"""The new weight, the regions that are left, and the value of a variable that was solved for."""


def _last_entry(weight: Value, regions: list[Region], zero: Value) -> _Imposed | None:
    """Of a simplex with one entry left that the condition has, that entry is what is left of 1."""
    for region in regions if len(variables(zero)) > 1 else ():
        is_last = region.mass is not None and len(region.entries) == 1 and not region.whole
        if is_last and region.entries[0] in variables(zero):
            others = [other for other in regions if other is not region]
            return mul(weight, gate(region.mass, False)), others, {region.entries[0]: region.mass}
    return None


def _impose(weight: Value, regions: list[Region], zero: Value) -> _Imposed:
    touched = [r for r in regions if not variables(zero).isdisjoint(r.entries)]
    if not touched:
        return mul(weight, functions.equal(zero, NIL)), regions, {}
    if any(isinstance(region, _Roots) for region in touched):
        raise CannotEvaluate("a variable is fixed more than once")
    used = [entry for region in touched for entry in region.entries if entry in zero.variables]
    if (found := _as_sum(zero, used, touched)) is not None:
        scale, parts = found
        place = max(regions.index(region) for region in touched)
        before = [region for region in regions[:place] if region not in touched]
        weight = div(weight, UNIT if used[0].whole else abs(scale))
        return weight, before + parts + regions[place + 1 :], {}
    region = next((r for r in reversed(touched) if not r.whole), touched[-1])
    place = regions.index(region)
    before, after = regions[:place], regions[place + 1 :]
    if region.mass is not None:
        return _impose(weight, [*before, *_freed(region, used), *after], zero)
    return (_on_count if region.whole else _on_real)(weight, before, region, after, zero)


def _linear_root(zero: Value, var: Var) -> Value:
    line = coefficients(numerator(zero, var), var, 1)
    return settled(div(mul(-UNIT, line[0]), line[1])) if line and line[1] != 0 else None


def _on_count(
    weight: Value, before: list[Region], region: Region, after: list[Region], zero: Value
) -> _Imposed:
    var = region.entries[0]
    root = _linear_root(zero, var) if _is_shift(zero, var) or not finite(region.high) else None
    if root is not None:
        inside = region.contains(root)
        return inside and mul(weight, inside, _whole(root)), before + after, {var: root}
    if finite(region.high) or variables(zero) == {var}:
        return mul(weight, functions.equal(zero, NIL)), [*before, region, *after], {}
    raise CannotEvaluate("a condition on a count has to be linear in it")


def _on_real(
    weight: Value, before: list[Region], region: Region, after: list[Region], zero: Value
) -> _Imposed:
    var = region.entries[0]
    if (root := _linear_root(zero, var)) is not None:
        inside = region.contains(root)
        slope = functions.absolute(substitute(derivative(zero, var), {var: root})) if inside else 1
        return mul(div(weight, slope), inside), before + after, {var: root}
    if not any(var in variables((r.low, r.high, r.mass)) for r in after):
        return _on_roots((weight, zero), var, region.low, region.high), before + after, {}
    if any(not zero.variables.isdisjoint(r.entries) for r in after):
        raise CannotEvaluate("a condition on several entries of a vector has to be linear in them")
    return weight, [*before, _Roots((var,), region.low, region.high, zero=zero), *after], {}


def _whole(root: Value) -> Value:
    integral = type(root) is Plus and all(type(v) is Var and v.whole for v in root.terms)
    if type(root) is Var or (integral and {abs(w) for w in root.terms.values()} == {UNIT}):
        return functions.whole(getattr(root, "constant", NIL))
    return functions.whole(root)


def _is_shift(zero: Value, var: Var) -> bool:
    line = coefficients(zero, var, 1)
    return bool(line and line[1] in (UNIT, -UNIT))


def _as_sum(
    zero: Value, used: list[Var], touched: list[Region]
) -> tuple[Value, list[Region]] | None:
    """If the condition fixes a plain sum of entries: its scale, and the regions that are left."""
    if zero in used:
        scale, mass = UNIT, NIL
    elif type(zero) is Plus and len({zero.terms.get(entry) for entry in used}) == 1:
        scale = zero.terms.get(used[0])
        if scale is None:
            return None
        mass = sub(add(*used), div(zero, scale))
    else:
        return None
    if not variables(mass).isdisjoint(used) or (used[0].whole and variables(mass)):
        return None
    left = _with_mass(mass, used, touched)
    return (scale, left) if left else None


def _with_mass(mass: Value, used: list[Var], touched: list[Region]) -> list[Region]:
    """The regions once the `used` entries add up to `mass`, or none if that is not known."""
    first = touched[0]
    if len(touched) == 1 and first.mass is not None:
        if rest := tuple(entry for entry in first.entries if entry not in used):
            return [Region(tuple(used), mass=mass), Region(rest, mass=sub(first.mass, mass))]
        return touched if first.whole and mass == first.mass else []
    counts = all(r.mass is None and r.whole and finite(r.low) for r in touched)
    sizes = all((r.low, r.high, r.whole) == (NIL, INFINITY, False) for r in touched)
    fixed = not any(variables((r.low, r.high)) for r in touched)
    return [Region(tuple(used), mass=mass)] if len(used) > 1 and fixed and (counts or sizes) else []


def _freed(region: Region, used: list[Var]) -> list[Region]:
    """The same region, with one entry running on its own and the others sharing what is left."""
    first = next(entry for entry in region.entries if entry in used)
    rest = tuple(entry for entry in region.entries if entry is not first)
    if not rest:
        raise CannotEvaluate("the entries of a vector are fixed more than once")
    others = replace(region, entries=rest, mass=sub(region.mass, first))
    return [Region((first,), NIL, region.mass), others]


def _on_roots(pair: Value, var: Var, low: Value, high: Value) -> Value:
    """Σ weight/|zero′| over the points where `zero` is 0."""
    if variables((pair, low, high)) - {var}:
        return postponed(_on_roots, pair, var, low, high)
    weight, zero = pair
    found = []
    for part in monotone(zero, var, low, high):
        own = part.var
        for x, _ in solving.between(solving.zeros(part.value, own), own.low, own.high)[1:]:
            slope = at(derivative(part.value, own), {own: x})
            found.append(div(at(weight, {var: x}), abs(slope)))
    return add(*found)
