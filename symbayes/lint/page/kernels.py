"""What a formula for a posterior or a likelihood claims, and what it should be proportional to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from symbayes.lint.algebra.atoms import (
    CONSTANT,
    REST,
    About,
    Moment,
    Total,
    Unknown,
    name_of,
    names_in,
)
from symbayes.lint.algebra.comparing import compare
from symbayes.lint.algebra.conventions import in_each_convention
from symbayes.lint.algebra.definitions import Expander, key_of
from symbayes.lint.context import wording
from symbayes.lint.context.table import Binding, Table
from symbayes.lint.rules.attempts import Attempt, outcome_of, with_definitions
from symbayes.lint.rules.factors import per_symbol, symbol_of
from symbayes.lint.rules.joints import joint_density, likelihood
from symbayes.lint.rules.links import Site
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import is_call
from symbayes.model.terms import Sym, Term
from symbayes.printing.names import GREEK, parse

_AHEAD = 5
"""How many sentences after a posterior its parameters may be defined."""
_BEHIND = 12
"""How many sentences before it its kernel may have been worked out."""
_MOST_DEFINITIONS = 12
_LIKELIHOOD = re.compile(r"(?:L|Lcal|ell|l|LL)(?:_\W*[nN]\W*)?(?:\(.*|$)")
_OTHER_WORD = re.compile(r"(?i)(?!post|prob|pdf|pmf|dens)[a-z]{5,}\(")
"""The name of something other than the posterior itself, as in Laplace(θ | y)."""
_JOINT = "the prior times the likelihood"


@dataclass(frozen=True)
class Claim:
    """That the density of a chain's first side is proportional to the `formula` in its last."""

    site: Site
    about: About
    formula: Term
    is_likelihood: bool = False

    @property
    def of(self) -> set[Term]:
        return {symbol_of(one) for one in self.about.of}

    def leaves_out(self, unknowns: frozenset[Term] | set[Term], formula: Term) -> set[Term]:
        """Those of the unknowns that it is neither about, nor given, nor written in."""
        given = {symbol_of(one) for one in self.about.given}
        return set() if REST in given else {*unknowns} - self.of - given - formula.free


@dataclass(frozen=True)
class Kernel:
    """What a claim should be proportional to, in words too, and the laws that it is made of."""

    density: Term
    source: str
    laws: tuple[Binding, ...] = ()
    hidden: frozenset[Term] = frozenset()
    """The unknowns in it that the claim may have integrated out, or may only have lost."""


def claim_of(site: Site) -> Claim | None:
    """The chain as a claim, if it is about a conditional density and ends in a closed formula."""
    head, *_, last = site.terms.sides
    if last is not None and is_call(head, "log"):
        head, last = head.args[0], f.exp(last)
    about = getattr(head, "about", None)
    if not about or not about.given or last is None or not _is_closed(site, last):
        return None
    is_of_symbols = all(isinstance(symbol_of(one), Sym) for one in (*about.of, *about.given))
    is_other = site.density and site.density.is_other
    name = name_of(head)  # type: ignore[arg-type]
    is_labelled = _LIKELIHOOD.match(name) or _OTHER_WORD.match(name)
    return Claim(site, about, last) if is_of_symbols and not is_other and not is_labelled else None


def likelihood_of(site: Site) -> Claim | None:
    """The chain as a claim, if words call it a likelihood, and it starts with L, ℓ or log L."""
    head, *_, last = site.terms.sides
    head = head.args[0] if is_call(head, "log") else head
    is_named = head is not None and _LIKELIHOOD.fullmatch(name_of(head))
    if not is_named or last is None or not _is_closed(site, last) or last.has(Density):
        return None
    words = f"{site.passage.before} {site.passage.sentence.section.titles[-1:]}"
    if not wording.LIKELIHOOD.search(words) or wording.OTHER_LIKELIHOOD.search(words):
        return None
    is_log = isinstance(last, t.Add | t.Sum | t.Neg) or head is not site.terms.sides[0]
    shown = [x for x in last.free_in_order() if parse(x.name).letter in GREEK]
    named = [x for x in getattr(head, "args", ()) if x in shown]
    return Claim(site, About(tuple(named or shown), (REST,)), f.exp(last) if is_log else last, True)


def _is_closed(site: Site, last: Term) -> bool:
    is_open = last.has(Moment, Total, t.Integral, t.Deriv) or any(
        x.spelt for x in last.find(Unknown)
    )
    is_exact = set(site.chain.signs) <= {"=", "∝", "~"}
    return is_exact and not is_open and not site.chain.sides[-1].patchy


def of_data(claim: Claim, formula: Term, _: Sequence[Site]) -> Iterator[Kernel]:
    if claim.about.of and (found := likelihood(claim.site.laws, formula)):
        yield Kernel(found.density, "the density of the data", found.laws)


def of_laws(claim: Claim, formula: Term, near: Sequence[Site]) -> Iterator[Kernel]:
    """The joint density, over the page's conditional for any unknown that is not given."""
    site, variables = claim.site, claim.about.of
    joint = joint_density(claim.about, site.laws, formula)
    hidden = claim.leaves_out(joint.unknowns, formula) if joint else set()
    if joint:
        yield Kernel(
            per_symbol(joint.density, variables, -1), _JOINT, joint.laws, frozenset(hidden)
        )
    others = filter(None, map(claim_of, near if hidden else ()))
    rests = [x for x in others if x.of == hidden and isinstance(x.formula, Density)]
    rests.sort(key=lambda one: abs(one.site.passage.sentence.number - site.passage.sentence.number))
    for rest in [one for one in rests if claim.of <= one.formula.free][:1]:
        both = (*variables, *rest.about.of)
        joint = joint_density(About(both, claim.about.given), site.laws, formula)
        if joint and not claim.leaves_out(joint.unknowns, formula):
            yield Kernel(per_symbol(joint.density / rest.formula, both, -1), _JOINT, joint.laws)


def worked_out(claim: Claim, formula: Term, near: Sequence[Site]) -> Iterator[Kernel]:
    """The last kernel before a named family, for its variable or for more that it is given."""
    here = claim.site.passage.sentence.number
    before = [
        x for x in near[: near.index(claim.site)] if here - x.passage.sentence.number < _BEHIND
    ]
    others = filter(None, map(claim_of, reversed(before if claim.formula.has(Density) else [])))
    for other in islice((one for one in others if claim.of <= one.of), 1):
        is_alike = (
            other.about.of == claim.about.of
            or not other.formula.has(t.Idx)
            or not any(x.has(t.Idx) for x in claim.about.of)
        )
        is_kernel = not other.formula.has(Density) and not any(x.is_alarm for x in other.site.found)
        if is_kernel and is_alike and not claim.leaves_out(other.of, formula):
            own = [one for one in other.about.of if symbol_of(one) in claim.of]
            density = (
                other.formula
                if own == [*claim.about.of]
                else per_symbol(per_symbol(other.formula, own), claim.about.of, -1)
            )
            yield Kernel(density, f"the kernel on line {other.site.passage.line}")


def spelt_out(claim: Claim, table: Table) -> Term:
    """The claim's formula, with and without its definitions put in."""
    *_, whole = islice(with_definitions(t.ONE, claim.formula, table), _MOST_DEFINITIONS)
    return t.Vec((claim.formula, Expander(whole.step.meanings)(claim.formula)))


def compared(claim: Claim, kernel: Kernel, table: Table) -> tuple[Attempt | None, list[Attempt]]:
    """The comparison that agrees in some convention, or else those that fail."""
    attempts = _attempts(claim, kernel, table)
    for attempt in attempts:
        if any(outcome_of(step) == "agree" for step in in_each_convention(attempt.step)):
            return attempt, []
    return None, [one for one in attempts if outcome_of(one.step) == "differ"]


def _attempts(claim: Claim, kernel: Kernel, table: Table) -> list[Attempt]:
    """The two comparisons in which the claim has the fewest symbols that the kernel lacks."""
    is_exact = claim.is_likelihood and t.PI in claim.formula.walk()  # It has its constant.
    names = [*names_in(claim.formula)] if is_exact else [name_of(one) for one in claim.of]
    variables = frozenset([*names, *(f"{name}_" for name in names)])
    found = (
        Attempt(replace(x.step, up_to="factor", variables=variables), (*kernel.laws, *x.bindings))
        for x in islice(with_definitions(kernel.density, claim.formula, table), _MOST_DEFINITIONS)
    )
    counts = {one: [len(x - {CONSTANT.name}) for x in compare(one.step).strays] for one in found}
    return [x for x in sorted(counts, key=lambda x: counts[x][::-1])[:2] if counts[x][1] < 2]


def definitions_for(site: Site, near: Sequence[Site]) -> Table:
    """The definitions before the chain, and those just after it that the model has none for."""
    here, table = site.passage.sentence.number, Table(shapes=site.table.shapes)
    since = max((law.sentence for law in site.laws if law.kind == "law"), default=0)
    bindings = [one for x in near for one in x.bindings if one.kind == "definition"]
    before = [one for one in bindings if one.sentence < here]
    taken = {key_of(x.head) for one in before if one.sentence > since for x in one.meanings}
    for binding in before:
        if binding.sentence >= since:  # What is defined with the model replaces an older formula.
            table.formulas.update({key_of(meaning.head): () for meaning in binding.meanings})
        table.bind(binding)
    for binding in (one for one in bindings if here <= one.sentence <= here + _AHEAD):
        keys = {key_of(meaning.head) for meaning in binding.meanings}
        if binding.sentence == here or keys.isdisjoint(taken):
            table.formulas.update(dict.fromkeys(keys, (binding,)))
            taken |= keys
    return table
