"""What may stand in a text besides words and formulas, and the blocks that a page is made of."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from symbayes.kernel.argument import Cases, Chain, Text
from symbayes.model.terms import Relation, Term, node


@node
class Cite(Term):
    """A reference to a numbered equation. LaTeX counts for itself; other formats use `number`."""

    label: str
    number: int | str


@node
class Raw(Term):
    """LaTeX that its author vouches for, which is not escaped."""

    latex: str


@node
class Written(Term):
    """A formula that prints as `latex`, unless that is too wide or the notation renames a part."""

    term: Term
    latex: str


@dataclass(frozen=True)
class Results:
    """Statements displayed together, which end a sentence.

    Those at the end that only define a name in an earlier one follow the word "where".
    """

    relations: tuple[Relation, ...]


Block: TypeAlias = Text | Chain | Cases | Results | Term
"""A bare term is displayed."""

Labels: TypeAlias = Mapping[Term | Chain, Cite]
