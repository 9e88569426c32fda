"""What only the whole text of a document shows of its notation."""

import re
from collections import Counter
from dataclasses import dataclass

from symbayes.lint.context import wording
from symbayes.reader.written import INDEX_LETTERS

_TIME_STEP = re.compile(r"_\{\s*t\s*[-+]\s*1\s*\}")
_GRAM = re.compile(r"(?<![A-Za-z])([A-Z])\}?'(?:\^\{-1\}|\\[A-Za-z]+|[ {}A-Z]){0,8}?\1(?![a-z'])")
_RANGE = re.compile(
    r"(?<![A-Za-z\\])([a-z]) ?= ?1 ?(?:\} ?\^ ?\{?|, ?(?:2, ?)?\\[lc]?dots ?, ?)([A-Za-z]_?)"
)


@dataclass(frozen=True)
class Page:
    foreign: frozenset[str] = frozenset()
    """The special functions that it never speaks of, whose letters may be its own."""
    indices: tuple[str, ...] = INDEX_LETTERS
    """The letters that count in a subscript: n too if it runs to N, and t if there is a t ± 1."""
    sizes: tuple[tuple[str, str], ...] = ()
    """The indices that only ever run from 1 to one letter, each with that letter."""
    has_lags: bool = False
    """Whether it speaks of the lag operator."""
    is_variational: bool = False
    """Whether it speaks of an approximation q, under which any mean may be taken."""
    primed: frozenset[str] = frozenset()
    """The matrices whose prime is a transpose, as X′X and X′WX show."""


def page_of(text: str) -> Page:
    foreign = frozenset(name for name, said in wording.SUBJECTS.items() if not said.search(text))
    ranges = set(_RANGE.findall(text))
    counts, limits = Counter(index for index, _ in ranges), {size for _, size in ranges}
    sizes = tuple(sorted(one for one in ranges if counts[one[0]] == 1 and len(one[1]) == 1))
    own = [index for index, size in sizes if size == index.upper() and index not in limits]
    own += ["t"] if _TIME_STEP.search(text) else []
    indices = tuple(dict.fromkeys((*INDEX_LETTERS, *own)))
    has_lags, has_q = (bool(words.search(text)) for words in (wording.LAG, wording.VARIATIONAL))
    return Page(foreign, indices, sizes, has_lags, has_q, frozenset(_GRAM.findall(text)))
