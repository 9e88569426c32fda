"""What a figure shows, as plain numbers and labels."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from symbayes.kernel.argument import Text
from symbayes.model.terms import Term

Point: TypeAlias = tuple[float, float]
Role: TypeAlias = Literal["member", "prior", "likelihood", "posterior"]


@dataclass(frozen=True)
class Curve:
    """`peaks` are the places and heights where it leaves the top of the frame; a pole's is ∞."""

    label: Text
    points: tuple[Point, ...]
    peaks: tuple[Point, ...] = ()
    role: Role = "member"


@dataclass(frozen=True)
class Summary:
    """The mean, the mode and the ends of a credible interval, as points on the last curve."""

    mean: Point | None
    mode: Point | None
    interval: tuple[Point, Point]
    mass: float


@dataclass(frozen=True)
class Curves:
    variable: Term
    curves: tuple[Curve, ...]
    window: tuple[float, float]
    top: float
    summary: Summary | None = None


@dataclass(frozen=True)
class Masses:
    label: Text
    heights: tuple[float, ...]


@dataclass(frozen=True)
class Bars:
    """The probability of each of the `values` under each series."""

    variable: Term
    values: tuple[int, ...]
    series: tuple[Masses, ...]


@dataclass(frozen=True)
class Triangle:
    """The density at `places` of the part of the simplex whose entries are at least `floors`.

    The shading stops at `top`. An `unbounded` density goes beyond it.
    """

    variable: Term
    label: Text
    floors: tuple[float, ...]
    places: tuple[tuple[float, ...], ...]
    heights: tuple[float, ...]
    top: float
    unbounded: bool


Panel: TypeAlias = Curves | Bars | Triangle
