"""Identities between matrices, proved for every size by noncommutative reduction."""

from symbayes.kernel.matrices.algebra import MatrixAlgebra
from symbayes.kernel.matrices.identities import follows

__all__ = ["MatrixAlgebra", "follows"]
