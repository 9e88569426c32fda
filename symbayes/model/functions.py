"""The one table of the functions that a term may call. A vector argument is a `Seq` or a `Vec`.

The reader, the printers, the kernel's derivatives and the SymPy bridge all work from these entries.
The numeric side evaluates each function by its own code, so that it stays an independent check.
"""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from symbayes.model.substitution import length
from symbayes.model.terms import (
    ONE,
    PI,
    Call,
    Operand,
    Pow,
    Prod,
    Seq,
    Sum,
    Term,
    Vec,
    add,
    lazy,
    mul,
    term,
)

FUNCTIONS: dict[str, "Function"] = {}
SHORTHANDS: dict[str, "Function"] = {}
"""Functions that are written out as soon as they are read, and so never occur in a term."""


@dataclass(frozen=True, eq=False, repr=False)
class Function:
    """All that is known of a function. Calling it builds the term.

    - `parameters` are the names of its arguments, with spaces between.
    - `words` are the names that the reader accepts, in lower case.
    - It prints as `sign`, or else as the upright `word` or `name`, then its arguments in
      `brackets`. The first `semicolons` commas are semicolons. A `subscripted` function has its
      first argument set low, and a `prefix` one may drop its brackets, as log x does.
    - `sympy` is SymPy's name for it, followed by SymPy's arguments if they differ from ours.
    - `domain` gives conditions under which it has a real value, which its writer takes for granted.
    - `spelling` writes it through other functions.
    - `derivative` is the one parameter in which there is a rule, and that rule.
    """

    name: str
    parameters: str
    _: KW_ONLY
    words: str = ""
    sign: str = ""
    word: str = ""
    brackets: str = "()"
    semicolons: int = 0
    subscripted: bool = False
    prefix: bool = False
    sympy: str | tuple[Any, ...] = ""
    domain: Callable[..., Iterable[Term]] = lambda *args: ()
    spelling: Callable[..., Term] | None = None
    derivative: tuple[str, Callable[..., Term]] | None = None
    shorthand: bool = False

    def __post_init__(self) -> None:
        (SHORTHANDS if self.shorthand else FUNCTIONS)[self.name] = self

    def __repr__(self) -> str:
        return f"<function {self.name}({', '.join(self.parameters.split())})>"

    @lazy
    def arity(self) -> int:
        return self.parameters.count(" ") + 1

    def __call__(self, *args: Operand) -> Term:
        if len(args) != self.arity:
            raise TypeError(f"{self.name} takes {self.arity} arguments, not {len(args)}")
        values = tuple(map(term, args))
        if self.shorthand and self.spelling:
            return self.spelling(*values)
        return Call(self.name, values)


def spelled_out(call: Call) -> Term | None:
    """The call through other functions, such as B(a, b) through Γ, if it has such a spelling."""
    spelling = FUNCTIONS[call.name].spelling
    return spelling(*call.args) if spelling else None


def sum_of(vector: Term, each: Callable[[Term], Term] = lambda entry: entry) -> Term:
    """The sum of a function of the entries."""
    if isinstance(vector, Vec):
        return add(*map(each, vector.items))
    size = length(vector)
    assert isinstance(vector, Seq)
    return Sum(each(vector.body), vector.var, ONE, size)


def product_of(vector: Term, each: Callable[[Term], Term]) -> Term:
    """The product of a function of the entries."""
    if isinstance(vector, Vec):
        return mul(*map(each, vector.items))
    return Prod(*sum_of(vector, each).fields())


def _positive(*args: Term) -> list[Term]:
    return [arg > 0 for arg in args]


def _first_in_unit_interval(x: Term, *others: Term) -> list[Term]:
    return [x > 0, x < 1]


# fmt: off
exp: Function = Function("exp", "x", words="exp", sympy="exp", derivative=("x", lambda x: exp(x)))
log = Function(
    "log", "x", words="log ln", prefix=True, sympy="log", domain=_positive,
    derivative=("x", lambda x: 1 / x),
)
sqrt = Function(
    "sqrt", "x", words="sqrt", sympy="sqrt", domain=_positive, spelling=lambda x: x ** (ONE / 2)
)
absolute: Function = Function(
    "abs", "x", words="abs", brackets="||", sympy="Abs",
    derivative=("x", lambda x: x / absolute(x)),
)
Function(
    "sign", "x", words="sign sgn", shorthand=True,
    spelling=lambda x: indicator(x > 0) - indicator(x < 0),
)
Function(
    "cbrt", "x", words="cbrt", shorthand=True,
    spelling=lambda x: SHORTHANDS["sign"](x) * absolute(x) ** (ONE / 3),
)
floor = Function("floor", "x", words="floor", brackets="⌊⌋", sympy="floor")
ceiling = Function(
    "ceiling", "x", words="ceil ceiling", brackets="⌈⌉", sympy="ceiling",
    spelling=lambda x: -floor(-x),
)
minimum = Function("min", "x y", words="min", sympy="Min")
maximum = Function(
    "max", "x y", words="max", sympy="Max", spelling=lambda x, y: x + y - minimum(x, y)
)
sin: Function = Function(
    "sin", "x", words="sin", prefix=True, sympy="sin", derivative=("x", lambda x: cos(x))
)
cos: Function = Function(
    "cos", "x", words="cos", prefix=True, sympy="cos", derivative=("x", lambda x: -sin(x))
)
tan = Function(
    "tan", "x", words="tan", prefix=True, sympy="tan", spelling=lambda x: sin(x) / cos(x)
)
asin = Function(
    "asin", "x", words="asin arcsin", word="arcsin", prefix=True, sympy="asin",
    domain=_first_in_unit_interval, derivative=("x", lambda x: 1 / sqrt(1 - x**2)),
)
atan = Function(
    "atan", "x", words="atan arctan", word="arctan", prefix=True, sympy="atan",
    derivative=("x", lambda x: 1 / (1 + x**2)),
)
delta = Function("delta", "i j", sign="δ", sympy="KroneckerDelta")
indicator: Function = Function(
    "indicator", "relation", words="indicator ind", sign="𝟙", brackets="[]"
)

gamma: Function = Function(
    "gamma", "x", sign="Γ", sympy="gamma", domain=_positive,
    derivative=("x", lambda x: gamma(x) * digamma(x)),
)
factorial = Function(
    "factorial", "n", words="factorial", sympy="factorial", domain=lambda n: [n >= 0],
    spelling=lambda n: gamma(n + 1),
)
rising = Function(
    "rising", "x n", words="rising rf poch pochhammer risingfactorial", sympy="RisingFactorial",
    spelling=lambda x, n: gamma(x + n) / gamma(x),
)
binomial = Function(
    "binomial", "n k", words="choose comb", sympy="binomial",
    spelling=lambda n, k: gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)),
)
multinomial = Function(
    "multinomial", "n counts",
    spelling=lambda n, counts: factorial(n) / product_of(counts, factorial),
)
beta = Function(
    "beta", "a b", sign="B", sympy="beta", domain=_positive,
    spelling=lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
)
vector_beta = Function(
    "vector_beta", "shapes", sign="B",
    spelling=lambda shapes: product_of(shapes, gamma) / gamma(sum_of(shapes)),
)
digamma: Function = Function(
    "digamma", "x", words="digamma", sign="ψ", sympy=("polygamma", 0, "x"), domain=_positive,
    derivative=("x", lambda x: polygamma(1, x)),
)
polygamma: Function = Function(  # The order is at least 1.
    "polygamma", "order x", words="polygamma", sign="ψ", sympy="polygamma",
    derivative=("x", lambda order, x: polygamma(order + 1, x)),
)

incomplete_beta = Function(
    "incomplete_beta", "x a b", sign="B", semicolons=1,
    sympy=("betainc", "a", "b", 0, "x"), domain=_first_in_unit_interval,
    derivative=("x", lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1)),
)
regularised_beta = Function(
    "regularised_beta", "x a b", sign="I", subscripted=True,
    sympy=("betainc_regularized", "a", "b", 0, "x"), domain=_first_in_unit_interval,
    spelling=lambda x, a, b: incomplete_beta(x, a, b) / beta(a, b),
)
lower_gamma = Function(
    "lower_gamma", "a x", sign="γ", sympy="lowergamma",
    derivative=("x", lambda a, x: x ** (a - 1) * exp(-x)),
)
upper_gamma = Function(
    "upper_gamma", "a x", sign="Γ", sympy="uppergamma",
    spelling=lambda a, x: gamma(a) - lower_gamma(a, x),
)
hyp1f1: Function = Function(
    "hyp1f1", "a b z", words="hyp1f1", sign="₁F₁", semicolons=2,
    sympy=("hyper", ("a",), ("b",), "z"),
    derivative=("z", lambda a, b, z: a / b * hyp1f1(a + 1, b + 1, z)),
)
normal_cdf = Function(
    "normal_cdf", "x", sign="Φ",
    derivative=("x", lambda x: exp(-(x**2 / 2)) / sqrt(2 * PI)),
)
erf = Function(
    "erf", "x", words="erf", sympy="erf", spelling=lambda x: 2 * normal_cdf(sqrt(2) * x) - 1
)
# fmt: on


def _shorthand(words: str, parameters: str, spelling: Callable[..., Term], sympy: str = "") -> None:
    name = words.split()[0]
    Function(name, parameters, words=words, sympy=sympy, spelling=spelling, shorthand=True)


_shorthand("erfc", "x", lambda x: 1 - erf(x), "erfc")
_shorthand("sinh", "x", lambda x: (exp(x) - exp(-x)) / 2, "sinh")
_shorthand("cosh", "x", lambda x: (exp(x) + exp(-x)) / 2, "cosh")
_shorthand("tanh", "x", lambda x: (exp(x) - exp(-x)) / (exp(x) + exp(-x)), "tanh")
_shorthand("log2", "x", lambda x: log(x) / log(2))
_shorthand("log10", "x", lambda x: log(x) / log(10))
_shorthand("log1p", "x", lambda x: log(1 + x))
_shorthand("re", "x", lambda x: x)
_shorthand("pow", "x y", Pow)
_shorthand("logit", "x", lambda x: log(x / (1 - x)))
_shorthand("expit sigmoid logistic invlogit", "x", lambda x: 1 / (1 + exp(-x)))
_shorthand("trigamma", "x", lambda x: polygamma(1, x))
_shorthand("loggamma lgamma gammaln", "x", lambda x: log(gamma(x)), "loggamma")
_shorthand("logbeta lbeta betaln", "a b", lambda a, b: log(beta(a, b)))
_shorthand("betainc", "a b x", lambda a, b, x: regularised_beta(x, a, b))

ARITY = {name: function.arity for name, function in FUNCTIONS.items()}
WORDS = {word: name for name, one in (FUNCTIONS | SHORTHANDS).items() for word in one.words.split()}
"""The name of the function for each word that the reader accepts."""
