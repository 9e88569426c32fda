"""Each formula in its place: its chains, the words around it and the families being spoken of."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from symbayes.errors import SymbayesError
from symbayes.lint.context import symbols, wording
from symbayes.lint.context.families import mentions
from symbayes.lint.context.pages import Page
from symbayes.lint.context.sentences import Section, Sentence
from symbayes.lint.context.statements import EQUALITIES, Chain, Side, chains
from symbayes.lint.pieces import Directive, Formula, Macro
from symbayes.lint.preamble import Preamble
from symbayes.model.families import named
from symbayes.model.family import Family
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of

_CELL = re.compile(r"[|&]")
_ITEM_HEAD = re.compile(r"[|&:：]")
_LONGEST_NAME = 3
_NEAR = 300
_MOST_BESIDE = 12
_MOST_TOPICS = 4
_FACTOR = re.compile(r"(?:\\l(?:n|og) ?)?(q[^()]{0,20}\([^(),|]+\))")
"""A factor of a variational approximation, perhaps in a logarithm."""


@dataclass(frozen=True)
class Topic:
    """A distribution that was named in or just above `sentence`. A stranger has no `families`."""

    families: tuple[Family, ...]
    sentence: Sentence
    section: Section
    in_title: bool = False
    apart: bool = False


@dataclass(frozen=True, eq=False)
class Passage:
    """A formula, which is the `number`th of its sentence.

    `lead` is the last sentence of its section that has no formula, such as the lead-in to a list.
    `topics` come latest first. It is `assumed` if the author puts it forward, `supposed` if only as
    one case, and `explains` if it says what a symbol before it means.
    """

    formula: Formula
    chains: tuple[Chain, ...]
    error: SymbayesError | None
    sentence: Sentence
    number: int
    lead: str
    topics: tuple[Topic, ...]
    page: Page
    assumed: bool = False
    supposed: bool = False
    explains: bool = False
    header: str = ""
    """The first row of the table that it is in."""
    inherited: int = 0
    """How much of its chains' text is from a formula before it: the ends of the chain that it
    `continues`, or else the variable whose distribution it is."""
    continues: bool = False
    company: Sequence["Passage"] = field(default=(), repr=False)
    """All the formulas of its sentence, itself among them."""

    @cached_property
    def line(self) -> int:
        return self.formula.source.locate(self.formula.start)[0]

    @property
    def before(self) -> str:
        end = self.sentence.places[self.number]
        return self.sentence.text[max(end - _NEAR, 0) : end]

    @property
    def after(self) -> str:
        """The words between it and the next formula of its sentence."""
        return self.sentence.words[self.number + 1]

    @property
    def column(self) -> str:
        """The heading of its column, if it is alone in a cell of a table."""
        words = self.sentence.words[self.number : self.number + 2]
        is_alone = _CELL.search(words[0].rstrip()[-1:]) and _CELL.match(words[1].lstrip() or "&")
        place = len(_CELL.findall(self.sentence.text, 0, self.sentence.places[self.number]))
        return "".join(_CELL.split(self.header)[place : place + 1]).strip() if is_alone else ""

    @property
    def around(self) -> str:
        """Its sentence, or the lead-in to its list or display if that has no words of its own."""
        middle = self.sentence.places[self.number]
        own = self.sentence.text[max(middle - _NEAR, 0) : middle + _NEAR]
        is_led = self.sentence.item or not any(map(str.isalpha, self.before))
        return f"{own} {self.lead}" if is_led else own

    def beside(self, reach: int = _MOST_BESIDE) -> list[Chain]:
        """The chains of its sentence that are at most `reach` formulas away, its own included."""
        near = self.company[max(self.number - reach, 0) : self.number + reach + 1]
        return [chain for passage in near for chain in passage.chains]

    def owns(self, side: Side) -> bool:
        """Whether a side of one of its chains is written in the formula itself."""
        return side.span is not None and side.span.end > self.inherited

    @property
    def alone(self) -> Side | None:
        """The formula's one side, if it has no relation."""
        is_alone = len(self.chains) == 1 and not self.chains[0].signs
        return self.chains[0].sides[0] if is_alone else None


def passages(sentences: Sequence[Sentence], page: Page) -> Iterator[list[Passage | Directive]]:
    """The formulas and comments of each sentence, in order."""
    return map(_Reader(page).take, sentences)


@dataclass
class _Reader:
    page: Page
    preamble: Preamble = field(default_factory=Preamble)
    topics: tuple[Topic, ...] = ()
    last: Sentence | None = None
    latest: Passage | None = None
    """The last formula that the next one could continue."""
    posterior: tuple[Passage, str] | None = None
    """The last formula for a posterior of one variable, and its "θ | y ~" or "q(θ) ="."""
    lead: str = ""
    header: str = ""

    def take(self, sentence: Sentence) -> list[Passage | Directive]:
        self.topics = _topics(sentence, self.last, self.topics)
        if not self.last or self.last.section is not sentence.section:
            self.lead = ""
        is_row = len(_CELL.findall(sentence.text, 0, _NEAR)) > 1
        self.header = (self.header or sentence.text[:_NEAR]) if is_row else ""
        found = list(self._parts(sentence))
        if not sentence.formulas and sum(map(str.isalpha, sentence.text[:_NEAR])) > 2:
            self.lead = sentence.text[-_NEAR:]
        elif sentence.formulas and not sentence.item:
            self.lead = ""
        self.last = sentence
        return found

    def _parts(self, sentence: Sentence) -> Iterator[Passage | Directive]:
        notices, previous = list(reversed(sentence.notices)), None
        company: list[Passage] = []
        topics = _in_item(sentence, self.topics) if self.header or sentence.item else self.topics
        for number, formula in enumerate([*sentence.formulas, None]):
            while notices and notices[-1][0] == number:
                notice = notices.pop()[1]
                if isinstance(notice, Macro):
                    self.preamble = self.preamble.defining(notice.text)
                else:
                    yield notice
            if formula is not None:
                cut = _cut(formula, self.preamble)
                passage = Passage(
                    formula,
                    *cut,
                    sentence,
                    number,
                    self.lead,
                    topics,
                    self.page,
                    header=self.header,
                    company=company,
                )
                passage = _recognised(_continued(passage, self.latest), self.posterior)
                previous = _with_role(passage, previous)
                self.posterior = _posterior_in(previous) or self.posterior
                self.latest = previous if formula.display or not previous.alone else self.latest
                company.append(previous)
                yield previous


def _in_item(sentence: Sentence, topics: tuple[Topic, ...]) -> tuple[Topic, ...]:
    """A family that starts a row of a table, or a list's item before its colon, is its heading.

    A row is not about the family of another row.
    """
    first, *rest = _ITEM_HEAD.split(sentence.text[:_NEAR].lstrip("| "), 1)
    found = [one.families for one in mentions(first, title=True)] if rest else []
    found = found or [*filter(None, [named(re.sub(wording.HOLE, "", first).strip())])] * bool(rest)
    if _CELL.search(sentence.text):
        topics = tuple(x for x in topics if x.in_title or not _CELL.search(x.sentence.text))
    elif len(first.split()) > _LONGEST_NAME:
        return topics
    return (*(Topic(one, sentence, sentence.section, True) for one in found[:1]), *topics)


def _cut(formula: Formula, preamble: Preamble) -> tuple[tuple[Chain, ...], SymbayesError | None]:
    if not formula.closed:
        return (), SymbayesError("its closing delimiter is missing")
    try:
        return chains(formula.text, preamble.used_in(formula.text)), None
    except SymbayesError as error:
        return (), error


def _continued(passage: Passage, latest: Passage | None) -> Passage:
    """The passage, with the ends of the last formula's chain before it if it starts with =."""
    if not passage.chains or not passage.chains[0].sides[0].is_missing or not latest:
        return passage
    if passage.header:  # A cell does not go on from the row above.
        return passage
    if not latest.chains or passage.sentence.number - latest.sentence.number > 2:
        return passage
    # In "Mean $= a$", the word is the left side.
    words = passage.sentence.words[passage.number][-_NEAR:].rstrip(" *_")
    is_named = words[-1:].isalpha() and not wording.CONTINUES.search(words)
    if not passage.formula.display and (is_named or words.endswith("(")):
        return passage
    chain, macros = latest.chains[-1], (*latest.chains[-1].macros, *passage.chains[0].macros)
    sign = r"\propto" if "∝" in chain.signs else "="
    ends = [side.text for side in dict.fromkeys([chain.sides[0], chain.sides[-1]])]
    start = f" {sign} ".join(ends) + " "
    if chain.is_condition or set(chain.signs) - {*EQUALITIES, "∝"}:
        return passage
    with suppress(SymbayesError):
        joined = chains(start + passage.formula.text, tuple(dict.fromkeys(macros)))
        return replace(passage, chains=joined, inherited=len(start), continues=True)
    return passage


def _posterior_in(passage: Passage) -> tuple[Passage, str] | None:
    chain = next((one for one in passage.chains[:1] if one.signs), None)
    if chain is None:
        return None
    head = chain.sides[0]
    if factor := _FACTOR.fullmatch(head.text):
        return passage, f"{factor[1]} ="
    about, call = symbols.law_in(head.node), call_of(head.node)
    if not about or about.of[1:] or about.is_other or not symbols.is_on_data(about):
        return None
    return passage, rf"{head.part(call[1] if call else head.node)} \sim"


def _recognised(passage: Passage, posterior: tuple[Passage, str] | None) -> Passage:
    """The passage as θ | y ~ …, if words say that the posterior before it is this distribution."""
    side, sentence = passage.alone, passage.sentence
    if not side or not posterior or not sentence.section.within(posterior[0].sentence.section):
        return passage
    place, name = sentence.places[passage.number], ""
    for mention in (one for one in sentence.mentions if one.end >= place - 1 >= one.start):
        is_listed = mention.families and isinstance(side.node, s.Fence)
        place, name = mention.start, rf"\mathrm{{{mention.families[0].name}}}" if is_listed else ""
    before, after = sentence.text[max(place - _NEAR, 0) : place], passage.after
    is_next = sentence.number - posterior[0].sentence.number <= 1
    is_said = wording.POSTERIOR_IS.search(before) or (is_next and wording.KERNEL_IS.search(before))
    call = call_of(s.bare(side.node))
    is_law = name or (call and symbols.families_of(side.node) and not s.is_barred(call[1]))
    if not is_said or not is_law or wording.NOT_POSTERIOR.match(after):
        return passage
    start = f"{posterior[1]} {name}"
    macros = tuple(dict.fromkeys((*posterior[0].chains[0].macros, *passage.chains[0].macros)))
    with suppress(SymbayesError):
        joined = chains(start + passage.formula.text, macros)
        return replace(passage, chains=joined, inherited=len(start))
    return passage


def _with_role(passage: Passage, previous: Passage | None) -> Passage:
    words = passage.sentence.words[passage.number][-80:]
    if previous and wording.JOINS.fullmatch(words):
        # In "if a = 1, E[X] = 1", a bare comma may end the supposition.
        is_simple = all(len(one.text) < 20 and "(" not in one.text for one in passage.chains)
        is_listed = "and" in words or not passage.formula.display
        if is_listed and (is_simple or words.strip() != "," or not previous.supposed):
            roles = {name: getattr(previous, name) for name in ("assumed", "supposed", "explains")}
            return replace(passage, **roles)
    supposed = bool(wording.SUPPOSED.search(words))
    explains = bool(wording.EXPLAINS.search(passage.sentence.words[passage.number][:200]))
    explains |= previous is not None and previous.explains and not previous.formula.display
    assumed = supposed or bool(wording.ASSUMED.search(words))
    return replace(passage, assumed=assumed, supposed=supposed, explains=explains)


def _topics(
    sentence: Sentence, last: Sentence | None, known: tuple[Topic, ...]
) -> tuple[Topic, ...]:
    new: list[Topic] = []
    path = sentence.section.path
    for depth, (number, heading) in enumerate(path, 1):
        if last is None or number > last.section.number:
            section = Section(number, path[:depth])
            titled = mentions(heading.text[:_NEAR], title=True)
            new += [Topic(one.families, sentence, section, True, one.apart) for one in titled]
    said = sentence.mentions
    new += [Topic(one.families, sentence, sentence.section, False, one.apart) for one in said]
    latest: dict[object, Topic] = {}
    for topic in (*reversed(new), *known):
        if sentence.section.within(topic.section):
            latest.setdefault((topic.families, topic.in_title), topic)
    return tuple(latest.values())[:_MOST_TOPICS]
