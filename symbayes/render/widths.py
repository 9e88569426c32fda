"""How wide TeX sets a formula in Computer Modern, in ems, without running TeX.

It follows TeX's rules for scripts, fractions and the spaces around signs, and errs wide.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_letters

from symbayes.printing.names import GREEK


def _table(names: Iterable[str], hundredths: str) -> dict[str, float]:
    return {name: int(w) / 100 for name, w in zip(names, hundredths.split(), strict=True)}


_ITALIC = _table(
    [*ascii_letters, *("\\" + name for name in GREEK)],
    "53 43 43 52 47 60 51 58 34 47 55 32 88 60 48 50 48 48 47 36 57 52 74 57 53 51 "
    "75 81 79 86 80 78 79 91 52 65 92 68 108 91 79 78 79 77 67 72 79 81 108 91 80 75 "
    "64 62 57 48 41 51 53 50 35 58 58 60 56 48 61 52 61 55 58 60 63 69 66 47 59 65 52 42 "
    "63 83 78 69 67 75 72 78 72 78 72",
)
_ROMAN = _table(
    ascii_letters,
    "50 56 44 56 44 31 50 56 28 31 53 28 83 56 50 56 53 39 39 39 56 53 72 53 53 44 "
    "75 71 72 76 68 65 78 75 36 51 78 63 92 75 78 68 78 74 56 72 75 75 103 75 75 61",
)
_SIGNS = (
    dict.fromkeys("0123456789/", 0.5)
    | dict.fromkeys("()", 0.39)
    | dict.fromkeys("[]|!.,;:'", 0.28)
    | {r"\infty": 1.0, r"\partial": 0.59, r"\dots": 1.34, r"\cdots": 1.34, r"\|": 0.5}
)
_SPACES = {r"\,": 0.17, r"\;": 0.28, r"\ ": 0.33, r"\!": -0.17, r"\quad": 1.0, r"\qquad": 2.0}
_BINARY = {"+": 0.78, "-": 0.78, r"\cdot": 0.28, r"\times": 0.78}
_RELATIONS = dict.fromkeys(
    [
        r"=",
        r"<",
        r">",
        r"\neq",
        r"\leq",
        r"\geq",
        r"\approx",
        r"\propto",
        r"\sim",
        r"\le",
        r"\ge",
        r"\ne",
    ],
    0.78,
)
_RELATIONS |= {r"\in": 0.67, r"\to": 1.0, r"\mid": 0.28}
_OPERATORS = {r"\sum": (1.45, 1.06), r"\prod": (1.28, 0.95), r"\int": (1.0, 0.67)}
_WORDS = frozenset(
    [
        r"\log",
        r"\ln",
        r"\exp",
        r"\sin",
        r"\cos",
        r"\tan",
        r"\arcsin",
        r"\arctan",
        r"\min",
        r"\max",
        r"\lim",
    ]
)
_UPRIGHT = frozenset([r"\mathrm", r"\operatorname", r"\mathit"])
_ACCENTS = frozenset(
    [r"\hat", r"\bar", r"\tilde", r"\dot", r"\overline", r"\widehat", r"\mathbb", r"\mathcal"]
)
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)

DISPLAY, TEXT, SCRIPT = 0, 1, 2
_SCALE = (1.0, 1.0, 0.82, 0.72)
_THIN, _MEDIUM, _THICK, _BIG_BRACKET = 0.167, 0.222, 0.278, 0.79


@lru_cache(maxsize=4096)
def width(latex: str, size: int = DISPLAY) -> float:
    return _Line(_TOKEN.findall(latex)[::-1]).row(size)


@dataclass
class _Line:
    """The tokens still to be measured, last first."""

    tokens: list[str]

    def peek(self) -> str:
        while self.tokens and self.tokens[-1].isspace():
            self.tokens.pop()
        return self.tokens[-1] if self.tokens else ""

    def take(self) -> str:
        return self.tokens.pop() if self.peek() else ""

    def row(self, size: int, end: str = "") -> float:
        """Atoms up to the token `end`, which is consumed."""
        total, after_operand = 0.0, False
        spaced = size < SCRIPT
        while (token := self.take()) not in ("", end):
            if token in _RELATIONS:
                total += 2 * _THICK * spaced
            elif token in _BINARY:
                total += 2 * _MEDIUM * spaced * after_operand
            elif token in (",", ";"):
                total += _THIN * spaced
            elif token in _OPERATORS or token in _WORDS or token == r"\left":
                total += _THIN * after_operand
            total += self.scripted(token, size)
            if (token in _OPERATORS or token in _WORDS) and self.peek() not in ("(", "", end):
                total += _THIN
                after_operand = False
            else:
                after_operand = not (token in _RELATIONS or token in _BINARY or token in "([,")
        return total

    def scripted(self, token: str, size: int) -> float:
        base, scripts = self.atom(token, size), [0.0]
        while self.peek() in ("^", "_"):
            self.take()
            scripts.append(self.argument(min(max(size + 1, SCRIPT), 3)) + 0.05)
        if size == DISPLAY and token in (r"\sum", r"\prod", r"\lim"):
            return max(base, *scripts)
        return base + max(scripts)

    def argument(self, size: int) -> float:
        return self.atom(self.take(), size)

    def atom(self, token: str, size: int) -> float:
        scale, smaller = _SCALE[size], min(size + 1, 3)
        if token == "{":
            return self.row(size, "}")
        if token in (r"\frac", r"\dfrac", r"\tfrac", r"\binom"):
            smaller = TEXT if token == r"\dfrac" else smaller
            stacked = max(self.argument(smaller), self.argument(smaller))
            return stacked + (2 * _BIG_BRACKET if token == r"\binom" else 0.24)
        if token == r"\begin":
            return self.grid(size)
        if token == r"\sqrt":
            return scale + self.argument(size)
        if token in (r"\left", r"\right") or token.lower().startswith(r"\big"):
            self.take()
            return {r"\big": 0.46, r"\Big": 0.6}.get(token[:-1], _BIG_BRACKET) * scale
        if token in _ACCENTS:
            return self.argument(size) + 0.1 * token.startswith(r"\math")
        if token in (r"\boldsymbol", r"\mathbf"):
            return 1.18 * self.argument(size)
        if token == r"\text" or token in _UPRIGHT:
            return self.words(size)
        if token in _OPERATORS:
            return _OPERATORS[token][size != DISPLAY] * scale
        if token in _WORDS:
            return scale * sum(_ROMAN[letter] for letter in token[1:])
        for table in (_ITALIC, _SIGNS, _BINARY, _RELATIONS, _SPACES):
            if token in table:
                return table[token] * scale
        return 0.8 * scale

    def grid(self, size: int) -> float:
        """A matrix in brackets, which is as wide as the widest cells of its columns."""
        self.words(size)
        rows, depth = [[""]], 0
        while self.tokens and ((token := self.tokens.pop()) != r"\end" or depth):
            depth += (token == r"\begin") - (token == r"\end")
            if token == r"\\" and not depth:
                rows.append([""])
            elif token == "&" and not depth:
                rows[-1].append("")
            else:
                rows[-1][-1] += token
        self.words(size)
        columns = [max(width(cell, TEXT) for cell in cells) for cells in zip(*rows, strict=False)]
        return sum(columns) + len(columns) + 0.1

    def words(self, size: int) -> float:
        """A group in text mode, which may hold formulas."""
        total, depth = 0.0, int(self.take() == "{")
        while depth and self.tokens:
            token = self.tokens.pop()
            depth += (token == "{") - (token == "}")
            if token == "$":
                total += self.row(max(size, TEXT), "$")
            elif token == r"\eqref":
                self.words(size)  # the label, which prints as a number
                total += 1.8
            elif token not in "{}":
                known = _ROMAN.get(token) or _SIGNS.get(token) or {" ": 0.34, "-": 0.34}.get(token)
                total += (known or 0.8) * _SCALE[size]
        return total
