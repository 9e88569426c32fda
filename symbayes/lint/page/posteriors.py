"""A posterior or a full conditional must be proportional to what the page has for it.

That is the product of the page's laws, or else the kernel that it has just worked out. The
parameters may be defined before the posterior or after it, and a slip may be in any of them.
"""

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
from symbayes.lint.algebra.comparing import Comparison, Repair
from symbayes.lint.algebra.conventions import in_each_convention
from symbayes.lint.algebra.definitions import Expander, key_of
from symbayes.lint.algebra.explaining import read_as
from symbayes.lint.context import wording
from symbayes.lint.context.table import Binding, Table
from symbayes.lint.page.premises import NEAR, in_meanings
from symbayes.lint.rules.attempts import Attempt, outcome_of, repairs_of, with_definitions
from symbayes.lint.rules.factors import per_symbol, symbol_of
from symbayes.lint.rules.joints import joint_density, likelihood
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Site
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.weighing import Evidence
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
_SCALING = ("sign", "two")
_JOINT = "the prior times the likelihood"


@dataclass(frozen=True)
class _Claim:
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
class _Kernel:
    """What a claim should be proportional to, in words too, and the laws that it is made of."""

    density: Term
    source: str
    laws: tuple[Binding, ...] = ()
    hidden: frozenset[Term] = frozenset()
    """The unknowns in it that the claim may have integrated out, or may only have lost."""


@dataclass
class Posteriors:
    sites: Sequence[Site]

    def review(self, place: int) -> None:
        site = self.sites[place]
        claim = _claim(site) or _likelihood(site)
        if not claim or any(law.is_altered for law in site.laws):
            return
        if site.found[0].holds or any(x.status == "refuted" for x in site.found):
            return
        near = self.sites[max(place - NEAR, 0) : place + NEAR]
        table = _definitions_for(site, near)
        *_, whole = islice(with_definitions(t.ONE, claim.formula, table), _MOST_DEFINITIONS)
        spelt_out = t.Vec((claim.formula, Expander(whole.step.meanings)(claim.formula)))
        failed: list[tuple[_Kernel, Attempt]] = []
        sources = (_of_data,) if claim.is_likelihood else (_of_laws, _worked_out)
        for kernel in (one for source in sources for one in source(claim, spelt_out, near)):
            for attempt in _attempts(claim, kernel, table):
                if any(outcome_of(step) == "agree" for step in in_each_convention(attempt.step)):
                    _confirm(claim, kernel, attempt)
                    return
                failed += [(kernel, attempt)] * (outcome_of(attempt.step) == "differ")
        for kernel, attempt in {one[0]: one for one in reversed(failed)}.values():
            if _blame(claim, kernel, attempt, near):
                return


def _claim(site: Site) -> _Claim | None:
    """The chain as a claim, if it is about a conditional density and ends in a closed formula."""
    head, *_, last = site.terms.sides
    if last is not None and is_call(head, "log"):
        head, last = head.args[0], f.exp(last)
    about = getattr(head, "about", None)
    if not about or not about.given or last is None or not _is_closed(site, last):
        return None
    is_of_symbols = all(isinstance(symbol_of(one), Sym) for one in (*about.of, *about.given))
    is_other = site.density and site.density.is_other
    is_labelled = _LIKELIHOOD.match(name_of(head))  # type: ignore[arg-type]
    return _Claim(site, about, last) if is_of_symbols and not is_other and not is_labelled else None


def _likelihood(site: Site) -> _Claim | None:
    """The chain as a claim, if words call it a likelihood, and it starts with L, ℓ or log L."""
    head, *_, last = site.terms.sides
    head = head.args[0] if is_call(head, "log") else head
    is_named = head is not None and _LIKELIHOOD.fullmatch(name_of(head))
    if not is_named or last is None or not _is_closed(site, last) or last.has(Density):
        return None
    if not wording.LIKELIHOOD.search(
        f"{site.passage.before} {site.passage.sentence.section.titles[-1:]}"
    ):
        return None
    is_log = isinstance(last, t.Add | t.Sum | t.Neg) or head is not site.terms.sides[0]
    shown = [x for x in last.free_in_order() if parse(x.name).letter in GREEK]
    named = [x for x in getattr(head, "args", ()) if x in shown]
    return _Claim(
        site, About(tuple(named or shown), (REST,)), f.exp(last) if is_log else last, True
    )


def _is_closed(site: Site, last: Term) -> bool:
    is_open = last.has(Moment, Total, t.Integral, t.Deriv) or any(
        x.spelt for x in last.find(Unknown)
    )
    is_exact = set(site.chain.signs) <= {"=", "∝", "~"}
    return is_exact and not is_open and not site.chain.sides[-1].patchy


def _of_data(claim: _Claim, formula: Term, _: Sequence[Site]) -> Iterator[_Kernel]:
    if claim.about.of and (found := likelihood(claim.site.laws, formula)):
        yield _Kernel(found.density, "the density of the data", found.laws)


def _of_laws(claim: _Claim, formula: Term, near: Sequence[Site]) -> Iterator[_Kernel]:
    """The joint density, over the page's conditional for any unknown that is not given."""
    site, variables = claim.site, claim.about.of
    joint = joint_density(claim.about, site.laws, formula)
    hidden = claim.leaves_out(joint.unknowns, formula) if joint else set()
    if joint:
        yield _Kernel(
            per_symbol(joint.density, variables, -1), _JOINT, joint.laws, frozenset(hidden)
        )
    others = filter(None, map(_claim, near if hidden else ()))
    rests = [x for x in others if x.of == hidden and isinstance(x.formula, Density)]
    rests.sort(key=lambda one: abs(one.site.passage.sentence.number - site.passage.sentence.number))
    for rest in [one for one in rests if claim.of <= one.formula.free][:1]:
        both = (*variables, *rest.about.of)
        joint = joint_density(About(both, claim.about.given), site.laws, formula)
        if joint and not claim.leaves_out(joint.unknowns, formula):
            yield _Kernel(per_symbol(joint.density / rest.formula, both, -1), _JOINT, joint.laws)


def _worked_out(claim: _Claim, formula: Term, near: Sequence[Site]) -> Iterator[_Kernel]:
    """The last kernel before a named family, for its variable or for more that it is given."""
    here = claim.site.passage.sentence.number
    before = [
        x for x in near[: near.index(claim.site)] if here - x.passage.sentence.number < _BEHIND
    ]
    others = filter(None, map(_claim, reversed(before if claim.formula.has(Density) else [])))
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
            yield _Kernel(density, f"the kernel on line {other.site.passage.line}")


def _attempts(claim: _Claim, kernel: _Kernel, table: Table) -> list[Attempt]:
    """The two comparisons in which the claim has the fewest symbols that the kernel lacks."""
    is_exact = claim.is_likelihood and t.PI in claim.formula.walk()  # It has its constant.
    names = [*names_in(claim.formula)] if is_exact else [name_of(one) for one in claim.of]
    variables = frozenset([*names, *(f"{name}_" for name in names)])
    found = (
        Attempt(replace(x.step, up_to="factor", variables=variables), (*kernel.laws, *x.bindings))
        for x in islice(with_definitions(kernel.density, claim.formula, table), _MOST_DEFINITIONS)
    )
    counts = {one: [len(x - {CONSTANT.name}) for x in Comparison(one.step).strays] for one in found}
    return [x for x in sorted(counts, key=lambda x: counts[x][::-1])[:2] if counts[x][1] < 2]


def _definitions_for(site: Site, near: Sequence[Site]) -> Table:
    """The definitions before the chain, and those just after it that the model has none for."""
    here, table = site.passage.sentence.number, Table(shapes=site.table.shapes)
    since = max((law.sentence for law in site.laws if law.kind == "law"), default=0)
    bindings = [one for x in near for one in x.bindings if one.kind == "definition"]
    before = [one for one in bindings if one.sentence < here]
    taken = {key_of(x.head) for one in before if one.sentence > since for x in one.meanings}
    for binding in before:
        table.bind(binding)
    for binding in (one for one in bindings if here <= one.sentence <= here + _AHEAD):
        keys = {key_of(meaning.head) for meaning in binding.meanings}
        if binding.sentence == here or keys.isdisjoint(taken):
            table.formulas.update(dict.fromkeys(keys, (binding,)))
            taken |= keys
    return table


def _confirm(claim: _Claim, kernel: _Kernel, attempt: Attempt) -> None:
    """A formula with its own constant is borne out only up to that, so it stays as it was."""
    site, step = claim.site, attempt.step
    is_whole = site.chain.signs == ("∝",) or (
        isinstance(step.right, Density) and not site.chain.signs[1:]
    )
    is_open = site.found[0].status == "undecided" and outcome_of(step) == "agree"
    if kernel.laws and is_whole and is_open and not Comparison(step).space.shapes:
        message = f"it is proportional to {kernel.source} at 3 points"
        site.found[0] = Judgement("confirmed", message, None, (read_as(step),), attempt.bindings)


def _blame(claim: _Claim, kernel: _Kernel, attempt: Attempt, near: Sequence[Site]) -> bool:
    """Refute the formula in which a slip mends the step: the posterior, or a parameter's own."""
    site, step = claim.site, attempt.step
    last = len(site.chain.sides) - 1
    link, problem = site.link(0, last), f"not proportional to {kernel.source}"
    failure = Judgement("undecided", f"it is {problem}", link.right.span, (read_as(step),))
    failure = replace(failure, rests_on=attempt.bindings)
    slips = [one.slip for one in repairs_of(step, site.terms) if one.side]
    # A likelihood may be negated or doubled on purpose.
    whole = site.terms.sides[-1] if claim.is_likelihood else None
    own = [
        x for x in slips if x.is_likely(step.right) and not (x.old is whole and x.kind in _SCALING)
    ]
    own = [x for x in own if not (x.kind == "symbol" and x.old.find(t.Idx)[1:])]
    found = [(link, own)] if own else list(in_meanings(step, near, set()))
    if kernel.hidden:
        found = [(link, own)] * any(kernel.hidden <= slip.new.free for slip in own)
    if not found and not kernel.hidden and not claim.is_likelihood:
        lost = [Repair(1, x) for x in slips if x.kind == "letter" and x.old.free <= x.new.free]
        is_whole = not slips and not any(Comparison(step).strays) and step.right.has(Density)
        failure = failure.weighed(
            Evidence(hinted=bool(lost) or is_whole, doubted=site.turns_to_another_case)
        )
        site.found += [mended(failure, link, step, lost) if lost else failure] * failure.is_alarm
        return failure.is_alarm
    for home, mending in found[:1]:
        if home is not link:
            message = f"with it, the posterior on line {site.passage.line} is {problem}"
            failure = replace(failure, message=message, span=home.right.span)
        is_again = any(x.terms.sides[0] == site.terms.sides[0] for x in near[: near.index(site)])
        is_case = site.turns_to_another_case and (is_again or not site.passage.formula.display)
        is_case |= home.site is not site and home.site.turns_to_another_case
        is_sure = len(found) == 1 and not (home is link and last in site.confirmed)
        failure = failure.weighed(Evidence(mended=is_sure, hinted=True, doubted=is_case))
        home.site.found.append(mended(failure, home, step, [Repair(1, slip) for slip in mending]))
    return bool(found)
