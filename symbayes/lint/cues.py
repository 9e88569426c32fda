"""The words by which an author says how a formula is meant.

English is covered most fully, then Portuguese, Spanish, French, German and Chinese.
"""

import re


def _any_of(words: str, ideographs: str = "", end: str = "") -> re.Pattern[str]:
    choices = "|".join(
        re.sub(r"\n\s*", "", word).strip().replace(" ", r"[\s-]+") for word in words.split(",")
    )
    others = "".join(f"|{word}" for word in ideographs.split())
    return re.compile(rf"(?i)(?:(?<![^\W\d_])(?:{choices})(?![^\W\d_]){others}){end}")


_LAST = r"[\s,:(]*$"

WRONG = _any_of(
    r"""wrong\w*, incorrect\w*, mistak\w+, erroneous\w*, fallac\w+, false(?! (?:pos|neg|dis|al))
    , typos?, misprints?, errat\w+, tempt\w+, naive\w*, naïve\w*, misconception\w*, pitfalls?
    , (?:common|an|the|this|spot the|find the) errors?(?! (?:term|var|fun|rate|of|is n|dist))
    , \w*(?:not|n['’]t|never) (?:true|correct|right|valid|hold|equal|the case|always|in general
    |generally|necessarily|write|say|have|mean|conclude|claim|follow|imply|just|simply)
    , invalid, contradict\w*, absurd\w*
    , paradox\w*, counterexample, disprove, refute[sd]?, claims? that, whether, instead of
    , fails?, bogus, flaw\w*, errad[oa], erro comum, incorret\w+, fals[oa], faux, fausse, erreur
    , falsch\w*""",
    "错 誤 不成立 不正确",
)
"""The formula may be shown because it is false."""

WISHED = _any_of(
    r"""solv\w+, equat(?:e|es|ed|ing), match\w*, (?:set|sets|setting)\b.{0,60}\b(?:zero|0|equal)
    , requir\w+, must, want\w*, wish\w*, needs?, impos\w+, constrain\w*, subject to, satisf\w+
    , conditions?, only if, iff, until, unless, provided, hypothes\w+, roots?, fixed points?
    , stationary, equilibri\w+, find\w*\b.{0,40}\b(?:which|that|with), choos\w+, chosen, pick\w*
    , elicit\w*, believe\w*, thinks?, resolv\w+, igual(?:ando|ar), résou\w+, lösen""",
    "求解 解得 令 满足",
)
"""The equation may be one to solve, which holds only at special values."""

ROUGH = _any_of(
    r"""approx\w*, roughly, asymptotic\w*, (?:first|second|leading|lowest) order, taylor, stirling
    , laplace['’]?s? (?:method|approx\w+), (?:for|when|as|if) (?:very )?(?:large|small), limit\w*
    , neglect\w*, negligible, ignor\w+, drop\w*, omit\w*, discard\w*, up to, apart from, absorb\w*
    , unnormali[sz]ed, kernel, proportional\w*, delta method, plug in estimat\w+, modulo, mod
    , characteristic (?:two|2|p), boolean, base (?:2|two|10|ten), bits?, aproxim\w+, näherung\w*""",
    "近似 忽略",
)
"""The sign = may be used loosely."""

SPECIAL = _any_of(
    r"""special cases?, in particular, symmetric\w*, reduces?, simplifies to, in (?:this|that) case
    , case (?:of|where|when), standard(?! (?:dev|err)), under the (?:null|alternative), truncat\w+
    , censor\w+, weighted, mixtures?, caso (?:particular|especial), spezialfall""",
    "特别 特殊",
)
"""The formula may be about a narrower case than the model's."""

OTHERWISE = _any_of(
    r"""conventions?, (?:re)?paramet\w*ri[sz]\w+, in terms of (?:its|the) mean, quasi\w*, binary
    , some (?:authors|books|texts), on the integers, overdispers\w+, correlated, jointly
    , dependent, inflated""",
)
"""A name or a letter may not have its usual meaning."""

QUALIFIED = re.compile(
    r"(?i)^[\s|•+-]*(?!with (?:the|our)\b)"
    r"(?:(?:for|with|over|under|after|among|without|during|if|when)\b(?! (?:example"
    r"|instance|comparison|completeness|reference|this|these|the (?:same|above|record)))"
    r"|(?!using|applying|plugging|substituting|combining|simplifying|taking|integrating|following"
    r"|rearranging|putting|multiplying|expanding|recalling|noting|setting)[a-z]+ing\b)"
    r"(?![^,:]*(?:distribut|\bprior\W*,|theorem|rule|equation|random variable))(?: +[a-z'-]+){2,}"
)
"""Opens a sentence that changes the subject in words, as "For the average of two, …" does."""

TEST = _any_of(
    r"""quiz\w*, errat\w+, corrections?, spot the \w+, disprove, true or false, multiple choice
    , ^\W*which (?:is|of), mistakes, bugs?, should read, misconceptions?, pitfalls"""
)
"""In a heading or a lead-in, it says that the formulas below may be wrong on purpose."""

UPDATED = _any_of(r"after, observ\w+, updat\w+, posterior\w*, seen?, seeing, depois, após", "后验")
"""A quantity with no condition written may still be conditioned on data."""

ASSUMED = _any_of(
    r"""if, when, whenever, let, letting, suppos\w+, assum\w+, given, take, taking, set, setting
    , put, defin\w+, denot\w+, write, writing, with, where, for, say, consider, choose
    , se, seja\w*, suponha, onde, com, si, sea, donde, con, soit, où, avec, sei\w*, wenn, wobei
    , mit""",
    "设 若 如果 其中 令 当",
    rf"(?:\s+(?:that|que|both|we have|now|also))?{_LAST}",
)
"""Ends the words before a formula that is put forward, not concluded."""

SUPPOSED = _any_of(
    r"""if, when, whenever, for, in case, case, unless, provided, se, quando, si, cuando, wenn
    , falls""",
    "若 如果 当",
    rf"(?:\s+(?:that|both|of|where))?{_LAST}",
)
"""Ends the words before a case that holds for its sentence alone."""

JOINS = re.compile(r"(?i)[\s,;]*(?:and|or|e|y|et|und|ou|和|且|，)?[\s,]*(?:both\s*)?")
"""Matches all the words between two formulas that play the same part."""

POSTERIOR = _any_of(r"posterior\w*, updated?, MAP, a posteriori", "后验")
SAMPLE = _any_of(
    r"samples?, i\.?i\.?d, independent\w*, observations, data, amostra\w*, muestra\w*, stichprobe",
    "样本 独立",
)
