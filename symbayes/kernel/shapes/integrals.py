"""Integrals in one variable, by bringing them to the Beta, Gamma or Gaussian integral."""

from dataclasses import dataclass, replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms, powers, signs
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.lemma import Diverges, Ledger
from symbayes.kernel.lemmas import (
    beta_integral,
    change_of_variable,
    gamma_integral,
    gaussian_integral,
    power_rule,
)
from symbayes.kernel.lemmas.differentiation import P, Q, with_logarithms
from symbayes.kernel.shapes.integrand import Shape, dissect, term_by_term, unknown_factor
from symbayes.model import functions as f
from symbayes.model.substitution import fresh, rebound, substitute
from symbayes.model.supports import Interval
from symbayes.model.terms import INF, NEG_INF, ONE, ZERO, Call, Integral, Term, add, mul
from symbayes.printing import text

MAX_SUBSTITUTIONS = 6
_SWITCHES = ("abs", "min", "max", "indicator")


def integrate(ledger: Ledger, scope: Scope, node: Integral, depth: int = 0) -> Term:
    if depth > MAX_SUBSTITUTIONS:
        raise CannotDerive(f"no change of variable simplifies {text(node)}")
    if node.var in node.low.free | node.high.free:
        node = rebound(node, fresh(node.free, "t", "u", "s"))
    if not scope.ordered(node.low, node.high):
        if scope.ordered(node.high, node.low):
            return -integrate(ledger, scope, replace(node, low=node.high, high=node.low), depth)
        scope = ledger.require(scope, node.low <= node.high)
    if node.low == node.high:
        return ZERO
    if (kink := _kink(scope, node)) is not None:
        scope = ledger.require(scope, *Interval(node.low, node.high).contains(kink))
        halves = replace(node, high=kink), replace(node, low=kink)
        return add(*[integrate(ledger, scope, half, depth + 1) for half in halves])

    def value(part: Part, alone: bool, ledger: Ledger) -> Term:
        inner = scope.inside(node)
        shape = dissect(inner, part, node.var)
        return _Integral(ledger, scope, node, part, shape, alone, depth).value()

    return term_by_term(ledger, scope, node, value, expand=False)


def _kink(scope: Scope, node: Integral) -> Term | None:
    """Where an absolute value, a minimum or an indicator of something linear switches."""
    inner = scope.inside(node)
    for part in node.body.find(Call):
        if part.name in _SWITCHES and part.free <= node.body.free:
            sides = part.args[0].children() if part.name == "indicator" else [*part.args, ZERO]
            gap = inner.form(sides[0] - sides[1])
            line = forms.coefficients(gap, node.var)
            open_sign = not signs.definite(inner.sign(gap))
            if open_sign and line and len(line) == 2 and not scope.sign(line[1]) & signs.ZERO:
                return scope.write(powers.divide(scope, -line[0], line[1]))
    return None


@dataclass(frozen=True)
class _Integral:
    """The integral of one part over the range of `node`."""

    ledger: Ledger
    scope: Scope
    node: Integral
    part: Part
    shape: Shape
    alone: bool
    depth: int

    @property
    def inner(self) -> Scope:
        return self.scope.inside(self.node)

    @property
    def x(self) -> Form:
        return self.inner.form(self.node.var)

    def value(self) -> Term:
        node, shape = self.node, self.shape
        low, high, x = node.low, node.high, node.var
        exponent = forms.coefficients(shape.exponent, x)
        plain = not shape.logs and not self._essential(shape.powers)
        if plain and exponent and len(exponent) == 3:
            weights = [*map(self.scope.write, self._polynomial(shape.powers))]
            line = [*map(self.scope.write, (exponent[0], exponent[1], -exponent[2]))]
            # Over (0, ∞), a centred bell is left to the Gamma integral, which gives no Φ.
            if (low, high) == (NEG_INF, INF) or len(weights) == 1 or exponent[1] or low != ZERO:
                return gaussian_integral.value(
                    self.ledger, self.scope, node, line, weights, alone=self.alone
                )
        if (low, high) == (NEG_INF, INF):
            return self._whole_line()
        if low == NEG_INF:
            return self._changed(-x, ONE, self.scope.simplify(-high), INF)
        if not self.scope.form(low):
            return self._from_zero()
        if self.x not in {*self._essential(shape.powers), *shape.logs}:
            return self._changed(low + x, ONE, ZERO, high if high == INF else high - low)
        scope = self.ledger.require(self.scope, low > 0)
        if not shape.exponent and {*shape.powers, *shape.logs} == {self.x}:
            p = self.scope.write(shape.powers.get(self.x, forms.ZERO) + forms.ONE)
            logs = shape.logs.get(self.x, 0)
            return power_rule.value(self.ledger, scope, node, p, logs, alone=self.alone)
        body = self.inner.write(self.part.form)
        try:
            ends = [self._again(Integral(body, x, ZERO, end), scope) for end in (high, low)]
        except Diverges:
            raise CannotDerive(f"{text(node)} is not a difference of two known integrals") from None
        return ends[0] - ends[1]

    def _again(self, node: Integral, scope: Scope | None = None) -> Term:
        try:
            return integrate(self.ledger, scope or self.scope, node, self.depth + 1)
        except Diverges:
            if self.alone:
                raise
            raise CannotDerive("the integral of one term diverges") from None

    def _changed(self, x: Term, slope: Term, low: Term, high: Term) -> Term:
        """The integral in a new variable of the same name, in which the old one is `x`."""
        self.ledger.cite(change_of_variable.LEMMA)
        body = substitute(self.inner.write(self.part.form), {self.node.var: x})
        return self._again(Integral(body * slope, self.node.var, low, high))

    def _essential(self, bases: dict[Form, Form]) -> dict[Form, Form]:
        """The powers that are not polynomials."""
        return {
            base: power
            for base, power in bases.items()
            if (power.integer or 0) <= 0 or forms.coefficients(base, self.node.var) is None
        }

    def _polynomial(self, bases: dict[Form, Form]) -> list[Form]:
        whole = forms.product([base ** (power.integer or 0) for base, power in bases.items()])
        return forms.coefficients(whole, self.node.var) or []

    def _whole_line(self) -> Term:
        """Split the line where the integrand is symmetric or has a kink, or else put u = eˣ."""
        x = self.node.var
        roots = [a.args[0] for a in self.shape.exponent.atoms if a.kind == "base" and x in a.free]
        for base in (*self._essential(self.shape.powers), *sorted(roots, key=hash)):
            quadratic = forms.coefficients(base, x)
            if quadratic and len(quadratic) == 3:
                centre = self.scope.write(
                    powers.divide(self.scope, quadratic[1], quadratic[2].scaled(-2))
                )
                return add(*[self._changed(centre + side, ONE, ZERO, INF) for side in (x, -x)])
        try:
            return self._changed(f.log(x), 1 / x, ZERO, INF)
        except CannotDerive:
            raise unknown_factor(self.inner, self.part.form) from None

    def _from_zero(self) -> Term:
        """∫₀ʰ xᵖ⁻¹ (c + dx)ᵠ⁻¹ exp(−bx) times a polynomial and logarithms."""
        node, shape, x = self.node, self.shape, self.node.var
        bases = dict(shape.powers)
        p = bases.pop(self.x, forms.ZERO) + forms.ONE
        others = list({**self._essential(bases), **dict.fromkeys(shape.logs.keys() - {self.x})})
        if node.high != INF and not others:
            others = [base for base in bases if self._vanishes_at_end(base)][:1]
        if len(others) > 1:
            raise unknown_factor(self.inner, others[-1])
        lines = []
        for inside in (shape.exponent, *others):
            line = forms.coefficients(inside, x)
            if line is None or len(line) > 2:
                return self._straightened(inside)
            lines.append([self.scope.write(coeff) for coeff in (*line, forms.ZERO)[:2]])
        base = others[0] if others else forms.ONE
        q = self.scope.write(bases.pop(base, forms.ZERO) + forms.ONE)
        weights = self._polynomial(bases)
        lowest = bool(weights) and not self.scope.sign(weights[0]) & signs.ZERO
        necessary = self.alone and lowest and base not in shape.logs
        scope = self.ledger.require(self.scope, self.scope.write(p) > 0, necessary=necessary)
        constant, rate = lines[0][0], self.scope.simplify(-lines[0][1])
        orders = {P: shape.logs.get(self.x, 0), Q: shape.logs.get(base, 0)}
        terms = []
        for degree, weight in enumerate(weights):
            if weight:
                at = {P: scope.write(p + forms.number(degree)), Q: q}
                if others:
                    kernel = beta_integral.Kernel(
                        at[P], q, lines[1][0], lines[1][1], rate, node.high
                    )
                    value = self._beta(scope, kernel, highest=degree == len(weights) - 1)
                elif rate == ZERO and node.high != INF:
                    value = power_rule.from_zero(self.ledger, node.high)
                else:
                    value = gamma_integral.value(
                        self.ledger, scope, at[P], rate, node.high, alone=self.alone
                    )
                terms.append(scope.write(weight) * with_logarithms(self.ledger, value, orders, at))
        return mul(*([] if constant == ZERO else [f.exp(constant)]), add(*terms))

    def _vanishes_at_end(self, base: Form) -> bool:
        line = forms.coefficients(base, self.node.var)
        end = self.scope.form(self.node.high)
        return line is not None and len(line) == 2 and not line[0] + line[1] * end

    def _beta(self, scope: Scope, kernel: beta_integral.Kernel, *, highest: bool) -> Term:
        # log x vanishes at x = 1, and a polynomial factor may, so either can mend a pole there.
        simple = len(self.shape.powers.keys() - {self.x, -forms.ONE}) == 1
        sharp = self.alone and simple and self.x not in self.shape.logs, self.alone and highest
        value = beta_integral.value(self.ledger, scope, kernel, sharp=sharp)
        if value is None:
            decay = f.exp(-(kernel.rate * self.node.var))
            raise unknown_factor(self.inner, self.inner.form(decay))
        return value

    def _straightened(self, curved: Form) -> Term:
        """Put u = xᶜ or u = log x, where that makes `curved` a polynomial of lower degree."""
        x, high, scope = self.node.var, self.node.high, self.scope
        if any(atom.kind == "log" and atom.args[0] == self.x for atom in curved.atoms):
            return self._changed(f.exp(x), f.exp(x), NEG_INF, high if high == INF else f.log(high))
        varying = [part for part in forms.collect(curved, x) if x in part.form.free]
        shape = dissect(self.inner, varying[0], x) if len(varying) == 1 else None
        if shape is None or shape.exponent or shape.logs or list(shape.powers) != [self.x]:
            raise unknown_factor(self.inner, self.part.form)
        c = scope.write(shape.powers[self.x])
        if scope.holds(c < 0):
            low = ZERO if high == INF else high**c
            return self._changed(x ** (1 / c), -(x ** (1 / c - 1) / c), low, INF)
        scope = self.ledger.require(scope, c > 0)
        limit = high if high == INF else high**c
        return replace(self, scope=scope)._changed(x ** (1 / c), x ** (1 / c - 1) / c, ZERO, limit)
