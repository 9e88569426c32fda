"""Write out sums, products and runs of entries for small sizes, so that each entry is a symbol."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import cycle, product

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.parts import free_indices, unique
from symbayes.model.quantities import At, Prob, Stat
from symbayes.model.terms import Sym, Term

_LONGEST_RUN, _MOST_INDICES, _LAG = 12, 3, 3


def counters(terms: Iterable[Term], size: int) -> dict[Sym, int]:
    """`size` for each symbol in an upper limit. Other free indices get different values near it."""
    letters: list[Sym] = []
    sizes: set[Sym] = set()
    for term in terms:
        for part in term.walk():
            if isinstance(part, t.Idx):
                letters += [x for x in part.index.free_in_order() if x in term.free]
            elif isinstance(part, t.Sum | t.Prod | g.Entries):
                letters += [
                    x for x in t.Vec((part.low, *part.skip)).free_in_order() if x in term.free
                ]
                sizes |= part.high.free & term.free
    others = zip(unique(x for x in letters if x not in sizes), cycle((size - 1, size, size - 2)))
    found = dict(others) | dict.fromkeys(sizes, size)
    return dict(sorted(found.items(), key=lambda item: item[0].name))


@dataclass
class Unrolling:
    """`entries` collects the symbols that are made, each with the array that it is from."""

    counters: Mapping[Sym, int]
    entries: dict[Sym, Term] = field(default_factory=dict)

    def __call__(self, term: Term) -> Term:
        tick()
        match term:
            case Sym() if term in self.counters:
                return t.term(self.counters[term])
            case t.Idx():
                indices = ",".join(str(self.whole(index)) for index in term.indices)
                entry = Sym(f"{getattr(term.root, 'name', '')}_{indices}")
                self.entries[entry] = term.root
                return entry
            case t.Sum() | t.Prod():
                each = [{**self.counters, term.var: n} for n in self.run(term)]
                parts = tuple([replace(self, counters=one)(term.body) for one in each])
                return t.Add(parts) if isinstance(term, t.Sum) else t.Mul(parts)
            case g.AnyOf((t.Sum() as run,)) | g.AllOf((t.Sum() as run,)):
                return type(term)(tuple(self(run).children()))
            case g.Total(body, place, integral):
                body = self(body)
                for one in self.places([place]):
                    body = g.Total(body, one, integral)
                return body
            case Prob(of, given):
                return Prob(self.places(of), self.places(given))
            case Stat(name, args, given):
                return Stat(name, tuple(map(self, args)), self.places(given))
            case g.Applied(name, args):
                return g.Applied(name, self.spliced(args))
            case g.Entries():
                raise CannotEvaluate("several entries stand where one number is needed")
        return term.map(self)

    def spliced(self, items: Iterable[Term]) -> tuple[Term, ...]:
        found: list[Term] = []
        for item in items:
            many = [item.root[n] for n in self.run(item)] if isinstance(item, g.Entries) else [item]
            found += map(self, many)
        return tuple(found)

    def places(self, places: Iterable[At]) -> tuple[At, ...]:
        found: list[At] = []
        for place in places:
            variables, values = self.spliced([place.variable]), self.spliced([place.value])
            if len(variables) != len(values):
                raise CannotEvaluate("a variable and its value differ in length")
            found += map(At, variables, values)
        return tuple(found)

    def run(self, term: t.Sum | t.Prod | g.Entries) -> list[int]:
        low, high, *skip = map(self.whole, (term.low, term.high, *term.skip))
        if high - low >= _LONGEST_RUN:
            raise CannotEvaluate("this range is too long for a table")
        return [n for n in range(low, high + 1) if n not in skip]

    def whole(self, index: Term) -> int:
        match index:
            case Sym() if index in self.counters:
                return self.counters[index]
            case t.Add(terms):
                return sum(map(self.whole, terms))
            case t.Neg(arg):
                return -self.whole(arg)
        if (value := t.whole_value(index)) is None:
            raise CannotEvaluate("this index has no value")
        return value

    def instances(self, fact: Term, sizes: frozenset[Sym]) -> list[Term]:
        """A fact at each value of its free indices for which its entries have been made."""
        letters = sorted(free_indices(fact) - sizes, key=lambda x: x.name)[:_MOST_INDICES]
        found = [self.fact(fact)]
        made = {int(n) for x in self.entries for n in x.name.rpartition("_")[2].split(",")}
        near = sorted({n + step for n in made for step in range(-_LAG, _LAG + 1)})
        # Cov(Xᵢ, Xⱼ) = 0 is for i ≠ j, but E[Xᵢⱼ] = 0 is for i = j too.
        is_paired = all(len(x.free) < 3 for x in fact.find(t.Idx))
        for values in product(near, repeat=len(letters)):
            if is_paired and len(set(values)) < len(values):
                continue
            moved = {**self.counters, **dict(zip(letters, values, strict=True))}
            other = Unrolling(moved, dict(self.entries))
            with suppress(CannotEvaluate):
                instance = other.fact(fact)
                found += [instance] * (other.entries == self.entries and instance not in found)
        return found

    def fact(self, fact: Term) -> Term:
        """A fact about the entries that have been made so far."""
        match fact:
            case g.IndependentEntries(root, given, identical):
                groups = tuple([t.Vec((entry,)) for entry in self.all_of([root])])
                return g.Independent(groups, self.all_of(given), identical)
            case g.Independent(groups, given, identical):
                groups = tuple([t.Vec(self.all_of(group.items)) for group in groups])
                return g.Independent(groups, self.all_of(given), identical)
            case g.Flat(variables):
                return g.Flat(self.all_of(variables))
        return self(fact)

    def all_of(self, items: Iterable[Term]) -> tuple[Term, ...]:
        """The variables, where the name of an array stands for all its entries."""
        found: list[Term] = []
        for item in self.spliced(items):
            found += [entry for entry, root in self.entries.items() if root == item] or [item]
        return tuple(dict.fromkeys(found))
