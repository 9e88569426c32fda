"""From a syntax tree to a draft: sums, products, brackets and letters."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from typing import NamedTuple

from symbayes import budget
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Family
from symbayes.model.parts import free_in
from symbayes.model.quantities import ArgMin
from symbayes.model.substitution import fresh, replaced
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.letters import Letter, Marks, Spelling
from symbayes.reader.spans import ReadError, Span
from symbayes.reader.terms.symbols import numeral
from symbayes.reader.tokens import is_letter
from symbayes.reader.written import label, mentions

Items = Sequence[s.Node]
FREE_INDICES = ("i", "j")
_BINARY = {"kron": m.Kronecker, "hadamard": m.Hadamard}
_MAX_DEPTH = 150
_WIDE = re.compile(r"\\[;: ]")
_OBJECTIVES = ("f", "ell", "l", "loss")


class Function(NamedTuple):
    """What the given `text` defines. The first parameter of a density is its variable."""

    parameters: list[str]
    body: s.Node
    sign: str
    text: str


@dataclass
class Vocabulary:
    """What a text and its givens say of their names, as far as it shows before they are read.

    - `declared` are the names that a given is about.
    - `indexed` are the letters that occur with the index of a sum or a range.
    - `operands` are those that occur somewhere with no bracket after them, so are no functions.
    - `ranges` give the last value of an index, and `lines` are the indices of rows or columns.
    - `functions` are those that a given defines, by name and arity.
    - `random` are the letters that have a distribution, and `families` the densities that a given
      states. They are used if it `reads_laws`. Those that are `known_by_moments` are random too.
      `densities` are the letters for the densities of the model.
    - `laws` are the letters that name a distribution, as the p of p = N(m, S) does.
    - `conventions` are the families that the caller has chosen among those of one name.
    - `varied` are the letters whose differential is written, as that of X is in tr(A dX).
    """

    spelling: Spelling = field(default_factory=Spelling)
    declared: set[str] = field(default_factory=set)
    indexed: set[str] = field(default_factory=set)
    ranges: dict[str, s.Node] = field(default_factory=dict)
    functions: dict[tuple[str, int], Function] = field(default_factory=dict)

    lines: set[str] = field(default_factory=set)
    operands: set[str] = field(default_factory=set)
    reads_laws: bool = False
    random: set[str] = field(default_factory=set)
    densities: tuple[str, ...] = ("p", "f", "pi", "P", "Pr")
    laws: set[str] = field(default_factory=set)
    conventions: list[Family] = field(default_factory=list)
    known_by_moments: list[str] = field(default_factory=list)
    families: dict[str, Function] = field(default_factory=dict)
    varied: list[str] = field(default_factory=list)

    def declares(self, name: str) -> bool:
        return any(d.plain(name) == d.plain(one) for one in self.declared)


class Drafting:
    """The drafts of one text.

    - `unknown` are the symbols that stand for parts which are not understood, such as p(y | m).
    - `doubts` say where the text has another common reading.
    - `products` are the factors of each product, with their places, and `signs` those of the terms
      of each sum. Repairs work from them.
    """

    def __init__(self, text: str, vocabulary: Vocabulary, tag: str = "") -> None:
        self.text, self.vocabulary, self.spelling = text, vocabulary, vocabulary.spelling
        self.bound: list[str] = []
        self.arguments: dict[str, Term] = {}
        self.typed: dict[str, str] = {}
        """How each of the `arguments` was spelt."""
        self.unknown: dict[Sym, s.Node] = {}
        self.doubts: list[str] = []
        self.runs: list[d.Draws] = []
        self.products: list[list[tuple[Term, Span]]] = []
        self.sums: list[s.Terms] = []
        self._sizes = (Sym(f"{d.LOOSE}{tag}.{number}") for number in count())
        self._depth = 0
        self.lengths: dict[int, int] = {}
        """How many items the factor takes that starts at a node, by the node's identity."""

    def applied(self, items: Items, place: int) -> tuple[Term, int] | None:
        """The operator or function that starts here, with its operand, and where that ends."""
        raise NotImplementedError

    def size(self) -> Sym:
        return next(self._sizes)

    def quote(self, *nodes: s.Node) -> str:
        return " ".join(nodes[0].span.to(nodes[-1].span).balanced(self.text).of(self.text).split())

    @contextmanager
    def binding(self, name: str) -> Iterator[None]:
        self.bound.append(name)
        try:
            yield
        finally:
            self.bound.pop()

    def term(self, node: s.Node) -> Term:
        self._depth += 1
        try:
            if self._depth > _MAX_DEPTH:
                raise ReadError("this is nested too deeply, or is defined by itself", node.span)
            return self._sum(node) if isinstance(node, s.Terms) else self.product(s.factors(node))
        finally:
            self._depth -= 1

    def _sum(self, node: s.Terms) -> Term:
        self.sums.append(node)
        parts = [self.term(item) for item in node.items]
        signed = [t.Neg(x) if sign == "-" else x for sign, x in zip(node.signs, parts, strict=True)]
        if isinstance(first := signed[0], ArgMin):
            return replace(first, body=t.add(first.body, *signed[1:]))
        found = signed[:1]
        for later in signed[1:]:
            indices = [x.var for x in found[-1].find(t.Sum) if x.var.name not in self.bound]
            if later.free.isdisjoint(indices):
                found.append(later)
            elif longer := _taken_in(found[-1], later):
                self.doubts += ["a sum may end sooner"] * (not isinstance(longer, t.Sum))
                found[-1] = longer
            else:
                raise ReadError("it is not clear how far a sum reaches; add brackets", node.span)
        return t.Add(tuple(found)) if len(found) > 1 else found[0]

    def product(self, items: Items) -> Term:
        groups: list[list[Term]] = [[]]
        placed: list[tuple[Term, Span]] = []
        place = 0
        while place < len(items):
            item = items[place]
            if s.is_sign(item, "·", "*", "/") or s.is_name(item, *_BINARY):
                if not groups[-1] or place + 1 == len(items):
                    raise ReadError("this sign needs a factor on each side", item.span)
                if isinstance(item, s.Name):
                    return _BINARY[item.text](_joined(groups), self.product(items[place + 1 :]))
                if s.is_sign(item, "/"):
                    divisor, place = self._divisor(items, place + 1)
                    groups[-1] = [t.Div(_joined(groups[-1:]), divisor)]
                else:
                    groups, place = [*groups, []], place + 1
                continue
            value, stop = self.factor(items, place)
            groups[-1].append(value)
            placed.append((value, item.span.to(items[stop - 1].span)))
            place = stop
        self.products.append(placed)
        found, signs = _joined(groups), [self.quote(x) for x in items if s.is_sign(x, "·")]
        is_crossed = isinstance(found, d.Dotted) and {"×", r"\times"} & {*signs}
        return d.Dotted(tuple(found.children()), True) if is_crossed else found

    def _divisor(self, items: Items, place: int) -> tuple[Term, int]:
        """The divisor in /2σ² takes in σ², and that in 1/2 xᵀx does not take in x."""
        value, stop = self.factor(items, place)
        parts = [value]
        while stop < len(items) and not isinstance(s.core(items[stop]), s.Sign):
            letter = self.spelling.letter(items[stop])
            if not letter or letter.is_word or letter.marks.transposed or letter.font == "bf":
                break
            if self.is_spaced(items, stop) or letter.text not in ("pi", "sigma", "tau", "n", "N"):
                self.doubts.append(f"the divisor may take in {self.quote(items[stop])}")
                break
            value, stop = self.factor(items, stop)
            parts.append(value)
        return t.mul(*parts), stop

    def is_spaced(self, items: Items, place: int) -> bool:
        """Whether a space that TeX does not need stands before this item."""
        end = items[place - 1].span.end
        between = self.text[end : items[place].span.start]
        is_needed = "\\" in items[place - 1].span.of(self.text) and self.text[end - 1].isalpha()
        return bool(between) and not (is_needed and between == " ")

    def factor(self, items: Items, place: int) -> tuple[Term, int]:
        budget.tick()
        if found := self.applied(items, place):
            return found
        item = items[place]
        if letter := self.spelling.letter(item):
            return self.marked(self.named(letter, item), letter.marks), place + 1
        return self._atom(item), place + 1

    def marked(self, base: Term, marks: Marks) -> Term:
        base = m.Transpose(base) if marks.transposed and not marks.inverted else base
        if marks.power is not None:
            power = self.term(marks.power)
            power = t.Neg(power) if marks.inverted else power
            base = f.exp(power) if base == t.E else t.Pow(base, power)
        elif marks.inverted:
            base = t.Pow(base, t.Neg(t.ONE))
        return m.Transpose(base) if marks.transposed and marks.inverted else base

    def scripted(self, value: Term, node: s.Node, *, low: bool = True) -> Term:
        """The value under the scripts of a node. Without `low`, its subscript has been used."""
        if not isinstance(node, s.Script):
            return value
        value = self.scripted(value, node.base, low=low)
        if node.primes and not self.spelling.primes and not self.spelling.letter(node):
            self.doubts.append(f"the prime in {self.quote(node)} may be no transpose")
        marks = self.spelling.marks(node.above, node.primes)
        if not node.below or not low:
            return self.marked(value, marks)
        if marks.power is not None:  # (Ax)ᵢ² is the square of an entry.
            return self.marked(self._entry(value, node.below), marks)
        return self._entry(self.marked(value, marks), node.below)

    def _entry(self, matrix: Term, below: s.Node) -> Term:
        parts = list(below.items if isinstance(below, s.Listing | s.Row) else [below])
        if isinstance(below, s.Number) and len(below.text) == 2:
            parts = [s.Number(below.span, digit) for digit in below.text]
        if len(parts) > 2 or not all(isinstance(part, s.Name | s.Number) for part in parts):
            raise ReadError("this subscript cannot be read", below.span)
        return m.Entry(matrix, *map(self.index, parts))

    def index(self, node: s.Node) -> Term:
        return Sym(node.text) if isinstance(node, s.Name) else self.term(node)

    def named(self, letter: Letter, node: s.Node) -> Term:
        name = letter.name()
        if name in self.arguments or name in self.bound:
            return self.arguments.get(name, Sym(name))
        if not self.vocabulary.declares(name) and (found := self._constant(letter)):
            return found
        if not self.vocabulary.declares(name) and (found := self._bare_function(name)):
            return found
        if letter.is_word and not self.vocabulary.declares(name):
            return self.unknown_part(name, [node])
        is_inverse = letter.text[0].isupper() and {"+", "dagger"} & set(map(label, letter.parts))
        if is_inverse and not self.vocabulary.declares(name):
            self.doubts.append(f"{self.quote(node)} may be a pseudo-inverse")
        indices = [part for part in letter.parts if self._is_index(part, letter)]
        found = Sym(letter.name(tuple(p for p in letter.parts if p not in indices)))
        found = Sym(found.name + "_" * len(indices))
        return found[tuple([self.index(part) for part in indices])]

    def _bare_function(self, name: str) -> Term | None:
        """The ℓ of ∂ℓ/∂μ is ℓ(μ, Σ), with the letters of its definition."""
        bodies = [x.body for (own, _), x in self.vocabulary.functions.items() if own == name]
        if len(bodies) != 1 or any(mentions(body, d.plain(name)) for body in bodies):
            return None
        return (
            self.with_arguments({}, bodies[0]) if name[0].isupper() or name in _OBJECTIVES else None
        )

    def with_arguments(self, values: dict[str, Term], body: s.Node) -> Term:
        """The body of a definition, which stands in another text."""
        kept = self.arguments, self.products, self.sums
        self.arguments, self.products, self.sums = values, [], []
        try:
            return self.term(body)
        finally:
            self.arguments, self.products, self.sums = kept

    def _is_index(self, part: s.Node, letter: Letter) -> bool:
        moving = (*self.bound, *FREE_INDICES, *self.vocabulary.lines)
        if not isinstance(part, s.Listing) and any(mentions(part, name) for name in moving):
            return True
        if any(mentions(part, name) for name in self.bound):
            raise ReadError("this index cannot be read", part.span)
        shown = label(part)
        is_entry = len(letter.parts) == 2 and all(label(x) in "ijkl" for x in letter.parts)
        if is_entry and any(label(x) in FREE_INDICES for x in letter.parts):
            return True
        if is_entry and self.vocabulary.declares(letter.stem):
            if self.vocabulary.declares(letter.name()):
                self.doubts.append(f"{Sym(letter.name())} may be an entry of {Sym(letter.stem)}")
            return not self.vocabulary.declares(letter.name())
        is_member = shown in self.vocabulary.ranges or (shown.isdigit() and shown != "0")
        is_other = shown in (*map(label, self.vocabulary.ranges.values()), "k", "l", "m")
        is_member |= is_other and not letter.accents and not self.vocabulary.declares(letter.name())
        return (
            is_member and len(letter.parts) == 1 and d.plain(letter.stem) in self.vocabulary.indexed
        )

    def _constant(self, letter: Letter) -> Term | None:
        if letter.accents:
            return None
        if letter.text in ("I", "Id") and letter.font != "cal" and len(letter.parts) < 2:
            sizes = self.sizes_in(letter.parts)
            return m.Identity(sizes[0] if sizes else self.size())
        if letter.text == "delta" and len(letter.parts) == 2:
            return f.delta(*map(self.index, letter.parts))
        if letter.text == "I" and len(letter.parts) == 2:  # Iᵢⱼ is an entry, and Iₚₚ is whole.
            first, second = map(self.index, letter.parts)
            is_whole = first == second and label(letter.parts[0]) not in (
                *self.bound,
                *FREE_INDICES,
            )
            return m.Identity(first) if is_whole else f.delta(first, second)
        if letter.text == "unit" and len(letter.parts) == 1:
            return m.Unit(self.index(letter.parts[0]), self.size())
        if letter.text == "indicator":
            rows, columns, *_ = (*(self.sizes_in(letter.parts) or [self.size()]), t.ONE)
            return m.Filled(1, rows, columns)
        if not letter.parts and letter.font != "bf":
            is_number = letter.text == "pi" or not letter.marks.transposed
            return {"pi": t.PI, "e": t.E}.get(letter.text) if is_number else None
        return None

    def sizes_in(self, parts: Items) -> list[Term]:
        """The sizes in a script such as n or n × p."""
        parts = s.listed(parts[0]) if len(parts) == 1 else parts
        if len(parts) != 1:
            return [self.index(part) for part in parts]
        groups: list[list[s.Node]] = [[]]
        items = s.factors(s.bare(parts[0]))
        for place, item in enumerate(items):
            if s.is_sign(item, "·", "*") or (s.is_name(item, "x") and 0 < place < len(items) - 1):
                groups.append([])
            else:
                groups[-1].append(item)
        return [self.product(group) for group in groups if group]

    def unknown_part(self, name: str, nodes: Items) -> Term:
        """A symbol for a part that is not understood. It varies with the indices in it."""
        put = [
            x for key, x in self.arguments.items() if any(mentions(y, d.plain(key)) for y in nodes)
        ]
        indices = [
            Sym(i)
            for i in dict.fromkeys((*self.bound, *sorted(self.vocabulary.lines)))
            if Sym(i) in free_in(put) or any(mentions(x, i) for x in nodes)
        ]
        symbol = Sym(name + "_" * len(indices))
        self.unknown[symbol] = s.row(list(nodes))
        return symbol[tuple(indices)]

    def _atom(self, node: s.Node) -> Term:
        match node:
            case s.Number(text="0"):
                return m.Filled(0, self.size(), self.size())
            case s.Number():
                return numeral(node)
            case s.Script(base=s.Number(text="0"), below=s.Node() as low):
                is_plain = isinstance(low, s.Name) or len(self.sizes_in([low])) == 2
                sizes = self.sizes_in([low]) if is_plain else []
                rows, columns, *_ = (*sizes, self.size(), self.size())
                return self.scripted(m.Filled(0, rows, columns), node, low=False)
            case s.Script(base=s.Fence(opener="⟨"), below=s.Name(text="F")):
                return self.scripted(self._atom(node.base), node, low=False)
            case s.Script():
                return self.scripted(self._atom(s.core(node)), node)
            case s.Fence():
                return self._bracketed(node)
            case s.Command(name="frac", args=(top, bottom)):
                return t.Div(self.term(top), self.term(bottom))
            case s.Command(name="sqrt", args=(body,)):
                return f.sqrt(self.term(body))
            case s.Command(name="!", args=(body,)):
                return f.factorial(self.term(body))
            case s.Terms() | s.Row():
                return self.term(node)
            case s.Unread():
                raise node.error
        raise ReadError("this cannot be read in a formula with matrices", node.span)

    def _bracketed(self, fence: s.Fence) -> Term:
        body = fence.body
        if fence.opener == "⟨" and isinstance(body, s.Listing) and body.signs == (",",):
            left, right = map(self.term, body.items)
            return m.Trace(t.Mul((m.Transpose(left), right)))
        if fence.opener in ("⟨", "⌊", "⌈", "‖") or fence.opener + fence.closer in ("(]", "[)"):
            raise ReadError("these brackets cannot be read with matrices", fence.span)
        if isinstance(body, s.Listing):
            return self._grid(body)
        if fence.opener == "[" and self._is_side_by_side(s.factors(body)):
            return m.Block(tuple(map(self.term, s.factors(body))), len(s.factors(body)))
        return d.Bars(self.term(body)) if fence.opener == "|(" else self.term(body)

    def _is_side_by_side(self, items: Items) -> bool:
        """Whether letters are set apart as blocks, as in [X₁  X₂], and are no product."""
        gaps = [self.text[x.span.end : y.span.start] for x, y in pairwise(items)]
        return all(map(self.spelling.letter, items)) and all(map(_WIDE.search, gaps or [""]))

    def _grid(self, body: s.Listing) -> Term:
        if not set(body.signs) <= {",", ":", ";"}:
            raise ReadError("one value is needed here, and not a list", body.span)
        if s.has_dots(body.items) and len(set(body.signs)) == 1:
            return self._run(body.items, body.signs[0])
        if s.has_dots(body.items):
            return self._dotted_grid(s.divided(body, ";"), body.span)
        rows = [[self._cell(cell) for cell in row] for row in s.divided(body, ";")]
        if all(map(_is_zero, body.items)):
            if len(set(body.signs)) == 1 and ":" not in body.signs:
                return m.Filled(0, self.size(), t.ONE)
        elif all(isinstance(item, s.Number) for item in body.items):
            rows = [[x if isinstance(x, t.Num) else t.ZERO for x in row] for row in rows]
        if set(body.signs) == {","}:
            if not all(isinstance(cell, d.Listed) for cell in rows[0]):
                return d.Listed(tuple(rows[0]))
            rows = [cell.children() for cell in rows[0]]
        if len({len(row) for row in rows}) > 1:
            raise ReadError("the rows of this matrix differ in length", body.span)
        return m.Block(tuple([cell for row in rows for cell in row]), len(rows[0]))

    def _dotted_grid(self, rows: list[list[s.Node]], span: Span) -> Term:
        """A matrix with a row of dots or a column of them, or a diagonal one with both."""
        if len({len(row) for row in rows}) == 1:
            columns = [*zip(*rows, strict=True)]
            if not s.has_dots(rows[0]):
                return m.Block(tuple([self._run(x, ";") for x in columns]), len(columns))
            if not s.has_dots(columns[0]):
                return m.Block(tuple([self._run(x, ":") for x in rows]), 1)
            others = [x for i, row in enumerate(rows) for j, x in enumerate(row) if i != j]
            if len(rows) == len(columns) and all(_is_zero(x) or s.is_sign(x, "…") for x in others):
                return m.Diag(self._run([row[i] for i, row in enumerate(rows)], ";"))
        raise ReadError("it is not clear what these dots stand for", span)

    def _run(self, items: Items, sign: str) -> Term:
        """(x₁, …, xₙ), where the items between follow the last."""
        *first, dots, last = items
        if first and s.is_sign(dots, "…") and {*map(label, (*first, last))} in ({"0"}, {"1"}):
            column = m.Filled(int(label(last)), self.size(), t.ONE)
            return m.Transpose(column) if sign == ":" else column
        lows = [
            [label(n.below) for n in x.walk() if isinstance(n, s.Script) and n.below] for x in items
        ]
        names = [low for low in lows[-1] if is_letter(low)]
        if not first or not s.is_sign(dots, "…") or not names:
            raise ReadError(
                "it is not clear what these dots stand for", items[0].span.to(last.span)
            )
        for place, item in enumerate(first):
            if lows[place] != [str(place + 1) if low == names[0] else low for low in lows[-1]]:
                raise ReadError("it is not clear what these dots stand for", item.span)
        with self.binding(names[0]):
            member = self.term(last)
        size, index = Sym(names[0]), fresh(member.free, "k", "l", "r")
        moved = {p: p.base[index] for p in member.find(t.Idx) if p.index == size}
        return d.Run(replaced(member, moved), index, size, sign)  # type: ignore[arg-type]

    def _cell(self, node: s.Node) -> Term:
        is_numeral = isinstance(node, s.Number) and node.text != "0"
        return numeral(node) if isinstance(node, s.Number) and is_numeral else self.term(node)


def _taken_in(earlier: Term, later: Term) -> Term | None:
    """The term with the next one under the sum that it ends in, whose index that one has."""
    match earlier:
        case t.Sum(body, var) if var.name in FREE_INDICES and var in later.free:
            return replace(earlier, body=_taken_in(body, later) or t.Add((body, later)))
        case t.Neg(inner) if longer := _taken_in(inner, later):
            return t.Neg(longer)
        case t.Mul((*before, last)) if longer := _taken_in(last, later):
            return t.Mul((*before, longer))
    return None


def _is_zero(node: s.Node) -> bool:
    return isinstance(node, s.Number) and node.text == "0"


def _with_rows(factors: list[Term]) -> tuple[Term, ...]:
    """(a, b) is a column, but in a product with (a, b)ᵀ it is a row."""
    if not any(isinstance(x, m.Transpose) and isinstance(x.arg, d.Listed) for x in factors):
        return tuple(factors)
    return tuple(
        [m.Block(x.items, len(x.items)) if isinstance(x, d.Listed) else x for x in factors]
    )


def _joined(groups: list[list[Term]]) -> Term:
    parts = [t.Mul(_with_rows(group)) if len(group) > 1 else group[0] for group in groups]
    return d.Dotted(tuple(parts)) if len(parts) > 1 else parts[0]
