"""Seeded slices of the two generated tests. tests/benchmarks/misreading.py runs them for longer."""

from itertools import islice

from tests.reader import token_edits, writer


def test_every_token_matters():
    edits = islice(token_edits.samples(seed=1), 700)
    assert [str(one) for one, before in edits if token_edits.is_ignored(one, before)] == []


def test_the_reader_agrees_with_an_independent_writer():
    found = [
        (one, name, outcome)
        for one in islice(writer.cases(seed=1), 14)
        for name, outcome in writer.outcomes(one)
    ]
    assert [result for result in found if result[2] == "wrong"] == []
    assert sum(outcome == "right" for *_, outcome in found) >= 0.85 * len(found)
