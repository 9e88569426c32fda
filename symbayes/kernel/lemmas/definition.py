"""Each quantity is what it is defined to be, in integrals and sums of the model's densities.

That is the sum and product rules, and so Bayes' rule. A quantile is where a rising distribution
function reaches the level, and other statistics are defined through means. The mean or variance of
a long sum of independent parts is the sum of theirs. Conditions: parameters are in their domain and
values in their support; entries that are given values are distinct; and over several variables,
each term has a mean in absolute value.
"""

from dataclasses import replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Details, Ledger, Lemma, on_first_part
from symbayes.kernel.lemmas import (
    change_of_variable,
    independence,
    order_statistic,
    stationary_point,
)
from symbayes.kernel.lemmas.change_of_variable import range_of
from symbayes.kernel.shapes.convergence import require_absolute
from symbayes.kernel.shapes.inversion import invert
from symbayes.kernel.shapes.joint import conditional, is_plain, support_of
from symbayes.model import functions as f
from symbayes.model.arrays import split_entry
from symbayes.model.family import Density, Dist, same_distribution
from symbayes.model.quantities import (
    At,
    Chance,
    Law,
    Prob,
    Random,
    Stat,
    by_means,
    randoms,
    with_given,
)
from symbayes.model.substitution import fresh, substitute
from symbayes.model.supports import Integers, Interval
from symbayes.model.terms import INF, NEG_INF, ONE, ZERO, Idx, Relation, Seq, Sym, Term, Vec, Whole
from symbayes.printing import text


def _through_means(_scope: Scope, term: Term, _details: Details) -> Term | None:
    """One statistic, such as a variance, in terms of simpler ones."""
    if not isinstance(term, Stat) or any(isinstance(a, Dist | Law | Vec | Seq) for a in term.args):
        return None
    return by_means(term)


LEMMA = Lemma("definition", "by definition", rewrite=on_first_part(_through_means))


def of_density(ledger: Ledger, scope: Scope, node: Density) -> Term:
    ledger.cite(LEMMA)
    scope = ledger.require(scope, *node.dist.domain, implicit=True)
    support = node.dist.support
    if isinstance(support, Interval | Integers) and _is_outside(scope, node.at, support):
        return ZERO
    for statement in support.contains(node.at):
        if not scope.holds(statement):
            # "Beta(x | a, b) = …" is said of x in the support, unless x has a range of its own.
            ranged = any(node.at.free & known.free for known in ledger.model.assumptions)
            bare = isinstance(node.at, Sym | Idx | Seq | Vec) and bool(node.at.free)
            scope = ledger.require(scope, statement, implicit=bare and not ranged)
    return node.dist.density(node.at)


def _is_outside(scope: Scope, value: Term, support: Interval | Integers) -> bool:
    """Whether a number is past an end. At an end, a density is a matter of convention."""
    below = support.low != NEG_INF and not value.free and scope.holds(value < support.low)
    return bool(
        below or (support.high != INF and not value.free and scope.holds(value > support.high))
    )


def of_quantity(ledger: Ledger, scope: Scope, quantity: Stat | Prob | Chance) -> Term:
    ledger.cite(LEMMA)
    for place in (*quantity.given, *(quantity.of if isinstance(quantity, Prob) else ())):
        if not randoms(place.variable):
            raise CannotDerive(f"{text(place.variable)} is not a random variable")
    for place in quantity.given:
        if not is_plain(place.variable) and not isinstance(place.variable, Relation):
            return change_of_variable.given_function(ledger, scope, quantity, place)
    if (ranked := order_statistic.value(ledger, scope, quantity)) is not None:
        return ranked
    if isinstance(quantity, Chance):
        return _chance(ledger, scope, quantity)
    if isinstance(quantity, Stat):
        return _statistic(ledger, scope, quantity)
    for place in quantity.of:
        if not is_plain(place.variable):
            known = At(with_given(place.variable, quantity.given), place.value)
            of = tuple([known if other is place else other for other in quantity.of])
            if not randoms(known.variable):
                raise CannotDerive(f"{text(place.variable)} is fixed by what is given")
            return change_of_variable.density_of_function(
                ledger, scope, replace(quantity, of=of), known
            )
    return conditional(ledger, scope, ONE, quantity.of, quantity.given)


def density(law: Term, at: Term) -> Term:
    """The density of a `Dist` or a `Law` at a point."""
    if isinstance(law, Dist):
        return Density(law, at)
    if isinstance(law, Law):
        return Prob((At(law.of, at),), law.given)
    raise CannotDerive(f"{text(law)} is not a distribution")


def point(*laws: Term) -> Sym:
    """A name for the argument of their densities: the variable's own, so that work is shared."""
    own = [Sym(law.of.name) for law in laws if isinstance(law, Law) and isinstance(law.of, Random)]
    return own[0] if own and all(own[0] not in law.free for law in laws) else Sym("#point")


def _statistic(ledger: Ledger, scope: Scope, quantity: Stat) -> Term:
    name, subject = quantity.name, quantity.args[0]
    taken = quantity.free | scope.bound
    if name == "mode":
        return stationary_point.mode(ledger, scope, quantity)
    if name in ("entropy", "kl"):
        laws = [a if isinstance(a, Dist | Law) else Law(a, quantity.given) for a in quantity.args]
        return _information(ledger, scope, laws, taken)
    if isinstance(subject, Vec):
        return Vec(
            tuple(replace(quantity, args=(item, *quantity.args[1:])) for item in subject.items)
        )
    array, indices = split_entry(subject)
    size = ledger.model.random[array.name].size_at(*indices) if isinstance(array, Random) else None
    if size and len(quantity.args) == 1:
        k = fresh(taken | ledger.model.symbols, "j", "k")
        return Seq(replace(quantity, args=(Idx(subject, k),)), k, size)
    if name in ("median", "quantile"):
        return _quantile(ledger, scope, quantity, (*quantity.args, ONE / 2)[1])
    if (by_parts := independence.of_sum(ledger.model, quantity)) is not None:
        return by_parts
    if name == "mean":
        require_absolute(ledger, scope, subject, quantity.given)
        return conditional(ledger, scope, subject, (), quantity.given)
    defined = by_means(quantity)
    if defined is None or any(isinstance(arg, Dist | Law) for arg in quantity.args):
        raise CannotDerive(f"{text(quantity)} has no known closed form")
    return defined


def _quantile(ledger: Ledger, scope: Scope, quantity: Stat, level: Term) -> Term:
    """Where a distribution function that rises throughout its support reaches the level."""
    subject, given, t = quantity.args[0], quantity.given, Sym("#quantile")
    support, page = range_of(ledger, scope, subject, given), ledger.page()
    unknown = CannotDerive(f"{text(quantity)} has no known closed form")
    if not isinstance(support, Interval):
        raise unknown
    scope = ledger.require(scope, level > 0, level < 1)
    inner = scope.binding(t, support.contains(t))
    cdf = inner.simplify(page.evaluate(inner, Chance((subject <= t,), given)))
    rising = inner.holds(page.evaluate(inner, density(Law(subject, given), t)) > 0)
    if page.failure or page.conditions or not rising:
        raise unknown
    try:
        guess = invert(inner, cdf, t, level)[0]
    except CannotDerive:
        guess = page.evaluate(scope, Stat("mean", (subject,), given))  # right if it is symmetric
    guess = scope.simplify(guess)
    if not scope.equal(substitute(cdf, {t: guess}), level) or page.conditions:
        raise unknown
    if not all(scope.holds(statement) for statement in support.contains(guess)):
        raise unknown
    ledger.enter(page)
    return guess


def _information(
    ledger: Ledger, scope: Scope, laws: list[Dist | Law], taken: frozenset[Sym]
) -> Term:
    """The entropy of one distribution, or the divergence of the first from the second."""
    first = laws[0]
    if any(isinstance(law, Dist) and not law.family.normalised for law in laws):
        raise CannotDerive("a density is known only up to a factor")
    supports = [
        law.support if isinstance(law, Dist) else range_of(ledger, scope, law.of, law.given)
        for law in laws
    ]
    if type(supports[0]) is not type(supports[-1]):
        raise CannotDerive("the two distributions are on different kinds of set")
    alike = [name for name, v in ledger.model.random.items() if same_distribution(first, v.dist)]
    own = (
        first.of.name
        if isinstance(first, Law) and isinstance(first.of, Random)
        else (*alike, "x")[0]
    )
    named = ledger.model.symbols - ({Sym(own)} if own in ledger.model.random else set())
    x = fresh(taken | named, own, "t", "u")
    p, q = density(first, x), density(laws[-1], x)
    return supports[0].total(p * (f.log(p / q) if len(laws) == 2 else -f.log(p)), x)


def _chance(ledger: Ledger, scope: Scope, quantity: Chance) -> Term:
    """The probability that one variable lies between bounds, or that each of its draws does."""
    sides = [side for event in quantity.event for side in event.children()]
    if any(isinstance(x, Random) and ledger.model.random[x.name].count for x in sides):
        return conditional(ledger, scope, ONE, (), quantity.given, quantity.event)
    if len(quantity.event) == 1 and all(map(is_plain, sides := quantity.event[0].children()[:2])):
        # Of two variables, hold the second and average over it.
        t = fresh(quantity.free | scope.bound | ledger.model.symbols, "s", "u")
        held = Chance((replace(quantity.event[0], right=t),), (*quantity.given, At(sides[1], t)))
        return support_of(ledger.model, sides[1]).total(
            held * density(Law(sides[1], quantity.given), t), t
        )
    return _between_bounds(ledger, scope, quantity)


def _between_bounds(ledger: Ledger, scope: Scope, quantity: Chance) -> Term:
    variable, bounds = _bounds(quantity)
    support = range_of(ledger, scope, variable, quantity.given)
    if not isinstance(support, Interval | Integers):
        raise CannotDerive(f"{text(quantity)} has no known closed form")
    ends = {False: support.low, True: support.high}
    for upper, (bound, strict) in bounds.items():
        own, far = (support.high, support.low) if upper else (support.low, support.high)
        if bound == (INF if upper else NEG_INF) or _is_past(scope, bound, own, upper=upper):
            continue
        if _is_past(scope, bound, far, upper=not upper):
            return ZERO
        if isinstance(support, Integers):
            scope, bound = _last_count(ledger, scope, bound, upper=upper, strict=strict)
        if own not in (INF, NEG_INF):
            scope = ledger.require(scope, bound <= own if upper else bound >= own)
        ends[upper] = bound
    low, high = ends[False], ends[True]
    if low != NEG_INF and high != INF:
        no_terms_at_worst = isinstance(support, Integers) and scope.holds(low <= high + 1)
        ledger.require(scope, low <= (high + 1 if no_terms_at_worst else high))
    t = fresh(quantity.free | support.free | scope.bound | ledger.model.symbols, "t", "u")
    return replace(support, low=low, high=high).total(density(Law(variable, quantity.given), t), t)


def _bounds(quantity: Chance) -> tuple[Term, dict[bool, tuple[Term, bool]]]:
    """The variable, and by whether it is the upper one, each bound and whether it is strict."""
    bounds: dict[bool, tuple[Term, bool]] = {}
    variables = set()
    for event in quantity.event:
        flipped = not randoms(event.left)
        variable, bound = (event.right, event.left) if flipped else (event.left, event.right)
        upper = (event.op in ("<", "≤")) != flipped
        variables.add(variable)
        plain = event.op in ("<", "≤", ">", "≥") and not randoms(bound)
        if not plain or upper in bounds or len(variables) > 1:
            raise CannotDerive(f"{text(quantity)} has no known closed form")
        bounds[upper] = bound, event.op in ("<", ">")
    return variables.pop(), bounds


def _is_past(scope: Scope, bound: Term, end: Term, *, upper: bool) -> bool:
    return end not in (INF, NEG_INF) and bool(scope.holds(bound > end if upper else bound < end))


def _last_count(
    ledger: Ledger, scope: Scope, bound: Term, *, upper: bool, strict: bool
) -> tuple[Scope, Term]:
    """The last whole number within a bound. One that is a new symbol is asked to be whole."""
    whole = scope.holds(Whole(bound))
    if whole is None and isinstance(bound, Sym) and bound not in ledger.model.symbols | scope.bound:
        scope = ledger.require(scope, Whole(bound))
    elif not whole:
        bound = (f.floor if upper != strict else f.ceiling)(bound)
    return scope, scope.simplify(bound + (-1 if upper else 1) if strict else bound)
