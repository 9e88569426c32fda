"""What model objects need from the layers above them, in order to print and to meet SymPy.

The package's `__init__` fills in `PROVIDED`, so `model` need not import `printing` or `bridge`.
"""

import sys
from collections.abc import Callable
from typing import Any

PROVIDED: dict[str, Callable[..., Any]] = {}


def is_sympy(value: object) -> bool:
    """Whether the value is a SymPy object. Asking does not import SymPy."""
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(value, sympy.Basic | sympy.MatrixBase)
