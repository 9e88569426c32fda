"""The sets of givens under which an author may mean a link, likeliest first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from symbayes.lint import cues, shapes
from symbayes.lint.claims import Chain, Link
from symbayes.lint.facts import Fact, Memory, variables
from symbayes.lint.guesses import guesses
from symbayes.lint.passages import Passage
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
            others = [*filter(self._is_near, later), *memory.laws.get(law.subject, [])[1:]]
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
            stated = [f for f in stated if _is_about(f, names)]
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
        """Whether a fact is from this section or one around it, or no model has begun since."""
        here, there = self.passage.sentence.section, fact.sentence.section
        latest = self.memory.recent[0].sentence.section.number if self.memory.recent else 0
        is_near = fact.kind == "law" or here.number - there.number <= 1
        return here.within(there) or (is_near and latest <= there.number)

    def _closed(self, *chosen: Fact, far: bool = False) -> Givens:
        """These facts, and all that they and the link depend on."""
        found = {_slot(fact): fact for fact in (*self._seeds(), *chosen)}
        names = self._names(tuple(found.values()))
        found |= {_slot(f): f for f in self.local if f.kind != "condition" and f.subject in names}
        waiting = sorted(self._names(tuple(found.values())))
        asked = {*self.link.left.asked, *self.link.right.asked}
        meanings = filter(None, (self._meaning(name, far) for name in waiting))
        modelled = self.link.needs_model or any(fact.needs_model for fact in meanings)
        for name in waiting:
            if len(found) >= MOST_FACTS:
                break
            new = [found.get((False, name)) or self._meaning(name, far)]
            if new[0] and not _supersedes(new[0], found):
                new = []
            modelled = modelled or any(fact and fact.needs_model for fact in new)
            asked.update(*[fact.asked for fact in (*found.values(), *new) if fact])
            if not any((True, one) in found for one in variables(name)) and (
                law := self._law(name)
            ):
                wanted = modelled and (far or name in asked or self.is_current(law))
                new += [law] * (wanted or (self.is_current(law) and law in self.memory.borne_out))
            for fact in filter(None, new):
                found[_slot(fact)] = fact
                waiting += sorted(fact.names.difference(waiting))
        return self._completed([*found.values()], set(waiting))

    def _completed(self, facts: list[Fact], names: set[str]) -> Givens:
        """With the conditions that were stated along with the laws, and with n draws for one."""
        memory = self.memory
        stated = {fact.sentence for fact in facts if fact.kind == "law"}
        along = [c for name in sorted(names) for c in memory.conditions.get(name, ())]
        facts += [c for c in along if c.sentence in stated and _is_about(c, names)]
        facts += [fact for fact in self.local if fact.names & names]
        sampled = self.chain.samples.union(*[f.samples for f in facts if f.kind != "law"])
        sampled &= {"x", "y", "z"}
        facts = [
            memory.as_sample(f) if f.kind == "law" and f.subject in sampled else f for f in facts
        ]
        order = sorted(facts, key=lambda fact: (fact.kind != "law", -fact.place))
        return tuple({fact.text: fact for fact in order}.values())

    def _seeds(self) -> list[Fact]:
        """The model that is meant where the link does not name all its variables."""
        memory = self.memory
        if not self.link.needs_model:
            return []
        asked = [side for side in (self.link.left, self.link.right) if side.has_quantity]
        asked = [self.link.left] if self.link.sign == "~" else asked
        named = [law for side in asked for name in side.asked if (law := memory.law(name))]
        symbols = asked[0].asked[:1] if asked else ()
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
        if (
            known
            and not far
            and (not self.is_current(known) or (is_drawn and self.link.needs_model))
        ):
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


def _slot(fact: Fact) -> tuple[bool, str]:
    return fact.kind == "law", fact.subject


def _is_about(condition: Fact, names: Iterable[str]) -> bool:
    return set(condition.subject.split()) <= {*names, *INDEX_LETTERS, "K", "n"}


def _supersedes(fact: Fact, found: dict[tuple[bool, str], Fact]) -> bool:
    """Of φ = log θ and θ = exp φ, the later stands, and the other is taken out of `found`."""
    others = [found[False, name] for name in fact.names - {fact.subject} if (False, name) in found]
    inverses = [one for one in others if fact.subject in one.names and one.text != fact.text]
    if any(one.place > fact.place for one in inverses):
        return False
    for one in inverses:
        del found[_slot(one)]
    return True


def _without(givens: Givens, dropped: Iterable[Fact]) -> Givens:
    gone = set(dropped)
    return tuple(fact for fact in givens if fact not in gone)
