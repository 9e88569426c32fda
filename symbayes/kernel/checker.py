"""The checker. Nothing else may call a statement proved.

It applies the lemmas that it is allowed to both sides, collects their side conditions, and compares
normal forms. A proof says that the statement holds wherever both sides are defined.
"""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import cast

from symbayes.errors import CannotDerive, DoesNotExist, ModelError
from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.algebra.conditions import fewest
from symbayes.kernel.argument import Chain, Step
from symbayes.kernel.ledger import Ledger
from symbayes.kernel.lemmas import calculus
from symbayes.kernel.lemmas import names as lemmas
from symbayes.kernel.lemmas.definitions import density, point
from symbayes.kernel.lemmas.maximum import Unbounded
from symbayes.kernel.reduction import Reducer, is_open
from symbayes.model.family import Dist
from symbayes.model.indices import by_entries, has_open_index, index_ranges
from symbayes.model.model import Model
from symbayes.model.quantities import Law, randoms
from symbayes.model.substitution import entry, fresh, length, substitute
from symbayes.model.supports import Counts, Integers
from symbayes.model.terms import (
    INF,
    NEG_INF,
    ONE,
    Each,
    Relation,
    Seq,
    SimplexIntegral,
    Sym,
    Term,
    Vec,
    equals,
    term,
)


@dataclass(frozen=True)
class Proof:
    """`conditions` are those that the lemmas need and the model does not imply."""

    conditions: tuple[Term, ...]
    lemmas: tuple[str, ...]


class Checker:
    """Checks statements in one model. It will not use the lemmas that are being proved."""

    def __init__(
        self, model: Model, terms: Iterable[Term] = (), proving: Iterable[str] = ()
    ) -> None:
        self.model, self.proving = model, frozenset(proving)
        self.root = Scope.of(model, [model.resolve(part) for part in terms], self.proving)
        self.reducer = Reducer(model)
        self._based: Scope | None = None

    def assuming(self, *conditions: Term) -> "Checker":
        """The checker for the model with these conditions, which keeps this one's work."""
        other = copy(self)
        other.model = self.model.assuming(*conditions)
        resolved = [self.model.resolve(condition) for condition in conditions]
        other._based = self.scope(*resolved).assuming(*resolved)
        return other

    def defining(self, values: Mapping[Sym, Term]) -> "Checker":
        """The checker for the model with these further definitions."""
        if not self.model.symbols.isdisjoint(values):
            return Checker(self.model.defining(values), (), self.proving)
        other = copy(self)
        other.model = self.model.defining(values)
        return other

    def scope(self, *resolved: Term) -> Scope:
        """The model's scope, with the ranges of the indices in these terms."""
        base = self._base()
        ranges = [r for r in index_ranges(self.model, resolved) if r not in self.root.statements]
        return base.assuming(*[self.reduced(base, r) for r in ranges])

    def reduced(self, scope: Scope, statement: Term) -> Term:
        """A statement about quantities as one about parameters, if that takes no condition."""
        if not is_open(statement):
            return statement
        ledger = self.reducer.ledger()
        try:
            found = self.reducer.reduce(ledger, scope, statement, lemmas.EVALUATING - self.proving)
        except DoesNotExist:
            return statement
        return statement if ledger.conditions else found

    def _base(self) -> Scope:
        if self._based is None:
            open_facts = [fact for fact in self.root.statements if is_open(fact)]
            self._based = self.root.assuming(
                *[self.reduced(self.root, fact) for fact in open_facts]
            )
        return self._based

    def reduce(
        self, scope: Scope, terms: Iterable[Term], allowed: frozenset[str] = lemmas.EVALUATING
    ) -> tuple[list[Term], Scope, Ledger]:
        """The terms with the lemmas applied, and a scope that has their side conditions."""
        terms, ledger = list(terms), self.reducer.ledger()
        for attempt in range(2):
            page = ledger.page()
            try:
                found = [self.reducer.reduce(page, scope, t, allowed - self.proving) for t in terms]
            except DoesNotExist as error:
                # After a first attempt, this may be the fault of a needless condition.
                raise (CannotDerive(str(error)) if attempt else error) from None
            ledger.failure = None
            ledger.enter(page)
            for statement, _ in page.conditions:
                if scope.holds(statement) is False:
                    raise CannotDerive("the conditions that the lemmas need contradict each other")
                scope = scope.assuming(statement)
            if not (page.failure and page.conditions):
                break
        return found, scope, ledger

    def conditions(self, scope: Scope, ledger: Ledger) -> tuple[Term, ...]:
        implicit = [statement for statement, implicit in ledger.conditions if implicit]
        stated = [statement for statement, implicit in ledger.conditions if not implicit]
        return fewest(scope.assuming(*implicit), stated) if stated else ()

    def prove(
        self, relation: Relation, allowed: frozenset[str] = lemmas.EVALUATING
    ) -> Proof | None:
        resolved = self.model.resolve(relation)
        assert isinstance(resolved, Relation)
        return self._prove(self.scope(resolved), resolved, allowed)

    def _prove(self, scope: Scope, relation: Relation, allowed: frozenset[str]) -> Proof | None:
        if {relation.left, relation.right} & {INF, NEG_INF}:
            return None
        try:
            if isinstance(relation.left, Law | Dist) or isinstance(relation.right, Law | Dist):
                return self._same_law(scope, relation, allowed)
            sides, inner, ledger = self.reduce(scope, (relation.left, relation.right), allowed)
            if _holds(inner, replace(relation, left=sides[0], right=sides[1])):
                return Proof(self.conditions(scope, ledger), tuple(ledger.lemmas))
        except Unbounded as error:
            # Many books call the end at which a density is unbounded its mode.
            if not any(
                scope.equal(end, side) for end in error.ends for side in relation.children()[:2]
            ):
                raise
        except CannotDerive:
            pass
        return None

    def _same_law(self, scope: Scope, relation: Relation, allowed: frozenset[str]) -> Proof | None:
        """A density that agrees with a named one throughout its support has no mass elsewhere."""
        law, dist = relation.left, relation.right
        if not isinstance(dist, Dist):
            law, dist = dist, law
        if relation.op not in "=~" or not isinstance(dist, Dist) or not dist.family.normalised:
            return None
        if isinstance(law, Dist):
            supports = [law.support] if law.family.normalised else []
        else:
            supports = [self.model.random[x.name].dist.support for x in randoms(law.children()[0])]
        counted = {isinstance(support, Integers | Counts) for support in (*supports, dist.support)}
        if not supports or len(counted) > 1:
            return None
        (dist_now,), inner, ledger = self.reduce(scope, [dist], allowed)
        assert isinstance(dist_now, Dist)
        for statement in dist_now.domain:
            inner = ledger.require(inner, statement, implicit=True)
        x = point(law, dist_now)
        inner = inner.binding(x, dist_now.support.contains(x))
        sides, inner, found = self.reduce(inner, (density(law, x), density(dist_now, x)), allowed)
        if any(x in statement.free for statement, _ in found.conditions) or not inner.equal(*sides):
            return None
        ledger.enter(found)
        return Proof(self.conditions(scope, ledger), tuple(ledger.lemmas))

    def check(self, relation: Relation, step: Step, start: Term) -> Proof | None:
        """Check one step of the chain from `start`, with no lemma but those that it cites."""
        cited = frozenset(step.lemmas)
        if cited & self.proving or not cited <= lemmas.ALL:
            return None
        resolved = self.model.resolve(relation)
        assert isinstance(resolved, Relation)
        scope, hint = self.scope(resolved), tuple(map(self.model.expand, step.hint))
        try:
            for lemma in step.lemmas:
                if lemma == lemmas.INDUCTION:
                    resolved = self._induction(scope, resolved, self.model.resolve(start))
                elif lemma in lemmas.GUIDED:
                    resolved = replace(
                        resolved, left=calculus.rewrite(scope, resolved.left, lemma, hint)
                    )
        except CannotDerive:
            return None
        return self._prove(scope, resolved, cited & lemmas.EVALUATING)

    def _induction(self, scope: Scope, relation: Relation, start: Term) -> Relation:
        """Use Dirichlet's integral, if every simplex in the step is smaller than the first."""
        sizes = [part.size for part in relation.left.walk() if isinstance(part, SimplexIntegral)]
        if not isinstance(start, SimplexIntegral) or not all(
            scope.holds(n < start.size) for n in sizes
        ):
            raise CannotDerive("the induction hypothesis is about smaller simplices")
        ledger = self.reducer.ledger()
        left = self.reducer.reduce(
            ledger, scope, relation.left, frozenset({lemmas.DIRICHLET_INTEGRAL})
        )
        if ledger.conditions:
            raise CannotDerive("the induction hypothesis needs positive parameters")
        return replace(relation, left=left)


def _holds(scope: Scope, relation: Relation) -> bool:
    left, right = relation.left, relation.right
    if isinstance(left, Seq | Vec) or isinstance(right, Seq | Vec):
        return relation.op == "=" and _same_entries(scope, left, right)
    if relation.op in "=≈":
        return scope.equal(left, right)
    if relation.op != "∝":
        return bool(scope.holds(relation))
    one, other = scope.form(left), scope.form(right)
    if not relation.variables or forms.is_zero(one) or forms.is_zero(other):
        return False
    if any(atom.kind == "opaque" for atom in one.atoms ^ other.atoms):
        return False  # a quantity that was not reduced may depend on anything
    if scope.form(left / right).free.isdisjoint(relation.variables):
        return True
    copies = {var: Sym(f"#{var.name}") for var in relation.variables}
    moved = [substitute(fact, copies) for fact in scope.all_statements()]
    left, right = scope.write(one), scope.write(other)
    return scope.assuming(*moved).equal(
        left * substitute(right, copies), right * substitute(left, copies)
    )


def _same_entries(scope: Scope, left: Term, right: Term) -> bool:
    sizes = [length(side) for side in (left, right) if isinstance(side, Seq | Vec)]
    if not scope.equal(sizes[0], sizes[-1]) or not all(
        isinstance(s, Seq | Vec | Sym) for s in (left, right)
    ):
        return False
    literal = next((side for side in (left, right) if isinstance(side, Vec)), None)
    k = fresh(left.free | right.free | sizes[0].free)
    indices = [term(n + 1) for n in range(len(literal.items))] if literal else [k]
    inner = scope.inside(Each(ONE, k, sizes[0]))
    return all(_holds(inner, equals(entry(left, index), entry(right, index))) for index in indices)


def prove(relation: Relation, model: Model) -> Proof | None:
    """A proof by any lemmas, or None, which does not mean that the relation is false."""
    model = by_entries(model) if has_open_index(relation) else model
    checker = Checker(model, [relation])
    proof = checker.prove(relation)
    if proof is None:
        return None
    kept = [c for c in proof.conditions if not _holds_without(c, relation, model, proof.conditions)]
    return replace(proof, conditions=tuple(kept))


def _holds_without(
    condition: Term, relation: Relation, model: Model, conditions: tuple[Term, ...]
) -> bool:
    """Whether a relation that was proved for i ≠ j also holds for i = j."""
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
        proof = Checker(same, [relation]).prove(
            cast(Relation, substitute(model.expand(relation), {j: i}))
        )
    except (DoesNotExist, ModelError):
        return False
    return proof is not None and not proof.conditions


def failing_step(chain: Chain) -> Step | None:
    """The first step that does not follow from its lemmas without further conditions."""
    checker = Checker(
        chain.model, [chain.start, *(step.expression for step in chain.steps)], chain.proves
    )
    for relation, step in chain.links():
        try:
            proof = checker.check(relation, step, chain.start)
        except DoesNotExist:
            return step
        if proof is None or proof.conditions:
            return step
    return None
