"""What the names in a formula stand for, and the model that the givens have built so far."""

from __future__ import annotations

from collections.abc import Set
from copy import copy
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from symbayes.errors import ModelError
from symbayes.model.arrays import entries_in, split_entry
from symbayes.model.families import FAMILIES
from symbayes.model.family import Dist, Family
from symbayes.model.model import Definition, Hypothesis, Model
from symbayes.model.parts import free_in, reachable, unique
from symbayes.model.plates import shape_of
from symbayes.model.quantities import QUANTITIES, At, at
from symbayes.model.substitution import vector
from symbayes.model.supports import Integers, Support
from symbayes.model.terms import ONE, Call, Relation, Seq, Sym, Term
from symbayes.model.variables import Variable
from symbayes.printing.names import parse
from symbayes.reader.state import Settable
from symbayes.reader.terms.array_names import Abbreviation, Array
from symbayes.reader.written import other_case


@dataclass(frozen=True)
class Function:
    """A function that the author defined, as in g(x) = cx."""

    parameters: tuple[Sym, ...]
    body: Term


@dataclass(frozen=True)
class JointFamily:
    """A density of several scalars that the author defined, perhaps only up to a factor."""

    variables: tuple[Sym, ...]
    parameters: tuple[Sym, ...]
    density: Term
    supports: tuple[Support, ...]
    normalised: bool


@dataclass
class Namespace(Settable):
    """All by name. Only the reader changes one, and it copies a scope that it did not make.

    - `declared` are the names that the givens use as symbols, and `named` those that they define.
    - `vectors` have their sizes. Those in `unsized` have only the customary K or n, and those in
      `spelt_out` have numbered scalars for entries.
    - `arrays` are the vectors with several indices, and `abbreviations` the formulas with several.
    - `indices` are the letters of their plates, and the variables that can pick an entry.
    - `totals` are vectors whose letter alone is another, scalar, symbol: N beside Nₖ.
    - `squares` are letters whose square is the symbol, as in σ² ~ InvGamma(a, b).
    - `aliases` are other names for a symbol, and `letters` say whose value a letter is.
    - `conventions` are the families that a stated density has settled, and `habits` those that the
      author has shown by a keyword or a square. Either holds for the givens and the claim alike.
    - `background` are data that a given is conditional on, and that have no distribution.
    - `data_set` has the variables in 𝒟, if a given such as 𝒟 = (x, y) lists several.
    - `hidden` are variables that the reader made up, which no formula refers to by default.
    - `labels` name the hypotheses, and `density_labels` are subscripts of p that change nothing.
    - `information` says whether I(θ) was stated to be that of "one" observation, "all" or "any".
    """

    families: tuple[Family, ...] = FAMILIES
    declared: set[str] = field(default_factory=set)
    named: set[str] = field(default_factory=set)
    random: set[str] = field(default_factory=set)
    vectors: dict[str, Term | None] = field(default_factory=dict)
    unsized: set[str] = field(default_factory=set)
    spelt_out: set[str] = field(default_factory=set)
    background: set[str] = field(default_factory=set)
    data_set: tuple[str, ...] = ()
    totals: set[str] = field(default_factory=set)
    squares: set[str] = field(default_factory=set)
    aliases: dict[str, str] = field(default_factory=dict)
    letters: dict[str, str] = field(default_factory=dict)
    functions: dict[tuple[str, int], Function] = field(default_factory=dict)
    laws: dict[str, Dist] = field(default_factory=dict)
    conventions: dict[str, Family] = field(default_factory=dict)
    habits: dict[str, Family] = field(default_factory=dict)
    hidden: set[str] = field(default_factory=set)
    indices: set[str] = field(default_factory=set)
    arrays: dict[str, Array] = field(default_factory=dict)
    abbreviations: dict[str, tuple[Abbreviation, ...]] = field(default_factory=dict)
    joint_mode: bool = False
    joint_families: dict[str, JointFamily] = field(default_factory=dict)
    labels: set[str] = field(default_factory=set)
    density_labels: set[str] = field(default_factory=set)
    information: str = ""

    variables: dict[str, Variable] = field(default_factory=dict)
    definitions: dict[Sym, Term] = field(default_factory=dict)
    observed: dict[Sym, Term] = field(default_factory=dict)
    conditions: list[Term] = field(default_factory=list)
    equations: list[Term] = field(default_factory=list)
    hypotheses: list[Hypothesis] = field(default_factory=list)

    def copy(self) -> Namespace:
        return Namespace(**{name: copy(value) for name, value in vars(self).items()})

    def knows(self, name: str) -> bool:
        return name in self.declared or name in self.named or name in self.random

    def names(self) -> set[str]:
        return self.declared | self.named | self.random

    def add(self, variable: Variable) -> None:
        name = variable.symbol.name
        self.variables[name] = variable
        self.random.add(name)
        self.spelt_out -= {name, other_case(name)}
        if variable.size is not None:
            self.vectors[name] = variable.size
        self.indices.update(plate.index.name for plate in variable.outer)
        if len(shape := shape_of(variable)) > 1 and name not in self.arrays:
            letters = tuple([plate.index.name for plate in shape])
            order = tuple(variable.symbol.index_order or range(len(shape)))
            self.arrays[name] = Array(variable.symbol, letters, order, len(variable.plates), shape)

    def length(self, row: Term) -> Term | None:
        """The number of entries of a vector, or of a row of an array."""
        array, indices = split_entry(row)
        if not isinstance(array, Sym):
            return None
        if indices and array.name in self.arrays:
            return self.arrays[array.name].length(indices)
        return None if indices else self.vectors.get(array.name)

    def is_row(self, value: Term) -> bool:
        """Whether this is an array, or an entry of one that still has entries."""
        array, indices = split_entry(value)
        own = self.arrays.get(array.name) if isinstance(array, Sym) else None
        return own is not None and len(indices) < len(own.order)

    def categories(self, symbol: Term) -> Term | None:
        """The number of values of a variable that can be an index."""
        own = self.variables.get(symbol.name) if isinstance(symbol, Sym) else None
        support = own.dist.support if own and own.dist.family.size else None
        return support.high if isinstance(support, Integers) else None

    def index_named(self, letter: str) -> Sym:
        """The index with this letter. Beside the labels wᵢ, the w of β_w is one of their values."""
        is_taken = letter in self.indices & self.random and letter in self.vectors
        return Sym(f"{letter}_" if is_taken else letter)

    def range_of(self, body: Term, index: Term) -> Term | None:
        """How far an index runs, by the arrays that it picks from or the labels that it equals."""
        for picked in entries_in(body):
            for depth, own in enumerate(picked.indices):
                if own == index and (size := self.length(picked.root[picked.indices[:depth]])):
                    return size
        tests = [p for p in body.walk() if isinstance(p, Relation) or type(p) is Call]
        pairs = [p.children()[:2] for p in tests if getattr(p, "name", "delta") == "delta"]
        sizes = [
            self.categories(split_entry(x)[0]) for pair in pairs if index in pair for x in pair
        ]
        return next(filter(None, sizes), None)

    def entries(self, symbol: Sym) -> Seq:
        return vector(symbol, self.vectors.get(symbol.name) or Sym("K"), brief=True)

    def assume(self, *conditions: Term) -> None:
        self.conditions += conditions

    def define(self, symbol: Sym, value: Term) -> None:
        self.definitions[symbol] = value
        self.named.add(symbol.name)
        stem, _, left_out = symbol.name.partition("^-")
        slots: list[Sym] = []
        sizes: list[Term] = []
        while left_out and isinstance(value, Seq):  # A derivation's own count, such as nₖ^(−i).
            slots, sizes, value = [*slots, value.var], [*sizes, value.size], value.body
        if slots:
            own = Abbreviation(tuple(slots), 0, tuple(left_out), symbol[tuple(slots)], tuple(sizes))
            self.abbreviations[stem] = (*self.abbreviations.get(stem, ()), own)

    def twin(self, name: str) -> str | None:
        """The random variable whose value this letter is, as x is of X and θ′ is of θ."""
        if name in self.letters:
            return self.letters[name]
        if name in self.random:
            return None
        if self.is_random(Sym(other := other_case(name))):
            is_index = name in self.indices and other not in self.random  # n, beside the counts Nₖ
            return None if is_index else other
        letter = parse(name).letter
        is_unknown = letter in self.variables and self.variables[letter] in self.roots()
        is_scalar = letter not in self.vectors and name not in self.declared
        return letter if is_unknown and is_scalar and self.data() else None

    def reach(self, term: Term) -> set[Sym]:
        """The symbols of a term, and those that their definitions lead to."""
        return reachable(term.free, lambda symbol: self.definitions.get(symbol, ONE).free)

    def is_random(self, term: Term) -> bool:
        return any(symbol.name in self.random for symbol in self.reach(term))

    def has_quantities(self, term: Term) -> bool:
        """Whether a quantity occurs in the term, or in a definition that it leads to."""
        values = [self.definitions.get(symbol, symbol) for symbol in self.reach(term)]
        return any(value.has(*QUANTITIES) for value in (term, *values))

    def parameters(self) -> set[Sym]:
        """The symbols on which some stated distribution depends."""
        return {symbol for one in self.stated() for symbol in self.reach(one.dist)}

    def parents(self, variable: Variable) -> list[str]:
        reached = self.reach(variable.dist)
        return [name for name in self.variables if Sym(name) in reached]

    def roots(self) -> list[Variable]:
        """The variables that others depend on, or all of them if there is no such variable."""
        used = {name for one in self.stated() for name in self.parents(one)}
        return [one for one in self.stated() if one.symbol.name in used or not used]

    def stated(self) -> list[Variable]:
        return [one for name, one in self.variables.items() if name not in self.hidden]

    def data(self) -> list[Variable]:
        """The variables that depend on others and have no dependants, less the future ones."""
        roots = self.roots()
        leaves = [one for one in self.stated() if one not in roots and self.parents(one)]
        return [one for one in leaves if not is_future(one.symbol.name)]

    def unknown(self) -> tuple[At, ...]:
        return at(*(one.symbol for one in self.roots()))

    def seen(self) -> tuple[At, ...]:
        listed = [self.variables[name] for name in self.data_set if name in self.variables]
        data = listed or self.data()
        valued = [one for one in data if not self.observed.get(one.symbol, one.symbol).free]
        left_out = {one.symbol for one in data if valued and not listed and one not in valued}
        if not left_out.isdisjoint(free_in(self.conditions)):
            raise ModelError("some of the data have only a bound; put each after the bar")
        return at(*(one.symbol for one in listed or valued or data))

    def match_values(self, used: Set[str]) -> None:
        """Give X the value x if that is in use and has a value, or if X is data."""
        taken = {part for one in self.variables.values() for part in (*one.dist.free, one.count)}
        for name, variable in self.variables.items():
            value = Sym(other_case(name))
            is_free = value.name in used and value.name not in self.random and value not in taken
            is_scalar = is_free and name[0].isupper() and variable.size is None
            if is_scalar and (value in self.definitions or variable in self.data()):
                self.observed.setdefault(variable.symbol, value)

    def model(self) -> Model:
        order = TopologicalSorter({name: self.parents(v) for name, v in self.variables.items()})
        try:
            variables = tuple([self.variables[name] for name in order.static_order()])
        except CycleError as error:
            name, *between, _ = [parse(one).text for one in reversed(error.args[1])]
            through = f", through {' and '.join(between)}" if between else ""
            raise ModelError(
                f"the distribution of {name} depends on {name} itself{through}"
            ) from None
        return Model(
            variables,
            tuple([Definition(*pair) for pair in self.definitions.items()]),
            tuple([Definition(*pair) for pair in self.observed.items()]),
            unique(self.conditions),
            unique(self.equations),
            tuple(self.hypotheses),
        )


def is_future(name: str) -> bool:
    """Whether a name is one that authors give to an observation not yet made."""
    return name.endswith(("tilde", "star", "prime", "_new", "_rep", "_pred", "_next", "+1"))
