"""A formula cut into chains, and a chain into the links that are verified one at a time."""

import re
from dataclasses import dataclass
from functools import cached_property

from symbayes.lint import shapes
from symbayes.lint.preamble import Preamble
from symbayes.reader import Span, parse
from symbayes.reader import syntax as s

EQUALITIES = ("=", ":=", "=:", "≡", "≈", "∝", "~")
_SPELLINGS = {
    "≈": r"\approx", "∝": r"\propto", "~": r"\sim", "≤": r"\le", "≥": r"\ge", "≠": r"\ne",
    "∈": r"\in", "≡": "=", ":=": "=", "=:": "=",
}  # fmt: skip


@dataclass(frozen=True)
class Side:
    """`start` is the place of `text` in its formula, and is None if the prose supplied it."""

    text: str
    node: s.Node
    start: int | None = None

    @cached_property
    def names(self) -> frozenset[str]:
        return shapes.names(self.node)

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        return shapes.symbols(self.node)

    def part(self, node: s.Node) -> str:
        """The text of a node within the side."""
        offset = self.start or 0
        return self.text[node.span.start - offset : node.span.end - offset]

    @cached_property
    def asked(self) -> tuple[str, ...]:
        return shapes.asked(self.node)

    @cached_property
    def has_quantity(self) -> bool:
        return shapes.has_quantity(self.node)


def side_of(text: str, preamble: Preamble) -> Side:
    """A side that is not in the document as a formula."""
    return Side(text, parse(text, preamble.macros(text), latex=True).statements[0].sides[0])


@dataclass(frozen=True)
class Link:
    left: Side
    sign: str
    right: Side

    @cached_property
    def text(self) -> str:
        return f"{self.left.text} {_SPELLINGS.get(self.sign, self.sign)} {self.right.text}"

    @cached_property
    def names(self) -> frozenset[str]:
        return self.left.names | self.right.names

    @cached_property
    def needs_model(self) -> bool:
        return self.sign == "~" or self.left.has_quantity or self.right.has_quantity

    @cached_property
    def has_slip(self) -> bool:
        """Whether a command has lost its backslash, so that TeX prints its letters."""
        return re.search(r"(?<![\\a-zA-Z])(?:[dt]?frac|sqrt|binom)\s*\{", self.text) is not None

    def side_at(self, offset: int) -> Side:
        return self.left if offset <= len(self.left.text) else self.right

    def placed(self, span: tuple[int, int]) -> Span | None:
        """Where a span of `text` lies in the formula, if it lies in one of the author's sides."""
        side = self.side_at(span[0])
        first = 0 if side is self.left else len(self.text) - len(self.right.text)
        if side.start is None or not first <= span[0] <= span[1] <= first + len(side.text):
            return None
        return Span(span[0] - first + side.start, span[1] - first + side.start)


@dataclass(frozen=True)
class Chain:
    """Sides with `signs` between them. `joint` ties it to the chain before, as in `Statement`."""

    text: str
    span: Span
    sides: tuple[Side, ...]
    signs: tuple[str, ...]
    joint: str = ""

    @cached_property
    def samples(self) -> set[str]:
        return {name for side in self.sides for name in shapes.samples(side.node)}

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset[str]().union(*[side.names for side in self.sides])

    @property
    def is_range(self) -> bool:
        """Whether it is like "i = 1, …, n"."""
        last = self.sides[-1].node
        dotted = any(s.is_sign(item, "…") for item in s.listed(last))
        return self.signs == ("=",) and isinstance(last, s.Listing) and dotted

    @property
    def is_condition(self) -> bool:
        return self.is_range or not any(sign in EQUALITIES for sign in self.signs)


def chains(text: str, preamble: Preamble) -> list[Chain]:
    """The statements of a formula, with or without a relation. It may raise a `ReadError`."""
    return [
        Chain(
            statement.span.of(text),
            statement.span,
            tuple(Side(node.span.of(text), node, node.span.start) for node in statement.sides),
            statement.signs,
            statement.joint,
        )
        for statement in parse(text, preamble.macros(text), latex=True).statements
    ]
