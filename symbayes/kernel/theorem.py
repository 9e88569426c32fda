"""Theorems. Only the checker can make one, and nothing else may call a statement proved."""

from __future__ import annotations

from typing import Any, NoReturn, final

from symbayes.model.model import Model
from symbayes.model.terms import Relation, Term


@final
class Theorem:
    """In `model`, and under `conditions`, `statement` holds wherever both its sides are defined.

    `resolved` is the statement with the model's definitions written out. `lemmas` are those that
    its proof applied, and `cited` the earlier theorems that it used.
    """

    __slots__ = ("cited", "conditions", "lemmas", "model", "resolved", "statement")

    model: Model
    statement: Relation
    resolved: Relation
    conditions: tuple[Term, ...]
    lemmas: tuple[str, ...]
    cited: tuple[Theorem, ...]

    def __new__(cls, *_args: Any, **_fields: Any) -> Theorem:
        raise TypeError("only the checker makes a theorem")

    def __init_subclass__(cls) -> NoReturn:
        raise TypeError("only the checker makes a theorem")

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("a theorem cannot be changed")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a theorem cannot be changed")

    def __repr__(self) -> str:
        provided = f" if {', '.join(map(str, self.conditions))}" if self.conditions else ""
        return f"<Theorem {self.statement}{provided}>"


def _certify(**fields: Any) -> Theorem:
    """The one way to a theorem. A test holds that only the checker names it."""
    theorem = object.__new__(Theorem)
    for name in Theorem.__slots__:
        object.__setattr__(theorem, name, fields[name])
    return theorem
