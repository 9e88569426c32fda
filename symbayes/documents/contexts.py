"""The sets of givens under which an author may mean a link, likeliest first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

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
        return self._plain

    @cached_property
    def _plain(self) -> Givens:
        return self._closed()

    def speaks_of(self, name: str) -> bool:
        """Whether the symbol is defined, or is in what the link's other symbols stand for."""
        laws = self.link.needs_model
        return any(name in f.names and (laws or f.kind != "law") for f in self.plain())

    def others(self) -> Iterator[Givens]:
        """The link may rest on less than is in force, on more, or on something said elsewhere."""
        if not self.looks_ahead:
            return
        memory, plain, far = self.memory, self.plain(), self._closed(far=True)
        laws = [fact for fact in plain if fact.kind == "law"] if self.link.needs_model else []
        meanings = [fact for fact in plain if fact.kind in ("definition", "equation")]
        yield self._valued(plain)
        yield far
        yield self.narrowed(plain)
        yield _without(plain, meanings)
        guessed = guesses(self.link, self.chain, self.passage, memory)
        if self.link.needs_model and not all(map(self.is_current, laws)):
            yield from (self._closed(*laws) for laws in islice(guessed, 2))
        for child in list(memory.below(laws))[:2]:
            yield (fuller := self._closed(child))
            yield self._valued(fuller)
        for law in laws:
            if posterior := memory.posteriors.get(law.subject):
                yield self._closed(posterior)
            if len(laws) > 1:
                yield _without(plain, [law])
        for law in laws:
            later = memory.ahead("law", law.subject, self.place)[:1]
            others = [*filter(self._is_near, later), *memory.laws[law.subject][1:]]
            yield from (self._closed(other) for other in others)
        for fact in meanings[:4]:
            yield _without(plain, [fact])
            yield from (self._closed(old) for old in memory.definitions.get(fact.subject, [])[1:2])
        for more in guessed if self.link.needs_model else ():
            yield (fuller := self._closed(*more))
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

    def is_current(self, fact: Fact) -> bool:
        """Whether a fact was stated in this section, in one around it, or a short while ago."""
        here = self.passage.sentence
        inside = here.section.within(fact.sentence.section)
        return inside or here.section.number - fact.sentence.section.number <= 1

    def _closed(self, *chosen: Fact, far: bool = False) -> Givens:
        """These facts, and all that they and the link depend on."""
        found = {(fact.kind == "law", fact.subject): fact for fact in (*self._seeds(), *chosen)}
        names = self._names(tuple(found.values()))
        for fact in self.local:
            if fact.kind != "condition" and fact.subject in names:
                found[fact.kind == "law", fact.subject] = fact
        waiting = sorted(self._names(tuple(found.values())))
        seen = set(waiting)
        modelled = self.link.needs_model or any(f.kind == "equation" for f in found.values())

        def take(fact: Fact) -> None:
            found[fact.kind == "law", fact.subject] = fact
            waiting.extend(sorted(fact.names - seen))
            seen.update(fact.names)

        for name in waiting:
            fact = found.get((False, name)) or self._meaning(name, far)
            if fact and len(found) < MOST_FACTS:
                # Of φ = log θ and θ = exp φ, the later one stands.
                inverse = [f for n in fact.names - {name} if (f := found.get((False, n)))]
                inverse = [f for f in inverse if name in f.names and f.text != fact.text]
                if all(other.place < fact.place for other in inverse):
                    for other in inverse:
                        del found[False, other.subject]
                    take(fact)
                    modelled = modelled or fact.needs_model
        drawn = len(waiting)
        for place, name in enumerate(waiting):
            if len(found) >= MOST_FACTS:
                break
            if place >= drawn and (False, name) not in found and (fact := self._meaning(name, far)):
                take(fact)
            if not any((True, one) in found for one in variables(name)) and (law := self._law(name)):
                if modelled or (law in self.memory.borne_out and self.is_current(law)):
                    take(law)
        facts = [*found.values(), *(fact for fact in self.local if fact.names & seen)]
        sampled = self.chain.samples.union(*[fact.samples for fact in facts if fact.kind != "law"])
        sampled &= {"x", "y", "z"}
        facts = [self.memory.as_sample(f) if f.kind == "law" and f.subject in sampled else f for f in facts]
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
        known, law = self.memory.definition(name), self.memory.law(name)
        is_drawn = law is not None and law.subject == name.lower()
        if known and not far and (not self.is_current(known) or (is_drawn and self.link.needs_model)):
            known = None
        is_head = self.is_first and name == shapes.named_by(self.link.left.node)
        if is_head or is_drawn or not self.looks_ahead:
            return known
        for coming in self.memory.ahead("definition", name, self.place)[:1]:
            stale = known is None or known.sentence.section is not self.passage.sentence.section
            same = coming.sentence.section.number - self.passage.sentence.section.number <= 1
            if stale and ((far and same) or self._is_near(coming)):
                return coming
        return known


def _without(givens: Givens, dropped: Iterable[Fact]) -> Givens:
    gone = set(dropped)
    return tuple(fact for fact in givens if fact not in gone)
