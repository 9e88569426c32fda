"""The arrays that the givens declare or use, and the names that they define with indices."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from symbayes.errors import ModelError
from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.arrays import split_entry
from symbayes.model.family import Family
from symbayes.model.model import Model
from symbayes.model.plates import array_shapes, over_plates
from symbayes.model.substitution import fresh
from symbayes.model.supports import Counts, Simplex
from symbayes.model.terms import Sym, Term
from symbayes.model.variables import Plate
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.reader.givens.sorting import Group, Stated
from symbayes.reader.shapes import Range, call_of, index_range, split_bar, subject_of
from symbayes.reader.spans import ReadError, errors_in
from symbayes.reader.subscripts import is_dot, scripts_of
from symbayes.reader.terms import arrays
from symbayes.reader.terms.array_names import Abbreviation, Array
from symbayes.reader.terms.distributions import distribution
from symbayes.reader.terms.ellipses import vector_of
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.terms.symbols import square
from symbayes.reader.tokens import is_letter
from symbayes.reader.written import (
    INDEX_LETTERS,
    Written,
    label,
    lone,
    mentions,
    other_case,
    symbols_in,
    written,
)

Ranges = Mapping[str, Range]
ORDERED = re.compile(
    r"\b[A-Za-z](?=_\{?\s*(?:\\left)?\()|(?<=m(?:in|ax)\()[A-Za-z](?=_1, ?\w_2, ?\w_3)"
)
"""The letter of an order statistic, such as X_{(2)} or min(X_1, X_2, X_3)."""
_SPREADS = ("sigma", "tau", "omega", "lambda", "psi", "s", "S")


def _declarations(groups: Sequence[Group]) -> Iterator[tuple[Written, s.Statement, Ranges]]:
    """Each variable with its statement, and the ranges of indices, its own text's first."""
    stated = [
        {found.name: found for one in group.statements if (found := index_range(one))}
        for group in groups
    ]
    anywhere = {name: found for own in reversed(stated) for name, found in own.items()}
    for group, own in zip(groups, stated, strict=True):
        for statement in group.statements:
            subjects = subject_of(statement) if statement.signs == ("~",) else []
            if len(subjects) == 1 and (subject := written(subjects[0])):
                yield subject, statement, {**anywhere, **own} if anywhere else own


def _family(scope: Namespace, statement: s.Statement) -> Family | None:
    call = call_of(s.bare(statement.sides[-1]))
    found = families.named(label(s.core(call[0])), scope.families) if call else ()
    return found[0] if found else None


def _name(subject: Written) -> Sym:
    return square(subject.stem) if subject.is_squared else Sym(subject.stem)


def with_ranges(groups: Sequence[Group]) -> list[Group]:
    """The groups, where a range joins each declaration with its index.

    That is a range that is a given by itself, or one of a letter, such as n, that is not always
    an index.
    """
    alone = {
        found.name: one
        for group in groups
        for one in group.statements
        if not group.evidence and (found := index_range(one)) and label(found.low) == "1"
        if len(group.statements) == 1 or found.name not in INDEX_LETTERS
    }
    joined, used = [], set()
    for group in groups if alone else ():
        ranges = [alone[letter] for letter in sorted(_without_range(group) & alone.keys())]
        joined.append(replace(group, statements=(*group.statements, *ranges)))
        used.update(ranges)
    return [x for x in joined if not used.issuperset(x.statements)] if used else list(groups)


def _without_range(group: Group) -> set[str]:
    """The subscripts in the declarations of a group for which it states no range."""
    subjects = [x for one in group.statements if one.signs == ("~",) for x in subject_of(one)]
    letters = {label(part) for x in subjects for one in symbols_in(x) for part in one.parts}
    return letters - {found.name for one in group.statements if (found := index_range(one))}


def as_draws(groups: Sequence[Group]) -> list[Group]:
    """The groups with X₁, X₂, X₃ ~ … as X₁, …, X₃ ~ …, if an order statistic of X is mentioned."""
    letters = {letter for group in groups for letter in ORDERED.findall(group.text)}

    def dotted(statement: s.Statement) -> s.Statement:
        left, listed = statement.sides[0], subject_of(statement)
        numbered = [[f"{x}_{n}" for n in range(1, len(listed) + 1)] for x in letters]
        if not isinstance(left, s.Listing) or list(map(lone, listed)) not in numbered:
            return statement
        items = (listed[0], s.Sign(left.span, "…"), *left.items[len(listed) - 1 :])
        left = replace(left, items=items, signs=(",", ",", *left.signs[len(listed) - 1 :]))
        return replace(statement, sides=(left, *statement.sides[1:])) if listed[1:] else statement

    return [replace(group, statements=tuple(map(dotted, group.statements))) for group in groups]


def with_labels(m: Meaning, group: Group) -> Group:
    """The statements with two customs of mixture models spelt out.

    In xᵢ | zᵢ = k ~ N(μₖ, 1), the k is zᵢ. And zᵢ ~ Mult(θ), with no trials, is a category.
    """
    statements = []
    for statement in group.statements:
        subject = written(found[0]) if (found := subject_of(statement)) else None
        if subject and statement.signs == ("~",):
            statement = _as_category(m, _as_row(m, _at_labels(statement)), subject)
        statements.append(statement)
    return replace(group, statements=tuple(statements))


def _at_labels(statement: s.Statement) -> s.Statement:
    left, value = statement.sides
    cases = [x.items for x in split_bar(s.bare(left))[1] if s.relates(x, "=")]
    low = {label(part) for symbol in symbols_in(value) for part in symbol.parts}
    labels = {lone(k): z for z, k in cases if lone(k) in low and is_letter(lone(k)) and written(z)}
    if not labels:
        return statement

    def moved(node: Any) -> Any:
        if isinstance(node, tuple):
            return tuple(map(moved, node))
        if isinstance(node, s.Related) and lone(node.items[-1]) in labels:
            return node.items[0]
        if not isinstance(node, s.Node) or isinstance(node, s.Name):
            return labels.get(lone(node), node) if isinstance(node, s.Name) else node
        return replace(node, **{k: moved(x) for k, x in vars(node).items() if k != "span"})

    return replace(statement, sides=moved(statement.sides))


def _as_row(m: Meaning, statement: s.Statement) -> s.Statement:
    """Cat(φ_z1, …, φ_zV) as Cat_V(φ_z)."""
    call, family = call_of(s.bare(statement.sides[-1])), _family(m.scope, statement)
    *others, first, dots, last = (None, None, *s.listed(call[1])) if call else (None,) * 3
    if not call or not last or not family or not family.size or not s.is_sign(dots, "…"):
        return statement
    low, high = written(first or last), written(last)
    if not low or not high or not isinstance(last, s.Script) or len(high.parts) != 2:
        return statement
    row, size = high.parts
    is_index = label(row) in INDEX_LETTERS or any(x.stem in "zZcy" for x in symbols_in(row))
    if not is_index or [*map(label, low.parts)] != [label(row), "1"] or low.stem != high.stem:
        return statement
    args = (*filter(None, others), replace(last, below=row))
    body = s.Listing(call[1].span, args, (",",) * (len(args) - 1)) if args[1:] else args[0]
    value = s.row([s.Script(call[0].span, call[0], size), s.Fence(body.span, "(", body, ")")])
    return replace(statement, sides=(statement.sides[0], value))


def _as_category(m: Meaning, statement: s.Statement, subject: Written) -> s.Statement:
    call = call_of(s.bare(statement.sides[-1]))
    is_bare = call is not None and len(s.listed(call[1])) == 1
    if not subject.parts or not is_bare or _family(m.scope, statement) != families.MULTINOMIAL:
        return statement
    head, fence = s.factors(s.bare(statement.sides[-1]))
    m.notes.append("a Multinomial with no number of trials is read as one category")
    value = s.row([s.Name(head.span, "Cat", "rm"), fence])
    return replace(statement, sides=(statement.sides[0], value))


def find_arrays(scope: Namespace, groups: Sequence[Group]) -> None:
    """Note the names with several indices, and those of which a random index picks an entry."""
    declared = list(_declarations(groups))
    choosers = {
        name
        for subject, statement, _ in declared
        if _family(scope, statement) == families.CATEGORICAL
        for name in (subject.stem, other_case(subject.stem))
    }
    scope.indices |= choosers
    scope.indices.update(*map(_ranged_subscripts, groups))
    for subject, statement, ranges in declared:
        letters = [label(slot) for slot in scripts_of(subject).slots]
        scope.indices.update(letter for letter in letters if letter in ranges)
        if len(letters) == 1 and letters[0] in ranges and ranges[letters[0]].high is None:
            # What is said of finitely many draws holds however far the sequence goes on.
            used = {Sym(x.name) for g in groups for one in g.statements for x in symbols_in(one)}
            scope.vectors[subject.stem] = fresh(used, "K", "L", "M")
        _add_declared(scope, subject, statement, ranges)
    for subject, statement, ranges in declared:
        own = scope.arrays.get(_name(subject).name)
        letters = [*own.letters] if own else [label(part) for part in subject.parts]
        _find_parameters(scope, statement, [x for x in letters if x in ranges or own], choosers)


def _ranged_subscripts(group: Group) -> set[str]:
    """The v of β_v = β, v = 1, …, V."""
    first = written(group.statements[0].sides[0]) if group.statements else None
    ranged = {found.name for one in group.statements[1:] if (found := index_range(one))}
    return ranged.intersection(map(label, first.parts if first else ()))


def _add_declared(
    scope: Namespace, subject: Written, statement: s.Statement, ranges: Ranges
) -> None:
    """Note the subject of a ~ as an array, if it has several indices or each draw is a vector."""
    scripts, indices = scripts_of(subject), (*ranges, *INDEX_LETTERS)
    letters = [label(slot) for slot in scripts.slots]
    if len(letters) == 2 and letters[0] in ranges and letters[1] not in indices:
        _add_group(scope, subject, *letters)
    if not letters or not set(letters).issubset(indices):
        return
    if (
        subject.power
        and not scripts.raised
        and not (subject.is_squared and subject.stem in _SPREADS)
    ):
        return
    family = _family(scope, statement)
    is_vector = family is not None and isinstance(family.support, Simplex | Counts)
    if len(letters) > 1 or (is_vector and letters[0] in ranges) or subject.is_squared:
        nested = _outermost_first(letters, statement.sides[-1], ranges)
        shown = [*[""] * (is_vector and scripts.raised == len(letters)), *letters]  # θⱼ^(d)
        _add(scope, _name(subject), shown, [*nested, *[""] * is_vector], len(letters))


def _outermost_first(letters: list[str], value: s.Node, ranges: Ranges) -> list[str]:
    """An index is outside those whose count it is in, and else the more the parameters use it."""

    def depth(letter: str) -> tuple[int, int]:
        highs = [ranges[one].high for one in letters if one in ranges]
        inside = sum(high is not None and mentions(high, letter) for high in highs)
        alone = [one for one in symbols_in(value) if [label(x) for x in one.parts] == [letter]]
        return -inside, -len(alone)

    return sorted(letters, key=depth)


def _add(scope: Namespace, name: Sym, shown: list[str], letters: list[str], draws: int) -> None:
    order = [letters.index(letter) for letter in shown] + list(range(len(shown), len(letters)))
    symbol = Sym(name.name, index_order=tuple(order))
    scope.arrays.setdefault(name.name, Array(symbol, tuple(letters), tuple(order), draws))
    scope.vectors.setdefault(name.name, None)
    scope.indices.update(letters[:draws])


def _add_group(scope: Namespace, subject: Written, index: str, group: str) -> None:
    """yᵢ₁ is a draw of the vector y₁."""
    name = Sym(subject.without(0).name)
    _add(scope, name, [index], [index], 1)
    own = Abbreviation((Sym(index), group), 0, (), name[Sym(index)], (None, None))
    scope.abbreviations[subject.stem] = (*scope.abbreviations.get(subject.stem, ()), own)


def _find_parameters(
    scope: Namespace, statement: s.Statement, plates: list[str], choosers: set[str]
) -> None:
    """The arrays on the right of a ~, such as xᵢⱼ, μ_z, and the φ of Cat(φ_z)."""
    family, value = _family(scope, statement), s.bare(statement.sides[-1])
    call = call_of(value)
    args = s.listed(call[1]) if call and family and family.size else ()
    row = written(args[-1]) if family and len(args) == len(family.parameters) else None
    for symbol in symbols_in(value):
        picked = [one.stem in choosers if (one := written(x)) else False for x in symbol.parts]
        shown = [label(part) for part in symbol.parts]
        if not shown or not all(
            is_random or x in plates for is_random, x in zip(picked, shown, strict=True)
        ):
            continue
        if {symbol.stem, _name(symbol).name, other_case(symbol.stem)} & scope.arrays.keys():
            continue
        if len(shown) > 1 or symbol == row:
            letters = sorted(shown, key=lambda one: plates.index(one) if one in plates else -1)
            _add(scope, Sym(symbol.stem), shown, [*letters, *[""] * (symbol == row)], 0)
        elif any(picked):
            scope.vectors.setdefault(symbol.stem, None)


def shape_arrays(m: Meaning, groups: Sequence[Group]) -> None:
    """Read the range of each index of the arrays that are declared."""
    scope = m.scope
    texts = {id(statement): group.text for group in groups for statement in group.statements}
    declared = list(_declarations(groups)) if scope.arrays else []
    picked = {
        symbol.stem
        for _, statement, _ in declared
        for symbol in symbols_in(statement.sides[-1])
        if any(one.parts for slot in scripts_of(symbol).slots for one in symbols_in(slot))
    }
    for subject, statement, ranges in declared:
        array = arrays.declared_array(scope, subject_of(statement)[0])
        if array and not array.shape:
            m.text = texts[id(statement)]
            with errors_in(m.text):
                _shape(m, array, statement, ranges, subject.stem in picked)


def shape_parameters(m: Meaning) -> None:
    """Give each array of parameters, such as xᵢⱼ, the shape that its indices run over."""
    scope = m.scope
    if unshaped := [one for one in scope.arrays.values() if not one.shape]:
        uses = [over_plates(t.Seq, v.dist, v.plates) for v in scope.variables.values()]
        shapes = array_shapes(Model(tuple(scope.variables.values())), uses)
        for array in (one for one in unshaped if one.symbol in shapes):
            scope.arrays[array.symbol.name] = replace(array, shape=shapes[array.symbol])
            scope.vectors[array.symbol.name] = shapes[array.symbol][0].count


def count_categories(scope: Namespace, groups: Sequence[Group]) -> None:
    """A label whose number of values is not stated has one for each of the draws that it picks."""
    usual = Sym("K")
    if usual in scope.definitions or any(re.search(r"\bK\b|_K", group.text) for group in groups):
        return
    for use in (x for one in scope.variables.values() for x in one.dist.find(t.Idx)):
        own = scope.variables.get(use.base.name) if isinstance(use.base, Sym) else None
        if own and own.count and scope.categories(split_entry(use.index)[0]) == usual != own.count:
            scope.define(usual, own.count)
            return


def shape_data(scope: Namespace) -> None:
    """Take the lengths of an array's rows from its value, as in y = ((1, 2, 3), (4, 5))."""
    for symbol, value in (*scope.observed.items(), *scope.definitions.items()):
        array = scope.arrays.get(symbol.name)
        if array is None or len(array.shape) < 2 or not isinstance(value, t.Vec):
            continue
        lengths = [t.term(len(x.items)) for x in value.items if isinstance(x, t.Vec)]
        count, indices = split_entry(array.shape[1].count)
        if len(lengths) < len(value.items) or not (indices or len(set(lengths)) == 1):
            raise ModelError(f"{text(symbol)} needs rows of {text(array.shape[1].count)} entries")
        stated = t.Vec(tuple(lengths)) if indices else lengths[0]
        if isinstance(count, Sym) and count not in scope.definitions:
            scope.define(count, stated)
        elif scope.definitions.get(count, count) != stated:  # type: ignore[call-overload]
            raise ModelError(f"the rows of {text(symbol)} do not have the lengths {text(count)}")


def _shape(m: Meaning, array: Array, statement: s.Statement, ranges: Ranges, picked: bool) -> None:
    scope, name, shape = m.scope, array.symbol.name, []
    letters = array.letters[: array.draws]
    for letter in letters:
        stated = ranges.get(letter)
        if stated is None or stated.high is None or label(stated.low) != "1":
            reason = f"say that {letter} runs from 1 to a last value, as in {letter} = 1, ..., n"
            raise ReadError(reason, statement.sides[0].span)
        with m.setting(bound=letters):
            shape.append(Plate(Sym(letter), m.scalar(stated.high)))
    if len(array.letters) > array.draws:
        is_k = picked or any(plate.count == Sym("K") for plate in shape)
        shape.append(Plate(Sym("#entry"), _length_of_draw(m, statement, letters, is_k)))
    scope.arrays[name] = replace(array, shape=tuple(shape))
    scope.vectors[name] = shape[0].count
    scope.unsized.discard(name)


def _length_of_draw(
    m: Meaning, statement: s.Statement, letters: tuple[str, ...], are_k_vectors: bool
) -> Term:
    """The length of a vector that is drawn. If it is not stated, it is K, or V for K vectors."""
    with m.setting(bound=letters):
        dist = distribution(m, statement.sides[-1])
    size = getattr(dist.support, "size", None) if dist else None
    if size is None:
        raise ReadError("a vector is needed here, such as (1, 2, 3)", statement.sides[-1].span)
    shown = {one.name for one in symbols_in(statement.sides[-1]) if not one.parts}
    shown |= {label(part) for one in symbols_in(statement.sides[-1]) for part in one.parts}
    unsized = [one.name for one in dist.free if one.name in m.scope.unsized] if dist else []
    is_stated = "K" in shown or (any(x.name in m.scope.vectors for x in dist.free) and not unsized)  # type: ignore[union-attr]
    if size == Sym("K") and not is_stated and are_k_vectors:
        size = Sym("V")
        m.scope.vectors |= dict.fromkeys(unsized, size)
        m.guesses.append("each of the K vectors was taken to have V entries")
    return size


def set_apart(scope: Namespace, groups: Sequence[Group]) -> tuple[list[Group], list[Stated]]:
    """The groups without the definitions that have several indices, and those definitions."""
    kept, found = [], []
    for group in groups:
        own = [one for one in group.statements if _is_abbreviation(scope, one)]
        found += [(one, group) for one in own]
        others = tuple([one for one in group.statements if one not in own])
        is_done = own and all(map(index_range, others))
        kept.append(replace(group, statements=() if is_done else others) if own else group)
    for statement, _ in found:
        scope.abbreviations.setdefault(_stem(statement), ())
    for subject, statement, _ in _declarations(kept):
        if _family(scope, statement) == families.CATEGORICAL and len(subject.parts) == 1:
            # Unless it is defined, z_nk is 1 where zₙ = k, and else 0.
            draw, k = Sym("#draw"), Sym("#category")
            is_k = f.indicator(t.equals(Sym(subject.stem)[draw], k))
            one_hot = Abbreviation((draw, k), 0, (), is_k, (None, None))
            scope.abbreviations.setdefault(subject.stem, (one_hot,))
    return kept, found


def _stem(statement: s.Statement) -> str:
    name = written(statement.sides[0])
    return name.stem if name else ""


def _parameters(statement: s.Statement, slots: Sequence[s.Node]) -> list[Sym | str]:
    """Each slot as a parameter, if it is a letter that the right side uses, or else as a label."""
    return [
        Sym(name)
        if (name := lone(slot)) and mentions(statement.sides[-1], name) and len(name) < 8
        else "·" if is_dot(slot) else label(slot)
        for slot in slots
    ]  # fmt: skip


def _is_abbreviation(scope: Namespace, statement: s.Statement) -> bool:
    name = written(statement.sides[0]) if statement.signs in (("=",), (":=",)) else None
    if name is None or (scripts := scripts_of(name).lifted()).power is not None:
        return False
    slots = _parameters(statement, scripts.slots)
    count = sum(isinstance(slot, Sym) for slot in slots)
    if scripts != scripts_of(name) and not (name.parts and isinstance(slots[-1], Sym)):
        return False
    is_list = isinstance(s.inside(statement.sides[-1]), s.Listing)
    if scripts.without:
        return all(map(lone, scripts.without))
    if not scope.arrays:
        indices = scope.indices.union(INDEX_LETTERS)
        return count > 1 and all(isinstance(x, Sym) and x.name in indices for x in slots)
    if name.stem in scope.arrays and not is_list:
        return False
    return count > 1 or (count == 1 and (is_list or "·" in slots or bool(scripts.raised)))


def abbreviate(m: Meaning, stated: Stated) -> None:
    """Define a name such as n_dk, nₖ^(−i) or the vector xᵢ."""
    statement, name = stated[0], written(stated[0].sides[0])
    assert name is not None
    scripts = scripts_of(name).lifted()
    slots = _parameters(statement, scripts.slots)
    bound = tuple([slot.name for slot in slots if isinstance(slot, Sym)])
    slots = [m.scope.index_named(x.name) if isinstance(x, Sym) else x for x in slots]
    right = statement.sides[-1]
    with m.setting(bound=bound):
        is_list = isinstance(s.inside(right), s.Listing)
        value: Term = vector_of(m, [right]) if is_list else m.scalar(right)
    if arrays.is_identity(m.scope, name, value):
        return
    if isinstance(value, t.Seq):
        value = replace(value, brief=False)
    sizes = [m.scope.range_of(value, slot) if isinstance(slot, Sym) else None for slot in slots]
    own = Abbreviation(tuple(slots), scripts.raised, scripts.left_out, value, tuple(sizes))
    m.scope.abbreviations[name.stem] += (own,)
