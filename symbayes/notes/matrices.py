"""An author's equations and chains about vectors and matrices, which have a reader of their own."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Self, cast

from symbayes import reader
from symbayes.errors import ModelError
from symbayes.kernel.argument import Chain, Step
from symbayes.model.terms import Relation
from symbayes.notes import claims, prose
from symbayes.notes.chains import Calc
from symbayes.reader.matrices import MatrixText, read_matrix_question
from symbayes.reader.matrix_signs import texts_of
from symbayes.verification.verdicts import Verdict


def displayed(source: str, givens: tuple[Any, ...], check: bool) -> tuple[Chain, ...]:
    """The chain that prints a statement."""
    text = MatrixText(source, texts_of(givens) or ())
    if text.unread:
        raise text.unread[0].within(source)
    if len(text.chains) != 1 or not text.steps():
        raise ModelError("an equation with matrices is one chain; pass definitions as given")
    proviso = claims.proviso(claims.verified(source, givens).requires) if check else ()
    readings = [next(iter(text.readings(step))) for step in text.steps()]
    links = [cast(Relation, reading.term) for reading in readings]
    steps = [Step(link.op, link.right, ()) for link in links]
    steps[-1] = replace(steps[-1], reason=proviso)
    return (Chain(links[0].left, tuple(steps), readings[-1].model),)


class MatrixCalc(Calc):
    """Each line is verified as the end of the whole chain, so a letter keeps its shape in all."""

    def __init__(self, start: str, givens: tuple[Any, ...]) -> None:
        self._source, self._givens = start, givens
        term, model = read_matrix_question(start, texts_of(givens) or ())
        self.chain = Chain(term, (), model)
        self.verdicts: list[Verdict] = []

    def _add(self, relation: str, expression: Any, reason: prose.Words, check: bool) -> Self:
        line = claims.source_of(expression)[0]
        source = f"{self._source} {relation} {line}"
        (whole,) = displayed(source, self._givens, check=False)
        if len(whole.steps) != len(self.chain.steps) + 1:
            raise ModelError(
                f"a line of a chain is one expression with no relation, unlike {line!r}"
            )
        words = prose.sentence(reason, reader.read_givens(()))
        if check:
            self.verdicts.append(claims.verified(source, self._givens))
            words = claims.proviso(self.verdicts[-1].requires, words)
        reasons = [*[step.reason for step in self.chain.steps], words]
        steps = [replace(step, reason=x) for step, x in zip(whole.steps, reasons, strict=True)]
        self.chain, self._source = replace(whole, steps=tuple(steps)), source
        return self
