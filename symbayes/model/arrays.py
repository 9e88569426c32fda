"""Arrays: all their entries but one, their entries in order, and entries at a random index."""

from collections.abc import Iterator, Mapping

from symbayes.model.quantities import Largest, Random
from symbayes.model.substitution import entry, fresh
from symbayes.model.terms import Each, Idx, Sym, Term, node


@node
class Others(Term):
    """Every entry of an array but the one at `indices`, as z₋ᵢ is. It stands after a bar."""

    base: Term
    indices: tuple[Term, ...]


@node
class Ordered(Term):
    """The entry of a vector that has this `rank`, counted from the smallest."""

    base: Term
    rank: Term


def ordered_draws(resolved: Term) -> dict[Term, Ordered]:
    """The order statistics of random draws in a term, each as written and by its rank."""
    found: dict[Term, Ordered] = {}
    for part in resolved.walk() if resolved.has(Ordered, Largest) else ():
        if isinstance(part, Ordered) and isinstance(part.base, Random):
            found[part] = part
        elif isinstance(part, Largest) and isinstance(draws := split_entry(part.body)[0], Random):
            found[part] = Ordered(draws, part.size)
    return found


def split_entry(value: Term) -> tuple[Term, tuple[Term, ...]]:
    """The array and the indices of an entry. Any other term has no indices."""
    return (value.root, value.indices) if isinstance(value, Idx) else (value, ())


def entry_at(array: Term, indices: tuple[Term, ...]) -> Term:
    for index in indices:
        array = entry(array, index)
    return array


def entries_in(value: Term) -> Iterator[Idx]:
    """The entries that occur, each with all its indices: θ[d, k], but not the θ[d] within it."""
    if isinstance(value, Idx):
        yield value
        for part in (value.root, *value.indices):
            yield from entries_in(part)
    elif value.has(Idx):
        for child in value.children():
            yield from entries_in(child)


def at_every_index(fact: Term, categories: Mapping[Sym, Term]) -> Term:
    """A fact about the entry at a random index, such as σ_z > 0, as one about every entry.

    `categories` gives the number of values of each variable that can be an index.
    """
    if categories.keys().isdisjoint(fact.free):
        return fact
    for picked in entries_in(fact):
        for index in picked.indices:
            chooser = split_entry(index)[0]
            if isinstance(chooser, Sym) and chooser in categories:
                size = categories[chooser]
                k = fresh(fact.free | size.free | {p for p in fact.walk() if isinstance(p, Sym)})
                return at_every_index(Each(_put(fact, index, k), k, size), categories)
    return fact


def _put(fact: Term, old: Term, new: Sym) -> Term:
    """The fact with an index replaced, and without the plates that it no longer uses."""
    if fact == old:
        return new
    fact = fact.map(lambda child: _put(child, old, new))
    return fact.body if isinstance(fact, Each) and fact.var not in fact.body.free else fact
