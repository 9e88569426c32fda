"""Zeros of a function of one variable, and the pieces into which they cut its range."""
