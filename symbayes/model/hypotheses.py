"""What a quantity means in a model with rival hypotheses.

Each hypothesis has its own copy of the variables that it changes, and of their descendants. A
quantity given a hypothesis is about those copies. Any other follows by the law of total
probability, since exactly one of the hypotheses is taken to hold.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from symbayes.errors import ModelError
from symbayes.model.family import Dist
from symbayes.model.parts import is_call
from symbayes.model.quantities import At, Chance, Label, Law, Prob, Random, Stat, event, realise
from symbayes.model.substitution import substitute
from symbayes.model.supports import POSITIVE, REAL
from symbayes.model.terms import Div, Mul, Neg, Num, Pow, Relation, Sym, Term, add

Quantity = Stat | Prob | Chance | Law


@dataclass(frozen=True)
class Branch:
    """One hypothesis, in resolved terms.

    `variables` gives the copy or the fixed value of each variable that it changes, and `values`
    the parameters that it sets. `events` are what it says of variables that keep their prior.
    """

    label: Label
    variables: Mapping[Random, Term]
    values: Mapping[Sym, Term]
    events: tuple[Relation, ...]
    chance: Term

    @property
    def place(self) -> At:
        return At(self.label, self.label)

    @property
    def is_event(self) -> bool:
        return bool(self.events) and not self.variables


def copy_name(name: str, label: Label) -> str:
    """The name of a variable's copy. Printing leaves out all from the @ on."""
    return f"{name}@{label.name}"


def labels_in(places: Sequence[At]) -> list[Label]:
    return [place.variable for place in places if isinstance(place.variable, Label)]


def under(quantity: Quantity, branch: Branch) -> Term:
    """The quantity, which is given this hypothesis, as one about its copies of the variables."""

    def moved(part: Term) -> Term:
        return realise(substitute(part, branch.values), dict(branch.variables))

    def is_fixed(place: At) -> bool:
        return not moved(place.variable).has(Random)

    if isinstance(quantity, Prob | Law):
        asked = quantity.of if isinstance(quantity, Prob) else (At(quantity.of, quantity.of),)
        if fixed := [place.variable for place in asked if is_fixed(place)]:
            raise ModelError(f"{branch.label} fixes {fixed[0]}, so it has no distribution there")
    kept = [place for place in quantity.given if place != branch.place and not is_fixed(place)]
    return replace(quantity, given=(*kept, *map(event, branch.events))).map(
        lambda part: At(moved(part.variable), part.value) if isinstance(part, At) else moved(part)
    )


def chance_of(branch: Branch, given: tuple[At, ...], branches: Sequence[Branch]) -> Term:
    """The probability of a hypothesis, by Bayes' rule if there are data."""
    if not given:
        return branch.chance
    if all(one.is_event and one.chance.has(Chance) for one in branches):
        return Chance(branch.events, given)
    joints = [one.chance * under(likelihood_of(given, one.place), one) for one in branches]
    return joints[branches.index(branch)] / add(*joints)


def likelihood_of(data: tuple[At, ...], hypothesis: At) -> Prob:
    if any(isinstance(place.variable, Relation) for place in data):
        raise ModelError("hypotheses are compared on the values of data, and not on an event")
    return Prob(data, (hypothesis,))


def averaged(quantity: Quantity, branches: Sequence[Branch]) -> Term:
    """A density, a probability or a mean over all the hypotheses."""
    if isinstance(quantity, Law) or (isinstance(quantity, Stat) and quantity.name != "mean"):
        raise ModelError(
            f"{quantity} depends on the hypothesis; name one after the bar, such as "
            f"{branches[-1].label}"
        )
    return add(
        *[chance_of(one, quantity.given, branches) * under(quantity, one) for one in branches]
    )


def is_scale_free(dist: Dist) -> bool:
    """Whether a prior is flat on the line, or a power on the half line, and so surely improper."""
    x = dist.family.variable

    def is_power(part: Term) -> bool:
        if isinstance(part, Pow):
            return is_power(part.base) and x not in part.exponent.free
        is_root = is_call(part, "sqrt")
        if is_root or isinstance(part, Mul | Div | Neg):
            return all(map(is_power, part.children()))
        return isinstance(part, Num | Sym)

    formula = dist.family.density
    return not dist.family.name and dist.support in (REAL, POSITIVE) and is_power(formula)
