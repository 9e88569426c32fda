"""Inverses of one-to-one functions, found by undoing one operation at a time."""

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms, signs
from symbayes.model import functions as f
from symbayes.model.terms import ZERO, Add, Call, Div, Mul, Neg, Pow, Relation, Sym, Term, add, mul
from symbayes.printing import text


def invert(scope: Scope, function: Term, x: Sym, value: Term) -> tuple[Term, tuple[Term, ...]]:
    """The only x at which `function` can take `value`, and the conditions for it to do so.

    `scope` has the range of x, which decides whether a power is one-to-one.
    """
    needs: list[Term] = []
    simplified = False
    while function != x:
        varying = [child for child in function.children() if x in child.free]
        if len(varying) == 1:
            value = _undo(scope, function, varying[0], value, needs)
            function = varying[0]
        elif (solved := _moebius(scope, function, x, value, needs)) is not None:
            return solved, tuple(needs)
        elif simplified or not varying:
            raise CannotDerive(f"{text(function)} cannot be solved for {text(x)}")
        else:
            function, simplified = _gathered(scope, function), True
    return value, tuple(needs)


def _gathered(scope: Scope, function: Term) -> Term:
    """A sum of logarithms as one, so that log x − log(1 − x) can be undone."""
    if any(atom.kind == "log" for atom in scope.form(function).atoms):
        return f.log(scope.simplify(f.exp(function)))
    return scope.simplify(function)


def _undo(scope: Scope, function: Term, inner: Term, value: Term, needs: list[Term]) -> Term:
    others = [child for child in function.children() if child is not inner]
    match function:
        case Add():
            return value - add(*others)
        case Neg():
            return -value
        case Mul():
            needs.append(Relation("≠", mul(*others), ZERO))
            return value / mul(*others)
        case Div(top, bottom) if top is inner:
            return value * bottom
        case Div(top, _):
            needs += [Relation("≠", top, ZERO), Relation("≠", value, ZERO)]
            return top / value
        case Call("log"):
            return f.exp(value)
        case Call("exp" | "sqrt" as name):
            needs.append(value > 0)
            return f.log(value) if name == "exp" else value**2
        case Pow(base, exponent) if base is not inner:
            needs += [value > 0, base > 0, Relation("≠", f.log(base), ZERO)]
            return f.log(value) / f.log(base)
        case Pow(base, exponent) if not scope.sign(scope.form(base)) & signs.NEGATIVE:
            needs += [value > 0, Relation("≠", exponent, ZERO)]
            return value ** (1 / exponent)
    raise CannotDerive(f"{text(function)} is not known to be one-to-one")


def _moebius(scope: Scope, function: Term, x: Sym, value: Term, needs: list[Term]) -> Term | None:
    """Solve (a + bx)/(c + dx) = value."""
    form = scope.form(function)
    below = [
        forms.of_poly(p, -n) for part in form for p, n in part.factors if n < 0 and x in p.free
    ]
    bottom = forms.product(set(below))
    lines = [forms.coefficients(side, x) for side in (form * bottom, bottom)]
    if x not in form.free or any(line is None or len(line) > 2 for line in lines):
        return None
    (a, b), (c, d) = (
        [scope.write(coeff) for coeff in [*(line or ()), forms.ZERO][:2]] for line in lines
    )
    needs += [Relation("≠", b * c - a * d, ZERO), Relation("≠", b - d * value, ZERO)]
    return (c * value - a) / (b - d * value)
