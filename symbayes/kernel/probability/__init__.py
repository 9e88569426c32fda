"""Proofs of the rules of probability, which hold for every joint distribution."""
