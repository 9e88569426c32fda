"""Sums over an index. What does not depend on it is moved out, and the rest becomes a letter.

So ∑ xᵢᵀAxᵢ is tr(A S) and ∑ (xᵢᵀβ) xᵢ is S β, with one letter S for ∑ xᵢxᵢᵀ. The entries of a
vector are its products with the columns eᵢ of the identity, for which ∑ eᵢeᵢᵀ = I.
"""

from typing import NamedTuple

from symbayes.kernel.algebra import forms
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.matrices import words
from symbayes.kernel.matrices.ring import Ring
from symbayes.kernel.matrices.words import Letter, Poly, Word
from symbayes.model.matrices import SCALAR, Shape, same_size
from symbayes.model.terms import ONE, Sum, Sym, Term


class Range(NamedTuple):
    var: Sym
    low: Term
    high: Term


def ones(ring: Ring, size: Term) -> Letter:
    return ring.letter("ones", (size,), Shape(size, ONE), (), symmetric=False)


def summed(ring: Ring, poly: Poly, over: Range, is_number: bool) -> Poly:
    add_up = _of_number if is_number else _of_matrix
    return words.total(
        words.scaled(add_up(ring, word, varying, over), fixed)
        for word, coefficient in poly.items()
        for varying, fixed in forms.collect(coefficient, over.var).items()
    )


def _traces_in(ring: Ring, part: Part) -> list[tuple[Word, Form]]:
    """The factors that are traces or inner products, each with its word. A square counts twice."""
    found = []
    powers = [(poly.atom, power) for poly, power in part.factors]
    for atom, power in powers + [(atom, exponent.integer or 0) for atom, exponent in part.kernel]:
        if atom is not None and atom.term in ring.traced:
            found += [(ring.traced[atom.term], ring.scope.form(atom.term))] * min(power, 2)
    return sorted(found, key=lambda item: words.order(item[0]))


def _places(word: Word, index: Sym) -> list[int]:
    return [place for place, letter in enumerate(word) if index in letter.free]


def _joined(
    word: Word, weight: Form, traces: list[tuple[Word, Form]], index: Sym
) -> tuple[Word, Form]:
    """Move an inner product from the weight into the word, if an outer product then forms."""
    places = _places(word, index)
    if len(places) != 1:
        return word, weight
    (place,) = places
    for inner, value in traces:
        for turn in (inner, words.transposed(inner)):
            if turn[0].is_row and _places(turn, index) == [0]:
                if word[place].is_column:
                    return word[: place + 1] + turn + word[place + 1 :], weight * value**-1
                if word[place].is_row:
                    before = word[:place] + words.transposed(turn)
                    return before + word[place:], weight * value**-1
    return word, weight


def _of_matrix(ring: Ring, word: Word, varying: Part, over: Range) -> Poly:
    word, weight = _joined(word, varying.form, _traces_in(ring, varying), over.var)
    places = _places(word, over.var)
    if not places:
        return words.scaled(ring.of_word(word), _scalar_sum(ring, weight, over))
    start, stop = places[0], places[-1] + 1
    middle = _as_letter(ring, word[start:stop], weight, over)
    return ring.of_word(word[:start] + middle + word[stop:])


def _of_number(ring: Ring, _: Word, varying: Part, over: Range) -> Poly:
    traces = _traces_in(ring, varying)
    traces.sort(key=lambda item: -len(_places(item[0], over.var)))
    if traces:
        (word, value), *others = traces
        word, weight = _joined(word, varying.form * value**-1, others, over.var)
        turns = [*words.rotations(word), *words.rotations(words.transposed(word))]
        cuts = [(turn, _places(turn, over.var)[-1] + 1) for turn in turns]
        cuts = [(turn, stop) for turn, stop in cuts if _shape(turn[:stop]) != SCALAR]
        if cuts:
            turn, stop = min(cuts, key=lambda cut: words.order(cut[0][: cut[1]]))
            whole = _as_letter(ring, turn[:stop], weight, over) + turn[stop:]
            return words.constant(ring.trace(ring.of_word(whole), turn[0].shape.rows))
    return words.constant(_scalar_sum(ring, varying.form, over))


def _shape(word: Word) -> Shape:
    return Shape(word[0].shape.rows, word[-1].shape.columns)


def _scalar_sum(ring: Ring, body: Form, over: Range) -> Form:
    return ring.scope.form(Sum(ring.scope.write(body), *over))


def _as_letter(ring: Ring, word: Word, weight: Form, over: Range) -> Word:
    """The sum of a word, times a weight, as a word of at most one letter."""
    turned = words.transposed(word)
    if words.order(turned) < words.order(word):
        return words.transposed(_as_letter(ring, turned, weight, over))
    first = word[0]
    is_unit = first.kind == "unit" and first.parts[0] == over.var and first.is_column
    if is_unit and weight == forms.ONE and over.low == ONE:
        if same_size(over.high, first.shape.rows) and word == (first, first.transpose):
            return ()
        if same_size(over.high, first.shape.rows) and word == (first,):
            return (ones(ring, first.shape.rows),)
    free = ring.symbols_under(words.free_in({word: weight})) - {over.var}
    free |= over.low.free | over.high.free
    return (ring.letter("sum", (word, weight, over), _shape(word), free, word == turned),)
