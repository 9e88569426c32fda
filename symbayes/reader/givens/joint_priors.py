"""Givens about several variables at once: p(μ, σ²) ∝ 1/σ², or (μ, τ) ~ NormalGamma(m, κ, a, b)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from symbayes.model import terms as t
from symbayes.model.family import Density, by_formula
from symbayes.model.parts import signed_factors
from symbayes.model.supports import POSITIVE, REAL, Support
from symbayes.model.terms import ONE, Sym, Term
from symbayes.model.variables import Variable
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.reader.givens import formulas, variables
from symbayes.reader.givens.declarations import Declaration, is_of_scalars, subject, symbol_of
from symbayes.reader.givens.facts import conditions_of, is_condition
from symbayes.reader.givens.sorting import Group
from symbayes.reader.shapes import call_of, density_head, split_bar
from symbayes.reader.spans import ReadError, errors_in
from symbayes.reader.terms import joint_families
from symbayes.reader.terms.distributions import named
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import JointFamily, Namespace
from symbayes.reader.written import label, lone, written


@dataclass(frozen=True)
class JointPrior:
    """A statement, with one declaration for each of its variables."""

    statement: s.Statement
    group: Group
    declared: tuple[Declaration, ...]


def define_families(m: Meaning, group: Group) -> bool:
    """Take in NormalGamma(x, t; m, k, a, b) ∝ …, t > 0, and say whether the group was that."""
    first, *ranges = group.statements or (None,)
    if first is None or first.signs not in (("∝",), ("=",)) or density_head(first.sides[0]):
        return False
    name, body = joint_families.applied_name(first.sides[0]) or ("", first)
    head, (of, given) = written(s.factors(first.sides[0])[0]), split_bar(body)
    names = [lone(one) for one in (*of, *given)]
    if len(name) < 2 or len(of) < 2 or not given or not all(names) or not head:
        return False
    is_known = named(m.scope, head) and not head.parts and len(s.factors(first.sides[0])) == 2
    if is_known or not all(map(is_condition, ranges)):
        return False
    local = replace(m.scope, declared={*m.scope.declared, *names}, vectors={}, squares=set())
    with m.setting(scope=local, bound=tuple(names)):
        density = m.term(first.sides[1])
        facts = [fact for one in ranges for fact in conditions_of(m, one)]
    point, parameters = tuple(map(Sym, names[: len(of)])), tuple(map(Sym, names[len(of) :]))
    supports = tuple([formulas.stated_support(facts, x)[0] or REAL for x in point])
    family = JointFamily(point, parameters, density, supports, first.signs == ("=",))
    m.scope.joint_families[name] = family
    return True


def set_apart(scope: Namespace, groups: Sequence[Group]) -> tuple[list[Group], list[JointPrior]]:
    """The givens without their joint priors, and those, whose variables are now known as random."""
    others, found = [], []
    for group in groups:
        kept = []
        for statement in group.statements:
            if items := _variables_of(scope, statement):
                declared = [_declaration(scope, item, statement, group) for item in items]
                found.append(JointPrior(statement, group, tuple(declared)))
            else:
                kept.append(statement)
        others.append(replace(group, statements=tuple(kept)))
    return others, found


def _variables_of(scope: Namespace, statement: s.Statement) -> Sequence[s.Node]:
    left, right = statement.sides[0], statement.sides[-1]
    if not statement.signs or not set(statement.signs) <= {"=", "∝", "~"}:
        return ()
    halves = density_head(left)
    if statement.signs == ("∝",) and (call := call_of(left)) and lone(call[0]) == "g":
        halves = split_bar(call[1])
    of, given = halves or split_bar(s.bare(left))
    of = list(s.listed(s.inside(of[0]))) if len(of) == 1 else of
    if given or len(of) < 2:
        return ()
    if joint_families.is_joint_family(scope, right):
        return of
    is_formula = statement.signs != ("~",) and halves is not None
    is_name = "∝" not in statement.signs and bool(getattr(written(s.factors(left)[0]), "parts", ()))
    return of if is_formula and not is_name and is_of_scalars(scope, of, right) else ()


def _declaration(
    scope: Namespace, item: s.Node, statement: s.Statement, group: Group
) -> Declaration:
    first, *rest = s.factors(item)
    is_log = len(rest) == 1 and label(first) in ("log", "ln")
    with errors_in(group.text):
        name = subject(scope, rest[0] if is_log else item)[0]
    scope.random.add(name)
    return Declaration(name, name, (), statement, group.statements, group.text, "", "log" * is_log)


def declare(m: Meaning, prior: JointPrior) -> None:
    """Add the variables, once those that depend on them can tell which values they take."""
    scope, value = m.scope, prior.statement.sides[-1]
    point = tuple([symbol_of(one.name) for one in prior.declared])
    if twice := [x for x in point if x.name in scope.variables or point.count(x) > 1]:
        raise ReadError(f"{text(twice[0])} is given two distributions", prior.statement.span)
    if not joint_families.is_joint_family(scope, value):
        density, supports = _by_formula(m, prior, point)
    elif point[-1].name == "mu":
        raise ReadError("this family lists the mean first", prior.statement.sides[0].span)
    elif dists := joint_families.halves(m, value, point):
        for symbol, dist in zip(point[::-1], dists[::-1], strict=True):
            scope.add(Variable(symbol, dist))
        return
    else:
        density, own = joint_families.formula(m, value, point)
        supports = list(own.supports if own else ())
        scope.assume(*_positive_parameters(density, point))
    if any(not support.free.isdisjoint(point) for support in supports):
        reason = "in a joint density, the range of one variable cannot depend on another"
        raise ReadError(reason, prior.statement.span)
    # Each factor goes to the last variable that it mentions, and means come after their spreads.
    factors = _factors(density)
    for x, support in sorted(zip(point, supports, strict=True), key=lambda p: p[1] == REAL)[::-1]:
        mine = [factor for factor in factors if x in factor.free]
        factors = [factor for factor in factors if x not in factor.free]
        dist = by_formula(x, t.mul(*mine), support, normalised=False)
        scope.add(Variable(x, dist, jointly=point))


def _by_formula(
    m: Meaning, prior: JointPrior, point: tuple[Sym, ...]
) -> tuple[Term, list[Support]]:
    with m.setting(point=None, vectors="total"):
        density = m.term(prior.statement.sides[-1])
    supports = []
    for x, one in zip(point, prior.declared, strict=True):
        density, facts = formulas.without_indicators(density, x)
        density, mixed = variables.unmixed(m, one, density, x)
        stated = variables.stated_support(m, one, facts, x)[0]
        if one.transform:
            density, stated = density / x, stated or POSITIVE
        own = t.mul(*[factor for factor in _factors(density) if x in factor.free])
        supports.append(stated or mixed or variables.inferred_support(m, one, own, x))
    if density.has(Density):
        raise ReadError("this joint density cannot be read", prior.statement.span)
    if head := written(s.factors(prior.statement.sides[0])[0]):
        m.scope.density_labels.update(map(label, head.parts))
    return density, supports


def _factors(product: Term) -> list[Term]:
    return [x if side > 0 else 1 / x for x, side in signed_factors(product) if x != ONE]


def _positive_parameters(density: Term, point: tuple[Sym, ...]) -> list[Term]:
    """As in any family of the author's own, a parameter that is no location is positive."""
    parts = set(density.walk())
    others = [p for p in density.free_in_order() if p not in point]
    return [p > 0 for p in others if not any(x - p in parts for x in point)]
