"""The methods that propose steps. They are loaded when `derive` is first named."""

from typing import TYPE_CHECKING

from symbayes.derivation.methods.equations import solve
from symbayes.exports import on_first_use

if TYPE_CHECKING:
    from symbayes.derivation.methods.derivation import derive
else:
    __getattr__ = on_first_use(__name__, {"derivation": "derive"})

__all__ = ["derive", "solve"]
