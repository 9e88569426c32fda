"""The result of a derivation as a NumPy or mpmath function."""

from collections.abc import Callable, Sequence
from typing import Any

from symbayes.api.matrix_functions import matrix_function
from symbayes.bridge.callables import Module, as_function, at_a_point
from symbayes.errors import ModelError, SymbayesError
from symbayes.model import indices
from symbayes.model.family import Dist
from symbayes.model.matrices import Mat, has_matrices
from symbayes.model.model import Model
from symbayes.model.quantities import Law
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.substitution import fresh
from symbayes.model.terms import Relation, Sym, Term
from symbayes.printing import text


def result_function(
    results: Sequence[Relation],
    conditions: Sequence[Term],
    model: Model,
    name: str | None,
    module: Module,
) -> Callable[..., Any]:
    """The result that prints as `name`, or else the first. A distribution gives its density."""
    if module not in ("numpy", "mpmath"):
        raise ModelError(f"the module is 'numpy' or 'mpmath', not {module!r}")
    chosen = next((one for one in results if name in (None, text(one.left))), None)
    if chosen is None:
        known = "; ".join(dict.fromkeys(text(one.left) for one in results))
        raise SymbayesError(f"there is no result {name!r}; the results are {known}")
    answer = model.resolve(chosen.right)
    needed = [*model.assumptions, *map(model.resolve, conditions)]
    if isinstance(answer, Dist):
        subject = chosen.left.of if isinstance(chosen.left, Law) else None
        is_named = isinstance(subject, Sym) and subject not in answer.free
        point = fresh({Sym(symbol.name) for symbol in answer.free}, "x")
        point = Mat(point.name, None, shape(answer)) if not is_scalar(answer) else point
        point = subject if isinstance(subject, Sym) and is_named else point
        # The density is 0 outside the support, so no condition is put on the point.
        needed = [*(fact for fact in needed if point not in fact.free), *answer.domain]
        answer = at_a_point(answer, point)
    if has_matrices(answer):
        return matrix_function(answer, needed, model, module)
    return as_function(answer, needed, indices.sizes(model, [answer]), module)
