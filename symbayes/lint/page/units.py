"""A formula whose units do not fit those of the formulas around it, as σ + τ² beside σ² + τ².

No unit is ever stated. Each symbol has an unknown one, and each sum or equation says that two are
the same. A slip shows as an equation that the others do not imply, but would with a square or an
inverse put in or left out.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from symbayes.lint.algebra.dimensions import Balance, Scalings, balances, dimension
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.algebra.slips import Pen, Slip, slips_of_power
from symbayes.lint.context.statements import EQUALITIES
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Site
from symbayes.lint.rules.weighing import Evidence
from symbayes.model.terms import Term

_REACHES = (20, 8, 3)
"""How many chains on each side a formula is compared with. A far one may be in other units."""


@dataclass
class Units:
    sites: Sequence[Site]

    @cached_property
    def _balances(self) -> list[frozenset[Balance]]:
        return [_of_chain(site, site.terms.sides) for site in self.sites]

    def review(self, place: int) -> None:
        site, own = self.sites[place], self._balances[place]
        if not own or any(x.is_alarm for x in site.found) or all(x.holds for x in site.found):
            return
        for reach in _REACHES:
            near = self._balances[max(place - reach, 0) : place + reach + 1]
            counts = Counter(one for group in near for one in group)
            if found := max(_misfits(site, own, counts), key=lambda x: x[0], default=None):
                support, slip = found
                message = (
                    f"its units do not fit those of the formulas around it DEBUG {support} {reach}"
                )
                span = Pen(site.chain.formula, site.terms.spans)
                help = f"{shown(slip.new)} in place of {shown(slip.old)} makes them fit"
                reading = (" = ".join(shown(x) for x in site.terms.sides if x),)
                site.found.append(
                    Judgement("undecided", message, None, reading, help=help).weighed(
                        Evidence(hinted=True)
                    )
                )
                return


def _of_chain(site: Site, sides: Sequence[Term | None]) -> frozenset[Balance]:
    equal = [place for place, sign in enumerate(site.chain.signs) if sign in EQUALITIES]
    if "∝" in site.chain.signs:
        equal = []
    read = [None if side.patchy else x for side, x in zip(site.chain.sides, sides, strict=True)]
    return balances(read, equal)


def _misfits(
    site: Site, own: frozenset[Balance], counts: Counter[Balance]
) -> Iterator[tuple[int, Slip]]:
    """The slips without which the chain fits, each with the number of balances that show it."""
    rare = {one for one in own if counts[one] <= 2}
    odd = {one for one in rare if Scalings(set(counts) - {one}).is_spoilt_by(one)}
    odd |= (
        rare
        if not odd and len(rare) > 1 and any(map(Scalings(set(counts) - rare).is_spoilt_by, rare))
        else set()
    )
    if not odd:
        return
    for place, side in enumerate(site.terms.sides):
        for slip in slips_of_power(side) if side and (place or not site.chain.is_law) else ():
            sides = [
                x and slip.undone(x) if n == place else x for n, x in enumerate(site.terms.sides)
            ]
            new = _of_chain(site, sides)
            gone, come = own - new, new - own
            if not gone & odd or gone - rare:
                continue
            scalings = Scalings(set(counts) - gone)
            fits = not any(map(scalings.breaks, come)) and any(map(scalings.is_spoilt_by, gone))
            if fits and (unit := dimension(slip.old)):
                yield scalings.support(unit, counts), slip
