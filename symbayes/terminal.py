"""Keeping users' text from acting on a terminal."""

import re

# Controls other than tab and newline, the overrides of writing direction, and undecodable bytes.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """The text with each control character shown as U+FFFD, so that columns still line up."""
    return _ACTIVE.sub("\ufffd", text)
