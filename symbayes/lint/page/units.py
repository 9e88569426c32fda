"""A formula whose units do not fit those of the formulas around it, as σ + τ² beside σ² + τ².

No unit is ever stated. Each symbol has an unknown one, and each sum or equation says that two are
the same. A slip shows as a formula that alone makes a spread a pure number, and that the others
imply once a square or an inverse is put in or left out.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from symbayes.lint.algebra.atoms import size
from symbayes.lint.algebra.dimensions import Balance, Scalings, balances, dimension
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.algebra.slips import Slip, slips_of_power
from symbayes.lint.context.statements import EQUALITIES
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Site
from symbayes.lint.rules.mending import rewritten
from symbayes.lint.rules.weighing import Evidence
from symbayes.model.terms import Pow, Term

_REACHES = (20, 8, 3)
"""How many chains on each side a formula is compared with. A far one may be in other units."""
_SPREADS = ("sigma", "Sigma", "tau", "Lambda", "V", "S", "K")
_LEAST_SIZE = 5
_HINTING = 4
"""How many times the other formulas must use the unit for a misfit to be suspect."""


@dataclass
class Units:
    sites: Sequence[Site]

    @cached_property
    def _balances(self) -> list[frozenset[Balance]]:
        return [_of_chain(site, site.terms.sides) for site in self.sites]

    def review(self, place: int) -> None:
        site, own = self.sites[place], self._balances[place]
        is_settled = all(x.holds for x in site.found) or any(
            x.status == "refuted" for x in site.found
        )
        found: list[tuple[int, Slip]] = []
        for reach in _REACHES if own and not is_settled else ():
            near = self._balances[max(place - reach, 0) : place + reach + 1]
            found = found or list(_misfits(site, own, Counter(x for group in near for x in group)))
        support, slip = max(found, key=lambda one: one[0], default=(0, None))
        if slip is None or support < _HINTING:
            return
        # A letter may have changed its meaning, so units alone refute nothing.
        evidence = Evidence(hinted=True, mended=any(one.is_alarm for one in site.found))
        message = "its units do not fit those of the formulas around it"
        reading = (" = ".join(shown(side) for side in site.terms.sides if side),)
        failure = Judgement("undecided", message, None, reading).weighed(evidence)
        site.found.append(rewritten(failure, site, slip, "makes them fit"))


def _of_chain(site: Site, sides: Sequence[Term | None]) -> frozenset[Balance]:
    signs = site.chain.signs
    equal = [place for place, sign in enumerate(signs) if sign in EQUALITIES and "∝" not in signs]
    read = [None if side.patchy else x for side, x in zip(site.chain.sides, sides, strict=True)]
    return balances(read, equal)


def _misfits(
    site: Site, own: frozenset[Balance], counts: Counter[Balance]
) -> Iterator[tuple[int, Slip]]:
    """The slips without which the chain fits, each with the number of balances that show it."""
    rare = {one for one in own if counts[one] <= 2}
    everything = Scalings(counts) if rare else None
    if not everything or not everything.frees(Scalings(set(counts) - rare), _SPREADS):
        return
    sides = site.terms.sides
    for place, side in enumerate(sides):
        if side is None or size(side) < _LEAST_SIZE:
            continue
        for slip in slips_of_power(side):
            new = _of_chain(site, [*sides[:place], slip.undone(side), *sides[place + 1 :]])
            unit = dimension(slip.old.base if isinstance(slip.old, Pow) else slip.old)
            if not unit or not own - new or own - new - rare or everything.moves(unit):
                continue
            scalings = Scalings(set(counts) - (own - new))
            if not any(map(scalings.breaks, new - own)) and everything.frees(scalings, _SPREADS):
                yield scalings.support(unit, counts), slip
