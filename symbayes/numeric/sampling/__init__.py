"""Seeded exact points that satisfy a model."""
