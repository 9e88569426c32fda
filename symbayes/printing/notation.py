"""The letters and operator style of a course."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from symbayes.errors import SymbayesError
from symbayes.printing.names import Name, parse

Operators = Literal["blackboard", "upright", "italic"]
Brackets = Literal["mixed", "square", "round"]


@dataclass(frozen=True)
class Notation:
    """How to print. It changes no meaning.

    `rename` maps a symbol to its new name: plain (`rho`, `a_0`, `ybar`), Unicode or LaTeX. A
    letter takes its decorated forms along, so renaming θ renames θ̂ and θ₀ too. `operators` sets E
    in blackboard, upright or italic type. `brackets` are those of E and Var: "mixed" gives E[X]
    and Var(X).
    """

    rename: Mapping[str, str] = field(default_factory=dict, hash=False)
    operators: Operators = "blackboard"
    brackets: Brackets = "mixed"

    def __post_init__(self) -> None:
        for option, choices in (("operators", Operators), ("brackets", Brackets)):
            if getattr(self, option) not in get_args(choices):
                raise SymbayesError(f"{option} must be one of {', '.join(get_args(choices))}")
        for name in (*self.rename, *self.rename.values()):
            if not parse(name).is_letters:
                raise SymbayesError(f"{name!r} is not a symbol, such as rho, a_0 or \\hat{{p}}")
        plain = {parse(old).plain: parse(new).plain for old, new in self.rename.items()}
        object.__setattr__(self, "rename", plain)

    def name(self, symbol: str) -> Name:
        """What a symbol is called in this notation."""
        own = parse(symbol)
        if own.plain in self.rename:
            return parse(self.rename[own.plain])
        if own.letter in self.rename:
            return own.on(parse(self.rename[own.letter]))
        return own

    def check(self, symbols: Iterable[str]) -> None:
        """Refuse to give two of these symbols one name."""
        seen: dict[Name, Name] = {}
        for symbol in sorted(symbols):
            old, new = parse(symbol), self.name(symbol)
            if seen.setdefault(new, old) != old:
                raise SymbayesError(
                    f"the notation writes both {seen[new].text} and {old.text} as {new.text}; "
                    "rename one of them to something else"
                )
