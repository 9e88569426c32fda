"""Whether the model that refutes a link is the one that the author has in mind."""

import re

from symbayes.lint import cues, shapes
from symbayes.lint.evidence import Evidence
from symbayes.model.family import Dist
from symbayes.model.quantities import QUANTITIES
from symbayes.model.terms import Sym


def doubt_of_model(case: Evidence, *, telling: bool) -> str | None:
    """Why it may not be. A `telling` near miss outweighs most reasons."""
    passage, guessed = case.situation.passage, case.attempt.guessed
    if not case.laws:
        return None
    clauses = re.split(r",\s*(?:and so|and|but|so|while)\b|;", passage.before)
    if any(map(cues.QUALIFIED.search, clauses)) and case.situation.is_first:
        return "its sentence may change the model in words"
    if _may_be_updated(case):
        return "it may be about the posterior"
    if _has_turned(case, titles_only=telling and not guessed):
        return "the text has turned to another distribution"
    if telling and not guessed:
        return None
    if case.attempt.verdict.guesses and not _is_fresh(case):
        return case.attempt.verdict.guesses[0]
    if cues.SPECIAL.search(passage.lead[-100:] * (not passage.before.strip()) + passage.around):
        return "the text suggests a special case"
    if guessed and not _is_announced(case):
        return f"it was only guessed that {guessed[0].text}"
    if not (telling or _is_fresh(case) or _is_announced(case)):
        return "the model was stated in another section"
    return None


def _may_be_updated(case: Evidence) -> bool:
    """In "after one head, E[θ] = …", the condition is in the words."""
    passage, model = case.situation.passage, case.model
    asked = [part for side in case.sides for part in side.walk() if isinstance(part, QUANTITIES)]
    named = case.sides[0].free | case.sides[1].free
    of_data = any(Sym(name) in named and model.parents(name) for name in model.random)
    about = shapes.density_of(case.attempt.link.left.node)
    unconditional = bool(asked) and not any(one.given for one in (*asked, about) if one)
    return (
        unconditional and not of_data and bool(cues.UPDATED.search(passage.lead + passage.before))
    )


def _families(case: Evidence) -> set[str]:
    written = [part for side in case.sides for part in side.walk() if isinstance(part, Dist)]
    return {dist.family.name for dist in (*written, *(one.dist for one in case.model.variables))}


def _has_turned(case: Evidence, *, titles_only: bool) -> bool:
    """Whether a distribution outside the model has been named since the model was stated."""
    here, families = case.situation.passage.sentence, _families(case)
    if titles_only and "" in families:  # a law known only by its formula may be the one named
        return False
    since = -1 if case.attempt.guessed else min(law.sentence.number for law in case.laws)
    for topic in case.situation.passage.topics:
        is_near = topic.sentence.paragraph >= here.paragraph - 1 and not titles_only
        is_above = topic.in_title and here.section.within(topic.section)
        is_foreign = topic.family is None or topic.family.name not in families
        if topic.sentence.number > since and is_foreign and (is_above or is_near):
            return True
    return False


def _is_fresh(case: Evidence) -> bool:
    section, borne_out = case.situation.passage.sentence.section, case.situation.memory.borne_out
    return any(section.within(law.sentence.section) or law in borne_out for law in case.laws)


def _is_announced(case: Evidence) -> bool:
    """Whether this paragraph, the one before or a heading above names a family of the model."""
    here, families = case.situation.passage.sentence, _families(case)
    return any(
        topic.family is not None
        and topic.family.name in families
        and here.section.within(topic.section)
        and (topic.in_title or here.paragraph - topic.sentence.paragraph <= 1)
        for topic in case.situation.passage.topics
    )
