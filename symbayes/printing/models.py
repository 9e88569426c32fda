"""A model as the list of what it states."""

from symbayes.model.arrays import entries_in
from symbayes.model.model import Model
from symbayes.model.plates import over_plates
from symbayes.model.quantities import Law, Prob, at
from symbayes.model.terms import ONE, Each, Relation, Term, equals, mul
from symbayes.model.variables import Variable
from symbayes.printing import latex, text
from symbayes.printing.phrases import merged


def declaration(model: Model, variable: Variable) -> Relation:
    """The distribution of a variable, or of one of its draws, given its parents."""
    free = model.expand(variable.dist).free
    parents = at(*[_as_used(v, variable) for v in model.variables if v.symbol in free])
    if variable.jointly:
        own = [v for v in model.variables if v.symbol in variable.jointly]
        product = mul(*[x for v in own if (x := v.dist.density(v.symbol)) != ONE])
        return Relation("∝", Prob(at(*variable.jointly)), product)
    subject = variable.one_draw
    family = variable.dist.family
    if family.name:
        return Relation("~", Law(subject, parents), variable.dist)
    op = "=" if family.normalised else "∝"
    return Relation(op, Prob(at(subject), parents), variable.dist.density(subject))


def _as_used(parent: Variable, child: Variable) -> Term:
    """The one draw of a parent that each draw of the child depends on, or else all of them."""
    depth, plates = len(parent.plates), {plate.index for plate in child.plates}
    paths = {e.indices[:depth] for e in entries_in(child.dist) if e.root == parent.symbol}
    path = paths.pop() if len(paths) == 1 else ()
    return parent.symbol[path] if plates.issuperset(path) else parent.symbol


def statements(model: Model) -> list[Term]:
    declared = dict.fromkeys(
        over_plates(Each, declaration(model, v), v.plates) for v in model.variables
    )
    defined = [equals(d.symbol, d.value) for d in (*model.definitions, *model.observed)]
    return [*declared, *defined, *model.equations, *merged(model.conditions)]


def model_text(model: Model) -> str:
    return "; ".join(map(text, statements(model)))


def model_latex(model: Model) -> str:
    """A display for Jupyter, with its delimiters."""
    rows = " \\\\\n".join(f"  & {latex(statement)}" for statement in statements(model))
    return f"$$\\begin{{aligned}}\n{rows}\n\\end{{aligned}}$$"
