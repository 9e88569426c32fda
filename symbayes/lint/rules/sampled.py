"""Where a step says more than its sample points, or its reading as numbers, can show."""

from dataclasses import replace

from symbayes.lint.algebra.atoms import Grid, Moment, OfMatrix, Optimum, Unknown, name_of, names_in
from symbayes.lint.algebra.comparing import Step, compare
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.algebra.reading.symbols import spelling
from symbayes.lint.algebra.shapes import Shapes, is_capital, is_identity, is_ones, is_spread
from symbayes.lint.context import wording
from symbayes.lint.context.statements import Side
from symbayes.lint.context.symbols import letter, named_by
from symbayes.lint.context.table import Binding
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
    left, right = _regions(link.left), _regions(link.right)
    if len({*left, *right}) > 1 and left != right:
        return "totals over one and the same set"
    is_said = wording.MATRICES.search(link.site.passage.around) is not None
    matrices = frozenset(_matrices(link.left, is_said) | _matrices(link.right, is_said))
    if not matrices or compare(step).space.shapes:
        return None
    general = replace(step, shapes=Shapes(matrices=matrices))
    is_needed = any(trial.outcome == "differ" for trial in compare(general).tried)
    calls = (one for side in (step.left, step.right) for one in side.find(t.Call))
    is_needed |= any(is_call(x, "exp", "log") and len(names_in(x) & matrices) > 1 for x in calls)
    return "numbers" if is_needed else None


def _regions(side: Side) -> list[str]:
    """The sets that it ranges over, in order, as the A of ∑_{x ∈ A}, ∫_A and arg max_{θ ∈ A}."""
    scripts = ((s.core(node), *s.scripts(node)) for node in side.node.walk())
    ranges = ((sign, below) for sign, below, above in scripts if below and not above)
    return [
        spelling(s.right_of(below))
        for sign, below in ranges
        if s.relates(below, "∈")
        or (s.is_sign(sign, "∑", "∏", "∫") and spelling(below)[0].isupper())
    ]


def _matrices(side: Side, is_said: bool) -> set[str]:
    """Its letters of covariances and its bold capitals, or all capitals if the words say so."""

    def name(node: s.Node) -> str:
        found = named_by(node) or ""
        is_marked = is_said or getattr(s.core(node), "font", "") == "bf"
        return found if (is_marked and is_capital(found)) or is_spread(found, ()) else ""

    return set(filter(None, map(name, side.node.walk())))


def _flattened(step: Step) -> Term | None:
    """A capital that stands between two arrays, and was taken for a number so that shapes fit."""
    shapes = compare(step).tried[-1].space.shapes
    arrays = shapes.vectors | shapes.matrices
    rows = (one.factors for side in (step.left, step.right) for one in side.find(t.Mul))
    for before, middle, after in (
        x for row in rows for x in zip(row, row[1:], row[2:], strict=False)
    ):
        name = middle.base if isinstance(middle, t.Pow) else middle
        is_between = names_in(before) & arrays and names_in(after) & arrays
        if (
            is_between
            and isinstance(name, Sym)
            and is_capital(name.name)
            and name.name not in arrays
        ):
            return name
    return None


def only_cases_tried(link: Link, step: Step) -> str | None:
    """The cases that sample points cover, if the step says more than they can show."""
    parts = [*step.left.walk(), *step.right.walk()]
    matrices = compare(step).space.shapes.matrices
    if any(is_capital(x) for part in parts if isinstance(part, Grid) for x in names_in(part)):
        return "blocks that are numbers"
    if len(_size_letters(step)) > 1:
        return "arrays of one size"
    if len({*compare(step).sides}) > 1 and (name := _flattened(step)):
        return f"a number {shown(name)}"
    of_numbers = [part for part in parts if not names_in(part) & matrices]
    names = names_in(step.left) | names_in(step.right)
    is_negative = any(x.text.replace(" ", "").endswith("<0") for x in _stated_ranges(link, names))
    if is_negative or any(is_piecewise(part) or _loses_a_sign(part) for part in of_numbers):
        return "positive values"
    limits = (x for x in parts if isinstance(x, t.Limit) and not isinstance(x.body, t.Deriv))
    if any(one.body.has(Unknown) for one in limits):  # g′(0) is written as a limit.
        return "continuous functions"
    is_improper = any(t.INF in part.children() for part in parts if isinstance(part, t.Binder))
    ranges = _stated_ranges(link, names_in(step.left))
    if is_improper and any(one.right.strip() != "0" for one in ranges):
        return "the values at which it converges"
    free = _outside_moments(step.left) | _outside_moments(step.right)
    moments = [one for one in parts if isinstance(one, Moment)]
    if any(names_in(x.high) & step.random - one.held for one in moments for x in one.find(t.Sum)):
        return "a fixed number of terms"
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
    of a sine, or the norm or the optimum of a multiple."""
    if isinstance(part, Optimum):
        factors = (name_of(one) for one, _ in signed_factors(part.body) if isinstance(one, Sym))
        return any(letter(name) in _SIGNED and name not in part.over for name in factors)
    if isinstance(part, OfMatrix) and part.name == "norm" and isinstance(part.arg, t.Mul):
        return not is_capital(name_of(part.arg.factors[0]))
    is_root = isinstance(part, t.Pow) and isinstance(part.exponent, t.Div)
    if not is_root and not is_call(part, "sqrt", "log"):
        return is_call(part, "asin", "atan") and part.children()[0].has(t.Call)
    squares = (one for one, _ in signed_factors(part.children()[0]) if isinstance(one, t.Pow))
    bases = (one.base for one in squares if one.exponent == t.TWO)
    return any(not isinstance(x, Sym) or letter(x.name) in _SIGNED for x in bases)


def _stated_ranges(link: Link, names: frozenset[str]) -> list[Binding]:
    """The conditions that the sentence puts on these symbols, which samples ignore."""
    table, sentence = link.site.table, link.site.passage.sentence.number
    near = (x for x in (*table.local, *table.conditions) if x.sentence == sentence)
    return [x for x in near if x.kind == "condition" and x.names & names]


def _outside_moments(term: Term) -> frozenset[str]:
    if isinstance(term, Moment):
        return frozenset()
    inner = term.children()
    return frozenset[str]().union(*map(_outside_moments, inner)) if inner else names_in(term)
