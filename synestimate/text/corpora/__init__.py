"""Texts and their annotations, in every format that is read or written.

`documents`, `passages` and `classes` are the data; `brat`, `pubtator` and `inline` the formats;
`reading` loads a whole corpus, and `streaming` passes texts and found mentions through.
"""
