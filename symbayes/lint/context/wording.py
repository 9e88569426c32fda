"""The words by which an author says how a formula is meant.

English is covered most fully, then Portuguese, Spanish, French, German and Chinese.
"""

import re

FIRST_HOLE = 0xE000
HOLE = "[\ue000-\ue0ff]"
"""Matches the character that stands for a formula in a sentence, which also gives its number."""


def any_of(words: str, ideographs: str = "", end: str = "") -> re.Pattern[str]:
    """A pattern for whole words, parted by commas, or for ideographs, parted by spaces."""
    choices = "|".join(
        re.sub(r"\n\s*", "", word).strip().replace(" ", r"[\s-]+") for word in words.split(",")
    )
    others = "".join(f"|{word}" for word in ideographs.split())
    return re.compile(rf"(?i)(?:(?<![a-zà-ÿ])(?:{choices})(?![a-zà-ÿ]){others}){end}")


_LAST = r"[\s,:(：，]*$"

DENIED = any_of(
    r"""wrong\w*, incorrect\w*, mistak\w+, erroneous\w*, fallac\w+, false(?! (?:pos|neg|dis|al))
    , typos?, misprints?, errat\w+, tempt\w+, misconception\w*, pitfalls?, invalid, contradict\w*
    , (?:common|an|spot the|find the) errors?(?! (?:term|var|fun|rate|of)), absurd\w*, disprove
    , \w*(?:not|n['’]t|never) (?:true|correct|right|valid|hold|equal|the case|always|in general
    |generally|necessarily|write|conclude|follow|imply), quiz\w*, multiple choice, should read
    , errad[oa], erro comum, incorret\w+, fals[oa], faux, fausse, falsch\w*""",
    "错误 錯誤 不成立 不正确",
)
"""The formula may be shown because it is false."""

QUESTION = re.compile(rf"(?i)\W*?(?:is|does)(?: it (?:true|hold|follow) that)?\s*{HOLE}[\s?]*$")
"""Matches a sentence that only asks whether its formula holds."""

APPROXIMATE = any_of(
    r"""approximately, approximations?, approximated?, roughly, asymptotic\w*, taylor, stirling
    , (?:first|second|leading|lowest) order, (?:for|when|as|if) (?:very )?(?:large|small)
    , neglect\w*, negligible, delta method, modulo, mod, characteristic (?:two|2|p), boolean
    , (?:integer|floor) division, round(?:ed|ing) (?:up|down), in binary(?! \w), GF(?=\W?\d)
    , bernstein, central limit, CLT, close to (?:normal|gaussian), aproxim\w+, näherung\w*""",
    "近似 约等于",
)
"""The sign = is not meant exactly."""

UP_TO_CONSTANT = any_of(
    r"""ignor\w+, drop\w*, omit\w*, discard\w*, up to, apart from, absorb\w*, unnormali[sz]ed
    , kernel, proportional\w*, proporcional
    , without (?:the|its) (?:\w+ )?(?:coefficient|constant|normali[sz]\w+|denominator)""",
    "忽略 正比",
)
"""The sign = may stand for ∝."""

CONDITIONED = any_of(
    r"""special cases?, in particular, symmetric\w*, (?:in|for) (?:the|this|that) (?:\w+ )?case
    , case (?:of|where|when), (?:start|count)ing
    , under the (?:null|alternative), truncat\w+, censor\w+, mixtures?
    , replac\w+, instead, (?:re)?paramet\w*ri[sz]\w+, conventions?, correlated, on the \w+ scale
    , after (?!some|a (?:little|bit|few)|\w*(?:simplif|rearrang|cancel|integrat|algebra))\w+
    , ^\W*(?:for|among|if|when) (?:an?|the|two|each|one) (?!\w+ known)
    (?!\w+ (?:\w+ )?(?:distribution|prior))\w+ \w+
    , caso (?:particular|especial), spezialfall""",
    "特别 特殊",
)
"""Words that put a condition on the model, or change its subject, and bind no symbol."""

ASSUMED = any_of(
    r"""if, when, whenever, let, letting, suppos\w+, assum\w+, given, take, taking, set, setting
    , put, defin\w+, denot\w+, write, writing, with, where, for, say, consider, choose, using
    , solv\w+, requir\w+, satisf\w+, such that, subject to, constraints?, conditions?, substitut\w+
    , se, seja\w*, suponha, onde, com, si, sea, donde, con, soit, où, avec, sei\w*, wenn, wobei
    , mit""",
    "设 若 如果 其中 令 当 记 假设",
    rf"(?:\s+(?:that|que|both|we have|now|also|as))?{_LAST}",
)
"""Ends the words before a formula that is put forward, not concluded."""

SUPPOSED = any_of(
    r"""if, when, whenever, for, at, in case, case, unless, provided, se, quando, si, cuando, wenn
    , falls""",
    "若 如果 当",
    rf"(?:\s+(?:that|both|of|where))?{_LAST}",
)
"""Ends the words before a case that holds for its sentence alone."""

IF = re.compile(r"(?i)[\s,]*(?:if|when|whenever|means?|indicat\w+|se|si|wenn|falls)\b|\s*表示")
"""Starts the words after a value that holds only in one case, as an indicator's does."""

EXPLAINS = any_of(
    r"where, with(?: \w+)?(?: \w+)?\W*$, here\W*$, onde, donde, où, avec, wobei, mit", "其中 这里"
)
"""Among the words before a formula that says what a symbol of the one before it means."""

JOINS = re.compile(r"(?i)[\s,;，]*(?:and|or|e|y|et|und|ou|和|且)?[\s,]*(?:both\s*)?")
"""Matches all the words between two formulas that play the same part."""

CONTINUES = any_of(
    r"""so, then, thus, hence, therefore, and, or, which, that, this, it, is, are, to, as, gives?
    , get, have, obtain, yields?, becomes?, equals?, finally, now, also, again, simplif\w+
    , \w+ing""",
    end=r"$",
)
"""Ends the words before a formula that starts with =, if they are no name for its left side."""

UNIT = any_of(
    r"per, thousands?, [mb]illions?, (?:second|minute|hour|day|week|month|year)s?, k[mg], m[mgls]"
)

BINARY = any_of(
    r"binary, indicators?, one hot, idempotent, (?:0|zero) or (?:1|one), binári\w+", "二值 示性"
)
MATRICES = any_of(r"matri(?:x|ces|z\w*), operators", "矩阵")
POSTERIOR = any_of(r"posterior\w*, updated?, MAP, a posteriori", "后验")
DENSITY = any_of(
    r"densit(?:y|ies), densidade?, densité, p\.?[dm]\.?f, mass function, dichte\w*", "密度 分布律"
)
SUBJECTS = {
    "digamma": re.compile(r"(?i)gamma|Γ|dirichlet|beta|狄利克雷"),
    "normal_cdf": re.compile(r"(?i)norm|gau(?:ss|ß)|probit|\bN\b|正态|高斯"),
    "logistic": re.compile(r"(?i)sigmoid|logistic|logit|逻辑|对数几率"),
}
"""What a page mentions if ψ, Φ, B or σ is the special function."""
SUBJECTS["polygamma"] = SUBJECTS["beta"] = SUBJECTS["digamma"]
LAG = any_of(r"lag (?:operator|polynomial)s?, back(?:ward )?shift, ARI?MA", "滞后算子 延迟算子")
VARIATIONAL = any_of(r"variational, variacional, mean field, ELBO", "变分 平均场")
SET_TO_ZERO = any_of(
    r"""zero, 0, vanish\w*, solv\w+, stationary, maximum likelihood, MLE?, roots?, cero, null
    , igual\w+""",
    "为零 为0 等于0 等于零 解得 极大似然 最大似然",
)
"""Words by which an estimate is the root of the derivative before it."""
ANOTHER_CASE = any_of(
    r"""^\W*(?:if|when|for|with|after|under|as|on|in(?! (?:other|general|fact|summary|short))
    |(?!thus|using|applying|combining|substituting|plugging|setting|solving|completing|collecting
    |simplifying|rearranging|multiplying|putting)\w+ing) [a-z]\w*
    , now, again, instead, another, other(?! words), further, new, (?:un)?biased, compare, repeat
    , some (?:authors|books|packages), alternative\w*, whereas""",
    "若 如果 当 再 另 无偏",
)
"""Words that turn to another case, where a formula for the same thing has just been given."""
ALTERED = any_of(
    r"""(?<!un)correlat\w+, (?<!linearly.)dependent(?! var), not independent, without replacement
    , truncated, restricted, censored""",
    "截断 相关",
)
"""Words by which variables are not just what their declarations say."""
CUT = any_of(r"truncat\w+, censor\w+, restricted, constrain\w+, folded, half, mixtures?", "截断")
"""Words by which a variable may be held to a part of its usual range."""
ESTIMATE = re.compile(r"(?i)hat|tilde|star|_\W*(?:map|mle?|mode)")
"""Is in the name of a symbol that is an estimate."""
INDEPENDENT = any_of(
    r"ind[eé]p\w*, ind, i\W*i\W*d, uncorrelated, samples?, perp, unabhängig\w*, amostra",
    "独立 样本 ⊥",
)
NOT_QUITE = any_of(r"\w*(?:not|n['’]t|never), pairwise, conditionally, given", "不 两两 条件")
"""Words by which "independent" in the same sentence is not mutual independence."""
SWAPPED = any_of(r"replac(?:e[sd]?|ing), in place of, swap\w*, interchang\w+")
"""Words that put other parameters into a distribution, for one sentence."""
_THEN = r"(?: (?:then|thus|just|again|also|exactly|simply|clearly|therefore))?"
_OF_LAW = r"(?: (?:the )?(?:kernel|density|form|pdf) of)?(?: (?:an?|the|um|uma))?\s*$"
POSTERIOR_IS = re.compile(
    rf"(?i)(?:\bposterior(?: distribution| density)?{_THEN} (?:is|becomes){_THEN}{_OF_LAW}"
    r"|后验(?:分布)?(?:[就即仍]?[是为]|服从)\s*$)"
)
"""Ends the words before a distribution that the posterior is."""
KERNEL_IS = re.compile(
    rf"(?i)(?:\b(?:(?:which|this|that|it)(?: is|['’]s)|recogni[sz]\w+(?: \w+){{0,2}}|i\.e\.,?)"
    rf"{_THEN}(?: proportional to)?{_OF_LAW}|(?:即|[正就]是)(?:一个)?\s*$)"
)
"""Ends the words before a distribution that the formula before them is."""
NOT_POSTERIOR = re.compile(r"(?i)\W*(?:prior|likelihood|先验)")
LIKELIHOOD = any_of(r"likelihood, verossimilhança, verosimilitud, vraisemblance", "似然")
OTHER_LIKELIHOOD = re.compile(
    r"(?i)\b(?!(?:an?|the|its|our|this|and|or|of|log|joint|full|negative|resulting|corresponding"
    r"|maximum|so|then|thus|binomial|bernoulli|poisson|normal|gaussian|exponential)\b)"
    r"[a-z]+[ -](?:log[ -]?)?likelihood"
)
"""Words for a relative of the likelihood, such as the profile or the penalised one."""
JEFFREYS_IS = re.compile(
    rf"(?i)jeffreys?['’]?s?['’]?\s*(?:(?:prior|先验)(?: distribution)?"
    rf"(?: (?:for|of|on) (?:{HOLE}|th\w+ \w+))?"
    rf"{_THEN}(?: (?:is|becomes){_THEN}(?: given by)?|[为是])?)?[\s,:：]*$"
)
"""Ends the words before a formula that is Jeffreys' prior."""
