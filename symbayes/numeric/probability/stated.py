"""The values that are stated for a variable: for all of it, for some draws, or for all but one."""

from collections.abc import Iterable, Sequence

from symbayes.errors import ModelError
from symbayes.model.arrays import Others, split_entry
from symbayes.model.model import Model
from symbayes.model.parts import joined_to
from symbayes.model.quantities import Random, randoms
from symbayes.model.terms import Term
from symbayes.numeric.formulas.forms import Value, variables
from symbayes.numeric.interpreter import Valuation, count, evaluate, meaning, scalar

Path = tuple[int, ...]


@meaning.register
def _others(term: Others, scope: Valuation) -> Value:
    """The whole array. The entry that is left out is passed over by `by_draw`."""
    return evaluate(term.base, scope)


def by_draw(
    stated: Sequence[tuple[Term, Value]], scope: Valuation
) -> tuple[dict[str, dict[Path, Value]], list[tuple[Term, Value]]]:
    """Each variable's values by their indices, and what is stated of anything else."""
    plain: dict[str, dict[Path, Value]] = {}
    others = []
    for variable, value in stated:
        is_partial = isinstance(variable, Others)
        array, indices = variable.fields() if is_partial else split_entry(variable)
        if not isinstance(array, Random) or not _names_draws(array, indices, scope):
            others.append((variable, value))
            continue
        path = tuple([count(index, scope) for index in indices])
        own = plain.setdefault(array.name, {})
        found = _beside(value, path) if is_partial else {path: value}
        if any(old[: len(new)] == new[: len(old)] for old in own for new in found):
            others.append((variable, value))
        else:
            own |= found
    return plain, others


def unconnected(
    model: Model, names: Iterable[str], asked: Iterable[Term], known: set[str]
) -> set[str]:
    """The variables whose densities no chain of unknowns joins to what is asked, and so cancel."""
    touched = {
        v.symbol.name: {x.name for x in (v.symbol, *v.dist.free, *v.jointly)} - known
        for v in model.ancestry(names)
    }
    start = {found.name for term in asked for found in randoms(term)} - known
    reached = joined_to(start, [model.random.keys() & own for own in touched.values()])
    return {name for name, own in touched.items() if not own & reached}


def _names_draws(array: Random, indices: tuple[Term, ...], scope: Valuation) -> bool:
    return len(indices) <= len(scope.model.random[array.name].plates) and not any(
        randoms(index) or variables(scalar(index, scope)) for index in indices
    )


def _beside(value: Value, path: Path) -> dict[Path, Value]:
    """The rows and entries of an array, apart from the one with these indices."""
    found: dict[Path, Value] = {}
    for depth, index in enumerate(path):
        if type(value) is not tuple or not 1 <= index <= len(value):
            raise ModelError(f"the entry {index} that is left out is not among the draws")
        found |= {(*path[:depth], k): x for k, x in enumerate(value, 1) if k != index}
        value = value[index - 1]
    return found
