"""Whether a relation holds at a point, with agreement measured relative to the two sides."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from symbayes.errors import CannotEvaluate, DoesNotExist
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.quantities import Law
from symbayes.model.terms import INF, NEG_INF, Relation, Term
from symbayes.numeric.arithmetic.balls import (
    Ball,
    Infinity,
    Number,
    Q,
    finite,
    order,
    size,
    vanishes,
)
from symbayes.numeric.arithmetic.work import Diverges, Work, current, notice, sampling
from symbayes.numeric.formulas.forms import Value, flat
from symbayes.numeric.interpreter import Valuation, evaluate
from symbayes.numeric.probability.laws import densities
from symbayes.numeric.probability.statistics import up_to_evidence
from symbayes.numeric.sampling.drawing import variations
from symbayes.numeric.values import (
    GUARD,
    Exact,
    Point,
    Short,
    Site,
    as_fractions,
    bits,
    export,
    insist,
    require,
)

_FINEST = 250
"""The most digits to which a comparison goes unasked, to see a small addend."""
_Known = dict[Term, tuple[Value, int]]
_ALLOWED = {"<": (-1,), "≤": (-1, 0), ">": (1,), "≥": (0, 1), "≠": (-1, 1)}


@dataclass(frozen=True)
class Comparison:
    """The outcome at one point.

    `left` and `right` are mpf numbers or tuples of them, and `digits` is how many agree (those
    asked for, if all do). For ∝ they are the ratio of the sides at the point and at `other`, which
    differs from it in the variables alone. For two laws they are the densities at `at`.
    """

    holds: bool
    left: Any
    right: Any
    digits: int
    other: Point = field(default_factory=dict)
    at: Exact | None = None


def compare(relation: Relation, model: Model, point: Point, digits: int = 50) -> Comparison:
    """Test a relation. It raises what `value` does if a side has no value at the point.

    More digits are compared if the sides hold a detail that would be lost, as in x + 10⁻⁸⁰; ≈ is
    tested to just those asked for. An inequality between sides that agree to all the digits is
    judged as if they were equal.
    """
    return compare_at(relation, Site(model, point), digits)


def compare_at(relation: Relation, site: Site, digits: int) -> Comparison:
    """`compare`, reusing what the site has already evaluated."""
    left, right = site.model.resolve(relation.left), site.model.resolve(relation.right)
    known: _Known = {}

    def run(work: Work) -> Comparison:
        found = _outcome(relation, left, right, site, digits, known)
        if not found.holds and work.guessed:
            require(2 * bits(digits) + work.absorbed)
        finer = work.absorbed * 301 // 1000 + 9
        if found.digits == digits < finer <= _FINEST and relation.op != "≈":
            require(bits(finer))
            found = _outcome(relation, left, right, site, finer, known)
            return replace(found, digits=digits) if found.digits == finer else found
        return found

    return site.attempt(run, bits(digits) + 8)


def _outcome(
    relation: Relation, left: Term, right: Term, site: Site, digits: int, known: _Known
) -> Comparison:
    if relation.op == "∝":
        return _proportional(relation, left, right, site, digits)
    if not (isinstance(left, Dist | Law) or isinstance(right, Dist | Law)):
        ours, theirs = (
            _side(*pair, site, digits, known) for pair in ((left, right), (right, left))
        )
        return _judge(relation.op, ours, theirs, digits)
    outcomes = [
        replace(_judge("=", ours, theirs, digits), at=as_fractions(at))
        for at, ours, theirs in densities(left, right, site.scope)
    ]
    # A difference is best shown where the densities are largest.
    worst = min(outcomes, key=lambda one: (one.holds, -min(one.left, one.right)))
    return replace(worst, holds=worst.holds != (relation.op == "≠"))


def _side(term: Term, other: Term, site: Site, digits: int, known: _Known) -> Value:
    """A side that has its digits is not evaluated again when the other needs more precision."""
    work = current()
    found, absorbed = known.get(term, (None, 0))
    if found is None or any(type(x) is Ball and x.bits < bits(digits) for x in flat(found)):
        try:
            found = evaluate(term, site.scope)
        except Diverges as error:
            if other in (INF, NEG_INF) and error.direction:
                return Infinity(error.direction)
            raise
        known[term] = (None, 0) if work.guessed else (found, work.absorbed)
    notice(absorbed)
    return found


def _judge(op: str, left: Value, right: Value, digits: int) -> Comparison:
    wanted = bits(digits)
    ours, theirs = flat(left), flat(right)
    if op in _ALLOWED and op != "≠" and 1 in (len(ours), len(theirs)):
        ours, theirs = ours * len(theirs), theirs * len(ours)
    if len(ours) != len(theirs):
        raise CannotEvaluate("the two sides are vectors of different lengths, or one is a number")
    signs, agreed = [], []
    for x, y in zip(ours, theirs, strict=True):
        common = _common_bits(x, y)
        if common is None or common >= wanted - GUARD:
            insist((x, y), wanted)
        else:
            insist((x, y), min(wanted, max(common, 0) + 64))
        exact = type(x) is Q and type(y) is Q
        same = x == y if exact else common is None or common >= wanted - GUARD
        signs.append(0 if same else order(x, y))
        agreed.append(digits if same else min(digits, int(max(common or 0, 0) * math.log10(2))))
    allowed = _ALLOWED.get(op, (0,))
    holds = any(signs) if op == "≠" else all(found in allowed for found in signs)
    return Comparison(
        holds, export(left, wanted), export(right, wanted), min(agreed, default=digits)
    )


def _common_bits(x: Number, y: Number) -> int | None:
    """How many leading bits agree, or None if the two cannot be told apart."""
    if x == y or not (finite(x) and finite(y)):
        return None if x == y else 0
    if vanishes(x) != vanishes(y):
        zero, other = (x, y) if vanishes(x) else (y, x)
        if zero != 0 and size(zero) > size(other) - 8:
            raise Short(2 * current().goal + max(size(zero) - size(other), 0))
        return 0
    with sampling():
        gap = x - y
    return None if vanishes(gap) else max(size(x), size(y)) - size(gap)


def _varied(relation: Relation, site: Site) -> Iterator[tuple[Point, Valuation]]:
    """The variations of the point. They are kept, with their integrals, for related claims."""
    kept = site.variations.setdefault((relation.variables, relation.free), [])
    yield from kept
    for point in islice(variations(relation, site.model, site.point), len(kept), 8):
        kept.append((point, replace(Site(site.model, point).scope, unscaled=True)))
        yield kept[-1]


def _proportional(
    relation: Relation, left: Term, right: Term, site: Site, digits: int
) -> Comparison:
    """The ratio of the sides is the same, and is not 0, at several values of the variables."""
    if not relation.variables:
        raise CannotEvaluate("∝ does not say which variable it is in")
    first: Value = None
    outcomes = []
    for point, scope in _varied(relation, site):
        try:
            ours, theirs = (up_to_evidence(x, relation.variables, scope) for x in (left, right))
        except DoesNotExist:
            if point is site.point:
                raise
            continue
        for x, y in zip(flat(ours), flat(theirs), strict=False):
            if not (finite(x) and finite(y)):
                raise CannotEvaluate("a side of ∝ is infinite")
            if vanishes(x) or vanishes(y):
                if not (zeros := _judge("=", x, y, digits)).holds:
                    return replace(zeros, other=point)
            elif first is None:
                first = x / y
            else:
                outcomes.append(replace(_judge("=", first, x / y, digits), other=point))
        if len(outcomes) >= 3 or not all(outcome.holds for outcome in outcomes):
            break
    if not outcomes:
        raise CannotEvaluate("the variable of ∝ takes too few values here")
    return min(outcomes, key=lambda outcome: (outcome.holds, outcome.digits))
