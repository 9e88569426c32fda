"""Numbers as symbols, so that a closed form costs the same whatever their size and count."""

from dataclasses import replace
from fractions import Fraction
from typing import cast

from symbayes.model.family import Dist
from symbayes.model.model import Definition, Model
from symbayes.model.substitution import vector
from symbayes.model.terms import Each, Num, Prod, Seq, Sum, Sym, Term, Vec, whole_value
from symbayes.numeric import Exact, Point, exact

LONG = 12
"""A vector with more entries than this is abstracted."""


def abstract(term: Term, model: Model) -> tuple[Term, Model, Point]:
    """The same question with symbols for parameters, data and long vectors, and their values."""
    point: dict[Sym, Exact] = {}
    names: dict[Term, Term] = {}

    def length(size: Term) -> Term:
        entries = whole_value(size)
        if entries is None or entries <= LONG:
            return visit(size)
        symbol = Sym(f"K_{{{entries}}}")
        point[symbol] = Fraction(entries)
        return symbol

    def named(part: Term) -> Term:
        if isinstance(part, Vec) and len(part.items) <= LONG:
            return part.map(named)
        if isinstance(part, Vec | Seq) or part.free or (number := exact(part)) is None:
            return visit(part)
        symbol = Sym(f"c_{{{len(point)}}}")
        point[symbol] = number
        return symbol

    def visit(part: Term) -> Term:
        if isinstance(part, Dist):
            return part.map(named)
        if isinstance(part, Vec) and len(part.items) > LONG and not part.free:
            if part not in names and (entries := exact(part)) is not None:
                symbol = Sym(f"v_{{{len(names)}}}")
                point[symbol] = entries
                names[part] = vector(symbol, length(Num(Fraction(len(part.items)))))
            return names.get(part, part)
        if isinstance(part, Seq | Each):
            return replace(part, body=visit(part.body), size=length(part.size))
        if isinstance(part, Sum | Prod):
            return replace(part, body=visit(part.body), high=length(part.high))
        return part.map(visit) if part.children() else part

    variables = tuple(
        replace(v, dist=cast(Dist, visit(v.dist)), count=v.count and length(v.count))
        for v in model.random.values()
    )
    observed = tuple(Definition(d.symbol, named(model.expand(d.value))) for d in model.observed)
    question = visit(model.expand(term))
    return question, Model(variables, observed=observed), point
