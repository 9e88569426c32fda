"""Terms as one line of Unicode, for terminals and messages."""

from collections.abc import Iterable
from typing import ClassVar

from symbayes.model import terms as t
from symbayes.model.terms import Term
from symbayes.printing.levels import Level, entries, is_letter, is_ratio, level
from symbayes.printing.names import GREEK, Name, subscript, superscript
from symbayes.printing.printer import Printer


class UnicodePrinter(Printer):
    SIGNS: ClassVar[dict[str, str]] = {
        "∣": "|",
        "𝒩": "N",
        "𝟙": "1",
        "‖": "||",
        "⟦": "[",
        "⟧": "]",
    }

    @property
    def slashes(self) -> bool:
        return True

    def name(self, name: Name, *indices: str) -> str:
        return name.as_text(*indices)

    def word(self, word: str) -> str:
        return word

    def prose(self, words: str) -> str:
        return words

    def expectation(self) -> str:
        return "E"

    def fence(self, content: str, brackets: str, parts: Iterable[Term]) -> str:
        return brackets[0] + content + brackets[1]

    def apart(self, content: str) -> tuple[str, str]:
        return "(", ")"

    def scripts(self, base: str, low: str = "", high: str = "") -> str:
        if low and high and (subscript(low)[0] == "_" or superscript(high)[0] == "^"):
            low, high = (part if len(part) == 1 else f"{{{part}}}" for part in (low, high))
            return f"{base}_{low}^{high}"
        return base + (low and subscript(low)) + (high and superscript(high))

    def fraction(self, top: Term, bottom: Term) -> str:
        return self.slashed(top, bottom)

    def grid(self, rows: list[list[str]]) -> str:
        return "[" + "; ".join(", ".join(row) for row in rows) + "]"

    def derivative(self, top: str, bottom: str) -> str:
        return f"{top}/{bottom}"

    def gap(self, left: Term, right: Term) -> str:
        opens = level(right) <= Level.SUM or is_ratio(right)
        first = right.base if isinstance(right, t.Pow) else right
        if isinstance(left, t.Num) and is_letter(left) and (opens or is_letter(first)):
            return ""
        if all(isinstance(one, t.Sym) and self(one) in GREEK.values() for one in (left, first)):
            return ""
        return "" if opens and (level(left) <= Level.SUM or is_letter(left)) else " "

    def special(self, call: t.Call) -> str | None:
        args = call.args
        match call.name:
            case "sqrt":
                return "√" + (self(args[0]) if is_letter(args[0]) else self.bracketed(args[0]))
            case "binomial":
                return self.applied("C", args)
            case "multinomial":
                return f"C({self(args[0])}; {self.listed(entries(args[1]))})"
        return None
