"""Random vectors that have no distribution, but at most a mean and a covariance.

The mean of a quadratic and the covariance of linear functions depend on nothing else. So for these,
and for nothing more, a Normal with the same two moments can stand in for the vectors.
"""

from collections.abc import Collection, Sequence
from itertools import combinations
from math import inf

from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES, Law, Stat
from symbayes.model.terms import Sym, Term
from symbayes.reader.matrices import drafts as d

_MOST_DEGREE = {"mean": 2, "var": 1, "cov": 1, "corr": 1}


class StandIns:
    """The `laws` that stand in for the vectors, and the `rest` of the facts.

    A moment that no fact states is called μ_X, Σ_X or Σ_XY, as it is in the `names` of the text.
    """

    def __init__(self, vectors: Sequence[Sym], facts: Sequence[Term], names: Collection[str]):
        self._vectors, self._names = vectors, {d.plain(name): Sym(name) for name in names}
        self._moments: dict[tuple[Term, ...], Term] = {}
        self.rest = [fact for fact in facts if not self._take(fact)]
        pairs = [x for x in combinations(vectors, 2) if not _is_zero(self._covariance(*x))]
        self.doubts = [
            f"{x} and {y} may be meant to be uncorrelated"
            for x, y in pairs
            if {(x, x), (y, y)} <= self._moments.keys()
            and self._moments.keys().isdisjoint([(x, y), (y, x)])
        ]
        linked = [x for x in vectors if any(x in pair for pair in pairs)]
        groups = [*filter(None, [linked]), *[[x] for x in vectors if x not in linked]]
        self.laws = [t.Add((x, self._mean(x))) for x in vectors] + [*map(self._law, groups)]

    def _take(self, fact: Term) -> bool:
        sides = fact.children()[:2] if isinstance(fact, t.Relation) and fact.op == "=" else []
        for stat, value in zip(sides, sides[::-1], strict=True):
            if isinstance(stat, Stat) and value.free.isdisjoint(self._vectors):
                key = self._key(stat)
                if key and key not in self._moments and not any(map(self._is_random, stat.given)):
                    self._moments[key] = value
                    return True
        return False

    def _is_random(self, term: Term) -> bool:
        return not term.free.isdisjoint(self._vectors)

    def _key(self, stat: Stat) -> tuple[Term, ...]:
        """The one vector of a mean, or the two of a covariance, which E[x yᵀ] is if E[x] = 0."""
        found = (stat.args[0], stat.args[-1]) if stat.name in ("var", "cov") else stat.args[:1]
        match stat:
            case Stat("mean", (t.Mul((x, m.Transpose(y))),)):
                found = (x, y) if any(_is_zero(self._mean(one)) for one in (x, y)) else ()
        is_moment = stat.name in ("mean", "var", "cov")
        return found if is_moment and all(x in self._vectors for x in found) else ()

    def _called(self, *names: str) -> Sym:
        return next((self._names[x] for x in names if x in self._names), Sym(names[0]))

    def _mean(self, x: Term) -> Term:
        return self._moments.get((x,)) or self._called(f"mu_{_label(x)}")

    def _covariance(self, x: Term, y: Term) -> Term:
        if (x, y) in self._moments:
            return self._moments[x, y]
        if (y, x) in self._moments:
            return m.Transpose(self._moments[y, x])
        names = [_label(x)] * (x == y) + [_label(x) + _label(y)]
        return self._called(*[f"Sigma_{name}" for name in names])

    def _law(self, group: Sequence[Sym]) -> Term:
        cells = [self._covariance(x, y) for x in group for y in group]
        parts = (group, 1), ([*map(self._mean, group)], 1), (cells, len(group))
        of, *args = (m.Block(tuple(x), width) if group[1:] else x[0] for x, width in parts)
        return t.Relation("~", Law(of), d.Named("n", tuple(args), " covariance", "N"))


def _label(vector: Term) -> str:
    return d.plain(getattr(vector, "name", "")).replace("_", "")


def _is_zero(draft: Term) -> bool:
    return isinstance(draft.arg if isinstance(draft, m.Transpose) else draft, m.Filled)


def is_of_second_order(term: Term, model: Model) -> bool:
    """Whether the first two moments fix every quantity in it. A design matrix may be given."""
    whole = model.expand(t.Vec((term, *model.assumptions)))
    if any(_degree(model.expand(fact), model.random) for fact in model.conditions):
        return False  # A condition on a vector rules out the Normal.
    return not (isinstance(term, t.Relation) and term.op == "~") and all(
        isinstance(part, Stat)
        and all(t.ONE not in getattr(x.variable, "shape", m.SCALAR) for x in part.given)
        and all(0 < _degree(x, model.random) <= _MOST_DEGREE.get(part.name, 0) for x in part.args)
        for part in whole.walk()
        if isinstance(part, QUANTITIES)
    )


def _degree(term: Term, random: Collection[str]) -> float:
    degrees = [_degree(part, random) for part in term.children()]
    match term:
        case Sym(name):
            return int(name in random)
        case Stat():
            return 0
        case t.Mul() | m.MatMul():
            return sum(degrees)
        case t.Add() | t.Neg() | t.Sum() | m.Transpose() | m.Trace() | m.Entry() | m.Block():
            return max(degrees)
        case t.Div() if not degrees[1]:
            return degrees[0]
        case t.Pow(m.Norm(base) | base, t.Num(2)):
            return 2 * _degree(base, random)
    return inf if any(degrees) else 0
