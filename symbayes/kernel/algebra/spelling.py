"""The functions that are only another way to write others, such as B, n! and binomials for Γ."""

from collections.abc import Callable

from symbayes.model import functions as f
from symbayes.model.substitution import length
from symbayes.model.terms import ONE, Call, Prod, Seq, Sum, Term, Vec, add, mul


def sum_of(vector: Term, each: Callable[[Term], Term] = lambda entry: entry) -> Term:
    """The sum of a function of the entries."""
    if isinstance(vector, Vec):
        return add(*map(each, vector.items))
    size = length(vector)
    assert isinstance(vector, Seq)
    return Sum(each(vector.body), vector.var, ONE, size)


def product_of(vector: Term, each: Callable[[Term], Term]) -> Term:
    if isinstance(vector, Vec):
        return mul(*map(each, vector.items))
    return Prod(*sum_of(vector, each).fields())


_SPELLINGS: dict[str, Callable[..., Term]] = {
    "sqrt": lambda x: x ** (ONE / 2),
    "factorial": lambda n: f.gamma(n + 1),
    "rising": lambda x, n: f.gamma(x + n) / f.gamma(x),
    "binomial": lambda n, k: f.gamma(n + 1) / (f.gamma(k + 1) * f.gamma(n - k + 1)),
    "multinomial": lambda n, counts: f.factorial(n) / product_of(counts, f.factorial),
    "beta": lambda a, b: f.gamma(a) * f.gamma(b) / f.gamma(a + b),
    "vector_beta": lambda shapes: product_of(shapes, f.gamma) / f.gamma(sum_of(shapes)),
    "regularised_beta": lambda x, a, b: f.incomplete_beta(x, a, b) / f.beta(a, b),
    "upper_gamma": lambda a, x: f.gamma(a) - f.lower_gamma(a, x),
    "erf": lambda x: 2 * f.normal_cdf(f.sqrt(2) * x) - 1,
    "tan": lambda x: f.sin(x) / f.cos(x),
    "ceiling": lambda x: -f.floor(-x),
    "max": lambda x, y: x + y - f.minimum(x, y),
}


def spelled_out(call: Call) -> Term | None:
    spelling = _SPELLINGS.get(call.name)
    return spelling(*call.args) if spelling else None
