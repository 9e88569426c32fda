"""What a formula for a posterior or a likelihood claims, and the definitions for it."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import islice

from symbayes.lint.algebra.atoms import REST, About, Moment, Total, Unknown, name_of, size
from symbayes.lint.algebra.definitions import Expander, key_of
from symbayes.lint.context import wording
from symbayes.lint.context.table import Table
from symbayes.lint.rules.attempts import with_definitions
from symbayes.lint.rules.factors import factors_of, open_priors, symbol_of
from symbayes.lint.rules.links import Site
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import is_call
from symbayes.model.terms import Sym, Term
from symbayes.printing.names import GREEK, parse

MOST_DEFINITIONS = 12
_AHEAD = 5
"""How many sentences after a posterior its parameters may be defined."""
_BEHIND = 12
"""For how many sentences a named family follows a kernel, whatever has been declared since."""
_LONG = 20
_LIKELIHOOD = re.compile(r"(?:L|Lcal|ell|l|LL)(?:_\W*[nN]\W*)?(?:\(.*|$)")
_OTHER_WORD = re.compile(r"(?i)(?!post|prob|pdf|pmf|dens)[a-z]{5,}\(")
"""The name of something other than the posterior itself, as in Laplace(θ | y)."""


@dataclass(frozen=True)
class Claim:
    """That the density of a chain's first side is proportional to the `formula` at `place`."""

    site: Site
    about: About
    formula: Term
    place: int
    is_likelihood: bool = False

    @property
    def of(self) -> set[Term]:
        return {symbol_of(one) for one in self.about.of}

    @property
    def given(self) -> set[Term]:
        return {symbol_of(one) for one in self.about.given}

    @property
    def sentence(self) -> int:
        return self.site.passage.sentence.number

    @property
    def is_named(self) -> bool:
        return self.formula.has(Density)

    @property
    def is_long(self) -> bool:
        return size(self.formula) >= _LONG

    def follows(self, other: "Claim") -> bool:
        """Whether it is in the same model as an earlier claim."""
        is_close = self.is_named and self.sentence - other.sentence < _BEHIND
        laws = (one for one in self.site.laws if one.kind == "law")
        return is_close or all(law.sentence <= other.sentence for law in laws)

    @property
    def letter(self) -> str:
        """The letter of a density that is set apart from the model's own, as q and p* are."""
        head = _density_in(self.site)
        about = getattr(head, "about", None) and self.site.density
        is_other = head is not None and (name_of(head)[:1] == "q" or (about and about.is_other))
        return name_of(head)[0] if head and is_other else ""

    def read_otherwise(self) -> Iterator["Claim"]:
        """The claim in the other common readings of its formula."""
        written = self.site.terms.sides[self.place]
        for terms in self.site.others(self.site.link(self.place, self.place)):
            if written and (side := terms.sides[self.place]) and side != written:
                yield replace(self, formula=side if self.formula is written else f.exp(side))

    def leaves_out(self, unknowns: Set[Term], formula: Term) -> set[Term]:
        """Those of the unknowns that it is neither about, nor given, nor written in."""
        return set() if REST in self.given else {*unknowns} - self.of - self.given - formula.free


def claims_of(site: Site) -> list[Claim]:
    """The closed formulas of a chain that is about a density, or about its logarithm."""
    head = _density_in(site)
    about = getattr(head, "about", None)
    if head is None or not about:
        return []
    is_of_symbols = all(isinstance(symbol_of(one), Sym) for one in (*about.of, *about.given))
    if not is_of_symbols or _LIKELIHOOD.match(name_of(head)) or _OTHER_WORD.match(name_of(head)):
        return []
    is_log = head is not site.terms.sides[0]
    return [Claim(site, about, f.exp(x) if is_log else x, place) for place, x in _closed(site)]


def _density_in(site: Site) -> Term | None:
    head = site.terms.sides[0]
    return head.args[0] if is_call(head, "log") else head


def likelihood_of(site: Site) -> list[Claim]:
    """The chain as a claim, if words call it a likelihood, and it starts with L, ℓ or log L."""
    head, last, place = _density_in(site), site.terms.sides[-1], len(site.terms.sides) - 1
    is_named = head is not None and _LIKELIHOOD.fullmatch(name_of(head))
    if not is_named or last is None or place not in dict(_closed(site)):
        return []
    words = f"{site.passage.before} {site.passage.sentence.section.titles[-1:]}"
    is_plain = wording.LIKELIHOOD.search(words) and not wording.OTHER_LIKELIHOOD.search(words)
    if not is_plain or last.has(Density, Total, t.Integral, Moment):
        return []
    is_log = isinstance(last, t.Add | t.Sum | t.Neg) or head is not site.terms.sides[0]
    shown = [x for x in last.free_in_order() if parse(x.name).letter in GREEK]
    named = [x for x in getattr(head, "args", ()) if x in shown]
    about = About(tuple(named or shown), (REST,))
    return [Claim(site, about, f.exp(last) if is_log else last, place, is_likelihood=True)]


def _closed(site: Site) -> Iterator[tuple[int, Term]]:
    """The sides after the first that have no unknown sum, and no unknown density but a prior."""
    is_exact = set(site.chain.signs) <= {"=", "∝", "~"}
    for place, side in enumerate(site.terms.sides if is_exact else ()):
        if place and side and not site.chain.sides[place].patchy:
            spelt = {one for one in side.find(Unknown) if one.spelt}
            is_open = side.has(t.Deriv) or not spelt <= {*open_priors(side)}
            if not is_open and all(x.kind == "integral" for x in side.find(Total)):
                yield place, side


def spelt_out(claim: Claim, table: Table) -> Term:
    """The claim's formula, with and without its definitions put in."""
    *_, whole = islice(with_definitions(t.ONE, claim.formula, table), MOST_DEFINITIONS)
    return t.Vec((claim.formula, Expander(whole.step.meanings)(claim.formula)))


def definitions_for(site: Site, near: Sequence[Site]) -> Table:
    """The definitions before the chain, and those just after it that the model has none for."""
    here, table = site.passage.sentence.number, Table(shapes=site.table.shapes)
    since = max((law.sentence for law in site.laws if law.kind == "law"), default=0)
    laws = factors_of(site.laws, frozenset())  # y = Xβ + ε is the law of y.
    bindings = [x for one in near for x in one.bindings if x.kind == "definition" and x not in laws]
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
