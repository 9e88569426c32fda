"""Steps, lemmas and the checker: the only source of "proved"."""
