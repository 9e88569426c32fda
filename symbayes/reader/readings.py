"""What the reader makes of a claim."""

from dataclasses import dataclass

from symbayes.model.model import Model
from symbayes.model.terms import Relation, Term
from symbayes.reader.spans import ReadError, Span

AFTER_PROPORTIONAL = "after ∝, = is read up to a constant too"
"""The note of a reading in which an = says less than it prints."""


@dataclass(frozen=True)
class Side:
    """One side of a chain. If it could not be read, `term` is None and `error` says why."""

    span: Span
    term: Term | None
    error: ReadError | None = None


@dataclass(frozen=True)
class Link:
    """A relation between two sides that were read. An unread side between them is passed over.

    After a ∝, the later links of that chain are ∝ too, with the same `relation.variables`.
    `sign` is the span of the relation's sign, and `chain` counts the chains of a claim from 0.
    A link with a `model` is claimed in that one, and not in the reading's; `case` then says in
    words which part of the claim it is, as in "outside the support". If that model
    `may_be_empty`, the link holds when it is. `stated` has the symbols of each range that the
    claim itself states, and whether that range is the whole line.
    """

    relation: Relation
    left: Side
    right: Side
    sign: Span
    chain: int = 0
    model: Model | None = None
    case: str = ""
    may_be_empty: bool = False
    stated: tuple[tuple[frozenset[str], bool], ...] = ()


@dataclass(frozen=True)
class Reading:
    """One way to understand a claim, which holds if all its `links` hold in `model`.

    - `model` includes the claim's side conditions, ranges and `where` definitions.
    - `unread` are the parts that could not be read. With any, the claim is not wholly checked.
    - `notes` say how this reading differs from the plain one, such as "a/bc read as a/(bc)".
    - `advice` says what to type to make this the reading, if it is not the first.
    - `guesses` say what was assumed with no support in the text, such as that `f(x)` is the
      density of the only variable. A failure under a guess is weak evidence against the claim.
    - `doubts` say where the text may mean something that no reading has. They bar a refutation.
    - `spans` give the place of each subterm, inner ones first.
    - `defined` are the links that only give a name, as in `V := Var(X)`. They are in the model.
    """

    links: tuple[Link, ...]
    model: Model
    unread: tuple[ReadError, ...] = ()
    notes: tuple[str, ...] = ()
    guesses: tuple[str, ...] = ()
    spans: tuple[tuple[Term, Span], ...] = ()
    defined: tuple[Span, ...] = ()
    advice: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    @property
    def guessed(self) -> bool:
        return bool(self.guesses)
