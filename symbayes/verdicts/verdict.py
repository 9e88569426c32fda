"""What is said of a claim, and of each of its links."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from symbayes.model.model import Model
from symbayes.model.terms import Relation, Term

Status: TypeAlias = Literal["proved", "confirmed", "conditional", "refuted", "undecided"]
Span: TypeAlias = tuple[int, int]
"""Where a part of the claim's text starts, and one past where it ends."""

HOLDING: frozenset[Status] = frozenset({"proved", "confirmed", "conditional"})


@dataclass(frozen=True)
class Counterexample:
    """Exact values that satisfy the model, by name, and both sides' values there, as text.

    `where` is the point as text, and is empty if the claim has no symbols.
    """

    point: Mapping[str, Fraction | tuple[Fraction, ...]] = field(hash=False)
    where: str
    left: str
    right: str

    def __str__(self) -> str:
        values = f"left {self.left}, right {self.right}"
        return f"at {self.where}: {values}" if self.where else values

    def __repr__(self) -> str:
        return f"<Counterexample {self}>"


@dataclass(frozen=True, order=True)
class Edit:
    """Put `text` in place of the `span` of the claim."""

    span: Span
    text: str


@dataclass(frozen=True)
class Repair:
    """`edits` turn the claim into `text`, which verifies with this `status`.

    `message` says so in a line. A `derived` repair is no small edit: it replaces a side with the
    value that was derived for the other, so it is no sign of what the author meant.
    """

    edits: tuple[Edit, ...]
    text: str
    status: Status
    message: str
    derived: bool = False


@dataclass(frozen=True)
class Outcome:
    """The verdict on one link of a chain. `left` and `right` are the spans of its sides."""

    relation: Relation
    status: Status
    reason: str
    requires: tuple[Term, ...] = ()
    counterexample: Counterexample | None = None
    lemmas: tuple[str, ...] = ()
    left: Span | None = None
    right: Span | None = None


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether a claim holds.

    - `requires` are the conditions of a conditional claim as terms, and `conditions` are the same
      as SymPy expressions.
    - `span` is where the fault is: the side that is wrong, or the place that could not be read.
    - `links` are the outcomes of the reading that decided the matter, in order, and `model` is
      what that reading assumes. `notes` say which of several readings it is.
    - `strays` name the symbols that occur on one side of a failing link and nowhere else.
    """

    claim: str
    status: Status
    reason: str
    requires: tuple[Term, ...] = ()
    counterexample: Counterexample | None = None
    repair: Repair | None = None
    span: Span | None = None
    links: tuple[Outcome, ...] = ()
    notes: tuple[str, ...] = ()
    strays: tuple[str, ...] = ()
    model: Model | None = None

    @property
    def holds(self) -> bool:
        """Whether the claim is proved, confirmed or conditional."""
        return self.status in HOLDING

    @property
    def suggestion(self) -> str | None:
        """The whole claim, repaired."""
        return self.repair.text if self.repair else None

    @property
    def conditions(self) -> tuple[Any, ...]:
        if not self.requires:
            return ()
        from symbayes.bridge import to_sympy

        return tuple([to_sympy(condition) for condition in self.requires])
