"""The lemmas that a step must guide. Each rewrites the first integral of its kind in a term."""

from collections.abc import Callable
from dataclasses import replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms, signs
from symbayes.kernel.algebra.derivative import derivative
from symbayes.kernel.lemmas import names as lemmas
from symbayes.kernel.lemmas.limits import limit
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import (
    INF,
    ONE,
    ZERO,
    Binder,
    Bracket,
    Idx,
    Integral,
    Prod,
    Seq,
    SimplexIntegral,
    Sym,
    Term,
)

Rule = Callable[[Scope, Term, tuple[Term, ...]], Term | None]


def rewrite(scope: Scope, term: Term, lemma: str, hint: tuple[Term, ...]) -> Term:
    found = _first(scope, term, _RULES[lemma], hint)
    if found is None:
        raise CannotDerive(f"{lemma} does not apply")
    return found


def _first(scope: Scope, term: Term, rule: Rule, hint: tuple[Term, ...]) -> Term | None:
    found = rule(scope, term, hint)
    if found is not None:
        return found
    if isinstance(term, Binder):
        body = _first(scope.inside(term), term.body, rule, hint)
        return body and replace(term, body=body)
    for child in term.children():
        if (found := _first(scope, child, rule, hint)) is not None:
            return term.map(lambda other, old=child, new=found: new if other is old else other)  # type: ignore[misc]
    return None


def _smooth(scope: Scope, function: Term, var: Sym) -> bool:
    """Whether a function is built from powers and exponentials of what keeps a strict sign."""
    form = scope.form(function)
    below = [forms.of_poly(poly) for part in form for poly, n in part.factors if n < 0]
    for atom in form.atoms:
        if var in atom.free and atom.kind not in ("symbol", "base"):
            return False
        if var in atom.free and atom.kind == "base":
            below.append(atom.args[0])
    exponents = [power for part in form for _, power in part.kernel if var in power.free]
    return all(not scope.sign(base) & signs.ZERO for base in below) and all(
        _smooth(scope, scope.write(power), var) for power in exponents
    )


def _by_parts(scope: Scope, term: Term, hint: tuple[Term, ...]) -> Term | None:
    """∫ u v′ = [u v] − ∫ u′ v, for the hint (u, v)."""
    if not isinstance(term, Integral) or not scope.ordered(term.low, term.high):
        return None
    (u, v), x, inner = hint, term.var, scope.inside(term)
    if not inner.equal(term.body, u * derivative(v, x)) or not all(
        _smooth(inner, g, x) for g in hint
    ):
        return None
    return Bracket(u * v, x, term.low, term.high) - replace(term, body=derivative(u, x) * v)


def _substitution(scope: Scope, term: Term, hint: tuple[Term, ...]) -> Term | None:
    """Put x = g(u), strictly monotone on (low, high). The hint is (x, g, u, low, high)."""
    x, g, u, low, high = hint
    if not isinstance(term, Integral) or term.var != x or not isinstance(u, Sym) or u in term.free:
        return None
    inner, slope = scope.inside(Integral(g, u, low, high)), derivative(g, u)
    direction = inner.sign(inner.form(slope))
    ends = [limit(scope, g, u, low, 1), limit(scope, g, u, high, -1)]
    if direction == signs.NEGATIVE:
        ends, slope = ends[::-1], -slope
    fits = all(
        end == given or (INF not in end.walk() and scope.equal(end, given))
        for end, given in zip(ends, (term.low, term.high), strict=True)
    )
    if direction not in (signs.POSITIVE, signs.NEGATIVE) or not fits or not _smooth(inner, g, u):
        return None
    return Integral(substitute(term.body, {term.var: g}) * slope, u, low, high)


def _exchange(scope: Scope, term: Term, _hint: tuple[Term, ...]) -> Term | None:
    """Tonelli's theorem: a positive function on a rectangle is integrated in either order."""
    if not isinstance(term, Integral) or not isinstance(inner := term.body, Integral):
        return None
    limits = inner.low.free | inner.high.free | term.low.free | term.high.free
    if limits & {term.var, inner.var} or not scope.inside(term).inside(inner).holds(
        inner.body >= 0
    ):
        return None
    return replace(inner, body=replace(term, body=inner.body))


def _stick_breaking(scope: Scope, term: Term, hint: tuple[Term, ...]) -> Term | None:
    """Put θ_K = t and θₖ = (1 − t) φₖ for k < K, so that dθ = (1 − t)ᴷ⁻² dφ dt. The hint is (t, φ).

    The body must be a product over all the entries.
    """
    if (
        not isinstance(term, SimplexIntegral)
        or term.skip
        or not isinstance(body := term.body, Prod)
    ):
        return None
    (t, phi), k, size = hint, body.var, term.size
    whole = body.low == ONE and scope.equal(body.high, size) and not body.skip
    own = all(p.index == k for p in body.walk() if isinstance(p, Idx) and p.base == term.var)
    if not whole or not own or not isinstance(t, Sym) or not isinstance(phi, Sym):
        return None
    if {t, phi} & (term.free | {k}) or not scope.holds(size >= 2):
        return None

    def at(value: Term) -> Term:
        return substitute(body.body, {term.var: Seq(value, fresh(value.free), size)})

    rest = scope.simplify(size - 1)
    last = substitute(at(t), {k: size}) * (1 - t) ** (size - 2)
    if rest == ONE:
        return Integral(last * substitute(at(1 - t), {k: ONE}), t, ZERO, ONE)
    return Integral(
        last * SimplexIntegral(Prod(at((1 - t) * phi[k]), k, ONE, rest), phi, rest), t, ZERO, ONE
    )


_RULES: dict[str, Rule] = {
    lemmas.BY_PARTS: _by_parts,
    lemmas.SUBSTITUTION: _substitution,
    lemmas.EXCHANGE: _exchange,
    lemmas.STICK_BREAKING: _stick_breaking,
}
