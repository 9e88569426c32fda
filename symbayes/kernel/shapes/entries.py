"""A function of a vector, split into a factor alike for every entry and factors for a few."""

from dataclasses import dataclass

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.algebra.indexed import MAX_END_TERMS
from symbayes.kernel.shapes.integrand import unknown_factor
from symbayes.model import functions as f
from symbayes.model.substitution import body_at, fresh, substitute
from symbayes.model.supports import Counts, Simplex, Support
from symbayes.model.terms import (
    ONE,
    Binder,
    CountsSum,
    Idx,
    Prod,
    Seq,
    SimplexIntegral,
    Sum,
    Sym,
    Term,
    Vec,
    mul,
    node,
)


@node
class Draws(Binder):
    """The mean of `body` over independent entries of `var`, whose distributions are `laws`."""

    size: Term
    laws: Seq


@node
class Held(Binder):
    """The simplex integral `body` with these `values` for the entries of `var` that it skips."""

    values: Vec

    @property
    def written(self) -> Term | None:
        """The integral itself, if the values are those entries' own names."""
        skipped = self.body.children()[3:]
        return self.body if self.values.items == tuple(self.var[j] for j in skipped) else None


def total_with_held(support: Support, body: Term, var: Sym, held: dict[Term, Term]) -> Term:
    """The total over a support, where the entries of `var` at some indices have values."""
    if not held:
        return support.total(body, var)
    if isinstance(support, Counts):
        return support.total(mul(*[f.delta(var[j], x) for j, x in held.items()], body), var)
    if not isinstance(support, Simplex):
        raise CannotDerive(f"the distribution of one entry of {var} is not known")
    skipping = SimplexIntegral(body, var, support.size, tuple(held))
    return Held(skipping, var, Vec(tuple(held.values())))


Vectorial = SimplexIntegral | CountsSum | Draws


@dataclass(frozen=True)
class Entries:
    """∏ₖ `general`, a function of entry k, times a factor in `named` for some distinct indices.

    If every index is named, `general` is None. `joint` is a factor in several named entries.
    """

    node: Vectorial
    inner: Scope
    k: Sym
    general: Term | None
    named: dict[Term, Form]
    joint: Form = forms.ONE

    def at(self, index: Term) -> Form:
        """All that the body has of one entry."""
        general = substitute(self.general or ONE, {self.k: index})
        return self.named[index] * self.inner.form(general)

    def over_rest(self, kind: type[Sum | Prod], body: Term) -> list[Term]:
        if self.general is None or (kind is Prod and body == ONE):
            return []
        return [kind(body, self.k, ONE, self.node.size, tuple(self.named))]

    def scalar(self, body: Term, t: Term) -> Term:
        """A function of one entry as a function of t."""
        return substitute(body, {self.node.var: Seq(t, fresh(t.free), self.node.size)})


def by_entry(scope: Scope, node: Vectorial, part: Part) -> Entries:
    inner = scope.inside(node)
    k = fresh(part.form.free | node.free | inner.bound)
    every = scope.written_out(node.var[k], k, ONE, node.size)
    held = node.skip if isinstance(node, SimplexIntegral) else ()
    indices = [scope.simplify(index) for index in held] + [e.children()[1] for e in every or ()]
    named = dict.fromkeys(indices, forms.ONE)
    general, factors = _general_factors(scope, node, part, k)
    joint = forms.ONE
    for factor in factors:
        used = _indices(factor, node.var)
        several = len(used) > 1 and isinstance(node, SimplexIntegral) and node.var not in used
        if (len(used) != 1 and not several) or not all(
            scope.in_range(j, ONE, node.size) for j in used
        ):
            raise unknown_factor(inner, factor)
        for j in used:
            named[j] = named.get(j, forms.ONE) * (forms.ONE if several else factor)
        joint *= factor if several else forms.ONE
    body = mul(*general)
    if any(p.base == node.var and p.index != k for p in body.find(Idx)):
        raise unknown_factor(inner, part.form)
    if every and general:
        named = {j: own * inner.form(substitute(body, {k: j})) for j, own in named.items()}
    return Entries(node, inner, k, None if every else body, named, joint)


def _general_factors(
    scope: Scope, node: Vectorial, part: Part, k: Sym
) -> tuple[list[Term], list[Form]]:
    """The bodies of the products over every entry, in the index k, and the other factors."""
    inner = scope.inside(node)
    general = []
    factors = [forms.of_poly(*factor) for factor in sorted(part.factors, key=hash)]
    for atom, power in sorted(part.kernel, key=hash):
        ranged = atom.term
        if isinstance(ranged, Prod) and atom.kind == "prod" and node.var not in power.free:
            short = scope.form(node.size - ranged.high).integer
            if ranged.low != ONE or short is None or not 0 <= short <= MAX_END_TERMS:
                raise unknown_factor(inner, forms.raised(atom))
            each = ranged.body if ranged.var is k else body_at(ranged, k)
            general.append(each if power == forms.ONE else each ** inner.write(power))
            # A product that stops early is the whole one, less its last factors.
            ends = [substitute(general[-1], {k: node.size - back}) for back in range(short)]
            factors += [inner.form(1 / end) for end in ends]
        else:
            factors.append(forms.raised(atom, power))
    return general, factors


def _indices(form: Form, var: Sym) -> list[Term]:
    """The indices of the entries of `var` in a form. Its use in any other way counts twice."""
    found: list[Term] = []
    for atom in sorted(atom for atom in form.atoms if var in atom.free):
        if atom.kind == "entry" and atom.args[0] == var and var not in atom.args[1].free:
            found.append(atom.term.children()[1])
        elif isinstance(atom.term, Binder) or atom.kind in (
            "opaque",
            "symbol",
            "entry",
            "indicator",
        ):
            found += [var, var[var]]
        else:
            found += [index for arg in atom.args for index in _indices(arg, var)]
    return list(dict.fromkeys(found))
