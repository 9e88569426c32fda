"""The convention of a distribution that the page does not state: the one that most formulas fit."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from symbayes.lint.context.table import Binding
from symbayes.lint.rules.verdicts import Case, verdict_of
from symbayes.model.families import named
from symbayes.model.family import Family
from symbayes.verification.verdicts import Verdict

_MOST_CASES = 12


@dataclass
class Conventions:
    """`settings` come from the user. `chosen` has a family for a law, by its text.

    A choice is `firm` if at least two formulas fit it and no other.
    """

    settings: tuple[Family, ...] = ()
    chosen: dict[str, Family] = field(default_factory=dict)
    firm: set[str] = field(default_factory=set)
    _cases: dict[str, list[Case]] = field(default_factory=dict)
    _contested: dict[str, Binding] = field(default_factory=dict)

    def of(self, law: Binding) -> Family | None:
        """The convention that the user, the page or a vote has given the law."""
        names = {family.name for family in law.families}
        stated = law.families if len(law.families) == 1 and law.families[0].convention else ()
        known = (*stated, *(one for one in self.settings if one.name in names))
        return next(iter(known), self.chosen.get(law.text))

    def is_unusual(self, law: Binding) -> bool:
        """Whether the law is in a convention other than its family's first."""
        family = self.of(law)
        return family is not None and family != named(family.name)[0]

    def is_shaky(self, law: Binding) -> bool:
        return law.text in self.chosen and law.text not in self.firm

    def record(self, bindings: Iterable[Binding], case: Case, verdict: Verdict) -> None:
        """Note a claim about laws with no convention, and whether another one would save it."""
        for law in bindings:
            if len(law.families) > 1 and not self.of(law):
                self._cases.setdefault(law.text, []).append(case)
                if verdict.otherwise is not None and verdict.otherwise.holds:
                    self._contested[law.text] = law

    def vote(self) -> bool:
        """Choose a convention for each contested law, and say whether any was chosen."""
        for law in self._contested.values():
            fits = [
                [one for one in law.families if verdict_of(case.under(one))]
                for case in dict.fromkeys(self._cases[law.text][:_MOST_CASES])
            ]
            votes = Counter(family for found in fits for family in found)
            (first, most), (_, second) = [*votes.most_common(2), *[(law.families[0], 0)] * 2][:2]
            if most > second:
                self.chosen[law.text] = first
                self.firm |= {law.text} if fits.count([first]) > 1 else set()
        return bool(self.chosen)
