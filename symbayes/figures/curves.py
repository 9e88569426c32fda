"""Panels of curves: a family of densities, or a prior with its likelihood and posterior."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from statistics import median_low

from symbayes.errors import CannotEvaluate, DoesNotExist
from symbayes.figures import profiles
from symbayes.figures.outlines import Outline, Window, frame
from symbayes.figures.panels import Curve, Curves, Point, Role, Summary
from symbayes.figures.subjects import Subject
from symbayes.kernel.argument import Text
from symbayes.model.quantities import Law
from symbayes.model.terms import Term, Vec, term

_HEADROOM = 1.08
_FLAT = 2
_TOWERING = 8
"""A peak that is this many times as high as the typical one is cut off, and its height written."""
_PERCENTILES = Vec(tuple(term(Fraction(k, 20)) for k in range(1, 20)))


def family(subjects: Sequence[Subject], variable: Term) -> Curves:
    outlines = [_outline(subject) for subject in subjects]
    window = _frame([outline.window for outline in outlines], outlines)
    peaks = [outline.peak(window) for outline in outlines]
    typical = median_low(peaks)
    kept = [peak for peak in peaks if peak <= _TOWERING * typical]
    top = max(kept) * (_HEADROOM if len(kept) == len(peaks) else 1.6)
    curves = [_curve(s.label, o, window, top) for s, o in zip(subjects, outlines, strict=True)]
    return Curves(variable, tuple(curves), window, top)


def update(subject: Subject, mass: Fraction, *, hdi: bool) -> tuple[Curves, ...]:
    """One panel, and a close-up beside it if the posterior is too narrow to be seen there."""
    law, model = subject.law, subject.model
    assert isinstance(law, Law)
    posterior = _outline(subject)
    near = posterior.window
    try:
        prior, proper = _outline(replace(subject, law=Law(law.of))), True
    except DoesNotExist:
        prior, proper = Outline(profiles.of_factor(law, model, prior=True), near), False
    likelihood = Outline(profiles.of_factor(law, model, prior=False), near, normalised=False)
    summary = _summary(subject, posterior, mass, hdi)

    # A prior that is nearly flat where the posterior lives is not worth a wider axis.
    heights = [
        prior.height(x) for x in (near[0], sum(near) / 2, near[1], prior.summit(prior.window))
    ]
    wanted = [near, *([prior.window] if proper and max(heights) > _FLAT * min(heights) else [])]
    if _falls_away(likelihood):
        wanted.append(likelihood.window)
    else:
        likelihood.scale_to(_frame(wanted, [posterior]))
    whole = _frame(wanted, [posterior, prior])
    if not proper:
        prior.scale_to(whole)
    parts: tuple[tuple[Outline, Role, str], ...] = (
        (prior, "prior", "prior" if proper else "prior (improper, scaled)"),
        (likelihood, "likelihood", "likelihood (scaled)"),
        (posterior, "posterior", "posterior"),
    )

    def panel(window: Window, top: float, marked: bool) -> Curves:
        curves = [replace(_curve((name,), o, window, top), role=role) for o, role, name in parts]
        return Curves(law.of, tuple(curves), window, top, summary if marked else None)

    def top_of(window: Window) -> float:
        own = posterior.peak(window)
        peaks = [outline.peak(window) for outline in (prior, likelihood) if not outline.poles]
        return _HEADROOM * max([own, *(peak for peak in peaks if peak < _TOWERING * own)])

    if near[1] - near[0] > (whole[1] - whole[0]) / 12:
        return (panel(whole, top_of(whole), True),)
    close = _frame([near], [posterior])
    overview = min(top_of(whole), 2.5 * prior.peak(whole))
    return panel(whole, overview, False), panel(close, top_of(close), True)


def _outline(subject: Subject) -> Outline:
    outline = Outline(subject.profile)
    if outline.poles or abs(outline.area - 1) < 0.01:
        return outline
    # A spike on top of a broad density leaves no trace between the samples, except in the area.
    places = subject.statistic("quantile", _PERCENTILES)
    return Outline(subject.profile, map(float, places))


def _frame(windows: Sequence[Window], outlines: Sequence[Outline]) -> Window:
    supports = [outline.profile for outline in outlines]
    return frame(windows, min(p.low for p in supports), max(p.high for p in supports))


def _falls_away(likelihood: Outline) -> bool:
    """Whether it has a finite area. Otherwise its window is the furthest that was sampled."""
    return max(map(abs, likelihood.window)) < 1e19


def _curve(label: Text, outline: Outline, window: Window, top: float) -> Curve:
    peaks = [(end, math.inf) for end in outline.poles if window[0] <= end <= window[1]]
    if not peaks and (height := outline.peak(window)) > top:
        peaks.append((outline.summit(window), height))
    return Curve(label, outline.points(window, top), tuple(peaks))


def _summary(subject: Subject, outline: Outline, mass: Fraction, hdi: bool) -> Summary:
    def mark(name: str) -> Point | None:
        try:
            x = float(subject.statistic(name))
        except (DoesNotExist, CannotEvaluate):
            return None
        return x, outline.height(x)

    low, high = map(float, subject.statistic("hdi" if hdi else "interval", term(mass)))
    ends = ((low, outline.height(low)), (high, outline.height(high)))
    return Summary(mark("mean"), mark("mode"), ends, float(mass))
