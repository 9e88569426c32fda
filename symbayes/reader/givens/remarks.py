"""Givens in words that only say what a customary name stands for."""

import re

from symbayes.reader import syntax as s
from symbayes.reader.glosses import says_independent
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.namespace import Namespace

_INFORMATION = re.compile(
    r"\$?(\\mathcal\{)?[IJ]\}?(_n)?(\(.*\))?\$? (is|denotes) the (expected )?Fisher information"
    r"( matrix)?( (of|in|for) (?P<data>.+))?\.?"
)
_DENSITY = re.compile(r"\$?p_\{?(?P<label>\w+)\}?\$? (is|denotes) the density under this prior\.?")
_TELLING = re.compile(r"(?i)truncat|restrict|censor|scale|precision|\bmean\b|\bsd\b|deviation")


def refuse_telling_comment(given: s.Formula) -> None:
    """A side comment is passed over, unless it may change what a distribution is."""
    is_law = any("~" in one.signs for one in given.statements)
    for span in (x for x in given.remarks if is_law and _TELLING.search(x.of(given.text))):
        reason = "this comment is not read; name the parameter, as in Gamma(a, scale=b)"
        raise ReadError(f"{reason}, or give the density with its range", span, given.text)


def take_remark(scope: Namespace, text: str) -> bool:
    """Note what a remark says, and tell whether the text was one."""
    text = text.strip()
    if found := _INFORMATION.fullmatch(text):
        data = found["data"] or ""
        is_one = re.fullmatch(r"(one|a single|each) (observation|draw|trial)\.?", data)
        is_all = re.search(r"\.\.\.|dots|…|\bsample\b|\bdata\b", data)
        scope.information = "one" if is_one else "all" if is_all else "any"
        return bool(is_one or is_all or not data or data.rstrip(".").isalpha())
    if found := _DENSITY.fullmatch(text):
        scope.density_labels.add(found["label"])
    return bool(found) or says_independent(text)
