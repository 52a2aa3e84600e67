"""Finding the files that a source leads to: one module for each language, behind `links.LinkReader`.

Imports are found by patterns, with no parser. Whatever only looks like one is a possible link, which can turn a `no`
into a `maybe` and does no other harm.
"""
