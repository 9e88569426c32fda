"""A density whose logarithm rises up to one point and falls after it has its mode there.

If the slope keeps one sign, the mode is the end at which the density is highest. For counts, the
rise from one value to the next takes the place of the slope. Conditions: the slope has the sign of
a line, whose root is inside the support, or the density is bounded at that end. For counts, the
root is not whole. On the simplex, the mode is left to Lagrange's condition.
"""

from dataclasses import dataclass

from symbayes.errors import CannotDerive, DoesNotExist
from symbayes.kernel.algebra import Scope, forms, signs
from symbayes.kernel.algebra.conditions import unsigned_part
from symbayes.kernel.algebra.derivative import derivative
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.kernel.lemmas import lagrange
from symbayes.kernel.lemmas.change_of_variable import range_of
from symbayes.kernel.lemmas.dirichlet_integral import exponents
from symbayes.kernel.lemmas.limit import limit
from symbayes.model import functions as f
from symbayes.model.constrained import Constrained, Problem
from symbayes.model.family import Density, Dist
from symbayes.model.functions import sum_of
from symbayes.model.parts import free_in
from symbayes.model.quantities import At, Prob, Random, Stat
from symbayes.model.substitution import entry, substitute
from symbayes.model.supports import Integers, Interval, Simplex
from symbayes.model.terms import (
    INF,
    NEG_INF,
    ONE,
    Each,
    Relation,
    Seq,
    Sum,
    Sym,
    Term,
    Vec,
    Whole,
    equals,
    term,
)
from symbayes.printing import text

LEMMA = Lemma("stationary-point", "the only stationary point")


class Unbounded(DoesNotExist):
    """The density has no maximum, as it grows without bound towards `ends`."""

    def __init__(self, message: str, ends: tuple[Term, ...] = ()) -> None:
        super().__init__(message)
        self.ends = ends


def mode(ledger: Ledger, scope: Scope, quantity: Stat) -> Term:
    subject = quantity.args[0]
    support = (
        subject.support
        if isinstance(subject, Dist)
        else range_of(ledger, scope, subject, quantity.given)
    )
    if not isinstance(support, Interval | Integers | Simplex):
        raise CannotDerive(f"{text(quantity)} has no known closed form")
    if isinstance(support, Integers) and support.low == support.high:
        return support.low
    x = Sym(subject.name if isinstance(subject, Random) else "#mode")  # which shares work
    x = Sym("#mode") if x in quantity.free | scope.bound | support.free else x
    inner, page = scope.binding(x, support.contains(x)), ledger.page()
    asked = (
        Density(subject, x)
        if isinstance(subject, Dist)
        else Prob((At(subject, x),), quantity.given)
    )
    found = page.evaluate(inner, asked)
    scope = scope.assuming(*page.needed)
    inner = scope.binding(x, support.contains(x))
    density = inner.form(found).part
    if density is None or x in free_in(page.needed):
        raise page.failure or CannotDerive(f"{text(quantity)} has no known closed form")
    page.failure = None  # the normaliser need not be known
    ledger.enter(page)
    kernel = forms.separate(density, x)[1].form
    kernel = -kernel if inner.sign(kernel) == signs.NEGATIVE else kernel
    if inner.sign(kernel) != signs.POSITIVE:
        raise CannotDerive(f"the density in {text(quantity)} is not known to be positive")
    if x not in kernel.free:
        raise DoesNotExist(f"{text(quantity)} is not unique: the density is constant")
    peak = _Peak(ledger, scope, inner, x, inner.write(kernel), quantity)
    if isinstance(support, Integers):
        return peak.on_integers(support)
    return peak.on_simplex(support) if isinstance(support, Simplex) else peak.on_interval(support)


@dataclass(frozen=True)
class _Peak:
    ledger: Ledger
    scope: Scope
    inner: Scope
    x: Sym
    kernel: Term
    quantity: Stat

    @property
    def name(self) -> str:
        return text(self.quantity)

    def on_interval(self, support: Interval) -> Term:
        """The slope of the log density must have the sign of a line that falls through zero."""
        self.ledger.cite(LEMMA)
        scope, x = self.scope, self.x
        slope = self.inner.form(derivative(self.inner.simplify(f.log(self.kernel)), x))
        line = forms.coefficients(unsigned_part(self.inner, slope), x)
        if line is None or len(line) > 2:
            raise CannotDerive(f"{self.name} is not the root of a linear equation")
        a, b = (scope.write(coeff) for coeff in (*line, forms.ZERO)[:2])
        low, high = support.low, support.high
        rises = (b < 0) if low == NEG_INF else (a + b * low > 0)
        falls = (b < 0) if high == INF else (a + b * high < 0)
        if scope.holds(rises) is not False and scope.holds(falls) is not False:
            self.ledger.require(scope, rises, falls)
            return scope.simplify(-a / b)
        sides = [side for side in ((low, 1), (high, -1)) if side[0] not in (INF, NEG_INF)]
        poles = tuple(end for end, side in sides if self._unbounded(end, side))
        if poles:
            where = " and ".join(map(text, poles))
            raise Unbounded(
                f"{self.name} does not exist: the density is unbounded at {where}", poles
            )
        for end, side in sides:
            monotone = self.inner.holds(side * (a + b * x) < 0)
            if monotone and limit(scope, self.kernel, x, end, side) != INF:
                return end
        raise CannotDerive(f"{self.name} is not inside the support")

    def on_integers(self, support: Integers) -> Term:
        """The mass rises from x to x + 1 while x is below a bound, and falls after it."""
        self.ledger.cite(LEMMA)
        scope, x, low, high = self.scope, self.x, support.low, support.high
        inner = self.inner if high == INF else self.inner.assuming(x + 1 <= high)
        rise = inner.form(substitute(self.kernel, {x: x + 1}) / self.kernel - 1)
        line = forms.coefficients(unsigned_part(inner, rise), x)
        if line is None or len(line) != 2 or low == NEG_INF:
            raise CannotDerive(f"{self.name} is not the root of a linear equation")
        a, b = map(scope.write, line)
        turn = scope.simplify(1 - a / b)
        scope = self.ledger.require(scope, b < 0)
        if scope.holds(turn < low + 1):
            return low
        scope = self.ledger.require(scope, turn > low, *(() if high == INF else (turn < high + 1,)))
        if scope.holds(Whole(turn)):
            raise DoesNotExist(
                f"{self.name} is not unique: it is both {scope.simplify(turn - 1)} and {turn}"
            )
        self.ledger.require(scope, Relation("≠", f.floor(turn), turn))
        return f.floor(turn)

    def _unbounded(self, end: Term, side: int) -> bool:
        try:
            return limit(self.scope, self.kernel, self.x, end, side) == INF
        except CannotDerive:
            return False

    def on_simplex(self, support: Simplex) -> Term:
        """The mode of ∏ θₖ^cₖ is where Σ cₖ log θₖ is greatest, which is Lagrange's to settle."""
        scope, size, x = self.scope, support.size, self.x
        part = self.inner.form(self.kernel).part
        assert part is not None
        found = exponents(scope, forms.separate(part, x)[1], x, size)
        within = scope.inside(found) if isinstance(found, Seq) else scope
        weights = [found.body] if isinstance(found, Seq) else found.children()
        if any(within.holds(weight < 0) for weight in weights):
            raise Unbounded(f"{self.name} does not exist: the density is unbounded on the boundary")
        strict = all(within.holds(weight > 0) for weight in weights)
        if not strict and all(within.holds(weight >= 0) for weight in weights):
            # The mode moves continuously to the boundary as some of the exponents fall to 0.
            self.ledger.require(scope, sum_of(found) > 0)
        elif isinstance(found, Seq):
            if self.ledger.require(scope, Each(found.body > 0, found.var, size)).holds(
                sum_of(found) > 0
            ):
                return _log_problem(found, x)
        else:
            for weight in weights:
                self.ledger.require(scope, weight > 0)
        # With a symbol for the exponents, it is plain that their total is positive.
        c, n, k = Sym("#weight"), Sym("#size"), Sym("k")
        general = scope.assuming(Whole(n), n >= 1, Each(c[k] > 0, k, n))
        point = lagrange.evaluate(self.ledger, general, _log_problem(Seq(c[k], k, n), x))
        point = substitute(point, {c: found, n: size})
        return (
            point
            if isinstance(found, Seq)
            else Vec(tuple(entry(point, term(i + 1)) for i in range(len(weights))))
        )


def _log_problem(weights: Seq, x: Sym) -> Constrained:
    k, size = weights.var, weights.size
    objective = Sum(weights.body * f.log(x[k]), k, ONE, size)
    return Constrained(
        Problem(objective, equals(Sum(x[k], k, ONE, size), 1), positive=True), x, size
    )
