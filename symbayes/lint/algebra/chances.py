"""The densities of a step as parts of one joint density, so that the rules of probability hold.

p(a | b) is J(a, b)/J(b) for some positive function J. Where the step sums or integrates over z,
J(b) is the total of J(b, z). A mean under a density, and a divergence, are such totals too.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from symbayes.lint.algebra.atoms import REST, About, Moment, Total, Unknown, name_of
from symbayes.lint.algebra.definitions import Meaning
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.terms import Sym, Term

_MOST_TOTALS = 2


def chance_meanings(sides: Sequence[Term]) -> Iterator[tuple[Meaning, ...]]:
    """Meanings for the densities: as written, and then without what is only ever conditioned on."""
    atoms = list(dict.fromkeys(part for side in sides for part in _parts(side)))
    densities = [one for one in atoms if isinstance(one, Unknown) and one.about]
    if len(densities) < 2 or any(REST in one.about.given for one in densities):
        return
    varying = {_name(x) for one in densities for x in one.about.of}
    fixed = frozenset(_name(x) for one in densities for x in one.about.given) - varying
    summed = {part.var: part.kind for side in sides for part in side.find(Total)}
    for under in filter(None, map(_measure, atoms)):
        summed |= {x: "integral" for x in under.about.of if isinstance(x, Sym) and x not in summed}
    totals = {x: kind for x, kind in summed.items() if x.name in varying and kind != "product"}
    for erased in dict.fromkeys([frozenset(), fixed]) if len(totals) <= _MOST_TOTALS else ():
        joint = _Joint(erased, totals)
        yield tuple(Meaning(one, value) for one in atoms if (value := joint.meaning(one)))


def is_one_joint(sides: Sequence[Term]) -> bool:
    """Whether the densities are surely parts of one joint density, and the totals are whole.

    That is not so if one has a label, as p₁ has, or if two spell the same one in other ways.
    """
    densities = {x for side in sides for x in _parts(side) if isinstance(x, Unknown) and x.about}
    letters = [one.name.partition("(")[0] for one in densities]
    keys = [
        (one.name[0] in "qQ", *(frozenset(map(_name, x)) for x in (one.about.of, one.about.given)))
        for one in densities
    ]
    variables = [[*map(_name, (*one.about.of, *one.about.given))] for one in densities]
    is_whole = not any(part.where for side in sides for part in side.find(Total))
    is_plain = all(map(str.isalpha, letters)) and all(len({*x}) == len(x) for x in variables)
    return is_whole and is_plain and len({*keys}) == len(keys)


def _parts(term: Term) -> Iterator[Term]:
    """The densities, means and divergences, and the densities that those are under."""
    for part in term.walk():
        if isinstance(part, Unknown | Moment):
            yield from filter(None, (part, _measure(part)))


def _measure(atom: Term) -> Unknown | None:
    """The density under which a mean or a divergence is taken."""
    if isinstance(atom, Moment) and atom.name == "mean":
        found = atom.under
    else:
        found = atom.args[0] if isinstance(atom, Unknown) and atom.name == "KL" else None
    return found if isinstance(found, Unknown) and found.about else None


def _name(variable: Term) -> str:
    names = (name_of(part) for part in variable.walk())
    return next(filter(None, names), "").rstrip("_") + "…" * isinstance(variable, t.Seq)


@dataclass(frozen=True)
class _Joint:
    erased: frozenset[str]
    totals: dict[Sym, str]

    def meaning(self, atom: Term) -> Term | None:
        if isinstance(atom, Unknown) and atom.about:
            return self._conditional("q" if re.match("[qQ]", atom.name) else "p", atom.about)
        if (under := _measure(atom)) is None or not {*under.about.of} <= self.totals.keys():
            return None
        args = atom.children()
        found = under * (args[0] if isinstance(atom, Moment) else f.log(args[0] / args[1]))
        for variable in under.about.of:
            found = Total(found, variable, self.totals[variable])
        return found

    def _conditional(self, letter: str, about: About) -> Term:
        given = [one for one in about.given if _name(one) not in self.erased]
        return self._of(letter, [*about.of, *given]) / self._of(letter, given)

    def _of(self, letter: str, variables: Sequence[Term]) -> Term:
        shown = {_name(one): one for one in variables}
        hidden = [one for one in self.totals if one.name not in shown]
        every = sorted((shown | {one.name: one for one in hidden}).items())
        args = (one for _, one in every if not isinstance(one, t.Seq))
        found: Term = Unknown(f"{letter}:{' '.join(name for name, _ in every)}", tuple(args))
        for variable in hidden:
            found = Total(found, variable, self.totals[variable])
        return found
