"""The types in which an ecosystem describes its tools. Build each of them with keywords.

A field that lists options or words is one string with spaces between them, such as `"-k -m --deselect"`. A pattern is
the text of a regular expression, which is compiled when it is first needed.
"""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple, Protocol

from supervisor.events import Check, CheckKind, Effect
from supervisor.text.options import Options


class OutputFormat(NamedTuple):
    """How to read what a runner prints. It gives the verdict where a pipe hides the exit status."""

    # Patterns for lines. Each matches from the start of a line.
    success: str = ""  # A summary of success.
    failure: str = ""  # A summary of failure. It is tried first.
    nothing_ran: str = ""  # No test ran, or the runner was called wrongly.
    failed_item: str = ""  # One failure, named by the groups that match, file first. Evidence where no summary is seen.
    file_heading: str = ""  # Names, in its one group, the file of the failures below it.
    passed_item: str = ""  # One test that passed, and
    skipped_item: str = ""  # one that was skipped, for a runner whose summary does not tell the two apart.
    chatter: str = ""  # What it may print though all is well, besides a compiler's warnings.
    fatal: str = ""  # Proof of failure, whatever a summary says.
    count_lines: str = ""  # Lines with counts, other than the summaries.

    # Patterns that are searched for within the summaries and `count_lines`. The one group is the number.
    passed_count: str = r"(\d+) passed"
    failed_count: str = r"(\d+) (?:failed|errors?)\b"
    skipped_count: str = r"(\d+) (?:skipped|ignored|pending)"
    total_count: str = ""  # In place of `passed_count`, for a runner that counts all tests.

    # A pattern that shows replayed results: in each summary of success, or with `one_summary` anywhere in the output.
    cached: str = ""

    one_summary: bool = False  # A run prints one summary, which says it all.
    summary_per_package: bool = False  # A run prints a summary for each package, and none for the whole.
    sums_up_tasks: bool = False  # It is a launcher's summary, which overrules those of the runners inside the tasks.
    silent_on_success: bool = False  # It prints nothing when all is well.
    silencing_option: str = ""  # The same holds only with this option.
    tail_lines_needed: int = 1  # How many of its last lines it takes to see a failure.
    sample_failure: str = ""  # Lines of every failed run. A `grep` that would keep one does not hide a failure.


class Runner(NamedTuple):
    """A program that checks code: a test runner, a type checker, a linter or a compiler.

    Several rows may share a name, where its commands take different options. Each row then reads its own commands'
    arguments, and whatever is looked up by the name, such as the output format, comes from the first row that has it.
    """

    name: str  # It is stored in the log, so it never changes.
    kind: CheckKind
    commands: tuple[str, ...]  # The ways to call it, with no wrapper: `("go test", "gotestsum")`.
    output: OutputFormat | None = None  # Without this, only an exit status gives a verdict.
    manifests: tuple[str, ...] = ()  # The files that mark the root of its package. With none, any manifest does.

    # What its arguments select.
    valued_options: str = ""  # These take a value, and leave the selection as it is.
    filter_options: str = ""  # These take a value, and narrow the selection by it: `-k cart`.
    package_options: str = ""  # Those of `filter_options` whose value names a package of the workspace.
    filter_flags: str = ""  # These narrow it, and take no value: `--last-failed`.
    idle_words: str = ""  # With one of these options or first operands it checks nothing: `--collect-only`.
    operands_are_paths: bool = True  # Otherwise they are filters, such as the names of tests.
    all_tests_word: str = ""  # An operand that asks for all tests, and so is no filter: `unittest discover`.
    operands_are_modules: bool = False  # Its filters that are no options name modules, as `tests.test_cart` does.
    tags_option: str = ""  # It takes build tags, with commas or spaces between them.
    clusters_options: bool = False  # `-xk` is `-x -k`.
    toolchain_prefix: str = ""  # A first argument that starts with this only picks a toolchain: `cargo +nightly`.
    tests_folder_is_whole: bool = True  # To select a package's `tests` folder is to select all of its tests.

    # For a runner whose arguments the fields above cannot describe.
    find_targets: Callable[[list[str], Options, str], list[str]] | None = None  # Given paths, options and the cwd.
    read_arguments: Callable[[list[str], str], Check | None] | None = None  # Given all arguments and the cwd.

    # How it shows in tasks whose script is not known, such as `make check` in a transcript.
    task_word: str = ""  # A task with this word in its name is a check of this runner's kind.
    # The kinds of task whose output is searched for this runner's. Of two that are found, the lower number counts.
    rank_in_tasks: Mapping[CheckKind, int] = MappingProxyType({})

    # What the rules of evidence need to know.
    whole_command: str = ""  # How to run all of it, where that is not the first of `commands`.
    reporter_options: str = ""  # These pick how it prints, so that its usual summary may be missing.
    no_run_statuses: tuple[int, ...] = ()  # Exit statuses which say that it never got to check anything.
    is_compiler: bool = False  # Its failure means that the code does not build.
    checks_only_named_files: bool = False  # It says nothing of a file that it was not given.
    is_end_to_end: bool = False  # It drives whole programs, whatever language they are written in.
    other_extensions: str = ""  # For a linter: the files that it reads besides those of its ecosystem.
    skip_slow_flag: str = ""  # The one of `filter_flags` that leaves out only slow tests.
    is_package_name: Callable[[str], bool] | None = None  # Whether a `failed_item` is a package that did not build.


class Formatter(NamedTuple):
    """A program that rewrites source files. With an option such as `--check` it is a check of kind `lint`."""

    command: str  # One word or two: `black`, `cargo fmt`.
    write_options: str = ""  # Where there are any, it only prints unless one of them is given.
    check_output: OutputFormat | None = None  # What it prints as a check.
    task_word: str = ""  # A task with this word in its name formats.
    other_extensions: str = ""  # As for a `Runner`.


class TaskFile(NamedTuple):
    """The file in which a project defines a launcher's tasks."""

    names: tuple[str, ...]  # The first that exists counts.
    parse: Callable[[str], Mapping[str, str]]  # From its text to each task's shell text. It may raise ValueError.
    searched_upwards: bool = True  # The launcher also looks for it in the folders above.


class Launcher(NamedTuple):
    """A program that runs a project's named tasks, such as `npm` or `make`."""

    program: str
    task_file: TaskFile | None = None  # Without this, a task is known only by its name.
    manifests: tuple[str, ...] = ()  # As for a `Runner`.
    lock_files: tuple[str, ...] = ()  # Of several launchers with one task file, these tell which a project uses.

    # How its command line names a task.
    verbs: str = ""  # Words that may stand before the task's name, such as `run`.
    tasks_without_verb: str | None = None  # The only tasks that need no verb. With None, no task needs one.
    default_task: str = ""  # What we take it to run where no task is named.
    runs_several: bool = False  # Every operand is a task.
    workspace_verb: str = ""  # The word behind which it takes a package's name: `yarn workspace api test`.
    chdir_options: str = ""  # These name the folder to run in.
    filter_options: str = ""  # These pick some of the packages.
    narrowing_options: str = ""  # These leave packages out in a way that names none to run: `--affected`.
    respell: Callable[[list[str]], list[str]] | None = None  # Rewrites arguments that these fields cannot describe.
    valued_options: str = ""  # The other options that take a value.
    idle_options: str = ""  # With one of these it runs nothing.
    keeps_options: bool = False  # Options behind the task's name are its own, unless they follow `--`.
    is_package_manager: bool = False  # It appends arguments to the script, and can run the scripts of other packages.
    runs_programs: bool = False  # Where no script has the name, it runs an installed program: `pnpm vitest`.

    # How we spell a task when we suggest it.
    suggested_verb: str = "run"
    suggested_without_verb: str = ""  # The tasks that discovery suggests with no verb all the same.

    # What it prints.
    task_failed: str = ""  # A pattern for the line that says that a task failed.
    always_announces_failure: bool = False  # So a task that ends without that line has passed.
    silencing_options: str = ""  # With one of these it keeps that line back.
    output: OutputFormat | None = None  # Its own summary of all tasks.


class Wrapper(NamedTuple):
    """A program that runs another command and passes its exit status on, such as `uv run` or `timeout`."""

    command: str  # Its words. Options may stand between them.
    valued_options: str = ""  # These take a value.
    chdir_options: str = ""  # These name the folder to run in.
    package_options: str = ""  # These name a package of the workspace to run in.
    keeps_folder: bool = False  # With one of those, it takes only that package's environment, and stays where it is.
    query_options: str = ""  # With one of these as its first argument it runs nothing: `command -v`.
    has_long_options: bool = False  # `-sdk` is one option, and not `-s -d -k`.
    own_operands: int = 0  # How many operands stand before the command, as in `timeout 60`.
    command_follows_dashes: bool = False  # Where there is a `--`, all that stands before it is the wrapper's.
    is_container: bool = False  # The command sees another file system.
    adds_operands: bool = False  # The command gets operands that the command line does not show.


class Interpreter(NamedTuple):
    """A program that runs the script that its first argument names."""

    program: str
    name_pattern: str = ""  # Its other names, such as `python3.12`.
    find_module_command: Callable[[list[str]], list[str]] | None = None  # From `python -m pytest` to `pytest`.
    same_as_direct_call: bool = False  # For a command in a policy, `bash smoke.sh` counts as `./smoke.sh`.
    silence_is_no_run: bool = False  # A test script that ends well and prints nothing has run no test.


class Executor(NamedTuple):
    """A command that runs a project's own code: the script that its first operand names, or a package."""

    command: str  # One word or two: `node`, `go run`.
    valued_options: str = ""  # These take a value.
    inline_options: str = ""  # These take the text of a program, in place of a script.
    find_imports: Callable[[str], list[str]] | None = None  # The paths that such a text imports, with no extension.
    runs_package: bool = False  # It runs the package that it stands in, and its operands name no file.
    folder_options: str = ""  # These name that package's folder, or its manifest.


class Cache(NamedTuple):
    """How a build tool shows that it replayed a task's result. Both patterns may match anywhere in its output."""

    replayed: str
    ran: str  # Some task did run, so the result as a whole is fresh.
    runner: str = ""  # The runner that prints this. Any task whose script we cannot follow may print it too.


class Tool(NamedTuple):
    """What a program does when it is no check, formatter or task. One with no row may change any file."""

    program: str
    effect: Effect = "unknown"
    looking_verbs: str = ""  # With one of these as its first argument it only looks: `go list`.
    write_options: str = ""  # With one of these it may change any file.


class Suggestion(NamedTuple):
    """A check that a project has, as the command that we would name to an agent."""

    command: str
    kind: CheckKind


class SuggestionRule(NamedTuple):
    """Suggests a check for each folder that holds a certain file. Both file names may be glob patterns."""

    marker: str  # A file in the folder itself.
    command: str
    kind: CheckKind
    needs: str = ""  # A file that must also exist, at any depth. Usually a test.


class ProjectFolder(Protocol):
    """A folder of a project, as far as an ecosystem may look into it. `observe/discovery.py` does the looking."""

    entries: list[str]  # The names of its files and folders.
    is_tree_root: bool  # It is the top of its work tree.

    def has_file(self, relative_path: str) -> bool: ...

    def text_of(self, relative_path: str) -> str:
        """The text of a file, or "" where it cannot be read."""

    def find_file(self, *patterns: str) -> str | None:
        """The relative path of the first file, at any depth, whose name matches one of the glob patterns."""


class Ecosystem(NamedTuple):
    """All that we know of one language's tools. Every field may be left out."""

    # Its programs.
    runners: tuple[Runner, ...] = ()
    formatters: tuple[Formatter, ...] = ()
    launchers: tuple[Launcher, ...] = ()
    wrappers: tuple[Wrapper, ...] = ()
    interpreters: tuple[Interpreter, ...] = ()
    executors: tuple[Executor, ...] = ()
    tools: tuple[Tool, ...] = ()
    caches: tuple[Cache, ...] = ()
    output_filters: str = ""  # Programs that restyle a runner's output, and keep its errors and its summary.
    aliases: Mapping[str, str] = MappingProxyType({})  # Other names of its programs: `{"mvnw": "mvn"}`.
    entry_scripts: str = ""  # Scripts that count as programs behind an interpreter: `python manage.py test`.

    # Patterns for what its programs print where they checked nothing. Each matches from the start of a line.
    not_found: str = ""  # The program, module or task does not exist.
    misdirected: str = ""  # It started, but was called on the wrong thing.
    crash: str = ""  # A pattern for a line that shows that one of its programs crashed, or did not compile.

    # How a project's checks are discovered.
    suggestion_rules: tuple[SuggestionRule, ...] = ()
    suggest: Callable[[ProjectFolder], Iterable[Suggestion]] | None = None  # For what the rules cannot express.
    generated_folders: str = ""  # Folders of dependencies and build output, which no search enters.

    language: str = ""  # The name of what it is written in. Tools that serve any language have none.
    also_compiles: str = ""  # The other languages that its builds, and so its tests, can take in.
    # Its source files, such as `".js .ts"`. They count as code, so an edit of one owes a check.
    extensions: str = ""

    # Patterns for what sets the bar in its source files. An edit that lowers the bar is reported.
    test_definition: str = ""
    skip_marker: str = ""
    suppression: str = ""  # What silences a linter or a type checker.
    inline_test_extensions: str = ""  # Such files hold tests even where their path does not say so.
