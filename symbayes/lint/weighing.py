"""Judge one link: it holds if any likely context bears it out, and is refuted only beyond doubt."""

import itertools
from dataclasses import dataclass, replace

from symbayes import budget
from symbayes.lint.attempts import Attempt, Verifier
from symbayes.lint.certainty import doubt_after_repair, doubt_before_repair
from symbayes.lint.claims import Link
from symbayes.lint.contexts import Situation
from symbayes.lint.evidence import Evidence
from symbayes.lint.facts import variables
from symbayes.lint.judgements import Judgement, judgement_of
from symbayes.printing.names import parse

_MOST_REPAIRS = 2


@dataclass(frozen=True)
class Scales:
    verifier: Verifier

    def weigh(self, situation: Situation, *, refutable: bool = True) -> Judgement:
        attempts = self.verifier.attempts(situation)
        if attempts[-1].verdict.holds:
            self._adopt(attempts[-1], situation)
            return judgement_of(attempts[-1])
        read = [attempt for attempt in attempts if attempt.is_read]
        if not read or (attempts[0].verdict.strays and not attempts[0].is_read and read[0].guessed):
            return _with_hint(judgement_of(attempts[0]))
        if read[0].verdict.status != "refuted":
            return judgement_of(read[0])
        if budget.remaining() <= 0:
            return _doubted(read[0], "time ran out before other contexts were tried")
        plain = {fact.text for fact in situation.plain()}
        for attempt in attempts[1:]:
            defines = any(f.kind == "definition" and f.text not in plain for f in attempt.givens)
            if defines and attempt.verdict.status == "undecided" and not attempt.verdict.strays:
                return _doubted(read[0], "a definition from elsewhere could not be tried")
        if not refutable:
            return _doubted(read[0], "it may be meant differently")
        return self._refutation(situation, read)

    def _refutation(self, situation: Situation, read: list[Attempt]) -> Judgement:
        refuted = [attempt for attempt in read if attempt.verdict.status == "refuted"]
        memory, plain = situation.memory, situation.plain()
        # Leaving out what is in force, or going back to an earlier law, can only excuse a formula.
        subjects = {fact.subject for fact in plain if fact.kind != "condition"}
        refuted[1:] = [
            attempt
            for attempt in refuted[1:]
            if subjects <= {fact.subject for fact in attempt.givens}
            if all(fact.guessed or memory.is_in_force(fact) for fact in attempt.givens)
        ]
        # A context that accounts for every symbol comes before one that does not.
        refuted.sort(key=lambda attempt: len(attempt.verdict.strays))
        bridged = self._is_bridged(situation)
        doubts: list[str] = []
        for attempt in refuted[:_MOST_REPAIRS]:
            doubt = doubt_before_repair(Evidence(situation, attempt, bridged))
            if doubt is None:
                preamble = situation.passage.preamble
                attempt = self.verifier.attempt(
                    attempt.link, attempt.givens, preamble, 0.7, repair=True
                )
                if attempt.verdict.status != "refuted":
                    return judgement_of(attempt)
                if (doubt := doubt_after_repair(Evidence(situation, attempt, bridged))) is None:
                    self._suspect(attempt, situation)
                    return judgement_of(attempt)
            doubts.append(doubt)
            if not attempt.verdict.strays:
                break
        return _doubted(refuted[0], doubts[0])

    def _is_bridged(self, situation: Situation) -> bool:
        """Whether the chain goes on as if the right side had been written correctly."""
        link, sides = situation.link, situation.chain.sides
        later = [after for side, after in itertools.pairwise(sides) if side is link.right]
        if not later or (sign := situation.chain.signs[sides.index(link.right)]) not in "=∝~":
            return False
        over = replace(
            situation, link=Link(link.left, link.sign if sign == "=" else sign, later[0])
        )
        attempt = self.verifier.attempt(over.link, over.plain(), situation.passage.preamble)
        return attempt.verdict.holds

    def _adopt(self, attempt: Attempt, situation: Situation) -> None:
        """A guess is taken to be right once it bears out a formula that depends on it."""
        memory, link = situation.memory, attempt.link
        if link.left.has_quantity and link.right.has_quantity and link.sign != "~":
            return
        for fact in attempt.guessed:
            named = any(fact.subject in variables(name) for name in situation.chain.names)
            if (
                named
                and fact.place >= situation.passage.place
                and memory.law(fact.subject) is not fact
            ):
                memory.learn(fact)
        memory.borne_out.update(attempt.givens)
        section = situation.passage.sentence.section.number
        memory.used.update({f.subject: section for f in attempt.givens if f.kind == "law"})

    def _suspect(self, attempt: Attempt, situation: Situation) -> None:
        memory = situation.memory
        untried = [fact for fact in attempt.givens if fact not in memory.borne_out]
        memory.suspect.update(fact for fact in untried if fact.kind == "definition")


def _doubted(attempt: Attempt, doubt: str) -> Judgement:
    message, hint = f"it fails as read, but {doubt}", _hint(attempt)
    return replace(judgement_of(attempt), status="undecided", message=message, edits=(), help=hint)


def _hint(attempt: Attempt) -> str:
    if strays := attempt.verdict.strays:
        return f"a comment `symbayes: given {parse(strays[0]).text} = …` would settle it"
    return "a comment `symbayes: given …` can say what it rests on, and `symbayes: ignore` skips it"


def _with_hint(judgement: Judgement) -> Judgement:
    link = judgement.attempt.link if judgement.attempt else None
    if judgement.attempt and judgement.attempt.verdict.strays:
        return replace(judgement, help=_hint(judgement.attempt))
    if link is None or not link.needs_model or "distribution" not in judgement.message:
        return judgement
    asked = link.left if link.left.has_quantity or link.sign == "~" else link.right
    name = next(iter(asked.symbols), "X")
    return replace(judgement, help=f"a comment `symbayes: given {name} ~ …` would settle it")
