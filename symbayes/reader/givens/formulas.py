"""A density that is given by its formula: the family that it is, and the set that it lives on."""

from collections.abc import Iterator, Sequence

from symbayes.model import families
from symbayes.model import terms as t
from symbayes.model.family import Dist, Family
from symbayes.model.parts import factors_of, is_call, signed_factors
from symbayes.model.supports import NATURAL, POSITIVE, REAL, UNIT, Integers, Interval, Support
from symbayes.model.terms import INF, NEG_INF, ONE, ZERO, Relation, Sym, Term
from symbayes.reader import algebra
from symbayes.reader.terms.namespace import Namespace

_MAX_NODES = 120


def recognised(
    scope: Namespace, formula: Term, x: Sym, support: Support | None, *, exactly: bool
) -> Dist | None:
    """The member of a named family that is proved to have this density.

    Without a support, only a formula that is normalised on a family's own is that family's.
    """
    if sum(1 for _ in formula.walk()) > _MAX_NODES:
        return None
    if x not in formula.free:
        if not isinstance(support, Interval) or support.low == NEG_INF or support.high == INF:
            return None
        flat = families.UNIFORM(support.low, support.high)
        return flat if algebra.is_density_of(flat, formula, x, exactly=exactly) else None
    usual = [scope.conventions.get(family.name, family) for family in scope.families]
    among = sorted(usual, key=lambda family: len(family.parameters))
    for one in [support] if support else _usual_supports(formula, x) if exactly else []:
        if dist := algebra.named_member(formula, x, one, among, exactly=exactly):
            scope.assume(*(fact for fact in algebra.spreads(dist) if exactly))
            return dist
    return None


def _usual_supports(formula: Term, x: Sym) -> list[Support]:
    exponents = [part.exponent for part in formula.find(t.Pow)]
    if not any(x in exponent.free for exponent in exponents):
        return [UNIT, POSITIVE, REAL]
    trials = [p.terms[0] for p in exponents if isinstance(p, t.Add) and p.terms[1:] == (-x,)]
    return [*(Integers(ZERO, n) for n in trials), NATURAL, Integers(ONE, INF)]


def new_family(
    name: str, parameters: tuple[Sym, ...], x: Sym, density: Term, support: Support
) -> Family:
    """The author's own family. Its parameters are positive, apart from a location on the line."""
    located = [p for p in parameters if support == REAL and x - p in density.walk()]
    domain = tuple([p > 0 for p in parameters if p not in located])
    return Family(name, parameters, x, density, support, domain)


def dirichlet(formula: Term, x: Sym) -> Dist | None:
    """The Dirichlet whose kernel is the only factor that mentions the vector x."""
    top = formula.top if isinstance(formula, t.Div) and x not in formula.bottom.free else formula
    factors = [one for one in factors_of(top) if x in one.free]
    match factors:
        case [t.Prod(t.Pow(base, t.Add((*shape, t.Neg(one)))), k, low, size, ())] if (
            base == x[k] and one == low == ONE and x not in t.add(*shape).free
        ):
            return families.DIRICHLET(t.Seq(t.add(*shape), k, size))
    return None


def stated_support(facts: Sequence[Term], x: Term) -> tuple[Support | None, list[Term]]:
    """The set that the facts confine x to, and those of the facts that say so."""
    low: Term = NEG_INF
    high: Term = INF
    whole = t.Whole(x) in facts
    used: list[Term] = [t.Whole(x)] * whole
    for fact in facts:
        if not isinstance(fact, Relation) or fact.op not in "<≤>≥" or x not in fact.children():
            continue
        end = fact.right if fact.left == x else fact.left
        is_lower, step = (fact.op in ">≥") == (fact.left == x), whole and fact.op in "<>"
        if not x.free & end.free and (low == NEG_INF if is_lower else high == INF):
            number = t.whole_value(end)
            shift = (1 if is_lower else -1) * step
            end = end if not shift else end + shift if number is None else t.term(number + shift)
            low, high = (end, high) if is_lower else (low, end)
            used.append(fact)
    return ((Integers if whole else Interval)(low, high) if used else None), used


def without_indicators(formula: Term, x: Sym) -> tuple[Term, list[Term]]:
    """The formula without its factors such as 1[x > 0], and what those say of x."""
    if isinstance(formula, t.Div):
        top, bounds = without_indicators(formula.top, x)
        return (t.Div(top, formula.bottom) if bounds else formula), bounds
    factors = factors_of(formula)
    kept: list[Term] = []
    facts: list[Term] = []
    for factor in factors:
        match factor:
            case t.Call("indicator", (Relation("<" | "≤" | ">" | "≥") as fact,)) if (
                x in fact.children()
            ):
                facts.append(fact)
            case t.Mul() | t.Div():
                inner, more = without_indicators(factor, x)
                kept += [inner] * (inner != ONE)
                facts += more
            case _:
                kept.append(factor)
    return (t.mul(*kept) if facts else formula), facts


def customary_support(formula: Term, x: Sym) -> Support | None:
    """The set that a formula of this shape is usually meant on, if it is positive all over that."""
    if has_complement(formula, x):
        return UNIT
    if x not in formula.free:
        return None
    is_power = isinstance(formula, t.Div | t.Pow) and not formula.has(t.Add)
    exps = [p for p in formula.walk() if is_call(p, "exp") and x in p.free]
    if _is_two_sided(formula, x):
        support = REAL
    elif is_power or exps or _has_divisor(formula, x):
        support = POSITIVE
    else:
        return None
    facts = [*support.contains(x), *(one > 0 for one in formula.free_in_order() if one != x)]
    return (
        support if all(algebra.follows(one > 0, *facts) for one in _factors(formula, x)) else None
    )


def has_complement(formula: Term, x: Sym) -> bool:
    """Whether 1 − x is a factor, or the base of a power."""
    bases = [p.base for p in formula.find(t.Pow)]
    factors = [c for p in formula.walk() if isinstance(p, t.Mul | t.Div) for c in p.children()]
    return 1 - x in (*bases, *factors)


def _factors(formula: Term, x: Sym) -> Iterator[Term]:
    """The factors and bases that vary with x. If they are positive, the formula keeps its sign."""
    for factor, _ in signed_factors(formula):
        if x in factor.free:
            yield from _factors(factor.base, x) if isinstance(factor, t.Pow) else [factor]


def _has_divisor(formula: Term, x: Sym) -> bool:
    below = [part.bottom for part in formula.find(t.Div)]
    below += [p.base for p in formula.find(t.Pow) if p.exponent.has(t.Neg)]
    return any(x in part.free for part in below)


def _is_two_sided(part: Term, x: Sym, wrapped: bool = False) -> bool:
    """Whether x occurs only as it does in densities on the whole line.

    That is in a square or an absolute value that is `wrapped` in a sum or an exponential, as in
    1/(1 + x²) and e^(−|x|); beside such a square, as in e^(x − x²); or in an exponential within
    another, or within a divisor, as in the Gumbel and the logistic density.
    """
    if x not in part.free:
        return True
    if wrapped and _is_even(part, x):
        return True
    if is_call(part, "exp"):
        powers = [one for one in part.args[0].walk() if isinstance(one, t.Pow | t.Call)]
        kinds = [_is_even(one, x) or _is_exp(one, x) for one in powers if x in one.free]
        if any(kinds):
            return all(kinds) and not _has_divisor(part.args[0], x)
    if isinstance(part, t.Div) and part.bottom.has(t.Add) and _only_in_exps(part, x):
        return any(_is_exp(one, x) for one in part.bottom.walk())
    inside = wrapped or isinstance(part, t.Add | t.Call)
    return part != x and all(_is_two_sided(child, x, inside) for child in part.children())


def _is_even(part: Term, x: Sym) -> bool:
    is_square = isinstance(part, t.Pow) and t.whole_value(part.exponent) in range(2, 100, 2)
    is_even = is_square or (is_call(part, "abs"))
    inner = [one for one in part.children()[0].walk() if x in one.free] if is_even else []
    return bool(inner) and not any(isinstance(one, t.Call | t.Pow) for one in inner)


def _is_exp(part: Term, x: Sym) -> bool:
    return is_call(part, "exp") and x in part.free


def _only_in_exps(part: Term, x: Sym) -> bool:
    return _is_exp(part, x) or (part != x and all(_only_in_exps(c, x) for c in part.children()))


def counts_in(likelihood: Term, parents: frozenset[Sym]) -> Iterator[Term]:
    """That the exponents of a likelihood such as θʸ(1 − θ)ⁿ⁻ʸ are not negative."""
    match likelihood:
        case t.Mul(factors):
            for factor in factors:
                yield from counts_in(factor, parents)
        case t.Div(top, _):
            yield from counts_in(top, parents)
        case t.Prod(body, var, low, size) if low == ONE:
            for fact in counts_in(body, parents):
                yield t.Each(fact, var, size) if var in fact.free else fact
        case t.Pow(base, exponent) if base.free & parents and not exponent.free & parents:
            is_plain = not exponent.has(t.Num, t.Div) and not isinstance(exponent, t.Neg)
            if exponent.free and is_plain:
                yield exponent >= 0
