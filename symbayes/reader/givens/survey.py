"""Find out which names are vectors, and how long, before any formula is given a meaning.

α₁ is an entry if α is summed over, listed with dots or passed to a Dirichlet. Otherwise it is a
symbol of its own, as in Beta(α₁, β₁).
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from symbayes.model.families import named
from symbayes.model.family import Family
from symbayes.model.supports import Counts, Simplex
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of, index_range, limits_of, subject_of
from symbayes.reader.terms.operators import index_of
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import FUNCTIONS, KNOWN_WORDS, key
from symbayes.reader.written import (
    INDEX_LETTERS,
    Written,
    label,
    lone,
    other_case,
    symbols_in,
    written,
)

STATED, _SUMMED, CUSTOMARY = 3, 2, 1
_NEVER_VECTORS = ("I", "E", "psi", "indicator")

_Indices = dict[str, tuple[s.Node | None, int]]
"""The last value of each index, with the weight of the evidence for it."""


@dataclass
class Survey:
    """`sizes` holds each vector's length with the weight of the evidence for it.

    Those in `known` are vectors already. `alike` are sets of equal length. A name in `bare`, as in
    B(α), is a vector unless it is among the `scalars`.
    """

    families: tuple[Family, ...]
    known: frozenset[str] = frozenset()
    scalars: frozenset[str] = frozenset()
    sizes: dict[str, tuple[int, s.Node | None]] = field(default_factory=dict)
    alike: list[list[str]] = field(default_factory=list)
    bare: set[str] = field(default_factory=set)
    spelt_out: set[str] = field(default_factory=set)
    is_array: Callable[[Written], bool] = lambda _: False
    _indexed: list[dict[str, list[str]]] = field(default_factory=list)

    def add(self, name: str, size: s.Node | None = None, weight: int = STATED) -> None:
        weight = 0 if size is None else weight - isinstance(size, s.Terms)
        if name not in self.sizes or weight > self.sizes[name][0]:
            self.sizes[name] = weight, size

    def read(self, givens: Sequence[s.Statement], claims: Sequence[s.Statement]) -> None:
        """Take in one formula. An index means the same throughout it."""
        statements = (*givens, *claims)
        for statement in givens:
            self._given(statement)
        indices: _Indices = {}
        for node in (node for statement in statements for node in statement.walk()):
            if isinstance(node, s.Row | s.Terms | s.Listing):
                self._dots(node.items)
            if isinstance(node, s.Row):
                self._row(node.items, indices)
            elif isinstance(node, s.Command) and node.name == "bar" and not written(node):
                self._averaged(node)
            elif isinstance(node, s.Problem) and node.unknown:
                self.add(lone(node.unknown))
            elif isinstance(node, s.Statement):
                self._statement(node, indices)
        users: dict[str, list[str]] = {}
        self._indexed.append(users)
        for symbol in (one for statement in statements for one in symbols_in(statement)):
            labels = [x for part in symbol.parts for x in symbols_in(part) if x.parts]
            for one in (symbol, *labels):
                self._symbol(one, indices, users)

    def _given(self, statement: s.Statement) -> None:
        """yᵢ ~ … makes y a vector of n draws, and αₖ = … k … makes α a vector."""
        symbol = written(subject[0]) if (subject := subject_of(statement)) else None
        if symbol and symbol.parts and label(symbol.parts[-1]) == "i" and not self.is_array(symbol):
            self.add(symbol.vector_name, s.Name(statement.span, "n"), CUSTOMARY)
        # With the index of the draw, Eᵢ is an exposure and no mean.
        exposures = [x for x in symbols_in(statement.sides[-1]) if x.stem == "E" and not x.font]
        if symbol and symbol.parts and any(x.parts == symbol.parts for x in exposures):
            self.add("E")
            self.alike.append([symbol.vector_name, "E"])
        left = written(statement.sides[0]) if statement.signs == ("=",) else None
        index = label(left.parts[-1]) if left and left.parts else ""
        if (
            left
            and index in INDEX_LETTERS
            and any(x.name == index for x in symbols_in(statement.sides[1]))
        ):
            self.add(left.vector_name)

    def _symbol(self, symbol: Written, indices: _Indices, users: dict[str, list[str]]) -> None:
        """Note the vector of which the symbol is an entry, and add it to its index's `users`."""
        is_kronecker = symbol.letter == "delta" and len(symbol.parts) > 1
        is_function = symbol.letter in _NEVER_VECTORS or key(symbol.letter) in FUNCTIONS
        if is_kronecker or is_function or self.is_array(symbol):
            return
        if isinstance(high := symbol.power, s.Fence) and lone(high.body) == "i" in indices:
            self.add(symbol.name, *indices["i"])
        for place, part in reversed(list(enumerate(symbol.parts))):
            name = symbol.without(place).name
            index = label(part.items[0] if isinstance(part, s.Terms) else part)
            if isinstance(part, s.Listing) and part.signs == (":",):
                self.add(name, part.items[1], _SUMMED)
            elif index in indices:
                self.add(name, *indices[index])
            elif index not in INDEX_LETTERS:
                continue
            users.setdefault(index, []).append(name)
            break

    def finish(self) -> None:
        """Spread what is known along shared indices: with αₖ a vector, so is the Nₖ beside it."""
        for name in sorted(self.bare - self.scalars):
            self.add(name)
        groups = [names for users in self._indexed for names in users.values()]
        for _ in range(3):
            for names in groups:
                if any(name in self.sizes or name in self.known for name in names):
                    for name in names:
                        self.add(name)
        self.alike += groups

    def _averaged(self, bar: s.Node) -> None:
        """The x and y under one bar are n draws, unless they are known as something else."""
        for name in {one.name for one in symbols_in(bar)} & {"x", "y"}:
            if self.scalars.isdisjoint({name, other_case(name)}):
                self.add(name, s.Name(bar.span, "n"), CUSTOMARY)

    def _statement(self, node: s.Statement, indices: _Indices) -> None:
        if found := index_range(node):
            indices[found.name] = found.high if label(found.low) == "1" else None, STATED
        elif node.signs[:1] in (("=",), (":=",)) and lone(node.sides[0]):
            value = node.sides[1]
            if isinstance(value, s.Problem):
                names = [lone(one) for one in (node.sides[0], value.unknown) if one]
                self.add(names[0])
                self.alike.append(names)
            if isinstance(value, s.Row) and s.is_name(value.items[0], "c"):
                value = value.items[1]
            if isinstance(value, s.Fence) and isinstance(value.body, s.Listing):
                self._together([[node.sides[0]], list(value.body.items)], spelt=False)
        if node.signs[:1] == ("~",) and (call := call_of(node.sides[1])):
            self._family(call[0], call[1], subject_of(node))

    def _row(self, items: Sequence[s.Node], indices: _Indices) -> None:
        for place, item in enumerate(items[:-1]):
            head, following = s.core(item), s.core(items[place + 1])
            if s.is_series(item) or s.is_name(head, "sum", "prod"):
                self._series(items[place : place + 9], indices)
            elif isinstance(head, s.Name) and isinstance(following, s.Fence):
                self._family(item, following.body, [])

    def _series(self, items: Sequence[s.Node], indices: _Indices) -> None:
        """A sum gives its index a range, or with no index makes its operand a vector."""
        limits = limits_of(items[0])
        size = limits.high if limits.low is None or label(limits.low) == "1" else None
        size = None if s.is_sign(size, "∞") else size
        if index := index_of(items, 0, ()):
            if indices.get(index, (None, 0))[0] is None:
                indices[index] = size, _SUMMED
        elif name := lone(s.bare(items[1])):
            self.add(name, size, _SUMMED)

    def _family(self, head: s.Node, body: s.Node, subject: list[s.Node]) -> None:
        stated = s.scripts(head)[0]
        if not isinstance(head := s.core(head), s.Name):
            return
        *before, args = s.divided(body, ";", "∣")
        if subject:
            self.scalars |= frozenset(map(lone, args))
        if head.text == "B" and not before and len(args) == 1 and (name := lone(args[0])):
            self.bare.add(name)
        name = "Dir" if (head.text, head.font) == ("D", "cal") else head.text
        if len(name) < 2 or not (found := named(name, self.families)) or not found[0].size:
            return
        family = found[0]
        vector = args[len(family.parameters) - 1 :]
        if len(vector) == 1 and isinstance(inner := vector[0], s.Fence):
            vector = list(s.listed(inner.body))
        point = before[0] if before else subject
        is_vector = isinstance(family.support, Simplex | Counts)
        names = self._together([vector, point] if is_vector else [vector], spelt=True)
        # The entries of a random vector are not scalars of their own.
        self.spelt_out.difference_update(_numbered(subject))
        for name in names:
            self.add(name, stated or s.Name(head.span, "K"), STATED if stated else CUSTOMARY)

    def _together(self, lists: list[list[s.Node]], spelt: bool) -> list[str]:
        """Lists that each give a vector of the same length: α, or α + N, or α₁, α₂, α₃."""
        names: list[str] = []
        size: s.Node | None = None
        for items in filter(None, lists):
            if len(items) == 1 and isinstance(inner := items[0], s.Fence):
                items = list(s.listed(inner.body))
            if s.has_dots(items):
                names += self._dots(items)
            elif len(items) == 1:
                entries = {x.name for x in symbols_in(items[0]) if self._is_entry(x)}
                names += [name for name in _whole_vectors(items[0]) if name not in entries]
            else:
                size = s.Number(items[0].span, str(len(items)))
                numbered = _numbered(items)
                self.spelt_out.update(numbered if spelt else ())
                names += numbered if spelt else []
        for name in names:
            self.add(name, size)
        self.alike.append(names)
        return names

    def _is_entry(self, symbol: Written) -> bool:
        """Whether this is αₖ, for a vector α that the givens have."""
        is_indexed = symbol.stem in self.known and symbol.low in INDEX_LETTERS
        return is_indexed and not self.is_array(symbol)

    def _dots(self, items: Sequence[s.Node]) -> list[str]:
        """The vectors whose subscript differs on the two sides of an ellipsis."""
        found = []
        for place, item in enumerate(items):
            if not s.is_sign(item, "…"):
                continue
            before = [one for node in items[max(0, place - 4) : place] for one in symbols_in(node)]
            for last in (one for node in items[place + 1 : place + 5] for one in symbols_in(node)):
                for first in before:
                    if first.stem == last.stem and (step := _step(first, last)):
                        self.add(*step)
                        found.append(step[0])
                        break
        return found


def _step(first: Written, last: Written) -> tuple[str, s.Node] | None:
    """The vector that runs from `first` to `last`, and its last index."""
    if not first.parts or not last.parts or first.name == last.name:
        return None
    vector, start = last.vector_name, label(first.parts[-1])
    if first.vector_name == vector:
        return (vector, last.parts[-1]) if len(start) == 1 or not start.isdigit() else None
    return (vector, last.parts[-1]) if start.isdigit() and first.name[:-1] == vector else None


def _whole_vectors(node: s.Node) -> list[str]:
    """The names that must be vectors for the node to be one."""
    summands = node.items if isinstance(node, s.Terms) else (node,)
    bold = [one.name for one in symbols_in(node) if one.font == "bf" and one.letter != "indicator"]
    names = filter(None, map(lone, summands))
    return bold or [name for name in names if is_letter(name) or name not in KNOWN_WORDS]


def _numbered(items: Iterable[s.Node]) -> list[str]:
    """α, for the list α₁, α₂, α₃."""
    names = [lone(item) for item in items]
    base = names[0].removesuffix("_1") if names else ""
    return [base] if base and names == [f"{base}_{n + 1}" for n in range(len(names))] else []
