"""A step between plain numbers that differ: whether that is only loose writing, and its repair."""

import re

from symbayes.lint.algebra.arrays import Matrix
from symbayes.lint.algebra.atoms import decimals
from symbayes.lint.algebra.comparing import Comparison
from symbayes.lint.context import wording
from symbayes.lint.rules.links import Link
from symbayes.model import terms as t

_SLACK, _APPROXIMATE_SLACK = 0.02, 0.1
_NEAR_UNIT = 24
_UNITS = (7, 12, 24, 60, 365, 3600, 1e3, 1e5, 1e6, 1e9)
_OF_ANGLES = ("sin", "cos", "tan", "asin", "atan")


def is_loose(link: Link, comparison: Comparison) -> bool:
    """Whether the numbers are close, or differ by a percentage or by the unit after them.

    A running total, as in 2 + 3 = 5 · 2 = 10, is loose too, and so is an angle in degrees.
    """
    left, right = comparison.witness()[1]
    if isinstance(left, Matrix) or isinstance(right, Matrix):
        return False
    sides = comparison.step.left, comparison.step.right
    parts = [part for side in sides for part in side.walk()]
    first = next((part for part in sides[1].walk() if isinstance(part, t.Num)), None)
    if first is not None and first is not sides[1] and abs(first.value - left) < 1e-9:
        return True
    if t.Pow(t.ZERO, t.ZERO) in parts or any(getattr(x, "name", "") in _OF_ANGLES for x in parts):
        return True
    ratio = left / right if right else 0
    # A lost sign is no slip in a rounded figure, which is often given as a distance.
    ratio = abs(ratio) if any(map(decimals, sides)) else ratio
    slack = _APPROXIMATE_SLACK if link.sign == "≈" else _SLACK
    factors = (1, 100, *(_UNITS if _has_unit(link) else ()))
    return any(abs(ratio * x**power - 1) < slack for x in factors for power in (1, -1))


def _has_unit(link: Link) -> bool:
    """Whether a unit follows the step, in its formula or in the words after it."""
    passage = link.site.passage
    rest = link.site.chain.formula[link.right.node.span.end :][:_NEAR_UNIT]
    after = passage.after.lstrip()
    return bool(wording.UNIT.search(rest) or wording.UNIT.match(after))


def rounded_like(comparison: Comparison, typed: str) -> str | None:
    """The left side's value to as many places as a numeral has, if that is what was typed."""
    numeral, value = re.fullmatch(r"-?\d+(?:\.(\d+))?", typed), comparison.witness()[1][0]
    if not numeral or isinstance(value, Matrix):
        return None
    text = f"{value:.{len(numeral[1] or '')}f}"
    text = text if abs(float(text) - value) <= _SLACK * abs(value) else f"{value:.3g}"
    return None if "e" in text else text
