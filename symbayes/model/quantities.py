"""Quantities: the terms whose value depends on a model.

As in Bayesian texts, one symbol names both a random variable and its value. It is the variable in
the arguments of a `Stat`, in the event of a `Chance`, in `Law.of` and in `At.variable`, and it is
the value everywhere else. `Model.resolve` makes this explicit, by writing variables as `Random`.

A quantity averages over every random variable that it is not given, so it is a function of the
parameters and of the values in its `At`s. Those values belong to the enclosing formula, which is
what gives E[E[X | p]] its meaning.
"""

from symbayes.model import functions as f
from symbayes.model.substitution import entry
from symbayes.model.terms import ONE, Binder, Idx, Operand, Relation, Sym, Term, node, term


@node
class Random(Term):
    """A random variable, as opposed to its value."""

    name: str


@node
class Label(Term):
    """The name of a hypothesis or a model, such as H₀. `At(label, label)` says that it holds."""

    name: str


@node
class At(Term):
    """That `variable` takes `value`: "X = x", or just "y" when the two are the same term.

    The variable is a symbol, an entry such as θⱼ, or a function of these such as log θ or Σ yᵢ.
    The symbol of a vector, or of n observations, stands for all its entries. It may also be an
    inequality, whose value 1 says that it holds: see `event`.
    """

    variable: Term
    value: Term


@node
class Stat(Term):
    """A summary of a distribution: one of `STATISTICS`, given some values.

    The summary of a random vector is a vector, so a coordinate of the joint mode is
    `Idx(Stat("mode", (θ,)), j)`. The entropy of a vector is that of its joint density.
    """

    name: str
    args: tuple[Term, ...]
    given: tuple[At, ...] = ()


@node
class Prob(Term):
    """A joint density or mass, such as p(θ | y), f_X(x) or P(X = x). It is 0 off the support."""

    of: tuple[At, ...]
    given: tuple[At, ...] = ()


@node
class Chance(Term):
    """The probability that all the inequalities in `event` hold."""

    event: tuple[Relation, ...]
    given: tuple[At, ...] = ()


@node
class Law(Term):
    """The distribution of `of`, given some values: the left side of "θ | y ~ …"."""

    of: Term
    given: tuple[At, ...] = ()


@node
class Named(Term):
    """A quantity that is defined through others, such as Fisher's information I(θ).

    It prints as `head(args)`, and `Model.resolve` puts its `meaning` in its place.
    """

    head: str
    args: tuple[Term, ...]
    meaning: Term


@node
class ArgMin(Binder):
    """The one value of `var` `within` a support at which the body is least, or `greatest`."""

    within: Term
    greatest: bool = False


@node
class Largest(Binder):
    """The largest of the values of `body` for `var` = 1, …, `size`. See `largest`."""

    size: Term


QUANTITIES = (Stat, Prob, Chance, Law)

STATISTICS = {
    "mean": 1,
    "var": 1,
    "sd": 1,
    "cov": 2,
    "corr": 2,
    "skewness": 1,
    "kurtosis": 1,
    "excess_kurtosis": 1,
    "mgf": 2,  # (X, t)
    "entropy": 1,  # of a variable or a Dist, in nats
    "kl": 2,  # each a Law or a Dist, in nats
    "mode": 1,
    "median": 1,
    "quantile": 2,  # (X, probability)
    "interval": 2,  # (X, mass): the two ends, with equal tails
    "hdi": 2,  # (X, mass): the two ends, with the highest density
}


def at(*items: Term) -> tuple[At, ...]:
    """Conditions, where a bare variable takes the value of the same name."""
    return tuple([item if isinstance(item, At) else At(item, item) for item in map(term, items)])


def event(inequality: Relation) -> At:
    """The condition that an inequality holds, as in θ | y > c. Of n draws, it holds of each."""
    return At(inequality, ONE)


def events_in(given: tuple[At, ...]) -> tuple[Relation, ...]:
    return tuple([place.variable for place in given if isinstance(place.variable, Relation)])


def largest(vector: Term, size: Term) -> Largest:
    """max(y₁, …, yₙ), always with the same index, so that two of them compare equal."""
    index = Sym("#i")
    return Largest(entry(vector, index), index, size)


def stat(name: str, *args: Operand, given: tuple[Term, ...] = ()) -> Stat:
    return Stat(name, tuple([term(arg) for arg in args]), at(*given))


def mean(body: Term, *given: Term) -> Stat:
    return Stat("mean", (term(body),), at(*given))


def prob(of: Term, *given: Term) -> Prob:
    return Prob(at(of), at(*given))


def law(of: Term, *given: Term) -> Law:
    return Law(term(of), at(*given))


def by_means(quantity: Stat) -> Term | None:
    """The definition of a statistic from simpler ones, if it has one."""
    given, x, y = quantity.given, quantity.args[0], quantity.args[-1]

    def of(name: str, *args: Term) -> Term:
        return Stat(name, args, given)

    match quantity.name:
        case "var":
            return of("mean", x**2) - of("mean", x) ** 2
        case "sd":
            return f.sqrt(of("var", x))
        case "cov":
            return of("mean", x * y) - of("mean", x) * of("mean", y)
        case "corr":
            return of("cov", x, y) / f.sqrt(of("var", x) * of("var", y))
        case "skewness":
            return of("mean", (x - of("mean", x)) ** 3) / of("var", x) ** (term(3) / 2)
        case "kurtosis":
            return of("mean", (x - of("mean", x)) ** 4) / of("var", x) ** 2
        case "excess_kurtosis":
            return of("kurtosis", x) - 3
        case "mgf":
            return of("mean", f.exp(y * x))
    return None


def randoms(resolved: Term) -> list[Random]:
    """The random variables of a resolved term that no quantity within it averages over."""
    if isinstance(resolved, Random):
        return [resolved]
    if not resolved.has(Random):
        return []
    if isinstance(resolved, QUANTITIES):
        places = (*resolved.of, *resolved.given) if isinstance(resolved, Prob) else resolved.given
        parts = [place.value for place in places]
    else:
        parts = resolved.children()
    return list(dict.fromkeys(found for part in parts for found in randoms(part)))


def realise(resolved: Term, values: dict[Random, Term]) -> Term:
    """Put values for the variables that `randoms` finds. Bound names must not occur in them."""
    if isinstance(resolved, Random) or not resolved.has(Random):
        return values.get(resolved, resolved)  # type: ignore[call-overload,no-any-return]
    if isinstance(resolved, QUANTITIES):
        return resolved.map(
            lambda c: At(c.variable, realise(c.value, values)) if isinstance(c, At) else c
        )
    if isinstance(resolved, Idx):
        return entry(realise(resolved.base, values), realise(resolved.index, values))
    return resolved.map(lambda child: realise(child, values))


def with_given(resolved: Term, given: tuple[At, ...]) -> Term:
    """A function of random variables, with the values of those that are given whole."""
    return realise(resolved, {p.variable: p.value for p in given if isinstance(p.variable, Random)})
