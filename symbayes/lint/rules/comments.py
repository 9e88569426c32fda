"""The givens of `symbayes:` comments and of the settings, as bindings that nothing replaces."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbayes.lint.algebra.reading import Notation, readings
from symbayes.lint.context import symbols
from symbayes.lint.context.table import Binding
from symbayes.lint.rules.bindings import solved
from symbayes.lint.rules.conventions import Conventions
from symbayes.reader import read_givens
from symbayes.reader import syntax as s
from symbayes.reader.macros import defined_in


def fixed_bindings(
    texts: Sequence[str], earlier: Sequence[Binding], conventions: Conventions
) -> list[Binding]:
    """The earlier bindings and those of these texts. It raises an error if one cannot be used."""
    found = list(earlier)
    for text in texts:
        macros = [one.text for one in found if one.macros]
        context = read_givens([*macros, text], conventions.settings)
        if defined_in(text):
            found.append(Binding("condition", "", text, macros=(text,)))
            continue
        new = [one for statement in context.parse(text).statements for one in _of(statement, text)]
        subjects = {one.subject for one in new} - {""}
        found = [one for one in found if one.subject not in subjects] + new
    if texts:
        read_givens(list(dict.fromkeys(one.text for one in found)), conventions.settings)
    return found


def _of(statement: s.Statement, text: str) -> Iterator[Binding]:
    sides = statement.sides
    names = frozenset(name for side in sides for name in symbols.symbols(side))
    binding = Binding("condition", "", text, names=names)
    is_law = statement.signs == ("~",)
    about = symbols.law_of(sides[0]) if is_law else symbols.density_of(sides[0])
    if about is not None:
        yield replace(
            binding, kind="law", subject=about.of[0], families=symbols.families_of(sides[-1])
        )
        return
    left, *_, right = next(readings(text, [sides[0], sides[-1]], Notation())).sides
    meaning = solved(left, right) if right and statement.signs in (("=",), (":=",)) else None
    name = symbols.named_by(sides[0]) or ""
    yield (
        replace(binding, kind="definition", subject=name, meanings=(meaning,))
        if meaning
        else binding
    )
