"""Sentences with formulas in them. Words stay words in every format."""

import re
from dataclasses import dataclass

from symbayes.kernel.argument import Text
from symbayes.model.terms import ONE, Each, Sym, Term, Whole
from symbayes.printing import Notation, latex, text
from symbayes.printing.levels import is_tall
from symbayes.printing.names import parse
from symbayes.printing.phrases import Range, Run
from symbayes.printing.tex import TexPrinter
from symbayes.render.github import markdown_proof
from symbayes.render.marks import Cite, Raw, Written
from symbayes.render.style import Format
from symbayes.terminal import harmless

_LATEX = {c: "\\" + c for c in "%&_#${}"} | {
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--", "—": "---",
}  # fmt: skip
_MARKDOWN = re.compile(r"[\\`*_\[\]<>$|~]|&(?=\S)|^ *(?:#|[-+=](?=[-= ]|$))|(?<=\d)[.)](?= )", re.M)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f]")


def escaped(words: str, form: Format) -> str:
    if form == "text":
        return harmless(words)
    words = _CONTROLS.sub(" ", words)
    if form == "markdown":
        return _MARKDOWN.sub(_for_markdown, words)
    words = words.translate(str.maketrans(_LATEX))
    if words.isascii():
        return words
    from pylatexenc.latexencode import unicode_to_latex

    encoded: str = unicode_to_latex(words, non_ascii_only=True, unknown_char_warning=False)
    return encoded


def _for_markdown(found: re.Match[str]) -> str:
    if found[0] in ".)" and not found.string[: found.start()].rpartition("\n")[2].isdigit():
        return found[0]  # Only a number that starts a line makes a list.
    return f"{found[0][:-1]}\\{found[0][-1]}"


def spelled_out(sentence: Text) -> Text:
    """The sentence with words for the statements that read badly as signs."""
    parts: list[str | Term] = []
    for part in sentence:
        match part:
            case Each(body, var, size):
                parts += [*spelled_out((body,)), " for ", Range(var, ONE, size)]
            case Whole(arg):
                parts += [arg, " is a whole number"]
            case _:
                parts.append(part)
    return tuple(parts)


def as_written(formula: Written, notation: Notation) -> bool:
    """Whether the notation leaves the author's own spelling true."""
    names = [part.name for part in formula.term.walk() if isinstance(part, Sym)]
    return all(notation.name(name) == parse(name) for name in names)


def inline(formula: Term, notation: Notation) -> str:
    """LaTeX for a formula within a sentence."""
    if isinstance(formula, Written):
        return formula.latex if as_written(formula, notation) else inline(formula.term, notation)
    if isinstance(formula, Run):
        rest = [
            f" {TexPrinter.SIGNS.get(r.op, r.op)} {inline(r.right, notation)}"
            for r in formula.links
        ]
        return inline(formula.links[0].left, notation) + "".join(rest)
    return latex(formula, notation, inline=is_tall(formula))


def meaning(formula: Term) -> Term:
    """A formula without its author's spelling."""
    return formula.term if isinstance(formula, Written) else formula.map(meaning)


@dataclass(frozen=True)
class Prose:
    """`in_formula` is for words that stand inside a display, where Markdown is LaTeX too."""

    form: Format
    notation: Notation
    in_formula: bool = False

    def __call__(self, sentence: Text) -> str:
        return "".join(map(self.part, spelled_out(sentence)))

    def part(self, part: str | Term) -> str:
        match part:
            case str() if self.in_formula and self.form == "markdown":
                return re.sub(r"[ -~]+", lambda m: escaped(m[0], "latex"), part)
            case str():
                return escaped(part, self.form)
            case Raw(source):
                return source
            case Cite(label, number):
                return rf"\eqref{{{label}}}" if self.form == "latex" else f"({number})"
        if self.form == "text":
            return harmless(text(meaning(part), self.notation))
        source = inline(part, self.notation)
        return f"${markdown_proof(source) if self.form == 'markdown' else source}$"


def prose(sentence: Text, form: Format, notation: Notation | None = None) -> str:
    return Prose(form, notation or Notation())(sentence)
