"""Passages that are right, though each looks like a slip of a kind that `check` refutes."""

from pathlib import Path

import pytest

from tests.lint.slips import findings


def passages(name):
    texts = Path(__file__).with_name(name).read_text("utf-8").split("\n----\n")
    return pytest.mark.parametrize("text", texts, ids=range(len(texts)))


def complaints(text, *statuses):
    found = findings(text)
    assert found
    return [x.message for x in found if x.status in statuses or "a fault in" in x.message]


@passages("right_passages.txt")
def test_a_right_passage_is_not_refuted(text):
    assert complaints(text, "refuted") == []


@passages("quiet_passages.txt")
def test_a_plainly_right_passage_is_not_even_suspect(text):
    assert complaints(text, "refuted", "suspect") == []
