"""A posterior or a full conditional must be proportional to the product of the page's laws.

Its parameters may be defined before it or after it, and a slip may be in any of those formulas.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from symbayes.lint.algebra.atoms import REST, About, Moment, Total, Unknown, name_of, size
from symbayes.lint.algebra.comparing import Comparison, Repair
from symbayes.lint.algebra.conventions import in_each_convention
from symbayes.lint.algebra.definitions import Expander, Meaning, key_of
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.algebra.slips import Slip, cancels_more
from symbayes.lint.context.table import Binding, Table
from symbayes.lint.rules.attempts import Attempt, outcome_of, repairs_of, slips_in, with_definitions
from symbayes.lint.rules.joints import jacobian, joint_density, symbol_of
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link, Site
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.terms import Sym, Term

_AHEAD = 5
"""How many sentences after a posterior its parameters may be defined."""
_NEAR = 40
"""How many chains before or after it are looked through."""
_MOST_DEFINITIONS = 12
_MESSAGE = "it is not proportional to the prior times the likelihood"


@dataclass
class Posteriors:
    sites: Sequence[Site]

    def review(self, place: int) -> None:
        site = self.sites[place]
        about, claim = _claim(site)
        is_settled = any(one.status == "refuted" for one in site.found) or site.found[0].holds
        if not about or not claim or is_settled:
            return
        near = self.sites[max(place - _NEAR, 0) : place + _NEAR]
        failed = None
        for attempt in islice(_attempts(site, about, claim, near), 2):
            steps = list(in_each_convention(attempt.step))
            if any(outcome_of(step) == "agree" for step in steps):
                _confirm(site, attempt, is_usual=outcome_of(attempt.step) == "agree")
                return
            failed = failed or (attempt if outcome_of(attempt.step) == "differ" else None)
        if failed:
            _blame(site, failed, near)


def _claim(site: Site) -> tuple[About | None, Term | None]:
    """What the chain is the posterior of, and its last side if that is a closed formula."""
    head, *_, last = site.terms.sides
    about = getattr(head, "about", None)
    is_closed = last is not None and not last.has(Moment, Total, t.Integral, t.Deriv)
    is_closed &= not (last and any(one.about or one.spelt for one in last.find(Unknown)))
    is_exact = set(site.chain.signs) <= {"=", "∝", "~"} and not site.chain.sides[-1].patchy
    is_of_symbols = about and all(isinstance(symbol_of(one), Sym) for one in about.of)
    if not is_of_symbols or not about.given or not is_closed or not is_exact:
        return None, None
    return about, last


def _attempts(site: Site, about: About, claim: Term, near: Sequence[Site]) -> Iterator[Attempt]:
    """The comparisons in which the claim has no symbol that the joint density lacks."""
    table = _definitions_for(site, near)
    *_, whole = islice(with_definitions(t.ONE, claim, table), _MOST_DEFINITIONS)
    formula = t.Vec((claim, Expander(whole.step.meanings)(claim)))
    found = _kernel(site, about, formula, near)
    if found is None:
        return
    kernel, laws = found
    names = [name_of(symbol_of(one)) for one in about.of]
    variables = frozenset([*names, *(f"{name}_" for name in names)])
    steps = (
        Attempt(replace(one.step, up_to="factor", variables=variables), (*laws, *one.bindings))
        for one in islice(with_definitions(kernel, claim, table), _MOST_DEFINITIONS)
    )
    strays = {one: Comparison(one.step).strays for one in steps}
    ranked = sorted(strays, key=lambda one: (len(strays[one][1]), len(strays[one][0])))
    yield from (one for one in ranked if len(strays[one][1]) < 2)


def _kernel(
    site: Site, about: About, formula: Term, near: Sequence[Site]
) -> tuple[Term, list[Binding]] | None:
    """The joint density, over the page's conditional for any unknown that is not given."""
    found = joint_density(about.of, site.laws, formula)
    if found is None:
        return None
    given = {symbol_of(one) for one in about.given}
    hidden = set() if REST in given else found[2] - given - formula.free
    if not hidden:
        return found[0] / jacobian(about.of), found[1]
    own = {symbol_of(one) for one in about.of}
    others = sorted(
        near, key=lambda x: abs(x.passage.sentence.number - site.passage.sentence.number)
    )
    for other, claim in map(_claim, others):
        is_rest = other and {symbol_of(one) for one in other.of} == hidden
        if other and isinstance(claim, Density) and is_rest and own <= claim.free:
            both = joint_density((*about.of, *other.of), site.laws, formula)
            if both and not both[2] - given - formula.free:
                return both[0] / (claim * jacobian((*about.of, *other.of))), both[1]
    return None


def _definitions_for(site: Site, near: Sequence[Site]) -> Table:
    """The definitions before the chain, and those just after it that the model has none for."""
    here, table = site.passage.sentence.number, Table(shapes=site.table.shapes)
    since = max((law.sentence for law in site.laws), default=0)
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


def _confirm(site: Site, attempt: Attempt, *, is_usual: bool) -> None:
    """A formula with its own constant is confirmed only up to that, so it stays as it was."""
    is_whole = site.chain.signs[-1] != "=" or isinstance(attempt.step.right, Density)
    if is_usual and is_whole and len(site.chain.sides) == 2 and site.found[0].status == "undecided":
        message = "it is proportional to the prior times the likelihood at 3 points"
        site.found[0] = Judgement("confirmed", message, None, _reading(attempt), attempt.bindings)


def _reading(attempt: Attempt) -> tuple[str]:
    return (f"{shown(attempt.step.left)} ∝ {shown(attempt.step.right)}",)


def _blame(site: Site, attempt: Attempt, near: Sequence[Site]) -> None:
    """Refute the formula in which a slip mends the step: the posterior, or a parameter's own."""
    step, last = attempt.step, len(site.chain.sides) - 1
    link = site.link(0, last)
    failure = Judgement("undecided", _MESSAGE, link.right.span, _reading(attempt), attempt.bindings)
    own = [x.slip for x in repairs_of(step, site.terms) if x.side == 1]
    found = [(link, [slip for slip in own if _is_slip(slip, step.right)])]
    for meaning in step.meanings if not found[0][1] else ():
        if home := _home(meaning, near):
            found.append((home, [x for x in slips_in(step, meaning) if _is_slip(x, meaning.value)]))
    found = [(one, slips) for one, slips in found if slips]
    for one, slips in found[:1]:
        is_sure = len(found) == 1 and not (one is link and last in site.confirmed)
        evidence = Evidence(mended=is_sure, hinted=True)
        message = (
            _MESSAGE
            if one is link
            else f"with it, the posterior of line {site.passage.line} is not proportional to the prior times the likelihood"
        )
        judgement = replace(failure, message=message, span=one.right.span).weighed(evidence)
        one.site.found.append(mended(judgement, one, step, [Repair(1, slip) for slip in slips]))
    if not found and not any(Comparison(step).strays) and not site.found[0].agrees:
        site.found.append(failure.weighed(Evidence(hinted=True)))


def _is_slip(slip: Slip, term: Term) -> bool:
    is_whole = slip.old is term and size(term) == 1
    return slip.kind != "omission" and not is_whole and not cancels_more(slip.undone(term), term)


def _home(meaning: Meaning, near: Sequence[Site]) -> Link | None:
    """The link that gave a symbol this meaning."""
    parts = {id(part) for part in meaning.value.walk()}
    for site in (x for x in near if any(meaning in one.meanings for one in x.bindings)):
        for place, side in enumerate(site.terms.sides):
            if place and id(side) in parts:
                return site.link(0, place)
    return None
