"""Worked examples for quantities that have no closed form, such as a credible interval."""

from collections.abc import Mapping
from typing import Any

from symbayes.api.derivation import Derivation
from symbayes.api.examples import Example, introduction
from symbayes.api.numerals import DIGITS, numeral
from symbayes.api.values import read_values, with_values
from symbayes.kernel.argument import Argument, Chain, Step
from symbayes.model.model import Model
from symbayes.model.terms import Relation, Term, Vec, equals
from symbayes.printing import Notation
from symbayes.render import in_notation
from symbayes.verification.evaluation import evaluate_term


def computed_example(
    quantity: Term, model: Model, values: Mapping[Any, Any], notation: Notation
) -> Derivation:
    """A derivation with no steps, whose example gives the quantity's value as a decimal."""
    asked = Argument("", model, (), (), (), (equals(quantity, quantity),), ())
    chosen = read_values(values, asked, in_notation(asked, notation)[1])
    model, known = with_values(asked, chosen)
    found = evaluate_term(quantity, model, DIGITS + 4)
    value = Vec(tuple(map(numeral, found))) if isinstance(found, tuple) else numeral(found)
    result = Relation("≈", quantity, value)
    words = (*introduction(asked, chosen, known, [])[:-1], ", numerically", ":")
    blocks = (
        words if chosen else ("Numerically", ":"),
        Chain(quantity, (Step("≈", value, ()),), model),
    )
    argument = Argument("", model, (), (), (), (result,), ())
    return Derivation(argument, chosen, worked=Example(blocks, (result,), value, ()))
