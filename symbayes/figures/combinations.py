"""The density of a function of independent variables, such as θ_B − θ_A, to a figure's accuracy.

Its exact height at one place is an integral, and a curve needs hundreds of places. So the function
is taken at an even lattice of the variables' quantiles, and its density is read off the spacing of
the sorted values.
"""

import math
from itertools import combinations

from symbayes.bridge.callables import as_function, python_name
from symbayes.figures import profiles
from symbayes.figures.outlines import Outline
from symbayes.figures.profiles import Profile
from symbayes.model.model import Model
from symbayes.model.parts import joined_to
from symbayes.model.quantities import QUANTITIES, Law
from symbayes.model.supports import Interval
from symbayes.model.terms import Sym, Term

_POINTS = 2**20
_SLICES = 160
_TAIL = 1e-4
"""The mass at each end that is not drawn."""


def of_function(law: Law, model: Model) -> Profile | None:
    """The profile, if the law is that of a function of several independent real variables."""
    function = model.expand(law.of)
    parts = _independent(function, law, model)
    if len(parts) < 2:
        return None
    outlines = {part.of: Outline(profiles.of_law(part, model)) for part in parts}
    if any(outline.poles or abs(outline.area - 1) > 0.01 for outline in outlines.values()):
        return None
    import numpy as np

    # Multiples of the powers of a generalised golden ratio fill a cube evenly.
    ratio = max(np.roots([1, *[0] * (len(parts) - 1), -1, -1]).real)
    places = {
        python_name(symbol): np.interp(
            (0.5 + np.arange(_POINTS) / ratio**power) % 1, *outline.distribution_function()
        )
        for power, (symbol, outline) in enumerate(outlines.items(), start=1)
        if isinstance(symbol, Sym)
    }
    values = np.sort(as_function(function, (), {}, "numpy")(**places))
    reach = math.log(1 / _TAIL)
    ranks = np.unique((_POINTS / (1 + np.exp(np.linspace(reach, -reach, _SLICES)))).astype(int))
    cuts = values[ranks]
    if not (np.isfinite(values).all() and (np.diff(cuts) > 0).all()):
        return None
    middles, logs = (cuts[1:] + cuts[:-1]) / 2, np.log(np.diff(ranks) / _POINTS / np.diff(cuts))
    return Profile(lambda x: float(np.interp(x, middles, logs)), float(cuts[0]), float(cuts[-1]))


def _independent(function: Term, law: Law, model: Model) -> list[Law]:
    """The law of each variable in the function, if they are real and have nothing in common."""
    own = [model.random.get(symbol.name) for symbol in function.free_in_order()]
    scalars = [v for v in own if v and not v.size and isinstance(v.dist.support, Interval)]
    if len(scalars) != len(own) or function.has(*QUANTITIES):
        return []

    def line(term: Term) -> set[Sym]:
        return {v.symbol for v in model.ancestry(s.name for s in model.expand(term).free)}

    seen = [line(place.variable) for place in law.given]
    groups = [joined_to(line(v.symbol), seen) for v in scalars]
    if any(one & other for one, other in combinations(groups, 2)):
        return []
    return [
        Law(v.symbol, tuple(p for p, one in zip(law.given, seen, strict=True) if one & group))
        for v, group in zip(scalars, groups, strict=True)
    ]
