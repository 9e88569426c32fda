"""What the use of vectors implies: how long each is, and the range of each free index."""

from collections.abc import Iterable
from dataclasses import replace

from symbayes.model.arrays import Ordered, Others
from symbayes.model.constrained import Constrained
from symbayes.model.model import Model, summed_lengths
from symbayes.model.quantities import ArgMin, Random, Stat
from symbayes.model.substitution import vector
from symbayes.model.terms import (
    INF,
    NEG_INF,
    NO_SYMBOLS,
    ONE,
    ZERO,
    Add,
    Binder,
    Idx,
    Neg,
    Num,
    Prod,
    Sum,
    Sym,
    Term,
    Vec,
    Whole,
    bits_of,
    per_term,
    term,
)

_Parts = dict[tuple[Term, frozenset[Sym]], None]
_RANGED = bits_of(Idx, Sum, Prod, Others, Ordered)


def sizes(model: Model, resolved: Iterable[Term] = ()) -> dict[str, Term]:
    """The length of each vector, by name: as declared, or else as first summed over."""
    return summed_lengths(resolved) | model.lengths


def index_ranges(model: Model, resolved: Iterable[Term]) -> tuple[Term, ...]:
    """What values must satisfy for the terms to have a meaning: see `unsaid_ranges`.

    Here even a parameter of the model is whole, if a sum runs up to it.
    """
    resolved = tuple(resolved)
    wholes = [fact for fact in sum_conditions(resolved) if isinstance(fact, Whole)]
    return tuple(dict.fromkeys((*unsaid_ranges(model, resolved), *wholes)))


def unsaid_ranges(model: Model, resolved: Iterable[Term], *, sums: bool = True) -> tuple[Term, ...]:
    """What goes without saying: each free index, such as j in θⱼ, is whole and within its vector.

    The limits of finite `sums` and products are whole, and an upper one such as n or n − 1 is
    about a count, unless the model gives those symbols another meaning. A sum may still be empty.
    """
    resolved, facts = tuple(resolved), []
    for part, bound in _with_bound(resolved):
        if isinstance(part, Idx):
            facts += _entry_range(model, resolved, part, bound)
        elif isinstance(part, Others):
            facts += unsaid_ranges(model, [part.base[part.indices]])
        elif isinstance(part, Ordered):
            facts += _entry_range(model, resolved, Idx(part.base, part.rank), bound)
        elif sums and isinstance(part, Sum | Prod):
            facts += _counted_limits(model, part, bound)
    return tuple(dict.fromkeys(facts))


def sum_conditions(resolved: Iterable[Term]) -> tuple[Term, ...]:
    """That each finite sum or product has whole limits, and so high − low + 1 terms."""
    facts: list[Term] = []
    for part, bound in _with_bound(resolved):
        if isinstance(part, Sum | Prod) and (limits := _open_limits(part, bound)):
            facts += map(Whole, limits)
            if part.high != INF and part.low != NEG_INF:
                facts.append(part.high >= part.low - 1)
    return tuple(dict.fromkeys(facts))


def _with_bound(terms: Iterable[Term]) -> _Parts:
    """Each entry, sum and product in the terms, with those of its symbols that are bound there.

    A sum or product is there as its range, unless that is of numerals.
    """
    found: _Parts = {}
    for whole in terms:
        if whole.kind_bits & _RANGED:
            found |= _ranged_parts(whole)
    return found


@per_term
def _ranged_parts(whole: Term) -> _Parts:
    found: _Parts = {}
    if isinstance(whole, (Sum, Prod)):
        if whole.low.free or whole.high.free:
            found[whole.over(ZERO), NO_SYMBOLS] = None
    elif whole.bit & _RANGED:
        found[whole, NO_SYMBOLS] = None
    below = _with_bound(whole.children())
    if not isinstance(whole, Binder):
        return found | below if found else below
    for part, bound in below:
        if not (type(part) is Idx and part.index == whole.var):  # That has the binder's range.
            found[part, bound | (whole.var.free & part.free)] = None
    return found


def _entry_range(
    model: Model, resolved: tuple[Term, ...], picked: Idx, bound: frozenset[Sym]
) -> list[Term]:
    index = picked.index
    if not _is_value(index) or index in bound:
        return []
    if isinstance(picked.base, Idx):
        size = _inner_size(model, picked.base)
    else:
        size = _size(picked.base, model.lengths) or _size(picked.base, sizes(model, resolved))
    facts: list[Term] = [Whole(index), index >= ONE] if index.free else []
    if size and (size.free or index.free) and _is_outside(size, picked, bound):
        facts.append(index <= size)
    return facts


def _open_limits(ranged: Sum | Prod, bound: frozenset[Sym]) -> list[Term]:
    """The limits that have free symbols, unless the range depends on an enclosing index."""
    limits = [limit for limit in (ranged.high, ranged.low) if limit.free]
    return limits if all(limit.free.isdisjoint(bound) for limit in limits) else []


def _counted_limits(model: Model, ranged: Sum | Prod, bound: frozenset[Sym]) -> list[Term]:
    limits = _open_limits(ranged, bound)
    if not limits:
        return []
    taken = NO_SYMBOLS.union(*[v.dist.free | {v.symbol} for v in model.random.values()])
    facts: list[Term] = [Whole(limit) for limit in limits if limit.free.isdisjoint(taken)]
    first, *rest = ranged.high.terms if isinstance(ranged.high, Add) else (ranged.high,)
    counts = isinstance(first, Sym | Idx) and not any(part.free for part in rest)
    if (
        counts
        and Whole(ranged.high) in facts
        and not any(_may_be_negative(first, c) for c in model.conditions)
    ):
        facts.append(first >= ZERO)
    return facts


def _may_be_negative(count: Term, condition: Term) -> bool:
    """Whether a condition on a count alone suggests as much, as n ∈ ℤ and n > −3 do."""
    if condition.free != count.free:
        return False
    return condition == Whole(count) or condition.has(Neg) or ZERO in condition.children()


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
    variable = model.random.get(row.root.name) if isinstance(row.root, Sym | Random) else None
    return variable.size_at(*row.indices) if variable else None


def _is_outside(size: Term, picked: Idx, bound: frozenset[Sym]) -> bool:
    """Whether the length of a row does not depend on an index that a sum runs over."""
    return size.free.isdisjoint(bound & picked.base.free)


def _size(vector: Term, known: dict[str, Term]) -> Term | None:
    if isinstance(vector, Vec):
        return term(len(vector.items))
    if isinstance(vector, Constrained):
        return vector.size
    if isinstance(vector, ArgMin):
        return _size(vector.var, known)
    if isinstance(vector, Stat):
        return _size(vector.args[0], known)
    return known.get(vector.name) if isinstance(vector, Sym | Random) else None
