"""The cross-check of a derivation with matrices: each statement from densities, at two sizes."""

from symbayes import budget
from symbayes.errors import InternalError, OutOfTime
from symbayes.kernel.argument import Argument
from symbayes.model.model import Model
from symbayes.model.shapes import sizes_in
from symbayes.model.terms import Relation
from symbayes.verification.evaluation.derivations import CrossCheck, Unchecked
from symbayes.verification.evaluation.digits import check_digits
from symbayes.verification.matrices.distributions import from_densities
from symbayes.verification.matrices.trials import Findings

_POINTS = 2
_SECONDS = 4


def crosscheck(argument: Argument, digits: int = 50) -> CrossCheck:
    """It raises `InternalError` if the numeric side finds a statement false."""
    check_digits(digits)
    statements = [(link, chain.model) for chain in argument.chains() for link, _ in chain.links()]
    final = argument.model.assuming(*argument.conditions)
    statements += [(result, final) for result in argument.results]
    counts, lengths, unchecked = [], set[int](), []
    for relation, model in statements:
        found = _tested(relation, model, digits)
        if failure := found.counterexample:
            raise InternalError(f"the numeric side rejects {relation} at {failure.where}")
        if not found.agreed:
            unchecked.append(Unchecked(relation, str(found.obstacle or "no point was found")))
            continue
        counts.append(len(found.agreed))
        sizes = sizes_in([model.expand(relation)])
        lengths.update(
            int(point[size]) for point in found.agreed for size in sizes if size in point
        )
    reached = digits if counts else 0
    points = max(counts, default=0)
    return CrossCheck(
        digits, reached, len(counts), points, tuple(sorted(lengths)), tuple(unchecked)
    )


def _tested(relation: Relation, model: Model, digits: int) -> Findings:
    try:
        with budget.limit(_SECONDS + digits**2 / 2000):
            return from_densities(relation, model).run(_POINTS, digits=digits)
    except OutOfTime:
        budget.tick()
        return Findings(obstacle=OutOfTime("it takes too long"))
