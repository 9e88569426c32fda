"""Proofs of the lemmas that the other entries use. No chain may cite the lemma that it proves."""

from symbayes.derivation.catalogue.entry import Entry
from symbayes.derivation.methods.working import prose
from symbayes.errors import InternalError
from symbayes.kernel import failing_step
from symbayes.kernel.argument import Argument, Chain, Step
from symbayes.kernel.lemmas import names as lemmas
from symbayes.model import functions as f
from symbayes.model.model import Model
from symbayes.model.substitution import vector
from symbayes.model.supports import POSITIVE, UNIT
from symbayes.model.terms import (
    INF,
    ONE,
    TWO,
    ZERO,
    Bracket,
    Each,
    Mul,
    Prod,
    SimplexIntegral,
    Sum,
    Sym,
    Term,
    Whole,
    equals,
    symbols,
)
from symbayes.printing import text

x, t, s, u, n, k, K, alpha, beta, theta, phi, alpha0 = symbols(
    "x t s u n k K alpha beta theta phi alpha_0"
)


def _step(expression: Term, lemma: str, *reason: str | Term, hint: tuple[Term, ...] = ()) -> Step:
    return Step("=", expression, prose(*reason), (lemma,) if lemma else (), hint)


def _checked(argument: Argument) -> Argument:
    for chain in argument.chains():
        if step := failing_step(chain):
            raise InternalError(f"the checker refused the step to {text(step.expression)}")
    return argument


def _recurrence() -> Argument:
    model, proves = Model(conditions=(x > 0,)), (lemmas.RECURRENCE,)
    decay, definition = f.exp(-t), ("definition of ", Sym("Gamma"))
    lower = POSITIVE.total(t ** (x - 1) * decay, t)
    by_parts = Chain(
        f.gamma(x + 1),
        (
            _step(POSITIVE.total(t**x * decay, t), lemmas.GAMMA_INTEGRAL, *definition),
            _step(
                Bracket(-(t**x * decay), t, ZERO, INF) + x * lower,
                lemmas.BY_PARTS,
                "by parts",
                hint=(t**x, -decay),
            ),
            _step(x * lower, lemmas.LIMIT, "both ends vanish"),
            _step(x * f.gamma(x), lemmas.GAMMA_INTEGRAL, *definition),
        ),
        model,
        prose("Integrate by parts, differentiating ", t**x, ":"),
        proves=proves,
    )
    first = Chain(
        f.gamma(1),
        (
            _step(POSITIVE.total(decay, t), lemmas.GAMMA_INTEGRAL, *definition),
            _step(
                Bracket(-decay, t, ZERO, INF), lemmas.BY_PARTS, "antiderivative", hint=(ONE, -decay)
            ),
            _step(ONE, lemmas.LIMIT, "evaluate at the ends"),
        ),
        model,
        prose("The recurrence starts from"),
        proves=proves,
    )
    counted = Model(conditions=(Whole(n), n >= 0))
    factorial = Chain(
        f.gamma(n + 1),
        (
            _step(
                f.gamma(1) * Prod(k, k, ONE, n), lemmas.RECURRENCE, "the recurrence, ", n, " times"
            ),
            _step(f.factorial(n), lemmas.RECURRENCE, equals(f.gamma(1), 1)),
        ),
        counted,
        prose("So for a whole number ", n >= 0, ","),
        prose("and the Gamma function extends the factorial."),
    )
    results = tuple(equals(chain.start, chain.end) for chain in (by_parts, first, factorial))
    setting = prose(
        "Let ",
        equals(f.gamma(x), lower),
        " for ",
        x > 0,
        ", and let ",
        n >= 0,
        " be a whole number.",
    )
    return _checked(
        Argument(
            "",
            model.assuming(*counted.conditions),
            setting,
            (),
            prose("then"),
            results,
            (by_parts, first, factorial),
        )
    )


def _beta_normaliser() -> Argument:
    model, proves = Model(conditions=(alpha > 0, beta > 0)), (lemmas.BETA_IN_GAMMAS,)
    kernel = x ** (alpha - 1) * (1 - x) ** (beta - 1)
    mixed = (1 - x) ** (beta - 1) / x ** (beta + 1) * s ** (alpha + beta - 1) * f.exp(-(s / x))
    ratio, scaled = s * (1 - x) / x, u * x
    product = Chain(
        f.gamma(alpha) * f.gamma(beta),
        (
            _step(
                POSITIVE.total(
                    POSITIVE.total(s ** (alpha - 1) * t ** (beta - 1) * f.exp(-(s + t)), t), s
                ),
                lemmas.GAMMA_INTEGRAL,
                "definition of ",
                Sym("Gamma"),
            ),
            _step(
                POSITIVE.total(UNIT.total(mixed, x), s),
                lemmas.SUBSTITUTION,
                "put ",
                equals(t, ratio),
                hint=(t, ratio, x, ZERO, ONE),
            ),
            _step(
                UNIT.total(POSITIVE.total(mixed, s), x),
                lemmas.EXCHANGE,
                "the integrand is positive",
            ),
            _step(
                UNIT.total(kernel * POSITIVE.total(u ** (alpha + beta - 1) * f.exp(-u), u), x),
                lemmas.SUBSTITUTION,
                "put ",
                equals(s, scaled),
                hint=(s, scaled, u, ZERO, INF),
            ),
            _step(
                f.gamma(alpha + beta) * UNIT.total(kernel, x),
                lemmas.GAMMA_INTEGRAL,
                "definition of ",
                Sym("Gamma"),
            ),
            _step(
                f.gamma(alpha + beta) * f.beta(alpha, beta),
                lemmas.BETA_INTEGRAL,
                "definition of ",
                Sym("B"),
            ),
        ),
        model,
        prose(
            "Write the product as a double integral, and change to the share ",
            equals(x, s / (s + t)),
            " and the total ",
            equals(u, s + t),
            ", one at a time:",
        ),
        prose("Divide by ", f.gamma(alpha + beta), " to finish."),
        proves=proves,
    )
    result = equals(f.beta(alpha, beta), product.start / f.gamma(alpha + beta))
    setting = prose(
        "Let ",
        equals(f.beta(alpha, beta), UNIT.total(kernel, x)),
        " for ",
        alpha > 0,
        " and ",
        beta > 0,
        ".",
    )
    return _checked(Argument("", model, setting, (), prose("then"), (result,), (product,)))


def _dirichlet_normaliser() -> Argument:
    def positive(size: Term) -> Model:
        return Model(conditions=(Whole(K), K >= 2, Each(alpha[k] > 0, k, size)))

    def integral(size: Term, var: Sym = theta) -> Term:
        return SimplexIntegral(Prod(var[k] ** (alpha[k] - 1), k, ONE, size), var, size)

    def value(size: Term) -> Term:
        return Prod(f.gamma(alpha[k]), k, ONE, size) / f.gamma(Sum(alpha[k], k, ONE, size))

    proves, last = (lemmas.DIRICHLET_INTEGRAL,), alpha[K + 1]
    base = Chain(
        integral(TWO),
        (
            _step(
                UNIT.total(t ** (alpha[2] - 1) * (1 - t) ** (alpha[1] - 1), t),
                lemmas.STICK_BREAKING,
                "put ",
                equals(theta[2], t),
                hint=(t, phi),
            ),
            _step(
                f.gamma(alpha[1]) * f.gamma(alpha[2]) / f.gamma(alpha[1] + alpha[2]),
                lemmas.BETA_INTEGRAL,
                "Euler's Beta integral",
            ),
        ),
        Model(conditions=(Each(alpha[k] > 0, k, TWO),)),
        prose("Use induction on ", K, ". With two entries,"),
        proves=proves,
    )
    stick = UNIT.total(t ** (last - 1) * (1 - t) ** (alpha0 - 1), t)
    euler = f.gamma(last) * f.gamma(alpha0) / f.gamma(alpha0 + last)
    named = {alpha0: Sum(alpha[k], k, ONE, K)}
    step = Chain(
        integral(K + 1),
        (
            _step(
                Mul((stick, integral(K, phi))),
                lemmas.STICK_BREAKING,
                "change of variables",
                hint=(t, phi),
            ),
            _step(Mul((euler, integral(K, phi))), lemmas.BETA_INTEGRAL, "Euler's Beta integral"),
            _step(
                Mul((euler, Prod(f.gamma(alpha[k]), k, ONE, K) / f.gamma(alpha0))),
                lemmas.INDUCTION,
                "induction hypothesis",
            ),
            _step(value(K + 1), "", "cancel ", f.gamma(alpha0)),
        ),
        positive(K + 1).defining(named),
        prose(
            "Suppose that it holds for ",
            K,
            " entries, and write ",
            equals(alpha0, named[alpha0]),
            ". Put ",
            equals(theta[K + 1], t),
            " and ",
            equals(theta[k], (1 - t) * phi[k]),
            " for the others, so that ",
            phi,
            " is on the smaller simplex and the Jacobian is ",
            (1 - t) ** (K - 1),
            ":",
        ),
        proves=proves,
    )
    results = (
        equals(integral(K), value(K)),
        equals(f.vector_beta(vector(alpha, K, brief=True)), value(K)),
    )
    setting = prose(
        "Let ",
        Each(alpha[k] > 0, k, K),
        ", and let ",
        theta,
        " run over the simplex, where its entries are positive and add up to 1.",
    )
    return _checked(
        Argument("", positive(K), setting, (), prose("the normaliser is"), results, (base, step))
    )


ENTRIES = (
    Entry("gamma-function.recurrence", "The Gamma function extends the factorial", _recurrence),
    Entry("beta.normaliser", "Normaliser of the Beta distribution", _beta_normaliser),
    Entry(
        "dirichlet.normaliser", "Normaliser of the Dirichlet distribution", _dirichlet_normaliser
    ),
)
