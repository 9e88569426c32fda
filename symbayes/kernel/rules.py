"""The rules that a step may give as its reason: the words of each, and all that it may use.

A `Reason` holds only a rule's name, so no code elsewhere can put other words to its lemmas. The
normal form is open to every rule.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from string import Formatter
from typing import Any, TypeAlias

from symbayes.kernel import library
from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Details, Lemma
from symbayes.kernel.lemmas import (
    beta_integral,
    binomial_theorem,
    by_parts,
    change_of_variable,
    definition,
    differentiation,
    dirichlet_integral,
    exchange,
    fubini,
    gamma_integral,
    gamma_recurrence,
    gaussian_integral,
    hypergeometric_sum,
    independence,
    induction,
    known_distribution,
    known_value,
    lagrange,
    least_value,
    limit,
    linearity,
    order_statistic,
    stationary_point,
    stick_breaking,
    substitution,
    total_expectation,
)
from symbayes.kernel.theorem import Theorem
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist
from symbayes.model.matrices import Det, Gradient
from symbayes.model.quantities import Prob, Stat
from symbayes.model.supports import Counts, Integers
from symbayes.model.terms import (
    Call,
    CountsSum,
    Deriv,
    Integral,
    Relation,
    SimplexIntegral,
    Sym,
    Term,
    equals,
    lazy,
)

Text: TypeAlias = tuple[str | Term, ...]
"""Plain prose with mathematics set in it."""
Fits: TypeAlias = Callable[[Scope, Relation, Details], bool]


@dataclass(frozen=True)
class Rule:
    """What a step may use: the `rewrites` of some lemmas, once each, and then the `lemmas`.

    `words` have a place `{0}`, `{1}`, … for each detail that they show. The step has to use one of
    the lemmas that the rule `needs`, if there are any, and has to be of a shape that `fits`.
    """

    words: str | Callable[..., Text]
    lemmas: tuple[Lemma, ...] = ()
    needs: tuple[Lemma, ...] = ()
    rewrites: tuple[Lemma, ...] = ()
    fits: Fits | None = None

    @lazy
    def allowed(self) -> frozenset[str]:
        return frozenset([lemma.name for lemma in (*self.lemmas, *self.needs)])

    def is_met_by(self, used: Collection[str]) -> bool:
        return not self.needs or any(lemma.name in used for lemma in self.needs)


_RULES: list[Rule] = []


@dataclass(frozen=True)
class Reason:
    """A rule, with the `details` that it has to be told and the earlier theorems that it may use.

    Without a rule's `number`, it is the rule that allows just the `lemmas`, and lists them.
    """

    number: int | None
    details: Details = ()
    lemmas: tuple[str, ...] = ()
    known: tuple[Theorem, ...] = ()

    def __call__(self, *details: Term) -> Reason:
        return replace(self, details=details)

    def __reduce__(self) -> tuple[Any, ...]:
        return Reason, (self.number, self.details, self.lemmas)  # A theorem cannot be stored.

    @property
    def rule(self) -> Rule:
        return _listing(self.lemmas) if self.number is None else _RULES[self.number]

    @property
    def words(self) -> Text:
        words = self.rule.words
        if not isinstance(words, str):
            return words(*self.details)
        if words and "{" not in words:
            return (words,)
        parts = [
            part
            for plain, place, _, _ in Formatter().parse(words)
            for part in (plain, self.details[int(place)] if place else "")
        ]
        return tuple(part for part in parts if part != "")


def _rule(words: str | Callable[..., Text], *lemmas: Lemma, **more: Any) -> Reason:
    _RULES.append(Rule(words, lemmas, **more))
    return Reason(len(_RULES) - 1)


def _by(lemma: Lemma, *helpers: Lemma) -> Reason:
    """The rule that is one lemma, in its own words."""
    if lemma.rewrite:
        return _rule(lemma.words, *helpers, rewrites=(lemma,))
    return _rule(lemma.words, *helpers, needs=(lemma,))


def _left_has(*kinds: type[Term]) -> Fits:
    return lambda _scope, step, _details: step.left.has(*kinds)


def _calls(term: Term, *names: str) -> bool:
    return any(isinstance(part, Call) and part.name in names for part in term.walk())


def _left_calls(*names: str) -> Fits:
    return lambda _scope, step, _details: _calls(step.left, *names)


def _right_calls(*names: str) -> Fits:
    return lambda _scope, step, _details: _calls(step.right, *names)


def _is_inequality(_scope: Scope, step: Relation, _details: Details) -> bool:
    return step.op in ("<", ">", "≤", "≥")


def _is_proportion(_scope: Scope, step: Relation, _details: Details) -> bool:
    return step.op == "∝"


def _is_density(scope: Scope, step: Relation, details: Details) -> bool:
    """Whether the right side is the density of the distribution at the point."""
    dist, at = details
    assert isinstance(dist, Dist)
    return step.right == Density(dist, at) or scope.equal(step.right, dist.density(at))


def _integrates_kernel(scope: Scope, step: Relation, details: Details) -> bool:
    """Whether the left side has an integral of the distribution's kernel."""
    (dist,) = details
    assert isinstance(dist, Dist)
    return any(
        part.var not in scope.inside(part).form(part.body / dist.density(part.var)).free
        for part in step.left.walk()
        if isinstance(part, Integral | SimplexIntegral)
    )


def called(dist: Dist, noun: str) -> str:
    """Such as "the Beta kernel", or "the Poisson mass function" for a density of counts."""
    if noun == "density" and isinstance(dist.support, Integers | Counts):
        noun = "mass function"
    title = dist.family.title
    return f"the {title.replace('Inverse g', 'inverse G').replace('Negative', 'negative')} {noun}"


def _of_family(noun: str) -> Callable[..., Text]:
    return lambda dist, *_: (called(dist, noun),)


def _summing_out(*variables: Term) -> Text:
    parts = [part for variable in variables for part in (" and ", variable)]
    return ("integrate out ", *parts[1:]) if parts else ("sum over the labels",)


def _keeping(*variables: Term) -> Text:
    parts = [part for variable in variables for part in (" or ", variable)]
    return ("keep the factors with ", *parts[1:])


_DEFINITION, _VALUE, _LAW = definition.LEMMA, known_value.LEMMA, known_distribution.LEMMA
_INTEGRALS = (*library.INTEGRALS, dirichlet_integral.LEMMA)
_GAMMAS = ("gamma", "beta", "vector_beta")
_x, _B, _GAMMA = Sym("x"), Sym("B"), Sym("Gamma")

# Algebra alone.
SIMPLIFY = _rule("simplify")
PUT_IN = _rule("substitute")
COLLECT_POWERS = _rule("collect the powers")
COMPLETE_SQUARE = _rule("complete the square")
COMMON_DENOMINATOR = _rule("common denominator")
ADD_NUMERATORS = _rule("add up the numerators")
DIVIDE_THROUGH = _rule("divide through")
ADD_UP = _rule("add up")
IN_SUMMARIES = _rule("use the data's summaries")
EXPAND = _rule("expand in {0}")
CANCEL = _rule("cancel {0}")
OTHERS_CANCEL = _rule("the other factors cancel")
B_IN_GAMMAS = _rule(lambda: ("write ", _B, " with ", _GAMMA), fits=_left_calls(*_GAMMAS[1:]))
RECURRENCE = _rule(lambda: (equals(f.gamma(_x + 1), _x * f.gamma(_x)),), fits=_left_calls(*_GAMMAS))
REPEATED_RECURRENCE = _rule("the recurrence, {0} times", gamma_recurrence.LEMMA)
GAMMA_OF_ONE = _rule(lambda: (equals(f.gamma(1), 1),), gamma_recurrence.LEMMA)
DIFFERENTIATE = _rule("differentiate", fits=_left_has(Deriv))
CHAIN_RULE = _rule("chain rule", fits=_left_has(Deriv))
ONE_CONTRIBUTES = _rule("only {0} contributes", fits=_left_has(Deriv))
ONE_OF_EACH_CONTRIBUTES = _rule("one term of each sum contributes", fits=_left_has(Deriv))
ON_SUPPORT = _rule("on the whole support", fits=_is_inequality)
SIGNS = _rule("by the signs of its terms", fits=_is_inequality)
NEGATIVE_TERMS = _rule("every term is negative", fits=_is_inequality)
LAGRANGIAN = _rule("by definition")
POSITIVE_WEIGHTS = _rule("every weight is positive", fits=_is_inequality)

# Definitions, and the rules of probability that are part of them.
DEFINITION = _rule("by definition", _DEFINITION, _LAW, fubini.LEMMA)
THROUGH_MEANS = _rule("by definition", rewrites=(_DEFINITION,))
MODEL = _rule("the model", _DEFINITION)
WRITE_OUT = _rule("write it out", _DEFINITION)
WRITE_DENSITY = _rule("write out the density", _DEFINITION, _LAW)
WRITE_DENSITIES = _rule("write out the densities", _DEFINITION, _LAW, fubini.LEMMA)
BAYES = _rule("Bayes' rule", _DEFINITION, fits=_left_has(Prob))
SUM_RULE = _rule("sum rule", _DEFINITION, fits=_left_has(Prob))
SUM_AND_PRODUCT = _rule("sum and product rules", _DEFINITION, fits=_left_has(Prob))
DROP_FACTORS = _rule("drop factors free of {0}", _DEFINITION, _LAW, _VALUE, fits=_is_proportion)
DROP_CONSTANTS = _rule("constants dropped", _DEFINITION, _LAW)
DIFFERENTIATE_DENSITY = _rule("differentiate", _DEFINITION, _LAW, fits=_left_has(Deriv))
DIFFERENTIATE_AGAIN = _rule("differentiate again", _DEFINITION, _LAW, fits=_left_has(Deriv))
KERNELS = _rule("a kernel in each variable", _DEFINITION, fits=_is_proportion)
KERNEL = _rule(_of_family("kernel"), _DEFINITION, fits=_is_density)
DENSITY = _rule(_of_family("density"), _DEFINITION, _LAW, fits=_is_density)
CHANGE_OF_VARIABLE = _by(change_of_variable.LEMMA, _DEFINITION)
MARGINALISE = _rule("integrate out all but {1}", _DEFINITION, rewrites=(_LAW,))
MARGINAL_MEAN = _rule("the mean of the marginal", _DEFINITION, needs=(_LAW,))
LINEARITY = _by(linearity.LEMMA)
DIFFERENTIATE_INSIDE = _rule("differentiate", rewrites=(linearity.LEMMA,), fits=_left_has(Deriv))
VARIANCE_AND_BIAS = _rule("variance plus squared bias", rewrites=(linearity.LEMMA,))
INDEPENDENCE = _rule("independence", rewrites=(linearity.LEMMA, independence.LEMMA))
FACTORISE = _rule("independence", _DEFINITION, fits=_left_has(Prob))
FOUND_ABOVE = _rule("the distributions above", _DEFINITION, _LAW)
JOINT_ABOVE = _rule("the joint posterior", _DEFINITION, needs=(_VALUE,))
AS_ABOVE = _rule("complete the square, as above", _DEFINITION)
TOTAL_PROBABILITY = _rule("total probability", _DEFINITION)
TOTAL_EXPECTATION = _by(total_expectation.LEMMA)

# Results that have been shown.
SUBSTITUTE = _rule("substitute", _VALUE)
SUBSTITUTE_DENSITIES = _rule("substitute", _VALUE, _DEFINITION)
SUBSTITUTE_AND_SIMPLIFY = _rule("substitute and simplify", _VALUE)
MOMENT = _rule(lambda order: ("the moment of order ", str(order)), needs=(_VALUE,))
INNER_MEAN = _rule("the inner mean", needs=(_VALUE,), rewrites=(linearity.LEMMA,))
ENTRY_BY_ENTRY = _rule("entry by entry", _DEFINITION, needs=(_VALUE,))
SPLIT_NUMERATOR = _rule("split the numerator", _VALUE)

# Integrals and sums.
NORMALISER = _rule(
    _of_family("normaliser"), change_of_variable.LEMMA, needs=_INTEGRALS, fits=_integrates_kernel
)
TOTAL_IS_ONE = _rule(
    "a density integrates to 1", _DEFINITION, change_of_variable.LEMMA, needs=_INTEGRALS
)
INTEGRATE_OUT = _rule("integrate out {0}", _DEFINITION, change_of_variable.LEMMA, needs=_INTEGRALS)
BETA_INTEGRAL = _by(beta_integral.LEMMA, _LAW, _DEFINITION)
DIRICHLET_INTEGRAL = _by(dirichlet_integral.LEMMA)
SCALED_DIRICHLET = _rule("Dirichlet's integral, scaled", needs=(dirichlet_integral.LEMMA,))
UNDER_THE_INTEGRAL = _by(differentiation.LEMMA, *_INTEGRALS)
UPDATE_COMPONENTS = _rule("update each component", _DEFINITION, *_INTEGRALS)
EXPAND_EXPONENTIAL = _rule(
    "expand the exponential", beta_integral.LEMMA, needs=(hypergeometric_sum.LEMMA,)
)
DEFINITION_OF_GAMMA = _rule(lambda: ("definition of ", _GAMMA), needs=(gamma_integral.LEMMA,))
DEFINITION_OF_B = _rule(lambda: ("definition of ", _B), needs=(beta_integral.LEMMA,))

# Hierarchies. Whatever is integrated out on both sides of the bar has to be evaluated to cancel.
_ON_PLATES = (_DEFINITION, fubini.LEMMA, *_INTEGRALS, *library.SUMS)
KEEP_FACTORS = _rule(_keeping, _DEFINITION, fits=_is_proportion)
KEEP_OTHER_DRAWS = _rule(_keeping, *_ON_PLATES, fits=_is_proportion)
SUM_OUT = _rule(_summing_out, *_ON_PLATES, fits=_is_proportion)
DROP_CONSTANT_FACTORS = _rule("drop constant factors", _DEFINITION, fits=_is_proportion)
COMPLETE_TO_NORMAL = _rule("complete the square", _DEFINITION, fits=_is_density)
NORMALISE = _rule("normalise", *_ON_PLATES, fits=_left_has(Prob))
BAYES_ON_PLATES = _rule("Bayes' rule", *_ON_PLATES, fits=_left_has(Prob))
SUBSTITUTE_PREDICTIVES = _rule("substitute", *_ON_PLATES, fits=_left_has(Prob))
AVERAGE_OVER_PARENT = _rule("sum and product rules", *_ON_PLATES, fits=_left_has(Prob))
SUM_OUT_EXACTLY = _rule(_summing_out, *_ON_PLATES, fits=_left_has(Prob))
INDEPENDENT_DRAWS = _rule("the draws are independent", *_ON_PLATES, fits=_left_has(Stat))
_MOMENTS = (*_ON_PLATES, differentiation.LEMMA, order_statistic.LEMMA)
MEAN_OF_FAMILY = _rule(_of_family("mean"), *_MOMENTS, fits=_left_has(Stat))
VARIANCE_OF_FAMILY = _rule(_of_family("variance"), *_MOMENTS, fits=_left_has(Stat))
TOTAL_MOMENT = _rule("total expectation", *_MOMENTS, fits=_left_has(Stat))
TOTAL_VARIANCE = _rule("total variance", *_MOMENTS, fits=_left_has(Stat))
SUBSTITUTE_MOMENTS = _rule("substitute", *_MOMENTS, fits=_left_has(Stat))
ORDER_STATISTIC = _by(order_statistic.LEMMA, _DEFINITION, *_INTEGRALS)

# Maxima.
SOLVE = _rule("solve for {0}", _DEFINITION, _LAW, needs=(stationary_point.LEMMA,))
STATIONARY_POINT = _by(stationary_point.LEMMA, _DEFINITION, _LAW)
LINEAR_LOSS = _rule("linear loss", needs=(least_value.LEMMA,))
LAGRANGE = _by(lagrange.LEMMA, _DEFINITION, _LAW)

# Vectors and matrices.
COLLECT = _rule("collect the terms in {0}")
WOODBURY = _rule("Woodbury's identity")
ONE_TRACE = _rule("write the exponent as one trace")
DETERMINANT_LEMMA = _rule("matrix determinant lemma", fits=_left_has(Det))
GRADIENT = _rule("differentiate", _VALUE, fits=_left_has(Gradient))
PEAK = _rule(
    "solve",
    *[library.LEMMAS[name] for name in sorted(library.UNGUIDED)],
    needs=(stationary_point.LEMMA,),
)

# The proofs of other lemmas.
BY_PARTS = _by(by_parts.LEMMA)
ANTIDERIVATIVE = _rule("antiderivative", rewrites=(by_parts.LEMMA,))
ENDS_VANISH = _rule("both ends vanish", needs=(limit.LEMMA,))
AT_THE_ENDS = _rule("evaluate at the ends", needs=(limit.LEMMA,))
PUT = _rule(lambda x, g, *_: ("put ", equals(x, g)), rewrites=(substitution.LEMMA,))
EXCHANGE = _by(exchange.LEMMA)
BREAK_STICK = _by(stick_breaking.LEMMA)
PUT_LAST_ENTRY = _rule(
    lambda t, _, entry: ("put ", equals(entry, t)), rewrites=(stick_breaking.LEMMA,)
)
INDUCTION = _by(induction.LEMMA)

# A step that a sentence introduces gives no reason of its own, and so is held to none.
UNEXPLAINED = _rule("", *[library.LEMMAS[name] for name in library.UNGUIDED])

# A lemma or two go by another name in some steps, such as those in which they define a function.
_OTHER_NAMES = (
    CHANGE_OF_VARIABLE,
    _rule(
        "differentiate the normaliser",
        beta_integral.LEMMA,
        gamma_integral.LEMMA,
        dirichlet_integral.LEMMA,
        needs=(differentiation.LEMMA,),
    ),
    _rule(
        "multinomial theorem",
        needs=(binomial_theorem.LEMMA, hypergeometric_sum.LEMMA),
        fits=_left_has(CountsSum),
    ),
    *[
        _rule(words, needs=(lemma,), fits=_right_calls(*names))
        for words, lemma, *names in (
            (
                "incomplete Beta function",
                beta_integral.LEMMA,
                "regularised_beta",
                "incomplete_beta",
            ),
            ("Kummer's function", beta_integral.LEMMA, "hyp1f1"),
            ("incomplete Gamma function", gamma_integral.LEMMA, "lower_gamma"),
            ("Normal distribution function", gaussian_integral.LEMMA, "normal_cdf"),
        )
    ],
)
_MANNERS = {
    change_of_variable.LEMMA: "by substitution",
    fubini.LEMMA: "term by term",
    differentiation.LEMMA: "differentiated",
}


def naming(scope: Scope, theorem: Theorem) -> Reason:
    """The reason that names every lemma of a theorem that was proved by evaluation."""
    for reason in _OTHER_NAMES:
        rule = reason.rule
        used = rule.allowed.issuperset(theorem.lemmas) and rule.is_met_by(theorem.lemmas)
        if used and (rule.fits is None or rule.fits(scope, theorem.resolved, ())):
            return reason
    return Reason(None, lemmas=theorem.lemmas)


def _listing(names: tuple[str, ...]) -> Rule:
    """Such as "Gamma integral, by substitution", for a step that uses just these lemmas."""
    lemmas = [x for x in map(library.LEMMAS.get, names) if x and x.name in library.UNGUIDED]
    main = [x.words for x in lemmas if x not in _MANNERS]
    if len(main) > 1:  # To name an integral is to say that a quantity was written as one.
        main = [words for words in main if words != _DEFINITION.words]
    manners = [_MANNERS[x] if main else x.words for x in lemmas if x in _MANNERS]
    if len(main) > 1:
        main = [*main[:-2], f"{main[-2]} and {main[-1]}"]
    return Rule(", ".join((*main, *manners)) or "simplify", tuple(lemmas))
