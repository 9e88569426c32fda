"""Names for what repeats in a derivation with matrices: the data's summaries, and parameters."""

from __future__ import annotations

from symbayes.derivation.methods.working import Working
from symbayes.kernel.multivariate.kernels import Gaussian, like
from symbayes.kernel.multivariate.quantities import Quantities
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

    def named(self, term: Term, *preferred: str, positive: bool = False) -> Term:
        names = self.names
        if not self.network.among(term) <= self.fixed:
            return term
        name = next((name for name, value in names.items() if value == term), None)
        if name is None:
            name = self.symbol(shape(term), *preferred)
            names[name] = term
            self.working.checker = self.working.checker.defining({name: term})
        if positive:
            self.require(*definite(name))
            self.needs = {fact: x for fact, x in self.needs.items() if name not in fact.free}
        return name

    def _updated(self, prior: Term | None, usual: str) -> tuple[str, ...]:
        """Names for a parameter once it is updated, such as mₙ for m₀."""
        letters = [x for x in prior.free_in_order() if shape(x) == shape(prior)] if prior else []
        letters = [x for x in letters if x not in self.network.variables]
        stems = [letters[0].name.split("_")[0]] if len(letters) == 1 else []
        symbols = self.working.model.symbols.union(
            *[shape(x).rows.free for x in self.network.variables]
        )
        marks = [mark for mark in "nN" if Sym(mark) in symbols][:1] or ["1", "2"]
        return tuple([f"{stem}_{mark}" for mark in marks for stem in (*stems, usual)])

    def with_names(self, dist: Dist, prior: Dist) -> Dist:
        """A posterior, with a name for each parameter that is a sum."""
        args, roles = list(dist.args), dist.family.roles
        is_alike = prior.family.name == dist.family.name
        for place in sorted(
            range(len(args)), key=lambda k: roles[k] not in ("covariance", "row covariance")
        ):
            value, role = args[place], roles[place]
            if not value.has(t.Add, t.Sum):
                continue
            old = prior.args[place] if is_alike else None
            usual = _USUAL.get(role, "b" if is_scalar(value) else "S")
            if "covariance" not in role:
                args[place] = self.named(
                    value, *self._updated(old, usual), positive=role not in ("mean", "location")
                )
            elif long := next(
                (x for x in value.walk() if isinstance(x, m.Inverse) and isinstance(x.arg, t.Add)),
                None,
            ):
                is_precision = old is not None and (
                    old.has(m.Inverse) or prior.family.convention == "precision"
                )
                part = long.arg if is_precision else long
                name = self.named(
                    part, *self._updated(old, "Lambda" if is_precision else usual), positive=True
                )
                args = [replaced(arg, {part: name}) for arg in args]
        return dist.family(*args)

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
