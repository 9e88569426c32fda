"""Breaking a formula into lines, at its loosest joints first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from symbayes import budget
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.matrices import MatMul
from symbayes.model.parts import factors_of
from symbayes.model.quantities import Stat
from symbayes.model.terms import Term
from symbayes.printing import operators, probability
from symbayes.printing.levels import Level, entries, is_negative, is_ratio, level, unsigned
from symbayes.printing.printer import Printer

_Item = TypeVar("_Item")
_HOLE = t.Sym("\ue000")
_DEPTH_COST = 0.6
_DEEPEST = 16
"""Each level prints all below it afresh, so no break is sought deeper than this."""
_STUB, _STUB_COST = 0.36, 3
"""What it costs to break a line that has used less than this share of its room."""


@dataclass(frozen=True)
class Fragment:
    """A part that stays whole. `gap` joins it to the last, or `lead` starts a line with it."""

    source: str
    depth: int
    gap: str = " "
    lead: str = ""
    normaliser: bool = False
    """Whether it is a leading factor such as 1/B(α, β), which should not fill a line alone."""


@dataclass(frozen=True)
class Broken:
    """`cost` grows with the number of breaks, and with how deep in the formula they lie."""

    lines: tuple[str, ...]
    cost: float = 0


@dataclass(frozen=True)
class Breaker:
    """Lines of at most `room`, where each but the first loses `indent`."""

    printer: Printer
    measure: Callable[[str], float]
    room: float
    indent: float

    def __call__(self, term: Term) -> Broken:
        whole = self.printer(term)
        if self.measure(whole) <= self.room:
            return Broken((whole,))
        return self._fill(self._apart(term, 0) or [Fragment(whole, 0)])

    def _fill(self, parts: list[Fragment]) -> Broken:
        """The cheapest breaks, with lines of like length preferred."""
        sizes = [self.measure("x" + p.gap + p.source) - self.measure("x") for p in parts]

        def lines_up_to(end: int) -> Iterator[tuple[int, float]]:
            budget.tick()
            rest = 0.0
            for start in reversed(range(end)):
                first = parts[start]
                lead = self.indent + self.measure("x " + first.lead) - self.measure("x")
                used = (lead if start else 0) + self.measure(first.source) + rest
                if used <= self.room or start == end - 1:
                    slack = 0.2 * (1 - min(used / self.room, 1)) ** 2
                    is_stub = end < len(parts) and self._is_stub(parts[start:end], used)
                    cost = (1 + _DEPTH_COST * first.depth) * (start > 0)
                    yield start, cost + slack + _STUB_COST * is_stub
                elif rest > self.room:
                    return
                rest += sizes[start]

        runs, cost = cheapest_runs(parts, lines_up_to)
        lines = [x.lead + x.source + "".join(p.gap + p.source for p in rest) for x, *rest in runs]
        return Broken(tuple(lines), cost)

    def _is_stub(self, line: list[Fragment], used: float) -> bool:
        return used < _STUB * self.room or (len(line) == 1 and line[0].normaliser)

    def _parts(
        self, term: Term, written: str, depth: int, least: Level, shared: float = 0
    ) -> list[Fragment]:
        """A term in one piece, as `written`, or else taken apart.

        It has to leave `shared` of its line to what comes before it.
        """
        enclosed = level(term) < least
        if self.measure(written) + self.indent * (2.3 + 0.5 * depth) > self.room - shared and (
            parts := self._apart(term, depth + 1)
        ):
            return self._enclosed(parts) if enclosed else parts
        return [Fragment(written, depth)]

    def _within(self, term: Term, depth: int, least: Level = Level.STATEMENT) -> list[Fragment]:
        return self._parts(term, self.printer.at_least(least, term), depth, least)

    def _enclosed(self, parts: list[Fragment], head: str = "", tail: str = "") -> list[Fragment]:
        opening, closing = self.printer.apart(" ".join(part.source for part in parts))
        return _around(head + opening, parts, closing + tail)

    def _apart(self, term: Term, depth: int) -> list[Fragment] | None:
        if depth > _DEEPEST:
            return None
        show = self.printer
        if is_negative(term):
            return _around(show.sign("−"), self._within(unsigned(term), depth, Level.OPERATOR), "")
        match term:
            case t.Relation(op, left, right):
                parts = self._within(left, depth)
                return parts + _joined(self._within(right, depth), depth, f"{show.sign(op)} ")
            case t.Add():
                return self._summands(term, depth) or None
            case t.Mul():
                return self._factors(term, depth) or None
            case MatMul(factors):
                # An inner product that scales a matrix keeps its brackets, as a sum of one term.
                shown = [t.Add((one,)) if isinstance(one, MatMul) else one for one in factors]
                return self._factors(t.Mul(tuple(shown)), depth)
            case t.Div():
                return self._ratio(term, depth) if is_ratio(term) else None
        return self._inside(term, depth)

    def _summands(self, term: t.Add, depth: int) -> list[Fragment]:
        parts: list[Fragment] = []
        for place, part in enumerate(term.terms):
            sign = f"{self.printer.sign('−')} " if is_negative(part) else "+ " * (place > 0)
            size = unsigned(part) if is_negative(part) else part
            parts += _joined(self._within(size, depth, Level.OPERATOR), depth, sign)
        return parts

    def _factors(self, term: t.Mul, depth: int) -> list[Fragment]:
        factors, times = term.factors, self.printer.sign("×") + " "
        parts: list[Fragment] = []
        for place, (gap, written) in enumerate(self.printer.factors(term)):
            least = Level.OPERATOR if place == len(factors) - 1 else Level.FRACTION
            lead = self.measure(" ".join(part.source for part in parts))
            shared = lead * bool(parts and self._is_stub(parts, lead))
            first, *rest = self._parts(factors[place], written, depth, least, shared)
            parts += [replace(first, depth=depth, gap=gap, lead=times * (place > 0)), *rest]
            if not place and not rest and _is_reciprocal(factors[0]):
                parts[0] = replace(parts[0], normaliser=True)
        return parts

    def _ratio(self, term: t.Div, depth: int) -> list[Fragment] | None:
        show, (top, bottom) = self.printer, term.children()
        if show.slashes:
            parts = self._within(top, depth, Level.PRODUCT)
            return parts + _joined(self._within(bottom, depth, Level.POWER), depth, "/ ")
        # The bar no longer holds the top together, and a sum of one term is bracketed.
        if level(top) <= Level.OPERATOR and not isinstance(top, t.Add):
            top = t.Add((top,))
        fits = self.measure(show(t.ONE / bottom)) + 3 * self.indent <= self.room
        if fits and top != t.ONE and not any(map(is_ratio, (bottom, *bottom.children()))):
            factors = (t.ONE / bottom, *factors_of(top))
        else:
            below = factors_of(bottom)
            factors = (*([] if top == t.ONE else [top]), *map(_reciprocal, below))
        return self._apart(t.mul(*factors), depth + 1)

    def _inside(self, term: Term, depth: int) -> list[Fragment] | None:
        """Break within the brackets of a power, a function, a list or an operator."""
        show = self.printer
        match term:
            case t.Pow(base, exponent):
                inner = self._apart(base, depth + 1)
                return inner and self._enclosed(
                    inner, tail=show.scripts("", high=show.script(exponent))
                )
            case t.Call():
                return self._arguments(term, depth)
            case Stat("mean", (body,), given):
                parts = self._within(body, depth + 1)
                opening, closing = show.apart(" ".join(part.source for part in parts))
                known = f" {show.sign('∣')} {show.listed(given)}" * bool(given)
                head = show.expectation() + opening.replace("(", "[")
                return _around(head, parts, known + closing.replace(")", "]"))
            case t.Vec() | t.Seq():
                return self._enclosed(self._listed(entries(term), depth))
            case Dist(family, args) | Density(Dist(family, args), _) if family.name:
                parts = self._listed([item for arg in args for item in entries(arg)], depth + 1)
                if isinstance(term, Density):
                    parts = _around(f"{show.listed(entries(term.at))} {show.sign('∣')} ", parts, "")
                return self._enclosed(parts, probability.family_name(show, family))
            case t.Binder() | t.Deriv() if level(term) == Level.OPERATOR:
                before, after = operators.operator(show, term)
                inner = self._apart(term.body, depth + 1)
                if inner and level(term.body) < Level.OPERATOR:
                    inner = self._enclosed(inner)
                return inner and _around(before, inner, after)
        return None

    def _arguments(self, call: t.Call, depth: int) -> list[Fragment] | None:
        name, args = call.name, call.args
        if name == "sqrt":
            return self._apart(args[0] ** (t.ONE / t.TWO), depth)
        if name == "exp":
            return self._enclosed(self._within(args[0], depth + 1), self.printer.word("exp"))
        if name not in ("beta", "vector_beta", "log", "gamma", "digamma"):
            return None
        hollow = self.printer(t.Call(name, (_HOLE + 1,) * len(args)))
        shown = [item for arg in args for item in entries(arg)]
        return self._enclosed(self._listed(shown, depth + 1), hollow.partition("(")[0])

    def _listed(self, items: list[Term | None], depth: int) -> list[Fragment]:
        parts: list[Fragment] = []
        for place, item in enumerate(items, start=1):
            own = self._within(item, depth) if item else [Fragment(self.printer.sign("…"), depth)]
            parts += _joined(_around("", own, "," * (place < len(items))), depth, "")
        return parts


def _is_reciprocal(factor: Term) -> bool:
    return isinstance(factor, t.Div) and factor.top == t.ONE


def _reciprocal(factor: Term) -> Term:
    if isinstance(factor, t.Pow):
        return factor.base ** t.Neg(factor.exponent)
    return factor ** t.term(-1)


def _joined(parts: list[Fragment], depth: int, sign: str) -> list[Fragment]:
    return [Fragment(sign + parts[0].source, depth), *parts[1:]]


def _around(before: str, parts: list[Fragment], after: str) -> list[Fragment]:
    parts = [replace(parts[0], source=before + parts[0].source), *parts[1:]]
    return [*parts[:-1], replace(parts[-1], source=parts[-1].source + after)]


def cheapest_runs(
    items: Sequence[_Item], ending_at: Callable[[int], Iterable[tuple[int, float]]]
) -> tuple[list[Sequence[_Item]], float]:
    """The items cut into the runs that cost least in all, and that cost.

    `ending_at` gives each place where a run up to some place may start, with the cost of that run.
    """
    best: list[tuple[float, int]] = [(0, 0)]
    for end in range(1, len(items) + 1):
        best.append(min((best[start][0] + cost, start) for start, cost in ending_at(end)))
    runs, end = [], len(items)
    while end:
        runs.append(items[best[end][1] : end])
        end = best[end][1]
    return runs[::-1], best[-1][0]
