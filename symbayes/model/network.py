"""Which variables of a model with vectors and matrices depend on which."""

from __future__ import annotations

from collections.abc import Iterable

from symbayes.errors import CannotDerive
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model.family import Density, Dist
from symbayes.model.model import Model
from symbayes.model.multivariate import DEFINITE, SPACE, Piece, definite
from symbayes.model.parts import reachable
from symbayes.model.quantities import At, Law, Random, Stat
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.substitution import fresh
from symbayes.model.supports import POSITIVE, REAL
from symbayes.model.terms import (
    ONE,
    Div,
    Idx,
    Neg,
    Num,
    Pow,
    Prod,
    Relation,
    Sym,
    Term,
    Vec,
    equals,
)

Symbols = frozenset[Sym]


class Network:
    """The variables by their symbols, parents first. A variable and its value are one symbol."""

    def __init__(self, model: Model) -> None:
        self.variables = {variable.symbol: variable for variable in model.random.values()}
        if model.hypotheses or any(variable.outer for variable in self.variables.values()):
            raise CannotDerive("a model with matrices cannot have hypotheses or nested plates")
        self.is_proper = all(not is_improper(v.dist) for v in self.variables.values())

    def plain(self, resolved: Term) -> Term:
        """A resolved term with its random variables as their own symbols, which have shapes."""
        if isinstance(resolved, Random):
            return next(symbol for symbol in self.variables if symbol.name == resolved.name)
        return resolved.map(self.plain) if resolved.has(Random) else resolved

    def among(self, *terms: Term) -> Symbols:
        return frozenset([x for term in terms for x in term.free if x in self.variables])

    def in_order(self, symbols: Iterable[Sym]) -> list[Sym]:
        """Parents first, but with the scales before all else."""
        wanted = set(symbols)
        return sorted((x for x in self.variables if x in wanted), key=self.is_free)

    def is_free(self, symbol: Sym) -> bool:
        """Whether a variable ranges over all numbers, vectors or matrices, as no scale does."""
        return self.variables[symbol].dist.support in (REAL, SPACE)

    def is_positive(self, symbol: Sym) -> bool:
        """Whether a variable is a scale. It is refused if it is not free either."""
        if self.variables[symbol].dist.support not in (POSITIVE, DEFINITE, REAL, SPACE):
            raise CannotDerive(f"with matrices, {symbol} has to be real or positive throughout")
        return not self.is_free(symbol)

    def inverted(self, term: Term) -> Sym | None:
        """The scale of which a term is the inverse, if it is that."""
        match term:
            case m.Inverse(Sym() as x) | Div(Num(1), Sym() as x) | Pow(Sym() as x, Neg(Num(1))) if (
                x in self.variables
            ):
                return x if self.is_positive(x) else None
        return None

    def by_transforms(self, law: Term, dist: Term) -> tuple[Relation, tuple[Term, ...]] | None:
        """That a function has a distribution on the positive numbers or matrices, as an equation.

        It says that both have the same Laplace transform, for each argument that meets the facts.
        """
        if not isinstance(law, Law) or not isinstance(dist, Dist):
            return None
        is_plain = isinstance(law.of, Sym | Idx) or self.inverted(law.of)
        if (
            is_plain
            or dist.support not in (POSITIVE, DEFINITE)
            or not shape(law).matches(shape(dist))
        ):
            return None
        taken = {
            Sym(x.name)
            for x in law.free.union(
                dist.free, *[v.dist.free for v in self.variables.values()], self.variables
            )
        }
        names = (fresh(taken, "T", "S", "R").name, "#x")
        argument, x = (Sym(n) if is_scalar(dist) else m.Mat(n, None, shape(dist)) for n in names)

        def damped(value: Term) -> Term:
            return f.exp(-m.Trace(m.MatMul((argument, value))))

        whole = dist.support.total(m.MatMul((damped(x), Density(dist, x))), x)
        return equals(Stat("mean", (damped(law.of),), law.given), whole), definite(argument)

    def whole(self, symbol: Sym) -> Symbols:
        """The variable, and the other blocks of the same vector."""
        variable = self.variables[symbol]
        return self.among(variable.whole if isinstance(variable, Piece) else symbol)

    def parents(self, symbol: Sym) -> Symbols:
        return self.among(self.variables[symbol].dist) - {symbol}

    def ancestry(self, symbols: Iterable[Sym]) -> Symbols:
        """These variables, and all on which they depend or with which they are stated."""
        return frozenset(reachable(symbols, lambda x: self.parents(x) | self.whole(x)))

    def evidence(self, symbol: Sym, given: Symbols) -> Symbols:
        """The given variables that depend on this one."""
        return frozenset([x for x in given if symbol in self.ancestry([x])])

    def factor(self, symbol: Sym) -> Term:
        """The density that the model states: of all the draws, or of all the blocks."""
        variable = self.variables[symbol]
        density = Density(variable.dist, variable.one_draw)
        return (
            Prod(density, variable.plates[0].index, ONE, variable.count)
            if variable.count
            else density
        )

    def factors(self, symbols: Symbols) -> list[Term]:
        """The densities of these variables, children first."""
        return list(dict.fromkeys(self.factor(x) for x in reversed(self.variables) if x in symbols))

    def values(self, places: Iterable[At]) -> dict[Sym, Term]:
        """The value of each variable. They have to be whole variables."""
        found: dict[Sym, Term] = {}
        for place in places:
            found |= self._values(place.variable, place.value)
        return found

    def _values(self, variable: Term, value: Term) -> dict[Sym, Term]:
        if isinstance(variable, Sym) and variable in self.variables:
            return {variable: value}
        if isinstance(variable, m.Block | Vec) and type(value) is type(variable):
            return self.values(map(At, variable.children(), value.children()))
        raise CannotDerive(f"with matrices, only a whole variable can be given, not {variable}")


def is_improper(dist: Dist) -> bool:
    """Whether a density is known only up to a factor, and is no named family's."""
    return not dist.family.normalised and not dist.family.name
