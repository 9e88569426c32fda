"""Functions of variables that have no value yet, and the algebra on them."""
