"""What a user can state: terms, families, quantities and models. Nothing here computes."""
