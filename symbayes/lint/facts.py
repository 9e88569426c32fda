"""What a document has said so far, and what it is about to say."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from symbayes.lint import shapes
from symbayes.lint.claims import Chain, Link
from symbayes.lint.sentences import Sentence
from symbayes.model.family import Family
from symbayes.model.terms import Sym
from symbayes.printing import latex
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of

Kind: TypeAlias = Literal["law", "definition", "equation", "value", "condition"]

MOST_VERSIONS = 3
MOST_SECTIONS = 6


@dataclass(frozen=True, eq=False)
class Fact:
    """A given, as `text` for the reader, about a `subject` and in terms of `names`.

    An `equation`, such as λ | y ~ Gamma(aₙ, bₙ), defines its subject implicitly. A fact that is
    `guessed` was never stated, and one that is `doubtful` can bear a formula out but not refute it.
    """

    kind: Kind
    text: str
    subject: str
    names: frozenset[str]
    sentence: Sentence
    place: int = 0
    """The number of its chain in the document."""
    guessed: bool = False
    doubtful: bool = False
    families: tuple[Family, ...] = ()
    """The conventions that the prose asks for."""
    needs_model: bool = False
    samples: frozenset[str] = frozenset()
    asked: frozenset[str] = frozenset()


def fact_of(link: Link, sentence: Sentence, place: int, ranges: str = "") -> Fact:
    """What a link says, by its shape alone, if it is taken on trust."""
    left, right = link.left, link.right

    def fact(kind: Kind, subject: str, text: str = link.text) -> Fact:
        text += ranges * (kind != "value")
        return Fact(
            kind,
            text,
            subject,
            link.names,
            sentence,
            place,
            needs_model=link.needs_model,
            samples=frozenset(shapes.samples(right.node)),
            asked=frozenset(left.asked + right.asked * right.has_quantity),
        )

    if link.sign == "~" and isinstance(left.node, s.Listing) and left.node.signs == (":",):
        label = left.node.items[0]  # as in "P: X ~ Beta(a, b)"
        return fact(
            "definition", shapes.named_by(label) or "", f"{left.part(label)} = {right.text}"
        )
    about = shapes.law_of(left.node) if link.sign == "~" else shapes.density_of(left.node)
    if about and len(about.of) == 1 and not (link.sign == "=" and _is_figure(link)):
        return fact("law", about.of[0].lower())
    if link.sign == "~":
        return fact("law", next(iter(left.symbols), "").lower())
    if link.sign in ("=", ":=", "≡", "=:", "≈"):
        for one, other in ((left, right), (right, left)):
            if (name := shapes.named_by(one.node)) and name not in other.symbols:
                kind: Kind = "value" if shapes.is_number(other.node) else "definition"
                if not isinstance(other.node, s.Listing):
                    return fact(kind, name, f"{one.text} = {other.text}")
        if name := shapes.function_of(left.node):
            return fact("definition", name)
    return fact("condition", " ".join(sorted({*left.symbols, *right.symbols})))


def _is_figure(link: Link) -> bool:
    """Whether a density is given at one value only, as in P(X = 1) = 0.3 or P(A) = 0.3."""
    call = call_of(link.left.node)
    assert call
    event = s.listed(call[1])[0]
    if isinstance(event, s.Chain):
        return shapes.is_number(event.items[-1])
    return shapes.is_number(link.right.node) and link.right.text != "1"


def stated_by(chain: Chain, sentence: Sentence, place: int, ranges: str = "") -> Fact:
    if chain.is_condition:
        subject = " ".join(sorted({name for side in chain.sides for name in side.symbols}))
        return Fact("condition", chain.text, subject, chain.names, sentence, place)
    return fact_of(Link(chain.sides[0], chain.signs[0], chain.sides[1]), sentence, place, ranges)


def variables(name: str) -> tuple[str, ...]:
    """The subjects of the laws that a symbol may belong to, closest first."""
    return tuple(dict.fromkeys([name.lower(), shapes.letter(name)]))


@dataclass
class Memory:
    """Every look-up is by subject, so that its cost does not grow with the document."""

    laws: dict[str, list[Fact]] = field(default_factory=lambda: defaultdict(list))
    definitions: dict[str, list[Fact]] = field(default_factory=lambda: defaultdict(list))
    values: dict[str, list[Fact]] = field(default_factory=lambda: defaultdict(list))
    conditions: dict[str, list[Fact]] = field(default_factory=lambda: defaultdict(list))
    posteriors: dict[str, Fact] = field(default_factory=dict)
    """A variable's posterior, written as a law of its own."""
    children: dict[str, list[Fact]] = field(default_factory=lambda: defaultdict(list))
    recent: list[Fact] = field(default_factory=list)
    """The laws, latest first."""
    coming: dict[tuple[Kind, str], list[Fact]] = field(default_factory=lambda: defaultdict(list))
    suspect: set[Fact] = field(default_factory=set)
    """Facts that a refuted formula rests on, which may be where its mistake lies."""
    samples: dict[Fact, Fact] = field(default_factory=dict)
    used: dict[str, int] = field(default_factory=dict)
    """The section in which each variable last bore a formula out."""
    borne_out: set[Fact] = field(default_factory=set)
    explained: set[str] = field(default_factory=set)
    """The symbols that stand alone in the prose, as in "where k is the count"."""

    def learn(self, fact: Fact) -> None:
        if fact.kind == "condition":
            for name in fact.subject.split():
                _push(self.conditions[name], fact)
            return
        shelf = {"law": self.laws, "value": self.values}.get(fact.kind, self.definitions)
        _push(shelf[fact.subject], fact)
        if fact.kind == "law":
            self._retire(fact)
            self.posteriors.pop(fact.subject, None)
            _push(self.recent, fact)
            for name in fact.names:
                if shapes.letter(name) != shapes.letter(fact.subject):
                    _push(self.children[name.lower()], fact)

    def _retire(self, law: Fact) -> None:
        """Forget what the variable's letter stood for in earlier sections, as y₁ and y₂ for y."""
        self.definitions.pop(law.subject, None)
        for name in [name for name in self.laws if name != law.subject]:
            related = law.subject == shapes.letter(name) or name == shapes.letter(law.subject)
            if related and self.laws[name][0].sentence.section is not law.sentence.section:
                del self.laws[name]

    def sharpen(self, old: Fact, new: Fact) -> None:
        """Put a sharper form of a law in its place."""
        for facts in (
            self.laws.get(old.subject, []),
            self.recent,
            *(self.children[n.lower()] for n in old.names),
        ):
            facts[:] = [new if fact is old else fact for fact in facts]
        self.borne_out.add(new)

    def note_posterior(self, fact: Fact, link: Link) -> None:
        """Authors go on to write E[θ] for the mean of the posterior."""
        call = call_of(link.left.node) if link.sign != "~" else None
        first = s.listed(call[1] if call else s.bare(link.left.node))[0]
        variable = link.left.part(first)
        head = variable if link.sign == "~" else f"p({variable})"
        text = head + link.text[len(link.left.text) :]
        self.posteriors[fact.subject] = replace(fact, text=text, doubtful=True)

    def as_sample(self, law: Fact) -> Fact:
        """The law of one draw, as that of n. It is made once, so that it can be borne out."""
        if law not in self.samples:
            variable, _, member = law.text.partition(r" \sim ")
            one = latex(Sym(law.subject))
            plural = not member or "_" in variable.partition("|")[0].partition(r"\mid")[0]
            vector = re.search("Dir|Mult|Bin", member)
            text = rf"{one}_1, \dots, {one}_n \sim {member}"
            self.samples[law] = law if plural or vector else replace(law, text=text)
        return self.samples[law]

    def expect(self, fact: Fact) -> None:
        """Note a fact of the document before it is reached. They come in order."""
        for subject in fact.subject.split():
            self.coming[fact.kind, subject].append(fact)

    def ahead(self, kind: Kind, subject: str, place: int) -> list[Fact]:
        """The next few facts about a subject after this place."""
        facts = self.coming.get((kind, subject), [])
        first = bisect_right(facts, place, key=lambda fact: fact.place)
        return facts[first : first + MOST_VERSIONS]

    def forget(self, section: int) -> None:
        """Drop the laws that were neither stated nor borne out in the last few sections."""
        for name, laws in list(self.laws.items()):
            last = max(laws[0].sentence.section.number, self.used.get(name, 0))
            if section - last > MOST_SECTIONS:
                del self.laws[name]
        self.recent = [law for law in self.recent if law.subject in self.laws]

    def law(self, name: str) -> Fact | None:
        return next((self.laws[one][0] for one in variables(name) if self.laws.get(one)), None)

    def is_in_force(self, fact: Fact) -> bool:
        """Whether a law has not been replaced. Any other fact is taken to be in force."""
        law = self.law(fact.subject)
        return fact.kind != "law" or (law is not None and law.place == fact.place)

    def definition(self, name: str) -> Fact | None:
        return next(iter(self.definitions.get(name, ())), None)

    def below(self, laws: Iterable[Fact]) -> Iterator[Fact]:
        """The laws in force that depend on these."""
        for law in laws:
            for child in self.children.get(law.subject, ()):
                if self.law(child.subject) is child:
                    yield child


def _push(facts: list[Fact], fact: Fact) -> None:
    facts[:] = [fact, *(old for old in facts if old.text != fact.text)][:MOST_VERSIONS]
