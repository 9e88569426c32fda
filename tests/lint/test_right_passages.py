"""Passages that are right, though each looks like a slip of a kind that `check` refutes."""

from pathlib import Path

import pytest

from tests.lint.slips import findings

PASSAGES = Path(__file__).with_name("right_passages.txt").read_text("utf-8").split("\n----\n")


@pytest.mark.parametrize("text", PASSAGES, ids=range(len(PASSAGES)))
def test_a_right_passage_is_not_refuted(text):
    found = findings(text)
    assert found
    assert [x.message for x in found if x.status == "refuted" or "a fault in" in x.message] == []
