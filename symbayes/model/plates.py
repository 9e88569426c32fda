"""What the plates of a model imply: the shapes of its arrays, and each variable's neighbours."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from symbayes.model.arrays import split_entry
from symbayes.model.model import Definition, Model
from symbayes.model.quantities import Random
from symbayes.model.substitution import fresh, substitute
from symbayes.model.supports import Counts, Simplex
from symbayes.model.terms import INF, Binder, Each, Idx, Prod, Seq, Sum, Sym, Term
from symbayes.model.variables import Plate, Variable

Shape = tuple[Plate, ...]


def over_plates(kind: type[Each | Seq], body: Term, plates: Iterable[Plate]) -> Term:
    """The statement for every index of these plates, or the array of the values."""
    for plate in reversed(tuple(plates)):
        body = kind(body, plate.index, plate.count)
    return body


def shape_of(variable: Variable) -> Shape:
    """The variable's plates, and one more for the entries if each draw is a vector."""
    support = variable.dist.support
    if not isinstance(support, Simplex | Counts):
        return variable.plates
    taken = variable.dist.free | {plate.index for plate in variable.plates}
    return (*variable.plates, Plate(fresh(taken), support.size))


def array_shapes(model: Model, resolved: Iterable[Term]) -> dict[Sym, Shape]:
    """The shape of each array: as declared, or else as its indices first run."""
    found = {v.symbol: shape for v in model.random.values() if (shape := shape_of(v))}

    def visit(part: Term, ranges: Mapping[Term, Term]) -> None:
        if isinstance(part, Idx) and isinstance(part.root, Sym):
            shape = _shape_at(model, part.indices, ranges)
            if len(shape) > len(found.get(part.root, ())):
                found[part.root] = shape
        inner = ranges
        if isinstance(part, Sum | Prod | Seq | Each):
            size = part.high if isinstance(part, Sum | Prod) else part.size
            inner = {**ranges, part.var: size}
        for child in part.children():
            if child.has(Idx):
                visit(child, inner if isinstance(part, Binder) and child is part.body else ranges)

    for whole in resolved:
        visit(whole, {})
    return found


def _shape_at(model: Model, indices: tuple[Term, ...], ranges: Mapping[Term, Term]) -> Shape:
    """The ranges of these indices, or nothing if one is not known."""
    plates: list[Plate] = []
    renamed: dict[Sym, Term] = {}
    for depth, index in enumerate(indices):
        chooser = split_entry(index)[0]
        name = chooser.name if isinstance(chooser, Sym | Random) else ""
        size = ranges.get(index) or model.categories.get(Sym(name))
        if size is None or size == INF:
            return ()
        size = substitute(size, renamed)
        if not size.free.isdisjoint(ranges):
            return ()
        plates.append(Plate(Sym(f"#{depth}"), size))
        if isinstance(index, Sym):
            renamed[index] = plates[-1].index
    return tuple(plates)


def neighbourhood(model: Model, name: str) -> Model:
    """The part of a model that bears on one variable when all the others are given.

    That is its Markov blanket: its parents, its children and their other parents. Whatever else
    those depend on is a parameter here.
    """
    children = model.children[name]
    near = {name, *children, *(p for one in (name, *children) for p in model.parents(one))}
    near |= {other.name for one in near for other in model.random[one].jointly}
    variables = sorted((model.random[one] for one in near), key=lambda v: model.places[v.symbol])
    symbols = {
        symbol for v in variables for fact in (v.symbol, v.dist, *v.assumptions())
        for symbol in fact.free
    }  # fmt: skip
    observed = [Definition(d.symbol, model.expand(d.value)) for d in model.observed]
    conditions = map(model.expand, model.conditions)
    return replace(
        model,
        variables=tuple(variables),
        definitions=tuple(d for d in model.definitions if model.expand(d.symbol).free <= symbols),
        observed=tuple(d for d in observed if d.symbol in symbols),
        conditions=tuple(fact for fact in conditions if fact.free <= symbols),
    )
