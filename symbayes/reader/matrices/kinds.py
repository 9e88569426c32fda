"""Whether a letter of no stated shape is likely a number, a vector or a matrix.

It goes by how the letter is set and what it stands beside, and never by whether a claim holds.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, TypeAlias

from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import root_of
from symbayes.model.quantities import ArgMin, Law, Stat
from symbayes.model.terms import Sym, Term
from symbayes.printing.names import parse
from symbayes.reader.matrices import drafts as d
from symbayes.reader.vocabulary import words

Kind: TypeAlias = Literal["number", "column", "row", "matrix"]

_USUAL_NUMBERS = words("n N k c g d p alpha gamma eta kappa lambda nu rho sigma tau omega")
_COUNTS = words("N M D K T L J Z")
_TURNED: dict[Kind | None, Kind] = {"column": "row", "row": "column", "matrix": "matrix"}

_PLAIN_KINDS: dict[type[Term], Kind | None] = {
    **dict.fromkeys((m.Identity, m.Diag, m.Kronecker), "matrix"),
    **dict.fromkeys((m.Stacked, m.Unit), "column"),
    **dict.fromkeys((m.Filled, m.Block, m.Hadamard, d.Listed, d.Run, d.Named, d.Integrated)),
}


def letter_of(term: Term) -> str:
    """The name of the letter that the term is, with or without indices."""
    root = root_of(term)
    return root.name if isinstance(root, Sym) and not d.is_unknown_size(root) else ""


def names_in(drafts: Iterable[Term]) -> list[str]:
    found = (letter_of(part) for draft in drafts for part in draft.walk())
    return list(dict.fromkeys(filter(None, found)))


def is_capital(name: str) -> bool:
    return name[0].isupper()


def numbers_in(drafts: Iterable[Term]) -> set[str]:
    """The letters that are sizes, exponents or divisors, or the argument of a function."""
    found: set[str] = set()
    for part in (part for draft in drafts for part in draft.walk()):
        found.update(name for place in _places_of_numbers(part) for name in _on_top(place))
    return {name for name in found if name and not d.is_bold(name)}


def counts_in(drafts: Iterable[Term]) -> set[Sym]:
    """The letters that are written as the size of an identity or as the last index of a range."""
    found: set[Sym] = set()
    for part in (part for draft in drafts for part in draft.walk()):
        if isinstance(part, m.Identity | m.Filled):
            found |= part.free
        elif isinstance(part, t.Sum | t.Each | d.Run):
            found |= (part.high if isinstance(part, t.Sum) else part.size).free
    return found


def _places_of_numbers(part: Term) -> list[Term]:
    match part:
        case t.Sum(_, var, low, high) | t.Prod(_, var, low, high):
            return [var, low, high]
        case t.Div(Sym(name) as count, t.Num()) if name in _COUNTS:
            return [count]
        case t.Add(parts) if any(isinstance(one, t.Num) for one in parts):
            return [one for one in parts if letter_of(one) in _COUNTS]
        case t.Idx(_, index) | t.Div(_, index) | t.Each(_, _, index) | d.Run(_, _, index):
            return [index]
        case t.Pow(base, exponent):
            is_small = not is_capital(letter_of(base) or "A") and exponent != t.Neg(t.ONE)
            return [exponent, *[base] * is_small]
        case m.Entry(_, row, column):
            return [row, column]
        case t.Call() | m.Identity() | m.Filled() | m.MultiGamma() | t.Whole():
            return part.children()
        case t.Relation("<" | ">" | "≤" | "≥") if not _signed_capital(part):
            return part.children()
    return []


def _signed_capital(part: Term) -> str:
    """The R of R > 0, which may be a definite matrix."""
    match part:
        case t.Relation(">" | "≥", left, m.Filled(0)) | t.Relation("<" | "≤", m.Filled(0), left):
            return letter_of(left) if letter_of(left)[:1].isupper() else ""
    return ""


def _on_top(term: Term) -> Iterator[str]:
    """The letters that have to be numbers for the term to be one."""
    if isinstance(term, t.Add | t.Neg | t.Div):
        yield from (name for part in term.children() for name in _on_top(part))
    elif isinstance(term, t.Mul | d.Dotted) and not term.has(m.Transpose):
        is_inner = isinstance(term, d.Dotted) and len(term.groups) == 2
        if not is_inner:
            yield from (name for part in term.children() for name in _on_top(part))
    else:
        yield letter_of(term)


class Kinds:
    """The likeliest kind of each letter, and the others that it may have, each with a cost."""

    def __init__(self, drafts: Iterable[Term], stated: Mapping[str, Kind], unknown: set[str]):
        self.drafts, self.unknown = tuple(drafts), unknown
        self.numbers = numbers_in(self.drafts) - stated.keys()
        self.likely: dict[str, Kind] = {**dict.fromkeys(self.numbers, "number"), **stated}
        parts = [part for draft in self.drafts for part in draft.walk()]
        self.turned = {letter_of(p.arg) for p in parts if isinstance(p, m.Transpose)}
        self.signed = set(map(_signed_capital, parts))
        names = names_in(self.drafts)
        for draft in self.drafts:
            if isinstance(draft, t.Relation) and isinstance(draft.right, m.Table):
                self.likely.setdefault(letter_of(draft.left), self._kind(draft.right) or "matrix")
        for part in parts:
            self._take_drawn(part)
        equations = [x for x in self.drafts if isinstance(x, t.Relation) and x.op == "="]
        formulas = {letter_of(x.left): x.right for x in reversed(equations)}
        for name in sorted(names, key=lambda name: name in formulas):
            if name not in self.likely and (kind := self._by_type(name)):
                is_column = name in formulas and self._kind(formulas[name]) == "column"
                self.likely[name] = "column" if is_column else kind
        settled = -1
        while settled < len(self.likely):
            settled = len(self.likely)
            for part in parts:
                self._spread(part)
        for name in names:
            self.likely.setdefault(name, "number")

    def _take_drawn(self, part: Term) -> None:
        """What a Normal or a t with a matrix for its spread is said of is a vector.

        If it is known to be a number, so is its spread, and its mean Fᵀθ is an inner product.
        """
        match part:
            case t.Relation("~", Law(drawn), d.Named(_, (mean, spread))) if (
                self.likely.get(letter_of(drawn)) == "number"
            ):
                self.likely.setdefault(letter_of(spread), "number")
                match mean:
                    case t.Mul((m.Transpose(first), _)):
                        self.likely.setdefault(letter_of(first), "column")
                self.likely.pop("", None)
            case t.Relation("~", Law(drawn), d.Named(name, args)) | Density(
                d.Named(name, args), drawn
            ):
                is_spread = any(is_capital(x) for x in names_in(args[-1:])) or args[-1].has(
                    m.Identity
                )
                if is_spread and not any(word in name for word in ("w", "mn", "mat", "gam")):
                    cells = drawn.children() if isinstance(drawn, m.Block | d.Listed) else [drawn]
                    for letter in filter(
                        None, map(letter_of, [*cells, *args[:1] * (len(args) == 2)])
                    ):
                        self.likely.setdefault(letter, "column")

    def _by_type(self, name: str) -> Kind | None:
        if name in self.unknown:
            return None
        if name.endswith("__") and not d.is_bold(name) and name not in self.turned:
            return "number"
        if not is_capital(name):
            return "column" if d.is_bold(name) or name in self.turned else None
        is_count = name.partition("_")[0] == "N" and name not in self.turned
        return "number" if is_count else "matrix"

    def others(self, name: str) -> list[tuple[Kind, int]]:
        """The other kinds that the letter may have, with how unusual each would be."""
        costs: dict[Kind, int] = {"number": 1, "column": 1, "row": 3, "matrix": 3}
        if name.endswith("__") and self.likely.get(name) == "number":
            costs["column"] = 3
        elif name in self.unknown:
            costs["matrix"] = 1
        elif is_capital(name):
            is_number = parse(name).letter in _COUNTS or name in self.signed
            costs |= {"number": 1 if is_number else 2, "matrix": 1}
        elif parse(name).letter in _USUAL_NUMBERS:
            costs["column"] = 2
        if d.is_bold(name) or name in self.turned:
            del costs["number"]
        extra = 2 * (name in self.numbers)
        likely = self.likely.get(name, "number")
        return [(kind, cost + extra) for kind, cost in costs.items() if kind != likely]

    def _spread(self, part: Term) -> None:
        """Carry what is known of one operand over to the others."""
        match part:
            case t.Add() | t.Relation():
                kinds = [self._kind(one) for one in part.children()]
                if "column" in kinds or "matrix" in kinds:
                    for one in part.children():
                        self._expect(one, "column" if "column" in kinds else "matrix")
            case m.Transpose(arg) | m.Norm(arg) | m.Diag(arg) | d.Slope(_, arg, True):
                if self._kind(arg) is None:
                    self._expect(arg, "column")
            case t.Mul((*before, last)):
                is_usual = parse(letter_of(last) or "x").letter in _USUAL_NUMBERS
                kind = self._of_product(before)
                if kind == "row" or (kind == "matrix" and not is_usual):
                    self._expect(last, "column")

    def _expect(self, term: Term, kind: Kind) -> None:
        if name := letter_of(term):
            if kind == "column" or name in self.unknown:
                self.likely.setdefault(name, kind)
        elif isinstance(term, t.Add):
            for part in term.terms:
                self._expect(part, kind)
        elif isinstance(term, t.Neg | t.Div | t.Sum) or (
            isinstance(term, d.Listed) and len(term.items) == 1
        ):
            self._expect(term.children()[0], kind)
        elif isinstance(term, t.Mul | d.Dotted):
            factors = term.children()
            if kind not in map(self._kind, factors):
                open_ones = [factor for factor in factors if self._kind(factor) is None]
                unusual = [
                    f for f in open_ones if parse(letter_of(f) or "x").letter not in _USUAL_NUMBERS
                ]
                for factor in (unusual or open_ones)[-1:]:
                    self._expect(factor, kind)

    def _kind(self, term: Term) -> Kind | None:
        """The kind of a term, or None if that depends on a letter of which nothing is known."""
        match term:
            case Sym() | t.Idx():
                return self.likely.get(letter_of(term))
            case t.Add(parts):
                return next(filter(None, map(self._kind, parts)), None)
            case (
                t.Neg(arg)
                | t.Div(arg)
                | t.Sum(arg)
                | d.Slope(_, arg)
                | ArgMin(_, arg)
                | d.Listed((arg,))
            ):
                return self._kind(arg)
            case Stat("mean" | "mode", (arg,)) | Law(arg):
                return self._kind(arg)
            case Stat("var" | "cov", args):
                return "matrix" if self._kind(args[0]) == "column" else None
            case t.Pow(base):
                return "matrix" if self._kind(base) == "matrix" else "number"
            case m.Transpose(arg):
                return _TURNED.get(self._kind(arg))
            case t.Mul() | d.Dotted():
                kind, last = self._of_product(term.children()), self._kind(term.children()[-1])
                is_open = kind == "number" and None in map(self._kind, term.children())
                return None if last is None or is_open else kind
            case m.Table(cells):
                return "column" if len(cells[0]) == 1 else "row" if len(cells) == 1 else "matrix"
            case m.Filled(1):
                return "column"
        return _PLAIN_KINDS.get(type(term), "number")

    def _of_product(self, factors: list[Term]) -> Kind:
        found: Kind = "number"
        for kind in map(self._kind, factors):
            if kind and kind != "number":
                pairs: dict[tuple[Kind, Kind], Kind] = {
                    ("row", "column"): "number", ("row", "matrix"): "row",
                    ("column", "row"): "matrix",
                }  # fmt: skip
                found = pairs.get((found, kind), kind)
        return found
