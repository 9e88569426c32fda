"""Numbers, and the functions of variables that are still to be integrated."""
