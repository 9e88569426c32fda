"""A derivation as data: what is claimed, and the chains of steps that show it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from symbayes.kernel.rules import Reason, Text
from symbayes.model.model import Model
from symbayes.model.terms import Relation, Term

__all__ = ["Argument", "Case", "Cases", "Chain", "Step", "Text"]


@dataclass(frozen=True)
class Step:
    """One line of a chain: `relation` (= ∝ ~ < > ≤ ≥) joins the line before to `expression`.

    A derived step is `by` a rule, whose words are its `reason`, and lists the `lemmas` that it
    used. A summary shows only the `key` steps.
    """

    relation: str
    expression: Term
    reason: Text
    lemmas: tuple[str, ...] = ()
    key: bool = True
    by: Reason | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Chain:
    """Steps from `start`, each true in `model`, which includes the conditions that they need.

    `intro` leads into the chain and `outro` follows it. An `inline` chain is set within that
    sentence, without its reasons. `variables` are those that the factor in a ∝ is free of.
    A chain that `proves` a lemma may not use it.
    """

    start: Term
    steps: tuple[Step, ...]
    model: Model
    intro: Text = ()
    outro: Text = ()
    variables: tuple[Term, ...] = ()
    inline: bool = False
    proves: tuple[str, ...] = ()

    @property
    def end(self) -> Term:
        return self.steps[-1].expression

    def links(self) -> Iterator[tuple[Relation, Step]]:
        """Each step with the statement that it makes."""
        previous = self.start
        for step in self.steps:
            variables = self.variables if step.relation == "∝" else ()
            yield Relation(step.relation, previous, step.expression, variables), step
            previous = step.expression


@dataclass(frozen=True)
class Case:
    """One row of a table of cases: under `conditions`, `evidence` shows what `text` says."""

    conditions: tuple[Term, ...]
    evidence: tuple[Chain, ...]
    text: Text


@dataclass(frozen=True)
class Cases:
    intro: Text
    rows: tuple[Case, ...]


@dataclass(frozen=True)
class Argument:
    """A checked derivation.

    It reads: `title`; the sentence `setting` ("Let θ ~ …."); "If `conditions`, `lead`" ("the mode
    is"); the `results`, displayed; then the `blocks`. The results hold in `model` under the
    conditions, and the right side of the first is the answer.
    """

    title: str
    model: Model
    setting: Text
    conditions: tuple[Term, ...]
    lead: Text
    results: tuple[Relation, ...]
    blocks: tuple[Text | Chain | Cases, ...]
    name: str = ""

    def chains(self) -> Iterator[Chain]:
        for block in self.blocks:
            if isinstance(block, Chain):
                yield block
            elif isinstance(block, Cases):
                yield from (chain for row in block.rows for chain in row.evidence)
