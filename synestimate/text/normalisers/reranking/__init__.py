"""The fifth normaliser: several searches propose concepts, and a small network orders them."""
