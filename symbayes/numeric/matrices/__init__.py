"""Formulas with matrices, evaluated at matrices of numbers: exactly, or else in balls."""

from symbayes.numeric.matrices.arithmetic import NotInvertible, Value, rows_of
from symbayes.numeric.matrices.evaluator import Evaluator, MatrixPoint, matrix_value
from symbayes.numeric.matrices.sampling import Sampler

__all__ = [
    "Evaluator",
    "MatrixPoint",
    "NotInvertible",
    "Sampler",
    "Value",
    "matrix_value",
    "rows_of",
]
