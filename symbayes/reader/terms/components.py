"""The component of a mixture that a density is about, where only its parameters say so."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from symbayes.model.arrays import entries_in, split_entry
from symbayes.model.families import BERNOULLI
from symbayes.model.family import Dist
from symbayes.model.parts import swapped
from symbayes.model.quantities import At, Prob, at
from symbayes.model.terms import ONE, ZERO, Idx, Sym, Term
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.written import written


def in_component(m: Meaning, density: Prob, given: Sequence[s.Node]) -> Prob:
    """p(xᵢ | μₖ) as p(xᵢ | μₖ, zᵢ = k), where the label zᵢ picks the μ of xᵢ."""
    array, indices = split_entry(density.of[0].variable)
    own = m.scope.variables.get(array.name) if isinstance(array, Sym) else None
    if own is None or len(density.of) > 1 or len(own.plates) != len(indices):
        return density
    dist, listed = own.draw(*indices), []
    for node in (node for node in given if (shown := written(node)) and shown.parts):
        with suppress(ReadError):
            listed.append(m.whole(node))
    # Of the entries that a label picks from, only the one that it picks matters.
    picked: dict[Term, Term] = {
        x: x.root for x in dist.find(Idx) if any(map(m.scope.is_random, x.indices))
    }
    wider = [at(picked[x.variable])[0] if x.variable in picked else x for x in density.given]
    density = replace(density, given=tuple(wider))
    known = {split_entry(place.variable)[0] for place in density.given}
    picks = {*_by_index(m, dist, listed), *_by_coin(m, dist, listed)}
    if len(picks) != 1 or split_entry((place := picks.pop()).variable)[0] in known:
        return density
    m.notes.append("a density given one component's parameters is that component's")
    return Prob(density.of, (*density.given, place))


def _by_index(m: Meaning, dist: Dist, listed: list[Term]) -> Iterator[At]:
    for used in entries_in(dist):
        for shown in (one for part in listed for one in entries_in(part) if one.root == used.root):
            for label, value in zip(used.indices, shown.indices, strict=False):
                if m.scope.categories(split_entry(label)[0]):
                    yield At(label, value)


def _by_coin(m: Meaning, dist: Dist, listed: list[Term]) -> Iterator[At]:
    """The value of a Bernoulli label, if the distribution has a parameter at that value only."""
    coins = [v.symbol for v in m.scope.stated() if v.dist.family == BERNOULLI]
    picked = [part for part in dist.walk() if isinstance(part, Idx) and part.base in coins]
    for coin in {*picked} or dist.free.intersection(coins):
        for parameter in (x for part in listed for x in part.free & dist.free - {*coins}):
            for value, other in ((ZERO, ONE), (ONE, ZERO)):
                args = [swapped(arg, {coin: other}) for arg in dist.args]
                if all(algebra.equal(x, swapped(x, {parameter: Sym("#other")})) for x in args):
                    yield At(coin, value)
