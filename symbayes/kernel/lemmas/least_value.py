"""A function is least where its slope turns from negative to positive, if that happens only once.

That is so if the slope has the sign of a rising line, or if the function is strictly convex.
A mean loss that is a (θ − d) for θ > d and b (d − θ) for θ < d, with a and b positive, is least at
the quantile a/(a + b) of θ. Conditions: the point is inside the range, and the mean exists.
"""

from dataclasses import replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.algebra.conditions import unsigned_part
from symbayes.kernel.algebra.derivative import derivative
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.kernel.shapes.integrand import is_smooth
from symbayes.kernel.shapes.inversion import invert
from symbayes.model.family import by_formula
from symbayes.model.parts import free_in
from symbayes.model.quantities import QUANTITIES, ArgMin, Stat, randoms, realise
from symbayes.model.substitution import fresh, substitute
from symbayes.model.supports import Interval, Support
from symbayes.model.terms import ONE, ZERO, Call, Integral, Term
from symbayes.printing import text

LEMMA = Lemma("least-value", "the only turning point")


def evaluate(ledger: Ledger, scope: Scope, node: ArgMin) -> Term:
    over, d = node.within, node.var
    assert isinstance(over, Support)
    if not node.greatest and (quantile := as_quantile(ledger, scope, node)):
        ledger.cite(LEMMA)
        page = ledger.page()
        page.evaluate(scope, replace(quantile, name="mean", args=quantile.args[:1]))
        ledger.conditions.update(page.conditions)
        return quantile
    inner, page = scope.binding(d, over.contains(d)), ledger.page()
    # The quantities depend on a parameter of the model without naming it.
    is_parameter = d.name not in ledger.model.random and d in ledger.model.symbols
    body = page.evaluate(scope if is_parameter else inner, node.body)
    if body.has(*QUANTITIES, Integral) or d in free_in(page.needed):
        raise page.failure or CannotDerive(f"{text(node)} has no known closed form")
    ledger.enter(page)
    scope = scope.assuming(*page.needed)
    inner = scope.binding(d, over.contains(d))
    if node.greatest and inner.form(body).part and inner.holds(body > 0):
        return Stat("mode", (by_formula(d, body, over, normalised=False),))
    if not isinstance(over, Interval):
        raise CannotDerive(f"{text(node)} has no known closed form")
    ledger.cite(LEMMA)
    return _turning_point(ledger, scope, inner, -body if node.greatest else body, node, over)


def _turning_point(
    ledger: Ledger, scope: Scope, inner: Scope, body: Term, node: ArgMin, over: Interval
) -> Term:
    d = node.var
    slope = inner.simplify(derivative(inner.simplify(body), d))
    if not is_smooth(inner, slope, d):
        raise CannotDerive(f"the slope of {text(node.body)} is not known to be continuous")
    line = forms.coefficients(unsigned_part(inner, inner.form(slope)), d)
    if line and len(line) == 2:
        a, b = map(scope.write, line)
        scope = ledger.require(scope, b > 0)
        root = scope.simplify(-a / b)
    elif inner.holds(derivative(slope, d) > 0):
        root = scope.simplify(invert(inner, slope, d, ZERO)[0])
        if not scope.equal(substitute(slope, {d: root}), ZERO):
            raise CannotDerive(f"the slope of {text(node.body)} has no known root")
    else:
        raise CannotDerive(f"{text(node.body)} is not known to have one turning point in {text(d)}")
    scope = ledger.require(scope, *over.contains(root))
    return root


def as_quantile(ledger: Ledger, scope: Scope, node: ArgMin) -> Stat | None:
    """The quantile at which a mean loss is least, if the loss is two lines that meet at θ = d."""
    risk, d = node.body, node.var
    if not isinstance(risk, Stat) or risk.name != "mean" or not risk.args[0].has(Call):
        return None
    sources = randoms(risk.args[0])
    if len(sources) != 1 or ledger.model.random[sources[0].name].size:
        return None
    if any(d in place.free for place in risk.given):
        return None
    x = fresh(risk.free | scope.bound | ledger.model.symbols, "t", "u")
    loss, weights = realise(risk.args[0], {sources[0]: x}), []
    for gap in (x - d, d - x):
        weight = scope.binding(d, ()).binding(x, (gap > 0,)).simplify(loss / gap)
        if not weight.free.isdisjoint((x, d)) or scope.holds(weight > 0) is False:
            return None
        weights.append(weight)
    scope = ledger.require(scope, *[weight > 0 for weight in weights])
    level = scope.simplify(weights[0] / (weights[0] + weights[1]))
    if not scope.equal(level, ONE / 2):
        return Stat("quantile", (sources[0], level), risk.given)
    return Stat("median", (sources[0],), risk.given)
