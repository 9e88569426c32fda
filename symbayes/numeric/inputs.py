"""The inputs that terms depend on, and the facts that those inputs have to satisfy."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from symbayes.model.arrays import Others
from symbayes.model.indices import index_ranges, sizes
from symbayes.model.model import Model
from symbayes.model.parts import bound_in, free_in
from symbayes.model.plates import Shape, array_shapes, over_plates
from symbayes.model.quantities import QUANTITIES, ArgMin, Prob, Random
from symbayes.model.supports import Unstated
from symbayes.model.terms import (
    ONE,
    Bracket,
    CountsSum,
    Idx,
    Integral,
    Limit,
    Seq,
    SimplexIntegral,
    Sym,
    Term,
    Vec,
    Whole,
)


@dataclass(frozen=True)
class Inputs:
    """`needed` symbols are among `symbols`, which adds those tied to them by the `facts`.

    `vectors` has the length of each, if that is known, and `signed` symbols are locations.
    In a hierarchy of plates, `shapes` has the range of each index of an array.
    """

    needed: tuple[Sym, ...]
    symbols: tuple[Sym, ...]
    facts: tuple[Term, ...]
    vectors: dict[Sym, Term | None]
    indices: dict[Sym, list[Term]]
    lengths: frozenset[Sym]
    signed: frozenset[Sym]
    shapes: dict[Sym, Shape]


def _densities(resolved: Term, model: Model) -> list[Term]:
    """The parts of the model that the quantities in a term use."""
    found: list[Term] = []
    for quantity in (part for part in resolved.walk() if isinstance(part, QUANTITIES)):
        known = {at.variable.name for at in quantity.given if isinstance(at.variable, Random)}
        names = [part.name for part in quantity.walk() if isinstance(part, Random)]
        for variable in model.ancestry(names):
            name = variable.symbol.name
            if name not in known or not known.issuperset(model.parents(name)):
                found.append(over_plates(Seq, variable.dist, variable.plates))
    return list(dict.fromkeys(found))


def parameters_used(resolved: Term, model: Model) -> list[Sym]:
    """The parameters on which the quantities in a term depend, whether or not they name them."""
    if isinstance(resolved, QUANTITIES):
        found = [s for dist in _densities(resolved, model) for s in dist.free_in_order()]
        return [symbol for symbol in found if symbol.name not in model.random]
    found = []
    for child in resolved.children():
        varied = (
            isinstance(resolved, Integral | Limit | Bracket | ArgMin) and child is resolved.body
        )
        bound = resolved.children()[1] if varied else None
        found += [symbol for symbol in parameters_used(child, model) if symbol != bound]
    return found


def dependencies(resolved: Term, model: Model) -> list[Sym]:
    """The symbols whose values are needed to evaluate a term."""
    own = [symbol for symbol in resolved.free_in_order() if not _is_label(symbol, resolved, model)]
    return list(dict.fromkeys([*parameters_used(resolved, model), *own]))


def _is_label(symbol: Sym, resolved: Term, model: Model) -> bool:
    """Whether the symbol only names data whose likelihood does not mention its value."""
    variable = model.random.get(symbol.name)
    if not variable or not isinstance(variable.dist.support, Unstated) or variable.count:
        return False
    family = variable.dist.family
    places = [
        at.value
        for part in resolved.walk()
        if isinstance(part, QUANTITIES)
        for at in (*part.given, *(part.of if isinstance(part, Prob) else ()))
    ]
    uses = sum(part == symbol for part in resolved.walk())
    return family.variable not in family.density.free and uses == places.count(symbol)


def inputs(terms: Iterable[Term], model: Model) -> Inputs:
    resolved = [model.resolve(term) for term in terms]
    formulas = [v.dist.density(v.one_draw) for v in model.random.values() if not v.dist.family.name]
    whole = Vec(tuple(resolved))
    everything = [*resolved, *_densities(whole, model), *model.assumptions]
    lengths, indices, counts = _vectors_in(everything + formulas, model)
    vectors = {**dict.fromkeys(indices), **lengths}
    is_nested = model.is_hierarchical or whole.has(Others)
    shapes = array_shapes(model, everything) if is_nested else {}
    vectors |= {symbol: shape[0].count for symbol, shape in shapes.items()}
    extents = {symbol: over_plates(Seq, ONE, shape) for symbol, shape in shapes.items()}
    counts += extents.values()
    facts = [*model.assumptions, *index_ranges(model, everything)]
    facts += [fact for term in resolved for fact in _implied(term)]

    needed = tuple(dict.fromkeys(s for term in resolved for s in dependencies(term, model)))
    mentions = {fact: dependencies(fact, model) for fact in facts}
    symbols = _tied_to(needed, list(mentions.values()), [vectors, extents])
    kept = tuple(fact for fact, named in mentions.items() if not set(named).isdisjoint(symbols))
    signed = frozenset(s for v in model.random.values() for s in (v.symbol, *v.dist.free))
    sized = free_in(counts) - (_running_indices(counts, model) if shapes else set())
    return Inputs(needed, symbols, kept, vectors, indices, sized, signed, shapes)


def _running_indices(counts: Iterable[Term], model: Model) -> set[Sym]:
    """The indices of plates, and those on which a count depends, such as j in nⱼ."""
    plates = {plate.index for v in model.random.values() for plate in v.plates}
    return plates | free_in(size.index for size in counts if isinstance(size, Idx))


def _vectors_in(
    terms: list[Term], model: Model
) -> tuple[dict[Sym, Term], dict[Sym, list[Term]], list[Term]]:
    """The known length of each vector, the indices that each takes, and all lengths that occur."""
    lengths = {Sym(name): model.resolve(size) for name, size in sizes(model, terms).items()}
    indices: dict[Sym, list[Term]] = {}
    counts = list(lengths.values())
    for part in (part for term in terms for part in term.walk()):
        if isinstance(part, Idx) and isinstance(part.base, Sym):
            indices.setdefault(part.base, []).append(part.index)
        elif isinstance(part, Seq | SimplexIntegral | CountsSum):
            counts.append(part.size)
            if isinstance(part, SimplexIntegral) and part.skip:
                lengths.setdefault(part.var, part.size)
    return lengths, indices, counts


def _tied_to(
    needed: tuple[Sym, ...], groups: list[list[Sym]], tables: list[Mapping[Sym, Term | None]]
) -> tuple[Sym, ...]:
    """The symbols, with all that share a group with one, or occur in a size that a table gives."""
    symbols = dict.fromkeys(needed)
    while True:
        more = [s for group in groups if not symbols.keys().isdisjoint(group) for s in group]
        found = [table.get(symbol) for table in tables for symbol in symbols]
        more += [s for size in found if size is not None for s in size.free_in_order()]
        if symbols.keys() >= set(more):
            return tuple(symbols)
        symbols.update(dict.fromkeys(more))


def _implied(resolved: Term) -> list[Term]:
    """What the notation takes for granted, beyond the ranges of indices."""
    found: list[Term] = []
    bound = bound_in(resolved) - resolved.free
    for part in resolved.walk():
        if isinstance(part, CountsSum):
            found += [Whole(part.total), part.total >= 0]
        elif isinstance(part, Idx) and not isinstance(part.index, Sym):
            vectors = {inner.base for inner in part.index.find(Idx)}
            found += [Whole(x) for x in part.index.free_in_order() if x not in vectors]
        for left_out in getattr(part, "skip", ()):
            last = part.size if isinstance(part, SimplexIntegral) else getattr(part, "high")  # noqa: B009
            found += [Whole(left_out), left_out >= getattr(part, "low", 1), left_out <= last]
            if isinstance(part, SimplexIntegral):
                found += [part.var[left_out] > 0, part.var[left_out] < 1]
    return [fact for fact in found if fact.free and fact.free.isdisjoint(bound)]
