"""Stick breaking: put θ_K = t and θₖ = (1 − t) φₖ for k < K, so that dθ = (1 − t)ᴷ⁻² dφ dt.

The details are (t, φ). Conditions: K ≥ 2, and the integrand is a product over all the entries.
"""

from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Details, Lemma, on_first_part
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import ONE, ZERO, Idx, Integral, Prod, Seq, SimplexIntegral, Sym, Term


def _stick_breaking(scope: Scope, term: Term, details: Details) -> Term | None:
    if (
        not isinstance(term, SimplexIntegral)
        or term.skip
        or not isinstance(body := term.body, Prod)
    ):
        return None
    (t, phi), k, size = details[:2], body.var, term.size
    whole = body.low == ONE and scope.equal(body.high, size) and not body.skip
    own = all(p.index == k for p in body.find(Idx) if p.base == term.var)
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


LEMMA = Lemma("stick-breaking", "change of variables", rewrite=on_first_part(_stick_breaking))
