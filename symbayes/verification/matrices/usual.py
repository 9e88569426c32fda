"""What an author often leaves unsaid of a matrix, and a failure may therefore be due to."""

from collections.abc import Iterator
from dataclasses import replace

from symbayes.model import matrices as m
from symbayes.model.terms import ONE, Sym, Term, equals
from symbayes.printing.names import parse
from symbayes.reader.matrices import MatrixReading
from symbayes.verification.matrices.trials import Trial, matrices_in

_COVARIANCES = ("Sigma", "Lambda", "Omega")
_BY_LETTER: dict[tuple[m.Property, ...], tuple[str, ...]] = {
    ("orthogonal",): ("U", "V", "Q", "O", "P", "R", "E", "u", "e", "q", "v"),
    ("diagonal",): ("D", "Lambda", "W", "S", "Sigma", "Psi"),
    ("idempotent", "symmetric"): ("P", "H", "M", "R", "C"),
}


def _open(trial: Trial) -> list[m.Mat]:
    """The matrices of which no property is stated."""
    stated = {
        fact.matrix
        for fact in trial.conditions
        if isinstance(fact, m.Is) and fact.quality != "invertible" and "rank" not in fact.quality
    }
    return [one for one in matrices_in([trial.relation]) if one not in stated]


def of_covariances(trial: Trial) -> tuple[Term, ...]:
    """That a square Σ, Λ or Ω with nothing said of it is positive definite."""
    square = [one for one in _open(trial) if one.shape.is_square]
    return tuple(
        m.Is(x, "positive definite") for x in square if parse(x.name).letter in _COVARIANCES
    )


def usual_assumptions(trial: Trial, reading: MatrixReading) -> Iterator[tuple[Term, ...]]:
    """Sets of assumptions that a page may make without saying so, mildest first."""
    letters = _open(trial)
    square = [one for one in letters if one.shape.is_square]
    definite = tuple([m.Is(one, "positive definite") for one in square])
    sizes = [size for one in letters for size in one.shape if size != ONE]
    sizes = list(dict.fromkeys(sizes))
    same = tuple(
        [
            equals(size, sizes[0])
            for size in sizes[1:]
            if size in reading.invented or sizes[0] in reading.invented
        ]
    )
    yield from filter(None, [definite, same])
    for qualities, usual in _BY_LETTER.items():
        fit = [x for x in letters if parse(x.name).letter in usual]
        fit = [x for x in fit if x.shape.is_square or "orthogonal" in qualities]
        for chosen in dict.fromkeys([*((one,) for one in fit), tuple(fit)]):
            stated = tuple([m.Is(one, quality) for one in chosen for quality in qualities])
            others = tuple([fact for fact in definite if fact.matrix not in chosen])
            if stated:
                yield (*stated, *others, *(same if "orthogonal" in qualities else ()))


def assuming(trial: Trial, facts: tuple[Term, ...]) -> Trial:
    return replace(trial, conditions=(*trial.conditions, *facts))


def unnamed_sizes(trial: Trial, reading: MatrixReading) -> Iterator[tuple[Term, ...]]:
    """That a letter such as n, of which nothing is said, is a size that has no name."""
    numbers = [
        x for x in trial.relation.free_in_order() if type(x) is Sym and x in reading.undeclared
    ]
    for number in numbers:
        if parse(number.name).letter in ("n", "N", "p", "d", "D", "k", "K", "m", "M", "q"):
            yield from ((equals(size, number),) for size in sorted(reading.invented, key=str))
