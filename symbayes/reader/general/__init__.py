"""Read a rule of probability, which names no distribution, from the parser's syntax tree."""
