"""A scope: assumptions, under which terms get normal forms and statements get decided."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import Any

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import forms, normal, signs, special, writing
from symbayes.kernel.algebra.facts import Facts
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.algebra.polynomials import Atom
from symbayes.kernel.algebra.workspace import Workspace
from symbayes.model.indices import index_ranges
from symbayes.model.model import Model
from symbayes.model.substitution import substitute
from symbayes.model.supports import Counts, Integers, Interval, Simplex
from symbayes.model.terms import (
    INF,
    NEG_INF,
    ONE,
    Add,
    Binder,
    Bracket,
    CountsSum,
    Div,
    Each,
    Idx,
    Integral,
    Mul,
    Neg,
    Num,
    Prod,
    Relation,
    Seq,
    SimplexIntegral,
    Sum,
    Sym,
    Term,
    Vec,
    Whole,
    term,
)

MAX_WRITTEN_OUT = 20_000


class Memory:
    """What a scope has worked out from the facts that it has."""

    def __init__(self) -> None:
        self.forms: dict[Term, Form] = {}
        self.written: dict[Form, Term] = {}
        self.true: set[Term] = set()
        self.binders: dict[tuple[Any, ...], Atom] = {}
        self.children: dict[tuple[Sym | None, tuple[Term, ...]], Scope] = {}
        self.ranges: dict[tuple[Any, ...], Scope] = {}


class Scope:
    """`statements` on top of the parent's, which say nothing of a `var` that is bound here."""

    def __init__(
        self,
        space: Workspace,
        statements: tuple[Term, ...] = (),
        parent: Scope | None = None,
        var: Sym | None = None,
    ) -> None:
        self.space, self.statements, self.parent, self.var = space, statements, parent, var
        self._facts: Facts | None = None
        self.reset()

    @staticmethod
    def of(model: Model, resolved: Iterable[Term] = (), without: Iterable[str] = ()) -> Scope:
        """The scope for work on these terms in this model."""
        resolved = tuple(resolved)
        stated = [
            part for v in model.random.values() for part in (v.dist, v.count or v.symbol, v.symbol)
        ]
        order = [p.name for whole in (*stated, *resolved) for p in whole.walk() if type(p) is Sym]
        literal = any(part.has(Vec) for part in (*stated, *resolved))
        ranges = index_ranges(model, (*resolved, *map(model.resolve, model.conditions)))
        space = Workspace(order, without, literal=literal)
        space.counts = {fact.arg for fact in model.assumptions if type(fact) is Whole}
        space.counts -= {variable.symbol for variable in model.variables}
        space.aliases = {d.symbol: d.value.free for d in model.definitions}
        return Scope(space, (*ranges, *model.assumptions))

    def reset(self) -> None:
        """Forget the forms and scopes that were made with fewer facts than there are now."""
        self.memory = Memory()

    def assuming(self, *statements: Term) -> Scope:
        new = tuple([statement for statement in statements if not self._knows(statement)])
        return self.binding(None, new) if new else self

    def without_unused(self, target: Term) -> Scope:
        """The scope outside the innermost binders, as far as a term does not use them."""
        unused = self.var is not None and self.var not in target.free
        return self.parent.without_unused(target) if self.parent and unused else self

    def _knows(self, statement: Term, *, shown: bool = False) -> bool:
        """Whether the statement is assumed in so many words, or has been `shown`."""
        scope: Scope | None = self
        while scope:
            if statement in scope.statements or (shown and statement in scope.memory.true):
                return True
            scope = None if scope.var in statement.free else scope.parent
        return False

    def binding(self, var: Sym | None, statements: tuple[Term, ...]) -> Scope:
        children = self.memory.children
        child = children.get((var, statements))
        if child is None:
            child = children[var, statements] = Scope(self.space, statements, self, var)
        return child

    def inside(self, binder: Term) -> Scope:
        """The scope of a binder's body, where its variable is known to lie in its range."""
        key = (type(binder), *binder.fields()[1:])
        inner = self.memory.ranges.get(key)
        if inner is None:
            assert isinstance(binder, Binder)
            inner = self.memory.ranges[key] = self._inside(binder)
        self.space.consulted += isinstance(binder, Integral | Bracket)
        return inner

    def _inside(self, binder: Binder) -> Scope:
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
        if low == INF or high == NEG_INF:
            return False
        return low == NEG_INF or high == INF or bool(self.holds(low <= high))

    @property
    def bound(self) -> frozenset[Sym]:
        """The variables that the enclosing binders bind."""
        outer = self.parent.bound if self.parent else frozenset()
        return outer | {self.var} if self.var else outer

    def all_statements(self) -> list[Term]:
        outer = self.parent.all_statements() if self.parent else []
        return [fact for fact in outer if self.var not in fact.free] + list(self.statements)

    @property
    def facts(self) -> Facts:
        self.space.consulted += 1
        if self._facts is None:
            self._facts = Facts(self, self.parent.facts if self.parent else None, self.var)
            made = self.memory
            self.reset()
            for statement in sorted(self.statements, key=_urgency):
                self._facts.add(statement)
            equates = any(_urgency(statement) == 2 for statement in self.statements)
            if (
                self.space.exhaustive and equates
            ):  # again, now without the symbols that equations remove
                for statement in self.all_statements():
                    if _urgency(statement) != 2:
                        self._facts.add(statement)
            self.memory = made
        return self._facts

    def form(self, target: Term) -> Form:
        """The normal form of a resolved term."""
        space = self.space
        form = space.unconditional.get(target)
        if form is not None:
            return form
        if self.parent and self.var and self.var not in target.free:
            return self.parent.form(target)
        form = self.memory.forms.get(target)
        if form is not None:
            space.consulted += 1
            return form
        consulted = space.consulted
        form = normal.form(self, target)
        (space.unconditional if space.consulted == consulted else self.memory.forms)[target] = form
        return form

    def atom(self, kind: str, *args: Any, term: Term = ONE, binds: Sym | None = None) -> Atom:
        """The one atom of this kind with these arguments, which are forms or terms."""
        atom = self.space.atoms.get((kind, *args))
        if atom is None:
            atom = self.space.atoms[kind, *args] = Atom(len(self.space.atoms) + 1)
            atom.kind, atom.args, atom.term = kind, args, term
            parts = [arg for arg in args if isinstance(arg, Form | Term)]
            atom.free = frozenset[Sym]().union(*[part.free for part in parts]) - {binds}
            heights = [arg.height for arg in args if isinstance(arg, Form)]
            atom.height = max(heights, default=0) + (binds is not None)
        return atom

    def value(self, atom: Atom) -> Form:
        """An atom of polynomials as a form, or the value that an equation gives it."""
        if atom.kind == "sum" or self.space.exhaustive:
            return self.facts.values.get(atom, forms.of_atom(atom))
        return forms.of_atom(atom)

    def write(self, form: Form) -> Term:
        """A term with this form, arranged as a person would write it."""
        if self.parent and self.var and self.var not in form.free:
            return self.parent.write(form)
        written = self.memory.written.get(form)
        if written is None:
            written = self.memory.written[form] = writing.write(self, form)
        return written

    def simplify(self, target: Term) -> Term:
        form = self.form(target)
        numerator, inverse = forms.over_sums(form)
        return self.write(numerator * inverse if numerator.part else form)

    def sign(self, form: Form) -> int:
        value = form.number
        if value is not None:
            return signs.of_number(value)
        if self.parent and self.var and self.var not in form.free:
            return self.parent.sign(form)
        return self.facts.sign(form)

    def whole(self, form: Form) -> bool:
        return form.integer is not None if form.number is not None else self.facts.whole(form)

    def holds(self, statement: Term) -> bool | None:
        """Whether the statement is true everywhere in the scope, false everywhere, or not known."""
        self.space.consulted += 1
        if self._knows(statement, shown=True):
            return True
        decided = self._decide(statement)
        if decided:
            self.memory.true.add(statement)
        return decided

    def _decide(self, statement: Term) -> bool | None:
        match statement:
            case Relation(op, left, right) if op in signs.OF_RELATION:
                difference, allowed = self.form(left) - self.form(right), signs.OF_RELATION[op]
                if difference.number is None and signs.within(
                    self.facts.stated(difference), allowed
                ):
                    return True
                sign = self.sign(difference)
                if not signs.within(sign, allowed) and sign & allowed:
                    sign = sign & self._sign_as_written(left - right) or sign
                return True if signs.within(sign, allowed) else None if sign & allowed else False
            case Whole(arg):
                form = self.form(arg)
                return self.whole(form) or (None if form.number is None else False)
            case Each(body, var, size):
                cases = self.written_out(body, var, ONE, size)
                if cases is None:
                    return self.inside(statement).holds(body)
                each = [self.holds(case) for case in cases]
                return False if False in each else None if None in each else True
        return None

    def _sign_as_written(self, target: Term) -> int:
        """A sum of terms of one sign has that sign, which its normal form may hide."""
        if isinstance(target, Neg):
            return signs.opposite(self._sign_as_written(target.arg))
        if isinstance(target, Add):
            return reduce(signs.plus, map(self._sign_as_written, target.terms))
        return self.sign(self.form(target))

    def in_range(self, index: Term, low: Term, high: Term) -> bool:
        return (low == NEG_INF or bool(self.holds(index >= low))) and self.ordered(index, high)

    def written_out(self, body: Term, var: Sym, low: Term, high: Term) -> list[Term] | None:
        """The body at each value in a range of known length, unless it is better left general."""
        if high == INF or low == NEG_INF:
            return None
        first = self.form(low)
        span = (self.form(high) - first).integer
        if span is None or span >= MAX_WRITTEN_OUT:
            return None
        if span > 0 and not self.space.literal:
            entries = [p for p in body.walk() if isinstance(p, Idx) and var in p.index.free]
            if entries and not any(isinstance(entry.base, Vec) for entry in entries):
                return None
        start = first.integer
        values = [low + n if start is None else term(start + n) for n in range(span + 1)]
        return [substitute(body, {var: value}) for value in values]

    def equal(self, left: Term, right: Term) -> bool:
        """Whether two terms have the same normal form."""
        try:
            one, other = self.form(left), self.form(right)
            if one == other or forms.is_zero(difference := one - other):
                return True
            if self.space.exhaustive or not self._may_reduce(difference):
                return False
            return self._copy(Workspace((), self.space.without, exhaustive=True)).equal(left, right)
        except CannotDerive:
            return False

    def _may_reduce(self, difference: Form) -> bool:
        """Whether there is an equation left to use, a sum to write out or a rarer identity."""
        return signs.ZERO in self.facts.polys.values() or any(
            (isinstance(atom.term, Sum | Prod) and isinstance(atom.term.high, Num))
            or (atom in difference.atoms and special.has_rarer_identity(atom))
            for atom in self.space.atoms.values()
        )

    def _copy(self, space: Workspace) -> Scope:
        return Scope(space, self.statements, self.parent and self.parent._copy(space), self.var)


def _urgency(statement: Term) -> int:
    """Plain bounds come first, as the range of a sum needs them; then equations, which change
    forms; and products last, as their meaning depends on the signs of their factors.
    """
    if isinstance(statement, Each):
        return 4 if isinstance(statement.body.children()[0], Mul | Div) else 1
    if not isinstance(statement, Relation):
        return 1
    if statement.op == "=":
        return 2
    return 3 if statement.left.children() or statement.right.children() else 0
