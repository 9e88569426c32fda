"""The density of some variables of a hierarchy, with each group's parameter integrated out."""

from dataclasses import replace

from symbayes.derivation.methods.conditionals import (
    UNKNOWN,
    formulas,
    integrated,
    integrated_over,
    joined,
    kernel_in,
    on_simplex,
    parts_of,
)
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.counting import Counts, Repeated, as_tests
from symbayes.derivation.presentation.rearranging import factors, split
from symbayes.derivation.presentation.rearranging import joined as one_fraction
from symbayes.kernel import rules
from symbayes.kernel.algebra import Scope
from symbayes.model import functions as f
from symbayes.model.parts import is_call, rewritten
from symbayes.model.quantities import Prob
from symbayes.model.substitution import substitute
from symbayes.model.supports import Simplex
from symbayes.model.terms import Integral, Relation, SimplexIntegral, Sum, Term, equals
from symbayes.model.variables import Plate


def marginal(working: Working, counts: Counts, quantity: Prob) -> list[Relation] | None:
    """p(y | μ) or p(w, z), as one integral for each group. None if it has no integral."""
    if any(place.variable != place.value for place in quantity.of):
        return None
    parts, scope = parts_of(working, quantity.of, quantity.given), working.scope(quantity)
    if not any(part.body.has(Integral, SimplexIntegral) for part in parts):
        return None
    parts.reverse()
    lead = "The groups share no factor, so each is integrated out by itself:"
    calc = working.calc(quantity, lead if any(part.ranges for part in parts) else "We have")
    if not calc.propose(
        as_tests(joined(parts)), rules.SUM_OUT_EXACTLY(*integrated_over(parts)), key=True
    ):
        return None
    done = [replace(part, body=_closed(working, counts, part, part.scope(scope))) for part in parts]
    return [equals(quantity, calc.step(joined(done)).done())]


def _closed(working: Working, counts: Counts, part: Repeated, scope: Scope) -> Term:
    """One group's integral. That over a simplex is B(α + n) times the constants."""
    integral = part.body
    if not isinstance(integral, SimplexIntegral):
        return _with_counts(working, counts, part, as_tests(integrated(working, scope, integral)))
    body = substitute(integral.body, {integral.var: UNKNOWN})
    inner = scope.binding(UNKNOWN, Simplex(integral.size).contains(UNKNOWN))
    pieces = [Repeated.of(factor, {}) for factor in factors(body)[0]]
    pieces.sort(key=lambda piece: len(piece.ranges))
    kernels = [kernel_in(piece.scope(inner), piece) for piece in pieces]
    rows = [Plate(ranged.var, ranged.high) for ranged in part.ranges]
    dist = on_simplex(working, counts, rows, integral.size, kernels, inner)
    if dist is None:
        return integrated(working, scope, integral)
    constants = [x.product(split(formulas(x.body), UNKNOWN)[0]) for x in pieces]
    return one_fraction(f.vector_beta(dist.args[0]), *constants)


def _with_counts(working: Working, counts: Counts, part: Repeated, value: Term) -> Term:
    """One group's integral, with a name for the number of draws that are in the group."""
    rows = [Plate(ranged.var, ranged.high) for ranged in part.ranges]

    def named(total: Term) -> Term | None:
        is_count = isinstance(total, Sum) and is_call(total.body, "indicator")
        return counts.name(total, rows, ()) if is_count and total.free <= value.free else None

    found = rewritten(value, named)
    working.define(counts.values)
    return found
