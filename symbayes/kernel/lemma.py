"""What a lemma is, and the ledger in which its uses and their side conditions are entered."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from symbayes.errors import CannotDerive, DoesNotExist
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.conditions import plainly
from symbayes.kernel.algebra.workspace import Workspace
from symbayes.kernel.theorem import Theorem
from symbayes.model.constrained import Constrained
from symbayes.model.model import Model
from symbayes.model.terms import Binder, Relation, Term
from symbayes.printing import text

Details: TypeAlias = tuple[Term, ...]
Rewrite: TypeAlias = Callable[["Ledger", Scope, Relation, Details], Relation]
Solver: TypeAlias = Callable[[Scope, Constrained], tuple[Term, Term]]
"""Proposes a stationary point and its multiplier. It is not trusted."""
Decide: TypeAlias = Callable[["Ledger", Scope, Relation], bool]


@dataclass(frozen=True, eq=False)
class Lemma:
    """A theorem that proofs take on trust. Its file's docstring states it, with its conditions.

    `words` name it in the reason for a step. Most lemmas evaluate a term, and are called from the
    table in `reduction`. One that a step has to guide has a `rewrite`, which turns the step into
    one that implies it, or raises `CannotDerive`. One that settles whole statements by a normal
    form of its own has a `decide`, which is asked if the sides' normal forms differ or do not
    exist. Every kind enters its side conditions with `Ledger.require`.
    """

    name: str
    words: str
    rewrite: Rewrite | None = None
    decide: Decide | None = None


def on_first_part(change: Callable[[Scope, Term, Details], Term | None]) -> Rewrite:
    """The rewrite that changes the first part of the left side to which `change` applies."""

    def first(scope: Scope, term: Term, details: Details) -> Term | None:
        if (found := change(scope, term, details)) is not None:
            return found
        if isinstance(term, Binder):
            body = first(scope.inside(term), term.body, details)
            return body and replace(term, body=body)
        children = term.children()
        for place, child in enumerate(children):
            if (found := first(scope, child, details)) is not None:
                children[place] = found  # by its place, as an equal child may be the same object
                return term.map(lambda _: children.pop(0))
        return None

    def rewrite(_ledger: Ledger, scope: Scope, step: Relation, details: Details) -> Relation:
        left = first(scope, step.left, details)
        if left is None:
            raise CannotDerive("the lemma does not apply")
        return replace(step, left=left)

    return rewrite


class Diverges(DoesNotExist):
    """An integral or a series diverges for all allowed parameters."""


class Condition(NamedTuple):
    """A side condition. An `implicit` one only says that the terms are defined."""

    statement: Term
    implicit: bool = False


@dataclass(slots=True)
class Ledger:
    """The lemmas and earlier theorems that a piece of work has used, and what they need.

    `known` are the theorems that it may use, and `cited` those that it has.
    """

    model: Model
    evaluator: Callable[[Ledger, Scope, Term, frozenset[str] | None], Term]
    memory: dict[Hashable, tuple[Term, Ledger]]
    known: tuple[Theorem, ...] = ()
    solver: Solver | None = None
    cited: dict[Theorem, None] = field(default_factory=dict)
    lemmas: dict[str, None] = field(default_factory=dict)
    conditions: dict[Condition, None] = field(default_factory=dict)
    failure: CannotDerive | None = None

    def evaluate(self, scope: Scope, term: Term, *only: Lemma) -> Term:
        """Apply `only` these lemmas throughout a term, or else all that evaluate."""
        return self.evaluator(self, scope, term, frozenset([x.name for x in only]) or None)

    def page(self) -> Ledger:
        """An empty ledger for work that may be thrown away."""
        return Ledger(self.model, self.evaluator, self.memory, self.known, self.solver, {}, {}, {})

    def once(self, key: Hashable, work: Callable[[Ledger], Term]) -> Term:
        """Do a piece of work, or enter again what it took the first time."""
        if (done := self.memory.get(key)) is None:
            page = self.page()
            done = self.memory[key] = work(page), page
        found, page = done
        self.enter(page)
        return found

    def enter(self, page: Ledger) -> None:
        self.cited |= page.cited
        self.lemmas |= page.lemmas
        self.conditions |= page.conditions
        self.failure = self.failure or page.failure

    def cite(self, lemma: Lemma) -> None:
        self.lemmas[lemma.name] = None

    @property
    def needed(self) -> list[Term]:
        """The statements of the side conditions."""
        return [statement for statement, _ in self.conditions]

    def require(
        self, scope: Scope, *statements: Term, necessary: bool = False, implicit: bool = False
    ) -> Scope:
        """Add each side condition that the scope does not imply, and give a scope that has them.

        They are `necessary` if the integral or series diverges without them.
        """
        for statement in statements:
            decided = scope.holds(statement)
            if decided is None:
                self.conditions[Condition(statement, implicit)] = None
                scope = scope.assuming(statement)
            elif not decided:
                raise _failure(statement, necessary=necessary)
        return scope


def _failure(statement: Term, *, necessary: bool) -> Diverges | CannotDerive:
    if not necessary:
        return CannotDerive(f"the method needs {text(statement)}, which is false")
    unless = f" unless {text(plainly(Scope(Workspace()), statement))}" if statement.free else ""
    return Diverges(f"it diverges{unless}")
