"""Values, the cross-check of a derivation, and verdicts on claims."""
