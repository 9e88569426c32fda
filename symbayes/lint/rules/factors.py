"""A declaration as a factor of the joint density, in the terms that algebra compares."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from symbayes.errors import SymbayesError
from symbayes.lint.algebra.atoms import About, Unknown, name_of
from symbayes.lint.algebra.reading import Notation, readings
from symbayes.lint.context.pages import Page
from symbayes.lint.context.statements import Chain, chains
from symbayes.lint.context.table import Binding
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import root_of, signed_factors, summands, swapped
from symbayes.model.terms import Idx, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.written import lone

ALL_DATA = ("D", "Dcal", "data")
"""The names that stand for all the observations."""
DRAW = Sym("i")


@dataclass(frozen=True)
class Factor:
    """The density of some `variables`, for each value of the `indices` up to its size or None."""

    variables: tuple[Term, ...]
    density: Term
    indices: tuple[tuple[Sym, Term | None], ...] = ()

    @property
    def roots(self) -> set[Term]:
        return {symbol_of(one) for one in self.variables}

    def with_put(self, values: Mapping[Term, Term]) -> "Factor":
        indices = ((x, n and swapped(n, values)) for x, n in self.indices if x not in values)
        variables = tuple(swapped(one, values) for one in self.variables)
        return Factor(variables, swapped(self.density, values), tuple(indices))


def symbol_of(variable: Term) -> Term:
    """The σ of σ², of 1/σⱼ² or of σ₁, …, σₖ."""
    match variable:
        case t.Pow(inner, _) | t.Div(t.ONE, inner) | t.Seq(inner):
            return symbol_of(inner)
    return root_of(variable)


def per_symbol(density: Term, variables: Sequence[Term], power: int = 1) -> Term:
    """A density of σ² or 1/σ² as one of σ, up to a constant. A `power` of −1 undoes that.

    The factor for the inverse of a matrix is left unknown.
    """
    for variable in (one for one in variables if isinstance(one, t.Pow | t.Div)):
        symbol = next(x for x in variable.walk() if isinstance(x, Sym | Idx))
        is_matrix = name_of(symbol)[0].isupper() and getattr(variable, "exponent", t.TWO) != t.TWO
        slope = Unknown("Jacobian", (variable,)) if is_matrix else variable / symbol
        density = density * slope if power > 0 else density / slope
    return density


def open_priors(formula: Term) -> list[Unknown]:
    """The factors such as p(τ) of a product that has others too."""
    found = [x for x, power in signed_factors(formula) if isinstance(x, Unknown) and power > 0]
    priors = [one for one in found if one.about and not one.about.given]
    return priors if formula not in priors else []


def factors_of(bindings: Sequence[Binding], shown: frozenset[str]) -> dict[Binding, Factor]:
    """The factors of those laws that can be read, with Y as y unless the formula has `shown` Y.

    A definition such as y = Xβ + ε gives y the factor of its noise.
    """
    laws = (one for one in bindings if one.kind == "law" and one.known)
    factors = {law: factor for law in laws if (factor := _declared(law))}
    for definition in (one for one in bindings if one.kind == "definition"):
        declared = {root for one in factors.values() for root in one.roots}
        for noise, factor in [x for x in _observed(definition, factors) if x[1].roots - declared][
            :1
        ]:
            factors = {law: one for law, one in factors.items() if law is not noise}
            factors[definition] = factor
    stems = {name.rstrip("_").removesuffix("bar") for name in shown}
    names = (root.name for one in factors.values() for root in one.roots if isinstance(root, Sym))
    small = (name for name in names if name not in stems and name.lower() in stems)
    lowered: dict[Term, Term] = {Sym(name): Sym(name.lower()) for name in small}
    return {law: factor.with_put(lowered) for law, factor in factors.items()}


def _observed(
    definition: Binding, factors: Mapping[Binding, Factor]
) -> Iterator[tuple[Binding, Factor]]:
    head, parts = definition.meanings[0].head, summands(definition.meanings[0].value)
    for law, factor in factors.items() if isinstance(head, Sym | Idx) and parts[1:] else ():
        if (noise := factor.variables[0]) == parts[-1] and len(factor.variables) == 1:
            density = swapped(factor.density, {noise: head - t.add(*parts[:-1])})
            yield law, replace(factor, variables=(head,), density=density)


@lru_cache(maxsize=256)
def _declared(law: Binding) -> Factor | None:
    """The factor that a declaration states, with the ranges that come after it."""
    text, macros, page = law.text, law.macros, law.passage.page if law.passage else Page()
    with suppress(SymbayesError):
        families = law.families if len(law.families) == 1 else ()
        notation = Notation((), families, page.indices, page.sizes, primed=page.primed)
        chain, *ranges = chains(text, macros)
        nodes = [side.node for side in chain.sides]
        head, *_, density = next(readings(text, nodes, notation, chain.is_law)).sides
        about = getattr(head, "about", None)
        is_named = density is not None and density.has(Density)
        # A mark that is not read, as a bar below is, may make a parameter look like the variable.
        if isinstance(density, Density) and any(density.at in x.walk() for x in density.dist.args):
            return None
        if about and density and (is_named or not (chain.is_law or density.has(Unknown))):
            return _with_indices(about, density, ranges)
    return None


def _with_indices(about: About, density: Term, ranges: Sequence[Chain]) -> Factor:
    ends = {lone(x.sides[0].node): lone(s.listed(s.inside(x.sides[-1].node))[-1]) for x in ranges}
    own = (index for one in about.of for entry in one.find(Idx) for index in entry.indices)
    free = dict.fromkeys(x for x in own if isinstance(x, Sym) and x in density.free)
    sizes = tuple((x, Sym(ends[x.name]) if ends.get(x.name) else None) for x in free)
    if not isinstance(density, t.Prod) or density.var.name != "#":
        return Factor(about.of, density, sizes)
    index = Sym("j") if DRAW in density.free else DRAW
    each = Factor(tuple(getattr(one, "body", one) for one in about.of), density.body)
    return replace(each.with_put({density.var: index}), indices=((index, density.high), *sizes))
