"""Naming a distribution: match a density with a family's, and read off the parameters.

This only proposes. The checker then proves that the two densities are equal.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations

from symbayes.derivation.presentation.rearranging import split
from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms, powers, signs
from symbayes.kernel.algebra.assumptions import per_scope
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.lemmas.dirichlet_integral import exponents
from symbayes.kernel.shapes.inversion import invert
from symbayes.model.families import FAMILIES
from symbayes.model.family import Dist, Family
from symbayes.model.substitution import entry, fresh, substitute
from symbayes.model.supports import Integers, Interval, Simplex, Support
from symbayes.model.terms import INF, ONE, Pow, Prod, Seq, Sym, Term


def recognise(
    scope: Scope, kernel: Term, x: Sym, support: Support, preferred: Iterable[Family] = ()
) -> Dist | None:
    """The named distribution on `support` whose density is proportional to `kernel`."""
    inner = scope.binding(x, support.contains(x))
    try:
        varying = _varying(inner, kernel, x)
    except CannotDerive:
        return None
    if varying is None:
        return None
    tried: set[Family] = set()
    for family in (*preferred, *FAMILIES):
        if not family.name or type(family.support) is not type(support) or family in tried:
            continue
        tried.add(family)
        try:
            for dist in _candidates(scope, family, varying, x, support):
                valid = all(scope.holds(statement) is not False for statement in dist.domain)
                if valid and x not in _ratio(inner, dist, varying, x).free:
                    return dist
        except CannotDerive:
            continue
    return None


def _ratio(scope: Scope, dist: Dist, kernel: Form, x: Sym) -> Form:
    own = scope.form(split(dist.density(x), x)[1])
    return powers.by_parity(scope, powers.divide(scope, own, kernel))


def _candidates(
    scope: Scope, family: Family, kernel: Form, x: Sym, support: Support
) -> Iterator[Dist]:
    if isinstance(support, Simplex):
        yield from _on_simplex(scope, family, kernel, x, support)
        return
    if family.size or not isinstance(support, Interval | Integers):
        return
    if not (pattern := _pattern(scope, family, x, support)):
        return
    inner, unknowns, values, own = pattern
    for equations in _pairings(own, features(inner, kernel, x), unknowns, x):
        solved = _solve(inner, equations, [u for u in unknowns if u not in values])
        if solved is not None:
            yield Dist(family, tuple(scope.simplify({**values, **solved}[u]) for u in unknowns))


@per_scope
def _pattern(
    scope: Scope, family: Family, x: Sym, support: Support
) -> tuple[Scope, list[Sym], dict[Sym, Term], dict[Part, Form]] | None:
    """The family with unknown parameters: its scope, they, those that are ends, and `features`."""
    unknowns = [Sym(f"#{parameter.name}") for parameter in family.parameters]
    pattern, values = Dist(family, tuple(unknowns)), {}
    for limit, end in zip(pattern.support.children(), support.children(), strict=True):
        if isinstance(limit, Sym) and INF not in end.walk():
            values[limit] = end
        elif limit != end and not scope.equal(limit, end):
            return None
    inner = scope.binding(x, support.contains(x))
    inner = inner.assuming(*[substitute(fact, values) for fact in pattern.domain])
    own = _varying(inner, substitute(pattern.density(x), values), x)
    return (inner, unknowns, values, features(inner, own, x)) if own else None


def _varying(scope: Scope, kernel: Term, x: Sym) -> Form | None:
    """The factors of a product that depend on x, with a positive sign."""
    part = scope.form(split(kernel, x)[1]).part
    varying = part and forms.separate(part, x)[1].form
    return -varying if varying and scope.sign(varying) == signs.NEGATIVE else varying


def features(scope: Scope, kernel: Form, x: Sym) -> dict[Part, Form]:
    """The log kernel as coefficients of the functions of x in it, such as log x and x²."""
    return {
        part: c
        for part, c in forms.collect(powers.log(scope, kernel), x).items()
        if x in part.form.free
    }


def _pairings(
    own: dict[Part, Form], target: dict[Part, Form], unknowns: list[Sym], x: Sym
) -> Iterator[list[tuple[Form, Form]]]:
    """Equations for the unknowns. A feature such as log Γ(x + r) may itself have one in it."""
    fixed = [part for part in own if part.form.free.isdisjoint(unknowns)]
    shaped = [part for part in own if part not in fixed]
    spare = [part for part in target if part not in fixed]
    if len(spare) != len(shaped):
        return
    equations = [(own[part], target.get(part, forms.ZERO)) for part in fixed]
    for order in permutations(spare):
        pairs = list(zip(shaped, order, strict=True))
        inside = [equal for one, other in pairs for equal in _arguments(one.form, other.form, x)]
        yield [*inside, *equations, *[(own[one], target[other]) for one, other in pairs]]


def _arguments(one: Form, other: Form, x: Sym) -> list[tuple[Form, Form]]:
    """Equate what is inside two features' logarithms and Γs; quadratics only up to a factor."""
    while len(one.atoms) == len(other.atoms) == 1:
        (left,), (right,) = one.atoms, other.atoms
        if left.kind != right.kind or left.kind not in ("log", "gamma"):
            break
        one, other = left.args[0], right.args[0]
    p, q = (forms.coefficients(side, x) or [] for side in (one, other))
    if len(p) == len(q) == 3 and p[2].part and q[2].part:
        return [(p[n] * p[2] ** -1, q[n] * q[2] ** -1) for n in (1, 0)]
    return [(one, other)]


def _solve(
    scope: Scope, equations: list[tuple[Form, Form]], unknowns: list[Sym]
) -> dict[Sym, Term] | None:
    """Solve, each time, an equation that has one unknown left."""
    values: dict[Sym, Term] = {}
    for _ in unknowns:
        for left, right in equations:
            if all(u in values or u not in left.free for u in unknowns):
                continue
            if not left.free.isdisjoint(values):
                left = scope.form(substitute(scope.write(left), values))
            remaining = [u for u in unknowns if u in left.free]
            if len(remaining) == 1:
                values[remaining[0]] = _root(scope, left, remaining[0], right)
                break
    return values if len(values) == len(unknowns) else None


def _root(scope: Scope, left: Form, unknown: Sym, right: Form) -> Term:
    rest = left - scope.form(unknown)
    if unknown not in rest.free:
        return scope.write(right - rest)
    return scope.simplify(invert(scope, scope.write(left), unknown, scope.write(right))[0])


def _on_simplex(
    scope: Scope, family: Family, kernel: Form, x: Sym, support: Simplex
) -> Iterator[Dist]:
    """Match the exponent of each entry with the family's, and solve for the parameter."""
    size, unknown = support.size, Sym("#entry")
    if len(family.parameters) != 1 or kernel.part is None:
        return
    pattern = split(family(Seq(unknown, fresh(size.free), size)).density(x), x)[1]
    match pattern:
        case Prod(Pow(base, own), k) if base == x[k] and own.free == {unknown}:
            pass
        case _:
            positive = scope.assuming(unknown > 0)
            part = positive.binding(x, support.contains(x)).form(pattern).part
            if part is None:
                return
            own = entry(exponents(positive, forms.separate(part, x)[1], x, size), ONE)
    target = exponents(scope, kernel.part, x, size)
    within = scope.inside(target) if isinstance(target, Seq) else scope

    def solved(exponent: Term) -> Term:
        return within.simplify(invert(within, own, unknown, exponent)[0])

    yield family(
        replace(target, body=solved(target.body)) if isinstance(target, Seq) else target.map(solved)
    )
