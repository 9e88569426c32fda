"""A document as a reader meets it: sentences, with their formulas in place, under headings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from symbayes.lint.context.families import Mention, mentions
from symbayes.lint.context.wording import FIRST_HOLE, HOLE
from symbayes.lint.pieces import Directive, Formula, Heading, Macro, Piece, Words

MOST_FORMULAS = 60
"""A run of formulas with no full stop is cut into sentences of this many."""

_MARKUP = re.compile(r"[*_`#\[\]~]+|</?\w[^<>\n]{0,40}>|\\(?:\w*ref\{[^{}]*\}|[a-zA-Z]*)")
_ABBREVIATION = r"(?<!\b[a-zA-Z])(?<!\b[Ee]q)(?<!\b[Ff]ig)(?<!\bvs)(?<!\bcf)(?<!\bresp)(?<!\biid)"
_BOUNDARY = re.compile(
    r"(?P<paragraph>\n[ \t]*\n\s*)"
    r"|(?P<item>\n[ \t]*(?:[-+•]|\d+[.)]|(?=\|))[ \t]*)"
    rf"|{_ABBREVIATION}[.!?][)\"'”]*(?=\s)|[。！？]"
)
_FULL_STOP = re.compile(r"(?<!\\right)(?<!\.)\.(?:\s|\\[\\,;]|\\(?:end|label|tag)\{[^{}]*\})*$")


@dataclass(frozen=True)
class Section:
    """`number` counts the headings so far. `path` has the enclosing ones, outermost first."""

    number: int = 0
    path: tuple[tuple[int, Heading], ...] = ()

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(heading.text for _, heading in self.path)

    def within(self, other: "Section") -> bool:
        """Whether this is the other section or a part of it."""
        return self.path[: len(other.path)] == other.path

    def then(self, heading: Heading) -> "Section":
        outer = [entry for entry in self.path if entry[1].level < heading.level]
        return Section(self.number + 1, (*outer, (self.number + 1, heading)))


@dataclass(frozen=True, eq=False)
class Sentence:
    """`words` has one more entry than `formulas`, which stand between them.

    `notices` are the macros and comments up to the end of the sentence, each with the number of
    its formulas that come first. An `item` is a line of a list or a row of a table.
    """

    words: tuple[str, ...]
    formulas: tuple[Formula, ...]
    notices: tuple[tuple[int, Macro | Directive], ...]
    number: int
    paragraph: int
    section: Section
    item: bool = False

    @cached_property
    def text(self) -> str:
        """The words, with one character for each formula, which `HOLE` matches."""
        holes = ["", *(chr(FIRST_HOLE + number) for number in range(len(self.formulas)))]
        return "".join(hole + words for hole, words in zip(holes, self.words, strict=True))

    @cached_property
    def places(self) -> list[int]:
        """Where each formula stands in the text."""
        return [end - 1 for end in accumulate(len(words) + 1 for words in self.words)]

    @cached_property
    def mentions(self) -> list[Mention]:
        return mentions(self.text)


def sentences(pieces: Sequence[Piece]) -> list[Sentence]:
    builder = _Builder()
    for piece in _joined(pieces):
        builder.take(piece)
    builder.close()
    return builder.done


def _joined(pieces: Sequence[Piece]) -> Iterator[Piece]:
    words: list[str] = []
    for piece in pieces:
        if isinstance(piece, Words):
            words.append(piece.text)
            continue
        yield Words("".join(words))
        words = []
        yield piece
    yield Words("".join(words))


class _Builder:
    def __init__(self) -> None:
        self.done: list[Sentence] = []
        self.section, self.paragraph, self.item = Section(), 0, False
        self.words = [""]
        self.formulas: list[Formula] = []
        self.notices: list[tuple[int, Macro | Directive]] = []
        self.broken = False
        """Whether a blank line has passed, which ends the sentence unless a display carries on."""

    def take(self, piece: Piece) -> None:
        match piece:
            case Heading():
                self.close()
                self.section, self.paragraph = self.section.then(piece), self.paragraph + 1
            case Words(text):
                self._prose(text)
            case Formula():
                if self.broken and not piece.display:
                    self._new_paragraph()
                elif len(self.formulas) >= MOST_FORMULAS:
                    self.close()
                self.broken = False
                self.formulas.append(piece)
                self.words.append("")
                if piece.display and _FULL_STOP.search(piece.text[-200:]):
                    self.close()
            case _:
                self.notices.append((len(self.formulas), piece))

    def _prose(self, text: str) -> None:
        text = re.sub(r"(?m)^([ \t]*)\*(?=[ \t])", r"\1-", re.sub(HOLE, " ", text))
        text = re.sub(r"(?m)^#{1,6} .*\n", "\\g<0>\n", text)
        text, position = _MARKUP.sub(" ", text), 0
        for boundary in _BOUNDARY.finditer(text):
            self._words(text[position : boundary.start()])
            position = boundary.end()
            if boundary["paragraph"]:
                self.broken = True
            else:
                self.close()
                self.item = boundary["item"] is not None
        self._words(text[position:])

    def _words(self, text: str) -> None:
        if text.strip():
            shown = self.formulas and self.formulas[-1].display and not self.words[-1].strip()
            first = text.lstrip()[0]
            if shown and re.match(r"\s*(?:Where|With|Here|Onde|Donde|Wobei|其中)", text):
                pass
            elif self.broken and not (shown and (first.islower() or first in ",;(")):
                self._new_paragraph()
                self.item = first in "-+•|"
            elif shown and first.isupper():
                self.close()
            self.broken = False
        self.words[-1] += text

    def _new_paragraph(self) -> None:
        self.close()
        self.paragraph += 1

    def close(self) -> None:
        if self.formulas or self.notices or self.words[0].strip():
            words = tuple(re.sub(r"\s+", " ", text) for text in self.words)
            place = len(self.done), self.paragraph, self.section, self.item
            self.done.append(Sentence(words, tuple(self.formulas), tuple(self.notices), *place))
        self.words, self.formulas, self.notices = [""], [], []
        self.broken = self.item = False
