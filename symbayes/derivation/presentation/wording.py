"""The sentences around a derivation: its setting and the reasons for its steps."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.kernel.argument import Text
from symbayes.kernel.rules import called
from symbayes.model.constrained import Constrained
from symbayes.model.family import Dist
from symbayes.model.hypotheses import labels_in
from symbayes.model.model import Hypothesis, Model
from symbayes.model.quantities import QUANTITIES, Prob, at
from symbayes.model.supports import Integers, Interval
from symbayes.model.terms import ONE, Relation, Seq, Term, equals
from symbayes.model.variables import Variable
from symbayes.printing.constrained import posed
from symbayes.printing.models import declaration
from symbayes.printing.phrases import Range, listed, stated

SIZES = " Here "
"""What opens the sentence, after the setting, that gives the sizes of vectors and matrices."""

_CONVENTIONS = {
    "rate": " (by rate)",
    "scale": " (by scale)",
    "precision": " (by precision)",
    "squared scale": " (by degrees of freedom, centre and squared scale)",
    "standard deviation": " (by standard deviation)",
    "scale first": " (by scale and shape)",
    "shape first": " (by shape and scale)",
    "trials": " (counting trials)",
    "failures": " (counting failures)",
    "successes": " (counting successes)",
}


def setting(model: Model, asked: tuple[Term, ...]) -> Text:
    """The sentence that states a model, less a name for what is asked and the likes of 20 > 0."""
    named = {part for quantity in asked for part in (quantity, *quantity.children()[:1])}
    questions = [
        d for d in model.definitions if d.symbol in named and isinstance(d.value, QUANTITIES)
    ]
    model = replace(model, definitions=tuple(d for d in model.definitions if d not in questions))
    items = [*premises(model).values()]
    if any(_needs_chances(part) for quantity in asked for part in model.expand(quantity).walk()):
        chances = [one for one in model.hypotheses if not one.chance.has(*QUANTITIES)]
        items += [(equals(Prob(at(one.label)), one.chance),) for one in chances]
    return supposing(items, model.conditions)


def _needs_chances(term: Term) -> bool:
    return isinstance(term, QUANTITIES) and not labels_in(term.given)


def under(model: Model, rival: Hypothesis) -> Text:
    """What a hypothesis says."""
    own = model.under(rival.label)
    said = [_declared(own, v) for v in rival.variables]
    said += [(equals(value.symbol, value.value),) for value in rival.values]
    said += [stated(rival.events)] if rival.events else []
    return listed(said) if said else ("the model is as stated",)


def premises(model: Model) -> dict[Term, Text]:
    """The distributions, definitions and equations, each with the words that state it."""
    rivals = model.hypotheses
    restated = {v.symbol for one in rivals for v in one.variables if v in model.variables}
    common = [v for v in model.variables if v.symbol not in restated]
    found: dict[Term, Text] = {declaration(model, v): _declared(model, v) for v in common}
    found |= {one.label: (*under(model, one), " under ", one.label) for one in model.hypotheses}
    defined = [defining(d.symbol, d.value) for d in (*model.definitions, *model.observed)]
    return {**found, **{fact: _worded(fact) for fact in (*defined, *model.equations)}}


def defining(name: Term, value: Term) -> Relation:
    """The equation that gives a name its value, which for an array is one about its entries."""
    return defining(name[value.var], value.body) if isinstance(value, Seq) else equals(name, value)


def _worded(fact: Term) -> Text:
    match fact:
        case Relation("=", name, Constrained() as solution):
            return posed(name, solution)
    return (fact,)


def supposing(items: Sequence[Text], conditions: Sequence[Term], opening: str = "Let ") -> Text:
    """A sentence that states some premises and conditions, or nothing if there are none."""
    conditions = [condition for condition in conditions if condition.free]
    words = stated(conditions)
    if not items:
        return ("Suppose that ", *words, ".") if words else ()
    known = {s for item in items for part in item if isinstance(part, Term) for s in part.free}
    joint = ", where " if all(c.free & known for c in conditions) else ". Suppose that "
    return (opening, *listed(items), *((joint, *words) if words else ()), ".")


def _declared(model: Model, variable: Variable) -> Text:
    statement, family = declaration(model, variable), variable.dist.family
    convention = _CONVENTIONS.get(family.convention, "")
    said: Text = (statement, convention) if convention else (statement,)
    if (
        not family.name
        and not variable.count
        and isinstance(variable.dist.support, Interval | Integers)
    ):
        together = [v for v in model.variables if v is variable or v.symbol in variable.jointly]
        values = tuple([x for v in together for x in v.dist.support.contains(v.symbol)])
        said = (*said, " for ", *stated(values)) if values else said
    ranges = [(Range(plate.index, ONE, plate.count),) for plate in reversed(variable.plates)]
    return (*said, " independently for ", *listed(ranges)) if ranges else said


def convention_of(dist: Dist, model: Model) -> Text:
    """A sentence on how to read the parameters, if the setting has not said it."""
    said = _CONVENTIONS.get(dist.family.convention)
    if not said or any(variable.dist.family == dist.family for variable in model.variables):
        return ()
    return (f"This is {called(dist, 'distribution')}{said}.",)
