"""A closed form as a Python function on NumPy arrays or on mpmath numbers.

SymPy's `lambdify` supplies each special function. Sums, products and vectors, which it gets wrong
or cannot print, are interpreted here. No text of the caller's is ever compiled.
"""

import inspect
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from keyword import iskeyword
from typing import Any, Literal

import mpmath
import numpy as np
import sympy
from scipy import special  # type: ignore[import-untyped]

from symbayes.bridge.outward import to_sympy
from symbayes.errors import CannotEvaluate, ModelError
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import Largest
from symbayes.model.substitution import vector
from symbayes.model.supports import Counts, Interval, Simplex
from symbayes.model.terms import Term

Module = Literal["numpy", "mpmath"]
_Values = Mapping[t.Sym, Any]

_COMPARISONS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
_SLACK = 1e-9  # Floats that are meant to sum to 1 seldom do so exactly.
_MOST_CANCELLATION = 1e-4
_GUARD_DIGITS = (15, 40, 120, 400)


# Where `lambdify` has no translation, a wrong one, or one that loses a tail.
_DIRECT: dict[tuple[str, Module], Callable[..., Any]] = {
    ("normal_cdf", "numpy"): special.ndtr,
    ("normal_cdf", "mpmath"): mpmath.ncdf,
    ("hyp1f1", "numpy"): special.hyp1f1,
    ("regularised_beta", "mpmath"): lambda x, a, b: mpmath.betainc(a, b, 0, x, regularized=True),
}


@cache
def _special(name: str, module: Module) -> Callable[..., Any]:
    """A function of the table, as SciPy or mpmath computes it."""
    if (name, module) in _DIRECT:
        return _DIRECT[name, module]
    symbols = t.symbols(f.FUNCTIONS[name].parameters)
    call = to_sympy(t.Call(name, symbols))
    libraries = ["scipy", "numpy"] if module == "numpy" else "mpmath"
    return sympy.lambdify([to_sympy(s) for s in symbols], call, libraries)  # type: ignore[no-any-return]


class _Interpreter:
    """Evaluates terms in mpmath. A vector is a list of its entries."""

    module: Module = "mpmath"

    def __init__(self) -> None:
        self.totals: dict[Term, tuple[list[Any], Any]] = {}

    def __call__(self, term: Term, values: _Values) -> Any:
        if not isinstance(term, t.Sum | t.Prod):
            return self.compute(term, values)
        # A sum such as α₀ recurs in each term of another, so its last value is kept.
        inputs, last = [values[symbol] for symbol in term.free], self.totals.get(term)
        if last is None or not all(map(operator.is_, inputs, last[0])):
            last = self.totals[term] = inputs, self.compute(term, values)
        return last[1]

    def compute(self, term: Term, values: _Values) -> Any:
        match term:
            case t.Num(value, _):
                return self.number(value)
            case t.Const(name):
                return self.number({"pi": mpmath.pi, "e": mpmath.e, "inf": mpmath.inf}[name])
            case t.Sym():
                return values[term]
            case t.Idx(base, index):
                return self.entry(self(base, values), self(index, values))
            case t.Vec(items):
                return [self(item, values) for item in items]
            case t.Seq(body, var, size) | t.Each(body, var, size):
                each = [self(body, {**values, var: k}) for k in self.range(t.ONE, size, values)]
                return each if isinstance(term, t.Seq) else reduce(operator.and_, each, True)
            case Largest(body, var, size):
                each = [self(body, {**values, var: k}) for k in self.range(t.ONE, size, values)]
                return reduce(_special("max", self.module), each)
            case t.Relation() | t.Whole():
                return self.holds(term, values)
            case t.Call():
                return self.call(term, values)
            case Density():
                return self.density(term, values)
        return self.arithmetic(term, values)

    def arithmetic(self, term: Term, values: _Values) -> Any:
        if isinstance(term, t.Sum | t.Prod):
            skipped = [self.whole(self(one, values)) for one in term.skip]
            places = [k for k in self.range(term.low, term.high, values) if k not in skipped]
            parts = [self(term.body, {**values, term.var: k}) for k in places]
        else:
            parts = [self(part, values) for part in term.children()]
        match term:
            case t.Add() | t.Sum():
                return self.total(parts, exact=not term.has(t.Call, t.Div, t.Pow, t.Mul))
            case t.Mul() | t.Prod():
                return reduce(self.times, parts, self.number(1))
            case t.Neg():
                return -parts[0]
            case t.Div():
                return self.times(parts[0], self.watched(1 / parts[1]))
        return self.watched(parts[0] ** parts[1])

    def call(self, call: t.Call, values: _Values) -> Any:
        if call.name == "indicator":
            return self.number(1) * self(call.args[0], values)
        if call.name in ("multinomial", "vector_beta"):
            return self(f.spelled_out(call) or call, values)
        args = [self(arg, values) for arg in call.args]
        if call.name == "delta":
            return self.number(1) * (args[0] == args[1])
        return self.watched(_special(call.name, self.module)(*args))

    def holds(self, statement: t.Relation | t.Whole, values: _Values) -> Any:
        if isinstance(statement, t.Whole):
            return self(statement.arg, values) % 1 == 0
        left, right = self(statement.left, values), self(statement.right, values)
        if statement.op == "=" and statement.has(t.Sum, t.Add):
            return abs(left - right) <= _SLACK
        return {"=": operator.eq, "≠": operator.ne, **_COMPARISONS}[statement.op](left, right)

    def density(self, term: Density, values: _Values) -> Any:
        inside = reduce(operator.and_, [self(fact, values) for fact in _closure(term)], True)
        return self.where(inside, lambda: self(term.dist.density(term.at), values))

    def range(self, low: Term, high: Term, values: _Values) -> list[Any]:
        first, last = (self.whole(self(end, values)) for end in (low, high))
        return [self.number(k) for k in range(first, last + 1)]

    def entry(self, entries: Sequence[Any], index: Any) -> Any:
        place = self.whole(index)
        if not 1 <= place <= len(entries):
            raise ModelError(f"a vector of {len(entries)} entries has no entry {place}")
        return entries[place - 1]

    def whole(self, value: Any) -> int:
        if value % 1:
            raise ModelError(f"an index or a count must be a whole number, not {value}")
        return int(value)

    def number(self, value: Any) -> Any:
        if isinstance(value, Fraction):
            return mpmath.mpf(value.numerator) / value.denominator
        return mpmath.mpf(value)

    def total(self, parts: list[Any], *, exact: bool) -> Any:
        return sum(parts, self.number(0))

    def times(self, one: Any, other: Any) -> Any:
        return one * other

    def watched(self, value: Any) -> Any:
        return value

    def where(self, inside: Any, compute: Callable[[], Any]) -> Any:
        return compute() if inside else self.number(0)


class _OneByOne(Exception):
    """The limit of a sum differs between the points of an array."""


class _Floats(_Interpreter):
    """Evaluates on arrays, and marks as `doubtful` each point where floats may have lost digits."""

    module: Module = "numpy"

    def __init__(self) -> None:
        super().__init__()
        self.doubtful: Any = np.False_

    def entry(self, entries: Sequence[Any], index: Any) -> Any:
        if not np.ndim(index):
            return super().entry(entries, index)
        picked: Any = 0.0
        for place in np.unique(index):
            picked = np.where(index == place, super().entry(entries, place), picked)
        return picked

    def number(self, value: Any) -> Any:
        return np.float64(super().number(value) if isinstance(value, Fraction) else value)

    def whole(self, value: Any) -> int:
        if np.ndim(value):
            raise _OneByOne
        return super().whole(value)

    def total(self, parts: list[Any], *, exact: bool) -> Any:
        total = sum(parts, self.number(0))
        cancelled = abs(total) < _MOST_CANCELLATION * sum(map(abs, parts))
        # α − 1 at α = 1 is common, and its 0 is right.
        self.doubtful = self.doubtful | (cancelled & (total != 0) if exact else cancelled)
        return total

    def times(self, one: Any, other: Any) -> Any:
        product = one * other
        self.watched(np.where((one == 0) | (other == 0), 1.0, product))
        return product

    def watched(self, value: Any) -> Any:
        size = np.abs(value)
        self.doubtful = self.doubtful | ~((size > 1e-300) & (size < 1e300))
        return value

    def where(self, inside: Any, compute: Callable[[], Any]) -> Any:
        before, value = self.doubtful, compute()
        self.doubtful = np.where(inside, self.doubtful, before)
        self.totals.clear()  # Their doubts have just been dropped outside the support.
        return np.where(inside, value, 0.0)


def _closure(density: Density) -> list[Term]:
    """That the point is in the support or on its edge."""
    support, at = density.dist.support, density.at
    if isinstance(support, Interval):
        return [at >= support.low, at <= support.high]
    return list(support.contains(at))


@dataclass(frozen=True)
class _Formula:
    """A term, the conditions under which it holds, and the lengths that its vectors have."""

    term: Term
    conditions: tuple[Term, ...]
    lengths: Mapping[t.Sym, Term | None]

    def completed(self, values: _Values, evaluate: _Interpreter) -> dict[t.Sym, Any]:
        """The values with each size, such as K, taken from its vectors."""
        known = dict(values)
        for symbol, size in self.lengths.items():
            count = len(values[symbol])
            if isinstance(size, t.Sym):
                known.setdefault(size, evaluate.number(count))
            if (
                size is not None
                and size.free <= known.keys()
                and np.any(evaluate(size, known) != count)
            ):
                raise ModelError(f"{symbol.name} has {count} entries, but needs {size} of them")
        return known

    def precisely(self, given: _Values) -> Any:
        """The value to mpmath's precision, with guard digits added until it stops changing."""
        digits = mpmath.mp.dps
        last: Any = None
        for guard in _GUARD_DIGITS:
            with mpmath.workdps(digits + guard):
                value = self._once(given)
            value = [+entry for entry in value] if isinstance(value, list) else +value
            if value == last:
                return value
            previous, last = last, value
        if not isinstance(value, list) and abs(value) < abs(previous) * mpmath.mpf(10) ** -200:
            return mpmath.mpf(0)  # Only rounding error shrinks with every digit that is added.
        raise CannotEvaluate("the value changes with the precision")

    def _once(self, given: _Values) -> Any:
        evaluate = _Interpreter()
        numbers = {
            symbol: list(map(_mpf, value)) if symbol in self.lengths else _mpf(value)
            for symbol, value in given.items()
        }
        values = self.completed(numbers, evaluate)
        for condition in self.conditions:
            if not evaluate(condition, values):
                raise _Outside(f"the formula needs {condition}")
        try:
            return evaluate(self.term, values)
        except (ZeroDivisionError, ValueError, mpmath.libmp.NoConvergence) as error:
            raise _NoValue(f"mpmath finds no value for the formula here: {error!r}") from None

    def on_arrays(self, given: _Values) -> Any:
        """Floats wherever they suffice, and mpmath at the other points. NaN breaks a condition."""
        arrays = {symbol: np.asarray(value, dtype=float) for symbol, value in given.items()}
        shapes = [a.shape[:-1] if s in self.lengths else a.shape for s, a in arrays.items()]
        shape = np.broadcast_shapes(*shapes)
        try:
            result, redo = self._in_floats(arrays, shape)
        except _OneByOne:
            result, redo = None, np.ones(shape, dtype=bool)
        spread = {
            s: np.broadcast_to(a, shape + a.shape[-1:] if s in self.lengths else shape)
            for s, a in arrays.items()
        }
        for point in map(tuple, np.argwhere(redo)):
            value = self._at_point({symbol: array[point] for symbol, array in spread.items()})
            result = np.empty(shape + value.shape) if result is None else result
            result[point] = value
        return np.empty(shape) if result is None else result[()]

    def _in_floats(self, arrays: _Values, shape: tuple[int, ...]) -> tuple[Any, Any]:
        evaluate = _Floats()
        entries = {
            s: list(np.moveaxis(a, -1, 0)) if s in self.lengths else a for s, a in arrays.items()
        }
        with np.errstate(all="ignore"):
            values = self.completed(entries, evaluate)
            value = evaluate(self.term, values)
            doubtful = evaluate.doubtful
            valid = reduce(operator.and_, [evaluate(c, values) for c in self.conditions], np.True_)
        parts = value if isinstance(value, list) else [value]
        filled = [np.broadcast_to(np.where(valid, part, np.nan), shape) for part in parts]
        result = np.stack(filled, axis=-1) if isinstance(value, list) else filled[0].copy()
        return result, np.broadcast_to(doubtful & valid, shape)

    def _at_point(self, values: _Values) -> Any:
        try:
            with mpmath.workdps(17):
                return np.array(self.precisely(values), dtype=float)
        except (_Outside, _NoValue):
            return np.array(np.nan)


class _Outside(ModelError):
    """The arguments break a condition of the formula."""


class _NoValue(CannotEvaluate):
    """The arguments are at a pole, or past what mpmath can sum."""


def _mpf(value: Any) -> Any:
    return mpmath.mpmathify(value.item() if isinstance(value, np.generic) else value)


_EVALUABLE = (
    t.Num, t.Const, t.Sym, t.Idx, t.Vec, t.Seq, t.Each, t.Relation, t.Whole, t.Call, Density, Dist,
    t.Add, t.Sum, t.Mul, t.Prod, t.Neg, t.Div, t.Pow, Largest,
)  # fmt: skip


def _is_evaluable(term: Term) -> bool:
    sums = [part for part in term.walk() if isinstance(part, t.Sum | t.Prod)]
    is_endless = any(t.INF in (*part.low.walk(), *part.high.walk()) for part in sums)
    return term.kinds <= set(_EVALUABLE) and not is_endless


def at_a_point(dist: Dist, point: t.Sym) -> Density:
    """The density of a distribution at a symbol, which is a vector if its values are."""
    support = dist.support
    is_vector = isinstance(support, Simplex | Counts)
    return Density(dist, vector(point, support.children()[0]) if is_vector else point)


def python_name(symbol: t.Sym) -> str:
    """The symbol as a keyword argument: lambda_ for λ, and sigma2 for σ²."""
    name = symbol.name.replace("^", "")
    return f"{name}_" if iskeyword(name) else name


def as_function(
    term: Term, conditions: Iterable[Term], sizes: Mapping[str, Term], module: Module
) -> Callable[..., Any]:
    """The term as a function with one keyword for each symbol.

    `sizes` has the lengths of vectors by name. A symbol that is such a length may be left out.
    """
    if not _is_evaluable(term):
        raise CannotEvaluate(f"{term} is not a closed form; symbayes.evaluate gives its value")
    entries = term.find(t.Idx)
    if any(isinstance(part.base, t.Idx) for part in entries):
        raise CannotEvaluate("a function cannot take an array with several indices")
    vectors = [part.base for part in entries if isinstance(part.base, t.Sym)]
    lengths = {symbol: sizes.get(symbol.name) for symbol in vectors}
    optional = {size for size in lengths.values() if isinstance(size, t.Sym)}
    known = term.free | optional
    checked = [c for c in conditions if c.free and c.free <= known and _is_evaluable(c)]
    formula = _Formula(term, tuple(dict.fromkeys(checked)), lengths)
    symbols = {python_name(s): s for s in sorted(known, key=lambda s: (s in optional, s.name))}

    def value(named: dict[str, Any]) -> Any:
        given = {symbols[name]: one for name, one in named.items()}
        for symbol in lengths:
            if not np.ndim(given[symbol]):
                raise ModelError(f"{symbol.name} is a vector, such as [1, 2, 3]")
        return formula.on_arrays(given) if module == "numpy" else formula.precisely(given)

    return by_keywords(value, symbols, [*map(python_name, optional)], str(term))


def by_keywords(
    value: Callable[[dict[str, Any]], Any], names: Iterable[str], optional: Sequence[str], doc: str
) -> Callable[..., Any]:
    """A function with these keywords, which passes on the arguments that it is given."""
    keyword, required = inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.empty
    signature = inspect.Signature(
        [inspect.Parameter(x, keyword, default=None if x in optional else required) for x in names]
    )

    def function(*args: Any, **named: Any) -> Any:
        if args:
            raise TypeError(f"the arguments are given by name: {signature}")
        bound = signature.bind(**named).arguments
        return value({name: one for name, one in bound.items() if one is not None})

    function.__signature__, function.__doc__ = signature, doc  # type: ignore[attr-defined]
    return function
