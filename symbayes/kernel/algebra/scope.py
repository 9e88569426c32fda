"""A scope: assumptions, under which terms get normal forms and statements get decided."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import forms, normal, signs, special, writing
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.facts import Facts
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.algebra.fractions import kept_apart
from symbayes.kernel.algebra.polynomials import Atom
from symbayes.kernel.algebra.workspace import Workspace
from symbayes.model.constrained import has_listed_entries
from symbayes.model.indices import unsaid_ranges
from symbayes.model.model import Model
from symbayes.model.parts import joined_to
from symbayes.model.terms import (
    NO_SYMBOLS,
    ONE,
    TWO,
    ZERO,
    Add,
    Div,
    Each,
    Idx,
    Mul,
    Neg,
    Num,
    Prod,
    Relation,
    Sum,
    Sym,
    Term,
    Vec,
    Whole,
    lazy,
)


class Scope(Assumptions):
    """Assumptions, with the facts, forms and signs that have been worked out from them."""

    _facts: Facts | None = None

    @staticmethod
    def of(model: Model, resolved: Iterable[Term] = (), without: Iterable[str] = ()) -> Scope:
        """The scope for work on these terms in this model."""
        resolved = tuple(resolved)
        stated = [
            part for v in model.random.values() for part in (v.dist, v.count or v.symbol, v.symbol)
        ]
        order = [p.name for whole in (*stated, *resolved) for p in whole.find(Sym)]
        literal = any(part.has(Vec) or has_listed_entries(part) for part in (*stated, *resolved))
        ranges = unsaid_ranges(model, (*resolved, *map(model.resolve, model.conditions)))
        space = Workspace(order, without, literal=literal)
        space.counts = {fact.arg for fact in model.assumptions if type(fact) is Whole}
        space.counts -= {variable.symbol for variable in model.variables}
        space.aliases = {d.symbol: d.value.free for d in model.definitions}
        scope = Scope(space, model.assumptions)
        return Scope(space, (*scope.possible(ranges), *model.assumptions)) if ranges else scope

    def possible(self, statements: Iterable[Term]) -> list[Term]:
        """The statements, less those that contradict the scope and so would prove anything."""
        return [
            x for x in statements if self._compared.isdisjoint(x.free) or self.holds(x) is not False
        ]

    @lazy
    def _compared(self) -> frozenset[Sym]:
        return NO_SYMBOLS.union(*[fact.free for fact in self.all_statements() if _may_bound(fact)])

    @property
    def facts(self) -> Facts:
        self.space.consulted += 1
        if self._twin is not self:
            return self._twin.facts
        if self._facts is None:
            self._facts = Facts(self, self.parent.facts if self.parent else None, self.var)
            made = self.memory
            self.reset()
            for statement in sorted(self.statements, key=_urgency):
                self._facts.add(statement)
            if self.space.exhaustive and 2 in map(_urgency, self.statements):
                # Again, now without the symbols that equations remove.
                for statement in self.all_statements():
                    if _urgency(statement) != 2:
                        self._facts.add(statement)
            self.memory = made
        return self._facts

    @lazy
    def _twin(self) -> Scope:
        """An earlier scope with the same facts, as when a variable is bound to its own support."""
        parent, var = self.parent, self.var
        if parent is None:
            return self
        if var and self._stated == {x for x in parent.all_statements() if var in x.free}:
            return parent._twin
        return self if parent._twin is parent else parent._twin.binding(var, self.statements)

    @lazy
    def _local(self) -> frozenset[Sym]:
        """The symbols of which this scope may know more than its parent."""
        if self.var:
            return self.var.free
        own = NO_SYMBOLS.union(*[fact.free for fact in self.statements])
        return frozenset(joined_to(own, {fact.free for fact in self.all_statements()}))

    def _owner(self, free: frozenset[Sym]) -> Scope:
        """The outermost scope that knows all that this one does about these symbols."""
        scope = self._twin
        while scope.parent and scope._local.isdisjoint(free):
            scope = scope.parent._twin
        return scope

    def form(self, target: Term) -> Form:
        space = self.space
        form = space.unconditional.get(target)
        if form is not None:
            return form
        owner = self._owner(target.free) if self.parent else self
        form = owner.memory.forms.get(target)
        if form is not None:
            space.consulted += 1
            return form
        consulted = space.consulted
        form = normal.BY_KIND.get(type(target), normal.opaque)(owner, target)
        (space.unconditional if space.consulted == consulted else owner.memory.forms)[target] = form
        return form

    def value(self, atom: Atom) -> Form:
        if atom.kind == "sum" or self.space.exhaustive:
            return self.facts.value(atom)
        return forms.of_atom(atom)

    def write(self, form: Form) -> Term:
        owner = self._owner(form.free) if self.parent else self
        written = owner.memory.written.get(form)
        if written is None:
            written = owner.memory.written[form] = writing.write(owner, form)
        return written

    def sign(self, form: Form) -> int:
        value = form.number
        if value is not None:
            return signs.of_number(value)
        return (self._owner(form.free) if self.parent else self).facts.sign(form)

    def atom_sign(self, atom: Atom) -> int:
        return self.facts.atom_sign(atom)

    def templates(self) -> list[Each]:
        return self.facts.templates

    def whole(self, form: Form) -> bool:
        return (
            form.integer is not None
            if form.number is not None
            else self._owner(form.free).facts.whole(form)
        )

    def holds(self, statement: Term) -> bool | None:
        self.space.consulted += 1
        if self._knows(statement, shown=True):
            return True
        decided = self._decide(statement)
        if decided:
            self.memory.true.add(statement)
        return decided

    def _decide(self, statement: Term) -> bool | None:
        match statement:
            case Relation() if statement.op in signs.OF_RELATION:
                return self._compare(
                    statement.left, statement.right, signs.OF_RELATION[statement.op]
                )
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

    def _compare(self, left: Term, right: Term, allowed: int) -> bool | None:
        difference = self.form(left) - self.form(right)
        if difference.number is None and signs.within(self.facts.stated(difference), allowed):
            return True
        # Over one denominator, the sign of a sum of fractions takes a long search.
        is_long = type(left) is Add and left.has(Div) and difference.number is None
        sign = self._sign_as_written(left - right) if is_long else signs.ANY
        if sign not in (signs.POSITIVE, signs.NEGATIVE):
            sign = self.sign(difference)
        if not signs.within(sign, allowed) and sign & allowed:
            sign = sign & self._sign_as_written(left - right) or sign
        return True if signs.within(sign, allowed) else None if sign & allowed else False

    def _sign_as_written(self, target: Term) -> int:
        """A sum of terms of one sign has that sign, which its normal form may hide."""
        if isinstance(target, Neg):
            return signs.opposite(self._sign_as_written(target.arg))
        if isinstance(target, Add):
            return reduce(signs.plus, map(self._sign_as_written, target.terms))
        if isinstance(target, Sum) and target.skip:
            is_filled = self.holds(target.high - target.low >= len(target.skip))
            each = self.inside(target)._sign_as_written(target.body)
            return each if is_filled and signs.definite(each) else each | signs.ZERO
        return self.sign(self.form(target))

    def equal(self, left: Term, right: Term) -> bool:
        """Whether two terms have the same normal form."""
        try:
            if (parts := kept_apart(self.form, left, right)) and all(map(forms.is_zero, parts)):
                return True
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
            or (atom in difference.atoms and isinstance(atom.term, Sum) and atom.term.low.free)
            or (atom in difference.atoms and special.has_rarer_identity(atom))
            or (atom in difference.atoms and _sums_powers(atom))
            for atom in list(self.space.atoms.values())
        )

    def _copy(self, space: Workspace) -> Scope:
        return Scope(space, self.statements, self.parent and self.parent._copy(space), self.var)


def _sums_powers(atom: Atom) -> bool:
    """Whether it is a sum such as Σₖ θ^(aₖ + y), from which a power of θ could be taken."""
    kernels = [part.kernel for part in atom.args[0]] if atom.kind == "sum" else []
    return any(x.kind == "base" and x.free <= atom.free for kernel in kernels for x, _ in kernel)


def _may_bound(fact: Term) -> bool:
    """Whether a fact says more than that a symbol is whole, or is at least some number."""
    if not isinstance(fact, Relation) or fact.has(Idx):
        return False
    return not (
        fact.op in (">", "≥") and isinstance(fact.left, Sym) and fact.right in (ZERO, ONE, TWO)
    )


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
