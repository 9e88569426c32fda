"""What a refuted link shows: which side is at fault, and what its repair changes."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from symbayes import reader
from symbayes.errors import SymbayesError
from symbayes.lint import shapes
from symbayes.lint.attempts import Attempt
from symbayes.lint.contexts import Situation
from symbayes.lint.facts import Fact
from symbayes.model.family import Density
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES
from symbayes.model.terms import Call, Idx, Integral, Prod, Relation, Sum, Sym, Term
from symbayes.reader.written import other_case

LARGE = 14
"""A formula with this many nodes is not one small edit away from the truth by chance."""

_SPECIAL = ("gamma", "beta", "vector_beta", "digamma", "binomial", "factorial")


@dataclass(frozen=True)
class Evidence:
    """A refuted `attempt`. It is `bridged` if the sides before and after the right one agree."""

    situation: Situation
    attempt: Attempt
    bridged: bool = False

    @property
    def model(self) -> Model:
        assert self.attempt.verdict.model
        return self.attempt.verdict.model

    @property
    def laws(self) -> list[Fact]:
        return [fact for fact in self.attempt.givens if fact.kind == "law"]

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        relation = self.attempt.verdict.links[-1].relation
        return relation.left, relation.right

    @cached_property
    def faulty(self) -> Term:
        span = self.attempt.verdict.span
        return self.sides[span is None or span[0] >= len(self.attempt.link.left.text)]

    @property
    def is_large(self) -> bool:
        return size(self.faulty) >= LARGE

    @property
    def is_modelled(self) -> bool:
        implicit = any(fact.needs_model and fact.kind != "law" for fact in self.attempt.givens)
        return implicit or any(side.has(*QUANTITIES) for side in self.sides)

    @property
    def is_figure(self) -> bool:
        """Whether both sides come to plain numbers."""
        found = self.attempt.verdict.counterexample
        return found is not None and not found.point

    @property
    def is_identity(self) -> bool:
        """Whether the first side is a special function, an integral, a density, or names one."""
        left = self.sides[0]
        if isinstance(left, Sym):
            name = shapes.named_by(self.attempt.link.left.node)
            meanings = (fact for fact in self.attempt.givens if fact.kind != "law")
            return any(name in fact.names and fact.needs_model for fact in meanings)
        special = any(isinstance(p, Call) and p.name in _SPECIAL for p in left.walk())
        return special or left.has(Integral, Density) or (left.has(Sum, Prod) and not left.has(Idx))

    def cast(self, side: Term) -> frozenset[Sym]:
        """The symbols that a side rests on."""
        with suppress(SymbayesError):
            return self.model.expand(side).free
        return side.free

    @cached_property
    def repaired(self) -> Relation | None:
        """The link after a small repair."""
        repair, context = self.attempt.verdict.repair, self.attempt.context
        if repair is None or repair.derived or context is None:
            return None
        with suppress(SymbayesError, IndexError):
            return next(reader.read_claim(repair.text, context)).links[-1].relation
        return None

    @property
    def mended(self) -> Term | None:
        if self.repaired is None:
            return None
        return self.repaired.left if self.faulty is self.sides[0] else self.repaired.right

    @property
    def missing(self) -> Sym | None:
        """A symbol that a side should have and lacks, as when it has a value or another name."""
        if self.repaired is None:
            return None
        pairs = zip((self.repaired.left, self.repaired.right), self.sides, strict=True)
        lacking = [one for new, old in pairs for one in self.cast(new) - self.cast(old)]
        if not self.is_modelled:
            lacking += self.cast(self.sides[0]) - self.cast(self.repaired.left)
        return min(lacking, key=str, default=None)

    @property
    def stranger(self) -> Sym | None:
        """A symbol of one side alone, unless it is a slip of the pen that the repair removes."""
        memory, mended = self.situation.memory, self.mended
        shelves = (memory.explained, memory.values, memory.definitions, memory.laws)
        left, right = self.sides
        is_step = not (isinstance(left, Sym) or left.has(*QUANTITIES) or right.has(*QUANTITIES))
        new = {one.name for one in self.cast(right) - self.cast(left)} - self.model.random.keys()
        brought = sorted(new) * is_step
        for name in (*self.attempt.verdict.strays, *brought):
            if self.bridged and any(name in law.names for law in memory.recent):
                continue
            if mended is None or Sym(name) in self.cast(mended):
                return Sym(name)
            known = any(one in shelf for one in (name, other_case(name)) for shelf in shelves)
            swapped = not known and size(mended) >= size(self.faulty) >= LARGE
            if not (swapped or self.attempt.link.has_slip):
                return Sym(name)
        return None


def size(term: Term) -> int:
    return sum(1 for _ in term.walk())
