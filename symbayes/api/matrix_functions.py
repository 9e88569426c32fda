"""A result with matrices as a function, which is worked out exactly and rounded at the end."""

from collections.abc import Callable, Sequence
from typing import Any

import mpmath
import numpy as np
from flint import ctx

from symbayes.api.matrix_examples import check_point, point_of
from symbayes.bridge.callables import Module, by_keywords, python_name
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.model import Model
from symbayes.model.parts import unique
from symbayes.model.shapes import shape
from symbayes.model.terms import Sym, Term
from symbayes.numeric.matrices import Evaluator, arithmetic, matrix_value
from symbayes.reader.tables import table
from symbayes.verification.evaluation.matrices import as_mpf

_FLOAT_DIGITS = 17


def matrix_function(
    answer: Term, conditions: Sequence[Term], model: Model, module: Module
) -> Callable[..., Any]:
    """The sizes follow from the arrays. Each row of an array of draws is one draw."""
    inside = answer.dist.support.contains(answer.at) if isinstance(answer, Density) else ()
    formula = answer.dist.density(answer.at) if isinstance(answer, Density) else answer
    symbols = unique(formula.free_in_order())
    drawn = [x.count for x in model.variables if x.symbol in symbols and x.count]
    sizes = {*drawn, *[size for x in symbols if isinstance(x, m.Mat) for size in x.shape]}
    names = {python_name(Sym(x.name.rstrip("_"))): x for x in symbols if x not in sizes}

    def value(named: dict[str, Any]) -> Any:
        point = point_of(model, {names[name]: table(x, name) for name, x in named.items()})
        check_point(point, conditions)
        with ctx.workprec(256):
            is_inside = all(map(Evaluator(point.__getitem__).holds, inside))
        digits = _FLOAT_DIGITS if module == "numpy" else mpmath.mp.dps
        found = matrix_value(formula if is_inside else t.ZERO, point, digits)
        rows = [[+as_mpf(x, digits) for x in row] for row in arithmetic.rows_of(found)]
        if module == "mpmath":
            return mpmath.matrix(rows) if arithmetic.is_matrix(found) else rows[0][0]
        axes = [at for at, size in enumerate(shape(formula)) if size == t.ONE]
        return np.squeeze(np.array(rows, dtype=float), tuple(axes))[()]

    return by_keywords(value, sorted(names), (), str(answer))
