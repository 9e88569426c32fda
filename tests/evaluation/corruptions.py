"""Slips of the pen in the steps of a derivation, and what each judge makes of them."""

from dataclasses import dataclass, replace

from symbayes import numeric
from symbayes.derivation.checking import failing_step, prove
from symbayes.errors import CannotEvaluate, DoesNotExist, InternalError, ModelError, SymbayesError
from symbayes.kernel.argument import Argument, Chain
from symbayes.model.terms import (
    ONE,
    Add,
    Binder,
    Deriv,
    Div,
    Idx,
    Mul,
    Neg,
    Pow,
    Prod,
    Sum,
    mul,
)
from symbayes.printing import text
from symbayes.verification.evaluation import crosscheck


def _sign(part):
    if isinstance(part, Neg):
        yield part.arg
    elif isinstance(part, Add):
        for place, addend in enumerate(part.terms):
            if not isinstance(addend, Neg):
                yield Add((*part.terms[:place], Neg(addend), *part.terms[place + 1 :]))


def _exponent(part):
    if isinstance(part, Pow):
        yield Pow(part.base, part.exponent + 1)


def _index(part):
    if isinstance(part, Idx):
        yield Idx(part.base, ONE + 1 if part.index == ONE else ONE)
    elif isinstance(part, Sum | Prod):
        yield replace(part, skip=()) if part.skip else replace(part, low=part.low + 1)


def _factor(part):
    if isinstance(part, Mul):
        for place in range(len(part.factors)):
            yield mul(*part.factors[:place], *part.factors[place + 1 :])
    elif isinstance(part, Div):
        yield part.top


KINDS = {"sign": _sign, "exponent": _exponent, "index": _index, "factor": _factor}


def _anywhere(whole, slip):
    """Each term that differs from this one by a single slip."""
    yield from slip(whole)
    for place, child in enumerate(whole.children()):
        if place == 1 and isinstance(whole, Binder | Deriv):
            continue
        for changed in _anywhere(child, slip):
            children = whole.children()
            children[place] = changed
            yield whole.map(lambda _, new=iter(children): next(new))  # noqa: B008


def _first_point(relation, model):
    """None if the slip leaves no values at all, as when a sum runs up to 1 − K."""
    try:
        return next(numeric.points([relation], model))
    except CannotEvaluate:
        return None


@dataclass(frozen=True)
class Corruption:
    """A chain whose last step has been spoilt."""

    kind: str
    chain: Chain

    @property
    def relation(self):
        return [*self.chain.links()][-1][0]

    def __str__(self):
        return f"{self.kind}: {text(self.relation)}"

    @property
    def alone(self):
        return replace(self.chain, start=self.relation.left, steps=self.chain.steps[-1:])

    def checker_rejects(self):
        step = self.chain.steps[-1]
        try:
            # An induction refers to the start of its chain.
            return failing_step(self.chain if "induction" in step.lemmas else self.alone) is step
        except ModelError:
            return True

    def numbers_reject(self):
        """True if the step is false or meaningless, False if it holds, and None if unknown."""
        relation, model = self.relation, self.chain.model
        try:
            if crosscheck(Argument("", model, (), (), (), (), (self.alone,)), 8).checked:
                return False
            if (point := _first_point(relation, model)) is None:
                return True
            numeric.compare(relation, model, point, 8)
        except (InternalError, DoesNotExist, ModelError):
            return True
        except SymbayesError:
            pass
        return None

    def fault(self):
        """What is wrong with the two judgements, if anything."""
        by_checker, by_numbers = self.checker_rejects(), self.numbers_reject()
        if by_numbers:
            return None if by_checker else "the checker accepts a false step"
        # The step may still be true, as when a constant factor is dropped after ∝.
        if not by_checker or self._provable():
            return None
        return "the numeric side " + ("cannot judge" if by_numbers is None else "accepts")

    def _provable(self):
        try:
            proof = prove(self.relation, self.chain.model)
        except SymbayesError:
            return False
        return proof is not None and not proof.conditions


def corruptions(argument):
    """For each step, its corruptions by kind. Any step can at least be negated."""
    for chain in argument.chains():
        for place, step in enumerate(chain.steps):
            found = {kind: [*_anywhere(step.expression, slip)] for kind, slip in KINDS.items()}
            found = {kind: terms for kind, terms in found.items() if terms}
            yield [
                [
                    Corruption(
                        kind,
                        replace(chain, steps=(*chain.steps[:place], replace(step, expression=e))),
                    )
                    for e in terms
                ]
                for kind, terms in (found or {"sign": [Neg(step.expression)]}).items()
            ]
