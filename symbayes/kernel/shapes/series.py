"""Sums over counts, recognised by the ratio of one term to the next."""

from dataclasses import replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.forms import Part
from symbayes.kernel.lemma import Ledger
from symbayes.kernel.lemmas import binomial_theorem, exponential_series, hypergeometric_sum
from symbayes.kernel.shapes.hypergeometric import Series, analyse
from symbayes.kernel.shapes.integrand import term_by_term, unknown_factor
from symbayes.model import functions as f
from symbayes.model.substitution import substitute
from symbayes.model.terms import (
    INF,
    NEG_INF,
    ONE,
    ZERO,
    Call,
    Div,
    Idx,
    Mul,
    Prod,
    Relation,
    Sum,
    Sym,
    Term,
    Whole,
    add,
    mul,
)

MAX_MISSING_TERMS = 40


def over_entries(total: Sum) -> bool:
    """Whether the index picks an entry, or is compared with one, as in a count of the zᵢ = k."""
    return any(
        total.var in part.index.free
        if type(part) is Idx
        else _is_test(part) and total.var in part.children() and part.has(Idx)
        for part in total.body.find(Idx, Relation, Call)
    )


def _is_test(part: Term) -> bool:
    return part.op == "=" if type(part) is Relation else type(part) is Call and part.name == "delta"


def is_series(total: Sum) -> bool:
    """Whether the terms are a function of the count itself, and not of a vector's entries."""
    return (total.var in total.body.free or total.high == INF) and not over_entries(total)


def add_up(ledger: Ledger, scope: Scope, node: Sum) -> Term:
    y = node.var
    if (
        not is_series(node)
        or node.skip
        or node.low == NEG_INF
        or y in node.low.free | node.high.free
    ):
        raise CannotDerive("the sum is not a known series")
    node = _past_zeros(ledger, scope, node)
    if node.high != INF and scope.holds(node.high < node.low):
        return ZERO
    scope = ledger.require(scope, Whole(node.low))
    if node.high != INF:
        scope = ledger.require(scope, Whole(node.high), node.high >= node.low - 1)
    failures = []
    start = scope.form(node.low).integer or 0
    for missing in dict.fromkeys((0, 1, 2, *([start] if 0 < start <= MAX_MISSING_TERMS else []))):
        page = ledger.page()
        try:
            value = _starting_earlier(page, scope, node, missing)
        except CannotDerive as error:
            failures.append(error)
            continue
        if page.conditions and (plain := _also_when_empty(page, scope, node, value)):
            value, page.conditions = plain, {}
        ledger.enter(page)
        return value
    raise failures[0]


def _past_zeros(ledger: Ledger, scope: Scope, node: Sum) -> Sum:
    """With a factor y(y − 1)⋯(y − r + 1), the sum from r on, where that is y!/(y − r)!."""
    y = node.var
    factors = _factors(node.body) if node.body.has(Prod) else []
    for part in factors:
        if isinstance(part, Prod) and not part.skip and y in part.body.free:
            outer = scope.inside(node)
            gaps = [y - substitute(part.body, {part.var: end}) for end in (part.low, part.high)]
            first, last = map(outer.simplify, gaps)
            step = part.body - substitute(part.body, {part.var: part.var + 1})
            is_falling = outer.inside(part).equal(step, ONE) and y not in first.free | last.free
            if is_falling and scope.equal(first, node.low) and y not in part.high.free:
                ledger.require(scope, Whole(last), last >= first - 1)
                ratio = f.gamma(y - first + 1) / f.gamma(y - last)
                body = mul(*[ratio if one is part else one for one in factors])
                return replace(node, body=body, low=scope.simplify(last + 1))
    return node


def _factors(product: Term) -> list[Term]:
    if isinstance(product, Mul):
        return [part for factor in product.factors for part in _factors(factor)]
    if isinstance(product, Div):
        return [*_factors(product.top), 1 / product.bottom]
    return [product]


def _also_when_empty(ledger: Ledger, scope: Scope, node: Sum, value: Term) -> Term | None:
    """The value, if it needs only that the sum has a term, and yet is 0 when there is none."""
    n = node.high
    if not isinstance(n, Sym) or value.has(Sum):
        return None
    filled = scope.assuming(n >= node.low)
    try:
        plain = filled.simplify(value)
        vanishes = scope.equal(substitute(plain, {n: node.low - 1}), ZERO)
    except CannotDerive:
        return None
    return plain if vanishes and all(filled.holds(c) for c in ledger.needed) else None


def _starting_earlier(ledger: Ledger, scope: Scope, node: Sum, missing: int) -> Term:
    """A series that starts late is the whole series less its `missing` first terms."""
    y, low = node.var, scope.simplify(node.low - missing)
    high = node.high if node.high == INF else scope.simplify(node.high - low)
    whole = Sum(node.body if low == ZERO else substitute(node.body, {y: y + low}), y, ZERO, high)
    body = scope.inside(whole).simplify(whole.body) if missing else whole.body
    head = [scope.simplify(substitute(body, {y: mul(n)})) for n in range(missing)]
    return add(_from_zero(ledger, scope, whole.over(body)), *[-term for term in head])


def _from_zero(ledger: Ledger, scope: Scope, node: Sum) -> Term:
    def value(part: Part, alone: bool, ledger: Ledger) -> Term:
        series = analyse(scope, scope.inside(node), part, node.var)
        if series.first == ZERO:
            raise unknown_factor(scope.inside(node), part.form)
        terms = []
        for m, weight in enumerate(series.weights):
            if weight != ZERO:
                last = alone and m == len(series.weights) - 1
                terms.append(weight * _moment(ledger, scope, series, m, node.high, necessary=last))
        return series.first * add(*terms)

    return term_by_term(ledger, scope, node, value, expand=False)


def _moment(
    ledger: Ledger, scope: Scope, series: Series, m: int, high: Term, *, necessary: bool
) -> Term:
    """Σ y⁽ᵐ⁾ w(y)/w(0), by the first lemma that is about such a series."""
    found = (
        exponential_series.value(ledger, series, m, high)
        or binomial_theorem.value(ledger, scope, series, m, high, necessary=necessary)
        or hypergeometric_sum.value(ledger, scope, series, m, high, necessary=necessary)
    )
    if found is None:
        raise CannotDerive("the sum is not a known series")
    return found
