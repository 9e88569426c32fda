"""What each quantity of a model with vectors and matrices means, and its closed form."""

from __future__ import annotations

from symbayes.errors import CannotDerive
from symbayes.kernel.lemmas import definition, stationary_point
from symbayes.kernel.matrices.gradients import without_gradients
from symbayes.kernel.multivariate.inference import Inference, inner_product
from symbayes.kernel.multivariate.kernels import like
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.matrices import MatrixIntegral
from symbayes.model.network import Symbols
from symbayes.model.quantities import QUANTITIES, At, Law, Prob, Stat, at, by_means
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.substitution import substitute
from symbayes.model.terms import Term

_FEW_ROWS = 30
OPEN = (*QUANTITIES, Dist, MatrixIntegral, t.Integral)


def through_means(stat: Stat) -> Term | None:
    """The definition of a statistic from means, if it has one."""
    x, y = stat.args[0], stat.args[-1]

    def mean(body: Term) -> Term:
        return Stat("mean", (body,), stat.given)

    match stat.name:
        case "var" | "cov" if not (is_scalar(x) and is_scalar(y)):
            return mean(m.matmul(x, m.Transpose(y))) - m.matmul(mean(x), m.Transpose(mean(y)))
        case "mgf":
            return mean(f.exp(inner_product(y, x)))
        case "entropy" if not isinstance(x, Dist):
            return -mean(f.log(Prob(at(x), at(*[place.variable for place in stat.given]))))
    return by_means(stat)


def is_positive_range(integral: t.Binder) -> bool:
    if isinstance(integral, MatrixIntegral):
        return integral.definite
    if integral.children()[2:] not in ([t.ZERO, t.INF], [t.NEG_INF, t.INF]):
        raise CannotDerive("with matrices, an integral is over the line or over its positive half")
    return integral.children()[2] == t.ZERO


class Quantities(Inference):
    """With `by_ratios`, a density is a ratio of two integrals, and not found by the chain rule."""

    by_ratios = False

    def closed(self, term: Term) -> Term:
        """The term without quantities, densities and integrals. A `Law` becomes a `Dist`."""
        if not term.has(*OPEN):
            return term
        match term:
            case Stat() | Prob() | Law():
                return self.once((term, self.by_ratios), lambda: self._quantity(term))
            case MatrixIntegral(body, var) | t.Integral(body, var):
                return self.integral(self._named(body), var, positive=is_positive_range(term))
            case Density():
                self.cite(definition.LEMMA)
                return self.with_formulas(term.map(self.closed))
            case _ if isinstance(term, QUANTITIES):
                raise CannotDerive(f"with matrices, no closed form is known for {term}")
        return term.map(self.closed)

    def _named(self, term: Term) -> Term:
        """A product closed, but with its densities still by name."""
        if isinstance(term, t.Mul | m.MatMul):
            return term.map(self._named)
        return term.map(self.closed) if isinstance(term, Density) else self.closed(term)

    def _quantity(self, quantity: Stat | Prob | Law) -> Term:
        self.cite(definition.LEMMA)
        values = self.network.values([At(p.variable, self.closed(p.value)) for p in quantity.given])
        given = frozenset(values)
        if isinstance(quantity, Law):
            found: Term = self.law(self.closed(quantity.of), given)
        elif isinstance(quantity, Stat):
            found = self._statistic(quantity, given)
        elif len(quantity.of) == 1 and not self._is_whole(quantity.of[0]):
            dist = substitute(self.law(quantity.of[0].variable, given), values)
            return self.closed(Density(dist, quantity.of[0].value))  # type: ignore[arg-type]
        else:
            own = self.network.values(quantity.of)
            if not given.isdisjoint(own):
                raise CannotDerive("a variable that is given has no density")
            found, values = self._joint(frozenset(own), given), values | own
        return substitute(found, {x: value for x, value in values.items() if x != value})

    def _is_whole(self, place: At) -> bool:
        parts = place.variable.children() if isinstance(place.variable, m.Block | t.Vec) else ()
        is_split = bool(parts) and type(place.value) is type(place.variable)
        return all(x in self.network.variables for x in (parts if is_split else [place.variable]))

    def _joint(self, symbols: Symbols, given: Symbols) -> Term:
        # The chain rule would give a covariance with a row for each observation.
        is_long = any((t.whole_value(shape(x).rows) or 0) > _FEW_ROWS for x in symbols)
        if self.by_ratios or is_long:
            return self.by_ratio(symbols, given)
        return self.with_formulas(t.mul(*self.densities(symbols, given)))

    def _statistic(self, stat: Stat, given: Symbols) -> Term:
        first, shortest = stat.args[0], self.algebra.shortest
        if stat.name == "mean":
            body = self.closed(first)
            if all(shape(x.var).columns == t.ONE for x in body.find(m.Gradient)):
                body = without_gradients(body)  # In a symmetric matrix, conventions differ.
            return shortest(self.mean(body, given))
        if stat.name == "mode":
            peak, needs = self.kernel(self.closed(first), given).peak()
            self.cite(stationary_point.LEMMA)
            self.require(*needs)
            return self.algebra.tidy(peak)
        if stat.name == "kl" or (stat.name == "entropy" and isinstance(first, Dist)):
            dists = [
                self.closed(x if isinstance(x, Dist | Law) else Law(x, stat.given))
                for x in stat.args
            ]
            return self._information(*dists)  # type: ignore[arg-type]
        if stat.name == "entropy" and not self._is_whole(At(first, first)):
            return self._information(self.law(first, given))
        if stat.name in ("var", "cov"):
            x, y = (self._deviation(self.closed(arg), given) for arg in (first, stat.args[-1]))
            return shortest(self.mean(m.MatMul((x, m.Transpose(y))), given))
        if (defined := through_means(Stat(stat.name, stat.args, at(*given)))) is None:
            raise CannotDerive(f"with matrices, no closed form is known for {stat}")
        return self.algebra.tidy(self.closed(defined))

    def _deviation(self, term: Term, given: Symbols) -> Term:
        return term - self.mean(term, given)

    def _information(self, dist: Dist, other: Dist | None = None) -> Term:
        """The entropy, or the divergence from another distribution on the same set."""
        if other and (other.support != dist.support or not shape(other).matches(shape(dist))):
            raise CannotDerive("the two distributions are not on the same set")
        x = like("#x", shape(dist))
        own = f.log(dist.density(x)) - self._log_total(dist, x)
        log = own - f.log(other.density(x)) + self._log_total(other, x) if other else -own
        return self.mean_under(self.kernel_of(dist, x), log)

    def _log_total(self, dist: Dist, x: t.Sym) -> Term:
        return t.ZERO if dist.family.normalised else self.kernel_of(dist, x).log_total

    def standard(self, dist: Dist) -> Dist:
        """The same distribution, in its family's default convention."""
        return self.kernel_of(dist, like("#x", shape(dist))).dist
