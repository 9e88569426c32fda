"""Points of small exact matrices that meet the conditions, with sizes that differ where they can.

A symbol gets its value when it is first looked up, so a family xᵢ has just the members in use.
"""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from itertools import product

from flint import fmpq

from symbayes.errors import TooLarge
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.parts import free_in, root_of
from symbayes.model.shapes import sizes_in
from symbayes.model.terms import Term
from symbayes.numeric.matrices import arithmetic as a
from symbayes.numeric.matrices.arithmetic import Value
from symbayes.numeric.matrices.evaluator import Evaluator, Indices, MatrixPoint

SQUARE_FROM = 24
"""The attempt from which sizes may be equal. A claim may be defined only for square matrices."""
_LONG_FROM, _LONG = 12, 11
"""From this attempt on, one size is long enough for the others to fit in it side by side."""
_MAX_SIZE = 60


class Sampler:
    """Seeded points for `terms`. The caller checks the conditions, which a draw only aims at.

    With `all_one`, every size is 1. With `compact`, sizes are 2 and 3, as integrals need.
    """

    def __init__(
        self,
        terms: Iterable[Term],
        conditions: Iterable[Term],
        all_one: bool = False,
        compact: bool = False,
    ) -> None:
        self.all_one, self.compact = all_one, compact
        self.conditions = tuple(conditions)
        everything = (*terms, *self.conditions)
        self.sizes = sizes_in(everything)
        self.indices = _indices_in(everything).difference(self.sizes)
        self.whole = {fact.arg for fact in self.conditions if isinstance(fact, t.Whole)}
        self.qualities: dict[Term, set[str]] = {}
        self.aims: dict[Term, str] = {}
        """What helps a sum or a product to be definite, for each letter in it."""
        self.has_blocks = False
        for fact in self.conditions:
            if isinstance(fact, m.Is):
                self.qualities.setdefault(fact.matrix, set()).add(fact.quality)
                if "definite" in fact.quality and isinstance(fact.matrix, t.Add | m.MatMul):
                    turned = free_in(fact.matrix.find(m.Transpose))
                    self.aims |= {x: "dominant" if x in turned else fact.quality for x in fact.free}
                self.has_blocks |= not isinstance(fact.matrix, m.Mat | t.Idx)
        bounds = [f for f in self.conditions if isinstance(f, t.Relation | t.Each)]
        self.ties = [tie for fact in bounds if (tie := _tie(fact, self.sizes))]
        self.sizes += [x for tie in self.ties for x in tie if x not in self.sizes]
        self.bounded = free_in(
            [*bounds, *[x for x in self.qualities if x.has(m.Block) and x.has(m.Identity)]]
        )
        self.bases = {*filter(None, map(_orthonormal, bounds))}

    def draw(self, attempt: int, *, small: bool) -> Draw:
        """The point of this number. A `small` one is easy to read, and any other is generic."""
        return Draw(self, attempt, small)


class Draw:
    def __init__(self, sampler: Sampler, attempt: int, small: bool) -> None:
        self.sampler, self.attempt, self.small = sampler, attempt, small
        self.random = random.Random(2 * attempt + small)
        self.point: MatrixPoint = dict(zip(sampler.sizes, self._sizes(), strict=True))
        for size, value in sampler.ties:
            self.point[size] = self.point[value]
        self._sizer = Evaluator(self.lookup)
        self._bases: dict[Term, list[list[Value]]] = {}

    def _sizes(self) -> list[Value]:
        count = len(self.sampler.sizes)
        if self.sampler.all_one:
            return [fmpq(1)] * count
        if self.attempt >= SQUARE_FROM:
            most = 2 if self.attempt % 2 else 3 + (self.attempt - SQUARE_FROM) ** 2 // 60
            return [fmpq(self.random.randint(2, most)) for _ in range(count)]
        least = 2 if self.small or self.attempt % 2 else 3
        sizes = [fmpq(least + place % 4) for place in range(count)]
        if self.sampler.compact:
            return [fmpq(2 + ((self.attempt + 1) >> place) % 2) for place in range(count)]
        self.random.shuffle(sizes)
        if self.attempt >= _LONG_FROM and count > 2:
            sizes[self.attempt % count] = fmpq(_LONG)
        return sizes

    def lookup(self, key: Term) -> Value:
        if key not in self.point:
            self.point[key] = self.fresh(key)
        return self.point[key]

    def places(self, fact: Term) -> Sequence[tuple[Term, Indices]]:
        """The instances of a condition: one for each member in use, if it is about a family."""
        if isinstance(fact, m.Is) and isinstance(fact.matrix, m.Mat):
            members: list[Term] = [
                key for key in self.point if isinstance(key, t.Idx) and key.root == fact.matrix
            ]
            return [(m.Is(one, fact.quality), {}) for one in members or [fact.matrix]]
        indices = sorted(
            _indices_in([fact]).intersection(fact.free).difference(self.sampler.sizes), key=str
        )
        keys = [key for key in self.point if isinstance(key, t.Idx) and key.root in fact.free]
        used = {tuple([self._sizer(x) for x in key.indices]) for key in keys}
        values = {one for one in used if len(one) == len(indices)}
        singles = [one[0] for one in used if len(one) == 1]
        values = values or {*product(singles, repeat=len(indices))}
        places = [(fact, dict(zip(indices, one, strict=True))) for one in sorted(values)]
        return places or [(fact, {})]

    def fresh(self, key: Term) -> Value:
        """A new value for a symbol, or for a member of an indexed one."""
        root = root_of(key)
        if not isinstance(root, m.Mat):
            return self._number(root)
        rows, columns = (self._sizer.size(size) for size in root.shape)
        if max(rows, columns) > _MAX_SIZE:
            raise TooLarge(f"a claim is tested only with up to {_MAX_SIZE} rows and columns")
        if isinstance(key, t.Idx) and root in self.sampler.bases and columns == 1:
            if root not in self._bases:
                self._bases[root] = a.rows_of(self._orthogonal(rows, rows))
            return a.from_rows(
                [[x] for x in self._bases[root][(self._sizer.whole(key.index) - 1) % rows]]
            )
        stated = self.sampler.qualities
        qualities = stated.get(root, set()) | stated.get(key, set())
        if not qualities and root in self.sampler.aims:
            qualities = {self.sampler.aims[root]}
        return self._matrix(rows, columns, qualities)

    def _number(self, symbol: Term) -> Value:
        """It is positive, unless a condition on it has refused several points."""
        pick, sampler = self.random.randint, self.sampler
        if symbol in sampler.indices:
            return fmpq(1 if sampler.all_one else pick(1, 2))
        reach = (3 if self.small else 6) + self.attempt * (symbol in sampler.bounded)
        if symbol in sampler.whole:
            return fmpq(pick(2, reach))
        if symbol in sampler.bounded and self.attempt % 3 == 2:
            return fmpq(pick(1, 4), 5) * (-1 if self.attempt % 12 == 11 else 1)
        return fmpq(pick(2, reach)) if self.small else fmpq(pick(8, 7 * reach), 7) - fmpq(1, 3)

    def _plain(self, rows: int, columns: int) -> Value:
        choices = (-1, 0, 1, 1, 2, 2, 3) if self.small else (-7, -5, -4, -3, -2, -1, *range(1, 10))
        return a.built(rows, columns, lambda i, j: self.random.choice(choices))

    def _matrix(self, rows: int, columns: int, qualities: set[str]) -> Value:
        if "orthogonal" in qualities and rows >= columns:
            return self._orthogonal(rows, columns)
        if rows != columns:
            return self._plain(rows, columns)
        is_definite = not qualities.isdisjoint(("positive definite", "positive semidefinite"))
        if "idempotent" in qualities:
            basis = self._plain(rows, self.random.randint(1, max(1, rows - 1)))
            is_symmetric = is_definite or "symmetric" in qualities
            dual = a.transpose(basis if is_symmetric else self._plain(*a.size(basis)))
            return a.times(a.times(basis, a.inverse(a.times(dual, basis))), dual)
        cells = a.rows_of(self._plain(rows, rows))
        for i, j in product(range(rows), repeat=2):
            is_cut = ("upper triangular" if j < i else "lower triangular") in qualities
            if i != j and (is_cut or "diagonal" in qualities):
                cells[i][j] = 0
            elif j < i and (is_definite or "symmetric" in qualities):
                cells[i][j] = cells[j][i]
        is_heavy = "diagonal" in qualities or "dominant" in qualities
        if is_definite or is_heavy or any("triangular" in q for q in qualities):
            self._make_dominant(cells)
        return a.from_rows(cells)

    def _make_dominant(self, cells: list[list[Value]]) -> None:
        """A large diagonal makes a symmetric matrix definite, and a whole with it as a block."""
        extra = self.sampler.has_blocks * (self.attempt + 1) * (2 if self.small else 8)
        for i, row in enumerate(cells):
            row[i] = sum(abs(entry) for entry in row) + 1 + extra

    def _orthogonal(self, rows: int, columns: int) -> Value:
        """Columns of (I − S)(I + S)⁻¹ for a skew S, which is Cayley's rotation, or of a mirror."""
        plain, one = self._plain(rows, rows), a.identity(rows)
        skew = a.minus(plain, a.transpose(plain))
        cells = a.rows_of(a.times(a.minus(one, skew), a.inverse(a.plus(one, skew))))
        sign = -1 if self.attempt % 2 else 1
        return a.built(rows, columns, lambda i, j: cells[i][j] * (1 if j else sign))


def _indices_in(terms: Iterable[Term]) -> set[t.Sym]:
    found: set[t.Sym] = set()
    for part in (part for whole in terms for part in whole.walk()):
        if isinstance(part, t.Idx | m.Unit):
            found |= part.index.free
        elif isinstance(part, m.Entry):
            found |= part.row.free | part.column.free
    return found


def _orthonormal(fact: Term) -> Term | None:
    """The u of uᵢᵀuⱼ = δᵢⱼ."""
    match fact:
        case t.Relation("=", m.MatMul((m.Transpose(t.Idx(u)), t.Idx(same))), t.Call("delta")):
            return u if u == same else None
    return None


def _tie(fact: Term, sizes: list[t.Sym]) -> tuple[t.Sym, t.Sym] | None:
    """The two symbols, if the fact says that a size equals another symbol."""
    match fact:
        case t.Relation("=", t.Sym() as one, t.Sym() as other) if one in sizes or other in sizes:
            return one, other
    return None
