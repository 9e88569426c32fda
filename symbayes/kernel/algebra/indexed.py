"""Sums, products and integrals: split over terms and factors, with the bound variable renamed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any, TypeVar

from symbayes.kernel.algebra import forms, powers, signs
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.forms import Form, Part, Undefined
from symbayes.kernel.algebra.polynomials import Atom
from symbayes.kernel.algebra.special import RECURRENCE
from symbayes.kernel.algebra.tallies import regrouped
from symbayes.model import functions as f
from symbayes.model.arrays import unjoined
from symbayes.model.substitution import body_at, fresh, replaced, substitute
from symbayes.model.terms import (
    INF,
    INFINITE,
    NEG_INF,
    ONE,
    ZERO,
    Add,
    Binder,
    Call,
    Div,
    Idx,
    Mul,
    Neg,
    Prod,
    Relation,
    Seq,
    SimplexIntegral,
    Sum,
    Sym,
    Term,
    add,
    mul,
    whole_value,
)

Ranged = TypeVar("Ranged", Sum, Prod)
MAX_END_TERMS = 8


def total(scope: Assumptions, term: Sum) -> Form:
    if term.high == INF or term.low == NEG_INF:
        return linear(scope, term)
    if (apart := _heads_and_tail(scope, term)) is not None:
        return scope.form(apart)
    is_tail = scope.space.exhaustive and term.low.free and term.body.has(Idx) and not term.skip
    if is_tail and scope.in_range(term.low, ONE, term.high + 1):
        return scope.form(replace(term, low=ONE) - replace(term, low=ONE, high=term.low - 1))
    try:
        general, extra, missing = _standard_range(scope, term)
        ends = forms.total([*map(scope.form, extra), *[-scope.form(end) for end in missing]])
        split = scope.form if term.skip else partial(_split_sum, scope)
        return ends + (split(general) if general else forms.ZERO)
    except Undefined:
        return linear(scope, term)


def _heads_and_tail(scope: Assumptions, term: Sum) -> Term | None:
    """The sum of a list such as (a₁ + a₂, a₃, …, a_K), with the tail over its own index."""
    k = term.var
    is_list = term.low == ONE and not term.skip and isinstance(term.body, Add)
    parts = unjoined(Seq(term.body, k, term.high)) if is_list else None
    if not parts or not scope.holds(term.high >= len(parts) - 1):
        return None
    *heads, tail = parts
    shifts = [scope.form(x.index - k).integer for x in tail.find(Idx) if k in x.index.free]
    shift = next(iter(shifts), 0) or 0
    rest = Sum(substitute(tail, {k: k - shift}), k, mul(len(parts) + shift), term.high + shift)
    return add(*[substitute(head, {k: mul(n)}) for n, head in enumerate(heads, 1)], rest)


def product(scope: Assumptions, term: Prod) -> Form:
    if term.high == INF or term.low == NEG_INF:
        return _atom_form(scope, term, scope.inside(term).form(term.body))
    if (by_entry := regrouped(scope, term)) is not None:
        return scope.form(by_entry)
    try:
        general, extra, missing = _standard_range(scope, term)
        ends = scope.form(mul(*extra))
        ends = powers.divide(scope, ends, scope.form(mul(*missing))) if missing else ends
        split = scope.form if term.skip else partial(_split_product, scope)
        return ends * (split(general) if general else forms.ONE)
    except Undefined:
        return _atom_form(scope, term, scope.inside(term).form(term.body))


def _standard_range(
    scope: Assumptions, term: Ranged
) -> tuple[Ranged | None, list[Term], list[Term]]:
    """The same over 1, …, K, not 0, …, K + 1 or k ≠ j, and the terms to put in or take out."""

    at: Callable[[Term], Term] = partial(body_at, term)
    if picked := _picked(scope, term):
        delta, index = picked
        if isinstance(term, Sum) and _is_factor(delta, term.body):
            return None, [at(index)], []
        plain = replace(term, body=replaced(term.body, {delta: ZERO}), skip=(index,))
        others: tuple[Ranged | None, list[Term], list[Term]] = _standard_range(scope, plain)
        return others[0], [*others[1], at(index)], others[2]
    missing: list[Term] = [at(index) for index in _skipped(scope, term)] if term.skip else []
    written = scope.written_out(term.body, term.var, term.low, term.high)
    if written is not None:
        return None, written, missing
    limits, ends = scope.memory.limits, (term.low, term.high)
    if ends not in limits:
        limits[ends] = _standard_limits(scope, *ends)
    found: tuple[Any, ...] = limits[ends]
    scope.space.consulted += 1
    if not found:
        return None, [], []
    low, high = found[:2]
    if term.skip or (low, high) != (term.low, term.high):
        term = type(term)(term.body, term.var, low, high)
    return term, [*map(at, found[2])], [*missing, *map(at, found[3])]


def _skipped(scope: Assumptions, term: Sum | Prod) -> tuple[Term, ...]:
    if not all(scope.ordered(term.low, j) and scope.ordered(j, term.high) for j in term.skip):
        raise Undefined("a skipped index may be outside the range")
    if any(scope.sign(scope.form(i - j)) & signs.ZERO for i, j in combinations(term.skip, 2)):
        raise Undefined("two skipped indices may be the same")
    return term.skip


def _standard_limits(scope: Assumptions, low: Term, high: Term) -> tuple[Any, ...]:
    """Plainer limits, with the indices to put in and to take out, or nothing for an empty range."""
    if low is ONE and (whole_value(high) or 0) > 0:
        return low, high, [], []
    if not scope.holds(high >= low - 1):
        if scope.holds(high < low):
            return ()
        raise Undefined("the range may run backwards")
    start, last = scope.form(low), scope.form(high)
    if not (scope.whole(start) and scope.whole(last)):
        raise Undefined("the limits may not be whole")
    first, bottom, top, extra, lacking = start.integer, low, high, [], []
    if first is not None and 0 < abs(first - 1) <= MAX_END_TERMS:
        extra += [mul(n) for n in range(first, 1)]
        lacking += [mul(n) for n in range(1, first)]
        bottom = ONE
    shift = int(last.offset) if last.number is None and last.offset.denominator == 1 else 0
    if 0 < abs(shift) <= MAX_END_TERMS:
        top = scope.write(last - forms.number(shift))
        extra += [top + n for n in range(1, shift + 1)]
        lacking += [top + n for n in range(shift + 1, 1)]
    return (bottom, top, extra, lacking) if scope.holds(top >= bottom - 1) else (low, high, [], [])


def _picked(scope: Assumptions, term: Sum | Prod) -> tuple[Term, Term] | None:
    """A δ(k, j) in the body, and the one index j at which it is not 0."""
    for part in () if term.skip else term.body.find(Call):
        if part.name == "delta" and term.var in part.args:
            index = part.args[part.args[0] == term.var]
            if (
                index.free <= term.free
                and term.var not in index.free
                and scope.in_range(index, term.low, term.high)
            ):
                return part, index
    return None


def _is_factor(part: Term, whole: Term) -> bool:
    if isinstance(whole, (Mul, Neg)):
        return any(_is_factor(part, factor) for factor in whole.children())
    return _is_factor(part, whole.top) if isinstance(whole, Div) else part == whole


def _split_sum(scope: Assumptions, term: Sum) -> Form:
    return _sum_of_form(scope, term, scope.inside(term).form(term.body))


def _sum_of_form(scope: Assumptions, term: Sum | Prod, body: Form) -> Form:
    ranged = term if isinstance(term, Sum) else Sum(*term.fields())
    found = []
    for part, coeff in forms.collect(body, term.var).items():
        if part.kernel:
            bases = _positive_bases(scope, part, term.var) if scope.space.exhaustive else ()
            constant, rest = _constant_factor(part, term.var, bases)
            # The μ² of exp(−(yₖ − μ)²) stays with the square that it belongs to.
            if rest.part and (bases or constant.free.isdisjoint(rest.free)):
                part, coeff = rest.part, coeff * constant
        found.append(coeff * _sum_of_monomial(scope, ranged, part))
    return forms.total(found)


def _sum_of_monomial(scope: Assumptions, term: Sum, part: Part) -> Form:
    if not part.kernel and not part.factors:
        return scope.form(term.high - term.low + 1)
    inner = scope.inside(term)
    for poly, power in sorted(part.factors, key=hash):
        if power > 0 and poly.atom and poly.atom.kind == "delta":
            others = [index for index in poly.atom.term.children() if index != term.var]
            picks = len(others) == 1 and term.var not in others[0].free
            if picks and scope.in_range(others[0], term.low, term.high):
                rest = part._replace(factors=part.factors - {(poly, power)}).form
                return scope.form(substitute(inner.write(rest), {term.var: others[0]}))
        if power > 0 and poly.atom and (ends := _narrowed(scope, term, poly.atom)):
            rest = part._replace(factors=part.factors - {(poly, power)}).form
            return scope.form(Sum(inner.write(rest), term.var, *ends))
    if (exchanged := _exchanged(term, part)) is not None:
        return scope.form(exchanged)
    atom = _atom(scope, term, part.form)
    return forms.raised(atom) if part.kernel else scope.value(atom)


def _narrowed(scope: Assumptions, term: Sum, atom: Atom) -> tuple[Term, Term] | None:
    """The limits within which a factor such as 1[i ≤ m] is 1, if m is among the indices."""
    match atom.term:
        case Call("indicator", (Relation("≤" | ">" as op, index, last),)) if index == term.var:
            if index not in last.free and scope.in_range(last, term.low - 1, term.high):
                return (term.low, last) if op == "≤" else (last + 1, term.high)
    return None


def _exchanged(outer: Sum, part: Part) -> Term | None:
    """Σₖ Σᵢ δ(xᵢ, k) the other way round, where the inner sum collapses."""
    poly, power = next(iter(part.factors), (None, 0))
    inner = poly.atom.term if poly and poly.atom else None
    if part.kernel or len(part.factors) > 1 or power != 1 or not isinstance(inner, Sum):
        return None
    deltas = [x for x in inner.body.walk() if isinstance(x, Call) and x.name == "delta"]
    if (
        not any(outer.var in delta.args and delta.has(Idx) for delta in deltas)
        or outer.var in inner.high.free | inner.low.free
        or inner.var in outer.free
    ):
        return None
    return replace(inner, body=replace(outer, body=inner.body))


def _split_product(scope: Assumptions, term: Prod) -> Form:
    inner, k = scope.inside(term), term.var
    body = inner.form(term.body)
    if body.part is None:
        return _atom_form(scope, term, body)
    outside, inside = forms.separate(body.part, k)
    pieces = []
    for poly, n in sorted(inside.factors, key=hash):
        base = forms.of_poly(poly)
        if not inner.sign(base) & signs.POSITIVE:
            base, outside = -base, outside.scaled((-1) ** (n % 2))
        pieces.append(_product_of_poly(scope, term, base) ** n)
    for atom, exponent in sorted(inside.kernel, key=hash):
        pieces.append(_product_of_power(scope, term, atom, exponent))
    count = scope.form(term.high - term.low + 1)
    return forms.product([powers.power(scope, outside, count), *pieces])


def _by_tallies(scope: Assumptions, term: Prod, base: Form) -> Term | None:
    """∏ᵢ θ[xᵢ] as ∏ₖ θₖ^Nₖ, where Nₖ counts the xᵢ that are k."""
    inner = scope.inside(term)
    picked = inner.write(base)
    if not isinstance(picked, Idx) or not isinstance(picked.base, Sym) or not picked.index.has(Idx):
        return None
    for each in scope.templates():
        if each.body == (picked.base[each.var] > 0) and inner.in_range(
            picked.index, ONE, each.size
        ):
            k = fresh(term.free | picked.free | each.size.free)
            tally = Sum(f.delta(picked.index, k), *term.fields()[1:])
            return Prod(picked.base[k] ** tally, k, ONE, each.size)
    return None


def _product_of_poly(scope: Assumptions, term: Prod, base: Form) -> Form:
    """A product of c (k + a) with k + a > 0 is a ratio of Gamma functions."""
    if (tallied := _by_tallies(scope, term, base)) is not None:
        return scope.form(tallied)
    line = forms.coefficients(base, term.var)
    if line and len(line) == 2 and line[1].part and RECURRENCE not in scope.space.without:
        a = scope.write(powers.divide(scope, line[0], line[1]))
        # Off the whole numbers there is no pole, and the rest follows by continuity.
        generic = scope.space.exhaustive and not scope.whole(scope.form(a)) and bool(a.free)
        if generic or scope.holds(a + term.low > 0):
            scale = powers.power(scope, line[1], scope.form(term.high - term.low + 1))
            return scale * scope.form(f.gamma(a + term.high + 1) / f.gamma(a + term.low))
    return _atom_form(scope, term, base)


def _product_of_power(scope: Assumptions, term: Prod, atom: Atom, exponent: Form) -> Form:
    inner, k = scope.inside(term), term.var
    if k not in atom.free:
        return forms.raised(atom, _sum_of_form(scope, term, exponent))
    positive = not inner.atom_sign(atom) & signs.NEGATIVE
    pieces = forms.collect(exponent, k)
    if not positive and any(weight.integer is None for weight in pieces.values()):
        return _atom_form(scope, term, forms.raised(atom, exponent))
    found = []
    for part, weight in pieces.items():
        body = forms.raised(atom, part.form)
        factor = body.part
        if factor and len(factor.factors) == 1 and not factor.kernel:
            whole = _product_of_poly(scope, term, body)
        else:
            whole = _atom_form(scope, term, body)
        found.append(powers.power(scope, whole, weight))
    return forms.product(found)


def linear(scope: Assumptions, term: Binder) -> Form:
    """An integral or series that stays unevaluated: only its constant factors come out."""
    if isinstance(term, SimplexIntegral) and term.skip:
        return _with_held_entries(scope, term)
    found = []
    for part in sorted(scope.inside(term).form(term.body), key=hash):
        outside, inside = _constant_factor(part, term.var)
        found.append(outside * _atom_form(scope, term, inside))
    return forms.total(found)


def _positive_bases(scope: Assumptions, part: Part, var: Sym) -> tuple[Atom, ...]:
    bases = [atom for atom, _ in part.kernel if atom.kind == "base" and var not in atom.free]
    return tuple([atom for atom in bases if scope.atom_sign(atom) == signs.POSITIVE])


def _constant_factor(part: Part, var: Sym, bases: tuple[Atom, ...] = ()) -> tuple[Form, Form]:
    """The part as a constant times the rest, where exp(x + c) has the constant factor exp(c).

    So has a power of a positive number, or of one of these `bases`.
    """
    outside, inside = forms.separate(part, var)
    rest = inside.form
    for atom, exponent in sorted(inside.kernel, key=hash):
        is_number = atom.kind == "base" and (atom.args[0].number or 0) > 0
        if atom.kind == "e" or is_number or atom in bases:
            constant = forms.collect(exponent, var).get(next(iter(forms.ONE)), forms.ZERO)
            outside, rest = (
                outside * forms.raised(atom, constant),
                rest * forms.raised(atom, -constant),
            )
    return outside, rest


def _with_held_entries(scope: Assumptions, term: SimplexIntegral) -> Form:
    """An integral over some entries of the simplex, with the factors in the others taken out."""
    inner, var, found = scope.inside(term), term.var, []
    held: dict[Term, Term] = {var[scope.simplify(j)]: ONE for j in term.skip}
    limits = [scope.form(limit) for limit in (term.size, *term.skip)]
    for part in sorted(inner.form(term.body), key=hash):
        outside, (kernel, _, polys) = forms.separate(part, var)
        factors = [forms.of_poly(*x) for x in polys] + [forms.raised(*x) for x in kernel]
        fixed = [x for x in factors if var not in replaced(inner.write(x), held).free]
        body = forms.product([x for x in factors if x not in fixed])
        atom = scope.atom("opaque", body, var, *limits, term=partial(_written, inner, term, body))
        found.append(forms.product([outside, *fixed, forms.raised(atom)]))
    return forms.total(found)


def _written(inner: Assumptions, term: Binder, body: Form) -> Binder:
    return term.over(inner.write(body))


def _atom_form(scope: Assumptions, term: Binder, body: Form) -> Form:
    return forms.raised(_atom(scope, term, body))


def _atom(scope: Assumptions, term: Binder, body: Form) -> Atom:
    """The atom for the binder with this body, whatever its variable is called."""
    scope.space.consulted += 1
    key, known = (term.range, body), scope.memory.binders
    return known.get(key) or known.setdefault(key, _renamed_atom(scope, term, body))


def _renamed_atom(scope: Assumptions, term: Binder, body: Form) -> Atom:
    """Binders over one range all take the name that the first had, so that few need renaming."""
    limits = [c if c in INFINITE else scope.form(c) for c in term.children()[2:]]
    kind = type(term).__name__
    if isinstance(term, (Sum, Prod)) and term.high != INF and term.low != NEG_INF:
        kind = "skipping " + kind if term.skip else kind.lower()
    height = body.height + 1
    dummy = scope.space.dummies.setdefault((height, *limits), term.var)
    taken = (body.free - {term.var}).union(*[x.free for x in limits])
    while dummy in taken:
        dummy, height = Sym(f"#{height}"), height + 1
    inner = scope.inside(term)
    if dummy == term.var:
        return scope.atom(
            kind, body, *limits, dummy.name, term=partial(_written, inner, term, body), binds=dummy
        )
    written = _written(inner, term, body)
    renamed = term.over(substitute(written.body, {term.var: dummy}), dummy)
    key = scope.inside(renamed).form(renamed.body)
    return scope.atom(kind, key, *limits, dummy.name, term=written, binds=dummy)
