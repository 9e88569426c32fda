"""Repairs: a transpose, an inverse, two factors swapped, a sign or a factor left out."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from symbayes.model import terms as t
from symbayes.model.terms import Term
from symbayes.reader import Span
from symbayes.reader.matrices import MatrixText, Side, Step
from symbayes.verification.verdicts.patches import Edits, applied, described, is_latex
from symbayes.verification.verdicts.verdict import HOLDING, Edit, Repair, Status

_TRANSPOSE = re.compile(
    r"\^\s*(?:\{\s*(?:T|t|\\top|\\intercal|\\\w+\s*(?:\{T\}|T))\s*\}|T|t\b|\\top|\\intercal|\\\w+\{T\})"
    r"|ᵀ|'|\\(?:trans(?:pose)?|T)\b"
)
_INVERSE = re.compile(r"\^\s*(?:\{\s*-\s*1\s*\}|-1|\(-1\))|⁻¹|\\inv\b")
_LONGEST_INSERTED, _MOST_INSERTED = 24, 6
_SQUARE = re.compile(r"\^\s*(?:\{\s*2\s*\}|2)|²")


def repair_of(
    text: MatrixText,
    step: Step,
    sides: Sequence[Side],
    is_promising: Callable[[Step], bool],
    status_of: Callable[[str], Status],
) -> Repair | None:
    """The first edit of one of these sides that passes a quick test, and makes the claim hold."""
    likely = text.inference.kinds.likely
    matrices = {name.replace("bm", "") for name, kind in likely.items() if kind != "number"}
    for side in sides:
        editor, (start, end) = _Editor(side, matrices), side.span
        for edits in dict.fromkeys(editor.edits()):
            claim = applied(text.text, edits)
            new = text.side_of(claim[start : end + len(claim) - len(text.text)])
            edited = replace(step, left=new) if side is step.left else replace(step, right=new)
            if is_promising(edited) and (status := status_of(claim)) in HOLDING:
                spans = [span for product in editor.products for _, span in product]
                spans += [one[0][1].to(one[-1][1]) for one in editor.products if one]
                span, phrase = described(text.text, edits, spans)
                return Repair(edits, claim, status, f"{phrase} makes it true ({status})", span)
    return None


class _Editor:
    """Edits in the style of the claim. `matrices` name the letters that are not numbers."""

    def __init__(self, side: Side, matrices: set[str]) -> None:
        self.side, self.matrices, self.text = side, matrices, side.drafter.text
        latex, plain = is_latex(self.text), self.text.isascii()
        self.transpose = _first(_TRANSPOSE, self.text) or ("^T" if latex or plain else "ᵀ")
        self.inverse = _first(_INVERSE, self.text) or (
            "^{-1}" if latex else "^-1" if plain else "⁻¹"
        )
        self.square = "^2" if latex or plain else "²"
        self.products = [
            [(draft, span.balanced(self.text)) for draft, span in product]
            for product in side.drafter.products
        ]

    def _is_matrix(self, draft: Term) -> bool:
        return any(symbol.name.replace("bm", "") in self.matrices for symbol in draft.free)

    def edits(self) -> Iterator[Edits]:
        """Those that are particular to matrices come first."""
        factors = list(dict.fromkeys(factor for product in self.products for factor in product))
        matrices = [span for draft, span in factors if self._is_matrix(draft)]
        for pattern, mark in ((_TRANSPOSE, self.transpose), (_INVERSE, self.inverse)):
            yield from (self._toggled(span, pattern, mark) for span in matrices)
        yield from self._signs()
        yield from self._swaps()
        yield from self._moved_marks()
        yield from self._of_numbers(factors)
        yield from self._missing_numbers()
        yield from self._missing_matrices(matrices)

    def _of_numbers(self, factors: list[tuple[Term, Span]]) -> Iterator[Edits]:
        for draft, span in factors:
            if isinstance(draft, t.Num):
                others = [text for text in ("", "1", "2") if text != span.of(self.text)]
                yield from ((Edit(span, text),) for text in others)
            elif draft.free:
                yield self._toggled(span, _SQUARE, self.square)
                yield self._toggled(span, _INVERSE, self.inverse)

    def _missing_matrices(self, matrices: list[Span]) -> Iterator[Edits]:
        """A short factor that stands elsewhere on this side, put in after another."""
        texts = dict.fromkeys(span.of(self.text) for span in matrices)
        for text in [text for text in texts if len(text) < _LONGEST_INSERTED][:_MOST_INSERTED]:
            for _, end in matrices:
                yield (Edit((end, end), f" {text}" + " " * self._touches(end, text)),)

    def _toggled(self, span: Span, pattern: re.Pattern[str], mark: str) -> Edits:
        """Take the mark off the end of a factor, or put it on."""
        written = span.of(self.text)
        for found in pattern.finditer(written):
            if re.fullmatch(r"\s*(?:_\s*(?:\w|\{[^{}]*\}))?", written[found.end() :]):
                return (Edit((span.start + found.start(), span.start + found.end()), ""),)
        if not re.search(
            r"(?:\^\s*(?:\\?\w+(?:\{\w\})?|\{.*\})|['ᵀ¹²])(?:_(?:\w|\{[^{}]*\}))?$", written
        ):
            return (Edit((span.end, span.end), mark + " " * self._touches(span.end, mark)),)
        return (Edit(span, f"({written}){mark}" + " " * self._touches(span.end, mark)),)

    def _touches(self, place: int, mark: str) -> bool:
        return mark[-1].isalnum() and self.text[place : place + 1].isalnum()

    def _swaps(self) -> Iterator[Edits]:
        for product in self.products:
            spans = [span for draft, span in product if self._is_matrix(draft)]
            pairs = [*pairwise(spans), *zip(spans, spans[2:], strict=False)]
            for one, other in pairs:
                yield self._replaced({one: other.of(self.text), other: one.of(self.text)})

    def _replaced(self, texts: dict[Span, str]) -> Edits:
        return tuple(
            Edit(span, text + " " * self._touches(span.end, text)) for span, text in texts.items()
        )

    def _moved_marks(self) -> Iterator[Edits]:
        """A transpose or an inverse on the wrong one of two factors, as in u vᵀ or A⁻¹B."""
        for product in self.products:
            spans = [span for draft, span in product if self._is_matrix(draft)]
            for one, other in [*pairwise(spans), *zip(spans, spans[2:], strict=False)]:
                for pattern, mark in ((_TRANSPOSE, self.transpose), (_INVERSE, self.inverse)):
                    first, second = (self._toggled(span, pattern, mark)[0] for span in (one, other))
                    if bool(first.text) != bool(second.text):
                        yield first, second
                        bare = [pattern.sub("", span.of(self.text)) for span in (one, other)]
                        marks = [mark * (not edit.text) for edit in (first, second)]
                        yield self._replaced({one: bare[1] + marks[0], other: bare[0] + marks[1]})

    def _signs(self) -> Iterator[Edits]:
        for node in self.side.drafter.sums:
            ends = [node.span.start, *(item.span.end for item in node.items)]
            for start, item in zip(ends, node.items, strict=False):
                between = self.text[start : item.span.start]
                for sign in list(re.finditer(r"[-+−]", between))[-1:]:
                    place = (start + sign.start(), start + sign.end())
                    yield (
                        Edit(place, "-" if sign[0] == "+" else "+" * (item is not node.items[0])),
                    )
        for start in dict.fromkeys(product[0][1].start for product in reversed(self.products)):
            if self.text[:start].rstrip()[-1:] not in "+-−^_":
                yield (Edit((start, start), "-"),)

    def _missing_numbers(self) -> Iterator[Edits]:
        half = r"\frac{1}{2} " if is_latex(self.text) else "(1/2) "
        for product in self.products:
            draft, (start, _) = product[0]
            is_script = self.text[:start].rstrip()[-1:] in ("^", "_")
            if (
                any(one.free for one, _ in product)
                and not isinstance(draft, t.Num)
                and not is_script
            ):
                yield from ((Edit((start, start), factor),) for factor in ("2 ", half))
        start = self.side.span.start
        if not isinstance(self.side.draft, t.Add | t.Neg):
            yield from ((Edit((start, start), factor),) for factor in ("-2 ", f"-{half}"))


def _first(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text)
    return found[0] if found else ""
