"""From the fitted givens to a model: each equation that can be is solved for one letter."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import permutations, product

from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Dist
from symbayes.model.model import Definition, Model
from symbayes.model.parts import free_in, reachable, root_of, summands, unique
from symbayes.model.quantities import ArgMin, Stat
from symbayes.model.shapes import is_scalar, partition, shape
from symbayes.model.substitution import write_out
from symbayes.model.terms import Sym, Term
from symbayes.printing.names import parse
from symbayes.reader.matrices.drafts import inverted
from symbayes.reader.matrices.kinds import letter_of
from symbayes.reader.matrices.moments import with_moments_known
from symbayes.reader.matrices.variables import (
    Groups,
    by_moments,
    parents_first,
    states_law,
    variables_of,
    with_data_named,
    with_noise_inside,
    with_whole_conditions,
)

_ROOTS = ("sigma", "tau", "s", "Delta", "D", "d", "r")
"""The letters of spreads and distances, which their squares define."""
_SYMMETRIC = ("symmetric", "positive definite", "positive semidefinite")
_REGULAR = (*m.OF_RANK, "positive definite", "orthogonal")
_NOISES = ("epsilon", "varepsilon", "e", "u", "v", "w", "n", "r", "E", "eta", "xi", "nu", "noise")


def model_of(facts: Sequence[Term], groups: Groups, claim: Term) -> Model:
    facts, conditions = with_moments_known([one for fact in facts for one in by_moments(fact)])
    facts = _with_data_fixed(with_noise_inside(facts), claim)
    variables = variables_of([fact for fact in facts if states_law(fact)])
    facts = [with_data_named(x, variables, groups) for x in facts if not states_law(x)]
    meanings: dict[Sym, Term] = {}
    random = {variable.symbol for variable in variables}
    shapes = [x.shape for x in free_in((claim, *facts)) if isinstance(x, m.Mat)]
    fixed = random | free_in(size for one in shapes for size in one)
    varied = random | {x.var for x in claim.find(ArgMin)}
    invertible = _invertible([*facts, *[v.dist for v in variables]], claim)
    observed: list[Definition] = []
    ordered = sorted(facts, key=lambda f: not (isinstance(f, t.Relation) and _is_letter(f.left)))
    for fact in map(_as_property, ordered):
        match fact:
            case t.Relation("=", Sym() as symbol, t.Sum(m.MatMul((m.Unit(), m.Entry(same))))) if (
                same == symbol
            ):
                pass  # x = (x₁, …, xₙ) only names its entries.
            case t.Relation("=", Sym() as symbol, value) if symbol in random and not inverted(
                value
            ):
                observed.append(Definition(symbol, value))
            case t.Relation("=", m.MatMul() | t.Add() | t.Sum() as left) if (
                left.free & varied and not left.has(Stat)
            ):
                conditions.append(fact)  # A x = b is a constraint, and no formula for b.
            case t.Relation("=", m.Entry(_, Sym(), Sym())):
                conditions += _at_all_entries(fact, fixed)
            case _ if not isinstance(fact, t.Add) and not _define(
                fact, meanings, fixed, invertible
            ):
                conditions += _at_all_entries(fact, fixed)
    dists = t.Vec((claim, *facts, *(v.dist for v in variables))).find(Dist)
    conditions = _with_blocks(conditions, dists, meanings, fixed)
    conditions += [fact for fact in _allowed(dists, {*meanings, *random}) if fact not in conditions]
    roots = [x.base for x in t.Vec((claim, *facts)).find(m.MatPow) if x.exponent.denominator == 2]
    needed = (m.Is(x, "positive definite") for x in roots if isinstance(x, Sym))
    conditions += [
        x for x in dict.fromkeys(needed) if x not in conditions and x.matrix not in meanings
    ]
    conditions += _spreads([claim, *facts, *dists], {*meanings, *random})
    definitions = tuple([Definition(symbol, value) for symbol, value in meanings.items()])
    model = Model((), definitions, tuple(observed), tuple(conditions))
    model = replace(model, variables=parents_first(variables, model))
    given = [Definition(symbol, with_whole_conditions(x, model)) for symbol, x in meanings.items()]
    return replace(model, definitions=tuple(given))


def _with_data_fixed(facts: list[Term], claim: Term) -> list[Term]:
    """y = Xβ + ε as ε = y − Xβ, if a function of y, X and β is differentiated in β: y is data."""
    equations = [x for x in facts if isinstance(x, t.Relation) and x.op == "="]
    formulas, whole = {root_of(x.left): x.right.free for x in equations}, t.Vec((claim, *facts))
    found: dict[Term, Term] = {}
    slopes = [x for x in whole.walk() if isinstance(x, m.Gradient | ArgMin)]
    for fact, slope in product(equations, slopes):
        y, parts = root_of(fact.left), summands(fact.right)
        others = {x: free for x, free in formulas.items() if x != y}
        seen = reachable(slope.body.free, lambda x: others.get(x, ()))  # noqa: B023
        for noise in filter(_is_letter, parts) if parts[1:] and _is_letter(fact.left) else ():
            rest = t.add(*[x for x in parts if x != noise])
            letters = {y, *rest.free} - free_in(x.index for x in rest.find(t.Idx))
            is_residual = any(
                letters <= x.free
                for x in whole.find(t.Add)
                if fact.left in x.terms or -fact.left in x.terms
            )
            is_noise = is_residual or parse(letter_of(noise)).letter in _NOISES
            if is_noise and root_of(slope.var) in rest.free and letters <= seen:
                found[fact] = t.equals(noise, fact.left - rest)
    return [found.get(fact, fact) for fact in facts]


def _at_all_entries(fact: Term, fixed: set[Sym]) -> list[Term]:
    """The fact, and that it holds for every index of an entry that is free in it."""
    every = fact
    for entry in fact.find(m.Entry):
        for index, size in zip((entry.row, entry.column), shape(entry.matrix), strict=True):
            if isinstance(index, Sym) and index in every.free - fixed:
                every = t.Each(every, index, size)
    return list(unique((fact, every)))


def _invertible(terms: Sequence[Term], claim: Term) -> list[Term]:
    """The matrices that the text inverts, calls invertible or takes for a spread.

    Beside an inverse or a distribution, so are XᵀX and XᵀX + λI in normal equations.
    """
    whole = t.Vec((claim, *terms))
    found = [x.matrix for x in whole.find(m.Is) if x.quality in _REGULAR]
    found += [x for dist in whole.find(Dist) for x in dist.args[1:]]
    is_solved = whole.has(m.Inverse, Dist, Stat, m.Table)
    for fact in terms:
        match fact:
            case t.Relation("=", m.MatMul((*first, _)), m.Identity()):
                found.append(m.matmul(*first))
            case t.Relation("=", m.MatMul((*first, _)), value) if is_solved and not isinstance(
                value, m.Filled
            ):
                is_built = first[1:] or isinstance(first[0], t.Add)
                found += [m.matmul(*first)] if is_built and not fact.left.has(t.Neg) else []
    return found + [x.arg for x in whole.find(m.Inverse)]


def _is_invertible(matrix: Term, known: Collection[Term]) -> bool:
    if matrix in known or is_scalar(matrix) or not matrix.free or isinstance(matrix, m.Inverse):
        return True
    is_product = isinstance(matrix, m.MatMul | m.Transpose | t.Div)
    return is_product and all(_is_invertible(x, known) for x in matrix.children())


def _with_blocks(
    facts: list[Term], dists: list[Dist], meanings: dict[Sym, Term], fixed: set[Sym]
) -> list[Term]:
    """The facts with what they imply of blocks, less those that become definitions of blocks."""
    spreads = [arg for dist in dists for arg in dist.args[1:] if shape(arg).is_square]
    found = list(facts)
    for fact in (*facts, *[m.Is(spread, "symmetric") for spread in spreads]):
        for implied in _of_blocks(_closed(fact, meanings)):
            if not _define(implied, meanings, fixed) and implied not in found:
                found.append(implied)
    return [fact for fact in found if not _define_blocks(fact, meanings, fixed)]


def _spreads(terms: Sequence[Term], determined: set[Sym]) -> list[Term]:
    """A number called σ is positive."""
    symbols = dict.fromkeys(x for term in terms for x in term.free_in_order())
    plain = [x for x in symbols if type(x) is Sym and not x.name.endswith("_")]
    squared = {p.base for term in terms for p in term.find(t.Pow)}
    return [x > 0 for x in plain if x.name.startswith("sigma") and x in squared - determined]


def _allowed(dists: Sequence[Dist], determined: set[Sym]) -> Iterator[Term]:
    """Whoever writes N(μ, Σ) with a plain letter for Σ means it to be positive definite."""
    for fact in dict.fromkeys(fact for dist in dists for fact in dist.domain):
        subject = fact.children()[0]
        if isinstance(subject, Sym) and fact.free.isdisjoint(determined):
            yield fact


def _closed(term: Term, meanings: dict[Sym, Term]) -> Term:
    while not term.free.isdisjoint(meanings):
        term = write_out(term, meanings)
    return term


def _is_letter(term: Term) -> bool:
    return isinstance(term, Sym) or (
        isinstance(term, t.Idx) and all(isinstance(index, Sym) for index in term.indices)
    )


def _define(
    fact: Term, meanings: dict[Sym, Term], fixed: set[Sym], invertible: Sequence[Term] = ()
) -> bool:
    """Take an equation as the definition of a letter that has none, if that makes no cycle.

    A x = b gives x only if A is among the `invertible` matrices, or made of them.
    """
    if not isinstance(fact, t.Relation) or fact.op != "=":
        return False
    sides = [(fact.left, fact.right), (fact.right, fact.left)]
    for side, value in sides[:]:
        if isinstance(side, t.Add) and not is_scalar(side):
            sides.append((side.terms[-1], value - t.add(*side.terms[:-1])))
    known = {_closed(x, meanings) for x in invertible}

    def may_invert(matrix: Term) -> bool:
        return _is_invertible(_closed(matrix, meanings), known)

    for letter, value in (found for pair in sides for found in _solved(*pair, may_invert)):
        root = root_of(letter)
        if (
            isinstance(root, Sym)
            and root not in {*meanings, *fixed}
            and not _reaches(value, root, meanings)
        ):
            for index in reversed(letter.indices) if isinstance(letter, t.Idx) else ():
                value = t.Seq(value, index, t.INF)  # type: ignore[arg-type]
            meanings[root] = value
            return True
    return False


def _define_blocks(fact: Term, meanings: dict[Sym, Term], fixed: set[Sym]) -> bool:
    """Take Σ⁻¹ = [A, B; C, D] as the definition of each letter on the right."""
    if not isinstance(fact, t.Relation) or fact.op != "=":
        return False
    for block, value in permutations([_closed(fact.left, meanings), _closed(fact.right, meanings)]):
        is_new = block.free.isdisjoint(value.free | fixed)
        if isinstance(block, m.Block) and is_new and all(map(_is_cell, block.cells)):
            heights, widths = partition(block)
            for (i, j), cell in zip(
                product(range(len(heights)), range(len(widths))), block.cells, strict=True
            ):
                if isinstance(cell, Sym):
                    meanings[cell] = m.matmul(
                        m.Transpose(_placer(heights, i)), value, _placer(widths, j)
                    )
            return True
    return False


def _is_cell(cell: Term) -> bool:
    return isinstance(cell.arg if isinstance(cell, m.Transpose) else cell, Sym)


def _placer(sizes: Sequence[Term], place: int) -> Term:
    """The columns of the identity that belong to one block."""
    own = sizes[place]
    cells = [m.Identity(own) if at == place else m.Filled(0, x, own) for at, x in enumerate(sizes)]
    return m.Block(tuple(cells), 1)


def _reaches(value: Term, symbol: Sym, meanings: dict[Sym, Term]) -> bool:
    return symbol in reachable(value.free, lambda one: meanings.get(one, t.ONE).free)


def _solved(
    side: Term, value: Term, may_invert: Callable[[Term], bool]
) -> Iterator[tuple[Term, Term]]:
    """The letter of A, A⁻¹, Aᵀ, σ² or c A, with its value."""
    match side:
        case _ if _is_letter(side):
            yield side, value
        case m.Inverse(arg) | m.Transpose(arg):
            yield from _solved(arg, type(side)(value), may_invert)
        case _ if base := inverted(side):
            yield from _solved(base, 1 / value, may_invert)
        case t.Pow(Sym() as base, t.Num(2)) if base.name.startswith(_ROOTS):
            yield base, t.Call("sqrt", (value,))
        case m.MatMul((factor, last)) if is_scalar(factor):
            yield from _solved(last, value / factor, may_invert)
        case m.MatMul((*first, last)) if shape(factor := m.matmul(*first)).is_square:
            if last not in value.free | factor.free and may_invert(factor):
                yield from _solved(last, m.matmul(m.Inverse(factor), value), may_invert)


def _as_property(fact: Term) -> Term:
    """Aᵀ = A, UᵀU = I, P P = P, A > 0, and a property of an inverse, as properties of a letter."""
    match fact:
        case t.Relation("=", one, other):
            return _by_equation(one, other) or _by_equation(other, one) or fact
        case t.Relation(">" | "≥" as op, left, m.Filled(0)) if shape(left).is_square:
            return m.Is(left, "positive definite" if op == ">" else "positive semidefinite")
        case m.Is(m.Inverse(arg), quality) if quality in _SYMMETRIC:
            return m.Is(arg, quality)
    return fact


def _by_equation(one: Term, other: Term) -> Term | None:
    match one, other:
        case m.Transpose(arg), _ if arg == other:
            return m.Is(arg, "symmetric")
        case m.Entry(arg, Sym() as i, Sym() as j), _ if i != j and other == m.Entry(arg, j, i):
            return m.Is(arg, "symmetric")
        case m.Transpose(arg), m.Inverse(same) if arg == same:
            return m.Is(arg, "orthogonal")
        case m.MatMul((m.Transpose(arg), same)), m.Identity() | t.Num(1) if arg == same:
            return m.Is(arg, "orthogonal")
        case m.MatMul((arg, m.Transpose(same))), m.Identity() if (
            arg == same and shape(arg).is_square
        ):
            return m.Is(arg, "orthogonal")
        case m.Norm(arg) | t.Pow(m.Norm(arg), _), t.Num(1) if shape(arg).columns == t.ONE:
            return m.Is(arg, "orthogonal")
        case _ if one in (m.MatMul((other, other)), m.MatPow(other, Fraction(2))):
            return m.Is(other, "idempotent")
    return None


def _of_blocks(fact: Term) -> Iterator[Term]:
    """The blocks on the diagonal of a symmetric or definite matrix are so too."""
    if isinstance(fact, m.Is) and isinstance(fact.matrix, m.Block) and fact.quality in _SYMMETRIC:
        rows = fact.matrix.rows
        for i, row in enumerate(rows if len(rows) == len(rows[0]) else ()):
            if row[i].free and not is_scalar(row[i]):
                yield m.Is(row[i], fact.quality)
            for j in range(i):
                for cell, other in permutations((row[j], rows[j][i])):
                    is_plain = isinstance(other, Sym) or other == t.ZERO or other.has(m.Filled)
                    if isinstance(cell, Sym) and is_plain and cell != other:
                        yield t.equals(cell, other if is_scalar(other) else m.Transpose(other))
                        break
