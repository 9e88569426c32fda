"""A panel of bars, for distributions of counts."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from symbayes.figures.panels import Bars, Masses
from symbayes.figures.subjects import Subject
from symbayes.model.terms import Term, term

_SHOWN_WHOLE = 40
"""A support with up to this many values is shown whole."""
_MOST_VALUES = 160
"""A wider range is sampled, since its bars would merge."""
_DEPTH = 6
"""A bar that is lower than the highest by this, in log height, cannot be seen."""
_TAIL = Fraction(1, 1000)


def bars(subjects: Sequence[Subject], variable: Term) -> Bars:
    starts, ends = zip(*map(_range, subjects), strict=True)
    low, high = min(starts), max(ends)
    values = (*range(low, high, (high - low) // _MOST_VALUES + 1), high)
    return Bars(variable, values, tuple(_masses(subject, values) for subject in subjects))


def _range(subject: Subject) -> tuple[int, int]:
    low, high = subject.profile.low, subject.profile.high
    if high - low <= _SHOWN_WHOLE:
        return int(low), int(high)
    start, end = _visible(subject) or (
        int(subject.statistic("quantile", term(q))) for q in (_TAIL, 1 - _TAIL)
    )
    margin = max(2, (end - start) // 4)
    return (
        int(low) if start - low <= margin else start - 1,
        int(high) if high - end <= margin else end + 1,
    )


def _visible(subject: Subject) -> tuple[int, int] | None:
    """The values whose bars can be seen, found by closing in on the highest.

    That is far quicker than quantiles, and is believed if those bars hold nearly all the mass.
    """
    profile = subject.profile
    if not math.isfinite(profile.low):
        return None
    log, start, end = cache(profile.log_height), int(profile.low), int(min(profile.high, 2**62))
    if not math.isfinite(profile.high):
        reach = [start + 2**k for k in range(3, 62)]
        end = next((x for x in reach if log(x) < min(log(x - 1), -12)), end)
    while True:
        stride = (end - start) // _SHOWN_WHOLE + 1
        values = range(start, end + 1, stride)
        level = max(map(log, values)) - _DEPTH
        seen = [x for x in values if log(x) >= level]
        width = end - start
        start, end = max(start, seen[0] - stride + 1), min(end, seen[-1] + stride - 1)
        if stride == 1 or end - start > width / 2:
            mass = stride * sum(math.exp(log(x)) for x in seen)
            return (start, end) if mass > 0.99 else None


def _masses(subject: Subject, values: Sequence[int]) -> Masses:
    profile = subject.profile
    heights = [
        math.exp(profile.log_height(x)) if profile.low <= x <= profile.high else 0.0 for x in values
    ]
    return Masses(subject.label, tuple(heights))
