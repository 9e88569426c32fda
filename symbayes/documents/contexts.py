"""The sets of givens under which an author may mean a link, likeliest first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from symbayes.documents import cues, shapes
from symbayes.documents.claims import Chain, Link
from symbayes.documents.facts import Fact, Memory, variables
from symbayes.documents.guesses import guesses
from symbayes.documents.passages import Passage
from symbayes.reader.written import INDEX_LETTERS

Givens = tuple[Fact, ...]

MOST_FACTS = 24


@dataclass(frozen=True)
class Situation:
    """A `link` of a `chain`, which is at `place`. `local` are the conditions written beside it."""

    link: Link
    chain: Chain
    passage: Passage
    place: int
    local: Givens
    memory: Memory
    looks_ahead: bool = True

    @property
    def is_first(self) -> bool:
        return self.link.left is self.chain.sides[0]

    def plain(self) -> Givens:
        """What is in force, and what the sentence goes on to explain."""
        return self._closed()

    def others(self) -> Iterator[Givens]:
        """The link may rest on less than is in force, on more, or on something said elsewhere."""
        memory, plain = self.memory, self.plain()
        laws = [fact for fact in plain if fact.kind == "law"]
        meanings = [fact for fact in plain if fact.kind in ("definition", "equation")]
        if not self.looks_ahead:
            return
        yield self._closed(far=True)
        yield self.narrowed(plain)
        yield self._valued(plain)
        yield _without(plain, meanings)
        for child in list(memory.below(laws))[:2]:
            yield (fuller := self._closed(child, far=True))
            yield self._valued(fuller)
        for law in laws:
            others = [
                *memory.laws[law.subject][1:],
                *memory.ahead("law", law.subject, self.place)[:1],
            ]
            if posterior := memory.posteriors.get(law.subject):
                yield self._closed(posterior)
            if len(laws) > 1:
                yield _without(plain, [law])
            yield from (self._closed(other) for other in others)
        for fact in meanings[:4]:
            yield _without(plain, [fact])
            yield from (self._closed(old) for old in memory.definitions.get(fact.subject, [])[1:2])
        if self.link.needs_model:
            for guessed in guesses(self.link, self.chain, self.passage, memory):
                yield (fuller := self._closed(*guessed, far=True))
                yield self._valued(fuller)

    def narrowed(self, givens: Givens) -> Givens:
        """With the conditions that the text states on these symbols."""
        found: list[Fact] = []
        names = self._names(givens)
        for name in sorted(names):
            ahead = self.memory.ahead("condition", name, self.place)
            stated = [fact for fact in ahead if self._is_near(fact)]
            stated += self.memory.conditions.get(name, [])
            stated = [f for f in stated if set(f.subject.split()) <= {*names, *INDEX_LETTERS}]
            found += [fact for fact in stated if fact.sentence is stated[0].sentence]
        return tuple(dict.fromkeys((*givens, *found)))[:MOST_FACTS]

    def _valued(self, givens: Givens) -> Givens:
        """With the numbers of a worked example, if a side has them in place of its symbols."""
        sides = [self.link.left, self.link.right]
        plain = [side for side in sides if not side.has_quantity] or sides
        found: dict[str, Fact] = {}
        for name in sorted(self._names(givens)):
            near = [f for f in self.memory.ahead("value", name, self.place) if self._is_near(f, 0)]
            stated = [*near, *self.memory.values.get(name, [])]
            if stated and any(name not in side.symbols for side in plain):
                found[name] = stated[0]
        kept = [fact for fact in givens if fact.kind == "law" or fact.subject not in found]
        return (*kept, *found.values())

    def _names(self, givens: Givens) -> frozenset[str]:
        return self.link.names.union(*[fact.names for fact in givens])

    def _is_near(self, fact: Fact, sentences: int = 1) -> bool:
        return fact.sentence.number - self.passage.sentence.number <= sentences

    def _closed(self, *chosen: Fact, far: bool = False) -> Givens:
        """These facts, and all that they and the link depend on."""
        found = {(fact.kind == "law", fact.subject): fact for fact in (*self._seeds(), *chosen)}
        local = [fact for fact in self.local if fact.names & self._names(tuple(found.values()))]
        found |= {
            (fact.kind == "law", fact.subject): fact for fact in local if fact.kind != "condition"
        }
        waiting = sorted(self._names(tuple(found.values())))
        seen = set(waiting)
        modelled = self.link.needs_model
        for name in waiting:
            if len(found) >= MOST_FACTS:
                break
            fact = found.get((False, name)) or self._meaning(name, far)
            if fact:
                found[False, name] = fact
                modelled = modelled or fact.needs_model
                waiting += sorted(fact.names - seen)
                seen |= fact.names
            if not any((True, one) in found for one in variables(name)) and (
                law := self._law(name)
            ):
                found[True, law.subject] = law
                waiting += sorted(law.names - seen)
                seen |= law.names
        facts = [*found.values(), *(fact for fact in self.local if fact.names & seen)]
        if not modelled:
            facts = [f for f in facts if f.kind != "law" or f in self.memory.borne_out]
        order = sorted(dict.fromkeys(facts), key=lambda fact: (fact.kind != "law", -fact.place))
        return tuple({fact.text: fact for fact in order}.values())

    def _seeds(self) -> list[Fact]:
        """The model that is meant where the link does not name all its variables."""
        memory = self.memory
        if not self.link.needs_model:
            return []
        asked = [side for side in (self.link.left, self.link.right) if side.has_quantity]
        named = [law for side in asked for name in side.symbols if (law := memory.law(name))]
        symbols = asked[0].symbols[:1] if asked else ()
        anonymous = all(shapes.letter(name) == "x" for name in symbols)
        laws = named or memory.recent[:1] * anonymous
        about = shapes.density_of(self.link.left.node) or shapes.law_of(self.link.left.node)
        unnamed = about and about.given and not any(map(memory.law, about.given))
        if unnamed or cues.POSTERIOR.search(self.passage.before + self.link.left.text):
            laws = [*laws, *list(memory.below(laws))[:1]]
        return laws

    def _law(self, name: str) -> Fact | None:
        known = self.memory.law(name)
        for coming in self.memory.ahead("law", name.lower(), self.place)[:1]:
            if known is None and self._is_near(coming, 0):
                return coming
        return known

    def _meaning(self, name: str, far: bool) -> Fact | None:
        known = self.memory.definition(name)
        if not self.looks_ahead or (self.is_first and name == shapes.named_by(self.link.left.node)):
            return known
        for coming in self.memory.ahead("definition", name, self.place)[:1]:
            stale = known is None or known.sentence.section is not self.passage.sentence.section
            if stale and (far or self._is_near(coming)) and self.memory.law(name) is None:
                return coming
            if (
                known is None
                and name.lower() != shapes.letter(name)
                and (far or self._is_near(coming))
            ):
                return coming
        return known


def _without(givens: Givens, dropped: Iterable[Fact]) -> Givens:
    gone = set(dropped)
    return tuple(fact for fact in givens if fact not in gone)
