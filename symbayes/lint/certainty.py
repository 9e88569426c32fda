"""Whether a counterexample shows a mistake by the author, and not one in our reading.

An equation that fails may be a definition, a condition, a special case, an approximation or a
claim about some other model. Each function here gives a reason to doubt, or nothing.
"""

import re

from symbayes.errors import SymbayesError
from symbayes.lint import cues
from symbayes.lint.evidence import LARGE, Evidence, size
from symbayes.lint.relevance import doubt_of_model
from symbayes.model.quantities import QUANTITIES
from symbayes.model.terms import ZERO, Idx, Num, Sym
from symbayes.numeric import value
from symbayes.printing import text

MOST_CHANGE = 3
"""A slip adds or drops at most this many nodes."""

_MIXED_NUMBER = re.compile(r"\d\s*\\[dt]?frac")
_TENDS = re.compile(r"\\(?:to|rightarrow)\s*(?:\\infty|0)\s*$|\\(?:gg|ll)\b")


def doubt_before_repair(case: Evidence) -> str | None:
    """What can be said against the refutation without the cost of looking for a repair."""
    if doubt := _doubt_of_words(case) or _doubt_of_givens(case):
        return doubt
    if case.is_figure and not (case.bridged and size(case.sides[1]) >= LARGE):
        return _doubt_of_figures(case)
    if doubt := _doubt_of_symbols(case):
        return doubt
    if case.bridged:
        return None
    is_first, before = case.situation.is_first, case.situation.passage.before[-120:]
    if (ZERO in case.sides and not case.is_modelled) or (is_first and cues.WISHED.search(before)):
        return "it may be an equation to solve"
    if not case.is_identity:
        if any(not side.free and not side.has(*QUANTITIES) for side in case.sides):
            return "it may hold only at special values"
        if is_first and not case.is_modelled:
            return "it may be a condition"
    return doubt_of_model(case, telling=case.is_large) if case.is_modelled else None


def doubt_after_repair(case: Evidence) -> str | None:
    link, repair = case.attempt.link, case.attempt.verdict.repair
    if case.is_figure:
        return None
    if case.stranger:
        return _unrelated(case.stranger)
    if repair and repair.text.lower() == link.text.lower():
        return "a variable and its value may share a letter here"
    change = abs(size(case.mended) - size(case.faulty)) if case.mended else None
    is_slip = change is not None and (change <= MOST_CHANGE or link.has_slip)
    if case.bridged and (is_slip or not any(side.has(Idx) for side in case.sides)):
        return None
    telling = is_slip and case.is_large
    is_rough = link.sign != "∝" and cues.ROUGH.search(case.situation.passage.around)
    if is_rough and not (telling and change in (0, 1)):
        return "the text suggests that it is approximate, or leaves out constants"
    if is_slip and case.missing:
        return f"it may be the case of a special value of {text(case.missing)}"
    if case.is_modelled and (doubt := doubt_of_model(case, telling=telling)):
        return doubt
    if is_slip:
        enough = case.is_modelled or size(case.faulty) >= LARGE / 2
        enough = enough or (case.is_identity and sum(map(size, case.sides)) >= LARGE / 2)
        return None if enough else "it is too short to tell a slip from a substitution"
    if change is not None or (repair and len(repair.edits) == 1 and link.right.text in repair.text):
        return "a whole term or factor differs, and may have been left out on purpose"
    if _is_rewriting(case):
        return None
    return "no small change makes it true, so it may be meant differently"


def _unrelated(symbol: Sym) -> str:
    return f"nothing says how {text(symbol)} is related to the other symbols"


def _doubt_of_words(case: Evidence) -> str | None:
    passage, link = case.situation.passage, case.attempt.link
    if cues.WRONG.search(passage.around) or cues.WRONG.search(passage.formula.text):
        return "the text suggests that it is not meant to hold"
    announced = (*passage.sentence.section.titles[-1:], passage.introduction, passage.around)
    if any(map(cues.TEST.search, announced)):
        return "it may be set as a question, or quoted as a mistake"
    if _MIXED_NUMBER.search(link.text) and case.is_figure:
        return "it may have a mixed number in it"
    if link.sign not in ("=", "∝", "~", "≡", ":=") and not (link.sign == "≈" and case.is_figure):
        return "it may be meant as a condition or an approximation"
    if cues.OTHERWISE.search(passage.around) and not case.bridged:
        return "the text suggests another convention, or another model"
    if any(_TENDS.search(formula.text) for formula in passage.beside) and "lim" not in link.text:
        return "it may hold only in the limit"
    return None


def _doubt_of_givens(case: Evidence) -> str | None:
    for fact in case.attempt.unread:
        if fact.kind != "condition" and (fact.kind != "law" or case.is_modelled):
            return f"it may rest on {fact.text}, which was not understood"
    for fact in case.attempt.givens:
        if (fact.doubtful and case.is_modelled) or fact in case.situation.memory.suspect:
            return f"the fault may lie in {fact.text}"
    return None


def _doubt_of_symbols(case: Evidence) -> str | None:
    strays = case.attempt.verdict.strays
    if len(strays) > 1 and not case.attempt.link.has_slip:
        return _unrelated(Sym(strays[0]))
    letters = {symbol.name for side in case.sides for symbol in side.free}
    if "i" in letters and not any(side.has(Idx) for side in case.sides):
        return "i may be the imaginary unit"
    capitals = {name for name in letters if name[0].isupper()}
    all_capitals = bool(letters) and letters == capitals and not case.is_modelled
    if all_capitals or any(name == "I" or "prime" in name for name in capitals):
        return "its capitals may be matrices"
    return None


def _is_rewriting(case: Evidence) -> bool:
    """With no small repair, a side must be a full formula in just the symbols it should have."""
    left, right = case.sides
    if case.attempt.guessed or case.attempt.verdict.guesses:
        return False
    here = case.situation.passage.sentence.section
    stated = [fact for fact in case.attempt.givens if fact.kind in ("law", "equation")]
    at_hand = bool(stated) and all(fact.sentence.section is here for fact in stated)
    if isinstance(left, Sym) and at_hand and any(fact.kind == "equation" for fact in stated):
        return True
    if not case.is_large:
        return False
    if case.is_modelled:
        variables = case.model.random
        parameters = {s for one in variables.values() for s in one.dist.free - {one.index}}
        complete = all(s in case.cast(right) or s.name in variables for s in parameters)
        return at_hand and complete and isinstance(left, QUANTITIES)
    alike = case.cast(left) == case.cast(right) and not left.has(Idx) and not right.has(Idx)
    return alike and 0.8 <= size(left) / size(right) <= 1.25 and not case.situation.is_first


def _doubt_of_figures(case: Evidence) -> str | None:
    passage, attempt = case.situation.passage, case.attempt
    if any(isinstance(side, Sym | Idx) for side in case.sides):
        return "it may give the symbol a new value"
    if cues.ROUGH.search(passage.around) or cues.WISHED.search(passage.before[-120:]):
        return "the text suggests that it is not exact arithmetic"
    if not (case.is_modelled or attempt.givens):
        is_bare = max(map(size, case.sides)) < 5
        return "it may be arithmetic of another kind" if is_bare else _doubt_of_gap(case)
    if attempt.guessed or attempt.verdict.guesses or passage.assumed:
        return "it may be about another model"
    stated = [fact.sentence.paragraph for fact in attempt.givens if fact.kind != "condition"]
    if any(passage.sentence.paragraph - paragraph > 1 for paragraph in stated):
        return "its numbers may come from elsewhere"
    return doubt_of_model(case, telling=False) or _doubt_of_gap(case)


def _doubt_of_gap(case: Evidence) -> str | None:
    """Authors round as they go, change units, and carry a running total along a chain."""
    try:
        left, right = (float(value(side, case.model, {}, 15)) for side in case.sides)
    except (SymbayesError, TypeError, KeyError):
        return "a side is not a number"
    ratio = left / right if right else 0
    if ratio == 0 or 0.9 < ratio < 1.1:
        return "rounding on the way may explain it"
    if any(0.95 < ratio / unit < 1.05 for unit in (100, 1000, 1 / 100, 1 / 1000)):
        return "it may be in per cent, or in other units"
    first = next(part for part in case.sides[1].walk() if not part.children())
    if isinstance(first, Num) and abs(first.value - left) < 0.01 * abs(left):
        return "it may carry a running total"
    return None
