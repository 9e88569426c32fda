"""A model takes its variables to be independent, where a page may have given only their margins."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.lint.algebra.atoms import Moment, names_in
from symbayes.lint.context import wording
from symbayes.lint.context.table import Binding
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.model.parts import summands
from symbayes.printing.names import parse


def without_independence(link: Link, found: Judgement) -> Judgement:
    """What a verdict of the model is worth, if it needs an independence that nobody stated."""
    laws = [one for one in found.rests_on if one.kind == "law" and one.passage]
    if not laws or any(law.depends_on(other) for law in laws for other in laws):
        return found
    if not _needs_joint(link, laws):
        return found
    if any(_is_made_of(law, other) for law in laws for other in laws):
        message = "it rests on a variable that is made of another, of which only the margin is used"
        return Judgement("undecided", message, None, found.reading, found.rests_on)
    if _is_said(link, laws):
        return found
    if not found.holds:
        return found.weighed(doubted=True)
    names = " and ".join(sorted(parse(x.subject).text for x in laws)) if laws[1:] else "the draws"
    conditions = (*found.conditions, f"{names} are independent")
    message = f"it holds if {', '.join(conditions)}"
    return replace(found, status="conditional", message=message, conditions=conditions)


def _needs_joint(link: Link, laws: Sequence[Binding]) -> bool:
    """Whether it has a covariance of draws, or more of several variables than a sum of means."""
    moments = [one for side in link.terms if side for one in side.find(Moment)]
    if not laws[1:]:
        is_vector = any(family.size for family in laws[0].families)
        return "_" in laws[0].left and not is_vector and any(x.name == "cov" for x in moments)
    variables = {law.subject for law in laws}
    parts = [names_in(part) & variables for one in moments for part in summands(one.args[0])]
    is_linear = variables == set().union(*parts) and all(len(part) < 2 for part in parts)
    is_linear &= all(one.name == "mean" and not one.held for one in moments)
    return not is_linear and not _is_of_named_pair(link)


def _is_of_named_pair(link: Link) -> bool:
    """A divergence compares two margins, and a joint density is given as its author means it."""
    return link.site.density is not None or "KL" in link.text.upper()


def _is_made_of(law: Binding, other: Binding) -> bool:
    """Whether the law ends a chain such as S = X + Y ~ Poisson(a + b), with the other's X."""
    chains = law.passage.chains if law.passage and law is not other else ()
    own = (one for one in chains if one.sides[0].name == law.subject and one.signs[:1] == ("=",))
    return any(other.subject in one.sides[1].symbols for one in own)


def _is_said(link: Link, laws: Sequence[Binding]) -> bool:
    passages = [link.site.passage, *(law.passage for law in laws if law.passage)]
    texts = [text for one in passages for text in (one.around, one.lead, one.formula.text)]
    stated = (*link.site.table.independent, *(one.text for one in link.site.table.fixed))
    return any(map(wording.INDEPENDENT.search, (*texts, *stated)))
