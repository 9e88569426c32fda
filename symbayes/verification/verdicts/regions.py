"""Where a relation is tested: first where its author means it, and then further and further out."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from symbayes.kernel.algebra import holds
from symbayes.model.indices import index_ranges
from symbayes.model.model import Model
from symbayes.model.supports import Interval
from symbayes.model.terms import INF, NEG_INF, ZERO, Num, Sym, Term, Whole, equals
from symbayes.numeric import Kind
from symbayes.printing.names import parse
from symbayes.reader.givens.formulas import stated_support
from symbayes.verification.verdicts import domains
from symbayes.verification.verdicts.trial import Trial

Meaning = Literal["refutes", "needs", "doubt"]
_MOST_SCALARS = 12
_LONGEST_VECTOR, _LARGEST_COUNT = Fraction(40), Fraction(5000)
_LOCATIONS = frozenset({"x", "y", "z", "mu"})


@dataclass(frozen=True)
class Region:
    """Where `count` points of one kind are drawn, and what a failure there means.

    It "refutes" the claim, or shows that the claim "needs" the conditions in `otherwise`, or only
    casts "doubt", because authors often leave those conditions unsaid. A region that is not
    `essential` is left if it takes too long. One for a `branch` of the formula has to be reached.
    """

    conditions: tuple[Term, ...]
    kind: Kind
    count: int
    failure: Meaning = "refutes"
    otherwise: tuple[Term, ...] = ()
    essential: bool = False
    branch: Term | None = None


def usual_region(trial: Trial) -> tuple[Term, ...]:
    """The conditions that an author has in mind, less those that cannot be met."""
    return _layers(trial)[-1]


def _layers(trial: Trial) -> list[tuple[Term, ...]]:
    """Ever narrower conditions, each of which adds one thing that is taken for granted."""
    resolved, model = trial.model.resolve(trial.relation), trial.model
    additions = (
        (*trial.needed, *domains.in_support(resolved, model), *domains.scales(resolved, model)),
        domains.distinct_indices(resolved),
        (*domains.not_degenerate(resolved, model), *domains.counts(resolved, model)),
        domains.real_valued(resolved, model),
    )
    everything = tuple([condition for addition in additions for condition in addition])
    possible = not everything or trial.is_possible(everything)
    layers: list[tuple[Term, ...]] = [()]
    for addition in additions:
        kept = layers[-1]
        for condition in addition:
            if possible or trial.is_possible((*kept, condition)):
                kept += (condition,)
        layers.append(kept)
    return layers[1:]


def regions(trial: Trial) -> Iterator[Region]:
    """Twice as many points are drawn if both sides are closed forms, which cost little."""
    needed, distinct, counted, usual = _layers(trial)
    many = 2 if trial.cheap else 1
    yield Region(usual, "small", 2 * many, essential=True)
    yield Region(usual, "generic", 3 * many, essential=True)
    first = next(trial.points(usual, "small", 1), {})
    if not first:
        return
    scalars = [symbol for symbol, x in first.items() if isinstance(x, Fraction)][:_MOST_SCALARS]
    yield Region(usual, "small", 6 * many)
    yield Region(usual, "extreme", 2 * many)
    has_vectors = any(isinstance(x, tuple) for x in first.values()) or not trial.cheap
    yield from _far_out(trial, usual, scalars, _LONGEST_VECTOR if has_vectors else _LARGEST_COUNT)
    yield from _near_ends(trial, usual, scalars)
    for branch in domains.branches(trial.reduced, trial.model):
        # The signs of single letters come next, as a negative one may only cast doubt.
        if not (isinstance(branch.children()[0], Sym) and branch.children()[1] == ZERO):
            yield Region((*usual, branch), "small", 2, branch=branch)
    if counted != usual:
        yield Region(counted, "small", 4 * many)
    for symbol in (s for s in scalars if _is_allowed(s < 0, trial, counted)):
        location = parse(symbol.name).letter in _LOCATIONS and not trial.needed
        certain = location or symbol in trial.model.symbols
        failure: Meaning = "refutes" if certain else "doubt"
        yield Region((*counted, symbol < 0), "small", 1, failure, (symbol > 0,))
    if unsaid := counted[len(distinct) :]:
        yield Region(distinct, "generic", 2 * many, "doubt", unsaid)
    for apart in distinct[len(needed) :]:
        same = [equals(*apart.children()[:2]) if c == apart else c for c in usual]
        yield Region(tuple(same), "generic", 1, "needs", (apart,))


def _far_out(
    trial: Trial, usual: tuple[Term, ...], scalars: list[Sym], most: Fraction
) -> Iterator[Region]:
    """Each symbol beyond every number in the claim, and then all of them tiny or huge at once.

    A count goes only just beyond `most`.
    """
    numbers = [abs(part.value) for part in trial.reduced.find(Num)]
    large = max([Fraction(10), *numbers, *(1 / number for number in numbers if number)])
    facts = {*trial.model.assumptions, *usual, *index_ranges(trial.model, [trial.reduced])}
    reals = [symbol for symbol in scalars if Whole(symbol) not in facts]
    for symbol in scalars:
        beyond = symbol > (large if symbol in reals else min(large, most))
        if _is_allowed(beyond, trial, usual):
            yield Region((*usual, beyond), "generic", 1)
    if not trial.cheap:
        return
    for bounds in ([s < Fraction(1, 1000) for s in reals], [s > 1000 for s in reals]):
        if allowed := [bound for bound in bounds if _is_allowed(bound, trial, usual)]:
            positive = [bound.left > 0 for bound in allowed]
            yield Region((*usual, *allowed, *positive), "small", 6)


def stated_range(symbol: Sym, model: Model) -> Interval | None:
    """The interval that the conditions give a real symbol, if they give it both ends."""
    found = stated_support(model.conditions, symbol)[0]
    is_finite = isinstance(found, Interval) and found.low != NEG_INF and found.high != INF
    return found if isinstance(found, Interval) and is_finite else None


def _near_ends(trial: Trial, usual: tuple[Term, ...], scalars: list[Sym]) -> Iterator[Region]:
    """The first and the last hundredth of each range that the givens or the claim state."""
    for symbol in scalars:
        if stated := stated_range(symbol, trial.model):
            step = (stated.high - stated.low) / 100
            for near in (symbol < stated.low + step, symbol > stated.high - step):
                yield Region((*usual, near), "generic", 1)


def _is_allowed(condition: Term, trial: Trial, conditions: tuple[Term, ...]) -> bool:
    """To see that a region is empty is far quicker than to fail to draw from it."""
    return holds(condition, trial.model.assuming(*conditions)) is not False
