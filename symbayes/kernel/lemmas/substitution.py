"""Substitution in an integral: put x = g(u), for the details (x, g, u, low, high).

Conditions: g is smooth and strictly monotone for u between low and high, and its limits there are
the ends of the range of x.
"""

from symbayes.kernel.algebra import Scope, signs
from symbayes.kernel.algebra.derivative import derivative
from symbayes.kernel.lemma import Details, Lemma, on_first_part
from symbayes.kernel.lemmas.limit import limit
from symbayes.kernel.shapes.integrand import is_smooth
from symbayes.model.substitution import substitute
from symbayes.model.terms import INF, Integral, Sym, Term


def _substitution(scope: Scope, term: Term, details: Details) -> Term | None:
    x, g, u, low, high = details
    if not isinstance(term, Integral) or term.var != x or not isinstance(u, Sym) or u in term.free:
        return None
    inner, slope = scope.inside(Integral(g, u, low, high)), derivative(g, u)
    direction = inner.sign(inner.form(slope))
    ends = [limit(scope, g, u, low, 1), limit(scope, g, u, high, -1)]
    if direction == signs.NEGATIVE:
        ends, slope = ends[::-1], -slope
    fits = all(
        end == given or (INF not in end.walk() and scope.equal(end, given))
        for end, given in zip(ends, (term.low, term.high), strict=True)
    )
    if direction not in (signs.POSITIVE, signs.NEGATIVE) or not fits or not is_smooth(inner, g, u):
        return None
    return Integral(substitute(term.body, {term.var: g}) * slope, u, low, high)


LEMMA = Lemma("substitution", "substitution", rewrite=on_first_part(_substitution))
