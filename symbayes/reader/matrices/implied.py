"""What a text means without saying so: which spellings are one letter, and what ȳ and y are."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations, product

from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.parts import unique
from symbayes.model.quantities import At, Law, Prob, Stat, at
from symbayes.model.terms import Sym, Term
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.kinds import is_capital, letter_of, names_in, numbers_in
from symbayes.reader.terms.symbols import square
from symbayes.reader.written import other_case


def bold_twins(
    drafts: Sequence[Term],
    shaped: Collection[str],
    sizes: Sequence[Term],
    declared: Collection[str],
) -> dict[Sym, Term]:
    """A bold and a plain letter are one, unless both are declared or the plain one is a number.

    Nor are they if one has the other in its distribution.
    """
    names = {*names_in(drafts), *shaped}
    laws = [x for x in drafts if isinstance(x, t.Relation) and isinstance(x.left, Law)]
    drawn = [(letter_of(x.left.children()[0]), names_in([x.right])) for x in laws]
    apart = {d.plain(x) for x, own in drawn if d.plain(x) in map(d.plain, own)}
    plain = names - numbers_in(drafts).union(names_in(sizes), apart)
    return {
        Sym(d.plain(name)): Sym(name)
        for name in names
        if d.is_bold(name)
        and d.plain(name) in plain
        and not (name in declared and d.plain(name) in declared)
    }


def drawn_twins(facts: Sequence[Term], drafts: Sequence[Term]) -> dict[Sym, Term]:
    """The data yᵢ are the draws Yᵢ, unless they have a distribution of their own."""
    drawn = {letter_of(law.of) for fact in facts for law in fact.find(Law)}
    capitals = {d.plain(name): Sym(name) for name in drawn if name.endswith("_")}
    names = [name for name in names_in(drafts) if name not in drawn and name[0].islower()]
    twins = {Sym(name): capitals.get(other_case(d.plain(name))) for name in names}
    return {small: capital for small, capital in twins.items() if capital}


def random_squares(facts: Sequence[Term]) -> set[Term]:
    """The letters whose square has a distribution, as σ² often has."""
    heads = [fact.left for fact in facts if isinstance(fact, t.Relation)]
    subjects = [head.of for head in heads if isinstance(head, Law)]
    subjects += [place.variable for head in heads if isinstance(head, Prob) for place in head.of]
    for fact in facts:  # So has σ² if τ = 1/σ², or σ² = 1/τ, and τ has one.
        if isinstance(fact, t.Relation) and len(fact.free) == 2 and fact.free & set(subjects):
            subjects += [d.inverted(side) or side for side in fact.children()[:2] if fact.op == "="]
    return {one.base for one in subjects if isinstance(one, t.Pow) and one.exponent == t.TWO}


def with_squares(draft: Term, letters: Collection[Term]) -> Term:
    """With one symbol for the square of each of these letters."""
    if draft.free.isdisjoint(letters):
        return draft
    match draft:
        case t.Pow(Sym(name) as base, exponent) if base in letters:
            if exponent in (t.TWO, t.Neg(t.TWO)):
                return square(name) if exponent == t.TWO else square(name) ** t.Neg(t.ONE)
            return square(name) ** (exponent / 2)
        case Sym(name):
            return f.sqrt(square(name))
        case d.Slope(body, Sym(name) as var) if var in letters:
            slope = replace(draft, body=with_squares(body, letters), var=square(name))
            return 2 * f.sqrt(square(name)) * slope
    return draft.map(lambda part: with_squares(part, letters))


def customary(drafts: Sequence[Term], defined: Collection[str]) -> list[Term]:
    """That ȳ is the mean of the yᵢ, and that y lists them if they are draws."""
    names = [name for name in names_in(drafts) if name not in defined]
    used = {name for draft in drafts for name in _outside_conditions(draft)}
    found: dict[str, Term] = {}
    for member, index, count, is_drawn in _members(drafts):
        stem = d.plain(letter_of(member)).removesuffix("_")
        for name in names:
            if d.plain(name) in (f"{stem}bar", f"{stem.lower()}bar"):
                mean = t.Sum(member, index, t.ONE, count) / count
                found.setdefault(name, t.equals(Sym(name), mean))
            elif d.plain(name) == stem and is_drawn and name in used:
                found.setdefault(name, t.equals(Sym(name), d.Run(member, index, count, ",")))
    return list(found.values())


def with_posteriors(facts: Sequence[Term], given: Mapping[Term, tuple[At, ...]]) -> list[Term]:
    """The facts, where a law that adds data to another law of its variable keeps what is given."""
    laws = [x for x in facts if x in given and isinstance(x, t.Relation)]
    stated = [x for fact in facts for x in fact.find(t.Relation)]
    found: dict[Term, Term] = {}
    for law, prior in permutations(laws, 2):
        if law.left == prior.left and isinstance(law.left, Law):
            children = [x.left for x in stated if not x.right.free.isdisjoint(law.left.free)]
            data = {"d", "dcal", "data", *map(_stem, names_in(children))}
            if not data.isdisjoint(map(_stem, names_in({*given[law]} - {*given[prior]}))):
                found[law] = replace(law, left=Law(law.left.of, given[law]))
    return [found.get(fact, fact) for fact in facts]


def _stem(name: str) -> str:
    return d.plain(name).rstrip("_").lower()


def summaries(facts: Sequence[Term], drafts: Sequence[Term]) -> Iterator[Term]:
    """What β̂_MAP, μ_{x|y} and Σ_{1|2} stand for, if no fact mentions them."""
    laws = [law.of for fact in facts for law in fact.find(Law)]
    random = [x for of in laws for x in (of.children() if _is_pair(of) else [of])]
    equations = [x for x in facts if isinstance(x, t.Relation) and x.op == "="]
    random += [x.left for x in equations if not x.right.free.isdisjoint(random)]
    letters, stated = unique(x for x in random if type(x) is Sym), names_in(facts)
    for name in names_in(drafts):
        if name not in stated and (meaning := _summary(d.plain(name), letters)):
            yield t.equals(Sym(name), meaning)


def _summary(name: str, random: Sequence[Sym]) -> Term | None:
    by_label = {d.plain(x.name).rpartition("_")[2]: x for x in random}
    if (found := re.fullmatch(r"(\w+?)(?:hat)?_(?i:map)", name)) and found[1] in by_label:
        return Stat("mode", (by_label[found[1]],), at(Sym("data")))
    found = re.fullmatch(r"(mu|Sigma)_(\w+)\|(?!\2$)(\w+)", name)
    if found and len(by_label) == len(set(random)) and {found[2], found[3]} <= by_label.keys():
        kind = "mean" if found[1] == "mu" else "var"
        return Stat(kind, (by_label[found[2]],), at(by_label[found[3]]))
    return None


def numbered_draws(
    facts: Sequence[Term], drafts: Sequence[Term], shapes: dict[str, m.Shape]
) -> dict[Term, Term]:
    """A Normal vector of a known length as the column of its entries, if x₁ or x₂ is written.

    The shapes of those entries, of its mean and of its covariance are added to `shapes`.
    """
    names = {d.plain(name): name for name in names_in(drafts)}
    formulas = {x.left: x.right for x in facts if isinstance(x, t.Relation) and x.op == "="}
    found: dict[Term, Term] = {}
    for fact in facts:
        match fact:
            case t.Relation("~", Law(Sym(x)), d.Named("n", (mean, spread)) as law):
                size = shapes[x].rows if x in shapes else law.size
                size = size or _width(formulas.get(spread, spread))
                if not isinstance(size, t.Num) or not 1 < size.value < 10:
                    continue
                stems = [d.plain(x), other_case(d.plain(x))]
                stem = next((y for y in stems if {f"{y}_1", f"{y}_2"} & names.keys()), "")
                entries = [f"{stem}_{k + 1}" for k in range(int(size.value))]
                entries = [names.get(entry, entry) for entry in entries]
                if stem and set(entries).isdisjoint((*shapes, *names_in(facts))):
                    found[Sym(x)] = m.Block(tuple(map(Sym, entries)), 1)
                    shapes |= dict.fromkeys(entries, m.SCALAR)
                    for part, columns in ((mean, t.ONE), (spread, size)):
                        if isinstance(part, Sym):
                            shapes.setdefault(part.name, m.Shape(size, columns))
    return found


def _width(draft: Term) -> Term | None:
    """The number of columns of a matrix that is written out in numbers."""
    is_plain = isinstance(draft, m.Block) and not any(map(is_capital, names_in([draft])))
    return t.term(draft.width) if isinstance(draft, m.Block) and is_plain else None


def numbered_parts(
    facts: Sequence[Term],
    drafts: Sequence[Term],
    shapes: Mapping[str, m.Shape],
    declared: Collection[str],
) -> Iterator[Term]:
    """That Σ₁₂ is an entry of a Σ of known size, or a block if the random vector has two."""
    names = {d.plain(name): Sym(name) for name in names_in(drafts)}
    yield from _numbered_entries(names, shapes, declared)
    yield from _numbered_blocks(names, facts)


def _numbered_entries(
    names: dict[str, Sym], shapes: Mapping[str, m.Shape], declared: Collection[str]
) -> Iterator[Term]:
    wholes = {d.plain(name): Sym(name) for name in shapes} | names
    for name, part in names.items():
        found = re.fullmatch(r"(\w+?)_([1-9])_?([1-9])?", name)
        for stem in (found[1], found[1].capitalize()) if found else ():
            size = shapes.get(wholes[stem].name) if stem in wholes else None
            if found and size and part.name not in declared and not t.Vec(size).free:
                places = [t.term(int(digit)) for digit in found.groups()[1:] if digit]
                if len(places) == sum(side != t.ONE for side in size):
                    yield t.equals(part, m.Entry(wholes[stem], *places))
                    break


def _numbered_blocks(names: dict[str, Sym], facts: Sequence[Term]) -> Iterator[Term]:
    equations = [x for x in facts if isinstance(x, t.Relation) and x.op == "="]
    stated = {side for x in equations if x.has(m.Block, d.Listed) for side in x.free}
    splits = [law.of for fact in facts for law in fact.find(Law)]
    for first, second in unique(tuple(x.children()) for x in splits if _is_pair(x)):
        labels = [d.plain(letter_of(x)).rpartition("_")[2] for x in (first, second)]
        for (name, whole), width in product(names.items(), (1, 2)):
            cells = [f"{name}_{''.join(x)}" for x in product(labels, repeat=width)]
            parts = [names.get(cell, Sym(cell)) for cell in cells]
            if not names.keys().isdisjoint(cells) and stated.isdisjoint((whole, *parts)):
                yield t.equals(whole, m.Block(tuple(parts), width))


def _is_pair(draft: Term) -> bool:
    parts = draft.children() if isinstance(draft, m.Block | d.Listed) else []
    return len(parts) == 2 and all(isinstance(part, Sym) for part in parts)


def kernel_symmetries(names: Sequence[str], defined: Collection[str]) -> Iterator[Term]:
    """That K(X, Y) is the transpose of K(Y, X), and Σ₂₁ of Σ₁₂, if both have a stated shape."""
    for place, name in enumerate(names):
        found = re.fullmatch(r"(K\w*)\((.+)﹐(.+)\)", name)
        other = f"{found[1]}({found[3]}﹐{found[2]})" if found else ""
        if block := re.fullmatch(r"((?:Sigma|Lambda)(?:bm)?_)(\w)(?!\2)(\w)", name):
            other = block[1] + block[3] + block[2]
        if other in names[: place + 1] and name not in defined and other not in defined:
            yield t.equals(Sym(name), m.Transpose(Sym(other)))


def curves(
    drafts: Sequence[Term], stated: Sequence[tuple[Term, Term]], shaped: Collection[str]
) -> dict[Sym, tuple[Term, ...]]:
    """The matrices that are some function of a number, each with that number and its derivatives.

    They are those `stated` to be, and the A of a chain rule that has both ∂A/∂x and ∂f(A)/∂x. Only
    the derivatives at one point matter, so a polynomial in the number can stand in for each.
    """
    slopes = [slope for draft in drafts for slope in draft.find(d.Slope)]
    inner = [(x, s.var) for s in slopes if not letter_of(s.body) for x in s.body.free]
    pairs = [(s.body, s.var) for s in slopes if letter_of(s.body) in shaped]
    pairs = [*stated, *[pair for pair in pairs if pair in inner]]
    orders = ("(0)", "(1)", "(2)")[: 2 + any(slope.body.has(d.Slope) for slope in slopes)]
    return {
        x: (var, *[Sym(f"{x.name}_{order}") for order in orders])
        for x, var in pairs
        if isinstance(x, Sym)
    }


def along_curve(letter: Sym, curve: Sequence[Term], facts: Sequence[Term]) -> Iterator[Term]:
    """The polynomial, whose coefficients are symmetric if the matrix is."""
    var, start, *slopes = curve
    terms = [t.Mul((var**order if order > 1 else var, x)) for order, x in enumerate(slopes, 1)]
    yield t.equals(letter, t.add(start, *terms))
    yield t.Add((var, t.ONE))  # It is a number.
    for fact in facts:
        if isinstance(fact, m.Is) and fact.matrix == letter:
            quality = fact.quality if "definite" not in fact.quality else "symmetric"
            yield from (replace(fact, matrix=start), *[m.Is(x, quality) for x in slopes])


def _members(drafts: Sequence[Term]) -> Iterator[tuple[Term, Sym, Term, bool]]:
    """Each yᵢ under a sum or a range, with its index, the last index, and whether it is drawn."""
    for part in (part for draft in drafts for part in draft.walk()):
        if isinstance(part, t.Each) or (isinstance(part, t.Sum) and part.low == t.ONE):
            count = part.size if isinstance(part, t.Each) else part.high
            drawn = [law.of for law in part.body.find(Law)]
            for member in part.body.walk():
                if isinstance(member, t.Idx) and member.indices == (part.var,):
                    yield member, part.var, count, member in drawn


def _outside_conditions(draft: Term) -> Iterator[str]:
    if not isinstance(draft, At):
        yield letter_of(draft)
        yield from (name for part in draft.children() for name in _outside_conditions(part))
