"""Forms: functions of the variables that are still to be integrated, summed or maximised over.

A term is compiled to a form by evaluating all that does not depend on those variables. Like powers
are merged, so the density of a thousand observations costs no more at a node than that of one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias, TypeGuard

from symbayes.numeric.arithmetic.balls import INFINITY, UNIT, Number

Value: TypeAlias = Any
"""A number, a form, or a tuple of values."""

_NONE: frozenset[Var] = frozenset()


class Form:
    __slots__ = ("_hash", "key", "variables")
    key: Any
    variables: frozenset[Var]

    def _identify(self, key: Any, parts: Iterable[Value]) -> None:
        self.key = key
        self._hash = hash(key)
        self.variables = _NONE.union(*map(variables, parts))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and self.key == other.key)

    def parts(self) -> Iterable[Value]:
        return ()


class Var(Form):
    """A variable that stays between `low` and `high`: strictly, unless it is `whole`."""

    __slots__ = ("high", "low", "whole")

    def __init__(self, low: Number = -INFINITY, high: Number = INFINITY, whole: bool = False):
        self.low, self.high, self.whole = low, high, whole
        self._identify(id(self), ())
        self.variables = frozenset((self,))


class Plus(Form):
    """constant + Σ coefficient · monomial."""

    __slots__ = ("bounds", "constant", "terms")

    def __init__(self, constant: Number, terms: dict[Form, Number]) -> None:
        self.constant, self.terms = constant, terms
        self.bounds: tuple[Number, Number] | None = None  # kept once they are found
        self._identify((constant, frozenset(terms.items())), terms)

    def parts(self) -> Iterable[Value]:
        return self.terms


class Times(Form):
    """coefficient · ∏ base^exponent."""

    __slots__ = ("coefficient", "powers")

    def __init__(self, coefficient: Number, powers: dict[Form, Number]) -> None:
        self.coefficient, self.powers = coefficient, powers
        self._identify((frozenset(powers.items()), coefficient), powers)

    def parts(self) -> Iterable[Value]:
        return self.powers


class _Unary(Form):
    __slots__ = ("arg",)

    def __init__(self, arg: Form) -> None:
        self.arg = arg
        self._identify((type(self).__name__, arg), (arg,))

    def parts(self) -> Iterable[Value]:
        return (self.arg,)


class Exp(_Unary):
    """The exponential of one monomial, whose coefficient is the exponent in a `Times`."""

    __slots__ = ()


class Log(_Unary):
    __slots__ = ()


class Lazy(Form):
    """`function(*args)`, which is called again whenever the arguments change.

    An integral or a sum binds the variable `bound`.
    """

    __slots__ = ("args", "bound", "function")

    def __init__(
        self, function: Callable[..., Value], args: tuple[Value, ...], bound: Var | None = None
    ) -> None:
        self.function, self.args, self.bound = function, args, bound
        self._identify((function, args), args)
        self.variables -= {bound}

    def parts(self) -> Iterable[Value]:
        return self.args


def variables(value: Value) -> frozenset[Var]:
    if isinstance(value, Form):
        return value.variables
    return _NONE.union(*map(variables, value)) if type(value) is tuple else _NONE


def flat(value: Value) -> list[Value]:
    return [leaf for part in value for leaf in flat(part)] if type(value) is tuple else [value]


def atoms(value: Value, var: Var) -> list[Form]:
    """The forms within this one that depend on `var`, outermost first, not looking into sums
    and integrals that are still to be done."""
    found: dict[Form, None] = {}
    stack = [value]
    while stack:
        part = stack.pop()
        if type(part) is tuple:
            stack.extend(part)
        elif var in variables(part) and part not in found:
            found[part] = None
            if not (isinstance(part, Lazy) and part.bound):
                stack.extend(part.parts())
    return list(found)


def is_nested(value: Value, var: Var) -> bool:
    """Whether each value of `var` takes a sum or an integral of its own."""
    return any(type(part) is Lazy and part.bound for part in atoms(value, var))


def calls(value: Value, *functions: Callable[..., Value]) -> TypeGuard[Lazy]:
    """Whether the value is a call of one of these functions."""
    return type(value) is Lazy and value.function in functions


def factors(value: Value) -> tuple[Number, Mapping[Form, Number]]:
    """A value as a coefficient and powers."""
    if type(value) is Times:
        return value.coefficient, value.powers
    return (UNIT, {value: UNIT}) if isinstance(value, Form) else (value, {})
