r"""The `\newcommand`s in force, of which a formula is handed only those that it uses."""

import re
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass, field

from symbayes.errors import SymbayesError
from symbayes.reader.macros import Macros, defined_in

_COMMAND = re.compile(r"\\[a-zA-Z]+")
_ALIAS = re.compile(r"\\let(\\[a-zA-Z]+)=(\\[a-zA-Z]+)")


@dataclass(frozen=True)
class Preamble:
    """The first `count` definitions of a document. All its preambles share one `table`."""

    table: dict[str, list[tuple[int, str]]] = field(default_factory=dict)
    count: int = 0

    def defining(self, text: str) -> "Preamble":
        """With one more definition, unless that cannot be read."""
        alias = _ALIAS.fullmatch(text)
        if alias and (meaning := self._definition(alias[2])):  # as it is now, whatever follows
            text = re.sub(r"(?<=.)\\[a-zA-Z]+", lambda _: alias[1], meaning, count=1)
        with suppress(SymbayesError):
            for macro in defined_in(text):
                if not (text.startswith(r"\providecommand") and self._definition(macro.name)):
                    self.table.setdefault(macro.name, []).append((self.count, text))
        return Preamble(self.table, self.count + 1)

    def _definition(self, name: str) -> str | None:
        versions = self.table.get(name, [])
        place = bisect_left(versions, (self.count, ""))
        return versions[place - 1][1] if place else None

    def used_in(self, *texts: str) -> tuple[str, ...]:
        found: dict[str, str] = {}
        waiting = list(texts) if self.table else []
        for text in waiting:
            for name in _COMMAND.findall(text):
                if name not in found and (definition := self._definition(name)):
                    found[name] = definition
                    waiting.append(definition)
        return tuple(sorted(found.values()))

    def macros(self, text: str) -> Macros:
        return defined_in("\n".join(self.used_in(text)))
