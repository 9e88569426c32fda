"""Distributions and means in a model, by the rules of probability and the two integrals.

Variables and their values are the same symbols here, and `given` is a set of them. Where every
stated distribution is proper, an integral of their product is finite, so it needs no condition.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.lemmas import generating_function
from symbayes.kernel.multivariate import combinations as c
from symbayes.kernel.multivariate import polynomials
from symbayes.kernel.multivariate.combinations import Product
from symbayes.kernel.multivariate.integrals import Integrator
from symbayes.kernel.multivariate.kernels import Gaussian, Kernel, Student, Wishart, like, student
from symbayes.kernel.multivariate.logarithms import exp_of
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.multivariate import NORMAL, Piece, definite
from symbayes.model.network import Network, Symbols, is_improper
from symbayes.model.parts import is_call, joined_to
from symbayes.model.quantities import Stat
from symbayes.model.shapes import partition, shape
from symbayes.model.substitution import replaced, substitute
from symbayes.model.terms import Sym, Term

_Found = TypeVar("_Found")


def inner_product(left: Term, right: Term) -> Term:
    if shape(left) == m.SCALAR:
        return t.Mul((left, right))
    product = m.MatMul((m.Transpose(left), right))
    return product if shape(left).columns == t.ONE else m.Trace(product)


class Inference(Integrator):
    def __init__(self, network: Network, scope: Scope, conditions: Iterable[Term]) -> None:
        super().__init__(scope, conditions)
        self.network = network
        self._memory: dict[Hashable, tuple[Any, Any]] = {}

    def once(self, key: Hashable, work: Callable[[], _Found]) -> _Found:
        """Do a piece of work, or cite again the lemmas that it took the first time."""
        if key not in self._memory:
            before, self.used = self.used, {}
            try:
                self._memory[key] = work(), self.used
            finally:
                self.used = before
        found: _Found = self._memory[key][0]
        self.used.update(self._memory[key][1])
        return found

    def stated(self, of: Term, given: Symbols) -> Dist | None:
        """The distribution that the model states, if nothing given changes it."""
        network = self.network
        for symbol in network.among(of):
            variable = network.variables[symbol]
            is_draw = isinstance(of, t.Idx) and of.base == symbol and variable.count
            is_held = network.parents(symbol) <= given and not network.evidence(symbol, given)
            if (is_draw or of == variable.one_draw) and is_held:
                return variable.draw(of.index) if isinstance(of, t.Idx) else variable.dist
        return None

    def subject(self, stat: Stat) -> Sym | None:
        """A variable whose distribution is the first of an entropy or a divergence."""
        variables = self.network.variables.values()
        own = [v.symbol for v in variables if v.dist == stat.args[0] and v.one_draw == v.symbol]
        return next((x for x in own if not self.network.parents(x)), None)

    def law(self, of: Term, given: Symbols) -> Dist:
        """The distribution of a variable, or of a linear function of variables."""
        if (dist := self.stated(of, given)) is not None:
            return dist
        return self.once((of, given), lambda: self._law(of, given))

    def _law(self, of: Term, given: Symbols) -> Dist:
        network = self.network
        own = network.among(of) - given
        is_whole = isinstance(of, Sym) and of in own and not network.variables[of].count
        if isinstance(of, Sym) and is_whole and network.is_positive(of):
            return self.by_bayes(of, given)
        if (scale := network.inverted(of)) and scale in own:
            kernel = self.kernel_of(self.law(scale, given), scale)
            assert isinstance(kernel, Wishart)
            return replace(kernel, inverted=not kernel.inverted).dist
        if not own or any(map(network.is_positive, own)):
            raise CannotDerive(f"no distribution is known for {of}")
        if scales := self.hidden_scales(own, given):
            return self.as_mixture(of, scales[0], given)
        if isinstance(of, Sym) and is_whole:
            is_student = not self._is_gaussian(of)
            if (
                network.evidence(of, given)
                or is_student
                or (not network.is_proper and self._is_flat(of))
            ):
                return self.by_bayes(of, given)
        elif len(own) == 1 and not self._is_gaussian(x := next(iter(own))):
            return self._of_student(of, self.kernel_of(self.law(x, given), x), given)
        return self.by_generating_function(of, given)

    def _of_student(self, of: Term, kernel: Kernel, given: Symbols) -> Dist:
        """Student's t is a scale mixture of Normals, and a linear map acts on them all alike."""
        if not isinstance(kernel, Student):
            return self.by_generating_function(of, given)
        argument, (freedom, centre, scale) = like("#t", shape(of)), kernel.dist.args
        normal = replace(kernel.inner, precision=m.Inverse(scale), centre=centre)
        function = self.mean_under(normal, f.exp(inner_product(argument, of)))
        image = self.generated_by(function, argument, has_density=False)
        return student(freedom, *image.args)

    def _is_flat(self, symbol: Sym) -> bool:
        return is_improper(self.network.variables[symbol].dist)

    def _is_gaussian(self, symbol: Sym) -> bool:
        dist = self.network.variables[symbol].dist
        return any(is_call(x, "exp") for x in dist.family.density.walk())

    def hidden_scales(self, symbols: Symbols, given: Symbols) -> list[Sym]:
        """The scales, not given, that share a factor with these variables or with what does."""
        network = self.network
        groups = [
            network.among(x) - given for x in network.factors(network.ancestry(symbols | given))
        ]
        reached = joined_to(symbols, groups)
        return [x for x in network.in_order(reached - symbols) if not network.is_free(x)]

    def point(self, of: Term) -> Sym:
        """A symbol for the value of a term."""
        return of if isinstance(of, Sym) else like("#u", shape(of))

    def as_mixture(self, of: Term, scale: Sym, given: Symbols) -> Dist:
        """p(x | y) = ∫ p(x | s, y) p(s | y) ds."""
        inner, x = self.law(of, given | {scale}), self.point(of)
        if scale not in inner.free:
            return inner
        log = self.log_of(Density(inner, x), Density(self.law(scale, given), scale))
        mixed = self.read(log, scale, positive=True, finite=True).log_total
        return self.read(mixed, x, positive=False, finite=True).dist

    def by_generating_function(self, of: Term, given: Symbols) -> Dist:
        argument = like("#t", shape(of))
        if not isinstance(of, m.Block) or of.width > 1:
            found = self.mean(f.exp(inner_product(argument, of)), given)
            return self.generated_by(found, argument, has_density=isinstance(of, Sym | t.Idx))
        parts = [like(f"#t{place}", shape(cell)) for place, cell in enumerate(of.cells)]
        log = f.log(self.mean(f.exp(t.add(*map(inner_product, parts, of.cells))), given))
        polynomials.quadratic(
            self.algebra, substitute(log, _blocks(m.Block(tuple(parts), 1), argument)), argument
        )
        centres = [self.mean(cell, given) for cell in of.cells]
        gaps = [cell - centre for cell, centre in zip(of.cells, centres, strict=True)]
        cells = [self.mean(m.MatMul((x, m.Transpose(y))), given) for x in gaps for y in gaps]
        self.cite(generating_function.LEMMA)
        return NORMAL(
            m.Block(tuple(centres), 1), m.Block(tuple(map(self.algebra.shortest, cells)), len(gaps))
        )

    def generated_by(self, function: Term, argument: Sym, *, has_density: bool) -> Dist:
        """The Normal distribution with this generating function, by the Gaussian integral."""
        algebra = self.algebra
        try:
            centre, rows, columns = polynomials.quadratic(algebra, f.log(function), argument)
        except polynomials.NotOfThatForm:
            raise CannotDerive("it is not Normal, and no other family is looked for") from None
        covariance = algebra.tidy(-rows)
        self.cite(generating_function.LEMMA)
        self.require(*(() if has_density else definite(covariance)), implicit=True)
        inverses = (algebra.tidy(m.Inverse(part)) for part in (covariance, columns))
        return Gaussian(algebra, argument, t.ZERO, centre, *inverses).dist

    def bayes_factors(self, x: Sym, given: Symbols) -> list[Term]:
        """Densities whose product is proportional to that of x: the likelihood, then the prior."""
        network = self.network
        data = network.evidence(x, given) - network.whole(x)
        rest = given - data
        if (network.whole(x) - {x}) | network.parents(x) <= given and not data:
            return [network.factor(x)]
        if network.evidence(x, rest):
            raise CannotDerive(f"no distribution is known for {x} given only some other blocks")
        if not self._is_gaussian(x) and not network.parents(x) <= given:
            raise CannotDerive(f"no distribution is known for {x} unless its parents are given")
        return [*self.densities(data, rest | {x}), Density(self.law(x, rest), x)]

    def by_bayes(self, x: Sym, given: Symbols) -> Dist:
        network = self.network
        if network.is_positive(x):
            log = self.log_joint(given | {x}, about=x)
        else:
            log = self.log_of(*self.bayes_factors(x, given)[::-1])
        return self.read(log, x, positive=network.is_positive(x), finite=network.is_proper).dist

    def connected(self, symbols: Symbols, about: Sym | None) -> tuple[list[Term], list[Sym]]:
        """The factors of the joint density, and the variables to integrate out, innermost first.

        With a variable that it is `about`, those that have no bearing on it are left out.
        """
        network = self.network
        everything = network.ancestry(symbols)
        factors, hidden = network.factors(everything), everything - symbols
        if about is not None:
            reached = joined_to([about], [one.free & (hidden | {about}) for one in factors])
            factors, hidden = [one for one in factors if one.free & reached], hidden & reached
        if any(network.variables[x].count for x in hidden):
            raise CannotDerive("with matrices, draws that are not given cannot be integrated out")
        return factors, network.in_order(hidden)[::-1]

    def log_joint(self, symbols: Symbols, about: Sym | None = None) -> Term:
        """The logarithm of their density, or with `about` the part that depends on that one."""
        factors, hidden = self.connected(symbols, about)
        log, network = self.log_of(*factors[::-1]), self.network
        for x in hidden:
            kernel = self.read(log, x, positive=network.is_positive(x), finite=network.is_proper)
            log = self.algebra.tidy(kernel.log_total)
        return log

    def densities(self, symbols: Symbols, given: Symbols) -> list[Term]:
        """The factors of p(symbols | given), by the chain rule."""
        network, found = self.network, []
        left = network.in_order(symbols)
        while left:
            x = left[0]
            own = network.whole(x) if network.whole(x) <= set(left) else frozenset((x,))
            if self.stated(network.variables[x].one_draw, given) and own == network.whole(x):
                found.append(network.factor(x))
            else:
                own = frozenset((x,))
                found.append(self._density(x, given))
            given, left = given | own, [y for y in left if y not in own]
        return found[::-1]

    def _density(self, x: Sym, given: Symbols) -> Term:
        if not self.network.variables[x].count:
            with suppress(CannotDerive):
                return Density(self.law(x, given), x)
        return self.by_ratio(frozenset((x,)), given)

    def by_ratio(self, symbols: Symbols, given: Symbols) -> Term:
        if not given and not self.network.is_proper:
            raise CannotDerive("with an improper prior, the data have no density")
        return exp_of(self.algebra, self.log_joint(symbols | given) - self.log_joint(given))

    def innermost(self, body: Term, given: Symbols) -> tuple[Sym, Symbols] | None:
        """The variable over which to average first, and all that is held while that is done."""
        network = self.network
        left = network.among(body) - given
        if not left:
            return None
        x = [one for one in network.variables if one in left][-1]
        own = network.whole(x) - given
        held = given | (left - own)
        if not network.evidence(x, held):
            return x, held | network.parents(x)
        x = network.in_order(left)[-1]
        held = given | (left - {x})
        scales = self.hidden_scales(frozenset((x,)), held) if network.is_free(x) else []
        return x, held.union(scales)

    def mean(self, body: Term, given: Symbols) -> Term:
        """By total expectation, one variable at a time."""
        while (step := self.innermost(body, given)) is not None:
            body = self.averaged(body, *step)
        return body

    def averaged(self, body: Term, x: Sym, held: Symbols) -> Term:
        variable = self.network.variables[x]
        if variable.count:
            return self._over_draws(body, x, held)
        if isinstance(variable, Piece) and self.stated(variable.whole, held):
            whole = like("#whole", shape(variable.whole))
            body = replaced(body, {variable.whole: whole})
            body = substitute(body, _blocks(variable.whole, whole))
            return self.mean_under(self.kernel_of(variable.dist, whole), body)
        return self.mean_under(self.kernel_of(self.law(x, held), x), body)

    def _over_draws(self, body: Term, x: Sym, held: Symbols) -> Term:
        """The mean of a function of one draw, of a sum of such, or of the exponential of a sum."""
        variable, algebra = self.network.variables[x], self.algebra
        if not self.stated(variable.one_draw, held):
            raise CannotDerive(f"no distribution is known for the draws of {x}")

        def of_one(term: Term) -> Term:
            draws = {part for part in term.find(t.Idx) if part.base == x}
            if len(draws) != 1 or not all(draw.index.free <= term.free for draw in draws):
                return self._over_several(term, x) if draws else term
            (draw,), own = draws, like("#draw", shape(x))
            kernel = self.kernel_of(variable.draw(draw.index), own)
            return self.mean_under(kernel, replaced(term, {draw: own}))

        if is_call(body, "exp") and body.has(t.Sum):
            parts = algebra.expand(body.args[0], frozenset((x,)))
            if sum(c.mentions(*item, {x}) for item in parts.items()) > 1:
                raise CannotDerive(f"no mean is known of {body}")

            def log_mean(product: Product, coefficient: forms.Form) -> Term:
                return f.log(
                    of_one(f.exp(c.product_term(algebra.scope, product, coefficient, m.SCALAR)))
                )

            return exp_of(
                algebra, polynomials.linearly(algebra, body.args[0], x, log_mean, m.SCALAR)
            )

        def change(product: Product, coefficient: forms.Form) -> Term:
            return of_one(c.product_term(algebra.scope, product, coefficient, shape(body)))

        return algebra.tidy(polynomials.linearly(algebra, body, x, change, shape(body)))

    def _over_several(self, term: Term, x: Sym) -> Term:
        """The mean of a product that is linear in each of two draws, which may be the same one."""
        draws = list(dict.fromkeys(p for p in term.find(t.Idx) if p.base == x))
        if len(draws) != 2 or not all(draw.index.free <= term.free for draw in draws):
            raise CannotDerive(f"no mean is known of {term}")
        variable, size = self.network.variables[x], shape(x)
        own = [like(f"#draw{place}", size) for place in (0, 1)]
        each = [
            self.kernel_of(variable.draw(d.index), one) for d, one in zip(draws, own, strict=True)
        ]
        apart = self.mean_under(
            each[1], self.mean_under(each[0], replaced(term, dict(zip(draws, own, strict=True))))
        )
        same = self.mean_under(each[0], replaced(term, dict.fromkeys(draws, own[0])))
        return apart + m.MatMul((f.delta(draws[0].index, draws[1].index), same - apart))

    def kernel(self, of: Term, given: Symbols) -> Kernel:
        return self.kernel_of(self.law(of, given), self.point(of))


def _blocks(whole: Term, name: Sym) -> dict[Sym, Term]:
    """Each block of a vector, as a matrix times the whole."""
    assert isinstance(whole, m.Block)
    sizes, found = partition(whole)[0], dict[Sym, Term]()
    for place, (piece, rows) in enumerate(zip(whole.cells, sizes, strict=True)):
        cells = [
            c.word_term((), m.Shape(rows, rows)) if k == place else c.zero(m.Shape(rows, size))
            for k, size in enumerate(sizes)
        ]
        if not isinstance(piece, Sym):
            raise CannotDerive("each block of a random vector has to be a letter")
        found[piece] = m.MatMul((m.Block(tuple(cells), len(cells)), name))
    return found
