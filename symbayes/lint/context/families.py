"""Families as prose names them: "the Gamma distribution", "a Beta prior"."""

import re
from dataclasses import dataclass
from functools import cache

from symbayes.lint.context.wording import HOLE
from symbayes.model.families import FAMILIES
from symbayes.model.family import Family
from symbayes.reader.vocabulary import key

LONGEST = 3000
"""Past this many characters, a sentence is not read for names."""

_KIND = (
    r"(?:distribut\w+|distribui\w+|distribución|densit\w+|densidade?|priors?|posteriors?|models?"
    r"|likelihood|random|variables?|variáve\w+|variates?|law|loi|pdf|pmf|famil\w+|trials?"
    r"|conjugate|probability|verteil\w+|分布)"
)
_SAID_AFTER = re.compile(rf"(?i)[\s-]*(?:[\w–-]+\s+)?{_KIND}|\s+(?:with|com|con)\b|\s?\(|{HOLE}")
_SAID_BEFORE = re.compile(rf"(?i)(?:{_KIND}|\bis|\bare)\s+(?:\w+\s+)?$")
_NOT_A_LAW = re.compile(
    r"(?i)[\s-]*(?:functions?|funktion|coefficients?|theorem|series|mean|equations?|integrals?"
    r"|numbers?|famil|process|kernel|form|approx|函数)"
)
_BEFORE = re.compile(
    r"(?i)(?:[^\W\d_][–-]|\b(?:log|logit|half|folded|truncated|generali[sz]ed|non-?central|inverse"
    r"|inverted|skew\w*|matrix|discrete|double|compound|shifted|scaled|power"
    r"|wrapped|inflated|mixtures?(?: of)?|negative|modified|weighted|reflected|complex|standard"
    r"|hyper|exponentiated|relaxed|ordered|censored|hurdle|four parameter|not(?: an?)?)\s+)$"
)
_AFTER = re.compile(r"(?i)[–-](?!distrib|verteil)\w|\s+(?:mixture|power|inverse|wishart)")
_PAIR = re.compile(r"(?i)\w[–-]\w+ (?:conjuga|model\b|pair)")
_APART = re.compile(
    r"(?i)(?:normal|gaussian|beta|gamma|poisson|dirichlet)[–-]+(?:(?:scaled|inv\w*)[\s–-]+)*"
    r"(?:gamma|wishart|chi|binomial|bernoulli|poisson|multinomial|categorical|normal)"
    r"|wishart|student|chi|χ|cauchy|laplace|logistic"
)
_STRANGER = re.compile(
    r"(?i)\b(?:cauchy|weibull|laplace|logistic|student|chi|χ|wishart|gumbel|rayleigh|erlang|wald"
    r"|hypergeometric|triangular|von mises|t|f|arbitrary|any|general|some|another|unknown)"
    rf"(?:['’]s)?(?:[\s-]+(?:squared?|t))?[\s-]+{_KIND}"
)


@dataclass(frozen=True)
class Mention:
    """A distribution named at `start` to `end` of a text.

    `families` are its conventions. There are none if it is a relative of a known family, such as
    the half-normal, or a stranger. It is `apart` if it is never written under a known family's
    name, as holds of the Wishart and of a compound such as the Normal-gamma.
    """

    families: tuple[Family, ...]
    start: int
    end: int
    apart: bool = False


@cache
def _names() -> tuple[re.Pattern[str], dict[str, tuple[Family, ...]]]:
    """A pattern for every family's names in prose, and the families by the key of a name."""
    by_key: dict[str, tuple[Family, ...]] = {}
    spelt: set[str] = set()
    for family in FAMILIES:
        long = [alias for alias in family.aliases if len(alias) > 7 and alias[1:].islower()]
        for name in dict.fromkeys([family.title, *family.translations, *long]):
            if name.lower() != "discrete":
                by_key[key(name)] = (*by_key.get(key(name), ()), family)
                spelt.add(re.sub(r"[ -]", r"[\\s–-]*", name))
    choices = "|".join(sorted(spelt, key=lambda name: (-len(name), name)))
    return re.compile(rf"(?i)(?<![a-zà-ÿ])({choices})(?:(?=verteil)|(?:ly)?(?![a-zà-ÿ]))"), by_key


def mentions(text: str, *, title: bool = False) -> list[Mention]:
    """The distributions named in a sentence, or in a `title`, where the bare name is enough."""
    text, (pattern, by_key) = text[:LONGEST], _names()
    found = []
    for name in pattern.finditer(text):
        before, after = text[max(name.start() - 40, 0) : name.start()], text[name.end() :][:40]
        is_said = title or _SAID_AFTER.match(after) or _SAID_BEFORE.search(before)
        if not is_said or _NOT_A_LAW.match(after):
            continue
        is_pair = _PAIR.search(text, max(name.start() - 20, 0), name.end() + 35)
        is_relative = _BEFORE.search(before) or _AFTER.match(after)
        if not is_pair:
            families = () if is_relative else by_key.get(key(name[1]), ())
            found.append(Mention(families, *name.span(), _is_apart(name)))
    strangers = (Mention((), *x.span(), _is_apart(x)) for x in _STRANGER.finditer(text))
    found += [one for one in strangers if all(one.start != other.start for other in found)]
    return sorted(found, key=lambda mention: mention.start)


def _is_apart(name: re.Match[str]) -> bool:
    near = _APART.finditer(name.string, max(name.start() - 30, 0), name.end() + 30)
    return any(one.start() <= name.start() < one.end() for one in near)
