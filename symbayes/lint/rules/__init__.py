"""How each step of a formula is judged, on as little as it needs.

`chains` sends a step to `by_algebra`, then `by_probability`, then `by_model`. `laws`, `densities`
and `labelled` find the claims that are not written as steps. `weighing` says what a failure means.
"""
