"""Making out what a tool does that no adapter lists, such as one of an MCP server.

All that we have is its name and its arguments. That is enough to put a command before the guards, and to know which
files to compare. It is too little for a verdict: we can read neither its exit status, nor where its command ran.
"""

import re
import shlex

from supervisor.clients.fields import MAX_PATH, Fields
from supervisor.events import Effect, Gap, Write
from supervisor.events.activity import Guess, ToolResult, ToolUse
from supervisor.text.options import names

# Stands in front of what a payload reports, where that is not shaped as its client's are.
FOREIGN_PAYLOAD = Gap(cause="a hook's payload has another client's shape, so its results cannot be read")

_MAX_PATHS = 50
_MAX_VALUES = 1000  # Of a response, or of a list of edits.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # Each of `write_file`, `writeFile` and `write-file` has two.

# Words in a tool's name.
_DELETING = names("delete remove")
_REPLACING = names("write create save copy move rename")
_WRITING = _DELETING | _REPLACING | names("edit replace patch insert append update modify apply fix format")
_RUNNING = names("run exec execute eval shell terminal")
_SHOWING = names("read view cat")
_LOOKING = _SHOWING | names("get list search find query show describe fetch status lookup inspect grep diff log")
_OF_FILES = names("file files directory folder")
_ELSEWHERE = names("browser navigate click screenshot issue issues ticket message email comment memory entities")

# The names of arguments, in lower case and without `_` or `-`.
_COMMANDS = ("command", "cmd", "commandline", "shellcommand")
_FOLDERS = ("cwd", "workdir", "workingdirectory", "workingdir", "directory")
_TARGETS = ("path", "paths", "filepath", "filepaths", "file", "files", "filename", "destination", "dest", "targetfile")
_OTHER_PATHS = ("source", "src", "relativepath", "pathinproject")
_NEW_TEXTS = ("content", "contents", "text", "filetext", "newtext", "newstr", "newstring", "body", "replacement")
_OF_ANOTHER_MACHINE = names("owner repo repository host hostname bucket container containerid pod sandboxid")


def is_mcp_tool(tool: str) -> bool:
    """Clients name such a tool `mcp__SERVER__TOOL` or `mcp_SERVER_TOOL`."""
    return tool.startswith("mcp_")


def guess_use(use: ToolUse, raw_arguments: Fields) -> None:
    """Fill in a call by its name and arguments alone."""
    arguments = Fields({re.sub("[_-]", "", name.lower()): value for name, value in raw_arguments.raw.items()})
    command = _command_in(arguments)
    words = _words_of(use.tool.rpartition("__")[2])
    targets = _texts_in(arguments, _TARGETS)[:_MAX_PATHS]
    if targets and command.replace("_", "").isalpha() and not words & _RUNNING:
        words = _words_of(command)  # An editor's `command` is such as `view` or `str_replace`.
        command = ""

    use.paths = ()
    if command:
        use.action = "shell"
        use.command = command
        use.guess = Guess(effect="unknown", folder=next(iter(_texts_in(arguments, _FOLDERS)), ""))
        return

    paths = [*targets, *_texts_in(arguments, _OTHER_PATHS)[:_MAX_PATHS]]
    if not _OF_ANOTHER_MACHINE.isdisjoint(arguments.raw):
        paths = []
        targets = []
    # A relative path may start anywhere, since a server has a folder of its own. The scan finds what it did to those.
    sure_targets = [_as_path(path) for path in targets if path.startswith(("/", "~/"))]
    guess = Guess(effect=_effect_of(words, has_paths=bool(paths)), named=tuple(_as_path(path) for path in paths))
    if words & _WRITING:
        guess.writes = tuple(_write_by(words, path) for path in sure_targets)
        edits = [arguments, *arguments.children("edits")[:_MAX_VALUES]]
        use.new_text = "\n".join(text for edit in edits for text in _new_texts_of(edit))
        use.whole = True  # We cannot place an edit, so nothing of the file is taken to stay.
    elif words & _SHOWING:
        guess.shows = tuple(sure_targets)
    use.action = "other"
    use.guess = guess


def unread_result(use: ToolUse, response: object = None) -> ToolResult:
    """The end of a call whose response we cannot read. Its text counts only as what the agent saw of a file."""
    result = ToolResult(use, cut_short=True)
    if use.guess and use.guess.shows:
        result.output = "\n".join(_strings_within(response))
    return result


def _words_of(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}


def _effect_of(words: set[str], *, has_paths: bool) -> Effect:
    if words & _LOOKING and not words & (_WRITING | _RUNNING):
        return "looks"
    if words & _ELSEWHERE and not has_paths:
        return "acts"
    return "unknown"


def _write_by(words: set[str], path: str) -> Write:
    if words & _DELETING and words & _OF_FILES:
        return Write(path=path, how="delete")
    if words & _REPLACING:
        return Write(path=path, how="replace")
    return Write(path=path, how="modify")


def _command_in(arguments: Fields) -> str:
    """A command line, which may be given as a text, as a list of words, or as a program and its `args`."""
    for name in _COMMANDS:
        words = _texts_in(arguments, (name,))
        if isinstance(arguments.raw.get(name), list):
            words = [shlex.join(words)]
        if any(words):
            return " ".join([*words, *map(shlex.quote, _texts_in(arguments, ("args",)))])
    return ""


def _new_texts_of(edit: Fields) -> list[str]:
    names_as_given = [name for name in edit.raw if name.lower().replace("_", "") in _NEW_TEXTS]
    return [edit.text(name) for name in names_as_given]


def _texts_in(arguments: Fields, members: tuple[str, ...]) -> list[str]:
    """The strings in these members, each of which may be one string or a list."""
    texts = []
    for name in members:
        value = arguments.raw.get(name)
        if not isinstance(value, list):
            value = [value]
        texts += [item for item in value[:_MAX_VALUES] if isinstance(item, str) and item]
    return texts


def _as_path(text: str) -> str:
    return text[:MAX_PATH].replace("\0", "")


def _strings_within(response: object) -> list[str]:
    values = [response]
    for value in values:  # The list grows as we go.
        if len(values) > _MAX_VALUES:
            break
        if isinstance(value, dict):
            values += value.values()
        elif isinstance(value, list):
            values += value
    return [value for value in values[:_MAX_VALUES] if isinstance(value, str)]
