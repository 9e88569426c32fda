"""The sentences around a derivation: its title and its setting."""

from symbayes.model.model import Model, Variable
from symbayes.model.quantities import QUANTITIES, Chance, Law, Prob, Stat, at
from symbayes.model.terms import Idx, Relation, Sym, Term, equals
from symbayes.proof.argument import Text

_STATISTICS = {
    "var": "Variance",
    "sd": "Standard deviation",
    "cov": "Covariance",
    "corr": "Correlation",
    "excess_kurtosis": "Excess kurtosis",
    "mgf": "Moment generating function",
    "kl": "Kullback–Leibler divergence",
}
_KINDS = {Prob: "Density", Law: "Distribution", Chance: "Probability"}


def title_of(quantity: Term) -> str:
    head = quantity.base if isinstance(quantity, Idx) else quantity
    if not isinstance(head, QUANTITIES):
        return "Derivation"
    noun = (
        _STATISTICS.get(head.name, head.name.title())
        if isinstance(head, Stat)
        else _KINDS[type(head)]
    )
    return f"Conditional {noun[0].lower()}{noun[1:]}" if head.given else noun


def listed(items: list[Text]) -> Text:
    """A, B and C."""
    joints = ["", *[", "] * (len(items) - 2), " and "][: len(items)]
    return tuple(
        part
        for joint, item in zip(joints, items, strict=True)
        for part in (joint, *item)
        if part != ""
    )


def setting(model: Model, asked: tuple[Term, ...]) -> Text:
    """ "Let …": the distributions, then the definitions, equations and conditions."""
    items = [_declared(model, variable) for variable in model.variables]
    named = {part for quantity in asked for part in (quantity, *quantity.children()[:1])}
    for definition in (*model.definitions, *model.observed):
        is_question = definition.symbol in named and isinstance(definition.value, QUANTITIES)
        if not is_question:
            items.append((equals(definition.symbol, definition.value),))
    items += [(equation,) for equation in model.equations]
    conditions = listed([(condition,) for condition in model.conditions])
    if not items:
        return ("Let ", *conditions, ".") if conditions else ()
    return ("Let ", *listed(items), *((", with ", *conditions) if conditions else ()), ".")


def _declared(model: Model, variable: Variable) -> Text:
    parents = at(*map(Sym, model.parents(variable.symbol.name)))
    index = variable.index or Sym("i")
    subject = variable.symbol[index] if variable.count else variable.symbol
    family = variable.dist.family
    statement = Relation("~", Law(subject, parents), variable.dist)
    if not family.name:
        op = "=" if family.normalised else "∝"
        statement = Relation(op, Prob(at(subject), parents), variable.dist.density(subject))
    convention = (
        (f" (by {family.convention})",)
        if family.convention in ("rate", "scale", "precision")
        else ()
    )
    if variable.count:
        return statement, *convention, " independently for ", index <= variable.count
    return statement, *convention
