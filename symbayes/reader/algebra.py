"""What the reader has to know exactly about a formula. Each answer is proved, or is "not known".

The algebra is imported on first use, since most texts are read without it.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from symbayes.errors import CannotDerive, DoesNotExist, ModelError, TooLarge
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist, Family
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES
from symbayes.model.supports import Support
from symbayes.model.terms import Sym, Term

if TYPE_CHECKING:
    from symbayes.kernel.algebra import Scope

_UNKNOWN = (CannotDerive, DoesNotExist, ModelError, TooLarge)


def _scope(facts: Iterable[Term], *terms: Term) -> "Scope":
    from symbayes.kernel.algebra import Scope

    return Scope.of(Model(conditions=tuple(facts)), terms)


def equal(one: Term, other: Term, facts: Iterable[Term] = ()) -> bool:
    """Whether the two are equal wherever the facts hold."""
    if one == other or one.has(*QUANTITIES) or other.has(*QUANTITIES):
        return one == other
    with suppress(*_UNKNOWN):
        return _scope(facts, one, other).equal(one, other)
    return False


def holds(statement: Term, model: Model) -> bool | None:
    """Whether the model makes the statement true, makes it false, or leaves it open."""
    from symbayes.kernel import algebra

    with suppress(*_UNKNOWN):
        return algebra.holds(statement, model)
    return None


def closed(formula: Term, model: Model) -> Term | None:
    """The formula with its quantities in closed form, if that takes no condition."""
    from symbayes.derivation.closed_forms import closed_form

    with suppress(*_UNKNOWN):
        found = closed_form(formula, model)
        return None if found.conditions else found.term
    return None


def follows(statement: Term, *facts: Term) -> bool:
    return bool(holds(statement, Model(conditions=facts)))


def solved(side: Term, x: Sym, value: Term, facts: Iterable[Term]) -> Term | None:
    """The only x for which the side has this value."""
    from symbayes.kernel.shapes.inversion import invert

    with suppress(*_UNKNOWN):
        scope = _scope(facts, side, value)
        return scope.simplify(invert(scope, side, x, value)[0])
    return None


def spreads(dist: Dist) -> list[Term]:
    """That the σ of a parameter σ² is positive, as whoever divides a density by σ takes it."""
    squares = [part for arg in dist.args for part in arg.find(t.Pow)]
    return [p.base > 0 for p in squares if isinstance(p.base, Sym) and p.exponent == t.TWO]


def is_density_of(dist: Dist, formula: Term, x: Sym, *, exactly: bool = True) -> bool:
    """Whether the formula is the density in x on the whole support, or else that up to a factor."""
    density, facts = dist.density(x), (*dist.domain, *spreads(dist), *dist.support.contains(x))
    if exactly:
        return equal(density, formula, facts)
    with suppress(*_UNKNOWN):
        return x not in _scope(facts, density, formula).form(formula / density).free
    return False


def named_member(
    formula: Term, x: Sym, support: Support, among: Sequence[Family], *, exactly: bool
) -> Dist | None:
    """The named distribution on this support that has this density. Earlier families come first."""
    from symbayes.derivation.recognition import recognise

    if formula.has(*QUANTITIES, Density):
        return None
    # These only help to find a candidate. The proof assumes no more than the family's domain.
    powers = [p for p in formula.find(t.Pow) if p.exponent.free]
    hints = [p.base > 0 for p in powers if p.base.free and x not in p.base.free]
    with suppress(*_UNKNOWN):
        dist = recognise(_scope(hints, formula), formula, x, support, among)
        if dist and is_density_of(dist, formula, x, exactly=exactly):
            return dist
    return None
