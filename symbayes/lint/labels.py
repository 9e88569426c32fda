"""Words that stand for a left-hand side, as in "Mean: …" and "the variance of X is …"."""

import re
from dataclasses import dataclass

from symbayes.lint.sentences import HOLE

_STATISTICS = {
    "mean": r"mean|expected value|expectation|média|esperança|media|espérance"
    r"|erwartungswert|均值|期望",
    "variance": r"variance|variância|varianza|varianz|方差",
    "sd": r"standard deviation|desvio[ -]padrão|standardabweichung|标准差",
    "mode": r"mode|moda|modus|MAP(?: estimat\w+)?|众数",
    "median": r"mediana?",
    "skewness": r"skewness",
    "entropy": r"(?:differential )?entropy",
}
_STATISTIC = "|".join(f"({words})" for words in _STATISTICS.values())
_LABEL = re.compile(
    r"(?i)(?:^[\s|•+-]*|\b(?:the|its|whose|has|with|and|a|o|der|die|la) +)"
    rf"(?:(?P<stage>prior|posterior) +)?(?:{_STATISTIC})"
    rf"(?: +(?:of|for|de|da|von) +(?P<of>{HOLE}|(?:the|an?|this) [\w -]{{0,40}}?{HOLE}?))?"
    r"\s*(?P<verb>[:|&=：]|\b(?:is|are|equals|é|es|est|ist)"
    r"(?: (?:then|thus|therefore|simply|just))?"
    r"(?: (?:given by|equal to|at))?:?|为|是)?\s*$"
)
_LAW = re.compile(r"(?i)(?:distribution|posterior|prior|random variable)\W*$")
_WORD = re.compile(rf"(?i)(?<![a-z])(?:{_STATISTIC})(?![a-z])")


@dataclass(frozen=True)
class Label:
    """A `statistic` as a formula would name it.

    It is `of_formula` if the formula just before says of what, and `has_verb` if a verb or a colon
    ties it to its value: "with mean m" only names a parameter. It is `stated` if it is also plainly
    about the distribution.
    """

    statistic: str
    posterior: bool = False
    of_formula: bool = False
    has_verb: bool = False
    stated: bool = False


def label(before: str) -> Label | None:
    """The label that these words end with."""
    found = _LABEL.search(before, max(len(before) - 120, 0))
    if found is None:
        return None
    statistic = next(
        name for name, word in zip(_STATISTICS, found.groups()[1:], strict=False) if word
    )
    posterior = "posterior" in found[0].lower() or "MAP" in found[0]
    # "The variance of the estimator" is not that of the variable.
    about_law = not found["of"] or found["of"] == HOLE or _LAW.search(found["of"])
    stated = bool(found["verb"] and about_law)
    return Label(statistic, posterior, HOLE in (found["of"] or ""), bool(found["verb"]), stated)


def statistics(text: str) -> list[str]:
    """All the statistics that a text speaks of."""
    return [list(_STATISTICS)[(found.lastindex or 1) - 1] for found in _WORD.finditer(text)]
