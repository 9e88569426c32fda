"""Rough values in floating point, to tell which known formula an author has written."""

import math
from collections.abc import Callable, Mapping
from zlib import crc32

from symbayes.model import terms as t

Values = Mapping[t.Term, float]


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


_FUNCTIONS: dict[str, Callable[..., float]] = {
    "exp": math.exp,
    "log": math.log,
    "sqrt": math.sqrt,
    "abs": abs,
    "gamma": math.gamma,
    "factorial": lambda n: math.gamma(n + 1),
    "rising": lambda x, n: math.gamma(x + n) / math.gamma(x),
    "beta": lambda a, b: math.exp(_log_beta(a, b)),
    "binomial": lambda n, k: math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1),
}


def value(term: t.Term, at: Values, trial: int = 0) -> float:
    """The value, or NaN. A symbol with no value gets one in (0.1, 0.9) that the trial decides."""

    def of(part: t.Term) -> float:
        match part:
            case t.Sym() | t.Idx():
                if part in at:
                    return at[part]
                name = part.name if isinstance(part, t.Sym) else repr(part)
                return 0.1 + 0.8 * (crc32(f"{name}{trial}".encode()) ** 2 % 99991) / 99991
            case t.Num(number):
                return float(number)
            case t.Const(name):
                return {"pi": math.pi, "e": math.e}[name]
            case t.Add(terms):
                return math.fsum(map(of, terms))
            case t.Mul(factors):
                return math.prod(map(of, factors))
            case t.Neg(arg):
                return -of(arg)
            case t.Div(top, bottom):
                return of(top) / of(bottom)
            case t.Pow(base, exponent):
                return math.pow(of(base), of(exponent))
            case t.Call(name, args):
                return _FUNCTIONS[name](*map(of, args))
        return math.nan

    try:
        return of(term)
    except (ArithmeticError, ValueError, KeyError):
        return math.nan


def close(one: float, other: float) -> bool:
    return math.isfinite(one) and one != 0 and math.isclose(one, other, rel_tol=1e-11)


def agree(one: t.Term, other: t.Term) -> bool:
    return all(close(value(one, {}, trial), value(other, {}, trial)) for trial in range(3))
