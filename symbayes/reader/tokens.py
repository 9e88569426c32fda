"""Tokens, and how a run of letters divides into them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from symbayes.reader.spans import Span
from symbayes.reader.vocabulary import (
    ACCENTS,
    FAMILY_NAMES,
    GREEK,
    JOINTS,
    KNOWN_WORDS,
    TWO_ARGUMENTS,
    key,
    words,
)

_ACCENT_NAMES = (*dict.fromkeys(ACCENTS.values()), "star", "prime")
_TWO_LETTERS = words("ln Pr Re Mo sd SD SE KL CI BF CV")
_TWO_PLAIN_LETTERS = words("mu nu pi xi oo if in on as or so df")


class Token(NamedTuple):
    """What is printed, whatever its spelling.

    `kind` is one of:
    - number;
    - name: a letter, a Greek letter by its name, or a word, in a `font` (rm, bf, cal, bb or none);
    - sign: an operator, relation or bracket, or row, gap, &, frac, binom, sqrt or an accent;
    - joint: a word between statements, such as "where";
    - prose: other words;
    - unknown: a command or character that means nothing here.

    Every argument of a command or script stands between the signs { and }.
    """

    kind: str
    text: str
    span: Span
    font: str = ""

    @property
    def sign(self) -> str:
        return self.text if self.kind == "sign" else ""


def is_letter(name: str) -> bool:
    return len(name) == 1 or name in GREEK


def without_accent(word: str) -> tuple[str, str]:
    """A plain name such as "ybar" as its letter and its accent."""
    for accent in _ACCENT_NAMES:
        if word.endswith(accent) and is_letter(word.removesuffix(accent)):
            return word.removesuffix(accent), accent
    return word, ""


_AROUND_LOGARITHM = re.compile(r"([A-Za-z]?)(ln|log)([A-Za-z]?)")
"""Matches "nln" and "logp", where a logarithm has lost its backslash and its spaces."""


def divide(run: str, following: str, plain: bool, names: frozenset[str]) -> Iterator[str]:
    """The names in a run of letters: "Var" is one, "ab" is two and "nVar" is n and Var."""
    called = following in ("(", "[")
    if len(run) == 1 or run in names or _is_known(run, called, plain):
        yield run
        return
    if around := _AROUND_LOGARITHM.fullmatch(run):
        yield from filter(None, around.groups())
        return
    for cut in (1, 2):
        rest = run[cut:]
        prefixed = rest in GREEK or (called and rest != rest.upper() and key(rest) not in JOINTS)
        if len(rest) > 1 and prefixed and _is_known(rest, False, plain and run[0] == "d"):
            yield from run[:cut]
            yield rest
            return
    # TeX prints a command that has lost its backslash as a product of letters.
    slip = following == "{" and ("\\" + run in TWO_ARGUMENTS)
    pronounceable = any(vowel in run[1:] for vowel in "aeiou")
    if not slip and len(run) >= 4 - (called and pronounceable) and (pronounceable or called):
        yield run
    else:
        yield from run


def _is_known(run: str, called: bool, plain: bool) -> bool:
    if len(run) == 2:
        family = called and run[0].isupper() and key(run) in FAMILY_NAMES
        return family or run in _TWO_LETTERS or (plain and run in _TWO_PLAIN_LETTERS)
    return run in GREEK or run == "Inv" or key(run) in KNOWN_WORDS or bool(without_accent(run)[1])
