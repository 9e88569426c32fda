"""Fitting a display to a width: where its formulas break, and where its reasons go."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from symbayes.kernel.argument import Text
from symbayes.model.terms import Term
from symbayes.printing.printer import Printer
from symbayes.render.breaking import Breaker, Broken
from symbayes.render.marks import Cite, Written
from symbayes.render.rows import Display, Row

# What each departure from the plain layout costs, against 1 for a broken line.
_HANGING = 0.95
_RAGGED = 1.6
_REASON_WRAPPED = 0.7
_REASON_BELOW = 1.1
_OVERFULL = 100


@dataclass(frozen=True)
class Line:
    """`left` ends and `right` starts at the point of alignment, `depth` indents further on.

    One that `opens` is the first of its step.
    """

    left: str = ""
    right: str = ""
    reason: str = ""
    depth: int = 0
    cite: Cite | None = None
    opens: bool = False


@dataclass(frozen=True)
class Grid:
    """The reasons stand in a `column`, or else each follows its own line, in brackets."""

    lines: tuple[Line, ...]
    column: bool = True
    cost: float = 0


@dataclass(frozen=True)
class Aligner:
    """All lengths are in the unit of `measure`. `gap` is the least space before a reason."""

    printer: Printer
    measure: Callable[[str], float]
    reason: Callable[[Text], list[str]]
    """The words of a reason, of which `phrase` makes something that can be measured and set."""
    phrase: Callable[[str], str]
    stack: Callable[[list[str], float], list[str]] | None
    """The cells for a reason of several lines in a column of some width, if the format has any."""
    verbatim: Callable[[Written], str | None]
    room: float
    indent: float
    gap: float
    tag: float
    ragged: float = _RAGGED

    def __call__(self, display: Display) -> Grid:
        rows = display.rows
        if any(row.cite for row in rows):
            self = replace(self, room=self.room - self.tag)
        best = None
        for grid in self._candidates(rows):
            best = grid if best is None or grid.cost < best.cost else best
            if best.cost < _HANGING:
                break
        assert best is not None
        return best

    def whole(self, term: Term) -> str:
        if isinstance(term, Written):
            return self.verbatim(term) or self.printer(term.term)
        return self.printer(term)

    def _broken(self, term: Term, room: float) -> Broken:
        if self.measure(whole := self.whole(term)) <= room:
            return Broken((whole,))
        plain = term.term if isinstance(term, Written) else term
        broken = Breaker(self.printer, self.measure, max(room, 1), self.indent)(plain)
        return replace(broken, cost=broken.cost + 3 * (plain is not term))

    def _sign(self, row: Row) -> str:
        return row.relation and self.printer.sign(row.relation) + " "

    def _candidates(self, rows: tuple[Row, ...]) -> Iterator[Grid]:
        reasons = [self.reason(row.reason) for row in rows if row.reason]
        widest = max((self._words(" ".join(words)) for words in reasons), default=0)
        narrow = max((self._narrowest(words) for words in reasons), default=0)
        for hanging in (False, True) if any(row.left for row in rows) else (False,):
            lefts = [self.measure(self.whole(r.left)) for r in rows if r.left and not hanging]
            room = self.room - max(lefts, default=0)
            if room > self.room / 4:
                if (
                    len(rows) == 1
                    and len((alone := self._grid(rows, room, 0, hanging=hanging)).lines) == 1
                ):
                    yield replace(alone, cost=alone.cost - self.ragged)
                for column in dict.fromkeys((widest, narrow if self.stack else widest)):
                    if column and room - column - self.gap > self.room / 3:
                        yield self._grid(rows, room - column - self.gap, column, hanging=hanging)
                yield self._grid(rows, room, 0, hanging=hanging)

    def _words(self, words: str) -> float:
        return self.measure(self.phrase(words))

    def _narrowest(self, words: list[str]) -> float:
        """The least width of a reason on two lines, unless it is short on one."""
        halves = [(" ".join(words[:n]), " ".join(words[n:])) for n in range(len(words))]
        widths = [max(map(self._words, pair)) for pair in halves]
        return max(min(widths), min(widths[0], self.room / 4.6))

    def _grid(self, rows: tuple[Row, ...], room: float, column: float, *, hanging: bool) -> Grid:
        """The formulas take `room`, and the reasons a `column` of that width if it is not 0.

        Steps without reasons share a line where they fit.
        """
        lines: list[Line] = []
        runs_on = not any(row.reason for row in rows)
        cost = self.ragged * (not column and not runs_on)
        for row in rows:
            left, sign = self.whole(row.left) if row.left else "", self._sign(row)
            if hanging and row.left:
                start = self._broken(row.left, room)
                lines += [Line("", s, depth=n > 0, opens=not n) for n, s in enumerate(start.lines)]
                left, cost = "", cost + _HANGING + start.cost
            signs = self.measure(f"x {sign}x{row.stop}") - self.measure("xx")
            broken = self._broken(row.right, room - signs - self.indent * hanging)
            first, *rest = broken.lines
            own = [Line(left, sign + first, depth=hanging, opens=not (hanging and row.left))]
            own += [Line("", source, depth=hanging + 1) for source in rest]
            own[-1] = replace(own[-1], right=own[-1].right + row.stop, cite=row.cite)
            if words := self.reason(row.reason):
                own = self._beside(own, words, column) if column else self._after(own, words, room)
            cost += broken.cost + _REASON_BELOW * (len(own) - len(broken.lines))
            cost += _REASON_WRAPPED * (0 < column < self._words(" ".join(words)))
            if runs_on and lines and lines[-1].opens and not (row.left or rest or lines[-1].cite):
                longer = replace(
                    lines[-1], right=f"{lines[-1].right} {own[0].right}", cite=row.cite
                )
                if self._length(longer) <= room:
                    lines.pop()
                    own = [longer]
            lines += own
        excess = max(self._length(line) for line in lines) - room
        return Grid(tuple(lines), bool(column), cost + (_OVERFULL + excess) * (excess > 0))

    def _length(self, line: Line) -> float:
        return line.depth * self.indent + self.measure(line.right)

    def _wrapped(self, words: list[str], room: float) -> list[str]:
        lines = words[:1]
        for word in words[1:]:
            if self._words(f"{lines[-1]} {word}") <= room:
                lines[-1] += " " + word
            else:
                lines.append(word)
        return lines

    def _beside(self, lines: list[Line], words: list[str], column: float) -> list[Line]:
        wrapped = self._wrapped(words, column)
        several = self.stack and len(wrapped) > 1 and self.stack(wrapped, column)
        parts = several or [self.phrase(" ".join(words))]
        parts = [""] * (len(lines) - len(parts)) + parts
        lines = lines + [Line()] * (len(parts) - len(lines))
        return [replace(line, reason=part) for line, part in zip(lines, parts, strict=True)]

    def _after(self, lines: list[Line], words: list[str], room: float) -> list[Line]:
        words = [f"({words[0]}", *words[1:]]
        words[-1] += ")"
        if self._length(lines[-1]) + self.gap + self._words(" ".join(words)) <= room:
            return [*lines[:-1], replace(lines[-1], reason=self.phrase(" ".join(words)))]
        below = self._wrapped(words, room - self.gap - 2 * self.indent)
        return [*lines, *(Line(reason=self.phrase(part), depth=2) for part in below)]
