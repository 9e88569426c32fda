"""A step judged by algebra alone, with each unknown or unread part as an atom.

`reading` turns syntax into terms, `spaces` and `shapes` say where their symbols lie, `values`
evaluates them there in floating point, `slips` lists the small edits of a term, and `comparing`
puts these together. `aligning`, `chances` and `conventions` give a step other meanings to try.
"""
