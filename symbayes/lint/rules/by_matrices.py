"""A step with vectors and matrices, judged for every size, with shapes inferred from their use."""

from collections.abc import Iterator, Sequence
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
from symbayes.reader.matrix_signs import may_be_about_matrices
from symbayes.reader.syntax import Unread
from symbayes.verification.verdicts import Repair, Verdict

_MOST_DEFINITIONS = 6
_MOST_SEARCHES = 2


def by_matrices(link: Link) -> Judgement | None:
    """The judgement, or None if the step has no matrices or cannot be read with them."""
    if link.sign not in ("=", "∝") or not _has_matrices(link):
        return None
    failures: list[tuple[Verdict, tuple[Binding, ...]]] = []
    for bindings in _definitions(link):
        verdict = _judged(link, bindings, repair=False)
        if verdict is None or not verdict.links:
            break
        if verdict.holds or (verdict.status == "undecided" and not failures):
            return judgement_of(verdict, link, bindings)
        failures += [(verdict, bindings)] * (verdict.status == "refuted")
    if not failures or (link.follows_proportion and link.sign == "="):
        return None
    failures.sort(key=lambda one: len(one[0].strays))
    verdict, bindings = failures[0]
    if len(verdict.strays) > 1:
        return None
    for failure, used in failures[:_MOST_SEARCHES]:
        is_mendable = len(failure.strays) < 2 and not (used and link.is_first)
        found = _judged(link, used, repair=True) if is_mendable else None
        if found is not None and found.repair:
            verdict, bindings = found, used
            break
    evidence = Evidence(
        hinted=verdict.repair is not None,
        complete=not verdict.strays,
        mended=verdict.repair is not None and not _inserts_letter(verdict.repair),
        doubted=link.is_first and (link.site.passage.assumed or link.left.name is not None),
        excused=link.site.is_excused,
    )
    return judgement_of(verdict, link, bindings).weighed(evidence)


def _inserts_letter(repair: Repair) -> bool:
    """Whether it puts in a factor, which a fact that was left unsaid could stand in for."""
    return any(one.span[0] == one.span[1] and one.text.startswith(" ") for one in repair.edits)


def _judged(link: Link, bindings: Sequence[Binding], *, repair: bool) -> Verdict | None:
    givens, about = tuple([one.text for one in bindings]), link.site.density
    return _verdict(link.text, givens, link.site.chain.macros, about.of if about else (), repair)


def _has_matrices(link: Link) -> bool:
    is_known = bool(link.site.table.shapes.within(link.symbols))
    return is_known or may_be_about_matrices(link.text, (), _defined(link.site.chain.macros))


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
        with budget.counted(WORK * (4 if repair else 1)):
            return judge_step(text, givens, _defined(macros), variables=variables, repair=repair)
    except OutOfTime:
        budget.tick(0)
        return None
