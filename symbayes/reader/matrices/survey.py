"""A first look at a text with matrices and its givens: their syntax, and how they use names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise, zip_longest

from symbayes.budget import tick
from symbayes.model.parts import unique
from symbayes.model.terms import Term
from symbayes.reader import syntax as s
from symbayes.reader.glosses import says_independent
from symbayes.reader.macros import Macros
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.drafting import Function, Vocabulary
from symbayes.reader.matrices.laws import (
    family_key,
    is_family,
    labelled_key,
    lacks_freedom,
    statistic_named,
)
from symbayes.reader.matrices.letters import Letter, Spelling
from symbayes.reader.matrices.operators import is_differential
from symbayes.reader.matrices.pairs import SPREADS
from symbayes.reader.matrices.sentences import Sentence, as_formula, in_words, sentence
from symbayes.reader.parsing.lexer import tokenize
from symbayes.reader.parsing.matrices import MACROS, OPERATORS, for_matrices
from symbayes.reader.parsing.statements import statements_of
from symbayes.reader.spans import errors_in
from symbayes.reader.tables import written_table
from symbayes.reader.vocabulary import EQUALITIES, INEQUALITIES
from symbayes.reader.written import label, lone, mentions

_WORDS = OPERATORS | {"Sigma", "Id", "MVN", "IW", "SSE", "SSR", "RSS", "TSS", "SST"}
_VERSIONS = tuple("abcfgopsuxy")
_FAMILY = re.compile(r"\b(MN|NI?[GW]|MVSt|Wi)(?=(?:_\S+?)?\([^()]*[,|])")
_TIGHT_PRODUCT = re.compile(r"[A-Za-z]_[a-z][A-Z]|\^T[\d_]")
"""K_kH and X^T1 are products, as in TeX, although the text may have no command."""


@lru_cache(maxsize=1024)
def parse(text: str, macros: Macros = ()) -> tuple[s.Statement, ...]:
    """The statements of a text with matrices."""
    with errors_in(text):
        latex = True if _TIGHT_PRODUCT.search(text) else None
        tokens = tokenize(text, (*MACROS, *macros), latex, _WORDS.union(_FAMILY.findall(text)))
        tick(len(tokens))
        return statements_of(for_matrices(tokens, text))


@dataclass(frozen=True)
class Source:
    """One given: its statements, or the names that a sentence is about or that get a `value`."""

    text: str
    statements: tuple[s.Statement, ...]
    said: Sentence | None = None
    value: Term | None = None


def source(given: str | tuple[str, Term], macros: Macros) -> Source:
    given = (written_table(given) or given) if isinstance(given, str) else given
    if not isinstance(given, str):
        return Source(given[0], parse(given[0], macros), value=given[1])
    given = in_words(given)
    given = as_formula(given)
    if said := sentence(given):
        return Source(said.subjects, parse(said.subjects, macros), said)
    return Source(given, () if says_independent(given) else parse(given, macros))


def vocabulary_of(
    givens: Sequence[Source], claim: Sequence[s.Statement], reads_laws: bool
) -> Vocabulary:
    """What can be told of the names from the syntax alone."""
    groups = [*(one.statements for one in givens), claim]
    nodes = [node for group in groups for statement in group for node in statement.walk()]
    subjects = [x for one in givens for y in one.statements for x in s.listed(y.sides[0])]
    high = [x.above for x in subjects if isinstance(x, s.Script) and isinstance(x.base, s.Name)]
    labels = [x.text for x in high if isinstance(x, s.Name) and x.text in _VERSIONS]
    found = Vocabulary(replace(_spelling(nodes), labels=tuple(labels)), reads_laws=reads_laws)
    found.ranges.update(filter(None, (range_of(one) for group in groups for one in group)))
    _note_uses(found, nodes)
    for group in groups:
        _note_indexed(found, group)
    for one in givens:
        for statement in one.statements:
            if not _note_function(found, statement, one.text):
                _note_declared(found, statement)
    found.varied = _varied(found, claim)
    if reads_laws:
        stated = [node for group in groups[:-1] for one in group for node in one.walk()]
        names = unique(_averaged(found, givens, stated if found.random else nodes))
        found.known_by_moments = [x for x in names if d.plain(x) not in found.random]
        found.random |= set(map(d.plain, found.known_by_moments))
    return found


def _note_uses(found: Vocabulary, nodes: list[s.Node]) -> None:
    """Take in the ranges of sums, and the letters that are operands, densities or unit vectors."""
    for node in nodes:
        if s.is_series(node) and isinstance(node, s.Script) and node.above:
            found.ranges.setdefault(lone(s.left_of(node.below)) if node.below else "", node.above)
        if s.is_name(s.core(node), "unit"):
            found.lines.update(map(label, node.children()[1:]))
    found.operands.update(name for row in _rows(nodes) for name in _operands(found.spelling, row))
    named = {label(s.core(x)) for row in _rows(nodes) for x, y in pairwise(row) if s.brackets(y)}
    found.densities += ("q",) * ("q" in named and not {"p", "f", "KL", "D"} & named)


def _varied(found: Vocabulary, claim: Sequence[s.Statement]) -> list[str]:
    """The X of each dX, if the claim starts with a differential and has no other use for d."""
    nodes = [node for statement in claim for node in statement.walk()]
    pairs = [pair for row in _rows(nodes) for pair in pairwise(row) if is_differential(pair[0])]
    signs = [node for node in nodes if is_differential(node)]
    if not pairs or len(signs) != len(pairs) or found.declares("d"):
        return []
    first, *rest = s.factors(claim[0].sides[0])
    letter = found.spelling.letter(rest[0]) if rest[1:] else None
    if not is_differential(first) or (letter and not letter.is_word):
        return []
    letters = (found.spelling.letter(operand) for _, operand in pairs)
    return list(unique(x.name() for x in letters if x and not x.is_word and x.text != "ell"))


def _operands(spelling: Spelling, row: Sequence[s.Node]) -> Iterator[str]:
    """The letters of a row that are transposed or have no bracket after them."""
    for item, following in zip_longest(row, row[1:]):
        letter = spelling.letter(item)
        if letter and (letter.marks.transposed or not isinstance(s.core(following), s.Fence)):
            yield letter.name()


def _rows(nodes: list[s.Node]) -> list[tuple[s.Node, ...]]:
    return [node.items for node in nodes if isinstance(node, s.Row)]


def _averaged(found: Vocabulary, givens: Sequence[Source], nodes: list[s.Node]) -> Iterator[str]:
    """The letters that are called random, or stand alone in a moment, and that nothing defines."""
    said = [one for one in givens if one.said and "random" in one.said.nouns]
    subjects = [x for one in said for x in s.listed(one.statements[0].sides[0])]
    subjects += [x for row in _rows(nodes) for pair in pairwise(row) for x in _moment(found, *pair)]
    equations = [x for one in givens for x in one.statements if EQUALITIES & set(x.signs[:1])]
    defined = [found.spelling.letter(x.sides[0]) for x in equations]
    for one in givens if found.random else ():
        if one.said and "unrelated" in one.said.nouns:
            others = parse(one.said.others) if one.said.others else ()
            subjects += _small(found, [x.sides[0] for x in (*one.statements, *others)])
    known = found.random | {d.plain(x.name()) for x in defined if x}
    for subject in subjects[:] if found.random else ():  # E[x xᵀ] = S says that x is random.
        names = [d.plain(y.name()) for x in subject.walk() if (y := found.spelling.letter(x))]
        subjects += _small(found, [subject]) if known.isdisjoint(names) else []
    letters = filter(None, map(found.spelling.letter, subjects))
    return (x.name() for x in letters if x not in defined and _may_be_random(found, x))


def _small(found: Vocabulary, nodes: Sequence[s.Node]) -> list[s.Node]:
    """The small letters among the factors or the items of these."""
    parts = [x for node in nodes for item in s.listed(node) for x in s.factors(item)]
    return [
        x for x in parts if (y := found.spelling.letter(x)) and y.text.islower() and not y.is_word
    ]


def _may_be_random(found: Vocabulary, letter: Letter) -> bool:
    """Whether a letter is plain, is no member of a family, and has no density of its own."""
    densities = [x for (name, _), x in found.functions.items() if name[0] in "pqf"]
    is_member = letter.parts and d.plain(letter.stem) in found.indexed
    return not (letter.marks or is_member or any(letter.name() in x.parameters for x in densities))


def _moment(found: Vocabulary, item: s.Node, following: s.Node) -> Sequence[s.Node]:
    """The arguments, if two neighbours in a row are a mean, a variance or a covariance."""
    head, fence = found.spelling.letter(item), s.brackets(s.core(following))
    if not head or not fence or statistic_named(found, head) not in ("mean", "var", "cov"):
        return ()
    is_own = any(name == head.name() for name, _ in found.functions)
    return () if is_own else s.divided(fence.body, "∣")[0]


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
        if s.is_series(node) and isinstance(node, s.Script) and node.below:
            indices.add(lone(s.left_of(node.below)))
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
        letter.text in found.densities
        and found.reads_laws
        and (signs == ("∝",) or _is_law(found, statement.sides[1]))
    ):
        _note_random(found, s.divided(body, "∣", ";")[0])
        return True
    names = _parameters(found, statement, head, body)
    if not names or (letter.text == "E" and "∣" in s.signs_of(body) and rest[0].opener == "["):
        return False
    is_density = s.is_barred(body) and (signs == ("∝",) or is_family(family_key(letter)))
    if is_density and found.reads_laws:
        if letter.parts and lacks_freedom(family_key(letter), len(names) - 1):
            names.insert(1, label(s.row(list(letter.parts))))
        is_label = len(names) == len(s.listed(body)) and not any(
            mentions(statement.sides[1], label(part)) for part in letter.parts
        )
        name = labelled_key(letter) if is_label else family_key(letter)
        found.families[name] = Function(names, statement.sides[1], signs[0], text)
    elif signs[0] in EQUALITIES and not letter.marks:
        found.functions[letter.name(), len(names)] = Function(names, statement.sides[1], "=", text)
    return True


def _parameters(found: Vocabulary, statement: s.Statement, head: s.Node, body: s.Node) -> list[str]:
    """The letters in the brackets, if the statement is a formula in them."""
    names = [one.name() for node in s.listed(body) if (one := found.spelling.letter(node))]
    uses = any(mentions(statement.sides[1], d.plain(name)) for name in names)
    # K(X, Y) = K(Y, X)ᵀ relates two matrices that have such names.
    uses = uses and head not in s.factors(statement.sides[1])
    return names if uses and len(names) == len(s.listed(body)) and statement.signs != ("∈",) else []


def _is_law(found: Vocabulary, node: s.Node) -> bool:
    """Whether it starts with a family that is given several arguments."""
    first, second, *_ = (*s.factors(node), node)
    head = found.spelling.letter(first)
    name = family_key(head) if head else ""
    return isinstance(s.inside(second), s.Listing) and (is_family(name) or name in SPREADS)


def _note_random(found: Vocabulary, subjects: Sequence[s.Node]) -> None:
    waiting = list(subjects)
    while waiting:
        node = waiting.pop()
        if not (letter := found.spelling.letter(node)):
            waiting += node.children()[: 1 if isinstance(node, s.Script) else None]
            continue
        if letter.text in OPERATORS:
            continue
        is_member = letter.parts and d.plain(letter.stem) in found.indexed
        is_member = is_member or s.has_dots(subjects)
        found.indexed |= {d.plain(letter.stem)} if is_member else set()
        found.random.add(d.plain(letter.stem if is_member else letter.name()))
        found.declared.add(letter.name())


def _note_declared(found: Vocabulary, statement: s.Statement) -> None:
    signs = statement.signs
    if signs[-1:] == ("~",) and found.reads_laws:
        _note_random(found, s.divided(s.inside(statement.sides[-2]), "∣")[0])
    if signs == ("=",) and isinstance(total := statement.sides[1], s.Terms):
        found.declared.update(label(x) for x in total.items[1:] if s.is_name(x, "e"))  # an error
    sides = statement.sides if signs and signs[0] in INEQUALITIES else statement.sides[:1]
    for node in (node for side in sides for node in s.listed(side)):
        letter = found.spelling.letter(node)
        if letter and (letter.text != "I" or (signs and signs[0] in EQUALITIES)):
            found.declared.add(letter.name())
            if signs == ("=",) and _is_law(found, statement.sides[1]):
                found.laws.add(letter.name())


def range_of(statement: s.Statement) -> tuple[str, s.Node] | None:
    """The index and its last value, in i = 1, …, n or i ∈ {1, …, n}."""
    if statement.signs not in (("=",), ("∈",)) or not (name := lone(statement.sides[0])):
        return None
    items = s.listed(s.inside(statement.sides[1]))
    is_range = len(items) > 2 and label(items[0]) == "1" and s.is_sign(items[-2], "…")
    return (name, items[-1]) if is_range else None
