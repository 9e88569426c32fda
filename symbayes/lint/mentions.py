"""Families as prose names them: "X has a Gamma distribution with shape a and rate b"."""

import re
from dataclasses import dataclass

from symbayes.lint.sentences import HOLE
from symbayes.model.families import named
from symbayes.model.family import Family

LONGEST = 3000
"""Past this many characters, a sentence is not read for names."""

_NAMES = {
    "Beta-binomial": r"beta[\s–-]*binomial(?! (?:conjuga|model\b|pair))",
    "Negative binomial": r"negative[\s-]*binomial|binomial negativa|负二项",
    "Inverse gamma": r"inverse?d?[\s-]*gamma|gamm?a inversa",
    "Dirichlet": r"dirichlet|狄利克雷",
    "Multinomial": r"multinomial|多项",
    "Categorical": r"categorical",
    "Bernoulli": r"bernoull?i|伯努利",
    "Binomial": r"binomiale?|二项",
    "Poisson": r"poisson|泊松",
    "Geometric": r"geometric|geométrica|几何",
    "Exponential": r"exponen[tc]ial|指数",
    "Normal": r"normale?|gaussian[ao]?|正态|高斯",
    "Uniform": r"uniforme?|均匀",
    "Beta": r"beta|bêta|贝塔",
    "Gamma": r"gamm?a|伽[马玛]",
}
_NAME = re.compile(
    "(?i)(?<![a-zà-ÿ])(?:{})(?:(?=verteil)|(?:ly)?(?![a-zà-ÿ]))".format(
        "|".join(f"({pattern})" for pattern in _NAMES.values())
    )
)
_KIND = (
    r"(?:distribut\w+|distribui\w+|distribución|densit\w+|densidade?|priors?|posteriors?|models?"
    r"|likelihood|random|variables?|variáve\w+|variates?|law|loi|pdf|pmf|famil\w+|trials?"
    r"|conjugate|verteil\w+|分布)"
)
_NOT_A_LAW = re.compile(
    r"(?i)[\s-]*(?:functions?|funktion|coefficients?|theorem|series|mean|equations?|integrals?"
    r"|numbers?|famil|process|kernel|form|approx|函数)"
)
_BEFORE = re.compile(
    r"(?i)(?:[^\W\d_][–-]|\b(?:log|logit|half|folded|truncated|generali[sz]ed|non-?central|inverse"
    r"|inverted|skew\w*|multivariate|bivariate|matrix|discrete|double|compound|shifted|scaled|power"
    r"|wrapped|inflated|mixtures?(?: of)?|negative|modified|weighted|reflected|complex"
    r"|hyper|exponentiated|relaxed|ordered|censored|hurdle|four parameter|not(?: an?)?"
    r"|rectified|split|asymmetric|poisson|beta|gamma|normal|dirichlet|exponentially)\s+)$"
)
_AFTER = re.compile(
    r"(?i)[–-](?!distrib|verteil)\w|\s+(?:prime|mixture|power|inverse|binomial|negative|gamma"
    r"|multinomial|wishart|\w+ (?:of the second kind|truncated))"
)
_PAIR = re.compile(r"(?i)\w[–-]\w+ (?:conjuga|model\b|pair)")
_OTHER = re.compile(
    r"(?i)\b(?:cauchy|weibull|pareto|laplace|logistic|student|chi|χ|wishart|gumbel|rayleigh|erlang"
    r"|hypergeometric|lognormal|kumaraswamy|triangular|von mises|t|f|arbitrary|any|general|some"
    rf"|another|unknown)(?:['’]s)?(?:[\s-]+(?:squared?|t))?[\s-]+{_KIND}"
)
_ROLES = {
    "precision": r"precision|precisão",
    "standard deviation": r"standard deviation|desvio|\bsd\b",
    "variance": r"varian|variância",
    "scale": r"(?<!inverse )scale|escala",
    "rate": r"\brate|taxa|tasa|inverse scale",
    "mean": r"\bmean|média|media|moyenne",
    "shape": r"shape|forma",
}


@dataclass(frozen=True)
class Mention:
    """A distribution named at `start` to `end` of a text.

    `families` are its conventions. There are none if it is a relative of a known family, such as
    the log-normal, or a stranger.
    """

    families: tuple[Family, ...]
    start: int
    end: int

    @property
    def family(self) -> Family | None:
        return self.families[0] if self.families else None


def mentions(text: str, *, title: bool = False) -> list[Mention]:
    """The distributions named in a sentence, or in a `title`, where the bare name is enough."""
    text = text[:LONGEST]
    found = [Mention((), *other.span()) for other in _OTHER.finditer(text)]
    for name in _NAME.finditer(text):
        before, after = text[max(name.start() - 40, 0) : name.start()], text[name.end() :][:40]
        said = re.match(rf"(?i)[\s-]*(?:[\w–-]+\s+)?{_KIND}|\s+(?:with|com|con)\b", after)
        said = said or re.search(rf"(?i)(?:{_KIND}|\bis|\bare)\s+(?:\w+\s+)?$", before)
        if (said or title) and not _NOT_A_LAW.match(after):
            relative = _BEFORE.search(before) or _AFTER.match(after)
            relative = (
                None if _PAIR.search(text, max(name.start() - 20, 0), name.end() + 35) else relative
            )
            family = list(_NAMES)[(name.lastindex or 1) - 1]
            found.append(Mention(() if relative else named(family), *name.span()))
    return sorted(found, key=lambda mention: mention.start)


def role(words: str) -> str:
    """What the words just before a parameter call it, such as "rate"."""
    near = words.rpartition(HOLE)[2][-45:]
    return next((name for name, said in _ROLES.items() if re.search(said, near, re.I)), "")
