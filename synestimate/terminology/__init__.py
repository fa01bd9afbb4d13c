"""From files to rows of concept, term and source: readers, cleaning rules and alignment."""
