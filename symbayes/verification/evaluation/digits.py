"""How many digits may be asked for, and how they are written."""

from typing import Any

from mpmath.libmp import finf, fninf, to_str

from symbayes.errors import ModelError, TooLarge
from symbayes.numeric import MOST_DIGITS


def check_digits(digits: int) -> None:
    if isinstance(digits, bool) or not isinstance(digits, int) or digits < 1:
        raise ModelError(f"the number of digits is a whole number from 1 to {MOST_DIGITS}")
    if digits > MOST_DIGITS:
        raise TooLarge(f"at most {MOST_DIGITS} digits can be asked for, not {digits}")


def decimal(value: Any, digits: int) -> str:
    """An mpf, or a tuple of them, rounded to this many significant digits, less trailing zeros."""
    if isinstance(value, tuple):
        return f"({', '.join(decimal(entry, digits) for entry in value)})"
    if value._mpf_ in (finf, fninf):
        return "inf" if value > 0 else "-inf"
    written: str = to_str(value._mpf_, digits, min_fixed=-6, max_fixed=min(digits, 21))
    mantissa, _, exponent = written.partition("e")
    return mantissa.removesuffix(".0") + (exponent and "e" + exponent.removeprefix("+"))
