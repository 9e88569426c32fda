"""Events about the variables: the inequalities in P(a < X < b)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from symbayes.model import terms as t
from symbayes.model.quantities import QUANTITIES, At, event
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.conditioning import conditions, one_draw, subject, valued
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.vocabulary import INEQUALITIES
from symbayes.reader.written import lone, names_in

MAX_ALTERNATIVES = 32


def as_value(m: Meaning, value: Term) -> Term:
    """The value θ in an event about the variable θ, under a name that prints the same."""
    if not isinstance(value, Sym) or value.name not in m.scope.random:
        return value
    return m.scope.observed.setdefault(value, Sym(f"{value.name}_"))


def split_events(nodes: Sequence[s.Node]) -> tuple[list[s.Node], list[s.Node]]:
    """The items that give values, and those that are events such as X > s."""
    halves: tuple[list[s.Node], list[s.Node]] = [], []
    for node in nodes:
        inner = s.inside(node)
        is_event = isinstance(inner, s.Related) and bool(set(inner.signs) & {*INEQUALITIES, "∈"})
        halves[is_event].append(inner if is_event else node)
    return halves


def given_data(m: Meaning, nodes: Sequence[s.Node], named: Sequence[Term] = ()) -> tuple[At, ...]:
    """What follows a bar: values, and events such as y > c."""
    values, events = split_events(nodes)
    return (*conditions(m, values, named), *map(event, inequalities(m, events)))


def is_apart(m: Meaning, events: Sequence[s.Node], asked: Sequence[s.Node]) -> bool:
    """Whether the events are data: about other variables than those that are asked about."""
    known, wanted = ({name for node in side for name in names_in(node)} for side in (events, asked))
    return (known & wanted).isdisjoint(m.scope.random) and not m.scope.random.isdisjoint(wanted)


def other_events(m: Meaning, body: s.Node) -> Iterator[str]:
    """What else P(A; B), P(X > 2 / X > 1) and P(0 < X, Y < 1) may say."""
    items, unknown = s.listed(body), {one.symbol.name for one in m.scope.roots() if m.scope.data()}

    def is_random(node: s.Node) -> bool:
        return any(m.scope.is_random(Sym(name)) for name in names_in(node))

    for sign, one, other in zip(s.signs_of(body), items, items[1:], strict=False):
        if (
            sign == ";"
            and s.signs_of(other)
            and is_random(other)
            and lone(s.left_of(other)) not in unknown
        ):
            yield "the semicolon may mean “and”"
        ends = [*one.children(), *other.children()]
        is_chain = (
            len(signs := {*s.signs_of(one), *s.signs_of(other)}) == 1 and signs <= INEQUALITIES
        )
        if sign == "," and is_chain and [*map(is_random, ends)] == [False, True, True, False]:
            yield f"both bounds of {m.quote(one, other)} may be meant for both variables"
    for first, middle, last in (
        x.items for x in items if type(x) is s.Related and len(x.items) == 3
    ):
        if any(s.is_sign(x, "/") for x in s.factors(middle)) and any(map(is_random, (first, last))):
            yield "the slash may be a bar"


def alternatives(m: Meaning, nodes: Sequence[s.Node]) -> list[tuple[t.Relation, ...]]:
    """Disjoint lists of inequalities that make up an event, which may have X ≠ 0 or X ∈ {0, 1}."""
    choices = [_options(m, s.inside(node)) for node in nodes]
    if math.prod(map(len, choices)) > MAX_ALTERNATIVES:
        raise ReadError(f"an event may have {MAX_ALTERNATIVES} cases", nodes[0].span)
    return [inequalities(m, chosen) for chosen in product(*choices)]


def _options(m: Meaning, node: s.Node) -> list[s.Node]:
    if not isinstance(node, s.Related) or len(node.items) != 2:
        return [node]
    left, right = node.items
    if node.signs == ("≠",):
        return [replace(node, signs=(op,)) for op in "<>"]
    if node.signs == ("∈",) and isinstance(right, s.Fence) and right.opener == "\\{":
        members = s.listed(right.body)
        if all(isinstance(one, s.Number) for one in members):
            distinct = {getattr(m.term(one), "value", one): one for one in members}.values()
            return [replace(node, items=(one, left, one), signs=("≤", "≤")) for one in distinct]
    return [node]


def inequalities(m: Meaning, nodes: Sequence[s.Node]) -> tuple[t.Relation, ...]:
    found = [relation for node in nodes for relation in _relations(m, s.inside(node))]
    for relation in found:
        if not m.scope.is_random(relation):
            raise ReadError("this event is about no random variable of the model", nodes[0].span)
        for variable, value in ((relation.left, relation.right), (relation.right, relation.left)):
            # x is a value of X, but the t of X > t may lie outside the support.
            is_new = isinstance(value, Sym) and not m.scope.knows(name := value.name)
            if is_new and m.scope.twin(name) and m.is_claim and not variable.has(*QUANTITIES):
                valued(m, variable, value)
    return tuple(found)


def _relations(m: Meaning, node: s.Node) -> list[t.Relation]:
    if s.relates(node, "∈"):
        return interval(m, subject(m, node.items[0]), node.items[1])
    if not isinstance(node, s.Related) or not set(node.signs) <= INEQUALITIES - {"≠"}:
        raise ReadError("an event is read as inequalities, such as a < X < b", node.span)
    sides = [m.whole(item) for item in node.items]
    if not any(map(m.scope.is_random, sides)):
        sides = [subject(m, item) for item in node.items]
    sides = [one_draw(m, side) or side for side in sides]
    twice = [place for place, side in enumerate(sides) if sides.count(side) > 1]
    names = [lone(node.items[place]) for place in twice]
    is_value = str.isupper if _capital_is_value(m, names) else str.islower
    for place, name in zip(twice, names, strict=True):
        if is_value(name[:1]):
            sides[place] = as_value(m, sides[place])
    return list(map(t.Relation, node.signs, sides, sides[1:]))


def _capital_is_value(m: Meaning, names: Sequence[str]) -> bool:
    """In P(t < T), with a distribution for t, T is a bound. In P(T > t) it is the variable."""
    if len(names) != 2 or names[0] not in m.scope.random or not names[0][0].islower():
        return False
    return not m.choose("letter", None, f"{names[1]} read as the variable {names[0]}")


def interval(m: Meaning, value: Term, node: s.Node) -> list[t.Relation]:
    """That the value is in [a, b] or (a, b)."""
    if not isinstance(node, s.Fence) or node.opener not in "([" or len(s.listed(node.body)) != 2:
        raise ReadError("this set cannot be read", node.span)
    low, high = (m.scalar(end) for end in s.listed(node.body))
    above = t.Relation("≥" if node.opener == "[" else ">", value, low)
    below = t.Relation("≤" if node.closer == "]" else "<", value, high)
    return [above] * (low != t.NEG_INF) + [below] * (high != t.INF)
