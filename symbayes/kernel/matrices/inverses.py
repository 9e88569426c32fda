"""Inverses. That of e is a new letter w with we = ew = I, unless a rule takes it apart.

A matrix that a claim inverts is taken to be invertible, since the claim says nothing otherwise.
"""

from collections.abc import Iterator

from symbayes.kernel.algebra import forms
from symbayes.kernel.algebra.forms import Form, Undefined
from symbayes.kernel.matrices import blocks, words
from symbayes.kernel.matrices.ring import Ring
from symbayes.kernel.matrices.words import Poly, Word
from symbayes.model.matrices import Shape, same_size
from symbayes.model.terms import ONE, Term


def inverse(ring: Ring, poly: Poly, size: Term) -> Poly:
    if not poly:
        raise Undefined("a zero matrix has no inverse")
    if len(poly) == 1:
        ((word, coefficient),) = poly.items()
        parts = [_of_factor(ring, part, size) for part in reversed(square_factors(word))]
        return ring.product(words.constant(ring.reciprocal(coefficient)), *parts)
    found = _by_blocks(ring, poly) or _by_rank_one(ring, poly, size)
    return found or _as_letter(ring, poly, size)


def square_factors(word: Word) -> list[Word]:
    """A square word, cut wherever it is square so far. It is invertible if and only if they are."""
    found, start = [], 0
    for place, letter in enumerate(word, 1):
        if same_size(letter.shape.columns, word[0].shape.rows):
            found.append(word[start:place])
            start = place
    return found


def monic(ring: Ring, poly: Poly) -> tuple[Form, Poly]:
    """The coefficient of the largest word, and the sum divided by it."""
    lead = poly[max(poly, key=words.order)]
    return lead, words.scaled(poly, ring.reciprocal(lead))


def is_inverted(ring: Ring, poly: Poly) -> bool:
    """Whether the inverse of this matrix has been taken before."""
    return bool(poly) and words.frozen(monic(ring, poly)[1]) in ring.inverses


def is_invertible(ring: Ring, poly: Poly) -> bool:
    """Whether a rule may invert this square matrix, though no one has asked for it."""
    if len(poly) != 1:
        return is_inverted(ring, poly)
    return all(
        (len(part) == 1 and part[0].generic) or is_inverted(ring, words.single(*part))
        for part in square_factors(next(iter(poly)))
    )


def _of_factor(ring: Ring, word: Word, size: Term) -> Poly:
    return _as_letter(ring, words.single(*word), size)


def _as_letter(ring: Ring, poly: Poly, size: Term) -> Poly:
    lead, plain = monic(ring, poly)
    key = words.frozen(plain)
    if key not in ring.inverses:
        turned = ring.transpose(plain)
        symmetric = not words.difference(plain, turned)
        letter = ring.letter("inverse", (key,), Shape(size, size), words.free_in(plain), symmetric)
        own = words.single(letter)
        record(ring, plain, own)
        record(ring, turned, words.single(letter.transpose))
        ring.equate(ring.product(own, plain), words.IDENTITY)
        ring.equate(ring.product(plain, own), words.IDENTITY)
    return words.scaled(ring.reduced(ring.inverses[key]), ring.reciprocal(lead))


def record(ring: Ring, one: Poly, other: Poly) -> None:
    """Note that two matrices are each other's inverse."""
    for matrix, undoing in ((one, other), (other, one)):
        lead, plain = monic(ring, matrix)
        ring.inverses.setdefault(words.frozen(plain), words.scaled(undoing, lead))


def rank_one_splits(ring: Ring, poly: Poly) -> Iterator[tuple[Poly, list[tuple[Poly, Poly]]]]:
    """The matrix as an invertible one plus columns times rows, if it is that."""
    rest: Poly = {}
    rows: dict[Word, Poly] = {}
    for word, coefficient in poly.items():
        cut = next((place for place, letter in enumerate(word, 1) if letter.is_column), 0)
        if cut:
            rows.setdefault(word[:cut], {})[word[cut:]] = coefficient
        else:
            rest[word] = coefficient
    if rows and is_invertible(ring, rest):
        yield rest, [(words.single(*column), row) for column, row in rows.items()]


def updated(ring: Ring, undoing: Poly, column: Poly, row: Poly) -> tuple[Poly, Form]:
    """From E⁻¹, the inverse of E + u vᵀ and the number 1 + vᵀE⁻¹u, by Sherman and Morrison."""
    left, right = ring.product(undoing, column), ring.product(row, undoing)
    number = forms.ONE + ring.trace(ring.product(row, left), ONE)
    change = words.scaled(ring.product(left, right), ring.reciprocal(number))
    return words.difference(undoing, change), number


def _by_rank_one(ring: Ring, poly: Poly, size: Term) -> Poly | None:
    for rest, updates in rank_one_splits(ring, poly):
        found = inverse(ring, rest, size)
        try:
            for column, row in updates:
                found, _ = updated(ring, found, column, row)
        except Undefined:
            return None
        return found
    return None


def pivot_of(ring: Ring, cells: list[list[Poly]]) -> int | None:
    """A block on the diagonal to eliminate with: if possible, one that is inverted elsewhere."""
    for test in (is_inverted, is_invertible):
        for place, row in enumerate(cells):
            if test(ring, row[place]):
                return place
    return None


def _by_blocks(ring: Ring, poly: Poly) -> Poly | None:
    sizes = blocks.partition_of(poly)
    if len(sizes) != 2:
        return None
    cells = blocks.cells_of(ring, poly, sizes)
    if (i := pivot_of(ring, cells)) is None:
        return None
    j = 1 - i
    corner = inverse(ring, cells[i][i], sizes[i])
    above, beside = ring.product(corner, cells[i][j]), ring.product(cells[j][i], corner)
    complement = words.difference(cells[j][j], ring.product(beside, cells[i][j]))
    last = inverse(ring, complement, sizes[j])
    found = {
        (i, i): words.total([corner, ring.product(above, last, beside)]),
        (i, j): words.negative(ring.product(above, last)),
        (j, i): words.negative(ring.product(last, beside)),
        (j, j): last,
    }
    return blocks.assembled(ring, [[found[r, c] for c in (0, 1)] for r in (0, 1)], sizes, sizes)
