"""The short names that a derivation may use: the model's, the data's summaries and its own."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from symbayes.derivation.presentation.grouping import Names, grouped, is_multiplied_out
from symbayes.derivation.presentation.rearranging import size
from symbayes.derivation.presentation.summaries import Summaries
from symbayes.derivation.presentation.tidying import tidy
from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.conditions import fewest
from symbayes.kernel.reduction import is_open
from symbayes.model.family import Density, Dist
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES
from symbayes.model.substitution import write_out
from symbayes.model.terms import Add, Each, Pow, Relation, Seq, Sum, Sym, Term, Vec, Whole, lazy

# A regrouped formula is used only if it is at most this long, beside the plain one.
_WORTHWHILE = 0.8


class Abbreviations:
    """`own` are those that the derivation has introduced, and `facts` what is known of them."""

    def __init__(self, model: Model, terms: Iterable[Term] = ()) -> None:
        self._model = model
        self.summaries = Summaries(model, {symbol for term in terms for symbol in term.free})
        self.own: dict[Sym, Term] = {}
        self.facts: list[Term] = [*self.summaries.facts]
        self._meanings: dict[Sym, Term] = {}
        self._note(self.summaries.definitions)

    @property
    def definitions(self) -> dict[Sym, Term]:
        """All that the model does not define."""
        return self.summaries.definitions | self.own

    def _note(self, values: Mapping[Sym, Term]) -> None:
        for name, value in values.items():
            self._meanings[name] = self.written_out(value)

    def written_out(self, term: Term) -> Term:
        """The term without the names that the model does not know."""
        return write_out(term, self._meanings)

    def define(self, scope: Scope, values: Mapping[Sym, Term], facts: Iterable[Term]) -> None:
        self.own.update(values)
        self.facts.extend(facts)
        self._note(values)
        numbers = [name for name, value in values.items() if not isinstance(value, Seq)]
        self._names.add(scope, {name: self._plain(scope, name) for name in numbers})

    def _plain(self, scope: Scope, term: Term) -> Term:
        return self.summaries.put_in(scope, self._model.resolve(self.written_out(term)))

    @lazy
    def _names(self) -> Names:
        """To begin with, the model's names for sums, such as κₙ = κ₀ + n."""
        scope, names = Scope.of(Model()), Names()
        values = {d.symbol: self._model.resolve(d.symbol) for d in self._model.definitions}
        plain = {
            name: self.summaries.put_in(scope, value)
            for name, value in sorted(values.items(), key=lambda item: item[1].extent)
            if value.has(Add) and value.free and not value.has(*QUANTITIES, Seq, Vec)
        }
        names.add(scope, {name: value for name, value in plain.items() if name not in value.free})
        return names

    def applies_to(self, term: Term) -> bool:
        """Whether `shortened` could improve on the term's normal form."""
        is_summed = bool(self.summaries) and term.has(Sum)
        return not is_open(term) and (is_summed or bool(self.own) or is_multiplied_out(term))

    def shortened(self, scope: Scope, term: Term) -> Term:
        """A closed form in the summaries and the names, with its structure given back."""
        if isinstance(term, Dist | Density | Vec):
            return term.map(lambda child: self.shortened(scope, child))
        if isinstance(term, Seq | Relation | Each | Whole) or not self.applies_to(term):
            return term
        is_plain = _has_only_distances(term) and not self.summaries.has_the_models_square
        summed = term if is_plain else self.summaries.put_in(scope, term)
        plain = term if summed is term else tidy(scope, summed)
        named = self._names.put_in(scope, plain)
        named = plain if named is plain else min(tidy(scope, named), named, key=size)
        short = self._names.put_in(scope, grouped(scope, named))
        is_changed = summed is not term or named is not plain
        return short if is_changed or size(short) <= _WORTHWHILE * size(term) else term

    def note_conditions(self, scope: Scope, statements: Iterable[Term]) -> None:
        """Know of the summaries what has been required of the data."""
        self.facts += [
            self.summaries.put_in(scope, x) for x in statements if self.summaries and x.has(Sum)
        ]

    def conditions(self, scope: Scope, statements: Iterable[Term]) -> tuple[Term, ...]:
        """Resolved conditions in the summaries, less those that the others then imply."""
        statements = tuple(statements)
        if not self.summaries or not any(statement.has(Sum) for statement in statements):
            return statements
        scope = scope.assuming(*self.summaries.facts)
        found = fewest(scope, [self.summaries.put_in(scope, one) for one in statements])
        return tuple([_against_zero(scope, one) for one in found])


def _against_zero(scope: Scope, condition: Term) -> Term:
    """(n − 1) s² + n ȳ² > 0, for the same with its products shared between the two sides."""
    if not isinstance(condition, Relation) or condition.op not in "<>":
        return condition
    gap = condition.left - condition.right
    gap = scope.simplify(gap if condition.op == ">" else -gap)
    return grouped(scope, gap) > 0 if is_multiplied_out(gap) else condition


def _has_only_distances(term: Term) -> bool:
    """Whether each sum is like ∑ (yᵢ − μ)², which is plainer than S + n(ȳ − μ)²."""
    bodies = [part.body for part in term.find(Sum)]
    return all(isinstance(body, Pow) and isinstance(body.base, Add) for body in bodies)


def in_plain_words(conditions: tuple[Term, ...], model: Model) -> tuple[Term, ...]:
    """Conditions on Normal data by the model's own summaries, such as s² > 0, or else by sums."""
    if not any(condition.has(Sum) for condition in conditions):
        return conditions
    names = Abbreviations(model, conditions)
    with suppress(CannotDerive):
        found = names.conditions(Scope.of(model), map(model.resolve, conditions))
        return tuple(map(names.written_out, found)) or conditions
    return conditions
