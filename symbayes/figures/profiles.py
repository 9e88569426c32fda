"""The model's own densities as functions of floats, compiled once by the numeric side.

Heights are logarithms, so that the tails of a very sharp peak still say which way the peak lies.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from symbayes import numeric
from symbayes.budget import tick
from symbayes.errors import ModelError
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.quantities import Law
from symbayes.model.terms import Term
from symbayes.numeric.arithmetic.balls import Number, Q, as_arb, finite, sign
from symbayes.numeric.arithmetic.work import Work, working
from symbayes.numeric.formulas.forms import Form, Value, Var, flat, variables
from symbayes.numeric.formulas.operations import at, bounds
from symbayes.numeric.interpreter import Valuation
from symbayes.numeric.probability.joint import Joint, conditions
from symbayes.numeric.probability.marginals import marginal
from symbayes.numeric.probability.statistics import density
from symbayes.printing import text

_BITS = 24


@dataclass(frozen=True)
class Profile:
    """`log_height` takes `size` numbers between `low` and `high`, which may have to be `whole`.

    Several numbers sum to `total`, if that is set.
    """

    log_height: Callable[..., float]
    low: float
    high: float
    whole: bool = False
    size: int = 1
    total: float | None = None


def of_law(law: Dist | Law, model: Model) -> Profile:
    """The density or mass function of a distribution."""

    def compile_(scope: Valuation, resolved: Term) -> tuple[Value, Value, Number | None]:
        found = marginal(resolved, (), scope)
        if type(found.image) in (Var, tuple) or not isinstance(resolved, Law):
            return found.density, found.image, found.regions[0].mass
        x = Var(*bounds(found.image), found.var.whole)
        return density(scope, [(resolved.of, x)], conditions(resolved.given, scope)), x, None

    return _profile(law, model, compile_)


def of_factor(posterior: Law, model: Model, *, prior: bool) -> Profile:
    """The prior, which may be improper, or else the likelihood, as a function of the parameter."""

    def compile_(scope: Valuation, resolved: Term) -> tuple[Value, Value, None]:
        assert isinstance(resolved, Law)
        x = Var(*bounds(Joint(scope, [resolved.of], []).read(resolved.of)))
        asked, seen = [(resolved.of, x)], conditions(resolved.given, scope)
        scope = replace(scope, unscaled=True)
        return density(scope, *((asked, []) if prior else (seen, asked))), x, None

    return _profile(posterior, model, compile_)


def _profile(
    law: Term,
    model: Model,
    compile_: Callable[[Valuation, Term], tuple[Value, Value, Number | None]],
) -> Profile:
    resolved = model.resolve(law)
    if missing := [text(symbol) for symbol in numeric.dependencies(resolved, model)]:
        raise ModelError(
            f"a figure needs numbers, and no value is given for {', '.join(missing)}; "
            f"give one, as in '{missing[0]} = 2'"
        )
    site = numeric.Site(model, {})

    def run(work: Work) -> Profile:
        form, shape, total = compile_(site.scope, resolved)
        entries: list[Form] = flat(shape)

        # A place may be within 10⁻³⁰ of an end of the support.
        finer = replace(work, prec=work.prec + 112)

        def log_height(*x: float) -> float:
            tick()
            with working(finer):
                known = {entry: Q(value) for entry, value in zip(entries, x, strict=True)}
                return _log(at(form, known) if variables(form) else form)

        low, high = map(float, bounds(entries[0]))
        whole = all(var.whole for var in variables(shape))
        return Profile(log_height, low, high, whole, len(entries), total and float(total))

    return site.attempt(run, _BITS)


def _log(x: Number) -> float:
    if not finite(x):
        return math.inf
    return float(as_arb(x).log()) if sign(x) > 0 else -math.inf
