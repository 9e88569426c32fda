"""A panel for a density on the simplex of three entries."""

import math

from symbayes.figures.panels import Triangle
from symbayes.figures.profiles import Profile
from symbayes.figures.subjects import Subject
from symbayes.model.terms import Term

Place = tuple[float, ...]

_COARSE, _FINE = 16, 54
_DEPTH = 5
"""What is lower than the peak by this, in log height, cannot be told from nothing."""
_SMALL = 0.2
"""A density that fits in a triangle with this side is shown close up."""
_EDGE = 1e-3


def triangle(subject: Subject, variable: Term) -> Triangle:
    profile = subject.profile
    floors = _floors(profile)
    if 1 - sum(floors) > _SMALL:
        floors = (0.0, 0.0, 0.0)
    places = _grid(floors, _FINE)
    heights = [math.exp(_log_height(profile, place, floors)) for place in places]
    side = 1 - sum(floors)
    inner = [h for h, p in zip(heights, places, strict=True) if min(p) > 1.5 * side / _FINE]
    highest = places[heights.index(max(heights))]
    unbounded = _log_height(profile, highest, floors, _EDGE**2) > math.log(max(heights)) + 0.01
    unbounded = unbounded and _keeps_rising(profile, highest, floors)
    top = max(inner if unbounded else heights)
    return Triangle(variable, subject.label, floors, tuple(places), tuple(heights), top, unbounded)


def _keeps_rising(profile: Profile, place: Place, floors: Place) -> bool:
    nearer, nearest = (_log_height(profile, place, floors, _EDGE**k) for k in (3, 4))
    return nearest > nearer + 0.001


def _grid(floors: Place, steps: int) -> list[Place]:
    side = 1 - sum(floors)
    return [
        tuple(f + side * k / steps for f, k in zip(floors, (i, j, steps - i - j), strict=True))
        for i in range(steps + 1)
        for j in range(steps + 1 - i)
    ]


def _log_height(profile: Profile, place: Place, floors: Place, edge: float = _EDGE) -> float:
    """On an edge of the simplex, where the density may be unbounded, look just inside."""
    inside = [max(entry, edge * (1 - sum(floors))) for entry in place]
    return profile.log_height(*[entry / sum(inside) for entry in inside])


def _floors(profile: Profile) -> Place:
    """The smallest triangle that holds all that can be seen, found by closing in on it."""
    floors: Place = (0.0, 0.0, 0.0)
    while (side := 1 - sum(floors)) > 1e-9:
        places = _grid(floors, _COARSE)
        logs = [_log_height(profile, place, floors) for place in places]
        level = max(logs) - _DEPTH
        seen = [place for place, log in zip(places, logs, strict=True) if log >= level]
        margin = side / _COARSE * (1 if len(seen) > 12 else 2)
        raised = tuple(max(floors[k], min(place[k] for place in seen) - margin) for k in range(3))
        if 1 - sum(raised) > 0.9 * side:
            break
        floors = raised
    # Round corners are easier to read.
    grain = 10 ** math.floor(math.log10(side / 12))
    return tuple(math.floor(floor / grain) * grain for floor in floors)
