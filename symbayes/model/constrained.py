"""The vector that maximises or minimises a function of its entries, under one constraint."""

from symbayes.model.substitution import fresh
from symbayes.model.terms import ZERO, Binder, Each, Idx, Num, Relation, Sym, Term, node


@node
class Problem(Term):
    """To make `objective` greatest or `least`, subject to the equation `constraint`.

    The unknown's entries may be any real numbers, or only `positive` ones.
    """

    objective: Term
    constraint: Relation
    least: bool = False
    positive: bool = False


@node
class Constrained(Binder):
    """The one vector `var`, of `size` entries, that solves the problem that is its `body`."""

    body: Problem
    size: Term

    def domain(self, vector: Sym) -> tuple[Term, ...]:
        """What the problem asks of a vector's entries one by one."""
        k = fresh({vector, *self.size.free})
        return (Each(vector[k] > ZERO, k, self.size),) if self.body.positive else ()


def has_listed_entries(term: Term) -> bool:
    """Whether the term has a problem that names entries of its unknown, as w₁ + w₂ = 1 does."""
    return term.has(Constrained) and any(
        isinstance(part, Idx) and part.base == whole.var and isinstance(part.index, Num)
        for whole in term.walk()
        if isinstance(whole, Constrained) and isinstance(whole.size, Num)
        for part in whole.body.walk()
    )
