"""The terms that a document has besides those of a model, and what a formula is made of."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from symbayes.model import terms as t
from symbayes.model.terms import Binder, Idx, Sym, Term, node


@dataclass(frozen=True)
class About:
    """The variables that a density is `of`, and those that it is `given`. y₁, …, yₙ is a `Seq`."""

    of: tuple[Term, ...]
    given: tuple[Term, ...]


@node
class Unknown(Term):
    """A function of which nothing is known, such as g(x) or p(y | θ). `typed` is its spelling.

    A function that its arguments' letters tell apart, as they do p(y) from p(θ), is `spelt` out
    in its `name`. A density says what it is `about`.
    """

    name: str
    args: tuple[Term, ...]
    spelt: bool = False
    typed: str = field(default="", compare=False, repr=False, kw_only=True)
    about: Any = field(default=None, compare=False, repr=False, kw_only=True)


@node
class Moment(Term):
    """The "mean", "var" or "cov" of `args`, under the distribution that `measure` spells.

    The symbols in `held` are conditioned on. It may be `under` a density, as in E_{q(z)}.
    """

    name: str
    args: tuple[Term, ...]
    measure: str = ""
    held: frozenset[str] = frozenset()
    under: Any = field(default=None, compare=False, repr=False, kw_only=True)


@node
class Total(Binder):
    """A "sum", "product" or "integral" over a range that is not stated, or is only spelt out."""

    kind: str
    where: str = ""


@node
class Root(Binder):
    """A value of `var` at which `body` is 0."""


@node
class Optimum(Term):
    """The values of the symbols called `over` at which `body` is greatest, or else `least`."""

    body: Term
    over: frozenset[str]
    least: bool = False


@node
class OfMatrix(Term):
    """The "transpose", "trace", "det" or "norm" of a matrix or a vector."""

    name: str
    arg: Term


@node
class Grid(Term):
    """A matrix or a vector that is written out, row by row."""

    cells: tuple[Term, ...]
    width: int


CONSTANT = Sym("const")
REST = Sym("rest")
"""Stands for all the other variables, after the bar of a full conditional."""
ATOMS = (Sym, Idx, Unknown, Moment)


def name_of(atom: Term) -> str:
    """What tells an atom from others, whatever its indices or arguments are."""
    if isinstance(atom, Idx):
        return name_of(atom.root) + "_"
    if isinstance(atom, Moment):
        return f"{atom.name}[{atom.measure}]"
    return atom.name if isinstance(atom, Sym | Unknown) else ""


def atoms_in(term: Term) -> Iterator[Term]:
    """The atoms in reading order, less bound variables and those inside unknown functions."""
    if isinstance(term, ATOMS):
        yield term
    if isinstance(term, Binder):
        yield from (atom for atom in atoms_in(term.body) if atom != term.var)
        for limit in term.children()[2:]:
            yield from atoms_in(limit)
    elif not isinstance(term, Idx | Unknown):
        for child in term.children():
            yield from atoms_in(child)


@lru_cache(maxsize=4096)
def names_in(term: Term) -> frozenset[str]:
    """The names of the symbols and unknown functions that a term's value depends on."""
    return frozenset(name_of(atom) for atom in atoms_in(term) if not isinstance(atom, Moment))


def size(term: Term) -> int:
    """The number of symbols, numbers and operations that a reader sees."""
    if isinstance(term, Idx | Unknown):
        return 1
    return (not isinstance(term, t.Mul)) + sum(map(size, term.children()))


def decimals(term: Term) -> list[t.Num]:
    return [part for part in term.walk() if isinstance(part, t.Num) and part.text]
