"""Sums and integrals over one draw of a plate, or over all its draws."""

from dataclasses import replace

from symbayes.model import terms as t
from symbayes.model.arrays import split_entry
from symbayes.model.parts import unique
from symbayes.model.quantities import At, Prob, Stat, at
from symbayes.model.supports import Support
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.written import written


def draws_named(m: Meaning, node: s.Node) -> Term | None:
    """The θⱼ or θ that the node is, if θ is a variable on plates."""
    shown = written(node)
    names = {shown.stem, shown.stem.swapcase()} & m.scope.variables.keys() if shown else ()
    is_plated = any(m.scope.variables[name].plates for name in names)
    return m.whole(node) if is_plated else None


def support_of_draw(m: Meaning, chosen: Term) -> Support | None:
    array, indices = split_entry(chosen)
    own = m.scope.variables.get(array.name) if isinstance(array, Sym) else None
    return own.draw(*indices).support if own and len(own.plates) == len(indices) > 0 else None


def renamed(body: Term, chosen: Term, var: Term, node: s.Node) -> Term:
    """The body with `var` for the value of a variable, or of an entry whose array is not in it."""

    def within(part: Term) -> Term:
        if isinstance(part, t.SimplexIntegral) and isinstance(joint := part.body, Prob):
            held = [part.var[index] for index in part.skip]
            if joint.of == at(part.var) and held == [chosen]:
                return Prob((At(chosen, var),), joint.given)
        if isinstance(part, At):
            return replace(part, value=within(part.value))
        if isinstance(chosen, t.Idx) and part == split_entry(chosen)[0]:
            raise ReadError("a sum or integral over one entry cannot hold the others", node.span)
        return var if part == chosen else part if isinstance(part, Stat) else part.map(within)

    return within(body)


def over_all_draws(m: Meaning, array: Term, body: Term, node: s.Node) -> Prob:
    """∫ p(y, θ) dθ or ∫ p(y | θ) p(θ) dθ, which are p(y) by the sum and product rules."""
    (place,), factors = at(array), body.factors if isinstance(body, t.Mul) else (body,)
    densities = sorted((x for x in factors if isinstance(x, Prob)), key=lambda x: place in x.of)
    joint = densities[-1] if densities and len(densities) == len(factors) < 3 else None
    if joint and len(densities) == 2:
        joint = _product(m, densities[0], joint)
    if joint is None or place not in joint.of or len(joint.of) == 1:
        reason = "over all the draws, only a joint density or a product of two can be totalled"
        raise ReadError(reason, node.span)
    return Prob(tuple([x for x in joint.of if x != place]), joint.given)


def _product(m: Meaning, child: Prob, parent: Prob) -> Prob | None:
    """p(y | θ, A) p(θ | B) as p(y, θ | A, B), where what either leaves out says nothing more."""
    given = unique((*parent.given, *(x for x in child.given if x not in parent.of)))
    if not set(parent.of) <= set(child.given) or not set(child.of).isdisjoint(given):
        return None
    model = m.scope.model()

    def is_complete(density: Prob, known: tuple[At, ...]) -> bool:
        own, seen, extra = (
            {x.name for p in places if (x := p.variable) == p.value and isinstance(x, Sym)}
            for places in (density.of, density.given, known)
        )
        if set(known) <= set(density.given):
            return True
        if len(own) < len(density.of) or len(extra) < len(known):
            return False
        if not model.random.keys() >= own | extra | seen:
            return False
        has_parents = all(seen.issuperset(model.parents(name)) for name in own)
        return has_parents and own.isdisjoint(v.symbol.name for v in model.ancestry(extra | seen))

    if is_complete(child, given) and is_complete(parent, given):
        return Prob((*child.of, *parent.of), given)
    return None
