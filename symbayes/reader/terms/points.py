"""That a variable equals a value: a mass, a density, or a chance that is zero."""

from collections.abc import Sequence

from symbayes.model import terms as t
from symbayes.model.quantities import At, Chance, Prob
from symbayes.model.supports import Interval, Simplex
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.vocabulary import STATISTICS, key
from symbayes.reader.written import Written


def at_point(m: Meaning, head: Written, nodes: Sequence[s.Node], density: Prob) -> Term:
    """P(X = 0.5) is a chance, which is 0 if X is continuous. With symbols, it has two readings.

    The chance comes first beside a 0, and at a point that the model names, as in P(X = μ).
    Elsewhere the density does, since 0 = 0 would bear out any formula in densities.
    """
    is_chance = head.stem == "P" or STATISTICS.get(key(head.letter)) == "prob"
    if not is_chance or not any(isinstance(s.inside(node), s.Related) for node in nodes):
        return density
    points = [place for place in density.of if _is_continuous(m.scope, place.variable)]
    if not points:
        return density
    shown = f"{head.letter}({m.quote(*nodes)})"
    if not all(place.value.free for place in points):
        m.notes.append(f"{shown} is a probability; a density is p(…)")
    elif m.beside_zero or any(_is_at_parameter(m.scope, place) for place in points):
        if m.choose("point", 0, "P(… = …) read as a density"):
            return density
        m.notes.append(f"{shown} is a probability; a density is p(…)")
    elif not m.choose("density", 0, "P(… = …) read as a probability, which is 0"):
        m.notes.append(f"{shown} is read as a density; as a probability it is 0")
        return density
    if any(_is_vector(m.scope, place) for place in density.of):
        return t.ZERO
    bounds = [t.Relation(op, one.variable, one.value) for one in density.of for op in "≥≤"]
    return Chance(tuple(bounds), density.given)


def divides_by_point(value: Term) -> bool:
    """Whether the chance of a point is in a divisor, where its density must have been meant."""
    below = [p for part in value.walk() if isinstance(part, t.Div) for p in part.bottom.walk()]
    events = [part.event for part in below if isinstance(part, Chance)]
    return any(
        one.op == "≥" and t.Relation("≤", one.left, one.right) in event
        for event in events
        for one in event
    )


def _is_at_parameter(scope: Namespace, place: At) -> bool:
    """Whether the value is a formula in what the variable's own distribution mentions."""
    sources = [scope.variables.get(symbol.name) for symbol in scope.reach(place.variable)]
    parameters = {one for source in sources if source for one in scope.reach(source.dist)}
    return parameters.issuperset(scope.reach(place.value))


def _is_continuous(scope: Namespace, variable: Term) -> bool:
    """Whether all that is random in the variable has a density."""
    sources = [scope.variables.get(symbol.name) for symbol in scope.reach(variable)]
    supports = [source.dist.support for source in sources if source]
    return bool(supports) and all(isinstance(one, Interval | Simplex) for one in supports)


def _is_vector(scope: Namespace, place: At) -> bool:
    return isinstance(place.variable, Sym) and place.variable.name in scope.vectors
