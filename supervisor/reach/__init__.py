"""Which tests and checks can see a file: packages, runners' configuration, imports and names."""
