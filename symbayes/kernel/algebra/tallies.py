"""Products of entries at random indices, regrouped by entry: ∏ᵢ θ[zᵢ] is ∏ₖ θₖ^Nₖ."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.model import functions as f
from symbayes.model.arrays import entries_in
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import INF, ONE, Div, Each, Idx, Mul, Pow, Prod, Sum, Sym, Term, mul


@dataclass(frozen=True)
class _Piece:
    """The product of `base` to the `powers`, over the ranges of some products, outermost first."""

    scope: Assumptions
    base: Term
    powers: tuple[Term, ...] = ()
    ranges: tuple[Prod, ...] = ()

    @property
    def written(self) -> Term:
        body = self.base ** mul(*self.powers) if self.powers else self.base
        for ranged in reversed(self.ranges):
            body = ranged.over(body)
        return body


def about(scope: Assumptions, templates: list[Each], row: Term) -> list[Each]:
    """Those of the templates that speak of every entry of a vector, or of one row of an array."""
    if not isinstance(row, Idx):
        return [each for each in templates if row in each.body.free]
    rows = [
        substitute(each.body, {each.var: row.index})
        for each in about(scope, templates, row.base)
        if isinstance(each.body, Each) and scope.has_entry(row.index, each.size)
    ]
    return [each for each in rows if isinstance(each, Each)]


def regrouped(scope: Assumptions, product: Prod) -> Term | None:
    """The product with one factor for each entry of a positive array, if it is not so already."""
    is_nested = product.body.has(Prod)
    if not any(is_nested or any(i.has(Idx) for i in e.indices) for e in entries_in(product.body)):
        return None
    pieces = list(_pieces(_Piece(scope, product)))
    found = [_by_entry(scope, piece) for piece in pieces]
    if not any(found):
        return None
    return mul(*[new or old.written for old, new in zip(pieces, found, strict=True)])


def _pieces(piece: _Piece) -> Iterator[_Piece]:
    """The factors. A power is spread only over positive ones."""
    scope, base = piece.scope, piece.base
    outside = frozenset[Sym]().union(*[part.free for part in (*piece.powers, *piece.ranges)])
    outside |= {ranged.var for ranged in piece.ranges}
    parts: list[_Piece] = []
    match base:
        case Mul(factors):
            parts = [replace(piece, base=factor) for factor in factors]
        case Div(top, bottom):
            parts = [replace(piece, base=top), replace(piece, base=bottom**-1)]
        case Pow(inner, exponent) if inner.has(Idx) and scope.holds(inner > 0):
            parts = [replace(piece, base=inner, powers=(exponent, *piece.powers))]
        case Prod(body, var) if base.high != INF and var not in outside:
            ranges = (*piece.ranges, base.over(ONE))
            parts = [_Piece(scope.inside(base), body, piece.powers, ranges)]
    if not parts or (piece.powers and not all(p.scope.holds(p.base > 0) for p in parts)):
        yield piece
        return
    for part in parts:
        yield from _pieces(part)


def _by_entry(scope: Assumptions, piece: _Piece) -> Term | None:
    picked = piece.base
    if not isinstance(picked, Idx) or not isinstance(picked.root, Sym):
        return None
    row: Term = picked.root
    summed, kept, tests = list(piece.ranges), list[Prod](), list[Term]()
    taken = piece.written.free | piece.scope.bound
    for index in picked.indices:
        running = {ranged.var: ranged for ranged in summed}
        if isinstance(index, Sym) and index in running:
            if not running[index].free.isdisjoint(running):
                return None
            kept.append(running[index])
            summed.remove(running[index])
        elif not index.free.isdisjoint(running):
            size = _length(scope, row) if index.has(Idx) else None
            if size is None or not piece.scope.in_range(index, ONE, size):
                return None
            k = fresh(taken | size.free | {ranged.var for ranged in kept})
            kept.append(Prod(ONE, k, ONE, size))
            tests.append(f.delta(index, k))
            index = k
        else:
            row = row[index]
            continue
        row, scope = row[index], scope.inside(kept[-1])
    if not kept or (not tests and kept == list(piece.ranges[: len(kept)])):
        return None
    if not scope.holds(row > 0):
        return None
    tally = mul(*tests, *piece.powers)
    for ranged in reversed(summed):
        tally = Sum(tally, *ranged.fields()[1:])
    return _Piece(scope, row, (tally,), tuple(kept)).written


def _length(scope: Assumptions, row: Term) -> Term | None:
    """The length of an array whose entries are all assumed to be positive."""
    for each in about(scope, scope.templates(), row):
        inner: Term = each
        picked = row
        while isinstance(inner, Each):
            picked = picked[inner.var]
            inner = inner.body
        if inner == (picked > 0):
            return each.size
    return None
