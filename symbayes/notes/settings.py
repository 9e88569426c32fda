"""Stating a model once, and again only when it changes."""

from dataclasses import replace

from symbayes.derivation.presentation import wording
from symbayes.kernel.argument import Argument, Text
from symbayes.model.parts import root_of
from symbayes.model.quantities import Law
from symbayes.model.terms import Relation, Term
from symbayes.printing import text
from symbayes.printing.phrases import Run
from symbayes.render.prose import meaning


class Stated:
    """The premises that the reader of a chapter has in mind, as they are printed."""

    def __init__(self) -> None:
        self._premises: dict[str, str] = {}

    def read(self, words: Text) -> None:
        """Take note of the variables that the author's own sentence declares."""
        for part in words:
            fact = meaning(part) if isinstance(part, Term) else None
            fact = fact.links[0] if isinstance(fact, Run) else fact
            if isinstance(fact, Relation) and fact.op == "~":
                self._premises[_subject(fact)] = text(fact)

    def shortened(self, argument: Argument) -> Argument:
        """The argument, without the part of its setting that the reader knows already."""
        known, model = self._premises, argument.model
        premises = {
            f: words for f, words in wording.premises(model).items() if f in argument.setting
        }
        whole = wording.supposing([*premises.values()], model.conditions)
        own = {_subject(fact): text(fact) for fact in (*premises, *model.conditions)}
        extends = known and own.items() >= known.items()
        if (
            not own
            or argument.setting[: len(whole)] != whole
            or not (extends or own.items() <= known.items())
        ):
            self._premises = own
            return argument
        new = [words for fact, words in premises.items() if _subject(fact) not in known]
        conditions = [fact for fact in model.conditions if _subject(fact) not in known]
        self._premises |= own
        added = wording.supposing(new, conditions, "Let also ")
        note = argument.setting[len(whole) :]
        if note[:1] == (wording.SIZES,):
            note = note[note.index(".") + 1 :]
        if not added and note and isinstance(note[0], str):
            note = (note[0].lstrip(), *note[1:])
        return replace(argument, setting=(*added, *note))


def _subject(fact: Term) -> str:
    """The variable that a declaration is about. Any other premise is its own subject."""
    match fact:
        case Relation("~", Law(of)):
            return text(root_of(of))
    return text(fact)
