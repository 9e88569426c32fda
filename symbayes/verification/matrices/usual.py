"""What an author often leaves unsaid of a matrix, and a failure may therefore be due to."""

from collections.abc import Iterator
from itertools import islice, product
from typing import TypeAlias

from symbayes.model import matrices as m
from symbayes.model.parts import unique
from symbayes.model.shapes import sizes_in
from symbayes.model.terms import ONE, Relation, Sym, Term, equals
from symbayes.printing.names import parse
from symbayes.reader.matrices import MatrixReading
from symbayes.verification.matrices.trials import Trial, matrices_in

Facts: TypeAlias = tuple[Term, ...]

_COVARIANCES = ("Sigma", "Lambda", "Omega")
_SIZES = ("n", "N", "p", "d", "D", "k", "K", "m", "M", "q", "v")
_MOST_NAMINGS = 16
_BY_LETTER: dict[tuple[m.Property, ...], tuple[str, ...]] = {
    ("orthogonal",): ("U", "V", "Q", "O", "P", "R", "E", "u", "e", "q", "v"),
    ("diagonal",): ("D", "Lambda", "W", "S", "Sigma", "Psi"),
    ("idempotent", "symmetric"): ("P", "H", "M", "R", "C"),
}


def constrained(trial: Trial) -> set[Term]:
    """The matrices whose entries a stated property ties to each other."""
    stated = [fact for fact in trial.conditions if isinstance(fact, m.Is)]
    return {fact.matrix for fact in stated if fact.quality not in m.OF_RANK}


def _open(trial: Trial) -> list[m.Mat]:
    stated = constrained(trial)
    # What is said of a matrix in blocks is all that holds of its blocks.
    stated |= {x for whole in stated if isinstance(whole, m.Block) for x in whole.free}
    return [one for one in matrices_in([trial.relation]) if one not in stated]


def mild(trial: Trial, reading: MatrixReading, lenient: bool) -> Iterator[Facts]:
    """What goes without saying: that a covariance is symmetric, and that n is the size.

    On a page, any square matrix may be symmetric. Otherwise only Σ, Λ and Ω are taken to be.
    """
    square = [x for x in _open(trial) if x.shape.is_square]
    square = [x for x in square if lenient or parse(x.name).letter in _COVARIANCES]
    symmetric = tuple([m.Is(x, "symmetric") for x in square])
    yield from [symmetric] if symmetric else []
    for naming in islice(_namings(trial, reading), _MOST_NAMINGS):
        yield naming + symmetric


def other_than_sizes(letters: list[Sym]) -> list[Sym]:
    """Those that cannot be the name of a size."""
    return [x for x in letters if isinstance(x, m.Mat) or parse(x.name).letter not in _SIZES]


def _namings(trial: Trial, reading: MatrixReading) -> Iterator[Facts]:
    """The ways in which letters such as n, of which nothing is said, may be the unnamed sizes."""
    free = trial.relation.free_in_order()
    names = [x for x in free if type(x) is Sym and x in reading.undeclared]
    names = [x for x in names if parse(x.name).letter in _SIZES]
    names.sort(key=lambda x: ("_" in x.name, x not in sizes_in([trial.relation])))
    unnamed = [size for size in sizes_in([trial.relation]) if size in reading.invented]
    for count in range(len(unnamed), 0, -1):
        for chosen in product(names[:4], repeat=count):
            if len(set(chosen)) == count:
                for start in range(len(unnamed) - count + 1):
                    yield tuple(map(equals, unnamed[start:], chosen))


def in_words(fact: Term, trial: Trial) -> Term:
    """With dim(A) for a size that the author has not named."""
    if isinstance(fact, Relation):
        for letter in matrices_in([trial.relation]):
            if letter.shape.rows == fact.left and "_" not in (shown := str(letter)):
                return equals(Sym(f"dim({shown})"), fact.right)
    return fact


def bold(trial: Trial, reading: MatrixReading) -> Iterator[Facts]:
    """What a page may have said elsewhere: that a matrix is square, orthogonal or diagonal."""
    letters = _open(trial)
    definite = tuple([m.Is(x, "positive definite") for x in letters if x.shape.is_square])
    same = _same_sizes(trial, letters, reading)
    yield from filter(None, [definite, same])
    parts = list(trial.relation.walk())
    for qualities, usual in _BY_LETTER.items():
        fit = [x for x in letters if parse(x.name).letter in usual]
        if "orthogonal" in qualities:
            fit = [x for x in fit if m.Transpose(x) in parts]
        else:
            fit = [x for x in fit if x.shape.is_square]
        for chosen in dict.fromkeys([*((one,) for one in fit), tuple(fit)]):
            stated = tuple([m.Is(one, quality) for one in chosen for quality in qualities])
            others = tuple([fact for fact in definite if fact.matrix not in chosen])
            if stated:
                yield (*stated, *others, *(same if "orthogonal" in qualities else ()))


def _same_sizes(trial: Trial, letters: list[m.Mat], reading: MatrixReading) -> Facts:
    """That all unnamed sizes are equal. Whoever inverts XᵀX, and not X, does not take X so."""
    inverted = {x for part in trial.relation.find(m.Inverse) for x in part.free}
    if any(x in inverted and not x.shape.is_square for x in letters):
        return ()
    first, *sizes = unique(size for x in letters for size in x.shape if size != ONE) or [ONE]
    return tuple([equals(x, first) for x in sizes if not reading.invented.isdisjoint((x, first))])
