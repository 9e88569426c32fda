"""The checker, with the solver that proposes to it the points that it cannot find itself."""

from functools import partial

from symbayes import kernel
from symbayes.derivation.stationary_points import solver

new_checker = partial(kernel.Checker, solver=solver)
prove = partial(kernel.prove, solver=solver)
failing_step = partial(kernel.failing_step, solver=solver)
