"""A posterior in the prior's own form, with names such as κₙ for its updated hyperparameters."""

from contextlib import suppress
from dataclasses import replace

from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.rearranging import size
from symbayes.errors import CannotDerive
from symbayes.kernel.shapes.inversion import invert
from symbayes.model.family import Dist
from symbayes.model.substitution import replaced
from symbayes.model.terms import TWO, Pow, Sym, Term
from symbayes.printing.names import parse

_UNKNOWN = Sym("#updated")
# An update this short, such as y + 1, needs no name.
_SHORT = 2


def with_updated_names(working: Working, dist: Dist, prior: Dist) -> Dist:
    """N(μₙ, σ²/κₙ) for the prior N(μ₀, σ²/κ₀). A parameter that fits no such form stays."""
    if dist.family != prior.family:
        return dist
    args, updated = list(dist.args), dict[Term, Term]()
    places = sorted(range(len(args)), key=lambda n: len(_hyperparameters(working, prior.args[n])))
    for place in places if dist.family.name != "N" else reversed(range(len(args))):
        pattern = replaced(prior.args[place], updated)
        own = [x for x in _hyperparameters(working, pattern) if x not in updated.values()]
        if len(own) == 1 and (name := _updated(working, pattern, own[0], args[place])):
            updated[own[0]] = name
            args[place] = replaced(pattern, {own[0]: name})
    return replace(dist, args=tuple(args))


def _hyperparameters(working: Working, term: Term) -> list[Term]:
    """The symbols that are not random, each with the square that it stands under."""
    if isinstance(term, Sym) or (isinstance(term, Pow) and term.exponent == TWO):
        base = term.base if isinstance(term, Pow) else term
        if isinstance(base, Sym):
            return [term] * (base.name not in working.model.random)
    return list(
        dict.fromkeys(x for child in term.children() for x in _hyperparameters(working, child))
    )


def _updated(working: Working, pattern: Term, old: Term, value: Term) -> Term | None:
    """A name for the value of `old` at which the pattern is the value."""
    scope, model = working.scope(), working.model
    with suppress(CannotDerive):
        solved = invert(scope, replaced(pattern, {old: _UNKNOWN}), _UNKNOWN, value)[0]
        new = working.abbreviated(solved)
        if isinstance(new, Sym):
            return new
        parents = {name for v in model.variables for name in model.parents(v.symbol.name)}
        if size(new) > _SHORT and not any(symbol.name in parents for symbol in new.free):
            return _named(working, old, new)
    return None


def _named(working: Working, old: Term, new: Term) -> Sym:
    (symbol,) = old.free
    counts = [v.count.name for v in working.model.variables if isinstance(v.count, Sym)]
    stem = replace(parse(symbol.name), subscripts=(), squared=False)
    squared = isinstance(old, Pow) or parse(symbol.name).squared
    ends = [end for end in (*counts[:1], "1", "2") if end != stem.letter]
    name = working.name(*[replace(stem, subscripts=(end,), squared=squared).plain for end in ends])
    working.define({name: new}, [name > 0] * bool(working.scope().holds(old > 0)))
    return name
