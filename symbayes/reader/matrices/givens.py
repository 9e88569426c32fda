"""What the givens say of matrices: shapes, properties, definitions and conditions, as drafts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product

from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.matrices import SCALAR, Shape
from symbayes.model.parts import factors_of, free_in
from symbayes.model.quantities import At, Law, Prob
from symbayes.model.terms import ONE, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.macros import Macros
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.drafting import Vocabulary
from symbayes.reader.matrices.kinds import letter_of, names_in
from symbayes.reader.matrices.laws import LawDrafter, distributed
from symbayes.reader.matrices.operators import Drafter
from symbayes.reader.matrices.pairs import between_densities
from symbayes.reader.matrices.sentences import Sentence
from symbayes.reader.matrices.survey import Source, parse, range_of
from symbayes.reader.matrices.variables import DATA_LETTERS
from symbayes.reader.spans import ReadError, Span
from symbayes.reader.vocabulary import EQUALITIES, INEQUALITIES

_OBJECTIVES = ("ell", "Lcal", "J")
_RESTRICTION = re.compile(r"subject to|\bs\.t\.")


@dataclass
class Stated:
    """`facts` are equations, conditions and properties. `names` are abbreviations such as M/A."""

    shapes: dict[str, Shape] = field(default_factory=dict)
    facts: list[Term] = field(default_factory=list)
    names: dict[Term, Term] = field(default_factory=dict)
    groups: dict[str, set[str]] = field(default_factory=dict)
    unknown: set[Sym] = field(default_factory=set)
    doubts: list[str] = field(default_factory=list)
    dependent: list[tuple[Term, Term]] = field(default_factory=list)
    """Each matrix that is said to be a function of a number, with that number."""
    given: dict[Term, tuple[At, ...]] = field(default_factory=dict)
    """What stood after the bar of each law."""
    unrelated: list[tuple[Term, ...]] = field(default_factory=list)
    """The pairs of variables that are called independent or uncorrelated."""
    runs: list[d.Draws] = field(default_factory=list)

    def take(self, given: Source, vocabulary: Vocabulary, macros: Macros, tag: str) -> None:
        """Take in all of a given, or raise an error and take in nothing."""
        reader = _GivenReader(LawDrafter(given.text, vocabulary, tag), macros)
        try:
            for statement in given.statements:
                if given.value is None:
                    reader.take(between_densities(statement, vocabulary), given.said)
                else:
                    subject = reader.drafter.term(statement.sides[0])
                    reader.facts.append(t.equals(subject, given.value))
        except ReadError as error:
            raise error.within(given.text) from None
        for name, shape in reader.shapes:
            if name in self.shapes:  # The two shapes are matched when they are fitted.
                self.facts.append(t.Add((Sym(name), m.Filled(0, *shape))))
            self.shapes.setdefault(name, shape)
        if reader.given and _RESTRICTION.search(given.text):
            self.doubts.append(d.Refusal("a distribution cannot be subject to a constraint"))
        self.given |= reader.given
        self.facts += reader.facts
        self.names |= reader.names
        self.groups |= reader.groups
        self.dependent += reader.dependent
        self.unrelated += reader.unrelated
        self.runs += reader.drafter.runs
        self.unknown |= reader.drafter.unknown.keys()
        self.doubts += reader.drafter.doubts


class _GivenReader:
    def __init__(self, drafter: Drafter, macros: Macros) -> None:
        self.drafter, self.macros = drafter, macros
        self.shapes: list[tuple[str, Shape]] = []
        self.facts: list[Term] = []
        self.names: dict[Term, Term] = {}
        self.groups: dict[str, set[str]] = {}
        self.dependent: list[tuple[Term, Term]] = []
        self.given: dict[Term, tuple[At, ...]] = {}
        self.unrelated: list[tuple[Term, ...]] = []

    def take(self, statement: s.Statement, said: Sentence | None) -> None:
        sides, signs = statement.sides, statement.signs
        if range_of(statement) or self._defines_function(statement):
            return
        if signs == ("∈",):
            for subject in self._subjects(sides[0]):
                self._take_set(subject, sides[1])
        elif signs[-1:] in (("~",), ("∝",)) and self.drafter.vocabulary.reads_laws:
            self._take_law(statement)
        elif signs == ("⊥",) and not s.is_barred(sides[1]):
            self._take_unrelated(product(*map(self._subjects, sides)), statement)
        elif signs and set(signs) <= EQUALITIES | INEQUALITIES:
            for left, sign, right in zip(sides, signs, sides[1:], strict=False):
                self._take_relation(left, "=" if sign in EQUALITIES else sign, right)
        elif signs or not said:
            raise _refusal(statement)
        if said:
            self._take_words(self._subjects(sides[0]), said)

    def _take_words(self, subjects: Sequence[Term], said: Sentence) -> None:
        others = self._listed(said.others) if said.others else []
        pairs = product(subjects, others) if others else combinations(subjects, 2)
        if "unrelated" in said.nouns:
            self._take_unrelated(pairs)
        self.dependent += pairs if "dependent" in said.nouns else ()
        are_small = all(letter_of(x)[:1].islower() for x in subjects)
        if said.angle and (are_small or "column" in said.nouns):
            if any(letter_of(x).endswith("_") for x in subjects):
                self.drafter.doubts.append(f"the {subjects[0]} are {said.angle} to each other")
            self.facts += [t.equals(t.Mul((m.Transpose(x), y)), t.ZERO) for x, y in pairs]
            said = replace(said, qualities=said.qualities * (said.angle == "orthonormal"))
        for subject in subjects:
            self._take_sentence(subject, said)

    def _take_unrelated(
        self, pairs: Iterable[tuple[Term, ...]], statement: s.Statement | None = None
    ) -> None:
        """Between letters that are not random, ⊥ may be an angle."""
        random = self.drafter.vocabulary.random
        for pair in pairs:
            if statement and not all(d.plain(letter_of(x)).rstrip("_") in random for x in pair):
                raise _refusal(statement)
            self.unrelated.append(pair)

    def _defines_function(self, statement: s.Statement) -> bool:
        """Whether it does, or is a condition on the variable of one that the same given defines."""
        known = self.drafter.vocabulary
        is_own = any(one.text == self.drafter.text for one in known.families.values())
        return is_own or any(one.body is statement.sides[-1] for one in known.functions.values())

    def _take_law(self, statement: s.Statement) -> None:
        *_, left, right = statement.sides
        if len(statement.sides) == 3 and statement.signs[0] == "=":
            self._take_relation(statement.sides[0], "=", left)
            left = statement.sides[0] if s.has_dots(left.walk()) else left
        subjects, value = s.divided(s.inside(left), "∣")[0], self.drafter.term(right)
        letter = self.drafter.spelling.letter(subjects[-1])
        if letter and letter.parts and s.has_dots(subjects):
            i, count = Sym("i"), self.drafter.product(letter.parts)
            each = self._law(Sym(f"{letter.stem}_")[i], "~", value, right)
            self.facts.append(t.Each(each.children()[0], i, count))
        else:
            pairs = _factored(self.drafter.term(left), value)
            self.facts += [self._law(x, statement.signs[-1], y, right) for x, y in pairs]

    def _law(self, subject: Term, sign: str, value: Term, node: s.Node) -> Term:
        """subject ~ value, or a formula for a density. It is said for each i, if it is of yᵢ."""
        is_named = isinstance(value, d.Named | Density)
        fact = distributed(subject, value) if is_named else t.Relation(sign, subject, value)
        if not isinstance(head := fact.left, Law if is_named else Prob) or (sign == "~") > is_named:
            raise ReadError("this distribution is not known", node.span)
        assert isinstance(head, Law | Prob)
        _check_given(head, value, node.span)
        fact = replace(fact, left=replace(head, given=()))
        self.given[fact] = head.given
        if isinstance(head, Law) and (base := d.inverted(head.of)):  # 1/σ² gets a letter.
            self.names[head.of] = letter = Sym(f"{letter_of(min(base.free, key=str))}_inv")
            self.facts.append(t.equals(base, t.Pow(letter, t.Neg(ONE))))
            return replace(fact, left=Law(letter))
        drawn = head.of if isinstance(head, Law) else head.of[0].variable
        if not isinstance(drawn, t.Idx) or not isinstance(drawn.index, Sym):
            return fact
        last = self.drafter.vocabulary.ranges.get(drawn.index.name)
        return t.Each(fact, drawn.index, self.drafter.term(last) if last else Sym("n"))

    def _subjects(self, node: s.Node) -> list[Term]:
        """What is said of xᵢ, or of x₁, …, xₙ, is said of every member."""
        found = [self.drafter.term(one) for one in s.listed(node) if not s.is_sign(one, "…")]
        is_run = len(found) < len(s.listed(node))
        every = [x.root if isinstance(x, t.Idx) and (is_run or x.index.free) else x for x in found]
        return list(dict.fromkeys(every))

    def _take_shape(self, subject: Term, shape: Shape) -> None:
        if name := letter_of(subject):
            self.shapes.append((name, shape))
            self.facts += [t.equals(subject, m.Filled(1, *shape))] * name.startswith("indicator")
        elif not isinstance(subject, m.Identity):
            self.facts.append(t.Add((subject, m.Filled(0, *shape))))

    def _take_set(self, subject: Term, node: s.Node) -> None:
        letter = s.core(node)
        above, below = (node.above, node.below) if isinstance(node, s.Script) else (None, None)
        if isinstance(node, s.Fence) and node.opener == "\\{" and not s.has_dots(node.walk()):
            self._take_shape(subject, SCALAR)
            self.drafter.doubts.append(
                f"{subject} takes only the values {self.drafter.quote(node)}"
            )
        elif isinstance(node, s.Fence) and len(ends := s.listed(node.body)) == 2:
            self.facts += self._interval(subject, node, ends)
        elif not s.is_name(letter, "R", "Re", "N", "Z"):
            raise ReadError("this set cannot be read in a formula with matrices", node.span)
        elif s.is_name(letter, "N", "Z"):
            self.facts += [t.Whole(subject), subject >= 1]
        elif above is None or s.is_sign(above, "+"):
            self._take_shape(subject, SCALAR)
            self.facts += [subject > 0] * bool(above or below)
        else:
            rows, *rest = self.drafter.sizes_in([above])
            if len(rest) > 1:
                raise ReadError("a matrix has only rows and columns", node.span)
            self._take_shape(subject, Shape(rows, rest[0] if rest else ONE))
            entries = m.Stacked(subject) if rest else subject  # A > 0 would make it definite.
            self.facts += [entries > m.Filled(0, *self._two_sizes())] * bool(below)

    def _interval(self, subject: Term, node: s.Fence, ends: Sequence[s.Node]) -> Iterator[Term]:
        signs = (">" if node.opener == "(" else "≥", "<" if node.closer == ")" else "≤")
        if node.opener not in "([":
            raise ReadError("this set cannot be read in a formula with matrices", node.span)
        for sign, end in zip(signs, ends, strict=True):
            if not any(s.is_sign(part, "∞") for part in end.walk()):
                yield t.Relation(sign, subject, self.drafter.term(end))

    def _take_relation(self, left: s.Node, sign: str, right: s.Node) -> None:
        head, *rest = s.factors(left)
        if s.is_name(head, "rank") and rest and sign == "=":
            matrix = self.drafter.product(rest)
            self.facts.append(d.Rank(matrix, self.drafter.term(right)))
            return
        for one in s.listed(left):
            subject, value = self.drafter.term(one), self.drafter.term(right)
            if sign == "=":
                self._take_equation(subject, value, right)
            else:
                self.facts.append(t.Relation(sign, subject, value))

    def _take_equation(self, subject: Term, value: Term, node: s.Node) -> None:
        name, random = d.plain(letter_of(subject)), self.drafter.vocabulary.random
        is_complement = isinstance(subject, t.Div) and all(
            letter_of(part)[:1].isupper() for part in subject.children()
        )
        is_called = isinstance(subject, t.Pow | t.Call)  # as σ²(x) and log p(y | θ) are
        is_called = is_called and subject.children()[0] in self.drafter.unknown
        if call := self.drafter.unknown.get(subject):  # type: ignore[call-overload]
            head = self.drafter.spelling.letter(s.factors(call)[0])
            if head and head.name() in _OBJECTIVES:  # After ℓ(β) = …, the ℓ of ∂ℓ/∂β is ℓ(β).
                self.names[Sym(head.name())] = subject
        if isinstance(value, d.Listed | d.Run):
            self.groups[name] = set(map(d.plain, names_in([value])))
        if isinstance(subject, Prob):
            self.facts += [self._law(x, "=", y, node) for x, y in _factored(subject, value)]
        elif name in random and (parts := _stacked(value)):
            self.names[subject] = m.Block(parts, 1)
            random.update(map(d.plain, names_in(parts)))
        elif name[:1].islower() and value.has(d.Listed) and (parts := _stacked(value)):
            self.facts.append(t.equals(subject, m.Block(parts, 1)))
        elif is_complement or is_called or isinstance(value, d.Named):
            self.names[subject] = value
        elif not (isinstance(value, d.Listed) and name.endswith("cal")):  # 𝒟 = (X, y) is no matrix.
            self.facts.append(t.equals(subject, value))

    def _take_size(self, subject: Term, said: Sentence) -> None:
        sizes = [self._size(text) for text in said.sizes]
        name = letter_of(subject)
        own: list[Term] = [Sym(f"{d.PROPER}{name}.{side}") for side in ("rows", "columns")]
        rows, columns = [*sizes, *own[len(sizes) :]]
        nouns = said.nouns
        if nouns & {"number", "positive"} and not nouns & {"column", "row", "matrix"}:
            self._take_shape(subject, SCALAR)
        elif "row" in nouns:
            self._take_shape(subject, Shape(ONE, sizes[-1] if sizes else columns))
        elif "column" in nouns or (len(sizes) == 1 and nouns <= {"random"} and not said.qualities):
            self._take_shape(subject, Shape(rows, ONE))
        elif name and (sizes or nouns - {"random", "unrelated", "dependent"}):
            is_square = "square" in nouns or len(sizes) == 1
            self._take_shape(subject, Shape(rows, rows if is_square else columns))

    def _take_sentence(self, subject: Term, said: Sentence) -> None:
        self._take_size(subject, said)
        name, nouns = letter_of(subject), said.nouns
        self.facts += [m.Is(subject, quality) for quality in said.qualities]
        self.facts += [d.Rank(subject, self._size(said.rank))] if said.rank else []
        self.facts += [subject > m.Filled(0, *self._two_sizes())] * ("positive" in nouns)
        if name and "identity" in nouns:
            self.facts.append(t.equals(subject, m.Identity(self.drafter.size())))
        if name and "ones" in nouns:
            self.facts.append(t.equals(subject, m.Filled(1, *self._two_sizes())))

    def _two_sizes(self) -> tuple[Term, Term]:
        return self.drafter.size(), self.drafter.size()

    def _size(self, text: str) -> Term:
        return self._listed(text)[0]

    def _listed(self, text: str) -> list[Term]:
        nodes = s.listed(parse(text, self.macros)[0].sides[0])
        return [*map(Drafter(text, self.drafter.vocabulary).term, nodes)]


def _factored(subject: Term, value: Term) -> list[tuple[Term, Term]]:
    """p(x, y | z) = D(x) E(y) as one statement for each variable, and any other as it is."""
    groups = value.groups if isinstance(value, d.Dotted) else (value,)
    factors = [x for group in groups for x in factors_of(group)]
    named = {x.at: x for x in factors if isinstance(x, Density)}
    places = subject.of if isinstance(subject, Prob) else ()
    if len(factors) < 2 or len(named) < len(factors) or {x.value for x in places} != named.keys():
        return [(subject, value)]
    assert isinstance(subject, Prob)
    found: list[tuple[Term, Term]] = []
    for place in places:
        own = named[place.value]
        parents = [x for x in places if x != place and x.value.free <= own.dist.free]
        found.append((Prob((place,), (*subject.given, *parents)), own))
    return found


def _stacked(value: Term) -> tuple[Term, ...]:
    """The letters of (x, y), (xᵀ, yᵀ)ᵀ or a column of blocks, if it has only letters."""
    inner = value.arg if isinstance(value, m.Transpose) else value
    cells = inner.children() if isinstance(inner, d.Listed | m.Block) else []
    letters = tuple([cell.arg if isinstance(cell, m.Transpose) else cell for cell in cells])
    return letters if all(isinstance(letter, Sym) for letter in letters) else ()


def _refusal(statement: s.Statement) -> ReadError:
    for side in statement.sides:
        if isinstance(side, s.Unread):
            return side.error
    return ReadError("this given cannot be read in a formula with matrices", statement.span)


def _check_given(head: Law | Prob, value: Term, span: Span) -> None:
    given = [place.value for place in head.given]
    if any(not isinstance(x, Sym | t.Idx | t.Pow | t.Div) or not x.free for x in given):
        raise ReadError("a distribution for one value of a variable is not read", span)
    if isinstance(head, Prob) and not free_in(given).isdisjoint(value.free):
        data = head.of[0].variable
        if data.free.isdisjoint(value.free) and letter_of(data)[:1] in DATA_LETTERS:
            raise ReadError("a likelihood with no data in it is not read", span)
