"""What the scopes of one piece of work share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.algebra.polynomials import Atom, Memo, Monomial, Poly
from symbayes.model.terms import (
    Sym,
    Term,
)

_temporary: ContextVar[list[Any] | None] = ContextVar("temporary", default=None)


@contextmanager
def temporary_work() -> Iterator[None]:
    """Empty, at its end, all that the block has `owned`. None of that may be used afterwards.

    Scopes, atoms and forms refer to each other in cycles. With those cut, they are freed at once,
    and the garbage collector does not have to search them.
    """
    held: list[Any] = []
    token = _temporary.set(held)
    try:
        yield
    finally:
        _temporary.reset(token)
        for part in held:
            part.clear()


def owned(*parts: Any) -> None:
    """Note things that `temporary_work` is to clear."""
    if (held := _temporary.get()) is not None:
        held += parts


class Workspace:
    """The atoms and settings that the scopes of one piece of work share. Nothing outlives it.

    Symbols are written in `order`, with `counts` first in a product and `aliases` where what they
    stand for would be. `without` names the rules of the normal form that are switched off while
    they are being proved. A `literal` workspace writes out sums over vectors of known length. An
    `exhaustive` one also uses every equation to remove a symbol, and the identities that would only
    make a result longer.
    """

    def __init__(
        self,
        order: Iterable[str] = (),
        without: Iterable[str] = (),
        *,
        literal: bool = False,
        exhaustive: bool = False,
    ) -> None:
        self.order = {name: place for place, name in enumerate(dict.fromkeys(order))}
        self.without = frozenset(without)
        self.literal = literal or exhaustive
        self.exhaustive = exhaustive
        self.counts: set[Term] = set()
        self.aliases: dict[Sym, frozenset[Sym]] = {}
        self.ranks: dict[Atom, tuple[Any, ...]] = {}
        self.ordered: dict[Poly, list[tuple[Monomial, int]]] = {}
        self.written: dict[tuple[Poly, int], Term] = {}
        self.anchors: dict[tuple[Form, int], list[int]] = {}
        self.atoms: dict[tuple[Any, ...], Atom] = {}
        self.memo: Memo = {}
        self.dummies: dict[tuple[Any, ...], Sym] = {}
        self.unconditional: dict[Term, Form] = {}
        self.consulted = 0
        self.pending: set[Atom | None] = set()  # questions that must not ask themselves
        self.scopes: list[Any] = []
        owned(self.memo, self)

    def clear(self) -> None:
        for part in (*self.atoms.values(), *self.scopes, self):
            part.__dict__.clear()
