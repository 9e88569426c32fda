"""Symbols, and what stands in the brackets of a probability: variables, values and events."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.quantities import At
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.general.state import Items
from symbayes.reader.spans import ReadError
from symbayes.reader.written import Written, label, written

INDICES = ("i", "j", "k", "l", "ell", "m", "n", "t", "s", "d", "N", "K", "T", "J", "M", "L", "D")
SIZE = Sym("n")
_COUNTERS = frozenset(map(Sym, "ijkt"))
_FIRST_CAPITALS = "ABCDEFGH"


def index(node: s.Node) -> Term | None:
    """A subscript that counts, such as 1, i or t − 1."""
    if isinstance(node, s.Number):
        return t.term(int(node.text)) if node.text.isdigit() and len(node.text) < 6 else None
    if isinstance(node, s.Terms):
        parts = [index(item) for item in node.items]
        signed = [
            t.Neg(x) if sign == "-" else x for sign, x in zip(node.signs, parts, strict=True) if x
        ]
        return t.Add(tuple(signed)) if len(signed) == len(parts) > 1 else None
    head = written(node)
    is_index = head and head.letter in INDICES and not head.parts and head.power is None
    return Sym(head.stem) if head and is_index else None


def symbol(head: Written) -> Term:
    """A name, an entry such as yᵢ, or a run such as y₁:ₙ and y₋ᵢ. A power is left out."""
    root: Term = Sym(head.stem)
    if len(head.parts) == 1 and (run := _run(Sym(head.stem), head.parts[0])):
        return run
    indices = [index(part) for part in head.parts]
    if None in indices:
        if any(index(inner) in _COUNTERS for part in head.parts for inner in part.walk()):
            raise ReadError("this subscript cannot be read", head.parts[0].span)
        return Sym(head.name)
    for one in filter(None, indices):
        root = root[one]
    return root


def _run(root: Sym, part: s.Node) -> Term | None:
    if isinstance(part, s.Listing) and part.signs == (":",):
        low, high = map(index, part.items)
        return g.Entries(root, low, high) if low and high else None
    is_minus = isinstance(part, s.Terms) and part.signs == ("-",)
    is_not = isinstance(part, s.Row) and len(part.items) == 2 and s.is_sign(part.items[0], "¬")
    left_out = index(part.children()[-1]) if is_minus or is_not else None
    return g.Entries(root, t.ONE, SIZE, (left_out,)) if left_out else None


def plain_symbol(node: s.Node) -> Term:
    """A variable or a value. σ² is one name here."""
    head = written(s.bare(node))
    if head and head.is_squared and head.letter in ("sigma", "tau", "s"):
        return Sym(f"{head.name}^2")
    if head is None or head.power is not None or head.letter in ("∅", "Omega"):
        raise ReadError("a variable or an event is needed here", node.span)
    return symbol(head)


def is_lower(term: Term) -> bool:
    return getattr(g.root_of(term), "name", "")[:1].islower()


def halves(body: s.Node) -> tuple[s.Node, s.Node | None]:
    """What stands before the first bar or semicolon, and after it."""
    if isinstance(body, s.Listing):
        for place, sign in enumerate(body.signs, 1):
            if sign in ("∣", ";"):
                return s.sublist(body, 0, place), s.sublist(body, place, len(body.items))
    return body, None


def split(node: s.Node, *signs: str) -> list[s.Node]:
    """The parts of a list between these separators."""
    if not isinstance(node, s.Listing):
        return [node]
    cuts = [0, *[n for n, sign in enumerate(node.signs, 1) if sign in signs], len(node.items)]
    return [s.sublist(node, start, stop) for start, stop in pairwise(cuts)]


def places(node: s.Node | None) -> tuple[At, ...]:
    """The events in a list, all of which happen."""
    found: list[Term | None] = []
    for part in split(node, ",", ";") if node else ():
        one = None if s.is_sign(part, "…") else event(part)
        found += one.events if isinstance(one, g.AllOf) and not one.has(t.Sum) else [one]
    while None in found:
        found = _without_dots(found, found.index(None), node)
    return tuple([x if isinstance(x, At) else At(x, x) for x in found if x is not None])


def _without_dots(found: list[Term | None], place: int, node: s.Node | None) -> list[Term | None]:
    """y₁, y₂, …, yₙ as one run."""
    assert node
    before = [x.value for x in found[:place] if isinstance(x, At) and x.value == x.variable]
    last = found[place + 1] if place + 1 < len(found) else None
    if len(before) == place > 0 and isinstance(last, At) and last.value == last.variable:
        match before[-1], last.value:
            case t.Idx(Sym() as root, low), t.Idx(same, high) if root == same:
                start = place - 1
                while start and (n := t.whole_value(low)) and before[start - 1] == root[n - 1]:
                    start, low = start - 1, t.term(n - 1)
                if not low.free.isdisjoint(high.free) or (not high.free and _falls(low, high)):
                    raise ReadError("it is not clear which way these dots count", node.span)
                run = g.Entries(root, *((high, low) if low.free and not high.free else (low, high)))
                return [*found[:start], At(run, run), *found[place + 2 :]]
    raise ReadError("it is not clear what these dots stand for", node.span)


def _falls(low: Term, high: Term) -> bool:
    return (t.whole_value(low) or 0) > (t.whole_value(high) or 0)


def event(node: s.Node) -> Term:
    if isinstance(node, s.Listing):
        return _combined(node)
    if isinstance(node, s.Related):
        return _comparison(node)
    if isinstance(node, s.Fence) and node.opener in ("(", "[", "\\{", "{"):
        return event(node.body)
    if isinstance(node, s.Row) and s.is_name(s.core(node.items[0]), "union", "intersection"):
        return _run_of_events(node.items[0], event(s.part_of(node.items, 1)))
    if isinstance(node, s.Row):
        return _side_by_side(node.items)
    if isinstance(node, s.Terms) and node.signs == ("", "-"):
        first, second = map(event, node.items)
        if all(map(is_named_event, (first, second))):
            return g.AllOf((first, g.Not(second)))
    if isinstance(node, s.Terms) and node.signs == ("", "+"):
        either = tuple(map(event, node.items))
        if all(map(is_named_event, either)):
            return g.AnyOf(either)
    if inner := _complemented(node):
        return g.Not(event(inner))
    if s.is_name(node, "∅", "Omega"):
        return g.AnyOf(()) if s.is_name(node, "∅") else g.Not(g.AnyOf(()))
    value = plain_symbol(node)
    return At(value, value)


def _run_of_events(operator: s.Node, member: Term) -> Term:
    """⋃ᵢ Aᵢ or ⋂ᵢ Aᵢ, of finitely many events."""
    below, above = s.scripts(operator)
    var = index(s.left_of(below)) if below else Sym("i")
    low = index(below.items[1]) if s.relates(below, "=") else t.ONE
    high = index(above) if above else SIZE
    if not isinstance(var, Sym) or var not in member.free or not low or not high:
        raise ReadError("this range of events cannot be read", operator.span)
    kind = g.AnyOf if s.is_name(s.core(operator), "union") else g.AllOf
    return kind((t.Sum(member, var, low, high),))


def each_of(run: g.Entries, var: Sym) -> t.Sum:
    """The entries as events, for a union or an intersection."""
    return t.Sum(At(run.root[var], run.root[var]), var, run.low, run.high)


def is_named_event(event: Term) -> bool:
    names = [getattr(g.root_of(x), "name", "") for x in g.symbols_of(event)]
    return all(len(name) == 1 and name in _FIRST_CAPITALS for name in names)


def _complemented(node: s.Node) -> s.Node | None:
    """The A in Aᶜ, A′ and Ā. A bar or a prime on X or y is part of its name."""
    if isinstance(node, s.Script) and node.above and label(node.above) in ("c", "C"):
        return replace(node, above=None) if node.below or node.primes else node.base
    inner = _unmarked(node)
    head = written(inner) if inner else None
    is_name = head is not None and (is_lower(Sym(head.letter)) or head.letter in tuple("XYZ"))
    return None if is_name and head and head.font != "rm" else inner


def _unmarked(node: s.Node) -> s.Node | None:
    """The node without its bar or its last prime, if it has one."""
    if isinstance(node, s.Command) and node.name == "bar":
        return node.args[0]
    if not isinstance(node, s.Script):
        return None
    if node.above is None and node.primes:
        return replace(node, primes=node.primes - 1) if node.below or node.primes > 1 else node.base
    if s.is_sign(node.above, "'"):
        return replace(node, above=None) if node.below else node.base
    base = _complemented(node.base)
    return base and replace(node, base=base)


def _side_by_side(items: Items) -> Term:
    """¬A, and AB for an intersection."""
    found: list[Term] = []
    negations = 0
    for item in items:
        if s.is_sign(item, "¬"):
            negations += 1
        if s.is_sign(item, "¬", "·"):
            continue
        one = event(item)
        found.append(g.Not(one) if negations % 2 else one)
        negations = 0
    if negations or (len(found) > 1 and not all(map(is_named_event, found))):
        raise ReadError("this cannot be read as an event", items[0].span.to(items[-1].span))
    return g.AllOf(tuple(found)) if len(found) > 1 else found[0]


def _combined(node: s.Listing) -> Term:
    signs = set(node.signs)
    if signs in ({"∩"}, {"∪"}) and s.has_dots(node.items):
        match places(replace(node, signs=(",",) * len(node.signs))):
            case (At(g.Entries() as run),):
                return (g.AllOf if "∩" in signs else g.AnyOf)((each_of(run, Sym("i")),))
    if "," in signs and signs <= {*",∪∩∖△"}:
        return g.AllOf(tuple(map(event, split(node, ","))))
    if signs == {"∩"} or signs == {"∪"}:
        return (g.AllOf if "∩" in signs else g.AnyOf)(tuple(map(event, node.items)))
    if node.signs == ("△",):
        a, b = map(event, node.items)
        return g.AnyOf((g.AllOf((a, g.Not(b))), g.AllOf((g.Not(a), b))))
    if node.signs == ("∖",):
        return g.AllOf((event(node.items[0]), g.Not(event(node.items[1]))))
    raise ReadError("this event needs brackets, or cannot be read", node.span)


def _operand(node: s.Node) -> Term:
    if isinstance(node, s.Terms) and node.signs == ("-",) and isinstance(node.items[0], s.Number):
        return t.Num(-_number(node.items[0]))
    return t.Num(_number(node)) if isinstance(node, s.Number) else plain_symbol(node)


def _number(node: s.Number) -> Fraction:
    if len(node.text) > 12 or "e" in node.text.lower():
        raise ReadError("this number is too long for a rule of probability", node.span)
    return Fraction(node.text)


def _comparison(node: s.Related) -> Term:
    sides = [_operand(item) for item in node.items]
    if len(sides) == 2 and node.signs[0] in ("=", "≠") and not isinstance(sides[0], t.Num):
        place = At(sides[0], sides[1])
        return place if node.signs[0] == "=" else g.Not(place)
    events: list[Term] = []
    for sign, left, right in zip(node.signs, sides, sides[1:], strict=False):
        if sign not in ("<", ">", "≤", "≥"):
            raise ReadError("this event cannot be read", node.span)
        less = t.Relation("<", left, right) if sign in ("<", "≥") else t.Relation("<", right, left)
        events.append(less if sign in ("<", ">") else g.Not(less))
    return g.AllOf(tuple(events)) if len(events) > 1 else events[0]
