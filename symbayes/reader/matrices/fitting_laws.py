"""Shapes for distributions, densities, means and integrals, and the family that a name means."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symbayes.errors import ModelError, SymbayesError
from symbayes.model import families, multivariate
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist, Family
from symbayes.model.matrices import SCALAR, Shape
from symbayes.model.parts import free_in
from symbayes.model.quantities import At, Law, Prob, Stat
from symbayes.model.shapes import shape
from symbayes.model.substitution import substitute
from symbayes.model.supports import REAL, Support
from symbayes.model.terms import ONE, Sym, Term
from symbayes.reader.claims.reading import read_distribution
from symbayes.reader.givens.context import read_givens
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.fitting import Fitted, Fitting, Misfit
from symbayes.reader.matrices.kinds import Kind, letter_of
from symbayes.reader.vocabulary import key

_ROLES = {
    "df": "degreesoffreedom", "dof": "degreesoffreedom", "nu": "degreesoffreedom",
    "cov": "covariance", "var": "covariance", "variance": "covariance", "sigma": "covariance",
    "prec": "precision", "rate": "inversescale", "mu": "mean", "loc": "mean", "location": "mean",
}  # fmt: skip
_PLACES = "abcde"
_SIZES = frozenset("dklmnpqrstDJKLMNPQT")
_KINDS: tuple[Kind, ...] = ("column", "matrix", "number")


def convention_of(name: str) -> str:
    """With the kind "row" under this name, a family is read in its second convention."""
    return f"~{name}"


def _role(word: str) -> str:
    return _ROLES.get(key(word), key(word))


class LawFitting(Fitting):
    def other(self, draft: Term) -> Fitted:
        match draft:
            case d.Named():
                return self._named(draft)
            case Density(named, at):
                law, point = self.fit(named), self.fit(at)
                self.alike("the point does not fit the distribution", law, point)
                return Density(law[0], point[0]), SCALAR  # type: ignore[arg-type]
            case At(variable, value):
                one, other = self.fit(variable), self.fit(value)
                self.alike("the value does not fit the variable", one, other)
                return At(one[0], other[0]), SCALAR
            case Law(d.Listed(items) | m.Transpose(d.Listed(items)), given):
                cells = [x.arg if isinstance(x, m.Transpose) else x for x in items]
                return self.fit(Law(m.Block(tuple(cells), 1), given))
            case Law(of, _):
                return draft.map(self._term), self.fit(of)[1]
            case Stat():
                return self._statistic(draft)
            case Prob() | t.Vec():
                return draft.map(self._term), SCALAR
            case d.Integrated():
                return self._integral(draft)
        return super().other(draft)

    def _term(self, draft: Term) -> Term:
        return self.fit(draft)[0]

    def _statistic(self, draft: Stat) -> Fitted:
        parts = [self.fit(arg) for arg in draft.args]
        term, first, last = draft.map(self._term), parts[0][1], parts[-1][1]
        if draft.name in ("mgf", "kl"):
            self.alike("these differ in shape", *parts)
        if draft.name == "corr":
            return replace(term, args=tuple(map(self.number, draft.args))), SCALAR
        if draft.name in ("var", "cov"):
            if not (self.join(first.columns, ONE) and self.join(last.columns, ONE)):
                raise self.misfit("only vectors have a covariance matrix", *parts, firm=False)
            return term, Shape(first.rows, last.rows)
        return term, first if draft.name in ("mean", "mode") else SCALAR

    def _integral(self, draft: d.Integrated) -> Fitted:
        (body, of), (var, _) = self.fit(draft.body), self.fit(draft.var)
        if not isinstance(var, Sym):
            raise self.misfit("an integral is taken over a letter", (var, SCALAR), firm=False)
        if draft.ends and not isinstance(var, m.Mat):
            return t.Integral(body, var, *map(self.number, draft.ends)), of
        return self._support(var, body).total(body, var), of

    def _support(self, var: Sym, body: Term) -> Support:
        """That of the variable's distribution, or of a density of it under the integral."""
        densities = [p.dist for p in body.find(Density) if p.at == var]
        if laws := [*densities, *filter(None, [self.laws.get(var.name)])]:
            return laws[0].family.support if isinstance(var, m.Mat) else laws[0].support
        if isinstance(var, m.Mat):
            return multivariate.support_of(var, body)
        self.doubts[f"the range of {var} is not stated"] = None
        return REAL

    def _named(self, draft: d.Named) -> Fitted:
        parts = [self.fit(arg) for arg in draft.args]
        sizes = free_in(size for own in self.stated.values() for size in own)
        if draft.size and any(x.name[0] not in _SIZES for x in draft.size.free - sizes):
            self.doubts[d.Refusal(f"the subscript of {draft.title} may be no size")] = None
        variants = families.named(draft.name, multivariate.FAMILIES)
        is_scalar = all(d.may_be_number(self.known(own)) for _, own in parts)
        is_scalar = not variants or (is_scalar and not any(x.has(m.Identity) for x in draft.args))
        if draft.formula and (not is_scalar or not families.named(draft.name)):
            return self._stated(draft.title, draft.formula, parts)
        if is_scalar:
            return self._of_numbers(draft, [self.number(arg) for arg in draft.args]), SCALAR
        keywords = [_role(word) for word in draft.keywords.split(" ")]
        chosen = [one for one in variants if set(keywords) - {""} <= set(map(_role, one.roles))]
        if not chosen or len(chosen[0].parameters) != len(parts):
            roles = ", ".join(variants[0].roles)
            raise self.misfit(f"{variants[0].title} takes ({roles})", *parts, firm=False)
        is_other = self.kinds.get(convention_of(draft.name)) == "row"
        is_other |= bool(draft.chosen and draft.chosen.convention == chosen[-1].convention)
        family = chosen[-1 if is_other else 0]
        dist, drawn = self._member(family, self._in_order(family, keywords, parts))
        if draft.size and not self.join(drawn.rows, self.size(draft.size)):
            raise self.misfit(f"its size is not {draft.size}", (dist, drawn), firm=False)
        return dist, self.known(drawn)

    def _in_order(self, family: Family, keywords: list[str], parts: list[Fitted]) -> list[Fitted]:
        """Keywords place their values, and degrees of freedom may stand first or last."""
        named = {word: part for word, part in zip(keywords, parts, strict=True) if word}
        rest = [part for word, part in zip(keywords, parts, strict=True) if not word]
        if _role(family.roles[0]) == _role("df") and _role("df") not in named:
            rest.sort(key=lambda part: self.known(part[1]) != SCALAR)
        return [named.get(_role(role)) or rest.pop(0) for role in family.roles]

    def _member(self, family: Family, parts: Sequence[Fitted]) -> Fitted:
        sizes: dict[Term, tuple[Term, Fitted]] = {}
        for parameter, part in zip(family.parameters, parts, strict=True):
            for formal, actual in zip(shape(parameter), part[1], strict=True):
                size, first = sizes.setdefault(formal, (ONE if formal == ONE else actual, part))
                if not self.join(size, actual):
                    shown = [part] if formal == ONE or first is part else [first, part]
                    raise self.misfit(f"these do not fit the {family.title}", *shown)
        drawn = [sizes[size][0] if size != ONE else ONE for size in shape(family.variable)]
        return Dist(family, tuple([term for term, _ in parts])), self.known(Shape(*drawn))

    def _stated(self, title: str, formula: d.Formula, parts: list[Fitted]) -> Fitted:
        """A family that a given defines, at the sizes of these arguments."""
        if len(parts) != len(formula.parameters):
            rule = f"{title} takes {len(formula.parameters)} parameters"
            raise self.misfit(rule, *parts, firm=False)
        for kind in _KINDS:
            rows, columns = Sym(f"{d.PROPER}{title}.rows"), Sym(f"{d.PROPER}{title}.columns")
            own = Shape(ONE if kind == "number" else rows, columns if kind == "matrix" else ONE)
            shapes = {x.name: part[1] for x, part in zip(formula.parameters, parts, strict=True)}
            inner = Fitting({**self.stated, **shapes, formula.variable.name: own}, self.kinds)
            inner.sizes = dict(self.sizes)
            try:
                inner.number(formula.density)
            except Misfit:
                continue
            (density,), drawn = inner.all([formula.density]), inner.known(own)
            self.sizes |= {n: inner.size(n) for n in inner.sizes if n not in (rows, columns)}
            letters = [inner.fit(x)[0] for x in (formula.variable, *formula.parameters)]
            variable, *parameters = [x for x in letters if isinstance(x, Sym)]
            family = multivariate.stated_family(
                title, parameters, variable, density, normalised=formula.normalised
            )
            return Dist(family, tuple([term for term, _ in parts])), drawn
        raise self.misfit(f"these do not fit the formula of {title}", *parts, firm=False)

    def _of_numbers(self, draft: d.Named, values: list[Term]) -> Term:
        """The reader of numbers knows the scalar families, so it reads one with letters put in."""
        words = ["variance" if w == "covariance" else w for w in draft.keywords.split(" ")]
        args = [f"{word} = {x}" if word else x for word, x in zip(words, _PLACES, strict=False)]
        stated = [draft.chosen] if draft.chosen and not words[-1] else []
        try:
            context = read_givens([draft.formula.text] if draft.formula else [], stated)
            dist = read_distribution(f"{draft.title}({', '.join(args)})", context)
            if dist is None:
                raise ModelError("it needs a matrix")
        except SymbayesError as error:
            rule = f"{draft.title} cannot be read here ({getattr(error, 'reason', error)})"
            raise self.misfit(rule, *[(value, SCALAR) for value in values], firm=False) from None
        others = [
            x for x in families.named(dist.family.name) if x.roles[:-1] == dist.family.roles[:-1]
        ]
        is_open = not draft.formula and not words[-1] and len(others) > 1
        if is_open and self.kinds.get(convention_of(draft.name)) == "row":
            dist = replace(dist, family=others[1])
        return substitute(dist, dict(zip(map(Sym, _PLACES), values, strict=False)))

    def fit(self, draft: Term) -> Fitted:
        found = super().fit(draft)
        match draft, found[0]:
            case t.Relation("~", Law(of)), t.Relation(_, _, Dist() as dist) if self.is_given:
                self.laws[letter_of(of)] = dist
        return found
