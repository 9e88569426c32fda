"""The densities of two laws at points that would show a difference, in shape or in support."""

from collections.abc import Iterator

from symbayes.errors import CannotEvaluate
from symbayes.model.family import Dist
from symbayes.model.quantities import Law, Random
from symbayes.model.supports import REAL
from symbayes.model.terms import Idx, Term, term
from symbayes.numeric.arithmetic.balls import UNIT, Number, Q, finite, within
from symbayes.numeric.arithmetic.elementary import floor
from symbayes.numeric.formulas.forms import Value, flat, variables
from symbayes.numeric.formulas.operations import bounds, div, mul
from symbayes.numeric.interpreter import Valuation
from symbayes.numeric.probability.densities import Member
from symbayes.numeric.probability.joint import Joint, conditions
from symbayes.numeric.probability.statistics import density

_SHARES = (Q(1, 2), Q(1, 5), Q(6, 7))


class _Side:
    """A law. Its values have the `shape` of a form, or of several that may have a fixed sum."""

    def __init__(self, law: Term, scope: Valuation) -> None:
        self.law, self.scope = law, scope
        if isinstance(law, Dist):
            self.member = Member(law, scope)
            self.member.check()
            region = self.member.stated_region()
            self.shape, self.mass = region.value, region.mass
            formula = self.member.formula
            self.scale = UNIT if law.family.normalised else region.total(formula(self.shape))
        elif isinstance(law, Law):
            self.given = conditions(law.given, scope)
            joint = Joint(scope, [law.of], self.given)
            self.shape = joint.read(law.of)
            regions = [joint.owner[var].region for var in joint.own(self.shape)]
            whole_vector = regions and regions[0] and regions[0].entries == self.shape
            self.mass = regions[0].mass if whole_vector and regions[0] else None
        else:
            raise CannotEvaluate("a distribution can only be compared with a distribution")
        self.whole = all(var.whole for var in variables(self.shape))

    def landmarks(self) -> list[Number]:
        """The parameters of a law on the whole line, one of which is likely to be its location."""
        line = isinstance(self.law, Dist) and self.law.family.support == REAL
        return [x for x in self.member.scope.values.values() if type(x) is Q] if line else []

    def density(self, x: Value, tied: bool) -> Value:
        """With `tied`, the entries of x have a fixed sum, so the last one says nothing more."""
        if not isinstance(self.law, Law):
            draws = x if type(x) is tuple and type(self.shape) is not tuple else (x,)
            return mul(*[div(self.member.density(draw), self.scale) for draw in draws])
        of = self.law.of
        if tied and not isinstance(of, Random):
            asked: list[tuple[Term, Value]] = [(Idx(of, term(k + 1)), e) for k, e in enumerate(x)]
            return density(self.scope, asked[:-1], self.given)
        return density(self.scope, [(of, x)], self.given)


def densities(left: Term, right: Term, scope: Valuation) -> Iterator[tuple[Value, Value, Value]]:
    """Places, each with the density of the one law and of the other."""
    sides = (_Side(left, scope), _Side(right, scope))
    if sides[0].whole != sides[1].whole:
        raise CannotEvaluate("one distribution is discrete and the other is continuous")
    mass = next((side.mass for side in sides if side.mass is not None), None)
    size = max(len(flat(side.shape)) for side in sides)
    if mass is not None:
        if any(len(flat(side.shape)) != size for side in sides):
            raise CannotEvaluate("the two distributions are of vectors of different lengths")
        places = [_shares(size, turn, mass, sides[0].whole) for turn in range(3)]
    else:
        places = _places(sides, size)
    for x in places:
        yield x, sides[0].density(x, mass is not None), sides[1].density(x, mass is not None)


def _places(sides: "tuple[_Side, _Side]", size: int) -> list[Value]:
    """The landmarks of the two laws, and places spread over their supports."""
    found = [x for side in sides for x in _spread(*bounds(flat(side.shape)[0]), side.whole)]
    places = list(dict.fromkeys([*(x for side in sides for x in side.landmarks()), *found]))
    if not sides[0].whole:
        # What a density is on the very edge of its support says nothing about the law.
        edges = [edge for side in sides for edge in bounds(flat(side.shape)[0])]
        places = [x for x in places if x not in edges]
    if any(type(side.shape) is tuple for side in sides):
        return [tuple((places * size)[turn : turn + size]) for turn in range(len(places))]
    return places


def _shares(size: int, turn: int, mass: Number, whole: bool) -> tuple[Number, ...]:
    weights = [Q((k * (turn + 1) + turn) % (size + 2) + 1) ** (turn + 1) for k in range(size)]
    shares = [mass * weight / sum(weights) for weight in weights]
    if whole:
        shares = [floor(share) for share in shares]
        shares[turn % size] += mass - sum(shares)
    return tuple(shares)


def _spread(low: Number, high: Number, whole: bool) -> list[Number]:
    """Rational points across a range, with one near each end that is not the usual 0 or 1."""
    if finite(low) and finite(high):
        ends = [
            share for share, end in ((Q(1, 1000), low), (Q(999, 1000), high)) if end not in (0, 1)
        ]
        places = [low + (high - low) * share for share in (*_SHARES, *ends)]
        places += [low, high] if whole else []
    else:
        steps = [Q(0), Q(1), Q(4)] if whole else [Q(1, 2), Q(2), Q(13, 3)]
        if finite(low) or finite(high):
            places = [low + step if finite(low) else high - step for step in steps]
        else:
            places = [step - 1 for step in steps]
    grain = 1 if whole else 2**40
    places = [x if type(x) is Q and not whole else floor(x * grain) / grain for x in places]
    return [x for x in places if within(x, low, high)]
