"""From drafts to terms: give each letter a shape, and find the sizes at which all the parts fit.

Sizes that are not stated stay as general as the formulas allow.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from typing import TypeAlias

from symbayes.budget import tick
from symbayes.errors import ModelError
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Dist
from symbayes.model.matrices import SCALAR, Shape, same_size
from symbayes.model.quantities import ArgMin, Law
from symbayes.model.shapes import ShapeError, size_product, size_sum
from symbayes.model.substitution import substitute
from symbayes.model.terms import ONE, Sym, Term
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.kinds import Kind, letter_of

Fitted: TypeAlias = tuple[Term, Shape]
_OF_COUNTS = {Sym, t.Num, t.Add, t.Neg, t.Mul}


class Misfit(ModelError):
    """The parts of the draft `where` do not fit. It is `firm` if no notation makes sense of it."""

    def __init__(self, error: ShapeError, where: Term, firm: bool) -> None:
        self.error, self.where, self.firm = error, where, firm


class Fitting:
    """One choice of `kinds` for the letters that have no `stated` shape.

    `sizes` holds what has been found of the unknown sizes. The terms of a first pass mention them,
    so drafts are fitted again once all are known. `counts` are the letters that name sizes.
    """

    def __init__(
        self, stated: Mapping[str, Shape], kinds: Mapping[str, Kind], counts: Collection[Sym] = ()
    ) -> None:
        self.stated, self.kinds, self.counts = stated, kinds, counts
        self.sizes: dict[Sym, Term] = {}
        self.doubts: dict[str, None] = {}
        self.place = 0
        self._fitted: dict[Term, Fitted] = {}
        self.drawn: set[str] = set()
        self.whole: set[Term] = set()
        self.related: set[str] = set()
        """The letters of the givens that say how a matrix is made of its rows or columns."""
        self.is_given = False
        self.laws: dict[str, Dist] = {}
        """The distribution of each letter that has one."""
        self._at: Term = ONE
        self._entered: dict[Term, Shape] = {}
        self._ends: dict[str, Term] = {}
        self._members: dict[tuple[str, Term], Term] = {}

    def all(self, drafts: Sequence[Term]) -> list[Term]:
        """The givens, and last the claim. Only a given can fix a named size, as n = 3 does."""
        found, self._fitted = [], {}
        plates = [draft.body for draft in drafts if isinstance(draft, t.Each)]
        self.drawn = {letter_of(x.of) for one in plates for x in one.find(Law)}
        self.whole = {draft.arg for draft in drafts if isinstance(draft, t.Whole)}
        members = [x for draft in drafts for x in draft.find(t.Idx) if isinstance(x.base, Sym)]
        self._members = {(d.plain(letter_of(x)), x.index): x for x in members}
        for place, draft in enumerate(drafts):
            self.place, self.is_given = place, place < len(drafts) - 1
            if self.is_given and draft.has(d.Run, m.Unit):
                self.related |= {symbol.name for symbol in draft.free}
                for unit in draft.find(m.Unit) if isinstance(draft, t.Relation) else ():
                    self._ends[letter_of(draft.children()[0])] = unit.size
            match draft:
                case t.Relation("=", Sym() as size, value) if self.is_given:
                    if (
                        size in self.counts
                        and size not in self.sizes
                        and size not in self.size(value).free
                        and not (number := self.number(value)).has(m.Mat)
                    ):
                        self.sizes[size] = number
            found.append(self.fit(draft)[0])
        return found

    def size(self, size: Term) -> Term:
        if not self.sizes or size is ONE:
            return size
        while found := {x: self.sizes[x] for x in size.free if x in self.sizes}:
            size = substitute(size, found)
        if isinstance(size, t.Add):
            return size_sum(size.terms)
        return size

    def known(self, shape: Shape) -> Shape:
        if shape is SCALAR:
            return shape
        return Shape(self.size(shape.rows), self.size(shape.columns))

    def join(self, one: Term, other: Term) -> bool:
        """Make two sizes the same, if they can be."""
        one, other = self.size(one), self.size(other)
        if same_size(one, other):
            return True
        for prefix in (d.LOOSE, d.PROPER):
            for size, value in ((other, one), (one, other)):
                if isinstance(size, Sym) and size.name[0] == prefix and size not in value.free:
                    if prefix == d.PROPER and value == ONE:
                        return False
                    self.sizes[size] = value
                    return True
        for size, value in ((one, other), (other, one)) if self.is_given else ():
            if (
                isinstance(size, Sym)
                and isinstance(value, t.Num | t.Add)
                and size not in value.free
                and value != ONE
            ):
                self.sizes[size] = value
                return True
        if type(one) is not type(other) or not isinstance(one, t.Add | t.Mul):
            return False
        parts, others = one.children(), other.children()
        return len(parts) == len(others) and all(map(self.join, parts, others))

    def misfit(self, rule: str, *parts: Fitted, firm: bool = True) -> Misfit:
        shapes = [self.known(shape) for _, shape in parts]
        return Misfit(ShapeError(rule, [term for term, _ in parts], shapes), self._at, firm)

    def alike(self, rule: str, first: Fitted, *others: Fitted) -> Shape:
        for other in others:
            if not all(map(self.join, first[1], other[1])):
                raise self.misfit(rule, first, other)
        return self.known(first[1])

    def square(self, rule: str, part: Fitted) -> Fitted:
        if not self.join(*part[1]):
            raise self.misfit(rule, part)
        return part[0], self.known(part[1])

    def number(self, draft: Term) -> Term:
        part = self.fit(draft)
        if not all(map(self.join, part[1], SCALAR)):
            raise self.misfit("a number is needed here", part, firm=False)
        return part[0]

    def shape_of(self, name: str) -> Shape:
        if name in self.stated:
            return self.known(self.stated[name])
        kind = self.kinds.get(name, "number")
        rows, columns = Sym(f"{d.PROPER}{name}.rows"), Sym(f"{d.PROPER}{name}.columns")
        shape = Shape(
            rows if kind in ("column", "matrix") else ONE,
            columns if kind in ("row", "matrix") else ONE,
        )
        return self.known(shape)

    def fit(self, draft: Term) -> Fitted:
        if draft not in self._fitted:
            tick()
            outer, self._at = self._at, draft
            self._fitted[draft] = self._fit(draft)
            self._at = outer
        term, shape = self._fitted[draft]
        return term, self.known(shape)

    def _fit(self, draft: Term) -> Fitted:
        match draft:
            case Sym(name):
                if d.is_unknown_size(draft):
                    return self.size(draft), SCALAR
                shape = self.shape_of(name)
                return (draft if shape == SCALAR else m.Mat(name, None, shape)), shape
            case t.Idx():
                return self._indexed(draft)
            case t.Add(terms):
                parts = [self.fit(part) for part in terms]
                shape = self.alike("these cannot be added", *parts)
                return t.Add(tuple([term for term, _ in parts])), shape
            case t.Relation(_, left, right):
                one, other = self.fit(left), self.fit(right)
                self.alike("the two sides differ in shape", one, other)
                return replace(draft, left=one[0], right=other[0]), SCALAR
            case t.Neg(arg):
                term, shape = self.fit(arg)
                return t.Neg(term), shape
            case t.Mul(factors):
                return self._product([self.fit(factor) for factor in factors])
            case d.Dotted(groups, crossed):
                return self._dotted(groups, crossed)
            case t.Div(top, bottom):
                term, shape = self.fit(top)
                return t.Div(term, self.number(bottom)), shape
            case t.Pow(base, exponent):
                return self._power(base, self.number(exponent))
            case t.Call("sqrt", (arg,)) if self.fit(arg)[1] != SCALAR:
                return self._power(arg, ONE / 2)
            case t.Sum(body, var, low, high):
                term, shape = self.fit(body)
                self._run_over(term, var, high)
                return t.Sum(term, var, self.number(low), self.number(high)), shape
            case t.Prod(body, var, _, high):
                self._run_over(self.number(body), var, high)
        return self._operation(draft)

    def _operation(self, draft: Term) -> Fitted:
        match draft:
            case m.Transpose(d.Listed(items)) if len(items) > 1:
                term, shape = self._block(items, len(items))
                return m.Transpose(term), shape.transposed
            case m.Transpose(d.Run(sign=",") as run):
                is_column = self.fit(run.body)[1] == SCALAR
                return self.fit(run if is_column else m.Transpose(replace(run, sign=":")))
            case m.Transpose(arg):
                term, shape = self.fit(arg)
                if shape == SCALAR and not m.has_matrices(term):
                    self.doubts[f"{m.Transpose(term)} may be a power or a derivative"] = None
                    return term, shape
                return m.Transpose(term), shape.transposed
            case m.Trace(arg) | m.Det(arg):
                rule = "only a square matrix has a trace or a determinant"
                return type(draft)(self.square(rule, self.fit(arg))[0]), SCALAR
            case d.Bars(arg):
                return self._bars(self.fit(arg)), SCALAR
            case m.Norm(arg):
                term, shape = self.fit(arg)
                if isinstance(arg, d.Listed) and ONE not in shape:
                    doubt = f"the norm of {term} may be the spectral norm"
                    self.doubts[
                        d.Refusal(doubt) if isinstance(arg.items[0], d.Listed) else doubt
                    ] = None
                return m.Norm(term), SCALAR
            case m.Entry(matrix, row, column):
                return self._entry(self.fit(matrix), self.number(row), self.number(column)), SCALAR
            case m.Is(matrix, quality):
                part = self.fit(matrix)
                if "rank" not in quality and quality != "orthogonal":
                    self.square(f"only a square matrix can be {quality}", part)
                return m.Is(part[0], quality), SCALAR
            case d.Rank(arg, value):
                return self._full_rank(self.fit(arg), self.number(value)), SCALAR
            case ArgMin(body, var):
                letter, own = self.fit(var)
                return replace(draft, body=self.number(body), var=letter), own  # type: ignore[arg-type]
            case d.Slope():
                return self._slope(draft)
        return self._laid_out(draft)

    def _laid_out(self, draft: Term) -> Fitted:
        match draft:
            case m.Identity(size):
                size = self.size(size)
                return (ONE if size == ONE else m.Identity(size)), Shape(size, size)
            case m.Filled(value, rows, columns):
                shape = self.known(Shape(rows, columns))
                return (t.term(value) if shape == SCALAR else m.Filled(value, *shape)), shape
            case m.Unit(index, size):
                return m.Unit(index, self.size(size)), Shape(self.size(size), ONE)
            case d.Run():
                return self._run(draft)
            case m.Table():
                return draft, Shape(t.term(len(draft.cells)), t.term(len(draft.cells[0])))
            case m.Block(cells, width):
                return self._block(cells, width)
            case d.Listed((only,)):
                return self.fit(only)
            case d.Listed(items):
                is_vector = all(d.may_be_number(self.fit(item)[1]) for item in items)
                return self._block(items, 1 if is_vector else len(items))
            case d.Rows(arg):
                return self.size(self.fit(arg)[1].rows), SCALAR
            case m.Diag(t.Pow(arg, t.Num(2))) if (
                self.fit(arg)[1].rows != ONE == self.fit(arg)[1].columns
            ):
                return self.fit(t.Pow(m.Diag(arg), t.TWO))
            case m.Diag(arg):
                return self._diag(self.fit(arg))
            case m.Stacked(arg):
                term, shape = self.fit(arg)
                return m.Stacked(term), Shape(size_product(*shape), ONE)
            case m.Kronecker(left, right):
                (one, first), (other, second) = self.fit(left), self.fit(right)
                return m.Kronecker(one, other), Shape(*map(size_product, first, second))
            case m.Hadamard(left, right):
                parts = [self.fit(left), self.fit(right)]
                shape = self.alike("these cannot be multiplied entry by entry", *parts)
                return m.Hadamard(parts[0][0], parts[1][0]), shape
        return self.other(draft)

    def other(self, draft: Term) -> Fitted:
        """Any other node is a number, and so are its operands."""
        return draft.map(self.number), SCALAR

    def _indexed(self, draft: t.Idx) -> Fitted:
        """xᵢ is one of many vectors, or else an entry of the vector x if there is one.

        Beside vectors xᵢ, the number xᵢⱼ is an entry of one.
        """
        name, indices = letter_of(draft), [self.number(index) for index in draft.indices]
        root, shape = self.fit(draft.root)
        stem = d.plain(name.rstrip("_"))
        for own, other in permutations(indices) if len(indices) == 2 and shape == SCALAR else ():
            member = self._members.get((f"{stem}_", own))
            is_one = member and (f"{stem}_", other) not in self._members
            if member and is_one and (part := self.fit(member))[1].columns == ONE != part[1].rows:
                return self._entry(part, other), SCALAR
        wholes = [one for one in self.kinds if d.plain(one) in (stem, stem[0].upper() + stem[1:])]
        for whole in sorted(
            () if name in self.drawn else wholes, key=lambda one: d.plain(one) != stem
        ):
            part = self.fit(Sym(whole))
            if shape == SCALAR and len(indices) == sum(size != ONE for size in part[1]):
                if d.plain(whole) != stem:
                    self.doubts[f"{root[(*indices,)]} may be no entry of {part[0]}"] = None
                return self._entry(part, *indices), SCALAR
            if part[1] != SCALAR and shape != SCALAR and whole not in self.related:
                self.doubts[f"{root[(*indices,)]} may be a part of {part[0]}"] = None
        return root[tuple(indices)], shape

    def _entry(self, part: Fitted, row: Term, column: Term = ONE) -> Term:
        term, shape = part
        self._entered[term] = shape
        if shape.rows == ONE != shape.columns and column == ONE:
            return m.Entry(term, ONE, row)
        if shape == SCALAR or (shape.columns == ONE and column != ONE):
            raise self.misfit("this has no such entry", part, firm=False)
        if shape.columns != ONE and column is ONE and not isinstance(row, t.Num):
            raise self.misfit("an entry of a matrix has two indices", part, firm=False)
        return m.Entry(term, row, column)

    def _run_over(self, body: Term, index: Sym, last: Term) -> None:
        """A sum with no stated end runs over all the entries of a vector, or members of a list."""
        for member in body.find(t.Idx):
            if member.indices == (index,):
                end = self._ends.setdefault(letter_of(member), last)
                if d.is_unknown_size(end) or d.is_unknown_size(last):
                    is_shifted = isinstance(last, t.Add) and len(last.free) == 1
                    self.join(end, min(last.free, key=str) if is_shifted else last)
        for part in body.walk() if body.has(m.Entry) else ():
            if isinstance(part, m.Entry) and index in (part.row, part.column):
                shape = self._entered[part.matrix]
                self.join(shape.rows if index == part.row else shape.columns, last)

    def _product(self, factors: Sequence[Fitted]) -> Fitted:
        """In A xᵀy, where A and xᵀ do not fit, xᵀy is one number."""
        groups: list[list[Term]] = [[]]
        shapes = [SCALAR]
        opened: list[Misfit] = []
        for term, own in factors:
            own, shape = self.known(own), self.known(shapes[-1])
            if SCALAR not in (own, shape) and not self.join(shape.columns, own.rows):
                error = self.misfit(
                    "these cannot be multiplied", (_joined(groups[-1]), shape), (term, own)
                )
                if own.rows != ONE:
                    raise error
                groups, shapes, shape = [*groups, []], [*shapes, SCALAR], SCALAR
                opened.append(error)
            groups[-1].append(term)
            if own != SCALAR:
                shapes[-1] = own if shape == SCALAR else Shape(shape.rows, own.columns)
            if opened and shapes[-1] == SCALAR:
                del shapes[-1], opened[-1]
                inner = m.MatMul(tuple(groups.pop()))
                groups[-1].append(inner)
        if opened:
            raise opened[0]
        is_plain = all(self.known(shape) == SCALAR for _, shape in factors)
        return (t.Mul(tuple(groups[0])) if is_plain else _joined(groups[0])), self.known(shapes[0])

    def _dotted(self, groups: Sequence[Term], crossed: bool) -> Fitted:
        parts = [self.fit(group) for group in groups]
        for place, (term, shape) in enumerate(parts[:-1]):
            following = parts[place + 1][1]
            if shape.columns == following.columns == ONE and ONE not in (
                shape.rows,
                following.rows,
            ):
                parts[place] = m.Transpose(term), shape.transposed
                if crossed:
                    self.doubts[d.Refusal("a cross product is not read")] = None
        return self._product(parts)

    def _power(self, draft: Term, exponent: Term) -> Fitted:
        part = self.fit(draft)
        if part[1] == SCALAR:
            return t.Pow(part[0], exponent), SCALAR
        power = _rational(exponent)
        if exponent.free and exponent.kinds <= _OF_COUNTS and ONE not in part[1]:
            if not self.join(*part[1]):
                raise self.misfit("only a square matrix has a power", part, firm=False)
            term, shape = part[0], self.known(part[1])
            if not exponent.free <= self.whole:
                self.doubts[f"{m.Repeated(term, exponent)} may be no power"] = None
            return m.Repeated(term, exponent), shape
        if power is None or power.denominator > 2 or (power != -1 and ONE in part[1]):
            raise self.misfit("this power cannot be taken", part, firm=False)
        term, shape = self.square("only a square matrix has an inverse or a power", part)
        return (m.Inverse(term) if power == -1 else m.MatPow(term, power)), shape

    def _full_rank(self, part: Fitted, rank: Term) -> Term:
        if same_size(part[1].columns, rank):
            return m.Is(part[0], "of full column rank")
        if same_size(part[1].rows, rank):
            return m.Is(part[0], "of full row rank")
        if self.join(part[1].columns, rank):
            return m.Is(part[0], "of full column rank")
        raise self.misfit("only a full rank can be stated", part, firm=False)

    def _bars(self, part: Fitted) -> Term:
        term, shape = part
        if ONE in shape:
            return f.absolute(term) if shape == SCALAR else m.Norm(term)
        return m.Det(self.square("only a square matrix has a determinant", part)[0])

    def _diag(self, part: Fitted) -> Fitted:
        term, shape = part
        if ONE in shape:
            size = shape.rows if shape.columns == ONE else shape.columns
            return m.Diag(term if shape.columns == ONE else m.Transpose(term)), Shape(size, size)
        size = self.square("only a square matrix has a diagonal", part)[1].rows
        self.doubts[f"diag({term}) may be a vector"] = None
        return m.Diag(m.Diagonal(term)), Shape(size, size)

    def _block(self, cells: Sequence[Term], width: int) -> Fitted:
        parts = [self.fit(cell) for cell in cells]
        for place, part in enumerate(parts):
            beside, above = parts[place - place % width], parts[place % width]
            for other, side in ((beside, 0), (above, 1)):
                if part[1][side] is not other[1][side] and not self.join(
                    part[1][side], other[1][side]
                ):
                    raise self.misfit("these blocks do not line up", other, part)
        rows = size_sum([self.size(shape.rows) for _, shape in parts[::width]])
        columns = size_sum([self.size(shape.columns) for _, shape in parts[:width]])
        return m.Block(tuple([term for term, _ in parts]), width), Shape(rows, columns)

    def _run(self, run: d.Run) -> Fitted:
        """A sum over the members, each put in its place by a column of the identity."""
        member, shape = part = self.fit(run.body)
        size = self.size(run.size)
        self._run_over(member, run.var, size)
        unit = m.Unit(run.var, size)
        is_stacked = run.sign == ";" or (run.sign == "," and shape.rows == ONE)
        if (shape.rows if is_stacked else shape.columns) != ONE:
            raise self.misfit("only numbers and vectors can be listed with dots", part, firm=False)
        body = m.MatMul((unit, member) if is_stacked else (member, unit.T))
        whole = Shape(size, shape.columns) if is_stacked else Shape(shape.rows, size)
        return t.Sum(body, run.var, ONE, size), whole

    def _slope(self, draft: d.Slope) -> Fitted:
        (body, of), (var, by) = parts = self.fit(draft.body), self.fit(draft.var)
        if isinstance(var, m.Entry) and isinstance(var.matrix, Sym) and of == SCALAR:
            return replace(var, matrix=m.Gradient(body, var.matrix)), SCALAR
        if not isinstance(var, Sym | t.Idx):
            raise self.misfit("a derivative in an entry is not read", parts[1], firm=False)
        if SCALAR in (of, by):
            shape = by if of == SCALAR else of
        elif ONE in of and by.columns == ONE:
            if of.columns != ONE:
                body, of = m.Transpose(body), of.transposed
            shape = Shape(by.rows, of.rows)
        else:
            raise self.misfit("this derivative is not a matrix", *parts, firm=False)
        has_layout = by != SCALAR and not (draft.nabla and of == SCALAR)
        if has_layout and self.kinds.get(LAYOUT) == "row":
            return m.Transpose(m.Gradient(body, var)), shape.transposed
        return m.Gradient(body, var), shape


LAYOUT = "∂"
"""With the kind "row" under this name, derivatives are laid out as a Jacobian is."""


def _joined(factors: list[Term]) -> Term:
    return m.MatMul(tuple(factors)) if len(factors) > 1 else factors[0]


def _rational(exponent: Term) -> Fraction | None:
    match exponent:
        case t.Num(value):
            return value
        case t.Neg(arg) if (inner := _rational(arg)) is not None:
            return -inner
        case t.Div(top, t.Num(bottom)) if bottom and (inner := _rational(top)) is not None:
            return inner / bottom
    return None
