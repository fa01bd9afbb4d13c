"""An estimate as plain data, its views, its file, and `Fit`, which offers them as methods."""
