"""A constrained optimum, as a formula and in words."""

from symbayes.model.constrained import Constrained
from symbayes.model.terms import Term
from symbayes.printing.levels import Level
from symbayes.printing.phrases import Phrase, listed
from symbayes.printing.typesetter import Typesetter


def optimum(show: Typesetter, term: Constrained) -> str:
    problem, small = term.body, show.script
    limits = [small(problem.constraint), *([small(term.var > 0)] if problem.positive else [])]
    below = f"{small(term.var)}: {', '.join(limits)}"
    operator = show.scripts(show.word("argmin" if problem.least else "argmax"), below)
    return f"{operator} {show.at_least(Level.OPERATOR, problem.objective)}"


def posed(name: Term, term: Constrained) -> Phrase:
    """What follows "Let" where a name is given to the solution of a problem."""
    problem = term.body
    limits = listed([(limit,) for limit in (problem.constraint, *term.domain(term.var))])
    verb = " minimise " if problem.least else " maximise "
    return (name, verb, problem.objective, " subject to ", *limits)
