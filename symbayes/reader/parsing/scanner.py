"""Cut text into the pieces that TeX would see. Unicode scripts and accents become commands."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from symbayes.reader.spans import PastLimit, Span
from symbayes.reader.vocabulary import ACCENTS, GREEK_LETTERS

MAX_CHARACTERS = 20_000
_MAX_WITH_DATA = 500_000
_DATA = re.compile(r"[0-9.,\s/eE+-]{200,}")

_PIECE = re.compile(
    r"""(?P<space>[\s\u200b\u2060-\u2063\ufeff]+)
      | (?P<comment>(?<!\d)(?!(?<=\d[ ])%\s*(?:$|[-+=<>≈,.)\]]))%[^\n]*)
      | (?P<command>\\(?:operatorname|tag|[hv]space|DeclareMathOperator|(?:re)?newcommand)\*
          |\\[A-Za-z]+|\\\\(?:\*?\[-?[\d.]+\s*[a-z]{2}\])?|\\.)
      | (?P<letters>[A-Za-z]+)
      | (?P<word>[\u3041-\u30fa\u4e00-\u9fff\uac00-\ud7a3]+|[\u0400-\u04ff]{2,})
      | (?P<decimal>0\{,\}[0-9]+|[0-9]+\{,\}(?![0-9]{3}(?![0-9]))[0-9]+)
      | (?P<thousands>(?<![0-9.,])[1-9][0-9]{0,2}(?:,[0-9]{3}){0,5},0[0-9]{2}(?:,[0-9]{3}){0,5}
          (?![0-9])(?:\.[0-9]+)?)
      | (?P<number>(?:[0-9]+(?:(?:\{,\}|\\,)[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?|(?<!\.)\.[0-9]+)
          (?:[eE][-+]?[0-9]+(?![0-9^]))?)
      | (?P<sign>&(?:amp|lt|gt);|<=>|\*\*|:=|=:|<=|>=|==|=>|->|~=|(?<=\s)(?:!=|<-(?=\s))
          |(?<=[ijX-Z])!=(?=\w[)\],]|[ijk0]$)|\.\.\.?|[\x00-\x7f])
      | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
# Text copied out of a string or Markdown source may have every backslash doubled.
_DOUBLED = re.compile(r"\\\\(?=[A-Za-z]{2})")
_SINGLE = re.compile(r"(?<!\\)\\[A-Za-z]|&|\\\\[^A-Za-z,;!{}]")
_STYLES = (("DOUBLE-STRUCK", r"\mathbb"), ("SCRIPT", r"\mathcal"), ("BOLD", r"\mathbf"))


class Piece(NamedTuple):
    """`kind` is space, command, letters, number, greek, sign, or a word in another script."""

    kind: str
    text: str
    span: Span


def scan(text: str) -> list[Piece]:
    if len(text) > MAX_CHARACTERS:
        _check_length(text)
    if _DOUBLED.search(text) and not _SINGLE.search(text):
        text = _DOUBLED.sub(r" \\", text)
    pieces: list[Piece] = []
    script = ""
    for match in _PIECE.finditer(text):
        kind, span = match.lastgroup or "", Span(*match.span())
        found = match.group()
        level = _level(found) if kind == "other" else ""
        if level != script:
            if script:
                pieces.append(Piece("sign", "}", Span(span.start - 1, span.start)))
            if level:
                pieces += [Piece("sign", level, span), Piece("sign", "{", span)]
            script = level
        if kind == "other":
            _add_character(pieces, found, span)
        elif kind == "decimal":
            pieces.append(Piece("number", found.replace("{,}", "."), span))
        elif kind == "thousands":  # A group that starts with 0 is no item of a list.
            pieces.append(Piece("number", found.replace(",", ""), span))
        elif kind != "comment":
            pieces.append(Piece(kind, "\\\\" if found.startswith("\\\\") else found, span))
    if script:
        pieces.append(Piece("sign", "}", Span(len(text) - 1, len(text))))
    return pieces


def _check_length(text: str) -> None:
    """Lists of numbers, such as the counts of 10,000 categories, may pass the usual limit."""
    limit = MAX_CHARACTERS
    if len(text) <= _MAX_WITH_DATA:
        limit += sum(len(run) for run in _DATA.findall(text) if 30 * run.count(",") > len(run))
    if len(text) > limit:
        reason = f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
        raise PastLimit(reason, Span(MAX_CHARACTERS, len(text)))


def _level(character: str) -> str:
    """The script sign that a raised or lowered character implies."""
    return {"<sup": "^", "<sub": "_"}.get(unicodedata.decomposition(character)[:4], "")


def _add_character(pieces: list[Piece], character: str, span: Span) -> None:
    if character in ACCENTS and pieces and pieces[-1].kind in ("letters", "greek", "sign"):
        _accent_last(pieces, character, span)
    elif character in GREEK_LETTERS:
        pieces.append(Piece("greek", GREEK_LETTERS[character], span))
    elif character in "≠…" or (plain := unicodedata.normalize("NFKD", character)) == character:
        pieces.append(Piece("sign", character, span))
    elif "⁄" in plain:
        top, bottom = plain.split("⁄")
        pieces += _placed(rf"\frac{{{top}}}{{{bottom}}}", span)
    elif plain.isdigit() and pieces and pieces[-1].kind == "number" and _level(character):
        pieces[-1] = Piece("number", pieces[-1].text + plain, pieces[-1].span.to(span))
    else:
        name = "" if _level(character) else unicodedata.name(character, "")
        pieces += [Piece("command", font, span) for style, font in _STYLES if style in name][:1]
        for part in plain:
            if part.isascii():
                pieces += _placed(part, span)
            else:
                _add_character(pieces, part, span)


def _accent_last(pieces: list[Piece], accent: str, span: Span) -> None:
    last = pieces.pop()
    if last.kind == "letters" and len(last.text) > 1:
        start, end = last.span
        pieces.append(Piece("letters", last.text[:-1], Span(start, end - 1)))
        last = Piece("letters", last.text[-1], Span(end - 1, end))
    whole = last.span.to(span)
    pieces += [Piece("command", "\\" + ACCENTS[accent], whole), last._replace(span=whole)]


def _placed(text: str, span: Span) -> Iterator[Piece]:
    return (piece._replace(span=span) for piece in scan(text))
