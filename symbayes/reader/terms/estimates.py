"""Quantities that are defined through others: the most likely value, and Bayes factors."""

from collections.abc import Sequence

from symbayes.model import functions as f
from symbayes.model.model import Variable
from symbayes.model.quantities import ArgMin, Label, Named, Prob, at
from symbayes.model.supports import POSITIVE, REAL, UNIT, Interval, Simplex, Support
from symbayes.model.terms import TWO, Sym, Term
from symbayes.printing import text
from symbayes.printing.names import parse
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace, is_future
from symbayes.reader.written import Written, label, written


def observations(scope: Namespace, parameters: Sequence[Sym]) -> list[Variable]:
    """The data whose distributions mention one of the parameters, which need have no prior."""
    used = {name for one in scope.stated() for name in scope.parents(one)}
    leaves = [v for v in scope.stated() if v.symbol.name not in used]
    leaves = [v for v in leaves if not is_future(v.symbol.name)]
    return [v for v in leaves if not scope.reach(v.dist).isdisjoint(parameters)]


def range_of(scope: Namespace, parameter: Sym) -> Support:
    """The support of a variable, or the values that the model allows a parameter."""
    if parameter.name in scope.variables:
        return scope.variables[parameter.name].dist.support
    if parameter.name in scope.vectors:
        return Simplex(scope.vectors[parameter.name] or Sym("K"))
    model = scope.model()
    if not algebra.holds(parameter > 0, model):
        return REAL
    return UNIT if algebra.holds(parameter < 1, model) else POSITIVE


def most_likely(scope: Namespace, name: str) -> ArgMin | None:
    """The maximum-likelihood estimate of the only unknown."""
    unknown = Sym(name)
    data, own = observations(scope, [unknown]), scope.variables.get(name)
    others = {parent for one in data for parent in scope.parents(one)} - {name}
    if not data or others or (own and own.count):
        return None
    support = range_of(scope, unknown)
    if not isinstance(support, Interval | Simplex):
        return None
    likelihood = Prob(at(*[one.symbol for one in data]), at(unknown))
    return ArgMin(likelihood, unknown, support, greatest=True)


def likelihood_of(m: Meaning, nodes: Sequence[s.Node]) -> Term | None:
    """The density of the data in L(μ, σ²), where the parameters have no prior."""
    values = [m.whole(node) for node in nodes if written(node)]
    parameters = [x for value in values for x in value.free_in_order()]
    are_plain = all(isinstance(x, Sym) or x.children()[1:] == [TWO] for x in values)
    is_in_model = all(
        observations(m.scope, [x]) and x not in m.scope.definitions for x in parameters
    )
    if len(values) < len(nodes) or not parameters or not are_plain or not is_in_model:
        return None
    return Prob(at(*[one.symbol for one in observations(m.scope, parameters)]))


def bayes_factor(m: Meaning, head: Written, names: Sequence[str]) -> Named | None:
    """BF₁₀ or B₀₁, whose subscripts are those of two hypotheses, or BF(H₁, H₀)."""
    scope = m.scope
    if head.stem not in ("BF", "B", "LBF") or not scope.labels or scope.knows(head.name):
        return None
    by_low = {"".join(parse(name).subscripts): name for name in scope.labels}
    lows = [label(part) for part in head.parts]
    names = names or [by_low.get(low, "") for low in (lows[0] if len(lows) == 1 else lows)]
    if len(set(names)) != 2 or len(names) != 2 or not scope.labels.issuperset(names):
        return None
    data = scope.seen() or at(*[one.symbol for one in scope.stated()])
    above, below = (Prob(data, at(Label(name))) for name in names)
    value = f.log(above / below) if head.stem == "LBF" else above / below
    if head.parts:
        m.notes.append(f"{text(Sym(head.name))} is {text(value)}")
    return Named(head.name, () if head.parts else tuple(map(Label, names)), value)
