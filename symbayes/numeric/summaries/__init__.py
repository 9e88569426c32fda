"""Modes, quantiles and credible intervals of a distribution whose density is known."""
