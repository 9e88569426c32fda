"""Sums over counts, recognised by the ratio of one term to the next."""

from dataclasses import dataclass, replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms, powers
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.ledger import Ledger
from symbayes.kernel.lemmas import names as lemmas
from symbayes.kernel.lemmas.integrand import term_by_term, unknown_factor
from symbayes.model import functions as f
from symbayes.model.substitution import substitute
from symbayes.model.terms import INF, NEG_INF, ONE, ZERO, Idx, Relation, Sum, Sym, Term, add, mul

MAX_MISSING_TERMS = 40


@dataclass(frozen=True)
class Series:
    """The terms P(y) w(y) for y = 0, 1, …, where w(y + 1)/w(y) = z ∏(y + a) / ((y + 1) ∏(y + b)).

    `weights` are the coefficients of P in the falling powers y, y(y − 1), ….
    """

    weights: list[Term]
    first: Term
    z: Term
    upper: list[Term]
    lower: list[Term]


def analyse(scope: Scope, inner: Scope, part: Part, y: Sym) -> Series:
    """The series whose terms are `part`, a form in the scope `inner` where y counts from 0."""
    above = frozenset(
        [(p, n) for p, n in part.factors if n > 0 and _is_polynomial(forms.of_poly(p), y)]
    )
    weight = inner.write(part._replace(factors=part.factors - above).form)
    ratio = inner.form(substitute(weight, {y: y + 1}) / weight).part
    if ratio is None:
        raise unknown_factor(inner, part.form)
    z, varying = forms.separate(ratio, y)
    sides: tuple[list[Form], list[Form]] = [], []
    for poly, n in sorted(varying.factors, key=hash):
        line = forms.coefficients(forms.of_poly(poly), y)
        if line is None or len(line) != 2:
            raise unknown_factor(inner, forms.of_poly(poly))
        z *= powers.power(scope, line[1], forms.number(n))
        sides[n < 0].extend([powers.divide(scope, *line)] * abs(n))
    if varying.kernel:
        raise unknown_factor(inner, part.form)
    upper, lower = sides
    if forms.ONE in lower:
        lower.remove(forms.ONE)
    else:
        upper.append(forms.ONE)
    first = scope.simplify(substitute(weight, {y: ZERO}))
    polynomial = forms.coefficients(Part(forms.NO_KERNEL, part.coeff, above).form, y) or []
    weights = [scope.write(coeff) for coeff in _falling(polynomial)]
    return Series(
        weights, first, scope.write(z), *([scope.write(x) for x in side] for side in sides)
    )


def _is_polynomial(form: Form, y: Sym) -> bool:
    return forms.coefficients(form, y) is not None


def _falling(coefficients: list[Form]) -> list[Form]:
    """Horner's rule in falling powers, by y · y⁽ᵐ⁾ = y⁽ᵐ⁺¹⁾ + m y⁽ᵐ⁾."""
    found: list[Form] = []
    for coeff in reversed(coefficients):
        shifted = [coeff, *found]
        found = [
            old + same.scaled(m)
            for m, (old, same) in enumerate(zip(shifted, [*found, forms.ZERO], strict=True))
        ]
    return found


def rising(x: Term, m: int) -> Term:
    return mul(*[x + step for step in range(m)])


def over_entries(total: Sum) -> bool:
    return any(type(part) is Idx and total.var in part.index.free for part in total.body.walk())


def is_series(total: Sum) -> bool:
    """Whether the terms are a function of the count itself, and not of a vector's entries."""
    return (total.var in total.body.free or total.high == INF) and not over_entries(total)


def add_up(ledger: Ledger, scope: Scope, node: Sum) -> Term:
    y = node.var
    if (
        not is_series(node)
        or node.skip
        or node.low == NEG_INF
        or y in node.low.free | node.high.free
    ):
        raise CannotDerive("the sum is not a known series")
    failure: CannotDerive | None = None
    start = scope.form(node.low).integer or 0
    for missing in dict.fromkeys((0, 1, 2, *([start] if 0 < start <= MAX_MISSING_TERMS else []))):
        low = scope.simplify(node.low - missing)
        high = node.high if node.high == INF else scope.simplify(node.high - low)
        body = node.body if low == ZERO else substitute(node.body, {y: y + low})
        page = ledger.page()
        try:
            # A series that starts late is the whole series less its first terms.
            whole = Sum(body, y, ZERO, high)
            body = scope.inside(whole).simplify(body) if missing else body
            head = [scope.simplify(substitute(body, {y: mul(n)})) for n in range(missing)]
            value = _from_zero(page, scope, replace(whole, body=body))
        except CannotDerive as error:
            failure = failure or error
            continue
        ledger.enter(page)
        return add(value, *[-term for term in head])
    raise failure or CannotDerive("the sum is not a known series")


def _from_zero(ledger: Ledger, scope: Scope, node: Sum) -> Term:
    if node.high != INF:
        scope = ledger.require(scope, node.high >= -1)

    def value(part: Part, alone: bool, ledger: Ledger) -> Term:
        series = analyse(scope, scope.inside(node), part, node.var)
        if series.first == ZERO:
            raise unknown_factor(scope.inside(node), part.form)
        terms = []
        for m, weight in enumerate(series.weights):
            if weight != ZERO:
                last = alone and m == len(series.weights) - 1
                terms.append(weight * _moment(ledger, scope, series, m, node.high, necessary=last))
        return series.first * add(*terms)

    return term_by_term(ledger, scope, node, value, expand=False)


def _moment(
    ledger: Ledger, scope: Scope, series: Series, m: int, high: Term, *, necessary: bool
) -> Term:
    """Σ y⁽ᵐ⁾ w(y)/w(0), which is the same kind of series with every parameter raised by m."""
    z, upper, lower = series.z, list(series.upper), series.lower
    scale = mul(z**m, *[rising(a, m) for a in upper])
    if high != INF:
        ending = next((a for a in upper if scope.equal(a, -high)), None)
        if ending is None:
            return _unending(ledger, scope, series, m, high)
        upper.remove(ending)
        if not upper and not lower:
            ledger.cite(lemmas.BINOMIAL_THEOREM)
            if z == ONE:  # Where z only happens to be 1, the value holds by continuity.
                raise CannotDerive("an alternating binomial sum vanishes only if it is long enough")
            return scale * (1 - z) ** (high - m)
        if len(upper) == len(lower) == 1 and z == ONE:
            ledger.cite(lemmas.HYPERGEOMETRIC_SUM)  # Chu and Vandermonde's
            b, d = upper[0], 1 - high - lower[0]
            ledger.require(ledger.require(scope, b > 0), d > 0)
            return (
                (-scale if m % 2 else scale)
                * f.gamma(b + d + high)
                * f.gamma(d)
                / (f.gamma(b + d + m) * f.gamma(d + high))
            )
    elif not upper and not lower:
        ledger.cite(lemmas.EXPONENTIAL_SERIES)
        return scale * f.exp(z)
    elif len(upper) == 1 and not lower:
        ledger.cite(lemmas.BINOMIAL_THEOREM)
        endless = necessary and bool(scope.holds(upper[0] >= 1))
        ledger.require(ledger.require(scope, z < 1, necessary=endless), z > -1, necessary=endless)
        return scale * (1 - z) ** -(upper[0] + m)
    elif len(lower) == 1 and (len(upper) == 1 or (len(upper) == 2 and z == ONE)):
        ledger.cite(lemmas.HYPERGEOMETRIC_SUM)
        c = lower[0]
        scope = ledger.require(scope, c > 0)
        if len(upper) == 1:
            return scale / rising(c, m) * f.hyp1f1(upper[0] + m, c + m, z)
        a, b = upper  # Gauss's sum
        endless = necessary and bool(scope.holds(a > 0) and scope.holds(b > 0))
        ledger.require(scope, c - a - b - m > 0, necessary=endless)
        return scale * f.gamma(c) * f.gamma(c - a - b - m) / (f.gamma(c - a) * f.gamma(c - b))
    raise CannotDerive("the sum is not a known series")


def _unending(ledger: Ledger, scope: Scope, series: Series, m: int, high: Term) -> Term:
    """The first terms of a geometric series, or of a series of falling powers."""
    if series.upper != [ONE] or series.lower or (m and series.z != ONE):
        raise CannotDerive("the sum is not a known series")
    ledger.cite(lemmas.BINOMIAL_THEOREM)
    if series.z == ONE:
        return rising(high - m + 1, m + 1) / (m + 1)
    ledger.require(scope, Relation("≠", series.z, ONE))
    return (1 - series.z ** (high + 1)) / (1 - series.z)
