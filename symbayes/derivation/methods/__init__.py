"""The methods that propose steps. They are loaded when `derive` is first named."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symbayes.derivation.methods.equations import solve

__all__ = ["derive", "solve"]

if TYPE_CHECKING:
    from symbayes.derivation.methods.derivation import derive
else:

    def __getattr__(name: str) -> Any:
        if name != "derive":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f"{__name__}.derivation").derive
