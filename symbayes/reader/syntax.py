"""The syntax tree: what is printed, before any symbol has a meaning.

Whether `B(a, b)` is a call and how far a ∑ reaches depend on the model, so factors, operators and
brackets that stand side by side stay in one flat `Row`. Nodes compare equal wherever they stand.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeGuard

from symbayes.reader.spans import ReadError, Span
from symbayes.reader.tokens import Token


@dataclass(frozen=True)
class Node:
    span: Span = field(compare=False, repr=False)

    def children(self) -> list[Node]:
        found: list[Node] = []
        for value in vars(self).values():
            if isinstance(value, Node):
                found.append(value)
            elif type(value) is tuple:
                found += [item for item in value if isinstance(item, Node)]
        return found

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in reading order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += node.children()[::-1]


@dataclass(frozen=True)
class Number(Node):
    text: str


@dataclass(frozen=True)
class Name(Node):
    """A letter or a word, as in `Token`."""

    text: str
    font: str = ""


@dataclass(frozen=True)
class Sign(Node):
    """One of ∑ ∏ ∫ ∂ ∞ … √ · * / ' |, or nothing, as before the subscript of ₁F₁."""

    text: str


@dataclass(frozen=True)
class Script(Node):
    base: Node
    below: Node | None = None
    above: Node | None = None
    primes: int = 0


@dataclass(frozen=True)
class Command(Node):
    """frac, binom, sqrt (with its index last), an accent, ! or %, and its arguments."""

    name: str
    args: tuple[Node, ...]


@dataclass(frozen=True)
class Fence(Node):
    """Brackets. `opener` is { for a group that prints none, and |( for an absolute value."""

    opener: str
    body: Node
    closer: str


@dataclass(frozen=True)
class Row(Node):
    """Items side by side."""

    items: tuple[Node, ...]


@dataclass(frozen=True)
class Terms(Node):
    """A sum. Each item has a sign, + or -, except that the first may have none."""

    items: tuple[Node, ...]
    signs: tuple[str, ...]


@dataclass(frozen=True)
class Related(Node):
    """Items with a relation between each and the next."""

    items: tuple[Node, ...]
    signs: tuple[str, ...]


@dataclass(frozen=True)
class Listing(Node):
    """Items with one of , ; : ∣ ‖ between each and the next."""

    items: tuple[Node, ...]
    signs: tuple[str, ...]


@dataclass(frozen=True)
class Cases(Node):
    """Values, each with the statements under which it applies. "Otherwise" has none."""

    values: tuple[Node, ...]
    conditions: tuple[tuple[Statement, ...], ...]


@dataclass(frozen=True)
class Problem(Node):
    """The arg max of an objective, or where it is `least`, within `limits` with an equation."""

    least: bool
    unknown: Node | None
    objective: Node
    limits: tuple[Node, ...]


@dataclass(frozen=True)
class Unread(Node):
    """A side that has no syntax tree."""

    reason: str
    place: Span = field(compare=False)

    @property
    def error(self) -> ReadError:
        return ReadError(self.reason, self.place)


@dataclass(frozen=True)
class Statement(Node):
    """A chain of sides, or one side alone, and how it is joined to the statement before.

    `joint` is empty for the first, or one of: row , and or if where as otherwise ⇒ ⇔. A ∀, or
    brackets round a trailing condition, count as "if", and a wide space as a comma. A chain that
    starts with its relation has an `Unread` first side. A ∴, "so" or "hence" counts as ⇒, and
    marks the statement as a `conclusion`.
    """

    sides: tuple[Node, ...]
    relations: tuple[Token, ...]
    joint: str = ""
    conclusion: bool = False

    @property
    def signs(self) -> tuple[str, ...]:
        return tuple([relation.text for relation in self.relations])


@dataclass(frozen=True)
class Formula:
    """`remarks` are the labels and side comments, which are in no statement."""

    text: str
    statements: tuple[Statement, ...]
    remarks: tuple[Span, ...] = ()


def is_sign(node: Node | None, *texts: str) -> bool:
    return isinstance(node, Sign) and node.text in texts


def is_name(node: Node | None, *texts: str) -> bool:
    return isinstance(node, Name) and node.text in texts


def is_series(node: Node) -> bool:
    """Whether the node is ∑ or ∏, with whatever limits."""
    return is_sign(core(node), "∑", "∏")


def has_dots(nodes: Iterable[Node]) -> bool:
    return any(is_sign(node, "…") for node in nodes)


def relates(node: Node | None, sign: str) -> TypeGuard[Related]:
    """Whether the node is two sides with this relation between them."""
    return isinstance(node, Related) and node.signs == (sign,)


def left_of(node: Node) -> Node:
    """The X of X = x, or the node itself if it has no relation."""
    return node.items[0] if isinstance(node, Related) else node


def right_of(node: Node) -> Node:
    """The x of X = x, or the node itself if it has no relation."""
    return node.items[-1] if isinstance(node, Related) else node


def signs_of(node: Node) -> tuple[str, ...]:
    """The signs between the items of a sum, a chain or a list."""
    return node.signs if isinstance(node, Terms | Related | Listing) else ()


def scripts(node: Node) -> tuple[Node | None, Node | None]:
    """What stands below the node and above it."""
    return (node.below, node.above) if isinstance(node, Script) else (None, None)


def brackets(node: Node | None) -> Fence | None:
    """The node, if it is a pair of brackets that could hold arguments."""
    return node if isinstance(node, Fence) and node.opener in ("(", "[", "\\{", "{") else None


def is_barred(node: Node) -> bool:
    """Whether the node is a list with a conditioning bar or a semicolon in it."""
    return isinstance(node, Listing) and not {"∣", ";"}.isdisjoint(node.signs)


def factors(node: Node) -> tuple[Node, ...]:
    return node.items if isinstance(node, Row) else (node,)


def row(items: tuple[Node, ...] | list[Node]) -> Node:
    return items[0] if len(items) == 1 else Row(items[0].span.to(items[-1].span), tuple(items))


def core(node: Node) -> Node:
    """The node under its scripts."""
    while isinstance(node, Script):
        node = node.base
    return node


def bare(node: Node) -> Node:
    """The node without the round or invisible brackets about it."""
    while isinstance(node, Fence) and node.opener + node.closer in ("()", "{}"):
        node = node.body
    return node


def listed(node: Node) -> tuple[Node, ...]:
    return node.items if isinstance(node, Listing) else (node,)


def divided(node: Node, *separators: str) -> list[list[Node]]:
    """The items of a list, in groups between the given separators."""
    groups: list[list[Node]] = [[]]
    signs = ("", *node.signs) if isinstance(node, Listing) else ("",)
    for sign, item in zip(signs, listed(node), strict=True):
        if sign in separators:
            groups.append([])
        groups[-1].append(item)
    return groups


def part_of(items: Sequence[Node], start: int, stop: int | None = None) -> Node:
    """Some of the items of a row, as one node."""
    return row(list(items[start:stop]))


def sublist(listing: Listing, start: int, stop: int) -> Node:
    items = listing.items[start:stop]
    if len(items) == 1:
        return items[0]
    return Listing(items[0].span.to(items[-1].span), items, listing.signs[start : stop - 1])


def innermost(node: Node) -> Node:
    """The node under its scripts and factorial signs."""
    while isinstance(node, Script) or (isinstance(node, Command) and node.name in "!%"):
        node = node.children()[0]
    return node


def inside(node: Node) -> Node:
    """The node without the brackets about it. Those of |x| and ⌊x⌋ are functions, and stay."""
    is_group = isinstance(node, Fence) and node.opener not in ("|(", "⌊", "⌈")
    return inside(node.children()[0]) if is_group else node
