"""Sums and products over a range, and how far each reaches."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.quantities import At, Prob
from symbayes.model.substitution import entry
from symbayes.model.supports import Integers, Support, Unstated
from symbayes.model.terms import ONE, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.shapes import Limits, density_head, limits_of
from symbayes.reader.spans import ReadError
from symbayes.reader.terms import marginals
from symbayes.reader.terms.index_sets import IndexSet, index_set, over_set
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.vocabulary import INEQUALITIES
from symbayes.reader.written import INDEX_LETTERS, label, lone, mentions, symbols_in

Items = Sequence[s.Node]


def is_series(node: s.Node) -> bool:
    head = s.core(node)
    return s.is_sign(head, "∑", "∏") or s.is_name(head, "sum", "prod", "Sum", "Product")


def is_integral(node: s.Node) -> bool:
    return s.is_sign(s.core(node), "∫")


def operand(items: Items, place: int, stop: int | None = None) -> s.Node:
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
    if indices := index_set(operator) or _pairs(m, items, place):
        stop = max(_reach(m, items, place, name, is_sum) for name in indices[0])
        return over_set(m, kind, operator, indices, operand(items, place, stop)), stop
    if not limits.understood:
        return _over_counts(m, items, place), len(items)
    name = index_of(items, place, m.bound)
    is_call = (
        isinstance(operator, s.Name) and len(s.listed(s.bare(operand(items, place, place + 2)))) > 1
    )
    if isinstance(operator, s.Script) and (is_call or not name) and not _is_all(m, limits):
        raise ReadError("the index of this range is not stated", operator.span)
    if not name or is_call:
        return _over_vector(m, items, place, kind)
    is_closed = isinstance(operator, s.Name) and isinstance(items[place + 1], s.Fence)
    stop = place + 2 if is_closed else _reach(m, items, place, name, is_sum)
    if is_sum and (found := _over_draws(m, operator, operand(items, place))):
        return found, len(items)
    body = m.under(Sym(name), operand(items, place, stop))
    var = own if (own := m.scope.index_named(name)) in body.free else Sym(name)
    return _over_range(m, kind, operator, var, body), stop


def _pairs(m: Meaning, items: Items, place: int) -> IndexSet | None:
    """Both indices of a sum over i < j or i ≠ j, where nothing else gives the j a meaning."""
    below, above = s.scripts(items[place])
    if above or not isinstance(below, s.Related) or "".join(below.signs) not in INEQUALITIES:
        return None
    names, rest = list(map(lone, below.items)), items[place + 1 :]
    is_free = all(x in INDEX_LETTERS and x not in m.bound for x in names)
    if not is_free or not all(any(mentions(item, x) for item in rest) for x in names):
        return None
    around = m.text[: items[place].span.start] + " " + m.text[items[-1].span.end :]
    is_double = not re.search(rf"(?<![A-Za-z]){names[1]}(?![A-Za-z])|ⱼ", around)
    other = f"the sum over {m.quote(below)} read as {'single' if is_double else 'double'}"
    return (names, [below]) if is_double != bool(m.choose("pairs", None, other)) else None


def _over_draws(m: Meaning, operator: s.Node, inside: s.Node) -> Term | None:
    """The sum over the values of one draw zᵢ, or of the densities at all the draws z."""
    limits, below = limits_of(operator), s.scripts(operator)[0]
    chosen = marginals.draws_named(m, s.left_of(below)) if below and not limits.skip else None
    if below is None or chosen is None:
        return None
    if isinstance(chosen, Sym):
        has_density = any(density_head(s.row(pair)) for pair in pairwise(s.factors(inside)))
        is_whole = has_density and not limits.high
        return marginals.over_all_draws(m, chosen, m.term(inside), below) if is_whole else None
    var, support = Sym(limits.name), marginals.support_of_draw(m, chosen)
    body = marginals.renamed(m.term(inside), chosen, var, below)
    if limits.low and limits.high:
        return t.Sum(body, var, m.scalar(limits.low), m.scalar(limits.high))
    return support.total(body, var) if support and not limits.low and not limits.high else None


def _over_range(
    m: Meaning, kind: type[t.Sum | t.Prod], operator: s.Node, var: Sym, body: Term
) -> Term:
    """The sum or product with the limits that are stated, or that its index implies."""
    limits = limits_of(operator)
    support = None if limits.low else support_of(m, var, body)
    if support is not None and kind is t.Sum and not limits.high and not limits.skip:
        return support.total(body, var)
    low = m.scalar(limits.low) if limits.low else _first_value(m, operator, support)
    high = m.scalar(limits.high) if limits.high else m.scope.range_of(body, var)
    if high is None and not any(var in part.index.free for part in body.find(t.Idx)):
        raise ReadError(f"the range of {var.name} is not stated", operator.span)
    return kind(body, var, low, high or m.size_of(body, var), tuple(map(m.scalar, limits.skip)))


def _first_value(m: Meaning, operator: s.Node, support: Support | None) -> Term:
    """Where a range with no start begins: at the least value of its variable, or at 1 or 0."""
    if isinstance(support, Integers):
        return support.low
    is_stated = limits_of(operator).high is not None
    return t.ZERO if is_stated and m.choose("start", None, "a sum read as starting at 0") else ONE


def _is_all(m: Meaning, limits: Limits) -> bool:
    """Whether limits with no index run over a whole vector, as in ∑₁ⁿ y."""
    is_whole = Sym(lone(limits.high) if limits.high else "") in m.scope.vectors.values()
    return is_whole and (limits.low is None or label(limits.low) == "1")


def _reach(m: Meaning, items: Items, place: int, name: str, is_sum: bool) -> int:
    """Where the body ends. Factors that are free of the index matter only to a product."""
    stop = _furthest(m, items, place, name)
    using = [n for n in range(place + 1, stop) if mentions(items[n], name)]
    if not using:
        return stop
    short = using[-1] + 1
    if short < stop and isinstance(s.core(items[short]), s.Fence) and lone(items[short - 1]):
        short += 1
    to_dot = next((n for n in range(short, stop) if s.is_sign(items[n], "·", "*")), stop)
    if short == stop or is_sum:
        return to_dot if short == to_dot else stop
    rest = [node for item in items[short:to_dot] for node in item.walk()]
    is_closed = isinstance(items[place + 1], s.Fence) and short == place + 2
    is_apart = any(map(is_series, rest)) or s.has_dots(rest)
    usual = short if is_closed or is_apart or stop < len(items) else to_dot
    return m.choose_end(
        "product", items[place].span, usual, [short, to_dot, stop],
        lambda end: f"the product read as ending after {m.quote(items[end - 1])}",
    )  # fmt: skip


def _furthest(m: Meaning, items: Items, place: int, name: str) -> int:
    """A body ends before an operator that takes its index, or after which that does not occur."""
    stop = len(items)
    for later in range(place + 2, len(items)):
        if is_series(items[later]):
            rebinds = index_of(items, later, m.bound) == name
            if rebinds or not any(mentions(item, name) for item in items[later:]):
                stop = later
                break
    while s.is_sign(items[stop - 1], "·", "*", "/"):
        stop -= 1
    return stop


def _over_vector(
    m: Meaning, items: Items, place: int, kind: type[t.Sum | t.Prod]
) -> tuple[Term, int]:
    """∑ y and sum(y), where y is a vector, and SymPy's Sum(body, (k, 1, K))."""
    operand(items, place)
    first = items[place + 1]
    is_raised = isinstance(first, s.Script) and isinstance(first.base, s.Fence) and not first.below
    if isinstance(items[place], s.Name) and is_raised and (power := s.scripts(first)[1]):
        total, _ = _over_vector(m, [items[place], s.core(first)], 0, kind)  # sum(y)^2
        return t.Pow(total, m.scalar(power)), place + 2
    if isinstance(first, s.Fence) and isinstance(first.body, s.Listing):
        body, var, low, high = stated_range(m, first.body)
        return kind(body, var, low, high), place + 2
    stop = place + 2 if isinstance(first, s.Fence) else len(items)
    entries = m.entrywise(operand(items, place, stop))
    return kind(entries.body, entries.var, ONE, entries.size), stop


def inner_product(m: Meaning, items: Items, place: int) -> Term | None:
    """xᵀy or x′y, where x and y are vectors."""
    first = items[place]
    if not isinstance(first, s.Script) or place + 1 == len(items):
        return None
    is_primed = first.primes == 1 and not first.above and not m.scope.knows(lone(first))
    is_primed &= {lone(first.base), lone(items[place + 1])} <= m.scope.vectors.keys()
    if not is_primed and (not s.is_name(first.above, "T") or m.scope.knows("T")):
        return None
    left = first.base if first.below is None else replace(first, above=None, primes=0)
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
    below = s.scripts(operator)[0]
    below = s.listed(below)[-1] if below else None
    if s.relates(below, "=") and s.is_sign(s.core(operator), "∑"):
        match m.scalar(below.items[0]):
            case t.Sum(t.Idx(Sym() as var, index), k, low, size) if (index, low) == (k, ONE):
                body = m.under(var, operand(items, place))
                return t.CountsSum(body, var, size, m.scalar(below.items[1]))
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
        match part:
            case Prob((At(Sym() as owner, value), *_)) if value == var != owner:
                return support_of(m, owner, ONE)
    return None
