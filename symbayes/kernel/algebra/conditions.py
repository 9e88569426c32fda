"""Conditions as one would write them: few, and with the plain side on the left."""

from collections.abc import Iterable
from dataclasses import replace

from symbayes.kernel.algebra import forms, signs
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.algebra.scope import Scope
from symbayes.model.terms import Add, Each, Idx, Neg, Relation, Sym, Term, Whole, add

MOST_COMPARED = 12
_FLIPPED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤", "≠": "≠", "=": "="}


def fewest(scope: Scope, statements: Iterable[Term]) -> tuple[Term, ...]:
    """The statements, plainly written, less those that the scope and the others imply."""
    kept = list(dict.fromkeys(plainly(scope, statement) for statement in statements))
    for statement in list(kept) if len(kept) <= MOST_COMPARED else ():
        others = [other for other in kept if other != statement]
        if scope.assuming(*others).holds(statement):
            kept = others
    return tuple(statement for statement in kept if not scope.holds(statement))


def plainly(scope: Scope, statement: Term) -> Term:
    """An equivalent condition, such as b > 1 for (b − 2) + 1 > 0."""
    if isinstance(statement, Each):
        return replace(statement, body=plainly(scope.inside(statement), statement.body))
    if isinstance(statement, Whole):
        form = scope.form(statement.arg)
        return Whole(scope.write(form - forms.number(form.shift)))
    if not isinstance(statement, Relation) or statement.op not in _FLIPPED:
        return statement
    op, difference = statement.op, scope.form(statement.left) - scope.form(statement.right)
    written = scope.write(unsigned_part(scope, difference))
    terms = written.terms if isinstance(written, Add) else (written,)
    left = add(*[term for term in terms if not isinstance(term, Neg)])
    right = add(*[term.arg for term in terms if isinstance(term, Neg)])
    numbers = [term for term in terms if not term.free]
    if numbers and left.free and right.free:  # b + n − y > 1
        bound, varying = scope.form(-add(*numbers)), scope.form(add(*[t for t in terms if t.free]))
        if scope.sign(bound) == signs.NEGATIVE:
            op, bound, varying = _FLIPPED[op], -bound, -varying
        return Relation(op, scope.write(varying), scope.write(bound))
    if not left.free or (isinstance(right, Sym) and not isinstance(left, Sym | Idx)):
        return Relation(_FLIPPED[op], right, left)
    return Relation(op, left, right)


def unsigned_part(scope: Scope, form: Form) -> Form:
    """A form of the same sign, without the factors whose sign is known."""
    part = form.part
    if part is None:
        return form
    strict = (signs.POSITIVE, signs.NEGATIVE)
    unsigned = frozenset(f for f in part.factors if scope.sign(forms.of_poly(*f)) not in strict)
    sign = scope.sign(part._replace(factors=part.factors - unsigned).form)
    if sign not in strict:
        return form
    return forms.product([forms.of_poly(poly, abs(n)) for poly, n in unsigned]).scaled(
        1 if sign == signs.POSITIVE else -1
    )
