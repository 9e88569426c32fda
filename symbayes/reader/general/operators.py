"""Sums and products over an index, and sums and integrals over the values of a variable."""

from collections.abc import Iterator

from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.quantities import At, Prob, Stat
from symbayes.model.substitution import substitute
from symbayes.model.terms import Sym, Term
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.reader.general.events import INDICES, SIZE, index, plain_symbol
from symbayes.reader.general.state import Items, State, bracket_of
from symbayes.reader.spans import ReadError
from symbayes.reader.written import label, lone, mentions, written

_WHOLE_SETS = ("Theta", "Omega", "R", "S", "X", "Y", "Z", "Lambda", "Phi")
_INDICES = (*INDICES, "iprime", "jprime", "kprime")
_SIZES = ("n", "N", "K", "M", "m", "J", "k", "∞")


def is_differential(items: Items, place: int) -> bool:
    return (
        s.is_name(items[place], "d") and place + 1 < len(items) and bool(written(items[place + 1]))
    )


def _is_whole_set(node: s.Node) -> bool:
    head = written(node)
    return (
        head is not None and not head.parts and (head.font == "cal" or head.letter in _WHOLE_SETS)
    )


def total(body: Term, value: Term, node: s.Node, integral: bool = False) -> Term:
    """The sum over a value, of the variable that the body has take it."""
    owners = {place.variable for place in g.places_of(body) if place.value == value}
    owners = owners - {value} or owners
    if len(owners) > 1:
        raise ReadError(f"it is not clear which variable {text(value)} is a value of", node.span)
    return g.Total(body, At(next(iter(owners), value), value), integral)


def integral(m: State, items: Items, place: int, stop: int) -> tuple[Term, int]:
    operator, start = items[place], place + 1
    low, high = s.scripts(operator)
    values: list[Term] = []
    while start < stop and is_differential(items, start):
        values, start = [*values, plain_symbol(items[start + 1])], start + 2
    with m.setting(integrals=m.integrals + (not values)):
        body, end = m.product(items, start, stop)
    most = 1 + s.is_sign(s.core(operator), "∬") if m.integrals else stop
    while start == place + 1 and len(values) < most and end < stop and is_differential(items, end):
        values, end = [*values, plain_symbol(items[end + 1])], end + 2
    if not values and low and not high and not _is_whole_set(low):
        values = [plain_symbol(low)]
    if not values:
        raise ReadError("this integral has no differential, such as dx", operator.span)
    _check_limits(m, operator, values[0])
    for value in values:
        body = total(body, value, operator, integral=True)
    return body, end


def _check_limits(m: State, operator: s.Node, value: Term) -> None:
    low, high = s.scripts(operator)
    if s.relates(low, "∈"):
        low = low.items[1]
    ends = tuple([label(end).removeprefix("+") for end in (low, high) if end])
    if ends in (("0", "1"), ("0", "∞")):
        m.provisos.append(f"{text(value)} lies between {ends[0]} and {ends[1]}")
    elif low and not high and (_is_whole_set(low) or plain_symbol(low) == value):
        return
    elif ends not in ((), ("-∞", "∞")):
        raise ReadError("only an integral over all values is read with no model", operator.span)


def series(m: State, items: Items, place: int, stop: int) -> tuple[Term, int]:
    operator = items[place]
    below, above = s.scripts(operator)
    below = below or _implied_index(m, operator, items[place + 1 : stop])
    ranges = list(_ranges(m, below, above))
    names = [getattr(value, "name", "") for value, *_ in ranges]
    is_sum = s.is_sign(s.core(operator), "∑")
    with m.setting(indices=(*m.indices, *names)):
        reach = stop if is_sum else _reach(items, place, stop, names)
        body, end = m.product(items, place + 1, reach)
    for value, low, high, skip in reversed(ranges):
        if is_sum and not skip and (found := _over_values(m, body, value, low, high, operator)):
            body = found
            continue
        ends = [index(x) if isinstance(x, s.Node) else x for x in (low or t.ONE, high or SIZE)]
        if (
            not isinstance(value, Sym)
            or value.name not in _INDICES
            or ends[0] is None
            or ends[1] is None
        ):
            raise ReadError("this range cannot be read", operator.span)
        body = (t.Sum if is_sum else t.Prod)(body, value, ends[0], ends[1], skip)
    return body, end


def _implied_index(m: State, operator: s.Node, body: Items) -> s.Node:
    """The one of i, j and k that a sum with nothing under it can be over."""
    letters = [x for x in "ijk" if any(mentions(item, x) for item in body)]
    if len(free := [x for x in letters if x not in m.indices]) != 1:
        raise ReadError("it is not clear what this is over", operator.span)
    return s.Name(operator.span, free[0])


def with_dots(kind: type[t.Sum | t.Prod], parts: list[Term | None], node: s.Node) -> Term:
    """X₁ + X₂ + ⋯ + Xₙ as a sum, or a product likewise, with any other parts beside it."""
    place, var = parts.index(None), Sym("i")
    before, (last, *after) = parts[:place], parts[place + 1 :] or [None]
    sizes = {x.index for x in last.find(t.Idx)} if last else set()
    size = sizes.pop() if len(sizes) == 1 else None
    if last and isinstance(size, Sym) and var not in last.free and None not in after:
        for count in (3, 2, 1):
            firsts = [substitute(last, {size: t.term(n + 1)}) for n in range(count)]
            if before[-count:] == firsts:
                run = kind(substitute(last, {size: var}), var, t.ONE, size)
                whole = filter(None, [*before[:-count], run, *after])
                return t.add(*whole) if kind is t.Sum else t.mul(*whole)
    raise ReadError("it is not clear what these dots stand for", node.span)


End = s.Node | Term | None


def _ranges(
    m: State, below: s.Node, above: s.Node | None
) -> Iterator[tuple[Term, End, End, tuple[Term, ...]]]:
    """Each name under a ∑, outermost first, with its two ends and the values that it skips."""
    parts = list(s.listed(below))
    skip: tuple[Term, ...] = ()
    if len(parts) == 2 and all(isinstance(x, s.Related) for x in parts):
        first, last = (x.children() for x in parts)
        if s.signs_of(parts[1]) == ("≠",) and first[0] == last[0]:
            parts, skip = parts[:1], (plain_symbol(last[1]),)
    shared = parts[-1].children()[1] if s.signs_of(parts[-1]) == ("=",) else None
    for part in parts:
        if not isinstance(part, s.Related):
            yield plain_symbol(part), shared, above, ()
        elif part.signs == ("=",):
            yield plain_symbol(part.items[0]), part.items[1], above, skip
        elif part.signs == ("∈",) and _is_whole_set(part.items[1]):
            yield plain_symbol(part.items[0]), None, None, ()
        elif part.signs == ("≤", "<", "≤"):
            i, j = map(plain_symbol, part.items[1:3])
            yield i, part.items[0], part.items[3], ()
            yield j, i + 1, part.items[3], ()
        elif part.signs in (("≠",), ("<",), (">",)):
            yield from _pairs(m, part, above)
        else:
            raise ReadError("this range cannot be read", part.span)


def _pairs(
    m: State, part: s.Related, above: s.Node | None
) -> Iterator[tuple[Term, End, End, tuple[Term, ...]]]:
    """i ≠ j and i < j are over both indices, unless one is bound, or is free in the claim."""
    sign, (first, second) = part.signs[0], part.items
    sides = [side for one in m.statements for side in getattr(one, "sides", ())]
    plain = [x for x in sides if not any(s.is_sign(node, "∑", "∏") for node in x.walk())]
    is_known = [
        lone(x) in m.indices or any(mentions(y, lone(x)) for y in plain) for x in part.items
    ]
    if not is_known[1]:
        first, second, sign = second, first, {"<": ">", ">": "<"}.get(sign, sign)
    inner, outer = plain_symbol(first), plain_symbol(second)
    if not any(is_known):
        yield outer, None, above, ()
    if sign == "≠":
        yield inner, None, above, (outer,)
    else:
        yield (inner, outer + 1, above, ()) if sign == ">" else (inner, None, outer - 1, ())


def _reach(items: Items, place: int, stop: int, names: list[str]) -> int:
    """A product ends with the last factor that has its index, or where another takes that index."""
    for later in range(place + 2, stop):
        below = s.scripts(items[later])[0] if s.is_sign(s.core(items[later]), "∏") else None
        if below and lone(s.left_of(below)) in names:
            stop = later
            break
    using = [n for n in range(place + 1, stop) if any(mentions(items[n], x) for x in names)]
    if not using:
        raise ReadError("nothing in this product has its index", items[place].span)
    end = using[-1] + 1
    if any(s.is_sign(s.core(item), "∫") for item in items[place:end]):
        return stop
    return end + (end < stop and bool(written(items[end - 1])) and bool(bracket_of(items[end])))


def _over_values(
    m: State, body: Term, value: Term, low: End, high: End, node: s.Node
) -> Term | None:
    """∑ₓ p(x), ∑ₖ P(Z = k) and ∑ᵢ p(xᵢ), as opposed to a sum over several variables."""
    is_value = any(place.value == value for place in g.places_of(body))
    numbered = {x for x in _outcomes(body) if isinstance(x.value, t.Idx) and x.value.index == value}
    if any(map(_is_long_union, m.nodes)):
        numbered = set()  # Events that are united are no values of one variable.
    arguments = {label(x).lower() for _, inside in m.calls for x in s.listed(inside)}
    name = getattr(value, "name", "")
    is_value |= name not in _INDICES and name.lower() in arguments and not (low or high)
    if not is_value and not numbered:
        return None
    ends = [label(x) if isinstance(x, s.Node) else x for x in (low, high)]
    if ends[0] not in (None, "0", "1", "-∞") or ends[1] not in {None, *_SIZES} - {*m.indices}:
        raise ReadError("only a sum over all values is read with no model", node.span)
    if is_value:
        if high and ends[0] != "-∞":
            m.provisos.append(f"the sum is over all values of {text(value)}")
        return total(body, value, node)
    limits = [index(x) if isinstance(x, s.Node) else x for x in (low, high)]
    roots = {g.root_of(x.value) for x in numbered}
    for subject, stated in m.stated.ranges.items():
        is_other = any(x and x != end for x, end in zip(limits, stated, strict=True))
        if is_other and (subject in roots or text(subject) in _INDICES):
            m.stated.unclear = "a sum is not over the range that is given"
    return _over_numbered(m, body, value, numbered, node)


def _is_long_union(node: s.Node) -> bool:
    return s.is_name(node, "union") or ("∪" in s.signs_of(node) and s.has_dots(s.listed(node)))


def _over_numbered(m: State, body: Term, index: Term, places: set[At], node: s.Node) -> Term:
    """∑ᵢ p(xᵢ), where the xᵢ are the values of one variable."""
    place = places.pop()
    others = {x.value for x in places} | {x for x in g.symbols_of(body) if index in x.free}
    if others - {place.value} or not isinstance(root := g.root_of(place.value), Sym):
        raise ReadError("it is not clear which variable this sum is over", node.span)
    m.listed.add(root)
    if isinstance(body, g.Under) and body.density.of == (place,) and not body.density.given:
        m.guesses.append(f"the sum may be over only some values of {text(root)}")
    return g.Total(body, place)


def _outcomes(term: Term) -> Iterator[At]:
    """What the probabilities in a term are of, outside any logarithm or mean."""
    if isinstance(term, Prob):
        yield from g.places_of(t.Vec(term.of))
    elif isinstance(term, g.Total):
        yield from (x for x in _outcomes(term.body) if x.value != term.place.value)
    elif not isinstance(term, t.Call | Stat):
        for child in term.children():
            yield from _outcomes(child)
