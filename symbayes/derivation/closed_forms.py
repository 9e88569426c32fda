"""The closed form of a quantity, without the steps."""

from dataclasses import dataclass

from symbayes.derivation.checking import new_checker
from symbayes.derivation.recognition import recognise
from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.conditions import fewest
from symbayes.kernel.checker import Checker
from symbayes.kernel.lemmas.definition import density, point
from symbayes.kernel.shapes.joint import is_plain, support_given
from symbayes.kernel.theorem import Theorem
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.quantities import Law, randoms, realise, with_given
from symbayes.model.supports import NATURAL, POSITIVE, REAL, UNIT, Simplex
from symbayes.model.terms import Div, Relation, Seq, Term, Vec
from symbayes.printing import text


@dataclass(frozen=True)
class Closed:
    """`term` equals what was asked for, wherever `conditions` hold."""

    term: Term
    conditions: tuple[Term, ...]
    theorem: Theorem


def closed_form(term: Term, model: Model) -> Closed:
    return close(new_checker(model, [term]), term)


def close(checker: Checker, term: Term) -> Closed:
    theorem = _theorem_on(checker, term)
    value = theorem.resolved.right
    if isinstance(theorem.resolved.left, Law) and isinstance(value, Dist):
        scope = checker.scope(theorem.resolved.left)
        return Closed(value, fewest(scope, (*theorem.conditions, *value.domain)), theorem)
    return Closed(value, theorem.conditions, theorem)


def _theorem_on(checker: Checker, term: Term) -> Theorem:
    law = checker.model.resolve(term)
    return (
        _named(checker, checker.scope(law), law) if isinstance(law, Law) else checker.evaluate(term)
    )


def _named(checker: Checker, scope: Scope, law: Law) -> Theorem:
    """Guess a family from the density, and have the checker prove it."""
    model, x = checker.model, point(law)
    sources = [model.random[source.name] for source in randoms(with_given(law.of, law.given))]
    families = [source.dist.family for source in sources]
    if merged := _of_merged(checker, scope, law):
        return merged
    if isinstance(law.of, Vec):
        raise CannotDerive(f"the joint distribution of {text(law)} is not of one family")
    if is_plain(law.of):
        supports = [support_given(checker.reducer.ledger(), scope, law)]
    else:
        size = [Simplex(law.of.size)] if isinstance(law.of, Seq) else []
        supports = [*size, UNIT, POSITIVE, REAL, NATURAL]
    failure = None
    for support in supports:
        (found,), _, ledger = checker.reduce(
            scope.binding(x, support.contains(x)), [density(law, x)]
        )
        needed = ledger.needed
        failure = failure or ledger.failure
        if any(x in statement.free for statement in needed):
            continue
        dist = recognise(scope.assuming(*needed), found, x, support, families)
        if dist and (theorem := checker.prove(Relation("~", law, dist))):
            return theorem
    raise failure or CannotDerive(f"the distribution of {text(law)} is not of a known family")


def _of_merged(checker: Checker, scope: Scope, law: Law) -> Theorem | None:
    """Guess that totals of a Dirichlet's entries have the same totals of its parameters."""
    if len(randoms(law.of)) != 1 or not isinstance(law.of, Vec | Seq) or law.of.has(Div):
        return None
    (source,) = randoms(law.of)
    if not isinstance(checker.model.random[source.name].dist.support, Simplex):
        return None
    whole = _named(checker, scope, Law(source, law.given)).resolved.right
    assert isinstance(whole, Dist)
    shapes = realise(law.of, {source: whole.args[0]})
    return checker.prove(Relation("~", law, whole.family(shapes))) if whole.family.size else None
