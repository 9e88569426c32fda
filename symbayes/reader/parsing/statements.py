"""Divide a formula into statements and sides. A side that cannot be parsed costs only itself."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import dropwhile, pairwise, takewhile

from symbayes.reader import syntax as s
from symbayes.reader.macros import Macros
from symbayes.reader.parsing.lexer import tokenize
from symbayes.reader.parsing.matrices import with_grids
from symbayes.reader.parsing.parser import Parser
from symbayes.reader.parsing.problems import gathered
from symbayes.reader.parsing.stack import deep_stack
from symbayes.reader.spans import PastLimit, ReadError, Span, errors_in
from symbayes.reader.tokens import Token, is_letter
from symbayes.reader.vocabulary import CLOSERS, INDEPENDENT, KNOWN_WORDS, OPENERS, RELATIONS, key

Tokens = list[Token]
_BINARY = RELATIONS | {"+", "-", "·", "*", "/"}
_PUNCTUATION = (",", ".", ";", ":", "gap", "&", "row")
_HYPOTHESIS = re.compile(r"null.*|alt.*|hyp.*|.*\d")
_NAMING = re.compile("(the|prior|posterior|likelihood|predictive|marginal|mean|variance|mode)+")
_ITEM = re.compile(r"\([a-i]\)")
_GRID = re.compile(r"\\begin\{[bp]matrix\}(?:(?!\\end).){0,300}&", re.DOTALL)
_LEADERS = ("…", "←", r"\leftarrow", r"\rhd", r"\triangleright")
_ARROWS = {"⇒": "⇒", "∴": "∴", "⇔": "⇔", "∀": "if"}


@lru_cache(maxsize=2048)
def parse(
    text: str, macros: Macros = (), latex: bool | None = None, names: frozenset[str] = frozenset()
) -> s.Formula:
    """The statements of a formula. Only unbalanced braces and passed limits raise an error."""
    remarks: list[Span] = []
    with errors_in(text), deep_stack():
        tokens = tokenize(text, macros, latex, names)
        statements = _statements(
            with_grids(tokens, text) if _GRID.search(text) else tokens, remarks
        )
    return s.Formula(text, tuple([_balanced(one, text) for one in statements]), tuple(remarks))


def statements_of(tokens: Tokens) -> tuple[s.Statement, ...]:
    """The statements in tokens that a caller has adapted."""
    with deep_stack():
        return _statements(tokens, [])


def _balanced(statement: s.Statement, text: str) -> s.Statement:
    sides = [replace(side, span=side.span.balanced(text)) for side in statement.sides]
    return replace(statement, span=statement.span.balanced(text), sides=tuple(sides))


def _span(tokens: Tokens) -> Span:
    return Span(min(token.span.start for token in tokens), max(token.span.end for token in tokens))


def _outer(tokens: Iterable[Token]) -> Iterator[tuple[Token, bool]]:
    """Each token, and whether it is outside all brackets. The outermost brackets are too."""
    depth = 0
    for token in tokens:
        sign = token.sign
        depth -= depth > 0 and sign in CLOSERS
        yield token, not depth
        depth += sign in OPENERS


def _cut(tokens: Tokens, *signs: str) -> list[Tokens]:
    parts: list[Tokens] = [[]]
    for token, outer in _outer(tokens):
        if outer and token.sign in signs:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _is_relation(token: Token) -> bool:
    return token.sign in RELATIONS and token.font != "condition"


def _relates(tokens: Tokens) -> bool:
    return any(outer and _is_relation(token) for token, outer in _outer(tokens))


def _trimmed(tokens: Tokens) -> Tokens:
    kept = [place for place, token in enumerate(tokens) if token.sign not in _PUNCTUATION]
    return tokens[kept[0] : kept[-1] + 1] if kept else []


def _statements(tokens: Tokens, remarks: list[Span]) -> tuple[s.Statement, ...]:
    lines: list[Tokens] = []
    for line in _cut(tokens, "row"):
        is_new = bool(lines) and _relates(lines[-1]) and _starts_left_side(line)
        if not (line := _trimmed(_without_columns(line, remarks, bool(lines)))):
            continue
        if lines and ((line[0].sign in _BINARY and not is_new) or lines[-1][-1].sign in _BINARY):
            repeated = line[0].sign == lines[-1][-1].sign
            lines[-1] += line[repeated:]
        else:
            lines.append(line)
    found: list[s.Statement] = []
    for line in map(_apart_from_zero, lines):
        start = len(found)
        for joint, clause in _clauses(line, "row" if found else ""):
            if joint == "where" and _is_gloss(clause):
                remarks.append(_span(clause))
                continue
            for part in _by_commas(_mark_conditions(clause)):
                found.append(_statement(part, joint))
                joint = joint if joint in ("if", "where") else ","
        if (line[-1].kind, line[-1].text) == ("joint", "otherwise"):
            found[start:] = _zero_otherwise(found[start:])
    return gathered(tuple(found))


def _starts_left_side(line: Tokens) -> bool:
    """Whether a row is like −x &= y, whose minus is in the column of the left sides."""
    first, second, *_ = [*_cut(line, "&"), []]
    is_aligned = any(map(_is_relation, [*first[-1:], *second[:1]]))
    return bool(first and second) and first[0].sign == "-" and is_aligned


def _apart_from_zero(line: Tokens) -> Tokens:
    """The comma of ", 0 otherwise" parts two statements, and not the items of a list."""
    if [token.text for token in line[-3:]] != [",", "0", "otherwise"]:
        return line
    return [*line[:-3], line[-3]._replace(text=";"), *line[-2:]]


def _zero_otherwise(line: list[s.Statement]) -> list[s.Statement]:
    """ "f(x) = 2x for 0 < x < 1, and 0 otherwise" as a formula by cases."""
    if len(line) < 3 or line[-1].sides != (s.Number(line[-1].span, "0"),) or not line[0].signs:
        return line
    first, *conditions, zero = line
    span = first.sides[-1].span.to(zero.span)
    cases = s.Cases(span, (first.sides[-1], zero.sides[0]), (tuple(conditions), ()))
    return [replace(first, span=first.span.to(span), sides=(*first.sides[:-1], cases))]


def _without_columns(line: Tokens, remarks: list[Span], continues: bool) -> Tokens:
    """Drop alignment marks and side comments. A wide space that parts statements becomes ;."""
    line = _without_ending(line if continues else _without_item_mark(line, remarks), remarks)
    cells = [cell for cell in _cut(line, "&", "gap") if _trimmed(cell)]
    if continues and cells and not _relates(line) and _is_remark(cells[0]):
        remarks.append(_span(line))
        return []
    kept: Tokens = []
    related = False
    for place, cell in enumerate(cells):
        if kept and kept[-1].sign not in _BINARY and kept[-1].kind != "joint":
            if (related or continues) and _is_remark(cell):
                remarks.append(_span([token for rest in cells[place:] for token in rest]))
                break
            if (related or kept[-1].sign == ",") and _starts_statement(cell, cells[place + 1 :]):
                kept.append(Token("sign", ";", cell[0].span))
        kept += cell
        related |= _relates(cell)
    return _without_label(kept, remarks) if related else kept


def _without_ending(line: Tokens, remarks: list[Span]) -> Tokens:
    """Drop a last bracket that only names the formula, as "(prior mean)" or a distant "(3)" do."""
    start = max((place for place, token in enumerate(line) if token.sign == "("), default=0)
    if not start or line[-1].sign != ")" or line[start - 1].sign in _BINARY | {"gap", "&"}:
        return line
    inside, space = line[start + 1 : -1], line[start].span.start - line[start - 1].span.end
    is_name = bool(inside) and all(_NAMING.fullmatch(key(token.text)) for token in inside)
    is_number = [token.kind for token in inside] == ["number"] and space > 2
    if not (is_number or (is_name and space)) or not _relates(line[:start]):
        return line
    remarks.append(_span(line[start:]))
    return line[:start]


def _without_label(line: Tokens, remarks: list[Span]) -> Tokens:
    if len(line) > 2 and line[1].sign == ":" and _is_label(line[0].text):
        remarks.append(_span(line[:2]))
        return line[2:]
    return line


def _without_item_mark(line: Tokens, remarks: list[Span]) -> Tokens:
    """Drop the "(a)" or "(i)" that numbers an exercise, if a name or a wide space follows it."""
    if len(line) < 5 or not _ITEM.fullmatch("".join(token.text for token in line[:3])):
        return line
    is_apart = line[3].kind == "name" and line[3].span.start > line[2].span.end
    if line[3].sign != "gap" and not (is_apart and line[4].sign in ("(", "[")):
        return line
    remarks.append(_span(line[:3]))
    return _trimmed(line[3:])


def _is_label(word: str) -> bool:
    """Whether a word before a colon only says what follows, and names no symbol or hypothesis."""
    return len(word) > 2 and not is_letter(word) and not _HYPOTHESIS.fullmatch(key(word))


def _starts_statement(cell: Tokens, later: list[Tokens]) -> bool:
    if cell[0].sign in _BINARY:
        return False
    is_left_side = bool(later) and later[0][0].sign in RELATIONS
    is_bracketed = cell[0].sign == "(" and _relates(_trimmed(cell)[1:-1])
    return is_left_side or is_bracketed or _relates(cell)


def _is_remark(cell: Tokens) -> bool:
    """Whether a cell starts with words, perhaps in brackets, or is a number such as (2.1).

    Dots or an arrow may lead to it.
    """
    cell = _trimmed(cell)
    if (led := list(dropwhile(lambda token: token.text in _LEADERS, cell))) and led != cell:
        return _is_remark(led)
    bracketed = cell[0].sign in ("(", "[") and len(cell) > 2
    first, following = [*cell[bracketed : bracketed + 2], cell[-1]][:2]
    if bracketed and len(cell) == 3 and (first.kind == "number" or first.sign == "*"):
        return True
    if first.kind == "joint":
        return bracketed and first.text not in ("if", "where")
    word = first.kind == "name" and not is_letter(first.text) and first.font == "rm"
    alone = following is first or following.sign in (")", "]")
    unknown = key(first.text) not in KNOWN_WORDS and following.sign not in {"(", *RELATIONS}
    return first.kind == "prose" or (word and (alone or unknown))


def _is_gloss(clause: Tokens) -> bool:
    """Whether a clause only says what a sign is called, as "B is the beta function" does."""
    said = " ".join(token.text for token in clause if token.kind == "prose").split()
    return not _relates(clause) and bool({"function", "functions", "coefficient"} & set(said))


def _at_joints(line: Tokens, joint: str) -> list[tuple[str, Tokens]]:
    """The parts between words, arrows and full stops, each with the joint before it."""
    parts: list[tuple[str, Tokens]] = [(joint, [])]
    for place, (token, outer) in enumerate(_outer(line)):
        after = line[min(place + 1, len(line) - 1)]
        if outer and token.sign == "→" and _relates(parts[-1][1]) and _relates(line[place + 1 :]):
            token = token._replace(text="⇒")
        is_product = (
            token.sign == "." and after.kind != "joint" and after.span.start == token.span.end
        )
        if outer and (token.kind == "joint" or token.sign in _ARROWS):
            parts.append((_ARROWS.get(token.text, token.text), []))
        elif outer and token.sign in (";", ".") and not is_product:
            parts.append((",", []))
        else:
            parts[-1][1].append(token)
    return parts


def _clauses(line: Tokens, joint: str) -> Iterator[tuple[str, Tokens]]:
    waiting = governing = ""
    for word, part in _at_joints(line, joint):
        word = waiting if waiting and word in (",", "and") else word
        if not (part := _trimmed(part)):
            waiting = word
            continue
        waiting = ""
        governing = governing if word in (",", "and") else word
        word = governing if governing in ("if", "where") else word
        inner = _trimmed(part[1:-1])
        wrapped = part[0].sign == "(" and sum(outer for _, outer in _outer(part)) == 2
        if wrapped and word and part[-1].sign == ")" and _relates(inner):
            yield from _clauses(inner, "if")
        else:
            yield word, part


def _by_commas(clause: Tokens) -> list[Tokens]:
    """Part "a = 1, b = 2", but keep "a, b > 0" and "i = 1, …, n" whole."""
    places = [p for p, (token, outer) in enumerate(_outer(clause)) if outer and token.sign == ","]
    places = [place for place in places if clause[place].font != "condition"]
    pieces = [clause[low + 1 : high] for low, high in pairwise([-1, *places, len(clause)])]
    relating = [_relates(piece) for piece in pieces]
    last = max((number for number, relates in enumerate(relating) if relates), default=0)
    cuts, related = [-1], False
    for number, piece in enumerate(pieces[: last + 1]):
        starts = related or (number == 1 and _stands_alone(pieces[0], piece))
        if starts and not (_goes_on_listing(pieces, number) or _shares_bounds(pieces, number)):
            cuts.append(places[number - 1])
            related = False
        related |= relating[number]
    return [p for a, b in pairwise([*cuts, len(clause)]) if (p := _trimmed(clause[a + 1 : b]))]


def _goes_on_listing(pieces: list[Tokens], number: int) -> bool:
    """Whether the piece after a comma belongs to a list or a numeral before it."""
    piece = pieces[number]
    is_item = (
        not piece or piece[0].kind == "number" or "…" in (piece[0].sign, _first(pieces, number))
    )
    return (is_item and not _relates(piece)) or _continues_numeral(pieces[number - 1], piece)


def _shares_bounds(pieces: list[Tokens], number: int) -> bool:
    """Whether the piece is within "0 < x, y < 1", where both letters have both bounds."""
    related = [place for place, piece in enumerate(pieces) if _relates(piece)]
    before, after = [x for x in related if x < number][-1:], [x for x in related if x >= number][:1]
    halves = [_cut(pieces[place], "<", "≤") for place in (*before, *after)]
    if len(halves) != 2 or any(len(half) != 2 or not all(half) for half in halves):
        return False
    (low, first), (last, _) = halves
    is_number = all(token.kind != "name" for token in low)
    return is_number and first[0].kind == last[0].kind == "name" and not _relates(first + last)


def _continues_numeral(before: Tokens, piece: Tokens) -> bool:
    """Whether a comma is within a numeral, as in "184,756 = …" but not "a=1,0<x<1"."""
    if not before or not piece or {before[-1].kind, piece[0].kind} != {"number"}:
        return False
    is_equation = next((token.sign for token in piece if _is_relation(token)), "") in ("=", "≈")
    is_tight = piece[0].span.start == before[-1].span.end + 1
    return is_tight and (is_equation or len(piece[0].text.partition(".")[0]) == 3)


def _stands_alone(first: Tokens, second: Tokens) -> bool:
    """Whether a formula with no relation is whole, as in "E[Xʳ], r > 0" but not "a, b > 0"."""
    if _relates(first) or not _relates(second) or len(_cut([*first, *second], "∣", "|", "~")) > 1:
        return False
    return any(token.sign in ("(", "[", "frac") for token in first) or second[0].kind == "number"


def _first(pieces: list[Tokens], number: int) -> str:
    return pieces[number - 1][0].sign if number and pieces[number - 1] else ""


def _mark_conditions(clause: Tokens) -> Tokens:
    """In "θ | x = 3, y = 2 ~ …", all that is between the bar and the ~ belongs to one side."""
    marked = list(clause)
    held: list[int] | None = None
    for place, (token, outer) in enumerate(_outer(clause)):
        if outer and token.sign in ("∣", "|"):
            held = [] if held is None or token.sign == "∣" else None
        elif outer and held is not None and token.sign == "~":
            for inner in held:
                marked[inner] = clause[inner]._replace(font="condition")
            held = None
        elif outer and held is not None and token.sign in (*RELATIONS, ","):
            held.append(place)
    return marked


def _statement(tokens: Tokens, joint: str) -> s.Statement:
    sides: list[Tokens] = [[]]
    relations: Tokens = []
    span = _span(tokens)
    for token, outer in _outer(tokens):
        if outer and _is_relation(token):
            relations.append(token)
            sides.append([])
        elif not (outer and token.kind == "name" and _says_independent(token, relations)):
            sides[-1].append(token)
    places = [relation.span for relation in (*relations[:1], *relations)] or [span]
    nodes = [_side(side, place) for side, place in zip(sides, places, strict=True)]
    for place, (side, relation) in enumerate(zip(sides, relations, strict=False)):
        if relation.sign == "~" and side and side[-1].sign == ",":
            nodes[place] = s.Unread(places[place], "nothing follows this comma", side[-1].span)
    return s.Statement(span, tuple(nodes), tuple(relations), joint.replace("∴", "⇒"), joint == "∴")


def _says_independent(token: Token, relations: Tokens) -> bool:
    word = key(token.text)
    return word == "iid" or (word in INDEPENDENT and bool(relations) and relations[-1].text == "~")


def _side(tokens: Tokens, beside: Span) -> s.Node:
    kept: Tokens = []
    keeps_rows = [False]
    for place, token in enumerate(tokens):
        sign = token.sign
        if sign in OPENERS:
            keeps_rows.append(sign == "cases" or token.font == "matrix" or keeps_rows[-1])
        elif sign in CLOSERS and len(keeps_rows) > 1:
            keeps_rows.pop()
        if sign == "&" and not keeps_rows[-1] and _joins_events(kept, tokens[place + 1 :]):
            kept.append(token._replace(text=","))
        elif keeps_rows[-1] or sign not in ("&", "gap", "row"):
            kept.append(token)
    if not (kept := _trimmed(kept)):
        return s.Unread(beside, "one side of this relation is missing", beside)
    span = _span(kept)
    if any(outer and token.sign in ("over", "choose") for token, outer in _outer(kept)):
        kept = [Token("sign", "{", kept[0].span), *kept, Token("sign", "}", kept[-1].span)]
    try:
        return Parser(kept, _cases).whole()
    except PastLimit:
        raise
    except ReadError as error:
        return s.Unread(span, error.reason, error.span)


def _joins_events(before: Tokens, after: Tokens) -> bool:
    """Whether an & within brackets means "and", as in P(X > 0 & Y > 0)."""
    halves = (
        list(takewhile(lambda token: token.sign not in ("(", "[", ")", "]", ","), half))
        for half in (before[::-1], after)
    )
    return all(any(map(_is_relation, half[1:])) for half in halves)


def _cases(tokens: Tokens, span: Span) -> s.Node:
    values, conditions = [], []
    for line in filter(_trimmed, _cut(tokens, "row")):
        value, *cells = _cut(line, "&")
        values.append(_side(value, span))
        conditions.append(_statements([token for cell in cells for token in cell], []))
    return s.Cases(span, tuple(values), tuple(conditions))
