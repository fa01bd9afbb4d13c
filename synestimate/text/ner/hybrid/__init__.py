"""The hybrid recogniser of Collier et al. (2013).

Its *labellers* (`rules`, dictionaries and `maxent`) each propose mentions, their *hypotheses*. A
*resolver* (`resolvers`, or `maxent` again) settles their conflicts. `tagger` joins them.
"""
