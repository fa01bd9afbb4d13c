"""From a mention to ranked concepts. `base` is the interface, and `registry` builds and saves.

The five kinds are in `untrained`, `learned` and `reranking`; all search through `index`, and get
their probabilities from a `network`. `asking` splits mentions, and declines unlikely concepts.
"""
