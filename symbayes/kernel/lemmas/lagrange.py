"""Lagrange's condition."""

from symbayes.kernel.lemma import Lemma

LEMMA = Lemma("lagrange", "Lagrange's condition")
