"""The page's distributions as factors of a joint density, which algebra can compare with a formula.

A law is stated for one entry, or for none, and a formula may be about all of them. So the indices
and sizes of a factor are fitted to those that the formula shows.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from symbayes.errors import SymbayesError
from symbayes.lint.algebra.atoms import REST, About, Unknown, names_in
from symbayes.lint.algebra.reading import Notation, readings
from symbayes.lint.context.statements import chains
from symbayes.lint.context.table import Binding
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import root_of, swapped
from symbayes.model.terms import Idx, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.written import label, lone

_DRAW = Sym("i")
_SIZES = {True: ("n", "N", "T", "m"), False: ("m", "J", "K", "k", "M", "n", "N")}
"""The usual letters for the number of observations, and for that of groups."""


@dataclass(frozen=True)
class Factor:
    """The density of some `variables`, for each value of the `indices` up to its size or None."""

    variables: tuple[Term, ...]
    density: Term
    indices: tuple[tuple[Sym, Term | None], ...] = ()

    @property
    def roots(self) -> set[Term]:
        return {symbol_of(one) for one in self.variables}

    def with_put(self, values: dict[Term, Term]) -> "Factor":
        indices = ((x, n and swapped(n, values)) for x, n in self.indices if x not in values)
        variables = tuple(swapped(one, values) for one in self.variables)
        return Factor(variables, swapped(self.density, values), tuple(indices))


def symbol_of(variable: Term) -> Term:
    """The σ of σ², of 1/σⱼ² or of σ₁, …, σₖ."""
    match variable:
        case t.Pow(inner, _) | t.Div(t.ONE, inner) | t.Seq(inner):
            return symbol_of(inner)
    return root_of(variable)


def jacobian(variables: Iterable[Term]) -> Term:
    """What turns a density of σ² or 1/σ² into one of σ, up to a constant."""
    powers = [one for one in variables if isinstance(one, t.Pow | t.Div)]
    return t.mul(*(one / next(x for x in one.walk() if isinstance(x, Sym | Idx)) for one in powers))


@lru_cache(maxsize=256)
def factor_of(text: str, macros: tuple[str, ...]) -> Factor | None:
    """The factor that a declaration states, with the ranges that come after it."""
    with suppress(SymbayesError):
        chain, *rest = chains(text, macros)
        nodes = [side.node for side in chain.sides]
        head, *_, density = next(readings(text, nodes, Notation(), chain.is_law)).sides
        about = getattr(head, "about", None)
        if (
            not about
            or density is None
            or (density.has(Unknown) and chain.is_law != density.has(Density))
        ):
            return None
        if chain.is_law and not density.has(Density):
            return None
        ends = {lone(x.sides[0].node): s.listed(s.inside(x.sides[-1].node))[-1] for x in rest}
        own = [index for one in about.of for x in one.find(Idx) for index in x.indices]
        free = dict.fromkeys(x for x in own if isinstance(x, Sym) and x in density.free)
        sizes = [
            (
                x,
                Sym(lone(ends[x.name]))
                if label(ends.get(x.name, nodes[0])).isalpha() and x.name in ends
                else None,
            )
            for x in free
        ]
        if isinstance(density, t.Prod) and density.var.name == "#":
            index = Sym("j" if _DRAW in density.free else "i")
            factor = Factor(tuple(getattr(x, "body", x) for x in about.of), density.body)
            return replace(
                factor.with_put({density.var: index}), indices=((index, density.high), *sizes)
            )
        return Factor(about.of, density, tuple(sizes))
    return None


def _factors(laws: Sequence[Binding], shown: frozenset[str]) -> dict[Binding, Factor]:
    """The factors of the laws that can be read, with Y as y unless the formula shows Y."""
    found = {law: factor_of(law.text, law.macros) for law in laws if law.known}
    factors = {law: factor for law, factor in found.items() if factor}
    stems = {name.rstrip("_").removesuffix("bar") for name in shown}
    names = (root.name for one in factors.values() for root in one.roots if isinstance(root, Sym))
    lowered: dict[Term, Term] = {
        Sym(name): Sym(name.lower())
        for name in names
        if name not in stems and name.lower() in stems
    }
    return {law: factor.with_put(lowered) for law, factor in factors.items()}


def declared_density(
    about: About, laws: Sequence[Binding], formula: Term
) -> tuple[Binding, Term] | None:
    """What the page's law makes of p(y | θ) or p(θ), in the letters of the other side."""
    if len(about.of) != 1:
        return None
    variable, root = about.of[0], symbol_of(about.of[0])
    factors = _factors(laws, names_in(formula) | names_in(root))
    law = next((law for law, one in factors.items() if one.roots == {root}), None)
    if law is None or not factors[law].density.has(Density):
        return None
    own, given = factors[law], {symbol_of(one) for one in about.given}
    others = [one for one in factors.values() if one is not own]
    parents = {x for one in others for x in one.roots if x in own.density.free}
    is_update = any(one.roots & given and root in one.density.free for one in others)
    is_known = given <= own.density.free or not given & {Sym(x) for x in ("y", "x", "D", "Dcal")}
    if is_update or not is_known or REST in given or not parents <= given | formula.free:
        return None
    is_power = isinstance(variable, t.Pow | t.Div) or isinstance(own.variables[0], t.Pow | t.Div)
    if is_power and type(variable) is not type(own.variables[0]):
        return None
    if isinstance(variable, Idx) and isinstance(own.variables[0], Sym):
        return law, own.with_put({root: variable}).density
    fitted = _at_entries(_as_draws(own, formula), [variable])
    found = fitted and _multiplied(fitted, formula)
    return (law, found) if found else None


def joint_density(
    variables: Sequence[Term], laws: Sequence[Binding], formula: Term
) -> tuple[Term, list[Binding], set[Term]] | None:
    """The product of the factors that have these variables, their laws, and their other unknowns.

    It is a density of the variables' own symbols, so of σ for σ².
    """
    factors, roots = _factors(laws, names_in(formula)), {symbol_of(one) for one in variables}
    used = {
        law: one for law, one in factors.items() if roots & one.density.free or roots & one.roots
    }
    has_priors = roots <= {root for one in used.values() for root in one.roots}
    unread = (law for law in laws if law not in factors)
    if not has_priors or all(one.roots & roots for one in used.values()):
        return None
    if any(Sym(name) in roots for law in unread for name in law.names):
        return None
    parts = []
    for factor in used.values():
        is_prior = bool(factor.roots & roots)
        fitted = _at_entries(factor if is_prior else _as_draws(factor, formula), variables)
        if fitted and is_prior:
            fitted = replace(fitted, density=fitted.density * jacobian(fitted.variables))
        parts.append(fitted and _multiplied(fitted, formula))
    if None in parts:
        return None
    inside = {symbol for one in used.values() for symbol in (*one.density.free, *one.roots)}
    parents = {
        root
        for one in factors.values()
        for root in one.roots & inside - roots
        if any(root in other.density.free for other in factors.values() if other is not one)
    }
    return t.mul(*filter(None, parts)), list(used), parents


def _as_draws(factor: Factor, formula: Term) -> Factor:
    """The factor for each of n draws, if it is stated for one and the formula has several."""
    variable, shown = factor.variables[0], names_in(formula)
    if not isinstance(variable, Sym) or factor.indices or variable.name in shown:
        return factor
    if {f"{variable.name}_", f"{variable.name}bar"}.isdisjoint(shown) or factor.density.has(t.Seq):
        return factor
    return replace(factor.with_put({variable: variable[_DRAW]}), indices=((_DRAW, None),))


def _at_entries(factor: Factor, variables: Sequence[Term]) -> Factor | None:
    """The factor for just the entries that are asked about, or None if it does not have those."""
    for variable in variables:
        wanted = next(iter(variable.find(Idx)), None) if not isinstance(variable, t.Seq) else None
        if wanted is None:
            continue
        inner = {x.base for x in factor.density.find(Idx)}
        own = {x for x in factor.density.find(Idx) if x.root == wanted.root and x not in inner}
        if wanted.root not in factor.density.free:
            continue
        if len(own) != 1 or len((entry := own.pop()).indices) != len(wanted.indices):
            return None
        if not {*entry.indices} <= {*dict(factor.indices), *wanted.indices}:
            return None
        values = dict(zip(entry.indices, wanted.indices, strict=True))
        if any(x in values.values() and x not in values for x, _ in factor.indices):
            return None
        factor = factor.with_put(values)
    return factor


def _multiplied(factor: Factor, formula: Term) -> Term | None:
    """The product over the factor's indices, or None if a size is not known."""
    sizes = {index: _size(index, stated, factor, formula) for index, stated in factor.indices}
    found = factor.density
    for index in sorted(sizes, key=lambda x: any(n and x in n.free for n in sizes.values())):
        if (size := sizes[index]) is None:
            return None
        found = t.Prod(found, index, t.ONE, size)
    return found


def _size(index: Sym, stated: Term | None, factor: Factor, formula: Term) -> Term | None:
    """How far an index runs: as in the formula's own sums, as stated, or by the usual letter."""
    entry = factor.variables[0].find(Idx)[0] if factor.variables[0].has(Idx) else None
    place = entry.indices.index(index) if entry and index in entry.indices else 0
    for total in (part for part in formula.walk() if isinstance(part, t.Sum | t.Prod)):
        alike = (x for x in total.body.find(Idx) if entry and x.root == entry.root)
        if any(
            x.indices[place : place + 1] == (total.var,)
            for x in alike
            if len(x.indices) == len(entry.indices)
        ):  # type: ignore[union-attr]
            return total.high
    if stated is not None and stated.free <= formula.free | factor.density.free:
        return stated
    is_data = entry is None or str(getattr(entry.root, "name", "")).lower() in ("x", "y", "z")
    counts = [x for x in formula.find(Idx) if x.root in (Sym("n"), Sym("N")) and x.index != index]
    if is_data and entry and len(entry.indices) > 1 and counts:
        return counts[0]
    return next((Sym(name) for name in _SIZES[is_data] if name in names_in(formula)), stated)
