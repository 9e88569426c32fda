"""Statements about distributions of vectors and matrices, checked by the lemmas allowed to them.

Both sides are reduced as far as those lemmas go. What is left of quantities and integrals becomes
atoms, and the algebra of matrices compares the rest.
"""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.workspace import Workspace
from symbayes.kernel.lemma import Condition, Ledger, Lemma
from symbayes.kernel.lemmas import (
    definition,
    gaussian_integral,
    generating_function,
    known_distribution,
    known_value,
    linearity,
    matrix_algebra,
    total_expectation,
    wishart_integral,
)
from symbayes.kernel.lemmas.gamma_integral import LEMMA as GAMMA_INTEGRAL
from symbayes.kernel.matrices import follows as by_algebra
from symbayes.kernel.multivariate import moments
from symbayes.kernel.multivariate.combinations import mentions
from symbayes.kernel.multivariate.kernels import like
from symbayes.kernel.multivariate.quantities import OPEN, Quantities, through_means
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.matrices import MatrixIntegral
from symbayes.model.network import Network, Symbols
from symbayes.model.quantities import QUANTITIES, Law, Prob, Stat
from symbayes.model.shapes import is_scalar, shape, sizes_in
from symbayes.model.substitution import substitute
from symbayes.model.terms import ONE, Relation, Term, equals

_INTEGRALS = {x.name for x in (gaussian_integral.LEMMA, wishart_integral.LEMMA, GAMMA_INTEGRAL)}
_OPAQUE = (*QUANTITIES, MatrixIntegral, t.Integral, Density)


def engine_for(
    network: Network, facts: tuple[Term, ...], *terms: Term, kind: type[Quantities] = Quantities
) -> Quantities:
    """What finds closed forms under these facts, and with the sizes in these terms positive."""
    stated = [
        part for v in network.variables.values() for part in (v.dist, v.count or ONE, v.symbol)
    ]
    sizes = sizes_in((*facts, *stated, *terms))
    plain = [fact for fact in facts if not m.has_matrices(fact) and not fact.has(*QUANTITIES)]
    plain += [fact for size in sizes for fact in (t.Whole(size), size >= 1)]
    order = [p.name for whole in (*stated, *terms) for p in whole.walk() if type(p) is t.Sym]
    return kind(network, Scope(Workspace(order), tuple(plain)), facts)


class _Step:
    def __init__(self, ledger: Ledger, scope: Scope, goal: Term, allowed: frozenset[str]) -> None:
        self.ledger, self.allowed = ledger, allowed
        self.network = network = Network(ledger.model)
        self.goal = network.plain(goal)
        self.facts = tuple(dict.fromkeys(map(network.plain, scope.all_statements())))
        key = "multivariate", frozenset(self.facts), frozenset(sizes_in([self.goal]))
        if key not in ledger.memory:
            ledger.memory[key] = engine_for(network, self.facts, self.goal)  # type: ignore[assignment]
        self.engine: Quantities = ledger.memory[key]  # type: ignore[assignment]
        self.engine.used, self.engine.by_ratios = {}, False
        self.known = {
            network.plain(one.resolved.left): one
            for one in ledger.known
            if self._holds(one.model.assumptions)
        }
        self.atoms: dict[Term, t.Sym] = {}

    def _holds(self, facts: tuple[Term, ...]) -> bool:
        return set(map(self.network.plain, facts)) <= set(self.facts)

    def allows(self, name: str) -> bool:
        return name in self.allowed

    def enter(self) -> bool:
        """Enter the lemmas and the conditions, unless a lemma was not allowed."""
        if not self.allowed.issuperset(lemma.name for lemma in self.engine.used):
            return False
        for lemma in self.engine.used or [matrix_algebra.LEMMA]:
            self.ledger.cite(lemma)
        for fact, implicit in self.engine.needs.items():
            self.ledger.conditions[Condition(fact, implicit)] = None
        return True

    def holds(self, relation: Relation) -> bool:
        if relation.left == relation.right:
            return relation.op in ("=", "∝", "~")
        if isinstance(relation.left, Dist) and isinstance(relation.right, Dist):
            one, other = (self.engine.standard(x) for x in (relation.left, relation.right))
            if relation.op not in ("=", "~") or one.family != other.family:
                return False
            pairs = zip(one.args, other.args, strict=True)
            return all(shape(a).matches(shape(b)) and self.holds(equals(a, b)) for a, b in pairs)
        if isinstance(relation.left, Dist | Law) or isinstance(relation.right, Dist | Law):
            return False
        if relation.has(*_OPAQUE):
            return self._holds_with_atoms(relation)
        with suppress(CannotDerive):
            algebra = self.engine.algebra
            if relation.op == "=" and not algebra.expand(relation.left - relation.right):
                return True
            if relation.op == "∝" and all(
                is_scalar(x) and algebra.is_positive(x) for x in relation.children()[:2]
            ):
                variables = t.Vec(relation.variables).free
                ratio = algebra.expand(f.log(relation.left) - f.log(relation.right), variables)
                if not any(mentions(*item, variables) for item in ratio.items()):
                    return True
        return by_algebra(relation, (*self.facts, *self.engine.needs))

    def _holds_with_atoms(self, relation: Relation) -> bool:
        left, right = relation.left, relation.right
        if (bodies := _under_integrals(relation)) and self.holds(bodies):
            return True
        if is_scalar(left) and is_scalar(right):
            ratio = _powers(left)
            ratio.subtract(_powers(right))
            if relation.op == "∝":
                varying = t.Vec(relation.variables).free
                ratio = Counter({x: n for x, n in ratio.items() if x.free & varying})
            left, right = (
                t.mul(*[x for x, n in ratio.items() for _ in range(s * n)]) for s in (1, -1)
            )
        left, right = self._with_atoms(left), self._with_atoms(right)
        variables = (*relation.variables, *self.atoms.values()) * (relation.op == "∝")
        return self.holds(Relation(relation.op, left, right, variables))

    def _with_atoms(self, term: Term) -> Term:
        if isinstance(term, Density):
            return self.engine.with_formulas(term)
        if (
            isinstance(term, t.Binder | t.Deriv | m.Gradient)
            and not isinstance(term, _OPAQUE)
            and term.has(*QUANTITIES, MatrixIntegral, t.Integral)
        ):
            raise CannotDerive("a quantity within a sum or a derivative cannot be an atom")
        if not isinstance(term, _OPAQUE):
            return term.map(self._with_atoms) if term.has(*_OPAQUE) else term
        if term not in self.atoms:
            same = (atom for other, atom in list(self.atoms.items()) if self._are_same(term, other))
            atom = self.atoms[term] = next(same, like(f"#q{len(self.atoms)}", shape(term)))
            if isinstance(term, Stat) and term.name == "var" and not is_scalar(term):
                self.facts += (m.Is(atom, "symmetric"),)
        return self.atoms[term]

    def _are_same(self, one: Term, other: Term) -> bool:
        """Whether two means, or two integrals, are of the same function."""
        if isinstance(one, Stat) and isinstance(other, Stat):
            alike = one.name == other.name == "mean" and set(one.given) == set(other.given)
        else:
            alike = isinstance(one, t.Binder) and type(one) is type(other)
            alike = alike and one.fields()[1:] == other.fields()[1:]
        first, second = one.children()[0], other.children()[0]
        return alike and shape(first).matches(shape(second)) and self.holds(equals(first, second))

    def unfolded(self, term: Term) -> Term:
        """The term with earlier results, linearity and definitions applied, as they are allowed."""
        if not term.has(*OPEN) or isinstance(term, Dist | Law):
            return term
        if isinstance(term, MatrixIntegral | t.Integral):
            return replace(term, body=self.unfolded(term.body))
        if isinstance(term, t.Neg) and isinstance(mean := term.arg, Stat) and mean.name == "mean":
            is_entropy = isinstance(mean.args[0], t.Call) and mean.args[0].has(Prob)
            term = replace(mean, args=(-mean.args[0],)) if is_entropy else term
        if not isinstance(term, Stat | Prob):
            return term.map(self.unfolded)
        if self.allows(known_value.LEMMA.name) and term in self.known:
            return self._cited(term, known_value.LEMMA)
        found = self._of_statistic(term) if isinstance(term, Stat) else self._of_density(term)
        return term if found is None else found

    def _cited(self, key: Term, lemma: Lemma) -> Term:
        theorem = self.known[key]
        self.ledger.cited[theorem] = None
        self.engine.cite(lemma)
        return self.network.plain(theorem.resolved.right)

    def _law(self, of: Term, given: Symbols) -> Dist | None:
        """A distribution that is stated, or that has been shown."""
        for key in self.known if self.allows(known_distribution.LEMMA.name) else ():
            if isinstance(key, Law) and key.of == of and self._symbols(key) == given:
                found = self._cited(key, known_distribution.LEMMA)
                return found if isinstance(found, Dist) else None
        return self.engine.stated(of, given)

    def _symbols(self, quantity: Stat | Prob | Law) -> Symbols | None:
        """What is given, if each variable there has its own symbol for its value."""
        values = self.network.values(quantity.given)
        return frozenset(values) if all(x == value for x, value in values.items()) else None

    def _of_statistic(self, stat: Stat) -> Term | None:
        engine, given, body = self.engine, self._symbols(stat), stat.args[0]
        if given is None:
            return None
        if stat.name == "mean" and self.allows(total_expectation.LEMMA.name):
            match body:
                case Stat("mean", inner) if given <= (self._symbols(body) or frozenset()):
                    engine.cite(total_expectation.LEMMA)
                    return replace(stat, args=inner)
        if stat.name == "mean" and self.allows(linearity.LEMMA.name):
            engine.cite(linearity.LEMMA)
            return moments.by_linearity(engine, stat)
        if not self.allows(definition.LEMMA.name):
            return None
        engine.cite(definition.LEMMA)
        if x := engine.subject(stat):
            own, *other = (f.log(Density(dist, x)) for dist in stat.args if isinstance(dist, Dist))
            if len(other) == len(stat.args) - 1 and not given:
                return self.unfolded(Stat("mean", (own - other[0] if other else -own,)))
        if stat.name != "mean":
            defined = through_means(stat)
            return defined and self.unfolded(defined)
        body = self.unfolded(body)
        match list(self.network.among(body) - given):
            case [x] if dist := self._law(x, given):
                return dist.support.total(m.MatMul((body, Density(dist, x))), x)
        return replace(stat, args=(body,))

    def _of_density(self, density: Prob) -> Term | None:
        given, network = self._symbols(density), self.network
        if given is None or not self.allows(definition.LEMMA.name):
            return None
        self.engine.cite(definition.LEMMA)
        if len(density.of) == 1 and (dist := self._law(density.of[0].variable, given)):
            return Density(dist, density.of[0].value)
        values = network.values(density.of)
        if not given.isdisjoint(values):
            return None
        ratio = self._joint(given.union(values)) / self._joint(given)
        return substitute(ratio, {x: value for x, value in values.items() if x != value})

    def _joint(self, symbols: Symbols) -> Term:
        """The product of the stated densities, integrated over the variables that are not these."""
        factors, hidden = self.engine.connected(symbols, None)
        found = t.mul(*factors)
        for x in hidden:
            found = _pulled_out(self.network.variables[x].dist.support.total(found, x))
        return found


def _under_integrals(relation: Relation) -> Relation | None:
    """The relation between two integrands that implies this one, if the sides are integrals."""
    left, right = relation.left, relation.right
    if not isinstance(left, MatrixIntegral | t.Integral) or type(left) is not type(right):
        return None
    variables = (*relation.variables, left.var) * (relation.op == "∝")
    bodies = Relation(relation.op, left.body, right.children()[0], variables)
    return bodies if left.fields()[1:] == right.fields()[1:] else None


def _powers(term: Term) -> Counter[Term]:
    """The factors of a number, each with how often it multiplies, less how often it divides."""
    found: Counter[Term] = Counter()
    if isinstance(term, t.Div):
        found.update(_powers(term.top))
        found.subtract(_powers(term.bottom))
    elif isinstance(term, t.Mul | m.MatMul) and all(map(is_scalar, term.factors)):
        for factor in term.factors:
            found.update(_powers(factor))
    elif isinstance(term, MatrixIntegral | t.Integral) and (pulled := _pulled_out(term)) != term:
        return _powers(pulled)
    elif term != ONE:
        found[term] = 1
    return found


def _pulled_out(integral: Term) -> Term:
    """An integral of a number, with the factors that are free of its variable in front."""
    assert isinstance(integral, t.Binder)
    if not is_scalar(integral.body):
        return integral
    parts = [
        x if n > 0 else ONE / x for x, n in _powers(integral.body).items() for _ in range(abs(n))
    ]
    inside = integral.over(t.mul(*[x for x in parts if integral.var in x.free]))
    return t.mul(*[x for x in parts if integral.var not in x.free], inside)


def follows(ledger: Ledger, scope: Scope, goal: Relation, allowed: frozenset[str]) -> bool:
    """Whether the goal holds by these lemmas, under the conditions that they enter."""
    step = _Step(ledger, scope, goal, allowed)
    relation, engine = step.goal, step.engine
    assert isinstance(relation, Relation)
    if relation.op == "~" and (found := step.network.by_transforms(relation.left, relation.right)):
        if not engine.algebra.is_symmetric(relation.left.children()[0]):
            return False
        relation = found[0]
        engine.require(*found[1], implicit=True)
        engine.cite(generating_function.LEMMA)
    with suppress(CannotDerive):
        if allowed.isdisjoint(_INTEGRALS):
            return step.holds(relation.map(step.unfolded)) and step.enter()
        if (bodies := _under_integrals(relation)) and step.holds(bodies.map(engine.closed)):
            return step.enter()
        if step.holds(relation.map(engine.closed)):
            return step.enter()
    with suppress(CannotDerive):
        engine.by_ratios = True
        if relation.has(Prob) and step.holds(relation.map(engine.closed)):
            return step.enter()
    return False


def closed(ledger: Ledger, scope: Scope, term: Term, allowed: frozenset[str]) -> Term:
    """The closed form of a term, whose lemmas and conditions are entered."""
    step = _Step(ledger, scope, term, allowed)
    found = step.engine.closed(step.goal)
    step.enter()
    return found
