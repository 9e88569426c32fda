"""A sum that runs to the limit of another index, as ∑ₙ₌₁ᴷ xₙ where n runs to N and k to K."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from symbayes.lint.algebra.atoms import name_of
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Site
from symbayes.lint.rules.weighing import Evidence
from symbayes.model.terms import ONE, Idx, Prod, Sum, Sym, Term

_REACH = 20
"""How many chains on each side a formula is compared with."""
_HINTING, _TELLING = 2, 4
"""How many other formulas must give the index its limit for a misfit to be suspect, or wrong."""


@dataclass(frozen=True)
class _Range:
    """An `index` that runs from 1 to `high`, over the entries of some `arrays`."""

    index: Sym
    high: Term
    arrays: frozenset[str]


@dataclass
class Ranges:
    sites: Sequence[Site]

    @cached_property
    def _ranges(self) -> list[set[_Range]]:
        return [set(_written_in(site)) for site in self.sites]

    def review(self, place: int) -> None:
        site = self.sites[place]
        if any(one.is_alarm for one in site.found) or all(one.holds for one in site.found):
            return
        near = [*self._ranges[max(place - _REACH, 0) : place], *self._ranges[place + 1 :][:_REACH]]
        for own in self._ranges[place]:
            limits = Counter(
                high for one in near for high in {x.high for x in one if x.index == own.index}
            )
            rivals = [x for one in near for x in one if x.high == own.high]
            is_taken = rivals and all(
                x.arrays.isdisjoint(own.arrays) or x.index != own.index for x in rivals
            )
            alike = (
                x for one in near for x in one if x.index == own.index and x.arrays & own.arrays
            )
            if len(limits) == 1 and own.high not in limits and is_taken and any(alike):
                is_other_axis = any(x.arrays & own.arrays for x in rivals)
                site.found += _failure(site, own, *limits.popitem(), is_other_axis)
                return


def _written_in(site: Site) -> Iterator[_Range]:
    """The ranges whose upper limit is a letter that the author wrote."""
    totals = (
        part
        for side in site.terms.sides
        if side
        for part in side.walk()
        if isinstance(part, Sum | Prod)
    )
    for total in totals:
        if total.low == ONE and isinstance(total.high, Sym) and site.terms.span_of(total.high):
            entries = (one for one in total.body.find(Idx) if total.var in one.indices)
            yield _Range(total.var, total.high, frozenset(map(name_of, entries)))


def _failure(site: Site, own: _Range, high: Term, count: int, is_sure: bool) -> list[Judgement]:
    """A sum over only some entries may be meant, unless the limit is that of their other index."""
    message = f"{shown(own.index)} runs to {shown(own.high)} here, and to {shown(high)} elsewhere"
    failure = Judgement("undecided", message, site.terms.span_of(own.high))
    evidence = Evidence(hinted=True, mended=is_sure and count >= _TELLING)
    return [failure.weighed(evidence)] if count >= _HINTING else []
