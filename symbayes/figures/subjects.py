"""The distributions to be drawn, each with its model and its label."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

from symbayes import numeric
from symbayes.errors import ModelError, TooLarge
from symbayes.figures import combinations, profiles
from symbayes.kernel.argument import Argument, Text
from symbayes.model.family import Density, Dist
from symbayes.model.model import Model
from symbayes.model.quantities import Law, Prob, Stat, at, randoms
from symbayes.model.substitution import entry
from symbayes.model.terms import Num, Seq, Sym, Term, Vec, equals, term
from symbayes.printing import text
from symbayes.reader import read_distribution, read_givens, read_quantity, read_question
from symbayes.verification.evaluation import prepared

MOST = 12
"""The most distributions in a figure. More cannot be told apart."""
_DIGITS = 12


@dataclass(frozen=True)
class Subject:
    law: Dist | Law
    model: Model
    label: Text = ()

    @cached_property
    def profile(self) -> profiles.Profile:
        law, model = self.law, self.model
        quick = isinstance(law, Law) and combinations.of_function(law, model)
        return quick or profiles.of_law(law, model)

    @property
    def is_parameter(self) -> bool:
        """Whether all that it is conditioned on descends from it, as data do from a parameter."""
        law, model = self.law, self.model
        if not (isinstance(law, Law) and isinstance(law.of, Sym)):
            return False
        seen = [symbol.name for place in law.given for symbol in place.variable.free]
        lines = [model.ancestry([name]) for name in seen if name in model.random]
        return bool(lines) and all(law.of in [v.symbol for v in line] for line in lines)

    def statistic(self, name: str, *args: Term) -> Any:
        law = self.law
        of, given = (law.of, law.given) if isinstance(law, Law) else (law, ())
        return numeric.value(Stat(name, (of, *args), given), self.model, digits=_DIGITS)


def read_subjects(
    sources: Sequence[Any], given: Sequence[Any], vary: Mapping[str, Iterable[Any]]
) -> list[Subject]:
    if not sources:
        raise ModelError("say what to draw, such as 'Beta(5, 3)'")
    settings = _settings(vary)
    if len(sources) * len(settings) > MOST:
        raise TooLarge(f"at most {MOST} distributions can be told apart in a figure")
    subjects = []
    for source in sources:
        for setting in settings:
            values = [f"{name} = {value}" for name, value in setting.items()]
            argument = getattr(source, "argument", None)
            own = (
                [[*argument.chains()][-1].model if source.example else argument.model]
                if argument
                else []
            )
            context = read_givens([*own, *([given] if isinstance(given, str) else given), *values])
            if isinstance(source, str):
                asked, model = read_question(source, context)
                asked = read_distribution(source, context) or asked
            else:
                asked, model = _distribution_in(argument) if argument else source, context.model
            varied = [read_quantity(name, context) for name in setting]
            subjects.append(_subject(asked, model, varied, named=len(sources) > 1))
    return subjects


def _settings(vary: Mapping[str, Iterable[Any]]) -> list[dict[str, str]]:
    columns = {}
    for name, values in vary.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise ModelError(f"the values of {name} are a list, such as [1, 2, 3]")
        columns[name] = [_written(value) for value in islice(values, MOST + 1)]
    lengths = {len(values) for values in columns.values()}
    if len(lengths) > 1 or 0 in lengths:
        raise ModelError("the parameters that vary need the same number of values, at least one")
    rows = zip(*columns.values(), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows] or [{}]


def _written(value: Any) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return f"({', '.join(map(_written, value))})"
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _distribution_in(argument: Argument) -> Term:
    """The last distribution among the results, or else that of the variable they are about."""
    for result in reversed(argument.results):
        if isinstance(result.left, Law | Prob):
            return result.left
    model = argument.model
    for part in (p for result in argument.results for p in model.expand(result.left).walk()):
        if isinstance(part, Stat) and (about := randoms(_marked(part.args[0], model))):
            return Law(Sym(about[0].name), part.given)
    raise ModelError("this derivation is not about a distribution that can be drawn")


def _marked(body: Term, model: Model) -> Term:
    return model.resolve(Law(body)).children()[0]


def _subject(asked: Any, model: Model, varied: Sequence[Term], named: bool) -> Subject:
    law = _law(asked, model)
    model = prepared(model.assuming(*law.domain) if isinstance(law, Dist) else model)
    used = law.free.union(*[v.dist.free | {v.symbol} for v in model.variables])
    used = used.union(*[definition.value.free for definition in model.definitions])
    for symbol in varied:
        if symbol not in used:
            raise ModelError(f"{text(symbol)} does not occur in what is drawn, so it cannot vary")
    stated = law
    if isinstance(law, Law) and isinstance(law.of, Sym) and not law.given:
        variable = model.random.get(law.of.name)
        if variable and variable.dist.family.name and not model.parents(law.of.name):
            stated = variable.dist
    if isinstance(stated, Dist):
        shown = replace(stated, args=tuple(_numeral(arg, model) for arg in stated.args))
        return Subject(law, model, (shown,))
    values = [part for s in varied for part in (", ", equals(s, _numeral(s, model)))]
    label = (Prob(at(stated.of), stated.given), *values)
    return Subject(law, model, label if named or not values else label[2:])


def _law(asked: Any, model: Model) -> Dist | Law:
    if isinstance(asked, Dist | Law):
        return asked
    if isinstance(asked, Density):
        return asked.dist
    if isinstance(asked, Prob) and len(asked.of) == 1:
        return Law(asked.of[0].variable, asked.given)
    if isinstance(asked, Term) and randoms(_marked(asked, model)):
        return Law(asked)
    shown = text(asked) if isinstance(asked, Term) else repr(asked)
    raise ModelError(f"{shown} is not a distribution, as 'Beta(5, 3)' and 'theta | y' are")


def _numeral(value: Term, model: Model) -> Term:
    """A parameter as a plain number, or a vector of them, if it is rational."""
    value = model.resolve(value)
    if isinstance(value, Seq) and isinstance(size := numeric.exact(value.size), Fraction):
        value = Vec(tuple(entry(value, term(k + 1)) for k in range(int(size))))
    if isinstance(value, Vec):
        return Vec(tuple(_numeral(item, model) for item in value.items))
    exact = None if isinstance(value, Num) or value.free else numeric.exact(value)
    if not isinstance(exact, Fraction):
        return value
    if exact.denominator > 1 and 10**6 % exact.denominator == 0:
        return Num(exact, str(Decimal(exact.numerator) / exact.denominator))
    return Num(exact)
