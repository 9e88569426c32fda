"""A distribution that is written as a formula in a standard one: μ + σ N(0, 1), or S/χ²ₙ."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from symbayes.model import terms as t
from symbayes.model.family import Dist
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.shapes import head_of, names_with_script
from symbayes.reader.terms.distributions import distribution
from symbayes.reader.terms.meaning import Meaning

_DRAW = Sym("#")


def standardised(m: Meaning, node: s.Node) -> tuple[Dist, Callable[[Term], Term]] | None:
    """The one standard distribution in a formula, and the function that gives its draw back."""
    if _is_standard(s.bare(node)):
        return None
    found: list[s.Node] = []

    def marked(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(marked, part))
        if not isinstance(part, s.Node) or isinstance(part, s.Name | s.Listing | s.Unread):
            return part
        items = s.factors(part)
        for start in (len(items) - 2, len(items) - 1):
            if start >= 0 and _is_standard(tail := s.part_of(items, start)):
                found.append(tail)
                return s.row([*map(marked, items[:start]), s.Name(tail.span, _DRAW.name)])
        return replace(
            part, **{name: marked(x) for name, x in vars(part).items() if name != "span"}
        )

    formula = marked(node)
    if len(found) != 1 or not (dist := distribution(m, found[0])):
        return None
    value = m.under(_DRAW, formula)
    return (dist, lambda x: _undone(value, x)) if _is_simple(value) else None


def _is_standard(node: s.Node) -> bool:
    head = head_of(node)
    if head is None:
        return names_with_script(node)
    return head.letter in ("N", "chi", "t") and (head.letter != "t" or bool(head.parts))


def _is_simple(value: Term) -> bool:
    """Whether the draw is only added to, multiplied, divided or divided by."""
    inner = [part for part in value.children() if _DRAW in part.free]
    is_step = isinstance(value, t.Add | t.Mul | t.Div) and len(inner) == 1
    return value == _DRAW or (is_step and _is_simple(inner[0]))


def _undone(value: Term, result: Term) -> Term:
    """The draw at which the formula has this result."""
    if value == _DRAW:
        return result
    inner = next(part for part in value.children() if _DRAW in part.free)
    rest = [part for part in value.children() if part != inner]
    if isinstance(value, t.Div):
        return _undone(inner, result * value.bottom if inner == value.top else value.top / result)
    return _undone(inner, result - t.add(*rest) if type(value) is t.Add else result / t.mul(*rest))
