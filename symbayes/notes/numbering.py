"""From chapters to the passages that are printed, with every number and reference in place."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import count
from typing import TypeAlias

from symbayes.errors import SymbayesError
from symbayes.figures import Figure
from symbayes.kernel.argument import Argument, Case, Cases, Chain, Text
from symbayes.model.model import Model
from symbayes.model.terms import Relation, Sym, Term
from symbayes.notes.citing import Record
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
    reworded,
)
from symbayes.notes.settings import Stated
from symbayes.printing import Notation
from symbayes.printing.phrases import listed
from symbayes.render import Block, Cite, Format, Raw, Results, in_notation, outline
from symbayes.render.outline import statement as opening
from symbayes.render.outline import terms_of


@dataclass(frozen=True)
class Title:
    text: Text
    level: int
    notation: Notation


@dataclass(frozen=True)
class Passage:
    blocks: tuple[Block, ...]
    notation: Notation
    labels: dict[Term | Chain, str] = field(default_factory=dict)
    cites: dict[Term | Chain, Cite] = field(default_factory=dict)


@dataclass(frozen=True)
class Captioned:
    """A figure with its caption. `name` is that of its file."""

    figure: Figure
    caption: Text
    notation: Notation
    name: str
    number: str = ""


Part: TypeAlias = Title | Passage | Captioned


def fitted(blocks: Iterable[Block], model: Model, notation: Notation) -> Notation:
    """The notation for an author's blocks. It is refused if two symbols would look the same."""
    parts = tuple(part for block in blocks for part in terms_of(block))
    known = sorted(model.symbols, key=lambda symbol: symbol.name)
    return in_notation(Argument("", model, (*parts, *known), (), (), (), ()), notation)[1]


def arrange(chapters: Sequence[Chapter], form: Format, excerpt: bool = False) -> list[Part]:
    """Several chapters each get a title, and number their equations and figures as 2.1, 2.2."""
    draft = _Draft()
    parts: list[Part] = []
    for chapter in chapters:
        draft.model = Stated()
        if len(chapters) > 1:
            parts.append(Title(chapter.title, 0, chapter.notation))
        parts += [part for item in chapter.items for part in draft.parts(item, chapter)]
    numbers = _Numbers(form, excerpt)
    parts = [numbers.assign(part, draft) for part in parts]
    numbers.share(draft.aliases)
    return [numbers.filled(part) for part in parts]


@dataclass(frozen=True)
class _Result:
    labels: tuple[str, ...]
    proved: bool


def _claim(argument: Argument) -> Hashable:
    return argument.model, argument.conditions, argument.results


def _recalled(
    labels: Sequence[str], example: tuple[Text | Chain, ...], label: Text
) -> tuple[Block, ...]:
    first, last = Mention(labels[0]), Mention(labels[-1])
    span = (first,) if first == last else (first, " and " if len(labels) == 2 else " to ", last)
    if example and isinstance(example[0], tuple):
        return _example(example, label, (", by ", *span))
    return (("This is the result ", *span, "."),)


def _example(blocks: tuple[Text | Chain, ...], label: Text, source: Text = ()) -> tuple[Block, ...]:
    """With values, an example opens with a sentence that ends in a colon."""
    if not blocks or not isinstance(words := blocks[0], tuple):
        return blocks
    return (*label, *words[:-1], *source, words[-1]), *blocks[1:]


def _opened_by(word: Term, parts: list[Part], notation: Notation) -> list[Part]:
    """The parts with a word at the start of their first paragraph, or else as a paragraph."""
    match parts:
        case [Passage(blocks=(tuple() as words, *blocks)) as first, *rest]:
            return [replace(first, blocks=((word, " ", *words), *blocks)), *rest]
    return [Passage(((word,),), notation), *parts]


class _Draft:
    """The first pass, which decides what is shown and what is only cited."""

    def __init__(self) -> None:
        self.record = Record()
        self.model = Stated()
        self.optional: set[str] = set()
        self.aliases: dict[str, str] = {}
        self._stated: dict[Hashable, _Result] = {}
        self._named: dict[Term, str] = {}
        self._taken: set[str] = set()
        self._unnamed = {"equation": count(1), "figure": count(1)}

    def parts(self, item: Item, chapter: Chapter, *, solving: bool = False) -> Iterator[Part]:
        notation = chapter.notation
        match item:
            case Heading(title, level):
                yield Title(title, level, fitted([title], Model(), notation))
            case Own(blocks, model, name, numbered):
                last = blocks[-1]
                self.model.read(last if isinstance(last, tuple) else ())
                passage = Passage(blocks, fitted(blocks, model, notation))
                if numbered and isinstance(last, Chain):
                    passage.labels[last] = self._label(name)
                yield passage
            case Bullets(items, model):
                self.model.read(tuple(part for words in items for part in words))
                cases = Cases((), tuple(Case((), (), words) for words in items))
                yield Passage((cases,), fitted(items, model, notation))
            case Illustration(figure, caption, model, name):
                figure = replace(figure, notation=figure.notation or notation)
                own = fitted([caption], model, notation)
                yield Captioned(figure, caption, own, self._label(name, "figure"))
            case Derived():
                if item.title:
                    yield Title(item.title, 2, fitted([item.title], Model(), notation))
                yield self._derived(item, chapter, () if solving else (Strong("Example."), " "))
            case Solution(items):
                parts = [part for i in items for part in self.parts(i, chapter, solving=True)]
                yield from _opened_by(Strong("Solution."), parts, notation)

    def _derived(self, item: Derived, chapter: Chapter, label: Text) -> Passage:
        """`label` opens its worked example."""
        derivation = item.derivation
        chosen = derivation.notation or chapter.notation
        section = derivation.section(notation=chosen, detail=derivation.detail or chapter.detail)
        argument, notation = section.fitted()
        if argument.results[0].op == "≈":
            return Passage(_example(section.example, label), notation)
        _, shown, *steps = outline(argument, section.style.detail if item.steps else "result")
        assert isinstance(shown, Results)
        claims = [_claim(derivation.general), _claim(argument)]
        for earlier in filter(None, map(self._stated.get, claims)):
            if not steps or (earlier.proved and not item.in_full):
                self.aliases.setdefault(item.name, earlier.labels[0])
                return Passage(_recalled(earlier.labels, section.example, label), notation)

        name = self._label(item.name, renumber=item.name == derivation.name)
        # An abbreviation that comes with a result is numbered only the first time.
        own = [r for r in shown.relations[1:] if not (isinstance(r.left, Sym) and r in self._named)]
        results: dict[Term, str] = {shown.relations[0]: name}
        results |= {result: f"{name}:{place}" for place, result in enumerate(own, 2)}
        stated = self._without_repeats(shown, own)
        self._named |= {result: results[result] for result in own}
        self._stated[claims[1]] = _Result(tuple(results.values()), proved=bool(steps))
        statement = (opening(self.model.shortened(argument)), *stated)
        if not item.in_full:
            steps = self.record.shortened(steps, statement, notation)
        spare = self.record.add(steps, results, name, notation)
        self.optional.update(spare.values())
        labels: dict[Term | Chain, str] = dict((*results.items(), *spare.items()))
        return Passage((*statement, *steps, *_example(section.example, label)), notation, labels)

    def _without_repeats(self, shown: Results, own: list[Relation]) -> tuple[Block, ...]:
        """The results, with a sentence in place of a list of abbreviations that was given."""
        again = [result for result in shown.relations[1:] if result not in own]
        if len(again) < 2:
            return (shown,)
        names = listed([(result.left,) for result in again])
        places = listed([(Mention(self._named[result]),) for result in again])
        return Results((shown.relations[0], *own)), ("Here ", *names, " are as in ", *places, ".")

    def _label(self, name: str, kind: str = "equation", renumber: bool = False) -> str:
        while not name or name in self._taken:
            if name and not renumber:
                raise SymbayesError(f"two things in the notes are called {name!r}")
            name, renumber = f"{kind}-{next(self._unnamed[kind])}", True
        self._taken.add(name)
        return name


class _Numbers:
    """The second pass, which counts as LaTeX will, and the third, which fills in the references."""

    def __init__(self, form: Format, excerpt: bool) -> None:
        self._form, self._excerpt = form, excerpt
        self._chapter, self._equations, self._figures = 0, count(1), count(1)
        self._references: dict[str, str | Term] = {}

    def assign(self, part: Part, draft: _Draft) -> Part:
        prefix = f"{self._chapter}." if self._chapter else ""
        match part:
            case Title(level=0):
                self._chapter += 1
                self._equations, self._figures = count(1), count(1)
            case Captioned(name=name):
                number = f"{prefix}{next(self._figures)}"
                typeset = Raw(rf"Figure~\ref{{fig:{name}}}")
                self._references[name] = typeset if self._form == "latex" else f"Figure {number}"
                return replace(part, number=number)
            case Passage(labels=labels):
                cites = {}
                for target, name in labels.items():
                    if name not in draft.optional or name in draft.record.cited:
                        cites[target] = Cite(f"eq:{name}", f"{prefix}{next(self._equations)}")
                        self._references[name] = cites[target]
                return replace(part, cites=cites)
        return part

    def share(self, aliases: dict[str, str]) -> None:
        for alias, name in aliases.items():
            self._references.setdefault(alias, self._references[name])

    def filled(self, part: Part) -> Part:
        if isinstance(part, Title):
            return replace(part, text=self._text(part.text))
        if isinstance(part, Captioned):
            return replace(part, caption=self._text(part.caption))
        blocks = tuple(map(self._block, part.blocks))
        cites = {
            self._block(target) if isinstance(target, Chain) else target: cite
            for target, cite in part.cites.items()
        }
        return replace(part, blocks=blocks, cites=cites)  # type: ignore[arg-type]

    def _block(self, block: Block) -> Block:
        if isinstance(block, Cases):
            rows = tuple(replace(row, text=self._text(row.text)) for row in block.rows)
            return replace(block, rows=rows)
        return reworded(block, self._text)

    def _text(self, text: Text) -> Text:
        return tuple(map(self._part, text))

    def _part(self, part: str | Term) -> str | Term:
        if isinstance(part, Strong):
            bold = {"latex": rf"\textbf{{{part.words}}}", "markdown": f"**{part.words}**"}
            return Raw(bold.get(self._form, part.words))
        return self._reference(part) if isinstance(part, Mention) else part

    def _reference(self, mention: Mention) -> str | Term:
        if mention.name in self._references:
            return self._references[mention.name]
        if self._excerpt:
            return Cite(f"eq:{mention.name}", "?")
        near = get_close_matches(mention.name, self._references, n=3, cutoff=0.7)
        raise SymbayesError(
            f"{mention.place}: nothing in the notes is called {mention.name!r}"
            + (f"; did you mean {', '.join(near)}?" if near else "")
        )
