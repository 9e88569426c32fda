"""What a reader has in mind on reaching a formula.

`sentences` and `statements` parse a document once, `passages` puts each formula among its words,
`wording`, `labels` and `declarations` read those words, and `table` keeps what has been bound.
"""
