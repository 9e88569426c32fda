"""What every format is reduced to: a stream of headings, words, formulas and comments."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from symbayes.lint.source import Edit, Source

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\S", re.DOTALL)
_COMMAND_END = re.compile(r"\\[a-zA-Z]+\Z")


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
    `escapes` pairs mathematics with the way that it has to be typed here, such as < with &lt;.
    """

    text: str
    source: Source
    start: int
    outer: tuple[int, int]
    display: bool = False
    closed: bool = True
    escapes: tuple[tuple[str, str], ...] = ()

    def edit(self, start: int, end: int, replacement: str) -> Edit | None:
        """The least edit of the source that puts `replacement` in place of `text[start:end]`.

        There is none if it would overwrite markup, such as a comment inside the formula.
        """
        old = list(_TOKEN.finditer(self.text))
        inside = {at for token in old for at in range(token.start() + 1, token.end())}
        if not inside & {start, end}:
            replacement = _set_apart(self.text[:start], replacement, self.text[end:])
        wanted = self.text[:start] + replacement + self.text[end:]
        new = list(_TOKEN.finditer(wanted))
        before = _shared(old, new)
        after = _shared(old[before:][::-1], new[before:][::-1])
        gone, come = old[before : len(old) - after], new[before : len(new) - after]
        written = self.source.text[self.start : self.start + len(self.text)]
        first = last = old[before - 1].end() if before else 0
        text = wanted[come[0].start() : come[-1].end()] if come else ""
        if gone:
            typed = [self._as_written(token, written) for token in gone]
            last = gone[-1].end()
            first = gone[0].end() - len(typed[0]) if come or not before else first
            if "".join(written[first:last].split()) != "".join("".join(typed).split()):
                return None
            if not come and not before and after:  # a space after the opening `$` would undo it
                last += len(written[last:]) - len(written[last:].lstrip(" "))
        elif come and before:
            text = wanted[new[before - 1].end() : come[-1].end()]
        text = _TOKEN.sub(lambda token: self._escaped(token[0]), " ".join(text.splitlines()))
        text = _set_apart(written[:first], text, written[last:])
        source = self.source
        span = self.start + first, self.start + last
        return Edit(source.path, source.cell, source.version, *span, text)

    def _escaped(self, token: str) -> str:
        escapes = dict(self.escapes)
        return escapes.get(token) or token.replace("\\", escapes.get("\\", "\\"))

    def _as_written(self, token: re.Match[str], written: str) -> str:
        """An escape is read as spaces and then its meaning, so the two end at the same place."""
        escaped = self._escaped(token[0])
        return escaped if written.endswith(escaped, 0, token.end()) else token[0]


def _set_apart(before: str, text: str, after: str) -> str:
    """The text, with a space wherever a letter would become a part of a command's name."""
    if _COMMAND_END.search(before) and (text + after)[:1].isalpha():
        text = " " + text
    return text + " " if _COMMAND_END.search(text) and after[:1].isalpha() else text


def _shared(old: list[re.Match[str]], new: list[re.Match[str]]) -> int:
    """The number of tokens at the start that are the same."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((n for n, (a, b) in pairs if a[0] != b[0]), min(len(old), len(new)))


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
