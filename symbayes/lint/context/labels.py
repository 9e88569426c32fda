"""Words that stand for a left-hand side, as in "Mean: …" and "the posterior variance is …"."""

import re
from dataclasses import dataclass

from symbayes.lint.context.wording import FIRST_HOLE, HOLE

_STATISTICS = {
    "mean": r"mean|expected value|expectation|média|esperança|media|espérance"
    r"|erwartungswert|均值|(?:数学)?期望",
    "variance": r"variance|var|variância|varianza|varianz|方差",
    "sd": r"standard deviation|desvio[ -]padrão|standardabweichung|标准差",
    "mode": r"mode|moda|modus|(?:MAP|maximum a posteriori)(?: estimat\w+)?|众数",
    "median": r"mediana?",
    "skewness": r"skewness",
    "entropy": r"(?:differential )?entropy",
    "distribution": r"posterior(?: distribution)?|后验分布",
}
_STATISTIC = "|".join(f"({words})" for words in _STATISTICS.values())
_LABEL = re.compile(
    r"(?i)(?:^[\s|•+-]*|\b(?:the|its|whose|has|and|a|o|der|die|la) +|[的其，])"
    rf"(?:(?P<stage>prior|posterior|后验|先验) *)?(?:{_STATISTIC})"
    rf"(?: +(?:of|for|de|da|von) +(?P<of>{HOLE}|(?:the|an?|this) [\w -]{{0,40}}?{HOLE}?))?"
    r"\s*(?:[:|&=：]|\b(?:is|are|equals|becomes|é|es|est|ist)"
    r"(?: (?:then|thus|therefore|simply|just))?(?: (?:given by|equal to|at))?:?|[为是]：?)\s*$"
)
_ANY = "|".join(words for name, words in _STATISTICS.items() if name != "distribution")
_ATTACHED = re.compile(
    rf"(?i)(?:(?P<law>{HOLE})|\b(?:this|it))(?: ?\w+)?,? (?:with|(?:which |that )?has|having) "
    rf"(?:(?:an? )?(?:{_ANY})(?: of)? {HOLE},? (?:and )?)*(?:an? )?(?P<last>{_ANY})(?: of)? ?$"
)
_LISTED = re.compile(
    rf"(?i)^[\s•+-]*(?:<\S*>)? ?(?:(?:{_ANY}) ?{HOLE} ?[,;，；] ?(?:and )?)*(?P<last>{_ANY}) ?$"
)
_LAW = re.compile(rf"(?i)(?:distribution|posterior|prior|random variable)(?:\W|{HOLE})*$")


@dataclass(frozen=True)
class Label:
    """A `statistic` as a formula would name it, of the "prior" or "posterior" if `stage` says so.

    `subject` is the number of the formula that says of what. A label that is `attached`, as in
    "Beta(2, 8), with mean …", is of the distribution in that formula, or else of the last one.
    """

    statistic: str
    stage: str = ""
    subject: int | None = None
    attached: bool = False


def label(before: str) -> Label | None:
    """The label that these words end with, if it is plainly about a distribution."""
    found = _LABEL.search(before, max(len(before) - 120, 0))
    if found is None:
        return _without_verb(before)
    of = found["of"] or ""
    is_formula = re.fullmatch(HOLE, of)
    # "The variance of the estimator" is not that of the variable.
    if of and not is_formula and not _LAW.search(of):
        return None
    names = zip(_STATISTICS, found.groups()[1:], strict=False)
    statistic = next(name for name, word in names if word)
    said = found[0].lower()
    is_posterior = any(word in said for word in ("posterior", "后验")) or "MAP" in found[0]
    stage = "posterior" if is_posterior else "prior" if re.search("prior|先验", said) else ""
    return Label(statistic, stage, ord(of) - FIRST_HOLE if is_formula else None)


def _without_verb(before: str) -> Label | None:
    """From "Beta(2, 8), with mean …", or a sentence that only lists "mean …, variance …"."""
    attached = _ATTACHED.search(before, max(len(before) - 120, 0))
    if (found := attached or _LISTED.search(before[:120])) is None:
        return None
    statistic = next(
        x for x, said in _STATISTICS.items() if re.fullmatch(said, found["last"], re.I)
    )
    subject = ord(attached["law"]) - FIRST_HOLE if attached and attached["law"] else None
    return Label(statistic, "", subject, attached is not None)
