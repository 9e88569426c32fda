"""One chain of a claim: what kind of thing each side is, and the links between them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from symbayes.errors import ModelError
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import QUANTITIES, Law, Prob
from symbayes.model.substitution import fresh
from symbayes.model.terms import Relation, Sym, Term
from symbayes.printing import text
from symbayes.reader import facts, quantities
from symbayes.reader import syntax as s
from symbayes.reader.constants import CONSTANT, up_to_constant
from symbayes.reader.distributions import distribution, named
from symbayes.reader.meaning import Meaning, VectorFound
from symbayes.reader.readings import Link, Side
from symbayes.reader.shapes import call_of, density_head
from symbayes.reader.spans import PastLimit, ReadError, Span
from symbayes.reader.tokens import Token
from symbayes.reader.vocabulary import INEQUALITIES
from symbayes.reader.written import lone, symbols_in, written

_EQUALS = ("=", ":=", "=:", "≡")
_USUAL_VARIABLES = ("theta", "x", "p", "lambda", "mu", "q", "t", "y")


@dataclass
class Chain:
    m: Meaning
    statement: s.Statement
    number: int
    sides: list[Side] = field(default_factory=list)
    defined: list[Span] = field(default_factory=list)

    def read(self) -> list[Link]:
        m, nodes = self.m, self.statement.sides
        names_first = self._names_first()
        with m.setting(point=None, entry=None, vectors="error"):
            for place in range(names_first, len(nodes)):
                self.sides.append(self._side(place))
        if names_first and (value := self.sides[0].term) is not None:
            self._define(nodes[0], value.of if isinstance(value, Law) else value)
            self.defined.append(nodes[0].span.to(nodes[1].span))
        self._doubt_new_subject()
        links = list(self._links(self.statement.relations[names_first:]))
        if any(CONSTANT in link.relation.free and link.relation.op != "∝" for link in links):
            m.guesses.append("a constant was left free")
        return links

    def _doubt_new_subject(self) -> None:
        """A first side such as ln G, made only of new symbols, defines them and claims nothing."""
        scope, (first, *rest) = self.m.scope, self.sides
        value = first.term
        if value is None or not scope.variables or isinstance(value, Sym | t.Idx):
            return
        elsewhere = {symbol for side in rest if side.term is not None for symbol in side.term.free}
        if value.free and not value.has(*QUANTITIES, Dist) and value.free.isdisjoint(elsewhere):
            if not any(scope.knows(symbol.name) for symbol in value.free):
                reason = "the model says nothing of the symbols here"
                self.sides[0] = Side(first.span, None, ReadError(reason, first.span, self.m.text))

    def _names_first(self) -> bool:
        """Whether the chain starts by giving a new name to its second side."""
        nodes, signs = self.statement.sides, self.statement.signs
        symbol = written(nodes[0])
        if not symbol or signs[0] not in _EQUALS or (signs[0] == "=" and len(nodes) < 3):
            return False
        if symbol.power is not None and not symbol.is_squared:
            return False
        scope = self.m.scope
        if any(one.name == symbol.name for node in nodes[1:] for one in symbols_in(node)):
            return False
        with self.m.setting(scope=scope.copy(), notes=[], guesses=[], spans=[], met={}, used=set()):
            try:
                found = self.m.whole(nodes[0])
            except ReadError:
                return lone(nodes[0]) != ""
            base = found.base if isinstance(found, t.Pow | t.Idx) else found
            return isinstance(base, Sym) and not self.m.scope.knows(base.name)

    def _define(self, node: s.Node, value: Term) -> None:
        symbol = written(node)
        if symbol and symbol.power is None and not symbol.parts and self.m.entry is None:
            self.m.scope.define(Sym(symbol.name), value)

    def _side(self, place: int) -> Side:
        m, node = self.m, self.statement.sides[place]
        try:
            found = self._value(place, node)
        except PastLimit:
            raise
        except ReadError as error:
            return Side(node.span, None, error.within(m.text))
        except ModelError as error:
            return Side(node.span, None, ReadError(str(error), node.span, m.text))
        if m.point is None:
            densities = (p for p in found.walk() if isinstance(p, Prob) and len(p.of) == 1)
            m.point = next((p.of[0].value for p in densities if p is found), None)
        return Side(node.span, found)

    def _value(self, place: int, node: s.Node) -> Term:
        m, signs = self.m, self.statement.signs
        earlier = [side.term for side in self.sides if side.term is not None]
        if signs[place : place + 1] == ("~",):
            return self._law(node)
        if "~" in signs[:place] or (earlier and isinstance(earlier[-1], Dist | Law)):
            if dist := distribution(m, node):
                return dist
            if density_head(node) or isinstance(s.bare(node), s.Listing):
                return quantities.law(m, node)
            raise ReadError("a named distribution is needed here", node.span)
        if not earlier and self._is_between_distributions(node):
            return distribution(m, node) or quantities.law(m, node)
        node, conditions = facts.chosen_case(m, node)
        m.scope.assume(*conditions)
        try:
            return m.term(node)
        except VectorFound:
            if earlier or (isinstance(s.inside(node), s.Listing) and len(self.statement.sides) < 2):
                with m.setting(vectors="total"):
                    return m.term(node)
        m.entry = fresh({Sym(one.name) for one in symbols_in(self.statement)}, "j", "k", "i")
        return m.term(node)

    def _law(self, node: s.Node) -> Law:
        return quantities.law(self.m, node)

    def _is_between_distributions(self, node: s.Node) -> bool:
        """Whether every side names a distribution, or the first is θ | y."""
        m, inner = self.m, s.inside(node)
        if isinstance(inner, s.Listing) and "∣" in inner.signs:
            return True
        calls = [call_of(side) for side in self.statement.sides if lone(side) not in m.scope.laws]
        heads = [written(call[0]) if call else None for call in calls]

        plain = all(call and not {"∣", ";"} & set(getattr(call[1], "signs", ())) for call in calls)
        return (
            plain
            and all(
                head and named(m, head) and (head.letter != "Gamma" or head.font) for head in heads
            )
            and "∝" not in self.statement.signs
        )

    def _links(self, relations: tuple[Token, ...]) -> Iterator[Link]:
        m = self.m
        last: Side | None = None
        ops: list[str] = []
        variables: tuple[Sym, ...] | None = None
        for place, side in enumerate(self.sides):
            if place:
                ops.append(
                    "=" if relations[place - 1].text in _EQUALS else relations[place - 1].text
                )
            if side.term is None:
                continue
            if last is not None and last.term is not None:
                sign = relations[place - 1].span
                strong = set(ops) - {"="} or {"="}
                op = strong.pop()
                if strong or op not in {*INEQUALITIES, "=", "≈", "∝", "~"}:
                    self.sides[place] = Side(
                        side.span,
                        side.term,
                        ReadError("this relation cannot be checked", sign, m.text),
                    )
                elif op == "=" and (pair := up_to_constant(m.scope, last.term, side.term)):
                    m.notes.append("the equality is read up to its constant")
                    relation = Relation("∝", *pair, variables or self._varying(*pair))
                    yield Link(relation, last, side, sign, self.number)
                elif op == "∝" or (op == "=" and variables):
                    variables = variables or self._varying(last.term, side.term)
                    yield Link(
                        Relation("∝", last.term, side.term, variables),
                        last,
                        side,
                        sign,
                        self.number,
                    )
                else:
                    op = (
                        "~"
                        if isinstance(last.term, Law) and isinstance(side.term, Dist)
                        else "="
                        if op == "~"
                        else op
                    )
                    yield Link(Relation(op, last.term, side.term), last, side, sign, self.number)
            elif "∝" in ops:
                variables = self._varying(side.term, side.term)
            last, ops = side, []

    def _varying(self, left: Term, right: Term) -> tuple[Sym, ...]:
        """The symbols that a constant of proportionality may not depend on."""
        m, scope = self.m, self.m.scope
        first = next(side.term for side in self.sides if side.term is not None)
        parts = [p for side in (first, right) for p in side.walk() if isinstance(p, Prob | Density)]
        present = scope.reach(left) | scope.reach(right)
        roots = [one.symbol for one in scope.roots() if one.symbol in present]
        options: list[list[Sym]] = []
        if parts and isinstance(parts[0], Density):
            options = [_symbols(parts[0].at), roots]
        elif parts and isinstance(parts[0], Prob):
            own = [one for place in parts[0].of for one in _symbols(place.value)]
            data = {one.symbol for one in scope.data()}
            is_data = any(place.variable.free & data for place in parts[0].of)
            given = [
                one
                for p in parts[0].given
                if p.variable.free & set(roots)
                for one in _symbols(p.value)
            ]
            options = [given, own] if is_data and given else [own]
            options += [roots] if is_data and len(parts[0].of) > 1 else []
            if len(parts) > 1 and not isinstance(first, Prob) and roots:
                options = [roots]
        else:
            values = [
                one
                for one in sorted(present, key=str)
                if one.name in scope.random or scope.twin(one.name)
            ]
            shared = sorted(left.free & right.free or present, key=str)
            usual = [Sym(name) for name in _USUAL_VARIABLES if Sym(name) in shared]
            options = [roots or values] if values else [[one] for one in usual or shared][:3]
            if not values and options:
                m.guesses.append("the variable of ∝ is not stated")
        options = [list(one) for one in dict.fromkeys(map(tuple, options)) if one]
        if not options:
            raise ReadError("nothing varies in this proportionality", self.statement.span)
        notes = [f"∝ read as in {', '.join(map(text, one))}" for one in options[1:]]
        chosen = options[m.choose("proportional", self.statement.span, *notes)]
        return tuple(dict.fromkeys(one for symbol in chosen for one in _underlying(m, symbol)))


def _symbols(value: Term) -> list[Sym]:
    """The symbols that vary with a value. The index of an entry and a vector's length do not."""
    if isinstance(value, t.Idx):
        return _symbols(value.base)
    if isinstance(value, t.Seq):
        return [one for one in _symbols(value.body) if one != value.var]
    if isinstance(value, Sym):
        return [value]
    return [one for child in value.children() for one in _symbols(child)]


def _underlying(m: Meaning, symbol: Sym) -> list[Sym]:
    """The symbol itself, or the random ones that it is defined by."""
    if symbol not in m.scope.definitions:
        return [symbol]
    reached = sorted(m.scope.reach(symbol), key=str)
    return [one for one in reached if one.name in m.scope.random] or [symbol]
