"""Read a document's pieces in order, as a reader does, and judge each formula."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from symbayes import budget
from symbayes.lint import shapes
from symbayes.lint.attempts import Verifier, reason
from symbayes.lint.chains import ChainReader
from symbayes.lint.claims import Chain
from symbayes.lint.declarations import declared
from symbayes.lint.facts import Fact, Memory, stated_by
from symbayes.lint.findings import Finding, Problem
from symbayes.lint.judgements import Judgement, combined, finding
from symbayes.lint.passages import Passage, passages
from symbayes.lint.pieces import Directive, Piece
from symbayes.lint.sentences import sentences
from symbayes.lint.settings import Settings
from symbayes.lint.weighing import Scales
from symbayes.model.terms import Sym
from symbayes.printing import latex
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of, split_bar

_SIDE_CONDITIONS = ("if", "where", "as")
_RELATION = re.compile(r"=|\\(?:sim|propto|approx)\b")
_MOST_LOCAL = 8


def read(
    pieces: Sequence[Piece], settings: Settings
) -> tuple[tuple[Finding, ...], tuple[Problem, ...]]:
    reader = _Reader(settings, Verifier(settings, settings.given))
    parts = [found for _, found in passages(sentences(pieces))]
    for passage in (part for found in parts for part in found if isinstance(part, Passage)):
        for fact in _facts(passage):
            reader.memory.expect(fact)
    findings = [one for found in parts for one in reader.sentence(found)]
    return tuple(findings), tuple(reader.problems)


def _facts(passage: Passage) -> Iterator[Fact]:
    """What a formula would say if all of it were taken on trust."""
    for number, chain in enumerate(passage.chains):
        if chain.signs and not chain.is_range:
            yield stated_by(chain, passage.sentence, passage.place + number, _ranges(passage))


def _observed(chain: Chain, passage: Passage, place: int) -> Iterator[Fact]:
    """After E[θ | Y = 0], the rest of the chain may write y and mean 0."""
    head = chain.sides[0]
    if len(chain.sides) > 2 and (call := call_of(head.node)):
        for event in split_bar(call[1])[1]:
            if isinstance(event, s.Chain) and event.signs == ("=",):
                name = shapes.named_by(event.items[0])
                if name and shapes.is_number(event.items[1]):
                    text = f"{latex(Sym(name.lower()))} = {head.part(event.items[1])}"
                    names = frozenset({name.lower()})
                    yield Fact("value", text, name.lower(), names, passage.sentence, place)


def _ranges(passage: Passage) -> str:
    """The index ranges in a formula, or just after it, as the end of a given."""
    return "".join(rf", \quad {chain.text}" for chain in passage.chains if chain.is_range)


@dataclass
class _Reader:
    settings: Settings
    verifier: Verifier
    memory: Memory = field(default_factory=Memory)
    problems: list[Problem] = field(default_factory=list)
    section: int = 0
    ignoring: str = ""
    """The comment in force: "ignore" for the next formula, or "off" until "on"."""

    def sentence(self, parts: Sequence[Passage | Directive]) -> Iterator[Finding]:
        found = [part for part in parts if isinstance(part, Passage)]
        if found and found[0].sentence.section.number != self.section:
            self.section = found[0].sentence.section.number
            self.memory.forget(self.section)
        for passage in found:
            if len(passage.chains) == 1 and not passage.chains[0].signs:
                self.memory.explained.update(passage.chains[0].sides[0].symbols[:3])
        for fact in declared(found) if found else ():
            self.memory.learn(fact)
        for part in parts:
            if isinstance(part, Directive):
                self._obey(part)
            elif not self._is_ignored(part):
                near = found[max(part.number - _MOST_LOCAL, 0) : part.number + _MOST_LOCAL]
                cases = [f for p in near if p.supposed and p is not part for f in _facts(p)]
                beside = sorted(
                    (fact for fact in cases if fact.kind != "law"),
                    key=lambda fact: abs(fact.place - part.place),
                )
                if judgements := self._formula(part, beside[:_MOST_LOCAL]):
                    yield finding(part.formula, combined(judgements))

    def _is_ignored(self, passage: Passage) -> bool:
        ignored = bool(self.ignoring)
        if self.ignoring == "ignore" and _RELATION.search(passage.formula.text):
            self.ignoring = ""
        return ignored

    def _obey(self, directive: Directive) -> None:
        verb, message = directive.verb, None
        if verb in ("ignore", "off", "on"):
            self.ignoring = "" if verb == "on" else verb
        elif verb == "reset":
            self.verifier.stated = self.settings.given
            self.memory = Memory(coming=self.memory.coming)
        elif verb == "given":
            message = self.verifier.state(directive.argument)
        else:
            message = f"a symbayes comment says given, ignore, off, on or reset, not {verb!r}"
        if message:
            source = directive.source
            line = source.locate(directive.start)[0]
            self.problems.append(Problem(source.path, message, line, source.cell))

    def _formula(self, passage: Passage, beside: list[Fact]) -> list[Judgement]:
        if passage.error is not None:
            unread = Judgement("undecided", reason(passage.error))
            return [unread] if _RELATION.search(passage.formula.text) else []
        found: list[Judgement] = []
        try:
            with budget.limit(self.settings.seconds):
                for number in range(len(passage.chains)):
                    found += self._chain(passage, number, beside)
        except Exception as error:  # even a fault in symbayes costs only this formula
            found.append(Judgement("undecided", reason(error)))
        return found

    def _chain(self, passage: Passage, number: int, beside: list[Fact]) -> list[Judgement]:
        chain, place = passage.chains[number], passage.place + number
        if chain.is_range or (chain.joint in _SIDE_CONDITIONS and chain.joint != "where"):
            return [Judgement("given", "a condition")] if chain.signs else []
        local = []
        for later, other in enumerate(passage.chains[number + 1 :][:_MOST_LOCAL], place + 1):
            if not other.signs or not (other.joint in _SIDE_CONDITIONS or other.is_condition):
                break
            if not other.is_range:
                local.append(stated_by(other, passage.sentence, later))
        local += _observed(chain, passage, place)
        scales = Scales(self.verifier)
        givens = (*local, *beside)
        return ChainReader(
            chain, passage, place, givens, _ranges(passage), self.memory, scales
        ).judgements()
