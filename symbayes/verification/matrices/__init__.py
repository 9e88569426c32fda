"""Verdicts on claims about vectors and matrices, and the values of formulas with them."""

from symbayes.reader.matrix_signs import is_about_matrices, may_be_about_matrices
from symbayes.verification.matrices.values import evaluate_matrices
from symbayes.verification.matrices.verifying import judge_step, verify_matrices, verify_relation

__all__ = [
    "evaluate_matrices",
    "is_about_matrices",
    "judge_step",
    "may_be_about_matrices",
    "verify_matrices",
    "verify_relation",
]
