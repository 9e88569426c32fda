"""Verdicts on claims about vectors and matrices."""

from symbayes.reader.matrix_signs import is_about_matrices, may_be_about_matrices
from symbayes.verification.matrices.verifying import judge_step, verify_matrices, verify_relation

__all__ = [
    "is_about_matrices",
    "judge_step",
    "may_be_about_matrices",
    "verify_matrices",
    "verify_relation",
]
