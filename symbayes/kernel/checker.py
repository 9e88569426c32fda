"""The checker, which alone makes theorems.

It applies the lemmas that it is allowed to both sides, collects their side conditions, and compares
normal forms.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import copy
from types import ModuleType
from typing import TYPE_CHECKING, cast

from symbayes.errors import CannotDerive, DoesNotExist, ModelError
from symbayes.kernel import library
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.conditions import fewest
from symbayes.kernel.comparison import holds
from symbayes.kernel.lemma import Ledger, Solver
from symbayes.kernel.lemmas import definition, induction, probability
from symbayes.kernel.lemmas.definition import density, point
from symbayes.kernel.lemmas.stationary_point import Unbounded
from symbayes.kernel.reduction import Improper, Reducer, is_closed, is_open, simplified
from symbayes.kernel.theorem import Theorem, _certify
from symbayes.model.family import Dist
from symbayes.model.general import Space
from symbayes.model.indices import by_entries, has_open_index, sum_conditions, unsaid_ranges
from symbayes.model.matrices import has_matrices
from symbayes.model.model import Model, is_multivariate
from symbayes.model.quantities import Law, randoms, with_given
from symbayes.model.substitution import substitute
from symbayes.model.supports import Counts, Integers
from symbayes.model.terms import INFINITE, Relation, Sym, Term, equals
from symbayes.printing import text

if TYPE_CHECKING:
    from symbayes.kernel.argument import Chain, Step
    from symbayes.kernel.rules import Reason

_BY_DEFINITION = frozenset([definition.LEMMA.name])


class Checker:
    """Proves statements in one model. It will not use the lemmas that it is `proving`."""

    def __init__(
        self,
        model: Model,
        terms: Iterable[Term] = (),
        proving: Iterable[str] = (),
        *,
        solver: Solver | None = None,
    ) -> None:
        self._model, self._proving = model, frozenset(proving)
        self._root = Scope.of(model, [model.resolve(part) for part in terms], self._proving)
        self.reducer = Reducer(model, solver)
        self._based: Scope | None = None
        self._scopes: dict[tuple[Term, ...], Scope] = {}

    @property
    def model(self) -> Model:
        return self._model

    def assuming(self, *conditions: Term) -> Checker:
        """The checker for the model with these conditions, which keeps this one's work."""
        if not conditions:
            return self
        other = self._in(self._model.assuming(*conditions))
        resolved = [self._model.resolve(condition) for condition in conditions]
        other._based = self.scope(*resolved).assuming(*resolved)
        return other

    def defining(self, values: Mapping[Sym, Term]) -> Checker:
        """The checker for the model with these further definitions."""
        if not self._model.symbols.isdisjoint(values):
            return Checker(
                self._model.defining(values), (), self._proving, solver=self.reducer.solver
            )
        return self._in(self._model.defining(values))

    def _in(self, model: Model) -> Checker:
        other = copy(self)
        other._model, other._scopes = model, {}
        return other

    def scope(self, *resolved: Term) -> Scope:
        """The model's scope, with the ranges of the indices in these terms."""
        scope = self._scopes.get(resolved)
        if scope is None:
            scope, said = self._base(), self._root.states
            if ranges := [r for r in unsaid_ranges(self._model, resolved) if not said(r)]:
                facts = [self._about_parameters(scope, r) for r in scope.possible(ranges)]
                scope = scope.assuming(*facts)
            self._scopes[resolved] = scope
        return scope

    def _about_parameters(self, scope: Scope, statement: Term) -> Term:
        """A statement about quantities as one about parameters, if that takes no condition."""
        if not is_open(statement):
            return statement
        ledger = self.reducer.ledger()
        try:
            found = self.reducer.reduce(
                ledger, scope, statement, library.EVALUATING - self._proving
            )
        except DoesNotExist:
            return statement
        return statement if ledger.conditions else found

    def _base(self) -> Scope:
        if self._based is None:
            root = self._root
            self._based = root.assuming(
                *[self._about_parameters(root, fact) for fact in root.statements if is_open(fact)]
            )
        return self._based

    def reduce(
        self,
        scope: Scope,
        terms: Iterable[Term],
        allowed: frozenset[str] = library.EVALUATING,
        ledger: Ledger | None = None,
    ) -> tuple[list[Term], Scope, Ledger]:
        """The terms with the lemmas applied, and a scope that has their side conditions."""
        terms, ledger = list(terms), ledger or self.reducer.ledger()
        if not ledger.conditions and not (allowed and any(map(is_open, terms))):
            ledger.failure = None
            return terms, scope, ledger
        allowed = allowed - self._proving if self._proving else allowed
        scope = scope.assuming(*ledger.needed)
        start = scope
        for attempt in range(2):
            page = ledger.page()
            try:
                found = [self.reducer.reduce(page, scope, term, allowed) for term in terms]
            except DoesNotExist as error:
                # After a first attempt, this may be the fault of a needless condition.
                raise (CannotDerive(str(error)) if attempt else error) from None
            ledger.failure = None
            ledger.enter(page)
            for statement in page.needed:
                if scope.holds(statement) is False:
                    raise CannotDerive("the conditions that the lemmas need contradict each other")
                scope = scope.assuming(statement)
            if not (page.failure and page.conditions):
                break
        _drop_implied(start, ledger)
        return found, scope, ledger

    def conditions(self, scope: Scope, ledger: Ledger) -> tuple[Term, ...]:
        """The ledger's conditions, less those that only say that the terms are defined."""
        if not ledger.conditions:
            return ()
        implicit = [statement for statement, implicit in ledger.conditions if implicit]
        stated = [statement for statement, implicit in ledger.conditions if not implicit]
        of_matrices = [statement for statement in stated if has_matrices(statement)]
        stated = [statement for statement in stated if statement not in of_matrices]
        return (*(fewest(scope.assuming(*implicit), stated) if stated else ()), *of_matrices)

    def evaluate(self, term: Term) -> Theorem:
        """The theorem that gives a term its closed form, by any lemmas."""
        resolved = self._model.resolve(term)
        scope = self.scope(resolved)
        if is_multivariate(self._model, resolved):
            ledger = self.reducer.ledger()
            found = _multivariate().closed(ledger, scope, resolved, library.UNGUIDED)
            needs = tuple(ledger.needed)
            return self._theorem(equals(term, found), equals(resolved, found), needs, ledger)
        (found,), inner, ledger = self.reduce(scope, [resolved])
        try:
            found = simplified(inner, found)
        except CannotDerive as error:
            raise ledger.failure or error from None
        if not is_closed(found):
            raise ledger.failure or CannotDerive(f"{text(term)} has no known closed form")
        conditions = fewest(scope, ledger.needed)
        return self._theorem(equals(term, found), equals(resolved, found), conditions, ledger)

    def prove(self, statement: Relation) -> Theorem | None:
        """A theorem by any lemmas, or None, which does not mean that the statement is false."""
        resolved = cast(Relation, self._model.resolve(statement))
        scope, ledger = self.scope(resolved), self.reducer.ledger()
        if not self._follows(ledger, scope, resolved, library.UNGUIDED):
            # It may hold wherever its sums have whole limits and do not run backwards.
            inner = scope
            for condition in sum_conditions([resolved]):
                with suppress(CannotDerive):
                    inner = ledger.require(inner, condition)
            if inner is scope or not self._follows(ledger, scope, resolved, library.UNGUIDED):
                return None
        return self._theorem(statement, resolved, self.conditions(scope, ledger), ledger)

    def check(self, statement: Relation, reason: Reason) -> Theorem | None:
        """A theorem by nothing but what the reason's rule allows, or None."""
        rule = reason.rule
        if self._proving and not self._proving.isdisjoint(
            (*rule.allowed, *[x.name for x in rule.rewrites])
        ):
            return None
        resolved = cast(Relation, self._model.resolve(statement))
        scope, details = self.scope(resolved), tuple(map(self._model.resolve, reason.details))
        # An earlier theorem may rewrite one side only, where both would have had the same form.
        for known in (reason.known, ()):
            ledger, goal, allowed = self.reducer.ledger(known), resolved, rule.allowed
            try:
                if rule.fits and not rule.fits(scope, resolved, details):
                    return None
                if is_multivariate(self._model, resolved):
                    allowed = rule.allowed.union([lemma.name for lemma in rule.rewrites])
                for lemma in rule.rewrites if allowed is rule.allowed else ():
                    assert lemma.rewrite is not None
                    ledger.cite(lemma)
                    goal = lemma.rewrite(ledger, scope, goal, details)
            except CannotDerive:
                return None
            if self._follows(ledger, scope, goal, allowed) and rule.is_met_by(ledger.lemmas):
                return self._theorem(statement, resolved, self.conditions(scope, ledger), ledger)
            if not ledger.cited:
                break
        return None

    def _theorem(
        self, statement: Relation, resolved: Relation, conditions: tuple[Term, ...], ledger: Ledger
    ) -> Theorem:
        return _certify(
            model=self._model,
            statement=statement,
            resolved=resolved,
            conditions=conditions,
            lemmas=tuple(ledger.lemmas),
            cited=tuple(ledger.cited),
        )

    def _follows(
        self, ledger: Ledger, scope: Scope, goal: Relation, allowed: frozenset[str]
    ) -> bool:
        """Whether the goal holds by these lemmas, under the conditions that they enter."""
        if is_multivariate(self._model, goal):
            return bool(_multivariate().follows(ledger, scope, goal, allowed))
        first = ledger.page()
        first.enter(ledger)
        evaluating = library.EVALUATING if allowed is library.UNGUIDED else allowed
        if self._by_normal_form(first, scope, goal, evaluating):
            ledger.enter(first)
            return True
        for lemma in library.DECIDING:
            page = ledger.page()
            try:
                if lemma.decide and lemma.name in allowed and lemma.decide(page, scope, goal):
                    page.cite(lemma)
                    ledger.enter(page)
                    return True
            except CannotDerive:
                continue
        ledger.cited.update(first.cited)
        return False

    def _by_normal_form(
        self, ledger: Ledger, scope: Scope, goal: Relation, allowed: frozenset[str]
    ) -> bool:
        if goal.left in INFINITE or goal.right in INFINITE:
            return False
        try:
            if isinstance(goal.left, (Law, Dist)) or isinstance(goal.right, (Law, Dist)):
                return self._same_law(ledger, scope, goal, allowed)
            (left, right), inner, _ = self.reduce(scope, (goal.left, goal.right), allowed, ledger)
            return holds(inner, Relation(goal.op, left, right, goal.variables))
        except Improper:
            # The constant of an improper density cancels from ∝, if its integral is left alone.
            if goal.op != "∝" or allowed == _BY_DEFINITION:
                raise
            return self._by_normal_form(ledger, scope, goal, allowed & _BY_DEFINITION)
        except Unbounded as error:
            # Many books call the end at which a density is unbounded its mode.
            if not any(
                scope.equal(end, side) for end in error.ends for side in goal.children()[:2]
            ):
                raise
        except CannotDerive:
            pass
        return False

    def _same_law(
        self, ledger: Ledger, scope: Scope, goal: Relation, allowed: frozenset[str]
    ) -> bool:
        """A density that agrees with a named one throughout its support has no mass elsewhere."""
        law, dist = goal.left, goal.right
        if not isinstance(dist, Dist):
            law, dist = dist, law
        if goal.op not in ("=", "~") or not isinstance(dist, Dist) or not dist.family.normalised:
            return False
        if isinstance(law, Dist):
            supports = [law.support] if law.family.normalised else []
        else:
            subject = with_given(law.of, law.given) if isinstance(law, Law) else law
            supports = [self._model.random[x.name].dist.support for x in randoms(subject)]
        counted = {isinstance(support, Integers | Counts) for support in (*supports, dist.support)}
        if not supports or len(counted) > 1:
            return False
        (named,), inner, _ = self.reduce(scope, [dist], allowed, ledger)
        assert isinstance(named, Dist)
        for statement in named.domain:
            inner = ledger.require(inner, statement, implicit=True)
        x = point(law, named)
        inner = inner.binding(x, named.support.contains(x))
        sides, inner, found = self.reduce(inner, (density(law, x), density(named, x)), allowed)
        ledger.enter(found)
        return all(x not in c.statement.free for c in found.conditions) and inner.equal(*sides)


def _multivariate() -> ModuleType:
    """Scalar work does not wait for this to be imported."""
    from symbayes.kernel.multivariate import steps

    return steps


def _drop_implied(scope: Scope, ledger: Ledger) -> None:
    """Drop the conditions on a bound variable that follow from those on the parameters."""
    varying = [c for c in ledger.conditions if not c.statement.free.isdisjoint(scope.bound)]
    if varying and len(varying) < len(ledger.conditions):
        scope = scope.assuming(*[c.statement for c in ledger.conditions if c not in varying])
        for condition in varying:
            if scope.holds(condition.statement):
                del ledger.conditions[condition]


def prove(statement: Relation, model: Model, *, solver: Solver | None = None) -> Theorem | None:
    """A theorem by any lemmas, or None, which does not mean that the statement is false."""
    model = by_entries(model) if has_open_index(statement) else model
    theorem = Checker(model, [statement], solver=solver).prove(statement)
    if theorem is None or not theorem.conditions:
        return theorem
    fields = {name: getattr(theorem, name) for name in Theorem.__slots__}
    kept = tuple(c for c in theorem.conditions if not _holds_without(c, theorem, solver))
    return _certify(**{**fields, "conditions": kept})


def prove_rule(statement: Relation, space: Space) -> Theorem | None:
    """A theorem about every joint distribution of the space, whose facts are its conditions."""
    from symbayes.kernel.probability.rules import follows

    if not follows(statement, space):
        return None
    return _certify(
        model=Model(),
        statement=statement,
        resolved=statement,
        conditions=space.facts,
        lemmas=(probability.LEMMA.name,),
        cited=(),
    )


def _holds_without(condition: Term, theorem: Theorem, solver: Solver | None) -> bool:
    """Whether a statement that was proved for i ≠ j also holds for i = j."""
    model, conditions = theorem.model, theorem.conditions
    if not isinstance(condition, Relation) or condition.op != "≠":
        return False
    i, j = condition.left, condition.right
    if (
        not isinstance(j, Sym)
        or j in model.symbols
        or sum(isinstance(c, Relation) and c.op == "≠" for c in conditions) > 1
    ):
        return False
    same = model.assuming(*[substitute(c, {j: i}) for c in conditions if c != condition])
    try:
        case = cast(Relation, substitute(model.expand(theorem.statement), {j: i}))
        found = Checker(same, [theorem.statement], solver=solver).prove(case)
    except (DoesNotExist, ModelError):
        return False
    return found is not None and not found.conditions


def failing_step(chain: Chain, *, solver: Solver | None = None) -> Step | None:
    """The first step that does not follow by its own reason, with no new condition."""
    lines = [chain.start, *(step.expression for step in chain.steps)]
    checker = Checker(chain.model, lines, chain.proves, solver=solver)
    for statement, step in chain.links():
        by = step.by
        if by is None or step.reason != by.words:
            return step
        if induction.LEMMA in by.rule.rewrites and by.details != (chain.start,):
            return step
        try:
            theorem = checker.check(statement, by)
        except DoesNotExist:
            return step
        if theorem is None or theorem.conditions:
            return step
    return None
