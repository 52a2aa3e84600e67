"""Which format a file is in, by its name: Python, a page, a dialect of CSS, or the name of a row in `grammars`.

A format says how to parse a file, and is finer than a language in `runners.languages`, which says what checks it: there
`.js`, `.ts`, `.tsx` and `.vue` are all JavaScript.
"""

_EXTENSIONS = {
    "python": "py pyi pyw",
    "page": "html htm vue svelte",
    "css": "css",
    "scss": "scss less pcss postcss",
    "sass": "sass",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "c": "c",
    "cpp": "cc cpp cxx h hh hpp hxx",
    "csharp": "cs",
    "ruby": "rb rake gemspec",
    "php": "php",
    "swift": "swift",
    "shell": "sh bash",
}
_BY_EXTENSION = {extension: name for name, extensions in _EXTENSIONS.items() for extension in extensions.split()}
_BY_NAME = {"Gemfile": "ruby", "Rakefile": "ruby"}


def format_of(path: str) -> str | None:
    """None for a file that no reader takes."""
    name = path.rpartition("/")[2]
    stem, _, extension = name.rpartition(".")
    if not stem:
        return _BY_NAME.get(name)
    return _BY_EXTENSION.get(extension.lower())
