"""Derivations in models with vectors and matrices. Like all methods, they only propose steps."""
