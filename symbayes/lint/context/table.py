"""The symbol table: what the page has bound each name to, and whether it said so outright."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from symbayes.lint.algebra.atoms import name_of
from symbayes.lint.algebra.definitions import Meaning, general_key, key_of
from symbayes.lint.algebra.shapes import Shapes
from symbayes.lint.context import wording
from symbayes.lint.context.families import LONGEST
from symbayes.lint.context.pages import Page
from symbayes.lint.context.passages import Passage
from symbayes.lint.context.symbols import letter
from symbayes.model.family import Family
from symbayes.model.terms import Idx, Sym, Term
from symbayes.printing import latex

Kind = Literal["law", "posterior", "definition", "value", "condition", "result", "update"]
"""A "posterior" fixes the new symbols in its parameters, a "value" is a number for one example, and
a "result" is a formula for a quantity, which was taken on trust. An "update" is a posterior as the
page has it, written as if it were the variable's own law."""

_FORGOTTEN_AFTER = 6
_MOST_LAWS = 12
_MOST_FORMULAS = 3
_MOST_CONDITIONS = 40


@dataclass(frozen=True, eq=False)
class Binding:
    """One fact about the symbol `subject`, made in `passage`, or else by a comment or a setting.

    `left`, `sign` and `right` are its text as a given, which needs `macros`. `names` are its
    symbols, and `meanings` what it lets algebra put in. A law has the `families` that it may mean:
    one, if its convention is known. A law is not `known` if it may be a relative of its
    family, and is `worded` if its parameters were given in words. An update is `given` some
    symbols, and is `checked` if its formula holds.
    """

    kind: Kind
    subject: str
    left: str
    sign: str = ""
    right: str = ""
    names: frozenset[str] = frozenset()
    passage: Passage | None = None
    macros: tuple[str, ...] = ()
    meanings: tuple[Meaning, ...] = ()
    families: tuple[Family, ...] = ()
    stated: bool = True
    known: bool = True
    worded: bool = False
    given: tuple[str, ...] = ()
    checked: bool = False

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.left, self.sign, self.right)))

    @property
    def variable(self) -> str:
        """The variable of a law, as a formula."""
        is_squared = re.match(r"[^|]*?\^\{?2", self.left.replace(r"\mid", "|"))
        return latex(Sym(self.subject)) + ("^2" if is_squared else "")

    @property
    def sentence(self) -> int:
        """The number of the sentence that made it. A comment or a setting is before them all."""
        return self.passage.sentence.number if self.passage else -1

    @property
    def is_named(self) -> bool:
        """Whether it is a law that has a name in a formula, or a known one in words."""
        return bool(self.families) or (self.sign == r"\sim" and self.known)

    @property
    def is_altered(self) -> bool:
        """Whether its sentence truncates a variable, or says that some depend on each other."""
        texts = (self.passage.sentence.text, self.passage.formula.text) if self.passage else ()
        return any(wording.ALTERED.search(text[:LONGEST]) for text in texts)

    def depends_on(self, law: "Binding") -> bool:
        return law.subject != self.subject and law.subject in self.names

    def is_near(self, passage: Passage) -> bool:
        """Whether the passage is in the binding's own section, or in a part of that."""
        return not self.passage or passage.sentence.section.within(self.passage.sentence.section)


@dataclass(frozen=True)
class Equation:
    """Two sides that are equal only for some values, and which the next row may rearrange."""

    left: Term
    right: Term
    passage: Passage
    unknown: Term | None = None
    """The variable, if the left side is a derivative that may have been set to 0."""


@dataclass
class Table:
    """The bindings in force. A new one for a symbol replaces the old.

    `fixed` are the givens of comments and settings, which nothing replaces.
    """

    fixed: list[Binding] = field(default_factory=list)
    page: Page = field(default_factory=Page)
    laws: dict[str, Binding] = field(default_factory=dict)
    named: dict[str, Binding] = field(default_factory=dict)
    """The last law of each variable that was not written out."""
    updates: dict[str, Binding] = field(default_factory=dict)
    """The last posterior of each variable, since the last declaration."""
    symbols: dict[str, Binding] = field(default_factory=dict)
    values: dict[str, Binding] = field(default_factory=dict)
    conditions: list[Binding] = field(default_factory=list)
    formulas: dict[Hashable, tuple[Binding, ...]] = field(default_factory=dict)
    local: list[Binding] = field(default_factory=list)
    """What holds for the present sentence alone, or is said after the present formula."""
    shapes: Shapes = field(default_factory=Shapes)
    functions: dict[str, tuple[Term, ...]] = field(default_factory=dict)
    """The page's own functions, each with its variables."""
    independent: tuple[str, ...] = ()
    slipped: dict[Term, tuple[Term | None, int]] = field(default_factory=dict)
    """The sides in which a slip was found, each with the head of its chain and its line."""
    settled: set[Term] = field(default_factory=set)
    """The quantities for which a formula has held, since the last declaration."""
    spoken_of: str = ""
    """The variable whose density was written last, in small letters, since the last declaration."""
    unnamed: Binding | None = None
    """The last distribution that was given its parameters in words, but no variable."""
    equations: list[Equation] = field(default_factory=list)
    """The last few, latest first."""
    section: int = 0
    borne: Counter[Binding] = field(default_factory=Counter)
    """How many formulas of the present section have held with each binding."""
    used: dict[Binding, int] = field(default_factory=dict)

    def enter(self, passage: Passage) -> None:
        """Move to the passage's section, and drop what does not reach that far."""
        if passage.sentence.section.number == self.section:
            return
        self.section = passage.sentence.section.number
        self.borne.clear()
        self.values = {name: one for name, one in self.values.items() if one.is_near(passage)}
        self.conditions = [one for one in self.conditions if one.is_near(passage)]
        self.formulas = {
            key: tuple(one for one in known if one.kind != "value" or one.is_near(passage))
            for key, known in self.formulas.items()
        }
        for name, law in list(self.laws.items()):
            if not law.is_near(passage) and self.section - self.used[law] > _FORGOTTEN_AFTER:
                del self.laws[name]
        self.used = {law: self.used[law] for law in self.laws.values()}

    @property
    def is_supposing(self) -> bool:
        """Whether the present sentence is about one case, as after "when a = 1"."""
        return any(
            one.kind == "value" and one.passage and one.passage.supposed for one in self.local
        )

    def bind(self, binding: Binding) -> None:
        """Make a binding, which lasts only for its sentence if that is about one case."""
        if self.is_supposing:
            self.local.insert(0, binding)
            return
        name = binding.subject
        if binding.kind == "law":
            self._declare(binding)
        elif binding.kind == "update":
            self.updates = {x: one for x, one in self.updates.items() if x != name} | {
                name: binding
            }
        elif binding.kind == "condition":
            self.conditions = [*self.conditions[-_MOST_CONDITIONS:], binding]
        elif binding.kind == "value":
            self.values[name] = binding
        elif binding.kind != "result" and name:
            self.symbols[name] = binding
            self.values.pop(name, None)
        is_fresh = binding.passage is not None and binding.passage.assumed
        for key in {key_of(meaning.head) for meaning in binding.meanings}:
            earlier = () if is_fresh else self.formulas.get(key, ())
            kept = [one for one in earlier if one.kind != "value"]
            self.formulas[key] = (binding, *kept)[:_MOST_FORMULAS]

    def _declare(self, law: Binding) -> None:
        old = self.laws.pop(law.subject.lower(), None)
        if old is not None and old.text != law.text:
            stale = (name for name, one in self.symbols.items() if one.kind == "posterior")
            for name in list(stale):
                del self.symbols[name]
        self.laws[law.subject.lower()] = law
        self.used[law] = self.section
        self.settled, self.updates, self.spoken_of = set(), {}, ""
        self.named = {
            name: one
            for name, one in self.named.items()
            if law.passage and one.is_near(law.passage)
        }
        self.named |= {law.subject.lower(): law} if law.is_named else {}
        self.symbols.pop(law.subject, None)

        def is_replaced(one: Binding) -> bool:
            is_own = one.kind == "definition" and one.subject.partition("_")[0] == law.subject
            return is_own and law.passage is not None and not one.is_near(law.passage)

        # Formulas for its entries, such as a substitution in another section, end here too.
        self.symbols = {name: one for name, one in self.symbols.items() if not is_replaced(one)}
        for key in [key for key, own in self.formulas.items() if any(map(is_replaced, own))]:
            self.formulas[key] = tuple(one for one in self.formulas[key] if not is_replaced(one))
        if len(self.laws) > _MOST_LAWS:
            del self.laws[next(iter(self.laws))]

    def law(self, name: str) -> Binding | None:
        """The distribution of the variable that a symbol is, or is a value, entry or mean of."""
        for key in (name.lower(), letter(name)) if _is_of_letter(name) else (name.lower(),):
            for one in (*self.fixed, *self.local, self.laws.get(key)):
                if one and one.kind == "law" and one.subject.lower() == key:
                    # N and n, or P and p, are seldom a variable and its value.
                    return one if key not in ("n", "p") or one.subject == name else None
        return None

    def all_laws(self) -> list[Binding]:
        """The distributions in force, latest first."""
        found = [*self.fixed, *self.local, *reversed(self.laws.values())]
        return [one for one in found if one.kind == "law" and self.law(one.subject) is one]

    def all_updates(self) -> list[Binding]:
        """The posteriors that the page has stated, latest first."""
        return [*(x for x in self.local if x.kind == "update"), *reversed(self.updates.values())]

    def model(self) -> list[Binding]:
        """The distributions in force, and the definitions that are about their variables.

        A density that is written out after a named law is taken to be a form of that law.
        """
        laws = [x if x.is_named else self.named.get(x.subject.lower(), x) for x in self.all_laws()]
        variables = {law.subject for law in laws}
        known = (one for one in (*self.local, *self.symbols.values()) if one.kind == "definition")
        return [*laws, *(one for one in known if one.names & variables and one.meanings)]

    def definition(self, name: str) -> Binding | None:
        """The formula or the posterior that says what a symbol is."""
        near = (one for one in self.local if one.kind == "definition" and one.subject == name)
        return next(near, self.symbols.get(name))

    def is_fixed_by_posterior(self, name: str) -> bool:
        return name in self.symbols and self.symbols[name].kind == "posterior"

    def value(self, name: str) -> Binding | None:
        near = (one for one in self.local if one.kind == "value" and one.subject == name)
        return next(near, self.values.get(name))

    def formulas_for(self, atom: Term) -> Iterator[tuple[Binding, Meaning]]:
        """What an atom has been said to equal, latest first."""
        keys = (atom, general_key(atom))
        known = (one for key in dict.fromkeys(keys) for one in self.formulas.get(key, ()))
        for binding in (*self.fixed, *self.local, *known):
            for meaning in binding.meanings:
                # L(D, T) = 10 says nothing of L at other arguments.
                is_instance = binding.kind == "value" and not isinstance(atom, Sym)
                is_instance |= _is_other_information(meaning.head, atom)
                if (
                    meaning.head == atom
                    and not (is_instance and isinstance(atom, Idx) and atom.index.free)
                ) or (key_of(meaning.head) in keys and not is_instance):
                    yield binding, meaning

    def touch(self, bindings: Sequence[Binding]) -> None:
        """Note that a formula has held with these bindings."""
        self.borne.update(bindings)
        self.used.update({one: self.section for one in bindings if one in self.used})


def _is_of_letter(name: str) -> bool:
    """Whether the symbol is an entry, a mean or a new draw of what its letter names."""
    stem, _, low = name.partition("_")
    is_data = letter(name) in ("x", "y", "z")
    return (low.isdigit() and low != "0") or (is_data and (low != "0" and "hat" not in stem))


def _is_other_information(head: Term, atom: Term) -> bool:
    """Whether they are I(θ) and I(σ²). Fisher's information is no one function of its parameter."""
    if name_of(head) not in ("I", "Ical", "I_n", "I_1"):
        return False
    mine, theirs = ({letter(x.name) for x in one.free} for one in (head, atom))
    return bool(theirs) and mine.isdisjoint(theirs)
