"""Sums and products over a set of indices: ∑ over i and j, or over the i with zᵢ = k."""

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.terms import ONE, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.written import lone, subscripts

IndexSet = tuple[list[str], list[s.Chain]]


def index_set(operator: s.Node) -> IndexSet | None:
    """The indices and the conditions under an operator, if it has more than a plain range."""
    below = operator.below if isinstance(operator, s.Script) and not operator.above else None
    if below is None:
        return None
    if s.relates(below, "≠"):
        head, conditions = below.items[0], [below]
    else:
        first, *rest = s.divided(s.inside(below), ":", "∣")
        conditions = [item for group in rest for item in group]  # type: ignore[misc]
        head = first[0] if len(first) == 1 else s.Listing(below.span, tuple(first), (",",))
    names = [lone(item) for item in subscripts(s.bare(head))]
    is_plain = len(names) == 1 and conditions in ([], [below])
    if is_plain or not all(names) or not all(isinstance(one, s.Chain) for one in conditions):
        return None
    return names, conditions


def over_set(
    m: Meaning, kind: type[t.Sum | t.Prod], operator: s.Node, indices: IndexSet, operand: s.Node
) -> Term:
    names, conditions = indices
    with m.setting(bound=(*m.bound, *names)):
        body, tests = m.term(operand), [test for one in conditions for test in _tests(m, one)]
    if tests:
        body = t.mul(*tests, *[body] * (body != ONE)) if kind is t.Sum else body ** t.mul(*tests)
    ranges = {Sym(name): m.scope.range_of(body, Sym(name)) for name in names}
    # An index that the range of another depends on is the outer one.
    for var in sorted(ranges, key=lambda v: sum(v in x.free for x in ranges.values() if x)):
        if (size := ranges[var]) is None:
            raise ReadError(f"the range of {var} is not stated", operator.span)
        body = kind(body, var, ONE, size)
    return body


def _tests(m: Meaning, condition: s.Chain) -> list[Term]:
    """Factors that are 1 where the condition holds, and 0 elsewhere."""
    sides = [[m.scalar(x) for x in s.listed(s.bare(side))] for side in condition.items]
    if condition.signs not in (("=",), ("≠",)) or len(sides[0]) != len(sides[1]):
        raise ReadError("a condition on an index is read with = or ≠", condition.span)
    same = list(map(f.delta, *sides))
    return same if condition.signs == ("=",) else [1 - t.mul(*same)]
