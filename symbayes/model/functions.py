"""The functions that a term may call. A vector argument is always a `Seq` or a `Vec`."""

from collections.abc import Callable

from symbayes.model.terms import Call, Operand, Term, term

ARITY: dict[str, int] = {}


def _function(name: str, arity: int) -> Callable[..., Term]:
    ARITY[name] = arity

    def call(*args: Operand) -> Term:
        if len(args) != arity:
            raise TypeError(f"{name} takes {arity} arguments, not {len(args)}")
        return Call(name, tuple([term(arg) for arg in args]))

    return call


exp = _function("exp", 1)
log = _function("log", 1)  # natural
sqrt = _function("sqrt", 1)
absolute = _function("abs", 1)
floor = _function("floor", 1)
ceiling = _function("ceiling", 1)
minimum = _function("min", 2)
maximum = _function("max", 2)
sin = _function("sin", 1)
cos = _function("cos", 1)
tan = _function("tan", 1)
asin = _function("asin", 1)
atan = _function("atan", 1)
delta = _function("delta", 2)  # Kronecker's
indicator = _function("indicator", 1)  # of a Relation

gamma = _function("gamma", 1)
factorial = _function("factorial", 1)
rising = _function("rising", 2)  # (x, n): Γ(x + n)/Γ(x)
binomial = _function("binomial", 2)
multinomial = _function("multinomial", 2)  # (n, vector of counts)
beta = _function("beta", 2)
vector_beta = _function("vector_beta", 1)  # ∏ Γ(αₖ) / Γ(Σ αₖ)
digamma = _function("digamma", 1)
polygamma = _function("polygamma", 2)  # (order, x), with order ≥ 1

incomplete_beta = _function("incomplete_beta", 3)  # (x, a, b): B(x; a, b)
regularised_beta = _function("regularised_beta", 3)  # (x, a, b): I_x(a, b)
lower_gamma = _function("lower_gamma", 2)  # (a, x): γ(a, x)
upper_gamma = _function("upper_gamma", 2)  # (a, x): Γ(a, x)
hyp1f1 = _function("hyp1f1", 3)  # (a, b, z)
erf = _function("erf", 1)
normal_cdf = _function("normal_cdf", 1)  # Φ
