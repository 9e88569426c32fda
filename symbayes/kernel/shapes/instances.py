"""Using an earlier theorem: at other indices or values, and in the model of a later step."""

from collections.abc import Iterator

from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Ledger
from symbayes.kernel.theorem import Theorem
from symbayes.model.quantities import randoms
from symbayes.model.substitution import substitute
from symbayes.model.terms import Binder, Sym, Term


def instances(ledger: Ledger, scope: Scope, left: Term) -> Iterator[tuple[Theorem, Term]]:
    """Each known theorem that holds here with this left side, and its right side, latest first."""
    for theorem in reversed(ledger.known):
        values: dict[Sym, Term] = {}
        if _matches(theorem.resolved.left, left, values, frozenset()):
            values = {symbol: value for symbol, value in values.items() if value != symbol}
            if _applies(ledger, scope, theorem, left, values):
                yield theorem, substitute(theorem.resolved.right, values)


def _matches(pattern: Term, term: Term, values: dict[Sym, Term], bound: frozenset[Sym]) -> bool:
    """Whether some `values` for the pattern's free symbols make it the term."""
    if isinstance(pattern, Sym) and pattern not in bound:
        plain = term.free.isdisjoint(bound) and not randoms(term)
        return plain and values.setdefault(pattern, term) == term
    if type(pattern) is not type(term):
        return False
    own, other = pattern.children(), term.children()
    if len(own) != len(other) or pattern.map(lambda _, new=iter(other): next(new)) != term:  # type: ignore[misc]  # noqa: B008
        return False
    if isinstance(pattern, Binder):
        inner = bound | {pattern.var}
        scopes = [inner, inner, *[bound] * (len(own) - 2)]
        return all(map(_matches, own, other, [values] * len(own), scopes))
    return all(_matches(a, b, values, bound) for a, b in zip(own, other, strict=True))


def _applies(
    ledger: Ledger, scope: Scope, theorem: Theorem, left: Term, values: dict[Sym, Term]
) -> bool:
    """Whether the distributions are the theorem's, and all that it assumed holds of the values."""
    model = ledger.model
    if theorem.model.random != model.random:
        return False
    bound = scope.bound
    if values or bound:
        # A quantity depends on the parameters without naming them, so they cannot be changed.
        stated = [part.free for v in model.random.values() for part in (v.dist, v.count) if part]
        parameters = frozenset[Sym]().union(*stated) - {v.symbol for v in model.variables}
        parameters -= {v.index for v in model.variables}
        if not parameters.isdisjoint({*values, *bound}):
            return False
    changed = (bound & (left.free | theorem.resolved.right.free)).union(values)
    assumed = () if theorem.model is model and not changed else theorem.model.assumptions
    unsure = [x for x in assumed if not x.free.isdisjoint(changed) or x not in model.assumptions]
    return all(scope.holds(substitute(x, values)) for x in (*unsure, *theorem.conditions))
