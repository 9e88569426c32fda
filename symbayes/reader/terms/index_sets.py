"""Sums and products over a set of indices: ∑ over i and j, or over the i with zᵢ = k."""

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.parts import unique
from symbayes.model.terms import ONE, Term
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.written import INDEX_LETTERS, lone, subscripts, written

_INDICES = (*INDEX_LETTERS, "n", "t", "d", "m")
IndexSet = tuple[list[str], list[s.Related]]


def index_set(operator: s.Node) -> IndexSet | None:
    """The indices and the conditions under an operator, if it has more than a plain range."""
    below = operator.below if isinstance(operator, s.Script) and not operator.above else None
    if below is None:
        return None
    first, *rest = s.divided(s.inside(below), ":", "∣")
    stated = [item for group in rest for item in group]
    running = [_running(item, is_stated=bool(stated)) for item in first]
    if None in running:
        return None
    names = list(unique(name for own in filter(None, running) for name in own))
    conditions = [item for item in (*first, *stated) if isinstance(item, s.Related)]
    is_plain = len(names) == 1 and not stated and names == [lone(s.left_of(first[0]))]
    is_read = all(names) and all(item in conditions for item in stated)
    return (names, conditions) if is_read and not is_plain else None


def _running(item: s.Node, *, is_stated: bool) -> list[str] | None:
    """The indices that an item names. `is_stated` says whether conditions follow it."""
    entry = written(s.left_of(item))
    # In zᵢ = k and in yᵢ : zᵢ = k, it is the i that runs.
    own = [x for x in entry.parts if lone(x) in _INDICES] if entry else []
    if own and (is_stated or isinstance(item, s.Related)):
        return list(map(lone, own))
    if isinstance(item, s.Related) and item.signs != ("≠",):
        return None
    return list(map(lone, subscripts(s.bare(s.left_of(item)))))


def over_set(
    m: Meaning, kind: type[t.Sum | t.Prod], operator: s.Node, indices: IndexSet, operand: s.Node
) -> Term:
    names, conditions = indices
    with m.setting(bound=(*m.bound, *names)):
        body, tests = m.term(operand), [test for one in conditions for test in _tests(m, one)]
    if tests:
        body = t.mul(*tests, *[body] * (body != ONE)) if kind is t.Sum else body ** t.mul(*tests)
    ranges = {var: m.scope.range_of(body, var) for var in map(m.scope.index_named, names)}
    # An index that the range of another depends on is the outer one.
    for var in sorted(ranges, key=lambda v: sum(v in x.free for x in ranges.values() if x)):
        if (size := ranges[var]) is None:
            raise ReadError(f"the range of {var} is not stated", operator.span)
        body = kind(body, var, ONE, size)
    return body


def _tests(m: Meaning, condition: s.Related) -> list[Term]:
    """Factors that are 1 where the condition holds, and 0 elsewhere."""
    sides = [[m.scalar(x) for x in s.listed(s.bare(side))] for side in condition.items]
    if "".join(condition.signs) in ("<", "≤", ">", "≥") and len(sides[0]) == len(sides[1]) == 1:
        return [f.indicator(t.Relation(condition.signs[0], sides[0][0], sides[1][0]))]
    if condition.signs not in (("=",), ("≠",)) or len(sides[0]) != len(sides[1]):
        raise ReadError("a condition on an index is read with =, ≠, < or >", condition.span)
    same = list(map(f.delta, *sides))
    return same if condition.signs == ("=",) else [1 - t.mul(*same)]
