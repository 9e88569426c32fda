"""Variables that no chain of unknowns joins are independent, given the values that part them.

So a quantity need not be given data that are not joined to it, and the mean of a product of
independent factors is the product of their means. Condition: the means of the factors exist.
"""

from dataclasses import replace

from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.fractions import MOST_JOINED, terms_of
from symbayes.kernel.lemma import Details, Ledger, Lemma
from symbayes.kernel.shapes.joint import linked_names
from symbayes.model.model import Model
from symbayes.model.parts import clusters
from symbayes.model.quantities import At, Random, Stat, randoms, with_given
from symbayes.model.terms import TWO, Div, Mul, Neg, Pow, Relation, Term, add, mul


def relevant(model: Model, body: Term, given: tuple[At, ...]) -> tuple[At, ...]:
    """What is given that bears on a resolved term."""
    names = linked_names(model, body, given) | {found.name for found in randoms(body)}
    return tuple([p for p in given if any(x.name in names for x in randoms(p.variable))])


def groups(model: Model, parts: list[Term], given: tuple[At, ...]) -> list[list[int]]:
    """The places of some resolved terms, in groups that are independent of each other."""
    known = {place.variable.name for place in given if isinstance(place.variable, Random)}
    return clusters(linked_names(model, part, given) - known for part in parts)


def multiplied(product: Term) -> list[Term]:
    """The factors of a product, with those below the line as reciprocals."""
    if isinstance(product, Div):
        return [*multiplied(product.top), *(1 / x for x in multiplied(product.bottom))]
    if isinstance(product, Mul):
        return [part for factor in product.factors for part in multiplied(factor)]
    return [product]


def of_sum(model: Model, quantity: Stat) -> Term | None:
    """The mean or variance of many independent parts as the sum of theirs.

    It exists just if theirs all do. In one integral, the work would double with each part.
    The mean of its square is its variance plus its squared mean, and exists just if they do.
    """
    body, given = quantity.args[0], quantity.given
    if quantity.name == "mean" and isinstance(body, Pow) and body.exponent == TWO:
        mean = replace(quantity, args=(body.base,))
        variance = of_sum(model, replace(mean, name="var"))
        return None if variance is None else variance + mean**2
    if quantity.name not in ("mean", "var") or len(terms_of(body)) <= MOST_JOINED:
        return None
    if not _is_plainly_given(quantity):
        return None
    terms = terms_of(with_given(body, given))
    parts = [add(*[terms[n] for n in group]) for group in groups(model, terms, given)]
    varying = [replace(quantity, args=(part,)) for part in parts if randoms(part)]
    fixed = [part for part in parts if not randoms(part) and quantity.name == "mean"]
    return add(*varying, *fixed) if len(varying) > MOST_JOINED else None


def _is_plainly_given(quantity: Stat) -> bool:
    return all(isinstance(place.variable, Random | Relation) for place in quantity.given)


def _apart(model: Model, term: Term) -> Term:
    if not isinstance(term, Stat):
        return term.map(lambda child: _apart(model, child)) if term.has(Stat) else term
    if not _is_plainly_given(term):
        return term
    if term.name != "mean" or term.args[0].has(Stat) or isinstance(term.args[0], Neg):
        return term
    parts = multiplied(with_given(term.args[0], term.given))
    bodies = [mul(*[parts[n] for n in group]) for group in groups(model, parts, term.given)]
    return mul(
        *[
            Stat("mean", (body,), relevant(model, body, term.given)) if randoms(body) else body
            for body in bodies
        ]
    )


def _factorised(ledger: Ledger, _scope: Scope, step: Relation, _details: Details) -> Relation:
    left, right = (_apart(ledger.model, side) for side in (step.left, step.right))
    return replace(step, left=left, right=right)


LEMMA = Lemma("independence", "independence", rewrite=_factorised)
