"""Numbers: exact rationals and Arb balls, and the functions of them."""
