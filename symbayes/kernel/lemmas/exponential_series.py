"""The exponential series: Σ zᵏ/k! = exp(z), for every z."""

from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.kernel.shapes.hypergeometric import Series
from symbayes.model import functions as f
from symbayes.model.terms import INF, Term

LEMMA = Lemma("exponential-series", "exponential series")


def value(ledger: Ledger, series: Series, m: int, high: Term) -> Term | None:
    """The sum with each term weighted by the falling power y⁽ᵐ⁾, if the series is of this kind."""
    if high != INF or series.upper or series.lower:
        return None
    ledger.cite(LEMMA)
    return series.scale(m) * f.exp(series.z)
