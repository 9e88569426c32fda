"""Givens in words, such as "A and B are symmetric n × n matrices" or "X has full column rank"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from symbayes.model.matrices import Property
from symbayes.reader.glosses import in_plain_words

_VERB = re.compile(r"(?:^|\s)(?:is|are|be|has|have|denotes?)\s")
_SIZE = r"(?:\([^()]*\)|\\?\w+(?:_\{?\w+\}?)?)"
_BY = r"(?:\s*(?:\\times|×|-by-)\s*|\s+(?:x|by)\s+|(?<=\b\w)x(?=\w\b))"
_SHAPE = re.compile(rf"({_SIZE}){_BY}({_SIZE})")
_LENGTH = re.compile(
    rf"({_SIZE})-(?:dimensional|(?=vector))|of (?:length|dimension|size|order) ({_SIZE})"
    rf"|(?:in|of) \\mathbb\{{R\}}\^\{{?({_SIZE})\}}?"
)
_RANK = re.compile(rf"(full (?:column |row )?)?rank (?!and\b)({_SIZE})(?![-\w])")
_IN_SIGNS = {
    r"(?:\\succ|≻)\s*(?:0|\\\w+\{?\s*0\}?)": "is positive definite",
    r"(?:\\succeq|⪰)\s*(?:0|\\\w+\{?\s*0\}?)": "is positive semidefinite",
    r"\\in\s*\\\w+\{S\}(?=.*\+\s*\+).*?\^\{?([A-Za-z0-9]+).*": r"is \1 by \1 positive definite",
    r"\\in\s*\\\w+\{S\}(?=.*\+).*?\^\{?([A-Za-z0-9]+).*": r"is \1 by \1 positive semidefinite",
    r"\\in\s*\\\w+\{S\}\^\{?(\w+)\}?": r"is \1 by \1 symmetric",
    rf":\s*({_SIZE}{_BY}{_SIZE})": r"is \1",
}
_ORDINAL = r"(?:the )?(?P<index>[a-z])(?:-?th|\^\S+) (?P<line>row|column)"
_MEMBER = r"(?P<member>\S+_\{?(?P<index>[a-z])\S*)"
_LINES = (
    re.compile(rf"(?P<member>\S+) (?:is|denotes) {_ORDINAL} of (?P<matrix>\S+)"),
    re.compile(rf"{_ORDINAL} of (?P<matrix>\S+) is (?P<member>\S+)"),
    re.compile(rf"(?P<matrix>\S+) has (?P<line>row|column)s {_MEMBER}"),
    re.compile(rf"(?:the )?(?P<line>row|column)s of (?P<matrix>\S+) are {_MEMBER}"),
)
_UNRELATED = re.compile(
    r"(?P<some>[^.…]+?) (?:is|are) (?:mutually |statistically )?(?:independent|uncorrelated)"
    r"(?: random \w+)?(?: (?:of|from|with) (?P<others>.+))?"
)
_IN_WORDS = re.compile(r"(?i)(?:each|one|the|all) [a-z]{3}")
_DEPENDS = re.compile(
    r"(?P<some>.+?) (?:depends? on|(?:is|are) (?:an? )?(?:differentiable |smooth )?functions? of)"
    r"(?: (?:the|an?))?(?: (?:scalar|parameter|hyperparameter|variable))* (?P<others>\S+)"
)
_MOMENTS = re.compile(
    r"(\S+) (?:is (.{1,80}?),? with|has) mean(?: vector)? (.+?)"
    r" and (?:co)?variance(?: matrix)? (.+)"
)
_WITH_FORMULA = re.compile(
    r"(.+ (?:is|are) .+?),? (?:with|such that|satisfying|where) ((?![a-z]{3,} )[^=]+[=<>][^=]+)"
)
_EIGENVALUES = (
    re.compile(r"(?P<matrix>\S+) (?:is (?P<what>.{1,80}?),? with|has) eigenvalues (?P<values>.+)"),
    re.compile(r"(?P<values>.+?) (?:are|denote) the eigenvalues of (?P<matrix>\S+)"),
)
_DEFINITE: tuple[Property, ...] = ("positive definite",)
_QUALITIES: dict[str, tuple[Property, ...]] = {
    r"(?:not necessarily|not|non-?) ?(?:symmetric|square|diagonal)": (),
    r"(?:positive[- ]semi|non-?negative)[- ]?definite|s?psd|p\.s\.d": ("positive semidefinite",),
    r"pos(?:itive|\.)?[- ]def(?:inite)?|s?pd|p\.d|(?:variance-)?covariance|precision": _DEFINITE,
    r"symmetric": ("symmetric",),
    r"invertible|non-?singular|regular": ("invertible",),
    r"diagonal": ("diagonal",),
    r"lower[- ]triangular": ("lower triangular",),
    r"upper[- ]triangular": ("upper triangular",),
    r"orthogonal projection": ("symmetric", "idempotent"),
    r"idempotent|projection": ("idempotent",),
    r"orthonormal columns|orthogonal|orthonormal|unit(?: length| norm)?": ("orthogonal",),
    r"full[- ]column[- ]rank|linearly independent columns": ("of full column rank",),
    r"full[- ]row[- ]rank|linearly independent rows": ("of full row rank",),
    r"full[- ]rank": ("of full rank",),
}
_NOUNS = {
    r"identity": "identity",
    r"(?:all[- ])?ones": "ones",
    r"row vectors?": "row",
    r"(?:column )?vectors?": "column",
    r"square": "square",
    r"matri(?:x|ces)": "matrix",
    r"scalars?|numbers?": "number",
    r"positive": "positive",
    r"random(?: variables?)?": "random",
}
_FILLERS = re.compile(
    r"\b(?:an?|the|of|and|with|both|all|real|valued|size|dimensions?|known|fixed|constant|given"
    r"|arbitrary|any|design|general|strictly|also|entries|data|noise|prior|response|weight"
    r"|observation|measurement|transition|coefficient|parameter|nonrandom|deterministic|scale)\b|[\s,.$-]"
)


@dataclass(frozen=True)
class Sentence:
    """`subjects` and `sizes` are formulas. `nouns` say what kind of thing the subjects are."""

    subjects: str
    sizes: tuple[str, ...]
    nouns: frozenset[str]
    qualities: tuple[Property, ...]
    rank: str = ""
    others: str = ""
    """What the subjects are "unrelated" to, or "dependent" on."""
    angle: str = ""
    """The word "orthogonal" or "orthonormal", which says of vectors how they lie to each other."""


def apart(given: str, others: Sequence[str]) -> list[str]:
    """The statements in "x is a random vector with mean m and covariance S", and the like."""
    text = given.replace("$", "").rstrip(". ")
    if found := next(filter(None, (form.fullmatch(text) for form in _EIGENVALUES)), None):
        return _diagonalised(found.groupdict(), others)
    if found := _WITH_FORMULA.fullmatch(text):
        return [*found.groups()]
    if not (found := _MOMENTS.fullmatch(text)):
        return [given]
    x, what, mean, spread = found.groups()
    rest = [f"{x} is {what}"] if what else []
    return [*rest, rf"\mathrm{{E}}[{x}] = {mean}", rf"\mathrm{{Cov}}[{x}] = {spread}"]


def _diagonalised(parts: dict[str, str], givens: Sequence[str]) -> list[str]:
    """A matrix with these eigenvalues, in a basis that is orthogonal if it is symmetric."""
    x, what = parts["matrix"], parts.get("what")
    basis = "Q_{" + re.sub(r"\\(?:math|bold)\w+|\\bm|[\W_]", "", x) + "}"
    said = [f"{x} is {what}"] if what else []
    about = filter(None, map(sentence, map(in_words, (*said, *givens))))
    qualities = [q for one in about if x in one.subjects.split(", ") for q in one.qualities]
    is_symmetric = any(q == "symmetric" or "definite" in q for q in qualities)
    back = r"^{\operatorname{transpose}}" if is_symmetric else "^{-1}"
    kind = "orthogonal" if is_symmetric else "invertible"
    values = parts["values"]
    if general := re.fullmatch(r"(\\?\w+)_\{?[ijk]\}?", values):
        values = general[1]
        said.append(f"{values} is a vector")
    formula = rf"{x} = {basis} \operatorname{{diag}}({values}) {basis}{back}"
    return [*said, f"{basis} is a square {kind} matrix", formula]


def in_words(given: str) -> str:
    """A ≻ 0, A ∈ 𝕊ⁿ and A: n × p as sentences."""
    for pattern, words in _IN_SIGNS.items():
        given = re.sub(rf"\s*{pattern}\s*$", f" {words}", given)
    return given


def as_formula(given: str) -> str:
    """A sentence that names the rows or the columns of a matrix, as an equation."""
    text = in_plain_words(given)
    for pattern in _LINES:
        if found := pattern.fullmatch(text):
            member = re.sub(r"(?:\^\S+|'|ᵀ)$", "", found["member"])
            turned = r"^{\top}" if found["line"] == "row" else ""
            return (
                rf"{member} = {{{found['matrix']}}}{turned} \operatorname{{unit}}_{found['index']}"
            )
    return given


def sentence(given: str) -> Sentence | None:
    """The sentence, if all its words are understood."""
    text = in_plain_words(given)
    for form, noun in ((_UNRELATED, "unrelated"), (_DEPENDS, "dependent")):
        if (found := form.fullmatch(text.rstrip("."))) and "dots" not in text:
            some, others = (re.sub(r",? and ", ", ", x or "") for x in found.groups())
            listed = [x.removeprefix("of ") for x in others.split(", ")]
            others = ", ".join(x for x in listed if not _IN_WORDS.match(x))
            if _IN_WORDS.match(some):
                return None
            said = frozenset([noun, *["random"] * ("random" in text)])
            return Sentence(some, (), said, (), others=others)
    verb = _VERB.search(text) or re.search(r"\s(?=[a-z]{6,})", text)
    if not verb or not verb.start() or " or " in text:
        return None
    subjects = re.sub(r"^(?:[Ll]et|[Ee]ach|[Bb]oth|[Tt]he matrix|where) ", "", text[: verb.start()])
    if subjects.lower() in ("both", "they", "all", "these", "it", "there"):
        return None
    return _described(re.sub(r",? and ", ", ", subjects), re.sub(r"\s+-", "-", text[verb.end() :]))


def _described(subjects: str, rest: str) -> Sentence | None:
    """What the words after the verb say of the subjects."""
    rank = _RANK.search(rest)
    rest = rest.replace(rank[0], "full rank" if rank[1] else "") if rank else rest
    sizes: tuple[str, ...] = ()
    if found := _SHAPE.search(rest) or _LENGTH.search(rest):
        sizes, rest = tuple(filter(None, found.groups())), rest.replace(found[0], " ")
    rest = rest.lower()
    if re.search(r"\b(?:unit|strictly)\b.*\b(?:triangular|diagonal)|\bunit matri", rest):
        return None
    angle = "orthonormal" if "normal" in rest or "unit" in rest else "orthogonal"
    angle *= "ortho" in rest
    qualities: list[Property] = []
    for pattern, meant in _QUALITIES.items():
        rest, times = re.subn(rf"\b(?:{pattern})\b", " ", rest)
        qualities += meant * bool(times)
    nouns, rest = set(), rest.replace("non-random", "")
    for pattern, noun in _NOUNS.items():
        rest, times = re.subn(rf"\b(?:{pattern})\b", " ", rest)
        nouns |= {noun} if times else set()
    if _FILLERS.sub("", re.sub(r"\b(?:is|are|has|have)\b", "", rest)) or not (
        sizes or nouns or qualities or rank
    ):
        return None
    if "positive" in nouns and "diagonal" in qualities:
        nouns, qualities = nouns - {"positive"}, [*qualities, *_DEFINITE]
    if "positive" in nouns and ("matrix" in nouns or sizes[1:]):
        return None  # Positive entries do not make a matrix definite.
    return Sentence(
        subjects,
        sizes,
        frozenset(nouns),
        tuple(qualities),
        rank[2] if rank else "",
        angle=angle,
    )
