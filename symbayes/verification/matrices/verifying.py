"""Verdicts on claims about matrices, link by link, with a repair for one that fails."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from symbayes.errors import InternalError, ModelError, OutOfTime, SymbayesError, TooLarge
from symbayes.model.matrices import Diagonal, Filled, MatMul
from symbayes.model.model import Model
from symbayes.model.parts import free_in, unique
from symbayes.model.quantities import QUANTITIES
from symbayes.model.shapes import ShapeError, shape
from symbayes.model.shapes import described as shape_words
from symbayes.model.terms import ONE, Relation
from symbayes.reader import ReadError
from symbayes.reader import syntax as s
from symbayes.reader.macros import Macros
from symbayes.reader.matrices import DoesNotFit, MatrixReading, MatrixText, Side, Step
from symbayes.reader.matrix_signs import Given
from symbayes.reader.written import names_in
from symbayes.verification.evaluation.matrices import check_conditions
from symbayes.verification.matrices.edits import repair_of
from symbayes.verification.matrices.judging import Case, judge
from symbayes.verification.matrices.trials import matrices_in
from symbayes.verification.verdicts.trial import allowing
from symbayes.verification.verdicts.verdict import Outcome, Status, Verdict, strength


def verify_matrices(claim: str, givens: Sequence[Given] = (), *, repair: bool = True) -> Verdict:
    """The verdict on a claim whose givens say all that is assumed. They must all be readable."""
    return _verdict(claim, givens, (), _Manner(False, repair))


def judge_step(
    text: str,
    givens: Sequence[Given] = (),
    macros: Macros = (),
    *,
    variables: Iterable[str] = (),
    repair: bool = True,
    laws: bool = False,
) -> Verdict:
    """The verdict on a step of a document, where much is left unsaid.

    Givens that cannot be read are passed over, and unknown parts are treated as letters. A step is
    not refuted if it holds under a usual property, such as that a square matrix is symmetric.
    `variables` are the names of those of a ∝. Means, densities and integrals are unknown parts
    too, unless `laws` is set.
    """
    try:
        return _verdict(text, givens, macros, _Manner(True, repair, frozenset(variables), laws))
    except (OutOfTime, InternalError):
        raise
    except SymbayesError as error:
        return Verdict(text, "undecided", str(error))


def verify_relation(written: str, relation: Relation, model: Model) -> Verdict:
    """The verdict on a relation that was built from terms, or from SymPy's expressions."""
    try:
        shape(model.expand(relation))
    except ShapeError as error:
        return Verdict(written, "refuted", str(error), model=model)
    outcome = judge(Case(MatrixReading(relation, model)), iter(()), lenient=False)
    return _from_outcome(written, outcome, (outcome,), model)


@dataclass(frozen=True)
class _Manner:
    lenient: bool
    repair: bool
    variables: frozenset[str] = frozenset()
    laws: bool = True


def _verdict(claim: str, givens: Sequence[Given], macros: Macros, manner: _Manner) -> Verdict:
    try:
        text = MatrixText(claim, givens, macros, manner.lenient, manner.laws)
    except ReadError as error:
        if error.text != claim:
            raise
        return Verdict(claim, "undecided", error.reason, span=error.span)
    if text.unread:
        return Verdict(claim, "undecided", text.unread[0].reason, span=text.unread[0].span)
    for sides, signs in text.chains or [([], ())]:
        if not signs:
            if sides and (unread := sides[0].error):
                return Verdict(claim, "undecided", unread.reason, span=unread.span)
            return Verdict(claim, "undecided", "this is not a claim: it has no relation, such as =")
    return _Judge(text, manner).verdict()


@dataclass(frozen=True)
class _Judge:
    text: MatrixText
    manner: _Manner

    def verdict(self) -> Verdict:
        found: list[Verdict] = []
        for step in self.text.steps():
            found.append(self._of_step(step))
            if found[-1].status == "refuted":
                if self.manner.repair:
                    with allowing(0.9, 20):
                        found[-1] = self._repaired(found[-1], step)
                break
        weakest = min(found, key=lambda verdict: strength(verdict.status))
        requires = unique(fact for one in found for fact in one.requires)
        links = tuple([link for one in found for link in one.links])
        return replace(weakest, links=links, requires=requires if weakest.holds else ())

    def _cases(self, step: Step) -> Iterator[Case]:
        return (Case(reading, *self._letters(step)) for reading in self.text.readings(step))

    def _letters(self, step: Step) -> tuple[frozenset[str], frozenset[str]]:
        own, given = _halves(step.head)
        return (
            (step.variables, frozenset())
            if step.variables
            else (self.manner.variables or own, given)
        )

    def _of_step(self, step: Step) -> Verdict:
        claim = self.text.text
        try:
            cases = self._cases(step)
            case = next(cases)
        except ReadError as error:
            return Verdict(claim, "undecided", error.reason, span=error.span)
        except DoesNotFit as error:
            status: Status = "refuted" if self._is_sure(error, step) else "undecided"
            return Verdict(claim, status, str(error), span=step.left.span.to(step.right.span))
        if not case.reading.refusal:
            check_conditions(case.model)
        try:
            shape(case.model.expand(case.reading.term))
            outcome = judge(case, cases, self.manner.lenient)
        except (TooLarge, ModelError) as error:
            outcome = Outcome(case.reading.term, "undecided", str(error))  # type: ignore[arg-type]
        outcome = replace(outcome, left=step.left.span, right=step.right.span)
        verdict = _from_outcome(claim, outcome, (outcome,), case.model)
        verdict = replace(verdict, notes=_shapes(case.reading), guesses=case.reading.guesses)
        if not outcome.counterexample:
            return verdict
        return replace(verdict, span=step.right.span, strays=tuple([x.name for x in case.strays()]))

    def _is_sure(self, error: DoesNotFit, step: Step) -> bool:
        """Whether only stated shapes are at fault. A 1 may mean ones, or the identity."""
        drafters = step.left.drafter, step.right.drafter
        if not error.certain or any(one.doubts or one.unknown for one in drafters):
            return False
        letters = matrices_in(error.parts) if self.manner.lenient else ()
        sizes = free_in([size for one in error.shapes for size in one])
        return (
            all(x.name in self.text.inference.shapes for x in letters)
            and all(size.name in self.text.declared for size in sizes)
            and not any(x.value for part in error.parts for x in part.find(Filled))
            and not any(x.has(Diagonal) for x in error.parts)
            and not any(isinstance(x, MatMul) and ONE in x.factors for x in error.parts)
        )

    def _repaired(self, verdict: Verdict, step: Step) -> Verdict:
        original = next(self._cases(step)) if verdict.links else None

        def is_promising(edited: Step) -> bool:
            """Whether it holds at one point, with its letters of the same kinds."""
            try:
                reading = self.text.reading_like(edited, step)
                case = Case(reading, *self._letters(step), original)
                return not reading.refusal and case.may_hold(self.manner.lenient)
            except OutOfTime:
                raise
            except SymbayesError:
                return False

        sides = [step.right, step.left] if step.left is step.head else [step.right]
        sides = [side for side in sides if not isinstance(side.draft, QUANTITIES)]
        found = repair_of(self.text, step, sides, is_promising, self._status)
        return replace(verdict, repair=found, span=found.span) if found else verdict

    def _status(self, edited: str) -> Status:
        text = self.text
        with suppress(ModelError):
            manner = replace(self.manner, repair=False)
            return _verdict(edited, text.givens, text.macros, manner).status
        return "undecided"


def _halves(head: Side) -> tuple[frozenset[str], frozenset[str]]:
    """The letters before and after the bar of a density that starts a chain."""
    node = head.node.children()[0] if s.signs_of(head.node) == ("-",) else head.node
    *before, fence = map(s.core, s.factors(node))
    names = [name for name in before if not s.is_name(name, "log", "ln")]
    is_density = len(names) == 1 and s.is_name(names[0], "p", "q", "f", "pi", "P")
    if not is_density or not isinstance(fence, s.Fence):
        return frozenset(), frozenset()
    own = s.divided(fence.body, "∣", ";")[0]
    before_bar = frozenset(name for item in own for name in names_in(item))
    return before_bar, frozenset(names_in(fence.body)) - before_bar


def _from_outcome(
    claim: str, outcome: Outcome, links: tuple[Outcome, ...], model: Model
) -> Verdict:
    status, reason, found = outcome.status, outcome.reason, outcome.counterexample
    return Verdict(claim, status, reason, outcome.requires, found, links=links, model=model)


def _shapes(reading: MatrixReading) -> tuple[str, ...]:
    """A note of the shapes that were inferred."""
    letters = [x for x in matrices_in([reading.term]) if x not in reading.shaped]
    said = ", ".join(f"{x} is {shape_words(x.shape)}" for x in letters)
    return (f"by their use, {said}",) if letters else ()
