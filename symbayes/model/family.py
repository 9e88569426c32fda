"""A family is a density, its support and its parameter domain. All else is derived."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from symbayes.errors import ModelError
from symbayes.model.hooks import PROVIDED, is_sympy
from symbayes.model.node_methods import shared
from symbayes.model.substitution import body_at, length, substitute
from symbayes.model.supports import Integers, Support
from symbayes.model.terms import ONE, Each, Num, Operand, Seq, Sym, Term, Vec, lazy, node, term


@dataclass(frozen=True)
class Family:
    """A parametric density or mass function. Its formulas may be given in SymPy.

    `name` is what is printed, and is empty for a distribution known only by its formula.
    `convention` tells apart families of one name, such as "rate" and "scale". If `size` is set,
    the last parameter is a vector with that many entries. A family that is not `normalised` gives
    its density up to a factor, and may be improper.

    The `domain` is open where proofs need that, as 0 < p < 1 is. Each of the `point_masses` adds a
    value on its edge: the parameter, that value, and the one outcome that is then possible.
    Such a member has a family of its own, whose `general` is this one.

    The rest says how others refer to the family:

    - `aliases` are its other names in formulas, the first being its name in prose.
    - `translations` are its names in prose in other languages, in lower case.
    - `roles` has a word for each parameter, such as "shape" and "rate".
    - `letters` are the usual names of its parameters, such as "alpha beta", likeliest first.
    - `r_name` is the stem of R's functions, as "binom" is of dbinom, pbinom and qbinom.
    - `sympy` maps the name of a `sympy.stats` distribution to a function from its arguments to
      these parameters, or to None if they are the same.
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
    point_masses: tuple[tuple[Sym, int, Term], ...] = field(default=(), compare=False)
    translations: tuple[str, ...] = field(default=(), compare=False)
    roles: tuple[str, ...] = field(default=(), compare=False)
    letters: tuple[str, ...] = field(default=(), compare=False)
    r_name: str = field(default="", compare=False)
    sympy: Mapping[str, Callable[..., Sequence[Any]] | None] = field(
        default_factory=dict, compare=False, repr=False
    )
    general: Family | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not all(isinstance(one, tuple | list) for one in (self.parameters, self.domain)):
            raise ModelError("a family's parameters and its domain are each given as a tuple")
        self.__dict__.update(parameters=tuple(self.parameters), domain=tuple(self.domain))
        parts = (*self.parameters, self.variable, self.density, self.support, *self.domain)
        if not all(isinstance(part, Term) for part in parts) or is_sympy(self.size):
            self.__dict__.update(PROVIDED["family_fields"](self))

    def __hash__(self) -> int:
        return hash(self.density)

    @property
    def title(self) -> str:
        """The name as prose has it: the first alias, if there is one."""
        return self.aliases[0] if self.aliases else self.name

    @property
    def has_chances(self) -> bool:
        """Whether the last parameter is a vector of probabilities, of which some may be 0."""
        return self.roles[-1:] == ("probabilities",)

    def __call__(self, *args: Operand) -> Dist:
        """The member with these parameters. A vector may be given as its entries."""
        values = tuple([self._argument(arg) for arg in args])
        scalars = len(self.parameters) - 1
        if self.size and len(values) > scalars and not isinstance(values[-1], Seq | Vec):
            values = (*values[:scalars], Vec(values[scalars:]))
        if len(values) != len(self.parameters):
            names = ", ".join(parameter.name for parameter in self.parameters)
            raise ModelError(f"{self.title} takes the parameters ({names}), not {len(args)} values")
        return Dist(self, values)

    def for_values(self, args: Sequence[Term]) -> Family:
        """The family itself, or its point mass if one of these parameters is on the edge."""
        general = self.general or self
        for parameter, edge, outcome in self.point_masses:
            value = args[self.parameters.index(parameter)]
            if isinstance(value, Num) and value.value == edge:
                domain = tuple([fact for fact in general.domain if parameter not in fact.free])
                point = Integers(outcome, outcome)
                return replace(general, density=ONE, support=point, domain=domain, general=general)
        return general

    def sizes(self, args: Sequence[Term]) -> dict[Sym, Term]:
        """What the sizes in the density are, for these parameters."""
        return {self.size: length(args[-1])} if self.size else {}

    def spelled_out(self, statement: Term) -> tuple[Term, ...]:
        """A statement of the domain, with parameters put in, as the plainest ones that say it."""
        return (statement,)

    def _argument(self, value: Any) -> Term:
        if isinstance(value, Term):
            return value
        if isinstance(value, list | tuple):
            return Vec(tuple(map(term, value)))
        return PROVIDED["argument"](value, self.size) if is_sympy(value) else term(value)


@node
class Dist(Term):
    """A member of a family, such as Beta(α + y, β + n − y)."""

    family: Family
    args: tuple[Term, ...]

    @staticmethod
    def _converted(family: Family, args: tuple[Term, ...]) -> tuple[Family, tuple[Term, ...]]:
        return family.for_values(args) if family.point_masses else family, args

    @lazy
    def _values(self) -> dict[Sym, Term]:
        values = dict(zip(self.family.parameters, self.args, strict=True))
        return self.family.sizes(self.args) | values

    def density(self, at: Term) -> Term:
        """The formula of the density, which holds for `at` in the support.

        It is in SymPy if `at` is.
        """
        if not isinstance(at, Term):
            formula = self.density(term(at))
            return cast(Term, PROVIDED["to_sympy"](formula)) if is_sympy(at) else formula
        return self._formula(at)

    @shared
    def _formula(self, at: Term) -> Term:
        return substitute(self.family.density, {**self._values, self.family.variable: at})

    @lazy
    def support(self) -> Support:
        return cast(Support, substitute(self.family.support, self._values))

    @lazy
    def usual_support(self) -> Support:
        """The values that a formula for the density is meant for, even if it is a point mass."""
        family = self.family.general or self.family
        return cast(Support, substitute(family.support, self._values))

    @lazy
    def domain(self) -> tuple[Term, ...]:
        values = self._values
        stated = [substitute(statement, values) for statement in self.family.domain]
        stated = [part for statement in stated for part in self._without_zeros(statement)]
        return tuple([part for statement in stated for part in self.family.spelled_out(statement)])

    def _without_zeros(self, statement: Term) -> Sequence[Term]:
        """What is asked of every chance in a list, of those alone that are not written as 0."""
        if not self.family.has_chances or not isinstance(statement, Each):
            return (statement,)
        chances = self.args[-1].items if isinstance(self.args[-1], Vec) else ()
        kept = [n for n, x in enumerate(chances, 1) if not (isinstance(x, Num) and x.value == 0)]
        if len(kept) == len(chances):
            return (statement,)
        return [body_at(statement, term(place)) for place in kept]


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
