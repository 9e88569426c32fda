"""Facts that authors use without a word: chances sum to 1, a label is ±1, a matrix is orthogonal.

A step that fails for arbitrary values, but holds under one of these, raises no alarm.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import TypeVar

from symbayes.lint.algebra.atoms import Moment, OfMatrix, atoms_in, name_of
from symbayes.lint.algebra.comparing import Step, compare
from symbayes.lint.algebra.definitions import Meaning
from symbayes.lint.algebra.explaining import shown
from symbayes.lint.context.symbols import letter
from symbayes.lint.rules.attempts import outcome_of
from symbayes.model import terms as t
from symbayes.model.parts import bound_in, root_of, summands, swapped
from symbayes.model.terms import Idx, Sym, Term

_SHARES = ("p", "q", "pi", "theta", "w", "phi", "varphi", "gamma", "r", "z", "y", "t")
_LABELS = ("y", "h", "s", "t")
_ORTHOGONAL = ("U", "V", "Q", "P", "Pi", "O")
_BITS = (t.ZERO, t.ONE)
_MOST_BITS = 5
_INDEX = Sym("#each")

_Item = TypeVar("_Item")
_Fact = tuple[str, list[Step]]
"""Its words, and the cases of a step that all hold if it holds under the fact."""


def saving_fact(step: Step) -> str | None:
    """In words, a usual fact under which the step holds."""
    facts = (*_of_shares(step), *_of_counts(step), *_of_labels(step), *_of_matrices(step))
    return next((words for words, cases in facts if _all_hold(cases)), None)


def is_true_of_bits(step: Step) -> bool:
    """Whether the step is between polynomials, and holds where each symbol is 0 or 1."""
    atoms = list({*atoms_in(step.left), *atoms_in(step.right)})
    is_polynomial = not any(bound_in(x) or x.has(t.Call, t.Div) for x in compare(step).sides)
    if len(atoms) > _MOST_BITS or not is_polynomial:
        return False
    cases = (dict(zip(atoms, bits, strict=True)) for bits in product(_BITS, repeat=len(atoms)))
    return _all_hold(Step(swapped(step.left, one), swapped(step.right, one)) for one in cases)


def _all_hold(cases: Iterable[Step]) -> bool:
    return all(outcome_of(one) == "agree" for one in cases)


def _given(step: Step, *meanings: Meaning) -> Step:
    return replace(step, meanings=(*step.meanings, *meanings))


def _atoms(step: Step) -> list[Sym | Idx]:
    """The symbols of the step, and one entry for all those of a letter."""
    found = (x for side in compare(step).sides for x in atoms_in(side) if isinstance(x, Sym | Idx))
    return list({name_of(atom): _any_entry(atom) for atom in found}.values())


def _any_entry(atom: Sym | Idx) -> Sym | Idx:
    is_entry = isinstance(atom, Idx) and len(atom.indices) == 1
    return Idx(root_of(atom), _INDEX) if is_entry else atom


def _drawn(atom: Term) -> Term:
    """A number that is drawn afresh for the atom."""
    root = root_of(atom)
    return swapped(atom, {root: Sym(f"#{name_of(root)}")})


def _sign(atom: Term) -> Term:
    wave = t.Call("sin", (1000 * _drawn(atom),))
    return wave / t.Call("abs", (wave,))


def _of_shares(step: Step) -> Iterator[_Fact]:
    """That the entries of one letter sum to 1, or of all that may be chances."""
    sums = (one for side in compare(step).sides for one in side.find(t.Sum))
    sizes = {
        Idx(entry.root, _INDEX): total.high
        for total in sums
        if total.low == t.ONE and total.high != t.INF
        for entry in total.body.find(Idx)
        if entry.indices == (total.var,) and letter(name_of(entry.root)) in _SHARES
    }
    shares = [Meaning(x, _drawn(x) / t.Sum(_drawn(x), _INDEX, t.ONE, n)) for x, n in sizes.items()]
    for chosen in _each_and_all(shares):
        yield f"the entries of {_names(x.head for x in chosen)} sum to 1", [_given(step, *chosen)]


def _each_and_all(items: Sequence[_Item]) -> list[Sequence[_Item]]:
    return [*([one] for one in items), *([items] if items[1:] else [])]


def _names(atoms: Iterable[Term]) -> str:
    return " and ".join(sorted(shown(root_of(one)) for one in atoms))


def _of_counts(step: Step) -> Iterator[_Fact]:
    """That N is N₁ + N₂, or N₀ + N₁."""
    free = step.left.free | step.right.free
    for whole in sorted(free & {Sym("n"), Sym("N"), Sym("m")}, key=str):
        parts = sorted((x for x in free if x.name.startswith(f"{whole.name}_")), key=str)
        if parts[1:]:
            total = t.add(*parts)
            yield f"{shown(whole)} = {shown(total)}", [_given(step, Meaning(whole, total))]


def _of_labels(step: Step) -> Iterator[_Fact]:
    labels = [atom for atom in _atoms(step) if name_of(atom).split("_")[0] in _LABELS]
    for chosen in _each_and_all(labels):
        mixed = _given(step, *(Meaning(x, _sign(x)) for x in chosen))
        alike = (_given(step, *(Meaning(x, sign) for x in chosen)) for sign in (-t.ONE, t.ONE))
        yield f"{_names(chosen)} can only be ±1", [*alike, mixed]


def _of_matrices(step: Step) -> Iterator[_Fact]:
    turned = (x for side in (step.left, step.right) for x in side.find(OfMatrix))
    inverses: dict[Term, Term] = {
        one: one.arg**-t.ONE
        for one in turned
        if one.name == "transpose" and name_of(one.arg).split("_")[0] in _ORTHOGONAL
    }
    if inverses:
        names = _names(one.children()[0] for one in inverses)
        left, right = (swapped(side, inverses) for side in (step.left, step.right))
        yield f"the columns of {names} are orthonormal", [replace(step, left=left, right=right)]


def may_be_by_model(left: Term, right: Term, *, is_first: bool) -> bool:
    """Whether the step only leaves out terms, which may be 0, or says that a law is symmetric."""
    mine, theirs = {*summands(left)}, {*summands(right)}
    if theirs < mine and all(one.free for one in mine - theirs):
        # One that equals a term that stays was to be collected with it.
        return all(outcome_of(Step(*pair)) != "agree" for pair in product(mine - theirs, theirs))
    drawn = (x for moment in left.find(Moment) for x in moment.free if x.name[0] in "XYZ")
    mirrored = (Step(swapped(left, {x: -x}), right) for x in {*drawn} if is_first)
    return any(outcome_of(step) == "agree" for step in mirrored)
