"""The letters of two textbooks. They depend on which symbols are in use, and which are vectors."""

from collections.abc import Callable, Set

Letters = dict[str, str]


def _murphy(symbols: Set[str], vectors: Set[str]) -> Letters:
    """Beta(a, b) but Dir(α), and N draws of X with counts Nₖ."""
    if "N" in vectors:
        return {"n": "N", "x": "X"}
    shapes = "alpha" not in vectors and ("beta" in symbols or not symbols)
    return {"alpha": "a", "beta": "b"} if shapes else {}


def _bolstad(symbols: Set[str], vectors: Set[str]) -> Letters:
    """y successes in n trials with chance p, and Beta(a, b)."""
    return {"theta": "p", "alpha": "a", "beta": "b"}


PRESETS: dict[str, Callable[[Set[str], Set[str]], Letters]] = {
    "murphy": _murphy,
    "bolstad": _bolstad,
}


def letters(preset: str, symbols: Set[str], vectors: Set[str]) -> Letters:
    """A preset's renames. A letter that it takes from another symbol changes places with it."""
    chosen = PRESETS[preset](symbols, vectors)
    displaced = {
        new: old
        for old, new in chosen.items()
        if {old, new} <= symbols and (old in vectors or new not in vectors)
    }
    return displaced | chosen
