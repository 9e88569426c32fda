"""Derive, print and verify the formulas of Bayesian statistics, in checked steps."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from symbayes.errors import (
    CannotDerive,
    CannotEvaluate,
    DoesNotExist,
    ModelError,
    OutOfTime,
    SymbayesError,
    TooLarge,
)
from symbayes.exports import on_first_use as _on_first_use
from symbayes.model import hooks as _hooks

if TYPE_CHECKING:
    from symbayes.api import Derivation, catalogue, derive
    from symbayes.figures import Figure, plot
    from symbayes.lint import Finding, check
    from symbayes.model import families, functions, quantities, supports
    from symbayes.model.family import Family
    from symbayes.model.model import Model
    from symbayes.model.substitution import vector
    from symbayes.model.terms import symbols
    from symbayes.model.variables import Plate, Variable
    from symbayes.notes import Calc, Notes, calc, latex
    from symbayes.printing import Notation
    from symbayes.verification.evaluation import evaluate
    from symbayes.verification.verdicts import Verdict, verify

__all__ = [
    "Calc",
    "CannotDerive",
    "CannotEvaluate",
    "Derivation",
    "DoesNotExist",
    "Family",
    "Figure",
    "Finding",
    "Model",
    "ModelError",
    "Notation",
    "Notes",
    "OutOfTime",
    "Plate",
    "SymbayesError",
    "TooLarge",
    "Variable",
    "Verdict",
    "calc",
    "catalogue",
    "check",
    "derive",
    "evaluate",
    "families",
    "functions",
    "latex",
    "plot",
    "quantities",
    "supports",
    "symbols",
    "vector",
    "verify",
]

# Each is imported when it is first used, which keeps `import symbayes` and `--help` instant.
_HOMES = {
    "api": "Derivation catalogue derive",
    "figures": "Figure plot",
    "lint": "Finding check",
    "model.families": "families",
    "model.family": "Family",
    "model.functions": "functions",
    "model.model": "Model",
    "model.quantities": "quantities",
    "model.substitution": "vector",
    "model.supports": "supports",
    "model.terms": "symbols",
    "model.variables": "Plate Variable",
    "notes": "Calc Notes calc latex",
    "printing": "Notation",
    "verification.evaluation": "evaluate",
    "verification.verdicts": "Verdict verify",
}


def _provide(home: str, *names: str) -> None:
    """Let model objects call these functions. Their module is imported at the first call."""

    def call(name: str, *args: Any) -> Any:
        return getattr(import_module(f"symbayes.{home}"), name)(*args)

    _hooks.PROVIDED.update({name: partial(call, name) for name in names})


_provide("printing", "text", "latex")
_provide("printing.models", "model_text", "model_latex")
_provide("bridge", "to_sympy", "from_sympy")
_provide("bridge.inward", "conjuncts")
_provide("bridge.families", "family_fields", "argument")

if not TYPE_CHECKING:
    __getattr__ = _on_first_use(__name__, _HOMES)

    def __dir__() -> list[str]:
        return __all__
