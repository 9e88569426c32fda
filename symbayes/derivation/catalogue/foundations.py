"""Proofs of the lemmas that the other entries use. No chain may cite the lemma that it proves."""

from symbayes.derivation.catalogue.entry import Entry
from symbayes.derivation.methods.working import prose
from symbayes.errors import InternalError
from symbayes.kernel import failing_step, rules
from symbayes.kernel.argument import Argument, Chain, Step
from symbayes.kernel.lemmas import beta_normaliser, dirichlet_integral, gamma_recurrence
from symbayes.kernel.rules import Reason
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


def _step(expression: Term, reason: Reason) -> Step:
    rule = reason.rule
    lemmas = tuple(lemma.name for lemma in (*rule.rewrites, *(rule.needs or rule.lemmas)))
    return Step("=", expression, reason.words, lemmas, by=reason)


def _checked(argument: Argument) -> Argument:
    for chain in argument.chains():
        if step := failing_step(chain):
            raise InternalError(f"the checker refused the step to {text(step.expression)}")
    return argument


def _recurrence() -> Argument:
    model, proves = Model(conditions=(x > 0,)), (gamma_recurrence.LEMMA.name,)
    decay = f.exp(-t)
    lower = POSITIVE.total(t ** (x - 1) * decay, t)
    by_parts = Chain(
        f.gamma(x + 1),
        (
            _step(POSITIVE.total(t**x * decay, t), rules.DEFINITION_OF_GAMMA),
            _step(Bracket(-(t**x * decay), t, ZERO, INF) + x * lower, rules.BY_PARTS(t**x, -decay)),
            _step(x * lower, rules.ENDS_VANISH),
            _step(x * f.gamma(x), rules.DEFINITION_OF_GAMMA),
        ),
        model,
        prose("Integrate by parts, differentiating ", t**x, ":"),
        proves=proves,
    )
    first = Chain(
        f.gamma(1),
        (
            _step(POSITIVE.total(decay, t), rules.DEFINITION_OF_GAMMA),
            _step(Bracket(-decay, t, ZERO, INF), rules.ANTIDERIVATIVE(ONE, -decay)),
            _step(ONE, rules.AT_THE_ENDS),
        ),
        model,
        prose("The recurrence starts from"),
        proves=proves,
    )
    counted = Model(conditions=(Whole(n), n >= 0))
    factorial = Chain(
        f.gamma(n + 1),
        (
            _step(f.gamma(1) * Prod(k, k, ONE, n), rules.REPEATED_RECURRENCE(n)),
            _step(f.factorial(n), rules.GAMMA_OF_ONE),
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
    model, proves = Model(conditions=(alpha > 0, beta > 0)), (beta_normaliser.LEMMA.name,)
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
                rules.DEFINITION_OF_GAMMA,
            ),
            _step(POSITIVE.total(UNIT.total(mixed, x), s), rules.PUT(t, ratio, x, ZERO, ONE)),
            _step(UNIT.total(POSITIVE.total(mixed, s), x), rules.EXCHANGE),
            _step(
                UNIT.total(kernel * POSITIVE.total(u ** (alpha + beta - 1) * f.exp(-u), u), x),
                rules.PUT(s, scaled, u, ZERO, INF),
            ),
            _step(f.gamma(alpha + beta) * UNIT.total(kernel, x), rules.DEFINITION_OF_GAMMA),
            _step(f.gamma(alpha + beta) * f.beta(alpha, beta), rules.DEFINITION_OF_B),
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

    proves, last = (dirichlet_integral.LEMMA.name,), alpha[K + 1]
    base = Chain(
        integral(TWO),
        (
            _step(
                UNIT.total(t ** (alpha[2] - 1) * (1 - t) ** (alpha[1] - 1), t),
                rules.PUT_LAST_ENTRY(t, phi, theta[2]),
            ),
            _step(
                f.gamma(alpha[1]) * f.gamma(alpha[2]) / f.gamma(alpha[1] + alpha[2]),
                rules.BETA_INTEGRAL,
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
            _step(Mul((stick, integral(K, phi))), rules.BREAK_STICK(t, phi)),
            _step(Mul((euler, integral(K, phi))), rules.BETA_INTEGRAL),
            _step(
                Mul((euler, Prod(f.gamma(alpha[k]), k, ONE, K) / f.gamma(alpha0))),
                rules.INDUCTION(integral(K + 1)),
            ),
            _step(value(K + 1), rules.CANCEL(f.gamma(alpha0))),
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
