"""How deep an edit goes: fingerprints of source text, by its syntax. Pure.

A text is brought into two standard forms, and each is hashed. Its *syntax* leaves out what a formatter may change.
Its *behaviour* also leaves out wording, styles and unused imports. Whatever is in doubt stays in both.

    depth         what two fingerprints say of the edit between them
    fragments     what an edit tells where its file is not to be had
    formats       which reader takes a file, by its name
    python        the reader for Python, with `python_strings` and `python_imports`
    trees         the reader for the languages in `grammars`, which `parsing` loads. Its `layout`, `literals` (with
                  `surroundings`), `jsx` and `imports` each add replacements, and `rewriting` applies them
    definitions   the names that a text in one of those languages defines
    pages         the reader for HTML, Vue and Svelte, with `markup`
    stylesheets   the reader for CSS and its dialects
    comments      which comments a tool acts on
    suppressions  which comments only silence a linter or a type checker. They get a third hash, of their own
    usage         what the code does with a string
    prose         whether a string is wording or, by `styles`, style, and what of it still counts
    hashing       the hash that all of them use

The readers are imported on first use, so that `depth` and `can_fingerprint` cost next to nothing. Any thread may call.
"""

from supervisor.events import Fingerprint
from supervisor.syntax.formats import format_of
from supervisor.syntax.suppressions import split_off_suppressions

MAX_CHARACTERS = 500_000  # A longer text is generated or bundled.


def can_fingerprint(path: str) -> bool:
    """Whether a file of this name is in a language that we read."""
    return format_of(path) is not None


def fingerprint_of(path: str, text: str) -> Fingerprint | None:
    """The fingerprint of a file's text. None for an unknown language, a huge text, or one that does not parse."""
    file_format = format_of(path)
    if file_format is None or not _is_source(text):
        return None
    text, suppressions = split_off_suppressions(_standardised(text))
    fingerprint = _read_fingerprint(file_format, path, text)
    if fingerprint is None or not suppressions:
        return fingerprint
    return fingerprint.model_copy(update={"suppressions": suppressions})


def _read_fingerprint(file_format: str, path: str, text: str) -> Fingerprint | None:
    if file_format == "python":
        from supervisor.syntax import python

        return python.fingerprint(path, text)

    from supervisor.syntax import pages, stylesheets, trees

    if file_format == "page":
        return pages.fingerprint(path, text)
    if file_format in stylesheets.DIALECTS:
        return stylesheets.fingerprint(file_format, text)
    return trees.fingerprint(file_format, path, text)


def changed_names(path: str, old_text: str, new_text: str) -> set[str]:
    """The functions, methods, classes, types and top-level constants that an edit added, removed or changed.

    Comments and layout change nothing. A class changes with its methods. Empty where either text cannot be read.
    """
    old = _definitions(path, old_text)
    new = _definitions(path, new_text)
    if old is None or new is None:
        return set()
    return {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}


def _definitions(path: str, text: str) -> dict[str, list[str]] | None:
    """For each name, the hashes of what is defined under it."""
    file_format = format_of(path)
    if file_format is None or not _is_source(text):
        return None
    if file_format == "python":
        from supervisor.syntax import python

        return python.definitions(path, _standardised(text))

    from supervisor.syntax import definitions

    return definitions.definitions(file_format, path, _standardised(text))


def _is_source(text: str) -> bool:
    """Whether a text is worth parsing. A lone surrogate stands for a byte that was not UTF-8."""
    if len(text) > MAX_CHARACTERS or "\0" in text:
        return False
    try:
        text.encode()
    except UnicodeError:
        return False
    return True


def _standardised(text: str) -> str:
    """The text without what depends on the editor that saved it. Some grammars need the last line to be ended."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n") + "\n"
