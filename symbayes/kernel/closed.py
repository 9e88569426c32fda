"""The closed form of a quantity, without the steps."""

from dataclasses import dataclass, replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.conditions import fewest
from symbayes.kernel.checker import Checker
from symbayes.kernel.lemmas.definitions import density, point
from symbayes.kernel.lemmas.joint import is_plain, support_of
from symbayes.kernel.recognition import recognise
from symbayes.kernel.reduction import RULES, is_open
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.quantities import Law, randoms
from symbayes.model.supports import NATURAL, POSITIVE, REAL, UNIT, Simplex
from symbayes.model.terms import INF, Relation, Seq, Sum, Term, Vec
from symbayes.printing import text


@dataclass(frozen=True)
class Closed:
    """`term` equals what was asked for, wherever `conditions` hold."""

    term: Term
    conditions: tuple[Term, ...]


def closed_form(term: Term, model: Model) -> Closed:
    return close(Checker(model, [term]), term)


def close(checker: Checker, term: Term) -> Closed:
    resolved = checker.model.resolve(term)
    scope = checker.scope(resolved)
    if isinstance(resolved, Law):
        return _named(checker, scope, resolved)
    (found,), inner, ledger = checker.reduce(scope, [resolved])
    try:
        found = simplified(inner, found)
    except CannotDerive as error:
        raise ledger.failure or error from None
    if not is_closed(found):
        raise ledger.failure or CannotDerive(f"{text(term)} has no known closed form")
    return Closed(found, fewest(scope, [statement for statement, _ in ledger.conditions]))


def is_closed(term: Term) -> bool:
    if isinstance(term, Sum) and term.high != INF:
        return is_closed(term.body)
    return not is_open(term) or (type(term) not in RULES and all(map(is_closed, term.children())))


def simplified(scope: Scope, term: Term) -> Term:
    """The normal form, written out; entry by entry for a vector or a distribution."""
    if isinstance(term, Seq):
        return replace(term, body=simplified(scope.inside(term), term.body))
    if isinstance(term, Vec | Dist):
        return term.map(lambda child: simplified(scope, child))
    return term if term == INF or is_open(term) else scope.simplify(term)


def _named(checker: Checker, scope: Scope, law: Law) -> Closed:
    model, x = checker.model, point(law)
    sources = [model.random[source.name] for source in randoms(law.of)]
    families = [source.dist.family for source in sources]
    if is_plain(law.of):
        supports = [support_of(model, law.of)]
    else:
        size = [Simplex(law.of.size)] if isinstance(law.of, Seq) else []
        supports = [*size, UNIT, POSITIVE, REAL, NATURAL]
    failure = None
    for support in supports:
        (found,), _, ledger = checker.reduce(
            scope.binding(x, support.contains(x)), [density(law, x)]
        )
        needed = [statement for statement, _ in ledger.conditions]
        failure = failure or ledger.failure
        if any(x in statement.free for statement in needed):
            continue
        dist = recognise(scope.assuming(*needed), found, x, support, families)
        proof = dist and checker.prove(Relation("~", law, dist))
        if dist and proof:
            return Closed(dist, fewest(scope, (*proof.conditions, *dist.domain)))
    raise failure or CannotDerive(f"the distribution of {text(law)} is not of a known family")
