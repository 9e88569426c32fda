"""Other conjugate pairs, each with its posterior, evidence and predictive."""

from dataclasses import replace

from symbayes.derivation.catalogue.entry import Entry, entry
from symbayes.model import families as family
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.quantities import Law, at, prob
from symbayes.model.terms import ONE, Each, Sum, Sym, Term, symbols
from symbayes.model.variables import Variable

alpha, beta, theta, rate, mu, tau, sigma, v = symbols("alpha beta theta lambda mu tau sigma v")
y, z, x, t, n, i, m, r, w, S, ybar, new = symbols("y z x t n i m r w S ybar xtilde")


def _total(body: Term) -> Term:
    return Sum(body, i, ONE, n)


def _pair(
    name: str,
    title: str,
    prior: Variable,
    each: Dist,
    future: Dist | None = None,
    names: dict[Sym, Term] | None = None,
    conditions: tuple[Term, ...] = (),
    later: tuple[Term, ...] = (),
    *,
    named: bool = True,
) -> tuple[Entry, ...]:
    """n observations from `each`, and one from `future`, which needs the `later` conditions."""
    seen = Model((prior, Variable(y, each, n, i)), conditions=conditions).defining(names or {})
    ahead = replace(seen, variables=(*seen.variables, Variable(z, future or each))).assuming(*later)
    return (
        entry(
            f"{name}.posterior",
            f"Posterior in {title}",
            "the posterior is",
            seen,
            Law(prior.symbol, at(y)),
        ),
        entry(
            f"{name}.evidence", f"Evidence in {title}", "the marginal likelihood is", seen, prob(y)
        ),
        entry(
            f"{name}.predictive",
            f"Prediction in {title}",
            "a new observation has the distribution",
            ahead,
            Law(z, at(y)) if named else prob(z, y),
        ),
    )


_RATE = Variable(rate, family.GAMMA(alpha, beta))
_CHANCE = Variable(theta, family.BETA(alpha, beta))
_SUM = {S: _total(y[i])}
_SCALES = (tau > 0, sigma > 0)

ENTRIES = (
    *_pair(
        "gamma-poisson",
        "the Gamma-Poisson model with exposures",
        _RATE,
        family.POISSON(rate * x[i]),
        family.POISSON(rate * new),
        _SUM | {Sym("T"): _total(x[i])},
        (Each(x[i] > 0, i, n),),
        (new > 0,),
    ),
    *_pair(
        "gamma-exponential",
        "the Gamma-Exponential model",
        _RATE,
        family.EXPONENTIAL(rate),
        names=_SUM,
        named=False,
    ),
    *_pair(
        "beta-geometric",
        "the Beta-Geometric model",
        _CHANCE,
        family.GEOMETRIC(theta),
        names=_SUM,
        named=False,
    ),
    *_pair(
        "beta-negative-binomial",
        "the Beta-Negative-binomial model",
        _CHANCE,
        family.NEGATIVE_BINOMIAL(r, theta),
        names=_SUM,
        named=False,
    ),
    *_pair(
        "normal-normal",
        "the Normal model with known variance",
        Variable(mu, family.NORMAL(m, tau**2)),
        family.NORMAL(mu, sigma**2),
        names={ybar: _total(y[i]) / n},
        conditions=_SCALES,
    ),
    *_pair(
        "inverse-gamma-normal",
        "the Normal model with known mean",
        Variable(v, family.INVERSE_GAMMA(alpha, beta)),
        family.NORMAL(mu, v),
        names={S: _total((y[i] - mu) ** 2)},
    ),
    *_pair(
        "linear-regression",
        "linear regression with one coefficient",
        Variable(w, family.NORMAL(0, tau**2)),
        family.NORMAL(w * x[i], sigma**2),
        family.NORMAL(w * new, sigma**2),
        {Sym("S_xx"): _total(x[i] ** 2), Sym("S_xy"): _total(x[i] * y[i])},
        _SCALES,
    ),
)
