"""Bounds on a random variable, which restrict its value but may be meant to truncate it."""

from dataclasses import replace

from symbayes.model import families
from symbayes.model.family import Dist
from symbayes.model.substitution import substitute
from symbayes.model.supports import Integers, Interval
from symbayes.model.terms import Sym, Term
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.givens.sorting import Group
from symbayes.reader.shapes import index_range, subject_of
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.written import label, lone, other_case


def refuse_truncation(m: Meaning, bounds: s.Statement, group: Group, stated: list[Term]) -> None:
    """ "X ~ N(0, 1), X > 0" means a truncated Normal, and would only restrict the value of X."""
    before = [one for one in group.statements if one.span.end <= bounds.span.start][-1:]
    name = next(
        (lone(node) for one in before if one.signs == ("~",) for node in subject_of(one)), ""
    )
    variable = m.scope.variables.get(name)
    if variable is None or not isinstance(variable.dist.support, Interval | Integers):
        return
    value = Sym(other_case(name))
    twin = {} if value in variable.dist.free else {value: variable.symbol}
    own = [x for x in (substitute(fact, twin) for fact in stated) if variable.symbol in x.free]
    if not own or label(bounds.sides[-1]) == "N":  # Authors differ on whether ℕ has 0.
        return
    family, known = variable.dist.family, (*m.scope.conditions, *variable.dist.domain)
    for other in (family, *families.named(family.name, m.scope.families)):
        restated = replace(variable, dist=Dist(other, variable.dist.args))
        support = restated.dist.support.contains(variable.symbol)
        is_whole = not index_range(bounds) or all(algebra.follows(x, *own, *known) for x in support)
        if is_whole and all(algebra.follows(fact, *restated.assumptions()) for fact in own):
            if other != family:
                m.scope.conventions[family.name] = other
                m.scope.add(restated)
            return
    reason = "a truncated distribution is read only as a density with its range"
    raise ReadError(f"{reason}; a bound on the value is a given of its own", bounds.span)
