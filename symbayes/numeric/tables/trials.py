"""Test a relation in one table after another."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product

from symbayes.errors import CannotEvaluate, TooLarge
from symbayes.model import general as g
from symbayes.model.parts import free_in
from symbayes.model.terms import Idx, Prod, Relation, Sum, Sym, Term, whole_value
from symbayes.numeric.tables.drawing import PLAIN_SEEDS, compares, draw
from symbayes.numeric.tables.table import Number, Table, Values, is_close
from symbayes.numeric.tables.unrolling import Unrolling, counters

_MOST_POINTS = 27


@dataclass(frozen=True)
class Trial:
    """What a `relation`, written out for these `sizes`, comes to in one table.

    For ∝, `left` and `right` are the ratios of the sides at the table's point and at `moved`.
    """

    relation: Relation
    table: Table
    sizes: dict[Sym, int]
    generic: bool
    holds: bool
    left: Number
    right: Number
    moved: Values | None = None


def trials(relation: Relation, space: g.Space, seeds: Iterable[int]) -> Iterator[Trial]:
    """One trial for each seed that gives a table in which both sides have a value."""
    for seed in seeds:
        is_larger = seed >= PLAIN_SEEDS and seed % 2 == 0
        with suppress(CannotEvaluate, TooLarge):
            try:
                trial = _trial(relation, space, seed, 2 + is_larger)
            except TooLarge:
                trial = replace(_trial(relation, space, seed, 2), generic=False)
            yield trial


def _trial(relation: Relation, space: g.Space, seed: int, size: int) -> Trial:
    if any(fact.has(Sum, g.Entries) for fact in space.facts):  # X₃ is among X₁, …, Xₙ.
        size = max([size, *[whole_value(x.index) or 0 for x in relation.find(Idx)]])
    sizes = counters([relation, *space.facts], size)
    unroll = Unrolling(sizes)
    written = Relation(relation.op, unroll(relation.left), unroll(relation.right))
    for fact in space.facts:  # One fact may name entries that another is about.
        unroll.fact(fact)
    limits = free_in(x.high for x in relation.walk() if isinstance(x, Sum | Prod | g.Entries))
    facts = [one for fact in space.facts for one in unroll.instances(fact, limits)]
    random: set[Term] = {entry for entry, root in unroll.entries.items() if root in space.random}
    random |= space.random - set(unroll.entries.values())
    table = draw(written, facts, random, seed)
    left, right = table.value(written.left), table.value(written.right)
    is_generic = seed >= PLAIN_SEEDS and len(facts) == len(space.facts)
    trial = Trial(written, table, sizes, is_generic, True, left, right)
    if relation.op != "∝":
        return replace(trial, holds=compares(relation.op, left, right))
    return _of_ratios(trial, unroll.all_of(relation.variables))


def _of_ratios(trial: Trial, varying: tuple[Term, ...]) -> Trial:
    table, ratio = trial.table, trial.relation.left / trial.relation.right
    owners = {place.value: place.variable for place in g.places_of(trial.relation)}
    if not varying or not all(value in owners for value in varying):
        raise CannotEvaluate("it is not clear what varies in this ∝")
    first = table.value(ratio)
    for cell in islice(product(*[table.values[owners[x]] for x in varying]), _MOST_POINTS):
        moved = dict(zip(varying, cell, strict=True))
        if not is_close(first, other := table.value(ratio, table.point | moved)):
            return replace(trial, holds=False, left=first, right=other, moved=moved)
    return trial
