"""Spelling a formula so that Markdown leaves it alone.

GitHub reads Markdown before it looks for formulas. So a backslash before a punctuation mark is
lost, and _, * and ]( can become emphasis or a link. Each has a spelling that means the same in TeX.
"""

import re

_COMMANDS = {
    ",": "thinspace", ":": "thinspace", ";": "enspace", "!": "negthinspace",
    "|": "Vert", "{": "lbrace", "}": "rbrace", "\\": "cr",
}  # fmt: skip
_WORDS = r"\\text\{(?:\\.|[^{}\\$]|\{\})*[}$]"
_FRAGILE = re.compile(
    rf"{_WORDS}|\{{align\*\}}|\\(.)|(?<![A-Za-z0-9])_|\*|\](?=\()|<(?=[A-Za-z/])", re.S
)
_PLAIN = {"_": " _ ", "*": r"\ast ", "]": "] ", "<": "< "}


def markdown_proof(formula: str) -> str:
    """The same formula, in characters that Markdown passes on as they are."""

    def respelled(found: re.Match[str]) -> str:
        if found[1] not in _COMMANDS:
            return _PLAIN.get(found[0], found[0])
        letter_follows = formula[found.end() : found.end() + 1].isalpha()
        return f"\\{_COMMANDS[found[1]]}{' ' * letter_follows}"

    return _FRAGILE.sub(respelled, formula)
