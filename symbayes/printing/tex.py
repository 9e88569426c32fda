"""Terms as LaTeX that amsmath with amssymb, KaTeX and MathJax all accept."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar

from symbayes.model import quantities as q
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import is_call
from symbayes.model.terms import Term
from symbayes.printing.levels import Level, entries, is_letter, is_ratio, is_tall, level
from symbayes.printing.names import Name, in_font, parse
from symbayes.printing.printer import Printer

_COMMANDS = frozenset({"log", "exp", "sin", "cos", "tan", "arcsin", "arctan", "min", "max", "lim"})
_SIZES = ((r"\\(sum|prod|dfrac)", "Bigg"), (r"\\(frac|int|binom)", "bigg"), (r"\\bigl", "Big"))
_MARKED = re.compile(r"""('|\^\{\*\})(_(.|\{[^{}]*\}))?$""")
_FENCES = {
    "{": r"\{", "}": r"\}", "⌊": r"\lfloor ", "⌋": r" \rfloor", "⌈": r"\lceil ", "⌉": r" \rceil",
    "‖": r"\|",
}  # fmt: skip


@dataclass(frozen=True)
class TexPrinter(Printer):
    """A `stacked` printer sets what is already above or below a fraction bar."""

    stacked: bool = False

    SIGNS: ClassVar[dict[str, str]] = {
        "−": "-", "·": r"\cdot", "×": r"\times", "…": r"\dots", "⋯": r"\dots", " ": r" \, ",
        "≠": r"\neq", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "∝": r"\propto", "~": r"\sim",
        "∈": r"\in", "→": r"\to", "∣": r"\mid", "‖": r"\,\|\,", "′": "'",
        "∑": r"\sum", "∏": r"\prod", "∫": r"\int", "∂": r"\partial", "∞": r"\infty",
        "π": r"\pi", "Γ": r"\Gamma", "γ": r"\gamma", "δ": r"\delta", "ψ": r"\psi", "Φ": r"\Phi",
        "ℤ": r"\mathbb{Z}", "𝒩": r"\mathcal{N}", "𝟙": r"\mathbb{I}", "₁F₁": "{}_1F_1",
        "⟦": r"\Bigl[", "⟧": r"\Bigr]", "ᵀ": r"\top", "∇": r"\nabla", "⊗": r"\otimes",
        "⊙": r"\odot", "𝟎": r"\mathbf{0}", "𝟏": r"\mathbf{1}",
    }  # fmt: skip

    def symbol(self, symbol: t.Sym | q.Random, *indices: str) -> str:
        typed = symbol.latex if isinstance(symbol, t.Sym) else None
        if typed and self.notation.whole(symbol.name) == parse(symbol.name):
            scripted = indices and re.search("[_^']", typed)
            return self.scripts(f"{{{typed}}}" if scripted else typed, ",".join(indices))
        return super().symbol(symbol, *indices)

    def name(self, name: Name, *indices: str) -> str:
        return name.as_latex(*indices)

    def word(self, word: str) -> str:
        return "\\" + word if word in _COMMANDS else in_font(word, "mathrm")

    def prose(self, words: str) -> str:
        return rf"\text{{{words}}}"

    def expectation(self) -> str:
        styles = {"blackboard": r"\mathbb{E}", "upright": r"\mathrm{E}", "italic": "E"}
        return styles[self.notation.operators]

    def fence(self, content: str, brackets: str, parts: Iterable[Term]) -> str:
        left, right = (_FENCES.get(bracket, bracket) for bracket in brackets)
        if not self.small and any(map(is_tall, parts)):
            return rf"\left{left}{content}\right{right.lstrip()}"
        return left + content + right

    def bracketed(self, term: Term) -> str:
        """A little larger where they would touch the brackets inside them."""
        content = self(term)
        touching = content.startswith("(") or content.endswith(")")
        if touching and not self.small and not is_tall(term):
            return rf"\bigl({content}\bigr)"
        return self.fence(content, "()", [term])

    def apart(self, content: str) -> tuple[str, str]:
        size = next((size for sign, size in _SIZES if re.search(sign, content)), "big")
        return rf"\{size}l(", rf"\{size}r)"

    def scripts(self, base: str, low: str = "", high: str = "") -> str:
        if high and _MARKED.search(base):
            base = f"{{{base}}}"
        for sign, script in (("_", low), ("^", high)):
            if script:
                base += sign + (script if len(script) == 1 else f"{{{script}}}")
        return base

    def fraction(self, top: Term, bottom: Term) -> str:
        if self.small:
            return self.slashed(top, bottom)
        if self.is_loose(top / bottom):
            return rf"{self(top)} \bigg/ {self.at_least(Level.POWER, bottom)}"
        command = r"\dfrac" if self.stacked else r"\frac"
        return f"{command}{{{self._storey(top)}}}{{{self._storey(bottom)}}}"

    def is_loose(self, ratio: Term) -> bool:
        """A large fraction over a power of another stands beside it, with a slash between."""
        match ratio:
            case t.Div(t.Div(_, below), t.Pow(t.Div(), _)) if not is_letter(below):
                return True
        return self.small

    def _storey(self, part: Term) -> str:
        """A numerator or denominator. Its fractions have a slash if simple, or else full size."""
        ratios = [inner for inner in part.walk() if is_ratio(inner)]
        numerals = [isinstance(r, t.Num) or isinstance(r.children()[1], t.Num) for r in ratios]
        letters = [all(map(is_letter, ratio.children())) for ratio in ratios]
        if ratios and all(map(max, numerals, letters)):
            return self.script(part)
        return replace(self, stacked=True)(part)

    def grid(self, rows: list[list[str]]) -> str:
        cells = r" \\ ".join(" & ".join(row) for row in rows)
        return rf"\begin{{bmatrix}} {cells} \end{{bmatrix}}"

    def derivative(self, top: str, bottom: str) -> str:
        return rf"\frac{{{top}}}{{{bottom}}}"

    def gap(self, left: Term, right: Term) -> str:
        """A thin space keeps a function or a statistic apart from its neighbours."""
        applied = (t.Call, Density, *q.QUANTITIES)
        if (
            level(right) == Level.ATOM
            and isinstance(right, applied)
            and not isinstance(left, t.Num)
        ):
            return r" \, "
        closes = isinstance(left, applied) and level(left) != Level.POWER
        return r" \, " if closes or (is_call(left, "factorial")) else " "

    def special(self, call: t.Call) -> str | None:
        args = call.args
        match call.name:
            case "sqrt":
                return rf"\sqrt{{{self(args[0])}}}"
            case "binomial" | "multinomial":
                return rf"\binom{{{self(args[0])}}}{{{self.listed(entries(args[1]))}}}"
            case "rising":
                return self.scripts(
                    self.at_least(Level.ATOM, args[0]), high=rf"\overline{{{self.script(args[1])}}}"
                )
        return None
