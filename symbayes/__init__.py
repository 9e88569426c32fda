"""Derive, print and verify the formulas of Bayesian statistics, in checked steps."""
