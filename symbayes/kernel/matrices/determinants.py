"""Determinants: of products, of blocks by Schur's rule, and of sums by Sylvester's.

The determinant of a sum becomes an atom. The sums that it can be turned into, by taking out an
invertible term or by |I + AB| = |I + BA|, are recorded as multiples of the same atom.
"""

from collections.abc import Iterator
from typing import NamedTuple

from symbayes.kernel.algebra import forms, powers
from symbayes.kernel.algebra.forms import Form, Undefined
from symbayes.kernel.matrices import blocks, inverses, words
from symbayes.kernel.matrices.ring import Ring
from symbayes.kernel.matrices.words import Poly, Word
from symbayes.model.terms import ONE, Term

MAX_VARIANTS = 24


class _Variant(NamedTuple):
    """The determinant in question is `factor` times that of `poly`, which has `size` rows."""

    factor: Form
    poly: Poly
    size: Term


def determinant(ring: Ring, poly: Poly, size: Term) -> Form:
    start = _Variant(forms.ONE, poly, size)
    variants, seen = [start], {words.frozen(poly)}
    for variant in variants:
        if (plain := _plainly(ring, variant.poly, variant.size)) is not None:
            return variant.factor * plain
        for factor, other, rows in _variants(ring, variant.poly, variant.size):
            if len(variants) < MAX_VARIANTS and words.frozen(other) not in seen:
                seen.add(words.frozen(other))
                variants.append(_Variant(variant.factor * factor, other, rows))
    return _new_atom(ring, variants)


def _new_atom(ring: Ring, variants: list[_Variant]) -> Form:
    poly = variants[0].poly
    found = ring.scope.form(ring.atom(("det", words.frozen(poly)), words.free_in(poly)))
    for factor, other, _ in variants:
        ring.determinants[words.frozen(other)] = found * ring.reciprocal(factor)
    return found


def _power(ring: Ring, number: Form, size: Term) -> Form:
    return powers.power(ring.scope, number, ring.scope.form(size))


def _plainly(ring: Ring, poly: Poly, size: Term) -> Form | None:
    """The determinant, if a rule gives it from simpler ones or it has been met before."""
    if size == ONE or not poly:
        return ring.trace(poly, size)
    if len(poly) == 1:
        ((word, coefficient),) = poly.items()
        parts = [_of_factor(ring, part, size) for part in inverses.square_factors(word)]
        return forms.product([_power(ring, coefficient, size), *parts])
    if (found := _by_blocks(ring, poly)) is not None:
        return found
    if (found := _by_rank_one(ring, poly, size)) is not None:
        return found
    return ring.determinants.get(words.frozen(poly))


def _of_factor(ring: Ring, word: Word, size: Term) -> Form:
    """The determinant of a square word that has no square factors."""
    if len(word) == 1 and word[0].kind in ("inverse", "root"):
        inner = determinant(ring, dict(word[0].parts[0]), size)
        is_root = word[0].kind == "root"
        return powers.power(ring.scope, inner, forms.HALF) if is_root else ring.reciprocal(inner)
    key = min(word, words.transposed(word), key=words.order)
    return ring.scope.form(ring.atom(("det", key), words.free_in(words.single(*word))))


def _by_rank_one(ring: Ring, poly: Poly, size: Term) -> Form | None:
    """|E + u vᵀ| = |E| (1 + vᵀE⁻¹u)."""
    for rest, updates in inverses.rank_one_splits(ring, poly):
        found, undoing = determinant(ring, rest, size), inverses.inverse(ring, rest, size)
        try:
            for column, row in updates:
                undoing, number = inverses.updated(ring, undoing, column, row)
                found *= number
        except Undefined:
            return None
        return found
    return None


def _by_blocks(ring: Ring, poly: Poly) -> Form | None:
    sizes = blocks.partition_of(poly)
    return _eliminated(ring, blocks.cells_of(ring, poly, sizes), sizes) if sizes else None


def _eliminated(ring: Ring, cells: list[list[Poly]], sizes: tuple[Term, ...]) -> Form | None:
    """The determinant of a pivot times that of its Schur complement."""
    if len(cells) == 1:
        return determinant(ring, cells[0][0], sizes[0])
    if (i := inverses.pivot_of(ring, cells)) is None:
        return None
    corner = inverses.inverse(ring, cells[i][i], sizes[i])
    others = [place for place in range(len(cells)) if place != i]

    def cell(r: int, c: int) -> Poly:
        return words.difference(cells[r][c], ring.product(cells[r][i], corner, cells[i][c]))

    complement = [[cell(r, c) for c in others] for r in others]
    rest = _eliminated(ring, complement, tuple([sizes[place] for place in others]))
    return None if rest is None else determinant(ring, cells[i][i], sizes[i]) * rest


def _variants(ring: Ring, poly: Poly, size: Term) -> Iterator[_Variant]:
    if poly.get(()) == forms.ONE:
        rest = {word: c for word, c in poly.items() if word}
        if len(firsts := {word[0] for word in rest}) == 1:
            moved = ring.reduced({word[1:] + word[:1]: c for word, c in rest.items()})
            rows = firsts.pop().shape.columns
            yield _Variant(forms.ONE, words.total([words.IDENTITY, moved]), rows)
    yield _Variant(forms.ONE, ring.transpose(poly), size)
    for word in sorted(poly, key=words.order):
        term = {word: poly[word]}
        if term != words.IDENTITY and inverses.is_invertible(ring, term) and _is_plain(word):
            undoing = inverses.inverse(ring, term, size)
            yield _Variant(determinant(ring, term, size), ring.product(undoing, poly), size)


def _is_plain(word: Word) -> bool:
    """Whether no inverse of a sum is in the word. Its determinant could lead back to this one."""
    return all(letter.kind != "inverse" or len(letter.parts[0]) == 1 for letter in word)
