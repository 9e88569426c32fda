"""The state of one reading: its scope, the choices that it makes and what it has to report."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from symbayes.model.families import named
from symbayes.model.parts import unique
from symbayes.model.substitution import fresh, substitute
from symbayes.model.supports import Simplex
from symbayes.model.terms import Idx, Seq, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError, Span
from symbayes.reader.state import Settable
from symbayes.reader.terms.namespace import Namespace

Choice = tuple[str, Hashable]
"""The kind of an ambiguity, and which one of that kind it is."""
Picks = Mapping[Choice, int]


class VectorFound(ReadError):
    """A whole vector stands where a number was expected."""


class NotDefined(ReadError):
    """A word or a function has no meaning here, so it may be one that is being given a meaning."""


@dataclass
class Meaning(Settable, ABC):
    """
    - `bound` are the names that an enclosing sum, integral or definition binds.
    - `entry` is the index at which whole vectors are read, while reading entry by entry.
    - `vectors` says what a whole vector is otherwise: an "error", "whole", or its "total".
    - `point` is where a distribution that stands for its density is taken. It is set aside in
      divisors and arguments, while `about`, the value that the chain is a density of, is not.
    - `integrated` is the variable of the last integral, which a later [ ]₀¹ is in too.
    - `log_base` is 2 or 10 if the claim has such logarithms, and so its entropies in that unit.
    - `beside_zero` says that one side of the chain is the numeral 0.
    - `side` is where the side of a claim that is being read stands.
    - `fixed` has, for each quantity, the parameters that are given a value after its bar.
    - `is_claim` says that the values of variables may be assumed to be possible ones.
    """

    scope: Namespace
    text: str = ""
    picks: Picks = field(default_factory=dict)
    is_claim: bool = False
    bound: tuple[str, ...] = ()
    entry: Term | None = None
    vectors: str = "error"
    point: Term | None = None
    about: Term | None = None
    integrated: Sym | None = None
    log_base: int = 0
    beside_zero: bool = False
    side: Span | None = None
    met: dict[Choice, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    spans: list[tuple[Term, Span]] = field(default_factory=list)
    used: set[str] = field(default_factory=set)
    fixed: list[set[Sym]] = field(default_factory=list)

    @abstractmethod
    def term(self, node: s.Node) -> Term: ...

    @abstractmethod
    def factor(self, items: Sequence[s.Node], place: int) -> tuple[Term, int]:
        """The factor that starts at `place` in a row, and where the next one starts."""

    def choose(self, kind: str, which: Hashable, *others: str) -> int:
        """0 for the usual reading, or the number of the other reading that is to be tried."""
        if not others:
            return 0
        self.met[kind, which] = len(others)
        pick = min(self.picks.get((kind, which), 0), len(others))
        if pick:
            self.notes.append(others[pick - 1])
        return pick

    def choose_end(
        self, kind: str, span: Span, usual: int, ends: Iterable[int], note: Callable[[int], str]
    ) -> int:
        """Where something with no brackets ends: at the `usual` place, or another of `ends`."""
        others = [end for end in unique(ends) if end != usual]
        return [usual, *others][self.choose(kind, span, *map(note, others))]

    def open_choices(self) -> dict[Choice, int]:
        """The choices that were met, less the conventions that were settled later."""
        settled = {("family", name) for name in self.scope.conventions}
        settled |= {
            ("family", name) for name, one in self.scope.habits.items() if one == named(name)[0]
        }
        return {choice: count for choice, count in self.met.items() if choice not in settled}

    def quote(self, *nodes: s.Node) -> str:
        """The author's text for these nodes, shortened for a message."""
        shown = " ".join(nodes[0].span.to(nodes[-1].span).of(self.text).split())
        return shown if len(shown) <= 40 else f"{shown[:39]}…"

    def under(self, variable: Sym, node: s.Node) -> Term:
        with self.setting(bound=(*self.bound, variable.name)):
            return self.term(node)

    def scalar(self, node: s.Node) -> Term:
        """A number, even while the formula around it is read entry by entry."""
        with self.setting(entry=None, vectors="total", point=None):
            return self.term(node)

    def whole(self, node: s.Node) -> Term:
        """A number, or a vector by its name."""
        with self.setting(entry=None, vectors="whole", point=None):
            return self.term(node)

    def entrywise(self, node: s.Node, size: Term | None = None) -> Seq:
        """A formula in whole vectors, such as α + N, as the vector of its entries.

        If it has no vector in it, it is repeated `size` times.
        """
        place = Sym("#entry")
        with self.setting(entry=place, point=None):
            body = self.term(node)
        if place in body.free:
            size = self.size_of(body, place)
        if size is None:
            raise ReadError("a vector is needed here, such as (1, 2, 3)", node.span)
        index = fresh(body.free | {Sym(name) for name in self.bound})
        return Seq(substitute(body, {place: index}), index, size, brief=True)

    def size_of(self, body: Term, index: Term) -> Term:
        """The length of the vectors that `index` runs over. Unless stated, n for i and else K."""
        if size := self.scope.range_of(body, index):
            return size
        entries = [p for p in body.find(Idx) if index in p.index.free]
        entries = [one for one in entries if not isinstance(one.base, Idx)]
        names = [part.name for one in entries for part in one.base.walk() if isinstance(part, Sym)]
        sizes = [size for name in names if (size := self.scope.vectors.get(name)) is not None]
        if not sizes and index != Sym("i"):
            supports = [one.dist.support for one in self.scope.stated()]
            sizes = [support.size for support in supports if isinstance(support, Simplex)]
        return sizes[0] if sizes else Sym("n" if index == Sym("i") else "K")


def other_picks(met: Mapping[Choice, int]) -> Iterator[Picks]:
    """Departures from the usual reading: one choice, then all of one kind, then two or three."""
    singles = [{choice: pick} for choice, count in met.items() for pick in range(1, count + 1)]
    kinds = dict.fromkeys(kind for kind, _ in met)
    alike = [{choice: 1 for choice in met if choice[0] == kind} for kind in kinds]
    yield from singles[:12]
    yield from (picks for picks in alike if len(picks) > 1)
    for count in (2, 3):
        for together in combinations(singles[:12], count):
            merged = {choice: pick for one in together for choice, pick in one.items()}
            if len(merged) == count and merged not in alike:
                yield merged
