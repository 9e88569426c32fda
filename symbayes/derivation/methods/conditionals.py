"""One unknown of a hierarchy, given others: keep its factors, collect them, and name the family."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import cast

from symbayes.derivation.methods.working import Calc, Working
from symbayes.derivation.presentation.counting import Counts, Repeated, scaled
from symbayes.derivation.presentation.rearranging import factors, fraction, neat, split, times
from symbayes.derivation.presentation.rearranging import joined as one_fraction
from symbayes.derivation.presentation.tidying import tidy
from symbayes.derivation.recognition import features, recognise
from symbayes.errors import CannotDerive, DoesNotExist
from symbayes.kernel import rules
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.algebra.writing import plus_first
from symbayes.kernel.lemmas.dirichlet_integral import exponents
from symbayes.kernel.reduction import is_closed, is_open
from symbayes.kernel.shapes.hierarchy import factors_with
from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model.arrays import split_entry
from symbayes.model.family import Density, Dist
from symbayes.model.parts import swapped
from symbayes.model.quantities import At, Law, Prob, at
from symbayes.model.substitution import entry, fresh, replaced, substitute
from symbayes.model.supports import REAL, Simplex, Support
from symbayes.model.terms import (
    ONE,
    ZERO,
    Add,
    Call,
    Idx,
    Integral,
    Mul,
    Neg,
    Pow,
    Relation,
    Seq,
    SimplexIntegral,
    Sum,
    Sym,
    Term,
    add,
)
from symbayes.model.variables import Plate, Variable

UNKNOWN = Sym("t@asked")
"""Stands for the draw that is asked about, which the algebra needs to be a symbol."""


@dataclass(frozen=True)
class Draw:
    """One draw of a variable, such as θⱼ, or the variable itself if it is on no plate."""

    variable: Variable
    indices: tuple[Term, ...]

    @staticmethod
    def of(working: Working, subject: Term) -> Draw | None:
        array, indices = split_entry(subject)
        variable = working.model.random.get(array.name) if isinstance(array, Sym) else None
        if variable is None or len(indices) < len(variable.plates):
            return None
        return Draw(variable, indices[: len(variable.plates)])

    @property
    def term(self) -> Term:
        return self.variable.symbol[self.indices]

    @property
    def dist(self) -> Dist:
        return self.variable.draw(*self.indices)

    @property
    def plates(self) -> list[Plate]:
        """The range of each index that is a letter."""
        sizes = [self.variable.size_at(*self.indices[:n]) for n in range(len(self.indices))]
        pairs = zip(self.indices, sizes, strict=True)
        return [Plate(i, size) for i, size in pairs if isinstance(i, Sym) and size]


def parts_of(working: Working, of: tuple[At, ...], given: tuple[At, ...]) -> list[Repeated]:
    """The factors of the joint density that have the values asked about."""
    asked = Prob(tuple([At(place.variable, place.variable) for place in of]), given)
    resolved = cast(Prob, working.model.resolve(asked))
    places = tuple([At(new.variable, old.value) for new, old in zip(resolved.of, of, strict=True)])
    ledger = working.checker.reducer.ledger()
    found, gaps = factors_with(ledger, working.scope(asked), places, resolved.given)
    return [Repeated.of(factor, gaps) for factor in found]


def joined(parts: list[Repeated]) -> Term:
    return times(*[part.product(part.body) for part in parts])


def formulas(term: Term) -> Term:
    """The term with each named density written out."""
    if isinstance(term, Density):
        return term.dist.density(term.at)
    return term.map(formulas) if term.has(Density) else term


def keep_factors(
    calc: Calc, parts: list[Repeated], values: dict[Sym, Term], scope: Scope
) -> list[Repeated]:
    """Show the factors that vary, and then the integrals in them done. Give the last ones."""
    hidden = any(part.body.has(Integral, SimplexIntegral) or _sums_out(part.body) for part in parts)
    keeping = rules.KEEP_OTHER_DRAWS if any(part.gap for part in parts) else rules.KEEP_FACTORS
    reason = rules.SUM_OUT(*integrated_over(parts)) if hidden else keeping(*calc.variables)
    line = substitute(joined(parts), values)
    if not calc.propose(line, reason, relation="∝", key=True):
        calc.propose(neat(scope, formulas(line)), reason, relation="∝", key=True)
    if not hidden:
        return parts
    parts = [replace(x, body=integrated(calc.working, x.scope(scope), x.body)) for x in parts]
    calc.attempt(substitute(joined(parts), values))
    return parts


def integrated_over(parts: list[Repeated]) -> list[Sym]:
    binders = [x for part in parts for x in part.body.walk()]
    return list(dict.fromkeys(x.var for x in binders if isinstance(x, Integral | SimplexIntegral)))


def _sums_out(body: Term) -> bool:
    return any(isinstance(part, Sum) and part.has(Density) for part in body.walk())


def integrated(working: Working, scope: Scope, body: Term) -> Term:
    """A factor with its integrals done. One that is a Normal density of its datum is named."""
    if not body.has(Integral, SimplexIntegral):
        return body
    (found,), _, ledger = working.checker.reduce(scope, [formulas(body)])
    if not is_closed(found):
        raise ledger.failure or CannotDerive("an integral over one group has no closed form")
    data = [p.at for p in body.walk() if isinstance(p, Density) and p.at.free <= body.free]
    if len(data) == 1 and all(p.support == REAL for p in body.walk() if isinstance(p, Dist)):
        x = Sym("#datum")
        if dist := recognise(scope, replaced(scope.simplify(found), {data[0]: x}), x, REAL):
            return Density(dist, data[0])
    return tidy(scope, found)


def conditional(
    working: Working, counts: Counts, draw: Draw, given: tuple[At, ...], *intro: str | Term
) -> Relation:
    """The distribution of a draw by name or, if it is of no known family, by its kernel."""
    subject, support = draw.term, draw.dist.support
    law, density = Law(subject, given), Prob(at(subject), given)
    parts = parts_of(working, (At(subject, UNKNOWN),), given)
    scope = working.scope(density).binding(UNKNOWN, support.contains(UNKNOWN))
    calc, values = working.calc(density, *intro, variables=(subject,)), {UNKNOWN: subject}
    parts = keep_factors(calc, parts, values, scope)
    parts = [kernel_in(one.scope(scope), one) for one in parts]
    dropped = substitute(_side_by_side(parts), values)
    calc.propose(dropped, rules.DROP_FACTORS(subject), relation="∝")
    dist = None
    with suppress(CannotDerive):
        dist = _collected(working, counts, draw, parts, scope)
    if dist is None or not _conclude(calc, dist, subject):
        try:
            dist = cast(Dist, working.closed(law))
        except CannotDerive:
            return _by_kernel(calc, density, dropped)
        if not _conclude(calc, dist, subject):
            calc.step(Density(dist, subject), rules.KERNEL(dist, subject), relation="∝")
    _require_proper(working, dist, law)
    calc.done()
    working.laws[law] = dist
    return Relation("~", law, dist)


def _require_proper(working: Working, dist: Dist, law: Law) -> None:
    """Under a prior that is not normalised, the kernel is a density only for some data."""
    if all(variable.dist.family.normalised for variable in working.model.random.values()):
        return
    for fact in map(working.abbreviations.written_out, dist.domain):
        decided = working.scope(law).holds(working.model.resolve(fact))
        if decided is False:
            raise DoesNotExist(f"the posterior {law} is improper: it would need {fact}")
        working.require(*[fact] * (not decided))


def _by_kernel(calc: Calc, density: Prob, kernel: Term) -> Relation:
    if not calc.steps:
        calc.step(kernel, relation="∝")
    end = calc.done("This is the kernel of no family that is known here.")
    return Relation("∝", density, end, calc.variables)


def kernel_in(scope: Scope, part: Repeated) -> Repeated:
    return replace(part, body=split(neat(scope, formulas(part.body)), UNKNOWN)[1])


def _side_by_side(parts: list[Repeated]) -> Term:
    """The product, with each kernel kept apart from the next."""
    each = [one.product(one.body) for one in parts if one.body != ONE]
    return Mul(tuple(each)) if len(each) > 1 else times(*each)


def _conclude(calc: Calc, dist: Dist, subject: Term) -> bool:
    """End the chain with the family's kernel and its density, if that is what the kernel is."""
    kept = list(calc.steps)
    kernel = split(dist.density(UNKNOWN), UNKNOWN)[1]
    is_line = dist.support == REAL
    kernel = substitute(kernel if is_line else _tidy_powers(kernel), {UNKNOWN: subject})
    if is_line and dist.family.name == "N":
        calc.propose(_quadratic(dist, subject), rules.EXPAND(subject), relation="∝", key=True)
    elif not calc.propose(kernel, rules.COLLECT_POWERS, key=True):
        calc.propose(kernel, rules.COLLECT_POWERS, relation="∝", key=True)
    reason = rules.COMPLETE_TO_NORMAL if is_line else rules.KERNEL
    if calc.propose(Density(dist, subject), reason(dist, subject), relation="∝", key=True):
        return True
    calc.steps[:] = kept
    return False


def _tidy_powers(kernel: Term) -> Term:
    """Sums within sums without their brackets, as in the exponent α + y − 1."""
    kernel = kernel.map(_tidy_powers)
    return add(*kernel.terms) if isinstance(kernel, Add) else kernel


def _quadratic(dist: Dist, subject: Term) -> Term | None:
    """exp(−a x²/2 + b x), for the Normal with the mean b/a."""
    mean = dist.args[0].children()
    if len(mean) != 2 or not isinstance(mean[1], Add | Sum):
        return None
    return f.exp(Add((Neg(Mul((ONE / 2, mean[1], subject**2))), Mul((mean[0], subject)))))


def _collected(
    working: Working, counts: Counts, draw: Draw, parts: list[Repeated], scope: Scope
) -> Dist | None:
    """The family, from the coefficient of each function of the unknown, summed over factors."""
    support, outer = draw.dist.support, scope.parent or scope
    if isinstance(support, Simplex):
        return on_simplex(working, counts, draw.plates, support.size, parts, scope)
    totals: dict[Form, list[tuple[Term, Term]]] = {}
    for part in parts:
        inner = part.scope(scope)
        for feature, value in features(inner, inner.form(part.body), UNKNOWN).items():
            if part.ranges and feature.form.free != {UNKNOWN}:
                return None
            constant, rest = part.constant_and_rest(inner, value)
            total = _total(working, counts, part, rest, draw.plates)
            totals.setdefault(feature.form, []).append((constant, total))
    if support == REAL and set(totals) <= {scope.form(UNKNOWN), scope.form(UNKNOWN**2)}:
        return _normal(scope, totals, draw.dist)
    return _recognised(outer, scope, totals, support, draw.dist)


def _total(
    working: Working, counts: Counts, part: Repeated, each: Term, indices: list[Plate]
) -> Term:
    """The sum over the plates. One that only counts the draws which pass some tests is named."""
    total = part.total(each)
    if any(relation.op != "=" for relation in total.find(Relation)):
        return _within_limits(working.scope(total), total)
    is_count = all(x == ONE or _is_test(x) for x in (each, *part.tests))
    if not is_count or not total.has(Sum) or not total.has(Call):
        return total
    name = counts.name(total, indices, part.gap)
    working.define(counts.values)
    return name


def _within_limits(scope: Scope, total: Term) -> Term:
    """A sum with a factor 1[i ≤ m], or 1 less that, as one over the indices where that is 1."""
    if not isinstance(total, Sum):
        return total
    (test, *more), i = dict.fromkeys(x for x in total.find(Call) if _is_test(x)), total.var
    last, inner = test.args[0].children()[1], scope.inside(total)
    for value, ends in ((ONE, (total.low, last)), (ZERO, (last + 1, total.high))):
        shorter = Sum(inner.simplify(swapped(total.body, {test: value})), i, *ends)
        if not more and i not in last.free and scope.equal(shorter, total):
            return shorter if i in shorter.body.free else scope.simplify(shorter)
    return total


def _is_test(factor: Term) -> bool:
    return isinstance(factor, Call) and factor.name == "indicator"


def _normal(scope: Scope, totals: dict[Form, list[tuple[Term, Term]]], prior: Dist) -> Dist | None:
    """The Normal in its textbook form: precisions add, and the mean is weighted by them."""
    squares, lines = (totals.get(scope.form(x), []) for x in (UNKNOWN**2, UNKNOWN))
    if not squares:
        return None
    precision = plus_first([scaled(scope.simplify(-2 * c), total) for c, total in squares])
    weighted = plus_first([scaled(c, total) for c, total in lines]) if lines else ZERO
    mean = weighted / precision if lines else ZERO
    if prior.family.convention == "precision":
        return prior.family(mean, precision)
    if len(squares) == 1 and len(lines) == 1:  # With a flat prior, the constants cancel.
        (c, below), (b, above) = squares[0], lines[0]
        mean = fraction([scaled(scope.simplify(b / (-2 * c)), above)], [below])
        return families.NORMAL(mean, one_fraction(scope.simplify(1 / (-2 * c)), over=below))
    return families.NORMAL(mean, 1 / precision)


def _recognised(
    outer: Scope,
    scope: Scope,
    totals: dict[Form, list[tuple[Term, Term]]],
    support: Support,
    prior: Dist,
) -> Dist | None:
    """Recognise the kernel while each sum over a plate is a symbol, and so stays as it is."""
    held: dict[Term, Sym] = {}
    log = []
    for feature, terms in totals.items():
        for constant, total in terms:
            if total == ONE and (square := _square_in(outer, constant)):
                constant, total = outer.simplify(constant / square), square
                total = held.setdefault(total, Sym(f"#sum{len(held)}"))
            elif total.has(Sum) or (
                total.free - outer.space.counts - {*scope.bound} and isinstance(total, Idx)
            ):
                total = held.setdefault(total, Sym(f"#sum{len(held)}"))
            log.append(constant * total * scope.write(feature))
    dist = recognise(outer, f.exp(add(*log)), UNKNOWN, support, [prior.family])
    if dist is None:
        return None
    back: dict[Sym, Term] = {symbol: total for total, symbol in held.items()}
    return Dist(dist.family, tuple([_by_terms(outer, arg, back) for arg in dist.args]))


def _square_in(scope: Scope, value: Term) -> Term | None:
    """The factor (y − μ)² of a coefficient, which is to stay a square."""
    simple = scope.simplify(value)
    parts = factors(simple.arg if isinstance(simple, Neg) else simple)[0]
    return next((x for x in parts if isinstance(x, Pow) and isinstance(x.base, Add)), None)


def _by_terms(scope: Scope, value: Term, back: dict[Sym, Term]) -> Term:
    """A parameter as what the prior gives, and then a term for each sum."""
    start = scope.simplify(substitute(value, dict.fromkeys(back, ZERO)))
    slopes = {
        x: scope.simplify(substitute(value, {y: ONE * (x == y) for y in back}) - start)
        for x in back
    }
    terms = [scaled(slope, back[x]) for x, slope in slopes.items() if slope != ZERO]
    if not scope.equal(start + add(*[slope * x for x, slope in slopes.items()]), value):
        return substitute(value, back)
    return add(*[start] * (start != ZERO or not terms), *terms)


def on_simplex(
    working: Working,
    counts: Counts,
    rows: list[Plate],
    size: Term,
    parts: list[Repeated],
    scope: Scope,
) -> Dist | None:
    """The Dirichlet whose parameters are the prior's and the counts. `rows` index the draw."""
    taken = {ranged.var for part in parts for ranged in part.ranges} | {x.index for x in rows}
    taken |= {x for v in working.model.random.values() for x in (v.symbol, *v.dist.free)}
    k = fresh(
        taken, *("vu" if size in (Sym("V"), Sym("W")) else "cl" if size == Sym("C") else "kvl")
    )
    terms: list[Term] = []
    for part in parts:
        inner = part.scope(scope)
        kernel = inner.form(part.body).part
        powers = exponents(inner, kernel, UNKNOWN, size) if kernel else None
        if not isinstance(powers, Seq):
            return None
        inner = inner.inside(Seq(ONE, k, size))
        own = entry(powers, k) + (0 if terms else 1)
        constant, rest = part.constant_and_rest(inner, inner.form(own))
        total = _total(working, counts, part, rest, [*rows, Plate(k, size)])
        terms.append(scaled(constant, total))
    return families.DIRICHLET(Seq(add(*terms), k, size, brief=True))


def kernel_of(working: Working, density: Prob, *intro: str | Term) -> Relation:
    """A joint density of several unknowns, up to its constant."""
    symbols = tuple([place.value for place in density.of])
    calc = working.calc(density, *intro, variables=symbols)
    scope = working.scope(density)
    parts = keep_factors(calc, parts_of(working, density.of, density.given), {}, scope)
    kernels = []
    for part in parts:
        body = neat(part.scope(scope), formulas(part.body))
        kernels.append(replace(part, body=_varying(body, symbols)))
    line = joined(kernels)
    if (
        not calc.propose(line, rules.DROP_CONSTANT_FACTORS, relation="∝", key=True)
        and not calc.steps
    ):
        calc.step(line, relation="∝")
    if is_open(calc.end) and not calc.end.has(Density):
        raise CannotDerive("an integral in this density has no closed form")
    return Relation("∝", density, calc.done(), symbols)


def _varying(product: Term, symbols: tuple[Term, ...]) -> Term:
    """The factors that have any of the symbols."""
    names = {cast(Sym, split_entry(symbol)[0]): UNKNOWN for symbol in symbols}
    above, below = factors(product)
    return fraction(*[[x for x in side if not x.free.isdisjoint(names)] for side in (above, below)])
