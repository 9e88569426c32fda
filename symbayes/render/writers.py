"""Passages in each format."""

import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import ceil

import click
from rich.cells import cell_len

from symbayes.kernel.argument import Text
from symbayes.model.terms import Term
from symbayes.printing.tex import TexPrinter
from symbayes.printing.unicode import UnicodePrinter
from symbayes.render.alignment import Aligner, Grid, Line
from symbayes.render.github import markdown_proof
from symbayes.render.marks import Written
from symbayes.render.prose import Prose, as_written, inline, spelled_out
from symbayes.render.rows import Display, Inline, Items, Paragraph, Passage, around
from symbayes.render.style import WIDTHS, Format, Style
from symbayes.render.widths import TEXT, width
from symbayes.terminal import harmless

_SAFETY = 0.975
_TIE = "\ue001"
_HEIGHTS = (
    (r"\\dfrac", 4.6),
    (r"\\(sum|prod|Bigg)|\\frac.*\\(left|sqrt)", 2.9),
    (r"\\(frac|int|binom|left|lim|parbox|bigg)", 2.25),
    (r"\\Big", 1.8),
)


@dataclass(frozen=True)
class Piece:
    """A paragraph, a list or a display, about `height` lines high.

    `excerpt` gives some of its `rows` as a piece of their own.
    """

    source: str
    height: float
    display: bool = False
    opens: bool = False
    continues: bool = False
    rows: int = 1
    excerpt: "Callable[[int, int], Piece] | None" = None


@dataclass(frozen=True)
class Writer(ABC):
    form: Format
    style: Style

    @property
    @abstractmethod
    def aligner(self) -> Aligner: ...
    @abstractmethod
    def paragraph(self, text: Text) -> Piece: ...
    @abstractmethod
    def items(self, items: tuple[Text, ...]) -> Piece: ...
    @abstractmethod
    def display(self, grid: Grid) -> Piece: ...
    @abstractmethod
    def length(self, formula: Term) -> float:
        """The length of a formula within a sentence, in the aligner's unit."""

    def words(self, text: Text, *, in_formula: bool = False) -> list[str]:
        """Split at the spaces that are not inside a formula."""
        write = Prose(self.form, self.style.notation, in_formula).part
        parts = [
            write(part) if isinstance(part, str) else write(part).replace(" ", _TIE)
            for part in spelled_out(text)
        ]
        return [word.replace(_TIE, " ") for word in "".join(parts).split(" ") if word]

    def pieces(self, passages: Iterable[Passage]) -> Iterator[Piece]:
        for passage in passages:
            match passage:
                case Paragraph(text, opens, continues):
                    yield replace(self.paragraph(text), opens=opens, continues=continues)
                case Items(items):
                    yield self._divisible_list(items)
                case Display():
                    yield self._divisible_display(passage)
                case Inline(intro, run, outro, display):
                    if self.length(run) < self.aligner.room / 2:
                        yield self.paragraph((*intro, run, *outro))
                    else:
                        yield from self.pieces(around(intro, display, outro))

    def _divisible_list(self, items: tuple[Text, ...]) -> Piece:
        return _divisible(lambda start, end: self.items(items[start:end]), len(items))

    def _divisible_display(self, display: Display) -> Piece:
        def part(start: int, end: int) -> Piece:
            return self.display(self.aligner(display.excerpt(start, end)))

        return _divisible(part, len(display.rows))


def _divisible(part: Callable[[int, int], Piece], rows: int) -> Piece:
    return replace(part(0, rows), rows=rows, excerpt=cache(part))


class Typeset(Writer):
    """LaTeX, or Markdown with LaTeX between dollar signs."""

    @cached_property
    def aligner(self) -> Aligner:
        return Aligner(
            TexPrinter(self.style.notation),
            lambda source: width("{}" + source),
            lambda text: self.words(text, in_formula=True),
            _phrase,
            _boxed if self.form == "latex" else None,
            self._verbatim,
            room=WIDTHS[self.style.layout] * _SAFETY,
            indent=1,
            gap=1.8,
            tag=3,
        )

    def _verbatim(self, formula: Written) -> str | None:
        return formula.latex if as_written(formula, self.style.notation) else None

    def paragraph(self, text: Text) -> Piece:
        source = Prose(self.form, self.style.notation)(text).strip()
        return Piece(source, ceil(width(rf"\text{{{source}}}") / self.aligner.room))

    def items(self, items: tuple[Text, ...]) -> Piece:
        pieces = [self.paragraph(item) for item in items]
        mark = "- " if self.form == "markdown" else r"  \item "
        source = "\n".join(mark + _guarded(piece.source) for piece in pieces)
        if self.form == "latex":
            source = f"\\begin{{itemize}}\n{source}\n\\end{{itemize}}"
        return Piece(source, sum(piece.height + 0.4 for piece in pieces), display=True)

    def length(self, formula: Term) -> float:
        return width(inline(formula, self.style.notation), TEXT)

    def display(self, grid: Grid) -> Piece:
        lines, markdown = grid.lines, self.form == "markdown"
        numbered = any(line.cite for line in lines)
        star = "" if numbered and not markdown else "*"
        if len(lines) == 1:
            (line,) = lines
            reason = line.reason and rf" \qquad {line.reason}"
            rows = [f"{line.left} {line.right}".strip() + reason + self._tag(line, numbered)]
            environment = "" if markdown else "equation" + star
        else:
            rows = [self._row(line, grid.column) + self._tag(line, numbered) for line in lines]
            environment = "aligned" if markdown and not numbered else "align" + star
        source = " \\\\\n".join("  " * bool(environment) + row for row in rows)
        if environment:
            source = f"\\begin{{{environment}}}\n{source}\n\\end{{{environment}}}"
        height = 1.5 + sum(map(_height, lines))
        return Piece(
            f"$$\n{markdown_proof(source)}\n$$" if markdown else source, height, display=True
        )

    def _row(self, line: Line, column: bool) -> str:
        indent = r"\qquad " * (line.depth // 2) + r"\quad " * (line.depth % 2)
        row = f"{_guarded(line.left)} &{indent}{line.right}".strip()
        return row + (line.reason and (" && " if column else r" \quad ") + line.reason)

    def _tag(self, line: Line, numbered: bool) -> str:
        if self.form == "markdown":
            return rf" \tag{{{line.cite.number}}}" if line.cite else ""
        return rf" \label{{{line.cite.label}}}" if line.cite else r" \notag" * numbered


def _guarded(source: str) -> str:
    """LaTeX that the command before it cannot take for its optional argument."""
    return "{}" + source if source.startswith("[") else source


def _phrase(words: str) -> str:
    return words and rf"\text{{{words}}}"


def _boxed(lines: list[str], column: float) -> list[str]:
    return [_phrase(rf"\parbox{{{column + 0.3:.1f}em}}{{\raggedright {' '.join(lines)}}}")]


def _height(line: Line) -> float:
    source = line.left + line.right + line.reason
    return next((height for sign, height in _HEIGHTS if re.search(sign, source)), 1.3)


class Terminal(Writer):
    """Unicode in a fixed number of columns."""

    @cached_property
    def aligner(self) -> Aligner:
        return Aligner(
            UnicodePrinter(self.style.notation),
            cell_len,
            self.words,
            lambda words: words,
            lambda lines, _: lines,
            lambda _: None,
            room=self.style.columns - 4,
            indent=2,
            gap=4,
            tag=8,
            ragged=0.5,
        )

    def paragraph(self, text: Text, first: str = "", rest: str = "") -> Piece:
        tied = " ".join(
            word.replace(" ", _TIE) if len(word) < self.style.columns / 2 else word
            for word in self.words(text)
        )
        lines = textwrap.wrap(
            tied,
            self.style.columns,
            initial_indent=first,
            subsequent_indent=rest,
            break_long_words=False,
            break_on_hyphens=False,
        )
        return Piece("\n".join(lines).replace(_TIE, " "), len(lines))

    def items(self, items: tuple[Text, ...]) -> Piece:
        pieces = [self.paragraph(item, "  • ", "    ") for item in items]
        source = "\n".join(piece.source for piece in pieces)
        return Piece(source, sum(piece.height for piece in pieces), display=True)

    def length(self, formula: Term) -> float:
        return cell_len(Prose("text", self.style.notation).part(formula))

    def display(self, grid: Grid) -> Piece:
        margin = max(cell_len(line.left) for line in grid.lines)
        rows = [
            harmless(
                " " * (3 + margin - cell_len(line.left) - (margin == 0))
                + f"{line.left} {'  ' * line.depth}{line.right}"
            )
            for line in grid.lines
        ]
        reasons = max(cell_len(line.reason) for line in grid.lines)
        column = min(max(map(cell_len, rows)) + 4, self.style.columns - reasons)
        for place, line in enumerate(grid.lines):
            if line.reason:
                padding = max(column - cell_len(rows[place]), 4 * bool(line.right))
                shown = click.style(line.reason, dim=True) if self.style.colour else line.reason
                rows[place] += " " * padding + shown
            rows[place] += f"    ({line.cite.number})" if line.cite else ""
        return Piece("\n".join(rows), len(rows), display=True)


def writer(form: Format, style: Style) -> Writer:
    return Terminal(form, style) if form == "text" else Typeset(form, style)
