"""Sums, products, integrals, limits and derivatives, and how far each reaches."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.quantities import At, Prob, Stat, at
from symbayes.model.substitution import entry
from symbayes.model.supports import Integers, Simplex, Support, Unstated
from symbayes.model.terms import ONE, Sym, Term
from symbayes.reader import customs
from symbayes.reader import syntax as s
from symbayes.reader.meaning import Meaning, VectorFound
from symbayes.reader.shapes import limits_of
from symbayes.reader.spans import ReadError
from symbayes.reader.symbols import vector_named
from symbayes.reader.written import INDEX_LETTERS, label, lone, mentions, symbols_in, written

Items = Sequence[s.Node]


def is_series(node: s.Node) -> bool:
    head = s.core(node)
    return s.is_sign(head, "∑", "∏") or s.is_name(head, "sum", "prod", "Sum", "Product")


def is_integral(node: s.Node) -> bool:
    return s.is_sign(s.core(node), "∫")


def _rest(items: Items, place: int, stop: int | None = None) -> s.Node:
    body = items[place + 1 : stop]
    if not body or s.is_sign(body[0], "/", "*"):
        raise ReadError("nothing follows this operator", items[place].span)
    return s.part_of(items, place + 1 + s.is_sign(body[0], "·"), stop)


def index_of(items: Items, place: int, bound: Sequence[str]) -> str:
    """The index of a sum: as stated, or else the first free one in what follows."""
    if name := limits_of(items[place]).name:
        return name
    low = [label(p) for node in items[place + 1 :] for one in symbols_in(node) for p in one.parts]
    return next((letter for letter in low if letter in INDEX_LETTERS and letter not in bound), "")


def series(m: Meaning, items: Items, place: int) -> tuple[Term, int]:
    operator = items[place]
    limits = limits_of(operator)
    is_sum = label(s.core(operator)) in ("∑", "sum", "Sum")
    kind = t.Sum if is_sum else t.Prod
    if not limits.understood:
        return _over_counts(m, items, place), len(items)
    name = index_of(items, place, m.bound)
    if not name:
        return _over_vector(m, items, place, kind)
    stop = _reach(m, items, place, name, is_sum)
    var = Sym(name)
    body = m.under(var, _rest(items, place, stop))
    support = None if limits.low else support_of(m, var, body)
    if support is not None and is_sum and not limits.high and not limits.skip:
        return support.total(body, var), stop
    low = m.scalar(limits.low) if limits.low else ONE
    if limits.high:
        high = m.scalar(limits.high)
    elif any(isinstance(part, t.Idx) and var in part.index.free for part in body.walk()):
        high = m.size_of(body, var)
    else:
        raise ReadError(f"the range of {name} is not stated", operator.span)
    return kind(body, var, low, high, tuple([m.scalar(node) for node in limits.skip])), stop


def _reach(m: Meaning, items: Items, place: int, name: str, is_sum: bool) -> int:
    """Where the body ends. Factors that are free of the index matter only to a product."""
    stop = len(items)
    for later in range(place + 2, len(items)):
        if is_series(items[later]):
            rebinds = index_of(items, later, m.bound) == name
            if rebinds or not any(mentions(item, name) for item in items[later:]):
                stop = later
                break
    while s.is_sign(items[stop - 1], "·", "*", "/"):
        stop -= 1
    using = [n for n in range(place + 1, stop) if mentions(items[n], name)]
    if not using:
        return stop
    short = using[-1] + 1
    if short < stop and isinstance(s.core(items[short]), s.Fence) and written(items[short - 1]):
        short += 0 if isinstance(items[short - 1], s.Script) and items[short - 1].above else 1  # type: ignore[attr-defined]
    dots = (n for n in range(short, stop) if s.is_sign(items[n], "·", "*"))
    to_dot = next(dots, stop)
    if short == stop or is_sum:
        return to_dot if short == to_dot else stop
    rest = [node for item in items[short:to_dot] for node in item.walk()]
    is_closed = isinstance(items[place + 1], s.Fence) and short == place + 2
    is_apart = any(is_series(node) or s.is_sign(node, "…") for node in rest)
    usual = short if is_closed or is_apart or stop < len(items) else to_dot
    others = [end for end in dict.fromkeys([short, to_dot, stop]) if end != usual]
    notes = [f"the product read as ending after {m.quote(items[end - 1])}" for end in others]
    return [usual, *others][m.choose("product", items[place].span, *notes)]


def _over_vector(
    m: Meaning, items: Items, place: int, kind: type[t.Sum | t.Prod]
) -> tuple[Term, int]:
    """∑ y and sum(y), where y is a vector, and SymPy's Sum(body, (k, 1, K))."""
    _rest(items, place)
    first = items[place + 1]
    if isinstance(first, s.Fence) and isinstance(first.body, s.Listing):
        body, var, low, high = stated_range(m, first.body)
        return kind(body, var, low, high), place + 2
    stop = place + 2 if isinstance(first, s.Fence) else len(items)
    entries = m.entrywise(_rest(items, place, stop))
    return kind(entries.body, entries.var, ONE, entries.size), stop


def inner_product(m: Meaning, items: Items, place: int) -> Term | None:
    """xᵀy, where x and y are vectors."""
    first = items[place]
    if not isinstance(first, s.Script) or not s.is_name(first.above, "T") or m.scope.knows("T"):
        return None
    if place + 1 == len(items):
        return None
    left = first.base if first.below is None else replace(first, above=None)
    one, other = m.entrywise(left), m.entrywise(items[place + 1])
    return t.Sum(one.body * entry(other, one.var), one.var, ONE, one.size)


def stated_range(m: Meaning, arguments: s.Listing) -> tuple[Term, Sym, Term, Term]:
    """From "body, (x, low, high)" or "body, x, low, high"."""
    body, *rest = arguments.items
    limits = s.listed(s.bare(rest[0])) if len(rest) == 1 else rest
    if len(limits) != 3 or not lone(limits[0]):
        raise ReadError("a variable and its two limits are needed here", arguments.span)
    var = Sym(lone(limits[0]))
    return m.under(var, body), var, m.scalar(limits[1]), m.scalar(limits[2])


def _over_counts(m: Meaning, items: Items, place: int) -> Term:
    operator = items[place]
    below = operator.below if isinstance(operator, s.Script) else None
    below = s.listed(below)[-1] if below else None
    if isinstance(below, s.Chain) and below.signs == ("=",) and s.is_sign(s.core(operator), "∑"):
        parts = m.scalar(below.items[0])
        if isinstance(parts, t.Sum) and isinstance(count := parts.body, t.Idx):
            if isinstance(var := count.base, Sym) and (count.index, parts.low) == (parts.var, ONE):
                body = m.under(var, _rest(items, place))
                return t.CountsSum(body, var, parts.high, m.scalar(below.items[1]))
    raise ReadError("this range cannot be read", operator.span)


def support_of(m: Meaning, var: Sym, body: Term) -> Support | None:
    """The values of a variable of summation or integration that has no limits."""
    for name in (var.name, m.scope.twin(var.name)):
        if (variable := m.scope.variables.get(name or "")) and variable.count is None:
            support = variable.dist.support
            return None if isinstance(support, Unstated) else support
    for part in body.walk():
        if isinstance(part, Density) and var in part.at.free and not part.at.has(t.Add, t.Mul):
            return part.dist.support
        if isinstance(part, Prob) and (place := part.of[0]).value == var != place.variable:
            if isinstance(place.variable, Sym):
                return support_of(m, place.variable, ONE)
    return None


def differential_at(items: Items, place: int) -> bool:
    return s.is_name(items[place], "d") and place + 1 < len(items) and bool(lone(items[place + 1]))


def _differential(items: Items, place: int) -> int | None:
    """Where the differential of the integral at `place` stands."""
    inner = 0
    for later in range(place + 1, len(items)):
        inner += is_integral(items[later])
        if differential_at(items, later):
            if not inner:
                return later
            inner -= 1
    return None


def lacks_differential(items: Items) -> int | None:
    """The first integral in a row that is not closed there."""
    places = (place for place, item in enumerate(items) if is_integral(item))
    return next((place for place in places if _differential(items, place) is None), None)


def integral(m: Meaning, items: Items, place: int) -> tuple[Term, int]:
    if whole := _over_all_entries(m, items, place):
        return whole, len(items)
    operator, found = items[place], _differential(items, place)
    one = s.Number(operator.span, "1")
    if found is None:
        last = items[-1]
        top = s.factors(last.args[0]) if isinstance(last, s.Command) and last.name == "frac" else ()
        if (
            len(top) < 2
            or not differential_at(top, len(top) - 2)
            or not isinstance(last, s.Command)
        ):
            raise ReadError("this integral has no differential, such as dx", operator.span)
        ratio = replace(last, args=(s.row(top[:-2] or [one]), last.args[1]))
        return integral(m, [*items[:-1], ratio, *top[-2:]], place)[0], len(items)
    stop = found + 2
    if found == place + 1 and stop < len(items):
        inside, stop = _rest(items, found + 1), len(items)
    elif found == place + 1:
        inside = one
    else:
        inside = _rest(items, place, found - s.is_sign(items[found - 1], "·", "*"))
    return _integrated(m, operator, items[found + 1], inside), stop


def _over_all_entries(m: Meaning, items: Items, place: int) -> Term | None:
    """∫ ⋯ ∫ … dθ₁ ⋯ dθ_K, with no limits, is over the simplex."""
    if len(items) < place + 7 or not s.is_sign(items[-3], "…") or not s.is_name(items[-2], "d"):
        return None
    signs = (n for n in range(place, len(items)) if not s.is_sign(s.core(items[n]), "∫", "…"))
    start = next(signs)
    stop = next(n for n in range(start, len(items)) if s.is_name(items[n], "d"))
    last = written(items[-1])
    if not last or not (name := vector_named(m.scope, last.stem)) or stop == start:
        return None
    if any(isinstance(sign, s.Script) and sign.above for sign in items[place:start]):
        raise ReadError("the limits of these integrals cannot be read", items[place].span)
    return _over_simplex(m, Sym(name), (), s.part_of(items, start, stop), items[-1])


def _integrated(m: Meaning, operator: s.Node, variable: s.Node, inside: s.Node) -> Term:
    low, high = (operator.below, operator.above) if isinstance(operator, s.Script) else (None, None)
    shown = written(variable)
    assert shown is not None
    if vector := vector_named(m.scope, shown.stem if shown.parts else shown.name):
        if not shown.parts or label(shown.parts[0]).startswith("-"):
            return _over_simplex(m, Sym(vector), shown.parts, inside, variable)
        if vector not in m.scope.spelt_out:
            return _over_entry(m, operator, variable, inside)
    var = Sym(m.scope.aliases.get(shown.name, shown.name))
    body, m.integrated = m.under(var, inside), var
    if isinstance(low, s.Chain) and low.signs == ("=",):
        low = low.items[1]
    if isinstance(low, s.Fence) and high is None and len(ends := s.listed(low.body)) == 2:
        low, high = ends
    if low is not None and high is not None:
        return t.Integral(body, var, m.scalar(low), m.scalar(high))
    if isinstance(low, s.Name) and (low.text, low.font) == ("R", "bb"):
        return t.Integral(body, var, t.NEG_INF, t.INF)
    support = support_of(m, var, body)
    if support is None or high is not None or (low is not None and not written(low)):
        raise ReadError("the limits of this integral are not stated", operator.span)
    if isinstance(support, Integers):
        m.notes.append(f"the integral over {m.quote(variable)} is a sum")
    return support.total(body, var)


def _over_simplex(
    m: Meaning, var: Sym, parts: Sequence[s.Node], inside: s.Node, node: s.Node
) -> Term:
    body = m.under(var, inside)
    support = support_of(m, var, body)
    if not isinstance(support, Simplex) and var.name in m.scope.random:
        raise ReadError("only a vector on the simplex can be integrated over", node.span)
    held = [part.items[0] if isinstance(part, s.Terms) else part for part in parts]
    stated = (p.high for p in body.walk() if isinstance(p, t.Prod) and var in p.body.free)
    size = support.size if isinstance(support, Simplex) else next(stated, m.scope.entries(var).size)
    return t.SimplexIntegral(body, var, size, tuple([m.scalar(part) for part in held]))


def _over_entry(m: Meaning, operator: s.Node, variable: s.Node, inside: s.Node) -> Term:
    """An integral in θⱼ, which gets a name of its own. No other entry may be in the integrand."""
    chosen, body = m.scalar(variable), m.term(inside)
    var = Sym(lone(variable))

    def renamed(part: Term) -> Term:
        if isinstance(part, t.SimplexIntegral) and isinstance(joint := part.body, Prob):
            if joint.of == at(part.var) and [part.var[j] for j in part.skip] == [chosen]:
                return Prob((At(chosen, var),), joint.given)
        if isinstance(part, Prob):
            places = [replace(one, value=renamed(one.value)) for one in (*part.of, *part.given)]
            return Prob(tuple(places[: len(part.of)]), tuple(places[len(part.of) :]))
        if isinstance(chosen, t.Idx) and part == chosen.base:
            raise ReadError("an integral over one entry cannot hold the others", variable.span)
        return var if part == chosen else part if isinstance(part, Stat) else part.map(renamed)

    if isinstance(operator, s.Script) and operator.below and operator.above:
        return t.Integral(renamed(body), var, m.scalar(operator.below), m.scalar(operator.above))
    if isinstance(chosen, t.Idx) and isinstance(base := chosen.base, Sym):
        if isinstance(support_of(m, base, ONE), Simplex):
            return t.Integral(renamed(body), var, t.ZERO, ONE)
    raise ReadError("the limits of this integral are not stated", operator.span)


def limit(m: Meaning, items: Items, place: int) -> tuple[Term, int]:
    operator = items[place]
    below = operator.below if isinstance(operator, s.Script) else None
    if not isinstance(below, s.Chain) or below.signs != ("→",) or not lone(below.items[0]):
        raise ReadError("a limit needs its variable, as in lim_{n → ∞}", operator.span)
    var, to = Sym(lone(below.items[0])), below.items[1]
    if isinstance(to, s.Script) and s.is_sign(to.above, "+", "-"):
        to = to.base
    return t.Limit(m.under(var, _rest(items, place)), var, m.scalar(to)), len(items)


def evaluated(m: Meaning, inside: s.Node, limits: s.Script) -> Term:
    """[body] from one limit to another, or at one value."""
    low, high = limits.below, limits.above
    assert low is not None
    if isinstance(low, s.Chain) and low.signs == ("=",) and lone(low.items[0]):
        var, low = Sym(lone(low.items[0])), low.items[1]
    else:
        ends = {one.name for end in (low, high) if end for one in symbols_in(end)}
        names = [p.name for p in m.term(inside).walk() if isinstance(p, Sym) and p.name not in ends]
        usual = [
            name for name in names if name in m.scope.random or name in ["x", "t", "u", "theta"]
        ]
        usual = [m.integrated.name] if m.integrated and m.integrated.name in names else usual
        if len(set(names)) != 1 and len(set(usual)) != 1:
            raise ReadError("name the variable in the lower limit, as in x=0", limits.span)
        var = Sym((usual or names)[0])
    body = m.under(var, inside)
    if high is None:
        return t.Limit(body, var, m.scalar(low))
    high = high.items[1] if isinstance(high, s.Chain) else high
    return t.Bracket(body, var, m.scalar(low), m.scalar(high))


def _is_d(node: s.Node) -> bool:
    return s.is_name(s.core(node), "d") or s.is_sign(s.core(node), "∂")


def derivative(m: Meaning, items: Items, place: int) -> tuple[Term, int] | None:
    """d/dx and df/dx, as a fraction or with a slash."""
    item, stop = items[place], place + 1
    if isinstance(item, s.Command) and item.name == "frac":
        top, bottom = s.factors(item.args[0]), s.factors(item.args[1])
    elif _is_d(item) and (
        slash := next(
            (n for n in range(place, min(place + 4, len(items) - 2)) if s.is_sign(items[n], "/")), 0
        )
    ):
        top, bottom, stop = tuple(items[place:slash]), tuple(items[slash + 1 :][:2]), slash + 3
    else:
        return None
    if len(bottom) % 2 or not all(map(_is_d, (top[0], *bottom[::2]))):
        return None
    if s.is_name(s.core(top[0]), "d") and m.scope.knows("d") and not s.core(top[0]).font:  # type: ignore[attr-defined]
        return None
    variables = [_differentiated(m, node) for node in bottom[1::2]]
    body_node = s.row(top[1:]) if top[1:] else _rest(items, stop - 1)
    name = lone(body_node)
    if own := m.scope.functions.get((name, 1)):
        body = customs.applied(m, own, [variables[0][0]], body_node)
    elif name and not m.scope.knows(getattr(m.whole(body_node), "name", name)) and all(Sym(name) != var for var, _ in variables):
        raise ReadError(f"{m.quote(body_node)} is not defined", body_node.span)
    else:
        body = m.term(body_node)
    for var, order in reversed(variables):
        body = _in(m, body, var, order, item)
    return body, stop if top[1:] else len(items)


def _in(m: Meaning, body: Term, var: Term, order: int, node: s.Node) -> Term:
    """The derivative, by the chain rule if its variable is defined from another."""
    if not isinstance(var, Sym) or var not in m.scope.definitions or var.name in m.bound:
        return t.Deriv(body, var, order)
    sources = [one for one in m.scope.reach(var) if one.name in m.scope.random]
    if len(sources) != 1:
        raise ReadError("this derivative is in a symbol that has a value", node.span)
    for _ in range(order):
        body = t.Deriv(body, sources[0]) / t.Deriv(var, sources[0])
    return body


def _differentiated(m: Meaning, node: s.Node) -> tuple[Term, int]:
    try:
        found = m.term(s.bare(node))
    except VectorFound:
        found = ONE
    order: int | None = 1
    if isinstance(found, t.Pow):
        found, order = found.base, t.whole_value(found.exponent)
    if not isinstance(found, Sym | t.Idx) or order is None or not 0 < order <= 20:
        raise ReadError("a derivative is taken in one symbol", node.span)
    return found, order
