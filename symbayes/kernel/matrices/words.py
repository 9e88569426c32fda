"""Letters that do not commute, words of them, and sums of words with scalar coefficients."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import forms
from symbayes.kernel.algebra.forms import Form
from symbayes.model.matrices import Shape
from symbayes.model.terms import ONE, Sym

MAX_WORDS = 3_000


class Letter:
    """A matrix that is not taken apart. Two letters are the same only if they are one object.

    `kind` and `parts` say what it stands for, and `free` are the symbols on which it depends. A
    letter and its transpose have the same `rank`. A `generic` letter is square and bound by no
    equation, so whatever holds of it where it is invertible holds everywhere, by continuity.
    """

    def __init__(
        self, kind: str, parts: tuple[Any, ...], shape: Shape, free: frozenset[Sym], rank: int
    ) -> None:
        self.kind, self.parts, self.shape, self.free, self.rank = kind, parts, shape, free, rank
        self.is_row, self.is_column = shape.rows == ONE, shape.columns == ONE
        self.transpose: Letter = self
        self.is_transposed = self.generic = False

    def __hash__(self) -> int:
        return 2 * self.rank + self.is_transposed

    def __repr__(self) -> str:
        name = self.parts[0] if self.kind == "symbol" else f"{self.kind}{self.rank}"
        return f"{name}{'ᵀ' * self.is_transposed}"


Word: TypeAlias = tuple[Letter, ...]
"""A product. The empty word is the identity matrix, or the number 1."""
Poly: TypeAlias = dict[Word, Form]
"""Words with their coefficients, none of which is zero. It is never changed once it is made."""
Frozen: TypeAlias = frozenset[tuple[Word, Form]]

IDENTITY: Poly = {(): forms.ONE}


def order(word: Word) -> tuple[int, list[int], list[int]]:
    """Longer words are larger, and then those with newer letters. Products keep this order."""
    ranks = sorted([letter.rank for letter in word], reverse=True)
    return len(word), ranks, [hash(letter) for letter in word]


def transposed(word: Word) -> Word:
    return tuple([letter.transpose for letter in reversed(word)])


def rotations(word: Word) -> Iterator[Word]:
    return (word[cut:] + word[:cut] for cut in range(len(word)))


def single(*letters: Letter) -> Poly:
    return {letters: forms.ONE}


def constant(value: Form) -> Poly:
    return {(): value} if value else {}


def frozen(poly: Poly) -> Frozen:
    return frozenset(poly.items())


def scaled(poly: Poly, by: Form) -> Poly:
    if by is forms.ONE or not by:
        return poly if by else {}
    return {word: coefficient * by for word, coefficient in poly.items()}


def negative(poly: Poly) -> Poly:
    return {word: -coefficient for word, coefficient in poly.items()}


def total(polys: Iterable[Poly]) -> Poly:
    gathered: dict[Word, list[Form]] = {}
    for poly in polys:
        for word, coefficient in poly.items():
            gathered.setdefault(word, []).append(coefficient)
    if len(gathered) > MAX_WORDS:
        raise CannotDerive("a matrix product has too many terms to multiply out")
    found: Poly = {}
    for word, parts in gathered.items():
        coefficient = parts[0] if len(parts) == 1 else forms.total(parts)
        if coefficient and (len(coefficient) == 1 or not forms.is_zero(coefficient)):
            found[word] = coefficient
    return found


def difference(left: Poly, right: Poly) -> Poly:
    return total((left, negative(right)))


def free_in(poly: Poly) -> frozenset[Sym]:
    """The symbols of the letters and of the coefficients."""
    letters = [letter.free for word in poly for letter in word]
    return frozenset[Sym]().union(*letters, *[coefficient.free for coefficient in poly.values()])
