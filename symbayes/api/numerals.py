"""Which exact numbers are fit for a page, and the decimals that go with them."""

from fractions import Fraction
from typing import Any

from symbayes import numeric
from symbayes.api.values import is_short
from symbayes.errors import CannotEvaluate, DoesNotExist
from symbayes.kernel.argument import Step
from symbayes.model import terms as t
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.terms import Term
from symbayes.printing import text
from symbayes.verification.evaluation import decimal

DIGITS = 6
_LONGEST_INTEGER, _LONGEST_IN_A_FRACTION = 30, 12


def decimal_step(value: Term, last_shown: Term) -> list[Step]:
    if value.free or text(shown := rounded(value)) == text(last_shown):
        return []
    same = _numbers(shown) is not None and _numbers(shown) == _numbers(value)
    return [Step("=" if same else "≈", shown, ())]


def rounded(value: Term) -> Term:
    if isinstance(value, Dist | t.Vec):
        return value.map(rounded) if is_short(value) else value
    if t.whole_value(value) is not None and is_readable(value):
        return value
    try:
        return numeral(numeric.value(value, Model(), {}, DIGITS + 10))
    except DoesNotExist as error:
        raise DoesNotExist(f"{text(value)} has no value: {error}") from None
    except CannotEvaluate:
        return value


def numeral(number: Any) -> Term:
    """An mpmath number as a decimal for the page."""
    typed = decimal(number, DIGITS)
    mantissa, _, exponent = typed.partition("e")
    if abs(int(exponent or 0)) > 1000:
        return t.Num(Fraction(mantissa), mantissa) * t.term(10) ** int(exponent)
    return t.Num(Fraction(typed), typed)


def _numbers(value: Term) -> numeric.Exact | None:
    return numeric.exact(t.Vec(value.args) if isinstance(value, Dist) else value)


def _is_long(value: Fraction) -> bool:
    most = _LONGEST_INTEGER if value.denominator == 1 else _LONGEST_IN_A_FRACTION
    return bool(max(abs(value.numerator), value.denominator) >= 10**most)


def is_readable(line: Term) -> bool:
    """Whether a line has no vector under an index and no numeral too long for a page."""
    return not any(
        (isinstance(part, t.Idx) and isinstance(part.base, t.Vec))
        or (isinstance(part, t.Num) and part.text is None and _is_long(part.value))
        for part in line.walk()
    )
