"""What to make of a density that is only a formula, according to its total."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice, permutations

from symbayes.derivation.closed_forms import closed_form
from symbayes.errors import CannotDerive, DoesNotExist, ModelError
from symbayes.kernel.algebra import Scope, holds
from symbayes.model.families import FAMILIES
from symbayes.model.family import Dist, Family
from symbayes.model.model import Model
from symbayes.model.supports import Unstated
from symbayes.model.terms import ONE, Sym, Vec, equals, term
from symbayes.model.variables import Variable


def normalised(model: Model) -> Model:
    """The model in which each formula that is called a density is seen to be one.

    With an infinite total it is an improper prior, and for data it is only a likelihood, as
    θʸ (1 − θ)ⁿ⁻ʸ is. A spare factor, as c in c x², is given the value that makes the total 1.
    """
    for variable in model.variables:
        family = variable.dist.family
        if not family.name and family.normalised and not isinstance(family.support, Unstated):
            model = _by_total(model, variable)
        elif family.name and family.normalised and (family.general or family) not in FAMILIES:
            _check_total(family)
    return model


@lru_cache(maxsize=64)
def _check_total(family: Family) -> None:
    """Refuse a caller's family if, at some plain parameters, its total is proved not to be 1."""
    x, count = Sym("#point"), len(family.parameters)
    plain = (term(2), term(3), term(Fraction(1, 3)), term(5), term(7))
    for numbers in islice(permutations(plain, count), 20):
        args = (*numbers[:-1], Vec((term(2), term(3), term(4)))) if family.size else numbers
        try:
            dist = Dist(family, args)
            if not all(holds(fact, Model()) for fact in dist.domain):
                continue
            total = closed_form(dist.support.total(dist.density(x), x), Model()).term
        except (CannotDerive, DoesNotExist):
            return
        if holds(equals(total, ONE), Model()) is False:
            raise ModelError(
                f"the density of {dist} has the total {total}, not 1; "
                "a family that is known up to a factor needs normalised=False"
            )
        return


def _by_total(model: Model, stated: Variable) -> Model:
    symbol, x = stated.symbol, Sym("#point")
    dist, parents = model.random[symbol.name].dist, model.parents(symbol.name)

    def changed(family_support: Unstated | None) -> Model:
        family = stated.dist.family
        family = (
            replace(family, support=family_support)
            if family_support
            else replace(family, normalised=False)
        )
        new = replace(stated, dist=replace(stated.dist, family=family))
        return replace(model, variables=tuple(new if v is stated else v for v in model.variables))

    known = Model(conditions=tuple(c for c in model.assumptions if symbol not in c.free))
    try:
        total = closed_form(dist.support.total(dist.density(x), x), known)
    except (CannotDerive, DoesNotExist) as error:
        if not parents:
            return changed(None)
        total = None
        if isinstance(error, CannotDerive):
            return model
    scope = Scope.of(known, [dist]).assuming(*(total.conditions if total else ()))
    if total and scope.equal(total.term, ONE):
        return model.assuming(*[c for c in total.conditions if stated.index not in c.free])
    if total is None or parents:
        kept = () if stated.count else stated.dist.support.contains(symbol)
        return changed(Unstated()).assuming(*kept)
    spare = [
        c
        for c in total.term.free - dist.support.free
        if c not in scope.form(dist.density(x) / c).free
    ]
    if len(spare) != 1 or stated.count:
        raise ModelError(
            f"the density of {symbol} has the total {total.term}, not 1; "
            "write ∝ for a density that is known up to a factor"
        )
    value = scope.simplify(spare[0] / total.term)
    return model.assuming(*total.conditions).defining({spare[0]: value})
