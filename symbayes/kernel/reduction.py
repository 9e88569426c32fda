"""Applying the evaluating lemmas throughout a term, innermost first."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from symbayes.budget import tick
from symbayes.errors import CannotDerive, DoesNotExist
from symbayes.kernel import library
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.conditions import plainly
from symbayes.kernel.algebra.workspace import owned
from symbayes.kernel.lemma import Condition, Diverges, Ledger, Lemma, Solver
from symbayes.kernel.lemmas import (
    definition,
    dirichlet_integral,
    known_distribution,
    known_value,
    lagrange,
    least_value,
    limit,
    linearity,
)
from symbayes.kernel.shapes import integrals, series, vectors
from symbayes.kernel.shapes.entries import Draws, Held
from symbayes.kernel.theorem import Theorem
from symbayes.model.constrained import Constrained
from symbayes.model.family import Density, Dist
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES, ArgMin, Chance, Law, Prob, Stat, randoms
from symbayes.model.substitution import entry, substitute
from symbayes.model.terms import (
    INF,
    NEG_INF,
    ONE,
    Add,
    Binder,
    Bracket,
    Call,
    CountsSum,
    Deriv,
    Div,
    Each,
    Idx,
    Integral,
    Limit,
    Mul,
    Neg,
    Pow,
    Prod,
    Relation,
    Seq,
    SimplexIntegral,
    Sum,
    Term,
    Vec,
    add,
    bits_of,
    mul,
    per_term,
)
from symbayes.printing import text


class Improper(DoesNotExist):
    """A prior or a posterior has an infinite integral."""


class Evaluator(NamedTuple):
    """How one kind of node is evaluated. It is tried if one of the `lemmas` is allowed."""

    evaluate: Callable[[Ledger, Scope, Any], Term]
    lemmas: tuple[Lemma, ...]


EVALUATORS: dict[type[Term], Evaluator] = {
    Stat: Evaluator(definition.of_quantity, (definition.LEMMA,)),
    Prob: Evaluator(definition.of_quantity, (definition.LEMMA,)),
    Chance: Evaluator(definition.of_quantity, (definition.LEMMA,)),
    Density: Evaluator(definition.of_density, (definition.LEMMA,)),
    Draws: Evaluator(vectors.total, (definition.LEMMA,)),
    Integral: Evaluator(integrals.integrate, library.INTEGRALS),
    Sum: Evaluator(series.add_up, library.SUMS),
    CountsSum: Evaluator(vectors.total, library.SUMS),
    SimplexIntegral: Evaluator(vectors.total, (dirichlet_integral.LEMMA,)),
    Held: Evaluator(dirichlet_integral.held, (dirichlet_integral.LEMMA,)),
    Constrained: Evaluator(lagrange.evaluate, (lagrange.LEMMA,)),
    ArgMin: Evaluator(least_value.evaluate, (least_value.LEMMA,)),
    Limit: Evaluator(limit.evaluate, (limit.LEMMA,)),
    Bracket: Evaluator(limit.evaluate, (limit.LEMMA,)),
}

_REDUCIBLE, _QUANTITIES = bits_of(*EVALUATORS), bits_of(*QUANTITIES)
_ARITHMETIC = frozenset((Add, Neg, Mul, Div, Pow, Call))
_CITING = (known_value.LEMMA.name, known_distribution.LEMMA.name)
_TRIED_BY = {kind: {lemma.name for lemma in one.lemmas} for kind, one in EVALUATORS.items()}

# A sum as short as this is written out without looking for a series.
SHORT_SUM = 3


def is_open(term: Term) -> bool:
    """Whether a lemma could still apply somewhere in the term."""
    kinds = term.kind_bits & _REDUCIBLE
    return _has_series(term) if kinds == Sum.bit else kinds != 0


@per_term
def _has_series(term: Term) -> bool:
    return (type(term) is Sum and series.is_series(term)) or any(map(is_open, term.children()))


def is_closed(term: Term) -> bool:
    """Whether a term counts as a closed form. A finite sum of closed forms does."""
    if isinstance(term, Sum) and term.high != INF:
        return is_closed(term.body)
    return not is_open(term) or (
        type(term) not in EVALUATORS and all(map(is_closed, term.children()))
    )


def simplified(scope: Scope, term: Term) -> Term:
    """The normal form, written out; entry by entry for a vector or a distribution."""
    if isinstance(term, Seq):
        return replace(term, body=simplified(scope.inside(term), term.body))
    if isinstance(term, Vec | Dist):
        return term.map(lambda child: simplified(scope, child))
    return term if term == INF or is_open(term) else scope.simplify(term)


class Reducer:
    """Reduces terms in one model. Each lemma is applied once to a term, and then remembered."""

    def __init__(self, model: Model, solver: Solver | None = None) -> None:
        self.model, self.solver = model, solver
        self._parts: dict[Hashable, tuple[Term, Ledger]] = {}
        self._applied: dict[tuple[Term, Scope], tuple[Term | None, Ledger]] = {}
        owned(self._parts, self._applied)

    def ledger(self, known: tuple[Theorem, ...] = ()) -> Ledger:
        return Ledger(self.model, self.reduce, self._parts, known, self.solver, {}, {}, {})

    def reduce(
        self, ledger: Ledger, scope: Scope, term: Term, allowed: frozenset[str] | None = None
    ) -> Term:
        """Apply the `allowed` lemmas, or else all, and the theorems that the ledger knows."""
        allowed = library.EVALUATING if allowed is None else allowed
        if not allowed or not is_open(term):
            return term
        tick()
        if isinstance(term, (Stat, Prob, Chance)):
            return self._quantity(ledger, scope, term, allowed)

        def below(part: Term) -> Term:
            return (
                self.reduce(ledger, scope, part, allowed) if part.kind_bits & _REDUCIBLE else part
            )

        if type(term) in _ARITHMETIC:
            return term.map(below)
        if isinstance(term, Law):
            return term
        if isinstance(term, Idx):
            return entry(below(term.base), below(term.index))
        if isinstance(term, Binder) and not isinstance(term, Held | ArgMin):
            term = self._binder(ledger, scope, term, allowed)
        elif not isinstance(term, Binder):
            term = term.map(below)
        if not allowed.isdisjoint(_TRIED_BY.get(type(term), ())):
            found = self._apply(ledger, scope, term, allowed)
        else:
            found = term.written if isinstance(term, Held) else None
        return term if found is None else below(found)

    def _apply(
        self, ledger: Ledger, scope: Scope, term: Term, allowed: frozenset[str]
    ) -> Term | None:
        # A quantity depends on parameters that it does not name, so it stays in its scope.
        scope = scope if term.kind_bits & _QUANTITIES else scope.without_unused(term)
        done = self._applied.get((term, scope))
        if done is None:
            done = self._inherited(scope, term) or self._evaluated(scope, term)
            self._applied[term, scope] = done
        found, page = done
        if not allowed.issuperset(page.lemmas):
            return None
        ledger.enter(page)
        return found

    def _evaluated(self, scope: Scope, term: Term) -> tuple[Term | None, Ledger]:
        page = self.ledger()
        try:
            return EVALUATORS[type(term)].evaluate(page, scope, term), page
        except CannotDerive as error:
            finite = isinstance(term, Sum) and term.high != INF
            return None, replace(self.ledger(), failure=None if finite else error)

    def _inherited(self, scope: Scope, term: Term) -> tuple[Term, Ledger] | None:
        """What was found with fewer assumptions, if its conditions now hold."""
        outer = scope
        while outer.parent and not outer.var:
            outer = outer.parent
            found, page = self._applied.get((term, outer), (None, None))
            if found and page and not page.failure and all(scope.holds(c) for c in page.needed):
                return found, replace(page, conditions={})
        return None

    def _quantity(
        self, ledger: Ledger, scope: Scope, term: Stat | Prob | Chance, allowed: frozenset[str]
    ) -> Term:
        for lemma in (known_value, known_distribution) if ledger.known else ():
            if lemma.LEMMA.name in allowed and (found := lemma.value(ledger, scope, term)):
                return self.reduce(ledger, scope, found, allowed)
        if definition.LEMMA.name not in allowed:
            return term
        if isinstance(term, Stat) and _is_information(self.model, term):
            return self.reduce(ledger, scope, linearity.expanded(ledger, scope, term), allowed)
        if ledger.known and not allowed.isdisjoint(_CITING):
            return self._defined(ledger, scope, term, allowed)
        work = partial(self._defined, scope=scope, term=term, allowed=allowed)
        return ledger.once((scope, term, allowed), work)

    def _defined(
        self, ledger: Ledger, scope: Scope, term: Stat | Prob | Chance, allowed: frozenset[str]
    ) -> Term:
        """The quantity by its definition, reduced in turn."""
        defined = None
        try:
            defined = self._apply(ledger, scope, term, allowed)
            return term if defined is None else self.reduce(ledger, scope, defined, allowed)
        except Diverges as error:
            if isinstance(defined, Div) and self._diverges(scope, defined.bottom):
                kind = "posterior" if term.given else "prior"
                raise Improper(
                    f"the {kind} is improper: {error}".replace("it d", "its integral d")
                ) from None
            raise DoesNotExist(f"{text(term)} does not exist: {error}") from None

    def _diverges(self, scope: Scope, term: Term) -> bool:
        try:
            self.ledger().evaluate(scope, term)
        except Diverges:
            return True
        return False

    def _binder(self, ledger: Ledger, scope: Scope, term: Binder, allowed: frozenset[str]) -> Term:
        """Reduce the limits and the body. A condition on the bound variable cannot leave it."""
        body = term.body
        if any(map(is_open, term.children()[2:])):
            term = term.over(ONE).map(lambda c: self.reduce(ledger, scope, c, allowed)).over(body)
        if not is_open(body):
            return term
        try:
            cases = _cases(scope, term)
            if cases is not None:
                return self.reduce(ledger, scope, cases, allowed)
            page = ledger.page()
            # A parameter's limit is taken of the formula that the quantities have in the model.
            varied = isinstance(term, Limit) and limit.stays_in_model(scope, term)
            body = self.reduce(page, scope if varied else scope.inside(term), body, allowed)
        except CannotDerive as error:
            ledger.failure = ledger.failure or error
            return term
        conditions: dict[Condition, None] = {}
        for statement, implicit in page.conditions:
            if term.var in statement.free and isinstance(term, Integral):
                statement = plainly(scope.inside(term), statement)  # such as a > 0, for a x > 0
            if (outer := _outside(term, statement)) is None:
                message = f"{text(statement)} would have to hold throughout {text(term)}"
                ledger.failure = ledger.failure or CannotDerive(message)
                return term
            conditions[Condition(outer, implicit)] = None
        page.conditions = conditions
        ledger.enter(page)
        return term.over(body)


def _outside(term: Binder, statement: Term) -> Term | None:
    """A condition on the body of a binder as one without its variable, if there is such a one."""
    if isinstance(term, Limit) and _is_open_range(statement, term):
        return substitute(statement, {term.var: term.to})
    if term.var not in statement.free:
        return statement
    if isinstance(term, Seq):
        return Each(statement, term.var, term.size)
    if isinstance(term, Sum) and not series.over_entries(term.over(statement)):
        return None
    if isinstance(term, Sum | Prod) and term.low == ONE and term.high != INF:
        return Each(statement, term.var, term.high)
    return None


def _is_information(model: Model, term: Stat) -> bool:
    """Whether this is the mean of a derivative of the density of several draws."""
    if term.name != "mean" or not isinstance(term.args[0], Deriv):
        return False
    has_draws = any(model.random[x.name].count for x in randoms(term.args[0]))
    return has_draws and term.args[0].has(Prob)


def _is_open_range(statement: Term, limit: Limit) -> bool:
    """Whether a condition is a strict bound, which holds near the limit if it holds at it."""
    if not isinstance(statement, Relation) or statement.op not in ("<", ">"):
        return False
    is_bound = statement.left == limit.var and limit.var not in statement.right.free
    return is_bound and limit.to not in (INF, NEG_INF, statement.right)


def _cases(scope: Scope, term: Binder) -> Term | None:
    """A sum, product or vector written out, if it is over the entries of a literal vector."""
    if isinstance(term, Seq) and scope.space.literal:
        items = scope.written_out(term.body, term.var, ONE, term.size)
        return None if items is None else Vec(tuple(items))
    if not isinstance(term, Sum | Prod) or term.skip:
        return None
    span = (
        None
        if term.high == INF or term.low == NEG_INF
        else scope.form(term.high - term.low).integer
    )
    if span is None or (
        span >= SHORT_SUM
        and isinstance(term, Sum)
        and not series.over_entries(term)
        and not scope.space.literal
    ):
        return None
    items = scope.written_out(term.body, term.var, term.low, term.high)
    return None if items is None else (add if isinstance(term, Sum) else mul)(*items)
