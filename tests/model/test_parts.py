"""The walks over terms and over sets that the packages share."""

import pytest

from symbayes.model import parts
from symbayes.model.substitution import rebound
from symbayes.model.terms import ONE, Relation, Sum, symbols

x, y, n, i, j = symbols("x y n i j")


def test_a_factor_below_two_lines_is_above() -> None:
    assert list(parts.signed_factors(x / (y / n))) == [(x, 1), (y, -1), (n, 1)]


def test_free_and_bound_symbols() -> None:
    total = Sum(x[i], i, ONE, n)
    assert parts.free_in([total, y]) == {x, y, n}
    assert parts.bound_in(y * total) == {i}
    assert rebound(total, j) == Sum(x[j], j, ONE, n)


def test_rewriting_stops_at_the_outermost_part() -> None:
    assert parts.swapped((x + y) * x, {x + y: x, x: n}) == x * n


@pytest.mark.parametrize("op", ["<", "≤", ">", "≥", "=", "≠"])
def test_a_relation_denied_twice_is_itself(op: str) -> None:
    relation = Relation(op, x, y)
    assert relation != parts.denied(relation)
    assert relation == parts.denied(parts.denied(relation))


def test_a_chain_of_overlaps_joins_sets() -> None:
    groups = [{3, 4}, {5, 6}, {1, 2}, set(), {2, 3}]
    assert parts.joined_to([1, 9], groups) == {1, 2, 3, 4, 9}
    assert parts.clusters(groups) == [[0, 2, 4], [1], [3]]
