"""Blocks as paragraphs, lists and displays, before any format or width is chosen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from symbayes.kernel.argument import Case, Cases, Chain, Step, Text
from symbayes.model.arrays import split_entry
from symbayes.model.terms import Relation, Term
from symbayes.printing.phrases import Run, listed, merged
from symbayes.render.marks import Block, Cite, Labels, Results
from symbayes.render.outline import worded


@dataclass(frozen=True)
class Row:
    """`left relation right`. A row with no `left` continues the one above it."""

    left: Term | None
    relation: str
    right: Term
    reason: Text = ()
    cite: Cite | None = None
    stop: str = ""


@dataclass(frozen=True)
class Display:
    rows: tuple[Row, ...]

    def excerpt(self, start: int, end: int) -> "Display":
        """Some of the rows. If the first continues a chain, it gets a left side to stand on."""
        first, *rest = self.rows[start:end]
        if start and not first.left:
            head = max(place for place in range(start) if self.rows[place].left or not place)
            relations = {row.relation for row in self.rows[head : start + 1]} - {"="}
            if len(relations) > 1 or not self.rows[head].left:
                first = replace(first, left=self.rows[start - 1].right)
            else:
                relation = relations.pop() if relations else "="
                first = replace(first, left=self.rows[head].left, relation=relation)
        return Display((first, *rest))


@dataclass(frozen=True)
class Paragraph:
    """Words that `open` a paragraph, `continue` the sentence of a display, or just run on."""

    text: Text
    opens: bool = False
    continues: bool = False


@dataclass(frozen=True)
class Items:
    items: tuple[Text, ...]


@dataclass(frozen=True)
class Inline:
    """A chain within a sentence, if it is short enough for that."""

    intro: Text
    run: Run
    outro: Text
    display: Display


Passage = Paragraph | Display | Items | Inline


def passages(blocks: Iterable[Block], labels: Labels) -> list[Passage]:
    found: list[Passage] = []
    last: Block = ()
    for block in blocks:
        for passage in _passages(block, labels):
            before = found[-1] if found else None
            both = isinstance(last, Chain) and isinstance(block, Chain)
            if both and isinstance(passage, Display) and isinstance(before, Display):
                found[-1] = Display(before.rows + passage.rows)
            elif isinstance(passage, Paragraph) and isinstance(before, Display):
                found.append(replace(passage, opens=False))
            else:
                found.append(passage)
        last = block
    return found


def _passages(block: Block, labels: Labels) -> Iterator[Passage]:
    match block:
        case Chain():
            display = _chain(block, labels.get(block) if labels else None)
            if block.inline and block.steps and not display.rows[-1].cite:
                run = Run(tuple(link for link, _ in block.links()))
                yield Inline(block.intro, run, block.outro, display)
            else:
                yield from around(block.intro, display, block.outro)
        case Results(relations):
            main = _before_definitions(relations)
            if main < len(relations):
                yield _results(relations[:main], labels, ",")
                yield Paragraph(("where",), continues=True)
            yield _results(relations[main:] or relations, labels, ".")
        case Cases(intro, rows):
            yield from [Paragraph(intro)] * bool(intro)
            yield Items(tuple(map(_case, rows)))
        case Relation(op, left, right):
            yield Display((Row(left, op, right, cite=labels.get(block)),))
        case Term():
            yield Display((Row(None, "", block, cite=labels.get(block)),))
        case _ if block:
            yield Paragraph(block, opens=True)


def around(intro: Text, display: Display, outro: Text) -> Iterator[Passage]:
    """A display within its sentence, which takes over any punctuation that follows it."""
    if outro and isinstance(first := outro[0], str) and first[:1] in ".,;:":
        last = replace(display.rows[-1], stop=first[:1])
        display = Display((*display.rows[:-1], last))
        outro = tuple(part for part in (first[1:].lstrip(), *outro[1:]) if part != "")
    yield from [Paragraph(intro)] * bool(intro)
    yield display
    yield from [Paragraph(outro, continues=True)] * bool(outro)


def _chain(chain: Chain, cite: Cite | None) -> Display:
    rows = [Row(None, step.relation, step.expression, _reason(step)) for step in chain.steps]
    if not rows:
        return Display((Row(None, "", chain.start, cite=cite),))
    rows[0] = replace(rows[0], left=chain.start)
    rows[-1] = replace(rows[-1], cite=cite)
    return Display(tuple(rows))


def _before_definitions(relations: tuple[Relation, ...]) -> int:
    count = len(relations)
    names = [split_entry(relation.left)[0] for relation in relations]
    while count > 1 and any(names[count - 1] in r.right.free for r in relations):
        count -= 1
    return count


def _results(relations: tuple[Relation, ...], labels: Labels, stop: str) -> Display:
    """One row for each. Two forms of one quantity make a chain."""
    rows: list[Row] = []
    for before, result in zip((None, *relations), relations, strict=False):
        again = before is not None and before.left == result.left and before.op == result.op == "="
        if rows and not again:
            rows[-1] = replace(rows[-1], stop=",")
        rows.append(
            Row(None if again else result.left, result.op, result.right, (), labels.get(result))
        )
    rows[-1] = replace(rows[-1], stop=stop)
    return Display(tuple(rows))


def _case(case: Case) -> Text:
    if not case.conditions:
        return case.text
    last = case.text[-1] if case.text else ""
    stop = () if isinstance(last, str) and last.endswith(".") else (".",)
    return (*listed([*map(worded, merged(case.conditions))]), ": ", *case.text, *stop)


def _reason(step: Step) -> Text:
    """A bare equation would read as part of the line."""
    bare = len(step.reason) == 1 and isinstance(step.reason[0], Relation)
    return ("since ", *step.reason) if bare else step.reason
