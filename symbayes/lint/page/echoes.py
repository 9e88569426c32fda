"""Authors repeat themselves. A copy that is one slip away from a better attested one is wrong."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from symbayes.lint.algebra.atoms import CONSTANT, name_of, names_in, size
from symbayes.lint.algebra.comparing import Repair, Step
from symbayes.lint.algebra.explaining import read_as
from symbayes.lint.context.statements import EQUALITIES
from symbayes.lint.rules.attempts import outcome_of, repairs_of
from symbayes.lint.rules.factors import symbol_of
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Site
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.weighing import Evidence
from symbayes.model.terms import ONE, Mul, Term

_LEAST_SIZE = 5
_LONG = 12
"""From this size on, two right formulas for one thing are seldom one edit apart."""
_MOST_RIVALS = 4
_REACH = 20
"""How many of the copies before a copy, and after it, it is compared with."""


@dataclass(frozen=True, eq=False)
class _Copy:
    """The side at `place` in a chain, which says that its first side is this term."""

    site: Site
    place: int
    term: Term

    @property
    def is_derived(self) -> bool:
        """Whether it has been found equal to the side before it."""
        return self.place in self.site.confirmed

    @property
    def is_attested(self) -> bool:
        """Whether it is the result of some working, even if that could not be checked."""
        return self.is_derived or self.place > 1 or any(one.agrees for one in self.site.found)

    @property
    def is_loose(self) -> bool:
        return "∝" in self.site.chain.signs[: self.place] or CONSTANT in self.term.free


@dataclass
class Echoes:
    sites: Sequence[Site]

    @cached_property
    def _places(self) -> dict[Site, list[tuple[list[_Copy], int]]]:
        """For each side of a chain, all the copies with the same head, and its place in them."""
        by_head: dict[Term | None, list[_Copy]] = defaultdict(list)
        found: dict[Site, list[tuple[list[_Copy], int]]] = defaultdict(list)
        for site in self.sites:
            for copy in _copies(site):
                heads = site.terms.sides[: min(copy.place, 2)]
                for head in (
                    x for n, x in enumerate(heads) if x and (not n or size(x) <= _LEAST_SIZE)
                ):
                    found[site].append((by_head[head], len(by_head[head])))
                    by_head[head].append(copy)
        return found

    def review(self, place: int) -> None:
        site = self.sites[place]
        for group, own in self._places[site]:
            copy, near = group[own], group[max(own - _REACH, 0) : own + _REACH]
            if any(one.is_alarm for one in site.found) or copy.is_derived:
                continue
            alike = [x for x in near if x.site is not site and _is_alike(x.term, copy.term)]
            alike.sort(key=lambda one: abs(one.site.passage.line - site.passage.line))
            rivals = [one for one in alike if one.term != copy.term][:_MOST_RIVALS]
            judged = (_judged(copy, rival, alike) for rival in rivals)
            site.found += filter(None, [next(filter(None, judged), None)])


def _copies(site: Site) -> Iterator[_Copy]:
    signs, sides = site.chain.signs, site.terms.sides
    for place, term in enumerate(sides):
        if place and signs[place - 1] not in (*EQUALITIES, "∝", "~"):
            return
        is_own = site.passage.owns(site.chain.sides[place])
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
    """The formulas that have a side equal to this one, and the working behind them, counted."""
    same = [copy, *(one for one in others if outcome_of(_step(copy, one)) == "agree")]
    worked = max(one.is_attested + 2 * one.is_derived for one in same)
    return len({one.site.passage for one in same}) + worked


def _judged(copy: _Copy, rival: _Copy, alike: Sequence[_Copy]) -> Judgement | None:
    step, there = _step(copy, rival), rival.site.passage
    is_wrong = any(one.status == "refuted" for one in rival.site.found)
    if is_wrong or copy.site.passage is there or outcome_of(step) != "differ":
        return None
    lead = _support(rival, alike) - _support(copy, alike)
    found = repairs_of(step, copy.site.terms) if lead >= 0 else ()
    link = copy.site.link(0, copy.place)
    message = f"it differs from the formula for the same thing on line {there.line}"
    failure = Judgement("undecided", message, link.right.span, (read_as(step),))
    failure = failure.weighed(_evidence(copy, rival, found, lead))
    repairs = [one for one in found if _is_slip(one, copy)]
    if not failure.is_alarm:
        return None
    return mended(failure, link, step, repairs) if repairs else failure


def _evidence(copy: _Copy, rival: _Copy, found: Sequence[Repair], lead: int) -> Evidence:
    """A short formula may be that of another case, and so may one with another symbol.

    `lead` is how much better attested the rival is.
    """
    here, there = copy.site.passage, rival.site.passage
    kinds = {one.slip.kind for one in found if _is_slip(one, copy)}
    is_long, is_plain = size(copy.term) >= _LONG, bool(kinds - {"symbol", "factor"})
    is_near = here.sentence.section is there.sentence.section and not (
        here.sentence.item or here.header
    )
    omitted = any(one.slip.kind == "omission" and isinstance(one.slip.old, Mul) for one in found)
    is_lacking = omitted and names_in(copy.term) < names_in(rival.term)
    later = max(copy.site, rival.site, key=lambda site: site.passage.sentence.number)
    is_update = not names_in(copy.term).isdisjoint(names_in(copy.site.terms.sides[0] or ONE))
    is_update &= not getattr(copy.site.terms.sides[0], "args", None)
    is_variant = later.turns_to_another_case or here.sentence is there.sentence or is_update
    signs = is_long + is_near + is_plain + (lead > 0) if kinds or is_lacking else 0
    return Evidence(
        mended=lead > 0 and is_long and is_plain and (is_near or lead > 1),
        hinted=signs >= 3,
        doubted=here.assumed and here.line > there.line,
        excused=is_variant,
    )


def _is_slip(repair: Repair, copy: _Copy) -> bool:
    slip = repair.slip
    is_recased = name_of(slip.old).lower() == name_of(slip.new).lower() != ""
    return repair.side == 1 and not is_recased and slip.is_likely(copy.term)
