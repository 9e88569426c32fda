"""Roots, maxima, quantiles and credible intervals."""
