r"""The `\newcommand`s in force, of which a formula is handed only those that it uses."""

import re
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass, field

from symbayes.errors import SymbayesError
from symbayes.reader.macros import Macros, defined_in

_COMMAND = re.compile(r"\\[a-zA-Z]+")


@dataclass(frozen=True)
class Preamble:
    """The first `count` definitions of a document. All its preambles share one `table`."""

    table: dict[str, list[tuple[int, str]]] = field(default_factory=dict)
    count: int = 0

    def defining(self, text: str) -> "Preamble":
        """With one more definition, unless that cannot be read."""
        with suppress(SymbayesError):
            for macro in defined_in(text):
                self.table.setdefault(macro.name, []).append((self.count, text))
        return Preamble(self.table, self.count + 1)

    def used_in(self, *texts: str) -> tuple[str, ...]:
        found: dict[str, str] = {}
        waiting = list(texts) if self.table else []
        for text in waiting:
            for name in _COMMAND.findall(text):
                versions = self.table.get(name, [])
                if name not in found and (place := bisect_left(versions, (self.count, ""))):
                    found[name] = versions[place - 1][1]
                    waiting.append(found[name])
        return tuple(sorted(found.values()))

    def macros(self, text: str) -> Macros:
        return defined_in("\n".join(self.used_in(text)))
