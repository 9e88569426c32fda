"""The terms of a series, described by the ratio of each to the one before."""

from dataclasses import dataclass

from symbayes.kernel.algebra import Scope, forms, powers
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.shapes.integrand import unknown_factor
from symbayes.model.substitution import substitute
from symbayes.model.terms import ZERO, Sym, Term, mul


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

    def scale(self, m: int) -> Term:
        """Σ y⁽ᵐ⁾ w(y) is this times the same kind of series with every parameter raised by m."""
        return mul(self.z**m, *[rising(a, m) for a in self.upper])

    def besides_end(self, scope: Scope, high: Term) -> list[Term] | None:
        """The upper parameters but −`high`, if that is one of them and so ends the series."""
        for place, a in enumerate(self.upper):
            if scope.equal(a, -high):
                return self.upper[:place] + self.upper[place + 1 :]
        return None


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
