"""Arrays: all their entries but one, their entries in order, and entries at a random index."""

from collections.abc import Mapping, Sequence

from symbayes.model.functions import indicator
from symbayes.model.quantities import Largest, Random
from symbayes.model.substitution import entry, fresh, substitute
from symbayes.model.terms import (
    Add,
    Each,
    Idx,
    Neg,
    Seq,
    Sym,
    Term,
    add,
    equals,
    mul,
    node,
    per_term,
    whole_value,
)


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


def joined(heads: Sequence[Term], tail: Seq) -> Seq:
    """The vector that has some first entries, and then those of another."""
    k = fresh(tail.free.union(*[head.free for head in heads]))
    first = [indicator(equals(k, place)) * head for place, head in enumerate(heads, 1)]
    later = indicator(k > len(heads)) * added_up(entry(tail, k - len(heads)))
    return Seq(Add((*first, later)), k, added_up(tail.size + len(heads)))


def unjoined(vector: Seq) -> list[Term] | None:
    """The first entries of a vector that `joined` made, and then the formula for the others."""
    parts = vector.body.terms if isinstance(vector.body, Add) else ()
    tests = [*(equals(vector.var, n) for n in range(1, len(parts))), vector.var > len(parts) - 1]
    if not parts or [x.children()[:1] for x in parts] != [[indicator(test)] for test in tests]:
        return None
    return [mul(*part.children()[1:]) for part in parts]


def listed_entries(vector: Seq) -> list[Term] | None:
    """The first entries of a vector that `joined` made, then the tail's first and its last."""
    if (parts := unjoined(vector)) is None:
        return None
    *heads, tail = parts
    ends = [substitute(tail, {vector.var: place}) for place in (mul(len(parts)), vector.size)]
    return [*heads, *map(added_up, ends)]


def from_first(body: Term, k: Sym, low: Term, high: Term) -> Seq:
    """The values of a formula for k = low, …, high, as a vector counted from 1."""
    return Seq(added_up(substitute(body, {k: k + low - 1})), k, added_up(high - low + 1))


def added_up(value: Term) -> Term:
    """A size, or the indices in a term, with the whole numbers in each sum added up."""
    if isinstance(value, Add) and not value.has(Idx):
        parts = add(*[added_up(x) for x in value.terms]).children()
        signed = [(-1, x.arg) if isinstance(x, Neg) else (1, x) for x in parts]
        shift = sum(sign * (whole_value(x) or 0) for sign, x in signed)
        rest = [x for x, (_, own) in zip(parts, signed, strict=True) if whole_value(own) is None]
        return add(*rest, *([] if rest and not shift else [shift if shift >= 0 else -mul(-shift)]))
    return value.map(added_up) if value.has(Add) else value


@per_term
def entries_in(value: Term) -> tuple[Idx, ...]:
    """The entries that occur, each with all its indices: θ[d, k], but not the θ[d] within it."""
    found, below = [], value.children()
    if isinstance(value, Idx):
        found, below = [value], [value.root, *value.indices]
    for part in below:
        if part.kind_bits & Idx.bit:
            found += entries_in(part)
    return tuple(found)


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
