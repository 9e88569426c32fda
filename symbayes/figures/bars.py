"""A panel of bars, for distributions of counts."""

import math
from collections.abc import Sequence
from fractions import Fraction

from symbayes.figures.panels import Bars, Masses
from symbayes.figures.subjects import Subject
from symbayes.model.terms import Term, term

_SHOWN_WHOLE = 40
"""A support with up to this many values is shown whole."""
_MOST_VALUES = 160
"""A wider range is sampled, since its bars would merge."""
_TAIL = Fraction(1, 1000)


def bars(subjects: Sequence[Subject], variable: Term) -> Bars:
    starts, ends = zip(*map(_range, subjects), strict=True)
    low, high = min(starts), max(ends)
    values = tuple(range(low, high + 1, (high - low) // _MOST_VALUES + 1))
    return Bars(variable, values, tuple(_masses(subject, values) for subject in subjects))


def _range(subject: Subject) -> tuple[int, int]:
    low, high = subject.profile.low, subject.profile.high
    if high - low <= _SHOWN_WHOLE:
        return int(low), int(high)
    start, end = (int(subject.statistic("quantile", term(q))) for q in (_TAIL, 1 - _TAIL))
    margin = max(2, (end - start) // 4)
    return (
        int(low) if start - low <= margin else start - 1,
        int(high) if high - end <= margin else end + 1,
    )


def _masses(subject: Subject, values: Sequence[int]) -> Masses:
    profile = subject.profile
    heights = [
        math.exp(profile.log_height(x)) if profile.low <= x <= profile.high else 0.0 for x in values
    ]
    return Masses(subject.label, tuple(heights))
