"""Densities, their integrals, and means under them, with the lemmas and conditions they use."""

from __future__ import annotations

from collections.abc import Iterable

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.lemma import Diverges, Lemma
from symbayes.kernel.lemmas import differentiation
from symbayes.kernel.multivariate import combinations as c
from symbayes.kernel.multivariate import kernels
from symbayes.kernel.multivariate.combinations import Combination, Product
from symbayes.kernel.multivariate.kernels import Kernel, like
from symbayes.kernel.multivariate.logarithms import exp_of
from symbayes.kernel.multivariate.simplifier import Simplifier
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.multivariate import DEFINITE, SPACE
from symbayes.model.network import is_improper
from symbayes.model.parts import is_call
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.supports import POSITIVE, REAL
from symbayes.model.terms import ZERO, Sym, Term

_POSITIVE_FACTORS = (t.Pow, t.Div, t.Prod, m.Det)


class Integrator:
    """`needs` are all the conditions so far, each with whether it only says that a term is defined.

    They are never dropped, since later work assumes them. `used` are the lemmas.
    """

    def __init__(self, scope: Scope, conditions: Iterable[Term]) -> None:
        self.algebra = Simplifier(scope, conditions)
        self.needs: dict[Term, bool] = {}
        self.used: dict[Lemma, None] = {}
        self._kernels: dict[tuple[Dist, Sym], Kernel] = {}

    def require(self, *facts: Term, implicit: bool = False) -> None:
        algebra = self.algebra
        for fact in facts:
            if m.has_matrices(fact):
                if algebra.is_definite(fact.children()[0]):
                    continue
                algebra.take_in(fact)
            elif (decided := algebra.scope.holds(fact)) is not None:
                if not decided:
                    raise Diverges(f"an integral diverges, as it needs {fact}")
                continue
            else:
                algebra.scope = algebra.scope.assuming(fact)
            self.needs[fact] = implicit

    def cite(self, *lemmas: Lemma) -> None:
        self.used.update(dict.fromkeys(lemmas))

    def read(self, log: Term, var: Sym, *, positive: bool, finite: bool = False) -> Kernel:
        """A kernel whose total is finite: by its conditions, unless that is known already."""
        kernel = kernels.read(self.algebra, log, var, positive=positive)
        self.cite(*kernel.lemmas)
        for fact in () if finite else kernel.conditions:
            # A sum of squares that is zero leaves a distribution undefined, and is never negative.
            size = fact.children()[0]
            is_square = m.has_matrices(size) and is_scalar(size) and self.algebra.is_positive(size)
            self.require(fact, implicit=is_square)
        return kernel

    def kernel_of(self, dist: Dist, var: Sym) -> Kernel:
        if dist.support not in (POSITIVE, DEFINITE, REAL, SPACE) or is_improper(dist):
            raise CannotDerive(f"with matrices, no integral is known against {dist}")
        if (dist, var) not in self._kernels:
            positive = dist.support in (POSITIVE, DEFINITE)
            if var in dist.free:
                raise CannotDerive(f"the distribution of {var} has {var} in it")
            kernel = kernels.read(self.algebra, f.log(dist.density(var)), var, positive=positive)
            self.require(*(() if dist.family.normalised else kernel.conditions), implicit=True)
            self._kernels[dist, var] = kernel
        self.cite(*self._kernels[dist, var].lemmas)
        return self._kernels[dist, var]

    def density(self, dist: Dist, at: Term) -> Term:
        """The formula. That of a family stated up to a factor is divided by its total."""
        if dist.support not in (REAL, SPACE):
            self.require(*dist.support.contains(at), implicit=True)
        if dist.family.normalised or is_improper(dist):
            return dist.density(at)
        before = dict(self.used)
        total = self.kernel_of(dist, like("#x", shape(at))).log_total
        self.used = before  # The total is part of the family's definition.
        return exp_of(self.algebra, -total) * dist.density(at)

    def with_formulas(self, term: Term) -> Term:
        if not term.has(Density):
            return term
        term = term.map(self.with_formulas)
        return self.density(term.dist, term.at) if isinstance(term, Density) else term

    def log_of(self, *factors: Term) -> Term:
        """The logarithm of a product of densities, which are all positive."""
        logs = [
            t.Sum(self.log_of(x.body), *x.fields()[1:])
            if isinstance(x, t.Prod)
            else f.log(self.with_formulas(x))
            for x in factors
        ]
        return t.add(*logs)

    def _by_tilts(self, body: Term, var: Sym) -> dict[Term, Term]:
        """The body as polynomials in the variable, each under the log of its other factors."""
        algebra, size = self.algebra, shape(body)
        groups: dict[Term, list[Combination]] = {}
        for (numbers, word), coefficient in algebra.expand(body, frozenset((var,))).items():
            tilts = [x for x in numbers if var in x.free and _is_positive_factor(x)]
            rest = Product(tuple([x for x in numbers if x not in tilts]), word)
            pieces = {t.ONE: coefficient}
            if var in coefficient.free and algebra.scope.holds(var > 0):
                found = forms.collect(coefficient, var).items()
                pieces = {algebra.scope.write(part.form): value for part, value in found}
            for power, value in pieces.items():
                log = algebra.tidy(t.add(*map(f.log, (*tilts, power))), frozenset((var,)))
                groups.setdefault(log, []).append({rest: value})
        return {log: algebra.write(c.total(parts), size) for log, parts in groups.items()}

    def _times_mean(self, kernel: Kernel, log: Term, polynomial: Term) -> Term:
        if kernel.var in polynomial.free:
            self.cite(differentiation.LEMMA)
            polynomial, needs = kernel.mean_of(polynomial)
            self.require(*needs)
        return m.MatMul((exp_of(self.algebra, log), polynomial))

    def mean_under(self, kernel: Kernel, body: Term) -> Term:
        """The integral of the body against the normalised kernel."""
        parts = []
        for log, polynomial in self._by_tilts(body, kernel.var).items():
            tilted, gain = kernel.tilted(log) if log != ZERO else (kernel, ZERO)
            self.require(*[fact for fact in tilted.conditions if fact not in kernel.conditions])
            parts.append(self._times_mean(tilted, gain, polynomial))
        return self.algebra.tidy(t.add(*parts)) if parts else c.zero(shape(body))

    def integral(self, body: Term, var: Sym, *, positive: bool) -> Term:
        """The integral over all values, or over those that are positive (definite)."""
        factors = body.children() if isinstance(body, t.Mul | m.MatMul) else [body]
        own = [x for x in factors if isinstance(x, Density) and x.at == var]
        own = [x for x in own if var not in x.dist.free and not is_improper(x.dist)]
        if len(own) == 1 and positive == (own[0].dist.support in (POSITIVE, DEFINITE)):
            factors.remove(own[0])
            rest = self.with_formulas(m.MatMul((t.ONE, *factors)))
            return self.mean_under(self.kernel_of(own[0].dist, var), rest)
        if positive and is_scalar(var) and not self.algebra.scope.holds(var > 0):
            raise CannotDerive(f"{var} is not known to be positive")
        parts = []
        for log, polynomial in self._by_tilts(self.with_formulas(body), var).items():
            kernel = self.read(log, var, positive=positive)
            parts.append(self._times_mean(kernel, kernel.log_total, polynomial))
        return self.algebra.tidy(t.add(*parts)) if parts else c.zero(shape(body))


def _is_positive_factor(number: Term) -> bool:
    """Whether a number is of a kind that has a place in a kernel, and none in a polynomial."""
    return is_call(number, "exp", "sqrt") or isinstance(number, _POSITIVE_FACTORS)
