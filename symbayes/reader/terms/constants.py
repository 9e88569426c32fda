"""Equalities that hold an unspecified constant: f(x) = C x², or log f(x) = 2 log x + const."""

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.quantities import Prob
from symbayes.model.terms import Sym, Term
from symbayes.reader.terms.scope import Scope

CONSTANT = Sym("const")
_LETTERS = tuple(map(Sym, ("C", "c", "K", "Z", "A", "k", "kappa")))


def up_to_constant(scope: Scope, left: Term, right: Term) -> tuple[Term, Term] | None:
    """Two sides that the equality calls proportional, if one of its sides has a free constant."""
    letters = _LETTERS if left.has(Prob) and not right.has(Prob) else ()
    unused = [one for one in letters if one not in left.free and not scope.knows(one.name)]
    for constant in (CONSTANT, *unused):
        if constant not in left.free | right.free:
            continue
        for strip, undo in ((_without_factor, None), (_without_summand, _exponential)):
            sides = strip(left, constant), strip(right, constant)
            if constant not in sides[0].free | sides[1].free:
                return (undo(sides[0]), undo(sides[1])) if undo else sides
    return None


def without_constant(side: Term) -> Term:
    return _without_summand(_without_factor(side, CONSTANT), CONSTANT)


def _without_factor(side: Term, constant: Sym) -> Term:
    if isinstance(side, t.Mul):
        parts = [_without_factor(part, constant) for part in side.factors]
        return t.mul(*(part for part in parts if part not in (t.ONE, t.ONE / 1)))
    if isinstance(side, t.Div):
        return side.map(lambda part: _without_factor(part, constant))
    return t.ONE if side == constant else side


def _without_summand(side: Term, constant: Sym) -> Term:
    if not isinstance(side, t.Add):
        return side
    dropped = (constant, -constant, f.log(constant), -f.log(constant))
    return t.add(*(part for part in side.terms if part not in dropped))


def _exponential(side: Term) -> Term:
    return side.args[0] if isinstance(side, t.Call) and side.name == "log" else f.exp(side)
