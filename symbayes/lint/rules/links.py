"""A chain in its place on the page, and the links of it that are judged one at a time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from symbayes.lint.algebra.atoms import Total
from symbayes.lint.algebra.reading import Notation, Terms, readings
from symbayes.lint.context import asides, symbols, wording
from symbayes.lint.context.passages import Passage
from symbayes.lint.context.statements import EQUALITIES, Chain, Side
from symbayes.lint.context.table import Binding, Table
from symbayes.lint.rules.conventions import Conventions
from symbayes.lint.rules.judgements import Judgement
from symbayes.model.terms import Integral, Term
from symbayes.reader import Span

_DOT = re.compile(r"\\cdot(?!s)|·|\\langle|\\[o]dot|\\circ|\\otimes")
_SPELLINGS = {"≈": r"\approx", "∝": r"\propto", "~": r"\sim", "≤": r"\le", "≥": r"\ge"}


@lru_cache(maxsize=512)
def usual_terms(chain: Chain, notation: Notation) -> Terms:
    nodes = [side.node for side in chain.sides]
    return next(readings(chain.formula, nodes, notation, chain.is_law))


@lru_cache(maxsize=64)
def other_terms(chain: Chain, notation: Notation, within: Span) -> tuple[Terms, ...]:
    nodes = [side.node for side in chain.sides]
    return tuple(readings(chain.formula, nodes, notation, chain.is_law, within))[1:]


@dataclass(eq=False)
class Site:
    """A chain, with all that was known on reaching it."""

    chain: Chain
    passage: Passage
    table: Table
    conventions: Conventions = field(default_factory=Conventions)
    confirmed: set[int] = field(default_factory=set)
    """The places of the sides that have been found equal to the side before them."""
    is_weakened: bool = False
    """Whether a link has failed to hold, so that a proof of a later one would change nothing."""
    laws: list[Binding] = field(default_factory=list)
    """The distributions that were in force."""
    bindings: list[Binding] = field(default_factory=list)
    """What it says, if all of it is taken on trust."""
    found: list[Judgement] = field(default_factory=list)

    @cached_property
    def density(self) -> symbols.Subject | None:
        """The variables of the density that the chain starts with."""
        return symbols.density_of(self.chain.sides[0].node)

    @cached_property
    def notation(self) -> Notation:
        table, text = self.table, self.chain.formula
        functions = tuple(one for one in table.functions.items() if one[0][0] in text)
        matrices = frozenset(x for x in table.shapes.matrices - {*table.functions} if x[0] in text)
        page, settings = self.passage.page, self.conventions.settings
        return Notation(functions, settings, page.indices, page.sizes, matrices, page.primed)

    @cached_property
    def terms(self) -> Terms:
        return usual_terms(self.chain, self.notation)

    def others(self, link: "Link") -> tuple[Terms, ...]:
        """The chain in the other common readings of one link."""
        return other_terms(self.chain, self.notation, link.left.node.span.to(link.right.node.span))

    @cached_property
    def is_excused(self) -> bool:
        words = self.passage.around
        titles = self.passage.sentence.section.titles[-1:]
        is_denied = any(wording.DENIED.search(text) for text in (words, *titles))
        beside = self.passage.beside(2)
        is_limit = any(map(asides.takes_limit, beside))
        is_modular = any(map(asides.names_finite_ring, beside))
        is_asked = bool(wording.QUESTION.match(self.passage.sentence.text))
        is_inexact = is_limit or is_modular or bool(wording.APPROXIMATE.search(words))
        return is_denied or is_asked or is_inexact

    @cached_property
    def turns_to_another_case(self) -> bool:
        """Whether the words before it may change the model or the subject, and bind no symbol."""
        before = self.passage.before
        words = before if any(map(str.isalpha, before)) else self.passage.lead
        return wording.ANOTHER_CASE.search(words) is not None

    @cached_property
    def omits_constants(self) -> bool:
        """Whether the words around it say that a constant is left out."""
        return wording.UP_TO_CONSTANT.search(self.passage.around) is not None

    @cached_property
    def is_unusual(self) -> bool:
        """Whether the text is about a relative of a family, such as the discrete uniform."""
        here, topics = self.passage.sentence, (x for x in self.passage.topics if not x.apart)
        near = [one.families for one in topics if one.in_title or one.sentence is here]
        # U(a, b) may be the discrete uniform too.
        is_namesake = any(one.title.endswith(" uniform") for found in near for one in found)
        return bool(near) and (is_namesake or not any(near))

    @property
    def has_dot_product(self) -> bool:
        """Whether it has a sign for a product, with which vectors need no transpose."""
        return _DOT.search(self.chain.text) is not None

    def turns_from(self, laws: Sequence[Binding]) -> bool:
        """Whether its sentence goes on to a family that is none of these earlier laws'."""
        sentence = self.passage.sentence
        before = [x for x in sentence.mentions if x.end <= sentence.places[self.passage.number]]
        is_earlier = all(law.families and law.sentence < sentence.number for law in laws)
        own = {family.name for law in laws for family in law.families}
        return bool(laws and before and is_earlier) and all(
            one.name not in own for mention in before for one in mention.families
        )

    def link(self, left: int, right: int) -> "Link":
        """The link between two sides. After a ∝, authors write = up to that constant."""
        signs = {"=" if sign in EQUALITIES else sign for sign in self.chain.signs[left:right]}
        sign, *more = sorted(signs - {"="}) or ["="]
        sides = self.chain.sides
        return Link(self, sides[left], "" if more else sign, sides[right], (left, right))


@dataclass(frozen=True, eq=False)
class Link:
    """A relation between two sides, at these `places` in the chain unless prose supplied one."""

    site: Site
    left: Side
    sign: str
    right: Side
    places: tuple[int, int] | None = None

    @cached_property
    def text(self) -> str:
        return f"{self.left.text} {_SPELLINGS.get(self.sign, self.sign)} {self.right.text}"

    @property
    def terms(self) -> tuple[Term | None, ...]:
        return tuple(self.site.terms.sides[place] for place in self.places or ())

    @property
    def written(self) -> dict[int, Term | None]:
        """The terms of those sides that the author wrote, by their places in the chain."""
        sides = enumerate(self.site.chain.sides)
        places = self.places or [place for place, side in sides if side is self.right]
        return {place: self.site.terms.sides[place] for place in places}

    @property
    def is_first(self) -> bool:
        return not self.places or self.places == (0, 1)

    @property
    def starts_at_head(self) -> bool:
        return not self.places or self.places[0] == 0

    @property
    def follows_proportion(self) -> bool:
        return bool(self.places and "∝" in self.site.chain.signs[: self.places[0]])

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset((*self.left.symbols, *self.right.symbols))

    @cached_property
    def asked(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.left.asked, *self.right.asked)))

    @property
    def integrated(self) -> set[str]:
        """The variables of its integrals, and of its sums with no limits."""
        return {part.var.name for x in self.terms if x for part in x.find(Integral, Total)}

    def placed(self, span: tuple[int, int]) -> Span | None:
        """Where a span of `text` lies in the formula, if it lies in one of the author's sides."""
        side = self.left if span[0] <= len(self.left.text) else self.right
        first = 0 if side is self.left else len(self.text) - len(self.right.text)
        if side.span is None or not first <= span[0] <= span[1] <= first + len(side.text):
            return None
        return Span(span[0] - first + side.span.start, span[1] - first + side.span.start)
