"""Each formula in its place: its chains, the words around it and the families being spoken of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from symbayes.errors import SymbayesError
from symbayes.lint import cues
from symbayes.lint.claims import Chain, chains
from symbayes.lint.mentions import mentions
from symbayes.lint.pieces import Directive, Formula, Macro
from symbayes.lint.preamble import Preamble
from symbayes.lint.sentences import HOLE, Section, Sentence
from symbayes.model.family import Family

_NEAR = 400
_MOST_TOPICS = 6


@dataclass(frozen=True)
class Topic:
    """A distribution that was named in or just above `sentence`. A stranger has no `family`."""

    family: Family | None
    sentence: Sentence
    section: Section
    in_title: bool = False


@dataclass(frozen=True, eq=False)
class Passage:
    """A formula, which is the `number`th of its sentence.

    Its chains are counted through the document from `place`. `lead` is the sentence before, and
    `topics` come latest first. It is `assumed` if the author puts it forward, and `supposed` if
    only as one case.
    """

    formula: Formula
    chains: tuple[Chain, ...]
    error: SymbayesError | None
    preamble: Preamble
    sentence: Sentence
    number: int
    place: int
    lead: str
    topics: tuple[Topic, ...]
    introduction: str = ""
    """The last sentence of its section that has no formula, such as the lead-in to a list."""
    assumed: bool = False
    supposed: bool = False

    @cached_property
    def before(self) -> str:
        return HOLE.join(self.sentence.words[max(self.number - 12, 0) : self.number + 1])[-_NEAR:]

    @cached_property
    def after(self) -> str:
        return HOLE.join(self.sentence.words[self.number + 1 : self.number + 12])[:_NEAR]

    @property
    def beside(self) -> tuple[Formula, ...]:
        """The formulas near it in its sentence, and itself."""
        return self.sentence.formulas[max(self.number - 4, 0) : self.number + 5]

    @cached_property
    def around(self) -> str:
        return self.before + HOLE + self.after


def passages(
    sentences: Sequence[Sentence],
) -> Iterator[tuple[Sentence, list[Passage | Directive]]]:
    """Each sentence, with its formulas and comments in order."""
    preamble = Preamble()
    topics: tuple[Topic, ...] = ()
    place, last, introduction = 0, None, ""
    for sentence in sentences:
        topics = _topics(sentence, last, topics)
        lead = last.text[-_NEAR:] if last and last.section is sentence.section else ""
        introduction = introduction if lead else ""
        notices = list(reversed(sentence.notices))
        found: list[Passage | Directive] = []
        previous = None
        for number, formula in enumerate([*sentence.formulas, None]):
            while notices and notices[-1][0] == number:
                notice = notices.pop()[1]
                if isinstance(notice, Macro):
                    preamble = preamble.defining(notice.text)
                else:
                    found.append(notice)
            if formula is not None:
                cut, error = _cut(formula, preamble)
                passage = Passage(
                    formula,
                    cut,
                    error,
                    preamble,
                    sentence,
                    number,
                    place,
                    lead,
                    topics,
                    introduction,
                )
                found.append(previous := _with_role(passage, previous))
                place += len(cut)
        last = sentence
        if not sentence.formulas and sum(map(str.isalpha, sentence.text[:_NEAR])) > 2:
            introduction = sentence.text[-_NEAR:]
        yield sentence, found


def _cut(formula: Formula, preamble: Preamble) -> tuple[tuple[Chain, ...], SymbayesError | None]:
    if not formula.closed:
        return (), SymbayesError("its closing delimiter is missing")
    try:
        return tuple(chains(formula.text, preamble)), None
    except SymbayesError as error:
        return (), error


def _with_role(passage: Passage, previous: Passage | None) -> Passage:
    words = passage.sentence.words[passage.number][-80:]
    if previous and cues.JOINS.fullmatch(words) and not passage.formula.display:
        # In "if a = 1, E[X] = 1", a bare comma may end the supposition.
        ends = words.strip() == "," and previous.supposed and not _are_simple(passage.chains)
        if not ends:
            return replace(passage, assumed=previous.assumed, supposed=previous.supposed)
    assumed, supposed = bool(cues.ASSUMED.search(words)), bool(cues.SUPPOSED.search(words))
    return replace(passage, assumed=assumed or supposed, supposed=supposed)


def _are_simple(cut: Sequence[Chain]) -> bool:
    return all(len(chain.text) < 20 and "(" not in chain.text for chain in cut)


def _topics(
    sentence: Sentence, last: Sentence | None, known: tuple[Topic, ...]
) -> tuple[Topic, ...]:
    new: list[Topic] = []
    path = sentence.section.path
    for depth, (number, heading) in enumerate(path, 1):
        if last is None or number > last.section.number:
            section, named = (
                Section(number, path[:depth]),
                mentions(heading.text[:_NEAR], title=True),
            )
            new += [Topic(one.family, sentence, section, True) for one in named]
    new += [Topic(one.family, sentence, sentence.section) for one in mentions(sentence.text)]
    if not new:
        return known
    latest: dict[tuple[Family | None, bool], Topic] = {}
    for topic in (*reversed(new), *known):
        latest.setdefault((topic.family, topic.in_title), topic)
    return tuple(latest.values())[:_MOST_TOPICS]
