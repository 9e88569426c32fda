"""Edits of a claim's text: making them, and saying in a few words what they do."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from symbayes.model.terms import Sym, Term
from symbayes.printing import latex, text
from symbayes.verification.verdicts.verdict import Edit, Span

Edits = tuple[Edit, ...]

_SHORTEST, _LONGEST = 7, 40


def applied(claim: str, edits: Edits) -> str:
    """The text after edits that do not overlap, with no command run into the letter after it."""
    for edit in sorted(edits, reverse=True):
        before, after = claim[: edit.span[0]], claim[edit.span[1] :]
        claim = _joined(before, _joined(edit.text, after))
    return claim


def _joined(first: str, second: str) -> str:
    touching = second[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", first[-24:])
    return f"{first} {second}" if touching else first + second


def difference(old: str, new: str) -> Edits:
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return tuple(
        Edit((start, end), new[first:last])
        for kind, start, end, first, last in changes
        if kind != "equal"
    )


def is_latex(claim: str) -> bool:
    return "\\" in claim or "{" in claim


def spelt(term: Term, claim: str) -> str:
    """A term in the style of the claim: LaTeX, Unicode, or a plain name."""
    if is_latex(claim):
        return latex(term)
    return term.name if isinstance(term, Sym) and claim.isascii() else text(term)


def with_braces(claim: str, span: Span) -> Span:
    """The span with the braces at its ends that close or open a group within it."""
    start, end = span
    excess = claim.count("{", start, end) - claim.count("}", start, end)
    if closing := re.compile(rf"(\s*\}}){{{max(excess, 0)}}}").match(claim, end):
        end = closing.end()
    if opening := re.search(rf"(\{{\s*){{{max(-excess, 0)}}}\Z", claim[:start]):
        start = opening.start()
    return start, end


def described(claim: str, edits: Edits, parts: Iterable[Span]) -> tuple[Span, str]:
    """The place to point at, and what to write there: a subterm that is short but can be found."""
    first = min(edits)
    old = _one_line(claim[slice(*first.span)])
    if old and _is_one_change_repeated(claim, edits):
        return first.span, f"{first.text} for each {old}" if first.text else f"deleting each {old}"
    start, end = first.span[0], max(edits).span[1]
    short = sorted((s for s in parts if s[1] - s[0] <= _LONGEST), key=lambda s: s[1] - s[0])
    after = applied(claim, edits)
    growth = len(after) - len(claim)
    following = [s for s in short if s[0] >= end and not claim[end : s[0]].strip()]
    if around := _around(short, start, end, growth):
        start, end = around
    elif len(edits) > 1 and end - start > _LONGEST:
        phrases = [described(claim, (edit,), short) for edit in sorted(edits)]
        return phrases[0][0], " and ".join(phrase for _, phrase in phrases)
    elif len(edits) == 1 and not first.text:
        return first.span, f"deleting {old}"
    elif following and not first.text.strip("+- "):
        end = following[-1][1]
    elif start == end:
        return (start, end + 1), f"inserting {first.text.strip()}"
    return (start, end), _one_line(after[start : end + growth])


def _is_one_change_repeated(claim: str, edits: Edits) -> bool:
    return len(edits) > 1 and len({(claim[slice(*e.span)], e.text) for e in edits}) == 1


def _around(parts: list[Span], start: int, end: int, growth: int) -> Span | None:
    """The shortest part about an edit that is long enough to be found, or else the longest."""
    around = [s for s in parts if s[0] <= start and end <= s[1] and s[1] - s[0] + growth > 1]
    return next((s for s in around if s[1] - s[0] >= _SHORTEST), around[-1]) if around else None


def _one_line(part: str) -> str:
    return " ".join(part.split())
