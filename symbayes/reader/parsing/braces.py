"""Braces that are not arguments print as nothing, so `(1-x{)}^{b-1}` is `(1-x)^{b-1}`."""

from itertools import pairwise, takewhile

from symbayes.reader.tokens import Token, is_letter
from symbayes.reader.vocabulary import CLOSERS, KNOWN_WORDS, OPENERS, RELATIONS, key

_INVERSE = ("inv", "inverse", "scaledinv", "scaleinv", "scaledinverse")
_TAKES_GROUP = ("/", "∈", "√", "**")
_LOOSE = RELATIONS | {"+", "-", ",", "row", "&"}


def dissolve_braces(tokens: list[Token]) -> list[Token]:
    """Drop the braces that do not hold one factor together, and settle the signs with two uses."""
    dropped: set[int] = set()
    opened: list[tuple[int, list[Token]]] = [(-1, [])]
    for place, token in enumerate(tokens):
        if token.sign == "{":
            opened.append((place, []))
        elif token.sign == "}" and len(opened) > 1:
            start, inside = opened.pop()
            before = tokens[start - 1] if start else None
            after = tokens[place + 1] if place + 1 < len(tokens) else None
            if token.font in ("argument", "index") or _holds(token, inside, before, after):
                opened[-1][1].append(token._replace(kind="group"))
            else:
                dropped |= {start, place}
                if place == start + 2:
                    whole = tokens[start].span.to(token.span).to(inside[0].span)
                    tokens[start + 1] = inside[0]._replace(span=whole)
                opened[-1][1].extend(inside)
        else:
            opened[-1][1].append(token)
    return _settled([token for place, token in enumerate(tokens) if place not in dropped])


def _holds(brace: Token, inside: list[Token], before: Token | None, after: Token | None) -> bool:
    scripted = after is not None and after.sign in ("^", "_", "!", "'")
    if not inside:
        return scripted and (before is None or before.kind == "sign" or after.sign == "_")  # type: ignore[union-attr]
    depth, signs = 0, set()
    for token in inside:
        if not depth:
            signs.add(token.sign)
        depth += (token.sign in OPENERS) - (token.sign in CLOSERS)
        if depth < 0:
            return False
    if depth or len(inside) == 1:
        return False
    if signs & {"over", "choose"}:
        return True
    if brace.font == "labelled":
        return not signs & RELATIONS
    if before and (before.sign in _TAKES_GROUP or _is_function(before)):
        return inside[0].sign not in ("(", "[", "\\{") or inside[-1].sign not in CLOSERS
    return scripted and not signs & _LOOSE and not signs & {"∑", "∏", "∫"}


def _is_function(token: Token) -> bool:
    is_word = token.kind == "name" and (not is_letter(token.text) or token.font == "bb")
    return is_word or token.kind == "unknown"


def _settled(tokens: list[Token]) -> list[Token]:
    r"""`\[ … \]` round everything is no bracket. TeX's `~` is a space unless a family follows."""
    if len(tokens) > 1 and tokens[0].font == tokens[-1].font == "display" and tokens[0].sign == "[":
        tokens = tokens[1:-1]
    kept: list[Token] = []
    related, barred, depth = False, False, 0
    for place, token in enumerate(tokens):
        depth += (token.sign in OPENERS) - (token.sign in CLOSERS)
        if token.font == "tie":
            if related or not kept or not _precedes_family(*tokens[place : place + 3]):
                continue
        elif token.sign == "=" and kept and kept[-1].sign == ":":
            token = token._replace(text=":=", span=kept.pop().span.to(token.span))
        # The = of a sum's limit, or of a value after a bar, does not relate two sides.
        if token.sign in (",", "row", "∣", "|"):
            related, barred = False, token.sign != "row" and (barred or token.sign != ",")
        elif token.sign in RELATIONS and depth <= 0:
            related, barred = token.sign == "~" or not barred, barred and token.sign != "~"
        kept.append(token)
    return _as_operators(_with_joined_names(kept))


def _precedes_family(tie: Token, *following: Token) -> bool:
    name, after, *_ = *following, tie, tie
    is_family = len(name.text) > 1 or name.text in "NUt" or name.font == "cal"
    is_spaced = name.span.start > tie.span.end and after.sign in ("_", "^", "[")
    is_called = after.sign == "(" or _is_log_normal(name, after)
    return is_family and name.kind == "name" and (is_called or is_spaced)


def _is_log_normal(*pair: Token) -> bool:
    return " ".join(key(x.text) for x in pair) in ("ln n", "log n", "ln normal", "log normal")


def _with_joined_names(tokens: list[Token]) -> list[Token]:
    """Names whose halves are set in different type: Inv-χ², Inv-Γ, ℬe, 𝕍ar, and ln N after ~."""
    joined: list[Token] = []
    place = 0
    while place < len(tokens):
        name, stop = _joined_name(tokens, place)
        token = tokens[place]
        whole = token.span.to(tokens[stop - 1].span)
        joined.append(Token("name", name, whole, "rm") if name else token)
        place = stop
    return joined


def _joined_name(tokens: list[Token], place: int) -> tuple[str, int]:
    first = tokens[place]
    if place and tokens[place - 1].sign == "~" and _is_log_normal(*tokens[place : place + 2]):
        signs = [token.sign for token in tokens[place + 2 :]]
        if signs[:1] == ["("] and {"|", "∣", ";"}.isdisjoint(takewhile(")".__ne__, signs)):
            return "LogNormal", place + 2
    elif first.kind == "name" and key(first.text) in _INVERSE:
        start = place + 1 + (place + 1 < len(tokens) and tokens[place + 1].sign == "-")
        for rest, name, count in (("chi^{2}", "invchi2", 5), ("Gamma", "InvGamma", 1)):
            if "".join(one.text for one in tokens[start : start + count]) == rest:
                return name, start + count
    elif first.kind == "name" and first.font in ("cal", "bb") and len(first.text) == 1:
        rest_of = list(takewhile(lambda one: one.kind == "name", tokens[place + 1 : place + 5]))
        word, stop = first.text + "".join(one.text for one in rest_of), place + 1 + len(rest_of)
        is_called = stop < len(tokens) and tokens[stop].sign in ("(", "[")
        if rest_of and is_called and word[1:].islower() and key(word) in KNOWN_WORDS:
            return word, stop
    return "", place + 1


def _as_operators(tokens: list[Token]) -> list[Token]:
    """Σ and Π where ∑ and ∏ are meant, and the interval ]a, b[."""
    for place, (token, following) in enumerate(pairwise(tokens)):
        if token.kind == "name" and token.text in ("Sigma", "Pi") and not token.font:
            signs = [one.sign for one in tokens[place + 1 : place + 16]]
            is_ranged = signs[0] == "_" and "}" in signs[:-1]
            stop = signs.index("}") + 1 if is_ranged else 0
            after = tokens[place + 1 + stop]
            starts = after.kind == "name" or after.sign in ("(", "frac", "|", "|(")
            if "=" in signs[:stop] or (starts and "_" in signs[stop : stop + 4 + is_ranged]):
                tokens[place] = Token("sign", "∑" if token.text == "Sigma" else "∏", token.span)
        elif token.sign == "∈" and following.sign == "]":
            tokens[place + 1] = following._replace(text="(")
    return tokens
