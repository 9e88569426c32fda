"""The bindings that a question about a model needs, with a guess for a law that is only implied."""

from collections.abc import Iterable, Iterator, Sequence, Set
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
_CONSTANTS = frozenset(("e", "pi", "d", "Gamma", "B", "psi", "i", "j", "k", "C_n", "C_N"))
_DATA = ("D", "Dcal")
_UNKNOWNS = frozenset(("mu", "sigma", "tau"))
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

    def strangers(self, link: Link) -> set[str]:
        """The symbols of the formula that are not those of the quantity or the model."""
        said = (*self.definitions, *self.values)
        counters = (part for name in self.reach for part in name.split("_") if self._has_vector)
        known = {*self.reach, *counters, *link.asked, *link.left.symbols, *_CONSTANTS}
        known.update(one.subject for one in said)
        letters = {symbols.letter(one.subject) for one in self.laws}
        used = link.symbols.union(*(one.names for one in said if one.subject in link.symbols))
        if self._has_vector:
            # Its size need not be stated, and a definition may show what the page calls it.
            known |= {"K", *(used - link.symbols).intersection(_COUNTERS)}
            used = frozenset(name for name in used if name.split("_")[0] not in known)
        return {name for name in used - known if symbols.letter(name) not in letters}

    def is_special_case(self, link: Link, bindings: Sequence[Binding], truth: str | None) -> bool:
        """Whether the formula lacks a parameter, for which the author may have put a value.

        `truth` is the repaired step, if that is known.
        """
        said = [one.names for one in bindings if one.kind in ("definition", "value")]
        missing = self.own - link.symbols.union(*said)
        if self._has_vector:
            missing = frozenset(one for one in missing if one.split("_")[0] not in link.symbols)
        if self.laws[1:]:  # An unknown of the data may have been integrated out.
            missing |= (self.reach & _UNKNOWNS) - link.symbols.union(
                *said, (x.subject for x in self.laws)
            )
        if self.is_example:
            missing |= self.reach - link.symbols.union(*said) - {one.subject for one in self.laws}
        if (
            truth is not None
            and self.is_example
            and chains(truth, link.site.chain.macros)[0].sides[-1].symbols
        ):
            return True
        if truth is not None:
            missing &= {
                name for one in chains(truth, link.site.chain.macros) for name in one.symbols
            }
        return bool(missing)

    @property
    def _has_vector(self) -> bool:
        """Whether a law has entries such as α₁ and α_K, which stand for α and K too."""
        is_listed = any("dots" in law.text or "..." in law.text for law in self.laws)
        return is_listed or any(family.size for law in self.laws for family in law.families)

    def is_direct(self, link: Link) -> bool:
        """Whether the step is about the declared variables, and not about ones defined by them."""
        defined = {one.subject for one in self.definitions if one.kind == "definition"}
        names = link.asked or link.left.symbols
        is_single = not link.terms or link.sign == "~" or solved(link.terms[0], ONE) is not None
        return is_single and all(name not in defined and "hat" not in name for name in names)


def select(link: Link, question: Question) -> Selection | None:
    """What the question needs, or None if nothing gives its variables their distributions."""
    table = link.site.table
    names = [name for name in question.variables if name not in _DATA]
    asked = _closure(names, table)
    stated = [one for one in asked if one.kind == "law"]
    if stated and stated[0].is_near(link.site.passage):
        # A model that is stated afresh has no prior for a parameter that once had one.
        stated = [one for one in stated if _is_in_force(one, stated[0], names)]
    if not stated or (not question.updated and _is_superseded(stated[0], link)):
        may_guess = names and question.may_guess and (names[0] != "t" or _is_mgf(link))
        name = "X" if names[:1] == ["t"] else next(iter(names), "")
        asked = stated = list(_guessed(link, name)) if may_guess else []
    laws = _with_data(stated, table) if question.updated else _without_priors(stated, link, names)
    if not laws:
        return None
    derived = [
        one
        for one in asked
        if any(one.depends_on(law) and one.sentence >= law.sentence for law in laws)
    ]
    reach = frozenset[str]().union(*(one.names for one in (*stated, *laws, *derived)))
    around = _definitions(link, reach, names)
    everything = reach.union(link.symbols, *(one.names for one in around))
    everything |= {part for name in everything for part in name.split("_")}
    valued = sorted(everything - link.symbols | {*link.asked, *names})
    facts = (one for one in (*table.local, *table.conditions) if one.kind == "condition")
    return Selection(
        tuple(_as_drawn(law, link) for law in dict.fromkeys(laws)),
        tuple({one.text: one for one in around}.values()),
        tuple(one for one in facts if one.names <= everything)[-_MOST_BINDINGS:],
        tuple(filter(None, map(table.value, valued))),
        reach,
        frozenset(name for name in stated[0].names - _CONSTANTS if not table.law(name)),
        symbols.is_number(link.right.node) or not link.right.symbols,
    )


def _is_mgf(link: Link) -> bool:
    return "".join(link.left.text.split()) == "M(t)"


def _is_in_force(law: Binding, latest: Binding, asked: Sequence[str]) -> bool:
    is_asked = law.subject.lower() in map(str.lower, asked)
    return is_asked or not latest.passage or law.is_near(latest.passage)


def said_of(link: Link) -> list[Binding]:
    """The definitions, values and conditions of a step's symbols."""
    table = link.site.table
    found = _closure(sorted(link.symbols), table, laws=False)
    names = link.symbols.union(*(one.names for one in found))
    values = filter(None, map(table.value, sorted(names - {*link.right.symbols})))
    facts = (one for one in (*table.local, *table.conditions) if one.kind == "condition")
    return [*found, *values, *(one for one in facts if one.names <= names)][:_MOST_BINDINGS]


def _definitions(link: Link, reach: frozenset[str], variables: Sequence[str]) -> list[Binding]:
    """Those of the formula's own symbols, and those that tie a parameter of the model to them."""
    table, typed = link.site.table, "".join(link.text.split())
    own = {*(link.symbols - reach), *variables, *link.left.symbols}
    own |= {f"{name}()" for name in table.functions if f"{name}(" in typed}
    found = _closure(sorted(own), table, laws=False, but=reach - own)
    shown = link.symbols.union(*(one.names for one in found if one.kind != "posterior"))
    tying = _closure(sorted(reach - shown), table, laws=False, but=shown)
    return found + [one for one in tying if one.names & shown and one.is_near(link.site.passage)]


def _without_priors(laws: list[Binding], link: Link, names: Sequence[str]) -> list[Binding]:
    """In E[y] = nθ, θ is a parameter even if it has a prior."""
    plain = link.symbols - {*link.asked, *names, *link.integrated} if link.sign != "~" else set()
    return [*laws[:1], *(one for one in laws[1:] if one.subject not in plain)]


def _with_data(laws: list[Binding], table: Table) -> list[Binding]:
    """The laws, with those of the data if none of them depends on another. Without data, none."""

    def has_data(found: Sequence[Binding]) -> bool:
        return any(law.depends_on(other) for law in found for other in found)

    laws = laws if has_data(laws) else [*laws, *_dependants(laws, table)]
    return laws if has_data(laws) else []


def _closure(
    names: Iterable[str], table: Table, *, laws: bool = True, but: Set[str] = frozenset()
) -> list[Binding]:
    """The definitions of these symbols, or their `laws`, and those of the symbols in them."""
    found: dict[Binding, None] = {}
    waiting = list(dict.fromkeys(names))
    for name in waiting:
        law, definition = table.law(name), table.definition(name)
        binding = definition if definition and (not law or law.subject != name) else law
        if binding and binding not in found and (laws or binding is not law):
            found[binding] = None
            waiting += sorted(binding.names.difference(waiting, but))
        if len(found) >= _MOST_BINDINGS:
            break
    return list(found)


def _dependants(laws: Sequence[Binding], table: Table) -> list[Binding]:
    """The laws of the data that depend on these variables, and of their other parents."""
    variables = {one.subject for one in laws}
    children = [one for one in table.all_laws() if one not in laws and variables & one.names]
    names = [name for one in children for name in sorted(one.names)]
    parents = [one for one in _closure(names, table) if _is_in_force(one, children[0], ())]
    return [one for one in (*children, *parents) if one.kind == "law"]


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
    if (
        not is_single
        or is_vector
        or "bar" in law.subject
        or name not in link.site.chain.samples
        or len(name) > 1
    ):
        return law
    return replace(law, left=rf"{name}_1, \dots, {name}_n")


def _guessed(link: Link, name: str) -> Iterator[Binding]:
    """The law that a reader supplies when a family was just named and its letters are in use."""
    passage, told = link.site.passage, link.site.table.unnamed
    letters, paragraph = link.site.chain.symbols - {name}, passage.sentence.paragraph
    near = (one for one in passage.topics if paragraph - one.sentence.paragraph < 3)
    titled = [one for one in passage.topics if one.in_title]
    if titled[1:] and titled[0].section.number == titled[1].section.number:  # It may be either.
        start = titled[0].sentence
        titled, near = [], (one for one in near if one.sentence is not start)
    topic = next(iter(titled), next(near, None))
    families = topic.families if topic else ()
    is_here = bool(told and told.passage and told.passage.sentence is passage.sentence)
    is_fitting = told and told.families[0] in families and told.is_near(passage)
    if told and (is_here or is_fitting) and (told.names & letters or not letters):
        law = replace(told, stated=is_here)
    elif member := families and _member(families[0], letters, link):
        law = Binding(
            "law", "", "", r"\sim", member, passage=passage, families=families, stated=False
        )
    else:
        return
    shown = frozenset((name, *supplied(law.right).symbols))
    yield replace(law, subject=name, left=latex(Sym(name)), names=shown)


def _member(family: Family, letters: frozenset[str], link: Link) -> str | None:
    """The family with the usual letters that best match those in use."""
    choices = [choice.split() for choice in family.letters]
    own = [
        name for name in letters - {*_CONSTANTS, *_COUNTERS} if symbols.letter(name) not in "xyz"
    ]
    choices += [own] if len(own) == len(family.parameters) == 1 and family.size else []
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
