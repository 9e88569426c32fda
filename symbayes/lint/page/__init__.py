"""What shows only once the whole page has been read.

- `posteriors` and `conjugates` compare the `claims` of a posterior with the page's `kernels`,
  and `blaming` finds the formula at fault.
- `echoes` compares the formulas that the page gives for one thing.
- `premises` looks for a slip in what a failed step rests on.
- `misfits`, `units` and `ranges` find a formula whose shapes, units or limits do not fit.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from symbayes.lint.context.passages import Passage
from symbayes.lint.page.conjugates import Conjugates
from symbayes.lint.page.echoes import Echoes
from symbayes.lint.page.misfits import Misfits
from symbayes.lint.page.posteriors import Posteriors
from symbayes.lint.page.premises import Premises
from symbayes.lint.page.ranges import Ranges
from symbayes.lint.page.units import Units
from symbayes.lint.rules.links import Site


def review(
    sites: Sequence[Site], guarded: Callable[[Passage], AbstractContextManager[None]]
) -> None:
    """Add to what has been found of each chain. The work on one is done within `guarded`."""
    related = [site for site in sites if site.chain.signs]
    claims = [site for site in related if not site.chain.is_condition]
    for rule in (
        Posteriors(claims),
        Conjugates(claims),
        Echoes(claims),
        Premises(claims),
        Misfits(related),
        Units(claims),
        Ranges(claims),
    ):
        for place, site in enumerate(rule.sites):
            if not site.is_excused:
                with guarded(site.passage):
                    rule.review(place)
