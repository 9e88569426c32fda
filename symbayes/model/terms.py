"""Terms: formulas as immutable trees that keep the order in which they were written.

One value serves for both meaning and display. Nothing is sorted, cancelled or evaluated on
construction, and a sum nested in a sum, as in (α + 1) − 1, prints with its brackets.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import FrozenInstanceError, dataclass, field, fields, is_dataclass
from fractions import Fraction
from functools import lru_cache, wraps
from itertools import count
from operator import attrgetter
from typing import (
    Any,
    ClassVar,
    Generic,
    NoReturn,
    Self,
    TypeAlias,
    TypeVar,
    cast,
    dataclass_transform,
)

from symbayes.model.hooks import PROVIDED, is_sympy
from symbayes.model.node_methods import MOST_LASTING, Stored, add_methods, lasting

Operand: TypeAlias = "Term | int | Fraction"
_Node = TypeVar("_Node", bound="Term")
_Value = TypeVar("_Value")
NO_SYMBOLS: frozenset[Sym] = frozenset()
_SERIALS = count()


class lazy(Generic[_Value]):
    """`functools.cached_property` without its lock, which costs more than most values here."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self.compute, self.name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, owner: Any, kind: type | None = None) -> _Value:
        if owner is None:
            return self  # type: ignore[return-value]
        value = owner.__dict__[self.name] = self.compute(owner)
        return value


def per_term(compute: Callable[[Term], _Value]) -> Callable[[Term], _Value]:
    """Keep with each term the value, never None, of a function of its shape alone."""
    name = f"{compute.__module__}.{compute.__name__}"  # which no field can be called

    def kept(term: Term) -> _Value:
        value: _Value | None = term.__dict__.get(name)
        if value is None:
            value = term.__dict__[name] = compute(term)
        return value

    return wraps(compute)(kept)


class Term(Stored):
    """The base of every node. Fields that hold terms, or tuples of them, are its children.

    `free` has the symbols that no sum, product or integral binds. `kind_bits` has the `bit` of the
    class of this node and of each below it, and of the classes without fields that group those.
    """

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _compared: ClassVar[attrgetter[Any]]
    bit: ClassVar[int] = 0
    _own_bits: ClassVar[int] = 0
    free: frozenset[Sym]
    kind_bits: int
    _children: tuple[Term, ...]
    _hash: int
    _find_free: ClassVar[Callable[[Any], frozenset[Sym]] | None] = None

    def __init_subclass__(cls) -> None:
        cls.bit = 1 << next(_SERIALS)
        groups = [
            base for base in cls.__mro__[1:] if issubclass(base, Term) and not is_dataclass(base)
        ]
        cls._own_bits = bits_of(cls, *groups)

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise FrozenInstanceError("a term cannot be changed")

    def __delattr__(self, name: str) -> NoReturn:
        raise FrozenInstanceError("a term cannot be changed")

    def __repr__(self) -> str:
        shown = [f"{f.name}={getattr(self, f.name)!r}" for f in fields(self) if f.repr]  # type: ignore[arg-type]
        return f"{type(self).__qualname__}({', '.join(shown)})"

    __hash__ = Stored.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is type(self)
            and self._hash == other._hash
            and self._compared(self) == self._compared(other)
        )

    def __ne__(self, other: object) -> bool:
        return type(other) is not type(self) or self._hash != other._hash or not self.__eq__(other)

    def fields(self) -> list[Any]:
        raise NotImplementedError("`node` writes this method")

    def children(self) -> list[Term]:
        return [*self._children]

    def map(self, change: Callable[[Term], Term]) -> Self:
        """The same node with `change` applied to each child, bound variables included."""
        raise NotImplementedError("`node` writes this method")

    def walk(self) -> Iterator[Term]:
        """This node and all below it, in reading order."""
        stack: list[Term] = [self]
        while stack:
            term = stack.pop()
            yield term
            stack += term._children[::-1]

    def find(self, *kinds: type[_Node]) -> list[_Node]:
        """The nodes of exactly these types, in reading order."""
        bits = 0
        found: list[Any] = []
        for kind in kinds:
            bits |= kind.bit
        if self.kind_bits & bits:
            self._gather(bits, found)
        return found

    def _gather(self, bits: int, found: list[Term]) -> None:
        if self.bit & bits:
            found.append(self)
        for child in self._children:
            if child.kind_bits & bits:
                child._gather(bits, found)

    def free_in_order(self) -> list[Sym]:
        """The free symbols, as they are first written."""
        return list(dict.fromkeys(p for p in self.walk() if isinstance(p, Sym) and p in self.free))

    @lazy
    def kinds(self) -> frozenset[type[Term]]:
        """The types of this node and of all below it."""
        return frozenset((type(self),)).union(*[child.kinds for child in self._children])

    @lazy
    def extent(self) -> tuple[int, int]:
        """The number of nodes and their depth. A written-out vector counts as its largest entry."""
        below = [child.extent for child in self._children] or [(0, 0)]
        nodes, depths = zip(*below, strict=True)
        return 1 + (max(nodes) if isinstance(self, Vec) else sum(nodes)), 1 + max(depths)

    def has(self, *kinds: type[Term]) -> bool:
        """Whether a node of exactly one of these types occurs in the term."""
        bits = self.kind_bits
        for kind in kinds:  # noqa: SIM110 (a generator would cost more than the test)
            if bits & kind.bit:
                return True
        return False

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        # A cached hash is wrong in a process with another hash seed.
        return type(self), tuple(self.fields())

    def __str__(self) -> str:
        return str(PROVIDED["text"](self))

    def _repr_latex_(self) -> str:
        return f"${PROVIDED['latex'](self)}$"

    def _sympy_(self) -> Any:
        return PROVIDED["to_sympy"](self)

    def __add__(self, other: Operand) -> Term:
        return _flat(Add, (self, term(other)))

    def __radd__(self, other: Operand) -> Term:
        return _flat(Add, (term(other), self))

    def __sub__(self, other: Operand) -> Term:
        return _flat(Add, (self, Neg(term(other))))

    def __rsub__(self, other: Operand) -> Term:
        return _flat(Add, (term(other), Neg(self)))

    def __mul__(self, other: Operand) -> Term:
        return mul(self, other)

    def __rmul__(self, other: Operand) -> Term:
        return mul(other, self)

    def __truediv__(self, other: Operand) -> Term:
        return Div(self, term(other))

    def __rtruediv__(self, other: Operand) -> Term:
        return Div(term(other), self)

    def __pow__(self, other: Operand) -> Term:
        return Pow(self, term(other))

    def __rpow__(self, other: Operand) -> Term:
        return Pow(term(other), self)

    def __neg__(self) -> Term:
        return Neg(self)

    def __getitem__(self, index: Operand | tuple[Operand, ...]) -> Term:
        picked = self
        for each in index if isinstance(index, tuple) else (index,):
            picked = Idx(picked, term(each))
        return picked

    # With __getitem__ alone, Python would iterate over a term for ever.
    __iter__ = None

    def __lt__(self, other: Operand) -> Relation:
        return Relation("<", self, term(other))

    def __le__(self, other: Operand) -> Relation:
        return Relation("≤", self, term(other))

    def __gt__(self, other: Operand) -> Relation:
        return Relation(">", self, term(other))

    def __ge__(self, other: Operand) -> Relation:
        return Relation("≥", self, term(other))


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node(cls: type[_Node]) -> type[_Node]:
    """Make a class of terms a dataclass, which `Term` freezes, compares and shows.

    It may have `_converted`, from the fields as given to those kept, and `_find_free`, if its free
    symbols are not just those of its children.
    """
    cls.__doc__ = cls.__doc__ or cls.__name__  # or else dataclass would slowly write one
    cls = dataclass(eq=False, init=False, repr=False)(cls)
    cls._compared = attrgetter(*[f.name for f in fields(cls) if f.compare] or ["bit"])  # type: ignore[arg-type]
    add_methods(cls, mapped=_mapped, terms_in=_terms_in)
    return cls


def _terms_in(value: Any) -> tuple[Term, ...]:
    return value if type(value) is tuple else (value,) if isinstance(value, Term) else ()


def _mapped(value: Any, change: Callable[[Term], Term]) -> Any:
    """A field with `change` applied to its terms, which is the same object if they are."""
    if type(value) is not tuple:
        return change(value) if isinstance(value, Term) else value
    changed, same = [], True
    for old in value:
        changed.append(new := change(old))
        same = same and new is old
    return value if same else tuple(changed)


def bits_of(*kinds: type[Term]) -> int:
    """What `kind_bits` has in common with a term that `has` one of these types."""
    return sum({kind.bit for kind in kinds})


@node
class Num(Term):
    """An exact rational. `text` keeps a decimal as typed, such as "0.10" or "1e-6"."""

    value: Fraction
    text: str | None = None


@node
class Const(Term):
    """One of "pi", "e" and "inf"."""

    name: str


@node
class Sym(Term):
    """A real number, or a whole vector, by name.

    Names follow SymPy: `alpha`, `alpha_0`, `ybar`, `thetahat`. `latex` overrides the printed form.
    A symbol that names a random variable stands for its value.

    `index_order` says how the indices of an array are written, if not outermost first: with (1, 0),
    y[j, i] prints as yᵢⱼ. `origin` is the SymPy symbol that this one was made from.
    """

    name: str
    latex: str | None = field(default=None, compare=False)
    index_order: Sequence[int] | None = field(default=None, compare=False, repr=False, kw_only=True)
    origin: Any = field(default=None, compare=False, repr=False, kw_only=True)

    def _find_free(self) -> frozenset[Sym]:
        return frozenset((self,))


@node
class Idx(Term):
    """An entry of a vector, counted from 1.

    An array with several indices is a vector of vectors, which may differ in length. So θ[d, k] is
    entry k of the vector θ[d]: the outermost index comes first.
    """

    base: Term
    index: Term

    @property
    def root(self) -> Term:
        """The whole array: θ in θ[d, k]."""
        return self.base.root if isinstance(self.base, Idx) else self.base

    @property
    def indices(self) -> tuple[Term, ...]:
        """Every index, outermost first."""
        return (*self.base.indices, self.index) if isinstance(self.base, Idx) else (self.index,)


@node
class Vec(Term):
    """A vector with its entries written out."""

    items: tuple[Term, ...]


@node
class Add(Term):
    terms: tuple[Term, ...]


@node
class Neg(Term):
    arg: Term


@node
class Mul(Term):
    factors: tuple[Term, ...]


@node
class Div(Term):
    top: Term
    bottom: Term


@node
class Pow(Term):
    """A real power: a negative base needs a whole exponent, and 0⁰ is 1."""

    base: Term
    exponent: Term


@node
class Call(Term):
    """One of the functions in `functions.FUNCTIONS`."""

    name: str
    args: tuple[Term, ...]


@node
class Deriv(Term):
    """The derivative in `var`, a symbol or an entry, which stays free."""

    body: Term
    var: Term
    order: int = 1


@node
class Binder(Term):
    """A node that binds `var` in `body`, and in no other field."""

    body: Term
    var: Sym

    def over(self, body: Term, var: Sym | None = None) -> Self:
        """The same range with another body, and perhaps another variable."""
        if body is self.body and (var is None or var is self.var):
            return self
        return type(self)(body, var or self.var, *self.fields()[2:])

    @lazy
    def range(self) -> tuple[Any, ...]:
        """What binders of one kind, with the same variable and limits, have in common."""
        return type(self), *self.fields()[1:]

    def _find_free(self) -> frozenset[Sym]:
        free = self.body.free - self.var.free
        for limit in self._children[2:]:
            free |= limit.free
        return free


@node
class Seq(Binder):
    """The vector whose entries are `body` for `var` = 1, …, `size`.

    A `brief` one prints as α or α + N, and any other as α₁, …, α_K.
    """

    size: Term
    brief: bool = False


@node
class Sum(Binder):
    """A sum over `var` = `low`, …, `high`, less the distinct values in `skip`, as in k ≠ j."""

    low: Term
    high: Term
    skip: tuple[Term, ...] = ()


@node
class Prod(Binder):
    """A product, with the range of a `Sum`."""

    low: Term
    high: Term
    skip: tuple[Term, ...] = ()


@node
class Integral(Binder):
    low: Term
    high: Term


@node
class SimplexIntegral(Binder):
    """The integral over positive vectors `var` with `size` entries that sum to 1.

    The measure is Lebesgue's on all entries but one. The entries in `skip` are held fixed and
    are not integrated, as in ∫ … dθ₋ⱼ, so they stay free.
    """

    size: Term
    skip: tuple[Term, ...] = ()

    def _find_free(self) -> frozenset[Sym]:
        return super()._find_free() | ({self.var} if self.skip else set())


@node
class CountsSum(Binder):
    """The sum over vectors `var` of `size` counts that add up to `total`."""

    size: Term
    total: Term


@node
class Limit(Binder):
    """The limit as `var` tends to `to`."""

    to: Term


@node
class Bracket(Binder):
    """[body] from `low` to `high`: the difference of the two one-sided limits."""

    low: Term
    high: Term


@node
class Relation(Term):
    """A statement, with `op` one of = ≠ < ≤ > ≥ ≈ ∝ ~.

    For ∝, the ratio of the sides is free of `variables`, symbols or draws such as θⱼ. For ~, the
    left is a `Law` and the right a `Dist`; two `Dist`s or `Law`s may also be joined by =.
    """

    op: str
    left: Term
    right: Term
    variables: tuple[Term, ...] = ()


@node
class Whole(Term):
    """The statement that `arg` is an integer."""

    arg: Term


@node
class Each(Binder):
    """The statement `body`, for every `var` = 1, …, `size`."""

    size: Term


def term(value: Operand) -> Term:
    """An exact number or a SymPy expression as a term."""
    if isinstance(value, Term):
        return value
    if type(value) is not int and is_sympy(value):
        return cast(Term, PROVIDED["from_sympy"](value))
    return _SMALL.get(value) or Num(Fraction(value))


_SMALL: dict[int | Fraction, Term] = {n: Num(Fraction(n)) for n in range(-4, 33)}

ZERO, ONE, TWO = term(0), term(1), term(2)
PI, E, INF = Const("pi"), Const("e"), Const("inf")
NEG_INF = Neg(INF)
INFINITE = frozenset((INF, NEG_INF))


def add(*operands: Operand) -> Term:
    """One flat sum. An empty one is 0."""
    return _flat(Add, operands)


def mul(*operands: Operand) -> Term:
    """One flat product. An empty one is 1."""
    return _flat(Mul, operands)


def _flat(kind: type[Add | Mul], operands: tuple[Any, ...]) -> Term:
    parts: tuple[Term, ...] = operands
    for operand in operands:
        if type(operand) is kind or not isinstance(operand, Term):
            flat: list[Term] = []
            for one in operands:
                flat += one._children if type(one) is kind else (term(one),)
            parts = tuple(flat)
            break
    return kind(parts) if len(parts) > 1 else parts[0] if parts else ZERO if kind is Add else ONE


def equals(left: Operand, right: Operand) -> Relation:
    return Relation("=", term(left), term(right))


@lru_cache(maxsize=MOST_LASTING)
def symbol_named(name: str) -> Sym:
    return lasting(Sym(name))


def symbols(names: str) -> tuple[Sym, ...]:
    return tuple(map(symbol_named, names.split()))


def whole_value(value: Term) -> int | None:
    """The integer that a numeral stands for, or None for any other term."""
    if isinstance(value, Num) and value.value.denominator == 1:
        return value.value.numerator
    return None
