"""Integrals and sums."""
