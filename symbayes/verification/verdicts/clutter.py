"""What an author would have tidied away: terms that vanish, and factors that cancel.

An edit that adds any is not the slip that was made, even if the formula then holds.
"""

from collections.abc import Iterator
from itertools import combinations

from symbayes.model.terms import ONE, ZERO, Add, Call, Div, Mul, Neg, Num, Pow, Term


def clutter(formula: Term) -> int:
    """The number of such places, as in x − x, 1 − 1, x⁰, 1 · x and (a + b) · a/(a + b)."""
    if isinstance(formula, Mul | Div):
        factors = list(_factors(formula, 1))
        return _cancelling(factors) + sum(clutter(factor) for factor, _ in factors)
    return _vanishing(formula) + sum(map(clutter, formula.children()))


def _vanishing(part: Term) -> int:
    match part:
        case Add(terms):
            opposite = sum(Neg(a) == b or a == Neg(b) for a, b in combinations(terms, 2))
            return opposite + terms.count(ZERO) + terms.count(Neg(ZERO))
        case Pow(base, exponent):
            return base == ONE or exponent in (ZERO, ONE)
        case Call("log" | "gamma" | "sqrt" | "factorial", (arg,)):
            return arg == ONE
    return isinstance(part, Neg) and isinstance(part.arg, Neg)


def _factors(part: Term, side: int) -> Iterator[tuple[Term, int]]:
    """Each factor of a product of fractions, with 1 if it is above the line and −1 if below."""
    if isinstance(part, Div):
        yield from _factors(part.top, side) if part.top != ONE else ()
        yield from _factors(part.bottom, -side)
    elif isinstance(part, Mul):
        for factor in part.factors:
            yield from _factors(factor, side)
    else:
        yield part, side


def _cancelling(factors: list[tuple[Term, int]]) -> int:
    def base(factor: Term) -> Term:
        is_whole_power = isinstance(factor, Pow) and isinstance(factor.exponent, Num)
        return factor.children()[0] if is_whole_power else factor

    pairs = combinations(factors, 2)
    opposite = sum(base(a) == base(b) and up != down for (a, up), (b, down) in pairs)
    return opposite + sum(factor in (ZERO, ONE) for factor, _ in factors)
