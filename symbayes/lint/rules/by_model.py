"""A step judged in the model that the page has stated, or that a reader would guess."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import inf

from symbayes.lint.context import symbols, wording
from symbayes.lint.context.table import Binding
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.models import Question, Selection, select
from symbayes.lint.rules.verdicts import Case, verdict_of
from symbayes.lint.rules.weighing import Evidence
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.verification.verdicts import Edit, Verdict

_TELLING_SYMBOLS = 3
_EXAMPLE_PARAGRAPHS = 3
_DERIVATIVE = re.compile(r"'|\\(?:prime|partial|nabla)|\{\W*(?:mathrm\W*)?d")


def by_model(link: Link, question: Question) -> Judgement | None:
    """The judgement, or None if nothing gives the variables of the question a distribution."""
    selection = select(link, question)
    if selection is None or link.left.patchy or link.right.patchy:
        return None
    if _mixes_conventions(link, selection.laws) or link.site.table.shapes.within(
        link.symbols | selection.reach
    ):
        return None
    failures = []
    for bindings in selection.attempts():
        case = _case(link, bindings)
        if (verdict := verdict_of(case)) is None:
            continue
        for law in bindings:
            if len(law.families) > 1 and not link.site.conventions.of(law):
                contested = verdict.otherwise is not None and verdict.otherwise.holds
                link.site.conventions.record(law, case, contested=contested)
        if verdict.holds:
            _keep(link, bindings)
            verdict = _without_support(verdict, bindings)
            return judgement_of(verdict, link, bindings)
        failures.append((verdict, case, bindings))
    if not failures:
        return Judgement("undecided", "the model that it rests on could not be read")
    verdict, case, bindings = failures[-1] if selection.is_example else failures[0]
    is_known = all(one.known for one in bindings)
    if verdict.status != "refuted" or link.site.is_excused or not is_known:
        found = judgement_of(verdict, link, bindings)
        return found.weighed(Evidence(excused=True)) if verdict.status == "refuted" else found
    if _is_likelihood(link, question) and verdict_of(
        replace(case, claim=replace(link, sign="∝").text)
    ):
        return Judgement("undecided", "it holds only up to a constant factor", agrees=True)
    verdict = _repaired(case, verdict)
    evidence = _evidence(link, selection, bindings, verdict)
    is_shaky = any(
        _fits_otherwise(case, law) for law in bindings if link.site.conventions.is_shaky(law)
    )
    return judgement_of(verdict, link, bindings).weighed(evidence, doubted=is_shaky)


def _mixes_conventions(link: Link, laws: Sequence[Binding]) -> bool:
    """Whether words give a law one convention, and a law of its family is written in another."""
    worded = {
        law.families[0].name for law in laws if law.worded and link.site.conventions.is_unusual(law)
    }
    return any(law.families[0].name in worded for law in laws if law.families and not law.worded)


def _without_support(verdict: Verdict, bindings: Sequence[Binding]) -> Verdict:
    """That a variable takes one of its possible values goes without saying."""
    variables = {one.subject.lower() for one in bindings if one.kind == "law"}
    names = {symbol.name.lower() for one in verdict.requires for symbol in one.free}
    if not names or not names <= variables:
        return verdict
    is_proved = all(one.lemmas for one in verdict.links)
    return replace(verdict, status="proved" if is_proved else "confirmed", requires=())


def _keep(link: Link, bindings: Sequence[Binding]) -> None:
    """Note that the bindings are in use. A density that is written out states its law."""
    site = link.site
    site.table.touch(bindings)
    law = bindings[0]
    is_own = site.density and symbols.letter(site.density.of[0]) == symbols.letter(law.subject)
    if is_own and link.is_first and link.sign == "=" and not link.right.asked and law.passage:
        is_settled = law.stated and len(law.families) <= 1
        if not is_settled and not symbols.families_of(link.right.node):
            families = (site.conventions.of(law) or law.families[0],)
            site.table.bind(replace(law, stated=True, families=families))


def closed(link: Link) -> Judgement | None:
    """A step with no unknown part, such as a limit, that sample points could not settle."""
    case = _case(link, ())
    verdict = verdict_of(case)
    if verdict is None or verdict.status != "refuted":
        return None if verdict is None else judgement_of(verdict, link)
    verdict = _repaired(case, verdict)
    evidence = Evidence(
        complete=not verdict.strays,
        stated=link.is_first and len(link.site.chain.sides) == 2,
        mended=_is_small(verdict),
        doubted=link.site.passage.assumed and link.is_first,
        excused=link.site.is_excused,
    )
    return judgement_of(verdict, link).weighed(evidence)


def _case(link: Link, bindings: Sequence[Binding]) -> Case:
    site = link.site
    bindings = [*bindings, *(one for one in site.table.fixed if one not in bindings)]
    macros = dict.fromkeys([*(one for b in bindings for one in b.macros), *site.chain.macros])
    chosen = filter(None, map(site.conventions.of, bindings))
    families = {family.name: family for family in (*site.conventions.settings, *chosen)}
    givens = dict.fromkeys(one.text for one in bindings if one.text not in macros)
    return Case(link.text, (*macros, *givens), tuple(families.values()))


def _is_likelihood(link: Link, question: Question) -> bool:
    """Whether it is the density of the data, from which authors leave out a constant."""
    about = link.site.density
    return bool(about and about.given) and not question.updated and link.sign == "="


def _repaired(case: Case, refuted: Verdict) -> Verdict:
    found = verdict_of(case, repair=True)
    return found if found is not None and found.status == "refuted" else refuted


def _fits_otherwise(case: Case, law: Binding) -> bool:
    return any(verdict_of(case.under(family)) for family in law.families)


def _is_small(verdict: Verdict) -> bool:
    return verdict.repair is not None and not verdict.repair.derived


def _names_observation(link: Link) -> bool:
    """Whether the formula goes on to write y for the 0 in E[θ | Y = 0]."""
    events = (part for part in link.left.node.walk() if isinstance(part, s.Chain))
    names = (symbols.named_by(one.items[0]) for one in events if symbols.is_number(one.items[-1]))
    return any(name and name.lower() in link.right.symbols for name in names)


def _brings_symbol(verdict: Verdict) -> bool:
    """Whether the repair writes a symbol, which a fact left unsaid could stand in for."""
    edits = verdict.repair.edits if verdict.repair else ()
    return any(re.search(r"[A-Za-z]", one.text) for one in edits)


def _evidence(
    link: Link, selection: Selection, bindings: Sequence[Binding], verdict: Verdict
) -> Evidence:
    passage = link.site.passage
    laws = [one for one in bindings if one.kind == "law"]
    is_near = all(one.is_near(passage) for one in laws) and not verdict.guesses
    is_stated = is_near and all(one.stated for one in laws)
    is_complete = not verdict.strays and selection.accounts_for(link, bindings)
    if selection.is_example:
        # Numbers change from one example to the next, often in words or in code.
        places = [one.passage.sentence.paragraph for one in bindings if one.passage]
        is_stated &= passage.sentence.paragraph - min(places, default=inf) <= _EXAMPLE_PARAGRAPHS
    is_long = len(link.right.symbols) >= _TELLING_SYMBOLS
    is_general = not selection.is_special_case(link, bindings, verdict.suggestion)
    is_plausible = is_general and (is_complete or (is_stated and is_long))
    is_direct = link.starts_at_head and selection.is_direct(link)
    return Evidence(
        excused=_DERIVATIVE.search(link.left.text) is not None,
        complete=is_complete and is_general and is_direct,
        stated=is_stated,
        mended=_is_small(verdict)
        and not selection.is_example
        and is_plausible
        and (is_direct or not _brings_symbol(verdict)),
        hinted=(_is_small(verdict) and is_long)
        or (is_complete and is_general and is_direct and is_near and not selection.is_example),
        doubted=bool(wording.CONDITIONED.search(passage.before))
        or _names_observation(link)
        or (passage.assumed and link.is_first and not passage.explains),
    )


def judgement_of(verdict: Verdict, link: Link, bindings: Sequence[Binding] = ()) -> Judgement:
    """The verdict, with its places carried over from the link to the formula."""
    found = Judgement(
        verdict.status,
        verdict.reason,
        (verdict.span and link.placed(verdict.span)) or link.right.span,
        verdict.reading,
        tuple(bindings),
        tuple(map(text, verdict.requires)),
        str(verdict.counterexample) if verdict.counterexample else None,
        notes=(*verdict.notes, *verdict.guesses),
        agrees=verdict.otherwise is not None and verdict.otherwise.holds,
    )
    if (repair := verdict.repair) is None:
        return found
    edits = [Edit(at, edit.text) for edit in repair.edits if (at := link.placed(edit.span))]
    if len(edits) < len(repair.edits):
        return found
    is_safe = repair.status == "proved" and not repair.derived and len(edits) == 1
    return replace(found, edits=tuple(edits), help=repair.message, safe=is_safe)
