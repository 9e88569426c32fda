"""The search for kinds of letters under which all the drafts fit, likeliest first."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from symbayes.model import matrices as m
from symbayes.model.families import named
from symbayes.model.matrices import SCALAR, Shape
from symbayes.model.multivariate import FAMILIES, NORMAL
from symbayes.model.parts import factors_of
from symbayes.model.quantities import Law
from symbayes.model.shapes import ShapeError
from symbayes.model.substitution import fresh
from symbayes.model.terms import ONE, TWO, Add, Pow, Relation, Sym, Term, equals
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.fitting import LAYOUT, Fitting, Misfit
from symbayes.reader.matrices.fitting_laws import LawFitting, convention_of
from symbayes.reader.matrices.kinds import Kind, Kinds, counts_in, letter_of, names_in

_MOST_TRIALS = 120
_SIZE_NAMES = ("n", "p", "m", "q", "r", "d", "k")


@dataclass(frozen=True)
class Fit:
    """The terms of the drafts. `changed` are the letters that do not have their likeliest kind."""

    terms: tuple[Term, ...]
    doubts: tuple[str, ...]
    changed: Mapping[str, Kind]
    invented: frozenset[Sym]
    """The names that were given to sizes which the text does not name."""
    sizes: tuple[Term, ...]
    """The equations that give a named size its value, which data may imply."""


class DoesNotFit(ShapeError):
    """The draft at `place` fits in no way. It is `certain` if only stated sizes are involved."""

    def __init__(self, error: ShapeError, place: int, certain: bool) -> None:
        super().__init__(error.rule, error.parts, error.shapes)
        self.place, self.certain = place, certain


class Inference:
    """`evidence` are all the drafts of a text. Together they show what its letters are."""

    def __init__(
        self, evidence: Sequence[Term], shapes: Mapping[str, Shape], unknown: set[str]
    ) -> None:
        self.shapes = shapes
        sizes = {s.name: SCALAR for shape in shapes.values() for size in shape for s in size.free}
        stated = {name: kind_of(shape) for name, shape in (sizes | dict(shapes)).items()}
        self.counts = counts_in(evidence).union(map(Sym, sizes))
        self.fixed, self.kinds = stated.keys(), Kinds(evidence, stated, unknown)
        laws = [law for draft in evidence for law in draft.find(d.Named)]
        words = {law.keywords.split(" ")[-1] for law in laws}
        is_shown = "covariance" in words or any(map(_shows_covariance, laws))
        is_settled = is_shown and words.isdisjoint(("precision", "prec"))
        self.settled = {
            law.name for law in laws if is_settled and NORMAL in named(law.name, FAMILIES)
        }
        """The names of the Normal, if the text says elsewhere that it goes by its covariance."""

    def fits(self, drafts: Sequence[Term], spread: int = 1) -> Iterator[Fit]:
        """The best fit, and then those that are at most `spread` less likely."""
        ticket = count()
        queue: list[tuple[int, int, dict[str, Kind]]] = [(0, 0, {})]
        seen: set[frozenset[tuple[str, Kind]]] = set()
        best: int | None = None
        for _ in range(_MOST_TRIALS):
            if not queue or (best is not None and queue[0][0] > best + spread):
                break
            cost, _, changed = heapq.heappop(queue)
            try:
                yield self.fit(drafts, changed)
                best = cost if best is None else best
                suspects: Term = Add((*[x for x in drafts if x.has(d.Named)], drafts[-1]))
            except Misfit as misfit:
                suspects = misfit.where
            for change, price in self._changes(suspects):
                other = changed | change
                if changed.keys().isdisjoint(change) and frozenset(other.items()) not in seen:
                    seen.add(frozenset(other.items()))
                    heapq.heappush(queue, (cost + price, next(ticket), other))
        if best is None:
            raise self._failure(drafts, exhausted=not queue)

    def bent(self, facts: Sequence[Term], draft: Term, fit: Fit) -> list[str]:
        """Why a fit is not to be trusted: a matrix of both sides has become a row or a number,
        only so that the sides have the same shape."""
        sides = draft.children()[:2] if isinstance(draft, Relation) and draft.op == "=" else []
        shared = [name for name in fit.changed if all(name in names_in([x]) for x in sides)]
        flat = [name for name in shared if fit.changed[name] in ("row", "number")]
        names = [name for name in flat if sides and self.kinds.likely.get(name) == "matrix"]
        try:
            for side in sides if names else ():
                self.fit([*facts, side], {})
        except Misfit:
            return []
        return [
            f"the sides differ in shape, unless {d.plain(x)} is a {fit.changed[x]}" for x in names
        ]

    def _changes(self, draft: Term) -> Iterator[tuple[dict[str, Kind], int]]:
        if draft.has(d.Slope):
            yield {LAYOUT: "row"}, 1
        for part in draft.find(d.Named):
            is_open = part.name not in self.settled and not part.chosen
            if is_open and not part.formula and not part.keywords.split(" ")[-1]:
                yield {convention_of(part.name): "row"}, 1
        names = [name for name in names_in([draft]) if name not in self.fixed]
        for name in names:
            yield from (({name: kind}, price) for kind, price in self.kinds.others(name))
        for law in draft.find(Law):
            if len(cells := [x for x in names_in([law.of]) if x in names]) > 1:
                yield dict.fromkeys(cells, "number"), 1
        random = [name for name in names if name[0] in "XYZ"]
        if len(random) > 1:  # Random vectors are often capitals.
            yield dict.fromkeys(random, "column"), 1

    def fit(self, drafts: Sequence[Term], changed: Mapping[str, Kind]) -> Fit:
        """The drafts with these changes to the likeliest kinds. It may raise a `Misfit`."""
        fitting = LawFitting(self.shapes, {**self.kinds.likely, **changed}, self.counts)
        invented = self._name_sizes(fitting, fitting.all(drafts))
        fitting.doubts.clear()
        terms = tuple(fitting.all(drafts))
        sizes = [equals(n, fitting.size(n)) for n in fitting.sizes if not d.is_unknown_size(n)]
        return Fit(terms, tuple(fitting.doubts), changed, invented, tuple(sizes))

    def _name_sizes(self, fitting: Fitting, terms: Sequence[Term]) -> frozenset[Sym]:
        """Give a letter to each size that is still open. A zero with no size is a number."""
        named: list[Term] = []
        zeros: list[Term] = []
        for part in (part for term in terms for part in term.walk()):
            if isinstance(part, m.Mat):
                named += part.shape
            elif isinstance(part, m.Filled) and not part.value:
                zeros += part.children()
            elif isinstance(part, m.Identity | m.Filled | m.Unit) or (getattr(part, "high", None)):
                named += [one for one in part.children() if d.is_unknown_size(one)]
        taken, invented = {Sym(d.plain(name)) for name in self.kinds.likely}, set[Sym]()
        for sizes in (named, zeros):
            for size in dict.fromkeys(sizes):
                for open_size in filter(d.is_unknown_size, fitting.size(size).free_in_order()):
                    name = fresh(taken | invented, *_SIZE_NAMES)
                    fitting.sizes[open_size] = name if sizes is named else ONE
                    invented |= {name} if sizes is named else set()
        return frozenset(invented)

    def _failure(self, drafts: Sequence[Term], exhausted: bool) -> DoesNotFit:
        """The misfit under the likeliest kinds, with its sizes named."""
        fitting, invented = (
            LawFitting(self.shapes, self.kinds.likely, self.counts),
            frozenset[Sym](),
        )
        for is_named in (False, True):
            try:
                fitting.all(drafts)
            except Misfit as misfit:
                error = misfit.error
                if not is_named:
                    invented = self._name_sizes(fitting, error.parts)
                    continue
                return DoesNotFit(error, fitting.place, misfit.firm and exhausted and not invented)
        return DoesNotFit(ShapeError("the shapes do not fit", [], []), len(drafts) - 1, False)


def kind_of(shape: Shape) -> Kind:
    if shape.rows == ONE:
        return "number" if shape.columns == ONE else "row"
    return "column" if shape.columns == ONE else "matrix"


def _shows_covariance(law: d.Named) -> bool:
    """Whether a Normal's spread is written as σ²I or β⁻¹I, which no precision is."""
    first = factors_of(law.args[-1])[0] if NORMAL in named(law.name, FAMILIES) else ONE
    name = letter_of(first.base) if isinstance(first, Pow) else ""
    if not name or not isinstance(first, Pow):
        return False
    is_spread = name.lower().startswith(("sigma", "tau"))
    return first.exponent == TWO if is_spread else first.exponent == -ONE and name[0].islower()
