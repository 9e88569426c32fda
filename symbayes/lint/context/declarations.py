"""What a sentence binds in words: "θ has a Beta(a, b) prior", "for negative t"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from symbayes.errors import SymbayesError
from symbayes.lint.algebra.shapes import Shapes
from symbayes.lint.context import symbols, wording
from symbayes.lint.context.families import LONGEST, Mention
from symbayes.lint.context.passages import Passage
from symbayes.lint.context.statements import Side, supplied
from symbayes.lint.context.table import Binding, Table
from symbayes.lint.context.wording import FIRST_HOLE, HOLE
from symbayes.model.families import FAMILIES
from symbayes.model.family import Family
from symbayes.model.supports import UNIT
from symbayes.model.terms import Sym
from symbayes.printing import latex
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of

UNNAMED = r"\Omega"
"""Stands for the variable of a distribution that is spoken of without one."""

_ROLES = {
    "precision": r"precision|precisão|精度",
    "standard deviation": r"standard deviation|desvio|\bsd\b|标准差",
    "variance": r"varian[cz]|variância|方差",
    "rate": r"\brate|taxa|tasa|inverse scale",
    "scale": r"scale|escala|尺度",
    "mean": r"\bmean|média|media|moyenne|均值",
    "shape": r"shape|forma|形状",
}
_HAS = re.compile(r"(?i)\b(?:is|are|has|have|follows?|as|be|tem|segue|sigue|suit|ist)\b|服从|~")
_HELD = re.compile(r"(?i)\b(?:given|fixed|condition\w+ on|integra\w+ (?:out|over|in))\s*$")
_OF = re.compile(rf"(?i)(?: *\w+){{0,2}} +(?:on|for|over|para|sur) +(?:\w+ +){{0,2}}({HOLE})")
_LEADS_TO_PARAMETER = re.compile(
    r"(?i)\b(?:with|com|con|avec|mit|and|e|y|et|und|on|over|parameters?|parâmetros?)\b|^[\s,]*$|参数|和"
)
_IN_BRACKETS = re.compile(rf"\s?(?:\(((?:[\w\s.,/+-]|{HOLE}){{1,40}})\)|({HOLE}))")
_COMMENT = re.compile(r"\)\s*\\q?quad\s*\(?\\text\w*\{([^{}]*)\}")
_SIGNED = re.compile(rf"(?i)\b(non-?)?(negative|positive) +(?:values of +)?({HOLE})")
_LIST = rf"{HOLE}(?:(?:,|,? and| e|和) ?{HOLE})*"
_SHAPED = re.compile(
    rf"(?i)({_LIST}),? (?:is|are|be) (?:(?:[\w-]+|{HOLE}),? ){{0,5}}?(matri[xc]|vector)"
    rf"|(matri[xcz]|vector|矩阵|向量)\w* ?({_LIST})"
)
_INDEPENDENT = re.compile(rf"(?i)({_LIST}) (?:are|be|is) (?:\w+ )?independent|({_LIST}) ?相互独立")
_COUNTED = re.compile(
    rf"(?i)({HOLE}) (?:successes|heads) (?:in|out of|from) (?:the )?({HOLE}) (?:\w+ )?"
    r"(?:trials|tosses|flips|throws)"
)


def declare(found: Sequence[Passage], table: Table) -> None:
    """Bind what the words of one sentence say of these formulas, which are all in it."""
    words = _Words(found)
    for law in (*words.named_laws(), *words.written_laws()):
        if law.left != UNNAMED:
            table.bind(law)
        elif prior := _as_prior(law, table):
            table.bind(prior)
        else:
            table.unnamed = law
    table.local += words.signs()
    table.shapes |= words.shapes()
    for match in _INDEPENDENT.finditer(words.text):
        if wording.NOT_QUITE.search(words.text, max(match.start() - 30, 0), match.end() + 8):
            continue
        sides = [side.text for side in words.sides(match[0])]
        table.independent = (*table.independent[-3:], f"{', '.join(sides)} are independent")


def _as_prior(law: Binding, table: Table) -> Binding | None:
    """From "with a Beta(a, b) prior", if the last distribution is given just one parameter."""
    here, data = law.passage, next(iter(table.all_laws()), None)
    if not here or not data or not data.is_near(here) or not data.passage:
        return None
    about = [*filter(None, map(symbols.law_in, (x.sides[0].node for x in data.passage.chains)))]
    given = [name for one in about[:1] for name in one.given if name not in ("n", "N")]
    if len(given) != 1 or not re.match(r"\s*prior\b", here.after):
        return None
    names = law.names - {"Omega"} | {given[0]}
    return replace(law, subject=given[0], left=latex(Sym(given[0])), names=names)


def refine(found: Sequence[Passage], table: Table) -> None:
    """Bind what the words add to the distributions that the sentence's formulas have declared."""
    words = _Words(found)
    for law in list(table.laws.values()):
        if len(law.families) > 1 and (family := words.convention(law)):
            table.bind(replace(law, families=(family,)))
    if counted := words.successes(table):
        table.bind(counted)


def law_binding(subject: Side, law: Side, passage: Passage, **fields: object) -> Binding | None:
    """That the variable in `subject` has the distribution `law`."""
    about = symbols.law_of(subject.node)
    if about is None:
        return None
    names = frozenset((*subject.symbols, *law.symbols))
    macros = tuple(one for chain in passage.chains for one in chain.macros)
    binding = Binding("law", about.of[0], subject.text, r"\sim", law.text, names, passage, macros)
    return replace(binding, **{"families": symbols.families_of(law.node), **fields})  # type: ignore[arg-type]


def role(words: str) -> str:
    """What the words just before a parameter call it, such as "rate"."""
    near = re.split(HOLE, words)[-1][-45:]
    return next((name for name, said in _ROLES.items() if re.search(said, near, re.I)), "")


@cache
def _of_trials() -> Family:
    return next(family for family in FAMILIES if family.roles == ("trials", "probability"))


class _Words:
    def __init__(self, found: Sequence[Passage]) -> None:
        self.found, self.sentence = found, found[0].sentence
        self.text = self.sentence.text[:LONGEST]

    def passages(self, part: str) -> list[Passage]:
        return [self.found[ord(hole) - FIRST_HOLE] for hole in re.findall(HOLE, part)]

    def sides(self, part: str) -> list[Side]:
        return [side for one in self.passages(part) if (side := _principal(one))]

    def named_laws(self) -> Iterator[Binding]:
        """From "X is Gamma with shape a and rate b" or "a Beta(1, 1) prior on θ"."""
        named = self.sentence.mentions
        ends = [0, *(one.end for one in named)]
        starts = [*(one.start for one in named[1:]), len(self.text)]
        for mention, begin, stop in zip(named, ends, starts, strict=False):
            before, after = self.text[begin : mention.start], self.text[mention.end : stop]
            is_written = any("~" in c.signs for one in self.passages(after) for c in one.chains)
            if is_written or self._is_posterior(mention.start, mention.end):
                continue
            bracket = _IN_BRACKETS.match(after)
            if subject := self._subject(before, after[bracket.end() if bracket else 0 :]):
                yield from filter(None, [self._named_law(mention, subject, after)])
            elif (
                self.passages(after)
                and not self.passages(before)
                and (law := self._named_law(mention, None, after))
            ):
                yield from [law] if law.known else []

    def _is_posterior(self, start: int, end: int) -> bool:
        return bool(wording.POSTERIOR.search(self.text, max(start - 80, 0), end + 30))

    def _subject(self, before: str, after: str) -> Passage | None:
        """The variable that is said to have the distribution between these two texts."""
        *rest, words = re.split(f"({HOLE})", before)
        is_tied = rest and len(words) < 60 and _HAS.search(words)
        tied = self.passages(rest[-1] if is_tied else "")
        earlier = [one for one in tied if not role(one.before) and not _HELD.search(one.before)]
        later = self.passages(found[1]) if (found := _OF.match(after)) else []
        # "A prior on θ" names its variable after it, whatever came before.
        either = (*later, *earlier) if "prior" in after[:20] else (*earlier, *later)
        return next(filter(_is_variable, either), None)

    def _named_law(self, mention: Mention, subject: Passage | None, after: str) -> Binding | None:
        side = subject.chains[0].sides[0] if subject else supplied(UNNAMED)
        subject = subject or self.passages(after)[0]
        roles, parameters = self._parameters(after)
        families = mention.families
        if not families or families[0].size or len(parameters) < len(families[0].parameters):
            # It has some other distribution than before.
            return law_binding(side, supplied(r"\mathrm{Unknown}()"), subject, known=False)
        count, usual = len(families[0].parameters), families[0].roles
        roles, parameters = roles[:count], parameters[:count]
        if count == 2 and roles[1] == usual[0] != usual[1]:
            roles, parameters = roles[::-1], parameters[::-1]
        fitting = [one for one in families if roles[-1] == one.roles[-1]]
        is_plain = "mean" not in roles or "mean" in usual or len(families) == count == 1
        try:
            law = supplied(rf"\mathrm{{{families[0].name}}}({', '.join(parameters)})")
        except SymbayesError:
            return None
        return law_binding(
            side, law, subject, families=tuple(fitting) or families, known=is_plain, worded=True
        )

    def _parameters(self, after: str) -> tuple[list[str], list[str]]:
        """What the parameters after a family's name are called, and their texts."""
        bracket = _IN_BRACKETS.match(after)
        if bracket and bracket[2] and (side := self.passages(bracket[2])[0].alone):
            items = s.listed(s.bare(side.node)) if side.text.startswith(("(", r"\left(")) else ()
            if items:
                return [""] * len(items), list(map(side.part, items))
        if bracket and bracket[1]:
            typed = re.sub(HOLE, lambda hole: self.passages(hole[0])[0].formula.text, bracket[1])
            return [""] * (typed.count(",") + 1), typed.split(",")
        roles: list[str] = []
        texts: list[str] = []
        for passage in self.passages(after):
            words, side = self.sentence.words[passage.number][-60:], _principal(passage)
            if side is None or not _LEADS_TO_PARAMETER.search(words):
                break
            items = s.listed(s.inside(side.node))
            texts += map(side.part, items)
            roles += [role(words)] * len(items)
        return roles, texts

    def written_laws(self) -> Iterator[Binding]:
        """From "we model x as N(μ, v)" and "a Beta(a, b) prior for θ", with the law a formula."""
        for passage in self.found:
            law, place = passage.alone, self.sentence.places[passage.number]
            call = law and call_of(law.node)
            if not law or not call or s.is_barred(call[1]) or not symbols.families_of(law.node):
                continue
            subject = self._subject(self.text[:place], self.text[place + 1 :])
            if subject and not self._is_posterior(place, place):
                yield from filter(None, [law_binding(subject.chains[0].sides[0], law, passage)])
            elif not self._is_posterior(place, place) and passage is self.found[0]:
                yield from filter(None, [law_binding(supplied(UNNAMED), law, passage)])

    def convention(self, law: Binding) -> Family | None:
        """The convention that "with rate b" or "where b is the rate" gives a law."""
        call = (
            call_of(s.bare(supplied(law.right, law.macros).node)) if law.sign == r"\sim" else None
        )
        last = s.listed(call[1])[-1] if call else None
        for passage in self.found:
            if passage is law.passage and (comment := _COMMENT.search(passage.formula.text)):
                named = role(comment[1].split(",")[-1]).replace("mean", "scale")
                if found := [one for one in law.families if one.roles[-1] == named]:
                    return found[0]
            side = _principal(passage)
            if side is None or side.node != last:
                continue
            after = passage.after
            said = re.match(r" ?(?:is|being|denotes|是|为) ?(?:the |an? |its )?[\w -]{0,20}", after)
            named = role(said[0]) if said else role(passage.before[-25:])
            if found := [one for one in law.families if one.roles[-1] == named]:
                return found[0]
        return None

    def successes(self, table: Table) -> Binding | None:
        """From "y successes in n trials", whose chance is the latest variable between 0 and 1."""
        found = _COUNTED.search(self.text)
        sides = self.sides(found[0]) if found else []
        chances = (law for law in table.all_laws() if law.families[:1])
        chance = next((law for law in chances if law.families[0].support == UNIT), None)
        if not found or len(sides) != 2 or not sides[0].name or chance is None:
            return None
        if (known := table.law(sides[0].name)) and known.is_near(self.found[0]):
            return None
        law = supplied(rf"\mathrm{{{_of_trials().name}}}({sides[1].text}, {chance.variable})")
        return law_binding(sides[0], law, self.passages(found[0])[0])

    def signs(self) -> Iterator[Binding]:
        """From "for negative t"."""
        for found in _SIGNED.finditer(self.text):
            passage = self.passages(found[3])[0]
            if (side := passage.alone) and side.name:
                signs = (r"\ge", r"\le") if found[1] else ("<", ">")
                sign, names = signs[found[2].lower() == "positive"], frozenset([side.name])
                yield Binding("condition", side.name, side.text, sign, "0", names, passage)

    def shapes(self) -> Shapes:
        """From "A and B are invertible matrices" and "the vector x"."""
        named: dict[bool, set[str]] = {True: set(), False: set()}
        for found in _SHAPED.finditer(self.text):
            is_vector = (found[2] or found[3]).lower() in ("vector", "向量")
            sides = self.sides(found[1] or found[4])
            named[is_vector].update(side.name for side in sides if side.name)
        # A vector of parameters or data is mostly used by its entries, which are numbers.
        return Shapes(matrices=frozenset(named[False]))


def _principal(passage: Passage) -> Side | None:
    """The formula's one side, or the symbol that it says something simple of, as in a > 0."""
    if len(passage.chains) != 1:
        return None
    sides = passage.chains[0].sides
    return sides[0] if len(sides) == 1 else next((side for side in sides if side.name), None)


def _is_variable(passage: Passage) -> bool:
    return passage.alone is not None and symbols.law_of(passage.alone.node) is not None
