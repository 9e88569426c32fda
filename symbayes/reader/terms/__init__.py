"""From a syntax tree to terms, in the light of what the names stand for."""
