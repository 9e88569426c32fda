"""A step judged by the rules of probability, which hold for every distribution."""

from functools import lru_cache

from symbayes import budget
from symbayes.errors import OutOfTime
from symbayes.lint.rules.by_model import judgement_of
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.verdicts import WORK
from symbayes.lint.rules.weighing import Evidence
from symbayes.reader.macros import defined_in
from symbayes.verification.verdicts import Verdict


def by_probability(link: Link) -> Judgement | None:
    """The judgement, or None if the step is not such a rule."""
    if not (link.left.asked and link.right.asked) or link.sign not in ("=", "∝"):
        return None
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
    evidence = Evidence(
        mended=verdict.repair is not None and not verdict.guesses,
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
