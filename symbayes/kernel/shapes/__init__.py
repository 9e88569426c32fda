"""Taking terms apart, to find in them the shapes that the lemmas are about."""
