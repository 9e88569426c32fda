"""Equalities that hold an unspecified constant: f(x) = C x², or log f(x) = 2 log x + const."""

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.parts import is_call
from symbayes.model.quantities import Prob, Stat
from symbayes.model.terms import Sym, Term
from symbayes.printing import text
from symbayes.printing.names import parse
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace

CONSTANT = Sym("const")
_LETTERS = tuple(map(Sym, ("C", "c", "K", "Z", "A", "k", "kappa")))


def up_to_constant(m: Meaning, left: Term, right: Term) -> tuple[Term, Term] | None:
    """Two sides that the equality calls proportional, if one of its sides has a free constant."""
    lettered = _lettered(m.scope, left, right)
    if not lettered and (likely := _likely(m.scope, left, right)):
        note = f"{text(likely)} read as a constant of proportionality"
        if (pair := _without(likely, left, right)) and m.choose("constant", likely, note):
            return pair
    return next(filter(None, (_without(one, left, right) for one in (CONSTANT, *lettered))), None)


def _without(constant: Sym, left: Term, right: Term) -> tuple[Term, Term] | None:
    if constant not in left.free | right.free:
        return None
    for strip, undo in ((_without_factor, None), (_without_summand, _exponential)):
        sides = strip(left, constant), strip(right, constant)
        if constant not in sides[0].free | sides[1].free:
            return (undo(sides[0]), undo(sides[1])) if undo else sides
    return None


def _likely(scope: Namespace, left: Term, right: Term) -> Sym | None:
    """The only unknown letter in a formula for a density, if constants often have it."""
    new = [one for one in right.free - left.free if not scope.knows(one.name)]
    if len(new) != 1 or not isinstance(left.args[0] if is_call(left, "log") else left, Prob):
        return None
    letters = {one.name for one in _LETTERS} | {"N", "eta", *["alpha"] * right.has(Prob)}
    is_single = sum(part == new[0] for part in right.walk()) == 1
    return new[0] if is_single and parse(new[0].name).letter in letters else None


def _lettered(scope: Namespace, left: Term, right: Term) -> list[Sym]:
    """The C of "f(x) = C …", "…/Z" or "log f(x) = … + C", if it is the only unknown letter.

    Beside a mean or an entropy, it has to be C. Any laxer rule would take a mistyped symbol for
    a constant, and prove a wrong formula.
    """
    density = left.args[0] if is_call(left, "log") else left
    new = [one for one in right.free - left.free if not scope.knows(one.name)]
    letters = _LETTERS if isinstance(density, Prob) else _LETTERS[:1] * left.has(Stat)
    if right.has(Prob) or len(new) != 1 or new[0] not in letters:
        return []
    if density is not left or (isinstance(right, t.Add) and not isinstance(left, Prob)):
        places = [right.terms[0], right.terms[-1]] if isinstance(right, t.Add) else []
    else:
        first = right.factors[0] if isinstance(right, t.Mul) else right
        places = [first.bottom if isinstance(first, t.Div) else first]
    is_single = sum(part == new[0] for part in right.walk()) == 1
    return new if is_single and new[0] in places else []


def without_constant(side: Term) -> Term:
    return _without_summand(_without_factor(side, CONSTANT), CONSTANT)


def _without_factor(side: Term, constant: Sym) -> Term:
    if isinstance(side, t.Mul):
        parts = [_without_factor(part, constant) for part in side.factors]
        return t.mul(*(part for part in parts if part not in (t.ONE, t.ONE / 1)))
    if isinstance(side, t.Div):
        return side.map(lambda part: _without_factor(part, constant))
    return t.ONE if side in (constant, t.Pow(constant, -t.ONE)) else side


def _without_summand(side: Term, constant: Sym) -> Term:
    if isinstance(side, t.Neg):
        return side.map(lambda part: _without_summand(part, constant))
    if is_call(side, "log") and constant in side.free:
        return f.log(_without_factor(side.args[0], constant))
    if not isinstance(side, t.Add):
        return side
    dropped = (constant, -constant, f.log(constant), -f.log(constant))
    return t.add(*(_without_summand(part, constant) for part in side.terms if part not in dropped))


def _exponential(side: Term) -> Term:
    return side.args[0] if is_call(side, "log") else f.exp(side)
