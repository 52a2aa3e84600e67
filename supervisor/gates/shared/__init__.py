"""Code that several gates use. Nothing here is a gate, and no gate imports another."""
