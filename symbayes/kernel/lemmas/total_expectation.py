"""Total expectation: E[f(X) | y] = E[E[f(X) | parents of X] | y].

Conditions: the mean exists, and nothing that is given depends on X.
"""

from dataclasses import replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Details, Ledger, Lemma
from symbayes.model.quantities import At, Random, Stat, randoms
from symbayes.model.terms import Relation


def _collapsed(ledger: Ledger, _scope: Scope, step: Relation, _details: Details) -> Relation:
    """The step with the mean of a mean on its right as one mean."""
    model = ledger.model
    match step.right:
        case Stat("mean", (Stat("mean", (body,), held),), given):
            parents = {p.variable for p in held if p == At(p.variable, p.variable)}
            own = [source.name for source in randoms(body) if source not in parents]
            seen = [source.name for place in given for source in randoms(place.variable)]
            if (
                len(own) == 1
                and len(parents) == len(held)
                and parents == set(map(Random, model.parents(own[0])))
                and model.random[own[0]] not in model.ancestry(seen)
            ):
                return replace(step, right=Stat("mean", (body,), given))
    raise CannotDerive("the right side is not a mean of the mean given the parents")


LEMMA = Lemma("total-expectation", "total expectation", rewrite=_collapsed)
