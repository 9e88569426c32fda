"""From SymPy to terms."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy

from symbayes.bridge.assumptions import is_random
from symbayes.bridge.matrices import imported, is_matrix_expression
from symbayes.bridge.names import RELATIONS, function_call, symbol_name
from symbayes.errors import ModelError, TooLarge
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Family
from symbayes.model.quantities import At, Chance, Stat
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import Term

_LARGEST_EXPONENT = 10_000
_OPS = {theirs: ours for ours, theirs in RELATIONS.items()}
_CONSTANTS = {
    sympy.pi: t.PI, sympy.E: t.E, sympy.oo: t.INF, -sympy.oo: t.NEG_INF,
    sympy.EulerGamma: -f.digamma(1),
}  # fmt: skip

# By the name of the class, since importing sympy.stats is slow.
_STATISTICS = {"Expectation": "mean", "Variance": "var", "Covariance": "cov"}


def convert(e: Any) -> Term:
    """The term for a SymPy expression. Each symbol keeps the one that it came from."""
    if is_matrix_expression(e):
        return imported(e, convert)
    for kind in (_leaf, _arithmetic, _operator, _quantity):
        if (found := kind(e)) is not None:
            return found
    return _function(e)


def as_symbol(e: Any) -> t.Sym:
    symbol = None if isinstance(e, str) else t.term(e)
    if not isinstance(symbol, t.Sym):
        raise ModelError(f"{e!r} is not a symbol")
    return symbol


def conjuncts(statements: Iterable[Any]) -> tuple[Term, ...]:
    """Each statement as a term, with `And` taken apart.

    SymPy turns a > 0 into True for a positive symbol, which then carries the condition itself.
    """
    found: list[Term] = []
    for statement in statements:
        if isinstance(statement, sympy.And):
            found += conjuncts(sympy.ordered(statement.args))
        elif statement is False or statement is sympy.false:
            raise ModelError("SymPy has reduced a condition to False, so it contradicts a symbol")
        elif statement is not True and statement is not sympy.true:
            found.append(t.term(statement))
    return tuple(found)


def _leaf(e: Any) -> Term | None:
    if e in _CONSTANTS:
        return _CONSTANTS[e]
    if isinstance(e, sympy.Rational):
        return t.term(Fraction(int(e.p), int(e.q)))
    if isinstance(e, sympy.Float):
        decimal = Decimal(str(e))
        if abs(decimal.adjusted()) > _LARGEST_EXPONENT:
            raise TooLarge(f"{e} is beyond 1e±{_LARGEST_EXPONENT}")
        written = format(decimal, "f")
        return t.Num(Fraction(decimal), written.rstrip("0").rstrip(".") if "." in written else None)
    if isinstance(e, sympy.Symbol | sympy.IndexedBase) or is_random(e):
        return t.Sym(symbol_name(e), origin=e)
    if isinstance(e, sympy.Idx):
        return convert(e.label)
    if isinstance(e, sympy.Indexed):
        first = 1 if is_random(e.base) else 0  # sympy.stats counts entries from 0.
        return convert(e.base)[tuple([convert(index + first) for index in e.indices])]
    return None


def _arithmetic(e: Any) -> Term | None:
    if e.is_Add:
        parts = sorted(e.as_ordered_terms(), key=lambda part: part.could_extract_minus_sign())
        return t.add(*map(convert, parts))
    if e.is_Mul or e.is_Pow:
        return _product(e)
    if e.is_Relational:
        return t.Relation(_OPS[e.rel_op], convert(e.lhs), convert(e.rhs))
    if isinstance(e, sympy.Contains) and e.args[1] == sympy.S.Integers:
        return t.Whole(convert(e.args[0]))
    if isinstance(e, sympy.Tuple):
        return t.Vec(tuple(map(convert, e)))
    return _piecewise(e) if isinstance(e, sympy.Piecewise) else None


def _operator(e: Any) -> Term | None:
    if isinstance(e, sympy.Sum | sympy.Product | sympy.Integral):
        return _binder(e)
    if isinstance(e, sympy.SeqFormula) and e.start == 1:
        return t.Seq(convert(e.formula), as_symbol(e.variables[0]), convert(e.stop))
    if isinstance(e, sympy.Derivative):
        body = convert(e.expr)
        for variable, order in e.variable_count:
            if not order.is_Integer:
                raise ModelError(f"the order of a derivative must be a number, not {order}")
            body = t.Deriv(body, convert(variable), int(order))
        return body
    return _limit(e) if isinstance(e, sympy.Limit) else None


def _limit(e: Any) -> Term:
    """A one-sided limit, which is SymPy's default, is taken along x = a ± 1/u as u → ∞."""
    body, x, to = convert(e.args[0]), as_symbol(e.args[1]), convert(e.args[2])
    if e.args[2].is_infinite or str(e.args[3]) == "+-":
        return t.Limit(body, x, to)
    u = fresh(body.free | to.free, "u", "v", "w")
    step = 1 / u if str(e.args[3]) == "+" else -(1 / u)
    return t.Limit(substitute(body, {x: step if to == t.ZERO else to + step}), u, t.INF)


def _piecewise(e: Any) -> Term:
    """Each value times the indicator that its case is the first to hold."""
    if e.args[-1].cond is not sympy.true:
        raise ModelError("a Piecewise needs a last case for everything else, such as (0, True)")
    parts: list[Term] = []
    earlier: list[Term] = []
    for value, condition in e.args:
        chosen = [*earlier, *([] if condition is sympy.true else [_indicator(condition)])]
        if value != 0:
            parts.append(t.mul(*([] if value == 1 else [convert(value)]), *chosen))
        if condition is not sympy.true:
            earlier.append(_indicator(~condition))
    return t.add(*parts)


def _indicator(condition: Any) -> Term:
    if isinstance(condition, sympy.And | sympy.Or):
        parts = list(sympy.ordered(condition.args))
        if isinstance(condition, sympy.And):
            return t.mul(*map(_indicator, parts))
        return 1 - t.mul(*[_indicator(~part) for part in parts])
    if isinstance(condition, sympy.Not):
        return 1 - _indicator(condition.args[0])
    if not condition.is_Relational:
        raise ModelError(f"a case is chosen by equalities and inequalities, not by {condition}")
    return f.indicator(convert(condition))


def _quantity(e: Any) -> Term | None:
    """`Expectation`, `Variance`, `Covariance` or `Probability`, given any equalities."""
    kind = type(e).__name__
    if kind not in (*_STATISTICS, "Probability"):
        return None
    count = 2 if kind == "Covariance" else 1
    given = tuple(map(_observation, conjuncts(e.args[count:])))
    if kind in _STATISTICS:
        return Stat(_STATISTICS[kind], tuple(map(convert, e.args[:count])), given)
    event: list[t.Relation] = []
    for part in conjuncts(e.args[:1]):
        if not isinstance(part, t.Relation) or part.op == "≠":
            raise ModelError(f"an event is made of equalities and inequalities, unlike {part}")
        event += [part.left >= part.right, part.left <= part.right] if part.op == "=" else [part]
    return Chance(tuple(event), given)


def _observation(statement: Term) -> At:
    if not isinstance(statement, t.Relation) or statement.op != "=":
        raise ModelError(f"from SymPy, only equalities can be conditioned on, unlike {statement}")
    sides = [statement.left, statement.right]
    sides.sort(key=lambda side: not any(is_random(symbol.origin) for symbol in side.free))
    return At(*sides)


def _product(e: Any) -> Term:
    """A product or a power, with its negative powers below a bar."""
    if e.is_Mul and e.args[0].is_Number and e.args[0].is_negative:
        return t.Neg(_over([-e.args[0], *e.args[1:]]))
    return _over(e.as_ordered_factors() if e.is_Mul else [e])


def _over(factors: list[Any]) -> Term:
    top: list[Term] = []
    bottom: list[Term] = []
    for factor in factors:
        if factor.is_Rational:
            top += [t.term(int(factor.p))] * (factor.p != 1)
            bottom += [t.term(int(factor.q))] * (factor.q != 1)
        elif factor.is_Pow:
            below = factor.exp.is_Number and factor.exp.is_negative
            base, exponent = convert(factor.base), -factor.exp if below else factor.exp
            power = f.sqrt(base) if exponent == sympy.S.Half else base ** convert(exponent)
            (bottom if below else top).append(base if exponent == 1 else power)
        else:
            top.append(convert(factor))
    return t.mul(*top) / t.mul(*bottom) if bottom else t.mul(*top)


def _binder(e: Any) -> Term:
    body = convert(e.function)
    node = {sympy.Sum: t.Sum, sympy.Product: t.Prod, sympy.Integral: t.Integral}[type(e)]
    for limits in e.limits:
        if len(limits) != 3:
            raise ModelError(f"the integral over {limits[0]} needs both its limits")
        body = node(body, as_symbol(limits[0]), convert(limits[1]), convert(limits[2]))
    return body


def _function(e: Any) -> Term:
    if known := function_call(e):
        return known[0](*map(convert, known[1]))
    if isinstance(e, sympy.Min | sympy.Max):
        first, *others = e.args
        return (f.minimum if isinstance(e, sympy.Min) else f.maximum)(first, e.func(*others))
    if isinstance(e, sympy.betainc | sympy.betainc_regularized):
        a, b, low, high = e.args
        return convert(e.func(a, b, 0, high)) - convert(e.func(a, b, 0, low))
    if isinstance(e, sympy.harmonic) and len(e.args) == 1:
        return f.digamma(convert(e.args[0] + 1)) - f.digamma(1)
    if isinstance(e, sympy.logic.boolalg.BooleanAtom):
        raise ModelError(f"SymPy has already reduced this to {e}; pass evaluate=False, or use text")
    if isinstance(family := getattr(e, "family", None), Family):
        return family(*map(convert, e.args))
    raise ModelError(f"symbayes does not know SymPy's {type(e).__name__}, in {str(e)[:80]}")
