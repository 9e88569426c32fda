"""Identities between matrices, proved for every size by noncommutative reduction."""

from symbayes.kernel.matrices.algebra import MatrixAlgebra
from symbayes.kernel.matrices.identities import shown_by_reduction

__all__ = ["MatrixAlgebra", "shown_by_reduction"]
