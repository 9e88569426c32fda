"""Terms as functions of a sample point, in floating point, so that many edits can be tried.

An unknown function is some smooth function of its arguments, a mean is over three outcomes, and a
range that is not stated has three members. What holds for all such things holds for these.
"""

from __future__ import annotations

import cmath
import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from hashlib import blake2b
from typing import Any

from symbayes import budget
from symbayes.errors import ModelError
from symbayes.lint.algebra import calculus
from symbayes.lint.algebra.arrays import Matrix, of_matrix
from symbayes.lint.algebra.atoms import (
    Grid,
    Moment,
    OfMatrix,
    Optimum,
    Root,
    Total,
    Unknown,
    name_of,
)
from symbayes.lint.algebra.matrix_families import matrix_member, without_shapes
from symbayes.lint.algebra.shapes import Shapes, is_identity, is_ones
from symbayes.lint.algebra.sizes import Size, axes
from symbayes.model import terms as t
from symbayes.model.family import Density, Family
from symbayes.model.parts import is_call, signed_factors
from symbayes.model.terms import Idx, Sym, Term

UNDEFINED = (ArithmeticError, ValueError, TypeError, ModelError)
"""What evaluating raises where a term has no value."""

_ELEMENTARY = ("exp", "log", "sin", "cos", "tan", "asin", "atan", "erf")
_OUTCOMES = 3
_LONGEST_SUM = 2000
_RANGES = ((-math.inf, math.inf), (0, math.inf), (0, 1))


@lru_cache(maxsize=1 << 14)
def noise(*key: object) -> float:
    """A number in [0, 1) that only the key decides."""
    return int.from_bytes(blake2b(repr(key).encode(), digest_size=4).digest()) / 2**32


@dataclass(frozen=True)
class Space:
    """Where the symbols of a step lie, by name.

    `sizes` and `indices` are whole, `chances` are below 1, and the `random` ones vary under a mean.
    In a `formal` space every integral and series has three terms, so that only integrands count.
    The `dimensions` are the number of rows of every vector and matrix, which is `order` if that is
    set. With `layout`, only the sizes that have the same number in it are equal. A space is
    `narrow` if its matrices are square and need not be, and `spare` if it is tried only when the
    one before has no values. The letter that is `imaginary` is a root of −1.
    """

    sizes: frozenset[str] = frozenset()
    indices: frozenset[str] = frozenset()
    chances: frozenset[str] = frozenset()
    random: frozenset[str] = frozenset()
    shapes: Shapes = field(default_factory=Shapes)
    formal: bool = False
    limitless: bool = False
    dimensions: frozenset[str] = frozenset()
    order: int = 0
    layout: Mapping[Size, int] = field(default_factory=dict, hash=False)
    narrow: bool = False
    spare: bool = False
    imaginary: str = ""
    in_logs: bool = True
    """Whether an optimum of a product is that of its logarithm."""


class Point(dict[str, Any]):
    """The value of each symbol by name, drawn when it is first needed.

    A name in `salts` has another value than at the point with the same `seed`. `nudged` is a
    decimal that is taken one unit larger in its last digit.
    """

    def __init__(self, space: Space, seed: int, salts: Mapping[str, int] | None = None) -> None:
        super().__init__()
        self.space, self.seed, self.salts = space, seed, dict(salts or {})
        self.arrays = space.shapes.matrices | space.shapes.vectors
        self.memo: dict[object, Any] = {}
        self.shifts: dict[str, Any] = {}
        """How far each entry is moved while a derivative in it is taken."""
        self.nudged: dict[Term, float] = {}
        self._ranked: list[int] = []
        self.order = space.order or _ORDERS[seed % len(_ORDERS)]

    def __missing__(self, name: str) -> Any:
        self[name] = value = self.draw(name, name)
        return value

    def draw(self, name: str, root: str) -> Any:
        """A value for a symbol, or for an entry of the vector `root`."""
        space, key = self.space, (self.seed, name, self.salts.get(root, 0))
        if root in self.arrays:
            return self._array(root, key)
        if space.order and is_identity(name):  # The blocks of a grid are taken to be numbers.
            return 1
        if name == space.imaginary:
            return 1j
        share = noise(*key)
        if root in space.dimensions or (root, "value") in space.layout:
            return self._length((root, "value"))
        if root in space.sizes:
            return 3 + int(4 * share)
        if root in space.indices:
            return 1 + int(3 * share)
        # Large values suit most formulas, and the later points try small ones too.
        if root in space.chances or noise(self.seed, root) < _SMALL[self.seed % len(_SMALL)]:
            return round(0.11 + 0.78 * share, 3)
        return round(1.21 + 2.7 * share, 3)

    def _array(self, name: str, key: tuple[object, ...]) -> Matrix:
        shapes, layout = self.space.shapes, self.space.layout
        if is_identity(name):
            own = name.partition("_")[2], "value"
            return Matrix.identity(self._length(own) if own in layout or not layout else 0)
        rows, columns = map(self._length, axes(name))
        columns = columns if name in shapes.matrices else 1
        if is_ones(name):
            return Matrix.of_cells([1] * rows, 1)
        return _sample(key, rows, columns, name not in shapes.transposed)

    def _length(self, size: Size) -> int:
        """The sizes that need not be equal are 2, 3, 4 and so on, in an order that is drawn."""
        layout = self.space.layout
        if size not in layout:
            return self.order
        if not self._ranked:
            self._ranked = sorted({*layout.values()}, key=lambda number: noise(self.seed, number))
        return 2 + self._ranked.index(layout[size]) % _MOST_LENGTHS


@lru_cache(maxsize=1 << 12)
def _sample(key: tuple[object, ...], rows: int, columns: int, symmetric: bool) -> Matrix:
    return Matrix.sample(rows, columns, lambda n: noise(*key, n), symmetric)


_PLAIN = Space()
_ORDERS = (3, 4, 3, 5)
_MOST_LENGTHS = 6
_SMALL = (0, 0, 0, 0.3, 0.5, 0.5, 0.3, 0.7, 0.5, 1)

Value = Callable[[Point], Any]


class Compiler:
    """Makes each term a function of the point, after `expand` has put in what atoms stand for."""

    def __init__(self, expand: Callable[[Term], Term] = lambda term: term) -> None:
        self.expand = expand
        self._made: dict[Term, Value] = {}

    def __call__(self, term: Term) -> Value:
        if (made := self._made.get(term)) is None:
            is_atom = isinstance(term, Sym | Idx | Unknown | Moment)
            if is_atom and (meaning := self.expand(term)) != term:
                made = Compiler()(meaning)
            else:
                made = self.assemble(term, [self(part) for part in parts_of(term)])
                made = _kept(made, self.expand(term)) if isinstance(term, t.Binder) else made
            self._made[term] = made
        return made

    def assemble(self, term: Term, parts: Sequence[Value]) -> Value:
        """The function of a node, from those of its `parts_of`."""
        if simple := _SIMPLE.get(type(term)):
            return simple(term, *parts)
        if isinstance(term, Moment | t.Deriv | Density):
            whole = self.expand(term)
            return _IN_FULL[type(term)](whole if type(whole) is type(term) else term, *parts)
        return _undefined


def _kept(function: Value, term: Term) -> Value:
    """The function, worked out again only if its symbols have moved: x̄ once in ∑ (xᵢ − x̄)²."""
    names = [symbol.name for symbol in term.free]

    def value(point: Point) -> Any:
        state, result = point.memo.get(function, (None, None))
        if state != ([*map(point.get, names)], point.salts, point.shifts):
            result = function(point)
            state = [*map(point.get, names)], dict(point.salts), dict(point.shifts)
            point.memo[function] = state, result
        return result

    return value


def parts_of(term: Term) -> list[Term]:
    """The children that have values."""
    if isinstance(term, Density):
        return [term.at, *term.dist.args]
    if isinstance(term, t.Binder):
        return [term.body, *term.children()[2:]]
    return list(term.indices) if isinstance(term, Idx) else term.children()


def is_computed(node: Term) -> bool:
    """Whether a node has its true value here, and is not some stand-in for it."""
    if isinstance(node, t.Call):
        return node.name in _FUNCTIONS and node.name not in ("abs", "min", "max")
    return not isinstance(node, Unknown | Moment | Total | Root | OfMatrix | Optimum)


def _undefined(_: Point) -> Any:
    raise ValueError("this cannot be evaluated")


def _number(term: t.Num) -> Value:
    try:
        value = term.value.numerator if term.value.denominator == 1 else float(term.value)
    except OverflowError:
        return _undefined
    return (lambda point: value + point.nudged.get(term, 0)) if term.text else lambda _: value


@lru_cache(maxsize=1 << 12)
def _entry_name(root: str, *places: float) -> str:
    return root + ",".join(f"{place:g}" for place in places)


def _entry(term: Idx, *indices: Value) -> Value:
    root = name_of(term)
    whole = root[:-1]

    first, *rest = indices

    def drawn(point: Point) -> Any:
        places = [index(point) for index in indices] if rest else (first(point),)
        if whole in point.arrays and root not in point.arrays:
            if not isinstance(array := point[whole], Matrix):
                raise ValueError("the vector is an index here")
            return array.entry(places)
        name, memo = _entry_name(root, *places), point.memo
        if (value := memo.get(key := (name, point.salts.get(root)))) is None:
            value = memo[key] = point.draw(name, root)
        return value + point.shifts[name] if name in point.shifts else value

    return drawn


def _unknown(term: Unknown, *args: Value) -> Value:
    weighted = [(arg, 0.5 + noise(term.name, place)) for place, arg in enumerate(args)]

    def value(point: Point) -> Any:
        angle = 7 * noise(point.seed, term.name)
        for arg, weight in weighted:
            x = arg(point)
            angle += weight * (x.digest() if isinstance(x, Matrix) else x)
        if term.name not in point.arrays:
            return 0.5 + 0.35 * math.sin(angle)
        first, second = (point.draw(f"{term.name}#{n}", term.name) for n in (1, 2))
        return first + second * (0.5 + 0.35 * math.sin(angle))

    return value


def _added(_: Term, first: Value, *rest: Value) -> Value:
    def value(point: Point) -> Any:
        total = first(point)
        for part in rest:
            total = total + part(point)
        return total

    return value


def _multiplied(_: Term, first: Value, *rest: Value) -> Value:
    def value(point: Point) -> Any:
        total = first(point)
        for part in rest:
            total = total * part(point)
        return total

    return value


def _power(_: Term, base: Value, exponent: Value) -> Value:
    def value(point: Point) -> Any:
        x, power = base(point), exponent(point)
        if type(x) is Matrix:
            return x**power
        return complex(x) ** power if point.space.imaginary else math.pow(x, power)

    return value


def _of_matrix(term: OfMatrix, arg: Value) -> Value:
    return lambda point: of_matrix(term.name, arg(point))


def _grid(term: Grid, *cells: Value) -> Value:
    return lambda point: Matrix.of_cells([cell(point) for cell in cells], term.width)


def _binomial(n: float, k: float) -> float:
    if n == int(n) and k == int(k) and 0 <= n < 1000:
        return float(math.comb(int(n), int(k))) if k >= 0 else 0
    return math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1)


def _beta(*args: float) -> float:
    return math.prod(map(math.gamma, args)) / math.gamma(sum(args))


def _polygamma(order: float, x: float) -> float:
    from mpmath import fp, psi

    if order not in range(20) or x < -100:
        raise ValueError("this would take too long")
    budget.tick(20 if order else 1)
    return float(psi(int(order), x) if order else fp.digamma(x))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _ELEMENTARY},
    "sqrt": lambda x: x**0.5 if isinstance(x, Matrix) else math.sqrt(x),
    "abs": abs,
    "min": min,
    "max": max,
    "gamma": math.gamma,
    "factorial": lambda n: math.gamma(n + 1),
    "rising": lambda x, n: math.gamma(x + n) / math.gamma(x),
    "binomial": _binomial,
    "beta": _beta,
    "vector_beta": lambda entries: _beta(*entries),
    "multinomial": lambda n, ks: math.gamma(n + 1) / math.prod(math.gamma(k + 1) for k in ks),
    "digamma": lambda x: _polygamma(0, x),
    "polygamma": _polygamma,
    "normal_cdf": lambda x: math.erfc(-x / math.sqrt(2)) / 2,
}


def _call(term: t.Call, *args: Value) -> Value:
    if (function := _FUNCTIONS.get(term.name)) is None:
        return _unknown(Unknown(term.name, ()), *args)
    if len(args) == 1:
        (only,), in_plane = args, getattr(cmath, term.name, function)
        return lambda point: (in_plane if point.space.imaginary else function)(only(point))
    return lambda point: function(*[arg(point) for arg in args])


def _bound(point: Point, name: str, body: Value, use: Callable[[calculus.Function], Any]) -> Any:
    """What `use` makes of the body as a function of one symbol."""
    before = point[name]

    def function(x: float) -> Any:
        point[name] = x
        return body(point)

    try:
        return use(function)
    finally:
        point[name] = before


def _whole(value: float) -> int:
    if value != int(value):
        raise ValueError("a limit is not a whole number")
    return int(value)


def _series(term: t.Sum | t.Prod, body: Value, low: Value, high: Value, *skip: Value) -> Value:
    combine = operator.add if isinstance(term, t.Sum) else operator.mul

    def value(point: Point) -> Any:
        first, last = _whole(low(point)), high(point)
        if math.isinf(last) and not point.space.formal and isinstance(term, t.Sum):
            return _bound(point, term.var.name, body, lambda f: calculus.series(f, first))
        last = 6 if math.isinf(last) and point.space.formal else _whole(last)
        if last - first > _LONGEST_SUM:
            raise ValueError("the sum is too long")
        if last - first < -1:
            raise ValueError("its limits are the wrong way round")
        skipped = [one(point) for one in skip]
        indices = [index for index in range(first, last + 1) if index not in skipped]
        budget.tick(len(indices) // 3)
        empty = int(isinstance(term, t.Prod))
        return _bound(point, term.var.name, body, lambda f: reduce(combine, map(f, indices), empty))

    return value


def _vector(term: t.Seq, body: Value, size: Value) -> Value:
    def value(point: Point) -> Any:
        indices = range(1, min(_whole(size(point)), _LONGEST_SUM) + 1)
        return _bound(point, term.var.name, body, lambda f: [*map(f, indices)])

    return value


def _formal(point: Point, var: Sym, body: Value, key: object, nodes: Iterable[float]) -> Any:
    """Some linear function of the body, which the key decides."""
    weighted = [(x, 0.5 + noise(point.seed, key, n)) for n, x in enumerate(nodes)]
    budget.tick()
    return _bound(point, var.name, body, lambda f: sum(f(x) * weight for x, weight in weighted))


def _total(term: Total | t.Integral, body: Value) -> Value:
    name, kind = term.var.name, getattr(term, "kind", "integral")
    is_set = name[0].isupper() and term.var not in term.body.free  # as in a sum over S₁

    def value(point: Point) -> Any:
        nodes: list[Any] = [0.15 + 0.7 * noise(point.seed, name, n) for n in range(_OUTCOMES)]
        if name in point.arrays:
            nodes = [point.draw(f"{name}#{n}", name) for n in range(_OUTCOMES)]
        elif kind != "integral" and name not in point.space.chances:
            nodes = [1, 2, 3]
        if kind == "product":
            return _bound(point, name, body, lambda f: math.prod(map(f, nodes)))
        if kind == "sum" and not getattr(term, "where", "") and not is_set:
            return _bound(point, name, body, lambda f: sum(map(f, nodes)))
        return _formal(point, term.var, body, (kind, name, getattr(term, "where", "")), nodes)

    return value


def _whole_range(term: Total, body: Value) -> Value:
    """A total with no limits. That of a closed integrand is over all the values that suit it."""
    formal, name = _total(term, body), term.var.name
    is_closed = _is_whole_integral(term)

    def value(point: Point) -> Any:
        if point.space.formal or not is_closed or name in point.arrays:
            return formal(point)
        ranges = _RANGES[2:] if name in point.space.chances else _RANGES[_is_positive(term) : 2]
        for ends in ranges:
            with suppress(*UNDEFINED):
                return _bound(point, name, body, lambda f, x=ends: calculus.of_kernel(f, *x))  # type: ignore[misc]
        raise calculus.Unsettled

    return value


def _is_analytic(term: t.Binder) -> bool:
    parts = (x for x in term.body.walk() if term.var in x.free)
    return all(is_computed(x) or (isinstance(x, Total) and _is_whole_integral(x)) for x in parts)


def _is_whole_integral(term: Total) -> bool:
    return term.kind == "integral" and not term.where and _is_analytic(term)


def _is_positive(term: Total) -> bool:
    """Whether the integrand divides by its variable, or is a density of its square."""
    divisors = [part.bottom for part in term.body.find(t.Div)]
    squares = [part.at for part in term.body.find(Density) if isinstance(part.at, t.Pow)]
    return any(term.var in part.free for part in (*divisors, *squares))


def _integral(term: t.Integral, body: Value, low: Value, high: Value) -> Value:
    limitless = _total(term, body)
    integral = calculus.of_kernel if _is_analytic(term) else calculus.integral

    def value(point: Point) -> Any:
        if point.space.limitless and point.space.formal:
            return limitless(point)
        a, b = low(point), high(point)
        if not point.space.formal:
            return _bound(point, term.var.name, body, lambda f: integral(f, a, b))
        start = a if math.isfinite(a) else b - 1 if math.isfinite(b) else 0
        width = b - a if math.isfinite(b - a) else 1
        nodes = [start + width * (0.1 + 0.8 * noise(point.seed, n)) for n in range(_OUTCOMES)]
        return _formal(point, term.var, body, f"{a:.6g} {b:.6g}", nodes)

    return value


def _bracket(term: t.Bracket, body: Value, low: Value, high: Value) -> Value:
    def value(point: Point) -> Any:
        a, b = low(point), high(point)
        limit = calculus.limit
        return _bound(point, term.var.name, body, lambda f: limit(f, b) - limit(f, a))

    return value


def _limit(term: t.Limit, body: Value, at: Value) -> Value:
    """The value at a point at which it is defined. A limit at infinity is left to the model."""

    def value(point: Point) -> Any:
        x = at(point)
        if not isinstance(x, Matrix) and math.isinf(x):
            raise calculus.Unsettled
        return _bound(point, term.var.name, body, lambda f: f(x))

    return value


def _root(term: Root, body: Value) -> Value:
    def value(point: Point) -> Any:
        if term not in point.memo:
            point.memo[term] = _bound(point, term.var.name, body, calculus.root)
        return point.memo[term]

    return value


def _derivative(term: t.Deriv, body: Value, var: Value) -> Value:
    target = term.var
    root = target.root if isinstance(target, Idx) else target
    is_constant = root not in term.body.free or term.order > 2
    if not isinstance(target, Sym | Idx) or (is_constant and term.body.free):
        # dy/dx, where nothing says how y depends on x.
        return _unknown(Unknown(f"d{term.order}/d{name_of(target)}", ()), body, var)
    indices = [Compiler()(index) for index in parts_of(target)]

    def value(point: Point) -> Any:
        budget.tick(2)
        if isinstance(target, Sym):
            at = point[target.name]
            return _bound(point, target.name, body, lambda f: _slope(f, at, term.order))
        if name_of(target.root) in point.arrays and name_of(target) not in point.arrays:
            raise ValueError("an entry cannot change without its vector")
        key = _entry_name(name_of(target), *(index(point) for index in indices))
        before = point.shifts.get(key, var(point) * 0)

        def shifted(x: Any) -> Any:
            point.shifts[key] = x
            return body(point)

        try:
            return _slope(shifted, before, term.order)
        finally:
            point.shifts[key] = before

    return value


def _slope(function: calculus.Function, at: Any, order: int) -> Any:
    """A derivative, a gradient in the shape of its variable, or a Hessian."""
    if not isinstance(at, Matrix):
        return calculus.derivative(function, at, order)
    inner = function if order == 1 else lambda x: _slope(function, x, 1)
    budget.tick(8 * at.array.size)
    return at.gradient(lambda unit: calculus.derivative(lambda x: inner(at + unit * x), 0, 1))


def _at_others(point: Point, names: Set[str], parts: Sequence[Value]) -> list[list[Any]]:
    """The values of the parts, for each of three other values of the symbols with these names."""
    budget.tick(2)
    before = {name: point[name] for name in names}, dict(point.salts)
    outcomes = []
    try:
        for outcome in range(_OUTCOMES):
            point.salts.update(dict.fromkeys(names, 10 + outcome))
            point.update({name: point.draw(name, name) for name in names})
            outcomes.append([part(point) for part in parts])
    finally:
        point.update(before[0])
        point.salts = before[1]
    return outcomes


def _optimum(term: Optimum, body: Value) -> Value:
    """A number that a positive factor, a constant term or a logarithm leaves as it is."""
    names = {*term.over, *(f"{name}_" for name in term.over)}
    is_product = any(map(_is_exponential, (part for part, _ in signed_factors(term.body))))

    def value(point: Point) -> Any:
        heights = [x for (x,) in _at_others(point, names, [body])]
        first, second, third = (
            map(math.log, heights) if is_product and point.space.in_logs else heights
        )
        if abs(third - first) < 1e-7 * abs(first):
            raise ValueError("it does not depend on its variable")
        return (second - first) / abs(third - first) * (-1 if term.least else 1)

    return value


def _is_exponential(factor: Term) -> bool:
    """Whether it is a density, or a factor of the kind that densities have."""
    if isinstance(factor, t.Pow):
        return bool(factor.exponent.free)
    is_density = isinstance(factor, Density | t.Prod) or getattr(factor, "about", None)
    return bool(is_density) or is_call(factor, "exp") or getattr(factor, "kind", "") == "product"


def _moment(term: Moment, *args: Value) -> Value:
    atoms = [part for arg in term.args for part in arg.walk() if isinstance(part, Sym | Idx)]
    names = {name_of(atom) for atom in atoms}
    names = {name for name in names if not {name, name.rstrip("_")} & term.held}

    def value(point: Point) -> Any:
        outcomes = _at_others(point, names & point.space.random, args)
        weights = [0.5 + noise(point.seed, term.measure, n) for n in range(_OUTCOMES)]

        def mean(values: Iterable[Any]) -> Any:
            return sum(map(operator.mul, values, weights)) / sum(weights)

        first, last = (mean(values[place] for values in outcomes) for place in (0, -1))
        if term.name == "mean":
            return first
        return mean(
            (values[0] - first) * of_matrix("transpose", values[-1] - last) for values in outcomes
        )

    return value


def _density(term: Density, at: Value, *args: Value) -> Value:
    def value(point: Point) -> Any:
        family, x, values = term.dist.family, at(point), [part(point) for part in args]
        inner = Point(_PLAIN, 0)
        if any(isinstance(one, Matrix) for one in (x, *values)):
            family, values = matrix_member(family, values)
            rows, columns = x.array.shape if isinstance(x, Matrix) else (point.order,) * 2
            inner.update(d=rows, q=columns)
        for symbol, one in zip((family.variable, *family.parameters), (x, *values), strict=True):
            inner[symbol.name] = one
            if isinstance(one, list) and family.size:
                inner[family.size.name] = len(one)
                inner.memo.update({(f"{symbol.name}_{n}", None): x for n, x in enumerate(one, 1)})
        budget.tick(3)
        return _formula(family)(inner)

    return value


@lru_cache(maxsize=64)
def _formula(family: Family) -> Value:
    return Compiler()(without_shapes(family.density))


_CONSTANTS = {"pi": math.pi, "e": math.e, "inf": math.inf}
_SIMPLE: dict[type[Term], Callable[..., Value]] = {
    t.Num: _number,
    t.Const: lambda term: lambda _: _CONSTANTS[term.name],
    Sym: lambda term: operator.itemgetter(term.name),
    Idx: _entry,
    t.Add: _added,
    t.Mul: _multiplied,
    t.Neg: lambda _, arg: lambda point: -arg(point),
    t.Div: lambda _, top, bottom: lambda point: top(point) / bottom(point),
    t.Pow: _power,
    t.Call: _call,
    t.Vec: lambda _, *items: lambda point: [item(point) for item in items],
    t.Seq: _vector,
    t.Sum: _series,
    t.Prod: _series,
    t.Integral: _integral,
    t.Bracket: _bracket,
    Unknown: _unknown,
    OfMatrix: _of_matrix,
    Grid: _grid,
    t.Limit: _limit,
    Total: _whole_range,
    Root: _root,
    Optimum: _optimum,
}
_IN_FULL: dict[type[Term], Callable[..., Value]] = {
    Moment: _moment,
    t.Deriv: _derivative,
    Density: _density,
}
