"""The quantities of a model with vectors and matrices, from the values of its joint density."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from typing import ClassVar, NamedTuple

from flint import arb

from symbayes.errors import CannotDerive, CannotEvaluate
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.matrices import MatrixIntegral
from symbayes.model.multivariate import DEFINITE
from symbayes.model.network import Network, Symbols, is_improper
from symbayes.model.parts import root_of
from symbayes.model.quantities import At, Law, Prob, Stat, by_means
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.substitution import substitute
from symbayes.model.supports import POSITIVE
from symbayes.model.terms import Term
from symbayes.numeric import Undefined
from symbayes.numeric.matrices import arithmetic as a
from symbayes.numeric.matrices.arithmetic import Value
from symbayes.numeric.matrices.evaluator import Evaluator, Indices
from symbayes.numeric.matrices.fits import Bell, Cone

_formula = lru_cache(maxsize=512)(Dist.density)
_within = lru_cache(maxsize=512)(lambda support, value: support.contains(value))


class _Integrand(NamedTuple):
    """The product of positive `factors`, and a `body` to average under it.

    `scales` and `free` are the variables. With `linear`, the density of that function of the free
    ones, at `value`, is a further factor.
    """

    factors: Sequence[Term]
    scales: Sequence[Term]
    free: Sequence[Term]
    body: Term | None = None
    linear: Term | None = None
    value: Value = None


def evaluator_for(network: Network) -> type[Evaluator]:
    """The kind of evaluator that knows the quantities of this model."""
    return type("Evaluator", (_Densities,), {"network": network})


class _Densities(Evaluator):
    network: ClassVar[Network]
    _outer: _Densities | None = None
    _moved: frozenset[Term] = frozenset()

    def __call__(self, term: Term, bound: Indices = {}) -> Value:  # noqa: B006
        if self._outer is not None and term.free.isdisjoint(self._moved):
            return self._outer(term, bound)
        return super().__call__(term, bound)

    def at(self, values: Mapping[Term, Value]) -> _Densities:
        """The evaluator with these values, which shares what does not depend on them."""
        inner = type(self)(lambda key: values[key] if key in values else self.lookup(key))
        inner._outer = self
        inner._moved = frozenset([root_of(key) for key in values])
        return inner

    def other(self, term: Term, bound: Indices) -> Value:
        try:
            return self._quantity(term, bound)
        except CannotDerive as error:
            raise CannotEvaluate(str(error)) from None

    def _quantity(self, term: Term, bound: Indices) -> Value:
        if isinstance(term, Density):
            return self._density(term, bound)
        if indices := {i: t.term(int(x)) for i, x in bound.items() if i in term.free}:
            return self(substitute(term, indices))
        match term:
            case MatrixIntegral(body, var, definite):
                return self._integral(body, var, positive=definite)
            case t.Integral(body, var, t.ZERO | t.NEG_INF as low, t.INF):
                return self._integral(body, var, positive=low == t.ZERO)
            case Prob():
                return self._probability(term)
            case Stat():
                return self._given(term.given)._statistic(term, self._symbols(term.given))
        return super().other(term, bound)

    def _density(self, density: Density, bound: Indices) -> Value:
        dist = density.dist
        if not all(self.holds(fact, bound) for fact in _within(dist.support, density.at)):
            raise Undefined(f"{density.at} is outside the support")
        value = self(_formula(dist, density.at), bound)
        if dist.family.normalised or is_improper(dist):
            return value
        x = _like("#own", density.at)
        return a.times(value, a.inverse(self(dist.support.total(_formula(dist, x), x), bound)))

    def _log(self, factors: Sequence[Term]) -> arb:
        product = reduce(a.times, map(self, factors), arb(1))
        if not product > 0:
            raise Undefined("a density is not positive")
        return product.log()

    def _integrate(self, integrand: _Integrand) -> tuple[arb, Value | None]:
        """The logarithm of the total, and the mean of the body."""
        factors, scales, free, body, linear, value = integrand
        if scales:
            inner = integrand._replace(scales=scales[1:])
            rows = self.size(shape(scales[0]).rows)
            cone = Cone(lambda x: self.at({scales[0]: x})._integrate(inner), rows)
            return cone.log_total, body and cone.mean()
        if not free:
            if linear:
                raise CannotEvaluate(f"the density of {linear} is not evaluated")
            return self._log(factors), body and self(body)
        count, at = self._coordinates(free)
        bell = Bell.fitted(lambda x: at(x)._log(factors), count)
        more = bell.log_density(lambda x: at(x)(linear), value) if linear else 0
        return bell.log_total + more, body and bell.mean_of(lambda x: at(x)(body))

    def _coordinates(
        self, keys: Sequence[Term]
    ) -> tuple[int, Callable[[Sequence[Value]], _Densities]]:
        """How many entries these have in all, and the evaluator at a list of them."""
        sizes = [tuple(map(self.size, shape(key))) for key in keys]

        def at(entries: Sequence[Value]) -> _Densities:
            each = iter(entries)
            pairs = zip(keys, sizes, strict=True)
            return self.at({key: a.built(r, c, lambda *_: next(each)) for key, (r, c) in pairs})

        return sum(rows * columns for rows, columns in sizes), at

    def _weighted(self, integrand: _Integrand, body: Term) -> Value:
        """The integral with the body as a further factor."""
        if isinstance(body, t.Add) and any(map(_is_positive_factor, body.walk())):
            return reduce(a.plus, [self._weighted(integrand, part) for part in body.terms])
        if isinstance(body, t.Neg):
            return -self._weighted(integrand, body.arg)
        hidden = {x for key in (*integrand.scales, *integrand.free) for x in key.free}
        parts = list(_factors(body))
        tilts = [x for x in parts if x.free & hidden and is_scalar(x) and _is_positive_factor(x)]
        rest = [x for x in parts if x not in tilts]
        is_constant = all(x.free.isdisjoint(hidden) for x in rest)
        left = m.MatMul((t.ONE, *rest))
        whole = integrand._replace(
            factors=[*integrand.factors, *tilts], body=None if is_constant else left
        )
        log, mean = self._integrate(whole)
        return a.times(log.exp(), self(left) if is_constant else mean)

    def _integral(self, body: Term, var: t.Sym, *, positive: bool) -> Value:
        return self._weighted(_Integrand((), [var] * positive, [var] * (not positive)), body)

    def _symbols(self, places: Sequence[At]) -> Symbols:
        return frozenset(self.network.values(places))

    def _given(self, places: Sequence[At]) -> _Densities:
        moved = {x: value for x, value in self.network.values(places).items() if x != value}
        if any(self.network.variables[x].count for x in moved):
            raise CannotEvaluate("draws of vectors have to be given one by one")
        return self.at({x: self(value) for x, value in moved.items()}) if moved else self

    def _joint(self, given: Symbols, about: Symbols = frozenset()) -> _Integrand:
        """The joint density of these and all that they depend on, in what is not given."""
        network = self.network
        everything = network.ancestry(given | about)
        keys: dict[bool, list[Term]] = {True: [], False: []}
        for x in network.in_order(everything - given):
            count = network.variables[x].count
            keys[network.is_positive(x)] += (
                [x[k + 1] for k in range(self.whole(count))] if count else [x]
            )
        return _Integrand(network.factors(everything), keys[True], keys[False])

    def _log_total(self, integrand: _Integrand) -> arb:
        """It is kept by the outermost evaluator that has the same values for it."""
        hidden = {x for key in (*integrand.scales, *integrand.free) for x in key.free}
        if not hidden:
            return self._log(integrand.factors)
        indices = {v.plates[0].index for v in self.network.variables.values() if v.count}
        whole = t.Vec(tuple(integrand.factors))
        owner = self
        while owner._outer is not None and whole.free.difference(hidden, indices).isdisjoint(
            owner._moved
        ):
            owner = owner._outer
        key = t.Vec((whole, *integrand.scales, *integrand.free))
        if key not in owner._values:
            owner._values[key] = owner._integrate(integrand)[0]
        return owner._values[key]

    def _probability(self, density: Prob) -> Value:
        network, given = self.network, self._symbols(density.given)
        if (
            not given
            and not network.is_proper
            and self._joint(network.among(*density.of)).factors[1:]
        ):
            raise Undefined("with an improper prior, the data have no density")
        inner = self._given(density.given)
        first = density.of[0]
        if len(density.of) == 1 and (scale := network.inverted(first.variable)):
            jacobian = m.Det(first.value) ** -(shape(scale).rows + 1)
            return self(Prob((At(scale, m.Inverse(first.value)),), density.given) * jacobian)
        parts = first.variable.children() if isinstance(first.variable, m.Block | t.Vec) else ()
        is_split = type(first.value) is type(first.variable) and bool(parts)
        if len(density.of) > 1 or all(
            x in network.variables for x in (parts if is_split else [first.variable])
        ):
            both = self._given((*density.given, *density.of))
            above = both._log_total(both._joint(given | self._symbols(density.of)))
        else:
            joint = inner._joint(given, network.among(first.variable))
            above = inner._integrate(
                joint._replace(linear=first.variable, value=self(first.value))
            )[0]
        return (above - inner._log_total(inner._joint(given))).exp()

    def _mean(self, body: Term, given: Symbols) -> Value:
        joint = self._joint(given, self.network.among(body))
        total = self._log_total(self._joint(given) if self.network.is_proper else joint)
        return a.times(self._weighted(joint, body), (-total).exp())

    def _statistic(self, stat: Stat, given: Symbols) -> Value:
        x, y = stat.args[0], stat.args[-1]
        held = tuple([At(symbol, symbol) for symbol in given])
        match stat.name:
            case "mean":
                return self._mean(x, given)
            case "var" | "cov":
                outer = a.times(self._mean(x, given), a.transpose(self._mean(y, given)))
                return a.minus(self._mean(m.MatMul((x, m.Transpose(y))), given), outer)
            case "mgf":
                return self._mean(f.exp(m.Trace(m.MatMul((m.Transpose(y), x)))), given)
            case "entropy" if not isinstance(x, Dist):
                return -self._mean(f.log(Prob((At(x, x),), held)), given)
            case "entropy" | "kl":
                return self._information(
                    [z if isinstance(z, Dist | Law) else Law(z, held) for z in stat.args]
                )
            case "mode" if isinstance(x, t.Sym) and x in self.network.variables:
                return self._mode(x, given)
        if (defined := by_means(Stat(stat.name, stat.args, held))) is None:
            raise CannotEvaluate(f"{stat} is not evaluated in a model with matrices")
        return self(defined)

    def _information(self, laws: Sequence[Term]) -> Value:
        """The entropy of one distribution, or its divergence from another."""
        x, first = _like("#point", laws[0]), laws[0]
        own, *other = (density_of(law, x) for law in laws)
        if isinstance(first, Law):
            positive = any(map(self.network.is_positive, self.network.among(first.of)))
        else:
            positive = isinstance(first, Dist) and first.support in (POSITIVE, DEFINITE)
        body = f.log(own) - f.log(other[0]) if other else -f.log(own)
        return self._integrate(_Integrand([own], [x] * positive, [x] * (not positive), body))[1]

    def _mode(self, x: t.Sym, given: Symbols) -> Value:
        joint = self._joint(given | {x})
        if self.network.is_positive(x):
            return Cone(
                lambda value: self.at({x: value})._integrate(joint), self.size(shape(x).rows)
            ).peak
        count, at = self._coordinates([x])
        return at(Bell.fitted(lambda z: at(z)._integrate(joint)[0], count).centre.entries())(x)


def density_of(law: Term, point: Term) -> Term:
    """The density at a point of a `Law` or a `Dist`."""
    if isinstance(law, Law):
        return Prob((At(law.of, point),), law.given)
    if not isinstance(law, Dist):
        raise CannotEvaluate(f"{law} is not a distribution")
    return Density(law, point)


def _like(name: str, term: Term) -> t.Sym:
    return t.Sym(name) if is_scalar(term) else m.Mat(name, None, shape(term))


def _factors(term: Term) -> Iterator[Term]:
    if isinstance(term, t.Mul | m.MatMul):
        for factor in term.factors:
            is_flat = not isinstance(factor, m.MatMul) or all(map(is_scalar, factor.factors))
            yield from _factors(factor) if is_flat else [factor]
    elif isinstance(term, t.Div):
        yield from _factors(term.top)
        yield t.ONE / term.bottom
    else:
        yield term


def _is_positive_factor(term: Term) -> bool:
    """Whether a factor is of a kind that belongs to a kernel, and not to a polynomial."""
    match term:
        case t.Call(name):
            return name in ("exp", "sqrt")
        case Stat(name, args):
            return name == "mgf" or (name == "mean" and _is_positive_factor(args[0]))
        case t.Pow(_, exponent):
            return (t.whole_value(exponent) or -1) < 0
        case t.Div(t.Num(1), bottom):
            return bool(bottom.free)
    return isinstance(term, Density | Prob | t.Prod | m.Det | MatrixIntegral)
