"""The default normaliser: `search` finds candidate concepts, and a small network weighs them.

`word_relations` and `phrases` are what a lexicon's own synonyms teach, and `rewriting` applies that
to a mention. `features`, `word_match` and `context` are what the network sees, and `memory` what it
keeps of the training mentions. `normaliser` trains and joins the parts.
"""
