"""Simultaneous substitution that never captures a bound variable, and the entries of vectors."""

from collections.abc import Collection, Mapping
from functools import partial
from itertools import count
from operator import attrgetter
from typing import TypeVar

from symbayes.errors import ModelError
from symbayes.model.node_methods import shared
from symbayes.model.parts import free_in, root_of
from symbayes.model.terms import (
    ZERO,
    Binder,
    Deriv,
    Each,
    Idx,
    Seq,
    SimplexIntegral,
    Sym,
    Term,
    Vec,
    symbol_named,
    term,
    whole_value,
)

INDEX_NAMES = ("k", "l", "i", "m", "r", "s")
_UNNAMED = Sym("")
_FREE = attrgetter("free")
_Binder = TypeVar("_Binder", bound=Binder)


def fresh(taken: Collection[Sym], *preferred: str) -> Sym:
    """The first of the preferred names that is not taken, or else the first of them numbered."""
    names = preferred or INDEX_NAMES
    for name in names:
        if (symbol := symbol_named(name)) not in taken:
            return symbol
    numbered = (Sym(f"{names[0]}_{number}") for number in count(1))
    return next(symbol for symbol in numbered if symbol not in taken)


def substitute(target: Term, values: Mapping[Sym, Term]) -> Term:
    """Put `values` in place of free symbols, all at once. A vector's entries are looked up."""
    if len(values) > len(target.free):  # so that many small terms do not each read them all
        values = {symbol: values[symbol] for symbol in target.free if symbol in values}
    return _put(frozenset(values), values, target) if values else target


def _put(symbols: frozenset[Sym], values: Mapping[Sym, Term], target: Term) -> Term:
    if symbols.isdisjoint(target.free):
        return target
    if isinstance(target, Sym):
        return values[target]
    if type(target) is Idx:
        return entry(_put(symbols, values, target.base), _put(symbols, values, target.index))
    if isinstance(target, Binder):
        return _under_binder(target, values)
    if type(target) is Deriv:
        _keep_variable(root_of(target.var), target, values)
    return target.map(partial(_put, symbols, values))


def write_out(target: Term, meanings: Mapping[Sym, Term]) -> Term:
    """Replace abbreviations by what they stand for, even where that mentions a bound variable.

    With L = θʸ, the author of ∫ L dθ or dL/dθ means L to vary with θ.
    """
    if not meanings or target.free.isdisjoint(meanings):
        return target
    if isinstance(target, Sym):
        return meanings[target]
    if isinstance(target, Idx):
        return entry(write_out(target.base, meanings), write_out(target.index, meanings))
    if isinstance(target, (Seq, Each)):
        return substitute(target, meanings)
    if isinstance(target, Deriv):
        variable = {s: meanings[s] for s in target.var.free if s in meanings}
        _keep_variable(root_of(target.var), target, variable)
    if isinstance(target, Binder):
        inner = {symbol: value for symbol, value in meanings.items() if symbol != target.var}
        ranged = target.over(ZERO, _UNNAMED).map(lambda child: write_out(child, meanings))
        return ranged.over(write_out(target.body, inner), target.var)
    return target.map(lambda child: write_out(child, meanings))


def replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    """Put values in place of whole subterms, where their symbols are free."""
    if term in values:
        return values[term]
    if not any(map(term.free.issuperset, map(_FREE, values))):
        return term
    if isinstance(term, Binder) and any(
        term.var in part.free for item in values.items() for part in item
    ):
        term = rebound(term, fresh(free_in([term.body, *values, *values.values()])))
    return term.map(lambda child: replaced(child, values))


def rebound(binder: _Binder, var: Sym) -> _Binder:
    """The same sum, integral or their like in another variable, which must not occur in it."""
    return binder.over(body_at(binder, var), var)


def _keep_variable(variable: Term, target: Term, values: Mapping[Sym, Term]) -> None:
    """Refuse to disturb a variable that is both operated on and free, as x is in df/dx."""
    active = [symbol for symbol in values if symbol in target.free]
    renamed = values.get(variable, variable) if isinstance(variable, Sym) else variable
    moved = renamed != variable and (not isinstance(renamed, Sym) or renamed in target.free)
    if moved or any(renamed in values[s].free for s in active if s != variable):
        raise ModelError("a variable of differentiation or integration cannot be given a value")


def _under_binder(binder: Binder, values: Mapping[Sym, Term]) -> Term:
    if isinstance(binder, SimplexIntegral) and binder.skip:
        _keep_variable(binder.var, binder, values)
        return binder.map(lambda child: substitute(child, values))
    var, ranged, limits = binder.var, binder, binder.children()[2:]
    inner, incoming = {}, set[Sym]()
    for symbol in binder.body.free - var.free:
        if (value := values.get(symbol)) is not None:
            inner[symbol] = value
            incoming |= value.free
    if not free_in(limits).isdisjoint(values):
        ranged = binder.over(ZERO, _UNNAMED).map(partial(_put, frozenset(values), values))
        limits = ranged.children()[2:]
    # A sum over k up to k would be legal, but not legible.
    for limit in limits:
        incoming |= limit.free
    if var in incoming:
        names = INDEX_NAMES if var.name in ("j", *INDEX_NAMES) else (var.name, "u", "v", "t")
        var = inner[binder.var] = fresh(incoming | binder.body.free, *names)
    body = substitute(binder.body, inner)
    if isinstance(binder, Seq) and isinstance(body, Idx):
        written = body.base
        plain = isinstance(written, Vec) and body.index == var and var not in written.free
        if plain and whole_value(limits[0]) == len(written.children()):
            return written
    return ranged.over(body, var)


def entry(vector: Term, index: Term) -> Term:
    """The entry of a vector, written as plainly as the vector allows."""
    if isinstance(vector, Seq):
        return vector.body if index is vector.var else body_at(vector, index)
    if isinstance(vector, Vec) and (place := whole_value(index)) is not None:
        if not 1 <= place <= len(vector.items):
            raise ModelError(f"a vector of {len(vector.items)} entries has no entry {place}")
        return vector.items[place - 1]
    return Idx(vector, index)


@shared
def body_at(binder: Binder, value: Term) -> Term:
    """The body of a sum, a vector or their like, at one value of its variable."""
    return substitute(binder.body, {binder.var: value})


def vector(base: Term, size: Term, *, brief: bool = False) -> Seq:
    """The vector (base₁, …, base_size)."""
    index = fresh(base.free | size.free)
    return Seq(entry(base, index), index, size, brief)


def length(value: Term) -> Term:
    """The number of entries of a `Seq` or `Vec`."""
    if isinstance(value, Seq):
        return value.size
    if isinstance(value, Vec):
        return term(len(value.items))
    raise ModelError("a vector is needed here, such as (1, 2, 3)")
