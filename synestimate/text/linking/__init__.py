"""From text and a terminology to mentions with their concepts.

No module imports from a line below its own:

    words                      texts and terms as arrays of the words that tell names apart
    rewrites                   which words stand for which, as the terminology's synonyms show
    index                      the terms, and their rewritten forms, as bags of words
    candidates                 stretches of text that are such bags, with or without a gap
    evidence                   how probable each is
    choosing, trained          which of them are reported, and what a tagger adds
    linker, storage            all that as one object, and its file
    running, writing           many texts on many cores, and the formats of the result
    api                        `link`
"""
