"""A distribution, as a density on regions and the function of them that is summarised."""

from collections.abc import Callable
from dataclasses import dataclass

from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import Number, Q
from symbayes.numeric.formulas.derivatives import derivative
from symbayes.numeric.formulas.forms import Value, Var
from symbayes.numeric.formulas.operations import div, mul
from symbayes.numeric.formulas.polynomials import has_parity
from symbayes.numeric.integration import constraints
from symbayes.numeric.integration.regions import Region


@dataclass(frozen=True)
class Marginal:
    """The law of `image`, a function of variables that have this `density` on their `regions`.

    The image is the variables themselves, or a monotone function of one, with this `direction`.
    If the variable stands for a function of others, `tail` gives the mass beyond a point, on one
    side, without integrating a density that is itself an integral. It has just one peak if it is
    known to be `log_concave`.
    """

    density: Value
    regions: tuple[Region, ...]
    image: Value
    direction: int = 1
    tail: Callable[[Number, int], Number] | None = None
    log_concave: bool = False
    normalised: bool = True

    @property
    def region(self) -> Region:
        if len(self.regions) > 1 or self.regions[0].mass is not None:
            raise CannotEvaluate("this needs a single random number, not a vector")
        return self.regions[0]

    @property
    def var(self) -> Var:
        return self.region.entries[0]

    @property
    def height(self) -> Value:
        """The density of the image."""
        if type(self.image) in (Var, tuple) or self.region.whole:
            return self.density
        return div(self.density, mul(Q(self.direction), derivative(self.image, self.var)))

    @property
    def is_even(self) -> bool:
        """Whether the distribution is seen to be symmetric about 0."""
        var = self.var
        return self.image is var and var.low == -var.high and has_parity(self.density, var, 1)

    def total(self, value: Value) -> Value:
        return constraints.total(value, self.regions, ())
