"""Small joint tables in exact numbers, on which the rules of probability are tested."""
