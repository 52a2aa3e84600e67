"""Finding the files that a source leads to: one module for each language, behind `links.LinkReader`.

Imports are found by patterns, with no parser. Whatever only looks like one is a possible link, which can turn a `no`
into a `maybe` and does no other harm.

Each reader works in two steps. It makes an *outline* of what a text says, which holds until that text changes. Then it
resolves the outline to files, which it must do again whenever files come or go.
"""
