"""A step judged by the rules of probability, which hold for every distribution."""

from dataclasses import replace
from functools import lru_cache

from symbayes import budget
from symbayes.errors import OutOfTime
from symbayes.lint.algebra.atoms import Moment, OfMatrix
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.placing import is_small, judgement_of
from symbayes.lint.rules.verdicts import WORK
from symbayes.lint.rules.weighing import Evidence
from symbayes.reader.macros import defined_in
from symbayes.verification.verdicts import Verdict


def by_probability(link: Link) -> Judgement | None:
    """The judgement, or None if the step is not such a rule."""
    if not (link.left.asked and link.right.asked) or link.sign not in ("=", "∝"):
        return None
    if "'" in link.text and any(term.has(OfMatrix) for term in link.terms if term):
        return None  # The rules would take a transposed u′ for another variable.
    site = link.site
    text = link.text
    if link.follows_proportion and link.sign == "=":
        return None
    verdict = _verdict(text, site.table.independent, site.chain.macros)
    if verdict is None:
        return None
    found = judgement_of(verdict, link)
    if verdict.status != "refuted":
        return found
    loose = replace(link, sign="∝").text
    if site.omits_constants and _verdict(loose, site.table.independent, site.chain.macros):
        return Judgement("undecided", "it holds only up to a constant factor", agrees=True)
    is_mended = is_small(verdict, link) and not verdict.guesses
    evidence = Evidence(
        mended=is_mended and not _changes_moments(verdict, link),
        doubted=site.passage.assumed and link.is_first,
        excused=site.is_excused,
    )
    return found.weighed(evidence)


@lru_cache(maxsize=1024)
def _verdict(text: str, givens: tuple[str, ...], macros: tuple[str, ...]) -> Verdict | None:
    from symbayes.verification.verdicts.general import verify_general

    try:
        with budget.counted(WORK):
            return verify_general(text, givens, defined_in("\n".join(macros)))
    except OutOfTime:
        budget.tick(0)
        return None


def _changes_moments(verdict: Verdict, link: Link) -> bool:
    """Whether the repair puts other letters into a mean, which may leave it the same in the model.

    Var(Y) may be Var(X), and a condition may be idle. Between means under two densities, a letter
    may stand for their ratio, so no repair counts.
    """
    edits = verdict.repair.edits if verdict.repair else ()
    old = "".join(verdict.claim[slice(*edit.span)] for edit in edits)
    new = "".join(edit.text for edit in edits)
    is_relettered = sorted(filter(str.isalpha, old)) != sorted(filter(str.isalpha, new))
    moments = [one for term in link.terms if term for one in term.find(Moment)]
    is_reweighted = len({one.measure.partition("|")[0] for one in moments} - {""}) > 1
    return bool(moments) and (is_relettered or is_reweighted)
