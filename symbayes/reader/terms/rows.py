"""Factors side by side: how far a slash, or a function with no brackets, reaches."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import takewhile

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.terms import Term
from symbayes.reader import syntax as s
from symbayes.reader.parsing.lexer import is_latex
from symbayes.reader.shapes import with_densities
from symbayes.reader.spans import MAX_DEPTH, ReadError, too_deep
from symbayes.reader.terms import integrals, operators
from symbayes.reader.terms.ellipses import run_at
from symbayes.reader.terms.functions import indicator
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.numerals import arithmetic
from symbayes.reader.tokens import is_letter
from symbayes.reader.written import written

Items = Sequence[s.Node]


@dataclass(frozen=True)
class _Factor:
    """`sign` stands before it, and is empty for none. Dots have no `value`."""

    sign: str
    value: Term | None
    first: s.Node
    last: s.Node


def is_spaced(m: Meaning, left: s.Node, right: s.Node) -> bool:
    """Whether the author left a space that TeX does not need, as in "1/B x" but not "1/\\pi x"."""
    between = m.text[left.span.end : right.span.start]
    needed = "\\" in left.span.of(m.text)[-9:] and m.text[left.span.end - 1 :][:1].isalpha()
    return bool(between) and not (needed and between == " ")


def product(m: Meaning, items: Items) -> Term:
    items, last = integrals.one_at_a_time(with_densities(items)), items[-1]
    if isinstance(last, s.Script) and s.is_sign(last.base, "|") and len(items) > 1:
        return integrals.evaluated(m, s.part_of(items, 0, -1), last)
    factors = _factors(m, arithmetic(m, _with_long_exponents(m, items)))
    while dots := [n for n, factor in enumerate(factors) if factor.value is None]:
        factors = _without_dots(m, factors, dots[0])
    if sum(factor.sign == "/" for factor in factors) > MAX_DEPTH:
        raise too_deep(last.span)
    groups: list[list[Term]] = [[]]
    place = 0
    while place < len(factors):
        sign = factors[place].sign
        stop = _divisor_end(m, factors, place) if sign == "/" else place + 1
        values = [factor.value for factor in factors[place:stop] if factor.value is not None]
        if sign == "/":
            groups[-1] = [t.Div(_joined(groups[-1]), _joined(values))]
        elif sign and groups[-1] and isinstance(groups[-1][-1], t.Div):
            groups.append(values)
        else:
            groups[-1] += values
        place = stop
    return _joined([value for group in groups for value in group])


def _with_long_exponents(m: Meaning, items: Items) -> Items:
    """In plain text, the exponent of e^-λx runs on over the letters that touch it."""
    for place, item in enumerate(items[:-1]):
        if not isinstance(item, s.Script) or not item.above or not s.is_name(item.base, "e"):
            continue
        if not re.match(r"e\^-" if is_latex(m.text) else r"e\^[^({]", item.span.of(m.text)):
            continue
        ends = [place + 1]
        while ends[-1] < len(items) and not is_spaced(m, *items[ends[-1] - 1 : ends[-1] + 1]):
            ends.append(ends[-1] + 1)
        usual = next((end for end in ends[:-1] if not isinstance(items[end], s.Name)), ends[-1])
        ends = [end for end in ends if not isinstance(items[end - 1], s.Sign)]

        def note(end: int, item: s.Node = item) -> str:
            return f"{m.quote(item, items[end - 1])} read as one power"

        if (end := m.choose_end("exponent", item.span, usual, ends[:4], note)) > place + 1:
            power = s.row([s.Fence(item.above.span, "{", item.above, "}"), *items[place + 1 : end]])
            longer = s.Script(item.span.to(power.span), item.base, above=power)
            return [*items[:place], longer, *_with_long_exponents(m, items[end:])]
    return items


def _joined(values: list[Term]) -> Term:
    return t.Mul(tuple(values)) if len(values) > 1 else values[0]


def _factors(m: Meaning, items: Items) -> list[_Factor]:
    found: list[_Factor] = []
    place, sign = 0, ""
    while place < len(items):
        item, before = items[place], found[-1].last if found else None
        if isinstance(item, s.Sign) and item.text in ("·", "*", "/"):
            if not found or sign or place + 1 == len(items):
                raise ReadError("this sign needs a factor on each side", item.span)
            place, sign = place + 1, item.text
            continue
        value, stop = _factor(m, items, place, sign)
        if isinstance(before, s.Number):
            is_numeral = isinstance(item, s.Number) and stop == place + 1
            if is_numeral and not sign and "{" not in m.quote(item):
                raise ReadError("two numbers stand side by side", before.span.to(item.span))
            if value is None and stop == len(items):
                return [*found[:-1], _cut_short(found[-1], item)]
        found.append(_Factor(sign, value, item, items[stop - 1]))
        place, sign = stop, ""
    return _with_powers_of_ten(found)


def _factor(m: Meaning, items: Items, place: int, sign: str) -> tuple[Term | None, int]:
    """The factor that starts here, or None for dots, and where it ends."""
    item, *following = items[place : place + 2]
    if s.is_sign(item, "…"):
        return None, place + 1
    if following and item == s.Number(item.span, "1"):
        if isinstance(statement := s.inside(following[0]), s.Related):
            return indicator(m, statement), place + 2
    elif following and s.is_sign(item, "√"):
        inner, stop = m.factor(items, place + 1)
        ends = [
            *takewhile(
                lambda n: not is_spaced(m, *items[n - 2 : n]), range(stop + 1, len(items) + 1)
            )
        ]
        end = m.choose_end(
            "root", item.span, stop, [n for n in ends[:4] if not isinstance(items[n - 1], s.Sign)],
            lambda end: f"{m.quote(item, items[end - 1])} read as one root",
        )  # fmt: skip
        return f.sqrt(inner if end == stop else m.term(s.part_of(items, place + 1, end))), end
    with m.setting(point=None if sign == "/" else m.point):
        return m.factor(items, place)


def _cut_short(factor: _Factor, dots: s.Node) -> _Factor:
    """0.33… is a decimal whose later digits were left off, and keeps its dots to say so."""
    number = factor.value
    if not isinstance(number, t.Num) or not (number.text or "").partition(".")[2].isdigit():
        raise ReadError("dots can only be read between a first and a last item", dots.span)
    return replace(factor, value=t.Num(number.value, f"{number.text}..."))


def _with_powers_of_ten(factors: list[_Factor]) -> list[_Factor]:
    """1.5 × 10⁻⁶ is one decimal, and is right to the digits that it shows."""
    if len(factors) == 2 and factors[1].sign in ("·", "*"):
        number, power = factors[0].value, factors[1].value
        if isinstance(number, t.Num) and isinstance(power, t.Pow) and power.base == t.term(10):
            negative = isinstance(power.exponent, t.Neg)
            size = t.whole_value(power.exponent.children()[0] if negative else power.exponent)
            if size is not None and size < 100_000 and "e" not in (number.text or "e").lower():
                exponent = -size if negative else size
                value = number.value * Fraction(10) ** exponent
                whole = t.Num(value, f"{number.text}e{exponent}")
                return [_Factor("", whole, factors[0].first, factors[1].last)]
    return factors


def _without_dots(m: Meaning, factors: list[_Factor], place: int) -> list[_Factor]:
    run = run_at(m, [factor.value for factor in factors], place, factors[place].first.span)
    if any(factor.sign == "/" for factor in factors[run.start + 1 : run.stop]):
        raise ReadError("it is not clear what these dots stand for", factors[place].first.span)
    first, last = factors[run.start], factors[run.stop - 1]
    whole = _Factor(
        first.sign, t.Prod(run.body, run.var, run.low, run.high), first.first, last.last
    )
    return [*factors[: run.start], whole, *factors[run.stop :]]


def _divisor_end(m: Meaning, factors: list[_Factor], place: int) -> int:
    """a/bc is a/(bc) up to the first space, and has the other readings too."""
    ends = [place + 1]
    while ends[-1] < len(factors) and not factors[ends[-1]].sign:
        first = factors[ends[-1]].first
        if operators.is_integral(first):
            break
        ends.append(ends[-1] + 1)
    apart = (end for end in ends[:-1] if is_spaced(m, factors[end - 1].last, factors[end].first))
    usual, first = next(apart, ends[-1]), factors[place].first
    return m.choose_end(
        "slash", first.span, usual, [ends[0], ends[-1], *ends[:3]],
        lambda end: f"the divisor read as {m.quote(first, factors[end - 1].last)}",
    )  # fmt: skip


def argument_end(m: Meaning, items: Items, start: int) -> int:
    """Where the argument of log x y ends: at the first space, function or operator."""
    if s.is_sign(items[start], "·", "*", "/"):
        raise ReadError("an argument is missing before this", items[start].span)
    ends = [_end(m, items, start)]
    while ends[-1] < len(items) and len(ends) < 6 and _continues(items[ends[-1]]):
        ends.append(_end(m, items, ends[-1]))
    apart = (end for end in ends[:-1] if is_spaced(m, items[end - 1], items[end]))
    usual, others = next(apart, ends[-1]), [ends[0], ends[-1]]
    if ends[-1] + 1 < len(items) and s.is_sign(items[ends[-1]], "/"):
        others.append(_end(m, items, ends[-1] + 1))
    return m.choose_end(
        "argument", items[start].span, usual, others,
        lambda end: f"the argument read as {m.quote(items[start], items[end - 1])}",
    )  # fmt: skip


def _end(m: Meaning, items: Items, place: int) -> int:
    """Where one factor ends, found from its form alone so that nothing is read twice."""
    item = items[place]
    if operators.is_series(item) or operators.is_integral(item):
        return len(items)
    head = written(item)
    if place + 1 == len(items) or not (head or s.is_sign(item, "√")):
        return place + 1
    following = s.innermost(items[place + 1])
    if head is None or (not is_letter(head.letter) and not m.scope.knows(head.name)):
        return _end(m, items, place + 1) if not isinstance(following, s.Sign) else place + 1
    multiplies = isinstance(following, s.Fence) and isinstance(following.body, s.Terms)
    is_symbol = multiplies and (m.scope.knows(head.name) or head.power is not None)
    return place + 1 + (isinstance(following, s.Fence) and not is_symbol)


def _continues(item: s.Node) -> bool:
    head = written(item)
    if isinstance(s.core(item), s.Sign) or s.is_name(item, "d"):
        return False
    return head is None or is_letter(head.letter)
