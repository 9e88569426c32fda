"""Conditions as a sentence has them: "0 < μ < 1 and j = 1, …, K"."""

from collections.abc import Iterable, Sequence

from symbayes.model.terms import Each, Idx, Relation, Sym, Term, Whole, node

Phrase = tuple[str | Term, ...]

_REVERSED = {">": "<", "≥": "≤"}


@node
class Run(Term):
    """Relations of which each starts where the last ends, as in 0 < x ≤ 1."""

    links: tuple[Relation, ...]


@node
class Range(Term):
    """That `index` is one of `low`, …, `high`."""

    index: Term
    low: Term
    high: Term


def listed(items: Sequence[Phrase]) -> Phrase:
    """A, B and C."""
    joints = ["", *[", "] * (len(items) - 2), " and "][: len(items)]
    parts = [part for joint, item in zip(joints, items, strict=True) for part in (joint, *item)]
    return tuple(part for part in parts if part != "")


def merged(conditions: Iterable[Term]) -> list[Term]:
    """The conditions, with the two bounds of a symbol made into one statement."""
    left = list(dict.fromkeys(conditions))
    for lower in list(left):
        for upper in left:
            if both := _interval(lower, upper, left):
                left[left.index(lower)] = both
                whole = Whole(both.index) if isinstance(both, Range) else None
                left = [kept for kept in left if kept not in (upper, whole)]
                break
    return left


def _interval(lower: Term, upper: Term, others: list[Term]) -> Term | None:
    if isinstance(lower, Each) and isinstance(upper, Each):
        same = (lower.var, lower.size) == (upper.var, upper.size)
        body = _interval(lower.body, upper.body, []) if same else None
        return body and Each(body, lower.var, lower.size)
    match lower, upper:
        case Relation(">" | "≥" as above, Sym() | Idx() as x, low), Relation("<" | "≤", y, high):
            if x != y:
                return None
            if (above, upper.op) == ("≥", "≤") and Whole(x) in others:
                return Range(x, low, high)
            return Run((Relation(_REVERSED[above], low, x), upper))
    return None


def stated(conditions: Iterable[Term]) -> Phrase:
    return listed([(condition,) for condition in merged(conditions)])
