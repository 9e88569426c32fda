"""The failures that a caller can expect. Each message names its cause."""

from typing import get_args


class SymbayesError(Exception):
    """The base of every expected failure."""


class ModelError(SymbayesError):
    """The model is contradictory or ill-formed, such as a shape of 0 or y > n."""


class DoesNotExist(SymbayesError):
    """The quantity certainly has no value: it diverges, is not unique or is improper."""


class CannotDerive(SymbayesError):
    """The symbolic side knows no way to the answer. Nothing follows about its truth."""


class CannotEvaluate(SymbayesError):
    """The numeric side cannot vouch for the digits. Nothing follows about the value."""


class TooLarge(SymbayesError):
    """The input is past a stated limit of size or nesting."""


class OutOfTime(SymbayesError):
    """The time budget is spent."""


class InternalError(SymbayesError):
    """A fault in symbayes: the checker refused a method's step, or the two sides disagree."""


def check_choice(option: str, chosen: object, choices: object) -> None:
    """Refuse what is not a value of the Literal type `choices`."""
    if chosen not in get_args(choices):
        raise SymbayesError(
            f"{option} must be one of {', '.join(get_args(choices))}, not {chosen!r}"
        )
