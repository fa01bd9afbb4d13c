"""The default normaliser: `search` finds candidate concepts, and a small `network` orders them.

`features` is what the network sees, `word_relations` what a lexicon's own synonyms teach, and
`normaliser` trains and joins the parts.
"""
