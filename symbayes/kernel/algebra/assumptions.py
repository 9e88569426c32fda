"""Assumptions, nested as the sums and integrals of a term are."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import wraps
from typing import Any, Self, TypeVar, cast

from symbayes.kernel.algebra import forms
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.algebra.fractions import kept_apart
from symbayes.kernel.algebra.polynomials import Atom
from symbayes.kernel.algebra.workspace import Workspace
from symbayes.model.substitution import substitute
from symbayes.model.supports import Counts, Integers, Interval, Simplex
from symbayes.model.terms import (
    INF,
    INFINITE,
    NEG_INF,
    NO_SYMBOLS,
    ONE,
    Binder,
    Bracket,
    CountsSum,
    Each,
    Idx,
    Integral,
    Num,
    Prod,
    Relation,
    Seq,
    SimplexIntegral,
    Sum,
    Sym,
    Term,
    Vec,
    add,
    lazy,
    per_term,
    term,
)

MAX_WRITTEN_OUT = 20_000
_Work = TypeVar("_Work", bound=Callable[..., Any])


@per_term
def _entries(body: Term) -> list[Idx]:
    return body.find(Idx)


class Memory:
    """What a scope has worked out from the facts that it has."""

    def __init__(self) -> None:
        self.forms: dict[Term, Form] = {}
        self.written: dict[Form, Term] = {}
        self.true: set[Term] = set()
        self.binders: dict[tuple[Any, ...], Atom] = {}
        self.children: dict[tuple[Sym | None, tuple[Term, ...]], Any] = {}
        self.limits: dict[tuple[Term, Term], tuple[Any, ...]] = {}
        self.ranges: dict[tuple[Any, ...], Any] = {}
        self.results: dict[tuple[Any, ...], Any] = {}


def per_scope(work: _Work) -> _Work:
    """Remember with a scope the result of a function of it and some terms or forms."""

    @wraps(work)
    def kept(scope: Assumptions, *args: Any) -> Any:
        scope.space.consulted += 1
        results, key = scope.memory.results, (work, scope, *args)
        found = results.get(key)
        if found is None:
            found = results[key] = work(scope, *args)
        return found

    return cast(_Work, kept)


class Assumptions(ABC):
    """`statements` on top of the parent's, which say nothing of a `var` that is bound here.

    Normal forms need signs, and signs need normal forms. So the rules for both are written against
    the questions that are left abstract here, and `Scope` answers those with the rules.
    """

    def __init__(
        self,
        space: Workspace,
        statements: tuple[Term, ...] = (),
        parent: Self | None = None,
        var: Sym | None = None,
    ) -> None:
        self.space, self.statements, self.parent, self.var = space, statements, parent, var
        self._stated = frozenset(statements)
        self.memory = Memory()
        space.scopes.append(self)

    def reset(self) -> None:
        """Forget the forms and scopes that were made with fewer facts than there are now."""
        self.memory = Memory()

    def assuming(self, *statements: Term) -> Self:
        new = statements and tuple(
            [statement for statement in statements if not self._knows(statement)]
        )
        return self.binding(None, new) if new else self

    def without_unused(self, target: Term) -> Self:
        """The scope outside the innermost binders, as far as a term does not use them."""
        unused = self.var is not None and self.var not in target.free
        return self.parent.without_unused(target) if self.parent and unused else self

    def states(self, statement: Term) -> bool:
        """Whether the statement is one of this scope's own."""
        return statement in self._stated

    def _knows(self, statement: Term, *, shown: bool = False) -> bool:
        """Whether the statement is assumed in so many words, or has been `shown`."""
        scope: Assumptions | None = self
        while scope:
            if statement in scope._stated or (shown and statement in scope.memory.true):
                return True
            scope = None if scope.var and scope.var.free <= statement.free else scope.parent
        return False

    def binding(self, var: Sym | None, statements: tuple[Term, ...]) -> Self:
        children = self.memory.children
        child = children.get((var, statements))
        if child is None:
            child = children[var, statements] = type(self)(self.space, statements, self, var)
        return child

    def inside(self, binder: Term) -> Self:
        """The scope of a binder's body, where its variable is known to lie in its range."""
        assert isinstance(binder, Binder)
        inner = self.memory.ranges.get(binder.range)
        if inner is None:
            inner = self.memory.ranges[binder.range] = self._inside(binder)
        self.space.consulted += isinstance(binder, (Integral, Bracket))
        return inner

    def _inside(self, binder: Binder) -> Self:
        var, known = binder.var, ()  # type: Sym, tuple[Term, ...]
        match binder:
            case Sum(_, _, low, high, skip) | Prod(_, _, low, high, skip):
                known = Integers(low, high).contains(var)
                known += tuple(Relation("≠", var, index) for index in skip)
            case Seq(size=size) | Each(size=size):
                known = Integers(ONE, size).contains(var)
            case Integral(_, _, low, high) | Bracket(_, _, low, high):
                if self.ordered(low, high):
                    known = Interval(low, high).contains(var)
            case SimplexIntegral(_, _, size, skip):
                known = Simplex(size).contains(var)
                if skip:
                    return self.assuming(*known)
            case CountsSum(_, _, size, total):
                known = Counts(size, total).contains(var)
        if any(var in limit.free for limit in binder.children()[2:]):
            known = ()  # in ∫₀ˣ … dx the limit is the outer x, which cannot be named inside
        return self.binding(var, known)

    def ordered(self, low: Term, high: Term) -> bool:
        if type(low) is Num and type(high) is Num:
            return low.value <= high.value
        if low == INF or high == NEG_INF:
            return False
        return low == NEG_INF or high == INF or bool(self.holds(low <= high))

    @lazy
    def bound(self) -> frozenset[Sym]:
        """The variables that the enclosing binders bind."""
        outer = self.parent.bound if self.parent else frozenset()
        return outer | {self.var} if self.var else outer

    def all_statements(self) -> list[Term]:
        outer = self.parent.all_statements() if self.parent else []
        if self.var:
            outer = [fact for fact in outer if self.var.free.isdisjoint(fact.free)]
        return [*outer, *self.statements]

    def atom(
        self, kind: str, *args: Any, term: Term | Callable[[], Term] = ONE, binds: Sym | None = None
    ) -> Atom:
        """The one atom of this kind with these arguments, which are forms or terms."""
        atoms, key = self.space.atoms, (kind, *args)
        atom = atoms.get(key)
        if atom is None:
            free, height = NO_SYMBOLS, 0
            for arg in args:
                if type(arg) is Form:
                    height = max(height, arg.height)
                if type(arg) is not str:
                    free = free | arg.free if free else arg.free
            atom = atoms[key] = Atom(len(atoms) + 1)
            atom.kind, atom.args, atom.memo = kind, args, self.space.memo
            setattr(atom, "term" if isinstance(term, Term) else "writer", term)
            atom.free, atom.height = (free - binds.free, height + 1) if binds else (free, height)
        return atom

    def in_range(self, index: Term, low: Term, high: Term) -> bool:
        """Whether an index is one of the whole numbers from `low` to `high`."""
        within = self.ordered(low, index) and self.ordered(index, high)
        return within and self.whole(self.form(index))

    def has_entry(self, index: Term, size: Term) -> bool:
        """Whether the index of an entry, which is whole, lies within a vector of this size."""
        return self._runs_over(index, ONE, size) or (
            self.ordered(ONE, index) and self.ordered(index, size)
        )

    def _runs_over(self, index: Term, low: Term, high: Term) -> bool:
        """Whether an index is this scope's own variable, and is stated to have this range."""
        return index is self.var and self._stated.issuperset(Integers(low, high).contains(index))

    def written_out(self, body: Term, var: Sym, low: Term, high: Term) -> list[Term] | None:
        """The body at each value in a range of known length, unless it is better left general."""
        if high in INFINITE or low in INFINITE:
            return None
        first = self.form(low)
        span = (self.form(high) - first).integer
        if span is None or span >= MAX_WRITTEN_OUT:
            return None
        if span > 0 and not self.space.literal:
            bases = [type(p.base) for p in _entries(body) if var.free <= p.index.free]
            if bases and Vec not in bases:
                return None
        start = first.integer
        values = [low + n if start is None else term(start + n) for n in range(span + 1)]
        return [substitute(body, {var: value}) for value in values]

    @abstractmethod
    def form(self, target: Term) -> Form:
        """The normal form of a resolved term."""

    @abstractmethod
    def write(self, form: Form) -> Term:
        """A term with this form, arranged as a person would write it."""

    @abstractmethod
    def value(self, atom: Atom) -> Form:
        """An atom of polynomials as a form, or the value that an equation gives it."""

    @abstractmethod
    def sign(self, form: Form) -> int:
        """The signs that a form may have, as in `signs`."""

    @abstractmethod
    def atom_sign(self, atom: Atom) -> int:
        """What an atom's own nature says of its sign."""

    @abstractmethod
    def whole(self, form: Form) -> bool:
        """Whether a form is known to be an integer."""

    @abstractmethod
    def holds(self, statement: Term) -> bool | None:
        """Whether the statement is true everywhere in the scope, false everywhere, or not known."""

    @abstractmethod
    def templates(self) -> list[Each]:
        """What is assumed of every entry of a vector."""

    def simplify(self, target: Term) -> Term:
        parts = kept_apart(self.form, target)
        if not parts:
            return self._simplest(self.form(target))
        return add(*[self._simplest(part) for part in parts if part])

    def _simplest(self, form: Form) -> Term:
        numerator, inverse = forms.over_sums(form)
        return self.write(numerator * inverse if numerator.part else form)
