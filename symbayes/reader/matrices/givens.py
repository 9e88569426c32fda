"""What the givens say of matrices: shapes, properties, definitions and conditions, as drafts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from symbayes.budget import tick
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.matrices import SCALAR, Shape
from symbayes.model.quantities import Law, Prob
from symbayes.model.terms import ONE, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.macros import Macros
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.drafting import Vocabulary
from symbayes.reader.matrices.kinds import letter_of, names_in
from symbayes.reader.matrices.laws import DENSITIES, LawDrafter, distributed, family_key, is_family
from symbayes.reader.matrices.letters import Spelling
from symbayes.reader.matrices.operators import Drafter
from symbayes.reader.matrices.sentences import Sentence, as_formula, in_words, is_gloss, sentence
from symbayes.reader.matrix_signs import Given
from symbayes.reader.parsing.lexer import tokenize
from symbayes.reader.parsing.matrices import MACROS, OPERATORS, for_matrices
from symbayes.reader.parsing.statements import statements_of
from symbayes.reader.spans import ReadError
from symbayes.reader.tables import written_table
from symbayes.reader.vocabulary import EQUALITIES, INEQUALITIES
from symbayes.reader.written import label, lone, mentions

_WORDS = OPERATORS | {"Sigma", "Id", "MVN", "IW"}


@lru_cache(maxsize=1024)
def parse(text: str, macros: Macros = ()) -> tuple[s.Statement, ...]:
    """The statements of a text with matrices."""
    try:
        tokens = tokenize(text, (*MACROS, *macros), None, _WORDS)
        tick(len(tokens))
        return statements_of(for_matrices(tokens, text))
    except ReadError as error:
        raise error.within(text) from None


@dataclass(frozen=True)
class Source:
    """One given: its statements, or the names that a sentence is about or that get a `value`."""

    text: str
    statements: tuple[s.Statement, ...]
    said: Sentence | None = None
    value: Term | None = None


def source(given: Given, macros: Macros) -> Source:
    given = (written_table(given) or given) if isinstance(given, str) else given
    if not isinstance(given, str):
        return Source(given[0], parse(given[0], macros), value=given[1])
    given = in_words(given)
    if is_gloss(given):
        return Source(given, ())
    given = as_formula(given)
    if said := sentence(given):
        return Source(said.subjects, parse(said.subjects, macros), said)
    return Source(given, parse(given, macros))


def vocabulary_of(
    givens: Sequence[Source], claim: Sequence[s.Statement], reads_laws: bool
) -> Vocabulary:
    """What can be told of the names from the syntax alone."""
    groups = [*(one.statements for one in givens), claim]
    nodes = [node for group in groups for statement in group for node in statement.walk()]
    found = Vocabulary(_spelling(nodes), reads_laws=reads_laws)
    for statement in (statement for group in groups for statement in group):
        if ranged := range_of(statement):
            found.ranges[ranged[0]] = ranged[1]
    for node in nodes:
        if s.is_sign(s.core(node), "∑", "∏") and isinstance(node, s.Script) and node.above:
            index = node.below.items[0] if isinstance(node.below, s.Chain) else node.below
            found.ranges.setdefault(lone(index) if index else "", node.above)
    for group in groups:
        _note_indexed(found, group)
    for one in givens:
        for statement in one.statements:
            if not _note_function(found, statement, one.text):
                _note_declared(found, statement)
    return found


def _spelling(nodes: list[s.Node]) -> Spelling:
    """A small t is a transpose if it is nothing else, and a prime is one if there is no other."""
    high = [s.factors(n.above)[-1] for n in nodes if isinstance(n, s.Script) and n.above]
    high = [node.items[-1] if isinstance(node, s.Terms) else node for node in high]
    letters = ["T"]
    if sum(s.is_name(node, "t") for node in nodes) == sum(s.is_name(node, "t") for node in high):
        letters.append("t")
    return Spelling(tuple(letters), not any(s.is_name(node, *letters) for node in high))


def _note_indexed(found: Vocabulary, group: Sequence[s.Statement]) -> None:
    nodes = [node for statement in group for node in statement.walk()]
    indices = {"i", "j"} | {ranged[0] for one in group if (ranged := range_of(one))}
    for node in nodes:
        if s.is_sign(s.core(node), "∑", "∏") and isinstance(node, s.Script) and node.below:
            indices.add(
                lone(node.below.items[0] if isinstance(node.below, s.Chain) else node.below)
            )
    for node in nodes:
        letter = found.spelling.letter(node) if isinstance(node, s.Script) else None
        if letter and len(letter.parts) == 1 and label(letter.parts[0]) in indices:
            found.indexed.add(d.plain(letter.stem))


def _note_function(found: Vocabulary, statement: s.Statement, text: str) -> bool:
    """Take in f(x) = …, the density of a family, or the variables of p(x) ∝ …."""
    (head, *rest), signs = s.factors(statement.sides[0]), statement.signs
    letter = found.spelling.letter(head)
    if not letter or len(signs) != 1 or len(rest) != 1 or not isinstance(rest[0], s.Fence):
        return False
    body = rest[0].body
    if (
        letter.text in DENSITIES
        and found.reads_laws
        and (signs == ("∝",) or _is_law(found, statement.sides[1]))
    ):
        _note_random(found, s.divided(body, "∣", ";")[0])
        return True
    names = [one.name() for node in s.listed(body) if (one := found.spelling.letter(node))]
    uses = any(mentions(statement.sides[1], d.plain(name)) for name in names)
    if len(names) < len(s.listed(body)) or not uses:
        return False
    is_density = s.is_barred(body) and (signs == ("∝",) or is_family(family_key(letter)))
    if is_density and found.reads_laws:
        found.families[family_key(letter)] = names, statement.sides[1], signs[0], text
    elif signs[0] in EQUALITIES and not letter.marks:
        found.functions[letter.name(), len(names)] = names, statement.sides[1]
    return True


def _is_law(found: Vocabulary, node: s.Node) -> bool:
    """Whether it starts with a family that is given several arguments."""
    first, second, *_ = (*s.factors(node), node)
    head = found.spelling.letter(first)
    return bool(head and isinstance(s.inside(second), s.Listing) and is_family(family_key(head)))


def _note_random(found: Vocabulary, subjects: Sequence[s.Node]) -> None:
    waiting = list(subjects)
    while waiting:
        node = waiting.pop()
        if not (letter := found.spelling.letter(node)):
            waiting += node.children()[: 1 if isinstance(node, s.Script) else None]
            continue
        is_member = letter.parts and d.plain(letter.stem) in found.indexed
        is_member = is_member or any(s.is_sign(item, "…") for item in subjects)
        found.indexed |= {d.plain(letter.stem)} if is_member else set()
        found.random.add(d.plain(letter.stem if is_member else letter.name()))
        found.declared.add(letter.name())


def _note_declared(found: Vocabulary, statement: s.Statement) -> None:
    signs = statement.signs
    if signs[-1:] == ("~",) and found.reads_laws:
        _note_random(found, s.divided(statement.sides[-2], "∣")[0])
    sides = statement.sides if signs and signs[0] in INEQUALITIES else statement.sides[:1]
    for node in (node for side in sides for node in s.listed(side)):
        letter = found.spelling.letter(node)
        if letter and (letter.text != "I" or (signs and signs[0] in EQUALITIES)):
            found.declared.add(letter.name())


def range_of(statement: s.Statement) -> tuple[str, s.Node] | None:
    """The index and its last value, in i = 1, …, n or i ∈ {1, …, n}."""
    if statement.signs not in (("=",), ("∈",)) or not (name := lone(statement.sides[0])):
        return None
    items = s.listed(s.inside(statement.sides[1]))
    is_range = len(items) > 2 and label(items[0]) == "1" and s.is_sign(items[-2], "…")
    return (name, items[-1]) if is_range else None


@dataclass
class Stated:
    """`facts` are equations, conditions and properties. `names` are abbreviations such as M/A."""

    shapes: dict[str, Shape] = field(default_factory=dict)
    facts: list[Term] = field(default_factory=list)
    names: dict[Term, Term] = field(default_factory=dict)
    groups: dict[str, set[str]] = field(default_factory=dict)
    unknown: set[Sym] = field(default_factory=set)
    doubts: list[str] = field(default_factory=list)

    def take(self, given: Source, vocabulary: Vocabulary, macros: Macros, tag: str) -> None:
        """Take in all of a given, or raise an error and take in nothing."""
        reader = _GivenReader(LawDrafter(given.text, vocabulary, tag), macros)
        try:
            for statement in given.statements:
                if given.value is None:
                    reader.take(statement, given.said)
                else:
                    name = reader.drafter.term(statement.sides[0])
                    reader.facts.append(t.equals(name, given.value))
        except ReadError as error:
            raise error.within(given.text) from None
        for name, shape in reader.shapes:
            if name in self.shapes:  # The two shapes are matched when they are fitted.
                self.facts.append(t.Add((Sym(name), m.Filled(0, *shape))))
            self.shapes.setdefault(name, shape)
        self.facts += reader.facts
        self.names |= reader.names
        self.groups |= reader.groups
        self.unknown |= reader.drafter.unknown.keys()
        self.doubts += reader.drafter.doubts


class _GivenReader:
    def __init__(self, drafter: Drafter, macros: Macros) -> None:
        self.drafter, self.macros = drafter, macros
        self.shapes: list[tuple[str, Shape]] = []
        self.facts: list[Term] = []
        self.names: dict[Term, Term] = {}
        self.groups: dict[str, set[str]] = {}

    def take(self, statement: s.Statement, said: Sentence | None) -> None:
        sides, signs = statement.sides, statement.signs
        if range_of(statement) or self._defines_function(statement):
            return
        if signs == ("∈",):
            for subject in self._subjects(sides[0]):
                self._take_set(subject, sides[1])
        elif signs[-1:] in (("~",), ("∝",)) and self.drafter.vocabulary.reads_laws:
            self._take_law(statement)
        elif signs and set(signs) <= EQUALITIES | INEQUALITIES:
            for left, sign, right in zip(sides, signs, sides[1:], strict=False):
                self._take_relation(left, "=" if sign in EQUALITIES else sign, right)
        elif signs or not said:
            raise _refusal(statement)
        for subject in self._subjects(sides[0]) if said else ():
            self._take_sentence(subject, said)  # type: ignore[arg-type]

    def _defines_function(self, statement: s.Statement) -> bool:
        """Whether it does, or is a condition on the variable of one that the same given defines."""
        known = self.drafter.vocabulary
        is_own = any(one[3] == self.drafter.text for one in known.families.values())
        return is_own or any(one[1] is statement.sides[-1] for one in known.functions.values())

    def _take_law(self, statement: s.Statement) -> None:
        *_, left, right = statement.sides
        items = s.divided(left, "∣")[0]
        is_run = any(s.is_sign(item, "…") for item in items)
        fact = t.Relation(
            statement.signs[-1],
            self.drafter.term(items[-1] if is_run else left),
            self.drafter.term(right),
        )
        if len(statement.sides) == 3 and statement.signs[0] == "=":
            self._take_relation(statement.sides[0], "=", left)
        fact = distributed(fact.left, fact.right) if fact.op == "~" else fact
        if not isinstance(fact.right if fact.op == "~" else fact.left, d.Named | Prob):
            raise ReadError("this distribution is not known", right.span)
        self.facts.append(self._over_plate(fact, is_run))

    def _over_plate(self, fact: t.Relation, is_run: bool) -> Term:
        """For each i, if it is about yᵢ. With dots, it has been read of the last draw."""
        head = fact.left
        drawn = head.of if isinstance(head, Law) else head.of[0].variable  # type: ignore[attr-defined]
        fact = replace(fact, left=replace(head, given=()))  # type: ignore[type-var]
        if is_run and isinstance(drawn, Sym | t.Idx):
            stem, _, last = letter_of(drawn).rpartition("_")
            count = drawn.index if isinstance(drawn, t.Idx) else Sym(last)
            return t.Each(replace(fact, left=Law(Sym(f"{stem}_")[Sym("i")])), Sym("i"), count)
        if not isinstance(drawn, t.Idx) or not isinstance(drawn.index, Sym):
            return fact
        last = self.drafter.vocabulary.ranges.get(drawn.index.name)
        return t.Each(fact, drawn.index, self.drafter.term(last) if last else Sym("n"))

    def _subjects(self, node: s.Node) -> list[Term]:
        """In x₁, …, xₙ the dots stand for every member."""
        found = [self.drafter.term(one) for one in s.listed(node) if not s.is_sign(one, "…")]
        return list(dict.fromkeys(one.root if isinstance(one, t.Idx) else one for one in found))

    def _take_shape(self, subject: Term, shape: Shape) -> None:
        if name := letter_of(subject):
            self.shapes.append((name, shape))
        elif not isinstance(subject, m.Identity):
            self.facts.append(t.Add((subject, m.Filled(0, *shape))))

    def _take_set(self, subject: Term, node: s.Node) -> None:
        letter = s.core(node)
        above, below = (node.above, node.below) if isinstance(node, s.Script) else (None, None)
        if isinstance(node, s.Fence) and len(ends := s.listed(node.body)) == 2:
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
            self.facts += [subject > m.Filled(0, *self._two_sizes())] * bool(below)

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
            is_name = isinstance(subject, t.Div) and all(
                letter_of(part)[:1].isupper() for part in subject.children()
            )
            if sign == "=" and isinstance(subject, Prob):
                is_law = isinstance(value, d.Named | Density)
                fact = distributed(subject, value) if is_law else t.equals(subject, value)
                self.facts.append(self._over_plate(fact, False))  # type: ignore[arg-type]
                continue
            random = self.drafter.vocabulary.random
            if sign == "=" and d.plain(letter_of(subject)) in random and (parts := _stacked(value)):
                self.names[subject] = m.Block(parts, 1)
                random.update(map(d.plain, names_in(parts)))
                continue
            if sign == "=" and isinstance(value, d.Listed | d.Run):
                self.groups[d.plain(letter_of(subject))] = set(map(d.plain, names_in([value])))
            if sign == "=" and isinstance(value, d.Listed) and letter_of(subject).endswith("cal"):
                continue  # 𝒟 = (X, y) is no matrix.
            if sign == "=" and (is_name or isinstance(value, d.Named)):
                self.names[subject] = value
            else:
                self.facts.append(t.Relation(sign, subject, value))

    def _take_sentence(self, subject: Term, said: Sentence) -> None:
        sizes = [self._size(text) for text in said.sizes]
        name = letter_of(subject)
        own = [Sym(f"{d.PROPER}{name}.{side}") for side in ("rows", "columns")]
        rows, columns = (*sizes, *own[len(sizes) :])
        nouns = said.nouns
        if nouns & {"number", "positive"} and not nouns & {"column", "row", "matrix"}:
            self._take_shape(subject, SCALAR)
        elif "row" in nouns:
            self._take_shape(subject, Shape(ONE, sizes[-1] if sizes else columns))
        elif "column" in nouns or (len(sizes) == 1 and not nouns and not said.qualities):
            self._take_shape(subject, Shape(rows, ONE))
        elif name and (sizes or nouns):
            is_square = "square" in nouns or len(sizes) == 1
            self._take_shape(subject, Shape(rows, rows if is_square else columns))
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
        return Drafter(text, self.drafter.vocabulary).term(parse(text, self.macros)[0].sides[0])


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
