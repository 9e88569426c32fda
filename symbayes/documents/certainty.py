"""Whether a counterexample shows a mistake by the author, and not one in our reading.

An equation that fails may be a definition, a condition, a special case, an approximation or a
claim about some other model. Each function here gives the reason to doubt, or nothing.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from symbayes import reader
from symbayes.documents import cues, shapes
from symbayes.documents.attempts import Attempt
from symbayes.documents.contexts import Situation
from symbayes.documents.facts import Fact
from symbayes.errors import SymbayesError
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import QUANTITIES
from symbayes.model.terms import ZERO, Call, Idx, Integral, Num, Prod, Relation, Sum, Sym, Term
from symbayes.numeric import value
from symbayes.printing import text
from symbayes.reader.written import other_case

LARGE = 14
"""A formula with this many nodes is not one small edit away from the truth by chance."""

MOST_CHANGE = 3
"""A slip adds or drops at most this many nodes."""

_TENDS = re.compile(r"\\(?:to|rightarrow)\s*(?:\\infty|0)\s*$|\\(?:gg|ll)\b")
_SPECIAL = ("gamma", "beta", "vector_beta", "digamma", "binomial", "factorial")


@dataclass(frozen=True)
class Case:
    """A refuted `attempt`. It is `bridged` if the sides before and after the right one agree."""

    situation: Situation
    attempt: Attempt
    bridged: bool = False

    def doubt(self) -> str | None:
        """What can be said against the refutation before a repair is looked for."""
        passage, link = self.situation.passage, self.attempt.link
        if cues.WRONG.search(passage.around) or cues.WRONG.search(passage.formula.text):
            return "the text suggests that it is not meant to hold"
        if link.sign not in ("=", "∝", "~", "≡", ":=") and not (
            link.sign == "≈" and self.is_figure
        ):
            return "it may be meant as a condition or an approximation"
        if cues.OTHERWISE.search(passage.around):
            return "the text suggests another convention, or another model"
        if (
            any(_TENDS.search(formula.text) for formula in passage.beside)
            and "lim" not in link.text
        ):
            return "it may hold only in the limit"
        asked = [
            part for side in self.sides for part in side.walk() if isinstance(part, QUANTITIES)
        ]
        if asked and self._is_about_parameter and not any(quantity.given for quantity in asked):
            if cues.UPDATED.search(passage.lead + passage.before):
                return "it may be about the posterior"
        for fact in self.attempt.unread:
            if fact.kind != "condition" and (fact.kind != "law" or self.is_modelled):
                return f"it may rest on {fact.text}, which was not understood"
        for fact in self.attempt.givens:
            if fact.doubtful or fact in self.situation.memory.suspect:
                return f"the fault may lie in {fact.text}"
        if self.is_figure and not (self.bridged and _size(self.sides[1]) >= LARGE):
            return self._doubt_of_figures()
        strays = [
            name for name in self.attempt.verdict.strays if Sym(name) in self._cast(self.faulty)
        ]
        if len(strays) > 1 and not link.has_slip:
            return f"nothing says how {text(Sym(strays[0]))} is related to the other symbols"
        letters = {symbol.name for side in self.sides for symbol in side.free}
        if (
            not self.is_modelled
            and letters
            and ("I" in letters or all(n[0].isupper() for n in letters))
        ):
            return "its capitals may be matrices"
        if self.bridged:
            return None
        if ZERO in self.sides and not self.is_modelled:
            return "it may be an equation to solve"
        if self.is_modelled and (shift := self._shift(telling=_size(self.faulty) >= LARGE)):
            return shift
        if any(not side.free and not side.has(*QUANTITIES) for side in self.sides):
            if not self.is_identity:
                return "it may hold only at special values"
        if self.situation.is_first and not self.is_modelled and not self.is_identity:
            return "it may be a condition"
        if cues.WISHED.search(passage.before[-120:]) and self.situation.is_first:
            return "it may be an equation to solve"
        return None

    def doubt_after_repair(self) -> str | None:
        passage, repair = self.situation.passage, self.attempt.verdict.repair
        if self.is_figure:
            return None
        if stranger := self._stranger():
            return f"nothing says how {text(stranger)} is related to the other symbols"
        if repair and repair.text.lower() == self.attempt.link.text.lower():
            return "a variable and its value may share a letter here"
        change = abs(_size(self._mended) - _size(self.faulty)) if self._mended else None
        small_edit = change is not None and (change <= MOST_CHANGE or self.attempt.link.has_slip)
        if self.bridged and (small_edit or not any(side.has(Idx) for side in self.sides)):
            return None
        telling = small_edit and _size(self.faulty) >= LARGE
        if cues.ROUGH.search(passage.around) and not (telling and change in (0, 1)):
            return "the text suggests that it is approximate, or leaves out constants"
        if small_edit and (missing := self._missing()):
            return f"it may be the case of a special value of {text(missing)}"
        if self.is_modelled and (shift := self._shift(telling)):
            return shift
        if small_edit:
            enough = self.is_modelled or _size(self.faulty) >= LARGE / 2
            return None if enough else "it is too short to tell a slip from a substitution"
        if change is not None:
            return "a whole term or factor differs, and may have been left out on purpose"
        return self._doubt_of_rewriting()

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        relation = self.attempt.verdict.links[-1].relation
        return relation.left, relation.right

    @cached_property
    def faulty(self) -> Term:
        verdict = self.attempt.verdict
        left = verdict.span is not None and verdict.span[0] < len(self.attempt.link.left.text)
        return self.sides[0] if left else self.sides[1]

    @property
    def is_modelled(self) -> bool:
        implicit = any(fact.needs_model and fact.kind != "law" for fact in self.attempt.givens)
        return implicit or any(side.has(*QUANTITIES) for side in self.sides)

    @property
    def _is_about_parameter(self) -> bool:
        """Whether the link speaks of a variable with no parent, as it would of a parameter."""
        model, named = self.attempt.verdict.model, self.sides[0].free | self.sides[1].free
        assert model
        return not any(Sym(name) in named and model.parents(name) for name in model.random)

    @property
    def is_figure(self) -> bool:
        """Whether both sides come to plain numbers."""
        found = self.attempt.verdict.counterexample
        return found is not None and not found.point

    @property
    def is_identity(self) -> bool:
        """Whether the first side is a special function, an integral or a named density."""
        left, right = self.sides
        if isinstance(left, Sym) or not (left.free or right.free):
            name = shapes.named_by(self.attempt.link.left.node)
            return any(
                name in f.names and f.needs_model and f.kind != "law" for f in self.attempt.givens
            )
        special = any(isinstance(p, Call) and p.name in _SPECIAL for p in left.walk())
        return special or left.has(Integral, Density) or (left.has(Sum, Prod) and not left.has(Idx))

    def _cast(self, side: Term) -> frozenset[Sym]:
        """The symbols that a side rests on."""
        model = self.attempt.verdict.model
        assert model
        with suppress(SymbayesError):
            return model.expand(side).free
        return side.free

    @cached_property
    def _repaired(self) -> Relation | None:
        """The link after a small repair."""
        verdict, context = self.attempt.verdict, self.attempt.context
        if verdict.repair is None or verdict.repair.derived or context is None:
            return None
        with suppress(SymbayesError, IndexError):
            return next(reader.read_claim(verdict.repair.text, context)).links[-1].relation
        return None

    @property
    def _mended(self) -> Term | None:
        if self._repaired is None:
            return None
        return self._repaired.left if self.faulty is self.sides[0] else self._repaired.right

    def _missing(self) -> Sym | None:
        """A symbol that a side should have and lacks, as when it has a value or another name."""
        if self._repaired is None:
            return None
        pairs = zip((self._repaired.left, self._repaired.right), self.sides, strict=True)
        lacking = [one for new, old in pairs for one in self._cast(new) - self._cast(old)]
        if not self.is_modelled:
            lacking += self._cast(self.sides[0]) - self._cast(self._repaired.left)
        return min(lacking, key=str, default=None)

    def _stranger(self) -> Sym | None:
        """A symbol of one side alone, unless it is a slip of the pen that the repair removes."""
        memory, mended = self.situation.memory, self._mended
        shelves = (memory.explained, memory.values, memory.definitions, memory.laws)
        for name in self.attempt.verdict.strays:
            if self.bridged and any(name in law.names for law in memory.recent):
                continue
            if mended is None or Sym(name) in self._cast(mended):
                return Sym(name)
            known = any(one in shelf for one in (name, other_case(name)) for shelf in shelves)
            swapped = not known and _size(mended) >= _size(self.faulty) >= LARGE
            if not (swapped or self.attempt.link.has_slip):
                return Sym(name)
        return None

    def _shift(self, telling: bool) -> str | None:
        """Why the model in force may not be the one meant. A `telling` near miss outweighs most."""
        passage, verdict = self.situation.passage, self.attempt.verdict
        laws = [fact for fact in self.attempt.givens if fact.kind == "law"]
        if not laws:
            return None
        if telling and not self.attempt.guessed:
            return self._turn(laws, titles_only=True)
        if verdict.guesses and not self._is_fresh(laws):
            return verdict.guesses[0]
        if cues.SPECIAL.search(passage.lead[-100:] * (not passage.before.strip()) + passage.around):
            return "the text suggests a special case"
        if turn := self._turn(laws, titles_only=False):
            return turn
        if self.attempt.guessed and not self._is_announced():
            return f"it was only guessed that {self.attempt.guessed[0].text}"
        if not (telling or self._is_fresh(laws) or self._is_announced()):
            return "the model was stated in another section"
        return None

    @cached_property
    def _families(self) -> set[str]:
        model = self.attempt.verdict.model
        assert model
        parts = (part for side in self.sides for part in side.walk())
        members = [
            *(one.dist for one in model.variables),
            *(p for p in parts if isinstance(p, Dist)),
        ]
        return {member.family.name for member in members}

    def _turn(self, laws: list[Fact], titles_only: bool) -> str | None:
        """Whether a distribution outside the model has been named since the model was stated."""
        passage = self.situation.passage
        since = min(law.sentence.number for law in laws)
        for topic in passage.topics:
            is_new = topic.sentence.number > since or bool(self.attempt.guessed)
            is_near = topic.sentence.paragraph >= passage.sentence.paragraph - 1 and not titles_only
            is_above = topic.in_title and passage.sentence.section.within(topic.section)
            is_foreign = topic.family is None or topic.family.name not in self._families
            # A family that is known only by its formula may be the one that is named.
            if (
                is_new
                and is_foreign
                and (is_above or is_near)
                and not (titles_only and "" in self._families)
            ):
                return "the text has turned to another distribution"
        return None

    def _is_fresh(self, laws: list[Fact]) -> bool:
        here = self.situation.passage.sentence
        return any(
            here.section.within(law.sentence.section) or law in self.situation.memory.borne_out
            for law in laws
        )

    def _is_announced(self) -> bool:
        """Whether the sentence, the one before or a heading above names one of the families."""
        here = self.situation.passage.sentence
        return any(
            topic.family is not None
            and topic.family.name in self._families
            and here.section.within(topic.section)
            and (topic.in_title or here.paragraph - topic.sentence.paragraph <= 1)
            for topic in self.situation.passage.topics
        )

    def _doubt_of_rewriting(self) -> str | None:
        """With no small repair, the side must be a full formula in just the symbols it should have."""
        verdict, (left, right) = self.attempt.verdict, self.sides
        assert verdict.model
        doubt = "no small change makes it true, so it may be meant differently"
        here = self.situation.passage.sentence.section
        laws = [fact for fact in self.attempt.givens if fact.kind in ("law", "equation")]
        at_hand = laws and all(law.sentence.section is here for law in laws)
        if self.attempt.guessed or verdict.guesses:
            return doubt
        if isinstance(left, Sym) and at_hand and any(law.kind == "equation" for law in laws):
            return None
        if _size(self.faulty) < LARGE:
            return doubt
        if verdict.repair and self._is_factor():
            return "the sides differ by a factor, which may have been left out on purpose"
        if self.is_modelled:
            parameters = {
                symbol
                for variable in verdict.model.random.values()
                for symbol in variable.dist.free - {variable.index}
                if symbol.name not in verdict.model.random
            }
            is_whole = isinstance(left, QUANTITIES) and parameters <= self._cast(self.faulty)
            return None if at_hand and is_whole and self.faulty is right else doubt
        alike = self._cast(left) == self._cast(right) and not left.has(Idx) and not right.has(Idx)
        even = 0.8 <= _size(left) / _size(right) <= 1.25
        return None if alike and even and not self.situation.is_first else doubt

    def _is_factor(self) -> bool:
        repair = self.attempt.verdict.repair
        assert repair
        return self.attempt.link.right.text in repair.text and len(repair.edits) == 1

    def _doubt_of_figures(self) -> str | None:
        """Authors round as they go, change units, and carry a running total along a chain."""
        passage, verdict = self.situation.passage, self.attempt.verdict
        assert verdict.model
        if isinstance(self.sides[0], Sym | Idx) or isinstance(self.sides[1], Sym | Idx):
            return "it may give the symbol a new value"
        if cues.ROUGH.search(passage.around) or cues.WISHED.search(passage.before[-120:]):
            return "the text suggests that it is not exact arithmetic"
        if self.is_modelled or self.attempt.givens:
            here = passage.sentence
            stated = [fact for fact in self.attempt.givens if fact.kind != "condition"]
            if self.attempt.guessed or verdict.guesses or passage.assumed:
                return "it may be about another model"
            if any(here.paragraph - fact.sentence.paragraph > 1 for fact in stated):
                return "its numbers may come from elsewhere"
            if shift := self._shift(False):
                return shift
        elif all(isinstance(side, Num) for side in self.sides) or max(map(_size, self.sides)) < 5:
            return "it may be a label, or arithmetic of another kind"
        with suppress(SymbayesError, ZeroDivisionError, TypeError):
            left, right = (float(value(side, verdict.model, {}, 15)) for side in self.sides)
            ratio = abs(left / right)
            if 0.9 < ratio < 1.1 and left * right > 0:
                return "rounding on the way may explain it"
            if any(abs(ratio**sign / unit - 1) < 0.05 for unit in (100, 1000) for sign in (1, -1)):
                return "it may be in per cent, or in other units"
            first = next(part for part in self.sides[1].walk() if not part.children())
            carried = isinstance(first, Num) and first is not self.sides[1]
            if (
                carried
                and isinstance(first, Num)
                and abs(first.value - Fraction(left)) < 0.01 * left
            ):
                return "it may carry a running total"
            return None
        return "a side has no value"


def _size(term: Term) -> int:
    return sum(1 for _ in term.walk())
