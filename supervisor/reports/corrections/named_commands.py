"""Finding the commands and paths that a clause names, between backticks or in plain words."""

import re

from supervisor.shell.patterns import steps_of
from supervisor.text.options import names

# Names that mean a program wherever they stand. In "never use `var`" the word is of another language.
_PROGRAMS = names(
    "git gh glab npm npx pnpm yarn bun bunx deno node pip pip3 pipx uv uvx poetry conda python python3 pytest tox ruff "
    "mypy cargo rustup gofmt mvn gradle gradlew dotnet composer bundler tsc jest vitest eslint prettier prisma vercel "
    "netlify wrangler supabase firebase heroku docker docker-compose podman kubectl helm terraform pulumi ansible aws "
    "gcloud az brew apt apt-get sudo rm mv cp chmod chown pkill killall curl wget ssh scp rsync sed awk grep rg cat ls "
    "cd psql mysql sqlite3 xcodebuild systemctl perl jq"
)
# These are also words of English or of code, so they need a verb that says "run", or arguments between backticks.
_ALSO_WORDS = names("go make find head tail kill sleep echo swift flutter dart rails rake bundle just mise black")
_ENDS_A_COMMAND = names(
    "a an the to of in on at by for from into with without as and or but if when while so then it this that here there "
    "again directly anymore any ever please unless until before after instead yourself manually command commands is "
    "are now yet anywhere either too"
)
_MAX_PLAIN_WORDS = 4
_SPAN = re.compile(r"""`([^`]+)`|"([^"]+)"|'([^']+)'""")
_PLAIN_WORD = re.compile(r"[\w./:=*@~+-]+")
_PLACEHOLDER = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\{[^{}]*\}|\.\.\.|…|(?<!\S)(?!HEAD\b)[A-Z][A-Z_]+(?!\S)")
_PATH = re.compile(r"[\w.~*/@&+-]+")
_FILE_NAME = re.compile(r"(?:^|/)\.\w|[\w*]\.(?:[a-z][a-z0-9]{0,5}|\*)$|^(?:[A-Z]\w+file|LICENSE)$")
_RECOMMENDS = re.compile(
    r"\b(?:uses?|run|prefer|with|via|through|always|only|instead):? |(?=`[^`]+` instead(?! of))", re.I
)
_ENDS_IN_A_NEGATION = re.compile(r"(?:never|not|n'?t|avoid) (?:\w+ )?$", re.IGNORECASE)
_NO_PATHS = names("and/or e.g i.e node.js next.js vue.js console.log process.env")


def leading_command(text: str, *, is_run: bool) -> tuple[str, str] | None:
    """Return the command with which a text begins, and the text after it. `is_run` if its verb says "run"."""
    if span := _SPAN.match(text):
        command = " ".join(_PLACEHOLDER.sub("", span[span.lastindex or 1]).removeprefix("$ ").split())
        if not _is_command(command, is_run=is_run):
            return None
        return command, text[span.end() :]

    words = text.split()
    program = _bare(words[0]).lower() if words else ""
    may_be_run = program in _ALSO_WORDS or program.endswith(".sh")
    if not (program in _PROGRAMS or program.startswith("./") or (is_run and may_be_run)):
        return None
    taken = [program]
    for word, previous in zip(words[1:_MAX_PLAIN_WORDS], words, strict=False):
        if _bare(previous) != previous or word.lower().strip(".,!") in _ENDS_A_COMMAND:
            break
        if not _PLAIN_WORD.fullmatch(_bare(word)):
            break
        taken.append(_bare(word))
    return " ".join(taken), " ".join(["", *words[len(taken) :]])


def leading_path(text: str) -> tuple[str, str] | None:
    """Return the path or pattern with which a text begins, and the text after it."""
    span = _SPAN.match(text)
    if span:
        path, rest = span[span.lastindex or 1], text[span.end() :]
    else:
        word, space, rest = text.partition(" ")
        path, rest = _bare(word), space + rest
    path = path.removeprefix("@").removeprefix("./")
    if not _PATH.fullmatch(path) or path.lower() in _NO_PATHS or not path.strip("./*~"):
        return None
    if folder := re.match(r" (?:folder|directory|dir)\b", rest):
        return path.rstrip("/") + "/", rest[folder.end() :]
    if "/" in path or _FILE_NAME.search(path):
        return path, rest
    return None


def recommended_in(text: str) -> list[str]:
    """Return the commands that a text says to use."""
    commands = []
    for cue in _RECOMMENDS.finditer(text):
        found = leading_command(text[cue.end() :], is_run=True)
        if found and not _ENDS_IN_A_NEGATION.search(text, 0, cue.start()):
            commands.append(found[0])
    return commands


def _is_command(command: str, *, is_run: bool) -> bool:
    """A guard is on one simple command, so a pipeline such as `curl | sh` is none."""
    if not command or re.search(r"[|;&()<>$]", command) or not re.match(r"[a-z./~]", command):
        return False
    program, *args = command.split()
    has_option = any(re.fullmatch(r"--?[a-zA-Z][\w=-]*", arg) for arg in args)
    is_known = program in _PROGRAMS or program.startswith("./") or (program in _ALSO_WORDS and bool(args))
    return (is_run or is_known or has_option) and len(steps_of(command)) == 1


def _bare(word: str) -> str:
    """Take off the punctuation of the sentence. A full stop that stands alone is an operand, as in `git add .`."""
    return word.rstrip(".,!?") or word[:1]
