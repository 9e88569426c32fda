"""What is known while one rule is read."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.spans import Span
from symbayes.reader.state import Settable
from symbayes.reader.written import Written, written

Items = Sequence[s.Node]


@dataclass
class Stated:
    """What the givens say. `definitions` are by their left side as it is written.

    `ranges` have the first and last value of an index, or of the index of an array. `unclear`
    says why the claim cannot be judged under them.
    """

    facts: list[Term] = field(default_factory=list)
    equations: list[s.Statement] = field(default_factory=list)
    definitions: dict[s.Node, s.Node] = field(default_factory=dict)
    random: set[Sym] = field(default_factory=set)
    constant: set[Sym] = field(default_factory=set)
    partitions: set[Sym] = field(default_factory=set)
    ranges: dict[Term, tuple[Term, Term]] = field(default_factory=dict)
    densities: dict[str, s.Node | None] = field(default_factory=dict)
    discrete: bool = False
    guesses: list[str] = field(default_factory=list)
    unclear: str = ""


@dataclass
class State(Settable, ABC):
    """
    - `calls` are the head and the inside of each f(…) in the claim.
    - `picks` are the ambiguities to settle in the less usual way, and `met` has all that arose.
    - `indices` are those of the enclosing sums, and `integrals` counts the enclosing integrals.
    - `listed` are the variables whose values are numbered, as in ∑ᵢ p(xᵢ).
    - `fixed` are the symbols that keep their value within a mean, as y does in E[p(y | θ)] = p(y).
    - `separate` are the letters that stand alone for a distribution, as in KL(f ‖ g).
    - `indicated` are the events that have an indicator. Each is a variable that is 1 or 0.
    - `averaged` pairs each mean with the variables that its subscript says it is over.
    - `used` are the defined names that have been met.
    - `guesses` say what was assumed with no support in the text, and `provisos` what must be so.
    """

    text: str
    stated: Stated
    statements: Sequence[s.Node] = ()
    picks: frozenset[Hashable] = frozenset()
    met: dict[Hashable, str] = field(default_factory=dict)
    indices: tuple[str, ...] = ()
    integrals: int = 0
    depth: int = 0
    listed: set[Sym] = field(default_factory=set)
    fixed: set[Term] = field(default_factory=set)
    separate: set[str] = field(default_factory=set)
    indicated: dict[Term, None] = field(default_factory=dict)
    used: set[s.Node] = field(default_factory=set)
    bases: set[str] = field(default_factory=set)
    averaged: list[tuple[Term, tuple[Term, ...]]] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    provisos: list[str] = field(default_factory=list)
    spans: list[tuple[Term, Span]] = field(default_factory=list)

    def __post_init__(self) -> None:
        whole = [*self.statements, *self.stated.definitions.values()]
        self.nodes = [node for statement in whole for node in statement.walk()]
        self.calls = [call for node in self.nodes for call in _calls(s.factors(node))]

    @abstractmethod
    def term(self, node: s.Node) -> Term: ...

    @abstractmethod
    def product(self, items: Items, place: int, stop: int) -> tuple[Term, int]:
        """The product that starts at `place`, and where it ends: at `stop` or a differential."""

    def prefers(self, key: Hashable, other: str) -> bool:
        """Whether to take the `other` reading of something ambiguous."""
        self.met[key] = other
        return key in self.picks


def bracket_of(node: s.Node | None) -> s.Fence | None:
    """The bracket that could hold arguments, under its scripts."""
    inner = node and s.core(node)
    if isinstance(inner, s.Fence) and inner.opener == "{" and isinstance(inner.body, s.Fence):
        inner = inner.body
    is_bracket = isinstance(inner, s.Fence) and inner.opener + inner.closer in (
        "()",
        "[]",
        "\\{\\}",
    )
    return inner if isinstance(inner, s.Fence) and is_bracket else None


def _calls(items: Items) -> Iterator[tuple[Written, s.Node]]:
    for item, following in pairwise(items):
        if (head := written(item)) and (fence := bracket_of(following)):
            yield head, fence.body
