"""Dirichlet's integral: ∫ ∏ θₖ^(pₖ − 1) dθ over the simplex is ∏ Γ(pₖ) / Γ(Σ pₖ).

It is scaled if some entries are held, and may have a power of the total of some entries. With the
totals vⱼ of disjoint groups held, it is ∏ Γ(pₖ) ∏ vⱼ^(Pⱼ − 1)/Γ(Pⱼ), where Pⱼ is the group's total
of the pₖ.
Conditions: every pₖ > 0, so is that total's exponent, and at least one entry is integrated.
"""

from dataclasses import replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.algebra.assumptions import per_scope
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.kernel.lemmas.differentiation import with_logarithms
from symbayes.kernel.shapes.entries import Entries, Held, by_entry
from symbayes.kernel.shapes.integrand import dissect, unknown_factor
from symbayes.model import functions as f
from symbayes.model.arrays import unjoined
from symbayes.model.quantities import QUANTITIES
from symbayes.model.substitution import entry, fresh, length, replaced, substitute
from symbayes.model.supports import Simplex
from symbayes.model.terms import (
    ONE,
    ZERO,
    Add,
    Each,
    Idx,
    Integral,
    Neg,
    Prod,
    Seq,
    SimplexIntegral,
    Sum,
    Sym,
    Term,
    Vec,
    add,
    mul,
)

LEMMA = Lemma("dirichlet-integral", "Dirichlet's integral")


@per_scope
def _power_and_log(scope: Scope, form: Form, base: Idx) -> tuple[Term, int] | None:
    """p and n, if the form is base^(p − 1) (log base)^n."""
    part, x = form.part, scope.form(base)
    assert part is not None and isinstance(base.base, Sym)
    outside, inside = forms.separate(part, base.base)
    shape = dissect(scope, inside, base.base)
    if outside != forms.ONE or shape.exponent or {*shape.powers, *shape.logs} - {x}:
        return None
    return scope.write(shape.powers.get(x, forms.ZERO) + forms.ONE), shape.logs.get(x, 0)


def exponents(scope: Scope, kernel: Part, x: Sym, size: Term) -> Seq | Vec:
    """The vector c such that a kernel on the simplex is ∏ xₖ^cₖ."""
    entries = by_entry(scope, SimplexIntegral(ONE, x, size), kernel)
    k, inner = entries.k, entries.inner

    def power(within: Scope, factor: Form, index: Term) -> Term:
        shape = _power_and_log(within, factor, Idx(x, index))
        if shape is None or shape[1]:
            raise unknown_factor(within, factor)
        return within.simplify(shape[0] - 1)

    if entries.joint != forms.ONE:
        raise unknown_factor(inner, entries.joint)
    if entries.general is None:
        return Vec(tuple(power(inner, entries.at(j), j) for j in entries.named))
    within = inner.inside(Each(ONE, k, size))
    named = [f.delta(k, j) * power(inner, factor, j) for j, factor in entries.named.items()]
    return Seq(add(power(within, within.form(entries.general), k), *named), k, size)


def integrate(ledger: Ledger, scope: Scope, entries: Entries, alone: bool) -> Term:
    node, inner = entries.node, entries.inner
    assert isinstance(node, SimplexIntegral)
    ledger.cite(LEMMA)
    held = [scope.simplify(index) for index in node.skip]
    shapes = {
        j: _power_and_log(inner, entries.at(j), Idx(node.var, j))
        for j in entries.named
        if j not in held
    }
    known = {j: shape for j, shape in shapes.items() if shape}
    if entries.joint != forms.ONE and (held or known != shapes):
        raise unknown_factor(inner, entries.joint)
    if known != shapes:
        return _through_marginal(entries, [j for j in shapes if j not in known])
    return _of_powers(ledger, scope, entries, known, held, alone)


def _of_powers(
    ledger: Ledger,
    scope: Scope,
    entries: Entries,
    shapes: dict[Term, tuple[Term, int]],
    held: list[Term],
    alone: bool,
) -> Term:
    """The integral, where each named entry that is not held has θⱼ^(p − 1) (log θⱼ)ⁿ."""
    node, inner = entries.node, entries.inner
    scope = ledger.require(scope, node.size > len(held))
    general = _general_exponent(ledger, scope, entries)
    powers, orders = {}, {}
    at: dict[Sym, Term] = {}
    plain = alone and entries.joint == forms.ONE and not any(n for _, n in shapes.values())
    for j, (p, order) in shapes.items():
        ledger.require(scope, p > 0, necessary=plain)
        if order:
            exponent = Sym(f"#p{len(at)}")
            orders[exponent], at[exponent], p = order, p, exponent
        powers[j] = p
    size = add(*entries.over_rest(Sum, general), *powers.values())
    value = mul(*entries.over_rest(Prod, f.gamma(general)), *map(f.gamma, powers.values()))
    if entries.joint != forms.ONE:
        # The total s of some entries is independent of their shares, and takes the extra power.
        merged, extra, order = _merged(entries)
        own, r = add(*[powers[j] for j in merged]), Sym("#merged")
        orders[r], at[r] = order, extra
        ledger.require(scope, substitute(own, at) + extra > 0)
        value, size = value * f.gamma(own + r) / f.gamma(own), size + r
    value /= f.gamma(size)
    if held:
        rest = add(1, *[-node.var[j] for j in held])
        value = mul(*[inner.write(entries.at(j)) for j in held], rest ** (size - 1), value)
    return with_logarithms(ledger, value, orders, at)


def _general_exponent(ledger: Ledger, scope: Scope, entries: Entries) -> Term:
    """The pₖ that every entry has, before any factor of its own."""
    if entries.general is None:
        return ONE
    each = Each(entries.general, entries.k, entries.node.size)
    within = entries.inner.inside(each)
    factor = within.form(entries.general)
    shape = _power_and_log(within, factor, Idx(entries.node.var, entries.k))
    if shape is None or shape[1]:
        raise unknown_factor(within, factor)
    ledger.require(scope, each.over(shape[0] > 0))
    return shape[0]


def _merged(entries: Entries) -> tuple[list[Term], Term, int]:
    """The indices, r and n, if the joint factor is sʳ (log s)ⁿ for the total s of those entries."""
    inner, x, part = entries.inner, entries.node.var, entries.joint.part
    assert part is not None
    outside, inside = forms.separate(part, x)
    shape = dissect(inner, inside, x)
    (base, *more) = {*shape.powers, *shape.logs} or [forms.ZERO]
    merged = [j for j in entries.named if inner.form(x[j]).atoms <= base.atoms]
    if (
        more
        or shape.exponent
        or outside != forms.ONE
        or base != inner.form(add(*[x[j] for j in merged]))
    ):
        raise unknown_factor(inner, entries.joint)
    return merged, inner.write(shape.powers.get(base, forms.ZERO)), shape.logs.get(base, 0)


def over_groups(
    ledger: Ledger, scope: Scope, body: Term, var: Sym, size: Term, totals: Vec | Seq, at: Term
) -> Term | None:
    """The integral of `body` where the `totals` have the values `at`, if those part the entries."""
    ledger.cite(LEMMA)
    groups, j = length(totals), fresh(body.free | totals.free | at.free | scope.bound, "j", "l")
    scope = ledger.require(scope, groups >= 2, *Simplex(groups).contains(at), implicit=True)
    inner = scope.binding(var, Simplex(size).contains(var))
    if not _is_partition(scope, totals, var, size):
        return None
    if (part := (form := inner.form(ledger.evaluate(inner, body))).part) is None:
        raise unknown_factor(inner, form)
    constant, kernel = forms.separate(part, var)
    powers = exponents(inner, kernel, var, size)
    shapes = Seq(entry(powers, j) + 1, j, size)
    ledger.require(scope, Each(shapes.body > 0, j, size))
    merged = entry(substitute(totals, {var: shapes}), j)
    for one in substitute(totals, {var: shapes}).children() if isinstance(totals, Vec) else ():
        ledger.require(scope, one > 0)  # No group is empty.
    each = Prod(entry(at, j) ** (merged - 1) / f.gamma(merged), j, ONE, groups)
    return inner.write(constant) * Prod(f.gamma(shapes.body), j, ONE, size) * each


def _is_partition(scope: Scope, totals: Vec | Seq, var: Sym, size: Term) -> bool:
    """Whether each entry of `var` is in just one of the totals.

    Combinations with whole coefficients, none of them negative, have no other way to add up to all.
    """

    def is_whole_combination(part: Term) -> bool:
        match part:
            case Idx(base, index):
                return base == var and var not in index.free
            case Sum():
                return is_whole_combination(part.body)
        return isinstance(part, Add | Neg) and all(map(is_whole_combination, part.children()))

    k = fresh(totals.free | scope.bound | {var})
    free = scope.binding(var, (Each(var[k] > 0, k, size),))
    if isinstance(totals, Vec):
        parts, whole, within = list(totals.items), add(*totals.items), free
    else:
        parts = unjoined(totals) or [totals.body]
        whole, within = Sum(totals.body, totals.var, ONE, totals.size), free.inside(totals)
    is_signed = [within.holds(part >= 0) for part in parts if part.has(Neg)]
    is_total = free.equal(whole, Sum(var[k], k, ONE, size))
    return all(map(is_whole_combination, parts)) and all(is_signed) and is_total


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


def held(ledger: Ledger, scope: Scope, node: Held) -> Term:
    integral = node.body
    assert isinstance(integral, SimplexIntegral)
    outer = (
        scope if integral.has(*QUANTITIES) else scope.without_unused(replace(node, values=Vec(())))
    )
    for value in node.values.items:
        scope = ledger.require(scope, value > 0)
    scope = ledger.require(scope, add(*node.values.items) < 1)
    inner = outer.binding(node.var, Simplex(integral.size).contains(node.var))
    found = ledger.evaluate(inner, integral)
    places = [node.var[scope.simplify(index)] for index in integral.skip]

    def has_other_entries() -> bool:
        return node.var in replaced(found, dict.fromkeys(places, ONE)).free

    if has_other_entries():
        found = inner.inside(integral).simplify(found)
        if has_other_entries():
            raise ledger.failure or CannotDerive("the marginal density has no closed form")
    return replaced(found, dict(zip(places, node.values.items, strict=True)))
