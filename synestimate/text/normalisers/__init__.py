"""From a mention to ranked concepts: one interface, and five ways to meet it."""
