"""The bounds on an inner integral hold at points of the cell, against mpmath's quadrature."""

import mpmath
import pytest
from flint import arb

from symbayes.numeric.arithmetic.balls import HALF, INFINITY, NIL, UNIT, Q
from symbayes.numeric.arithmetic.work import Work, working
from symbayes.numeric.bounding.boxes import boxed
from symbayes.numeric.bounding.cells import Cell
from symbayes.numeric.formulas import functions as f
from symbayes.numeric.formulas.asymptotics import U
from symbayes.numeric.formulas.forms import Var
from symbayes.numeric.formulas.operations import add, exp, log, mul, power, sub
from symbayes.numeric.integration.integrals import integrate, postponed

BODIES = {
    "root": (lambda t: power(add(U, t), HALF), lambda x, t: mpmath.sqrt(x + t)),
    "logarithm": (lambda t: log(add(U, t)), lambda x, t: mpmath.log(x + t)),
    "student": (
        lambda t: power(add(UNIT, power(sub(U, t), Q(2))), Q(-2)),
        lambda x, t: (1 + (x - t) ** 2) ** -2,
    ),
    "normal": (
        lambda t: exp(mul(-HALF, power(sub(U, t), Q(2)))),
        lambda x, t: mpmath.exp(-((x - t) ** 2) / 2),
    ),
    "changing sign": (lambda t: sub(mul(U, t), UNIT), lambda x, t: x * t - 1),
    "falling": (lambda t: f.erfc(sub(t, U)), lambda x, t: mpmath.erfc(t - x)),
}


@pytest.mark.parametrize("name", BODIES)
def test_the_bounds_hold_on_a_cell_and_on_a_tail(name):
    body, plain = BODIES[name]

    def true(s):
        return mpmath.quad(lambda t: plain(mpmath.exp(s), t) / mpmath.exp(t), [0, 1, 5, 20, 60])

    with working(Work(32, 96, strict=True)), mpmath.workdps(8):
        t = Var(NIL)
        whole = mul(body(t), exp(mul(-UNIT, t)))
        form = boxed(postponed(integrate, whole, t, NIL, INFINITY))
        found = Cell(form, arb(-0.5), arb(0.25)).bounds.value
        for s in (-0.5, 0, 0.25):
            assert found.low < float(true(s)) < found.high
        ceiling = Cell(form, None, arb(-2)).log_height()
        assert all(float(mpmath.log(abs(true(s)))) < ceiling for s in (-2, -9))
