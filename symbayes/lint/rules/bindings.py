"""What a chain binds for the formulas after it: a definition, a value or a condition."""

from collections.abc import Iterator
from dataclasses import replace

from symbayes.lint.algebra.atoms import ATOMS, Moment, Unknown, atoms_in, name_of, names_in
from symbayes.lint.algebra.definitions import Meaning, general_key
from symbayes.lint.algebra.shapes import is_identity
from symbayes.lint.context import symbols
from symbayes.lint.context.statements import EQUALITIES
from symbayes.lint.context.table import Binding, Kind
from symbayes.lint.rules.links import Site
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.terms import Idx, Sym, Term
from symbayes.reader.written import INDEX_LETTERS


def solved(head: Term | None, value: Term) -> Meaning | None:
    """What an equation says of its one atom, which may be squared, inverted or in a log."""
    match head:
        case t.Pow(base, t.TWO) if isinstance(base, Sym | Idx):
            return solved(base, f.sqrt(value))
        case t.Div(t.ONE, base) | t.Pow(base, t.Neg(t.ONE)):
            return solved(base, t.Pow(value, t.Neg(t.ONE)))
        case t.Call("log", (inner,)):
            return solved(inner, f.exp(value))
    return Meaning(head, value) if isinstance(head, ATOMS) else None


def bindings_of(site: Site) -> Iterator[Binding]:
    """What the chain says, if all of it is taken on trust."""
    chain = site.chain
    base = Binding("condition", "", chain.text, names=chain.symbols, passage=site.passage)
    base = replace(base, macros=chain.macros)
    if chain.is_condition:
        is_plain = not any(side.asked or side.patchy for side in chain.sides)
        yield from [base] if is_plain and not chain.is_range and "→" not in chain.signs else []
        return
    if chain.is_law:
        return
    count = next((n for n, sign in enumerate(chain.signs) if sign not in (*EQUALITIES, "≈")), None)
    terms = site.terms.sides[: None if count is None else count + 1]
    places = [place for place, term in enumerate(terms) if term is not None]
    if len(places) < 2:
        return
    *heads, last = places
    if _is_constraint(site):
        yield replace(base, names=base.names.difference(INDEX_LETTERS))
    if symbols.is_number(chain.sides[last].node) and all(chain.sides[one].name for one in heads):
        for head in heads:  # a = b = 1
            yield from _of_head(site, base, head, [last])
        return
    yield from _of_head(site, base, 0, [place for place in places if place])
    for place in places[1:]:
        symbol = terms[place]
        is_symbol = isinstance(symbol, Sym) or (isinstance(symbol, Idx) and place != last)
        if symbol and is_symbol and not _is_taken(site, place, name_of(symbol)):
            yield from _of_head(site, base, place, heads if place == last else [last])


def _is_taken(site: Site, place: int, name: str) -> bool:
    """Whether a symbol has its meaning already: as a mean, the identity, or a part of a law."""
    if name.endswith("bar") or is_identity(name):
        return True
    return any(site.chain.sides[place].name in law.names for law in site.table.all_laws())


def _is_constraint(site: Site) -> bool:
    """Whether the chain gives a total, as ∑ wₖ = 1 and "where a + b = n" do."""
    left, right = site.terms.sides[0], site.chain.sides[-1]
    is_total = isinstance(left, t.Sum) or (isinstance(left, t.Add) and site.passage.assumed)
    is_plain = left is not None and not left.has(Unknown, Moment) and site.chain.signs == ("=",)
    return is_total and is_plain and (right.text == "1" or right.name is not None)


def _of_head(site: Site, base: Binding, head: int, others: list[int]) -> Iterator[Binding]:
    sides, terms = site.chain.sides, site.terms.sides
    by_kind: dict[Kind, list[tuple[int, Meaning]]] = {}
    for place in dict.fromkeys([others[0], others[-1]]):
        value = terms[place]
        meaning = solved(terms[head], value) if value is not None else None
        if value is None or meaning is None or _is_circular(meaning):
            continue
        is_exact = "≈" not in site.chain.signs[: max(head, place)]
        is_quantity = isinstance(meaning.head, Moment) or getattr(meaning.head, "spelt", False)
        kind: Kind = "value" if not names_in(value) else "result" if is_quantity else "definition"
        if is_exact or kind == "value":
            by_kind.setdefault(kind, []).append((place, meaning))
        if kind == "definition" and isinstance(meaning.head, Unknown) and not site.density:
            # Once g(x) is defined, g alone means it too, as in dg/dx.
            by_kind.setdefault(kind, []).append((place, Meaning(Sym(meaning.head.name), value)))
    for kind, found in by_kind.items():
        place, atom = found[0][0], found[0][1].head
        is_given = isinstance(atom, Sym | Idx) and not sides[place].patchy
        is_function = isinstance(atom, Unknown) and not atom.spelt and not site.density
        name = name_of(atom).rstrip("_")
        yield replace(
            base,
            kind=kind,
            subject=name if is_given else f"{name}()" if is_function else "",
            left=sides[head].text,
            sign="=",
            right=sides[place].text,
            names=frozenset((*sides[head].symbols, *sides[place].symbols)),
            meanings=tuple(meaning for _, meaning in found),
        )


def _is_circular(meaning: Meaning) -> bool:
    return any(general_key(atom) == general_key(meaning.head) for atom in atoms_in(meaning.value))
