"""A posterior or a full conditional must be proportional to what the page has for it.

That is the product of the page's laws, or else the kernel that it has just worked out. The
parameters may be defined before the posterior or after it, and a slip may be in any of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from symbayes.lint.algebra.atoms import name_of
from symbayes.lint.algebra.comparing import Repair, compare
from symbayes.lint.algebra.explaining import read_as
from symbayes.lint.context.symbols import letter
from symbayes.lint.page.kernels import (
    Claim,
    Kernel,
    claim_of,
    compared,
    definitions_for,
    likelihood_of,
    of_data,
    of_laws,
    spelt_out,
    worked_out,
)
from symbayes.lint.page.premises import NEAR, in_meanings
from symbayes.lint.rules.attempts import Attempt, outcome_of, repairs_of
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Site
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t
from symbayes.model.family import Density

_SCALING = ("sign", "two")


@dataclass
class Posteriors:
    sites: Sequence[Site]

    def review(self, place: int) -> None:
        site = self.sites[place]
        claim = claim_of(site) or likelihood_of(site)
        if not claim or any(law.is_altered for law in site.laws):
            return
        if site.found[0].holds or any(x.status == "refuted" for x in site.found):
            return
        near = self.sites[max(place - NEAR, 0) : place + NEAR]
        table = definitions_for(site, near)
        formula, failed = spelt_out(claim, table), []
        sources = (of_data,) if claim.is_likelihood else (of_laws, worked_out)
        for kernel in (one for source in sources for one in source(claim, formula, near)):
            agreeing, others = compared(claim, kernel, table)
            if agreeing:
                _confirm(claim, kernel, agreeing)
                return
            failed += [(kernel, one) for one in others[:1]]
        for kernel, attempt in reversed(failed):
            if _blame(claim, kernel, attempt, near):
                return


def _confirm(claim: Claim, kernel: Kernel, attempt: Attempt) -> None:
    """A formula with its own constant is borne out only up to that, so it stays as it was."""
    site, step = claim.site, attempt.step
    is_whole = site.chain.signs == ("∝",) or (
        isinstance(step.right, Density) and not site.chain.signs[1:]
    )
    is_open = site.found[0].status == "undecided" and outcome_of(step) == "agree"
    if kernel.laws and is_whole and is_open and not compare(step).space.shapes:
        message = f"it is proportional to {kernel.source} at 3 points"
        site.found[0] = Judgement("confirmed", message, None, (read_as(step),), attempt.bindings)


def _blame(claim: Claim, kernel: Kernel, attempt: Attempt, near: Sequence[Site]) -> bool:
    """Refute the formula in which a slip mends the step: the posterior, or a parameter's own."""
    site, step = claim.site, attempt.step
    last = len(site.chain.sides) - 1
    link, problem = site.link(0, last), f"not proportional to {kernel.source}"
    failure = Judgement("undecided", f"it is {problem}", link.right.span, (read_as(step),))
    failure = replace(failure, rests_on=attempt.bindings)
    slips = [one.slip for one in repairs_of(step, site.terms) if one.side]
    # A likelihood may be negated or doubled on purpose.
    whole = site.terms.sides[-1] if claim.is_likelihood else None
    own = [
        x for x in slips if x.is_likely(step.right) and not (x.old is whole and x.kind in _SCALING)
    ]
    own = [x for x in own if not (x.kind == "symbol" and x.old.find(t.Idx)[1:])]
    # The letter for the size of a plate may be only our guess.
    sizes = {x.high for x in step.left.find(t.Prod)}
    if any(slip.kind == "symbol" and slip.new in sizes and _is_count(slip.old) for slip in own):
        return False
    found = [(link, own)] if own else list(in_meanings(step, near, set()))
    if kernel.hidden:
        found = [(link, own)] * any(kernel.hidden <= slip.new.free for slip in own)
    if not found and not kernel.hidden and not claim.is_likelihood:
        lost = [Repair(1, x) for x in slips if x.kind == "letter" and x.old.free <= x.new.free]
        is_whole = not slips and not any(compare(step).strays) and step.right.has(Density)
        failure = failure.weighed(
            Evidence(hinted=bool(lost) or is_whole, doubted=site.turns_to_another_case)
        )
        site.found += [mended(failure, link, step, lost) if lost else failure] * failure.is_alarm
        return failure.is_alarm
    for home, mending in found[:1]:
        if home is not link:
            message = f"with it, the posterior on line {site.passage.line} is {problem}"
            failure = replace(failure, message=message, span=home.right.span)
        is_again = any(x.terms.sides[0] == site.terms.sides[0] for x in near[: near.index(site)])
        is_case = site.turns_to_another_case and (is_again or not site.passage.formula.display)
        is_case |= home.site is not site and home.site.turns_to_another_case
        is_sure = len(found) == 1 and not (home is link and last in site.confirmed)
        failure = failure.weighed(Evidence(mended=is_sure, hinted=True, doubted=is_case))
        home.site.found.append(mended(failure, home, step, [Repair(1, slip) for slip in mending]))
    return bool(found)


def _is_count(symbol: t.Term) -> bool:
    return letter(name_of(symbol).rstrip("_")) in ("n", "m", "j", "k", "g")
