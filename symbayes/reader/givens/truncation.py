"""Bounds on a random variable, which restrict its value but may be meant to truncate it."""

from symbayes.model.supports import Interval
from symbayes.model.terms import Term
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.givens.sorting import Group
from symbayes.reader.shapes import subject_of
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.written import lone


def refuse_truncation(m: Meaning, bounds: s.Statement, group: Group, stated: list[Term]) -> None:
    """ "X ~ N(0, 1), X > 0" means a truncated Normal, and would only restrict the value of X."""
    before = [one for one in group.statements if one.span.end <= bounds.span.start][-1:]
    name = next(
        (lone(node) for one in before if one.signs == ("~",) for node in subject_of(one)), ""
    )
    variable = m.scope.variables.get(name)
    if variable is None or not isinstance(variable.dist.support, Interval):
        return
    own = [fact for fact in stated if variable.symbol in fact.free]
    if not all(algebra.follows(fact, *variable.assumptions()) for fact in own):
        reason = "a truncated distribution is read only as a density with its range"
        raise ReadError(f"{reason}; a bound on the value is a given of its own", bounds.span)
