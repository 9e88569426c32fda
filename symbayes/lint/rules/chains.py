"""A chain, step by step: which of its links are claims, and which rule judges each."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from symbayes.lint.algebra.atoms import Moment, OfMatrix, Total, Unknown
from symbayes.lint.algebra.matrices import shapes_of
from symbayes.lint.context import symbols
from symbayes.lint.rules import laws
from symbayes.lint.rules.bindings import bindings_of, solved
from symbayes.lint.rules.by_algebra import by_algebra
from symbayes.lint.rules.by_model import by_model, closed
from symbayes.lint.rules.by_probability import by_probability
from symbayes.lint.rules.densities import total_mass
from symbayes.lint.rules.judgements import Judgement, best, given
from symbayes.lint.rules.labelled import judge_label
from symbayes.lint.rules.links import Link, Site
from symbayes.lint.rules.misprints import misprint, repeated
from symbayes.lint.rules.models import Question
from symbayes.model import terms as t
from symbayes.model.terms import Term
from symbayes.printing.names import parse
from symbayes.reader import syntax as s

_CHECKED = ("=", "≈", "∝", "~")


def judge_chain(site: Site) -> list[Judgement]:
    """A judgement for each link. What the chain binds goes into the table, unless it is refuted."""
    chain, table = site.chain, site.table
    if not chain.signs:
        return list(filter(None, [judge_label(site)]))
    if chain.is_condition:
        is_claim = any(side.asked for side in chain.sides) and not site.passage.assumed
        found = [Judgement("undecided", "inequalities are not checked")] if is_claim else []
        found = found or [given("a condition", aside=True)]
    else:
        terms = [term for term in site.terms.sides if term is not None]
        table.shapes |= shapes_of(terms, table.shapes)
        found = list(_links(site))
    if not any(one.status == "refuted" for one in found) and not site.is_excused:
        is_local = site.passage.supposed or chain.joint == "if"
        is_concluded = chain.is_condition and not site.passage.assumed and chain.joint == ""
        for binding in bindings_of(site):
            if is_local or is_concluded:
                table.local.append(binding)
            elif getattr(table.symbols.get(binding.subject), "kind", "") == "posterior":
                table.bind(replace(binding, subject=""))
            else:
                table.bind(binding)
    return found


def _links(site: Site) -> Iterator[Judgement]:
    sides = site.chain.sides
    read = [place for place, side in enumerate(sides) if not isinstance(side.node, s.Unread)]
    for side in sides:
        if isinstance(side.node, s.Unread):
            yield Judgement("undecided", side.node.reason, side.node.place)
    found = [_opening(link) if link.is_first else _step(link) for link in _pairs(site, read)]
    for place, (one, other) in enumerate(pairwise(found)):
        if one.evidence and not other.holds and not other.agrees:
            skipping = by_algebra(site.link(read[place], read[place + 2]))
            resumes = skipping is not None and (skipping.holds or skipping.agrees)
            found[place] = one.weighed(resumes=resumes and _is_like_neighbours(site, read, place))
    if (
        len(found) > 1
        and not any(one.is_alarm for one in found)
        and not all(x.holds for x in found)
    ):
        ending = _ending(site.link(read[0], read[-1]))
        found += [ending] if ending and ending.is_alarm else []
    yield from found
    yield from repeated(site, found)


def _pairs(site: Site, read: list[int]) -> list[Link]:
    return [site.link(left, right) for left, right in pairwise(read)]


def _is_like_neighbours(site: Site, read: list[int], place: int) -> bool:
    """Whether a side has no symbol or quantity that those around it lack."""
    before, side, after = (site.chain.sides[at] for at in read[place : place + 3])
    is_known = bool(side.symbols) and set(side.symbols) <= {*before.symbols, *after.symbols}
    return is_known and set(side.asked) <= {*before.asked, *after.asked}


def _step(link: Link) -> Judgement:
    """A link that follows from the one before it."""
    if link.sign not in _CHECKED:
        return Judgement("undecided", "this relation is not checked", link.right.span)
    return best(_attempts(link)) or Judgement("undecided", "nothing is known of its parts")


def _attempts(link: Link) -> Iterator[Judgement | None]:
    yield misprint(link)
    algebra = by_algebra(link)
    yield algebra
    if algebra and algebra.agrees and algebra.status != "given":
        return
    yield by_probability(link)
    if link.sign == "~" and not link.site.density:
        yield by_model(link, Question(link.left.symbols, may_guess=False))
    elif link.asked:
        yield by_model(link, _question(link))
    elif algebra and not algebra.evidence and not algebra.agrees and _is_closed(link):
        yield closed(link)


def _is_closed(link: Link) -> bool:
    """Whether it has a limit, an integral or a series, and no unknown part."""
    terms = [term for term in link.terms if term is not None]
    is_open = any(term.has(Unknown, Moment, Total, OfMatrix, t.Idx) for term in terms)
    return not is_open and any(term.has(t.Limit, t.Bracket, t.Integral, t.Sum) for term in terms)


def _question(link: Link) -> Question:
    table = link.site.table
    parts = [part for side in (link.left, link.right) for part in side.node.walk()]
    subjects = [symbols.law_of(part) for part in parts if s.is_barred(part)]
    is_updated = any(one and laws.is_posterior(one, table) for one in subjects)
    is_updated |= any(s.is_barred(part) for part in parts) and None in subjects
    return Question(link.asked, is_updated or "MAP" in link.left.text)


def _ending(link: Link) -> Judgement | None:
    """That the last side is the first, where the steps between them could not all be checked."""
    if link.sign not in ("=", "≈", "∝") or link.right.asked:
        return None
    if laws.is_law(link):
        about = laws.subject_of(link)
        return laws.judge_law(link) if about and laws.is_posterior(about, link.site.table) else None
    in_model = by_model(link, _question(link)) if link.left.asked else None
    is_settled = link.right.patchy or (in_model and (in_model.holds or in_model.is_alarm))
    return in_model if is_settled else total_mass(link)


def _opening(link: Link) -> Judgement:
    """The first link, which may declare or define something, or be an equation."""
    site = link.site
    if laws.is_law(link):
        return laws.judge_law(link)
    labelled = judge_label(site)
    left, right = link.terms
    meaning = solved(left, t.ONE) if link.sign in _CHECKED else None
    if _is_own_function(left, right):
        site.table.functions |= (
            {name} if (name := symbols.named_by(s.factors(link.left.node)[0])) else set()
        )
        return given(f"it defines {link.left.text}")
    if meaning is None:
        found = _step(link)
        if labelled and labelled.is_alarm:
            return labelled
        is_equation = found.status == "undecided" and not found.agrees and not link.asked
        is_equation &= site.passage.assumed or t.ZERO in link.terms or link.right.name is not None
        return given("an equation") if is_equation else found
    if link.left.asked:
        return _of_quantity(link)
    fixed = site.table.symbols.get(getattr(meaning.head, "name", ""))
    if fixed and fixed.kind == "posterior" and not link.right.asked:
        in_model = by_model(link, Question(tuple(sorted(fixed.names)), updated=True))
        labelled = best([labelled, in_model])
    if labelled and (labelled.holds or labelled.is_alarm):
        return labelled
    again = None if site.passage.assumed else by_algebra(link)
    if again and (again.is_alarm or again.status == "given" or again.holds):
        return again
    name = parse(link.left.name).text if link.left.name else link.left.text
    is_name = right is not None and bool(link.right.asked) and solved(right, t.ONE) is not None
    is_aside = is_name or site.chain.joint in ("if", "where") or site.chain.signs[0] == ":="
    return given(f"it defines {name}", aside=is_aside)


def _of_quantity(link: Link) -> Judgement:
    """A formula for a mean, a density or the like."""
    site, about = link.site, link.site.density
    is_new_name = link.right.name and not any(
        link.right.name in law.names for law in site.table.all_laws()
    )
    if is_new_name and not site.table.definition(link.right.name or "") and not about:
        return given(f"it defines {parse(link.right.name or '').text}", aside=True)
    found = _step(link)
    if about is None or link.right.asked or found.holds:
        is_put = site.passage.assumed and not found.holds and not found.is_alarm
        return given("an assumption") if is_put else _with_advice(found, link)
    mass = total_mass(link)
    if mass and mass.is_alarm:
        return best([found, mass]) or mass
    is_updated = laws.is_posterior(about, site.table)
    if found.is_alarm and (is_updated or not mass or not mass.agrees or _is_mended(found)):
        return found
    if is_updated or (
        not set(link.left.symbols) & set(link.right.symbols) and link.right.text != "1"
    ):
        return found
    return replace(laws.declare(link, about), notes=(mass.message,) if mass and mass.agrees else ())


def _with_advice(found: Judgement, link: Link) -> Judgement:
    table = link.site.table
    if found.status != "undecided" or found.agrees or any(map(table.law, link.asked)):
        return found
    name = link.asked[0]
    message = f"nothing gives the distribution of {parse(name).text}"
    advice = f"state it in a comment, as in symbayes: given {name} ~ …"
    return Judgement("undecided", message, link.left.span, found.reading, help=advice)


def _is_mended(found: Judgement) -> bool:
    return found.evidence is not None and found.evidence.mended


def _is_own_function(left: Term | None, right: Term | None) -> bool:
    """Whether the letter of a special function gets a formula of its own, as in ψ(σ) = log σ."""
    is_head = isinstance(left, t.Call) and left.name in ("digamma", "normal_cdf")
    return (
        is_head
        and right is not None
        and not right.has(t.Integral, t.Sum, t.Deriv)
        and not any(
            isinstance(part, t.Call) and part.name not in ("log", "exp", "sqrt")
            for part in right.walk()
        )
    )
