"""SymPy's names for symbols, relations and the entries of the table of functions."""

from collections.abc import Sequence
from typing import Any

import sympy

from symbayes.model.functions import FUNCTIONS, SHORTHANDS, Function
from symbayes.printing.names import parse

RELATIONS = {"=": "==", "≠": "!=", "<": "<", "≤": "<=", ">": ">", "≥": ">="}


def symbol_name(symbol: Any) -> str:
    """Our name for a SymPy symbol, which may be written in LaTeX or Unicode."""
    name: str = symbol.name
    if isinstance(symbol, sympy.Dummy):
        return f"{name}_{symbol.dummy_index}"
    return name if name.isascii() and name.isidentifier() else parse(name).plain


def _pattern(function: Function) -> tuple[Any, ...]:
    """SymPy's name for the function, then its arguments in terms of our parameters."""
    if isinstance(function.sympy, tuple):
        return function.sympy
    return (function.sympy, *function.parameters.split())


def sympy_call(function: Function, args: Sequence[Any]) -> tuple[Any, list[Any]]:
    """SymPy's function for one of ours, and what to call it with."""
    values = dict(zip(function.parameters.split(), args, strict=True))

    def filled(slot: Any) -> Any:
        if isinstance(slot, tuple):
            return [filled(inner) for inner in slot]
        return values[slot] if isinstance(slot, str) else sympy.Integer(slot)

    name, *slots = _pattern(function)
    return getattr(sympy, name), [filled(slot) for slot in slots]


def function_call(expression: Any) -> tuple[Function, list[Any]] | None:
    """Our function for a SymPy call, and its arguments in our order."""
    for function in (*FUNCTIONS.values(), *SHORTHANDS.values()):
        name, *slots = _pattern(function)
        values: dict[str, Any] = {}
        is_named = name and type(expression) is getattr(sympy, name)
        if is_named and _matches(slots, expression.args, values):
            return function, [values[parameter] for parameter in function.parameters.split()]
    return None


def _matches(slot: Any, value: Any, found: dict[str, Any]) -> bool:
    if isinstance(slot, str):
        found[slot] = value
        return True
    if isinstance(slot, int):
        return bool(value == slot)
    pairs = zip(slot, value, strict=False)
    return len(slot) == len(value) and all(_matches(*pair, found) for pair in pairs)
