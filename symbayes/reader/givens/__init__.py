"""From the givens to a model."""
