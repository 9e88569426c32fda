"""Finding and wording the steps of a derivation. Nothing here is trusted."""
