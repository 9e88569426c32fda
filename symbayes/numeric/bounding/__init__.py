"""Bounds on a form over whole stretches of its range, so that no peak or zero is stepped over."""
