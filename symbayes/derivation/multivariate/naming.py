"""Names for what repeats in a derivation with matrices: the data's summaries, and parameters."""

from __future__ import annotations

from symbayes.derivation.methods.working import Working
from symbayes.kernel.multivariate.kernels import Gaussian, like
from symbayes.kernel.multivariate.quantities import Quantities
from symbayes.kernel.multivariate.simplifier import letters_in
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.multivariate import definite
from symbayes.model.network import Symbols
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.substitution import fresh, replaced
from symbayes.model.terms import Sym, Term

_USUAL = {
    "mean": "mu", "location": "mu", "covariance": "Sigma", "variance": "v", "shape": "a",
    "rate": "b", "degrees of freedom": "nu", "row covariance": "U",
}  # fmt: skip


class Naming(Quantities):
    """Closed forms in which names are plain symbols, while the checker sees what they stand for.

    A name hides what it depends on, so it may mention only the variables that are `fixed`.
    """

    working: Working
    names: dict[Sym, Term]
    fixed: Symbols = frozenset()

    def symbol(self, size: m.Shape, *preferred: str) -> Sym:
        """A symbol of this shape whose name is not in use."""
        used = self.working.model.symbols.union(*[x.free for x in self.working.terms])
        return like(
            fresh({Sym(x.name.replace("bm", "").rstrip("_")) for x in used}, *preferred).name, size
        )

    def shortened(self, term: Term) -> Term:
        """The term with the names that there are for its parts."""
        names = {value: name for name, value in self.names.items() if value != term}
        return (
            term.map(lambda part: replaced(part, names))
            if names and not isinstance(term, t.Binder)
            else term
        )

    def named(self, term: Term, *preferred: str, positive: bool = False) -> Term:
        names = self.names
        if not self.network.among(term) <= self.fixed:
            return term
        term = self.shortened(term)
        name = next((name for name, value in names.items() if value == term), None)
        if name is None:
            name = self.symbol(shape(term), *preferred)
            names[name] = term
            self.working.checker = self.working.checker.defining({name: term})
        if positive:
            self.require(*definite(name))
        return name

    def _updated(self, prior: Term | None, usual: str, mark: str) -> tuple[str, ...]:
        """Names for a parameter once it is updated, such as mₙ for m₀."""
        letters = [x for x in prior.free_in_order() if shape(x) == shape(prior)] if prior else []
        letters = [x for x in letters if x not in self.network.variables]
        stems = [letters[0].name.split("_")[0]] if len(letters) == 1 else []
        symbols = self.working.model.symbols.union(
            *[shape(x).rows.free for x in self.network.variables]
        )
        marks = [mark] if mark else [x for x in "nN" if Sym(x) in symbols][:1] or ["1", "2"]
        return tuple([f"{stem}_{x}" for x in marks for stem in (*stems, usual)])

    def with_names(self, dist: Dist, prior: Dist, mark: str = "") -> Dist:
        """A posterior, with a name for each parameter that is long. `mark` is their subscript."""
        args, roles = list(dist.args), dist.family.roles
        olds = prior.args if prior.family.name == dist.family.name else [None] * len(args)
        spreads = [k for k, role in enumerate(roles) if role in ("covariance", "row covariance")]
        for k in spreads:
            for part, name in self._of_spread(args[k], olds[k], prior, mark).items():
                args = [replaced(arg, {part: name}) for arg in args]
        for k, (value, role) in enumerate(zip(args, roles, strict=True)):
            is_long = value.has(t.Add, t.Sum) or letters_in(value) > 2
            if is_long and "covariance" not in role:
                names = self._updated(
                    olds[k], _USUAL.get(role, "b" if is_scalar(value) else "S"), mark
                )
                args[k] = self.named(value, *names, positive=role not in ("mean", "location"))
        named = dist.family(*args)
        self.require(*named.domain)
        return named

    def _of_spread(self, value: Term, old: Term | None, prior: Dist, mark: str) -> dict[Term, Term]:
        """A name for the sum in a covariance: a matrix, its inverse, or a count that divides it."""
        for part in value.walk():
            if isinstance(part, m.Inverse) and isinstance(part.arg, t.Add):
                is_precision = prior.family.convention == "precision" or bool(
                    old and old.has(m.Inverse)
                )
                own, usual = (part.arg, "Lambda") if is_precision else (part, "Sigma")
                return {own: self.named(own, *self._updated(old, usual, mark), positive=True)}
            if isinstance(part, t.Add) and not is_scalar(part):
                return {part: self.named(part, *self._updated(old, "Sigma", mark), positive=True)}
        counts = {x.count for x in self.network.variables.values()}
        for part in value.walk():
            if isinstance(part, t.Add) and counts & {*part.terms} and len(part.terms) == 2:
                (first,) = {*part.terms} - counts or [None]
                return {part: self.named(part, *self._updated(first, "kappa", mark), positive=True)}
        return {}

    def log_of(self, *factors: Term) -> Term:
        """Draws about a mean that is unknown are written by their average and their scatter."""
        logs = [self._summarised(x) or Quantities.log_of(self, x) for x in factors]
        return t.add(*logs)

    def _summarised(self, factor: Term) -> Term | None:
        match factor:
            case t.Prod(Density(dist, t.Idx(m.Mat() as y) as draw), i, _, n) if i not in dist.free:
                kernel = self.kernel_of(dist, like("#x", y.shape))
            case _:
                return None
        if not isinstance(kernel, Gaussian) or self.network.among(kernel.centre) <= self.fixed:
            return None
        if y not in self.fixed or y.shape.columns != t.ONE:
            return None
        stem = y.name.rstrip("_")
        average = self.named(m.MatMul((1 / n, t.Sum(draw, i, t.ONE, n))), f"{stem}bar")
        gap = draw - average
        scatter = self.named(t.Sum(m.MatMul((gap, m.Transpose(gap))), i, t.ONE, n), "S", "C", "Q")
        self.algebra.take_in(m.Is(scatter, "positive semidefinite"))
        spread = t.Mul((t.ONE / 2, m.Trace(m.MatMul((kernel.precision, scatter)))))
        return t.Mul((n, f.log(self.density(dist, average)))) - spread
