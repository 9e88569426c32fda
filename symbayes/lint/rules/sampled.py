"""Where a step says more than its sample points, or its reading as numbers, can show."""

from dataclasses import replace

from symbayes.lint.algebra.atoms import Grid, Moment, OfMatrix, Unknown, name_of, names_in
from symbayes.lint.algebra.comparing import Step, compare
from symbayes.lint.algebra.reading.symbols import spelling
from symbayes.lint.algebra.shapes import Shapes, is_capital, is_identity, is_ones, is_spread
from symbayes.lint.context.statements import Side
from symbayes.lint.context.symbols import letter, named_by
from symbayes.lint.rules.failures import is_piecewise
from symbayes.lint.rules.links import Link
from symbayes.model import terms as t
from symbayes.model.parts import is_call, signed_factors
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s

_SIGNED = ("x", "y", "z", "mu", "rho", "c")
"""Letters that are commonly used for numbers of either sign."""


def assumed_cases(link: Link, step: Step) -> str | None:
    """The cases that the reading is confined to, so that even a proof of it says too little."""
    regions = [_regions(side) for side in (link.left, link.right)]
    if all(regions) and regions[0] != regions[1]:
        return "totals over one and the same set"
    matrices = frozenset(_matrices(link.left) | _matrices(link.right))
    if not matrices or compare(step).space.shapes:
        return None
    general = replace(step, shapes=Shapes(matrices=matrices))
    is_needed = any(trial.outcome == "differ" for trial in compare(general).tried)
    return "numbers" if is_needed else None


def _regions(side: Side) -> set[str]:
    """The sets that it sums or integrates over, as the A of ∑_{x ∈ A} and ∫_A."""
    totals = (x for x in side.node.walk() if s.is_sign(s.core(x), "∑", "∏", "∫"))
    ranges = (below for below, above in map(s.scripts, totals) if below and not above)
    sets = (s.right_of(one) for one in ranges if s.relates(one, "∈") or named_by(one))
    return {name for name in map(spelling, sets) if name[0].isupper()}


def _matrices(side: Side) -> set[str]:
    """Its bold capitals, and its letters of covariances."""

    def name(node: s.Node) -> str:
        found = named_by(node) or ""
        is_bold = getattr(s.core(node), "font", "") == "bf" and is_capital(found)
        return found if is_bold or is_spread(found, ()) else ""

    return set(filter(None, map(name, side.node.walk())))


def only_cases_tried(link: Link, step: Step) -> str | None:
    """The cases that sample points cover, if the step says more than they can show."""
    parts = [*step.left.walk(), *step.right.walk()]
    matrices = compare(step).space.shapes.matrices
    if any(is_capital(x) for part in parts if isinstance(part, Grid) for x in names_in(part)):
        return "blocks that are numbers"
    if len(_size_letters(step)) > 1:
        return "arrays of one size"
    of_numbers = [part for part in parts if not names_in(part) & matrices]
    if any(is_piecewise(part) or _loses_a_sign(part) for part in of_numbers):
        return "positive values"
    if any(isinstance(part, t.Limit) and part.body.has(Unknown) for part in parts):
        return "continuous functions"
    is_improper = any(t.INF in part.children() for part in parts if isinstance(part, t.Binder))
    if is_improper and _has_stated_range(link, names_in(step.left)):
        return "the values at which it converges"
    free = _outside_moments(step.left) | _outside_moments(step.right)
    moments = (one for one in parts if isinstance(one, Moment))
    is_idle = any(names_in(one) and names_in(one) <= free - one.held for one in moments)
    return "constants" if is_idle else None


def _size_letters(step: Step) -> set[str]:
    """The letters that the samples took for one and the same number of rows."""
    space = compare(step).tried[-1].space
    arrays = space.shapes.vectors | space.shapes.matrices
    sized = (name for name in arrays if is_identity(name) or is_ones(name))
    letters = {name.partition("_")[2] for name in sized} - {""}
    return set() if space.layout else letters | space.dimensions


def _loses_a_sign(part: Term) -> bool:
    """Whether it is the root or the logarithm of a square of what may be negative, the angle
    of a sine, or the norm of a multiple."""
    if isinstance(part, OfMatrix) and part.name == "norm" and isinstance(part.arg, t.Mul):
        return not is_capital(name_of(part.arg.factors[0]))
    is_root = isinstance(part, t.Pow) and isinstance(part.exponent, t.Div)
    if not is_root and not is_call(part, "sqrt", "log"):
        return is_call(part, "asin", "atan") and part.children()[0].has(t.Call)
    squares = (one for one, _ in signed_factors(part.children()[0]) if isinstance(one, t.Pow))
    bases = (one.base for one in squares if one.exponent == t.TWO)
    return any(not isinstance(x, Sym) or letter(x.name) in _SIGNED for x in bases)


def _has_stated_range(link: Link, names: frozenset[str]) -> bool:
    """Whether the sentence bounds one of the symbols by anything but 0, which samples ignore."""
    table, sentence = link.site.table, link.site.passage.sentence.number
    near = (x for x in (*table.local, *table.conditions) if x.sentence == sentence)
    return any(x.kind == "condition" and x.names & names and x.right.strip() != "0" for x in near)


def _outside_moments(term: Term) -> frozenset[str]:
    if isinstance(term, Moment):
        return frozenset()
    inner = term.children()
    return frozenset[str]().union(*map(_outside_moments, inner)) if inner else names_in(term)
