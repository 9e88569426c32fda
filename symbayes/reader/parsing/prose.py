r"""What `\text{…}` and `\mathrm{…}` hold: a name, a word between statements, prose or a formula."""

import re
import unicodedata
from itertools import takewhile

from symbayes.reader import vocabulary as v
from symbayes.reader.parsing.scanner import Piece, scan
from symbayes.reader.spans import Span
from symbayes.reader.tokens import Token, is_letter

Part = Token | list[Piece]
"""A finished token, or pieces that are to be read as mathematics."""

_WORDS = re.compile(r"(?!d.$|.[_,-].$)[A-Za-z][A-Za-z0-9\s.,:;'_-]+")
_LEAD = re.compile(r"[\s,(]*(for (?:all|every|each|any)|[A-Za-z]+)")
_INDEPENDENT = re.compile(r"(i\.? ?i\.? ?d|ind(ep(endent)?)?)\.?\s+")
_SET = re.compile(r"(for )?((all|any|every|each) )?real( numbers?)?")
_INTEGER = re.compile(r"(?:(?:is|are|be) )?(?:an? )?(positive |non-?negative )?integers?[.,]?")


def upright(pieces: list[Piece], font: str, span: Span, after_gap: bool) -> list[Part] | None:
    """The parts of an argument in the font "rm" or "text". None if it is all mathematics."""
    shown = "".join(" " if piece.text in v.SPACES else piece.text for piece in pieces).strip()
    shown = unicodedata.normalize("NFC", shown).replace("\\_", "_")
    is_apart = after_gap or len(pieces) > 1
    joint = v.OTHER_JOINTS.get(shown, "and" if shown in ("e", "y") and is_apart else "")
    if font == "text" and joint:
        return [Token("joint", joint, span)]
    if (lead := _INDEPENDENT.match(shown)) and v.key(shown[lead.end() :]) in v.FAMILY_NAMES:
        return [Token("name", "iid", span, "rm"), Token("name", shown[lead.end() :], span, "rm")]
    if _WORDS.fullmatch(shown) and shown.endswith(":") and v.key(shown) not in v.JOINTS:
        return [*_words(pieces, shown[:-1].rstrip(), font, span), Token("sign", ":", span)]
    if _WORDS.fullmatch(shown):
        return _words(pieces, shown, font, span)
    if font == "text" and len(shown) > 1 and not _is_formula(pieces, shown):
        return _prose(pieces, shown, span)
    return None


def _runs(pieces: list[Piece]) -> list[int]:
    return [n for n, piece in enumerate(pieces) if piece.kind == "letters" and piece.text[1:]]


def _is_formula(pieces: list[Piece], shown: str) -> bool:
    """Whether text such as "Beta(1, 2)" or "E[X]" is mathematics in the wrong font.

    So is a lone word in another script, which is a name, as an English one is.
    """
    if any(piece.kind == "word" for piece in pieces):
        return len(pieces) == 1
    words = [pieces[place].text for place in _runs(pieces)]
    return not words or (v.key(words[0]) in v.KNOWN_WORDS and shown.startswith(words[0] + "("))


def _words(pieces: list[Piece], shown: str, font: str, span: Span) -> list[Part]:
    known = v.key(shown)
    if whole := _INTEGER.fullmatch(shown.lower()):
        marks = {"positive": "^+", "nonnegative": "_0"}.get(v.key(whole[1] or ""), "")
        return [[piece._replace(span=span) for piece in scan(rf"\in\mathbb{{Z}}{marks}")]]
    if known in v.JOINTS and shown != "St":  # Student's t, and not "such that"
        return [Token("joint", v.JOINTS[known], span)]
    if known in v.KNOWN_WORDS or known in v.THE_REST or font == "rm" or len(shown.split()) == 1:
        return [Token("name", shown.rstrip(".,:;"), span, "rm")]
    return _prose(pieces, shown, span)


def _prose(pieces: list[Piece], shown: str, span: Span) -> list[Part]:
    """The words "if $a > 1$" are a condition. So are "for large n", which cannot be read."""
    lead, words = _LEAD.match(shown), Token("prose", shown, span)
    joint = v.JOINTS.get(v.key(lead[1]), "") if lead else ""
    if not lead or joint not in ("if", "where", "and"):
        return [words]
    first = Token("joint", joint, Span(span.start, span.start + 1))
    rest, runs = shown[lead.end() :].strip(), _runs(pieces)
    if not rest:
        return [first]
    if rest.startswith("$") and not shown.startswith("("):
        return [first, pieces[[piece.text for piece in pieces].index("$") :]]
    if len(runs) == len(lead[1].split()) and not shown.startswith("("):
        return [first, pieces[runs[-1] + 1 :]]
    return [first, words]


def with_sets(tokens: list[Token]) -> list[Token]:
    """The tokens with "for all real x" as "for x ∈ ℝ"."""
    for place, token in enumerate(tokens[:-2]):
        if (token.kind, token.text) != ("joint", "if"):
            continue
        said = list(takewhile(_is_word, tokens[place + 1 :]))
        found = _SET.fullmatch(" ".join(word.text for word in said))
        name, *rest = tokens[place + 1 + len(said) :] or [token]
        if found and name.kind == "name" and (not rest or rest[0].sign in (".", ",")):
            span = said[0].span.to(name.span)
            member = [Token("sign", "∈", span), Token("name", "R", span, "bb")]
            return [*tokens[: place + 1], name, *member, *rest]
    return tokens


def _is_word(token: Token) -> bool:
    return token.kind in ("prose", "name") and not is_letter(token.text)
