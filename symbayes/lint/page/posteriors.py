"""A posterior or a full conditional must be proportional to what the page has for it.

That is the product of the page's laws, or else a kernel that it has worked out. The parameters may
be defined before the posterior or after it, and a slip may be in any of them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from symbayes.lint.algebra.atoms import Total
from symbayes.lint.algebra.comparing import compare
from symbayes.lint.algebra.explaining import read_as
from symbayes.lint.context.table import Binding
from symbayes.lint.page.blaming import Mismatch
from symbayes.lint.page.claims import Claim, claims_of, definitions_for, likelihood_of
from symbayes.lint.page.kernels import DATA, Kernel, compared, kernels_for
from symbayes.lint.page.premises import NEAR
from symbayes.lint.rules.agreements import of_matrices
from symbayes.lint.rules.attempts import Attempt, outcome_of
from symbayes.lint.rules.factors import factors_of
from symbayes.lint.rules.judgements import Judgement, unchecked
from symbayes.lint.rules.links import Site
from symbayes.model import terms as t
from symbayes.model.family import Density

_BOUND = re.compile(r"[<>≤≥]|\\(?:[lg]eq?|in)\b")


@dataclass
class Posteriors:
    sites: Sequence[Site]
    borne: set[Binding | Site] = field(default_factory=set)
    """The laws with which some posterior has agreed, and the chains that have agreed."""

    def review(self, place: int) -> None:
        site, near = self.sites[place], self.sites[max(place - NEAR, 0) : place + NEAR]
        claims = [x for x in claims_of(site) if x.given or x.letter == "q"] or likelihood_of(site)
        if not claims or any(law.is_altered for law in site.laws):
            return
        if all(one.holds for one in site.found):
            self.borne.update([site], *(one.rests_on for one in site.found))
        elif not any(one.status == "refuted" for one in site.found):
            unsure = [one for one in claims if one.place not in site.confirmed]
            for claim in unsure or claims[-1:]:
                if self._is_blamed(claim, near):
                    return

    def _is_blamed(self, claim: Claim, near: Sequence[Site]) -> bool:
        table = definitions_for(claim.site, near)
        failed: list[Mismatch] = []
        for kernel in kernels_for(claim, near, table):
            agreeing, others = compared(claim, kernel, table)
            if agreeing:
                self.borne.update([claim.site], kernel.laws)
                _confirm(claim, kernel, agreeing)
                return False
            failed += [Mismatch(claim, kernel, one, near, self.borne) for one in others[:1]]
        for other in claim.read_otherwise() if failed else ():
            if any(compared(other, one.kernel, table)[0] for one in failed):
                return False
        return any(one.blame() for one in reversed(failed))


def _confirm(claim: Claim, kernel: Kernel, attempt: Attempt) -> None:
    """A formula with its own constant is borne out only up to that, so it stays as it was."""
    site, step, old = claim.site, attempt.step, claim.site.found[0]
    is_whole = site.chain.signs[0] == "∝" or isinstance(step.right, Density)
    # The model knows the supports, so only the page's own working outweighs its doubt.
    is_open = old.status == "undecided" or (old.status == "suspect" and kernel.earlier)
    if claim.place != 1 or not is_whole or not is_open or outcome_of(step) != "agree":
        return
    # A formula that still has another unknown is no marginal, whatever the author meant.
    factors = factors_of(site.laws if kernel.laws else (), frozenset()).values()
    others = {root for one in factors for root in one.roots} - DATA
    is_bounded = any(_BOUND.search(law.right) for law in kernel.laws)
    is_cut = is_bounded and (claim.is_named or kernel.density.has(Total))
    if is_cut or claim.leaves_out(others, t.ONE) & step.right.free:
        return
    message = f"it is proportional to {kernel.in_words(claim)} at 3 points"
    found = Judgement("confirmed", message, None, (read_as(step),), attempt.bindings)
    if kernel.earlier and not all(one.holds for one in kernel.earlier.site.found):
        found = replace(found, status="given", message=unchecked(kernel.earlier.site.passage))
    elif compare(step).space.shapes:
        found = of_matrices(step, found)
    site.found[0] = found
