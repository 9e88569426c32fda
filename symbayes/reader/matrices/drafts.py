"""Drafts: terms as they are written, before it is known which letters are matrices.

In a draft every letter is a `Sym`, a `Mul` keeps its order, and an inverse is a power. The name of
a letter with indices ends in one underscore for each. Only drafts have the nodes below.
"""

from dataclasses import dataclass

from symbayes.model.family import Family
from symbayes.model.matrices import Inverse, Shape
from symbayes.model.terms import ONE, Binder, Div, Neg, Num, Pow, Sym, Term, node

LOOSE, PROPER = "?", "!"
"""The first character in the name of an unknown size. A proper one is not 1."""
ALONG = Sym("ϑ")
"""A differential is the derivative in this number, on which the varied letters depend."""


class Refusal(str):
    """A doubt so grave that it stops a proof or a value too. Any other only stops a refutation."""


@dataclass(frozen=True)
class Draws:
    """y₁, …, yₖ or y_{1:k} in a quantity. `label` is the `last` index as it is spelt.

    It `is_whole` if it starts at 1 and leaves none out.
    """

    stem: str
    is_whole: bool
    last: Term
    label: str
    text: str


@node
class Over(Term):
    """After the bar of a mean, the name of a variable that stood in its subscript."""

    name: str


@node
class Bars(Term):
    """|x|: an absolute value, a determinant or a length."""

    arg: Term


@node
class Dotted(Term):
    """Products with dots between them. Between two vectors a dot is their inner product.

    It is `crossed` if one of the dots is written as ×.
    """

    groups: tuple[Term, ...]
    crossed: bool = False


@node
class Listed(Term):
    """(a, b, c): a vector of numbers, or matrices side by side."""

    items: tuple[Term, ...]


@node
class Run(Binder):
    """(x₁, …, xₙ). Its `sign` is a comma, a colon within a row or a semicolon within a column."""

    size: Term
    sign: str


@node
class Slope(Term):
    """A derivative. With `nabla` it has the shape of `var`, and with ∂ it may be transposed."""

    body: Term
    var: Term
    nabla: bool


@node
class Rows(Term):
    """dim(x)."""

    arg: Term


@node
class Rank(Term):
    """The statement rank(arg) = value."""

    arg: Term
    value: Term


@dataclass(frozen=True)
class Formula:
    """The density that the given `text` states for a family."""

    variable: Sym
    parameters: tuple[Sym, ...]
    density: Term
    normalised: bool
    text: str


@node
class Named(Term):
    """A distribution, before the shapes of its `args` say which. `title` is its name as typed.

    `keywords` has one word for each argument, which may be empty, with spaces between. `chosen` is
    the family in the convention that the caller has stated.
    """

    name: str
    args: tuple[Term, ...]
    keywords: str
    title: str
    formula: Formula | None = None
    size: Term | None = None
    chosen: Family | None = None


@node
class Integrated(Term):
    """An integral between its two `ends`, or with none over all the values of `var`."""

    body: Term
    var: Term
    ends: tuple[Term, ...]


def may_be_number(shape: Shape) -> bool:
    return all(size == ONE or (isinstance(size, Sym) and size.name[0] == LOOSE) for size in shape)


def inverted(term: Term) -> Term | None:
    """The x of 1/x or x⁻¹, and the σ² of σ⁻², if it has only one letter."""
    match term:
        case Div(Num(1), base) | Pow(base, Neg(Num(1))) if len(base.free) == 1:
            return base
        case Pow(Sym() as base, Neg(Num(2) as power)):
            return Pow(base, power)
        case Inverse(Sym() as base):
            return base
    return None


def is_unknown_size(size: Term) -> bool:
    return isinstance(size, Sym) and size.name.startswith((LOOSE, PROPER))


def is_bold(name: str) -> bool:
    return "bm" in name.partition("_")[0]


def plain(name: str) -> str:
    """The name of the same letter in ordinary type."""
    head, line, rest = name.partition("_")
    return head.replace("bm", "") + line + rest
