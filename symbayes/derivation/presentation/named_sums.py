"""Writing α₀ for Σ αₖ, without working anything out again."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, cast

from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.algebra.forms import Form
from symbayes.model.substitution import write_out
from symbayes.model.terms import Binder, Sum, Sym, Term, equals


def with_named_sums(scope: Scope, names: Mapping[Sym, Term]) -> Scope:
    """A scope that writes sums by these names. One that stands for more is solved for its sum."""
    sums = {name: value for name, value in names.items() if _is_one_sum(scope, value)}
    scope = scope.assuming(*[equals(name, names[name]) for name in names if name not in sums])
    return cast(Scope, _Naming(scope, sums)) if sums else scope


def _is_one_sum(scope: Scope, value: Term) -> bool:
    if not isinstance(value, Sum) or len((form := scope.form(value)).atoms) != 1:
        return False
    (atom,) = form.atoms
    return atom.kind == "sum" and form == forms.of_atom(atom)


class _Naming:
    """A scope that writes the names out in what it is given, and puts them into its results."""

    def __init__(self, scope: Scope, sums: Mapping[Sym, Term]) -> None:
        self._scope, self._sums = scope, sums

    def __getattr__(self, name: str) -> Any:
        return getattr(self._scope, name)

    def _plain(self, term: Term) -> Term:
        return write_out(term, self._sums)

    def _named(self, term: Term) -> Term:
        if not term.has(Sum):
            return term
        for name, value in self._sums.items():
            if isinstance(term, Binder) and term.var in value.free:
                return term
            is_like = isinstance(term, Sum) and term.free == value.free
            if is_like and (term == value or self._scope.form(term) == self._scope.form(value)):
                return name
        return term.map(self._named)

    def form(self, term: Term) -> Form:
        return self._scope.form(self._plain(term))

    def write(self, form: Form) -> Term:
        return self._named(self._scope.write(form))

    def simplify(self, term: Term) -> Term:
        return self._named(self._scope.simplify(self._plain(term)))

    def holds(self, statement: Term) -> bool | None:
        return self._scope.holds(self._plain(statement))

    def equal(self, left: Term, right: Term) -> bool:
        return self._scope.equal(self._plain(left), self._plain(right))

    def assuming(self, *statements: Term) -> _Naming:
        return _Naming(self._scope.assuming(*map(self._plain, statements)), self._sums)

    def binding(self, var: Sym, statements: tuple[Term, ...]) -> _Naming:
        return _Naming(self._scope.binding(var, tuple(map(self._plain, statements))), self._sums)

    def inside(self, binder: Term) -> _Naming:
        return _Naming(self._scope.inside(binder), self._sums)
