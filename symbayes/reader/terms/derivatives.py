"""Derivatives, written as a fraction, with a slash or with a prime."""

from collections.abc import Callable

from symbayes.model import terms as t
from symbayes.model.parts import root_of
from symbayes.model.quantities import QUANTITIES
from symbayes.model.substitution import fresh
from symbayes.model.terms import ONE, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
from symbayes.reader.terms import conventional_symbols
from symbayes.reader.terms.meaning import Meaning, VectorFound
from symbayes.reader.terms.operators import Items, operand
from symbayes.reader.written import lone


def _is_d(node: s.Node) -> bool:
    return s.is_name(s.core(node), "d") or s.is_sign(s.core(node), "∂")


def _slash_after(items: Items, place: int) -> int:
    """Where the slash of df/dx stands, or 0."""
    near = range(place, min(place + 4, len(items) - 2))
    return next((n for n in near if s.is_sign(items[n], "/")), 0)


def derivative(m: Meaning, items: Items, place: int) -> tuple[Term, int] | None:
    """d/dx and df/dx, as a fraction or with a slash."""
    item, stop = items[place], place + 1
    if isinstance(item, s.Command) and item.name == "frac":
        top, bottom = s.factors(item.args[0]), s.factors(item.args[1])
    elif _is_d(item) and (slash := _slash_after(items, place)):
        top, bottom, stop = tuple(items[place:slash]), tuple(items[slash + 1 :][:2]), slash + 3
    else:
        return None
    if len(bottom) % 2 or not all(map(_is_d, (top[0], *bottom[::2]))):
        return None
    if s.core(top[0]) == s.Name(item.span, "d") and m.scope.knows("d"):
        return None
    variables = [_differentiated(m, node) for node in bottom[1::2]]
    _check_order(top[0], bottom[::2], sum(order for _, order in variables))
    body_node = s.row(top[1:]) if top[1:] else operand(items, stop - 1)
    name = lone(body_node)
    if own := m.scope.functions.get((name, 1)):
        body = conventional_symbols.applied(m, own, [variables[0][0]], body_node)
    elif (
        name
        and not m.scope.knows(getattr(m.whole(body_node), "name", name))
        and all(Sym(name) != var for var, _ in variables)
    ):
        raise ReadError(f"{m.quote(body_node)} is not defined", body_node.span)
    else:
        body = m.term(body_node)
    for var, order in reversed(variables):
        body = _in(m, body, var, order, item)
    return body, stop if top[1:] else len(items)


def _check_order(top: s.Node, bottom: Items, order: int) -> None:
    """The power on the upper d repeats the order, and a lower d has no script."""
    expected = s.Script(top.span, s.core(top), above=s.Number(top.span, str(order)))
    is_same = top == expected or (order == 1 and top is s.core(top))
    if not is_same or any(sign is not s.core(sign) for sign in bottom):
        raise ReadError("the orders above and below in this derivative differ", top.span)


def derivative_at(m: Meaning, function: Callable[[Term], Term], at: Term, order: int) -> Term:
    """f′(a). The a stays fixed wherever else it occurs, as in the parameters of a density."""
    scope = m.scope
    whole = function(at)
    var = fresh(whole.free | set(map(Sym, scope.names())), "t", "u", "s")
    if isinstance(at, Sym | t.Idx) and at not in scope.definitions:
        own = root_of(at)
        is_value = isinstance(own, Sym) and own.name in scope.random and whole.has(*QUANTITIES)
        is_parameter = whole.has(*QUANTITIES) and own in scope.parameters()
        if is_value or not (is_parameter or own in function(var).free):
            return t.Deriv(whole, at, order)
    return t.Limit(t.Deriv(function(var), var, order), var, at)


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
        order, found = t.whole_value(found.exponent), found.base
    if not isinstance(found, Sym | t.Idx) or order is None or not 0 < order <= 20:
        raise ReadError("a derivative is taken in one symbol", node.span)
    return found, order
