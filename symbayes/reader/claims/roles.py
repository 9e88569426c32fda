"""Which statements of a claim are claimed, and which are assumed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from symbayes.reader import syntax as s
from symbayes.reader.givens import facts
from symbayes.reader.givens.definitions import signature
from symbayes.reader.givens.sorting import has_quantity
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.tokens import is_letter
from symbayes.reader.written import Written, lone, names_in, symbols_in, written

_USUAL_FUNCTIONS = ("B", "Gamma", "gamma", "beta", "psi", "Psi", "I", "Phi")
_ASSUMING = ("if", "where")
_UNCHECKABLE = ("or", "⇔", "otherwise", "as")


@dataclass(frozen=True)
class Part:
    """Statements that are claimed under premises. `case` tells the parts of one claim apart."""

    claims: tuple[s.Statement, ...]
    premises: tuple[s.Statement, ...]
    case: str = ""


def roles(
    statements: Sequence[s.Statement], scope: Namespace
) -> tuple[list[s.Statement], list[s.Statement]]:
    """The claims, and the premises: what precedes a ⇒, follows "if" or "where", or is an aside."""
    arrow = max((n for n, one in enumerate(statements) if one.joint == "⇒"), default=0)
    candidates = [one for one in statements[arrow:] if one.joint not in _ASSUMING]
    stating = [one for one in candidates if not _is_introduction(one, scope)]
    main = (stating or candidates or statements[-1:])[0]
    claims: list[s.Statement] = []
    premises: list[s.Statement] = []
    for place, one in enumerate(statements):
        is_aside = one.joint not in _UNCHECKABLE and _is_aside(one, main, scope)
        assumed = place < arrow or one.joint in _ASSUMING or is_aside
        continues = place > 0 and statements[place - 1].joint == one.joint == "if"
        assumed &= not (continues and one.signs == ("=",) and has_quantity(scope, one))
        (premises if assumed and one is not main else claims).append(one)
    return claims, premises


def asserted(statements: Sequence[s.Statement], part: Part, scope: Namespace, text: str) -> Part:
    """The part with the A of "A, so B" claimed too, if both are about quantities or A is closed.

    In "E[X] = 1/2, so a = b", A is an equation to be solved, and stays a premise. The B of
    "A with B" is claimed too, if it equates a quantity and has no new name to define.
    """
    last = max((n for n, one in enumerate(statements) if one.conclusion), default=0)
    is_deduction = any(has_quantity(scope, one) for one in part.claims)
    stated = [
        one
        for one in statements[:last]
        if one in part.premises and one.joint not in _ASSUMING and "~" not in one.signs
        if (is_deduction and has_quantity(scope, one)) or not symbols_in(one)
    ]
    added = [
        one
        for one in part.premises
        if one.joint == "where" and set(one.signs) <= {"=", "≈"}
        if re.search(r"\bwith\b", text[part.claims[-1].span.end : one.span.start + 1])
        if has_quantity(scope, one) and all(scope.knows(x) for x in map(lone, one.sides) if x)
    ]
    rest = [one for one in part.premises if one not in (*stated, *added)]
    return Part((*stated, *part.claims, *added), tuple(rest))


def _is_introduction(one: s.Statement, scope: Namespace) -> bool:
    """Whether the statement gives the distribution of a variable that is new."""
    left = written(one.sides[0])
    is_new = left is not None and not scope.knows(left.name) and left.stem not in scope.random
    return one.signs == ("~",) and is_new and not scope.knows(f"{lone(s.core(one.sides[0]))}^2")


def _is_aside(one: s.Statement, main: s.Statement, scope: Namespace) -> bool:
    """Whether a statement beside the main one restricts or defines a symbol of it."""
    if facts.is_condition(one):
        return not has_quantity(scope, one)
    if (defined := signature(one.sides[0])) and one.signs in (("=",), (":=",)):
        head = written(s.factors(one.sides[0])[0])
        is_usual = head is None or defined[0] in _USUAL_FUNCTIONS or has_quantity(scope, one)
        return not is_usual and defined[0] in names_in(main) and is_letter(defined[0].split("_")[0])
    left = written(one.sides[0])
    if left is None or set(one.signs) - {"=", ":="} or not one.signs:
        return _is_introduction(one, scope)
    if not scope.knows(left.name) and any(_is_like(left, other) for other in symbols_in(main)):
        return True
    if lone(main.sides[0]) or left.name in scope.named or has_quantity(scope, one):
        return False
    parameters = {symbol.name for v in scope.variables.values() for symbol in v.dist.free}
    return not symbols_in(one.sides[-1]) or names_in(one) <= parameters


def _is_like(one: Written, other: Written) -> bool:
    """Whether two symbols are the same but for their last subscript, as αᵢ and αⱼ are."""
    same_shape = one.stem == other.stem and len(one.parts) == len(other.parts)
    return same_shape and one.parts[:-1] == other.parts[:-1]


def directions(statements: Sequence[s.Statement]) -> list[Part]:
    """The two implications that A ⇔ B claims, or none. What follows "if" is assumed in both."""
    arrows = [place for place, one in enumerate(statements) if one.joint == "⇔"]
    if len(arrows) != 1:
        return []
    start = max((n for n, one in enumerate(statements[: arrows[0]]) if one.joint == "⇒"), default=0)
    halves: tuple[list[s.Statement], list[s.Statement]] = [], []
    shared = list(statements[:start])
    for place, one in list(enumerate(statements))[start:]:
        own = shared if one.joint in _ASSUMING else halves[place >= arrows[0]]
        own.append(replace(one, joint="") if place == arrows[0] else one)
    left, right = halves
    return [
        Part(tuple(right), (*shared, *left), "from left to right"),
        Part(tuple(left), (*shared, *right), "from right to left"),
    ]
