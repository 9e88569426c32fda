"""The rules in the order in which they are tried on a step: from needing least to needing most."""

import re
from collections.abc import Iterator

from symbayes.lint.algebra.atoms import Moment, Total, Unknown
from symbayes.lint.algebra.shapes import shows_matrices
from symbayes.lint.context import symbols
from symbayes.lint.rules import laws
from symbayes.lint.rules.by_algebra import by_algebra
from symbayes.lint.rules.by_matrices import by_matrices
from symbayes.lint.rules.by_model import by_model, closed, with_all_that_is_said
from symbayes.lint.rules.by_order import by_order
from symbayes.lint.rules.by_probability import by_probability
from symbayes.lint.rules.judgements import Judgement, best, given
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.misprints import misprint
from symbayes.lint.rules.models import Question
from symbayes.model import terms as t
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of

CHECKED = ("=", "≈", "∝", "~")
_MOST_STRAYS = 2
_SPACE = re.compile(r"\\(?:mathbb\W*R|R|reals?)\b\W*\^")
"""Starts a space of vectors or matrices."""


def judge_step(link: Link) -> Judgement:
    if link.sign == "∈" and _SPACE.match(link.right.text):
        return given("a declaration", aside=True)
    if link.sign not in CHECKED:
        found = None if link.site.is_weakened or not link.sign else with_all_that_is_said(link)
        unproved = Judgement("undecided", "this relation was not proved", link.right.span)
        return found or by_order(link) or unproved
    return best(_attempts(link)) or Judgement("undecided", "nothing is known of its parts")


def _attempts(link: Link) -> Iterator[Judgement | None]:
    if misprinted := misprint(link):
        yield misprinted
        return
    algebra = by_algebra(link)
    yield algebra
    agrees = algebra is not None and algebra.agrees
    if agrees and link.site.is_weakened:
        return
    is_open = algebra is None or algebra.evidence is None
    yield by_matrices(link, search=is_open) if agrees or _is_comparable(link) else None
    if algebra and agrees and algebra.status != "given" and not link.asked:
        return
    yield by_probability(link) if _is_comparable(link) else None
    yield from _in_the_model(link, algebra)


def _in_the_model(link: Link, algebra: Judgement | None) -> Iterator[Judgement | None]:
    if link.sign == "~" and not link.site.density:
        yield by_model(link, Question(link.left.symbols, may_guess=False))
    elif link.asked:
        yield closed(link) if _is_of_named_laws(link) else by_model(link, question_of(link))
    elif algebra and not algebra.evidence and not algebra.agrees and _is_closed(link):
        yield closed(link)
    is_chained = not link.is_first or any(term.has(Total) for term in link.terms if term)
    is_read = not (link.left.patchy or link.right.patchy or link.asked)
    if is_chained and is_read and not link.site.is_weakened and not _is_failure(algebra):
        yield with_all_that_is_said(link)


def _is_of_named_laws(link: Link) -> bool:
    """Whether it is about distributions that it names itself, as KL(Poi(a) ‖ Poi(b)) is."""
    call = call_of(link.left.node)
    is_read = not (link.left.patchy or link.right.patchy or link.right.asked)
    return is_read and call is not None and all(map(symbols.families_of, s.listed(call[1])))


def _is_failure(found: Judgement | None) -> bool:
    return found is not None and found.is_alarm


def _is_comparable(link: Link) -> bool:
    """Whether few enough undefined symbols are on one side only for a rule to say anything."""
    table, (left, right) = link.site.table, (set(x.symbols) for x in (link.left, link.right))
    strays = [name for name in left ^ right if not (table.definition(name) or table.law(name))]
    return link.sign == "∝" or len(strays) <= _MOST_STRAYS


def _is_closed(link: Link) -> bool:
    """Whether it has a limit, an integral or a series, and no unknown part."""
    terms = [term for term in link.terms if term is not None]
    is_open = any(term.has(Unknown, Moment, Total, t.Idx) for term in terms)
    is_open |= any(shows_matrices(part) for term in terms for part in term.walk())
    return not is_open and any(term.has(t.Limit, t.Bracket, t.Integral, t.Sum) for term in terms)


def question_of(link: Link) -> Question:
    table = link.site.table
    parts = [part for side in (link.left, link.right) for part in side.node.walk()]
    subjects = [symbols.law_of(part) for part in parts if s.is_barred(part)]
    is_updated = any(one and laws.is_posterior(one, table) for one in subjects)
    is_updated |= any(s.is_barred(part) for part in parts) and None in subjects
    return Question(link.asked, is_updated or "MAP" in link.left.text)
