"""Block matrices, as sums of their cells between the matrices Eₖ that put a block in its place.

The Eₖ are the columns of blocks of the identity, so EⱼᵀEₖ is I or 0, and the EₖEₖᵀ add up to I.
"""

from collections.abc import Sequence

from symbayes.errors import CannotDerive
from symbayes.kernel.matrices import words
from symbayes.kernel.matrices.ring import Ring
from symbayes.kernel.matrices.words import Letter, Poly
from symbayes.model.matrices import Shape
from symbayes.model.shapes import size_sum
from symbayes.model.terms import Term

MAX_BLOCKS = 4


def placers(ring: Ring, sizes: tuple[Term, ...]) -> list[Poly]:
    """The Eₖ for blocks of these sizes."""
    if len(sizes) == 1:
        return [words.IDENTITY]
    if len(sizes) > MAX_BLOCKS:
        raise CannotDerive("a matrix has too many blocks")
    is_new = not ring.known("placer", sizes, 0)
    letters = [
        ring.letter("placer", (sizes, place), Shape(size_sum(sizes), size), (), symmetric=False)
        for place, size in enumerate(sizes)
    ]
    if is_new:
        _add_rules(ring, letters)
    return [words.single(letter) for letter in letters]


def _add_rules(ring: Ring, letters: list[Letter]) -> None:
    for one in letters:
        for other in letters:
            ring.add_rule((one.transpose, other), words.IDENTITY if one is other else {})
    *others, last = letters
    rest = words.total(words.single(letter, letter.transpose) for letter in others)
    ring.add_rule((last, last.transpose), words.difference(words.IDENTITY, rest))


def assembled(
    ring: Ring, cells: Sequence[Sequence[Poly]], heights: Sequence[Term], widths: Sequence[Term]
) -> Poly:
    lefts, rights = placers(ring, tuple(heights)), placers(ring, tuple(widths))
    return words.total(
        ring.product(left, cell, ring.transpose(right))
        for left, row in zip(lefts, cells, strict=True)
        for right, cell in zip(rights, row, strict=True)
    )


def partition_of(poly: Poly) -> tuple[Term, ...]:
    """The sizes of the blocks, if a square matrix is made of blocks alone."""
    ends = [end for word in poly if word for end in (word[0], word[-1].transpose)]
    if any(end.kind != "placer" or end.is_transposed for end in ends):
        return ()
    found = {end.parts[0] for end in ends}
    return found.pop() if len(found) == 1 else ()


def cells_of(ring: Ring, poly: Poly, sizes: tuple[Term, ...]) -> list[list[Poly]]:
    each = placers(ring, sizes)
    return [[ring.product(ring.transpose(left), poly, right) for right in each] for left in each]
