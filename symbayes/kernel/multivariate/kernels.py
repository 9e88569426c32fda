"""The kernels that the Gaussian integral and the Wishart integral apply to, read off a logarithm.

The two lemmas state the integrals. Here a kernel gives its total, the conditions under which that
is finite, the mean of a polynomial, and the member of a family that it is proportional to.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import forms
from symbayes.kernel.algebra.conditions import plainly
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.lemma import Diverges, Lemma
from symbayes.kernel.lemmas import gamma_integral, gaussian_integral, wishart_integral
from symbayes.kernel.multivariate import combinations as c
from symbayes.kernel.multivariate import polynomials as p
from symbayes.kernel.multivariate.combinations import Product
from symbayes.kernel.multivariate.polynomials import NotOfThatForm, Traces
from symbayes.kernel.multivariate.simplifier import Simplifier
from symbayes.model import families, multivariate
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model.family import Dist
from symbayes.model.matrices import SCALAR, Det, Inverse, MatMul, Shape, Transpose
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.substitution import substitute
from symbayes.model.terms import ONE, PI, Add, Call, Div, Mul, Sym, Term


def like(name: str, size: Shape) -> Sym:
    """A symbol of this shape."""
    return Sym(name) if size == SCALAR else m.Mat(name, None, size)


def student(freedom: Term, centre: Term, scale: Term) -> Dist:
    return (families.STUDENT if is_scalar(centre) else multivariate.STUDENT)(freedom, centre, scale)


def _log_det(matrix: Term) -> Term:
    return f.log(Det(matrix))


@dataclass(frozen=True)
class Kernel(ABC):
    """The function exp(`log`) of `var`."""

    algebra: Simplifier
    var: Sym
    log: Term

    @property
    @abstractmethod
    def lemmas(self) -> tuple[Lemma, ...]: ...

    @property
    @abstractmethod
    def conditions(self) -> tuple[Term, ...]:
        """Those under which the total is finite."""

    @property
    @abstractmethod
    def log_total(self) -> Term: ...

    @property
    @abstractmethod
    def dist(self) -> Dist: ...

    @abstractmethod
    def mean_of(self, polynomial: Term) -> tuple[Term, tuple[Term, ...]]:
        """The mean under the normalised kernel, and the conditions under which it exists."""

    @abstractmethod
    def peak(self) -> tuple[Term, tuple[Term, ...]]:
        """Where the kernel is greatest, and the conditions under which there is such a point."""

    def _definite(self, matrix: Term) -> Term:
        """That a matrix is positive definite, said without a positive factor of it."""
        if is_scalar(matrix):
            return matrix > 0
        algebra = self.algebra
        content, rest = c.without_content(algebra.scope, algebra.expand(matrix))
        if algebra.scope.holds(algebra.scope.write(content) > 0):
            matrix = algebra.write(rest, shape(matrix))
        return m.Is(matrix, "positive definite")

    def tilted(self, more: Term) -> tuple[Kernel, Term]:
        """The kernel times exp(more), and the logarithm of the factor by which its total grows."""
        other = read(self.algebra, self.log + more, self.var, positive=isinstance(self, Wishart))
        return other, other.log_total - self.log_total


@dataclass(frozen=True)
class Gaussian(Kernel):
    """A constant times exp(−½ tr((x − centre)ᵀ precision (x − centre) columns))."""

    centre: Term
    precision: Term
    columns: Term

    lemmas: ClassVar[tuple[Lemma, ...]] = (gaussian_integral.LEMMA,)

    @property
    def conditions(self) -> tuple[Term, ...]:
        return self._definite(self.precision), self._definite(self.columns)

    @property
    def log_width(self) -> Term:
        """The logarithm of the total over the height."""
        rows, columns = shape(self.var)
        spread = columns * _log_det(self.precision) + rows * _log_det(self.columns)
        return Mul((ONE / 2, rows * columns * f.log(2 * PI) - spread))

    @property
    def log_height(self) -> Term:
        return substitute(self.log, {self.var: self.centre})

    @property
    def log_total(self) -> Term:
        return self.log_height + self.log_width

    @property
    def covariance(self) -> Term:
        return self.algebra.tidy(Inverse(self.precision))

    @property
    def dist(self) -> Dist:
        if shape(self.var).columns != ONE:
            across = self.algebra.tidy(Inverse(self.columns))
            return multivariate.MATRIX_NORMAL(self.centre, self.covariance, across)
        family = families.NORMAL if is_scalar(self.var) else multivariate.NORMAL
        return family(self.centre, self.covariance)

    def centred(self, term: Term) -> tuple[Term, Sym]:
        """The term as a function of z = x − centre, and z."""
        z = like(f"#z{self.var.name}", shape(self.var))
        return substitute(term, {self.var: Add((self.centre, z))}), z

    def mean_of(self, polynomial: Term) -> tuple[Term, tuple[Term, ...]]:
        across = Inverse(self.columns) if self.columns != ONE else ONE
        return p.by_pairs(self.algebra, *self.centred(polynomial), self.covariance, across), ()

    def peak(self) -> tuple[Term, tuple[Term, ...]]:
        return self.centre, ()

    def tilted(self, more: Term) -> tuple[Kernel, Term]:
        """Completing the square about the old centre keeps the new one short."""
        algebra, size = self.algebra, shape(self.var)
        moved, z = self.centred(more)
        linear, rows, columns = p.quadratic(algebra, moved, z)
        if algebra.expand(rows) and columns != self.columns:
            raise NotOfThatForm(more, self.var)
        precision = algebra.tidy(self.precision + rows)
        shift = MatMul((Inverse(precision), linear, Inverse(self.columns)))
        centre = algebra.tidy(self.centre + shift)
        other = replace(self, log=self.log + more, centre=centre, precision=precision)
        gain = Mul((ONE / 2, m.Trace(MatMul((Transpose(linear), shift)))))
        start = substitute(moved, {z: c.zero(size)})
        return other, start + gain + other.log_width - self.log_width

    @classmethod
    def read(cls, algebra: Simplifier, log: Term, x: Sym) -> Self:
        linear, rows, columns = p.quadratic(algebra, log, x)
        if not algebra.expand(rows):
            raise Diverges(f"the integral over {x} diverges")
        centre = algebra.shortest(MatMul((Inverse(rows), linear, Inverse(columns))))
        return cls(algebra, x, log, centre, rows, columns)


@dataclass(frozen=True)
class Wishart(Kernel):
    """exp(constant) |Y|^order exp(−tr(rate Y)) |X|^(−(d + 1)/2), with Y = X, or X⁻¹ if `inverted`.

    For a number, which has d = 1, this is a Gamma kernel or an inverse Gamma kernel.
    """

    order: Term
    rate: Term
    inverted: bool
    constant: Term

    @property
    def lemmas(self) -> tuple[Lemma, ...]:
        return ((gamma_integral if is_scalar(self.var) else wishart_integral).LEMMA,)

    @property
    def size(self) -> Term:
        return shape(self.var).rows

    def _above(self, bound: Term) -> Term:
        twice = 1 if is_scalar(self.var) else 2
        fact = self.algebra.tidy(twice * self.order) > self.algebra.tidy(twice * bound)
        return plainly(self.algebra.scope, fact) if fact.left.has(Div) else fact

    @property
    def conditions(self) -> tuple[Term, ...]:
        return self._above((self.size - 1) / 2), self._definite(self.rate)

    def _gamma(self, *, digamma: bool = False) -> Term:
        if is_scalar(self.var):
            return (f.digamma if digamma else f.gamma)(self.order)
        return m.MultiGamma(self.size, self.order, digamma)

    @property
    def log_total(self) -> Term:
        return self.constant + f.log(self._gamma()) - Mul((self.order, _log_det(self.rate)))

    @property
    def dist(self) -> Dist:
        tidy = self.algebra.tidy
        if is_scalar(self.var):
            family = families.INVERSE_GAMMA if self.inverted else families.GAMMA
            return family(self.order, self.rate)
        twice = m.matmul(2, self.rate)
        if self.inverted:
            return multivariate.INVERSE_WISHART(tidy(2 * self.order), tidy(twice))
        return multivariate.WISHART(tidy(2 * self.order), tidy(Inverse(twice)))

    def peak(self) -> tuple[Term, tuple[Term, ...]]:
        """The gradient of k log |Y| − tr(rate Y), which is concave, is k Y⁻¹ − rate."""
        edge = (self.size + 1) / 2
        if self.inverted:
            return self.rate / (self.order + edge), ()
        return m.matmul(self.order - edge, Inverse(self.rate)), (self._above(edge),)

    def mean_of(self, polynomial: Term) -> tuple[Term, tuple[Term, ...]]:
        x, algebra, size = self.var, self.algebra, shape(polynomial)
        y, other = (Inverse(x), x) if self.inverted else (x, Inverse(x))
        log, needs = f.log(x if is_scalar(x) else Det(x)), []

        def of_product(product: Product, coefficient: Form) -> Term:
            if log in product.numbers:
                place = product.numbers.index(log)
                rest = Product(product.numbers[:place] + product.numbers[place + 1 :], product.word)
                if c.mentions(rest, coefficient, {x}):
                    raise NotOfThatForm(polynomial, x)
                slope = self._gamma(digamma=True) - _log_det(self.rate)
                factor = c.product_term(algebra.scope, rest, coefficient, size)
                return MatMul((-slope if self.inverted else slope, factor))
            traces = p.as_traces(algebra, product, coefficient, x, (y, other))
            if not any(other in cycle for cycle in traces.cycles):
                return self._by_pairs(traces, y, size)
            if p.degree(traces, x) > 1:
                raise NotOfThatForm(polynomial, x)
            needs.append(self._above((self.size + 1) / 2))
            value = self.rate / (self.order - (self.size + 1) / 2)
            cycles = [tuple([value if k == other else k for k in one]) for one in traces.cycles]
            return p.closed(Traces(traces.factors, tuple(cycles)), size)

        return p.linearly(algebra, polynomial, x, of_product, size), tuple(needs)

    def _by_pairs(self, traces: Traces, y: Term, size: Shape) -> Term:
        """The derivatives of |rate|^−order are the moments of Z Zᵀ, for a Z of 2·order columns."""
        if p.degree(traces, self.var) > p.MAX_DEGREE // 2:
            raise NotOfThatForm(p.closed(traces, size), self.var)
        z, count = Sym("#z"), 2 * self.order
        cycles = [
            tuple(
                [
                    part
                    for letter in cycle
                    for part in ((z, Transpose(z)) if letter == y else (letter,))
                ]
            )
            for cycle in traces.cycles
        ]
        found = p.pairings(tuple(cycles), z, Inverse(m.matmul(2, self.rate)), m.Identity(count))
        return Add(tuple([p.closed(Traces(traces.factors, one), size) for one in found]))

    @classmethod
    def read(cls, algebra: Simplifier, log: Term, x: Sym) -> Self:
        size, scope = shape(x), algebra.scope
        own_log = Product((f.log(x if size == SCALAR else Det(x)),))
        whole = algebra.expand(log, frozenset((x,)))
        power = whole.get(own_log, forms.ZERO)
        if x in power.free:
            raise NotOfThatForm(log, x)
        rest = algebra.write({key: value for key, value in whole.items() if key != own_log})

        def coefficient_of(y: Term) -> Term:
            def of_number(product: Product, coefficient: Form) -> Term:
                found = {part.form: value for part, value in forms.collect(coefficient, x).items()}
                if x in product.free or found.keys() - {forms.ONE, *map(scope.form, (x, 1 / x))}:
                    raise NotOfThatForm(c.product_term(scope, product, coefficient, SCALAR), x)
                wanted = scope.form(1 / x if isinstance(y, Inverse) else y)
                return c.product_term(scope, product, found.get(wanted, forms.ZERO), SCALAR)

            def of_matrix(product: Product, coefficient: Form) -> Term | None:
                traces = p.as_traces(algebra, product, coefficient, x, (x, Inverse(x)))
                if p.degree(traces, x) > 1:
                    raise NotOfThatForm(p.closed(traces, SCALAR), x)
                if not traces.cycles or (word := p.after(traces.cycles[0], y)) is None:
                    return None
                half = MatMul((ONE / 2, *traces.factors, c.word_term(word, size)))
                return half + Transpose(half)

            change = of_number if size == SCALAR else of_matrix
            return algebra.tidy(-p.linearly(algebra, rest, x, change, size))

        def constant_part(product: Product, coefficient: Form) -> Term | None:
            fixed = forms.collect(coefficient, x).get(next(iter(forms.ONE)), forms.ZERO)
            return None if x in product.free else c.product_term(scope, product, fixed, SCALAR)

        direct, inverse = coefficient_of(x), coefficient_of(Inverse(x))
        inverted = bool(algebra.expand(inverse))
        if inverted == bool(algebra.expand(direct)):
            raise (
                NotOfThatForm(rest, x) if inverted else Diverges(f"the integral over {x} diverges")
            )
        order = (power + scope.form((size.rows + 1) / 2)).scaled(-1 if inverted else 1)
        constant = p.linearly(algebra, rest, x, constant_part, SCALAR)
        rate = inverse if inverted else direct
        return cls(algebra, x, log, scope.write(order), rate, inverted, constant)


@dataclass(frozen=True)
class Student(Kernel):
    """exp(constant) base^−power, where exp(−base/2) is the Gaussian kernel `inner`.

    By the Gamma integral, this is a mixture of exp(−base/(2w)) over w.
    """

    base: Term
    power: Term
    inner: Gaussian
    constant: Term

    lemmas: ClassVar[tuple[Lemma, ...]] = (gamma_integral.LEMMA, gaussian_integral.LEMMA)

    @property
    def freedom(self) -> Term:
        return self.algebra.tidy(2 * self.power - shape(self.var).rows)

    @property
    def least(self) -> Term:
        return self.algebra.tidy(substitute(self.base, {self.var: self.inner.centre}))

    @property
    def conditions(self) -> tuple[Term, ...]:
        return self.freedom > 0, self.least > 0, self._definite(self.inner.precision)

    @property
    def log_total(self) -> Term:
        half = self.algebra.tidy(self.freedom / 2)
        gammas = f.log(f.gamma(half)) - f.log(f.gamma(self.power))
        spread = Mul((shape(self.var).rows, f.log(PI))) - _log_det(self.inner.precision)
        return self.constant + gammas + spread / 2 - Mul((half, f.log(self.least)))

    @property
    def dist(self) -> Dist:
        scale = self.algebra.tidy(MatMul((self.least, 1 / self.freedom, self.inner.covariance)))
        return student(self.freedom, self.inner.centre, scale)

    def peak(self) -> tuple[Term, tuple[Term, ...]]:
        return self.inner.peak()

    def mean_of(self, polynomial: Term) -> tuple[Term, tuple[Term, ...]]:
        algebra, w = self.algebra, Sym("#w")
        slope = f.digamma(self.power) - f.digamma(self.freedom / 2) + f.log(self.least)
        parts = algebra.expand(polynomial, frozenset((self.var,)))
        own = parts.get(Product((f.log(self.base),)), forms.ZERO)
        if own and self.var not in own.free:
            rest = polynomial - Mul((algebra.scope.write(own), f.log(self.base)))
            found, needs = self.mean_of(algebra.tidy(rest, frozenset((self.var,))))
            return found + Mul((algebra.scope.write(own), slope)), needs
        moved, z = self.inner.centred(polynomial)
        mixed = p.by_pairs(algebra, moved, z, MatMul((w, self.inner.covariance)), ONE)
        most = max(
            n for n in range(p.MAX_DEGREE + 1) if n == 0 or not _is_within(algebra, moved, z, n - 1)
        )

        def over_mixture(product: Product, coefficient: Form) -> Term:
            terms, moment = [], ONE
            for n, value in enumerate(p.powers_of(product, coefficient, w, polynomial), 1):
                terms.append(
                    MatMul((moment, c.product_term(algebra.scope, product, value, shape(mixed))))
                )
                moment = moment * self.least / (self.freedom - 2 * n)
            return Add(tuple(terms))

        return p.linearly(algebra, mixed, w, over_mixture, shape(mixed)), (self.freedom > most,)


def _is_within(algebra: Simplifier, polynomial: Term, z: Sym, degree: int) -> bool:
    try:
        p.by_pairs(algebra, polynomial, z, m.Identity(shape(z).rows), ONE, degree)
    except NotOfThatForm:
        return False
    return True


def read(algebra: Simplifier, log: Term, var: Sym, *, positive: bool) -> Kernel:
    """The kernel exp(log), of a variable that is `positive` (definite) or else ranges freely."""
    if positive:
        return Wishart.read(algebra, log, var)
    whole = algebra.expand(log, frozenset((var,)))
    varying = [item for item in whole.items() if c.mentions(*item, {var})]
    match varying:
        case [(Product((Call("log", (base,)),)) as product, power)] if var not in power.free:
            if shape(var).columns != ONE:
                raise CannotDerive("no integral over a matrix is known of a power of a quadratic")
            inner = Gaussian.read(algebra, -(base / 2), var)
            constant = algebra.write({key: x for key, x in whole.items() if key != product})
            return Student(algebra, var, log, base, algebra.scope.write(-power), inner, constant)
    return Gaussian.read(algebra, log, var)
