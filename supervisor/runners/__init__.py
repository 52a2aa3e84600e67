"""What we know of each ecosystem's tools. Pure."""
