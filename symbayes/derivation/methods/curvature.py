"""What the curvature of a log density gives: information, Jeffreys' prior and a Normal curve."""

from dataclasses import replace
from typing import cast

from symbayes.derivation.closed_forms import close
from symbayes.derivation.methods import modes, posterior
from symbayes.derivation.methods.integration import conclude, formula
from symbayes.derivation.methods.likelihoods import likelihood
from symbayes.derivation.methods.linearity import term_by_term
from symbayes.derivation.methods.working import Calc, Working
from symbayes.derivation.presentation.grouping import grouped
from symbayes.derivation.presentation.rearranging import (
    factors,
    fraction,
    logarithm,
    neat,
    split,
    times,
)
from symbayes.derivation.recognition import recognise
from symbayes.errors import CannotDerive, DoesNotExist
from symbayes.kernel import rules
from symbayes.kernel.algebra.writing import plus_first
from symbayes.kernel.argument import Text
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import Law, Named, Prob, Stat
from symbayes.model.substitution import substitute
from symbayes.model.supports import POSITIVE, REAL, UNIT, Support
from symbayes.model.terms import (
    ONE,
    ZERO,
    Add,
    Deriv,
    Limit,
    Neg,
    Pow,
    Relation,
    Sum,
    Sym,
    Term,
    Vec,
    equals,
)
from symbayes.printing.phrases import listed


def information(working: Working, quantity: Named) -> Term:
    """I(θ), or each entry of a matrix: minus the mean of a second derivative."""
    if quantity in working.values:
        return working.values[quantity]
    rows = quantity.meaning.children() if isinstance(quantity.meaning, Vec) else []
    entries = dict.fromkeys([x for row in rows for x in row.children()] or [quantity.meaning])
    for mean in (p for entry in entries for p in entry.walk() if isinstance(p, Stat)):
        if mean not in working.values and isinstance(mean.args[0], Deriv):
            working.values[mean] = _mean_curvature(working, mean, quantity if not rows else None)
    value = working.values[quantity] = working.closed(quantity)
    if rows or not isinstance(quantity.meaning, Neg) or quantity.has(Limit):
        calc = working.calc(quantity, working.so() if working.blocks else "")
        calc.propose(None if rows else quantity.meaning, rules.DEFINITION)
        calc.step(value, rules.SUBSTITUTE).done()
    working.shown(quantity)
    return value


def _mean_curvature(working: Working, mean: Stat, whole: Named | None) -> Term:
    """Differentiate the log likelihood twice, and put in the means of what is left of the data."""
    second = cast(Deriv, mean.args[0])
    first = second.body if isinstance(second.body, Deriv) else replace(second, order=1)
    seen = cast(Prob, first.body.children()[0])
    logged = logarithm(likelihood(working, seen.of, seen.given))
    if working.is_new(first.body):
        calc = working.calc(first.body, "The log likelihood is")
        calc.step(logged, rules.WRITE_OUT).done()
    slope = slopes(working, logged, first.var)
    if working.is_new(first):
        working.calc(first, "Its slope in ", first.var, " is").step(
            slope, rules.DIFFERENTIATE_DENSITY
        ).done()
    linear = curvature = slopes(working, -slope, second.var)
    for place in seen.of:
        each = (
            curvature.terms if isinstance(linear, Add) and isinstance(curvature, Add) else (linear,)
        )
        linear = plus_first([term_by_term(x, cast(Sym, place.variable), mean.given) for x in each])
    moments = _moments(working, linear)
    is_plain = whole is not None and whole.meaning == Neg(mean)
    opening = ("Differentiate again and take the mean", *moments, ":")
    calc = working.calc(whole if whole and is_plain else Neg(mean), *opening)
    calc.propose(Neg(mean), rules.DEFINITION, key=True)
    calc.propose(replace(mean, args=(curvature,)), rules.DIFFERENTIATE_INSIDE, key=True)
    calc.propose(linear, rules.LINEARITY)
    calc.propose(working.with_values(linear, Working.closed), rules.SUBSTITUTE)
    value = working.closed(mean)
    conclude(calc, working.abbreviated(-value))
    working.shown(mean)
    return value


def slopes(working: Working, total: Term, var: Term) -> Term:
    """The derivative of a sum term by term, within any sum over the data too."""
    if isinstance(total, Neg):
        found = slopes(working, total.arg, var)
        return plus_first([x.arg if isinstance(x, Neg) else Neg(x) for x in _terms(found)])
    if isinstance(total, Add):
        return plus_first([x for part in total.terms for x in _terms(slopes(working, part, var))])
    above, below = factors(total)
    if len(sums := [x for x in above if isinstance(x, Sum)]) == 1:
        constant = fraction([x for x in above if x is not sums[0]], below)
        total = replace(sums[0], body=times(constant, sums[0].body))
    if not isinstance(total, Sum):
        scope = working.scope()
        return grouped(scope, scope.simplify(working.model.resolve(Deriv(total, var))))
    inner, terms = working.aside(), []
    for part in _terms(slopes(inner, total.body, var)):
        sign, size = (True, part.arg) if isinstance(part, Neg) else (False, part)
        constant, each = split(size, total.var)
        summed = times(constant, replace(total, body=each))
        summed = working.abbreviated(summed) if each == ONE else summed
        terms.append(Neg(summed) if sign else summed)
    return plus_first(terms)


def _terms(total: Term) -> tuple[Term, ...]:
    return total.terms if isinstance(total, Add) else () if total == ZERO else (total,)


def _moments(working: Working, linear: Term) -> Text:
    """The words that state the means of the data which a line needs."""
    found: list[Text] = []

    def stated(inner: Working, mean: Term) -> Term:
        value = inner.closed(mean)
        found.append((equals(mean, value),))
        return value

    working.with_values(linear, stated)
    return (", with ", *listed(list(dict.fromkeys(found)))) if found else ()


def jeffreys(working: Working, quantity: Named) -> list[Relation]:
    """The root of the information up to a constant, and its family if it is proper."""
    root = quantity.meaning.children()[0]
    matrix = next(p for p in root.walk() if isinstance(p, Named) and p.head == "I")
    information(working, matrix)
    symbols = tuple(
        [symbol for arg in quantity.args for symbol in working.model.expand(arg).free_in_order()]
    )
    calc = working.calc(quantity, "Jeffreys' prior is proportional to its root:", variables=symbols)
    calc.propose(quantity.meaning, rules.DEFINITION, relation="∝", key=True)
    inside = working.closed(root)
    calc.propose(f.sqrt(inside), rules.SUBSTITUTE)
    kernel = _root_of_kernel(working, inside, symbols)
    calc.step(kernel, rules.DROP_CONSTANTS, relation="∝")
    results = [Relation("∝", quantity, kernel, symbols)]
    if len(symbols) == 1 and quantity.args == symbols:
        return results + _proper_or_not(calc, quantity, kernel, symbols[0])
    calc.done()
    return results


def _root_of_kernel(working: Working, product: Term, symbols: tuple[Sym, ...]) -> Term:
    powers = []
    for sign, side in zip((1, -1), factors(product), strict=True):
        for part in (part for part in side if not part.free.isdisjoint(symbols)):
            base, exponent = part.children() if isinstance(part, Pow) else (part, ONE)
            powers.append(base ** working.abbreviated(sign * exponent / 2))
    return neat(working.scope(), times(*powers))


def _proper_or_not(calc: Calc, quantity: Named, kernel: Term, x: Sym) -> list[Relation]:
    working, scope = calc.working, calc.working.scope()
    support: Support = REAL if not scope.holds(x > 0) else UNIT if scope.holds(x < 1) else POSITIVE
    if dist := recognise(scope, kernel, x, support):
        calc.step(Density(dist, x), rules.KERNEL(dist, x), relation="∝").done()
        return [Relation("∝", quantity, Density(dist, x), (x,))]
    t = working.name("t", "u")
    outro = ""
    try:
        close(working.checker, support.total(substitute(kernel, {x: t}), t))
    except DoesNotExist:
        outro = "Its integral diverges, so this prior is improper."
    except CannotDerive:
        pass
    calc.done(outro)
    return []


def normal_approximation(working: Working, quantity: Named) -> Dist:
    """The Normal at the mode, whose precision is minus the curvature of the log density there."""
    law, mode = cast(Law, quantity.args[0]), cast(Stat, quantity.meaning.children()[0])
    modes.mode(working, mode, mode, shapes=False)
    working.shown(mode)
    dist, x = cast(Dist, working.closed(quantity)), law.of
    if isinstance(x, Sym) and (
        own := posterior.law(working, working.model.random[x.name], law.given)
    ):
        logged = logarithm(split(formula(working, own, x), x)[1])
        precision = substitute(slopes(working, -slopes(working, logged, x), x), {x: mode})
        calc = working.calc(precision, "The precision is minus the curvature at the mode:")
        calc.step(working.abbreviated(1 / dist.args[1]), rules.SUBSTITUTE_AND_SIMPLIFY).done()
    working.calc(quantity, working.so()).step(dist, rules.UNEXPLAINED).done()
    return dist
