"""Make the variable that a declaration gives: by a family, by a formula, or by both."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.errors import ModelError
from symbayes.model import families
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist, Family, by_formula
from symbayes.model.parts import is_call, swapped
from symbayes.model.quantities import QUANTITIES, Named
from symbayes.model.substitution import fresh, substitute
from symbayes.model.supports import (
    POSITIVE,
    REAL,
    UNIT,
    Counts,
    Integers,
    Interval,
    Simplex,
    Support,
    Unstated,
)
from symbayes.model.terms import Sym, Term
from symbayes.model.variables import Variable
from symbayes.printing import text
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.givens import formulas
from symbayes.reader.givens.declarations import INVERSES, Declaration, symbol_of
from symbayes.reader.givens.facts import chosen_case, conditions_of, is_condition, is_unbounded
from symbayes.reader.shapes import call_of, index_range
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.distributions import distribution
from symbayes.reader.terms.ellipses import plain_vector
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.vocabulary import EQUALITIES, key
from symbayes.reader.written import label, lone, mentions, written

_FLAT = ("const", "constant")

_NORMALS = ("N", "LogNormal")


def by_family(m: Meaning, one: Declaration) -> Variable:
    array = m.scope.arrays.get(one.name)
    size = None if one.index else m.scope.vectors.get(one.name)
    if array:
        size = array.shape[-1].count if len(array.shape) > array.draws else None
    with m.setting(bound=array.letters[: array.draws] if array else m.bound):
        dist = distribution(m, one.value, size, after_tilde=True)
    if dist is None:
        head = s.factors(s.bare(one.value))[0]
        raise ReadError(f"no family of distributions is called {m.quote(head)}", head.span)
    return _variable(m, one, dist)


def _variable(m: Meaning, one: Declaration, dist: Dist, count: Term | None = None) -> Variable:
    scope, symbol = m.scope, symbol_of(one.name)
    values = dict(filter(None, (_parent(m, node) for node in one.given)))
    dist = Dist(dist.family, tuple([substitute(arg, values) for arg in dist.args]))
    if one.transform == "1/" and dist.family == families.GAMMA:
        dist = families.INVERSE_GAMMA(*dist.args)
    elif one.transform:
        hidden = Sym(f"{one.name.removesuffix('^2')}_{one.transform.replace('1/', 'inv')}")
        scope.random ^= {one.name, hidden.name}
        scope.define(symbol, INVERSES[one.transform](hidden))
        symbol = hidden
    if (array := scope.arrays.get(symbol.name)) and array.draws:
        return Variable.on(array.symbol, dist, *array.shape[: array.draws])
    is_vector = isinstance(dist.support, Simplex | Counts)
    if is_vector and one.index:
        raise ReadError("say how many vectors are drawn, as in i = 1, ..., n", one.statement.span)
    if is_vector or isinstance(dist.support, Unstated) or one.name not in scope.vectors:
        return Variable(symbol, dist)
    return _draws(m, one, symbol, dist, count)


def _parent(m: Meaning, node: s.Node) -> tuple[Sym, Term] | None:
    """The letter for a value after the bar of a given, and the variable that it is a value of."""
    scope = m.scope
    if not isinstance(node, s.Related):
        name, letter = scope.twin(lone(node) or "?"), lone(node)
        return (Sym(letter), Sym(name)) if name and name in scope.random else None
    variable, name, letter = node.items[0], lone(node.items[0]), lone(node.items[1])
    draw = written(variable)
    stem = draw.stem if draw and draw.parts and draw.stem in scope.random else ""
    if not stem and name not in scope.random:
        return None
    if node.signs != ("=",) or not letter:
        reason = f"a distribution is given for every value of {stem or name}, and not for one case"
        raise ReadError(reason, node.span)
    if letter in scope.random:
        return None
    return Sym(letter), Sym(name) if name in scope.random else m.scalar(variable)


def _draws(m: Meaning, one: Declaration, symbol: Sym, dist: Dist, count: Term | None) -> Variable:
    """The variable as a vector of draws, as many as the range beside it says."""
    scope = m.scope
    stated = next((x for x in map(index_range, one.group) if x and x.name == one.index), None)
    bounds = [x for x in one.group if is_condition(x) and one.index in map(lone, x.sides)]
    first = written(s.listed(one.statement.sides[0])[0])
    is_from_zero = bool(first and first.low == "0" and s.has_dots(one.statement.sides[0].walk()))
    if (
        (stated and label(stated.low) != "1")
        or (one.index and bounds and not stated)
        or is_from_zero
    ):
        place = (bounds or [one.statement])[0].span
        raise ReadError("draws are counted from 1 to a last one, as in i = 1, ..., n", place)
    if stated and stated.high:
        count = m.scalar(stated.high)
    elif stated:
        count = scope.vectors[one.name]
        m.notes.append(f"the draws of {text(symbol)} are followed up to any last one, {count}")
    # Beside other plates, the author's own letter tells this one apart.
    is_named = Sym(one.index) in dist.free or (stated and len(scope.random & {*scope.vectors}) > 1)
    is_named = is_named or bool(one.index and scope.arrays)
    index = Sym(one.index) if is_named else None
    return Variable(symbol, dist, count or scope.vectors[one.name] or Sym("n"), index)


def _formula(m: Meaning, one: Declaration) -> tuple[Term, Sym, list[Term]]:
    """The formula in one symbol for the value, with the conditions that its cases put on that."""
    x = symbol_of(one.letter)
    if mass := next((node for node in one.value.walk() if _is_point_mass(m, node)), None):
        raise ReadError("a point mass is read only as a hypothesis, such as H_0: θ = 0", mass.span)
    node, facts = chosen_case(m, one.value)
    point = x[Sym(one.index)] if one.index else x
    with m.setting(point=point, vectors="total"):
        formula = t.ONE if key(lone(node)) in _FLAT else m.term(node)
    own = Sym(one.name)
    if one.index:
        formula = swapped(formula, {own[Sym(one.index)]: x, point: x})
    formula, bounds = formulas.without_indicators(formula, x)
    return formula, x, facts + bounds


def _is_point_mass(m: Meaning, node: s.Node) -> bool:
    """Whether this is a δ₀ that no given has as a parameter."""
    shown = written(node)
    return shown is not None and shown.name == "delta_0" and not m.scope.knows(shown.name)


def restated(m: Meaning, one: Declaration, variable: Variable) -> Variable:
    """A named distribution under the convention that its stated density has."""
    scope, dist, exactly = m.scope, variable.dist, "∝" not in one.statement.signs
    formula, x, bounds = _formula(m, one)
    if isinstance(formula, Density) and formula.at == x and not variable.size:
        check_same(variable, replace(variable, dist=formula.dist))
    if formula.has(Density, *QUANTITIES) or (variable.size and not one.index):
        return variable
    support, used = formulas.stated_support(scope.conditions, x)
    bounds += _bounds_beside(m, one, x)
    for family in (dist.family, *families.named(dist.family.name, scope.families)):
        if algebra.is_density_of(other := Dist(family, dist.args), formula, x, exactly=exactly):
            _check_bounds(one, x, bounds, (*other.domain, *other.support.contains(x)))
            scope.conventions[family.name] = family
            if support == other.support:
                scope.conditions[:] = [fact for fact in scope.conditions if fact not in used]
            return replace(variable, dist=other)
    if not exactly and scope.parents(variable):
        return variable
    _check_bounds(one, x, bounds, (*dist.domain, *dist.support.contains(x)))
    found = formulas.recognised(scope, formula, x, dist.support, exactly=exactly)
    return replace(variable, dist=found or by_formula(x, formula, dist.support, normalised=exactly))


def from_formula(m: Meaning, one: Declaration, is_leaf: bool) -> Variable:
    formula, x, facts = _formula(m, one)
    if one.statement.signs == ("~",) and x not in formula.free:
        raise ReadError("a distribution is needed here, such as Beta(a, b)", one.value.span)
    count: Term | None = None
    if one.name in m.scope.vectors and not one.index:
        if found := formulas.dirichlet(formula, x):
            return Variable(x, found)
        formula, count = _one_draw(formula, x)
    if isinstance(formula, Density) and x in (formula.at, plain_vector(formula.at)):
        if not _is_cut(m, one, formula.dist, facts):
            return _variable(m, one, formula.dist, count)
    elif one.statement.signs == ("~",) and not mentions(one.value, x.name):
        _check_mixture(one, formula, x)
    if one.transform:
        formula, one = _times_slope(formula, one.transform, x), replace(one, transform="")
    if formula.has(Named):
        formula = algebra.closed(formula, m.scope.model()) or formula
    return _variable(m, one, _distribution(m, one, formula, facts, count, is_leaf), count)


def _times_slope(density: Term, transform: str, x: Sym) -> Term:
    """The density of x, from that of its logarithm, logit or reciprocal."""
    return density / {"1/": x**2, "logit": x * (1 - x)}.get(transform, x)


def _is_cut(m: Meaning, one: Declaration, dist: Dist, facts: list[Term]) -> bool:
    """Whether its indicators or cases, or the range beside a ∝, leave out a part of its support."""
    x = symbol_of(one.letter)
    beside = (
        _bounds_beside(m, one, x) if "∝" in one.statement.signs and not dist.family.size else []
    )
    bounds = [fact for fact in (*facts, *beside) if x in fact.free]
    return not all(algebra.follows(y, *dist.domain, *dist.support.contains(x)) for y in bounds)


def _check_mixture(one: Declaration, formula: Term, x: Sym) -> None:
    """X ~ 2 N(0, 1) is about 2 times a variable, and not about 2 times its density."""
    total = t.add(*_weights(formula, x))
    if formula.has(Density) and not total.free and not algebra.equal(total, t.ONE):
        reason = "after ~, a distribution stands alone or in a mixture whose weights sum to 1"
        raise ReadError(f"{reason}; for 2 N(0, 1), write X = 2Z and Z ~ N(0, 1)", one.value.span)


def _distribution(
    m: Meaning, one: Declaration, typed: Term, facts: list[Term], count: Term | None, is_leaf: bool
) -> Dist:
    """What a formula is the density of: a named distribution, a likelihood, or one of its own."""
    scope, x, exactly = m.scope, symbol_of(one.letter), one.statement.signs[-1] in EQUALITIES
    exactly &= key(lone(one.value)) not in _FLAT
    formula, mixed = unmixed(m, one, typed, x)
    support, used = stated_support(m, one, facts, x)
    if isinstance(support, Interval) and _counts(m, one, formula, mixed):
        support = formulas.stated_support([t.Whole(x), *used], x)[0] or support
    support = _common(m, one, support, mixed) if support and mixed else support
    parents = _random_in(m, formula) - {x}
    is_scalar = one.name not in scope.vectors or bool(one.index or count)
    is_likelihood = is_leaf and bool(parents)
    # A likelihood's ∝ drops factors in the data, so its form does not tell the family.
    is_named = is_scalar and (exactly or not is_likelihood)
    if is_named and (found := formulas.recognised(scope, formula, x, support, exactly=exactly)):
        return found
    if is_likelihood and (support is None or not is_named):
        if count or one.index:
            formula, used = _over_draws(scope, one, formula, count), []
        scope.assume(*used, *formulas.counts_in(formula, parents))
        return by_formula(x, formula, Unstated(), normalised=exactly)
    if not is_scalar:
        raise ReadError("this density of a vector cannot be read", one.value.span)
    if support is None:
        support = mixed or inferred_support(m, one, formula, x)
        if found := formulas.recognised(scope, formula, x, support, exactly=exactly):
            return found
    mixture = _mixture(x, typed, support, exactly=exactly) if support == mixed else None
    return mixture or by_formula(x, formula, support, normalised=exactly)


def _counts(m: Meaning, one: Declaration, formula: Term, own: Support | None) -> bool:
    """Whether the variable is whole: by its family, a factorial, P(X = k), or as trials."""
    x, head = symbol_of(one.letter), s.factors(one.statement.sides[0])[0]
    is_mass = label(head) in ("P", "Pr") and one.letter in ("k", "n", "m", "j")
    uses = (fact for other in m.scope.stated() for fact in other.dist.domain)
    is_counted = any(is_call(y, "factorial", "binomial") and x in y.free for y in formula.walk())
    return isinstance(own, Integers) or is_mass or is_counted or t.Whole(x) in uses


def _common(m: Meaning, one: Declaration, stated: Support, own: Support) -> Support:
    """The part of a named density's support in a stated range, whose ends are taken to cut it."""
    if type(stated) is not type(own) or not isinstance(own, Interval | Integers):
        raise ReadError("write this range as its values, as in x = 1, 2, ...", one.value.span)
    assert isinstance(stated, Interval | Integers)

    def inner(end: Term, limit: Term, sign: int) -> Term:
        if t.INF in limit.walk() or t.INF in end.walk():
            return limit if t.INF in end.walk() else end
        inside, outside = (end >= limit, end <= limit)[::sign]
        if algebra.follows(outside, *m.scope.conditions):
            return limit
        m.scope.assume(*[inside] * bool(inside.free))
        return end

    return type(own)(inner(stated.low, own.low, 1), inner(stated.high, own.high, -1))


def _mixture(x: Sym, typed: Term, support: Support, *, exactly: bool) -> Dist | None:
    """The components keep their names, so that a posterior can be shown as a mixture too."""
    if not (weights := _weights(typed, x)):
        return None
    return by_formula(
        x, typed, support, normalised=exactly or algebra.equal(t.add(*weights), t.ONE)
    )


def _random_in(m: Meaning, formula: Term) -> frozenset[Sym]:
    return frozenset(symbol for symbol in m.scope.reach(formula) if symbol.name in m.scope.random)


def _over_draws(scope: Namespace, one: Declaration, formula: Term, count: Term | None) -> Term:
    x, i = symbol_of(one.letter), Sym(one.index or "i")
    size = count or scope.vectors.get(one.name) or Sym("n")
    return t.Prod(substitute(formula, {x: x[i]}), i, t.ONE, size)


def _weights(formula: Term, x: Sym) -> list[Term]:
    """The weights, if the formula is a sum of named densities that each have one."""
    parts = [part.children() for part in formula.terms] if isinstance(formula, t.Add) else []
    is_mixture = parts and all(
        isinstance(whole, t.Mul) and isinstance(own[-1], Density) and x not in t.mul(*own[:-1]).free
        for whole, own in zip(formula.children(), parts, strict=True)
    )
    return [t.mul(*own[:-1]) for own in parts] if is_mixture else []


def stated_support(
    m: Meaning, one: Declaration, facts: list[Term], x: Sym
) -> tuple[Support | None, list[Term]]:
    """The range that is given for x, and the conditions that give it, which leave the model."""
    scope = m.scope
    beside = [fact for fact in _bounds_beside(m, one, x) if fact in scope.conditions]
    support, used = formulas.stated_support([*facts, *beside, *scope.conditions], x)
    if support is None:
        support, used = formulas.stated_support(scope.conditions, Sym(one.name))
    if support is None and any(is_unbounded(other, one.letter) for other in one.group):
        support = REAL
    if one.name not in scope.vectors:
        _check_bounds(one, x, [*facts, *beside], used)
    scope.conditions[:] = [fact for fact in (*scope.conditions, *facts) if fact not in used]
    return support, used


def _bounds_beside(m: Meaning, one: Declaration, x: Sym) -> list[Term]:
    """The conditions on x that stand in the same text as its density."""
    own = [other for other in one.group if is_condition(other) and mentions(other, x.name)]
    return [fact for other in own for fact in conditions_of(m, other)]


def _check_bounds(one: Declaration, x: Sym, stated: list[Term], support: Sequence[Term]) -> None:
    """Each condition beside a density is part of its support, or it would be lost."""
    for fact in stated:
        if x in fact.free and fact not in support and not algebra.follows(fact, *support):
            reason = f"{text(fact)} cannot be read as a part of the range of this density"
            raise ReadError(f"{reason}; write one range, as in 0 < {text(x)} < 1", one.value.span)


def name_family(m: Meaning, one: Declaration) -> None:
    """X ~ Pareto(a, b) beside the density of X makes Pareto a family that claims can name."""
    variable, call = m.scope.variables[one.name], call_of(s.bare(one.value))
    if call is None:
        return
    args = tuple([m.scalar(node) for node in s.listed(call[1])])
    parameters, old = tuple([arg for arg in args if isinstance(arg, Sym)]), variable.dist
    if len(set(parameters)) == len(args) and old.free == set(args):
        x = fresh(old.free, "x")
        family = formulas.new_family(label(call[0]), parameters, x, old.density(x), old.support)
        m.scope.families += (family,)
        m.scope.add(replace(variable, dist=old if old.family.name else family(*args)))


def _one_draw(formula: Term, x: Sym) -> tuple[Term, Term | None]:
    """The density of one draw and the number of them, if the formula is ∏ᵢ f(xᵢ)."""
    if isinstance(formula, t.Prod) and (formula.low, formula.skip) == (t.ONE, ()):
        draw = Sym("#draw")
        each = swapped(formula.body, {x[formula.var]: draw})
        if x not in each.free and formula.var not in each.free:
            return substitute(each, {draw: x}), formula.high
    return formula, None


def unmixed(m: Meaning, one: Declaration, formula: Term, x: Sym) -> tuple[Term, Support | None]:
    """The formula with its named densities written out, and the support that they share."""
    parts = [part for part in formula.find(Density) if part.at == x]
    for part in parts:
        m.scope.assume(*part.dist.domain)
        formula = swapped(formula, {part: part.dist.density(x)})
    if formula.has(*QUANTITIES):
        raise ReadError("a density cannot be given in terms of other quantities", one.value.span)
    if len({part.dist.support for part in parts}) > 1:
        raise ReadError("the parts of this mixture live on different sets", one.value.span)
    return formula, parts[0].dist.support if parts else None


def inferred_support(m: Meaning, one: Declaration, formula: Term, x: Sym) -> Support:
    """What the variable's uses allow, or else what its formula suggests."""
    symbol, scope = symbol_of(one.name), m.scope
    users = [v.dist for v in scope.variables.values() if symbol in v.dist.free]
    allowed = formulas.stated_support([fact for dist in users for fact in dist.domain], symbol)[0]
    is_location, is_spread = (_is_of_a_normal(m, symbol, place) for place in (0, 1))
    allowed = allowed or (POSITIVE if is_spread or one.name.endswith("^2") else None)
    likelihoods = [dist.family.density for dist in users if not dist.family.name]
    is_location |= any(_is_shift(dist.family, symbol) for dist in users if not dist.family.name)
    support = (
        (UNIT if formulas.has_complement(formula, x) else allowed)
        or formulas.customary_support(formula, x)
        or next(filter(None, (formulas.customary_support(p, symbol) for p in likelihoods)), None)
    )
    support = REAL if is_location and not allowed and x not in formula.free else support
    if support is None:
        raise ReadError(
            f"say which values {text(x)} takes, as in 0 < {text(x)} < 1", one.value.span
        )
    m.notes.append(f"{text(x)} is taken to lie in {text(support)}")
    return support


def _is_shift(family: Family, symbol: Sym) -> bool:
    """Whether the density has the symbol only as in x − θ."""
    x = family.variable
    return symbol not in swapped(family.density, {x - symbol: x, symbol - x: x}).free


def _is_of_a_normal(m: Meaning, symbol: Sym, place: int) -> bool:
    """Whether the argument at this place of some Normal distribution depends on the symbol."""
    normals = [v.dist for v in m.scope.variables.values() if v.dist.family.name in _NORMALS]
    return any(symbol in m.scope.reach(dist.args[place]) for dist in normals)


def check_same(old: Variable, new: Variable) -> None:
    if old.dist != new.dist:
        raise ModelError(
            f"{text(old.symbol)} is given two distributions, {text(old.dist)} and {text(new.dist)}"
        )
