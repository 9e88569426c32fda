"""Order statistics, by counting in how many ways the other draws can lie on either side."""

from collections.abc import Iterable, Sequence

from symbayes.errors import CannotEvaluate
from symbayes.model.arrays import Ordered, ordered_draws
from symbayes.model.quantities import randoms
from symbayes.model.substitution import replaced
from symbayes.model.terms import ONE, Term
from symbayes.numeric.arithmetic.balls import NIL, UNIT, Q
from symbayes.numeric.formulas.forms import Value, Var, variables
from symbayes.numeric.formulas.operations import add, mul
from symbayes.numeric.integration.integrals import integrate
from symbayes.numeric.interpreter import Valuation, count, entry_of, evaluate, meaning
from symbayes.numeric.probability.densities import Member
from symbayes.numeric.solving.roots import increasing


@meaning.register
def _ordered(term: Ordered, scope: Valuation) -> Value:
    entries = evaluate(term.base, scope)
    if variables(entries) and len(set(entries)) > 1:
        raise CannotEvaluate("entries that vary cannot be put in order")
    in_order = entries if variables(entries) else tuple(sorted(entries, key=increasing))
    return entry_of(in_order, Q(count(term.rank, scope)))


def ranks_in(terms: Iterable[Term], scope: Valuation) -> dict[str, int]:
    """The rank that is asked about of each vector of draws. Nothing else may be asked of it."""
    terms = tuple(terms)
    found = {written: x for term in terms for written, x in ordered_draws(term).items()}
    ranks = {(randoms(x)[0].name, count(x.rank, scope)) for x in found.values()}
    rest = [replaced(term, dict.fromkeys(found, ONE)) for term in terms] if found else []
    others = {x.name for term in rest for x in randoms(term)}
    if len(dict(ranks)) < len(ranks) or not others.isdisjoint(dict(ranks)):
        raise CannotEvaluate("only one order statistic of some draws is evaluated at a time")
    return dict(ranks)


def density_of_rank(members: Sequence[Member], rank: int, x: Value) -> Value:
    """That one draw is at x and rank − 1 are below, built up by taking in one draw at a time."""
    # By the number of draws below x: the weight with none at x so far, and with one.
    none: list[Value] = [UNIT] + [NIL] * (rank - 1)
    one: list[Value] = [NIL] * rank
    for member in members:
        region = member.stated_region()
        u = region.entries[0]
        assert isinstance(u, Var)
        below = integrate(member.formula(u), u, region.low, x)
        above = integrate(member.formula(u), u, x, region.high)
        moved = [
            [
                add(mul(same, above), mul(fewer, below))
                for same, fewer in zip(w, [NIL, *w], strict=False)
            ]
            for w in (none, one)
        ]
        one = [add(old, mul(w, member.formula(x))) for old, w in zip(moved[1], none, strict=True)]
        none = moved[0]
    return one[-1]
