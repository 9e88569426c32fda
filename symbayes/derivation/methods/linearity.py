"""A mean, an entropy or a divergence as a combination of simpler means."""

from contextlib import suppress
from dataclasses import replace
from typing import cast

from symbayes.derivation.methods import posterior
from symbayes.derivation.methods.integration import formula
from symbayes.derivation.methods.unfolding import unresolved
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.rearranging import collected, logarithms, size, split, times
from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import forms, signs
from symbayes.kernel.algebra.writing import plus_first
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist, same_distribution
from symbayes.model.quantities import At, Law, Stat
from symbayes.model.supports import Interval
from symbayes.model.terms import Add, Neg, Sum, Sym, Term, add
from symbayes.model.variables import Variable


def term_by_term(term: Term, var: Sym, given: tuple[At, ...]) -> Term:
    """The mean of a term, with its constant factor and any sum taken outside."""
    if var not in term.free:
        return term
    if isinstance(term, Neg):
        return Neg(term_by_term(term.arg, var, given))
    if isinstance(term, Sum) and var not in term.high.free:
        return replace(term, body=term_by_term(term.body, var, given))
    constant, kernel = split(term, var)
    if isinstance(kernel, Sum) and var not in kernel.high.free:
        return times(constant, term_by_term(kernel, var, given))
    return times(constant, Stat("mean", (kernel,), given))


def linear_mean(
    working: Working, body: Term, variable: Variable, dist: Dist, given: tuple[At, ...]
) -> Term | None:
    """The mean as a combination of simpler ones, unless the body is best integrated whole."""
    var, scope = variable.symbol, working.display(body)
    try:
        form = scope.form(resolved := working.model.resolve(body))
    except CannotDerive:
        return None
    if var not in resolved.free or var not in form.free:
        return None
    if variable.count and body.has(Sum) and not isinstance(split(body, var)[1], Sum):
        return None
    sums = [form]
    if form.part:
        inside = forms.separate(form.part, var)[1]
        sums = [forms.of_poly(poly) for poly, n in inside.factors if n > 0 and len(poly) > 1]
        if isinstance(dist.support, Interval):
            inner = scope.binding(var, dist.support.contains(var))
            sums = [base for base in sums if inner.sign(base) & signs.ZERO or len(base.free) > 1]
    if sums and not isinstance(split(body, var)[1], Sum):
        found = unresolved(collected(scope, form, var, lambda t: term_by_term(t, var, given)))
        if body.has(Stat) and isinstance(found, Add):  # The mean of the variable occurs twice.
            last = unresolved(scope.simplify(working.model.resolve(add(*found.terms[-2:]))))
            found = min(found, add(*found.terms[:-2], last), key=size)
    else:
        found = term_by_term(body, var, given)
    return None if isinstance(found, Stat) else found


def information(working: Working, quantity: Stat) -> tuple[Term, Term] | None:
    """An entropy or a divergence as the mean of a log density, and that mean term by term."""
    laws = [a if isinstance(a, Dist | Law) else Law(a, quantity.given) for a in quantity.args]
    dists = [_named(working, law) for law in laws]
    first = laws[0]
    own = [
        v
        for v in working.model.random.values()
        if (first.of == v.symbol if isinstance(first, Law) else same_distribution(first, v.dist))
    ]
    if not own or own[0].count or None in dists:
        return None
    var, given = own[0].symbol, first.given if isinstance(first, Law) else ()
    densities = [Density(cast(Dist, dist), var) for dist in dists]
    constants, kernels = zip(
        *[split(formula(working, d.dist, var), var) for d in densities], strict=True
    )
    if len(laws) == 1:
        defined: Term = -Stat("mean", (f.log(densities[0]),), given)
        terms = logarithms(1 / (constants[0] * kernels[0]))
    else:
        defined = Stat("mean", (f.log(densities[0] / densities[1]),), given)
        ratio = working.abbreviated(kernels[0] / kernels[1])
        terms = [*logarithms(1 / constants[1] * constants[0]), *logarithms(ratio)]
    return defined, plus_first([term_by_term(term, var, given) for term in terms])


def _named(working: Working, law: Dist | Law) -> Dist | None:
    if isinstance(law, Dist):
        return law
    variable = working.model.random.get(law.of.name) if isinstance(law.of, Sym) else None
    with suppress(CannotDerive):
        return posterior.law(working, variable, law.given) if variable else None
    return None
