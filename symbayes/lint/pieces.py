"""What every format is reduced to: a stream of headings, words, formulas and comments."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from symbayes.lint.source import Source


@dataclass(frozen=True)
class Heading:
    """The start of a section. Level 0 is the document's title."""

    level: int
    text: str


@dataclass(frozen=True)
class Words:
    """Prose. A blank line in it ends a paragraph."""

    text: str


@dataclass(frozen=True, eq=False)
class Formula:
    """Delimited mathematics, at `start` in its source.

    `text` is as long as the source's own, with markup blanked, so its offsets carry over. `outer`
    is the span with the delimiters. A formula whose closing delimiter is missing is not `closed`.
    """

    text: str
    source: Source
    start: int
    outer: tuple[int, int]
    display: bool = False
    closed: bool = True


@dataclass(frozen=True)
class Macro:
    r"""A `\newcommand`, `\def` or `\DeclareMathOperator`, as typed."""

    text: str


@dataclass(frozen=True)
class Directive:
    """A comment addressed to symbayes, such as "symbayes: given a > 1"."""

    verb: str
    argument: str
    source: Source
    start: int


Piece: TypeAlias = Heading | Words | Formula | Macro | Directive

_DIRECTIVE = re.compile(r"^[ \t%]*symbayes:[ \t]*([\w-]*):?(.*)$", re.MULTILINE)


def directives(comment: str, source: Source, start: int) -> list[Directive]:
    """The directives in the text of a comment, one to a line."""
    return [
        Directive(found[1].lower(), found[2].strip().strip("$`"), source, start + found.start(1))
        for found in _DIRECTIVE.finditer(comment)
    ]
