"""Authors repeat themselves. Two formulas for one thing that differ by a slip are not both right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from symbayes.lint.algebra.atoms import CONSTANT, name_of, names_in, size
from symbayes.lint.algebra.comparing import Repair, Step
from symbayes.lint.algebra.explaining import read_as
from symbayes.lint.algebra.slips import cancels_more
from symbayes.lint.context.statements import EQUALITIES
from symbayes.lint.rules.attempts import outcome_of, repairs_of
from symbayes.lint.rules.joints import symbol_of
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Site
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.weighing import Evidence
from symbayes.model.terms import Term

_LEAST_SIZE = 7
_MOST_RIVALS = 4
_MOST_KEPT = 40


@dataclass(frozen=True, eq=False)
class _Copy:
    """The side at `place` in a chain."""

    site: Site
    place: int
    term: Term

    @property
    def is_derived(self) -> bool:
        """Whether it has been found equal to the side before it."""
        return self.place in self.site.confirmed

    @property
    def is_loose(self) -> bool:
        return "∝" in self.site.chain.signs[: self.place] or CONSTANT in self.term.free


@dataclass
class Echoes:
    sites: Sequence[Site]

    @cached_property
    def _by_head(self) -> dict[Term, list[_Copy]]:
        found: dict[Term, list[_Copy]] = defaultdict(list)
        for site in self.sites:
            for copy in _copies(site):
                found[site.terms.sides[0]].append(copy)  # type: ignore[index]
        return found

    def review(self, place: int) -> None:
        site = self.sites[place]
        for copy in _copies(site):
            if any(one.is_alarm for one in site.found) or all(one.holds for one in site.found):
                return
            line = site.passage.line
            others = [x for x in self._by_head[site.terms.sides[0]] if x.site is not site]  # type: ignore[index]
            others = sorted(others, key=lambda x: abs(x.site.passage.line - line))[:_MOST_KEPT]
            alike = [one for one in others if _is_alike(one.term, copy.term)]
            for rival in [one for one in alike if one.term != copy.term][:_MOST_RIVALS]:
                if judgement := _judged(copy, rival, alike):
                    site.found.append(judgement)
                    break


def _copies(site: Site) -> Iterator[_Copy]:
    """The long sides that the chain says its first side is."""
    signs, sides = site.chain.signs, site.terms.sides
    for place, term in enumerate(sides):
        if place and signs[place - 1] not in (*EQUALITIES, "∝", "~"):
            return
        is_own = (span := site.chain.sides[place].span) and span.start >= site.passage.inherited
        if place and sides[0] and term and is_own and names_in(term) and size(term) >= _LEAST_SIZE:
            yield _Copy(site, place, term)


def _is_alike(one: Term, other: Term) -> bool:
    mine, theirs = names_in(one), names_in(other)
    is_as_long = abs(size(one) - size(other)) <= 3 + size(one) // 4
    return is_as_long and len(mine - theirs) < 2 and len(theirs - mine) < 2


def _step(copy: _Copy, rival: _Copy) -> Step:
    shapes = copy.site.table.shapes.within(names_in(copy.term) | names_in(rival.term))
    step = Step(rival.term, copy.term, shapes=shapes)
    if not (copy.is_loose or rival.is_loose):
        return step
    about = getattr(copy.site.terms.sides[0], "about", None)
    names = [name_of(symbol_of(one)) for one in about.of] if about else names_in(copy.term)
    variables = frozenset([*names, *(f"{name}_" for name in names)])
    return replace(step, up_to="factor" if about else "term", variables=variables)


def _support(copy: _Copy, others: Sequence[_Copy]) -> int:
    """How many formulas bear a side out: those that repeat it, and the step that derives it."""
    same = [one for one in others if outcome_of(_step(copy, one)) == "agree"] or [copy]
    return len({one.site.passage for one in (copy, *same)}) + any(
        x.is_derived for x in (copy, *same)
    )


def _judged(copy: _Copy, rival: _Copy, alike: Sequence[_Copy]) -> Judgement | None:
    step = _step(copy, rival)
    if outcome_of(step) != "differ" or any(
        one.is_alarm for one in rival.site.found if not one.echo
    ):
        return None
    mine, theirs = _support(copy, alike), _support(rival, alike)
    if mine > theirs:
        return None
    repairs = [one for one in repairs_of(step, copy.site.terms) if _is_slip(one, copy)]
    if not repairs:
        return None
    link = copy.site.link(0, copy.place)
    message = f"it differs from the formula for the same thing on line {rival.site.passage.line}"
    message += f" DEBUG {mine} {theirs} {size(copy.term)} {[r.slip.kind for r in repairs]}"
    failure = Judgement("undecided", message, link.right.span, (read_as(step),), echo=True)
    return mended(failure.weighed(Evidence(hinted=True)), link, step, repairs)


def _is_slip(repair: Repair, copy: _Copy) -> bool:
    slip = repair.slip
    if repair.side == 0 or slip.kind == "omission":
        return False
    return not cancels_more(slip.undone(copy.term), copy.term)
