"""How deep an edit goes: fingerprints of source text, by its syntax. Pure."""
