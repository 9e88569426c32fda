"""The name of a symbol, taken apart into letter, accents, subscript and primes."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

_LOWER = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega varepsilon vartheta varphi varrho ell"
)
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
GREEK = dict(
    zip(f"{_LOWER} {_UPPER}".split(), "αβγδεζηθικλμνξπρστυφχψωϵϑϕϱℓΓΔΘΛΞΠΣΥΦΨΩ", strict=True)
)
_SPELLED = {letter: name for name, letter in GREEK.items()} | {"lamda": "lambda", "µ": "mu"}
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "dot": "\u0307"}
_FONTS = {"cal": "mathcal", "bm": "boldsymbol"}
_MARKS = {"prime": ("'", "′"), "star": ("^{*}", "*")}
_SUFFIX = re.compile(f"(.+?)((?:{'|'.join([*_ACCENTS, *_FONTS, *_MARKS])})*)")
_COMMANDS = {"widehat": "hat", "overline": "bar", "widetilde": "tilde", "mathbf": "bm"}
_COMMANDS |= {command: font for font, command in _FONTS.items()} | {a: a for a in _ACCENTS}
_DECORATED = re.compile(rf"\\({'|'.join(_COMMANDS)})\s*\{{?\s*(\\?[^\W_]+)\s*\}}?")

_SUBSCRIPTS = dict(
    zip("0123456789+−=aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
)
_SUPERSCRIPTS = dict(zip("0123456789−ᵀ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ", strict=True))
_TEX_SPECIALS = {c: "\\" + c for c in "%&_#${}"} | {"\\": r"\backslash ", "^": "", "~": ""}


def subscript(content: str) -> str:
    """Content set low: in Unicode's small letters if it has them all."""
    return _script(content, _SUBSCRIPTS, "_", "{}")


def superscript(content: str, brackets: str = "()") -> str:
    return _script(content, _SUPERSCRIPTS, "^", brackets)


def _script(content: str, small: dict[str, str], sign: str, brackets: str) -> str:
    tight = content.replace(" ", "")
    if all(character in small for character in tight):
        return "".join(small[character] for character in tight)
    return sign + (content if len(content) == 1 else brackets[0] + content + brackets[1])


def tex_word(word: str, font: str = "mathit") -> str:
    """A letter, a numeral or a longer name, as LaTeX that holds no command of the user's."""
    if word in GREEK:
        return "\\" + word
    if word.isascii() and (word.isdigit() or (len(word) == 1 and word.isalpha())):
        return word
    return in_font(word, font)


def in_font(word: str, font: str) -> str:
    return f"\\{font}{{{''.join(_TEX_SPECIALS.get(c, c) for c in word)}}}"


@dataclass(frozen=True)
class Name:
    """A `squared` name, such as `sigma^2`, is one symbol. So is `n^-i`, a count `without` i."""

    letter: str
    decorations: tuple[str, ...] = ()
    subscripts: tuple[str, ...] = ()
    squared: bool = False
    without: str = ""

    @property
    def is_letters(self) -> bool:
        words = (self.letter, *self.subscripts)
        return self.letter[:1].isalpha() and all(w.isalnum() and w.isascii() for w in words)

    @property
    def plain(self) -> str:
        return (
            "_".join((self.letter + "".join(self.decorations), *self.subscripts))
            + "^2" * self.squared
            + (self.without and f"^-{self.without}")
        )

    def on(self, other: Name) -> Name:
        """These decorations, carried over to another name."""
        decorations, low = other.decorations + self.decorations, other.subscripts + self.subscripts
        return Name(other.letter, decorations, low, self.squared or other.squared, self.without)

    @property
    def text(self) -> str:
        return self.as_text()

    def as_text(self, *indices: str) -> str:
        written = GREEK.get(self.letter, self.letter)
        for mark, font in (("bm", "BOLD"), ("cal", "SCRIPT")):
            written = _in_alphabet(written, font) if mark in self.decorations else written
        written += "".join(_ACCENTS.get(mark, "") for mark in self.decorations)
        written += "".join(_MARKS[mark][1] for mark in self.decorations if mark in _MARKS)
        low = [*(GREEK.get(word, word) for word in self.subscripts), *indices]
        high = superscript(f"−{self.without}", "{}") if self.without else "²" * self.squared
        return written + (subscript(",".join(low)) if low else "") + high

    def as_latex(self, *indices: str) -> str:
        written = tex_word(self.letter)
        for mark in self.decorations:
            if mark == "bm" and written.isalpha():
                written = f"\\mathbf{{{written}}}"
            elif mark not in _MARKS:
                written = f"\\{_FONTS.get(mark, mark)}{{{written}}}"
        written += "".join(_MARKS[mark][0] for mark in self.decorations if mark in _MARKS)
        own = [w if len(w) == 2 and w not in GREEK and w.isalnum() else tex_word(w, "mathrm")
               for w in self.subscripts]  # fmt: skip
        low = ",".join([*own, *indices])
        written += "" if not low else f"_{low}" if len(low) == 1 else f"_{{{low}}}"
        if self.without:
            return f"{written}^{{-{self.without if self.without.isalnum() else 'i'}}}"
        marked = any(mark in _MARKS for mark in self.decorations)
        return (f"{{{written}}}^2" if marked else f"{written}^2") if self.squared else written


DATA = Name("D", ("cal",))


def _in_alphabet(letter: str, font: str) -> str:
    """A letter from one of Unicode's mathematical alphabets, if that has it."""
    described = unicodedata.name(letter, "") if len(letter) == 1 else ""
    name = " ".join(word for word in described.split()[1:] if word != "LETTER")
    for block in ("MATHEMATICAL ", ""):  # ℒ and a few others are older than their alphabet
        with suppress(KeyError):
            return unicodedata.lookup(f"{block}{font} {name}")
    return letter


@lru_cache(maxsize=1024)
def parse(name: str) -> Name:
    """Take apart `alpha_0`, `thetahat`, `a1`, `α₀` or `\\hat{\\theta}`.

    No reader knows the package's own names. So the copy `theta@H_1` is θ, the stand-in `#alpha`
    is α, and one such as `#point` is a plain t.
    """
    name = name.partition("@")[0] or name
    if name.startswith("#"):
        own = parse(name[1:] or "t")
        return (
            own if own.letter in GREEK or (len(own.letter) == 1 and own.is_letters) else Name("t")
        )
    if "^-" in name:
        return replace(parse(name.partition("^-")[0]), without=name.partition("^-")[2])
    if square := re.fullmatch(r"(.+?)(\^2|\^\{2\}|\*\*2|²)", name.strip()):
        return replace(parse(square[1]), squared=True)
    name = _DECORATED.sub(lambda m: m[2] + _COMMANDS[m[1]], name.strip())
    name = re.sub(f"([{''.join(_SUBSCRIPTS.values())}]+)", r"_\1", name)
    name = unicodedata.normalize("NFD", "".join(_plain(character) for character in name))
    for accent, mark in _ACCENTS.items():
        name = name.replace(mark, accent)
    name = re.sub(r"\\(?=[A-Za-z])|[{}]", "", name)
    head, *subscripts = [word for word in re.split("[_,]", name) if word] or [name]
    if numbered := re.fullmatch(r"(\D+)(\d+)", head):
        head, subscripts = numbered[1], [numbered[2], *subscripts]
    parts = _SUFFIX.fullmatch(head)
    letter = _SPELLED.get(parts[1], parts[1]) if parts else head
    if not parts or (len(letter) > 1 and letter not in GREEK):
        return Name(head, (), tuple(subscripts))
    decorations = re.findall("|".join([*_ACCENTS, *_FONTS, *_MARKS]), parts[2])
    return Name(letter, tuple(decorations), tuple(subscripts))


def _plain(character: str) -> str:
    if character in "'′":
        return "prime"
    if character in _SUBSCRIPTS.values():
        return unicodedata.normalize("NFKC", character)
    return _SPELLED.get(character, character)
