"""What notes are made of, before anything is numbered."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from symbayes.api import Derivation
from symbayes.figures import Figure
from symbayes.kernel.argument import Chain, Text
from symbayes.model.model import Model
from symbayes.model.terms import Term, node
from symbayes.printing import Notation
from symbayes.render import Block, Detail, Layout


@node
class Mention(Term):
    """A reference by name, to be replaced by a number. `place` is where the script makes it."""

    name: str
    place: str = ""


@node
class Strong(Term):
    """Words of our own, in bold."""

    words: str


@dataclass(frozen=True)
class Heading:
    """Level 0 is a chapter, 1 a section and 2 the title of a derivation."""

    title: Text
    level: int


@dataclass(frozen=True)
class Own:
    """The author's own paragraph or display. A `numbered` display has a number on its last line."""

    blocks: tuple[Text | Chain, ...]
    model: Model
    name: str = ""
    numbered: bool = False


@dataclass(frozen=True)
class Bullets:
    items: tuple[Text, ...]
    model: Model


@dataclass(frozen=True)
class Derived:
    """Without `steps`, only the result is recalled, for the sake of the example."""

    derivation: Derivation
    title: Text
    name: str
    steps: bool = True
    in_full: bool = False


@dataclass(frozen=True)
class Illustration:
    figure: Figure
    caption: Text
    model: Model
    name: str = ""


@dataclass(frozen=True)
class Solution:
    """What is left out of the sheet that is handed out."""

    items: tuple[Item, ...]


Item: TypeAlias = Heading | Own | Bullets | Derived | Illustration | Solution


@dataclass(frozen=True)
class Chapter:
    title: Text
    items: tuple[Item, ...]
    notation: Notation
    detail: Detail
    layout: Layout
    author: Text = ()
    preamble: str = ""

    def without_solutions(self) -> Chapter:
        return replace(self, items=tuple(i for i in self.items if not isinstance(i, Solution)))

    def walk(self) -> Iterator[Item]:
        """Every item, with those of the solutions in their place."""
        for item in self.items:
            yield from item.items if isinstance(item, Solution) else (item,)


def reworded(block: Block, change: Callable[[Text], Text]) -> Block:
    """A paragraph or a chain, with a change made to each of its texts."""
    if isinstance(block, Chain):
        steps = tuple(replace(step, reason=change(step.reason)) for step in block.steps)
        return replace(block, steps=steps, intro=change(block.intro), outro=change(block.outro))
    return change(block) if isinstance(block, tuple) else block
