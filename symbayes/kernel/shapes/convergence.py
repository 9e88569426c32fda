"""Absolute convergence of a mean over several variables, without which Fubini's theorem fails.

An inner mean of 0 says nothing of the outer one: X | v ~ N(0, v) may well be a Cauchy variable.
"""

from dataclasses import replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms, signs
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.lemma import Diverges, Ledger
from symbayes.kernel.shapes.joint import conditional
from symbayes.model import functions as f
from symbayes.model.arrays import split_entry
from symbayes.model.families import NORMAL
from symbayes.model.quantities import At, Random, randoms, realise, with_given
from symbayes.model.substitution import substitute
from symbayes.model.supports import Counts, Integers, Interval, Simplex
from symbayes.model.terms import INF, NEG_INF, ONE, ZERO, Sym, Term
from symbayes.model.variables import Variable


def require_absolute(ledger: Ledger, scope: Scope, body: Term, given: tuple[At, ...]) -> None:
    """Enter the conditions under which each term of the body has a mean in absolute value."""
    model = ledger.model
    fixed = {place.variable for place in given}
    own = [found.name for found in randoms(body) if found not in fixed]
    hidden = [v for v in model.ancestry(own) if Random(v.symbol.name) not in fixed]
    if not own or (len(hidden) == 1 and not hidden[0].count):
        return
    names = {Sym(f"#{v.symbol.name}"): v for v in hidden}
    plain = realise(body, {Random(v.symbol.name): name for name, v in names.items()})
    plain = with_given(plain, given)
    positive = [name > 0 for name, v in names.items() if not v.size and not _is_signed(scope, v)]
    inner = scope.assuming(*positive)
    terms = _terms_to_bound(inner, inner.form(plain), names)
    back: dict[Sym, Term] = {name: Random(v.symbol.name) for name, v in names.items()}
    for term in terms:
        bound = substitute(_majorant(inner, term, names), back)
        _require_mean(ledger, scope, bound, given, alone=len(terms) == 1)


def _terms_to_bound(scope: Scope, form: Form, names: dict[Sym, Variable]) -> list[Form]:
    """The body multiplied out, or nothing if it has one sign or is a bounded polynomial."""
    polynomial = not any(part.kernel for part in form) and all(
        n > 0 or poly.free.isdisjoint(names) for part in form for poly, n in part.factors
    )
    if signs.definite(scope.sign(form)) or (polynomial and all(map(_is_bounded, names.values()))):
        return []
    terms = [form]
    for name in names:
        terms = [part.form * c for term in terms for part, c in forms.collect(term, name).items()]
    return terms


def _require_mean(
    ledger: Ledger, scope: Scope, body: Term, given: tuple[At, ...], *, alone: bool
) -> None:
    page = ledger.page()
    try:
        page.evaluate(scope, conditional(page, scope, body, (), given))
    except Diverges:
        if alone:
            raise
        raise CannotDerive("the mean of one of the terms does not exist") from None
    if page.failure:
        raise page.failure
    ledger.conditions.update(page.conditions)


def _is_signed(scope: Scope, variable: Variable) -> bool:
    support = variable.dist.support
    if isinstance(support, Interval | Integers):
        return support.low == NEG_INF or not scope.holds(support.low >= 0)
    return not isinstance(support, Simplex | Counts)


def _is_bounded(variable: Variable) -> bool:
    support = variable.dist.support
    return isinstance(support, Interval | Integers | Simplex | Counts) and INF not in support.walk()


def _majorant(scope: Scope, term: Form, names: dict[Sym, Variable]) -> Term:
    """The term with a size in place of one factor x of each odd power of a signed variable.

    For a Normal that is its spread, as its centre is what the signed mean already shows. If no
    unknown parent can stretch the variable, its size does not matter to the others.
    """
    found = scope.write(term)
    for poly, n in sorted(term.part.factors if term.part else (), key=hash):
        used = [names[name] for name in poly.free if name in names]
        if n > 0 and n % 2 and len(used) == 1 and _is_signed(scope, variable := used[0]):
            x = scope.write(forms.of_poly(poly))
            scale = variable.dist.support if _is_bounded(variable) else variable.dist
            varies = not scale.free.isdisjoint(v.symbol for v in names.values())
            size = f.absolute(x) if varies else ONE
            found = scope.simplify(found / x) * (_spread(variable, x, names) or size)
    return found


def _spread(variable: Variable, x: Term, names: dict[Sym, Variable]) -> Term | None:
    """A Normal's standard deviation, up to a constant: the inverse of its density at its centre."""
    indices = split_entry(x)[1]
    is_drawn = len(indices) == len(variable.plates)
    dist = variable.draw(*indices) if is_drawn else variable.dist
    if dist.family.name != NORMAL.name or (not is_drawn and variable.index in dist.args[1].free):
        return None
    width = 1 / replace(dist, args=(ZERO, dist.args[1])).density(ZERO)
    return substitute(width, {v.symbol: name for name, v in names.items()})
