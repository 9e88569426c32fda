"""What SymPy symbols carry: assumptions such as `positive`, and `sympy.stats` distributions.

An assumption becomes a condition. One that no condition can state is refused, and never dropped.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import sympy

from symbayes.errors import ModelError
from symbayes.model import terms as t
from symbayes.model.parts import root_of
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import Term

# Strongest first: one that follows from those already kept is left out.
_CONDITIONS: dict[str, Callable[[Term], tuple[Term, ...]]] = {
    "zero": lambda x: (x >= 0, x <= 0),
    "even": lambda x: (t.Whole(x), t.Whole(x / 2)),
    "odd": lambda x: (t.Whole(x), t.Whole((x - 1) / 2)),
    "integer": lambda x: (t.Whole(x),),
    "positive": lambda x: (x > 0,),
    "negative": lambda x: (x < 0,),
    "nonnegative": lambda x: (x >= 0,),
    "nonpositive": lambda x: (x <= 0,),
    "nonzero": lambda x: (t.Relation("≠", x, t.ZERO),),
}


def assumed(symbol: Any, value: Term) -> list[Term]:
    """The assumptions of a `Symbol` or an `IndexedBase`, as conditions on `value`."""
    stated = {name: holds for name, holds in symbol.assumptions0.items() if holds is not None}
    try:
        real = sympy.Dummy(**{"real": True, **stated}).assumptions0
    except ValueError:  # The assumptions contradict each other once the symbol is real.
        real = {}
    if not real.get("real"):
        raise ModelError(f"{symbol} is assumed not to be a real number, and symbayes needs one")
    kept: dict[str, bool] = {}
    follows = sympy.Dummy(real=True).assumptions0
    for name in _CONDITIONS:
        if real.get(name) and not follows.get(name):
            kept[name] = True
            follows = sympy.Dummy(real=True, **kept).assumptions0
    if lost := [name for name, holds in stated.items() if follows.get(name) != holds]:
        name = max(lost, key=lambda one: (stated[one], one in ("prime", "irrational"), one))
        raise ModelError(
            f"symbayes cannot use the assumption {name}={stated[name]} on {symbol}; "
            "make the symbol without it"
        )
    return [condition for name in kept for condition in _CONDITIONS[name](value)]


def is_random(origin: Any) -> bool:
    """Whether it is a variable of `sympy.stats`, which is too slow to import for this test."""
    return any(kind.__name__ == "RandomSymbol" for kind in type(origin).__mro__)


def origins(terms: Iterable[Term]) -> list[Any]:
    """The SymPy symbols from which the symbols of these terms were made."""
    symbols = [part for term in terms for part in term.walk() if isinstance(part, t.Sym)]
    return list(dict.fromkeys(s.origin for s in symbols if s.origin is not None))


def conditions_in(term: Term, binders: tuple[t.Binder, ...] = ()) -> Iterator[Term]:
    """What the free symbols of a term assume. A vector's assumptions hold for each entry used."""
    root = root_of(term)
    if isinstance(root, t.Sym) and all(binder.var != root for binder in binders):
        yield from _of_symbol(root.origin, term, binders)
    if isinstance(term, t.Binder):
        yield from conditions_in(term.body, (*binders, term))
        parts = term.children()[2:]
    elif isinstance(term, t.Idx) and isinstance(root, t.Sym):
        parts = list(term.indices)
    else:
        parts = term.children()
    for part in parts:
        yield from conditions_in(part, binders)


def _of_symbol(origin: Any, value: Term, binders: tuple[t.Binder, ...]) -> list[Term]:
    is_vector = isinstance(origin, sympy.IndexedBase)
    if origin is None or is_random(origin) or (is_vector and not isinstance(value, t.Idx)):
        return []
    conditions = assumed(origin, value)
    for binder in reversed(binders):
        conditions = [_for_each(condition, binder, origin) for condition in conditions]
    return conditions


def _for_each(condition: Term, binder: t.Binder, origin: Any) -> Term:
    if binder.var not in condition.free:
        return condition
    if isinstance(binder, t.Seq | t.Each):
        return t.Each(condition, binder.var, binder.size)
    if isinstance(binder, t.Sum | t.Prod) and t.INF not in (*binder.low.walk(), binder.high):
        if binder.low == t.ONE:
            return t.Each(condition, binder.var, binder.high)
        k = fresh(condition.free | binder.free)
        shifted = substitute(condition, {binder.var: k + binder.low - 1})
        return t.Each(shifted, k, binder.high - binder.low + 1)
    raise ModelError(f"the assumptions on {origin} can be used only for finitely many entries")
