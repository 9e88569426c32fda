"""Words among the givens that only explain a symbol, or that say in words what a formula can."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from symbayes.model.families import named
from symbayes.model.family import Family

_Given = TypeVar("_Given")

_LONGEST = 300
_TEXT = re.compile(
    r"\\(?:text|textrm|mbox)\s*\{(\s[^{}]*|[^{}]*\s[^{}]*|[a-z]{5,}(?=\}(?!\s*[(\[_])))\}"
)
_RELATION = re.compile(r"[=~∼<>∝∈≤≥]|\\(?:sim|in|[lg]eq?|propto)\b")
_SENTENCE = re.compile(
    r"(?P<subject>.+?),? (?:(?P<verb>is|are|denotes?|has|have) |(?=known|fixed))(?P<said>.+)"
)
_WITH_ROLE = re.compile(r"(?P<law>.+\)),? \(?with (?P<role>[a-z ]+?) (?P<subject>[^\s()]+)\)?")
_WITH_ROLES = re.compile(
    r"(?P<law>.*?(?P<name>[A-Za-z]+)\}*\([^()]*\)),? (?:has |with |in )?"
    r"(?P<roles>(?:shape|mean)(?: \S+)? and \w+)(?: \S+)?"
)
_BY_ROLE = re.compile(r"(?P<role>shape|mean|rate|scale|precision|variance) (?P<subject>\S+)")
_ROLE = re.compile(r"\b(rate|scale|precision|variance|standard deviation)s?(?: parameters?)?$")
_CONSTANT = re.compile(
    r"(?:an? |all |both )?(?:(?:known|fixed|given|and|positive|real|non-?random) ?)+"
    r"(?:constants?|(?:hyper)?parameters?|numbers?|(?P<whole>integers?)|(?<=known )[a-z ]+)?"
)
_FUNCTION = re.compile(
    r"(?:the|this) (?:model|(?:[\w’'-]+ ){0,3}(?:function|cdf|pdf|CDF|coefficient)"
    r"|standard [Nn]ormal (?:density|distribution)|(?:differential )?entropy|trace|determinant"
    r"|transpose|expect\w+|Kullback|KL|Kronecker product|Euclidean norm|Frobenius norm)\b.*"
)
_USUAL_HEADS = re.compile(r"\W*(?:math\w+\W*|operatorname\W*)?(?!(?:[fgqLu]|ell|ℓ)\b).*")
_NAME = re.compile(
    r"the (?:event|number|count|probability|chance|proportion|sample size|total number|data"
    r"|observed|unknown|exposure|(?:hyper)?parameter|success|prior (?:mean|sample size))"
    r"\b[a-z ,'-]*"
)
_INDEPENDENT = re.compile(
    r"(?:(?:all|mutually|conditionally|a priori|white|and),? )*"
    r"(?:independent(?: and identically distributed)?|i\.?i\.?d|exchangeable)\.?"
    r"(?: a priori| random variables| (?:given|conditional on|of) .+)*"
)
_ALTERS = re.compile(r"(?i)\b(?:not|but|except|truncat|censor|restrict|without|correlat|depend)")
_CONVENTION = re.compile(r"\b(?:rate|scale|parameteri[sz])")
_WORDS = re.compile(r"(?<![\\\w])[A-Za-z][a-z]+ [A-Za-z]{2,}\b(?!\()|\b(?:is|are) ")
_INDEPENDENTLY = re.compile(r"(.*~.*|.*\\sim.*),? (?:independent(?:ly)?)")


def in_plain_words(given: str) -> str:
    r"""The given with its \text{…} unwrapped, and no dollars or full stop."""
    return " ".join(_TEXT.sub(r" \1 ", given).replace("$", " ").split()).rstrip(".")


def says_independent(given: str) -> bool:
    """Whether it calls variables independent, as those of a model are but for their parents."""
    found = _SENTENCE.fullmatch(in_plain_words(given[:_LONGEST]))
    if not found or _RELATION.search(found["subject"]) or _ALTERS.search(found["said"]):
        return False
    return bool(_INDEPENDENT.fullmatch(found["said"]))


def may_be_idle(given: object) -> bool:
    """Whether it is a sentence with no formula, and no word that is known to change a model."""
    plain = in_plain_words(given[:_LONGEST]) if isinstance(given, str) else ""
    is_sentence = _WORDS.search(plain) and not _RELATION.search(plain)
    return bool(is_sentence) and not _ALTERS.search(plain) and not _CONVENTION.search(plain)


def without_glosses(givens: Sequence[_Given], *, constants: bool = True) -> list[_Given | Family]:
    """The givens, less those that change nothing, and with the conventions that words state.

    That a symbol is one of the known `constants` changes nothing where there is a model.
    """
    texts = [one for one in givens if isinstance(one, str)]
    found: list[_Given | Family] = []
    for given in givens:
        is_worded = isinstance(given, str) and len(given) < _LONGEST and " " in given
        others = [one for one in texts if one is not given]
        found += _parts(given, others, constants) if is_worded else [given]  # type: ignore[arg-type]
    return found


def _parts(given: str, others: Sequence[str], constants: bool) -> list[str | Family]:
    plain = in_plain_words(given)
    if found := _INDEPENDENTLY.fullmatch(plain):
        return [found[1].rstrip(",")]
    if all(roles := [_BY_ROLE.fullmatch(x) for x in re.split(",? and |, ", plain)]):
        last = roles[-1] and [*_conventions(roles[-1]["subject"], roles[-1]["role"], others)]
        return [*last] if last else [given]
    if found := _WITH_ROLE.fullmatch(plain):
        families = [*_conventions(found["subject"], found["role"], [found["law"]])]
        return [found["law"], *families] if families else [given]
    if (found := _WITH_ROLES.fullmatch(plain)) and (role := _ROLE.search(found["roles"])):
        families = _forms(found["name"], role[1])
        laws = [found["law"]] if _RELATION.search(found["law"]) else []
        return [*laws, *families] if families else [given]
    if families := [*_of_named_family(plain)]:
        return [*families]
    *formulas, sentence = apart(given)
    found = _SENTENCE.fullmatch(in_plain_words(sentence))
    if not found or _ALTERS.search(found["said"]) or _RELATION.search(found[0]):
        return [given]
    meant = _meaning(found["subject"], found["said"], others, constants)
    return [*formulas, *([sentence] if meant is None else meant)]


def apart(given: str) -> list[str]:
    """The formula and the sentence in "σ > 0 is known". Any other given stays whole."""
    found = _SENTENCE.fullmatch(in_plain_words(given[:_LONGEST]))
    sign = _RELATION.search(found["subject"]) if found and len(given) < _LONGEST else None
    if not found or not sign or sign[0] in ("=", "~", "∼", r"\sim"):
        return [given]
    subject = found["subject"][: sign.start()].strip()
    if not subject or subject[0].isdigit() or _RELATION.search(found["said"]):
        return [given]
    return [found["subject"], f"{subject} {found['verb'] or 'is'} {found['said']}"]


def _meaning(
    subject: str, said: str, others: Sequence[str], constants: bool
) -> list[str | Family] | None:
    """What the words say of the subjects, as givens, or None if they are no gloss."""
    subjects = re.split(r",? and |, ", re.sub("^[Bb]oth ", "", subject))
    if said == "unknown":  # Any parameter may be.
        return []
    if constants and (kind := _CONSTANT.fullmatch(said)):
        listed = ", ".join(subjects)
        whole, bound = ([f"{listed} ∈ ℤ"], "≥ 1") if kind["whole"] else ([], "> 0")
        return [*whole, *([f"{listed} {bound}"] if "positive" in said else [])]
    if (role := _ROLE.search(said)) and len(said.split()) <= 4:
        families = [[*_conventions(one, role[1], others)] for one in subjects]
        return [x for own in families for x in own] if all(families) else None
    is_used = all(any(one in other for other in others) for one in subjects)
    is_mean = said == "the sample mean" and re.search(r"bar|overline|\u0304|ȳ", subject)
    is_usual = _FUNCTION.fullmatch(said) and _USUAL_HEADS.fullmatch(subject)
    return [] if is_mean or is_usual or (is_used and _NAME.fullmatch(said)) else None


def _forms(name: str, role: str) -> list[Family]:
    """The forms of a named family whose last parameter has this role."""
    return [one for one in named(name) if one.roles[-1:] == (role,)]


def _conventions(subject: str, role: str, givens: Sequence[str]) -> Iterator[Family]:
    """The form with this role, of each family that has the subject for its last parameter."""
    law = re.compile(
        rf"([A-Za-z]+)\}}*\s*(?:\\left)?\((?:[^()]*, ?)?{re.escape(subject)}(?:\\right)?\)"
    )
    for name in (name for given in givens for name in law.findall(given)):
        yield from _forms(name, role)


def _of_named_family(plain: str) -> Iterator[Family]:
    """From "Gamma distributions use the shape and rate"."""
    words = re.fullmatch(
        r"(?:[Tt]he |[Aa]ll )?(\w+)(?: distributions?)? (?:uses?|is|are) ([a-z ,-]+)", plain
    )
    role = (
        _ROLE.search(re.sub(r" (?:paramet\w+|form|convention)$", "", words[2])) if words else None
    )
    if words and role and not _ALTERS.search(plain):
        yield from _forms(words[1], role[1])
