"""The letters and operator style of a course."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

from symbayes.errors import SymbayesError, check_choice
from symbayes.printing import presets
from symbayes.printing.names import Name, parse

Operators = Literal["blackboard", "upright", "italic"]
Brackets = Literal["mixed", "square", "round"]
NotationLike: TypeAlias = "Notation | str | Mapping[str, str] | None"


@dataclass(frozen=True)
class Notation:
    """How to print. It changes no meaning.

    - `rename` maps a symbol to its new name: plain (`rho`, `a_0`, `ybar`), Unicode or LaTeX. A
      letter takes its decorated forms along, so renaming θ renames θ̂ and θ₀ too.
    - `preset` is "murphy" or "bolstad", and `rename` overrides it.
    - `operators` sets E in blackboard, upright or italic type.
    - `brackets` are those of E and Var. "mixed" gives E[X] and Var(X).
    - `bold` sets whole vectors in bold.

    `symbols` and `vectors` are the names in what is being printed, which `within` fills in.
    """

    rename: Mapping[str, str] = field(default_factory=dict, hash=False)
    preset: str | None = None
    operators: Operators = "blackboard"
    brackets: Brackets = "mixed"
    bold: bool = False
    symbols: frozenset[str] = field(default=frozenset(), repr=False)
    vectors: frozenset[str] = field(default=frozenset(), repr=False)

    def __post_init__(self) -> None:
        check_choice("operators", self.operators, Operators)
        check_choice("brackets", self.brackets, Brackets)
        if self.preset is not None and self.preset not in presets.PRESETS:
            known = " and ".join(presets.PRESETS)
            raise SymbayesError(f"no notation is called {self.preset!r}; the presets are {known}")
        plain = {_symbol(old): _symbol(new) for old, new in self.rename.items()}
        object.__setattr__(self, "rename", plain)

    @staticmethod
    def of(chosen: NotationLike) -> Notation:
        """The notation for a preset's name or a mapping of renames."""
        if isinstance(chosen, str):
            return Notation(preset=chosen.lower())
        return chosen if isinstance(chosen, Notation) else Notation(chosen or {})

    def within(self, symbols: Iterable[str], vectors: Iterable[str] = ()) -> Notation:
        """The notation for these symbols. It refuses to give two of them one name."""
        fitted = replace(self, symbols=frozenset(symbols), vectors=frozenset(vectors))
        seen: dict[Name, Name] = {}
        for symbol in sorted(fitted.symbols):
            old, new = parse(symbol), fitted.whole(symbol)
            if seen.setdefault(new, old) != old:
                raise SymbayesError(
                    f"the notation writes both {seen[new].text} and {old.text} as {new.text}; "
                    "rename one of them to something else"
                )
        return fitted

    @cached_property
    def _letters(self) -> Mapping[str, str]:
        book = presets.letters(self.preset, self.symbols, self.vectors) if self.preset else {}
        return {**book, **self.rename}

    def name(self, symbol: str) -> Name:
        """What a symbol is called in this notation."""
        own = parse(symbol)
        if (root := replace(own, squared=False).plain) in self._letters:
            return replace(parse(self._letters[root]), squared=own.squared)
        if own.letter in self._letters:
            return own.on(parse(self._letters[own.letter]))
        return own

    def whole(self, symbol: str) -> Name:
        """Its name where it stands without an index."""
        name = self.name(symbol)
        bold = symbol in self.vectors and (self.bold or self.preset == "murphy")
        return replace(name, decorations=("bm", *name.decorations)) if bold else name

    @property
    def density(self) -> str:
        """The letter for a density, which gives way to a symbol that is renamed to p."""
        taken = {new for old, new in self._letters.items() if old in (self.symbols or {old})}
        return "f" if "p" in taken else "p"

    @property
    def data(self) -> str | None:
        """The vector of counts that is written 𝒟 where it is observed."""
        return "N" if self.preset == "murphy" and "N" in self.vectors else None


def _symbol(written: object) -> str:
    name = parse(str(written))
    if name.squared or not name.is_letters:
        raise SymbayesError(f"{str(written)!r} is not a symbol, such as rho, a_0 or \\hat{{p}}")
    return name.plain
