"""One entry of the catalogue."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from symbayes.derivation.methods.derivation import Question, Special, answer
from symbayes.kernel.argument import Argument, Text
from symbayes.model.model import Model
from symbayes.model.terms import Term


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    argue: Callable[[], Argument]

    def derive(self) -> Argument:
        return replace(self.argue(), name=self.name, title=self.title)


def entry(
    name: str,
    title: str,
    lead: str,
    model: Model | Callable[[], Model],
    *quantities: Term,
    first: tuple[Term, ...] = (),
    specials: tuple[Special, ...] = (),
    note: Text = (),
) -> Entry:
    """`lead` introduces the results, as "the mode is" does."""

    def argue() -> Argument:
        stated = replace(model) if isinstance(model, Model) else model()
        return answer(Question(stated, quantities, first, specials, note), title, lead)

    return Entry(name, title, argue)
