"""The relations that a chain states."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.parts import free_in, is_call
from symbayes.model.quantities import QUANTITIES, Law, Named, Prob
from symbayes.model.substitution import substitute
from symbayes.model.terms import Relation, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.claims.proportionality import varying
from symbayes.reader.claims.sides import Sides
from symbayes.reader.claims.unsaid import given_parameters, with_values_held
from symbayes.reader.givens.sorting import has_quantity
from symbayes.reader.readings import AFTER_PROPORTIONAL, Link, Side
from symbayes.reader.spans import ReadError, Span
from symbayes.reader.terms.constants import CONSTANT, up_to_constant, without_constant
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.vocabulary import INEQUALITIES

_CHECKABLE = {*INEQUALITIES, "=", "≈", "∝", "~"}


@dataclass
class Linker:
    """`variables` are those of the first ∝, which hold for the rest of the chain."""

    m: Meaning
    sides: Sides
    number: int
    errors: list[ReadError] = field(default_factory=list)
    variables: tuple[Term, ...] = ()

    def links(self) -> Iterator[Link]:
        sides = self.sides
        spans = [relation.span for relation in sides.statement.relations[sides.names :]]
        self.errors += [side.error for side in sides.found if side.error]
        read = [(n, side, side.term) for n, side in enumerate(sides.found) if side.term is not None]
        if read and "∝" in sides.signs[: read[0][0]]:
            self.variables = self._varying(read[0][2])
        self.m.doubts += _doubts(self.m, sides)
        for (start, left, one), (stop, right, other) in itertools.pairwise(read):
            op, *more = sorted(set(sides.signs[start:stop]) - {"="}) or ["="]
            if any(map(self._may_join, sides.statement.sides[sides.names :][start + 1 : stop])):
                continue
            if more or op not in _CHECKABLE:
                reason = "this relation cannot be checked"
                self.errors.append(ReadError(reason, spans[stop - 1], self.m.text))
            elif op in "=≈" and (error := _unexplained(self.m, left, right)):
                self.errors.append(error)
            else:
                yield from self._by_entry(
                    self._relation(op, one, other), left, right, spans[stop - 1]
                )

    def _may_join(self, side: s.Node) -> bool:
        """Whether an unread side may be two, with an unknown word or arrow between statements."""
        if not isinstance(side, s.Unread):
            return isinstance(side, s.Listing) and not s.is_barred(side)
        after = self.m.text[side.place.end : side.span.end].strip()
        return side.span.start < side.place.start and after[:1] not in ("", "{", "(", "_", "^")

    def _relation(self, op: str, left: Term, right: Term) -> Relation:
        left = given_parameters(self.m, self.number, left, right)
        left, right = with_values_held(self.m, self.number, left, right)
        if op == "=" and (pair := up_to_constant(self.m, left, right)):
            self.m.notes.append("the equality is read up to its constant")
            return Relation("∝", *pair, self.variables or self._varying(pair[1]))
        if op == "∝" or (op == "=" and self.variables):
            self.variables = self.variables or self._varying(without_constant(right))
            self.m.notes += [AFTER_PROPORTIONAL] * (op == "=")
            if self._is_additive():
                left, right = (f.exp(without_constant(side)) for side in (left, right))
            return Relation("∝", left, right, self.variables)
        if CONSTANT in left.free | right.free:
            self.m.doubts.append("a constant was left free, and may be meant to be 1")
            self.m.guesses.append("a constant was left free")
        if op == "=" and isinstance(right, Law) and not isinstance(left, Law | Dist | Named):
            return Relation("=", left, right.of)  # In τ = 1/σ² | y ~ …, the bar is the ~'s.
        if isinstance(left, Law) and isinstance(right, Dist):
            return Relation("~", left, right)
        return Relation("=" if op == "~" else op, left, right)

    def _is_additive(self) -> bool:
        """Whether the chain is of logarithms, whose ∝ usually means "up to an added constant"."""
        values = [without_constant(side.term) for side in self.sides.found if side.term is not None]
        logs = [value for value in values if is_call(value, "log")]
        if not any(log == values[0] or log.has(Prob, Density) for log in logs):
            return False
        if self.m.choose("additive", self.number, "∝ between logarithms read as up to a factor"):
            return False
        self.m.notes.append("∝ between logarithms is read as equality up to an added constant")
        return True

    def _by_entry(self, relation: Relation, left: Side, right: Side, sign: Span) -> Iterator[Link]:
        """One link, or one for each entry where a side is a list such as (0.2, 0.8)."""
        index, cells = self.sides.entry, [_cells(relation.left), _cells(relation.right)]
        if cells[0] and cells[0].keys() == cells[1].keys():
            for cell, value in cells[0].items():
                yield Link(
                    replace(relation, left=value, right=cells[1][cell]),
                    left,
                    right,
                    sign,
                    self.number,
                )
            return
        lists = [
            side.base.items
            for side in (relation.left, relation.right)
            if isinstance(side, t.Idx) and side.index == index and isinstance(side.base, t.Vec)
        ]
        if not lists or not isinstance(index, Sym):
            yield Link(relation, left, right, sign, self.number)
            return
        sizes = {len(items) for items in lists}
        stated = [self.m.scope.vectors.get(symbol.name) for symbol in relation.free]
        sizes |= {size for one in stated if one and (size := t.whole_value(one))}
        if len(sizes) > 1:
            self.errors.append(ReadError("these vectors differ in length", sign, self.m.text))
            return
        for place in range(1, len(lists[0]) + 1):
            one, other = (substitute(x, {index: t.term(place)}) for x in relation.children()[:2])
            entry = Relation(relation.op, one, other, relation.variables)
            yield Link(entry, left, right, sign, self.number)

    def _varying(self, right: Term) -> tuple[Term, ...]:
        head = next(side.term for side in self.sides.found if side.term is not None)
        return varying(self.m, self.sides.statement, without_constant(head), right)


def _doubts(m: Meaning, sides: Sides) -> Iterator[str]:
    """Two statements that only a space parts, and an integral that may be an indefinite one."""
    for node in sides.statement.sides[1:-1]:
        *before, head, _ = (node, *s.factors(node))
        between = m.text[before[-1].span.end : head.span.start] if before[1:] else ""
        if (
            len(between) > 1
            and between.strip() not in (r"\,", r"\!")
            and has_quantity(m.scope, s.part_of(s.factors(node), -2))
        ):
            yield f"a new statement may start at {m.quote(head, node)}"
    values = [side.term for side in sides.found if side.term is not None]
    for node, side in zip(sides.statement.sides[sides.names :], sides.found, strict=False):
        whole, is_open = side.term, s.is_sign(s.factors(node)[0], "∫")
        is_plain = isinstance(whole, t.Integral) and not whole.has(*QUANTITIES, Density)
        if is_open and is_plain and getattr(whole, "var", None) in free_in(values):
            yield "an integral with no limits may be an indefinite one"


def _cells(matrix: Term) -> dict[tuple[int, int], Term]:
    """The entries of a matrix by their places, or nothing for any other term."""
    rows = matrix.meaning if isinstance(matrix, Named) else matrix
    if not isinstance(rows, t.Vec) or not isinstance(rows.items[0], t.Vec):
        return {}
    return {(i, j): x for i, row in enumerate(rows.items) for j, x in enumerate(row.children())}


def _unexplained(m: Meaning, left: Side, right: Side) -> ReadError | None:
    """An equation that gives a lone symbol a value says what it is, or leaves out a label."""
    scope = m.scope
    for side, other in ((left, right.term), (right, left.term)):
        symbol = side.term
        if isinstance(symbol, t.Idx) or (
            isinstance(symbol, t.Pow) and type(symbol.exponent) is t.Num
        ):
            symbol = symbol.base
        if not isinstance(symbol, Sym) or other is None or other.has(*QUANTITIES, Dist, Density):
            continue
        shown = side.span.of(m.text)
        if not scope.knows(symbol.name) and symbol != CONSTANT and not other.free:
            reason = f"nothing says what {shown} stands for; add a given that defines it"
            return ReadError(reason, side.span, m.text)
        if _is_estimated(scope, symbol, other):
            reason = f"{shown} is random; say what this is of it, as in mode({shown}) or E[{shown}]"
            return ReadError(reason, side.span, m.text)
    return None


def _is_estimated(scope: Namespace, symbol: Sym, value: Term) -> bool:
    """Whether the symbol is an unobserved variable, and the value is in parameters and data."""
    if isinstance(entry := scope.definitions.get(symbol), t.Idx) and isinstance(entry.base, Sym):
        symbol = entry.base
    if symbol.name not in scope.variables or symbol in scope.observed:
        return False
    data = {one.symbol for one in scope.data()} - {symbol}
    return all(one in data for one in scope.reach(value) if one.name in scope.random)
