"""Distributions that are given in pieces, put together as one declaration.

The pieces are the cases of a label or of an index, or a mean and its Normal error.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from symbayes.model import families
from symbayes.reader import syntax as s
from symbayes.reader.givens.sorting import Group
from symbayes.reader.shapes import call_of, head_of, index_range, split_bar, subject_of
from symbayes.reader.spans import Span
from symbayes.reader.tokens import Token
from symbayes.reader.written import label, mentions, written

_OPPOSITES = {"≤": ">", "<": "≥", ">": "≤", "≥": "<", "=": "≠", "≠": "="}
_ONE = s.Number(Span(0, 0), "1")


class _Case(NamedTuple):
    """The distribution `value` holds where `test` does, or everywhere else if there is no test."""

    test: s.Related | None
    value: s.Node


def put_together(groups: Sequence[Group]) -> list[Group]:
    found = list(groups)
    stated = [(one, group) for group in groups if not group.evidence for one in group.statements]
    drawn: dict[str, list[tuple[s.Statement, Group]]] = {}
    for one, group in stated:
        if one.signs == ("~",) and len(subject := subject_of(one)) == 1:
            drawn.setdefault(label(subject[0]), []).append((one, group))
    laws = {name: own[0][0].sides[1] for name, own in drawn.items() if len(own) == 1}
    for name, own in drawn.items():
        if name not in laws or isinstance(laws[name], s.Cases):
            texts = [group for _, group in own]
            found = _replaced(found, texts, _by_cases(_as_one(texts), name, laws))
    for one, group in stated:
        errors = [x for x in _errors_added(one) if _is_centred(laws.get(label(x)))]
        if errors and sum(mentions(other, label(errors[-1])) for other, _ in stated) == 2:
            texts = [group, drawn[label(errors[-1])][0][1]]
            found = _replaced(found, texts, _with_error(_as_one(texts), errors[-1]))
    return found


def _replaced(groups: list[Group], old: list[Group], new: Group | None) -> list[Group]:
    if new is None or not all(one in groups for one in old):
        return groups
    return [new if x is old[0] else x for x in groups if x is old[0] or x not in old]


def _as_one(groups: Sequence[Group]) -> Group:
    """One text with the statements of them all, so that a formula can draw on several."""
    text, statements = "", list[s.Statement]()
    for group in dict.fromkeys(groups):
        text += "; " * bool(text)
        statements += _shifted(group.statements, len(text))
        text += group.text
    return Group(text, tuple(statements))


def _shifted(part: Any, by: int) -> Any:
    if isinstance(part, Span):
        return Span(part.start + by, part.end + by)
    if isinstance(part, Token):
        return part._replace(span=_shifted(part.span, by))
    if isinstance(part, s.Node):
        return replace(part, **{name: _shifted(x, by) for name, x in vars(part).items()})
    return tuple([_shifted(x, by) for x in part]) if isinstance(part, tuple) else part


def _by_cases(group: Group, name: str, laws: dict[str, s.Node]) -> Group | None:
    """x ~ F(a) where z = 1 and x ~ F(b) where z = 0, as x ~ F(z a + (1 − z) b)."""
    own = [x for x in group.statements if x.signs == ("~",) and label(subject_of(x)[0]) == name]
    rest = [x for x in group.statements if x not in own]
    first, values = own[0], [x.sides[1] for x in own]
    if isinstance(whole := values[0], s.Cases) and len(own) == 1:
        tests = [_as_test(x[0]) if len(x) == 1 else None for x in whole.conditions]
        values = list(whole.values) if all(len(x) < 2 for x in whole.conditions) else []
    else:
        first, tests, rest = _tests_beside(own, rest)
    cases = [_Case(*pair) for pair in zip(tests, values, strict=False)]
    weights = _weights(cases, laws) if len(tests) == len(values) > 1 else None
    value = weights and _mixed(weights, values)
    if not value:
        return None
    unlike = {x.sides: x for x in rest}.values()
    return Group(group.text, (replace(first, sides=(first.sides[0], value)), *unlike))


def _tests_beside(
    own: list[s.Statement], rest: list[s.Statement]
) -> tuple[s.Statement, list[s.Related | None], list[s.Statement]]:
    """The first declaration and the other statements without the tests, and the test for each.

    A test stands after "if", in a range that is split, or after a bar.
    """
    first = own[0]
    asides = [x for x in rest if x.joint == "if" and not index_range(x)]
    if len(asides) == len(own):
        return first, list(map(_as_test, asides)), [x for x in rest if x not in asides]
    if split := _split_range(rest):
        return first, [split[0], None], split[1]
    after = [[x for x in split_bar(s.bare(y.sides[0]))[1] if type(x) is s.Related] for y in own]
    first = replace(first, sides=(subject_of(first)[0], first.sides[1]))
    return first, [x[0] for x in after if len(x) == 1], rest


def _as_test(statement: s.Statement) -> s.Related:
    return s.Related(statement.span, statement.sides, statement.signs)


def _split_range(statements: list[s.Statement]) -> tuple[s.Related, list[s.Statement]] | None:
    """From i = 1, …, m and i = m + 1, …, n: the test i ≤ m, and the statements with i = 1, …, n."""
    ranges = [(found, x) for x in statements if (found := index_range(x))]
    if len(ranges) != 2:
        return None
    (early, stated), (late, other) = ranges
    if not early.high or not late.high or early.name != late.name:
        return None
    if label(late.low) != f"{label(early.high)}+1":
        return None
    ends = s.Listing(stated.span, (early.low, late.high), (":",))
    whole = replace(stated, sides=(early.subject, ends))
    kept = [whole if x is stated else x for x in statements if x is not other]
    return s.Related(stated.span, (early.subject, early.high), ("≤",)), kept


def _weights(cases: list[_Case], laws: dict[str, s.Node]) -> list[s.Node] | None:
    """For each case, what is 1 where it holds and else 0. None unless just one always holds."""
    first, last = cases[0].test, cases[-1].test
    if first is None or len(first.signs) != 1:
        return None
    tests = [x.test for x in cases if x.test and s.relates(x.test, "=")]
    values = [label(x.items[1]) for x in tests if x.items[0] == first.items[0]]
    law = laws.get(label(first.items[0]))
    head = head_of(law) if law else None
    family = families.named(head.letter)[:1] if head else ()
    if family == (families.BERNOULLI,) and len(cases) == 2 and values[:1] in (["0"], ["1"]):
        return _of_a_coin(first.items[0], values, has_otherwise=last is None)
    if len(cases) == 2 and last in (
        None,
        replace(first, signs=(_OPPOSITES.get(first.signs[0], ""),)),
    ):
        return [weight := s.Fence(first.span, "[", first, "]"), _complement(weight)]
    is_whole = family == (families.CATEGORICAL,) and len(values) == len(cases)
    is_whole = is_whole and law is not None and sorted(values) == sorted(_categories(law))
    return [s.Fence(x.span, "[", x, "]") for x in tests] if is_whole else None


def _of_a_coin(coin: s.Node, values: list[str], *, has_otherwise: bool) -> list[s.Node] | None:
    """z and 1 − z in the order of the two cases, if those cover both values of z."""
    if not has_otherwise and sorted(values) != ["0", "1"]:
        return None
    return [coin, _complement(coin)] if values[0] == "1" else [_complement(coin), coin]


def _categories(law: s.Node) -> list[str]:
    """The numerals 1, 2, … for each chance of a categorical distribution, if all are listed."""
    chances = s.listed(s.inside(call[1])) if (call := call_of(law)) else ()
    return [] if s.has_dots(chances) else [str(place + 1) for place in range(len(chances))]


def _complement(weight: s.Node) -> s.Node:
    return _bracketed(s.Terms(weight.span, (_ONE, weight), ("", "-")))


def _bracketed(node: s.Node) -> s.Node:
    return s.Fence(node.span, "(", node, ")")


def _mixed(weights: list[s.Node], values: list[s.Node]) -> s.Node | None:
    """The member of the cases' one family whose parameters are those of the case that holds."""
    calls = [call for value in values if (call := call_of(s.bare(value)))]
    shapes = {(head, s.signs_of(body)) for head, body in calls}
    if len(calls) < len(values) or len(shapes) > 1:
        return None
    head, body = calls[0]
    args = []
    for column in zip(*[s.listed(x) for _, x in calls], strict=True):
        keywords = {x.items[0] if isinstance(x, s.Related) else None for x in column}
        if len(keywords) > 1:
            return None
        terms = [
            s.row([weight, s.Sign(x.span, "·"), _bracketed(x.items[1] if any(keywords) else x)])
            for weight, x in zip(weights, column, strict=True)
        ]
        total = s.Terms(column[0].span, tuple(terms), ("", *"+" * (len(terms) - 1)))
        named = [s.Related(total.span, (keyword, total), ("=",)) for keyword in keywords if keyword]
        args.append(column[0] if len(set(column)) == 1 else (*named, total)[0])
    inside = s.Listing(body.span, tuple(args), s.signs_of(body)) if args[1:] else args[0]
    return s.row([head, _bracketed(inside)])


def _errors_added(statement: s.Statement) -> list[s.Node]:
    """The terms of yᵢ = … that are added and have the same indices as yᵢ."""
    left, right = written(statement.sides[0]), statement.sides[-1]
    if statement.signs != ("=",) or not left or not left.parts or not isinstance(right, s.Terms):
        return []
    added = [x for x, sign in zip(right.items, right.signs, strict=True) if sign == "+"]
    return [x for x in added if (own := written(x)) and not own.power and own.parts == left.parts]


def _is_centred(law: s.Node | None) -> bool:
    """Whether this is N(0, v)."""
    head, call = (head_of(law), call_of(law)) if law else (None, None)
    is_normal = head is not None and families.NORMAL in families.named(head.letter)
    return is_normal and call is not None and [*map(label, s.listed(call[1]))][:-1] == ["0"]


def _with_error(group: Group, error: s.Node) -> Group:
    """yᵢ = μ + εᵢ and εᵢ ~ N(0, v), as yᵢ ~ N(μ, v) and εᵢ = yᵢ − μ."""
    equation = next(x for x in group.statements if error in _errors_added(x))
    law = next(x for x in group.statements if subject_of(x) == [error])
    (data, total), (head, body) = equation.sides, call_of(law.sides[1]) or law.sides
    assert isinstance(total, s.Terms) and isinstance(body, s.Listing)
    kept = [pair for pair in zip(total.items, total.signs, strict=True) if pair[0] != error]
    mean = s.Terms(total.span, *map(tuple, zip(*kept, strict=True)))
    normal = s.row([head, _bracketed(replace(body, items=(mean, body.items[1])))])
    residual = s.Terms(total.span, (data, _bracketed(mean)), ("", "-"))
    rest = {x.sides: x for x in group.statements if x is not equation and x is not law}
    drawn = replace(law, sides=(data, normal), joint="")
    return Group(group.text, (drawn, replace(equation, sides=(error, residual)), *rest.values()))
