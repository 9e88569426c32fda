"""A step that fails with the page's own formulas may be right, and the slip be in one of those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

from symbayes.lint.algebra.atoms import size
from symbayes.lint.algebra.comparing import Repair, Step
from symbayes.lint.algebra.definitions import Meaning
from symbayes.lint.algebra.slips import Slip
from symbayes.lint.rules.attempts import slips_in
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link, Site
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.weighing import Evidence
from symbayes.model.parts import swapped

NEAR = 40
"""How many chains before or after a formula are looked through."""
_LEAST_SIZE = 4
_TELLING_SIZE = 14


@dataclass
class Premises:
    sites: Sequence[Site]

    @cached_property
    def _borne_out(self) -> set[Meaning]:
        return borne_out(self.sites)

    def review(self, place: int) -> None:
        site, near = self.sites[place], self.sites[max(place - NEAR, 0) : place + 3]
        for failure in [one for one in site.found if one.step and one.step.meanings]:
            assert failure.step
            found = list(in_meanings(failure.step, near, self._borne_out))
            for home, slips in found if len(found) == 1 else ():
                self._blame(site, failure, home, slips)

    def _blame(self, site: Site, failure: Judgement, home: Link, slips: Sequence[Slip]) -> None:
        step = failure.step
        plain = [x for x in slips if x.kind not in ("symbol", "factor", "number")]
        is_own = any(one.is_alarm for one in home.site.found) or home.site.is_excused
        if not step or not plain or is_own or size(home.terms[1] or step.left) < _LEAST_SIZE:
            return
        # If a slip in the step would do as well, either may be at fault, if the chain goes on well.
        if failure.is_alarm and not site.confirmed:
            return
        is_sure = not failure.is_alarm and size(step.left) + size(step.right) >= _TELLING_SIZE
        is_near = site.passage.sentence.section.within(home.site.passage.sentence.section)
        message = f"with it, the step on line {site.passage.line} fails"
        blamed = replace(
            failure, message=message, span=home.right.span, edits=(), help=None, step=None
        )
        blamed = replace(blamed, counterexample=None, safe=False, notes=())
        blamed = blamed.weighed(Evidence(mended=is_sure and is_near, hinted=is_near))
        home.site.found += [
            mended(blamed, home, step, [Repair(1, x) for x in plain])
        ] * blamed.is_alarm


def borne_out(sites: Sequence[Site]) -> set[Meaning]:
    """The meanings with which some step holds."""
    found = (one for site in sites for one in site.found if one.status != "given")
    good = (one for one in found if one.holds or one.agrees)
    return {meaning for one in good for binding in one.rests_on for meaning in binding.meanings}


def in_meanings(
    step: Step, near: Sequence[Site], trusted: set[Meaning]
) -> Iterator[tuple[Link, list[Slip]]]:
    """Each formula of the page in which a slip mends the step, with those slips."""
    for meaning in (one for one in step.meanings if one not in trusted):
        home = _home(meaning, near)
        slips = slips_in(step, meaning) if home else []
        if home and (found := [slip for slip in slips if slip.is_likely(meaning.value)]):
            yield home, found


def in_copied_meanings(
    step: Step, near: Sequence[Site], trusted: set[Meaning]
) -> Iterator[tuple[Link, list[Slip], Link]]:
    """The same for a formula that another has a copy of, as μₙ may have of Σₙ, and that other."""
    for first, second in permutations((one for one in step.meanings if one not in trusted), 2):
        value = swapped(second.value, {first.value: first.head})
        if value != second.value and size(first.value) >= _LEAST_SIZE:
            meanings = tuple(replace(x, value=value) if x is second else x for x in step.meanings)
            others = {*meanings} - {first}
            for home, slips in in_meanings(replace(step, meanings=meanings), near, others):
                yield from ((home, slips, copy) for copy in [_home(second, near)] if copy)


def _home(meaning: Meaning, near: Sequence[Site]) -> Link | None:
    """The link that gave a symbol this meaning."""
    parts = {id(part) for part in meaning.value.walk()}
    for site in (x for x in near if any(meaning in one.meanings for one in x.bindings)):
        for place, side in enumerate(site.terms.sides):
            if place and id(side) in parts:
                return site.link(0, place)
    return None
