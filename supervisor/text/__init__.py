"""Working with text alone: paths, options, wording, redaction and errors. Pure, and below every other package."""
