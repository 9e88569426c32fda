"""The letters, rules and scalar atoms of one piece of work with matrices.

A word that is a number, such as xᵀAx, and the trace of any other word, become atoms of the scalar
normal form. An atom that depends on the index of a sum is an entry of a vector, so that the
scalar algebra sees the index.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import reduce
from typing import Any

from symbayes.kernel.algebra import Scope, forms, powers
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.matrices import words
from symbayes.kernel.matrices.rewriting import Rewriting
from symbayes.kernel.matrices.words import Frozen, Letter, Poly, Word
from symbayes.model import functions as f
from symbayes.model.matrices import Shape
from symbayes.model.terms import ONE, Idx, Sym, Term

INDEX_PREFIX = "#i"


class Ring(Rewriting):
    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self._base = self.scope = scope
        self._facts: dict[Term, None] = {}
        self._letters: dict[Hashable, Letter] = {}
        self._atoms: dict[Hashable, Term] = {}
        self._traces: dict[Word, Form] = {}
        self._open: set[Word] = set()
        self.traced: dict[Term, Word] = {}
        """The word of which each atom is the trace."""
        self.depends: dict[Sym, frozenset[Sym]] = {}
        """The symbols on which each atom depends."""
        self.inverses: dict[Frozen, Poly] = {}
        self.determinants: dict[Frozen, Form] = {}

    def forget(self) -> None:
        super().forget()
        self._traces = {}

    def reciprocal(self, value: Form) -> Form:
        return powers.divide(self.scope, forms.ONE, value)

    def assume(self, fact: Term) -> None:
        if fact.free and fact not in self._facts:
            self._facts[fact] = None
            self.scope = self._base.assuming(*self._facts)

    def symbols_under(self, free: Iterable[Sym]) -> frozenset[Sym]:
        """These symbols, with each atom replaced by those on which it depends."""
        return frozenset[Sym]().union(*[self.depends.get(one, (one,)) for one in free])

    def known(self, kind: str, *parts: Any) -> Letter | None:
        return self._letters.get((kind, *parts))

    def letter(
        self, kind: str, parts: tuple[Any, ...], shape: Shape, free: Iterable[Sym], symmetric: bool
    ) -> Letter:
        """The one letter of this kind with these parts."""
        if found := self.known(kind, *parts):
            return found
        rank, symbols = len(self._letters), self.symbols_under(free)
        found = self._letters[kind, *parts] = Letter(kind, parts, shape, symbols, rank)
        if not symmetric:
            other = found.transpose = Letter(kind, parts, shape.transposed, symbols, rank)
            other.transpose, other.is_transposed = found, True
        return found

    def atom(self, key: Hashable, free: Iterable[Sym]) -> Term:
        """The one scalar that stands for `key`."""
        if key not in self._atoms:
            name, symbols = Sym(f"#{len(self._atoms)}"), self.symbols_under(free)
            indices = sorted((s for s in symbols if s.name.startswith(INDEX_PREFIX)), key=str)
            self.depends[name] = symbols.difference(indices)
            self._atoms[key] = reduce(Idx, indices, name)  # type: ignore[arg-type]
        return self._atoms[key]

    def irreducible(self, word: Word) -> Poly:
        start = None
        for place, letter in enumerate(word):
            start = place if letter.is_row else start
            if letter.is_column and start is not None:
                number = self._trace(word[start : place + 1])
                return words.scaled(self.of_word(word[:start] + word[place + 1 :]), number)
        return {word: forms.ONE}

    def trace(self, poly: Poly, size: Term) -> Form:
        """The trace of a matrix with `size` rows."""
        return forms.total(
            [c * (self._trace(word) if word else self.scope.form(size)) for word, c in poly.items()]
        )

    def _trace(self, word: Word) -> Form:
        found = self._traces.get(word)
        if found is None:
            found = self._traces[word] = self._cyclic_form(word)
        return found

    def _cyclic_form(self, word: Word) -> Form:
        """A trace is the same for every rotation of a word, and for its transpose."""
        turns = [*words.rotations(word), *words.rotations(words.transposed(word))]
        numbers = [turn for turn in turns if turn[0].is_row]
        if len(numbers) > 2:
            return self.trace(self.of_word(numbers[0]), ONE)
        turns = sorted(numbers or turns, key=words.order)
        if (plain := _of_units(turns[0])) is not None:
            return self.scope.form(plain)
        if turns[0] not in self._open:
            self._open.add(turns[0])
            try:
                for turn in turns:
                    if (step := self.rewritten(turn)) is not None:
                        return self.trace(self.reduced(step), turn[0].shape.rows)
            finally:
                self._open.remove(turns[0])
        atom = self.atom(turns[0], words.free_in(words.single(*word)))
        self.traced[atom] = turns[0]
        return self.scope.form(atom)


def _of_units(word: Word) -> Term | None:
    """The inner product of two vectors that are each all ones, or a column of the identity."""
    match sorted(word, key=lambda letter: letter.kind):
        case [Letter(kind="unit") as one, Letter(kind="unit") as other]:
            return ONE if one.rank == other.rank else f.delta(one.parts[0], other.parts[0])
        case [Letter(kind="ones"), Letter(kind="unit")]:
            return ONE
        case [Letter(kind="ones"), Letter(kind="ones")]:
            return word[0].shape.columns
    return None
