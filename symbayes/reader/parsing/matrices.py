"""Tokens as a formula with matrices needs them: grids of cells, norms, and Σ as a letter."""

import re
from itertools import pairwise

from symbayes.reader.macros import defined_in
from symbayes.reader.tokens import Token
from symbayes.reader.vocabulary import CLOSERS, OPENERS, RELATIONS, words

OPERATORS = words("tr Tr trace Trace det Det logdet diag Diag vec dim rank inv norm nabla")
MACROS = defined_in(
    "".join(
        rf"\DeclareMathOperator\{name}{{{name}}}" for name in OPERATORS - {"vec", "inv", "norm"}
    )
    + r"\DeclareMathOperator\otimes{kron}\DeclareMathOperator\odot{hadamard}\let\circ\odot"
    + r"\DeclareMathOperator\argmin{argmin}\let\vdots\ldots\let\ddots\ldots"
    + r"\let\lVert\|\let\rVert\|\def\hline{}\def\norm#1{\|#1\|}\def\inv{^{-1}}\def\trans{^\top}"
)
"""Commands that only a formula with matrices uses. An author's own definitions come first."""

_NAMES = {"∇": "nabla", "⊗": "kron", "⊙": "hadamard", "∘": "hadamard", "⊤": "T"}
_NAMES |= {r"\T": "T", r"\transpose": "T", r"\dagger": "dagger", "†": "dagger"}
_ENVIRONMENT = re.compile(r"\\(begin|end)\{([bBv]|[bp]?small)?matrix\}")
_GRID_FOLLOWS = re.compile(r"\s*\\begin\{(array|matrix|smallmatrix)\}")
_LETTER = re.compile(r"\\(?:var)?(Sigma|Pi)|[ΣΠ]|Sigma|Pi")
_FAMILY_IN_WORDS = re.compile(r"(?:multivariate|matrix|inverse|normal)[ -][\w -]+", re.IGNORECASE)


def for_matrices(tokens: list[Token], text: str) -> list[Token]:
    named = [_as_name(tokens, place, text) for place in range(len(tokens))]
    marked = _with_stars(_with_minus_marks(_respelled(named)))
    return _with_norms(with_grids(_with_script_words(marked), text))


def _as_name(tokens: list[Token], place: int, text: str) -> Token:
    token = tokens[place]
    if token.kind == "unknown" and token.text in _NAMES:
        return Token("name", _NAMES[token.text], token.span, "rm")
    if token.kind == "prose" and _FAMILY_IN_WORDS.fullmatch(token.text):
        return Token("name", token.text, token.span, "rm")
    if token.sign in ("∑", "∏") and _LETTER.search(token.span.of(text)):
        signs = [one.sign for one in tokens[place + 1 : place + 6]]
        is_ranged = signs[3:4] == ["="] or _binds_index(tokens, place)
        if signs[:2] != ["_", "{"] or not is_ranged:
            return Token("name", "Sigma" if token.sign == "∑" else "Pi", token.span)
    return token


def _binds_index(tokens: list[Token], place: int) -> bool:
    """Whether the i of S = Σᵢ xᵢxᵢᵀ runs, as it must if no other part of the equation has an i."""
    texts = [one.text for one in tokens]
    index, start = "".join(texts[place + 3 : place + 5]), place + 5
    stop = texts.index("=", start) if "=" in texts[start:] else len(texts)
    own = {*texts[start:stop]} - {*texts[:place], *texts[stop:]}
    return index in ("i}", "n}") and "=" in texts and index[0] in own


def _respelled(tokens: list[Token]) -> list[Token]:
    """A.T @ B is AᵀB, ∬ is ∫∫, and Δt is one number."""
    found: list[Token] = []
    for token, after in pairwise([*tokens, *tokens[:1]]):
        if token.sign == "." and after.text == "T" and after.span.start == token.span.end:
            found.append(_sign("**", token))
        elif token.text == "t" and found and found[-1].text == "Delta" and after.sign != "_":
            brace = _sign("{", token)._replace(font="argument")
            found += [_sign("_", token), brace, token, brace._replace(text="}")]
        elif token.text != "@":
            found += [_sign("∫", token)] * 2 if token.sign == "∬" else [token]
    return found


def _with_minus_marks(tokens: list[Token]) -> list[Token]:
    """The minus of P^- marks a prediction, where that of P^-1 starts a power."""
    found = list(tokens)
    for place in reversed(range(len(tokens) - 1)):
        raised, minus, *rest = tokens[place : place + 3]
        starts = "1234T" if tokens[place - 1].text[:1].isupper() else "1234T("
        is_power = rest and rest[0].span.start == minus.span.end and rest[0].text in starts
        if (
            (raised.sign, minus.sign) == ("**", "-")
            and not is_power
            and not (rest and rest[0].kind == "number")
        ):
            found[place : place + 2] = [
                _sign("^", raised),
                _sign("{", minus),
                minus,
                _sign("}", minus),
            ]
    return found


def _with_stars(tokens: list[Token]) -> list[Token]:
    """A star at an end of a subscript is a label, as in K_{**}, and so is that of V^{*-1}."""
    found: list[Token] = []
    groups: list[str] = []
    signs = ["", *[token.sign for token in tokens], ""]
    for token, before, after in zip(tokens, signs, signs[2:], strict=False):
        groups = (
            [*groups, before] if token.sign == "{" else groups[: -1 if token.sign == "}" else None]
        )
        is_label = groups[-1:] == ["_"] and (before in ("{", ",") or after in ("}", ","))
        stars = len(token.sign) if is_label and token.sign in ("*", "**") else 0
        found += [Token("name", "star", token.span)] * stars or [token]
        if groups[-1:] == ["^"] and (before, token.sign, after) == ("{", "*", "-"):
            found += [_sign(sign, token) for sign in "}^{"]
    return found


def _with_script_words(tokens: list[Token]) -> list[Token]:
    """Script capitals in one pair of braces are one name, as that of the matrix Normal is."""
    found: list[Token] = []
    for token in tokens:
        last = found[-1] if found else token
        if found and last.font == token.font == "cal" and last.span.end >= token.span.start:
            found[-1] = last._replace(text=last.text + token.text, span=last.span.to(token.span))
        else:
            found.append(token)
    return found


def with_grids(tokens: list[Token], text: str) -> list[Token]:
    """A matrix written out becomes [a : b ; c : d]."""
    found: list[Token] = []
    grids = [False]
    for token in _with_brackets(tokens):
        sign = token.sign
        if sign in OPENERS:
            grids.append(token.font == "matrix" or bool(_GRID_FOLLOWS.match(text, token.span.end)))
            if grids[-1]:
                found += [_sign("|(", token)] * (sign == "|(")
                token = _sign("[", token)
        elif sign in CLOSERS and len(grids) > 1:
            if grids.pop():
                found[-1:] = [last for last in found[-1:] if last.sign != ";"]
                found += [_sign("]", token)] * (sign == ")|")
                token = token if sign == ")|" else _sign("]", token)
        elif grids[-1] and sign in ("&", "row"):
            token = _sign(":" if sign == "&" else ";", token)
        found.append(token)
    return found


def _with_brackets(tokens: list[Token]) -> list[Token]:
    found = []
    for token in tokens:
        match = _ENVIRONMENT.fullmatch(token.text) if token.kind == "unknown" else None
        if not match:
            found.append(token)
        elif match[2] not in (None, "small"):
            sign = (("|(", ")|") if match[2] == "v" else "[]")[match[1] == "end"]
            found.append(Token("sign", sign, token.span, "matrix"))
    return found


def _sign(text: str, like: Token) -> Token:
    return Token("sign", text, like.span)


def _with_norms(tokens: list[Token]) -> list[Token]:
    """‖x‖ and ||x|| become norm(x). One double bar alone is that of a divergence."""
    changes: dict[int, list[Token]] = {}
    bars: list[list[int]] = [[]]
    for place, token in enumerate([*tokens, Token("sign", "=", tokens[0].span)] if tokens else []):
        if token.sign in ("|", "‖"):
            bars[-1].append(place)
        elif token.sign in OPENERS:
            bars.append([])
        elif token.sign in CLOSERS or token.sign in RELATIONS:
            changes |= _paired(tokens, bars[-1])
            bars[-1:] = [] if token.sign in CLOSERS and len(bars) > 1 else [[]]
    return [new for place, token in enumerate(tokens) for new in changes.get(place, [token])]


def _paired(tokens: list[Token], bars: list[int]) -> dict[int, list[Token]]:
    singles = [place for place in bars if tokens[place].sign == "|"]
    doubles = [(place, place) for place in bars if place not in singles]
    pairs = list(zip(singles[::2], singles[1::2], strict=False))
    if not len(singles) % 4 and all(second == first + 1 for first, second in pairs):
        doubles = sorted(doubles + pairs)
    changes: dict[int, list[Token]] = {}
    for number, (first, last) in enumerate(doubles if len(doubles) % 2 == 0 else ()):
        span = tokens[first].span.to(tokens[last].span)
        opening = [Token("name", "norm", span, "rm"), Token("sign", "(", span)]
        changes |= {last: [], first: [Token("sign", ")", span)] if number % 2 else opening}
    return changes
