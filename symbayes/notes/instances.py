"""Whether one chain finds a special case of what another has found."""

from __future__ import annotations

from symbayes.kernel.algebra import holds
from symbayes.kernel.argument import Chain
from symbayes.model.quantities import Random
from symbayes.model.substitution import entry, substitute
from symbayes.model.terms import Binder, Idx, Seq, Sym, Term, Vec
from symbayes.model.variables import Variable

Values = dict[Sym, Term]


def instance(general: Chain, special: Chain) -> Values | None:
    """What stands in place of each symbol of the general chain, or None if it does not apply.

    The quantities must match, with all the distributions that they depend on, and the conditions
    of the general chain must follow from the model of the special one.
    """
    if general.model.observed != special.model.observed:
        return None
    values: Values = {}
    if not _match(general.model.expand(general.start), special.model.expand(special.start), values):
        return None
    ours, theirs = _variables(general), _variables(special)
    if len(ours) != len(theirs) or not all(map(_same_law, ours, theirs, [values] * len(ours))):
        return None
    drawn = {variable.symbol: other.symbol for variable, other in zip(ours, theirs, strict=True)}
    if any(not v.free.isdisjoint(drawn.values()) for s, v in values.items() if s not in drawn):
        return None
    for condition in map(general.model.expand, general.model.conditions):
        if not condition.free.isdisjoint(values):
            needed = substitute(condition, values)
            if needed not in special.model.conditions and not holds(needed, special.model):
                return None
    return {symbol: value for symbol, value in values.items() if value != symbol}


def exchanged(symbol: Sym, value: Term) -> tuple[Term, Term]:
    """The new and the old as they are printed: a vector by its typical entry."""
    if isinstance(value, Seq):
        return entry(value, value.var), symbol[value.var]
    return value, symbol


def _variables(chain: Chain) -> list[Variable]:
    resolved = chain.model.resolve(chain.start)
    return chain.model.ancestry(part.name for part in resolved.walk() if isinstance(part, Random))


def _same_law(ours: Variable, theirs: Variable, values: Values) -> bool:
    if (ours.count is None) != (theirs.count is None) or ours.index != theirs.index:
        return False
    pairs = [(ours.symbol, theirs.symbol), (ours.dist, theirs.dist)]
    pairs += [(ours.count, theirs.count)] if ours.count and theirs.count else []
    if ours.index:
        values.setdefault(ours.index, ours.index)
    if not all(_match(pattern, target, values) for pattern, target in pairs):
        return False
    # What is one value for all the draws cannot stand for one that differs among them.
    return not any(ours.index in v.free for s, v in values.items() if s != ours.index)


def _match(pattern: Term, target: Term, values: Values) -> bool:
    match pattern:
        case Sym():
            return values.setdefault(pattern, target) == target
        case Seq(Idx(Sym() as base, index), var, size) if index == var and isinstance(target, Seq):
            plain = isinstance(target.body, Idx) and target.body.index == target.var
            whole = target.body.children()[0] if plain else target
            return _match(base, whole, values) and _match(size, target.size, values)
        case Binder():
            own = sorted(pattern.free, key=lambda symbol: symbol.name)
            return pattern == target and all(_match(symbol, symbol, values) for symbol in own)
    if type(pattern) is not type(target) or _outline(pattern) != _outline(target):
        return False
    pairs = zip(pattern.children(), target.children(), strict=True)
    return all(_match(ours, theirs, values) for ours, theirs in pairs)


def _outline(term: Term) -> Term:
    """The node without its children."""
    return term.map(lambda _: Vec(()))
