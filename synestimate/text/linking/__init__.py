"""From text and a terminology to mentions with their concepts.

No module imports from a line below its own:

    words, ancestry, weights, links    words as arrays, the hierarchy, and what was fitted
    rewrites, variants, index          what a terminology's synonyms teach, and its bags of words
    candidates, naming                 the stretches of a text that are such bags, and their terms
    evidence, choosing, matching       how probable each match is, and which are reported
    short_forms, trained               what abbreviations add, and a tagger or a normaliser
    linker, storage, building          all that as one object, and its file
    texts, checkpoints, running        many texts, on many cores, resumed
    api                                `link`
"""
