"""Functions written through others, as the table of functions gives them."""

from symbayes.model.functions import product_of, spelled_out, sum_of

__all__ = ["product_of", "spelled_out", "sum_of"]
