"""The mean is linear: E[a f + b g + c] = a E[f] + b E[g] + c, and so for any finite sum.

Condition: the means that the step itself names exist. Both sides are multiplied out into means of
single products, with any variance as E[X²] − E[X]². Those need not exist: the sides then agree
for every linear extension of the mean.
"""

from dataclasses import replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.lemma import Details, Ledger, Lemma
from symbayes.kernel.lemmas import definition, fubini, known_value
from symbayes.model.family import Density
from symbayes.model.parts import bound_in, free_in
from symbayes.model.quantities import (
    QUANTITIES,
    Prob,
    Random,
    Stat,
    by_means,
    randoms,
    realise,
    with_given,
)
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import Binder, Relation, Sym, Term, add, mul


def _multiplied_out(ledger: Ledger, scope: Scope, step: Relation, _details: Details) -> Relation:
    left, right = (_means(ledger, scope, side, inside=False) for side in (step.left, step.right))
    return replace(step, left=left, right=right)


def _means(ledger: Ledger, scope: Scope, term: Term, *, inside: bool) -> Term:
    """The term with each mean multiplied out. `inside` a mean, known formulas are put in."""
    if not term.has(*QUANTITIES, Density):
        return term
    if isinstance(term, Density | Prob) and inside:
        return ledger.evaluate(scope, term, definition.LEMMA)
    if isinstance(term, Stat) and term.name in ("var", "cov") and not inside:
        return _means(ledger, scope, by_means(term) or term, inside=False)
    if isinstance(term, QUANTITIES):
        if inside and (found := known_value.value(ledger, scope, term)):
            return found
        is_mean = isinstance(term, Stat) and term.name == "mean"
        return expanded(ledger, scope, term) if isinstance(term, Stat) and is_mean else term
    if isinstance(term, Binder):
        page = ledger.page()
        body = _means(page, scope.inside(term), term.body, inside=inside)
        return replace(term, body=_entered(ledger, page, body, {term.var}))
    return term.map(lambda child: _means(ledger, scope, child, inside=inside))


def _entered(ledger: Ledger, page: Ledger, found: Term, bound: set[Sym]) -> Term:
    if not bound.isdisjoint(free_in(page.needed)):
        raise CannotDerive("a condition would have to hold for every value of a variable")
    ledger.enter(page)
    return found


def expanded(ledger: Ledger, scope: Scope, mean: Stat) -> Term:
    """A mean as a combination of the means of single products."""
    model, body = ledger.model, mean.args[0]
    bound = bound_in(body)
    if any(not bound.isdisjoint(place.value.free) for place in mean.given):
        return mean
    body, inner, names = with_given(body, mean.given), scope, {}
    for source in randoms(body):
        # A symbol stands in for each variable, and all that is known of it is its support.
        variable = model.random[source.name]
        name = variable.symbol
        name = fresh(mean.free | bound, "#" + name.name) if name in mean.free | bound else name
        stays = not any(Sym(other) in variable.dist.support.free for other in model.random)
        facts = replace(variable, symbol=name).assumptions() if stays else ()
        own = [x for x in facts if name in x.free]
        inner, names[name] = inner.binding(name, tuple(own)), source
    page = ledger.page()
    plain = realise(body, {source: name for name, source in names.items()})
    plain = _entered(ledger, page, _means(page, inner, plain, inside=True), {*names})
    products = [(inner.form(plain), forms.ONE)]
    for name in names:
        products = [
            (rest, part.form * product)
            for form, product in products
            for part, rest in forms.collect(form, name).items()
        ]
    terms = [
        mul(inner.write(weight), _of_product(ledger, scope, inner, mean, product, names))
        for weight, product in products
    ]
    return add(*terms)


def _of_product(
    ledger: Ledger, scope: Scope, inner: Scope, mean: Stat, product: Form, names: dict[Sym, Random]
) -> Term:
    """The mean of one product, with a finite sum among its factors taken outside."""
    if product.part is None or product == forms.ONE:
        return inner.write(product)
    total = fubini.as_one_sum(inner, product.part, {*names}, mean.free)
    if total is None:
        return replace(mean, args=(substitute(inner.write(product), names),))
    each = replace(mean, args=(substitute(total.body, names),))
    return _means(ledger, scope, replace(total, body=each), inside=False)


LEMMA = Lemma("linearity", "linearity", rewrite=_multiplied_out)
