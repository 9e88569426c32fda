"""What the use of vectors implies: how long each is, and the range of each free index."""

from collections.abc import Iterable
from dataclasses import replace

from symbayes.model.model import Model, summed_lengths
from symbayes.model.quantities import Random, Stat
from symbayes.model.substitution import vector
from symbayes.model.terms import (
    INF,
    ONE,
    Binder,
    Idx,
    Num,
    Prod,
    Sum,
    Sym,
    Term,
    Vec,
    Whole,
    term,
)


def sizes(model: Model, resolved: Iterable[Term] = ()) -> dict[str, Term]:
    """The length of each vector, by name: as declared, or else as first summed over."""
    return summed_lengths(resolved) | model.lengths


def index_ranges(model: Model, resolved: Iterable[Term]) -> tuple[Term, ...]:
    """That each free index, such as j in θⱼ, is whole and within its vector.

    The symbolic limits of a finite sum or product are whole too, and leave it empty at worst.
    """
    resolved = tuple(resolved)
    known: dict[str, Term] | None = None
    facts: list[Term] = []
    stack = [(whole, frozenset[Sym]()) for whole in reversed(resolved)]
    while stack:
        part, bound = stack.pop()
        if not part.has(Idx, Sum, Prod):
            continue
        if isinstance(part, Idx) and part.index.free.isdisjoint(bound) and _is_value(part.index):
            if isinstance(part.base, Idx):
                size = _inner_size(model, part.base)
            elif not (size := _size(part.base, model.lengths)):
                known = sizes(model, resolved) if known is None else known
                size = _size(part.base, known)
            if part.index.free:
                facts += [Whole(part.index), part.index >= ONE]
            if size and (size.free or part.index.free) and _is_outside(size, part, bound):
                facts.append(part.index <= size)
        if isinstance(part, Sum | Prod) and part.high != INF:
            limits = part.high.free | part.low.free
            if limits and limits.isdisjoint(bound):
                facts += [Whole(part.high), Whole(part.low), part.high >= part.low - 1]
        inner = bound | {part.var} if isinstance(part, Binder) else bound
        stack.extend((child, inner) for child in reversed(part.children()))
    return tuple(dict.fromkeys(facts))


def has_open_index(target: Term) -> bool:
    """Whether an entry is picked by a free symbol, as θⱼ is."""
    return any(isinstance(p, Idx) and p.index.free & target.free for p in target.walk())


def by_entries(model: Model) -> Model:
    """For α = (α₁, α₂, α₃), the same model with α as the unknown, so that αⱼ is an entry of it."""
    taken = {known.symbol for known in model.definitions} | {v.symbol for v in model.variables}
    for definition in model.definitions:
        name, listed = definition.symbol, definition.value
        items = listed.items if isinstance(listed, Vec) else ()
        entries = {x: name[n] for n, x in enumerate(items, 1) if isinstance(x, Sym)}
        if items and len(entries) == len(items) and taken.isdisjoint(entries):
            whole: dict[Term, Term] = {listed: vector(name, term(len(items)))}
            variables = [
                replace(v, dist=replace(v.dist, args=tuple(whole.get(a, a) for a in v.dist.args)))
                for v in model.variables
            ]
            others = tuple(other for other in model.definitions if other != definition)
            return replace(model, variables=tuple(variables), definitions=others).defining(entries)
    return model


def _is_value(index: Term) -> bool:
    """Whether an index is a plain symbol or numeral. One such as n + 1 may lie past the data."""
    return isinstance(index, Sym | Num)


def _inner_size(model: Model, row: Idx) -> Term | None:
    """The length of one row of a random array, such as nⱼ for y[j]."""
    variable = model.declared.get(row.root.name) if isinstance(row.root, Sym | Random) else None
    return variable and variable.size_at(*row.indices)


def _is_outside(size: Term, picked: Idx, bound: frozenset[Sym]) -> bool:
    """Whether the length of a row does not depend on an index that a sum runs over."""
    return size.free.isdisjoint(bound & picked.base.free)


def _size(vector: Term, known: dict[str, Term]) -> Term | None:
    if isinstance(vector, Vec):
        return term(len(vector.items))
    if isinstance(vector, Stat):
        return _size(vector.args[0], known)
    return known.get(vector.name) if isinstance(vector, Sym | Random) else None
