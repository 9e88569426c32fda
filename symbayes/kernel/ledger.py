"""What one application of a lemma has used and what it needs."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from symbayes.errors import CannotDerive, DoesNotExist
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.conditions import plainly
from symbayes.kernel.algebra.workspace import Workspace
from symbayes.model.model import Model
from symbayes.model.terms import Term
from symbayes.printing import text


class Diverges(DoesNotExist):
    """An integral or a series diverges for all allowed parameters."""


class Condition(NamedTuple):
    """A side condition. An `implicit` one only says that the terms are defined."""

    statement: Term
    implicit: bool = False


@dataclass
class Ledger:
    """`evaluate` applies every lemma to a term, and enters here what that takes."""

    model: Model
    evaluator: Callable[[Ledger, Scope, Term], Term]
    known: dict[Hashable, tuple[Term, Ledger]]
    lemmas: dict[str, None] = field(default_factory=dict)
    conditions: dict[Condition, None] = field(default_factory=dict)
    failure: CannotDerive | None = None

    def evaluate(self, scope: Scope, term: Term) -> Term:
        return self.evaluator(self, scope, term)

    def page(self) -> Ledger:
        """An empty ledger for work that may be thrown away."""
        return Ledger(self.model, self.evaluator, self.known)

    def once(self, key: Hashable, work: Callable[[Ledger], Term]) -> Term:
        """Do a piece of work, or enter again what it took the first time."""
        if key not in self.known:
            page = self.page()
            self.known[key] = work(page), page
        found, page = self.known[key]
        self.enter(page)
        return found

    def enter(self, page: Ledger) -> None:
        self.lemmas.update(page.lemmas)
        self.conditions.update(page.conditions)
        self.failure = self.failure or page.failure

    def cite(self, *lemmas: str) -> None:
        self.lemmas.update(dict.fromkeys(lemmas))

    def require(
        self, scope: Scope, statement: Term, *, necessary: bool = False, implicit: bool = False
    ) -> Scope:
        """Add a side condition unless the scope implies it, and give a scope that does.

        It is `necessary` if the integral or series diverges without it.
        """
        decided = scope.holds(statement)
        if decided:
            return scope
        if decided is None:
            self.conditions[Condition(statement, implicit)] = None
            return scope.assuming(statement)
        if necessary:
            needed = (
                f" unless {text(plainly(Scope(Workspace()), statement))}" if statement.free else ""
            )
            raise Diverges(f"it diverges{needed}")
        raise CannotDerive(f"the method needs {text(statement)}, which is false")
