"""A family is a density, its support and its parameter domain. All else is derived."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import cast

from symbayes.errors import ModelError
from symbayes.model.substitution import length, substitute
from symbayes.model.supports import Support
from symbayes.model.terms import Operand, Seq, Sym, Term, Vec, lazy, node, term


@dataclass(frozen=True)
class Family:
    """A parametric density or mass function.

    `name` is what is printed, and is empty for a distribution known only by its formula.
    `convention` tells apart families of one name, such as "rate" and "scale". If `size` is set,
    the last parameter is a vector with that many entries. A family that is not `normalised` gives
    its density up to a factor, and may be improper.
    """

    name: str
    parameters: tuple[Sym, ...]
    variable: Sym
    density: Term
    support: Support
    domain: tuple[Term, ...] = ()
    size: Sym | None = None
    normalised: bool = True
    convention: str = field(default="", compare=False)
    aliases: tuple[str, ...] = field(default=(), compare=False)

    def __hash__(self) -> int:
        return hash(self.density)

    @property
    def title(self) -> str:
        """The name as prose has it: the first alias, if there is one."""
        return self.aliases[0] if self.aliases else self.name

    def __call__(self, *args: Operand) -> Dist:
        """The member with these parameters. A vector may be given as its entries."""
        values = tuple([term(arg) for arg in args])
        scalars = len(self.parameters) - 1
        if self.size and len(values) > scalars and not isinstance(values[-1], Seq | Vec):
            values = (*values[:scalars], Vec(values[scalars:]))
        if len(values) != len(self.parameters):
            names = ", ".join(parameter.name for parameter in self.parameters)
            raise ModelError(f"{self.title} takes the parameters ({names}), not {len(args)} values")
        return Dist(self, values)


@node
class Dist(Term):
    """A member of a family, such as Beta(α + y, β + n − y)."""

    family: Family
    args: tuple[Term, ...]

    def _values(self) -> dict[Sym, Term]:
        values = dict(zip(self.family.parameters, self.args, strict=True))
        if self.family.size:
            values[self.family.size] = length(self.args[-1])
        return values

    def density(self, at: Term) -> Term:
        """The formula of the density, which holds for `at` in the support."""
        return substitute(self.family.density, {**self._values(), self.family.variable: at})

    @lazy
    def support(self) -> Support:
        return cast(Support, substitute(self.family.support, self._values()))

    @lazy
    def domain(self) -> tuple[Term, ...]:
        values = self._values()
        return tuple([substitute(statement, values) for statement in self.family.domain])


@node
class Density(Term):
    """A named density at a point, such as Beta(θ | α, β). It is 0 outside the support."""

    dist: Dist
    at: Term


def by_formula(variable: Sym, density: Term, support: Support, *, normalised: bool = True) -> Dist:
    """The distribution that is given only by its formula in `variable`."""
    parameters = tuple(sorted((density.free | support.free) - {variable}, key=lambda s: s.name))
    family = Family("", parameters, variable, density, support, normalised=normalised)
    return Dist(family, parameters)


def same_distribution(one: Term, other: Term) -> bool:
    """Whether they differ at most in how their vectors are printed."""

    def full(term: Term) -> Term:
        return replace(term, brief=False) if isinstance(term, Seq) else term

    return isinstance(one, Dist) and one.map(full) == other.map(full)
