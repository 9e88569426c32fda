"""`Notes`: what an author's script fills in."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from symbayes import api, reader
from symbayes.api import Derivation
from symbayes.api.estimates import computed_example
from symbayes.errors import CannotDerive, SymbayesError
from symbayes.figures import Figure
from symbayes.kernel.argument import Text
from symbayes.model.family import Family
from symbayes.model.quantities import Law
from symbayes.notes import building, claims, matrices, prose, statements
from symbayes.notes.chains import Calc
from symbayes.notes.contents import (
    Bullets,
    Chapter,
    Derived,
    Heading,
    Illustration,
    Item,
    Mention,
    Own,
    Solution,
    Strong,
)
from symbayes.notes.numbering import Captioned, fitted
from symbayes.notes.prose import Words
from symbayes.printing import Notation
from symbayes.printing.notation import NotationLike
from symbayes.reader import Context, Conventions
from symbayes.render import Detail, Layout, Style
from symbayes.render import prose as typeset
from symbayes.render import title as title_of


class Notes:
    """A handout, or a chapter of a course. Every formula is verified as it is added.

    `notation`, `detail` and `layout` hold throughout. When several scripts are built together,
    `chapter` puts them in order. `preamble` is LaTeX that goes before \\begin{document}, and
    `families` are the author's own, which formulas may then name. `conventions` say what the name
    of a family means, as in {"gamma": "scale"}.

    In any words, a `formula` in backticks is typeset, and verified if it is a claim, and [@name]
    becomes the number of the result or figure with that name. All else stays text.
    """

    def __init__(
        self,
        title: Words,
        *,
        author: Words = "",
        chapter: int | None = None,
        notation: NotationLike = None,
        detail: Detail = "all",
        layout: Layout = "page",
        preamble: str = "",
        families: Iterable[Family] = (),
        conventions: Conventions = None,
    ) -> None:
        if not isinstance(chapter, int | None):
            raise SymbayesError(f"chapter is a whole number, not {chapter!r}")
        self.chapter = chapter
        self._families = (*families, *reader.families_of(conventions))
        self._conventions = [family for family in self._families if family.convention]
        self._givens: tuple[Any, ...] = ()
        self._context = reader.read_givens((), self._families)
        self._style = Style(Notation.of(notation), detail, layout)
        self._title, self._author = self._words(title), self._words(author)
        if any(isinstance(part, Mention) for part in (*self._title, *self._author)):
            raise SymbayesError("the title of notes cannot refer to a result or a figure")
        self._preamble = preamble
        # A chain grows after it is added, so each item is looked at only when it is printed.
        self._items: list[Callable[[], Item]] = []
        self._names: set[str] = set()
        self._exercises = self._parts = 0
        self._solving = False

    def assume(self, *givens: Any) -> None:
        """Take these for granted from here on, in place of any earlier. Nothing is printed."""
        of_numbers = () if claims.has_matrices("", givens) else givens
        self._context = reader.read_givens(of_numbers, self._families)
        self._givens = givens

    def section(self, title: Words) -> None:
        self._add(Heading(self._words(title), 1))

    def subsection(self, title: Words) -> None:
        self._add(Heading(self._words(title), 2))

    def text(self, words: Words, *, given: Any = ()) -> None:
        """Add prose. A blank line starts a paragraph."""
        context = self._given(given)
        for paragraph in prose.paragraphs(words, context):
            self._add(Own((self._fit(paragraph, context),), context.model))

    def items(self, *items: Words, given: Any = ()) -> None:
        """Add a bulleted list."""
        if items:
            context = self._given(given)
            self._add(Bullets(tuple(self._words(i, context) for i in items), context.model))

    def equation(self, claim: Any, *, given: Any = (), name: str = "", check: bool = True) -> None:
        """Display and number a statement, once it is verified or, without `check`, vouched for.

        A definition, written with :=, joins what is assumed.
        """
        source, carried = claims.source_of(claim)
        if claims.has_matrices(source, givens := (*self._givens, *claims.listed(given))):
            chains = matrices.displayed(source, (*givens, *self._conventions), check)
            self._add(Own(chains, chains[0].model, self._claim(name), numbered=True))
            return
        context = self._given((*claims.listed(given), *carried))
        chains = statements.displayed(source, context, check)
        fitted(chains, context.model, self._style.notation)
        if statements.is_definition(source, context):
            self.assume(*self._givens, source)
        self._add(Own(chains, context.model, self._claim(name), numbered=True))

    def calc(
        self, start: Any, *, given: Any = (), name: str = "", variable: str | None = None
    ) -> Calc:
        """Start a chain of the author's own steps. With a `name`, its last line is numbered."""
        if claims.has_matrices(start, givens := (*self._givens, *claims.listed(given))):
            steps: Calc = matrices.MatrixCalc(start, (*givens, *self._conventions))
        else:
            steps = Calc(start, self._given(given), variable)
        self._claim(name)
        self._items.append(lambda: Own((steps.chain,), steps.chain.model, name, bool(name)))
        return steps

    def derive(
        self,
        quantity: Any,
        *,
        given: Any = (),
        title: Words | None = None,
        name: str = "",
        notation: NotationLike = None,
        detail: Detail | None = None,
        in_full: bool = False,
    ) -> Derivation:
        """Add a derivation: a name from the catalogue, a quantity, or a `Derivation`.

        What the notes have derived before is cited, unless `in_full` is set. An empty `title`
        leaves the heading out.
        """
        derivation = self._derivation(quantity, given).styled(notation=notation, detail=detail)
        usual = () if self._solving else title_of(derivation.general)
        heading = usual if title is None else self._words(title)
        name = self._claim(name) or derivation.name
        self._add(Derived(self._checked(derivation), heading, name, in_full=in_full))
        return derivation

    def example(
        self,
        quantity: Any,
        values: Mapping[Any, Any] | None = None,
        /,
        *,
        given: Any = (),
        **named: Any,
    ) -> Derivation:
        """Put numbers into a result, which is cited if the notes have it and stated otherwise.

        The values may go by the names of the notes' notation, and may include data that the result
        does not use. A quantity with no closed form is computed as a decimal. The worked derivation
        is returned.
        """
        chosen = {**(values or {}), **named}
        try:
            derivation = self._checked(self._derivation(quantity, given))
        except CannotDerive:
            givens = (*self._givens, *claims.listed(given))
            asked, model = api.question(quantity, givens, self._families)
            if isinstance(asked, Law):
                raise
            worked = computed_example(asked, model, chosen, self._style.notation)
        else:
            worked = derivation.styled(notation=derivation.notation or self._style.notation)
            worked = replace(worked.at(chosen), notation=derivation.notation)
            general = worked.general
            if not chosen and general.model.resolve(general.results[0].right).free:
                raise SymbayesError("an example needs values, as in example('beta.mean', alpha=5)")
        self._add(Derived(worked, (), worked.name, steps=False))
        return worked

    def figure(self, figure: Figure, caption: Words, *, name: str = "") -> None:
        """Add what `plot` returns."""
        if not isinstance(figure, Figure):
            raise SymbayesError(f"a figure is what plot() returns, not {type(figure).__name__}")
        words = self._words(caption)
        self._add(Illustration(figure, words, self._context.model, self._claim(name)))

    def exercise(self, words: Words = "", *, title: Words = "", given: Any = ()) -> None:
        """Start the next numbered exercise. A model that is `given` is assumed from here on."""
        self._expect_question()
        if givens := claims.listed(given):
            self.assume(*givens)
        self._exercises, self._parts = self._exercises + 1, 0
        named = self._words(title)
        self._add(Heading((f"Exercise {self._exercises}", *(named and (": ", *named))), 2))
        self.text(words)

    def part(self, words: Words, *, given: Any = ()) -> None:
        """Add the next lettered part of the exercise."""
        self._expect_question()
        if not self._exercises:
            raise SymbayesError("a part belongs to an exercise, so call exercise() first")
        if self._parts == len(ascii_lowercase):
            raise SymbayesError("an exercise has the parts (a) to (z); start another")
        context = self._given(given)
        first, *rest = prose.paragraphs(words, context) or [()]
        for paragraph in ((Strong(f"({ascii_lowercase[self._parts]})"), " ", *first), *rest):
            self._add(Own((self._fit(paragraph, context),), context.model))
        self._parts += 1

    @contextmanager
    def solution(self) -> Iterator[None]:
        """What is added within this block is printed only in the version with solutions.

        What the block assumes or defines holds only within it.
        """
        self._expect_question()
        outer = self._items, self._givens, self._context
        inner: list[Callable[[], Item]] = []
        self._items, self._solving = inner, True
        try:
            yield
        finally:
            (self._items, self._givens, self._context), self._solving = outer, False
        self._items.append(lambda: Solution(tuple(item() for item in inner)))

    def _expect_question(self) -> None:
        if self._solving:
            raise SymbayesError("a solution cannot hold an exercise, a part or another solution")

    def save(self, path: str | PathLike[str]) -> building.Built:
        """Write a .pdf, or a .tex or .md file with a folder of figures beside it.

        Solutions to exercises go only into a second file, whose name ends in -solutions.
        """
        whole, output = building.document([self.contents]), building.output_of(path)
        return building.build(building.versions(whole, Path(path)), output)

    def fragment(self, name: str, *, layout: Layout = "article") -> str:
        """One named result as LaTeX, for a document that loads amsmath and amssymb."""
        return building.fragment(self.contents, name, Style(layout=layout).layout)

    @property
    def contents(self) -> Chapter:
        style, items = self._style, tuple(item() for item in self._items)
        return Chapter(
            self._title,
            items,
            style.notation,
            style.detail,
            style.layout,
            self._author,
            self._preamble,
        )

    def _add(self, item: Item) -> None:
        self._items.append(lambda: item)

    def _claim(self, name: str) -> str:
        if name and not (isinstance(name, str) and re.fullmatch(prose.NAME, name)):
            raise SymbayesError(
                f"a name has letters and digits, with . _ - between, unlike {name!r}"
            )
        if name and name in self._names:
            raise SymbayesError(f"two things in the notes are called {name!r}")
        self._names.add(name)
        return name

    def _given(self, given: Any) -> Context:
        more = claims.listed(given)
        return self._context.extended(*more) if more else self._context

    def _words(self, words: Words, context: Context | None = None) -> Text:
        context = context or self._context
        return self._fit(prose.sentence(words, context), context)

    def _fit(self, words: Text, context: Context) -> Text:
        fitted([words], context.model, self._style.notation)
        return words

    def _derivation(self, quantity: Any, given: Any) -> Derivation:
        more = claims.listed(given)
        if isinstance(quantity, Derivation):
            if more:
                raise SymbayesError("a finished derivation takes no more givens")
            return quantity
        standing = () if isinstance(quantity, str) and api.is_name(quantity) else self._givens
        return api.derive(quantity, (*standing, *more), families=self._families)

    def _checked(self, derivation: Derivation) -> Derivation:
        """Refuse now, at the author's line, a notation in which its symbols collide."""
        derivation.styled(notation=derivation.notation or self._style.notation)
        return derivation

    def __str__(self) -> str:
        return building.document([self.contents]).text().rstrip("\n")

    def __repr__(self) -> str:
        items = list(self.contents.walk())
        counts = {
            "section": sum(isinstance(item, Heading) and item.level == 1 for item in items),
            "derivation": sum(isinstance(item, Derived) and item.steps for item in items),
            "figure": sum(isinstance(item, Illustration) for item in items),
        }
        listed = ", ".join(f"{n} {kind}{'s' * (n != 1)}" for kind, n in counts.items())
        return f"<Notes {typeset(self._title, 'text')!r}: {listed}>"

    def _repr_markdown_(self) -> str:
        def embedded(shown: Captioned) -> str:
            encoded = base64.b64encode(shown.figure.encode("png", dpi=110)).decode()
            return f"data:image/png;base64,{encoded}"

        return building.document([self.contents]).markdown(embedded)
