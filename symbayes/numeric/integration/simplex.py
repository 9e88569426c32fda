"""Totals over vectors with a fixed sum: the simplex by stick-breaking, and counts."""

from collections.abc import Sequence
from functools import reduce

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import NIL, UNIT, Q, finite
from symbayes.numeric.arithmetic.elementary import as_whole
from symbayes.numeric.formulas.forms import Form, Lazy, Plus, Value, Var, atoms, factors, variables
from symbayes.numeric.formulas.operations import (
    add,
    expand,
    gate,
    mul,
    positive,
    sub,
    substitute,
    summands,
)
from symbayes.numeric.formulas.polynomials import coefficients, separate
from symbayes.numeric.integration.integrals import integrate

_MOST_COUNTS = 2000


def over_simplex(value: Value, entries: Sequence[Var], mass: Value = UNIT) -> Value:
    """The integral over positive entries that sum to `mass`, in all of them but one.

    Two entries at a time become s·z and s·(1 − z). Then z is integrated, and s is an entry.
    """
    if type(value) is tuple:
        return tuple(over_simplex(part, entries, mass) for part in value)
    inside = gate(mass, False)
    if inside == 0:
        return NIL
    if len(entries) == 1:
        return mul(inside, substitute(value, {entries[0]: mass}))
    value = expand(value, lambda base: not _is_remainder(base), 40)
    groups = _alike(value, entries)
    left = len(entries)

    def merge(first: Var, second: Var) -> Var:
        nonlocal value, left
        tick()
        left -= 1
        joint, z = Var(NIL, first.high), Var(NIL, UNIT)
        s = mass if left == 1 else joint
        places: dict[Form, Value] = {first: mul(s, z), second: mul(s, sub(UNIT, z))}
        value = integrate(mul(s, substitute(value, places, settle=True)), z, NIL, UNIT)
        return joint

    reduce(merge, [reduce(merge, group) for group in groups])
    return mul(inside, value)


def _is_remainder(base: Form) -> bool:
    """Whether a sum is like 1 − θ₁, whose powers are part of a kernel."""
    return type(base) is Plus and len(base.terms) == 1 and positive(base)


def _alike(value: Value, entries: Sequence[Var]) -> list[list[Var]]:
    """The entries in groups such that each sum within a factor depends on a group's total only."""
    bases = dict.fromkeys(base for term in summands(value) for base in factors(term)[1])
    sums: dict[Var, list[tuple[Form, object]]] = {entry: [] for entry in entries}
    for base in bases:
        for entry in (entry for entry in base.variables if entry in sums):
            for part in atoms(base, entry):
                if type(part) is Plus:
                    line = coefficients(part, entry, 1)
                    sums[entry].append((part, line[1] if line else entry))
                elif type(part) is Lazy and (part.bound or entry in part.args):
                    sums[entry].append((part, entry))
    groups: dict[object, list[Var]] = {}
    for entry, uses in sums.items():
        groups.setdefault(frozenset(uses), []).append(entry)
    return [group for uses, group in sorted(groups.items(), key=lambda item: not item[0])]


def over_counts(value: Value, entries: Sequence[Var], total: Value) -> Value:
    """The sum over integers, each within its range, that add up to `total`."""
    if type(value) is tuple:
        return tuple(over_counts(part, entries, total) for part in value)
    if variables(total):
        raise CannotEvaluate("the total of a vector of counts cannot vary continuously")
    spare = as_whole(total - sum(entry.low for entry in entries))
    if spare is None or spare < 0:
        return NIL
    if spare > _MOST_COUNTS:
        raise CannotEvaluate(f"a sum over counts may have a total of {_MOST_COUNTS} at most")
    own = frozenset(entries)
    terms = summands(expand(value, lambda base: not own.isdisjoint(base.variables)))
    return add(*[_convolve(term, entries, spare) for term in terms])


def _convolve(value: Value, entries: Sequence[Var], spare: int) -> Value:
    """Give each entry in turn its share, keeping one form for each amount that is left."""
    states: dict[int, Value] = {spare: UNIT}
    for place, entry in enumerate(entries):
        value, factor = separate(value, entry)
        most = min(spare, int(entry.high - entry.low)) if finite(entry.high) else spare
        at_count = [substitute(factor, {entry: entry.low + k}) for k in range(most + 1)]
        reached: dict[int, list[Value]] = {}
        for left, so_far in states.items():
            tick()
            for k in range(left if place == len(entries) - 1 else 0, min(left, most) + 1):
                known = substitute(so_far, {entry: entry.low + Q(k)})
                reached.setdefault(left - k, []).extend(
                    mul(t, at_count[k]) for t in summands(known)
                )
        states = {left: add(*parts) for left, parts in reached.items()}
    return add(*[mul(value, term) for term in summands(states.get(0, NIL))])
