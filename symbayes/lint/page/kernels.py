"""What a posterior or a likelihood should be proportional to, by the page's laws or its working."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import islice

from symbayes.lint.algebra.atoms import CONSTANT, REST, About, Moment, Total, name_of, names_in
from symbayes.lint.algebra.comparing import compare
from symbayes.lint.algebra.conventions import in_each_convention
from symbayes.lint.context.table import Binding, Table
from symbayes.lint.page.claims import MOST_DEFINITIONS, Claim, claims_of, spelt_out
from symbayes.lint.rules.attempts import Attempt, outcome_of, with_definitions
from symbayes.lint.rules.factors import ALL_DATA, DRAW, factors_of, per_symbol, symbol_of
from symbayes.lint.rules.joints import Joint, joint_density, likelihood
from symbayes.lint.rules.links import Site
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import free_in, signed_factors, swapped, unique
from symbayes.model.terms import Idx, Sym, Term

_MOST_INTEGRALS = 3
_MOST_KERNELS = 2
_COUNTS = frozenset(map(Sym, "ijkmnzKMN"))
_EVERYTHING = frozenset((REST, *map(Sym, ALL_DATA)))
DATA = _EVERYTHING.union(map(Sym, "xyXY"))
_JOINT = "the prior times the likelihood"


@dataclass(frozen=True)
class Kernel:
    """What a claim should be proportional to: a product of `laws`, or else an `earlier` claim."""

    density: Term
    laws: tuple[Binding, ...] = ()
    earlier: Claim | None = None
    hidden: frozenset[Term] = frozenset()
    """The unknowns in it that the claim may have integrated out, or may only have lost."""
    variables: frozenset[Term] = frozenset()
    """The symbols that the claim's own are functions of, as σ is for φ = 1/σ²."""

    def in_words(self, claim: Claim) -> str:
        if self.earlier:
            return f"the kernel on line {self.earlier.site.passage.line}"
        return "the density of the data" if claim.is_likelihood else _JOINT


def kernels_for(claim: Claim, near: Sequence[Site], table: Table) -> Iterator[Kernel]:
    """The kernels for a claim, with the most telling last."""
    formula = spelt_out(claim, table)
    if not claim.is_likelihood:
        is_of_model = not claim.letter and not claim.formula.has(Moment)
        yield from of_laws(claim, formula, near) if is_of_model else ()
        if claim.is_named or not claim.of <= DATA:  # A likelihood's ∝ is in its parameters.
            yield from [*islice(_worked_out(claim, formula, near, table), _MOST_KERNELS)][::-1]
    elif claim.about.of and (found := likelihood(claim.site.laws, formula)):
        yield Kernel(found.density, found.laws)


def of_laws(claim: Claim, formula: Term, near: Sequence[Site]) -> Iterator[Kernel]:
    """The joint density. An unknown that is not given is integrated out, or else its conditional
    on the page is divided out."""
    site, variables = claim.site, claim.about.of
    factors = factors_of(site.laws, frozenset()).values()
    if joint := joint_density(claim.about, site.laws, formula):
        hidden = claim.leaves_out(joint.unknowns, formula)
        yield Kernel(per_symbol(joint.density, variables, -1), joint.laws, hidden=frozenset(hidden))
    else:  # The data may depend on the variables only through a level below them.
        below = {x for one in factors if claim.of & one.density.free for x in one.roots}
        hidden = claim.leaves_out(below - DATA, formula)
    if not hidden:
        return
    declared = (one for factor in factors for one in factor.variables)
    own = unique(one for one in declared if symbol_of(one) in hidden)
    more = tuple(t.Seq(one, DRAW, t.INF) if one.has(Idx) else one for one in own)  # all its entries
    others = (one for other in near for one in claims_of(other)[-1:])
    rests = [x for x in others if x.of == hidden and isinstance(x.formula, Density)]
    rests.sort(key=lambda one: abs(one.sentence - claim.sentence))
    rest = next((one for one in rests if claim.of <= one.formula.free), None)
    if (joint := _joint_with(more, claim, formula)) and (
        total := _integrated(joint.density, hidden, site)
    ):
        yield Kernel(per_symbol(total, variables, -1), joint.laws)
    elif rest and (joint := _joint_with(rest.about.of, claim, formula)):
        both = (*variables, *rest.about.of)
        yield Kernel(per_symbol(joint.density / rest.formula, both, -1), joint.laws)


def _joint_with(more: tuple[Term, ...], claim: Claim, formula: Term) -> Joint | None:
    """The joint density of the claim's variables and some more, if no other is then left out."""
    about = About((*claim.about.of, *more), claim.about.given)
    joint = joint_density(about, claim.site.laws, formula) if more else None
    return None if joint is None or claim.leaves_out(joint.unknowns, formula) else joint


def _integrated(density: Term, unknowns: Set[Term], site: Site) -> Term | None:
    """The integral over a few unknowns: real numbers, or arrays with one on each row."""
    names = frozenset(map(name_of, unknowns))
    counting = [x for part in density.find(t.Sum, t.Prod) for x in part.children()[2:]]
    counting += [index for entry in density.find(Idx) for index in entry.indices]
    is_real = unknowns.isdisjoint(free_in(counting) | _COUNTS)
    if len(unknowns) > _MOST_INTEGRALS or not is_real or site.table.shapes.within(names):
        return None
    arrays = {entry.root for entry in density.find(Idx)}
    total: Term | None = density
    for unknown in sorted(map(Sym, names), key=lambda one: (one not in arrays, one.name)):
        if total:
            total = (
                _by_rows(total, unknown) if unknown in arrays else Total(total, unknown, "integral")
            )
    return total


def _by_rows(density: Term, array: Sym) -> Term | None:
    """The integral over each entry of an array that stands only in products over its index."""
    factors = [one if power > 0 else 1 / one for one, power in signed_factors(density)]
    own = [one for one in factors if array in one.free]
    rows = [one for one in own if isinstance(one, t.Prod)]
    if len(rows) < len(own) or len({(one.var, one.low, one.high) for one in rows}) != 1:
        return None
    body = t.mul(*(one.body for one in rows))
    if {one for one in body.find(Idx) if one.root == array} != {array[rows[0].var]}:
        return None
    row = Total(swapped(body, {array[rows[0].var]: array}), array, "integral")
    return t.mul(*(one for one in factors if one not in own), replace(rows[0], body=row))


def _worked_out(
    claim: Claim, formula: Term, near: Sequence[Site], table: Table
) -> Iterator[Kernel]:
    """The kernels that the page has written for the claim's variables or for more, latest first."""
    shown, is_law = names_in(formula), claim.site.chain.is_law
    for site in reversed(near[: near.index(claim.site)]):
        others = [one for one in claims_of(site) if not one.is_named][::-1]
        if not others or any(one.is_alarm for one in site.found):
            continue
        other = min(others, key=lambda one: len(names_in(one.formula) - shown))
        is_alike = other.letter == claim.letter or (is_law and other.letter != "q")
        if is_alike and (claim.is_long or claim.follows(other)):
            yield from filter(None, [_from_kernel(claim, formula, other, table)])


def _from_kernel(claim: Claim, formula: Term, other: Claim, table: Table) -> Kernel | None:
    """What an earlier kernel makes of the claim's variables, if it is given the same things."""
    changes = {x: found for x in claim.of - other.of if (found := _change(x, other, table))}
    own = claim.of - {*changes} | {old for old, _ in changes.values()}
    is_of_entry = claim.about.of != other.about.of and any(x.has(Idx) for x in claim.about.of)
    if not own <= other.of or (is_of_entry and other.formula.has(Idx)):
        return None
    if not _is_given_the_same(claim, formula, other):
        return None
    if other.about.of == claim.about.of:
        return Kernel(other.formula, earlier=other)
    hidden = claim.leaves_out(other.of - own, formula)
    varying = [one for one in other.about.of if symbol_of(one) in own | hidden]
    density = _integrated(per_symbol(other.formula, varying), hidden, claim.site)
    if density is None:
        return None
    density = per_symbol(t.mul(density, *(x for _, x in changes.values())), claim.about.of, -1)
    return Kernel(density, earlier=other, variables=frozenset(own))


def _is_given_the_same(claim: Claim, formula: Term, other: Claim) -> bool:
    """Whether the claim is given the data of the other, and has lost none of its parameters."""
    mine, theirs = claim.given - other.of, other.given
    if claim.leaves_out(theirs, formula) - DATA:
        return False
    if theirs and not _EVERYTHING.isdisjoint(mine | theirs):
        return True
    draws = [{x for x in one.about.given if symbol_of(x) in mine} for one in (claim, other)]
    return mine <= theirs and (draws[0] == draws[1] or not all(x.has(Idx) for x in draws[0]))


def _change(new: Term, other: Claim, table: Table) -> tuple[Term, Term] | None:
    """The kernel's variable that a definition ties a new one to, and its derivative in that."""
    for old in sorted(other.of, key=name_of):
        for head, var in ((old, new), (new, old)):
            for _, meaning in table.formulas_for(head):
                if {*meaning.value.free} == {var}:
                    slope = t.Deriv(meaning.value, var)
                    return old, slope if var == new else 1 / slope
    return None


def compared(claim: Claim, kernel: Kernel, table: Table) -> tuple[Attempt | None, list[Attempt]]:
    """The comparison that agrees in some convention, or else those that fail."""
    attempts = _attempts(claim, kernel, table)
    for attempt in attempts:
        if any(outcome_of(step) == "agree" for step in in_each_convention(attempt.step)):
            return attempt, []
    return None, [one for one in attempts if outcome_of(one.step) == "differ"]


def strangers(claim: Claim, attempt: Attempt) -> frozenset[str]:
    """The symbols of the claim that are neither in its kernel nor in any distribution."""
    known = {name for law in claim.site.laws if law.kind == "law" for name in law.names}
    strays = compare(attempt.step).strays[1] - {CONSTANT.name}
    return frozenset(name for name in strays if name.rstrip("_") not in known)


def _attempts(claim: Claim, kernel: Kernel, table: Table) -> list[Attempt]:
    """The two comparisons in which the claim has the fewest symbols that the kernel lacks."""
    is_exact = claim.is_likelihood and t.PI in claim.formula.walk()  # It has its constant.
    names = names_in(claim.formula) if is_exact else [*map(name_of, claim.of | kernel.variables)]
    variables = frozenset([*names, *(f"{name}_" for name in names)])
    found = (
        Attempt(replace(x.step, up_to="factor", variables=variables), (*kernel.laws, *x.bindings))
        for x in islice(with_definitions(kernel.density, claim.formula, table), MOST_DEFINITIONS)
    )
    counts = {one: [len(x - {CONSTANT.name}) for x in compare(one.step).strays] for one in found}
    fewest = sorted(counts, key=lambda x: counts[x][::-1])[:2]
    return [one for one in fewest if len(strangers(claim, one)) < 2]
