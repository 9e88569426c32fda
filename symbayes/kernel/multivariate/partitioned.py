"""Matrices in blocks: their sums and products, and the inverse by a Schur complement."""

from __future__ import annotations

from symbayes.kernel.multivariate import combinations as c
from symbayes.kernel.multivariate.combinations import Combination, Product
from symbayes.kernel.multivariate.words import Words
from symbayes.model import matrices as m
from symbayes.model.matrices import SCALAR, Block, Inverse, MatMul, same_size
from symbayes.model.shapes import partition, shape
from symbayes.model.terms import ZERO, Sym, Term, add


def _is_nought(cell: Term) -> bool:
    return cell == ZERO or (isinstance(cell, m.Filled) and not cell.value)


def is_zero(product: Product) -> bool:
    return any(isinstance(x, Block) and all(map(_is_nought, x.cells)) for x in product.word)


def of_cells(algebra: Words, block: Block, opened: frozenset[Sym]) -> Combination:
    if len(block.cells) == 1:
        return algebra.expand(block.cells[0], opened)
    tidied = block.map(algebra.tidy)
    return {} if all(map(_is_nought, tidied.cells)) else c.of_word(tidied)


def added(algebra: Words, combination: Combination) -> Combination:
    """A sum of matrices that are all cut into the same blocks, as one such matrix."""
    blocks = [x.word[0] for x in combination if len(x.word) == 1 and isinstance(x.word[0], Block)]
    if len(blocks) < max(2, len(combination)) or any(
        partition(block) != partition(blocks[0]) for block in blocks
    ):
        return combination
    weights = [
        c.product_term(algebra.scope, Product(x.numbers), value, SCALAR)
        for x, value in combination.items()
    ]
    columns = zip(*[block.cells for block in blocks], strict=True)
    cells = [add(*map(m.matmul, weights, column)) for column in columns]
    return algebra.expand(Block(tuple(cells), blocks[0].width))


def multiplied(algebra: Words, product: Product, opened: frozenset[Sym]) -> Combination | None:
    """The product with two neighbours multiplied block by block, if any two can be."""
    word = product.word
    for place in range(len(word) - 1):
        left = _written_out(algebra, word[place], word[place + 1], opened)
        right = _written_out(algebra, word[place + 1], word[place], opened)
        if left and right and (joined := _times(left, right)):
            whole = MatMul((*product.numbers, *word[:place], joined, *word[place + 2 :]))
            return algebra.expand(whole, opened) or c.of_word(Block((c.zero(shape(whole)),), 1))
    return None


def _times(left: Block, right: Block) -> Block | None:
    widths, heights = partition(left)[1], partition(right)[0]
    if len(widths) != len(heights) or len(widths) < 2 or not all(map(same_size, widths, heights)):
        return None
    columns = list(zip(*right.rows, strict=True))
    cells = [
        add(*[MatMul(pair) for pair in zip(row, column, strict=True)])
        for row in left.rows
        for column in columns
    ]
    return Block(tuple(cells), right.width)


def _written_out(
    algebra: Words, letter: Term, neighbour: Term, opened: frozenset[Sym]
) -> Block | None:
    """A letter as blocks. An inverse is written out if its neighbour singles out one block."""
    if isinstance(letter, Block):
        return letter
    if not (isinstance(letter, Inverse) and isinstance(letter.arg, Block)):
        return None
    if not isinstance(neighbour, Block) or (len(neighbour.cells), letter.arg.width) != (2, 2):
        return None
    present = [k for k, cell in enumerate(neighbour.cells) if not _is_nought(cell)]
    varying = [k for k, cell in enumerate(neighbour.cells) if cell.free & opened]
    places = present if len(present) == 1 else varying
    if len(places) != 1 or not algebra.is_definite(letter.arg):
        return None
    return _inverse(algebra, letter.arg, places[0])


def _inverse(algebra: Words, block: Block, i: int) -> Block:
    """The inverse of a definite matrix, whose block i, i is the inverse of a Schur complement."""
    cells, j = block.rows, 1 - i
    corner = Inverse(cells[j][j])
    beside, above = MatMul((cells[i][j], corner)), MatMul((corner, cells[j][i]))
    complement = algebra.tidy(cells[i][i] - MatMul((beside, cells[j][i])))
    algebra.take_in(m.Is(complement, "positive definite"))
    own = Inverse(complement)
    found = {
        (i, i): own,
        (i, j): -MatMul((own, beside)),
        (j, i): -MatMul((above, own)),
        (j, j): corner + MatMul((above, own, beside)),
    }
    return Block(tuple([found[place] for place in sorted(found)]), 2)
