"""The facts about a model as rules on forms, and the range that they leave each input."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from symbayes.errors import CannotEvaluate, DoesNotExist, ModelError
from symbayes.model.quantities import QUANTITIES
from symbayes.model.terms import Each, Relation, Term, Whole
from symbayes.numeric.arithmetic.balls import INFINITY, NIL, Number, Q, is_whole, sign
from symbayes.numeric.formulas.forms import Form, Plus, Value, Var, flat, variables
from symbayes.numeric.formulas.operations import add, bounds, gate, mul, sub, substitute
from symbayes.numeric.formulas.polynomials import coefficients
from symbayes.numeric.interpreter import Valuation, entrywise, evaluate
from symbayes.numeric.interpreter import count as length_of
from symbayes.numeric.solving.roots import increasing

FAILURES = (CannotEvaluate, DoesNotExist, ModelError)


@dataclass(frozen=True, eq=False)
class _Later:
    stand_in: Var
    meaning: Value
    count: int
    later: "_Later | None"


@dataclass(frozen=True)
class Rule:
    """That `form` is > 0, ≥ 0, = 0, ≠ 0, or "whole".

    In a long sum, one variable stands in for all the `later` terms, so that a step is short.
    """

    op: str
    form: Value
    later: "_Later | None" = None

    @property
    def parts(self) -> int:
        """How many inputs are still to be chosen."""
        return len(variables(self.form)) + (self.later.count - 1 if self.later else 0)

    def after(self, var: Var, x: Number) -> "Rule":
        if not self.later:
            return Rule(self.op, substitute(self.form, {var: x}))
        form = substitute(self.form, {var: x, self.later.stand_in: self.later.meaning})
        return Rule(self.op, form, self.later.later)

    def shortened(self, places: Mapping[Form, int]) -> "Rule":
        """The same rule, for variables that are chosen in the order of their `places`."""
        form = self.form
        if (
            type(form) is not Plus
            or len(form.terms) < 8
            or not all(v in places for v in form.terms)
        ):
            return self
        first, *rest = sorted(form.terms, key=places.__getitem__)
        later = None
        for count, var in enumerate(reversed(rest), 1):
            meaning = add(mul(form.terms[var], var), later.stand_in if later else NIL)
            later = _Later(Var(*bounds(meaning)), meaning, count, later)
        start = add(form.constant, mul(form.terms[first], first))
        return Rule(self.op, add(start, later.stand_in) if later else start, later)

    def met(self, x: Number) -> bool:
        if self.op in ">≥":
            return bool(gate(x, self.op == "≥"))
        return is_whole(x) if self.op == "whole" else (sign(x) == 0) == (self.op == "=")


def rules_of(fact: Term, scope: Valuation) -> list[Rule]:
    """A fact as rules on forms. One that cannot be put so is only checked at the end."""
    if fact.has(*QUANTITIES):
        return []
    with suppress(*FAILURES):
        if isinstance(fact, Each):
            places = range(1, length_of(fact.size, scope) + 1)
            return [r for k in places for r in rules_of(fact.body, scope.counting(fact.var, Q(k)))]
        if isinstance(fact, Whole):
            return [Rule("whole", form) for form in flat(evaluate(fact.arg, scope))]
        if isinstance(fact, Relation):
            sides = [evaluate(side, scope) for side in (fact.left, fact.right)]
            lead = entrywise(sub, *(sides[::-1] if fact.op in "<≤" else sides))
            op = {"<": ">", "≤": "≥", "≈": "="}.get(fact.op, fact.op)
            return [Rule(op, form) for form in flat(lead)]
    return []


def allowed(rules: list[Rule], var: Var) -> tuple[Number, Number]:
    """The values that the linear rules allow, whatever the other inputs turn out to be."""
    lows, highs = [var.low, -INFINITY], [var.high, INFINITY]
    for rule in rules:
        offset, slope = coefficients(rule.form, var, 1) or (NIL, NIL)
        if rule.op in ">≥=" and not variables(slope) and sign(slope):
            least, most = bounds(offset)
            (lows if sign(slope) > 0 else highs).append(-most / slope)
            if rule.op == "=":
                (highs if sign(slope) > 0 else lows).append(-least / slope)
    return max(lows, key=increasing), min(highs, key=increasing)
