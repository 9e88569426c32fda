"""From a resolved term to its value: a number, a form in the variables still bound, or a vector."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import singledispatch
from typing import Any

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate, ModelError
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES, Chance, Prob, Random
from symbayes.numeric.arithmetic import special
from symbayes.numeric.arithmetic.balls import INFINITY, NIL, UNIT, Q, finite, is_whole, size, within
from symbayes.numeric.arithmetic.elementary import as_whole, log1p
from symbayes.numeric.arithmetic.work import Undefined, current, notice, remembered
from symbayes.numeric.formulas import functions
from symbayes.numeric.formulas.forms import Lazy, Value, Var, factors, variables
from symbayes.numeric.formulas.operations import add, div, exp, gate, mul, power, sub, summands
from symbayes.numeric.function_values import FUNCTIONS
from symbayes.numeric.inputs import parameters_used
from symbayes.numeric.integration.integrals import between
from symbayes.numeric.integration.sums import SHORT, summate

LONGEST = 1_000_000
"""The most entries of a vector, or factors of a product."""


@dataclass(frozen=True, eq=False)
class Valuation:
    """The `values` of symbols, the model's `parameters`, and the random variables as `drawn`.

    With `unscaled`, a density that cannot be normalised stands for itself, as it may after ∝.
    """

    model: Model
    values: Mapping[t.Sym, Value]
    parameters: Mapping[t.Sym, Value]
    drawn: Mapping[str, Value] = field(default_factory=dict)
    unscaled: bool = False

    def counting(self, index: t.Sym, value: Value) -> Valuation:
        """With an index bound, which has nothing to do with a parameter of the same name."""
        values = {**self.values, index: value}
        return Valuation(self.model, values, self.parameters, self.drawn, self.unscaled)

    def varying(self, symbol: t.Sym, value: Value) -> Valuation:
        """With a symbol bound in the model too, as a is in d/da E[X]."""
        return replace(self.counting(symbol, value), parameters={**self.parameters, symbol: value})


def evaluate(term: t.Term, scope: Valuation) -> Value:
    if not isinstance(term, (t.Binder, t.Vec, *QUANTITIES)):
        return meaning(term, scope)
    # Keyed by identity, so the entry holds on to the objects that it names.
    used = [(symbol, scope.values.get(symbol)) for symbol in term.free]
    held = (scope.model, scope.parameters, scope.drawn)
    key = (term, scope.unscaled, *map(id, held), frozenset((s, id(v)) for s, v in used))
    return remembered(key, lambda: (meaning(term, scope), used, held))[0]


@singledispatch
def meaning(term: t.Term, scope: Valuation) -> Value:
    raise CannotEvaluate(f"a {type(term).__name__} has no value as a number")


@singledispatch
def complement(term: t.Term, scope: Valuation) -> Value:
    """1 less the value, which for a probability near 1 is not found by subtraction."""
    return sub(UNIT, scalar(term, scope))


def scalar(term: t.Term, scope: Valuation) -> Value:
    found = evaluate(term, scope)
    if type(found) is tuple:
        raise CannotEvaluate("a vector stands where a number is needed")
    return found


def count(term: t.Term, scope: Valuation) -> int:
    found = scalar(term, scope)
    whole = None if variables(found) else as_whole(found)
    if whole is None or not 0 <= whole <= LONGEST:
        raise CannotEvaluate(f"the length of a vector is a whole number up to {LONGEST}")
    return whole


def entrywise(operation: Callable[..., Value], *values: Value) -> Value:
    lengths = {len(value) for value in values if type(value) is tuple}
    if not lengths:
        return operation(*values)
    if len(lengths) > 1:
        raise ModelError("vectors of different lengths are combined")
    return tuple(
        entrywise(operation, *[v[k] if type(v) is tuple else v for v in values])
        for k in range(lengths.pop())
    )


def postpone(term: t.Term, scope: Valuation) -> Lazy:
    """A term that can only be read once its variables are numbers, such as ∏ up to k."""
    maps: tuple[Mapping[Any, Value], ...] = (scope.values, scope.parameters, scope.drawn)
    waiting = [{name: v for name, v in one.items() if variables(v)} for one in maps]

    def resume(*args: tuple[Value, ...]) -> Value:
        if variables(args):
            return Lazy(resume, args)
        values, parameters, drawn = (
            {**one, **dict(zip(names, known, strict=True))}
            for one, names, known in zip(maps, waiting, args, strict=True)
        )
        return meaning(term, Valuation(scope.model, values, parameters, drawn, scope.unscaled))

    return Lazy(resume, tuple(tuple(one.values()) for one in waiting))


@meaning.register
def _num(term: t.Num, scope: Valuation) -> Value:
    notice(term.value.denominator.bit_length())
    return Q(term.value.numerator, term.value.denominator)


@meaning.register
def _const(term: t.Const, scope: Valuation) -> Value:
    return INFINITY if term == t.INF else special.pi() if term == t.PI else exp(UNIT)


@meaning.register
def _sym(term: t.Sym, scope: Valuation) -> Value:
    if term not in scope.values:
        raise CannotEvaluate(f"{term.name} has no value")
    return scope.values[term]


@meaning.register
def _random(term: Random, scope: Valuation) -> Value:
    if term.name not in scope.drawn:
        raise CannotEvaluate(f"{term.name} is random, so it has no single value")
    return scope.drawn[term.name]


@meaning.register
def _idx(term: t.Idx, scope: Valuation) -> Value:
    return entry_of(evaluate(term.base, scope), scalar(term.index, scope))


def entry_of(vector: Value, index: Value) -> Value:
    if type(vector) is not tuple:
        raise CannotEvaluate("a number has no entries")
    if variables(index) and type(vector[0]) is tuple:
        return entrywise(lambda *column: entry_of(column, index), *vector)
    if variables(index):
        return Lazy(entry_of, (vector, index))
    place = as_whole(index)
    if place is None or not 1 <= place <= len(vector):
        raise Undefined(f"a vector of {len(vector)} entries has no entry {index}")
    return vector[place - 1]


@meaning.register
def _vec(term: t.Vec, scope: Valuation) -> Value:
    return tuple([evaluate(item, scope) for item in term.items])


@meaning.register
def _add(term: t.Add, scope: Valuation) -> Value:
    match term.terms:
        case (t.Num(value=1), t.Neg(Chance() as chance)):
            return complement(chance, scope)
    parts = [evaluate(part, scope) for part in term.terms]
    # Exact addends and those of a form round nothing away yet, but may later.
    sizes = [size(c) for part in parts if type(c := factors(part)[0]) is Q and c]
    notice(max(sizes, default=0) - min(sizes, default=0))
    return entrywise(add, *parts)


@meaning.register
def _neg(term: t.Neg, scope: Valuation) -> Value:
    return entrywise(mul, -UNIT, evaluate(term.arg, scope))


@meaning.register
def _mul(term: t.Mul, scope: Valuation) -> Value:
    for part in term.factors:
        # An indicator switches off factors that have no value where it is 0.
        if isinstance(part, t.Call) and part.name == "indicator" and evaluate(part, scope) == 0:
            return NIL
    return entrywise(mul, *[evaluate(part, scope) for part in term.factors])


@meaning.register
def _div(term: t.Div, scope: Valuation) -> Value:
    return entrywise(div, evaluate(term.top, scope), evaluate(term.bottom, scope))


@meaning.register
def _pow(term: t.Pow, scope: Valuation) -> Value:
    if term.base == t.E:
        return entrywise(exp, evaluate(term.exponent, scope))
    return entrywise(power, evaluate(term.base, scope), evaluate(term.exponent, scope))


@meaning.register
def _call(term: t.Call, scope: Valuation) -> Value:
    args = [evaluate(arg, scope) for arg in term.args]
    function = FUNCTIONS[term.name]
    if term.name == "log" and isinstance(term.args[0], Prob | Chance | Density):
        if args[0] == 0:
            return -INFINITY
        if isinstance(term.args[0], Chance) and not variables(args[0]) and float(args[0]) > 0.999:
            return log1p(-complement(term.args[0], scope))
    if term.name not in ("multinomial", "vector_beta"):
        return entrywise(function, *args)
    if type(args[-1]) is not tuple:
        raise CannotEvaluate("a number stands where a vector is needed")
    return function(*args)


@meaning.register
def _relation(term: t.Relation, scope: Valuation) -> Value:
    """1 where a statement holds, and 0 where it does not."""
    left, right = evaluate(term.left, scope), evaluate(term.right, scope)
    if term.op in "=≈≠":
        same = entrywise(functions.equal, left, right)
        same = mul(*same) if type(same) is tuple else same
        return sub(UNIT, same) if term.op == "≠" else same
    if term.op not in "<≤>≥":
        raise CannotEvaluate(f"{term.op} is no condition on numbers")
    lead = entrywise(_lead, *((left, right) if term.op in ">≥" else (right, left)))
    return mul(*[gate(x, term.op in "≤≥") for x in (lead if type(lead) is tuple else (lead,))])


def _lead(larger: Value, smaller: Value) -> Value:
    return NIL if larger == smaller else sub(larger, smaller)


@meaning.register
def _whole(term: t.Whole, scope: Valuation) -> Value:
    return functions.whole(scalar(term.arg, scope))


def _each_index(term: t.Binder, scope: Valuation, indices: range, skip: Any = ()) -> list[Value]:
    found = []
    for k in indices:
        tick()
        if k not in skip:
            found.append(evaluate(term.body, scope.counting(term.var, Q(k))))
    return found


@meaning.register
def _seq(term: t.Seq | t.Each, scope: Valuation) -> Value:
    entries = _each_index(term, scope, range(1, count(term.size, scope) + 1))
    return mul(*entries) if isinstance(term, t.Each) else tuple(entries)


def _with_varying_limits(term: t.Sum | t.Prod, scope: Valuation, low: Value, high: Value) -> Value:
    """A sum stays a form that can be bounded, if strict work needs that and its limits count."""
    plain = isinstance(term, t.Sum) and not term.skip and not term.body.has(t.Idx)
    if not (plain and current().strict and _is_count(low) and _is_count(high)):
        return postpone(term, scope)
    k = between(low, high, whole=True)
    return summate(scalar(term.body, scope.counting(term.var, k)), k, low, high)


def _is_count(value: Value) -> bool:
    """Whether it is infinite, or a polynomial with whole coefficients in whole variables."""
    return not finite(value) or all(
        is_whole(scale)
        and all(type(b) is Var and b.whole and is_whole(e) and e > 0 for b, e in powers.items())
        for scale, powers in map(factors, summands(value))
    )


@meaning.register
def _range(term: t.Sum | t.Prod, scope: Valuation) -> Value:
    if term.var in parameters_used(term.body, scope.model):
        raise CannotEvaluate(f"{term.var.name} is both an index and a parameter of the model")
    low, high, *skipped = (scalar(part, scope) for part in (term.low, term.high, *term.skip))
    if variables((low, high, *skipped)):
        return _with_varying_limits(term, scope, low, high)
    first, last, *skip = (as_whole(end) if finite(end) else 0 for end in (low, high, *skipped))
    if first is None or last is None:
        raise Undefined("the limits of a sum or a product are whole numbers")
    bounded = finite(low) and finite(high)
    if isinstance(term, t.Prod):
        if not bounded or last - first > LONGEST:
            raise CannotEvaluate(f"a product has at most {LONGEST} factors")
        return entrywise(mul, *_each_index(term, scope, range(first, last + 1), skip))
    if bounded and last - first < (LONGEST if term.body.has(t.Idx) else 10 * SHORT):
        return entrywise(add, *_each_index(term, scope, range(first, last + 1), skip))
    return _series(term, scope, low, high, [Q(j) for j in skip if j is not None])


def _series(term: t.Sum, scope: Valuation, low: Value, high: Value, skip: list[Value]) -> Value:
    """A long sum as a function of its count, in runs between the terms that it skips."""
    k = Var(low, high, whole=True)
    body = scalar(term.body, scope.counting(term.var, k))
    holes = sorted({j for j in skip if within(j, low, high)})
    starts, stops = [low, *(j + 1 for j in holes)], [*(j - 1 for j in holes), high]
    return add(*[summate(body, k, a, b) for a, b in zip(starts, stops, strict=True)])
