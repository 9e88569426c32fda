"""A point at which a relation fails, written for a reader."""

from fractions import Fraction
from typing import Any

from mpmath import libmp, mp

from symbayes.model.terms import Num, Relation
from symbayes.numeric import Comparison, Exact, Point
from symbayes.printing import text
from symbayes.verification.evaluation import decimal
from symbayes.verification.verdicts.verdict import Counterexample, Failure

_SHOWN, _MOST_ENTRIES = 6, 12


def counterexample(failure: Failure, relation: Relation) -> Counterexample:
    found, point = failure.found, dict(failure.point)
    typed = any(isinstance(part, Num) and part.text for part in relation.walk())
    typed = typed and found.digits <= 20
    left, right = _sides(found, failure.digits * (not typed))
    moved = {symbol: x for symbol, x in found.other.items() if point.get(symbol) != x}
    finding, shared = "", point
    if relation.op == "∝" and found.left != 0 and found.right != 0:
        shared = {symbol: x for symbol, x in point.items() if symbol not in moved}
        first = where({symbol: point[symbol] for symbol in moved if symbol in point})
        finding = f"the ratio of the sides is {left} at {first}, but {right} at {where(moved)}"
    elif moved:
        shared = point = point | moved
    elif found.at is not None:
        finding = (
            f"the densities at {_exactly(found.at)} are {left} on the left, {right} on the right"
        )
    named: dict[str, Any] = {symbol.name: x for symbol, x in point.items()}
    return Counterexample(named, where(shared), left, right, finding)


def where(point: Point) -> str:
    return ", ".join(f"{text(symbol)} = {_exactly(x)}" for symbol, x in point.items())


def _exactly(x: Exact) -> str:
    if not isinstance(x, tuple):
        return str(x)
    return f"({', '.join([*map(_exactly, x[:_MOST_ENTRIES]), *'…' * (len(x) > _MOST_ENTRIES)])})"


def _sides(found: Comparison, digits: int) -> tuple[str, str]:
    """Both values, with as many digits as it takes to tell them apart."""
    left, right = found.left, found.right
    if 20 < found.digits < digits and not isinstance(left, tuple) and not isinstance(right, tuple):
        gap = libmp.mpf_sub(right._mpf_, left._mpf_, 64)
        sign, size = "-" if gap[0] else "+", decimal(mp.make_mpf(libmp.mpf_abs(gap)), 3)
        if _fraction(right._mpf_, digits) is not None:
            base = number(right, digits)
            return f"{base} {'+' if gap[0] else '-'} {size}", base
        return number(left, digits), f"{number(left, digits)} {sign} {size}"
    shown = max(_SHOWN, found.digits + 3) if found.digits <= 20 else _SHOWN
    return number(left, digits, shown), number(right, digits, shown)


def number(x: Any, digits: int, shown: int = _SHOWN) -> str:
    """A simple fraction, if all the digits that are known agree with one, or else a decimal."""
    if isinstance(x, tuple):
        return f"({', '.join(number(entry, digits, shown) for entry in x)})"
    if x._mpf_ in (libmp.finf, libmp.fninf):
        return "∞" if x > 0 else "-∞"
    fraction = _fraction(x._mpf_, digits)
    return decimal(x, shown) if fraction is None else str(fraction)


def magnitude(x: Any) -> int:
    """The exponent of an mpf in base 2, or 0 for anything else."""
    return int(x._mpf_[2] + x._mpf_[3]) if hasattr(x, "_mpf_") and x._mpf_[1] else 0


def _fraction(raw: Any, digits: int) -> Fraction | None:
    if abs(raw[2] + raw[3]) > 40 or digits < 25:
        return None
    x = Fraction(*map(int, libmp.to_rational(raw)))
    near = x.limit_denominator(10**6)
    return near if abs(near - x) <= abs(x) / 10 ** (digits - 2) else None
