"""Integrals over vectors and definite matrices, and the quantities of models that need them."""
