"""The sentences around a derivation: its setting and the reasons for its steps."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.kernel import Proof
from symbayes.kernel.argument import Text
from symbayes.kernel.lemmas import names as lemmas
from symbayes.model.family import Dist
from symbayes.model.model import Model, Variable
from symbayes.model.quantities import QUANTITIES
from symbayes.model.supports import Counts, Integers, Interval
from symbayes.model.terms import ONE, Call, CountsSum, Integral, Seq, Sym, Term, equals
from symbayes.printing.models import declaration
from symbayes.printing.phrases import Range, listed, stated

_CONVENTIONS = {
    "rate": " (by rate)",
    "scale": " (by scale)",
    "precision": " (by precision)",
    "squared scale": " (by degrees of freedom, centre and squared scale)",
    "standard deviation": " (by standard deviation)",
    "trials": " (counting trials)",
    "failures": " (counting failures)",
    "successes": " (counting successes)",
}
_FUNCTIONS = {
    "regularised_beta": "incomplete Beta function",
    "incomplete_beta": "incomplete Beta function",
    "lower_gamma": "incomplete Gamma function",
    "normal_cdf": "Normal distribution function",
    "hyp1f1": "Kummer's function",
}
_LEMMAS = {
    lemmas.GAUSSIAN_INTEGRAL: "Gaussian integral",
    lemmas.DIFFERENTIATION: "differentiate the normaliser",
    lemmas.HYPERGEOMETRIC_SUM: "hypergeometric sum",
    lemmas.DIRICHLET_INTEGRAL: "Dirichlet's integral",
    lemmas.BETA_INTEGRAL: "Euler's Beta integral",
    lemmas.GAMMA_INTEGRAL: "Gamma integral",
    lemmas.BINOMIAL_THEOREM: "binomial theorem",
    lemmas.EXPONENTIAL_SERIES: "exponential series",
    lemmas.POWER_RULE: "power rule",
    lemmas.LIMIT: "take the limit",
    lemmas.STATIONARY_POINT: "the only stationary point",
    lemmas.LAGRANGE: "Lagrange's condition",
    lemmas.DEFINITION: "by definition",
}


def setting(model: Model, asked: tuple[Term, ...]) -> Text:
    """The sentence that states a model, less a name for what is asked and the likes of 20 > 0."""
    named = {part for quantity in asked for part in (quantity, *quantity.children()[:1])}
    questions = [
        d for d in model.definitions if d.symbol in named and isinstance(d.value, QUANTITIES)
    ]
    model = replace(model, definitions=tuple(d for d in model.definitions if d not in questions))
    return supposing([*premises(model).values()], model.conditions)


def premises(model: Model) -> dict[Term, Text]:
    """The distributions, definitions and equations, each with the words that state it."""
    found = {declaration(model, v): _declared(model, v) for v in model.variables}
    defined = [
        equals(d.symbol[d.value.var], d.value.body)
        if isinstance(d.value, Seq)
        else equals(d.symbol, d.value)
        for d in (*model.definitions, *model.observed)
    ]
    return {**found, **{fact: (fact,) for fact in (*defined, *model.equations)}}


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
    index = variable.index or Sym("i")
    convention = _CONVENTIONS.get(family.convention, "")
    said: Text = (statement, convention) if convention else (statement,)
    if (
        not family.name
        and not variable.count
        and isinstance(variable.dist.support, Interval | Integers)
    ):
        values = variable.dist.support.contains(variable.symbol)
        said = (*said, " for ", *stated(values)) if values else said
    return (
        (*said, " independently for ", Range(index, ONE, variable.count))
        if variable.count
        else said
    )


def called(dist: Dist, noun: str) -> str:
    """Such as "the Beta kernel", or "the Poisson mass function" for a density of counts."""
    if noun == "density" and isinstance(dist.support, Integers | Counts):
        noun = "mass function"
    title = dist.family.title
    return f"the {title.replace('Inverse g', 'inverse G').replace('Negative', 'negative')} {noun}"


def convention_of(dist: Dist, model: Model) -> Text:
    """A sentence on how to read the parameters, if the setting has not said it."""
    said = _CONVENTIONS.get(dist.family.convention)
    if not said or any(variable.dist.family == dist.family for variable in model.variables):
        return ()
    return (f"This is {called(dist, 'distribution')}{said}.",)


def reason_for(proof: Proof, before: Term, after: Term) -> Text:
    """The name of the lemma that does the most in a step."""
    if before.has(CountsSum):
        return ("multinomial theorem",)
    called = [part.name for part in after.walk() if isinstance(part, Call)]
    named = [_FUNCTIONS[name] for name in called if name in _FUNCTIONS and before.has(Integral)]
    named += [reason for lemma, reason in _LEMMAS.items() if lemma in proof.lemmas]
    return (*named, "simplify")[:1]
