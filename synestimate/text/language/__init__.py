"""Rules for English names, which normalisers and taggers share.

`words` cuts and stems them, `variants` tells which are forms of one another, and `abbreviations`
and `composites` spell out those that a text shortens.
"""
