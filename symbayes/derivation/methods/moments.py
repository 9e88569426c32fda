"""Means and variances in a hierarchy, from the distribution of the draw that they are about."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import cast

from symbayes.derivation.closed_forms import closed_form
from symbayes.derivation.methods.conditionals import Draw, conditional
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.counting import Counts
from symbayes.derivation.presentation.rearranging import factors, size, times
from symbayes.derivation.presentation.tidying import tidy
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.kernel.algebra import Scope
from symbayes.kernel.rules import Reason
from symbayes.model.arrays import Others, entries_in
from symbayes.model.families import NORMAL
from symbayes.model.family import Density, Dist
from symbayes.model.model import Model
from symbayes.model.quantities import At, Law, Prob, Stat, at, mean, stat
from symbayes.model.substitution import fresh, length, replaced, substitute, vector, write_out
from symbayes.model.terms import (
    ONE,
    Add,
    Idx,
    Mul,
    Prod,
    Relation,
    Seq,
    Sum,
    Sym,
    Term,
    add,
    equals,
)
from symbayes.model.variables import Variable


def in_family(working: Working, dist: Dist, quantity: Term, subject: Term) -> Term:
    """A statistic of a subject that has this distribution, with the parameters kept as written."""
    names = [Sym(f"#{number}") for number in range(len(dist.args))]
    pairs = list(zip(names, dist.args, strict=True))
    general = [vector(x, length(arg)) if isinstance(arg, Seq) else x for x, arg in pairs]
    x = fresh(quantity.free | dist.free, "x", "t", "u")
    quantity, model = replaced(quantity, {subject: x}), Model((Variable(x, dist.family(*general)),))
    found = closed_form(quantity, model)
    value = tidy(Scope.of(model, [found.term]).assuming(*found.conditions), found.term)
    return _with_totals(working, substitute(value, dict(pairs)))


def _with_totals(working: Working, term: Term) -> Term:
    """The term with Σₖ (αₖ + nₖ) as α₀ + n, and without brackets round a sum within a sum."""
    term = term.map(lambda child: _with_totals(working, child))
    if isinstance(term, Sum) and isinstance(term.body, Add) and not term.skip:
        each = [term.over(part) for part in term.body.terms]
        short = [working.abbreviated(write_out(one, working.names)) for one in each]
        return add(*[min(pair, key=size) for pair in zip(short, each, strict=True)])
    if not isinstance(term, Add):
        return term
    flat = add(*term.terms)  # What cancels goes, as yⱼ does in a + yⱼ + b + nⱼ − yⱼ.
    simple = flat if flat.has(Sum) else working.scope(flat).simplify(flat)
    return simple if size(simple) < size(flat) else flat


def of_family(dist: Dist, name: str) -> Reason | None:
    """The reason for a step that gives this statistic of a family."""
    reason = {"mean": rules.MEAN_OF_FAMILY, "var": rules.VARIANCE_OF_FAMILY}.get(name)
    return reason and reason(dist)


def _law(
    working: Working, counts: Counts, draw: Draw, given: tuple[At, ...], *intro: str | Term
) -> Dist:
    found = conditional(working, counts, draw, given, *intro).right
    if not isinstance(found, Dist):
        raise CannotDerive(f"the distribution of {Law(draw.term, given)} is of no known family")
    return found


def statistic(working: Working, counts: Counts, draw: Draw, quantity: Stat) -> Relation:
    """A statistic of one draw, from its distribution."""
    given = quantity.given
    is_moment = quantity.name in ("mean", "var") and quantity.args == (draw.term,)
    if is_moment and (top := _hyperparameter(working, draw, given)):
        return _by_tower(working, counts, draw, top, [quantity])[0]
    dist = _law(working, counts, draw, given, "First find the distribution of ", draw.term, ":")
    value = in_family(working, dist, replace(quantity, given=()), draw.term)
    is_own = quantity.args[0] == draw.term or isinstance(quantity.args[0], Idx)
    calc = working.calc(quantity, "So")
    return equals(
        quantity, calc.step(value, of_family(dist, quantity.name) if is_own else None).done()
    )


def _hyperparameter(working: Working, draw: Draw, given: tuple[At, ...]) -> Draw | None:
    """The one parent of a Normal draw that is not given."""
    known = {place.variable for place in given}
    parents = map(Sym, working.model.parents(draw.variable.symbol.name))
    hidden = [Draw.of(working, parent) for parent in parents if parent not in known]
    return hidden[0] if len(hidden) == 1 and draw.dist.family.name == "N" else None


def through_hyperparameter(
    working: Working, counts: Counts, draw: Draw, given: tuple[At, ...]
) -> Relation | None:
    """A group's Normal posterior where the common mean is unknown, by its mean and variance."""
    top, x = _hyperparameter(working, draw, given), draw.term
    if not top or not draw.indices or draw.dist.family != NORMAL or draw.dist.args[0] != top.term:
        return None
    if any(isinstance(place.variable, Others) for place in given):
        return None
    if top.dist.family != NORMAL and top.term in top.dist.density(top.term).free:
        return None
    written, asked = len(working.blocks), [stat(name, x, given=given) for name in ("mean", "var")]
    with suppress(CannotDerive):
        dist = NORMAL(*[one.right for one in _by_tower(working, counts, draw, top, asked)])
        lead = "A Normal whose mean is linear in a Normal variable is Normal, so"
        calc = working.calc(Prob(at(x), given), lead, variables=(x,))
        if calc.propose(Density(dist, x), rules.SUM_OUT(top.term), relation="∝", key=True):
            calc.done()
            return Relation("~", Law(x, given), dist)
    del working.blocks[written:]
    return None


def _by_tower(
    working: Working, counts: Counts, draw: Draw, top: Draw, asked: list[Stat]
) -> list[Relation]:
    """Average over the hyperparameter, in which the draw's conditional mean is linear."""
    given, x, mu = asked[0].given, draw.term, cast(Sym, top.term)
    inner = _law(working, counts, draw, (*at(mu), *given), "First take ", mu, " as known:")
    outer = _law(working, counts, top, given, "Then find the distribution of ", mu, ":")
    centre, spread = (in_family(working, inner, stat(name, x), x) for name in ("mean", "var"))
    slope = working.scope(x).simplify(
        substitute(centre, {mu: ONE}) - substitute(centre, {mu: ONE * 0})
    )
    names = {"mean": working.name(f"{mu.name}hat", "m"), "var": working.name(f"V_{mu.name}", "V")}
    found: list[Relation] = []
    for quantity in asked:
        name, within = names[quantity.name], mean(x, mu, *given)
        working.define({name: in_family(working, outer, stat(quantity.name, mu), mu)})
        calc = working.calc(
            quantity, *(("Likewise,",) if found else ("Now average over ", mu, ":"))
        )
        if quantity.name == "mean":
            calc.propose(mean(within, *given), rules.TOTAL_MOMENT, key=True)
            value = substitute(centre, {mu: name})
        else:
            own = mean(stat("var", x, given=(mu, *given)), *given)
            calc.propose(own + stat("var", within, given=given), rules.TOTAL_VARIANCE, key=True)
            value = spread + slope**2 * name
        found.append(equals(quantity, calc.step(value, rules.SUBSTITUTE_MOMENTS).done()))
    return found


def of_product(working: Working, quantity: Stat) -> Relation | None:
    """The mean of a product over independent draws, such as a stick-breaking weight."""
    body = quantity.args[0]
    names = [x for x in body.free if x.name in working.model.random]
    if quantity.name != "mean" or quantity.given or len(names) != 1 or not body.has(Prod):
        return None
    variable = working.model.random[names[0].name]
    if len(variable.plates) != 1 or working.model.parents(names[0].name) or factors(body)[1]:
        return None
    means, values = [], []
    for factor in factors(body)[0]:
        each = factor.body if isinstance(factor, Prod) else factor
        draws = {e for e in entries_in(each) if e.root == variable.symbol}
        if len(draws) != 1 or each.has(Prod, Sum):
            return None
        own = draws.pop()
        value = in_family(working, variable.draw(own.index), mean(each), own)
        means.append(factor.over(mean(each)) if isinstance(factor, Prod) else mean(each))
        if isinstance(factor, Prod):
            count = working.scope().simplify(factor.high - factor.low + 1 - len(factor.skip))
            value = factor.over(value) if factor.var in value.free else value**count
        values.append(value)
    calc = working.calc(
        quantity, "The mean of a product of independent factors is the product of their means:"
    )
    if not calc.propose(times(*means), rules.INDEPENDENT_DRAWS, key=True):
        return None
    calc.step(
        Mul(tuple(values)) if len(values) > 1 else values[0], of_family(variable.dist, "mean")
    )
    return equals(quantity, calc.done())
