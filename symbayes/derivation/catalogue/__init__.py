"""The named derivations. An entry is a model, a quantity and a title; the methods do the rest."""

from difflib import get_close_matches

from symbayes.derivation.catalogue import (
    beta,
    conjugate,
    dirichlet,
    foundations,
    hierarchies,
    multivariate,
    optima,
    unknowns,
)
from symbayes.derivation.catalogue.entry import Entry
from symbayes.errors import SymbayesError

__all__ = ["ENTRIES", "Entry", "lookup"]

ENTRIES: dict[str, Entry] = {
    entry.name: entry
    for group in (
        foundations.ENTRIES,
        beta.ENTRIES,
        dirichlet.ENTRIES,
        conjugate.ENTRIES,
        optima.ENTRIES,
        hierarchies.ENTRIES,
        unknowns.ENTRIES,
        multivariate.ENTRIES,
    )
    for entry in group
}
_TOPICS = list(dict.fromkeys(name.split(".")[0] for name in ("gamma-function", "beta", *ENTRIES)))
ENTRIES = dict(sorted(ENTRIES.items(), key=lambda item: _TOPICS.index(item[0].split(".")[0])))


def lookup(name: str) -> Entry:
    wanted = name.strip().lower().replace("_", "-").replace("normalizer", "normaliser")
    if wanted in ENTRIES:
        return ENTRIES[wanted]
    near = get_close_matches(wanted, ENTRIES, n=4, cutoff=0.7)
    near = near or [known for known in ENTRIES if wanted and wanted in known][:6]
    hint = f"did you mean {', '.join(near)}?" if near else "`symbayes list` shows them all"
    raise SymbayesError(f"no derivation is called {name!r}; {hint}")
