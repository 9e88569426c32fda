"""The names in the catalogue, apart for the tests that know only numbers."""

from symbayes.derivation.catalogue import ENTRIES, multivariate

OF_MATRICES = [entry.name for entry in multivariate.ENTRIES]
OF_NUMBERS = [name for name in ENTRIES if name not in OF_MATRICES]
