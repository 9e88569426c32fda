"""A step judged in the model that the page has stated, or that a reader would guess."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

from symbayes.lint.algebra.atoms import Moment, Unknown, size
from symbayes.lint.algebra.comparing import Repair, Step
from symbayes.lint.context import symbols, wording
from symbayes.lint.context.table import Binding
from symbayes.lint.rules.attempts import outcome_of, repairs_of
from symbayes.lint.rules.by_matrices import in_matrix_model
from symbayes.lint.rules.failures import restates
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.mending import mended
from symbayes.lint.rules.models import Question, Selection, said_of, select
from symbayes.lint.rules.placing import is_small, judgement_of, terms_of
from symbayes.lint.rules.retyping import as_meant, retyped
from symbayes.lint.rules.updates import given_update, resting_on
from symbayes.lint.rules.verdicts import Case, verdict_of
from symbayes.lint.rules.weighing import Evidence
from symbayes.model.terms import Sym
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.verification.verdicts import Verdict

_TELLING_SYMBOLS = 3
_TELLING_SIZE = 5
_MOST_STRANGERS = 2
_CLOSE = 3
_BORNE_OUT = 2
_COUNT = re.compile(r"(?<![A-Za-z\\])[nN](?![A-Za-z(])|dots|\.\.\.")
_DERIVATIVE = re.compile(r"'|\\(?:prime|partial|nabla)|\{\W*(?:mathrm\W*)?d")


def by_model(link: Link, question: Question) -> Judgement | None:
    """The judgement, or None if nothing gives the variables of the question a distribution.

    What the model does not settle about a posterior is judged by the page's own formula for it.
    """
    found = _in_the_model(link, question)
    is_open = found is None or not (found.holds or found.is_alarm or found.agrees)
    if not is_open or not question.updated or link.sign == "~" or link.site.density:
        return found
    if (given := given_update(link, question.variables)) is None:
        return found
    other = _in_the_model(given[0], Question((given[1].subject,), may_guess=False))
    return resting_on(given[1], other) if other and (other.holds or other.is_alarm) else found


def _in_the_model(link: Link, question: Question) -> Judgement | None:
    selection = None if link.left.patchy or link.right.patchy else select(link, question)
    if selection is None or _mixes_conventions(link, selection.laws):
        return None
    if link.site.table.shapes.within(link.symbols | selection.reach):
        return in_matrix_model(link, selection)
    if len(strangers := selection.strangers(link)) > _MOST_STRANGERS:
        names = ", ".join(text(Sym(name)) for name in sorted(strangers))
        return Judgement("undecided", f"the model says nothing of {names}")
    failures = []
    for bindings in selection.attempts():
        case = _case(link, bindings)
        if (verdict := verdict_of(case)) is not None:
            link.site.conventions.record(bindings, case, verdict)
            if verdict.holds:
                _keep(link, bindings)
                return judgement_of(_without_support(verdict, bindings), link, bindings)
            failures.append(_Failure(link, selection, bindings, case, verdict))
    if not failures:
        return Judgement("undecided", "the model that it rests on could not be read")
    doubt = next((one for one in failures if one.verdict.status != "refuted"), None)
    return (doubt or failures[-1 if selection.is_example else 0]).judged(question)


@dataclass
class _Failure:
    link: Link
    selection: Selection
    bindings: Sequence[Binding]
    case: Case
    verdict: Verdict

    def judged(self, question: Question) -> Judgement:
        link, case = self.link, self.case
        if self.verdict.status != "refuted":
            return judgement_of(self.verdict, link, self.bindings)
        if self._is_excused:
            return judgement_of(self.verdict, link, self.bindings).weighed(Evidence(excused=True))
        if self._is_complete or (self._is_long and self._is_stated):
            self.verdict = _repaired(case, self.verdict)
        loose = replace(case, claim=replace(link, sign="∝").text)
        is_said = link.site.density is not None and link.site.omits_constants
        is_usual = _is_likelihood(link, question)
        if (is_said or is_usual) and not is_small(self.verdict, link) and verdict_of(loose):
            # Where only words excuse it, a wrong normaliser may still show in the total mass.
            return Judgement("undecided", "it holds only up to a constant factor", agrees=is_usual)
        found = judgement_of(self.verdict, link, self.bindings).weighed(self._evidence())
        found = mended(found, link, *self._slips) if self._slips else found
        for meant in retyped(link) if found.status == "refuted" else ():
            if verdict_of(replace(case, claim=meant.text)):
                return as_meant(link, meant)
        return found

    @cached_property
    def _slips(self) -> tuple[Step, list[Repair]] | None:
        """The true formula against the one that is written, with the slips that part the two."""
        link, repair = self.link, self.verdict.repair
        if repair is None or not repair.derived or not link.written or link.sign not in ("=", "~"):
            return None
        truth, (*_, written) = terms_of(repair.text, link)[-1], link.written.values()
        if truth is None or written is None or size(written) < _TELLING_SIZE:
            return None
        step = Step(truth, written)
        found = repairs_of(step, link.site.terms) if outcome_of(step) == "differ" else ()
        own = [one for one in found if one.side and one.slip.kind not in ("factor", "symbol")]
        slips = [one for one in own if one.slip.kind == "letter" or one.slip.is_likely(written)]
        return (step, slips) if slips else None

    def _evidence(self) -> Evidence:
        link, selection, verdict = self.link, self.selection, self.verdict
        is_general = not selection.is_special_case(link, self.bindings, verdict.suggestion)
        is_direct = link.starts_at_head and selection.is_direct(link)
        is_whole = self._is_complete and is_general and is_direct
        is_slip = (
            bool(is_small(verdict, link) or self._slips) and is_general and not selection.is_example
        )
        # A letter such as P or F may be another function than we take it for, unlike E and Var.
        is_named = all(law.families for law in selection.laws)
        is_plain = is_named and not any(
            x and x.has(Unknown) for x in link.terms if link.sign != "~"
        )
        is_sure = is_plain or (is_named and self._is_stated) or self._is_long
        return Evidence(
            complete=is_whole and (self._is_close or self._is_borne_out),
            stated=self._is_stated and (is_plain or self._is_borne_out),
            mended=is_slip and is_sure and (is_direct or not _brings_symbol(verdict)),
            hinted=is_slip or (is_whole and self._is_near and not selection.is_example),
            doubted=self._is_doubted,
        )

    @property
    def _is_complete(self) -> bool:
        return not self.verdict.strays and not self.selection.strangers(self.link)

    @property
    def _is_long(self) -> bool:
        return len(self.link.right.symbols) >= _TELLING_SYMBOLS

    @property
    def _is_near(self) -> bool:
        is_near = all(law.is_near(self.link.site.passage) for law in self.selection.laws)
        return (is_near or self._is_borne_out) and not self.verdict.guesses

    @property
    def _is_borne_out(self) -> bool:
        """Whether other general formulas of the section hold in the same model."""
        counts = [self.link.site.table.borne[law] for law in self.selection.laws]
        return min(counts) >= _BORNE_OUT and not self.selection.is_example

    @property
    def _is_stated(self) -> bool:
        return self._is_near and all(law.stated for law in self.selection.laws)

    @property
    def _is_close(self) -> bool:
        """Whether the model is so close by that words or code cannot have changed it unseen."""
        places = [one.passage.sentence.paragraph for one in self.bindings if one.passage]
        return self.link.site.passage.sentence.paragraph - min(places, default=inf) <= _CLOSE

    @property
    def _is_excused(self) -> bool:
        """A derivative of a quantity is mostly set to 0, or taken at a special point."""
        is_known = all(one.known for one in self.bindings)
        is_slope = _DERIVATIVE.search(self.link.left.text) is not None
        here = self.link.site.passage
        is_own = any(law.passage is here and not law.families for law in self.selection.laws)
        is_own |= any(restates(self.link, one) for one in self.bindings if self.link.terms)
        # A parameter that is integrated out has a distribution, which the model lacks.
        is_known &= self.selection.own.isdisjoint(self.link.integrated)
        # So does one that a condition leaves out, where it lists the others.
        given = {x for part in self.link.left.node.walk() for x in symbols.given_in(part)}
        is_known &= self.selection.own.isdisjoint(given) or self.selection.own <= self.link.symbols
        head = self.link.site.terms.sides[0]
        is_known &= not (here.page.is_variational and isinstance(head, Moment) and not head.held)
        return self.link.site.is_excused or is_slope or is_own or not is_known

    @property
    def _has_newer_value(self) -> bool:
        """Whether a symbol that the model lacks has been given a number since it was stated."""
        table = self.link.site.table
        since = max(one.sentence for one in self.bindings)
        values = (one for one in (*table.values.values(), *table.local) if one.kind == "value")
        return any(one.subject and one.sentence > since for one in values)

    @property
    def _has_a_number_for_n(self) -> bool:
        """Whether it has a count that words may give, where nothing names the number of draws."""
        texts = (self.link.text, *(one.text for one in self.bindings))
        numbers = (x.text for x in self.link.right.node.walk() if isinstance(x, s.Number))
        is_unnamed = "_i" in "".join(texts) and not any(map(_COUNT.search, texts))
        return is_unnamed and any(one.isdigit() and int(one) > 2 for one in numbers)

    @property
    def _is_doubted(self) -> bool:
        link, passage = self.link, self.link.site.passage
        if wording.CONDITIONED.search(passage.before) or _names_observation(link):
            return True
        if self._has_a_number_for_n or (self.selection.is_example and self._has_newer_value):
            return True
        shaky = filter(link.site.conventions.is_shaky, self.bindings)
        fits = (verdict_of(self.case.under(family)) for law in shaky for family in law.families)
        return (passage.assumed and link.is_first and not passage.explains) or any(fits)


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


def with_all_that_is_said(link: Link) -> Judgement | None:
    """A proof from the chain's model and the page's definitions. A failure here says nothing."""
    head = link.site.chain.sides[0]
    variables = tuple(filter(link.site.table.law, (*head.asked, *sorted(link.symbols))))
    is_updated = any(map(s.is_barred, head.node.walk()))
    selection = select(link, Question(variables, is_updated, may_guess=False))
    for bindings in selection.attempts() if selection else [tuple(said_of(link))]:
        is_trusted = all(one.known for one in bindings)
        if is_trusted and (verdict := verdict_of(_case(link, bindings))):
            return judgement_of(_without_support(verdict, bindings), link, bindings)
    return None


def closed(link: Link) -> Judgement | None:
    """A step with no unknown part, such as a limit, that sample points could not settle."""
    case = _case(link, ())
    verdict = verdict_of(case)
    if verdict is None or verdict.status != "refuted":
        return None if verdict is None else judgement_of(verdict, link)
    verdict = _repaired(case, verdict)
    evidence = Evidence(
        complete=not verdict.strays,
        stated=not any(map(link.site.table.definition, link.symbols)),
        mended=is_small(verdict, link),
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


def _names_observation(link: Link) -> bool:
    """Whether the formula goes on to write y for the 0 in E[θ | Y = 0]."""
    events = (part for part in link.left.node.walk() if isinstance(part, s.Related))
    names = (symbols.named_by(one.items[0]) for one in events if symbols.is_number(one.items[-1]))
    return any(name and name.lower() in link.right.symbols for name in names)


def _brings_symbol(verdict: Verdict) -> bool:
    """Whether the repair writes a symbol, which a fact left unsaid could stand in for."""
    edits = verdict.repair.edits if verdict.repair else ()
    return any(re.search(r"[A-Za-z]", one.text) for one in edits)
