"""Quantities that are defined through others: the most likely value, and Bayes factors."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.errors import ModelError
from symbayes.model import functions as f
from symbayes.model.family import Density
from symbayes.model.quantities import ArgMin, Label, Named, Prob, at
from symbayes.model.substitution import substitute
from symbayes.model.supports import POSITIVE, REAL, UNIT, Interval, Simplex, Support
from symbayes.model.terms import ONE, TWO, Prod, Sym, Term, mul
from symbayes.model.variables import Variable
from symbayes.printing import text
from symbayes.printing.names import parse
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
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
    is_positive = algebra.holds(parameter > 0, model)
    usual = REAL if not is_positive else UNIT if algebra.holds(parameter < 1, model) else POSITIVE
    for fact in (x for x in scope.conditions if x.free == {parameter}):
        if not algebra.follows(fact, *usual.contains(parameter)):
            raise ModelError(
                f"a best value is not sought under the given {text(fact)}; write the range below "
                "arg min or arg max"
            )
    return usual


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
    allowed = _allowed(unknown, [fact for one in data for fact in one.dist.domain])
    is_cut = isinstance(support, Interval) and all(
        x.dist.family.name and unknown in x.dist.args for x in data
    )
    if (
        own
        and is_cut
        and not all(
            algebra.follows(x, *allowed.contains(unknown)) for x in support.contains(unknown)
        )
    ):
        # The likelihood goes on where the prior is 0, and the model has no density there.
        return ArgMin(mul(*map(_written_out, data)), unknown, allowed, greatest=True)
    likelihood = Prob(at(*[one.symbol for one in data]), at(unknown))
    return ArgMin(likelihood, unknown, support, greatest=True)


def _written_out(data: Variable) -> Term:
    body: Term = Density(data.dist, data.one_draw)
    for plate in reversed(data.plates):
        body = Prod(body, plate.index, ONE, plate.count)
    return body


def _allowed(parameter: Sym, facts: Sequence[Term]) -> Support:
    """The line, or the half of it or the unit interval that the facts keep a parameter in."""
    if not algebra.follows(parameter > 0, *facts):
        return REAL
    return UNIT if algebra.follows(parameter < 1, *facts) else POSITIVE


def with_mean_fitted(m: Meaning, best: ArgMin, node: s.Node) -> ArgMin:
    """The estimate of a Normal's spread. A mean that the text does not use is estimated too."""
    own, *others = observations(m.scope, [best.var])
    if others or own.dist.family.name != "N" or best.var in m.scope.reach(own.dist.args[0]):
        return best
    model, indices = m.scope.model(), {plate.index for plate in own.plates}
    means = [x for x in own.dist.args[0].free_in_order() if x.name not in m.scope.vectors]
    means = [x for x in means if x not in (*indices, *m.scope.definitions)]
    is_used = any(x.name.partition("_")[0] in m.text or text(x) in m.text for x in means)
    note = f"the mean read as {'unknown' if is_used else 'known'} in {m.quote(node)}"
    if not means or is_used != bool(m.choose("nuisance", None, note)):
        return best
    body = _written_out(own)
    for mean in means:
        if (fitted := algebra.closed(ArgMin(body, mean, REAL, greatest=True), model)) is None:
            raise ReadError(f"the estimate of {text(mean)} that this needs is not known", node.span)
        body = substitute(body, {mean: fitted})
    return replace(best, body=body)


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
