"""Equations between sums of words, used as rules that rewrite a word into smaller ones.

Every rule is a true equation, so whatever reduces to zero is zero. Buchberger's completion adds
the rules that overlaps imply. It need not end, so it is cut off at a degree and a number of rules.
"""

from __future__ import annotations

import heapq
from abc import ABC, abstractmethod
from itertools import count

from symbayes.budget import tick
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.matrices import words
from symbayes.kernel.matrices.words import Poly, Word

MAX_RULES = 400


class Rewriting(ABC):
    def __init__(self) -> None:
        self.rules: dict[Word, Poly] = {}
        self.made = 0
        self._lengths: list[int] = []
        self._reduced: dict[Word, Poly] = {}
        self._overlaps: list[tuple[int, int, Word, Word, int]] = []
        self._ticket = count()

    @abstractmethod
    def irreducible(self, word: Word) -> Poly:
        """A word to which no rule applies, with the numbers in it taken out."""

    @abstractmethod
    def reciprocal(self, value: Form) -> Form: ...

    def forget(self) -> None:
        """Drop what was worked out with fewer rules than there are now."""
        self._reduced = {}

    def rewritten(self, word: Word) -> Poly | None:
        """The word after one rule, or None if none applies."""
        for length in self._lengths:
            for start in range(len(word) - length + 1):
                right = self.rules.get(word[start : start + length])
                if right is not None:
                    return _between(word[:start], right, word[start + length :])
        return None

    def of_word(self, word: Word) -> Poly:
        found = self._reduced.get(word)
        if found is None:
            tick()
            step = self.rewritten(word)
            found = self.irreducible(word) if step is None else self.reduced(step)
            self._reduced[word] = found
        return found

    def reduced(self, poly: Poly) -> Poly:
        return words.total([words.scaled(self.of_word(word), c) for word, c in poly.items()])

    def product(self, *polys: Poly) -> Poly:
        found = polys[0]
        for poly in polys[1:]:
            found = words.total(
                words.scaled(self.of_word(left + right), a * b)
                for left, a in found.items()
                for right, b in poly.items()
            )
        return found

    def transpose(self, poly: Poly) -> Poly:
        return self.reduced({words.transposed(word): c for word, c in poly.items()})

    def equate(self, left: Poly, right: Poly) -> None:
        """Take in an equation, and its transpose."""
        zero = words.difference(left, right)
        self._take_zero(zero)
        self._take_zero({words.transposed(word): c for word, c in zero.items()})

    def _take_zero(self, zero: Poly) -> None:
        waiting = [zero]
        while waiting:
            poly = self.reduced(waiting.pop())
            lead = max(poly, key=words.order, default=())
            if not lead:  # Nothing is left, or an equation between numbers, which is not used.
                continue
            factor = -self.reciprocal(poly[lead])
            for old in [old for old in self.rules if _contains(old, lead)]:
                waiting.append(words.difference(words.single(*old), self.rules.pop(old)))
            self.add_rule(lead, {w: c * factor for w, c in poly.items() if w != lead})

    def add_rule(self, left: Word, right: Poly) -> None:
        """Take in a rule whose right side is smaller than its left."""
        self.rules[left] = right
        self.made += 1
        self._lengths = sorted({*self._lengths, len(left)})
        self.forget()
        for other in self.rules:
            for first, second in dict.fromkeys([(left, other), (other, left)]):
                for shared in range(1, min(len(first), len(second))):
                    if first[-shared:] == second[:shared]:
                        degree = len(first) + len(second) - shared
                        entry = (degree, next(self._ticket), first, second, shared)
                        heapq.heappush(self._overlaps, entry)

    def complete(self, degree: int, most: int) -> bool:
        """Add about `most` rules from overlaps of up to `degree` letters, and say if any came."""
        before = self.made
        while self._overlaps and self._overlaps[0][0] <= degree:
            if self.made >= min(before + most, MAX_RULES):
                break
            _, _, first, second, shared = heapq.heappop(self._overlaps)
            if first in self.rules and second in self.rules:
                one = _between((), self.rules[first], second[shared:])
                other = _between(first[:-shared], self.rules[second], ())
                self._take_zero(words.difference(one, other))
        return self.made > before


def _between(before: Word, poly: Poly, after: Word) -> Poly:
    return {before + word + after: coefficient for word, coefficient in poly.items()}


def _contains(word: Word, part: Word) -> bool:
    size = len(part)
    return any(word[start : start + size] == part for start in range(len(word) - size + 1))
