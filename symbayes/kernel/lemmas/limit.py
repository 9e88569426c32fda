"""Limits of products of powers and exponentials of rational functions, by their leading terms.

Conditions: the signs of the leading terms are known, and the limit is finite.
"""

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms, powers, signs
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.model.quantities import QUANTITIES
from symbayes.model.substitution import substitute
from symbayes.model.terms import (
    INF,
    NEG_INF,
    Bracket,
    Deriv,
    Idx,
    Limit,
    Relation,
    Sum,
    Sym,
    Term,
    Whole,
)
from symbayes.printing import text

LEMMA = Lemma("limit", "take the limit")

_LARGE = Sym("#large")


def limit(scope: Scope, body: Term, var: Sym, to: Term, side: int) -> Term:
    """The limit from above (`side` 1) or from below (−1). It may be ∞ or −∞."""
    if body.has(*QUANTITIES):  # A quantity depends on parameters that it does not name.
        raise CannotDerive(f"{text(body)} has to be derived before its limit is taken")
    if body.has(Deriv):  # The variable of a derivative cannot be replaced until that is taken.
        body = scope.binding(var, ()).simplify(body)
    path = _LARGE if to == INF else -_LARGE if to == NEG_INF else to + side / _LARGE
    inner = scope.binding(_LARGE, (_LARGE > 2,))
    form = inner.form(substitute(body, {var: path}))
    ends = [_of_part(inner, part) for part in sorted(form, key=hash)]
    infinite = {end for end in ends if isinstance(end, Term)}
    if len(infinite) > 1:
        raise CannotDerive(f"the limit of {text(body)} is of the form ∞ − ∞")
    finite = forms.total(end for end in ends if isinstance(end, Form))
    return infinite.pop() if infinite else scope.write(finite)


def _of_part(scope: Scope, part: Part) -> Form | Term:
    growing = [(atom, power) for atom, power in part.kernel if atom.kind == "e"]
    degree, lead = _growth(scope, part._replace(kernel=part.kernel - set(growing)).form)
    trend = scope.sign(degree)
    for _, exponent in growing:
        order, rate = _growth(scope, exponent)
        if order.number is None:
            raise CannotDerive("the growth of an exponent is not known")
        if order.number > 0:
            trend = scope.sign(rate)
        elif not order:
            lead *= powers.exp(scope, rate)
    if trend in (signs.NEGATIVE, signs.ZERO):
        return lead if trend == signs.ZERO else forms.ZERO
    if trend == signs.POSITIVE and scope.sign(lead) in (signs.POSITIVE, signs.NEGATIVE):
        return INF if scope.sign(lead) == signs.POSITIVE else NEG_INF
    raise CannotDerive("a limit depends on a sign that is not known")


def _growth(scope: Scope, form: Form) -> tuple[Form, Form]:
    """d and c such that the form is asymptotic to c uᵈ."""
    if _LARGE not in form.free:
        return forms.ZERO, form
    if form.part is None:
        raise CannotDerive("the growth of a sum is not known")
    lead, inside = forms.separate(form.part, _LARGE)
    degree = forms.ZERO
    for poly, n in inside.factors:
        line = forms.coefficients(forms.of_poly(poly), _LARGE)
        if line is None or (n < 0 and scope.sign(line[-1]) & signs.ZERO):
            raise CannotDerive("the leading term of a polynomial is not known")
        degree += forms.number((len(line) - 1) * n)
        lead *= powers.power(scope, line[-1], forms.number(n))
    for atom, power in inside.kernel:
        if atom.kind != "base" or _LARGE in power.free:
            raise CannotDerive("the growth of a factor is not known")
        own, coeff = _growth(scope, atom.args[0])
        if scope.sign(coeff) != signs.POSITIVE:
            raise CannotDerive("the leading term of a base is not known to be positive")
        degree += own * power
        lead *= powers.power(scope, coeff, power)
    return degree, lead


def _sides(scope: Scope, node: Limit) -> tuple[int, ...]:
    """From above, from below or both, as far as the assumptions on the variable allow."""
    if node.to in (INF, NEG_INF) or scope.holds(node.var > node.to):
        return (1,)
    return (-1,) if scope.holds(node.var < node.to) else (1, -1)


def stays_in_model(scope: Scope, node: Limit) -> bool:
    """Whether all that is assumed of the variable is still true on the way to its limit."""
    var, side = node.var, _sides(scope, node)[0]
    for fact in (fact for fact in scope.all_statements() if var in fact.free):
        if fact == Whole(var) and node.to == INF:
            continue
        if not isinstance(fact, Relation) or fact.op not in "<≤>≥" or fact.has(Sum, Idx):
            return False
        slack = fact.left - fact.right if fact.op in ">≥" else fact.right - fact.left
        end = limit(scope, slack, var, node.to, side)
        edge = node.to not in (INF, NEG_INF) and scope.equal(slack, side * (var - node.to))
        if not edge and end != INF and (end == NEG_INF or not scope.holds(end > 0)):
            return False
    return var not in scope.bound


def evaluate(ledger: Ledger, scope: Scope, node: Limit | Bracket) -> Term:
    ledger.cite(LEMMA)
    if isinstance(node, Limit):
        ends = [limit(scope, node.body, node.var, node.to, side) for side in _sides(scope, node)]
        value, known = ends[0], ends[0] == ends[-1]
    else:
        sides = ((node.high, -1), (node.low, 1))
        ends = [limit(scope, node.body, node.var, *side) for side in sides]
        value, known = ends[0] - ends[1], scope.ordered(node.low, node.high)
    if not known or INF in ends or NEG_INF in ends:
        raise CannotDerive(f"{text(node)} is not known to be finite")
    return value
