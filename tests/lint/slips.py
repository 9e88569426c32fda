"""Pages in which @right@wrong@ marks one slip, and what `check` says of them."""

import re

from symbayes.lint import Document, Settings
from symbayes.lint.files import check_document

SLIP = re.compile(r"@([^@]*)@([^@]*)@")


def findings(text, name="notes.md"):
    return check_document(Document(name, None, Settings(), text.encode())).findings


def alarms(text):
    return [one for one in findings(text) if one.status in ("refuted", "suspect")]


def assert_found(text, status="refuted"):
    """The right page raises no alarm, and the wrong one raises one, on the line of the slip."""
    assert alarms(SLIP.sub(r"\1", text)) == []
    line = text[: text.index("@")].count("\n") + 1
    found = alarms(SLIP.sub(r"\2", text))
    assert [(one.status, one.line <= line <= one.end_line) for one in found] == [(status, True)]
