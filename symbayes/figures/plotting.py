"""From what is asked for to the kind of figure that shows it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal

from symbayes import budget
from symbayes.errors import ModelError, SymbayesError, TooLarge, check_choice
from symbayes.figures import bars, curves, triangles
from symbayes.figures.figure import Figure
from symbayes.figures.panels import Panel
from symbayes.figures.profiles import Profile
from symbayes.figures.subjects import Subject, read_subjects
from symbayes.model.quantities import Law
from symbayes.model.terms import Sym, Term
from symbayes.printing import Notation

Kind = Literal["auto", "density", "update"]

SECONDS = 60
_MOST_BARS = 6


def plot(
    *distributions: Any,
    given: Sequence[Any] = (),
    vary: Mapping[str, Iterable[Any]] | None = None,
    labels: Sequence[str] = (),
    kind: Kind = "auto",
    mass: float | str | Fraction = 0.95,
    hdi: bool = False,
    title: str = "",
    notation: Notation | str | Mapping[str, str] | None = None,
) -> Figure:
    """Draw distributions such as "Beta(5, 3)" or "theta | y", or that of a worked derivation.

    Densities become curves, counts become bars, and three shares of a whole become a triangle.
    One continuous posterior comes with its prior, its likelihood, its mean and mode, and the
    credible interval that holds `mass`, unless `kind` is "density". That interval has equal tails,
    or the highest density if `hdi` is set.

    `vary` draws one distribution for each value of a parameter; several lists advance together.
    `labels` replace those of the legend.
    """
    check_choice("kind", kind, Kind)
    share = _share(mass)
    with budget.limit(SECONDS):
        subjects = read_subjects(distributions, given, vary or {})
        if labels:
            if isinstance(labels, str) or len(labels) != len(subjects):
                raise SymbayesError(f"give a list of {len(subjects)} labels, one for each curve")
            subjects = [replace(s, label=(name,)) for s, name in zip(subjects, labels, strict=True)]
        panels = _panels(subjects, kind, share, hdi)
    return Figure(panels, title, None if notation is None else Notation.of(notation))


def _share(mass: float | str | Fraction) -> Fraction:
    try:
        share = Fraction(str(mass))
    except (ValueError, ZeroDivisionError):
        share = Fraction(0)
    if not 0 < share < 1:
        raise ModelError(f"the mass of an interval is between 0 and 1, such as 0.95, not {mass}")
    return share


def _panels(subjects: list[Subject], kind: Kind, mass: Fraction, hdi: bool) -> tuple[Panel, ...]:
    first, profile = subjects[0], subjects[0].profile
    if len({(s.profile.whole, s.profile.size) for s in subjects}) > 1:
        raise ModelError("densities, counts and vectors cannot share a figure; draw them apart")
    laws = [subject.law for subject in subjects if isinstance(subject.law, Law)]
    continuous = profile.size == 1 and not profile.whole
    posterior = continuous and len(subjects) == len(laws) == 1 and bool(laws[0].given)
    if kind == "update" and not (posterior and isinstance(laws[0].of, Sym)):
        raise ModelError("an update shows one posterior of a continuous parameter, as in 'θ | y'")
    if kind == "update" or (kind == "auto" and posterior and first.is_parameter):
        return curves.update(first, mass, hdi=hdi)
    variable = _variable(laws, profile)
    if continuous:
        return (curves.family(subjects, variable),)
    return _bars_or_triangles(subjects, variable)


def _variable(laws: list[Law], profile: Profile) -> Term:
    """What the axis is called: by the one variable that is drawn, or else θ for shares and x."""
    named = {law.of for law in laws}
    is_share = profile.size > 1 or (not profile.whole and (profile.low, profile.high) == (0, 1))
    return named.pop() if len(named) == 1 else Sym("theta" if is_share else "x")


def _bars_or_triangles(subjects: list[Subject], variable: Term) -> tuple[Panel, ...]:
    profile = subjects[0].profile
    if profile.size == 1:
        if len(subjects) > _MOST_BARS:
            raise TooLarge(f"at most {_MOST_BARS} sets of bars can be told apart in a figure")
        return (bars.bars(subjects, variable),)
    if profile.size != 3 or profile.whole or profile.total != 1:
        raise ModelError(
            "only three shares that sum to 1 can be drawn together, on a triangle; "
            "draw the distribution of one entry, such as theta_1"
        )
    return tuple(triangles.triangle(subject, variable) for subject in subjects)
