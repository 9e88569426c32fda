"""How steps and results are arranged and worded for a reader."""
