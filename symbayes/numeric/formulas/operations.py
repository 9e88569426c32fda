"""Arithmetic on numbers and forms alike."""

from collections.abc import Callable, Mapping
from typing import TypeGuard

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic import elementary
from symbayes.numeric.arithmetic.balls import (
    INFINITY,
    NIL,
    UNIT,
    Ball,
    Number,
    divide,
    finite,
    is_whole,
    sign,
    vanishes,
)
from symbayes.numeric.formulas.forms import (
    Exp,
    Form,
    Lazy,
    Log,
    Plus,
    Times,
    Value,
    Var,
    factors,
    variables,
)

_MOST_TERMS = 400


def product(coefficient: Number, powers: Mapping[Form, Number]) -> Value:
    """The plainest form of coefficient · ∏ base^exponent."""
    kept = {base: exponent for base, exponent in powers.items() if exponent != 0}
    if not kept or coefficient == 0:
        return coefficient
    if len(kept) == 1 and coefficient == 1 and UNIT in kept.values():
        return next(iter(kept))
    return Times(coefficient, kept)


def without(value: Value, base: Form) -> Value:
    """A product less its factor with this base."""
    scale, powers = factors(value)
    return product(scale, {**powers, base: NIL})


def add(*values: Value) -> Value:
    constant = NIL
    terms: dict[Form, Number] = {}
    for value in values:
        if not isinstance(value, Form):
            constant = constant + value
            continue
        scale, powers = factors(value)
        monomial = value if scale == 1 else product(UNIT, powers)
        if type(monomial) is Plus:
            constant = constant + scale * monomial.constant
            for inner, weight in monomial.terms.items():
                terms[inner] = terms.get(inner, NIL) + scale * weight
        else:
            terms[monomial] = terms.get(monomial, NIL) + scale
    terms = {monomial: weight for monomial, weight in terms.items() if weight != 0}
    if not terms or not finite(constant):
        return constant
    if len(terms) == 1:
        ((only, weight),) = terms.items()
        if constant == 0:
            return mul(only, weight)
        if type(only) is Lazy and getattr(only.function, "is_cdf", False) and constant == -weight:
            return mul(constant, only.function(mul(-UNIT, *only.args)))
    return Plus(constant, terms)


def mul(*values: Value) -> Value:
    coefficient = UNIT
    powers: dict[Form, Number] = {}
    for value in values:
        if not isinstance(value, Form):
            coefficient = coefficient * value
            continue
        scale, more = factors(value)
        coefficient = coefficient * scale
        for base, exponent in more.items():
            powers[base] = powers[base] + exponent if base in powers else exponent
    return product(coefficient, powers) if powers else coefficient


def sub(left: Value, right: Value) -> Value:
    return add(left, mul(-UNIT, right))


def div(top: Value, bottom: Value) -> Value:
    if variables(top) or variables(bottom):
        return mul(top, power(bottom, -UNIT))
    return divide(top, bottom)


def power(base: Value, exponent: Value) -> Value:
    if isinstance(exponent, Form):
        return exp(mul(exponent, log(base))) if positive(base) else Lazy(power, (base, exponent))
    if not isinstance(base, Form):
        return elementary.power(base, exponent)
    if not finite(exponent):
        raise CannotEvaluate("a variable is raised to an infinite power")
    if exponent == 1:
        return base
    scale, powers = factors(base) if is_whole(exponent) else _positive_factors(base)
    raised = {inner: weight * exponent for inner, weight in powers.items()}
    return product(elementary.power(scale, exponent), raised)


def _positive_factors(value: Form) -> tuple[Number, Mapping[Form, Number]]:
    """The factors of a value that has to be positive, split only so far that each is."""
    scale, powers = factors(value)
    sure = {b: e for b, e in powers.items() if not is_whole(e) or positive(b)}
    rest = {b: e for b, e in powers.items() if b not in sure}
    if not rest:
        return scale, sure
    if sign(scale) > 0 and len(rest) == 1 and abs(next(iter(rest.values()))) == 1:
        return scale, powers
    signed = add(product(sign(scale) * UNIT, rest))
    return abs(scale), {**sure, signed: sure.get(signed, NIL) + 1}


def exp(value: Value) -> Value:
    if not isinstance(value, Form):
        return elementary.exp(value)
    parts = []
    for term in summands(expand(value)):
        scale, powers = factors(term)
        monomial = product(UNIT, powers)
        if not powers:
            parts.append(elementary.exp(scale))
        else:
            base = monomial.arg if type(monomial) is Log else Exp(monomial)
            parts.append(product(UNIT, {base: scale}))
    return mul(*parts)


def log(value: Value) -> Value:
    if not isinstance(value, Form):
        return elementary.log(value)
    scale, powers = _positive_factors(value)
    parts = [mul(e, base.arg if type(base) is Exp else Log(base)) for base, e in powers.items()]
    return add(elementary.log(scale), *parts)


def summands(value: Value) -> list[Value]:
    if type(value) is not Plus:
        return [value]
    terms = [mul(weight, monomial) for monomial, weight in value.terms.items()]
    return terms if value.constant == 0 else [value.constant, *terms]


def expand(value: Value, wanted: Callable[[Form], bool] = bool, most: int = _MOST_TERMS) -> Value:
    """Multiply out the `wanted` sums, as far as each product stays within `most` terms."""
    if type(value) is Plus:
        return add(*[expand(term, wanted, most) for term in summands(value)])
    if type(value) is not Times:
        return value
    rest = dict(value.powers)
    opened: Value = UNIT
    for base, exponent in value.powers.items():
        if type(base) is Plus and is_whole(exponent) and 0 < exponent <= most and wanted(base):
            terms, trial = summands(expand(base, wanted, most)), opened
            for _ in range(int(exponent)):
                tick()
                so_far = summands(trial)
                if len(so_far) > 1 and len(so_far) * len(terms) > 4 * most:
                    break
                trial = add(*[mul(a, b) for a in so_far for b in terms])
            else:
                opened = trial
                del rest[base]
    if len(rest) == len(value.powers):
        return value
    common = product(value.coefficient, rest)
    return add(*[mul(common, term) for term in summands(opened)])


def settled(value: Value) -> Value:
    """A sum multiplied out, without the terms that cancel to within rounding."""
    terms = summands(expand(value, most=16) if _is_polynomial(value) else value)
    return add(*[term for term in terms if not vanishes(factors(term)[0])])


def _is_polynomial(value: Value) -> bool:
    """Whether it is one of low degree. In any other sum, a factor 1 − x is best left whole."""
    if type(value) is Plus:
        return len(value.terms) <= 16 and all(map(_is_polynomial, value.terms))
    if type(value) is Times:
        return all(
            is_whole(e) and abs(e) <= 4 and _is_polynomial(b) for b, e in value.powers.items()
        )
    return type(value) is Var or not isinstance(value, Form)


def substitute(value: Value, values: Mapping[Form, Value], settle: bool = False) -> Value:
    """Put values for variables, or for larger forms. With `settle`, sums are `settled`."""
    changed = frozenset().union(*[form.variables for form in values])
    done = dict(values)

    def visit(part: Value) -> Value:
        if type(part) is tuple:
            return tuple(map(visit, part))
        if not isinstance(part, Form) or changed.isdisjoint(part.variables):
            return part
        if part not in done:
            done[part] = rebuild(part)
        return done[part]

    def rebuild(part: Form) -> Value:
        if type(part) is Plus:
            total = add(part.constant, *[mul(w, visit(m)) for m, w in part.terms.items()])
            return settled(total) if settle and isinstance(total, Form) else total
        if type(part) is Times:
            if any(is_gate(base) and visit(base) == 0 for base in part.powers):
                return NIL
            kept = {b: e for b, e in part.powers.items() if changed.isdisjoint(b.variables)}
            raised = [
                exp(mul(e, visit(b.arg))) if type(b) is Exp else power(visit(b), e)
                for b, e in part.powers.items()
                if b not in kept
            ]
            return mul(product(part.coefficient, kept), *raised)
        if type(part) is Exp:
            return exp(visit(part.arg))
        if type(part) is Log:
            return log(visit(part.arg))
        return part.function(*map(visit, part.args)) if type(part) is Lazy else part

    return visit(value)


def at(value: Value, known: dict[Form, Number]) -> Number:
    """`substitute`, made fast for when every variable is `known`. Parts are added to `known`."""
    if not isinstance(value, Form):
        return value
    found = known.get(value)
    if found is not None:
        return found
    if type(value) is Plus:
        found = value.constant
        for monomial, weight in value.terms.items():
            found = at(monomial, known) * weight + found
    elif type(value) is Times:
        if any(is_gate(base) and at(base, known) == 0 for base in value.powers):
            return NIL
        found, exponent = value.coefficient, NIL
        for base, e in value.powers.items():
            if type(base) is Exp:
                exponent = at(base.arg, known) * e + exponent
            else:
                found = elementary.power(at(base, known), e) * found
        return elementary.exp(exponent) * found
    elif type(value) is Exp:
        found = elementary.exp(at(value.arg, known))
    elif type(value) is Log:
        found = elementary.log(at(value.arg, known))
    elif type(value) is Lazy and not value.bound and tuple not in map(type, value.args):
        found = value.function(*[at(arg, known) for arg in value.args])
    else:
        found = substitute(value, {var: known[var] for var in value.variables}, settle=True)
    known[value] = found
    return found


def bounds(value: Value) -> tuple[Number, Number]:
    """Numbers between which the value stays, from the ranges of its variables."""
    if not isinstance(value, Form):
        return value, value
    if type(value) is Var:
        return value.low, value.high
    if type(value) is Plus:
        value.bounds = value.bounds or _bounds_of_sum(value)
        return value.bounds
    if factors(value)[0] != 1:
        return _bounds_of_sum(value)
    if type(value) is Times and all(map(positive, value.powers)):
        fractions = all(sign(e) > 0 and bounds(b)[1] == 1 for b, e in value.powers.items())
        return NIL, UNIT if fractions else INFINITY
    squares = type(value) is Times and all(
        is_whole(e / 2) or positive(base) for base, e in value.powers.items()
    )
    return (NIL if squares or type(value) is Exp else -INFINITY), INFINITY


def _bounds_of_sum(value: Form) -> tuple[Number, Number]:
    tick()
    low = high = NIL
    for term in summands(value):
        scale, powers = factors(term)
        if powers and vanishes(scale):
            return -INFINITY, INFINITY
        ends = [scale * end for end in bounds(product(UNIT, powers))][
            :: sign(scale) if powers else 1
        ]
        low, high = low + ends[0], high + ends[1]
    return low, high


def positive(value: Value) -> bool:
    """Whether the value is above 0 wherever its variables may be."""
    if type(value) is Exp:
        return True
    if type(value) is Times and not vanishes(value.coefficient) and sign(value.coefficient) > 0:
        return all(not is_whole(e) or positive(base) for base, e in value.powers.items())
    low = bounds(value)[0]
    if vanishes(low):
        open_ended = isinstance(value, Form) and not any(v.whole for v in value.variables)
        return open_ended and type(low) is not Ball
    return sign(low) > 0


def known_sign(value: Value) -> int:
    """1 or −1 if the value has that sign wherever its variables may be, and otherwise 0."""
    return positive(value) - positive(mul(-UNIT, value))


def gate(value: Value, closed: bool) -> Value:
    """1 where the value is above 0, or is 0 and the gate is `closed`; otherwise 0."""
    if not isinstance(value, Form):
        return UNIT if sign(value) + closed > 0 else NIL
    low, high = bounds(value)
    if positive(value) or (closed and low == 0):
        return UNIT
    if positive(mul(-UNIT, value)) or (high == 0 and not closed):
        return NIL
    return Lazy(gate, (value, closed))


def is_gate(form: Form) -> TypeGuard[Lazy]:
    return type(form) is Lazy and form.function is gate
