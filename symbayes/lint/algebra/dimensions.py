"""What a term says of the units of its symbols, and the changes of scale that leave it true."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import TypeAlias

from symbayes.lint.algebra.atoms import CONSTANT, Grid, Moment, OfMatrix, Total
from symbayes.lint.algebra.shapes import is_identity
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import root_of
from symbayes.model.terms import Idx, Sym, Term
from symbayes.printing.names import parse

Unit: TypeAlias = dict[str, Fraction] | None
"""The power of each letter's unit, or None if any unit will do, as for 0 or an unknown function."""
Balance: TypeAlias = tuple[tuple[str, int], ...]
"""Powers of units whose product is 1."""

_COUNTS = ("n", "N", "nu", "kappa")
_TIED = ("", "0", "1", "2", "n", "N", "star")
"""The subscripts that leave a letter's unit as it is."""


def balances(sides: Sequence[Term | None], equal: Iterable[int]) -> frozenset[Balance]:
    """What the sides say of units, if each one at a place in `equal` is equal to the next."""
    walk = _Walk()
    units = [walk.unit(side) if side else None for side in sides]
    for place in equal:
        is_number = any(x is not None and not x.free for x in sides[place : place + 2])
        if not is_number:
            walk.same(units[place : place + 2])
    return frozenset(walk.found)


def dimension(term: Term) -> Unit:
    return _Walk().unit(term)


@lru_cache(maxsize=1024)
def _letter(name: str) -> str:
    """What the symbols have in common that are in one unit, as σ, σ₀ and σ̂ are."""
    letter, low = parse(name).letter, name.partition("_")[2]
    if letter in _COUNTS or is_identity(name):
        return ""
    letter = letter.lower() if letter in "XYZ" else letter
    return letter + "_" * (letter in "mkpd" and name != letter) if low in _TIED else name


@dataclass
class _Walk:
    found: set[Balance] = field(default_factory=set)

    def same(self, units: Iterable[Unit]) -> Unit:
        known = [one for one in units if one is not None]
        first, rest = next(iter(known), None), known[1:]
        for other in rest:
            gap = sorted((_product([first, _power(other, -1)]) or {}).items())
            scale = lcm(*(power.denominator for _, power in gap)) * (
                1 if gap[:1] and gap[0][1] > 0 else -1
            )
            self.found |= {tuple((name, int(x * scale)) for name, x in gap)} if gap else set()
        return first

    def pure(self, *terms: Term) -> Unit:
        return self.same([{}, *map(self.unit, terms)])

    def unit(self, term: Term) -> Unit:
        match term:
            case t.Num() | t.Const():
                return None if term in (t.ZERO, t.INF) else {}
            case Sym() | Idx() if isinstance(root := root_of(term), Sym) and root != CONSTANT:
                return {letter: Fraction(1)} if (letter := _letter(root.name)) else {}
            case t.Add(parts):
                return self.same(map(self.unit, parts))
            case t.Mul(parts):
                return _product(map(self.unit, parts))
            case t.Div(top, bottom):
                return _product([self.unit(top), _power(self.unit(bottom), -1)])
            case t.Pow(base, exponent):
                self.pure(exponent)
                return _power(self.unit(base), _number(exponent))
            case (
                t.Neg(inner)
                | Moment("mean", (inner,))
                | OfMatrix("transpose" | "trace" | "norm", inner)
            ):
                return self.unit(inner)
        return self._of_operator(term)

    def _of_operator(self, term: Term) -> Unit:
        match term:
            case t.Call("sqrt", (inner,)):
                return _power(self.unit(inner), Fraction(1, 2))
            case t.Call(
                "exp" | "sin" | "cos" | "gamma" | "beta" | "binomial" | "factorial" | "erf", args
            ):
                return self.pure(*args)
            case t.Sum(body, _, _, high):
                self.pure(high)
                return self.unit(body)
            case Moment("var" | "cov", args):
                return _product(map(self.unit, (args[0], args[-1])))
            case t.Deriv(body, var, order):
                return _product([self.unit(body), _power(self.unit(var), -order)])
            case Density(dist, at) if dist.family.name == "N":
                centre = self.same(map(self.unit, (at, dist.args[0])))
                spread = self.unit(dist.args[1])
                names = [symbol.name for symbol in dist.args[1].free]
                if dist.args[1].has(t.Pow) or any(name[0].isupper() for name in names):
                    self.same([_power(centre, 2), spread] if names else [])
                return None
            case Density(dist, at) if dist.family.name in ("Gamma", "InvGamma"):
                self.pure(dist.args[0])
                if dist.family.name == "InvGamma" or dist.args[1].has(t.Div):
                    power = 1 if dist.family.name == "InvGamma" else -1
                    self.same([_power(self.unit(at), power), self.unit(dist.args[1])])
                return None
        is_open = isinstance(term, t.Call | t.Binder | OfMatrix | Grid | Total)
        for part in term.children() if is_open else ():
            self.unit(part)
        return None


def _number(term: Term) -> Fraction | None:
    match term:
        case t.Num(value):
            return value
        case t.Neg(inner) if (number := _number(inner)) is not None:
            return -number
        case t.Div(top, bottom) if (above := _number(top)) and (below := _number(bottom)):
            return above / below
    return None


def _power(unit: Unit, power: Fraction | int | None) -> Unit:
    if unit is None or (unit and power is None):
        return None
    return {name: own * power for name, own in unit.items() if power}


def _product(units: Iterable[Unit]) -> Unit:
    found: dict[str, Fraction] = {}
    for unit in list(units):
        if unit is None:
            return None
        for name, power in unit.items():
            found[name] = found.get(name, 0) + power
    return {name: power for name, power in found.items() if power}


class Scalings:
    """The changes of scale that some balances allow: a basis, with the power for each letter."""

    def __init__(self, known: Iterable[Balance]) -> None:
        from flint import fmpz_mat

        self.rows = [dict(one) for one in sorted(known)]
        self.letters = sorted({name for row in self.rows for name in row})
        self.basis: list[dict[str, int]] = []
        if self.rows:
            cells = [[row.get(name, 0) for name in self.letters] for row in self.rows]
            columns, count = fmpz_mat(cells).nullspace()
            for column in columns.transpose().tolist()[:count]:
                self.basis.append(
                    {x: int(n) for x, n in zip(self.letters, column, strict=True) if n}
                )

    def moves(self, unit: Mapping[str, Fraction | int]) -> bool:
        return any(sum(n * one.get(name, 0) for name, n in unit.items()) for one in self.basis)

    def breaks(self, balance: Balance) -> bool:
        """Whether it rules out a scaling. One with a new letter only gives that letter its unit."""
        return {*dict(balance)} <= {*self.letters} and self.moves(dict(balance))

    def frees(self, fewer: "Scalings", letters: Iterable[str]) -> bool:
        """Whether one of these letters is a pure number here, and is not with `fewer` balances."""
        return any(fewer.moves({name: 1}) and not self.moves({name: 1}) for name in letters)

    def support(self, unit: Mapping[str, Fraction], counts: Counter[Balance]) -> int:
        """How often the known balances have a letter of this unit, if it can be scaled."""
        moved = {name for name in unit if self.moves({name: 1})}
        return sum(counts[tuple(row.items())] for row in self.rows if moved & row.keys())
