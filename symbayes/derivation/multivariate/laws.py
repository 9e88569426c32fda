"""Distributions in steps: by Bayes' rule, by a generating function, or as a scale mixture."""

from __future__ import annotations

from dataclasses import replace

from symbayes.derivation.methods.working import Calc
from symbayes.derivation.multivariate.naming import Naming
from symbayes.errors import CannotDerive, InternalError
from symbayes.kernel import rules
from symbayes.kernel.argument import Text
from symbayes.kernel.multivariate import combinations as c
from symbayes.kernel.multivariate import polynomials
from symbayes.kernel.multivariate.inference import inner_product
from symbayes.kernel.multivariate.kernels import Gaussian
from symbayes.kernel.multivariate.logarithms import exp_of
from symbayes.kernel.multivariate.simplifier import letters_in
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.multivariate import NORMAL, Piece
from symbayes.model.network import Symbols
from symbayes.model.quantities import At, Law, Prob, Stat, at
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.substitution import replaced
from symbayes.model.terms import Relation, Sym, Term

_GENERATED = "That is the generating function of a Normal distribution, so "
_BAYES = "By Bayes' rule, the posterior is proportional to the likelihood times the prior:"


class Laws(Naming):
    """Each way in which the kernel finds a distribution, with the steps that show it.

    `restated` has a second formula for some names, which is the one that the result gives.
    """

    restated: dict[Term, Term]
    _is_prior = False

    @property
    def _blocks(self) -> dict[Term, Term]:
        """The names for sums of matrices, such as a Schur complement."""
        return {
            value: name
            for name, value in self.names.items()
            if isinstance(value, t.Add) and "|" in name.name
        }

    def places(self, symbols: Symbols) -> tuple[At, ...]:
        ordered = [x for x in self.network.variables if x in symbols]
        return at(*sorted(ordered, key=lambda x: x in self.fixed))

    def establish(self, statement: Relation) -> Relation:
        """Have the checker prove a result, which later steps may then cite."""
        theorem = self.working.prove(statement)
        if theorem is None:
            raise InternalError(f"the checker refused {statement}")
        self.working.require(*theorem.conditions)
        self.working.known.append(theorem)
        return statement

    def _conclude(self, calc: Calc, of: Term, given: Symbols, dist: Dist, lead: str) -> Dist:
        calc.done(lead, self.establish(Relation("~", Law(of, self.places(given)), dist)), ".")
        return dist

    def varying(self, log: Term, *symbols: Sym) -> Term:
        """The exponential, without its factors that are free of the symbols."""
        parts = self.algebra.expand(log)
        kept = {x: value for x, value in parts.items() if c.mentions(x, value, set(symbols))}
        return exp_of(self.algebra, self.algebra.write(kept))

    def kernels(self, factors: list[Term], *symbols: Sym) -> Term:
        found = [self.varying(self.log_of(factor), *symbols) for factor in factors]
        return t.mul(*[kernel for kernel in found if kernel != t.ONE])

    def by_bayes(self, x: Sym, given: Symbols) -> Dist:
        network = self.network
        if network.is_positive(x):
            return self._of_scale(x, given)
        before, self._is_prior = self._is_prior, True
        try:
            factors = self.bayes_factors(x, given)
        finally:
            self._is_prior = before
        log, data = self.log_of(*factors[::-1]), network.evidence(x, given) - network.whole(x)
        mark = (
            ""
            if data
            else "|".join(y.name.partition("_")[2] or y.name for y in (x, *network.whole(x) - {x}))
        )
        dist = self.with_names(
            self.read(log, x, positive=False, finite=True).dist, self._first_of(x), mark
        )
        start = Prob(at(x), self.places(given))
        if data:
            intro = _BAYES
            likelihood = Prob(self.places(data), self.places(given - data | {x}))
            whole: Term = likelihood * Prob(at(x), self.places(given - data))
        else:
            intro = (
                "As a function of one block, the joint density is proportional to the conditional:"
            )
            whole = Prob(self.places(network.whole(x)), self.places(given - network.whole(x)))
        calc = self.working.calc(start, intro, variables=(x,))
        calc.propose(whole, rules.BAYES, relation="∝", key=True)
        calc.propose(self.kernels(factors, x), rules.DROP_FACTORS(x), relation="∝")
        calc.propose(self._expanded(log, x), rules.EXPAND(x), relation="∝")
        square = self.varying(self.log_of(Density(dist, x)), x)
        calc.propose(square, rules.COMPLETE_SQUARE, relation="∝", key=True)
        calc.step(Density(dist, x), rules.KERNEL(dist, x), relation="∝")
        self._conclude(calc, x, given, dist, "Two proportional densities are equal, so ")
        is_filter = len(data) == 1 and not self.stated(x, given - data) and len(dist.args) == 2
        if (
            is_filter
            and self.stated(next(iter(data)), given - data | {x})
            and not network.variables[next(iter(data))].count
            and shape(x).columns == t.ONE
        ):
            self._with_gain(x, next(iter(data)), given - data, dist)
        return dist

    def _first_of(self, x: Sym) -> Dist:
        """The distribution of x, or of the earliest state of the same shape that it comes from."""
        network = self.network
        states = [y for y in network.in_order(network.ancestry([x])) if shape(y) == shape(x)]
        return network.variables[next(filter(network.is_free, states))].dist

    def _expanded(self, log: Term, x: Sym) -> Term | None:
        """A Gaussian kernel as exp(−½ xᵀPx + xᵀh)."""
        try:
            linear, rows, columns = polynomials.quadratic(self.algebra, log, x)
        except CannotDerive:
            return None
        if is_scalar(x) or shape(columns) != m.SCALAR:
            return None
        tidy, turned = self.algebra.tidy, m.Transpose(x)
        rows, linear = (tidy(replaced(part, self._blocks)) for part in (rows, linear))
        parts = [tidy(-m.MatMul((t.ONE / 2, turned, rows, x))), tidy(m.MatMul((turned, linear)))]
        return f.exp(t.add(*[part for part in parts if part != t.ZERO]))

    def _with_gain(self, x: Sym, y: Sym, rest: Symbols, dist: Dist) -> None:
        """The update of a filter once more, as a correction to its prediction."""
        tidy, (centre, spread) = self.algebra.tidy, self.law(x, rest).args
        prediction = self.kernel_of(self.law(x, rest), x)

        def mean(body: Term) -> Term:
            return self.mean_under(prediction, self.averaged(body, y, rest | {x}))

        gaps = [one - mean(one) for one in (x, y)]
        across, own = (mean(m.MatMul((gap, m.Transpose(gaps[1])))) for gap in gaps)
        gain = self.named(tidy(m.MatMul((across, m.Inverse(own)))), "K", "G")
        corrected = (
            tidy(centre + m.MatMul((gain, gaps[1]))),
            tidy(spread - m.MatMul((gain, m.Transpose(across)))),
        )
        intro: Text = ("With the gain ", gain, ", the update is a correction to the prediction:")
        for name, value in reversed(list(zip(dist.args, corrected, strict=True))):
            calc = self.working.calc(name, *intro)
            if name in self.names and calc.propose(value, rules.WOODBURY, key=True):
                calc.done()
                self.restated[name] = value
                intro = ("and",)

    def without(self, log: Term, x: Sym, given: Symbols) -> tuple[Term, Term | None]:
        """The logarithm with x integrated out, and before that with its square completed."""
        kernel = self.read(log, x, positive=self.network.is_positive(x), finite=True)
        dist = self.law(x, given)
        if not isinstance(kernel, Gaussian):
            rate = self.kernel_of(dist, x)
            named = replace(kernel, order=rate.order, rate=rate.rate)  # type: ignore[attr-defined,call-arg]
            return self.algebra.tidy(named.log_total), None
        own = self.kernel_of(dist, x)
        assert isinstance(own, Gaussian)
        short = replace(kernel, precision=own.precision, columns=own.columns)
        options = (short, replace(short, centre=own.centre))
        best = min(options, key=lambda option: letters_in(self.algebra.tidy(option.log_height)))
        square = f.log(self.varying(own.log, x))
        return self.algebra.tidy(best.log_total), self.algebra.tidy(best.log_height) + square

    def _of_scale(self, x: Sym, given: Symbols) -> Dist:
        network = self.network
        factors, hidden = self.connected(given | {x}, x)
        logs, squares = [self.log_of(*factors[::-1])], list[Term | None]()
        for place, other in enumerate(hidden):
            log, square = self.without(logs[-1], other, given.union([x], hidden[place + 1 :]))
            logs, squares = [*logs, log], [*squares, square]
        kernel = self.read(logs[-1], x, positive=True, finite=True)
        dist = self.with_names(kernel.dist, network.variables[x].dist)
        start = Prob(at(x), self.places(given))
        if hidden:
            calc = self.working.calc(
                start,
                "For ",
                x,
                ", integrate the joint density over ",
                hidden[0],
                ":",
                variables=(x,),
            )
            calc.propose(
                self.over(hidden, self.conditionals(factors)),
                rules.SUM_AND_PRODUCT,
                relation="∝",
                key=True,
            )
            calc.propose(
                self.over(hidden, self.kernels(factors, x, *hidden)),
                rules.WRITE_DENSITIES,
                relation="∝",
            )
            if len(hidden) == 1 and squares[0] is not None:
                height, square = squares[0].children()[:-1], squares[0].children()[-1].children()[0]
                completed = t.mul(self.varying(t.add(*height), x), square)
                calc.propose(self.over(hidden, completed), rules.COMPLETE_SQUARE, relation="∝")
            calc.step(self.varying(self.log_of(Density(dist, x)), x), relation="∝")
        else:
            intro = _BAYES
            calc = self.working.calc(start, intro, variables=(x,))
            calc.propose(self.conditionals(factors), rules.BAYES, relation="∝", key=True)
            calc.propose(self.kernels(factors, x), rules.DROP_FACTORS(x), relation="∝")
            collected = self.varying(self.log_of(Density(dist, x)), x)
            reason = rules.COLLECT_POWERS if is_scalar(x) else rules.ONE_TRACE
            calc.propose(collected, reason, relation="∝", key=True)
        calc.step(Density(dist, x), rules.KERNEL(dist, x), relation="∝")
        return self._conclude(calc, x, given, dist, "So ")

    def conditionals(self, factors: list[Term]) -> Term:
        """Stated densities by their names, as p(y | β) p(β)."""
        network, found = self.network, []
        for factor in factors:
            own = frozenset([x for x in network.variables if network.factor(x) == factor])
            found.append(Prob(self.places(own), self.places(network.among(factor) - own)))
        return t.mul(*found)

    def over(self, hidden: list[Sym], body: Term) -> Term:
        for x in hidden:
            body = self.network.variables[x].dist.support.total(body, x)
        return body

    def point(self, of: Term) -> Sym:
        return of if isinstance(of, Sym) else self.symbol(shape(of), "u", "v", "z")

    def as_mixture(self, of: Term, scale: Sym, given: Symbols) -> Dist:
        inner, x = self.law(of, given | {scale}), self.point(of)
        start = Prob((At(of, x),), self.places(given))
        if scale not in inner.free:
            self.establish(Relation("~", Law(of, start.given), inner))
            return inner
        densities = [Density(inner, x), Density(self.law(scale, given), scale)]
        dist = super().as_mixture(of, scale, given)
        calc = self.working.calc(start, "Average over ", scale, ":", variables=(x,))
        product = Prob(start.of, self.places(given | {scale})) * Prob(at(scale), start.given)
        calc.propose(self.over([scale], product), rules.SUM_AND_PRODUCT, key=True)
        log = self.log_of(*densities)
        calc.propose(
            self.over([scale], self.varying(log, x, scale)), rules.WRITE_DENSITIES, relation="∝"
        )
        total = self.read(log, scale, positive=True, finite=True).log_total
        calc.step(self.varying(total, x), relation="∝")
        kernel = self.varying(self.algebra.tidy(total, frozenset((x,))), x)
        if not is_scalar(scale):
            calc.propose(kernel, rules.DETERMINANT_LEMMA, relation="∝")
        calc.step(Density(dist, x), rules.KERNEL(dist, x), relation="∝")
        return self._conclude(calc, of, given, dist, "So ")

    def by_generating_function(self, of: Term, given: Symbols) -> Dist:
        argument = self.symbol(shape(of), "t", "s", "u")
        body = f.exp(inner_product(argument, of))
        start = Stat("mean", (body,), self.places(given))
        found = self.mean(body, given)
        calc = self.working.calc(start, "Take the moment generating function of ", of, ":")
        self._as_part_of_whole(calc, of, argument, given)
        self.show_mean(calc, body, given)
        dist = self.generated_by(found, argument, has_density=isinstance(of, Sym | t.Idx))
        if (
            any(isinstance(arg, t.Add) for arg in dist.args)
            and shape(of) != m.SCALAR
            and shape(of).columns == t.ONE
        ):
            turned, (centre, spread) = m.Transpose(argument), dist.args
            parts = [m.MatMul((turned, centre)), m.MatMul((t.ONE / 2, turned, spread, argument))]
            tidied = [x for x in map(self.algebra.tidy, parts) if x != t.ZERO]
            calc.propose(f.exp(t.add(*tidied)), rules.COLLECT(argument), key=True)
        if of in self.fixed or not self._is_prior or not isinstance(dist.args[-1], t.Add):
            return self._conclude(calc, of, given, dist, _GENERATED)
        spread = self.named(dist.args[-1], "C", "P", positive=True)
        return self._conclude(calc, of, given, dist.family(dist.args[0], spread), _GENERATED)

    def _as_part_of_whole(self, calc: Calc, of: Term, argument: Sym, given: Symbols) -> None:
        """The generating function of a block is that of the whole, with 0 for the other blocks."""
        piece = self.network.variables.get(of) if isinstance(of, Sym) else None
        if isinstance(piece, Piece) and (dist := self.stated(piece.whole, given)):
            cells = [argument if x == of else c.zero(shape(x)) for x in piece.whole.children()]
            padded, (centre, spread) = m.Block(tuple(cells), 1), dist.args[-2:]
            whole = Stat("mean", (f.exp(inner_product(padded, piece.whole)),), self.places(given))
            if dist.family == NORMAL and calc.propose(whole, rules.SIMPLIFY, key=True):
                square = m.MatMul((t.ONE / 2, m.Transpose(padded), spread, padded))
                calc.step(f.exp(inner_product(padded, centre) + square))

    def show_mean(self, calc: Calc, body: Term, given: Symbols) -> Term:
        """Go on from the mean of the body, one variable at a time."""
        places = self.places(given)
        while (step := self.innermost(body, given)) is not None:
            x, held = step
            inner = Stat("mean", (body,), self.places(held))
            body = self.averaged(body, x, held)
            if held != given:
                calc.propose(Stat("mean", (inner,), places), rules.TOTAL_EXPECTATION)
            is_random = self.innermost(body, given) is not None
            calc.step(Stat("mean", (body,), places) if is_random else body)
        return body
