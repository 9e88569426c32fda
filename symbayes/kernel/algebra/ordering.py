"""The order in which terms and factors are written: that of the model's own symbols."""

from __future__ import annotations

from typing import Any

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.algebra.polynomials import Atom, Monomial, Poly
from symbayes.model.terms import (
    Binder,
    Idx,
    Sum,
    Sym,
)

_KINDS = ("pi", "symbol", "entry", "delta", "sum", "gamma", "base", "prod", "e")


def atom_rank(scope: Assumptions, atom: Atom) -> tuple[Any, ...]:
    """Where an atom stands among others: by the symbols in it that the model names."""
    space = scope.space
    if atom not in space.ranks:
        named, own = atom.free, atom.term
        if isinstance(own, Idx):
            named = own.base.free
        elif isinstance(own, (Sum, Sym)):
            whole = space.aliases.get(own, named) if isinstance(own, Sym) else named
            named = whole - space.counts or whole
        places = [space.order.get(symbol.name, len(space.order)) for symbol in named]
        index: tuple[Any, ...] = (
            (atom.args[1].integer or 0, sorted(s.name for s in atom.args[1].free))
            if atom.kind == "entry"
            else (0, [])
        )
        inner = [a for arg in atom.args if isinstance(arg, Form) for a in arg.atoms]
        last = index
        if inner and not isinstance(own, (Idx, Binder)):
            indices = [atom_rank(scope, other) for other in inner]
            index, last = min(indices)[2:4], max([rank[2:4] for rank in indices])
        elif atom.kind == "sum":  # Σ αₖ² before Σ αₖ
            last = -sum([n for part in atom.args[0] for _, n in part.factors]), []
        space.ranks[atom] = min(places, default=-1), len(places), *index, last, int(atom)
    return space.ranks[atom]


def after_counts(scope: Assumptions, atom: Atom | None) -> bool:
    """A count stands first in a product, as in nα."""
    return atom is None or atom.term not in scope.space.counts


def form_rank(scope: Assumptions, form: Form) -> tuple[Any, ...]:
    kernels = sorted(kernel_rank(scope, atom) for part in form for atom, _ in part.kernel)
    ranks = sorted(atom_rank(scope, atom) for atom in form.atoms)
    return not kernels, kernels, ranks, form.offset, hash(form)


def kernel_rank(scope: Assumptions, atom: Atom) -> tuple[Any, ...]:
    kind = _KINDS.index(atom.kind) if atom.kind in _KINDS else len(_KINDS) + (atom.kind != "log")
    return kind, len(atom.free), atom_rank(scope, atom)


def in_order(scope: Assumptions, poly: Poly) -> list[tuple[Monomial, int]]:
    """The terms with the highest degree first, or by their symbols alone if none is squared."""
    if poly in scope.space.ordered:
        return scope.space.ordered[poly]
    graded = poly.degree > 1 and any(n > 1 for monomial, _ in poly for _, n in monomial)

    def rank(item: tuple[Monomial, int]) -> tuple[Any, ...]:
        degree = sum([n for _, n in item[0]])
        return -degree if graded else not degree, sorted(
            [(atom_rank(scope, a), -n) for a, n in item[0]]
        )

    return scope.space.ordered.setdefault(poly, sorted(poly, key=rank))
