"""Relations about the distributions of vectors and matrices, made ready for a trial at points.

Closed forms are quick to evaluate, so a trial uses them if the kernel has them. Each is then held
against the value that the numeric side finds from the densities.
"""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from symbayes.derivation.checking import new_checker
from symbayes.errors import CannotDerive, DoesNotExist, InternalError, ModelError
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.matrices import MatrixIntegral
from symbayes.model.model import Model
from symbayes.model.multivariate import NORMAL
from symbayes.model.network import Network
from symbayes.model.parts import unique
from symbayes.model.quantities import QUANTITIES, Law, Stat
from symbayes.model.shapes import ShapeError, is_scalar, shape
from symbayes.model.substitution import fresh
from symbayes.model.terms import Relation, Term, equals
from symbayes.numeric.matrices.densities import density_of, evaluator_for
from symbayes.verification.matrices.trials import Trial

FROM_DENSITIES = (*QUANTITIES, Dist, MatrixIntegral, t.Integral)


def between_densities(relation: Relation, model: Model) -> tuple[Relation, tuple[Term, ...]]:
    """x ~ D as an equation between densities or transforms, and what is assumed of their point."""
    left, right = map(model.expand, (relation.left, relation.right))
    if not isinstance(left, Law | Dist) or not isinstance(right, Law | Dist):
        return relation, ()
    size, point = shape(left), left.of if isinstance(left, Law) else None
    if not size.matches(shape(right)):
        raise ShapeError("the two sides differ in shape", [left, right], [size, shape(right)])
    if transforms := Network(model).by_transforms(left, right):
        return transforms
    if not isinstance(point, t.Sym | m.Block) or point.free & right.free:
        taken = {t.Sym(x.name) for x in model.symbols | left.free | right.free}
        name = fresh(taken, "u", "v", "z")
        point = name if is_scalar(left) else m.Mat(name.name, None, size)
    dists = [side for side in (left, right) if isinstance(side, Dist)]
    facts = tuple([fact for dist in dists for fact in dist.support.contains(point)])
    return equals(density_of(left, point), density_of(right, point)), facts


def as_degenerate(relation: Relation, model: Model) -> Relation | None:
    """x ~ N(m, S), where S may be singular, so that there is no density.

    By definition x then has the generating function exp(tᵀm + tᵀSt/2), and S is symmetric.
    """
    left, right = map(model.expand, (relation.left, relation.right))
    if not isinstance(left, Law) or not isinstance(right, Dist) or right.family != NORMAL:
        return None
    taken = {t.Sym(x.name) for x in model.symbols | relation.free}
    point = m.Mat(fresh(taken, "t", "s", "u").name, None, shape(right))
    (mean, spread), generating = right.args, Stat("mgf", (left.of, point), left.given)
    exponent = point.T @ mean + point.T @ spread @ point / 2
    skew = m.Norm(spread - m.Transpose(spread)) ** 2
    return equals(f.log(generating), exponent + skew)


def from_densities(relation: Relation, model: Model) -> Trial:
    """The trial in which the numeric side works out each quantity."""
    network = Network(model)
    relation, facts = between_densities(relation, model)
    plain = cast(Relation, network.plain(model.resolve(relation)))
    dists = [x.dist for x in plain.find(Density)]
    dists = [x for x in dists if x.free <= plain.free and not x.has(t.Idx)]
    dists += [
        x
        for part in plain.walk()
        if isinstance(part, QUANTITIES)
        for x in part.children()
        if isinstance(x, Dist)
    ]
    domains = [fact for dist in dists for fact in dist.domain if _is_about_letters(fact)]
    stated = [part for v in network.variables.values() for part in (v.symbol, v.dist)]
    conditions = unique((*map(network.plain, model.assumptions), *facts, *domains))
    return Trial(plain, conditions, evaluator_for(network), tuple(stated))


def _is_about_letters(fact: Term) -> bool:
    return isinstance(fact.children()[0], t.Sym)


def in_closed_form(relation: Relation, model: Model) -> tuple[Trial, Trial | None]:
    """The trial of the closed forms, and that of the closed forms against the densities.

    If the kernel has none, the first is the trial from the densities, and there is no second.
    """
    try:
        direct = from_densities(relation, model)
    except CannotDerive as error:
        raise ModelError(str(error)) from None
    relation, facts = between_densities(relation, model)
    try:
        theorem = new_checker(model.assuming(*facts), [relation]).evaluate(
            t.Vec((relation.left, relation.right))
        )
    except (CannotDerive, DoesNotExist):
        return direct, None
    left, right = theorem.statement.right.children()
    direct = direct.assuming(theorem.conditions)
    closed = Trial(replace(direct.relation, left=left, right=right), direct.conditions)
    pairs = zip(direct.relation.children()[:2], (left, right), strict=True)
    differing = [pair for pair in pairs if pair[0].has(*FROM_DENSITIES)]
    if not differing:
        return closed, None
    sides = [
        m.Block(tuple(side), 1) if len(side) > 1 else side[0]
        for side in zip(*differing, strict=True)
    ]
    return closed, replace(direct, relation=equals(*sides))


def needs(trial: Trial, model: Model) -> tuple[Term, ...]:
    """The inequalities that a trial assumed beyond the model."""
    added = [fact for fact in trial.conditions if fact not in model.assumptions]
    plain = [x for x in added if isinstance(x, Relation) and not m.has_matrices(x)]
    return tuple([x for x in plain if x.free <= model.symbols])


def agrees_with_densities(trial: Trial) -> bool:
    """Whether the trial could be made. It raises `InternalError` if a closed form fails it."""
    found = trial.run(1)
    if failure := found.counterexample:
        raise InternalError(f"the numeric side rejects {trial.relation} at {failure.where}")
    return found.holds
