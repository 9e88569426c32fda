"""Laws stated in words: "θ has a Beta prior with parameters a and b"."""

import itertools
import re
from collections.abc import Iterator, Sequence

from symbayes.lint import cues, shapes
from symbayes.lint.claims import Side
from symbayes.lint.facts import Fact
from symbayes.lint.mentions import Mention, mentions, role
from symbayes.lint.passages import Passage
from symbayes.lint.sentences import HOLE
from symbayes.model.family import Family
from symbayes.reader import syntax as s

_HAS = re.compile(r"(?i)\b(?:is|are|has|have|follows?)\b")
_LEADS_TO_PARAMETER = re.compile(
    r"(?i)\b(?:with|com|con|avec|mit|and|e|y|et|und|parameters?|parâmetros?)\b|^[\s,]*$|参数|和"
)


def declared(found: Sequence[Passage]) -> Iterator[Fact]:
    """The laws that the words of one sentence give, with these formulas in it."""
    text = found[0].sentence.text
    named = mentions(text)
    edges = [0, *(mention.end for mention in named)]
    for number, mention in enumerate(named):
        clause = text[edges[number] : mention.start]
        first = text.count(HOLE, 0, mention.start)
        last = text.count(HOLE, 0, named[number + 1].start) if named[number + 1 :] else len(found)
        if cues.POSTERIOR.search(text, max(mention.start - 120, 0), mention.end + 30):
            continue
        before = found[first - clause.count(HOLE) : first]
        if fact := _law(mention, clause, before, found[first:last]):
            yield fact
    for previous, passage in itertools.pairwise(found):
        side, subject = _alone(passage), _alone(previous)
        words = passage.sentence.words[passage.number]
        has = len(words) < 50 and _HAS.search(words) and not cues.POSTERIOR.search(passage.around)
        if has and side and subject and shapes.is_family(side.node) and shapes.law_of(subject.node):
            yield _fact(subject, side.text, side.names, passage, False)


def _alone(passage: Passage) -> Side | None:
    """The formula's one side, or the symbol that it says something simple of, as in a > 0."""
    if len(passage.chains) != 1:
        return None
    sides = passage.chains[0].sides
    if len(sides) == 1:
        return sides[0]
    return next((side for side in sides if shapes.named_by(side.node)), None)


def _law(
    mention: Mention, clause: str, before: Sequence[Passage], after: Sequence[Passage]
) -> Fact | None:
    subjects = [p for p in before if len(p.chains) == 1 and len(p.chains[0].sides) == 1]
    subject = _alone(subjects[-1]) if subjects else None
    if subject is None or any("~" in c.signs for passage in after for c in passage.chains):
        return None
    sample = bool(cues.SAMPLE.search(clause))
    if isinstance(subject.node, s.Unread) and sample:
        subject = Side("x_i", s.Name(subject.node.span, "x"))
    if not shapes.law_of(subject.node):
        return None
    if not mention.families:
        return _fact(subject, r"\mathrm{Unknown}()", frozenset(), subjects[-1], True)
    roles, parameters = _parameters(mention.families[0], after)
    if len(parameters) != len(mention.families[0].parameters) or mention.families[0].size:
        return None
    arguments = ", ".join(parameter for parameter, _ in parameters)
    names = frozenset[str]().union(*[side.names for _, side in parameters])
    conventions = tuple(family for family in mention.families if family.convention in roles)
    law = rf"\mathrm{{{mention.families[0].name}}}({arguments})"
    doubtful = "mean" in roles and mention.families[0].name not in ("N", "Poisson")
    return _fact(subject, law, names, subjects[-1], doubtful, conventions)


def _parameters(
    family: Family, after: Sequence[Passage]
) -> tuple[list[str], list[tuple[str, Side]]]:
    """What the formulas after the family's name are called, and their texts in the usual order."""
    roles: list[str] = []
    parameters: list[tuple[str, Side]] = []
    for passage in after:
        words, side = passage.sentence.words[passage.number], _alone(passage)
        if len(parameters) >= len(family.parameters):
            break
        if side is None or not _LEADS_TO_PARAMETER.search(words[-60:]):
            break
        for item in s.listed(s.bare(side.node)):
            parameters.append((side.part(item), side))
            roles.append(role(words))
    if roles[1:] in (["shape"], ["mean"]) and roles[0] != roles[1]:
        parameters.reverse()
    return roles, parameters


def _fact(
    subject: Side,
    law: str,
    names: frozenset[str],
    passage: Passage,
    doubtful: bool,
    families: tuple[Family, ...] = (),
) -> Fact:
    about = shapes.law_of(subject.node)
    assert about
    text, names = rf"{subject.text} \sim {law}", names | subject.names
    sentence, place = passage.sentence, passage.place
    return Fact("law", text, about.of[0].lower(), names, sentence, place, False, doubtful, families)
