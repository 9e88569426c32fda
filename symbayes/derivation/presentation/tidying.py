"""Closed forms as books print them, with B and binomial coefficients. The checker sees each one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from symbayes.derivation.presentation.rearranging import factors, fraction, neat, size, split, times
from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.algebra.writing import plus_first
from symbayes.kernel.reduction import is_open
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.parts import free_in, is_call, summands
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import (
    INF,
    NEG_INF,
    ONE,
    TWO,
    Add,
    Binder,
    Call,
    Each,
    Idx,
    Neg,
    Pow,
    Prod,
    Relation,
    Seq,
    Sum,
    Term,
    Vec,
    Whole,
    add,
    equals,
    symbols,
)

_INDICES = symbols("i j k l")


def tidy(scope: Scope, term: Term) -> Term:
    """The normal form written out, with B and binomial coefficients put back where they fit."""
    if isinstance(term, Seq | Each):
        return replace(term, body=tidy(scope.inside(term), term.body))
    if isinstance(term, Vec | Dist | Density | Relation | Whole):
        return term.map(lambda child: tidy(scope, child))
    if term in (INF, NEG_INF) or is_open(term):  # A sum with no closed form stays as it is.
        return neat(scope, term)
    written = _grouped(scope, scope.simplify(term))
    if not (called := {call.name for call in written.find(Call)}):
        return written
    written = _with_indicators(written) if called & {"sqrt", "delta"} else written
    written = _with_maximum(scope, written) if "min" in called else written
    terms = [_with_betas(scope, part) for part in summands(written)]
    if "log" in called:
        terms = _with_one_log(scope, _with_log_vector_betas(scope, _with_log_betas(scope, terms)))
    return add(*terms)


def _with_maximum(scope: Scope, term: Term) -> Term:
    """max(x, y) for x + y − min(x, y), as which the normal form knows it."""
    term = term.map(lambda child: _with_maximum(scope, child))
    terms = term.terms if isinstance(term, Add) else ()
    for part in terms:
        if isinstance(part, Neg) and is_call(part.arg, "min") and {*part.arg.args} <= {*terms}:
            top = f.maximum(*sorted(part.arg.args, key=lambda x: (size(x), str(x))))
            rest = [x for x in terms if x not in (part, *part.arg.args)]
            return _with_maximum(scope, add(*rest, top))
    return term


def _with_indicators(term: Term) -> Term:
    """1[x = k] for Kronecker's δ, and |x| for √(x²)."""
    match term:
        case Call("sqrt", (Pow(base, exponent),)) if exponent == TWO:
            return f.absolute(base)
    if is_call(term, "delta"):
        return f.indicator(
            equals(*sorted(term.args, key=lambda side: (side in _INDICES, str(side))))
        )
    return term.map(_with_indicators) if term.has(Call) else term


def _grouped(scope: Scope, term: Term) -> Term:
    """β + (z − μ)²/2 for β + z²/2 − μz + μ²/2: the terms of the squared symbols, factored apart."""
    if isinstance(term, Binder) or not term.has(Add) or not term.has(Pow):
        return term
    if isinstance(term, Add) and term.has(Sum) and not term.has(Call, Prod):
        return _with_square(scope, min(term, _in_one_sum(scope, term), key=size))
    if not isinstance(term, Add) or term.has(Call, Prod):
        return term.map(lambda child: _grouped(scope, child))
    return _with_square(scope, term)


def _with_square(scope: Scope, term: Term) -> Term:
    """The sum, with the terms of the symbols that are both squared and multiplied, factored."""
    loose = [part for part in summands(term) if not part.has(Sum)]
    squared = free_in([p for part in loose for p in part.find(Pow)])
    crossed = squared & free_in([part for part in loose if not part.has(Pow)])
    inside = [part for part in loose if part.free & crossed]
    if not isinstance(term, Add) or not 3 <= len(inside) < len(term.terms):
        return term
    others = [part for part in term.terms if part not in inside]
    return min(term, plus_first([*others, scope.simplify(add(*inside))]), key=size)


def _in_one_sum(scope: Scope, term: Add) -> Term:
    """Σ (yᵢ − m)² for Σ yᵢ² − 2m Σ yᵢ + n m²."""
    total = next(part for part in term.find(Sum))
    count, var = scope.simplify(total.high - total.low + 1), fresh(term.free, total.var.name)
    inside, outside = [], []
    for part in term.terms:
        sums = part.find(Sum)
        if len(sums) == 1 and sums[0].children()[2:] == total.children()[2:]:
            each = substitute(sums[0].body, {sums[0].var: var})
            inside.append(scope.simplify(part / sums[0]) * each)
        elif not sums and count.free and count.free <= part.free:
            inside.append(scope.simplify(part / count))
        else:
            outside.append(part)
    joined = replace(total, body=add(*inside), var=var)
    if any(part.has(Sum) for part in inside):
        return term
    constant, body = split(scope.inside(joined).simplify(joined.body), var)
    return plus_first([*outside, times(constant, replace(joined, body=body))])


def _gamma_argument(scope: Scope, term: Term) -> Form | None:
    if is_call(term, "gamma", "factorial"):
        return scope.form(term.args[0]) + forms.number(int(term.name == "factorial"))
    return None


def _triple(
    scope: Scope, parts: Sequence[Term], wholes: Sequence[Term], shift: Form
) -> tuple[Term, Term, Term] | None:
    """Γ(a) and Γ(b) among `parts`, with Γ(a + b + shift) among `wholes`."""
    if len(parts) < 2 or not wholes:
        return None
    sums = {argument: term for term in wholes if (argument := _gamma_argument(scope, term))}
    known = [
        (term, argument) for term in parts if sums and (argument := _gamma_argument(scope, term))
    ]
    for (one, a), (other, b) in combinations(known[:8], 2):
        if whole := sums.get(a + b + shift):
            return one, other, whole
    return None


def _beta_of(scope: Scope, one: Term, other: Term) -> Term:
    args = [scope.write(_gamma_argument(scope, x) or forms.ZERO) for x in (one, other)]
    order = scope.space.order
    return f.beta(
        *sorted(args, key=lambda a: min([order.get(s.name, 0) for s in a.free], default=0))
    )


def _with_betas(scope: Scope, term: Term) -> Term:
    if isinstance(term, Neg):
        return Neg(_with_betas(scope, term.arg))
    sides, before = factors(term), []
    while found := _triple(scope, _factorials(sides[1]), _factorials(sides[0]), -forms.ONE):
        before.append(
            f.binomial(
                found[2].children()[0],
                min(
                    found[0].children()[0], found[1].children()[0], key=lambda t: len(t.children())
                ),
            )
        )
        for side, used in zip((1, 1, 0), found, strict=True):
            sides[side].remove(used)
    changed = bool(before)
    for side in (0, 1):
        while found := _triple(scope, sides[side], sides[1 - side], forms.ZERO):
            sides[side][sides[side].index(found[0])] = _beta_of(scope, *found[:2])
            sides[side].remove(found[1])
            sides[1 - side].remove(found[2])
            changed = True
    for place, factor in enumerate(sides[0]):
        if is_call(factor, "incomplete_beta"):
            for whole in {f.beta(*factor.args[1:]), f.beta(*factor.args[:0:-1])} & set(sides[1]):
                sides[1].remove(whole)
                sides[0][place] = f.regularised_beta(*factor.args)
    for parts in sides:
        parts.sort(key=lambda x: not (isinstance(x, Pow) and not x.base.free))  # 2ⁿ B(a, b)
    return times(*before, fraction(*sides)) if changed else term


def _factorials(parts: Sequence[Term]) -> list[Term]:
    return [x for x in parts if is_call(x, "factorial")]


def _with_log_betas(scope: Scope, terms: list[Term]) -> list[Term]:
    def logged(negative: bool) -> list[Term]:
        signed = [
            t.children()[0] if negative else t for t in terms if isinstance(t, Neg) == negative
        ]
        return [t.args[0] for t in signed if is_call(t, "log")]

    for negative in (False, True):
        while found := _triple(scope, logged(negative), logged(not negative), forms.ZERO):
            one, other, whole = (f.log(part) for part in found)
            merged = f.log(_beta_of(scope, *found[:2]))
            terms[terms.index(-one if negative else one)] = -merged if negative else merged
            terms.remove(-other if negative else other)
            terms.remove(whole if negative else -whole)
    return terms


def _with_log_vector_betas(scope: Scope, terms: list[Term]) -> list[Term]:
    """log B(α) for Σ log Γ(αₖ) − log Γ(Σ αₖ)."""
    front = []
    for term in list(terms):
        negative = isinstance(term, Neg)
        match term.children()[0] if negative else term:
            case Sum(Call("log", (Call("gamma", (shape,)),)), k, low, count, ()) if low == ONE:
                whole = f.log(f.gamma(scope.simplify(Sum(shape, k, low, count))))
                if (partner := whole if negative else -whole) in terms:
                    terms = [other for other in terms if other not in (term, partner)]
                    merged = f.log(f.vector_beta(brief(Seq(shape, k, count))))
                    front.append(-merged if negative else merged)
    return [*sorted(front, key=lambda term: isinstance(term, Neg)), *terms]


def _with_one_log(scope: Scope, terms: list[Term]) -> list[Term]:
    """c log(a/b) for c log a − c log b, where a and b are plain."""
    groups: dict[Term, list[tuple[bool, Term]]] = {}
    for term in terms:
        negative = isinstance(term, Neg)
        above, below = factors(term.children()[0] if negative else term)
        match above[-1:]:
            case [Call("log", (argument,))] if not argument.has(Call):
                groups.setdefault(fraction(above[:-1], below), []).append((negative, term))
    for weight, group in groups.items():
        if len(group) > 1:
            inside = scope.simplify(f.exp(add(*[term for _, term in group]) / weight))
            flipped = all(negative for negative, _ in group)
            merged = times(weight, f.log(scope.simplify(1 / inside) if flipped else inside))
            terms[terms.index(group[0][1])] = -merged if flipped else merged
            terms = [term for term in terms if term not in [old for _, old in group]]
    return terms


def brief(vector: Term) -> Term:
    """α + N for (α₁ + N₁, …, α_K + N_K)."""
    if not isinstance(vector, Seq):
        return vector
    parts = summands(vector.body)
    return replace(vector, brief=all(isinstance(p, Idx) and p.index == vector.var for p in parts))
