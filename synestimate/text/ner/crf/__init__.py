"""The default tagger: a conditional random field over a small recurrent network."""
