"""What a text means without saying so: which spellings are one letter, and what ȳ and y are."""

from collections.abc import Collection, Iterator, Sequence

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.quantities import At, Law, Prob
from symbayes.model.terms import Sym, Term
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.kinds import letter_of, names_in, numbers_in
from symbayes.reader.terms.symbols import square


def bold_twins(
    drafts: Sequence[Term],
    shaped: Collection[str],
    sizes: Sequence[Term],
    declared: Collection[str],
) -> dict[Sym, Term]:
    """A bold and a plain letter are one, unless both are declared or the plain one is a number."""
    names = {*names_in(drafts), *shaped}
    plain = names - numbers_in(drafts).union(names_in(sizes))
    return {
        Sym(d.plain(name)): Sym(name)
        for name in names
        if d.is_bold(name)
        and d.plain(name) in plain
        and not (name in declared and d.plain(name) in declared)
    }


def random_squares(facts: Sequence[Term]) -> set[Term]:
    """The letters whose square has a distribution, as σ² often has."""
    heads = [fact.left for fact in facts if isinstance(fact, t.Relation)]
    subjects = [head.of for head in heads if isinstance(head, Law)]
    subjects += [place.variable for head in heads if isinstance(head, Prob) for place in head.of]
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
    return draft.map(lambda part: with_squares(part, letters))


def customary(drafts: Sequence[Term], defined: Collection[str]) -> list[Term]:
    """That ȳ is the mean of the yᵢ, and that y lists them if they are draws."""
    names = [name for name in names_in(drafts) if name not in defined]
    used = {name for draft in drafts for name in _outside_conditions(draft)}
    found: dict[str, Term] = {}
    for member, index, count, is_drawn in _members(drafts):
        stem = d.plain(letter_of(member)).removesuffix("_")
        for name in names:
            if d.plain(name) == f"{stem}bar":
                mean = t.Sum(member, index, t.ONE, count) / count
                found.setdefault(name, t.equals(Sym(name), mean))
            elif d.plain(name) == stem and is_drawn and name in used:
                found.setdefault(name, t.equals(Sym(name), d.Run(member, index, count, ",")))
    return list(found.values())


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
