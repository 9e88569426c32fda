"""A step judged by algebra alone, with each unknown or unread part as an atom.

`reading` turns syntax into terms, `values` evaluates them at sample points in floating point,
`slips` lists the small edits of a term, and `comparing` puts the three together.
"""
