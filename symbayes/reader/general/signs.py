"""Parse a text with the signs for events and independence, which other formulas do not have."""

import re
from functools import lru_cache

from symbayes.reader import syntax as s
from symbayes.reader.macros import Macros
from symbayes.reader.parsing.lexer import tokenize
from symbayes.reader.parsing.statements import statements_of
from symbayes.reader.tokens import Token
from symbayes.reader.vocabulary import CLOSERS, OPENERS

_SIGNS = {
    spelling: sign
    for sign, spellings in {
        "∩": r"\cap \land \wedge \& ∩ ∧",
        "∪": r"\cup \lor \vee ∪ ∨",
        "∖": r"\setminus \backslash \smallsetminus ∖",
        "¬": r"\neg \lnot ¬ not",
        "⊥": r"\indep \independent \ci \Perp \upmodels \bot ⟂ ⊥",
        "△": r"\triangle \bigtriangleup \oplus △ ⊕",
    }.items()
    for spelling in spellings.split()
}
_NAMES = {
    r"\complement": "c", "∁": "c", r"\emptyset": "∅", r"\varnothing": "∅", "∅": "∅", r"\P": "P",
    r"\bigcup": "union", "⋃": "union", r"\bigcap": "intersection", "⋂": "intersection",
}  # fmt: skip
_RUNS: dict[str | None, str] = {"∪": "union", "∩": "intersection"}
_SUBSETS = (r"\subset", r"\subseteq", "⊂", "⊆")
_BEFORE_OPERAND = ("(", "[", "\\{", "|", "∣", ",", "∩", "∪")
_RESULTS = {"+": "positive", "-": "negative"}
_NEGATED_WORD = re.compile(r"not\s+(\w+)")


@lru_cache(maxsize=512)
def parse_rule(text: str, macros: Macros = ()) -> tuple[s.Statement, ...]:
    tokens: list[Token] = []
    depth = 0
    for token in tokenize(text, macros, None, frozenset(["not"])):
        depth += (token.sign in OPENERS) - (token.sign in CLOSERS)
        before = tokens[-1].sign if tokens else ""
        is_alone = len(tokens) > 1 and tokens[-2].sign in _BEFORE_OPERAND
        if before in _RESULTS and is_alone and token.sign in (")", "|", "∣"):  # as in P(D | +)
            tokens[-1] = tokens[-1]._replace(kind="name", text=_RESULTS[before])
        if depth and token.kind == "joint" and "given" in token.span.of(text):
            token = Token("sign", "∣", token.span)
        tokens += [one for one in _adapted(token, before, depth) if not one.sign == before == "⊥"]
    return statements_of(tokens)


def _adapted(token: Token, before: str, depth: int) -> list[Token]:
    kind, text, span, _ = token
    if _SIGNS.get(text) in _RUNS and before in _BEFORE_OPERAND:  # as in P(∪ᵢ Aᵢ)
        return [Token("name", _RUNS[_SIGNS[text]], span)]
    if text in _SIGNS:
        return [Token("sign", _SIGNS[text], span)]
    if text in _SUBSETS:
        return [Token("sign", "→", span, "subset")]
    if text in _NAMES:
        return [Token("name", _NAMES[text], span)]
    if depth and (kind, text) == ("joint", "or"):
        return [Token("sign", "∪", span)]
    if token.sign in ("~", "!") and before in _BEFORE_OPERAND and token.font != "tie":
        return [Token("sign", "¬", span)]
    if token.sign == "~" and before in _BEFORE_OPERAND and depth:
        return [token._replace(kind="unknown")]  # A space to TeX, and "not" to some authors.
    if kind == "prose" and (word := _NEGATED_WORD.fullmatch(text)):
        return [Token("sign", "¬", span), Token("name", word[1], span)]
    return [token]
