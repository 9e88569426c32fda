"""From a claim to its readings."""
