"""The meaning of each quantity, from a model's joint density."""
