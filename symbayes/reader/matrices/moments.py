"""A random vector of which only the mean and the covariance are given.

The mean of a quadratic and the covariance of a linear function depend on nothing else. So for
these, and for nothing more, a Normal with the same two moments can stand in for the vector.
"""

from collections.abc import Collection, Sequence
from math import inf

from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.quantities import QUANTITIES, Stat
from symbayes.model.terms import Term
from symbayes.reader import syntax as s
from symbayes.reader.macros import Macros
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.kinds import letter_of
from symbayes.reader.matrices.survey import Source, source
from symbayes.reader.vocabulary import STATISTICS, key
from symbayes.reader.written import lone

_MOST_DEGREE = {"mean": 2, "var": 1, "cov": 1}


def with_moments(sources: Sequence[Source], macros: Macros) -> tuple[list[Source], bool]:
    """With x ~ N(m, S) for E[x] = m and Cov(x) = S, if that is all, and whether it was put in."""
    moments = {name: one for one in sources if (name := _moment(one))}
    means, spreads = ([x for x in moments if x[0] == kind] for kind in ("mean", "var"))
    rest = [one for one in sources if one not in moments.values()]
    is_pair = len(means) == len(spreads) == 1 and means[0][1] == spreads[0][1]
    others = [statement for one in rest for statement in one.statements]
    if not is_pair or any("~" in x.signs or _mentions(x, means[0][1]) for x in others):
        return list(sources), False
    mean, spread = (moments[name] for name in (*means, *spreads))
    variable = s.inside(s.factors(mean.statements[0].sides[0])[1]).span.balanced(mean.text)
    first, second = (x.statements[0].sides[1].span.of(x.text) for x in (mean, spread))
    law = rf"{variable.of(mean.text)} \sim \mathcal{{N}}({first}, covariance = {second})"
    return [*rest, source(law, macros)], True


def _moment(given: Source) -> tuple[str, str] | None:
    """Which moment a given states, and of which letter."""
    match given.statements:
        case (s.Statement(sides=(s.Row(items=(s.Name(text=head), s.Fence(body=body))), _)),):
            name = "mean" if head == "E" else STATISTICS.get(key(head), "").replace("cov", "var")
            if name in ("mean", "var") and lone(body) and given.statements[0].signs == ("=",):
                return name, lone(body)
    return None


def _mentions(statement: s.Statement, name: str) -> bool:
    """Whether it defines something by the vector, which would hide that thing's degree."""
    return "=" in statement.signs and any(lone(node) == name for node in statement.walk())


def is_of_second_order(draft: Term, random: Collection[str]) -> bool:
    """Whether every quantity in it is fixed by the first two moments."""
    return all(
        isinstance(part, Stat)
        and not part.given
        and all(_degree(arg, random) <= _MOST_DEGREE.get(part.name, -1) for arg in part.args)
        for part in draft.walk()
        if isinstance(part, QUANTITIES)
    ) and not (isinstance(draft, t.Relation) and draft.op == "~")


def _degree(draft: Term, random: Collection[str]) -> float:
    if name := letter_of(draft):
        return int(d.plain(name).rstrip("_") in random)
    degrees = [_degree(part, random) for part in draft.children()]
    match draft:
        case Stat():
            return 0
        case t.Mul() | d.Dotted():
            return sum(degrees)
        case t.Add() | t.Neg() | t.Sum() | m.Transpose() | m.Trace() | m.Entry() | d.Listed():
            return max(degrees)
        case t.Div() if not degrees[1]:
            return degrees[0]
        case t.Pow(m.Norm(base) | base, t.Num(2)):
            return 2 * _degree(base, random)
    return inf if any(degrees) else 0
