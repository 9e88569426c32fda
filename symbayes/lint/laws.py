"""A statement of a distribution: a declaration, a posterior, or a claim about the model."""

import re
from dataclasses import replace

from symbayes.lint import cues, shapes
from symbayes.lint.claims import Link
from symbayes.lint.contexts import Situation
from symbayes.lint.facts import Fact, Memory
from symbayes.lint.judgements import Judgement
from symbayes.lint.weighing import Scales
from symbayes.printing.names import parse
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of

_DATA = ("x", "y", "z", "d")


def judge_law(situation: Situation, fact: Fact, scales: Scales) -> Judgement:
    link, memory, passage = situation.link, situation.memory, situation.passage
    about = shapes.law_of(link.left.node) if link.sign == "~" else shapes.density_of(link.left.node)
    if about is None or (link.right.has_quantity and not shapes.is_family(link.right.node)):
        # A law for an expression, such as cX, is a claim only beside the law of its variable.
        beside = all(one.sentence.section is passage.sentence.section for one in situation.plain())
        refutable = about is not None or (beside and not passage.assumed)
        judgement = scales.weigh(situation, refutable=refutable)
        if about is None and judgement.status == "undecided" and link.sign == "~":
            memory.learn(fact)
            return Judgement("given", "a declaration")
        return judgement
    if _is_posterior(about, memory):
        return _posterior(situation, fact, scales)
    known = memory.law(about.of[0])
    derived = memory.definition(about.of[0]) is not None and known is None
    named = link.sign == "~" or shapes.is_family(link.right.node)
    marginal = known is not None and any(
        name not in link.names and (law := memory.law(name)) and law is not known
        for name in known.names
    )
    entry = (known is not None and known.subject != fact.subject) or _is_entry(link, known)
    if named and (passage.assumed or not (marginal or derived or entry)):
        return _declared(fact, situation)
    judgement = scales.weigh(situation, refutable=not passage.assumed and not (named and entry))
    if judgement.holds:
        _settle(judgement, known, named, memory)
    if judgement.status != "undecided" or not _can_declare(link, about, named):
        return judgement
    if not named and known is not None and (marginal or not judgement.counterexample):
        return judgement
    return _declared(fact, situation)


def _is_entry(link: Link, known: Fact | None) -> bool:
    """Whether the law is that of one entry of a random vector."""
    return known is not None and "_" in link.left.text and bool(re.search("Dir|Mult", known.text))


def _declared(fact: Fact, situation: Situation) -> Judgement:
    """In a page on the discrete uniform distribution, U(a, b) is not the family that we know."""
    passage = situation.passage
    here = passage.sentence
    near = [
        topic.family
        for topic in passage.topics
        if here.section.within(topic.section) and (topic.in_title or topic.sentence is here)
    ]
    unusual = (near and not any(near)) or cues.OTHERWISE.search(passage.around)
    situation.memory.learn(replace(fact, doubtful=bool(unusual)))
    return Judgement("given", f"the distribution of {parse(fact.subject).text}")


def _can_declare(link: Link, about: shapes.Subject, named: bool) -> bool:
    """Whether the right side could be a density of the left one's variable."""
    if any(s.is_sign(part, "∫") for part in link.right.node.walk()):
        return False
    call = call_of(link.left.node)
    first = s.listed(call[1])[0] if call else link.left.node
    letters = {shapes.letter(name) for name in shapes.symbols(first)}
    uses = any(shapes.letter(name) in letters for name in link.right.names)
    return named or uses or link.right.text == "1" or bool(set(about.given) & link.right.names)


def _settle(judgement: Judgement, known: Fact | None, named: bool, memory: Memory) -> None:
    """A density that is written out says which convention a family's name has."""
    attempt = judgement.attempt
    if known is None or named or attempt is None or known not in attempt.givens:
        return
    for variable in attempt.verdict.model.variables if attempt.verdict.model else ():
        if variable.symbol.name.lower() == known.subject and variable.dist.family.convention:
            memory.sharpen(known, replace(known, families=(variable.dist.family,)))


def _is_posterior(about: shapes.Subject, memory: Memory) -> bool:
    """Whether the variable is conditioned on what depends on it."""
    subject = about.of[0]
    laws = [law for name in about.given if (law := memory.law(name))]
    if any(subject in law.names and law.subject != subject.lower() for law in laws):
        return True
    on_data = any(shapes.letter(name) in _DATA for name in about.given)
    return on_data and (shapes.letter(subject) not in _DATA or "tilde" in subject)


def _posterior(situation: Situation, fact: Fact, scales: Scales) -> Judgement:
    link, memory = situation.link, situation.memory
    unknowns = _unknowns(situation)
    judgement = scales.weigh(situation, refutable=not unknowns)
    if judgement.status != "refuted" and shapes.is_family(link.right.node):
        memory.note_posterior(fact, link)
    equation = replace(fact, kind="equation", needs_model=True)
    for name in unknowns:
        memory.learn(replace(equation, subject=name))
    if judgement.status != "undecided" or not unknowns:
        return judgement
    return Judgement("given", f"it defines {', '.join(parse(name).text for name in unknowns)}")


def _unknowns(situation: Situation) -> list[str]:
    """The parameters of a named posterior that are new symbols, as in Gamma(aₙ, bₙ)."""
    link, memory = situation.link, situation.memory
    call = call_of(link.right.node)
    if call is None or not shapes.is_family(link.right.node):
        return []
    laws = [fact for fact in situation.plain() if fact.kind == "law"]
    known = link.left.names.union(*[law.names for law in laws])
    arguments = [shapes.symbols(argument) for argument in s.listed(call[1])]
    alone = [names[0] for names in arguments if len(names) == 1]
    return [name for name in alone if name not in known and memory.definition(name) is None]
