"""A step with its named densities in their other conventions, such as Gamma by scale."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, product

from symbayes.lint.algebra.comparing import Step
from symbayes.lint.algebra.matrix_families import matrix_families
from symbayes.model import families
from symbayes.model.family import Dist, Family
from symbayes.model.terms import Term

_MOST_CHOICES = 8


def in_each_convention(step: Step) -> Iterator[Step]:
    """The step as it is, and then with each family in one convention throughout."""
    terms = (step.left, step.right, *(meaning.value for meaning in step.meanings))
    used = {one.family.name: one.family for term in terms for one in term.find(Dist)}
    known = (
        families.named(x) if type(one) is Family else matrix_families(x) for x, one in used.items()
    )
    choices = product(*((None, *found) for found in known if len(found) > 1))
    for chosen in islice(sorted(choices, key=lambda x: -x.count(None)), _MOST_CHOICES):
        picks = {one.name: one for one in chosen if one}
        meanings = tuple(replace(one, value=_under(one.value, picks)) for one in step.meanings)
        left, right = (_under(side, picks) for side in (step.left, step.right))
        yield replace(step, left=left, right=right, meanings=meanings)


def _under(term: Term, picks: Mapping[str, Family]) -> Term:
    if isinstance(term, Dist) and term.family.name in picks:
        return Dist(picks[term.family.name], term.args)
    return term.map(lambda part: _under(part, picks)) if picks and term.has(Dist) else term
