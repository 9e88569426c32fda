"""What is said of a claim, and of each of its links."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, TypeAlias

import click

from symbayes.model.model import Model
from symbayes.model.terms import Relation, Sym, Term
from symbayes.numeric import Comparison, Point
from symbayes.printing import latex, text
from symbayes.verification.verdicts.diagnostic import diagnostic, inert, mark_of

Status: TypeAlias = Literal["proved", "confirmed", "conditional", "refuted", "undecided"]
Span: TypeAlias = tuple[int, int]
"""Where a part of the claim's text starts, and one past where it ends."""

HOLDING: frozenset[Status] = frozenset({"proved", "confirmed", "conditional"})

_WEAKEST_FIRST: tuple[Status, ...] = ("refuted", "undecided", "conditional", "confirmed", "proved")
_FAULTS = {
    "=": "the two sides differ",
    "≈": "the two sides differ",
    "∝": "the two sides are not proportional",
    "~": "the two distributions differ",
    "≠": "the two sides can be equal",
}


def strength(status: Status) -> int:
    """The rank of a status. A chain has that of its weakest link."""
    return _WEAKEST_FIRST.index(status)


def fault(relation: Relation) -> str:
    """What is wrong with a relation that is refuted."""
    return _FAULTS.get(relation.op, "the inequality fails")


@dataclass(frozen=True)
class Failure:
    """The sides differ at a `point` that meets the `conditions`, as `found` to `digits` digits."""

    point: Point
    conditions: tuple[Term, ...]
    found: Comparison
    digits: int


@dataclass(frozen=True)
class Counterexample:
    """Exact values that satisfy the model, by name, and both sides' values there, as text.

    `where` is the point as text, and is empty if the claim has no symbols. For ∝ the values are
    the ratios of the sides at two points, and for ~ they are densities, as `finding` then says.
    """

    point: Mapping[str, Fraction | tuple[Fraction, ...]] = field(hash=False)
    where: str
    left: str
    right: str
    finding: str = ""

    def __str__(self) -> str:
        values = self.finding or f"left {self.left}, right {self.right}"
        return f"at {self.where}: {values}" if self.where else values

    def __repr__(self) -> str:
        return f"<Counterexample {self}>"

    def as_dict(self) -> dict[str, Any]:
        def written(x: Any) -> Any:
            return list(map(written, x)) if isinstance(x, tuple) else str(x)

        point = {name: written(x) for name, x in self.point.items()}
        return {"point": point, "left": self.left, "right": self.right, "text": str(self)}


@dataclass(frozen=True, order=True)
class Edit:
    """Put `text` in place of the `span` of the claim."""

    span: Span
    text: str


@dataclass(frozen=True)
class Repair:
    """`edits` turn the claim into `text`, which verifies with this `status`.

    `message` says in a line what to put at `span`. A `derived` repair is no small edit: it takes
    the value that was derived for the other side, so it is no sign of what the author meant.
    """

    edits: tuple[Edit, ...]
    text: str
    status: Status
    message: str
    span: Span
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
    failure: Failure | None = field(default=None, compare=False, repr=False)

    @property
    def holds(self) -> bool:
        return self.status in HOLDING


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether a claim holds.

    - `requires` are the conditions of a conditional claim as terms, and `conditions` are the same
      as SymPy expressions.
    - `span` is where the fault is: the side that is wrong, or the place that could not be read.
    - `links` are the outcomes of the links, in order, and `model` is what the reading assumes.
      `notes` say how the text was read, and `guesses` what was assumed with no support in it. The
      links after a refuted one are not judged.
    - `otherwise` is the verdict in another common reading, if that kept a failure from refuting.
    - `strays` name the symbols that occur on one side of a failing link and nowhere else.
    - `tried` counts the readings of a claim that does not hold.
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
    guesses: tuple[str, ...] = ()
    strays: tuple[str, ...] = ()
    model: Model | None = None
    tried: int = 1
    otherwise: "Verdict | None" = None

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

    @property
    def reading(self) -> tuple[str, ...]:
        """How the claim was read: each link that was judged, in plain Unicode."""
        return tuple([text(link.relation) for link in self.links])

    @property
    def remarks(self) -> tuple[str, ...]:
        """What a diagnostic says below the marked line."""
        lines = [str(self.counterexample)] if self.counterexample else []
        if self.strays and self.status == "refuted":
            names = ", ".join(text(Sym(name)) for name in self.strays)
            verb = "appears" if len(self.strays) == 1 else "appear"
            lines.append(f"note: {names} {verb} on one side only")
        lines += [f"note: {note}" for note in (*self.notes, *self.guesses)]
        return (*lines, *([f"help: {self.repair.message}"] if self.repair else []))

    def report(self) -> str:
        """The verdict as a diagnostic, with terminal colours."""
        shown = [link for link in self.links if link.status == self.status or self.holds]
        read = [f"read as: {text(link.relation)}" for link in shown]
        if len(self.links) > 1:
            read = [f"{link.status}: {text(link.relation)}" for link in self.links]
        if self.status == "refuted" and self.tried > 1:
            read[-1] += f" (it fails in each of {self.tried} readings)"
        mark = mark_of(self.claim, self.span) if self.span else None
        return diagnostic(self.status, self.reason, mark, (*read, *self.remarks))

    def as_dict(self) -> dict[str, Any]:
        """The verdict as data for JSON, with exact numbers as text."""
        found = self.counterexample
        return {
            "claim": self.claim,
            "status": self.status,
            "reason": self.reason,
            "conditions": [text(condition) for condition in self.requires],
            "counterexample": found and found.as_dict(),
            "suggestion": self.suggestion,
            "help": self.repair and self.repair.message,
            "span": self.span and list(self.span),
            "notes": [*self.notes, *self.guesses],
            "strays": list(self.strays),
            "links": [
                {"read_as": text(link.relation), "status": link.status, "reason": link.reason}
                for link in self.links
            ],
        }

    def _repr_markdown_(self) -> str:
        """What Jupyter shows: the claim as it was read, set as mathematics."""
        from symbayes.render.prose import escaped

        several = len(self.links) > 1
        lines = [f"**{self.status}**: {escaped(self.reason, 'markdown')}"]
        for link in self.links:
            status = rf" \qquad \text{{({link.status})}}" if several else ""
            lines.append(f"$${latex(link.relation)}{status}$$")
        remarks = "\n".join(f"- {escaped(inert(line), 'markdown')}" for line in self.remarks)
        return "\n\n".join([*lines, remarks]).strip()

    def __bool__(self) -> bool:
        """So that `assert verify(…)` fails unless the claim holds."""
        return self.holds

    def __str__(self) -> str:
        return click.unstyle(self.report())

    def __repr__(self) -> str:
        return f"<Verdict {self.status}: {inert(self.reason)}>"
