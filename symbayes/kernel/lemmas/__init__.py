"""All that a proof takes on trust beyond the normal form, with one lemma in each file."""
