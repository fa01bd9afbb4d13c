"""Reading and writing texts and their mentions."""
