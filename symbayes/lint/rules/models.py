"""The bindings that a question about a model needs, with a guess for a law that is only implied."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from symbayes.lint.context import symbols
from symbayes.lint.context.statements import chains, supplied
from symbayes.lint.context.table import Binding, Table
from symbayes.lint.rules.bindings import solved
from symbayes.lint.rules.links import Link
from symbayes.model.family import Family
from symbayes.model.terms import ONE, Sym
from symbayes.printing import latex
from symbayes.reader import syntax as s

_COUNTERS = ("K", "k", "J", "d", "D", "m", "M", "n", "V")
_CONSTANTS = frozenset(("e", "pi", "d", "Gamma", "B", "psi", "i", "j", "k"))
_DATA = ("D", "Dcal")
_MOST_BINDINGS = 16


@dataclass(frozen=True)
class Question:
    """The `variables` that a step is about. It is `updated` if it is conditioned on the data."""

    variables: tuple[str, ...]
    updated: bool = False
    may_guess: bool = True


@dataclass(frozen=True)
class Selection:
    """The `laws` of a question, the formulas and conditions for its symbols, and their `values`.

    `reach` are the symbols that its true value can depend on, and `own` the parameters of the
    variable that is asked about. An example has numbers in place of all its symbols.
    """

    laws: tuple[Binding, ...]
    definitions: tuple[Binding, ...]
    conditions: tuple[Binding, ...]
    values: tuple[Binding, ...]
    reach: frozenset[str]
    own: frozenset[str]
    is_example: bool

    def attempts(self) -> Iterator[tuple[Binding, ...]]:
        if not (self.is_example and self.values):
            yield (*self.laws, *self.definitions, *self.conditions)
        if self.values:
            yield (*self.laws, *self.definitions, *self.values)

    def accounts_for(self, link: Link, bindings: Sequence[Binding]) -> bool:
        """Whether the formula has no symbol but those of the quantity and the model."""
        defined = {one.subject for one in bindings if one.kind != "law"}
        known = {*self.reach, *defined, *link.asked, *link.left.symbols, *_CONSTANTS}
        letters = {symbols.letter(one.subject) for one in self.laws if one.subject in self.reach}
        used = link.symbols.union(
            *(one.names for one in self.definitions if one.subject in link.symbols)
        )
        return all(name in known or symbols.letter(name) in letters for name in used)

    def is_special_case(self, link: Link, bindings: Sequence[Binding], truth: str | None) -> bool:
        """Whether the formula lacks a parameter, for which the author may have put a value.

        `truth` is the repaired step, if that is known.
        """
        said = [one.names for one in bindings if one.kind in ("definition", "value")]
        missing = self.own - link.symbols.union(*said)
        if self.is_example:
            missing |= self.reach - link.symbols.union(*said) - {one.subject for one in self.laws}
        if truth is not None:
            missing &= {
                name for one in chains(truth, link.site.chain.macros) for name in one.symbols
            }
        return bool(missing)

    def is_direct(self, link: Link) -> bool:
        """Whether the step is about the declared variables, and not about ones defined by them."""
        defined = {one.subject for one in self.definitions if one.kind == "definition"}
        names = link.asked or link.left.symbols
        is_single = not link.terms or link.sign == "~" or solved(link.terms[0], ONE) is not None
        return is_single and all(name not in defined and "hat" not in name for name in names)


def select(link: Link, question: Question) -> Selection | None:
    table = link.site.table
    names = [name for name in question.variables if name not in _DATA]
    asked = _closure(names, table)
    stated = [one for one in asked if one.kind == "law"]
    if not stated or (not question.updated and _is_superseded(stated[0], link)):
        asked = list(_guessed(link, names[:1])) if question.may_guess else []
    if not asked:
        return None
    # In E[y] = nθ, θ is a parameter even if it has a prior.
    is_prior = not question.updated and link.sign != "~"
    plain = set(link.symbols) - {*link.asked, *names} if is_prior else set()
    laws = [
        one for one in asked if one.kind == "law" and (one is asked[0] or one.subject not in plain)
    ]
    if question.updated:
        named = [
            one for one in laws if any(law.subject in one.names - {one.subject} for law in laws)
        ]
        laws += [] if named else _dependants(laws, table)
        if not any(law.subject in one.names - {one.subject} for law in laws for one in laws):
            return None
    reach = frozenset[str]().union(*(one.names for one in (*laws, *asked)))
    around = _closure([*link.symbols, *reach], table, laws=False)
    everything = reach.union(link.symbols, *(one.names for one in around))
    values = [found for name in sorted(everything - link.symbols) if (found := table.value(name))]
    values += [
        found
        for name in (*link.asked, *names)
        if (found := table.value(name)) and found not in values
    ]
    facts = (*table.local, *table.conditions)
    conditions = [one for one in facts if one.kind == "condition" and one.names <= everything]
    first = next(one for one in asked if one.kind == "law")
    return Selection(
        tuple(_as_drawn(law, link) for law in dict.fromkeys(laws)),
        tuple({one.text: one for one in around}.values()),
        tuple(conditions[-_MOST_BINDINGS:]),
        tuple(values),
        reach,
        frozenset(name for name in first.names - _CONSTANTS if not table.law(name)),
        symbols.is_number(link.right.node) or not link.right.symbols,
    )


def _closure(names: Iterable[str], table: Table, *, laws: bool = True) -> list[Binding]:
    """The definitions of these symbols, or their `laws`, and those of the symbols in them."""
    found: dict[Binding, None] = {}
    waiting = list(dict.fromkeys(names))
    for name in waiting:
        law, definition = table.law(name), table.definition(name)
        binding = definition if definition and (not law or law.subject != name) else law
        if binding and binding not in found and (laws or binding is not law):
            found[binding] = None
            waiting += sorted(binding.names.difference(waiting))
        if len(found) >= _MOST_BINDINGS:
            break
    return list(found)


def _dependants(laws: Sequence[Binding], table: Table) -> list[Binding]:
    """The laws of the data that depend on these variables, and of their other parents."""
    variables = {one.subject for one in laws}
    children = [one for one in table.all_laws() if one not in laws and variables & one.names]
    names = [name for one in children for name in sorted(one.names)]
    return [one for one in (*children, *_closure(names, table)) if one.kind == "law"]


def _is_superseded(law: Binding, link: Link) -> bool:
    """Whether a heading has named another family since the law was stated."""
    passage = link.site.passage
    since = law.passage.sentence.number if law.passage else passage.sentence.number
    titled = [one for one in passage.topics if one.in_title and one.sentence.number > since]
    return bool(titled) and not set(titled[0].families) & set(law.families)


def _as_drawn(law: Binding, link: Link) -> Binding:
    """The law as one of n draws, if it was stated for one and the step speaks of several."""
    name = symbols.letter(law.subject)
    is_single = law.sign == r"\sim" and "_" not in law.left.partition("|")[0].partition(r"\mid")[0]
    is_vector = any(family.size for family in law.families)
    if not is_single or is_vector or name not in link.site.chain.samples or len(name) > 1:
        return law
    return replace(law, left=rf"{name}_1, \dots, {name}_n")


def _guessed(link: Link, names: Sequence[str]) -> Iterator[Binding]:
    """The law that a reader supplies when a family was just named and its letters are in use."""
    passage = link.site.passage
    letters = link.site.chain.symbols
    near = (
        one for one in passage.topics if passage.sentence.paragraph - one.sentence.paragraph < 3
    )
    topic = next((one for one in passage.topics if one.in_title), next(near, None))
    told = link.site.table.unnamed
    for name in names if topic and topic.families else ():
        if (
            told
            and told.is_near(passage)
            and topic
            and told.families[0] in topic.families
            and (told.names & letters or not letters)
        ):
            is_stated = told.passage is not None and told.passage.sentence is passage.sentence
            shown = frozenset((name, *supplied(told.right).symbols))
            yield replace(told, subject=name, left=latex(Sym(name)), names=shown, stated=is_stated)
        elif topic and (member := _member(topic.families[0], letters - {name}, link)):
            shown = frozenset((name, *supplied(member).symbols))
            fields = (latex(Sym(name)), r"\sim", member, shown, passage)
            yield Binding("law", name, *fields, families=topic.families, stated=False)


def _member(family: Family, letters: frozenset[str], link: Link) -> str | None:
    """The family with the usual letters that best match those in use."""
    choices = [choice.split() for choice in family.letters]
    counts = [len({name.removesuffix("^2") for name in one} & letters) for one in choices]
    if not counts or not max(counts):
        return None
    best = choices[counts.index(max(counts))]
    # A density shows all its parameters, whereas a moment may lack one.
    if link.site.density and max(counts) < len(best):
        return None
    written = [latex(Sym(one.removesuffix("^2"))) + "^2" * one.endswith("^2") for one in best]
    if family.size:
        nodes = [part for side in link.site.chain.sides for part in side.node.walk()]
        shown = {part.text for part in nodes if isinstance(part, s.Name)}
        size = next((name for name in _COUNTERS if name in shown and name != "k"), "K")
        written[-1:] = [f"{written[-1]}_1", r"\dots", f"{written[-1]}_{size}"]
    return rf"\mathrm{{{family.name}}}({', '.join(written)})"
