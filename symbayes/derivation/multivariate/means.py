"""Means, covariances, entropies and densities in steps, on the route that a teacher takes."""

from __future__ import annotations

from contextlib import suppress

from symbayes.derivation.methods.working import Calc
from symbayes.derivation.multivariate.laws import Laws
from symbayes.errors import CannotDerive
from symbayes.kernel import rules
from symbayes.kernel.matrices.gradients import gradient
from symbayes.kernel.multivariate.combinations import LOG_TWO
from symbayes.kernel.multivariate.inference import inner_product
from symbayes.kernel.multivariate.kernels import Gaussian, Wishart
from symbayes.kernel.multivariate.logarithms import exp_of
from symbayes.kernel.multivariate.moments import by_linearity
from symbayes.kernel.multivariate.quantities import OPEN, through_means
from symbayes.kernel.multivariate.simplifier import letters_in
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.network import Symbols
from symbayes.model.parts import is_call
from symbayes.model.quantities import QUANTITIES, Law, Prob, Stat
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.substitution import replaced
from symbayes.model.terms import Sym, Term, equals
from symbayes.printing.phrases import listed


class Means(Laws):
    def value(self, term: Term) -> Term:
        """The closed form of a term, with the steps that lead to it."""
        values = self.working.values
        if term not in values:
            is_plain = isinstance(term, Stat | Prob) and not any(
                x.has(*QUANTITIES) for x in term.children()
            )
            if isinstance(term, Stat) and is_plain and self._is_general(term):
                values[term] = self._of_statistic(term, frozenset(self.network.values(term.given)))
            elif isinstance(term, Prob) and is_plain and self._is_general(term):
                values[term] = self._of_density(term)
            else:
                values[term] = self._by_parts(term, term)
            self.establish(equals(term, values[term]))
        return values[term]

    def _is_general(self, quantity: Stat | Prob) -> bool:
        return all(place.variable == place.value for place in quantity.given)

    def _by_parts(self, start: Term, defined: Term) -> Term:
        """Put in the value of each quantity of which a term is made."""
        if not defined.has(*OPEN):
            raise CannotDerive(f"{start} has no random variable of the model in it")
        parts = [] if isinstance(defined, QUANTITIES) else list(_quantities(defined))
        filled = replaced(defined, {part: self.value(part) for part in parts})
        found = self.closed(filled)
        found = found if isinstance(found, Dist) else self.algebra.shortest(found)
        calc = self.working.calc(start, self.working.so() if self.working.blocks else "")
        calc.propose(defined, rules.DEFINITION)
        calc.propose(filled, rules.SUBSTITUTE)
        return calc.step(found, rules.SIMPLIFY).done()

    def _of_statistic(self, stat: Stat, given: Symbols) -> Term:
        x, found = stat.args[0], self.closed(stat)
        if stat.name in ("mean", "var") and self._is_normal(x, given):
            return self._by_differentiating(stat, found, given)
        if stat.name in ("mean", "mgf"):
            body = x if stat.name == "mean" else f.exp(inner_product(stat.args[1], x))
            is_means = stat.name == "mgf" and stat not in self.working.terms
            calc = self.working.calc(stat, "Start from the moment generating function:" * is_means)
            calc.propose(Stat("mean", (body,), stat.given), rules.DEFINITION)
            return self._finish(calc, body, given, found)
        if stat.name in ("entropy", "kl"):
            return self._of_information(stat, given, found)
        if stat.name == "mode":
            return self._of_peak(stat, given, found)
        return self._by_parts(stat, through_means(stat) or stat)

    def _of_peak(self, stat: Stat, given: Symbols, found: Term) -> Term:
        x, working = stat.args[0], self.working
        intro = "The density is greatest where the gradient of its logarithm is zero:"
        if not isinstance(x, Sym) or self.network.variables[x].count:
            return working.calc(stat, intro).step(found, rules.PEAK).done()
        log = self.algebra.tidy(f.log(self.varying(self.log_of(Density(self.law(x, given), x)), x)))
        slope = self.algebra.tidy(gradient(log, x))
        calc = working.calc(m.Gradient(log, x), intro)
        if not calc.propose(slope, rules.GRADIENT, key=True):
            return working.calc(stat, intro).step(found, rules.PEAK).done()
        calc.done()
        return working.calc(stat, "So ").step(found, rules.PEAK).done(".", inline=True)

    def _is_normal(self, x: Term, given: Symbols) -> bool:
        if not isinstance(x, m.Mat) or x.shape.columns != t.ONE or self.network.variables[x].count:
            return False
        with suppress(CannotDerive):
            return not self.hidden_scales(frozenset((x,)), given) and isinstance(
                self.kernel(x, given), Gaussian
            )
        return False

    def _by_differentiating(self, stat: Stat, found: Term, given: Symbols) -> Term:
        """The mean or the covariance of a Normal vector."""
        x, working = stat.args[0], self.working
        if not self.stated(x, given):
            return working.calc(stat, "So ").step(found).done(".", inline=True)
        argument = self.symbol(shape(x), "t", "s", "u")
        function = Stat("mgf", (x, argument), stat.given)
        log, kernel = self.algebra.tidy(f.log(self.value(function))), self.kernel(x, given)
        assert isinstance(kernel, Gaussian)
        slope = self.algebra.tidy(kernel.centre + m.MatMul((kernel.covariance, argument)))
        if stat.name == "mean":
            calc = working.calc(
                m.Gradient(f.log(function), argument),
                "The mean is the gradient of its logarithm at ",
                equals(argument, m.Filled(0, *shape(x))),
                ":",
            )
            calc.propose(m.Gradient(log, argument), rules.SUBSTITUTE)
            calc.step(slope, rules.GRADIENT).done()
        else:
            start = m.Gradient(m.Gradient(f.log(function), argument), argument)
            calc = working.calc(
                start,
                "The covariance is the Hessian of its logarithm at ",
                equals(argument, m.Filled(0, *shape(x))),
                ":",
            )
            calc.propose(m.Gradient(slope, argument), rules.GRADIENT)
            calc.step(found, rules.GRADIENT).done()
        return working.calc(stat, "So ").step(found).done(".", inline=True)

    def _finish(self, calc: Calc, body: Term, given: Symbols, found: Term) -> Term:
        """Go on from the mean of the body to its closed form."""
        step = self.innermost(body, given)
        if step is None or step[1] != given or self.network.variables[step[0]].count:
            self.show_mean(calc, body, given)
        elif not self._by_moments(calc, Stat("mean", (body,), self.places(given))):
            self._as_integral(calc, body, step[0], given)
        if not calc.end.has(*OPEN):
            found = min(self.algebra.tidy(calc.end), found, key=letters_in)
        return calc.step(found, rules.SIMPLIFY).done()

    def _by_moments(self, calc: Calc, mean: Stat) -> bool:
        try:
            linear = by_linearity(self, mean)
        except CannotDerive:
            return False
        if linear == mean or not calc.propose(linear, rules.LINEARITY, key=True):
            return False
        values = {part: self.closed(part) for part in _quantities(linear)}
        new = [
            equals(part, value) for part, value in values.items() if part not in self.working.values
        ]
        for statement in new:
            self.working.values[statement.left] = self.establish(statement).right
        if new:
            lemma = self.working.known[-1].lemmas
            name = (
                "Wishart"
                if "wishart-integral" in lemma
                else "Gaussian"
                if "gaussian-integral" in lemma
                else "Gamma"
            )
            calc.intro = (f"The {name} integral gives ", *listed([(x,) for x in new]), ". So")
        filled = replaced(linear, values)
        calc.propose(filled, rules.SUBSTITUTE)
        return True

    def _as_integral(self, calc: Calc, body: Term, x: Sym, given: Symbols) -> None:
        with suppress(CannotDerive):
            dist = self.law(x, given)
            kernel, total = self.kernel_of(dist, x), dist.support.total
            if calc.steps and calc.steps[-1].reason == rules.DEFINITION.words:
                calc.steps.pop()
            calc.propose(total(m.matmul(body, Density(dist, x)), x), rules.DEFINITION)
            if is_call(body, "exp") and isinstance(kernel, Gaussian):
                tilted, gain = kernel.tilted(body.args[0])
                moved = t.mul(exp_of(self.algebra, gain), Density(tilted.dist, x))
                calc.propose(total(moved, x), rules.COMPLETE_SQUARE, key=True)
                calc.intro = calc.intro or ("Complete the square under the integral:",)
            elif isinstance(kernel, Wishart):
                self._by_normaliser(calc, body, kernel, dist)

    def _by_normaliser(self, calc: Calc, body: Term, kernel: Wishart, dist: Dist) -> None:
        """Show the integral that is differentiated, with its constant set apart."""
        x, constant = kernel.var, exp_of(self.algebra, kernel.constant)
        own = self.varying(kernel.log, x)
        calc.propose(dist.support.total(m.MatMul((constant, body, own)), x), rules.WRITE_DENSITY)
        if is_scalar(x):
            return
        if body == f.log(m.Det(x)):
            calc.intro = (
                "Differentiating the kernel in its power brings in the factor ",
                body,
                ":",
            )
        elif body == (x if kernel.inverted else m.Inverse(x)):
            calc.intro = ("Integration by parts absorbs the factor ", body, ":")
        elif body in (x, m.Inverse(x)):
            total = exp_of(self.algebra, kernel.log_total - kernel.constant)
            self.working.calc(dist.support.total(own, x), "The kernel has the integral").step(
                total
            ).done()
            calc.intro = (
                "Its gradient in the matrix of the exponent brings in the factor ",
                body,
                ":",
            )

    def _of_information(self, stat: Stat, given: Symbols, found: Term) -> Term:
        calc = self.working.calc(stat)
        if stat.name == "kl" and not all(isinstance(x, Dist) for x in stat.args):
            laws = [x if isinstance(x, Dist | Law) else Law(x, stat.given) for x in stat.args]
            stat = Stat("kl", tuple(map(self.closed, laws)))
            calc.step(stat, rules.SUBSTITUTE)
        x = self.subject(stat) or stat.args[0]
        if isinstance(x, Sym) and not self.network.variables[x].count:
            logs = [
                self.log_of(Density(dist, x))
                for dist in (self.law(x, given), *stat.args[1:])
                if isinstance(dist, Dist)
            ]
            body = self.algebra.tidy(logs[0] - logs[1] if len(logs) > 1 else -logs[0])
            calc.propose(through_means(stat), rules.DEFINITION)
            mean = Stat("mean", (body,), stat.given)
            if calc.propose(mean, rules.WRITE_DENSITIES):
                return self._finish(calc, body, given, found)
        return calc.step(found).done()

    def _of_density(self, density: Prob) -> Term:
        network, calc = self.network, self.working.calc(density, "So" * bool(self.working.blocks))
        given = frozenset(network.values(density.given))
        if all(
            place.variable == place.value and place.value in network.variables
            for place in density.of
        ):
            own = frozenset(network.values(density.of))
            factors, hidden = self.connected(own, None) if not given else ([], [])
            if hidden and (len(hidden) > 1 or any(network.variables[x].count for x in own)):
                return self._evidence(density, own, factors, hidden)
            named = t.mul(*self.densities(own, given))
            calc.intro = ("So",) if self.working.blocks else ()
            calc.propose(named, rules.DEFINITION, key=True)
            return calc.step(self.with_formulas(named), rules.WRITE_DENSITY).done()
        return calc.step(self.closed(density)).done()

    def _evidence(
        self, density: Prob, own: Symbols, factors: list[Term], hidden: list[Sym]
    ) -> Term:
        """The joint density, integrated over one unknown after the other."""
        logs = [self.log_of(*factors[::-1])]
        for place, x in enumerate(hidden):
            logs.append(self.without(logs[-1], x, own.union(hidden[place + 1 :]))[0])
        calc = self.working.calc(density, "The evidence is the integral of the joint density:")
        calc.propose(self.over(hidden, self.conditionals(factors)), rules.SUM_AND_PRODUCT, key=True)
        logs[-1] = self._with_twos_counted(logs[-1])
        for place, log in enumerate(logs[1:], 1):
            calc.step(self.over(hidden[place:], exp_of(self.algebra, log)))
        return calc.done()

    def _with_twos_counted(self, log: Term) -> Term:
        """Names are written out in the power of 2, where they cancel."""
        scope, parts = self.algebra.scope, dict(self.algebra.expand(log))
        if (power := parts.pop(LOG_TWO, None)) is None:
            return log
        counted = self.working.model.expand(scope.write(power))
        return self.algebra.tidy(t.Mul((counted, f.log(2))) + self.algebra.write(parts))


def _quantities(term: Term) -> dict[Term, None]:
    """The outermost quantities of a term, as they first occur."""
    if isinstance(term, Stat | Prob):
        return {term: None}
    if isinstance(term, t.Binder):
        return {}
    return {found: None for child in term.children() for found in _quantities(child)}
