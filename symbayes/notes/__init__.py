"""Lecture notes from a script.

Notes → chapters of items → `arrange`d parts, numbered and cited → a Document → files
"""

from symbayes.notes.chains import Calc, calc
from symbayes.notes.claims import Unverified
from symbayes.notes.notes import Notes
from symbayes.notes.prose import latex

__all__ = ["Calc", "Notes", "Unverified", "calc", "latex"]
