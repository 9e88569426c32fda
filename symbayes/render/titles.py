"""The title of a derivation, such as "Posterior mean of θ", from what it finds."""

from symbayes.kernel.argument import Argument, Text
from symbayes.model.constrained import Constrained
from symbayes.model.model import Model
from symbayes.model.parts import root_of
from symbayes.model.quantities import QUANTITIES, ArgMin, At, Chance, Label, Law, Named, Prob, Stat
from symbayes.model.terms import Div, Term, Vec
from symbayes.printing import text
from symbayes.printing.levels import is_tall
from symbayes.printing.phrases import listed

_NOUNS = {
    "var": "variance",
    "sd": "standard deviation",
    "cov": "covariance",
    "corr": "correlation",
    "excess_kurtosis": "excess kurtosis",
    "mgf": "moment generating function",
    "kl": "Kullback–Leibler divergence",
    "interval": "credible interval",
    "hdi": "interval of highest density",
}
_NAMED = {
    "I": "Fisher information",
    "Jeffreys": "Jeffreys prior",
    "NormalApprox": "Normal approximation",
    "BF": "Bayes factor",
    "B": "Bayes factor",
    "LBF": "log Bayes factor",
}
_SUBJECTS = {"cov": 2, "corr": 2, "kl": 0}
"""How many arguments of a statistic its title names, if not one."""
_LONGEST = 24
_ANY = "derivation"


def title(argument: Argument) -> Text:
    """The argument's own title, or else one that names its first result."""
    if argument.title:
        return (argument.title,)
    words, subjects, joint = _described(argument)
    words = words[0].upper() + words[1:]
    if not subjects or any(is_tall(one) or len(text(one)) > _LONGEST for one in subjects):
        return (words,)
    return (words + joint, *listed([(one,) for one in subjects]))


def lead(argument: Argument) -> Text:
    """The words that lead to the first result, as "the posterior mean is" does."""
    words = _described(argument)[0]
    return ("we have" if words == _ANY or len(argument.results) > 2 else f"the {words} is",)


def _described(argument: Argument) -> tuple[str, tuple[Term, ...], str]:
    """What the first result is, what it is that of, and the word between the two."""
    asked = argument.model.expand(left := argument.results[0].left)
    head = left if isinstance(left, QUANTITIES) else root_of(asked)
    match head:
        case Stat(name, args, given):
            noun, subjects = _NOUNS.get(name, name), args[: _SUBJECTS.get(name, 1)]
        case Law(of, given):
            noun, subjects = "distribution", of.items if isinstance(of, Vec) else (of,)
        case Prob((At(Label() as label),), given):
            return "posterior probability" if given else "prior probability", (label,), " of "
        case Prob(of, given):
            noun, subjects = "distribution", tuple(place.variable for place in of)
        case Chance(event, given):
            noun, subjects = "probability", event
        case _:
            return _of_its_own_kind(head)
    words = f"{_kind(subjects, given, argument.model)} {noun}".strip()
    return words, subjects, " that " if isinstance(head, Chance) else " of "


def _of_its_own_kind(head: Term) -> tuple[str, tuple[Term, ...], str]:
    """The same for a result that is neither a statistic, a distribution nor a probability."""
    match head:
        case Constrained(problem):
            return f"constrained {'minimum' if problem.least else 'maximum'}", (), ""
        case Named(name, args) if name.partition("_")[0] in _NAMED or name.endswith(("ML", "MLE")):
            words = _NAMED.get(name.partition("_")[0], "maximum-likelihood estimate")
            joint = " to " if name == "NormalApprox" else " for "
            return words, () if head.has(Label) else args, joint
        case ArgMin(Stat(), greatest=False):
            return "Bayes estimator", (), ""
        case Div(Prob(of, (one,)), Prob(same, (other,))) if of == same:
            if one.has(Label) and other.has(Label):
                return "Bayes factor", (), ""
    return _ANY, (), ""


def _kind(subjects: tuple[Term, ...], given: tuple[At, ...], model: Model) -> str:
    """Parameters given their data are posterior, and other data given those are predictive."""

    def variables(*terms: Term) -> set[str]:
        return {s.name for one in terms for s in model.expand(one).free if s.name in model.random}

    def above(names: set[str]) -> set[str]:
        parents = [parent for name in names for parent in model.parents(name)]
        return {variable.symbol.name for variable in model.ancestry(parents)}

    asked, seen = variables(*subjects), variables(*(place.variable for place in given))
    if not given:
        return ""
    if asked and asked <= above(seen):
        return "posterior"
    if asked.isdisjoint(seen) and seen.isdisjoint(above(asked)) and above(asked) & above(seen):
        return "predictive"
    return "conditional"
