"""The small edits that undo an author's slip, on terms and on the text that they were read from."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, pairwise

from symbayes.lint.algebra.atoms import (
    ATOMS,
    Grid,
    Moment,
    OfMatrix,
    Optimum,
    Total,
    Unknown,
    name_of,
    names_in,
    size,
)
from symbayes.lint.algebra.shapes import is_identity
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.parts import bound_in, is_call, outermost, summands, swapped
from symbayes.model.terms import Add, Div, Idx, Mul, Neg, Num, Pow, Sym, Term
from symbayes.printing import latex
from symbayes.reader import Span
from symbayes.verification.verdicts.verdict import Edit

Edits = tuple[Edit, ...]
Finder = Callable[[Term, Term | None, Sequence[Term]], Iterator["Slip"]]
"""Gives the slips of one node, from the node, its parent and the atoms of the step."""

KINDS = (
    *("sign", "number", "one", "power", "order", "operation", "symbol", "two"),
    *("letter", "exchange", "factor", "omission"),
)
"""The kinds of slip, likeliest first."""

_SIGN_BEFORE = re.compile(r"[-+−](?=(?:\s|&|\\\\|\\[,;! ]|\\q?quad|\\nonumber)*$)")
_WHOLE_PARTS = (t.Call, Div, Density)
_MOST_SYMBOLS = 12
_MOST_EXCHANGED = 7


@dataclass(frozen=True)
class Slip:
    """`new` belongs in place of `old`, and `write` gives the edits of the text for that."""

    kind: str
    old: Term
    new: Term
    write: Callable[..., Edits]

    def undone(self, term: Term) -> Term:
        """The term that has the slip in it, without it."""
        return self.new if term is self.old else term.map(self.undone)

    def is_likely(self, term: Term) -> bool:
        """Whether an author could have made it in the term: it deletes and cancels nothing."""
        is_whole = self.old is term and size(term) == 1
        is_kept = self.kind != "omission" and not is_whole
        new = self.undone(term)
        # A letter that is nowhere else in the term may have been given the value 0 or 1.
        is_kept &= self.kind != "letter" or names_in(new) == names_in(term)
        # In y − m + m, a term is taken away and added on purpose.
        is_restored = self.kind == "sign" and len(summands(self.old)) > 2
        return is_kept and (is_restored or not cancels_more(new, term))


@dataclass(frozen=True)
class Pen:
    """Edits of the `text`, by the `spans` of its subterms. A `KeyError` means that one has none."""

    text: str
    spans: dict[int, list[Span]]

    def outer(self, term: Term) -> Span:
        """The place of a term with its brackets, and with its sign if it is negated."""
        if isinstance(term, Neg) and id(term) not in self.spans:
            inner = self.outer(term.arg)
            return Span((self._sign(inner) or inner).start, inner.end)
        return max(self.spans[id(term)], key=lambda span: span.end - span.start).balanced(self.text)

    def inner(self, term: Term) -> Span:
        found = self.spans.get(id(term)) or [self.outer(term)]
        return min(found, key=lambda span: span.end - span.start).balanced(self.text)

    def _sign(self, span: Span) -> Span | None:
        found = _SIGN_BEFORE.search(self.text, max(span.start - 40, 0), span.start)
        return Span(*found.span()) if found else None

    def _is_bare_script(self, span: Span) -> bool:
        return self.text[: span.start].rstrip().endswith(("^", "_"))

    def put(self, term: Term, text: str) -> Edits:
        span = self.inner(term)
        is_long = self._is_bare_script(span) and len(text) > 1
        return (Edit(span, f"{{{text}}}" if is_long else text),)

    def typed(self, term: Term) -> str:
        is_typed = id(term) in self.spans or term.has(Unknown, Moment, Total, OfMatrix, Optimum)
        return self.inner(term).of(self.text) if is_typed else latex(term)

    def around(self, term: Term, before: str, after: str) -> Edits:
        """Write beside a term, inside its brackets."""
        return self.put(term, before + self.typed(term) + after)

    def outside(self, term: Term, before: str, after: str) -> Edits:
        span = self.outer(term)
        return (Edit(span, before + span.of(self.text) + after),)

    def flip(self, term: Term) -> Edits:
        span = self.outer(term.arg if isinstance(term, Neg) else term)
        sign = self._sign(span)
        if sign is None:
            return self.put(term, "-" + span.of(self.text))
        if not isinstance(term, Neg):
            return (Edit(sign, "-"),)
        leads = re.search(r"(?:[=({\[,^&]|\\propto|^)\s*$", self.text[: sign.start][-20:])
        return (Edit(Span(sign.start, span.start), ""),) if leads else (Edit(sign, "+"),)

    def cut(self, term: Term) -> Edits:
        """Delete a summand with its sign, or a factor."""
        span = self.outer(term)
        start = len(self.text[: (self._sign(span) or span).start].rstrip())
        return (Edit(Span(start, span.end), ""),)

    def delete(self, term: Term) -> Edits:
        return (Edit(self.outer(term), ""),)

    def lower(self, power: Pow) -> Edits:
        """Delete the exponent of a power."""
        span = self.inner(power.exponent)
        start = self.text.rindex("^", 0, span.start)
        braced = re.compile(r"\s*\}").match(self.text, span.end)
        is_braced = braced and "{" in self.text[start : span.start]
        return (Edit(Span(start, braced.end() if braced and is_braced else span.end), ""),)

    def invert(self, term: Term, parent: Term | None) -> Edits:
        """Put in an inverse. A whole denominator becomes a factor instead."""
        if not isinstance(parent, Div) or parent.bottom is not term:
            return self.outside(term, "", "^{-1}")
        factors = [term] if parent.top == t.ONE else [parent.top, term]
        typed = (f"({self.typed(x)})" if isinstance(x, Add) else self.typed(x) for x in factors)
        return self.put(parent, " ".join(typed))

    def swap(self, one: Term, other: Term) -> Edits:
        return self.put(one, self.typed(other)) + self.put(other, self.typed(one))

    def exchange(self, one: Term, other: Term) -> Edits:
        """Swap two factors, with their brackets."""
        first, second = self.outer(one), self.outer(other)
        return Edit(first, second.of(self.text)), Edit(second, first.of(self.text))

    def unturn(self, term: Term) -> Edits:
        return (Edit(Span(self.outer(_unturned(term)).end, self.inner(term).end), ""),)

    def differential(self, integral: t.Integral, var: Sym) -> Edits:
        span, old = self.inner(integral), latex(integral.var)
        start = self.text.rindex(old, *span)
        return (Edit((start, start + len(old)), latex(var)),)

    def brace(self, first: Term, last: Term) -> Edits:
        span = self.outer(first).to(self.outer(last))
        return (Edit(span, f"{{{span.of(self.text)}}}"),)

    def join(self, one: Term, other: Term, sign: str) -> Edits:
        """Put another sign between two neighbours."""
        return (Edit(Span(self.outer(one).end, self.outer(other).start), sign),)


def slips_at(term: Term, parent: Term | None, others: Sequence[Term]) -> Iterator[Slip]:
    """The slips of one node. `others` are the atoms that it may have been mistyped for."""
    if isinstance(parent, t.Binder) and parent.body is not term:
        yield from _by_one(term) if term != t.INF else ()
        return
    yield from _by_place(term, parent)
    yield from _by_symbol(term, parent, others)
    is_exponent = isinstance(parent, Pow) and parent.exponent is term
    is_two = term == t.TWO and (is_exponent or isinstance(parent, Mul | Div))
    if (special := _BY_TYPE.get(type(term))) and not is_two:
        yield from special(term)


def _by_place(term: Term, parent: Term | None) -> Iterator[Slip]:
    """The sign, 1, 2 or power that may be missing where the term stands."""
    is_whole = parent is None or isinstance(parent, (*_WHOLE_PARTS, Moment, Grid))
    is_exponent = isinstance(parent, Pow) and parent.exponent is term
    if not isinstance(term, Add | Optimum) and (is_whole or is_exponent):
        flipped = term.arg if isinstance(term, Neg) else Neg(term)
        yield Slip("sign", term, flipped, lambda pen: pen.flip(term))
    if is_exponent or isinstance(term, Add) or (is_whole and parent):
        yield from _by_one(term)
    if (
        isinstance(parent, Add | Div | Density | None)
        or is_exponent
        or is_call(parent, "exp")
        or term == t.PI
    ):
        yield from _by_two(term)
    is_base = isinstance(parent, Pow) and not is_exponent
    if isinstance(term, (*ATOMS, Add)) or (isinstance(parent, Mul) and _is_bracket(term)):
        yield from _raised(term, parent) if not is_base else ()
    if isinstance(term, Sym | Idx) and isinstance(parent, Mul):
        for sign, one in (("+", t.ONE), ("-", Neg(t.ONE))):
            new = Add((term, one))
            yield Slip("one", term, new, lambda pen, s=sign: pen.around(term, "(", f" {s} 1)"))


def _by_symbol(term: Term, parent: Term | None, others: Sequence[Term]) -> Iterator[Slip]:
    """Another symbol in place of this one, or two that are the wrong way round."""
    is_one = term == t.ONE and isinstance(parent, Div) and parent.top is term
    if isinstance(term, Sym | Idx | Unknown) or is_long_number(term) or is_one:
        alike = [one for one in others if isinstance(one, Num) == is_long_number(term)]
        for other in (one for one in alike[:_MOST_SYMBOLS] if one != term):
            kind = "factor" if is_one else "symbol"
            yield Slip(kind, term, other, lambda pen, o=other: pen.put(term, pen.typed(o)))
    pair = [part for part in outermost(term, Sym, Idx) if isinstance(term, Mul)]
    if len(pair) == 2 and pair[0] != pair[1] and term.has(Pow, OfMatrix) and not bound_in(term):
        new = swapped(term, dict(zip(pair, reversed(pair), strict=True)))
        yield Slip("order", term, new, lambda pen: pen.swap(*pair))
    if isinstance(term, t.Integral) and term.var not in term.body.free:
        for var in term.body.free_in_order():
            new = replace(term, var=var)
            yield Slip("operation", term, new, lambda pen, v=var: pen.differential(term, v))


def rarer_slips_at(term: Term, parent: Term | None, others: Sequence[Term]) -> Iterator[Slip]:
    """A symbol that is missing at one node, or is one too many: as a term, a factor or a power.
    Or a missing root, or two symbols that are exchanged throughout.

    A factor of a whole side is not among them, since authors leave those out on purpose.
    """
    letters = [one for one in others[:_MOST_SYMBOLS] if isinstance(one, Sym | Idx)]
    if parent is None:
        yield from _exchanged(term)
    if isinstance(parent, Div | Mul) and isinstance(term, Add | Mul | Div | Sym | Idx):
        yield _written("power", term, f.sqrt(term), r"\sqrt{", "}")
    yield from _lost_matrices(term, letters) if isinstance(term, Mul) else ()
    is_inner = parent is not None and not (isinstance(parent, t.Binder) and parent.body is not term)
    is_exponent = isinstance(parent, Pow) and parent.exponent is term
    is_argument = is_exponent or isinstance(parent, t.Call | Density)
    for letter in letters if is_inner else ():
        typed = latex(letter)
        if isinstance(term, Add) or is_argument:
            for sign, new in (("+", letter), ("-", Neg(letter))):
                if not {letter, Neg(letter)} & {*summands(term)}:
                    yield _written("letter", term, Add((term, new)), "", f" {sign} {typed}")
        is_summed = isinstance(parent, t.Sum) and isinstance(letter, Idx)
        may_lack_factor = isinstance(parent, Add) or is_argument or is_summed
        if may_lack_factor and not isinstance(term, Add | Num):
            inner = term.arg if isinstance(term, Neg) else term
            before, after = (f"{typed} (", ")") if isinstance(inner, Add) else (f"{typed} ", "")
            yield replace(
                _written("letter", inner, term, before, after), old=term, new=letter * term
            )
        if term == letter and isinstance(parent, Div) and parent.top is term:
            yield Slip("letter", term, t.ONE, partial(Pen.put, term=term, text="1"))
        if term == t.ONE and isinstance(parent, Add):
            yield Slip("letter", term, letter, partial(Pen.put, term=term, text=typed))
        if isinstance(term, Sym) and isinstance(parent, Mul | Div) and typed in "nNdDpkK":
            yield _written("letter", term, Pow(term, letter), "", f"^{typed}")
    parts = term.children() if isinstance(term, Add) or isinstance(parent, Add) else ()
    for place, part in enumerate(parts if isinstance(term, Add | Mul) else ()):
        if (part.arg if isinstance(part, Neg) else part) in letters:
            join, write = (t.add, Pen.cut) if isinstance(term, Add) else (t.mul, Pen.delete)
            yield Slip("letter", term, join(*_with(parts, place)), partial(write, term=part))


def _lost_matrices(term: Mul, letters: Sequence[Term]) -> Iterator[Slip]:
    """A matrix or its inverse that is missing after a factor, as V⁻¹ is in Xᵀy.

    One that would stand beside itself may be a projection.
    """
    for place, last in enumerate(term.factors if any(map(_may_be_matrix, term.factors)) else ()):
        beside = [*map(_unturned, term.factors[place : place + 2])]
        matrices = [one for one in letters if _may_be_matrix(one) and one not in beside]
        for new in (x for one in matrices for x in (one, one**-t.ONE) if not isinstance(last, Num)):
            write = partial(Pen.outside, term=last, before="", after=f" {latex(new)}")
            yield Slip("letter", term, Mul(_with(term.factors, place, last, new)), write)


def _exchanged(term: Term) -> Iterator[Slip]:
    """Two symbols, each of which stands wherever the other should."""
    bound = bound_in(term)
    letters = [one for one in outermost(term, Sym, Idx, Unknown) if not isinstance(one, Unknown)]
    distinct = [x for x in dict.fromkeys(letters) if x not in bound and not is_identity(name_of(x))]
    for one, other in combinations(distinct[:_MOST_EXCHANGED], 2):
        values = {one: other, other: one}

        def write(pen: Pen, values: dict[Term, Term] = values) -> Edits:
            own = (x for x in letters if x in values)
            return tuple(edit for x in own for edit in pen.put(x, latex(values[x])))

        yield Slip("exchange", term, swapped(term, values), write)


def _written(kind: str, old: Term, new: Term, before: str, after: str) -> Slip:
    return Slip(kind, old, new, lambda pen: pen.around(old, before, after))


def slips_of_power(term: Term, parent: Term | None = None) -> Iterator[Slip]:
    """The slips anywhere in a term that put in or leave out a square, an inverse or a root."""
    is_base = isinstance(parent, Pow) and parent.base is term
    if (
        isinstance(parent, Dist)
        and term is parent.args[-1]
        and not isinstance(term, Add | Mul | Div)
    ):
        return  # A power of a whole parameter is a matter of convention.
    if isinstance(term, Sym | Idx | Add) and not is_base and parent is not None:
        is_matrix = any(name[0].isupper() for name in names_in(term))
        is_turned = isinstance(parent, OfMatrix)
        yield from list(_raised(term, parent))[is_matrix : is_matrix + (not is_turned)]
    if isinstance(term, Pow | t.Call):
        yield from (one for one in _BY_TYPE[type(term)](term) if one.kind in ("power", "factor"))
    is_leaf = isinstance(term, Idx | Unknown)
    for part in () if is_leaf else [term.body] if isinstance(term, t.Binder) else term.children():
        yield from slips_of_power(part, term)


def slips_of_transpose(term: Term) -> Iterator[Slip]:
    """The slips anywhere in a term that move, leave out or put in the transpose of a factor."""
    products = term.find(Mul)
    for product in products:
        for place, (one, other) in enumerate(pairwise(product.factors)):
            if _unturned(one) == _unturned(other) and one != other:
                new = Mul(_with(product.factors, place, other, one, count=2))
                yield Slip("order", product, new, partial(Pen.exchange, one=one, other=other))
    for factor in (factor for product in products for factor in product.factors):
        if (plain := _unturned(factor)) is not factor:
            yield Slip("order", factor, plain, partial(Pen.unturn, term=factor))
        elif isinstance(factor, Sym | Idx | Add):
            turned = OfMatrix("transpose", factor)
            yield Slip("order", factor, turned, lambda pen, x=factor: pen.outside(x, "", "^T"))


def _unturned(term: Term) -> Term:
    return term.arg if isinstance(term, OfMatrix) and term.name == "transpose" else term


def is_long_number(term: Term) -> bool:
    return isinstance(term, Num) and (term.value > 9 or term.text is not None)


def _is_bracket(term: Term) -> bool:
    return isinstance(term, Mul | Div | t.Call | t.Sum | OfMatrix | Total)


def _raised(term: Term, parent: Term | None) -> Iterator[Slip]:
    if isinstance(term, Div):
        square = Pow(term, t.TWO)
        yield Slip("power", term, square, lambda pen: pen.around(term, r"\left(", r"\right)^2"))
        return
    yield Slip("power", term, Pow(term, t.TWO), lambda pen: pen.outside(term, "", "^2"))
    yield Slip("power", term, Pow(term, Neg(t.ONE)), lambda pen: pen.invert(term, parent))


def _by_one(term: Term) -> Iterator[Slip]:
    """A 1 that is missing. One that is too many is a slip of the sum that has it."""
    for sign, one, opposite in (("+", t.ONE, Neg(t.ONE)), ("-", Neg(t.ONE), t.ONE)):
        if not isinstance(term, Num) and opposite not in summands(term)[1:]:
            new = Add((term, one))
            yield Slip("one", term, new, lambda pen, s=sign: pen.around(term, "", f" {s} 1"))


def _by_two(term: Term) -> Iterator[Slip]:
    inner = term.arg if isinstance(term, Neg) else term
    if not isinstance(inner, Num):
        before, after = ("2(", ")") if isinstance(inner, Add) else ("2 ", "")
        yield Slip("two", term, Mul((t.TWO, term)), lambda pen: pen.around(inner, before, after))
        yield Slip("two", term, Div(term, t.TWO), lambda pen: pen.around(inner, r"\frac{", "}{2}"))


def _with(parts: Sequence[Term], place: int, *new: Term, count: int = 1) -> tuple[Term, ...]:
    return (*parts[:place], *new, *parts[place + count :])


def _of_sum(term: Add) -> Iterator[Slip]:
    parts = term.terms
    for place, part in enumerate(parts):
        inner = part.arg if isinstance(part, Neg) else part
        flipped = Add(_with(parts, place, inner if part is not inner else Neg(part)))
        if not _vanishes(flipped) or parts[2:]:
            yield Slip("sign", term, flipped, lambda pen, p=part: pen.flip(p))
        kind = "one" if inner == t.ONE and place else "omission"
        rest = t.add(*_with(parts, place))
        yield Slip(kind, term, rest, lambda pen, p=part: pen.cut(p))
        if place and part is inner and not isinstance(last := parts[place - 1], Neg | Num):
            product = t.add(*_with(parts, place - 1, Mul((last, part)), count=2))
            yield Slip("operation", term, product, lambda pen, p=part, q=last: pen.join(q, p, " "))
    if len(parts) == 2 and isinstance(second := parts[1], Neg):
        product = Neg(Mul((parts[0], second.arg)))
        yield Slip(
            "operation",
            term,
            product,
            lambda pen: (*pen.outside(parts[0], "-", ""), *pen.join(parts[0], second.arg, " ")),
        )
        turned = Add((second.arg, Neg(parts[0])))
        yield Slip("order", term, turned, lambda pen: pen.swap(parts[0], second.arg))


def cancels_more(new: Term, old: Term) -> bool:
    """Whether an edit has made a difference x − x, or a factor that cancels another."""
    return sum(map(_cancels, new.walk())) > sum(map(_cancels, old.walk()))


def _cancels(part: Term) -> bool:
    if isinstance(part, Div):
        top, bottom = ({*getattr(one, "factors", [one])} for one in (part.top, part.bottom))
        return not top.isdisjoint(bottom)
    if isinstance(part, Mul) and len(part.factors) == 2:
        return any(x == y**-t.ONE for x, y in (part.factors, part.factors[::-1]))
    return isinstance(part, Add) and _vanishes(part)


def _vanishes(term: Add) -> bool:
    return any(Neg(part) in term.terms for part in term.terms)


def _of_product(term: Mul) -> Iterator[Slip]:
    parts = term.factors
    for place, part in enumerate(parts):
        kind = "two" if part == t.TWO else "omission"
        yield Slip(kind, term, t.mul(*_with(parts, place)), lambda pen, p=part: pen.delete(p))
        if place and isinstance(last := parts[place - 1], Pow) and (long := _run_on(last, part)):
            whole = t.mul(*_with(parts, place - 1, Pow(last.base, long), count=2))
            yield Slip("number", term, whole, lambda pen, a=last.exponent, b=part: pen.brace(a, b))
        if place and all(_may_be_matrix(one) for one in (part, parts[place - 1])):
            last = parts[place - 1]
            swapped = Mul(_with(parts, place - 1, part, last, count=2))
            yield Slip("order", term, swapped, lambda pen, p=part, q=last: pen.swap(p, q))


def _run_on(power: Pow, after: Term) -> Term | None:
    """The exponent of x^11, which TeX prints as x¹ times 1."""
    digits = [t.whole_value(power.exponent), t.whole_value(after)]
    return None if None in digits else t.term(int("{}{}".format(*digits)))


def _may_be_matrix(term: Term) -> bool:
    inner = term.base if isinstance(term, Pow) else term
    return isinstance(inner, OfMatrix) or (isinstance(inner, Sym) and inner.name[0].isupper())


def _of_fraction(term: Div) -> Iterator[Slip]:
    top, bottom = term.top, term.bottom
    yield Slip("order", term, Div(bottom, top), lambda pen: pen.swap(top, bottom))
    if bottom == t.TWO:
        yield Slip("two", term, top, lambda pen: pen.put(term, pen.typed(top)))


def _of_power(term: Pow) -> Iterator[Slip]:
    kind = "power" if not term.exponent.free else "omission"
    yield Slip(kind, term, term.base, lambda pen: pen.lower(term))
    if (two := term.exponent) == t.TWO and isinstance(term.base, Sym | Idx):
        for n in (4, 3):
            higher = Pow(term.base, t.term(n))
            yield Slip("number", term, higher, lambda pen, n=n: pen.put(two, str(n)))
    yield from _square_moved_in(term)
    if isinstance(exponent := term.exponent, Sym | Idx):
        yield Slip("factor", term, Pow(term.base, t.TWO), lambda pen: pen.put(exponent, "2"))


def _square_moved_in(term: Pow) -> Iterator[Slip]:
    """1 − ρ² in place of (1 − ρ)²."""
    if term.exponent != t.TWO or not isinstance(term.base, Add) or len(term.base.terms) != 2:
        return
    first, last = term.base.terms
    inner = last.arg if isinstance(last, Neg) else last
    if isinstance(inner, Sym | Idx):
        new = Add((first, inner**2 if inner is last else Neg(inner**2)))
        yield Slip("power", term, new, lambda pen: pen.outside(inner, "", "^2") + pen.lower(term))


def _of_number(term: Num) -> Iterator[Slip]:
    if (whole := t.whole_value(term)) is not None and not term.text:
        for near in {whole + 1, whole - 1, 2 * whole} - {0, -1, whole}:
            yield Slip("number", term, t.term(near), lambda pen, n=near: pen.put(term, str(n)))


def _of_call(term: t.Call) -> Iterator[Slip]:
    first = term.args[0]
    if term.name == "sqrt":
        yield Slip("power", term, first, lambda pen: pen.put(term, pen.typed(first)))
    match term:
        case t.Call("vector_beta", (t.Vec((Add((a, b)),)),)):
            yield Slip("operation", term, t.Call("beta", (a, b)), lambda pen: pen.join(a, b, ", "))
    if term.name == "binomial":
        turned = replace(term, args=term.args[::-1])
        yield Slip("order", term, turned, lambda pen: pen.swap(*term.args))


def _of_density(term: Density) -> Iterator[Slip]:
    args = term.dist.args
    for (i, one), (j, other) in combinations(enumerate(args), 2):
        turned = replace(term.dist, args=_with(_with(args, i, other), j, one))
        yield Slip(
            "order", term, replace(term, dist=turned), lambda pen, a=one, b=other: pen.swap(a, b)
        )


def _of_optimum(term: Optimum) -> Iterator[Slip]:
    old, new = ("min", "max") if term.least else ("max", "min")
    turned = replace(term, least=not term.least)
    yield Slip(
        "sign", term, turned, lambda pen: pen.put(term, pen.typed(term).replace(old, new, 1))
    )


_BY_TYPE: dict[type[Term], Callable[..., Iterator[Slip]]] = {
    Add: _of_sum,
    Mul: _of_product,
    Div: _of_fraction,
    Pow: _of_power,
    Num: _of_number,
    t.Call: _of_call,
    Density: _of_density,
    Optimum: _of_optimum,
}
