"""Quantities that come from the curvature of a log density, such as Fisher's information."""

from collections.abc import Sequence
from itertools import permutations
from typing import cast

from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import At, Law, Named, Prob, Stat, at
from symbayes.model.substitution import substitute
from symbayes.model.terms import Sym, Term
from symbayes.model.variables import Variable
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.derivatives import derivative_at
from symbayes.reader.terms.estimates import observations
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.written import Written

MOST_PARAMETERS = 4
"""The most parameters of an information matrix, whose determinant has a term for each order."""


def information(m: Meaning, head: Written, nodes: Sequence[s.Node]) -> Term | None:
    """I(θ), or the matrix I(μ, σ²), of parameters of the data's distribution."""
    parameters = [m.whole(node) for node in nodes]
    if (rows := _information(m, parameters, nodes[0])) is None:
        return None
    low = head.low
    counts = [one.count for one in m.scope.stated() if one.count]
    which = {"1": "one", "n": "all"}.get(low, m.scope.information)
    if not which:
        m.guesses.append(f"{head.letter} was taken for Fisher's information")
    if len(counts) == 1 and which in ("", "any"):
        note = f"{head.letter} read as the information in one observation"
        which = "one" if m.choose("information", None, note) else "all"
    if which == "one" and counts:
        rows = [[entry / counts[0] for entry in row] for row in rows]
    matrix = t.Vec(tuple([t.Vec(tuple(row)) for row in rows]))
    return Named("I" + f"_{low}" * bool(low), tuple(parameters), matrix if rows[1:] else rows[0][0])


def jeffreys(m: Meaning, nodes: Sequence[s.Node]) -> Term:
    """The root of the information, or of its determinant."""
    parameters = tuple([m.whole(node) for node in nodes])
    if (rows := _information(m, parameters, nodes[0])) is None:
        reason = "Jeffreys' prior is of a scalar parameter of the data's distribution"
        raise ReadError(reason, nodes[0].span.to(nodes[-1].span))
    if len(rows) == 1:
        return Named("Jeffreys", parameters, f.sqrt(Named("I", parameters, rows[0][0])))
    matrix = Named("I", parameters, t.Vec(tuple([t.Vec(tuple(row)) for row in rows])))
    return Named("Jeffreys", parameters, f.sqrt(determinant(matrix) or matrix))


def written_matrix(m: Meaning, node: s.Node) -> Term | None:
    """A matrix with all its entries shown, perhaps after a factor."""
    *scale, grid = s.factors(node)
    if not isinstance(grid, s.Fence) or set(s.signs_of(grid.body)) != {":", ";"}:
        return None
    factor = [m.term(s.row(scale))] if scale else []
    rows = [[t.mul(*factor, m.term(cell)) for cell in row] for row in s.divided(grid.body, ";")]
    return t.Vec(tuple([t.Vec(tuple(row)) for row in rows]))


def determinant(matrix: Term) -> Term | None:
    """The determinant of an information matrix, by Leibniz's formula."""
    if not isinstance(matrix, Named) or not isinstance(matrix.meaning, t.Vec):
        return None
    rows, terms = [row.children() for row in matrix.meaning.items], []
    for order in permutations(range(len(rows))):
        swaps = sum(a > b for place, a in enumerate(order) for b in order[place:])
        product = t.mul(*[row[column] for row, column in zip(rows, order, strict=True)])
        terms.append(-product if swaps % 2 else product)
    return Named("det", (matrix,), t.add(*terms))


def _information(m: Meaning, parameters: Sequence[Term], node: s.Node) -> list[list[Term]] | None:
    """The mean curvature of the log likelihood. For σ², it is found in σ and then converted."""
    scope = m.scope
    symbols = [_underlying(scope, parameter) for parameter in parameters]
    own = [symbol for symbol in symbols if symbol and symbol.name not in scope.vectors]
    if len(set(own)) < len(symbols) or not all(observations(scope, [x]) for x in own):
        return None
    data = observations(scope, own)
    if len(own) > MOST_PARAMETERS:
        raise ReadError(f"information is found for up to {MOST_PARAMETERS} parameters", node.span)
    if moving := [x for x in own for one in data if x in scope.reach(one.dist.support)]:
        reason = f"Fisher's information is not defined, as the data's range moves with {moving[0]}"
        raise ReadError(reason, node.span)
    parents = [Sym(name) for one in data for name in scope.parents(one)]
    given = at(*dict.fromkeys((*own, *parents)))
    logged = f.log(Prob(at(*[one.symbol for one in data]), given))

    def entry(row: int, column: int) -> Term:
        x, y = own[min(row, column)], own[max(row, column)]
        curvature: Term = t.Deriv(logged, x, 2) if x == y else t.Deriv(t.Deriv(logged, y), x)
        if x in scope.definitions and len(own) == 1:
            curvature = derivative_at(m, lambda value: _log_likelihood(data, x, value), x, 2)
        found: Term = -Stat("mean", (curvature,), given)
        slopes = [t.Deriv(parameters[k], own[k]) for k in (row, column) if parameters[k] != own[k]]
        return found / t.mul(*slopes) if slopes else found

    return [[entry(row, column) for column in range(len(own))] for row in range(len(own))]


def _underlying(scope: Namespace, parameter: Term) -> Sym | None:
    """The one symbol that a parameter is a function of."""
    reached = [x for x in scope.reach(parameter) if not scope.definitions.get(x, t.ONE).free]
    return reached[0] if len(reached) == 1 else None


def _log_likelihood(data: Sequence[Variable], parameter: Sym, value: Term) -> Term:
    terms = []
    for one in data:
        dist = cast(Dist, substitute(one.dist, {parameter: value}))
        each: Term = f.log(Density(dist, one.one_draw))
        for plate in reversed(one.plates):
            each = t.Sum(each, plate.index, t.ONE, plate.count)
        terms.append(each)
    return t.add(*terms)


def normal_approximation(m: Meaning, law: Law, node: s.Node) -> Named:
    """The Normal with the same mode as a distribution, and the same curvature of its log there."""
    if isinstance(law.of, t.Vec) or getattr(law.of, "name", "") in m.scope.vectors:
        raise ReadError("the Normal approximation is found for one scalar at a time", node.span)
    mode = Stat("mode", (law.of,), law.given)
    curvature = derivative_at(m, lambda x: f.log(Prob((At(law.of, x),), law.given)), mode, 2)
    return Named("NormalApprox", (law,), families.NORMAL(mode, -(1 / curvature)))
