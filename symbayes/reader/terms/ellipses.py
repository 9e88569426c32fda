"""What the dots leave out of a sum, a product or a list."""

from collections.abc import Sequence
from dataclasses import dataclass

from symbayes.model.arrays import from_first, joined
from symbayes.model.parts import summands
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import (
    INF,
    ONE,
    ZERO,
    Add,
    Idx,
    Neg,
    Num,
    Seq,
    Sym,
    Term,
    Vec,
    add,
    term,
    whole_value,
)
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.shapes import limits_of
from symbayes.reader.spans import ReadError, Span
from symbayes.reader.terms.meaning import Meaning


@dataclass(frozen=True)
class Run:
    """`body` for `var` from `low` to `high`, in place of the items from `start` up to `stop`."""

    body: Term
    var: Sym
    low: Term
    high: Term
    start: int
    stop: int


def run_at(m: Meaning, items: Sequence[Term | None], place: int, span: Span) -> Run:
    """The run whose dots are `items[place]`."""
    previous, first, _, last = [None, None, *items, None][place : place + 4]
    if first is None or last is None:
        raise ReadError("dots can only be read between a first and a last item", span)
    taken = {part for end in (first, last) for part in end.walk() if isinstance(part, Sym)}
    taken |= {Sym(name) for name in m.bound}
    var = fresh(taken, "i", "j", "k") if Sym("n") in last.free else fresh(taken)

    found = _by_pattern(first, last, var) or _by_step(previous, first, last, var)
    if found is None:
        raise ReadError("it is not clear what these dots stand for", span)
    body, low, high = found
    start, stop = place - 1, place + 2
    while start and (number := whole_value(low)) is not None:
        if not _same(items[start - 1], substitute(body, {var: term(number - 1)})):
            break
        start, low = start - 1, term(number - 1)
    if isinstance(high, Add) and high.terms[1:] == (Neg(ONE),):
        final = substitute(body, {var: high.terms[0]})
        high, stop = (high.terms[0], stop + 1) if final in items[stop : stop + 1] else (high, stop)
    earlier = items[start - 1] if start else None
    if earlier is not None and (skipped := _by_pattern(earlier, last, var)) and skipped[0] == body:
        raise ReadError("the items before these dots do not count in ones", span)
    return Run(body, var, low, high, start, stop)


def _same(one: Term | None, other: Term) -> bool:
    return one is not None and (one == other or (not one.has(Idx) and algebra.equal(one, other)))


def _by_pattern(first: Term, last: Term, var: Sym) -> tuple[Term, Term, Term] | None:
    """The common form of two items that differ only in a numeral that has become something else."""
    ends: set[tuple[Term, Term]] = set()

    def common(one: Term, other: Term) -> Term:
        if one == other:
            return one
        mine, theirs = one.children(), other.children()
        if mine and type(one) is type(other) and len(mine) == len(theirs):
            parts = iter([common(a, b) for a, b in zip(mine, theirs, strict=True)])
            if one.map(lambda _: ZERO) == other.map(lambda _: ZERO):
                return one.map(lambda _: next(parts))
        ends.add((one, other))
        return var

    body = common(first, last)
    if len(ends) != 1:
        return None
    low, high = ends.pop()
    if whole_value(low) is None or not (high.free or isinstance(high, Num)):
        return None
    if body == var and isinstance(high, Add) and whole_value(low) not in (1, 2, 3):
        return None
    downwards = isinstance(high, Num) and isinstance(low, Num) and high.value < low.value
    return None if downwards or (body == var and high.has(Idx)) else (body, low, high)


def _by_step(
    previous: Term | None, first: Term, last: Term, var: Sym
) -> tuple[Term, Term, Term] | None:
    """Items that go up or down by one, as in a(a + 1)…(a + k − 1) and n(n − 1)…1."""
    if previous is None or INF in (first, last):
        return None
    if algebra.equal(first - previous, ONE):
        return previous + var, ONE, _difference(last, previous)
    if algebra.equal(previous - first, ONE):
        return previous - var, ONE, _difference(previous, last)
    return None


def _difference(one: Term, other: Term) -> Term:
    """One less the other, without the summands that they share."""
    mine, theirs = list(summands(one)), list(summands(other))
    for part in [part for part in theirs if part in mine]:
        if part in mine:
            mine.remove(part)
            theirs.remove(part)
    return add(*mine, *(part.arg if isinstance(part, Neg) else Neg(part) for part in theirs))


def vector_of(m: Meaning, nodes: Sequence[s.Node], size: Term | None = None) -> Seq | Vec:
    """The vector that a list gives: α, or α + N, or 1, 2, 3, or α₁, …, α_K, or 1, …, 1."""
    if len(nodes) == 1:
        return _of_one_node(m, nodes[0], size)
    if all(isinstance(node, s.Fence) and isinstance(node.body, s.Listing) for node in nodes):
        return Vec(tuple([vector_of(m, [node]) for node in nodes]))
    return _of_numbers(m, nodes, size)


def _of_one_node(m: Meaning, only: s.Node, size: Term | None) -> Seq | Vec:
    if isinstance(only, s.Row) and s.is_name(only.items[0], "c"):
        only = only.items[-1] if len(s.listed(s.bare(only.items[-1]))) > 1 else only
    if isinstance(only, s.Script) and isinstance(only.base, s.Fence):
        limits = limits_of(only)  # {αₖ + nₖ}, with k = 1 below it and K above
        if limits.name and limits.low and limits.high and m.scalar(limits.low) == ONE:
            with m.setting(bound=(*m.bound, limits.name)):
                return Seq(m.scalar(only.base.body), Sym(limits.name), m.scalar(limits.high))
    if isinstance(only, s.Fence):
        if isinstance(only.body, s.Listing):
            return vector_of(m, only.body.items, size)
        with m.setting(vectors="whole", entry=None):
            shown = m.term(only.body) if only.opener == "\\{" else None
        if isinstance(shown, Idx) and isinstance(shown.index, Sym):
            return Seq(shown, shown.index, m.size_of(shown, shown.index), brief=True)
    found = m.entrywise(only, size)
    # With no whole vector in it, Dir(αₖ + nₖ) may show one entry for all.
    indices = {x.index for x in found.body.find(Idx) if x.index in found.free}
    if m.is_claim and found.var not in found.body.free and len(indices) == 1:
        note = f"{m.quote(only)} read as the vector of such entries"
        if isinstance(k := indices.pop(), Sym) and m.choose("entry", None, note):
            return Seq(found.body, k, m.size_of(found.body, k))
    return found


def _of_numbers(m: Meaning, nodes: Sequence[s.Node], size: Term | None) -> Seq | Vec:
    """The vector with these entries, among which there may be dots."""
    items = [None if s.is_sign(node, "…") else m.scalar(node) for node in nodes]
    if None not in items:
        return Vec(tuple(filter(None, items)))
    span = nodes[items.index(None)].span
    if (same := items[0]) is not None and items[-1] == same and set(items) == {same, None}:
        return Seq(same, fresh(same.free), size or Sym("K"))
    run = run_at(m, items, items.index(None), span)
    if (run.start, run.stop, run.low) == (0, len(items), ONE):
        return Seq(run.body, run.var, run.high)
    if run.stop != len(items) or not run.body.has(Idx):
        raise ReadError("a list with dots must run from its first entry to its last", span)
    tail = from_first(run.body, run.var, run.low, run.high)
    return joined(list(filter(None, items[: run.start])), tail) if run.start else tail


def plain_vector(value: Term) -> Sym | None:
    """α, if the value is (α₁, …, α_K)."""
    if isinstance(value, Seq) and isinstance(body := value.body, Idx) and body.index == value.var:
        return body.base if isinstance(body.base, Sym) else None
    if isinstance(value, Vec) and isinstance(first := value.items[0], Idx):
        entries = tuple([Idx(first.base, term(n + 1)) for n in range(len(value.items))])
        return first.base if isinstance(first.base, Sym) and value.items == entries else None
    return None
