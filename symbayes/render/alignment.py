"""Fitting a display to a width: where its formulas break, and where its reasons go."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from symbayes.model.terms import Term
from symbayes.printing.printer import Printer
from symbayes.proof.argument import Text
from symbayes.render.breaking import Breaker, Broken
from symbayes.render.marks import Cite, Written
from symbayes.render.rows import Display, Row

# What each departure from the plain layout costs, against 1 for a broken line.
_HANGING = 0.95
_RAGGED = 1.4
_REASON_BELOW = 0.7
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
    verbatim: Callable[[Written], str | None]
    room: float
    indent: float
    gap: float
    tag: float

    def __call__(self, display: Display) -> Grid:
        rows = display.rows
        if any(row.cite for row in rows):
            self = replace(self, room=self.room - self.tag)
        if not any(row.reason for row in rows) and (run := self._run_on(rows)):
            return run
        best = None
        for grid in self._candidates(rows):
            best = grid if best is None or grid.cost < best.cost else best
            if best.cost < 1:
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

    def _run_on(self, rows: tuple[Row, ...]) -> Grid | None:
        """Each chain on as few lines as hold it, if no formula has to be broken."""
        lefts = [self.whole(row.left) if row.left else "" for row in rows]
        room = self.room - max(map(self.measure, lefts))
        lines: list[Line] = []
        for left, row in zip(lefts, rows, strict=True):
            right = self._sign(row) + self.whole(row.right) + row.stop
            if self.measure(right) > room:
                return None
            if lines and not left and not lines[-1].cite:
                longer = f"{lines[-1].right} {right}"
                if self.measure(longer) <= room:
                    lines[-1] = replace(lines[-1], right=longer, cite=row.cite)
                    continue
            lines.append(Line(left, right, cite=row.cite, opens=True))
        return Grid(tuple(lines))

    def _candidates(self, rows: tuple[Row, ...]) -> Iterator[Grid]:
        widest = max(self.measure(self.phrase(" ".join(self.reason(row.reason)))) for row in rows)
        reasons = widest + self.gap if any(row.reason for row in rows) else 0
        for hanging in (False, True) if any(row.left for row in rows) else (False,):
            lefts = [self.measure(self.whole(r.left)) for r in rows if r.left and not hanging]
            room = self.room - max(lefts, default=0)
            if room > self.room / 4:
                if room - reasons > self.room / 3:
                    yield self._grid(rows, room - reasons, hanging=hanging, column=True)
                yield self._grid(rows, room, hanging=hanging, column=not reasons)

    def _grid(self, rows: tuple[Row, ...], room: float, *, hanging: bool, column: bool) -> Grid:
        lines: list[Line] = []
        cost = 0 if column else _RAGGED
        for row in rows:
            left, sign = self.whole(row.left) if row.left else "", self._sign(row)
            if hanging and row.left:
                start = self._broken(row.left, room)
                lines += [
                    Line("", s, depth=2 * (n > 0), opens=not n) for n, s in enumerate(start.lines)
                ]
                left, cost = "", cost + _HANGING + start.cost
            signs = self.measure(f"x {sign}x{row.stop}") - self.measure("xx")
            broken = self._broken(row.right, room - signs - self.indent * hanging)
            first, *rest = broken.lines
            own = [Line(left, sign + first, depth=hanging, opens=not (hanging and row.left))]
            own += [Line("", source, depth=hanging + 2) for source in rest]
            own[-1] = replace(own[-1], right=own[-1].right + row.stop, cite=row.cite)
            cost += broken.cost
            if row.reason:
                placed = self._with_reason(own[-1], self.reason(row.reason), room, column=column)
                own[-1:] = placed
                cost += _REASON_BELOW * (len(placed) - 1)
            lines += own
        excess = max(self._length(line) for line in lines) - room
        return Grid(tuple(lines), column, cost + (_OVERFULL + excess) * (excess > 0))

    def _length(self, line: Line) -> float:
        return line.depth * self.indent + self.measure(line.right)

    def _with_reason(
        self, line: Line, words: list[str], room: float, *, column: bool
    ) -> list[Line]:
        if column:
            return [replace(line, reason=self.phrase(" ".join(words)))]
        reason = self.phrase(f"({' '.join(words)})")
        if self._length(line) + self.gap + self.measure(reason) <= room:
            return [replace(line, reason=reason)]
        wrapped = ["(" + words[0]]
        for word in words[1:]:
            if self.measure(self.phrase(f"{wrapped[-1]} {word})")) + 2 * self.gap <= room:
                wrapped[-1] += " " + word
            else:
                wrapped.append(word)
        wrapped[-1] += ")"
        return [line, *(Line(reason=self.phrase(part), depth=1) for part in wrapped)]
