"""A step with vectors and matrices, judged for every size, with shapes inferred from their use."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from symbayes import budget
from symbayes.errors import OutOfTime
from symbayes.lint.context.table import Binding
from symbayes.lint.rules.by_model import judgement_of
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link, Site
from symbayes.lint.rules.verdicts import WORK
from symbayes.lint.rules.weighing import Evidence
from symbayes.reader.macros import Macros, defined_in
from symbayes.reader.syntax import Unread
from symbayes.reader.matrix_signs import may_be_about_matrices
from symbayes.verification.verdicts import Verdict

_MOST_DEFINITIONS = 6


def by_matrices(link: Link) -> Judgement | None:
    """The judgement, or None if the step has no matrices or cannot be read with them."""
    site, macros = link.site, link.site.chain.macros
    if link.sign not in ("=", "∝") or not may_be_about_matrices(link.text, (), _defined(macros)):
        return None
    is_loose = link.follows_proportion and link.sign == "="
    variables = site.density.of if site.density else ()
    attempts = []
    for bindings in _definitions(link):
        givens = tuple([one.text for one in bindings])
        verdict = _verdict(link.text, givens, macros, variables, False)
        if verdict is None or not verdict.links:
            return None
        if verdict.status != "refuted":
            found = judgement_of(verdict, link, bindings)
            return replace(found, agrees="but it holds" in verdict.reason)
        attempts.append((verdict, bindings))
    if is_loose:
        return None
    fewest = min(len(verdict.strays) for verdict, _ in attempts)
    verdict, bindings = next(one for one in attempts if len(one[0].strays) == fewest)
    if fewest < 2:
        givens = tuple([one.text for one in bindings])
        verdict = _verdict(link.text, givens, macros, variables, True) or verdict
    is_equation = link.is_first and (site.passage.assumed or link.left.name is not None)
    evidence = Evidence(
        complete=not fewest,
        mended=verdict.repair is not None,
        doubted=is_equation,
        excused=site.is_excused,
    )
    return judgement_of(verdict, link, bindings).weighed(evidence)


def around_written_out(site: Site, place: int) -> list[Judgement]:
    """The steps into and out of a side that only this rule can read, if it can judge them."""
    sides = site.chain.sides
    is_next_read = place + 1 < len(sides) and not isinstance(sides[place + 1].node, Unread)
    pairs = [(place - 1, place)] * bool(place) + [(place, place + 1)] * is_next_read
    found = [by_matrices(site.link(*pair)) for pair in pairs]
    return [one for one in found if one] if all(found) else []


@lru_cache(maxsize=64)
def _defined(macros: tuple[str, ...]) -> Macros:
    return defined_in("\n".join(macros))


def _definitions(link: Link) -> Iterator[tuple[Binding, ...]]:
    """Ever more of the page's definitions, first of the letters that only one side has."""
    table, sides = link.site.table, [set(link.left.symbols), set(link.right.symbols)]
    chosen: tuple[Binding, ...] = ()
    for _ in range(_MOST_DEFINITIONS + 1):
        yield chosen
        names = sorted(sides[0] | sides[1], key=lambda x: (x in sides[0] & sides[1], x))
        found = [one for one in map(table.definition, names) if one and one not in chosen]
        found = [one for one in found if one.kind == "definition" and one.sign != "~"]
        if not found:
            return
        chosen += (found[0],)
        for side in sides:
            if found[0].subject in side:
                side |= found[0].names
                side.remove(found[0].subject)


@lru_cache(maxsize=1024)
def _verdict(
    text: str,
    givens: tuple[str, ...],
    macros: tuple[str, ...],
    variables: tuple[str, ...],
    repair: bool,
) -> Verdict | None:
    from symbayes.verification.matrices import judge_step

    try:
        with budget.counted(WORK):
            return judge_step(text, givens, _defined(macros), variables=variables, repair=repair)
    except OutOfTime:
        budget.tick(0)
        return None
