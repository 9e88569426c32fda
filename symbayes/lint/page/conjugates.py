"""Formulas for αₙ or α′, beside a prior in α₀ or α, are the parameters of its posterior."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symbayes.lint.algebra.atoms import REST, About
from symbayes.lint.algebra.comparing import Repair
from symbayes.lint.algebra.definitions import Meaning
from symbayes.lint.algebra.explaining import read_as, shown
from symbayes.lint.context.table import Table
from symbayes.lint.page.claims import Claim, definitions_for, spelt_out
from symbayes.lint.page.kernels import compared, of_laws
from symbayes.lint.page.premises import NEAR, in_meanings
from symbayes.lint.rules.attempts import Attempt
from symbayes.lint.rules.factors import Factor, factors_of
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Site
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import swapped
from symbayes.model.terms import Sym, Term

_MARK = re.compile(r"(?:_[nN]|_post|prime|star)$")


@dataclass
class Conjugates:
    sites: Sequence[Site]

    def review(self, place: int) -> None:
        site, near = self.sites[place], self.sites[max(place - NEAR, 0) : place + NEAR]
        marks = [found[0] for one in site.bindings if (found := _MARK.search(one.subject))]
        if not marks or not site.laws[1:] or any(law.is_altered for law in site.laws):
            return
        if any(one.holds or one.is_alarm for one in site.found[:1]):
            return
        table, trusted, failed = definitions_for(site, near), set[Meaning](), []
        for claim in _claims(site, marks[0], table):
            for kernel in of_laws(claim, spelt_out(claim, table), ()):
                agreeing, others = compared(claim, kernel, table)
                trusted.update(agreeing.step.meanings if agreeing else ())
                failed += [(claim, one) for one in others[:1]]
        for claim, attempt in failed:
            if _blame(site, claim, attempt, near, trusted):
                return


def _claims(site: Site, mark: str, table: Table) -> Iterator[Claim]:
    """The priors together, and then each alone, with the marked symbols for their parameters."""
    factors = factors_of(site.laws, frozenset())
    roots = {root for one in factors.values() for root in one.roots}
    updated: list[Factor] = []
    for law, factor in factors.items():
        others = (one.density.free for one in factors.values() if one is not factor)
        own = factor.density.free.difference(roots, *others)
        new: dict[Term, Term] = {one: Sym(one.name.removesuffix("_0") + mark) for one in own}
        known = [x for name in new.values() for x in table.formulas.get(name, ())[:1]]
        is_since = len(known) == len(new) and all(x.sentence >= law.sentence for x in known)
        if new and is_since and factor.density.has(Density) and not factor.indices:
            updated.append(replace(factor, density=swapped(factor.density, new)))
    for group in [updated] * (len(updated) > 1) + [[one] for one in updated]:
        variables: tuple[Term, ...] = tuple(x for one in group for x in one.variables)
        yield Claim(site, About(variables, (REST,)), t.mul(*(one.density for one in group)), 1)


def _blame(
    site: Site, claim: Claim, attempt: Attempt, near: Sequence[Site], trusted: set[Meaning]
) -> bool:
    """Refute the site if a slip in it mends the step. Any other formula has its own turn."""
    own = {meaning for binding in site.bindings for meaning in binding.meanings}
    for home, slips in in_meanings(attempt.step, [site], trusted):
        names = ", ".join(map(shown, claim.about.of))
        message = f"with it, the posterior of {names} is not the prior times the likelihood"
        reading, span = (read_as(attempt.step),), home.right.span
        failure = Judgement("undecided", message, span, reading, attempt.bindings)
        is_sure = any(slip.kind != "symbol" for slip in slips)
        is_sure = is_sure and not any(in_meanings(attempt.step, near, trusted | own))
        evidence = Evidence(mended=is_sure, hinted=True, doubted=site.turns_to_another_case)
        repairs = [Repair(1, slip) for slip in slips]
        site.found.append(mended(failure.weighed(evidence), home, attempt.step, repairs))
        return True
    return False
