"""Products of letters: their transposes, inverses and traces, and what is stated of the letters."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

from symbayes.kernel.algebra import Scope
from symbayes.kernel.matrices.definiteness import is_semidefinite
from symbayes.kernel.multivariate.combinations import Combination, Product, Word, word_term, written
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.matrices import same_size
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.terms import ONE, Term

_SEMIDEFINITE = ("positive definite", "positive semidefinite")
_SYMMETRIC = ("symmetric", "diagonal", *_SEMIDEFINITE)
_INVERTIBLE = ("positive definite", "invertible")


def rotations(word: Word) -> Iterator[Word]:
    return (word[cut:] + word[:cut] for cut in range(len(word)))


class Words(ABC):
    """`cycles` has the word of which each inner product or trace so far is the trace.

    The abstract methods are the simplifier's, which letters need because they may be sums.
    """

    def __init__(self, scope: Scope, conditions: Iterable[Term]) -> None:
        self.scope = scope
        self.definite: list[Term] = []
        self.cycles: dict[Term, Word] = {}
        self._qualities: dict[Term, set[str]] = {}
        self._semidefinite: set[Term] = set()
        self._numbers: dict[Word, Term] = {}
        self._ranks: dict[Term, int] = {}
        self._flips: dict[Term, Term] = {}
        for fact in conditions:
            self.take_in(fact)

    @abstractmethod
    def is_symmetric(self, letter: Term) -> bool:
        """Whether a sum is its own transpose."""

    @abstractmethod
    def is_positive(self, number: Term) -> bool: ...

    @abstractmethod
    def is_definite(self, term: Term) -> bool: ...

    @abstractmethod
    def expand(self, term: Term, opened: frozenset[t.Sym] = frozenset()) -> Combination: ...

    @abstractmethod
    def bracketed(self, combination: Combination, size: m.Shape) -> Combination: ...

    def tidy(self, term: Term, opened: frozenset[t.Sym] = frozenset()) -> Term:
        return self.write(self.expand(term, opened), shape(term))

    def write(self, combination: Combination, size: m.Shape = m.SCALAR) -> Term:
        return written(self.scope, combination, size)

    def take_in(self, fact: Term) -> None:
        match fact:
            case t.Each(body):
                self.take_in(body)
            case m.Is(matrix, quality):
                self._qualities.setdefault(matrix, set()).add(quality)
                self.definite += [matrix] * (quality == "positive definite")
                self._semidefinite.update([matrix] * (quality in _SEMIDEFINITE))
                if quality in _SYMMETRIC:
                    self._flips[matrix] = matrix
            case t.Relation("=", m.Mat() as one, m.Transpose(m.Mat() as other)):
                self._flips |= {one: other, other: one}
            case t.Relation(">", number, t.Num(0)) if m.has_matrices(number) and is_scalar(number):
                self.definite.append(number)
                self._semidefinite.add(number)

    def is_semidefinite(self, term: Term) -> bool:
        return is_semidefinite(term, self._semidefinite, self.is_positive)

    def has_full_column_rank(self, letter: Term) -> bool:
        matrix, side = (
            (letter.arg, "row") if isinstance(letter, m.Transpose) else (letter, "column")
        )
        stated, (rows, columns) = self._qualities.get(matrix, set()), shape(letter)
        if "of full rank" in stated and self.scope.holds(rows >= columns):
            return True
        return not stated.isdisjoint((f"of full {side} rank", *_INVERTIBLE))

    def ordered(self, numbers: tuple[Term, ...]) -> tuple[Term, ...]:
        """Numbers in one order, less those that cancel against their reciprocals."""
        if len(numbers) < 2:
            return numbers
        for number in numbers:
            if isinstance(number, t.Div) and number.top == ONE and number.bottom in numbers:
                rest = list(numbers)
                rest.remove(number)
                rest.remove(number.bottom)
                return self.ordered(tuple(rest))
        ranks = self._ranks
        return tuple(sorted(numbers, key=lambda number: ranks.setdefault(number, len(ranks))))

    def flipped(self, word: Word) -> Word:
        """The transpose."""
        return tuple([self._flip(letter) for letter in reversed(word)])

    def _flip(self, letter: Term) -> Term:
        if letter not in self._flips:
            self._flips[letter] = self._transpose(letter)
        return self._flips[letter]

    def _transpose(self, letter: Term) -> Term:
        match letter:
            case m.Transpose(arg):
                return arg
            case t.Idx() if self._flips.get(letter.root) == letter.root:
                return letter
            case m.Block():
                columns = zip(*letter.rows, strict=True)
                cells = [self._transposed_cell(cell) for column in columns for cell in column]
                return m.Block(tuple(cells), len(letter.rows))
            case m.Inverse(inner) | m.MatPow(inner) if self.is_symmetric(inner):
                return letter
            case t.Add() | t.Sum() if shape(letter).is_square and self.is_symmetric(letter):
                return letter
            case m.Diag():
                return letter
        return m.Transpose(letter)

    def _transposed_cell(self, cell: Term) -> Term:
        return self.tidy(m.Transpose(cell))

    def inverted(self, word: Word) -> Word:
        """The inverse of a square word, which is cut wherever it is square so far."""
        found: Word = ()
        start = 0
        for stop, letter in enumerate(word, 1):
            if same_size(shape(letter).columns, shape(word[0]).rows):
                part, start = word[start:stop], stop
                undone = self._undone(part[0]) if len(part) == 1 else None
                if not undone and len(part) == 1 and isinstance(part[0], m.Transpose):
                    undone = (m.Transpose(m.Inverse(part[0].arg)),)
                found = (undone or (m.Inverse(word_term(part, shape(letter))),)) + found
        return found

    def _undone(self, letter: Term) -> Word | None:
        """The word of which a letter is the inverse."""
        match letter:
            case m.Inverse(m.MatMul(factors)):
                return factors
            case m.Inverse(arg):
                return (arg,)
            case m.Transpose(m.Inverse() as inner):
                return self.flipped(self._undone(inner) or ())
        return None

    def _cancelled(self, word: Word) -> Word:
        for place, letter in enumerate(word):
            if undone := self._undone(letter):
                size = len(undone)
                if word[place + 1 : place + 1 + size] == undone:
                    return self._cancelled(word[:place] + word[place + 1 + size :])
                if place >= size and word[place - size : place] == undone:
                    return self._cancelled(word[: place - size] + word[place + 1 :])
        return word

    def reduced(self, product: Product) -> Product:
        """The product with inverses cancelled, and each row times a column made a number."""
        word, start = self._cancelled(product.word), None
        for place, letter in enumerate(word):
            rows, columns = shape(letter)
            start = place if rows == ONE else start
            if columns == ONE and start is not None:
                numbers = self.ordered((*product.numbers, self._number(word[start : place + 1])))
                return self.reduced(Product(numbers, word[:start] + word[place + 1 :]))
        return Product(product.numbers, word)

    def traced(self, word: Word, size: Term) -> tuple[tuple[Term, ...], Term]:
        """The trace of a word with `size` rows, as numbers times a size."""
        if not word:
            return (), size
        for turn in rotations(word):
            numbers, shorter = self.reduced(Product((), turn))
            if len(shorter) < len(word):
                more, rows = self.traced(shorter, shape(turn[0]).rows)
                return numbers + more, rows
        return (self._number(word),), ONE

    def _number(self, word: Word) -> Term:
        """The one term for the trace of a word, of its rotations and of their transposes."""
        if word not in self._numbers:
            number = _as_number(word)
            self.cycles[number] = word
            for turn in (*rotations(word), *rotations(self.flipped(word))):
                self._numbers[turn] = number
        return self._numbers[word]


def _as_number(word: Word) -> Term:
    size = shape(word[0])
    match word:
        case (m.Transpose(m.Unit(row)), first, *middle, m.Unit(column)):
            return m.Entry(word_term((first, *middle), size), row, column)
        case (m.Transpose(m.Unit(row)), *rest) if not isinstance(rest[-1], m.Unit):
            return m.Entry(word_term(rest, size), row)
    return m.MatMul(word) if size.rows == ONE else m.Trace(word_term(word, size))
