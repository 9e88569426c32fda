"""Integrals and sums over a whole vector: the simplex, counts with a fixed total, and n draws.

The body is split into a factor that is alike for every entry and factors for a few named entries.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations, product

from symbayes.algebra import Scope, forms
from symbayes.algebra.forms import Form, Part
from symbayes.errors import CannotDerive
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.substitution import entry, fresh, substitute
from symbayes.model.supports import NATURAL
from symbayes.model.terms import (
    ONE,
    ZERO,
    Binder,
    CountsSum,
    Each,
    Idx,
    Integral,
    Prod,
    Relation,
    Seq,
    SimplexIntegral,
    Sum,
    Sym,
    Term,
    Vec,
    add,
    mul,
    node,
)
from symbayes.proof import lemmas, series
from symbayes.proof.integrals import with_logarithms
from symbayes.proof.integrand import dissect, term_by_term, unknown_factor
from symbayes.proof.ledger import Ledger


@node
class Draws(Binder):
    """The mean of `body` over independent entries of `var`, whose distributions are `laws`."""

    size: Term
    laws: Seq


Vectorial = SimplexIntegral | CountsSum | Draws


@dataclass(frozen=True)
class Entries:
    """∏ₖ `general`, a function of entry k, times a factor in `named` for some distinct indices.

    If every index is named, `general` is None.
    """

    node: Vectorial
    inner: Scope
    k: Sym
    general: Term | None
    named: dict[Term, Form]

    def at(self, index: Term) -> Form:
        """All that the body has of one entry."""
        general = substitute(self.general or ONE, {self.k: index})
        return self.named[index] * self.inner.form(general)

    def over_rest(self, kind: type[Sum | Prod], body: Term) -> list[Term]:
        if self.general is None:
            return []
        return [kind(body, self.k, ONE, self.node.size, tuple(self.named))]

    def scalar(self, body: Term, t: Sym) -> Term:
        """A function of one entry as a function of t."""
        return substitute(body, {self.node.var: Seq(t, fresh({t}), self.node.size)})


def total(ledger: Ledger, scope: Scope, node: Vectorial) -> Term:
    leaf: Callable[[Ledger, Scope, Entries, bool], Term]
    leaf = (
        _simplex
        if isinstance(node, SimplexIntegral)
        else _counts
        if isinstance(node, CountsSum)
        else _draws
    )

    def value(part: Part, alone: bool) -> Term:
        entries = _entries(scope, node, part)
        for i, j in combinations(entries.named, 2):
            if not scope.holds(Relation("≠", i, j)):
                return _by_cases(
                    ledger, scope, replace(node, body=entries.inner.write(part.form)), i, j
                )
        return leaf(ledger, scope, entries, alone)

    return term_by_term(ledger, scope, node, value, expand=True)


def _by_cases(ledger: Ledger, scope: Scope, node: Vectorial, i: Term, j: Term) -> Term:
    """Two indices that may be equal. A summed one takes both cases; free ones must differ."""
    differ = Relation("≠", i, j)
    if j not in scope.bound:
        i, j = j, i
    if j not in scope.bound or not isinstance(j, Sym):
        return total(ledger, ledger.require(scope, differ), node)
    apart = ledger.evaluate(scope.assuming(differ), node)
    together = ledger.evaluate(scope, substitute(node, {j: i}))
    return apart + f.delta(i, j) * (together - apart)


def _entries(scope: Scope, node: Vectorial, part: Part) -> Entries:
    inner = scope.inside(node)
    k = fresh(part.form.free | node.free | inner.bound)
    every = scope.written_out(node.var[k], k, ONE, node.size)
    held = node.skip if isinstance(node, SimplexIntegral) else ()
    indices = [scope.simplify(index) for index in held] + [e.children()[1] for e in every or ()]
    named = dict.fromkeys(indices, forms.ONE)
    general = []
    factors = [forms.of_poly(*factor) for factor in sorted(part.factors, key=hash)]
    for atom, power in sorted(part.kernel, key=hash):
        ranged = atom.term
        if isinstance(ranged, Prod) and atom.kind == "prod" and node.var not in power.free:
            if ranged.low != ONE or not scope.equal(ranged.high, node.size):
                raise unknown_factor(inner, forms.raised(atom))
            general.append(substitute(ranged.body, {ranged.var: k}) ** inner.write(power))
        else:
            factors.append(forms.raised(atom, power))
    for factor in factors:
        used = _indices(factor, node.var)
        if len(used) != 1 or not scope.in_range(used[0], ONE, node.size):
            raise unknown_factor(inner, factor)
        named[used[0]] = named.get(used[0], forms.ONE) * factor
    body = mul(*general)
    if any(isinstance(p, Idx) and p.base == node.var and p.index != k for p in body.walk()):
        raise unknown_factor(inner, part.form)
    return Entries(node, inner, k, None if every else body, named)


def _indices(form: Form, var: Sym) -> list[Term]:
    """The indices of the entries of `var` in a form. Its use in any other way counts twice."""
    found: list[Term] = []
    for atom in sorted(atom for atom in form.atoms if var in atom.free):
        if atom.kind == "entry" and atom.args[0] == var and var not in atom.args[1].free:
            found.append(atom.term.children()[1])
        elif isinstance(atom.term, Binder) or atom.kind in ("opaque", "entry", "indicator"):
            found += [var, var[var]]
        else:
            found += [index for arg in atom.args for index in _indices(arg, var)]
    return list(dict.fromkeys(found))


def _power_and_log(scope: Scope, form: Form, base: Idx) -> tuple[Term, int] | None:
    """p and n, if the form is base^(p − 1) (log base)^n."""
    part, x = form.part, scope.form(base)
    assert part is not None and isinstance(base.base, Sym)
    outside, inside = forms.separate(part, base.base)
    shape = dissect(scope, inside, base.base)
    if outside != forms.ONE or shape.exponent or {*shape.powers, *shape.logs} - {x}:
        return None
    return scope.write(shape.powers.get(x, forms.ZERO) + forms.ONE), shape.logs.get(x, 0)


def _simplex(ledger: Ledger, scope: Scope, entries: Entries, alone: bool) -> Term:
    """Dirichlet's integral: ∫ ∏ θₖ^(pₖ − 1) dθ = ∏ Γ(pₖ) / Γ(Σ pₖ), scaled if some are held."""
    node, inner, k = entries.node, entries.inner, entries.k
    assert isinstance(node, SimplexIntegral)
    ledger.cite(lemmas.DIRICHLET_INTEGRAL)
    held = [scope.simplify(index) for index in node.skip]
    shapes = {
        j: _power_and_log(inner, entries.at(j), Idx(node.var, j))
        for j in entries.named
        if j not in held
    }
    if None in shapes.values():
        return _through_marginal(entries, [j for j, shape in shapes.items() if shape is None])
    scope = ledger.require(scope, node.size > len(held))
    general = ONE
    if entries.general is not None:
        each = Each(entries.general, k, node.size)
        within = inner.inside(each)
        shape = _power_and_log(within, within.form(entries.general), Idx(node.var, k))
        if shape is None or shape[1]:
            raise unknown_factor(within, within.form(entries.general))
        general = shape[0]
        ledger.require(scope, replace(each, body=general > 0))
    powers, orders, at = [], {}, {}
    for p, order in filter(None, shapes.values()):
        plain = alone and not any(shape and shape[1] for shape in shapes.values())
        ledger.require(scope, p > 0, necessary=plain)
        if order:
            exponent = Sym(f"#p{len(at)}")
            orders[exponent], at[exponent], p = order, p, exponent
        powers.append(p)
    size = add(*entries.over_rest(Sum, general), *powers)
    value = mul(*entries.over_rest(Prod, f.gamma(general)), *map(f.gamma, powers)) / f.gamma(size)
    if held:
        rest = add(1, *[-node.var[j] for j in held])
        value = mul(*[inner.write(entries.at(j)) for j in held], rest ** (size - 1), value)
    return with_logarithms(ledger, value, orders, at)


def _through_marginal(entries: Entries, awkward: list[Term]) -> Term:
    """Integrate last over the one entry whose factor is not a power."""
    node, inner = entries.node, entries.inner
    assert isinstance(node, SimplexIntegral)
    if len(awkward) > 1 or node.skip:
        raise unknown_factor(inner, entries.named[awkward[-1]])
    general = Prod(entries.general, entries.k, ONE, node.size) if entries.general else ONE
    body = mul(general, *map(inner.write, entries.named.values()))
    t = fresh(body.free, "t", "u")
    return Integral(
        Held(replace(node, body=body, skip=(awkward[0],)), node.var, Vec((t,))), t, ZERO, ONE
    )


def _counts(ledger: Ledger, scope: Scope, entries: Entries, _alone: bool) -> Term:
    """The multinomial theorem: Σ ∏ zₖ^Nₖ / Nₖ! = (Σ zₖ)ⁿ / n!, and its derivatives in the zₖ."""
    node, k = entries.node, entries.k
    assert isinstance(node, CountsSum)
    ledger.cite(lemmas.BINOMIAL_THEOREM)
    t = fresh(node.free | {k} | scope.bound, "t", "u")

    def exponential(outer: Scope, body: Term) -> series.Series:
        inner = outer.binding(t, NATURAL.contains(t))
        part = inner.form(entries.scalar(body, t)).part
        if part is not None:
            outside, inside = forms.separate(part, t)
            found = series.analyse(outer, inner, inside, t)
            if not found.upper and not found.lower:
                return replace(found, first=outer.write(outside) * found.first)
        raise unknown_factor(entries.inner, entries.inner.form(body))

    named = [exponential(scope, entries.inner.write(entries.at(j))) for j in entries.named]
    firsts, rates = [one.first for one in named], [one.z for one in named]
    if entries.general is not None:
        general = exponential(scope.inside(Each(ONE, k, node.size)), entries.general)
        if general.weights != [ONE]:
            raise unknown_factor(entries.inner, entries.inner.form(entries.general))
        firsts += entries.over_rest(Prod, general.first)
        rates += entries.over_rest(Sum, general.z)
    n, terms = node.total, []
    for orders in product(*[range(len(one.weights)) for one in named]):
        chosen = [one.weights[m] * one.z**m for one, m in zip(named, orders, strict=True)]
        drawn = sum(orders)
        terms.append(mul(*chosen, series.rising(n - drawn + 1, drawn), add(*rates) ** (n - drawn)))
    return mul(*firsts, add(*terms)) / f.factorial(n)


def _draws(_ledger: Ledger, scope: Scope, entries: Entries, _alone: bool) -> Term:
    """The mean of a product of independent factors is the product of their means."""
    node = entries.node
    assert isinstance(node, Draws)
    t = fresh(node.free | {entries.k, node.var} | scope.bound, "t", "u")

    def mean(body: Term, index: Term) -> Term:
        dist = entry(node.laws, index)
        assert isinstance(dist, Dist)
        if node.var not in body.free:
            return body
        return dist.support.total(entries.scalar(body, t) * Density(dist, t), t)

    named = [mean(entries.inner.write(entries.at(j)), j) for j in entries.named]
    return mul(*named, *entries.over_rest(Prod, mean(entries.general or ONE, entries.k)))


@node
class Held(Binder):
    """The simplex integral `body` with these `values` for the entries of `var` that it skips."""

    values: Vec


def held(ledger: Ledger, scope: Scope, node: Held) -> Term:
    integral = node.body
    assert isinstance(integral, SimplexIntegral)
    for value in node.values.items:
        scope = ledger.require(scope, value > 0)
    scope = ledger.require(scope, add(*node.values.items) < 1)
    inner = scope.binding(node.var, ())
    found = inner.inside(integral).simplify(ledger.evaluate(inner, integral))
    places = [node.var[scope.simplify(index)] for index in integral.skip]
    if node.var in _replaced(found, dict.fromkeys(places, ONE)).free:
        raise ledger.failure or CannotDerive("the marginal density has no closed form")
    return _replaced(found, dict(zip(places, node.values.items, strict=True)))


def _replaced(term: Term, values: dict[Term, Term]) -> Term:
    if term in values:
        return values[term]
    if isinstance(term, Binder) and any(
        term.var in part.free for item in values.items() for part in item
    ):
        var = fresh(term.body.free.union(*[part.free for item in values.items() for part in item]))
        term = replace(term, body=substitute(term.body, {term.var: var}), var=var)
    return term.map(lambda child: _replaced(child, values))
