"""The numeric side: values from the densities alone, by quadrature, sums and maximisation.

It knows no formula for a mean, a mode or a posterior, and shares no code with the symbolic side.
"""

from typing import TYPE_CHECKING

from symbayes.exports import on_first_use
from symbayes.numeric import calculus, constrained  # noqa: F401  (they register meanings)
from symbayes.numeric.arithmetic.work import Diverges, Undefined
from symbayes.numeric.inputs import dependencies
from symbayes.numeric.probability import decisions, statistics  # noqa: F401  (so do these)
from symbayes.numeric.values import MOST_DIGITS, Exact, NearZero, Point, Site, exact, holds, value

if TYPE_CHECKING:
    from symbayes.numeric.comparison import Comparison, compare, compare_at
    from symbayes.numeric.sampling.choices import Kind
    from symbayes.numeric.sampling.drawing import points
else:
    __getattr__ = on_first_use(
        __name__,
        {
            "comparison": "Comparison compare compare_at",
            "sampling.choices": "Kind",
            "sampling.drawing": "points",
        },
    )

__all__ = [
    "MOST_DIGITS",
    "Comparison",
    "Diverges",
    "Exact",
    "Kind",
    "NearZero",
    "Point",
    "Site",
    "Undefined",
    "compare",
    "compare_at",
    "dependencies",
    "exact",
    "holds",
    "points",
    "value",
]
