"""From SymPy to terms."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy

from symbayes.bridge import matrices
from symbayes.bridge.outward import FUNCTIONS, GAMMAS, RELATIONS
from symbayes.errors import ModelError, TooLarge
from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.quantities import Chance, Law, Stat
from symbayes.model.terms import Term
from symbayes.printing.names import parse

_LARGEST_EXPONENT = 10_000
_CALLS = {function: name for name, function in (FUNCTIONS | GAMMAS).items()}
_OPS = {theirs: ours for ours, theirs in RELATIONS.items()}
_CONSTANTS = {sympy.pi: t.PI, sympy.E: t.E, sympy.oo: t.INF, -sympy.oo: t.NEG_INF}

# By the name of the class, since importing sympy.stats is slow.
_STATISTICS = {"Expectation": "mean", "Variance": "var", "Covariance": "cov"}
_DISTRIBUTIONS: dict[str, Callable[..., Term]] = {
    "BetaDistribution": families.BETA,
    "GammaDistribution": families.GAMMA_SCALE,
    "ExponentialDistribution": families.EXPONENTIAL,
    "NormalDistribution": families.NORMAL_SD,
    "UniformDistribution": families.UNIFORM,
    "PoissonDistribution": families.POISSON,
    "GeometricDistribution": families.GEOMETRIC,
}


def convert(e: Any) -> Term:
    kind = type(e).__name__
    if matrices.is_matrix_expression(e):
        return matrices.imported(e, convert)
    if e in _CONSTANTS:
        return _CONSTANTS[e]
    if e.is_Rational:
        return t.term(Fraction(int(e.p), int(e.q)))
    if e.is_Float:
        decimal = Decimal(str(e))
        if abs(decimal.adjusted()) > _LARGEST_EXPONENT:
            raise TooLarge(f"{e} is beyond 1e±{_LARGEST_EXPONENT}")
        written = format(decimal, "f")
        return t.Num(Fraction(decimal), written.rstrip("0").rstrip(".") if "." in written else None)
    if isinstance(e, sympy.Dummy):
        return t.Sym(f"{e.name}_{e.dummy_index}")
    if isinstance(e, sympy.Symbol | sympy.IndexedBase) or kind == "RandomSymbol":
        return t.Sym(e.name if e.name.isascii() and e.name.isidentifier() else parse(e.name).plain)
    if isinstance(e, sympy.Idx):
        return convert(e.label)
    if isinstance(e, sympy.Indexed) and e.rank == 1:
        return convert(e.base)[convert(e.indices[0])]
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
    if isinstance(e, sympy.Sum | sympy.Product | sympy.Integral):
        return _binder(e)
    if isinstance(e, sympy.Derivative):
        body = convert(e.expr)
        for variable, order in e.variable_count:
            body = t.Deriv(body, convert(variable), int(order))
        return body
    if isinstance(e, sympy.Limit) and (e.args[2].is_infinite or str(e.args[3]) == "+-"):
        return t.Limit(convert(e.args[0]), _symbol(e.args[1]), convert(e.args[2]))
    if kind in _STATISTICS and len(e.args) == 1 + (kind == "Covariance"):
        return Stat(_STATISTICS[kind], tuple(map(convert, e.args)))
    if kind == "Probability" and len(e.args) == 1:
        event = [convert(part) for part in sympy.ordered(sympy.And.make_args(e.args[0]))]
        bounds = [b for b in event if isinstance(b, t.Relation) and b.op not in "=≠"]
        if bounds == event:
            return Chance(tuple(bounds))
    return _function(e)


def _symbol(e: Any) -> t.Sym:
    symbol = convert(e)
    if not isinstance(symbol, t.Sym):
        raise ModelError(f"{e} is not a symbol")
    return symbol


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
        body = node(body, _symbol(limits[0]), convert(limits[1]), convert(limits[2]))
    return body


def _function(e: Any) -> Term:
    if isinstance(e, sympy.hyper) and len(e.ap) == len(e.bq) == 1:
        return f.hyp1f1(*map(convert, (e.ap[0], e.bq[0], e.argument)))
    if isinstance(e, sympy.betainc | sympy.betainc_regularized):
        a, b, low, high = map(convert, e.args)
        upto = f.incomplete_beta if isinstance(e, sympy.betainc) else f.regularised_beta
        return upto(high, a, b) if low == t.ZERO else upto(high, a, b) - upto(low, a, b)
    if isinstance(e, sympy.loggamma):
        return f.log(f.gamma(convert(e.args[0])))
    if isinstance(e, sympy.polygamma) and e.args[0] == 0:
        return f.digamma(convert(e.args[1]))
    if isinstance(e, sympy.harmonic) and len(e.args) == 1:
        return f.digamma(convert(e.args[0] + 1)) - f.digamma(1)
    if e is sympy.EulerGamma:
        return -f.digamma(1)
    if isinstance(e, sympy.logic.boolalg.BooleanAtom):
        raise ModelError(f"SymPy has already reduced this to {e}; pass evaluate=False, or use text")
    if (name := _CALLS.get(type(e))) and len(e.args) == f.ARITY[name]:
        return t.Call(name, tuple(map(convert, e.args)))
    raise ModelError(f"symbayes does not know SymPy's {type(e).__name__}, in {str(e)[:80]}")


def statements(e: Any) -> tuple[Term, ...]:
    found: list[Term] = []
    variables = [a for a in sympy.preorder_traversal(e) if type(a).__name__ == "RandomSymbol"]
    for variable in variables:
        distribution = getattr(variable.pspace, "distribution", None)
        family = _DISTRIBUTIONS.get(type(distribution).__name__)
        if distribution is None or family is None:
            raise ModelError(
                f"state the distribution of {variable} as text, as in 'X ~ Beta(a, b)'"
            )
        found += statements(sympy.Tuple(*distribution.args))
        found.append(
            t.Relation("~", Law(convert(variable)), family(*map(convert, distribution.args)))
        )
    for symbol in sympy.ordered(s for s in e.free_symbols if isinstance(s, sympy.Symbol)):
        x = convert(symbol)
        signs = (
            (symbol.is_positive, x > 0),
            (symbol.is_negative, x < 0),
            (symbol.is_nonnegative, x >= 0),
            (symbol.is_nonpositive, x <= 0),
        )
        found += [t.Whole(x)] * bool(symbol.is_integer)
        found += [sign for holds, sign in signs if holds][:1]
    return tuple(dict.fromkeys(found))
