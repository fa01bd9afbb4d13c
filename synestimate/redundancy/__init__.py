"""How many of the synonyms that a normaliser uses could stand in for one another."""
