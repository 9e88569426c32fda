"""What an author may have meant who left out brackets or braces, as in a/a+b or 2^10."""

import re
from collections.abc import Iterator
from dataclasses import replace

from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link

_UNBRACED = re.compile(r"(\^|\\sqrt)\s*(-?\d{2,}|-\d|\d\s*\\pi\b)")
_STACKED = re.compile(r"(\w+/\w+)\s*(?:/|\\div)\s*(\w+/\w+)")
_LONGEST = 120


def retyped(link: Link) -> Iterator[Link]:
    """The link with one side regrouped. Only its `text` is changed, not its terms."""
    for text in _regrouped(link.right.text):
        yield replace(link, right=replace(link.right, text=text))
    for text in _regrouped(link.left.text):
        yield replace(link, left=replace(link.left, text=text))


def as_meant(link: Link, meant: Link) -> Judgement:
    """The judgement on a link that fails as typed, and holds as `meant`."""
    is_left = meant.left is not link.left
    typed, side = (link.left, meant.left) if is_left else (link.right, meant.right)
    return Judgement("suspect", f"it fails as typed, but holds with {side.text}", typed.span)


def _regrouped(text: str) -> list[str]:
    if len(text) > _LONGEST:
        return []
    found = [_UNBRACED.sub(r"\1{\2}", text), _STACKED.sub(r"(\1)/(\2)", text)]
    top, slash, bottom = text.partition("/")
    is_outermost = sum(map(top.count, "([{")) == sum(map(top.count, ")]}"))
    if slash and is_outermost and "/" not in bottom and re.search("[-+]", text):
        found += [f"{top}/({bottom.strip()})", f"({top.strip()})/({bottom.strip()})"]
    return [one for one in found if one != text]
