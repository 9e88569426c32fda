"""The value of a term, at whatever precision it takes for every digit to be right."""

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar

from mpmath import mp
from mpmath.libmp import finf, fninf, fzero, mpf_pos

from symbayes.errors import CannotEvaluate, DoesNotExist, ModelError, TooLarge
from symbayes.model.model import Model
from symbayes.model.terms import Num, Sym, Term
from symbayes.numeric.arithmetic.balls import (
    Ball,
    Number,
    Q,
    as_arb,
    as_mpmath,
    finite,
    sign,
    size,
    vanishes,
)
from symbayes.numeric.arithmetic.work import Coarse, Work, current, working
from symbayes.numeric.formulas.forms import Value, flat
from symbayes.numeric.interpreter import Valuation, evaluate

Exact: TypeAlias = Fraction | tuple["Exact", ...]
Point: TypeAlias = Mapping[Sym, Exact]
_Result = TypeVar("_Result")

MOST_DIGITS = 1000
GUARD = 16
"""Bits beyond those asked for, which cover what the estimates of error leave out."""
_ZERO_BITS, _BITS_TO_TELL_FROM_ZERO = 180, 8192
_MOST_BITS, _MOST_BITS_OF_QUADRATURE = 200_000, 8_000


def bits(digits: int) -> int:
    if digits < 1:
        raise ModelError("the number of digits is at least 1")
    if digits > 2 * MOST_DIGITS:
        raise TooLarge(f"at most {MOST_DIGITS} digits can be asked for")
    return math.ceil(digits * math.log2(10)) + GUARD


class Short(Coarse):
    """A result needs `goal` bits of its integrals."""

    def __init__(self, goal: int) -> None:
        super().__init__("too many digits cancel")
        self.goal = goal


class NearZero(CannotEvaluate):
    def __init__(self, error: int) -> None:
        super().__init__(
            f"the value cannot be told from 0: it is within 1e{error * 301 // 1000 + 1} of it"
        )


class Site:
    """A model at a point. It keeps the integrals that it has done, for the next term.

    At a `strict` site, nested integrals and sums are bounded or refused, and never sampled.
    """

    def __init__(
        self,
        model: Model,
        point: Point,
        caches: dict[Any, Any] | None = None,
        *,
        strict: bool = False,
    ) -> None:
        self.model, self.point, self.strict = model, point, strict
        values = {symbol: as_rationals(value) for symbol, value in point.items()}
        self.scope = Valuation(model, values, values)
        self.caches = {} if caches is None else caches
        self.variations: dict[Any, list[tuple[Point, Valuation]]] = {}
        stated = (
            *(d.value for d in (*model.definitions, *model.observed)),
            *(v.dist for v in model.variables),
        )
        self.height = _height(stated, flat(tuple(values.values())))

    def attempt(self, run: Callable[[Work], _Result], goal: int) -> _Result:
        """Run at rising precision, for as long as `run` asks for more."""
        spare, retries = 64 + 32 * min(self.height // 22, 8), 0
        while True:
            goal = -(-goal // 8) * 8
            cache = self.caches.setdefault((goal, spare, self.strict), {})
            work = Work(goal, goal + spare, strict=self.strict, cache=cache)
            try:
                with working(work):
                    return run(work)
            except Short as short:
                wanted = max(short.goal, goal + 8)
                retries += 1
                if retries > 12 or wanted > (
                    _MOST_BITS_OF_QUADRATURE if work.costly else _MOST_BITS
                ):
                    raise CannotEvaluate(str(short)) from None
                goal, spare = wanted, spare + 8 * retries
            except (Coarse, DoesNotExist) as error:
                retries += 4 if isinstance(error, Coarse) else 8
                if isinstance(error, Coarse) and retries > 16:
                    raise CannotEvaluate(str(error)) from None
                if isinstance(error, DoesNotExist) and (retries > 8 or not work.guessed):
                    raise
                if isinstance(error, DoesNotExist):
                    # It rests on a number taken for 0, which may only have been rounded away.
                    goal = max(2 * goal, work.absorbed + goal)
                    if goal > (_MOST_BITS_OF_QUADRATURE if work.costly else _MOST_BITS):
                        raise CannotEvaluate("too many digits cancel") from None
                spare = 2 * spare + work.goal
            except RecursionError:
                raise TooLarge("the formula is nested too deeply") from None


def as_rationals(value: Exact) -> Value:
    if isinstance(value, tuple):
        return tuple(map(as_rationals, value))
    return Q(value.numerator, value.denominator)


def as_fractions(value: Value) -> Exact:
    if type(value) is tuple:
        return tuple(map(as_fractions, value))
    return Fraction(int(value.numerator), int(value.denominator))


def require(goal: int) -> None:
    """Start again at a higher precision, unless this one is enough."""
    if current().goal < goal:
        raise Short(goal)


def insist(found: Value, wanted: int) -> None:
    """Ask for more precision unless each number has the `wanted` bits or is taken for 0."""
    work, needs = current(), [0]
    for x in flat(found):
        if type(x) is not Ball or x.bits >= wanted - GUARD // 2:
            continue
        if x.bits:
            needs.append(work.goal + wanted - x.bits + 8)
        elif work.goal < (sure := max(_ZERO_BITS, wanted, work.absorbed + 48)):
            needs.append(max(sure + wanted, 2 * work.goal))
    require(max(needs))


def export(found: Value, wanted: int) -> Any:
    """As mpmath numbers, which keep their digits whatever the caller's precision."""
    if type(found) is tuple:
        return tuple(export(entry, wanted) for entry in found)
    if not finite(found):
        return mp.make_mpf(finf if sign(found) > 0 else fninf)
    return mp.make_mpf(fzero if vanishes(found) else mpf_pos(as_mpmath(as_arb(found)), wanted, "n"))


def value(
    term: Term, model: Model, point: Point | None = None, digits: int = 50, *, strict: bool = False
) -> Any:
    """The value as an mpf, or a tuple of them, from the densities alone.

    It raises `CannotEvaluate` if it cannot vouch for every digit, and `DoesNotExist` if there is
    certainly no value: `Undefined` at a pole or a negative base, `Diverges` for an integral.
    A number that stays too small to be told from 0 is 0, unless `strict` asks for `NearZero`.
    Only with `strict` are nested integrals and sums bounded too, so that no peak can be missed.
    """
    return _value(model.resolve(term), Site(model, point or {}, strict=strict), bits(digits))


def holds(resolved: Term, model: Model, point: Point | None = None) -> bool:
    """Whether a resolved condition, such as one of the model's assumptions, is met."""
    return bool(_value(resolved, Site(model, point or {}), bits(10)))


def exact(term: Term) -> Exact | None:
    """The value of a formula in numerals alone, if it is rational."""
    try:
        with working(Work(64, 64)):
            found = evaluate(term, Valuation(Model(), {}, {}))
    except (CannotEvaluate, DoesNotExist, KeyError):
        return None
    return as_fractions(found) if all(type(x) is Q for x in flat(found)) else None


def _value(resolved: Term, site: Site, wanted: int) -> Any:
    # Powers of a large or a long input can cancel, as in the central moments of a narrow law.
    depth = wanted + min(12 * max(site.height, _height([resolved])), 1600)

    def run(work: Work) -> Any:
        found = evaluate(resolved, site.scope)
        insist(found, wanted)
        blurs = [size(x) for x in flat(found) if type(x) is Ball and not x.bits]
        if work.guessed or blurs:
            require(max(wanted + max(depth, _ZERO_BITS), work.absorbed + 48))
        if blurs and max(blurs) > -depth:
            require(work.goal + max(blurs) + depth + 16)
        if site.strict and not work.costly and (blurs or (work.guessed and 0 in flat(found))):
            require(min(4 * work.goal, _BITS_TO_TELL_FROM_ZERO))
        if site.strict and blurs:
            raise NearZero(max(blurs))
        return export(found, wanted)

    return site.attempt(run, wanted + 8)


def _height(terms: Iterable[Term], numbers: Iterable[Number] = ()) -> int:
    """The bits of the longest numerator or denominator that is written in the terms."""
    written = [part.value for term in terms for part in term.walk() if isinstance(part, Num)]
    parts = (n for x in (*written, *numbers) for n in (x.numerator, x.denominator))
    return max((int(n.bit_length()) for n in parts), default=0)
