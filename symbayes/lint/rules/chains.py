"""A chain, link by link, with what its links say of each other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from symbayes.lint.algebra.shapes import shapes_of
from symbayes.lint.context import symbols, wording
from symbayes.lint.context.table import Equation
from symbayes.lint.rules import laws
from symbayes.lint.rules.bindings import bindings_of, solved
from symbayes.lint.rules.by_algebra import by_algebra
from symbayes.lint.rules.by_model import by_model
from symbayes.lint.rules.by_order import by_order
from symbayes.lint.rules.degrees import unbalanced_densities
from symbayes.lint.rules.densities import total_mass
from symbayes.lint.rules.independence import without_independence
from symbayes.lint.rules.indices import lost_variables, stray_indices, unequal_shares
from symbayes.lint.rules.judgements import Judgement, given
from symbayes.lint.rules.labelled import judge_label
from symbayes.lint.rules.links import Link, Site
from symbayes.lint.rules.misprints import dangling, repeated
from symbayes.lint.rules.notations import is_foreign
from symbayes.lint.rules.openings import judge_opening
from symbayes.lint.rules.steps import judge_step, question_of
from symbayes.lint.rules.supports import impossible_laws
from symbayes.lint.rules.updates import update_of
from symbayes.lint.rules.usual_facts import may_be_by_model
from symbayes.model.terms import ONE, ZERO, Deriv, Div
from symbayes.reader import syntax as s


def judge_chain(site: Site) -> list[Judgement]:
    """A judgement for each link. What the chain binds goes into the table, unless it is refuted."""
    chain, table = site.chain, site.table
    if not chain.signs:
        return list(filter(None, [judge_label(site)]))
    site.laws, site.bindings = table.model(), list(bindings_of(site))
    if not chain.is_condition:
        if chain.is_law and site.terms.sides[0]:  # a new variable, which may be a number
            table.shapes = table.shapes.without(site.chain.sides[0].symbols[:1])
        table.shapes |= shapes_of(filter(None, site.terms.sides), table.shapes)
        found = list(_links(site))
    elif any(side.asked for side in chain.sides) and not site.passage.assumed:
        failures = (by_order(site.link(n, n + 1)) for n in range(len(chain.signs)))
        found = [*filter(None, failures), Judgement("undecided", "an inequality is not proved")]
    else:
        found = [given("a condition", aside=True)]
    if not any(one.status == "refuted" for one in found) and not site.is_excused:
        _bind(site)
        if update := _is_of_posterior(site) and update_of(site, found):
            table.bind(update)
    return found


def _is_of_posterior(site: Site) -> bool:
    about = symbols.law_in(site.chain.sides[0].node)
    if about is None or not about.given:
        return False
    words = (site.passage.before, *site.passage.sentence.section.titles[-1:])
    is_said = "∝" in site.chain.signs and any(map(wording.POSTERIOR.search, words))
    return is_said or laws.is_posterior(about, site.table)


def _bind(site: Site) -> None:
    chain, table = site.chain, site.table
    is_concluded = chain.is_condition and not site.passage.assumed and chain.joint == ""
    if site.density and not site.density.given and not table.law(site.density.of[0]):
        table.spoken_of = site.density.of[0].lower()
    for binding in site.bindings:
        is_case = site.passage.supposed and not (
            site.passage.explains and binding.kind == "condition"
        )
        is_case |= binding.kind == "value" and wording.IF.match(site.passage.after) is not None
        if is_case or chain.joint == "if" or is_concluded:
            table.local.append(binding)
        elif table.is_fixed_by_posterior(binding.subject):
            table.bind(replace(binding, subject=""))
        else:
            table.bind(binding)


def _links(site: Site) -> Iterator[Judgement]:
    sides = site.chain.sides
    unread = [side.node for side in sides if isinstance(side.node, s.Unread)]
    yield from (Judgement("undecided", node.reason, node.place) for node in unread)
    if all(side.name for side in sides[:-1]) and symbols.is_number(sides[-1].node) and sides[2:]:
        yield given("values for an example")
        return
    read = [place for place, side in enumerate(sides) if not isinstance(side.node, s.Unread)]
    links = [site.link(left, right) for left, right in pairwise(read)]
    found = _as_a_whole(site, read, [*map(_judged, links, read[1:])])
    equation = None if any(one.is_alarm for one in found) else _equation(site, links, found)
    site.table.equations = [equation, *site.table.equations[:3]] if equation else []
    yield from (*found, *repeated(site, found))
    yield from (*stray_indices(site), *lost_variables(site), *unequal_shares(site), *dangling(site))
    if not any(one.is_alarm for one in found) and not all(one.holds for one in found):
        yield from (*impossible_laws(site), *unbalanced_densities(site))


def _judged(link: Link, place: int) -> Judgement:
    """The judgement on the link that ends at this place, which the site takes note of."""
    site = link.site
    if not site.passage.owns(link.right):
        return given("it was judged in the formula before", aside=True)
    found = (
        judge_opening(link) if link.is_first and not site.passage.continues else judge_step(link)
    )
    site.is_weakened |= not found.holds and not found.aside
    site.confirmed |= {place} if found.holds or found.agrees else set()
    return _in_its_setting(link, found)


def _in_its_setting(link: Link, found: Judgement) -> Judgement:
    """What the model's verdict is worth, given the words and the notation around the link."""
    site, head, found = link.site, link.site.terms.sides[0], without_independence(link, found)
    laws = [one for one in found.rests_on if one.kind == "law"]
    is_altered = any(law.is_altered for law in laws)
    if found.holds and is_altered:
        message = "it holds for the distributions as declared, which the words alter"
        return Judgement("undecided", message, None, found.reading, found.rests_on)
    if found.holds and laws and head:
        site.table.settled.add(head)
    if not found.is_alarm:
        return found
    is_other = bool(laws and site.density and site.density.is_other and site.density.given)
    is_second = bool(laws) and head in site.table.settled and site.turns_to_another_case
    is_swapped = bool(laws and link.is_first and wording.SWAPPED.search(site.passage.before))
    is_excused = is_foreign(link) or is_altered or is_other or is_swapped
    left, right = link.terms
    if left and right and link.sign == "=":
        is_excused = is_excused or may_be_by_model(left, right, is_first=link.is_first)
    is_doubted = is_second or site.turns_from(laws) or _is_one_of_cases(link)
    return found.weighed(excused=is_excused, doubted=is_doubted)


def _is_one_of_cases(link: Link) -> bool:
    """Whether its sentence gives the variable another distribution too, or mixes several."""
    beside, own = link.site.passage.beside(), link.site.passage.chains
    alone = (one.sides[0].node for one in beside if not one.signs)
    if link.site.density and len({node for node in alone if symbols.families_of(node)}) > 1:
        return True
    heads = (one.sides[0].node for one in beside if one.is_law and one not in own)
    return link.sign == "~" and link.is_first and link.left.node in heads


def _as_a_whole(site: Site, read: Sequence[int], found: list[Judgement]) -> list[Judgement]:
    """The judgements on the links, with what the next link and the two ends add to them."""
    for place, (one, other) in enumerate(pairwise(found)):
        if one.evidence and not other.holds and not other.agrees:
            found[place] = one.weighed(resumes=_resumes(site, read[place : place + 3]))
    is_open = not any(one.is_alarm for one in found) and not all(one.holds for one in found)
    if not found[1:] or not is_open:
        return found
    ends = site.link(read[0], read[-1])
    if (ending := _ending(ends)) is None or not ending.is_alarm:
        return found
    weighed = _in_its_setting(ends, ending)
    return [*found, weighed] if weighed.is_alarm else found


def _resumes(site: Site, places: Sequence[int]) -> bool:
    """Whether the sides around one are equal, and it has no symbol or quantity that they lack."""
    before, side, after = (site.chain.sides[place] for place in places)
    is_known = bool(side.symbols) and set(side.symbols) <= {*before.symbols, *after.symbols}
    if not is_known or not set(side.asked) <= {*before.asked, *after.asked}:
        return False
    skipping = by_algebra(site.link(places[0], places[2]))
    return skipping is not None and (skipping.holds or skipping.agrees)


def _equation(site: Site, links: Sequence[Link], found: Sequence[Judgement]) -> Equation | None:
    """The last link that is no identity, which the next row may rearrange.

    A derivative that has been worked out stands for the equation that it is 0.
    """
    head, *rest = site.terms.sides
    slope = head.top if isinstance(head, Div) else head  # as for one in σ²
    worked = [side for side in rest if side and side != ZERO and not side.has(Deriv)]
    if isinstance(slope, Deriv) and slope.order == 1 and worked and not slope.body.has(Deriv):
        return Equation(worked[-1], ZERO, site.passage, slope.var)
    for link in [link for link, one in zip(links, found, strict=False) if not one.holds][-1:]:
        left, right = link.terms
        if link.sign == "=" and not link.follows_proportion and left and right:
            return Equation(left, right, site.passage)
    return None


def _ending(link: Link) -> Judgement | None:
    """That the last side is the first, where the steps between them could not all be checked."""
    if link.right.asked or not link.sign:
        return None
    if laws.is_law(link):
        about = laws.subject_of(link)
        is_new = about and link.left.name and not link.site.table.law(link.left.name)
        if about and is_new:
            laws.declare(link, about)
        return laws.judge_law(link) if about and laws.is_posterior(about, link.site.table) else None
    in_model = by_model(link, question_of(link)) if link.left.asked else None
    is_formula = solved(link.terms[0], ONE) and link.left.name not in link.right.symbols
    if in_model is None and not link.site.passage.continues and is_formula:
        earlier = by_algebra(link)
        in_model = earlier if earlier and earlier.is_alarm else None
    is_settled = link.right.patchy or (in_model and (in_model.holds or in_model.is_alarm))
    return in_model if is_settled else total_mass(link)
