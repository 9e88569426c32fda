"""The steps of moment matching."""

from dataclasses import replace

from symbayes.derivation.methods.equations import Solution, solution
from symbayes.derivation.methods.expectation import with_values
from symbayes.derivation.methods.working import Working
from symbayes.kernel import rules
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES
from symbayes.model.terms import Call, Relation, Term, equals
from symbayes.printing.phrases import stated


def as_equations(model: Model) -> Model:
    """Turn definitions such as μ = E[X] into equations, to be solved for the parameters."""
    kept, equations, positive = [], [], []
    for definition in model.definitions:
        symbol, value = definition.symbol, definition.value
        if not any(isinstance(part, QUANTITIES) for part in value.walk()):
            kept.append(definition)
        elif isinstance(value, Call) and value.name == "sqrt":
            equations.append(equals(value.args[0], symbol**2))
            positive.append(symbol > 0)
        else:
            equations.append(equals(value, symbol))
    equated = replace(model, definitions=tuple(kept), equations=(*model.equations, *equations))
    return equated.assuming(*positive)


def match(model: Model, asked: tuple[Term, ...]) -> tuple[Working, Solution]:
    """Derive the moments and solve for the parameters. The work goes on in the solved model."""
    found = solution(model)
    general = Working(replace(model, equations=()))
    moments = [e for e in model.equations if isinstance(e, Relation) and e.op == "="]
    for equation in moments if found.eliminations else ():
        with_values(general, equation)
    working = Working(found.model, asked)
    working.blocks = general.blocks
    for place, step in enumerate(found.eliminations):
        intro = (
            "Put this into the next equation:"
            if place
            else "Set each moment to its target. The first equation is"
        )
        working.calc(step.equation.right, intro).step(step.equation.left, rules.UNEXPLAINED).done()
        last = place == len(found.eliminations) - 1
        value = found.values[step.unknown] if last else step.value
        working.calc(step.unknown, "Solve it for ", step.unknown, ":").step(
            value, rules.UNEXPLAINED
        ).done()
    for step in reversed(found.eliminations[:-1]):
        working.calc(step.unknown, "Go back to ", step.unknown, ":").step(
            found.values[step.unknown], rules.UNEXPLAINED
        ).done()
    if found.conditions:
        working.say("These parameters are allowed exactly when ", *stated(found.conditions), ".")
    return working, found
