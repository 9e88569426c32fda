"""A step with vectors and matrices, judged for every size, with shapes inferred from their use."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from symbayes import budget
from symbayes.errors import OutOfTime
from symbayes.lint.algebra.atoms import Moment, OfMatrix, Total, Unknown
from symbayes.lint.context import symbols
from symbayes.lint.context.statements import Side
from symbayes.lint.context.table import Binding, Table
from symbayes.lint.rules.judgements import Judgement, combined
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.models import Selection
from symbayes.lint.rules.placing import is_small, judgement_of
from symbayes.lint.rules.verdicts import WORK
from symbayes.lint.rules.weighing import Evidence
from symbayes.model.family import Density
from symbayes.model.matrices import Is
from symbayes.model.parts import reachable
from symbayes.model.terms import Integral, Sym, Term
from symbayes.printing import text as plain_text
from symbayes.reader import syntax as s
from symbayes.reader.macros import Macros, defined_in
from symbayes.reader.matrix_signs import may_be_about_matrices
from symbayes.reader.shapes import call_of
from symbayes.verification.verdicts import Repair, Verdict

_MOST_DEFINITIONS = 6
_MOST_SEARCHES = 2
_MORE_WORK = 4


def by_matrices(link: Link, *, search: bool) -> Judgement | None:
    """The judgement, or None if the step has no matrices or cannot be read with them.

    A slip is looked for only with `search`, since that is slow.
    """
    if link.sign not in ("=", "∝", "~") or not _has_matrices(link):
        return None
    if pairs := _parameters(link):
        judged = [*filter(None, (_of_equation(pair, search=search) for pair in pairs))]
        is_whole = len(judged) == len(pairs) or any(one.is_alarm for one in judged)
        return combined(judged) if is_whole else None
    left, right = map(_quantities, link.terms or (None, None))
    is_algebra = link.sign != "~" and left == right
    found = _of_equation(link, search=search) if is_algebra else None
    if (found and found.holds) or (is_algebra and not left) or link.site.is_weakened:
        return found
    return _in_whole_model(link) or found


def _quantities(side: Term | None) -> set[Term]:
    """The means, densities and integrals of a side, which algebra takes for unknown parts."""
    kinds = (Moment, Density, Total, Integral)
    parts = side.walk() if side else ()
    return {x for x in parts if isinstance(x, kinds) or (isinstance(x, Unknown) and x.about)}


def _in_whole_model(link: Link) -> Judgement | None:
    """That the step holds, given all that the page says of its symbols. A failure says nothing.

    A matrix that the page transposes is not taken to be symmetric.
    """
    bindings, table = _model(link), link.site.table
    densities = (x.about for side in link.terms if side for x in side.find(Unknown) if x.about)
    if any(densities) and not any(one.kind == "law" for one in bindings):
        return None
    is_known = all(one.known or one.sign == "=" for one in bindings)
    if link.left.patchy or link.right.patchy or not is_known:
        return None
    verdict = _judged(link, bindings, repair=False, laws=True)
    if verdict is None or not verdict.holds:
        return None
    tied = (
        x.name.replace("bm", "")
        for fact in verdict.requires
        if isinstance(fact, Is)
        for x in fact.free
    )
    is_general = table.shapes.transposed.isdisjoint(tied)
    return _unrefuted(verdict, link, bindings) if is_general else None


def _model(link: Link) -> list[Binding]:
    """The laws and definitions that the step's symbols lead to, in the order of the page.

    One that would make a symbol depend on itself is a result, as β = E[β̂] is, and is left out.
    """
    table = link.site.table
    parents: dict[str, frozenset[str]] = {}

    def said_of(name: str) -> list[Binding]:
        law, definition = table.law(name), _definition(table, name)
        is_assumed = law and law.subject == name and (not law.passage or law.passage.assumed)
        is_derived = definition and any(map(table.law, definition.names - {name}))
        return [*filter(None, [definition if not law or (is_derived and not is_assumed) else law])]

    names = reachable(link.symbols, lambda x: [y for one in said_of(x) for y in one.names])
    found = [(name, one) for name in sorted(names) for one in said_of(name)]
    kept = []
    for name, one in sorted(found, key=lambda pair: pair[1].sentence):
        own = one.names - {name}
        if one.kind == "law" or name not in reachable(own, lambda x: parents.get(x, ())):
            parents[name] = own
            kept.append(one)
    needed = reachable(link.symbols, lambda x: parents.get(x, ()))
    return [*dict.fromkeys(one for name, one in found if name in needed and one in kept)]


def _definition(table: Table, name: str) -> Binding | None:
    """The formula for a symbol, which may also be a parameter of a posterior."""
    found = (table.definition(name), *(one for one, _ in table.formulas_for(Sym(name))))
    return next((one for one in found if one and one.kind == "definition"), None)


def _parameters(link: Link) -> list[Link]:
    """The equations between parameters, if both sides name one family and differ only in those."""
    calls = [call_of(s.bare(side.node)) for side in (link.left, link.right)]
    if not calls[0] or not calls[1] or calls[0][0] != calls[1][0] or link.sign == "∝":
        return []
    olds, news = (s.listed(call[1]) for call in calls if call)
    if len(olds) != len(news) or not symbols.families_of(link.right.node) or not link.left.span:
        return []
    pairs = [(old, new) for old, new in zip(olds, news, strict=True) if old != new]
    return [
        replace(link, left=_side(link, old), sign="=", right=_side(link, new)) for old, new in pairs
    ]


def _side(link: Link, node: s.Node) -> Side:
    span = node.span.balanced(link.site.chain.formula)
    return Side(span.of(link.site.chain.formula), node, span)


def _of_equation(link: Link, *, search: bool) -> Judgement | None:
    failures: list[tuple[Verdict, tuple[Binding, ...]]] = []
    for bindings in _definitions(link):
        verdict = _judged(link, bindings, repair=False)
        if verdict is None or not verdict.links:
            break
        is_excused = verdict.status == "undecided" and not verdict.strays
        if verdict.holds or (is_excused and not failures):
            return _unrefuted(verdict, link, bindings)
        failures += [(verdict, bindings)] * (verdict.status == "refuted")
    if not failures or (link.follows_proportion and link.sign == "="):
        return None
    failures.sort(key=lambda one: len(one[0].strays))
    verdict, bindings = failures[0]
    if len(verdict.strays) > 1:
        return None
    for failure, used in failures[: _MOST_SEARCHES * search]:
        is_mendable = len(failure.strays) < 2 and not (used and link.is_first)
        found = _judged(link, used, repair=True) if is_mendable else None
        if found is not None and found.repair:
            verdict, bindings = found, used
            break
    # A = Aᵀ and Aᵀ = −A say what kind of matrix A is.
    negatives = {f"-{name}" for name in link.left.symbols}
    is_property = link.left.name is not None or link.right.text.replace(" ", "") in negatives
    evidence = Evidence(
        hinted=verdict.repair is not None,
        complete=not verdict.strays,
        mended=is_small(verdict, link) and not _inserts_letter(verdict.repair),
        doubted=link.is_first and (link.site.passage.assumed or is_property),
        excused=link.site.is_excused,
    )
    return judgement_of(verdict, link, bindings).weighed(evidence)


def in_matrix_model(link: Link, selection: Selection) -> Judgement | None:
    """A step about the distributions of vectors and matrices that the page has stated."""
    laws, passage = selection.laws, link.site.passage
    is_about_law = link.sign == "~" or (link.sign == "=" and bool(link.asked))
    if (is_about_law or link.asked) and (found := _in_whole_model(link)):
        return found
    is_parameter = any(map(link.site.table.is_fixed_by_posterior, link.left.symbols))
    is_about_law |= link.sign == "=" and is_parameter
    if not is_about_law or link.follows_proportion or not all(x.known for x in laws):
        return None
    bindings = (*laws, *selection.definitions, *selection.conditions)
    verdict = _judged(link, bindings, repair=False, laws=True)
    if verdict is None or not verdict.links:
        return None
    if len(verdict.strays) > 1:
        return None
    if verdict.status != "refuted":
        return _unrefuted(verdict, link, bindings)
    mended = _judged(link, bindings, repair=True, laws=True)
    repair = mended.repair if mended is not None else None
    is_stated = all(one.stated and one.is_near(passage) for one in laws)
    evidence = Evidence(
        hinted=repair is not None,
        mended=repair is not None and is_stated and not _inserts_letter(repair),
        doubted=passage.assumed and link.is_first and not passage.explains,
        excused=link.site.is_excused,
    )
    return judgement_of(
        mended if mended is not None and repair else verdict, link, bindings
    ).weighed(evidence)


def _unrefuted(verdict: Verdict, link: Link, bindings: Sequence[Binding]) -> Judgement:
    """The verdict, unless it needs the symmetry of a matrix that the result still transposes."""
    found, right = (
        judgement_of(verdict, link, bindings),
        next(reversed(link.written.values()), None),
    )
    turned = (x.arg for x in (right.find(OfMatrix) if right else ()) if x.name == "transpose")
    for name in (plain_text(one) for one in turned if isinstance(one, Sym)):
        if f"{name} is symmetric" in found.conditions:
            message = f"it holds only if {name} is symmetric, yet {name} is transposed"
            failure = replace(found, message=message, conditions=())
            return failure.weighed(Evidence(hinted=True, excused=link.site.is_excused))
    return found


def _inserts_letter(repair: Repair | None) -> bool:
    """Whether it puts in a factor, which a fact that was left unsaid could stand in for."""
    edits = repair.edits if repair else ()
    return any(one.span[0] == one.span[1] and one.text.startswith(" ") for one in edits)


def _judged(
    link: Link, bindings: Sequence[Binding], *, repair: bool, laws: bool = False
) -> Verdict | None:
    in_order = sorted(bindings, key=lambda one: (one.sentence, one.text)) if laws else bindings
    givens, about = tuple([one.text for one in in_order]), link.site.density
    variables = about.of if about else ()
    return _verdict(link.text, givens, link.site.chain.macros, variables, repair=repair, laws=laws)


def _has_matrices(link: Link) -> bool:
    table = link.site.table
    laws = [law.text for law in map(table.law, link.asked) if law]
    is_known = bool(table.shapes.within(link.symbols))
    return is_known or may_be_about_matrices(link.text, laws, _defined(link.site.chain.macros))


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
    *,
    repair: bool,
    laws: bool,
) -> Verdict | None:
    from symbayes.verification.matrices import judge_step

    try:
        with budget.counted(WORK * (_MORE_WORK if repair else 1 + laws)):
            return judge_step(
                text, givens, _defined(macros), variables=variables, repair=repair, laws=laws
            )
    except OutOfTime:
        budget.tick(0)
        return None
