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
        own = theorem.resolved.left
        if own == left or _matches(own, left, values, frozenset()):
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
    if len(own) != len(other):
        return False
    for place, (one, two) in enumerate(zip(own, other, strict=True)):
        inner = bound | {pattern.var} if place < 2 and isinstance(pattern, Binder) else bound
        if not _matches(one, two, values, inner):
            return False
    return pattern.map(lambda _: other.pop(0)) == term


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
