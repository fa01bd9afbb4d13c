"""The default tagger: a conditional random field over a small recurrent network.

`features` go into the `network`, whose `lstm` scores labels for the `chain`; `tagger` joins them.
"""
