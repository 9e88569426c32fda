"""The page's distributions as a density that algebra can compare with a formula.

A law is stated for one entry, or for none, and a formula may be about all of them. So the indices
and sizes of each factor are fitted to those that the formula shows.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from symbayes.lint.algebra.atoms import REST, About, name_of, names_in
from symbayes.lint.context.table import Binding
from symbayes.lint.rules.factors import DRAW, Factor, factors_of, open_priors, per_symbol, symbol_of
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.terms import Idx, Sym, Term

_DATA = frozenset(map(Sym, ("x", "y", "z", "X", "Y", "D", "Dcal", "data")))
_PARAMETERS = frozenset(map(Sym, ("mu", "sigma", "tau", "theta", "beta", "Sigma")))
_UNSEEN = re.compile("tilde|star|hat|prime|new|rep|epsilon")
_OBSERVATIONS, _GROUPS = ("n", "N", "T", "m"), ("m", "J", "K", "k", "M", "n", "N")
"""The usual letters for their number."""


@dataclass(frozen=True)
class Joint:
    """A `density` up to a factor, the `laws` that it is made of, and the other `unknowns` in it."""

    density: Term
    laws: tuple[Binding, ...]
    unknowns: frozenset[Term]


def declared_density(
    about: About, laws: Sequence[Binding], formula: Term
) -> tuple[Binding, Term] | None:
    """What the page's law makes of p(y | θ) or p(θ), in the letters of the `formula`."""
    variable, root = about.of[0], symbol_of(about.of[0])
    factors = factors_of(laws, names_in(formula) | names_in(root)) if not about.of[1:] else {}
    law = next((law for law, one in factors.items() if one.roots == {root}), None)
    if law is None or not (own := factors.pop(law)).density.has(Density):
        return None
    if not _is_as_declared(about, own, factors.values(), formula):
        return None
    if isinstance(variable, Idx) and isinstance(own.variables[0], Sym):
        return law, own.with_put({root: variable}).density
    found = _fitted(_as_draws(own, formula), [variable], formula)
    return (law, found) if found else None


def _is_as_declared(about: About, own: Factor, others: Collection[Factor], formula: Term) -> bool:
    """Whether a density is given its parents, is not given data, and is on the scale of its law."""
    root, given = symbol_of(about.of[0]), {symbol_of(one) for one in about.given}
    parents = {one for other in others for one in other.roots if one in own.density.free}
    is_update = any(other.roots & given and root in other.density.free for other in others)
    is_update |= bool((given - own.density.free) & {*_DATA, REST})
    powers = {
        type(x) if isinstance(x, t.Pow | t.Div) else None for x in (about.of[0], own.variables[0])
    }
    return not is_update and parents <= given | formula.free and len(powers) == 1


def joint_density(about: About, laws: Sequence[Binding], formula: Term) -> Joint | None:
    """The product of the priors of some variables and of the factors of what they are given.

    It is a density of their own symbols, so of σ for σ².
    """
    roots, given = ({symbol_of(one) for one in half} for half in (about.of, about.given))
    factors = _in_precision(factors_of(laws, names_in(t.Vec((formula, *given)))), laws, roots)
    factors = _with_open_priors(_for_one_draw(factors, about, formula), formula)
    priors = {law: one for law, one in factors.items() if one.roots & roots}
    data = {law: one for law, one in _given(factors, given) if roots & one.density.free - one.roots}
    data = {law: one for law, one in data.items() if law not in priors}
    left_open = {name_of(root) for x, one in priors.items() if x not in laws for root in one.roots}
    unread = (
        x for x in laws if x.kind == "law" and x not in factors and x.subject not in left_open
    )
    unread = (one for one in unread if not _UNSEEN.search(one.subject))
    is_whole = roots <= {root for one in priors.values() for root in one.roots}
    if not data or not is_whole or any(roots & {*map(Sym, law.names)} for law in unread):
        return None
    parts = [_fitted(one, about.of, formula, is_prior=True) for one in priors.values()]
    parts += [_fitted(_as_draws(one, formula), about.of, formula) for one in data.values()]
    unknowns = _unknowns(factors.values(), (priors | data).values())
    # A mean or a spread of the data may be unknown too, with a prior that is given in words.
    unknowns = (
        unknowns | {x for one in data.values() for x in one.density.free & _PARAMETERS}
    ) - roots
    return Joint(t.mul(*filter(None, parts)), (*priors, *data), unknowns) if all(parts) else None


def _with_open_priors(factors: dict[Binding, Factor], formula: Term) -> dict[Binding, Factor]:
    """The factors, with the formula's own p(τ) in place of any law that τ has."""
    for atom in (one for side in getattr(formula, "items", ())[:1] for one in open_priors(side)):
        prior = Factor(atom.about.of, atom)
        factors = {law: one for law, one in factors.items() if not one.roots <= prior.roots}
        factors[Binding("law", name_of(atom), atom.typed, stated=False)] = prior
    return factors


def likelihood(laws: Sequence[Binding], formula: Term) -> Joint | None:
    """The density of the data, if just one variable that the formula shows has no dependant."""
    factors = factors_of(laws, shown := names_in(formula))
    unknowns = _unknowns(factors.values(), factors.values())
    stems = {Sym(name.rstrip("_").removesuffix("bar")) for name in shown}
    data = [x for x in factors.items() if x[1].roots <= stems - unknowns and x[0].is_named]
    data += [x for x in factors.items() if x[0].kind == "definition"]
    found = _fitted(_as_draws(data[0][1], formula), (), formula) if len(data) == 1 else None
    return Joint(found, (data[0][0],), frozenset()) if found else None


def _for_one_draw(
    factors: dict[Binding, Factor], about: About, formula: Term
) -> dict[Binding, Factor]:
    """The factors with z for zₙ, if the laws are of entries and the formula drops their index."""
    own = [x for one in factors.values() for x in one.variables if isinstance(x, Idx)]
    dropped = {x.index for x in own if x.base in about.of and name_of(x) not in names_in(formula)}
    if not dropped or formula.has(t.Seq):
        return factors
    entries = (x for one in factors.values() for x in one.density.find(Idx) if x.index in dropped)
    plain: dict[Term, Term] = {entry: entry.base for entry in entries}
    return {law: one.with_put(plain | {x: x for x in dropped}) for law, one in factors.items()}


def _given(factors: dict[Binding, Factor], given: set[Term]) -> list[tuple[Binding, Factor]]:
    """The factors of what is given. A name such as D stands for all that can be observed."""
    declared = {root for one in factors.values() for root in one.roots}
    is_all = REST in given or bool(given & _DATA - declared)
    return [
        (law, x) for law, x in factors.items() if x.roots & given or (is_all and _is_observed(x))
    ]


def _fitted(
    factor: Factor, variables: Sequence[Term], formula: Term, *, is_prior: bool = False
) -> Term | None:
    """The product of the factor over all that bears on the variables."""
    found = _at_entries(factor, variables)
    if found and is_prior:
        found = replace(found, density=per_symbol(found.density, found.variables))
    return _multiplied(found, formula) if found else None


def _is_observed(factor: Factor) -> bool:
    """Whether it is of no future draw, estimate or noise."""
    return not any(_UNSEEN.search(name_of(root)) for root in factor.roots)


def _in_precision(
    factors: dict[Binding, Factor], bindings: Sequence[Binding], roots: set[Term]
) -> dict[Binding, Factor]:
    """The factors with σ written in φ = 1/σ², if φ has the prior."""
    declared = {root for one in factors.values() for root in one.roots}
    for meaning in (x for one in bindings if one.kind == "definition" for x in one.meanings):
        match meaning.value:
            case t.Div(t.ONE, t.Pow(Sym() as spread, t.TWO)) | t.Pow(Sym() as spread, t.Neg(t.TWO)):
                if meaning.head in roots & declared and spread not in declared:
                    values: dict[Term, Term] = {spread: 1 / f.sqrt(meaning.head)}
                    return {law: one.with_put(values) for law, one in factors.items()}
    return factors


def _unknowns(factors: Collection[Factor], used: Collection[Factor]) -> frozenset[Term]:
    """The variables in the `used` factors on which another depends, so that they are no data."""
    inside = {symbol for one in used for symbol in (*one.density.free, *one.roots)}
    return frozenset(
        root
        for one in factors
        for root in one.roots & inside
        if any(root in other.density.free for other in factors if other is not one)
    )


def _as_draws(factor: Factor, formula: Term) -> Factor:
    """The factor for each of n draws, if it is stated for one and the formula has several."""
    variable, shown = factor.variables[0], names_in(formula)
    if not isinstance(variable, Sym) or factor.indices or variable.name in shown:
        return factor
    is_whole = factor.density.has(t.Seq) or f"{variable.name}_" in names_in(factor.density)
    if {f"{variable.name}_", f"{variable.name}bar"}.isdisjoint(shown) or is_whole:
        return factor
    return replace(factor.with_put({variable: variable[DRAW]}), indices=((DRAW, None),))


def _at_entries(factor: Factor, variables: Sequence[Term]) -> Factor | None:
    """The factor for just the entries that are asked about, or None if it does not have those."""
    entries = [x for one in variables if not isinstance(one, t.Seq) for x in one.find(Idx)[:1]]
    for wanted in (one for one in entries if one.root in factor.density.free):
        found = [one for one in factor.density.find(Idx) if one.root == wanted.root]
        own = set(found) - {one.base for one in found}
        if len(own) != 1 or len((entry := own.pop()).indices) != len(wanted.indices):
            return None
        values = dict(zip(entry.indices, wanted.indices, strict=True))
        ranging = {index for index, _ in factor.indices}
        if not {*values} <= {*ranging, *wanted.indices} or ranging & {*wanted.indices} - {*values}:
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
    entry = next((x for x in factor.variables[0].find(Idx) if index in x.indices), None)
    if entry and (shown := _summed_to(entry, entry.indices.index(index), formula)):
        return shown
    if stated is not None and stated.free <= formula.free | factor.density.free:
        return stated
    is_data = entry is None or entry.root in _DATA
    counts = [x for x in formula.find(Idx) if x.root in (Sym("n"), Sym("N")) and x.index != index]
    if is_data and entry and entry.indices[1:] and counts:
        return counts[0]
    usual = _OBSERVATIONS if is_data else _GROUPS
    return next((Sym(name) for name in usual if name in names_in(formula)), stated)


def _summed_to(entry: Idx, place: int, formula: Term) -> Term | None:
    """The upper limit of a sum in the formula that runs over this place of the entry's indices."""
    for total in (part for part in formula.walk() if isinstance(part, t.Sum | t.Prod)):
        alike = (x.indices for x in total.body.find(Idx) if x.root == entry.root)
        if any(len(own) == len(entry.indices) and own[place] == total.var for own in alike):
            return total.high
    return None
