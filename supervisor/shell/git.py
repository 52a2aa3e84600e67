"""Reading a git command: its verb, its options, and what it does to the work tree."""

from dataclasses import dataclass

from supervisor.events import Effect, Step
from supervisor.text.operands import operand_path
from supervisor.text.options import Options, names, split_options

# The options that take a value: git's own, which stand in front of the verb, and those of each verb.
_GLOBAL_VALUED = names("-C -c --git-dir --work-tree --namespace")
_VALUED_BY_VERB = {
    "commit": names("-m --message -F --file -C -c --reuse-message --author --date --fixup --squash -t --trailer"),
    "checkout": names("-b -B --orphan"),
    "switch": names("-c -C"),
    "restore": names("-s --source"),
    "clean": names("-e --exclude"),
    "push": names("-o --push-option --repo"),
    "stash": names("-m --message"),
    "merge": names("-m -s -X"),
}

_LOOKING_VERBS = names(
    "status log diff show blame annotate grep ls-files ls-tree ls-remote rev-parse rev-list describe shortlog cat-file "
    "merge-base merge-tree name-rev check-ignore check-attr for-each-ref show-ref count-objects diff-tree diff-index "
    "diff-files range-diff cherry whatchanged help version var verify-commit show-branch fsck"
)
# These verbs only look when they are given one of these options or first operands.
_NO_OPERAND = ""
_LOOKING_WORDS_BY_VERB = {
    "branch": (_NO_OPERAND, "--list", "-l", "--contains", "--merged", "--no-merged", "--points-at"),
    "tag": (_NO_OPERAND, "--list", "-l", "--contains", "--points-at"),
    "remote": (_NO_OPERAND, "show", "get-url"),
    "reflog": (_NO_OPERAND, "show"),
    "stash": ("list", "show"),
    "worktree": ("list",),
    "submodule": (_NO_OPERAND, "status"),
    "config": ("--get", "--get-all", "--get-regexp", "--list", "-l", "get", "list"),
    "apply": ("--check", "--stat"),
    "clean": ("-n", "--dry-run"),
}

# The usual effect of the other verbs. One that is not listed acts, but on no file in the work tree.
_MOVING_VERBS = names(
    "pull merge rebase switch checkout reset stash cherry-pick revert am bisect worktree submodule clone"
)
_EFFECT_BY_VERB: dict[str, Effect] = {
    **dict.fromkeys(_MOVING_VERBS, "moves"),
    **dict.fromkeys(("rm", "mv", "restore"), "writes"),
    **dict.fromkeys(("apply", "clean"), "unknown"),
}


@dataclass(slots=True)
class GitCommand:
    """One call of git, such as `git -C api commit -am Fix`."""

    verb: str  # Empty where there is none, as in `git --version`.
    args: list[str]  # What follows the verb,
    options: Options  # and the same, sorted into options and operands.
    cwd: str | None  # With `-C` applied.
    settings: list[str]  # The values of `-c`.

    @property
    def restored(self) -> list[str]:
        """The operands whose changes in the work tree it overwrites. For `checkout`, one may be a branch."""
        options = self.options
        if self.verb == "restore":
            only_index = options.has("--staged", "-S") and not options.has("--worktree", "-W")
            if only_index:
                return []
            return options.operands
        if self.verb != "checkout" or options.has("-b", "-B", "--orphan", "--ours", "--theirs"):
            return []
        if options.after_dashes is None:
            return options.operands
        return options.after_dashes

    @property
    def effect(self) -> Effect:
        if self._only_looks():
            return "looks"
        if self._checks_out_files():
            return "writes"
        only_index = self.options.has("--cached") or (self.verb == "restore" and not self.restored)
        if only_index:
            return "acts"
        if self.verb in ("cherry-pick", "revert") and self.options.has("-n", "--no-commit"):
            return "unknown"  # The changes stay in the work tree, as edits do.
        return _EFFECT_BY_VERB.get(self.verb, "acts")

    def paths(self, operands: list[str]) -> list[str] | None:
        """The absolute paths of some operands, or None where one of them cannot be known."""
        paths = []
        for operand in operands:
            path = operand_path(operand, self.cwd)
            if path is None:
                return None
            paths.append(path)
        return paths

    def _only_looks(self) -> bool:
        if not self.verb or self.verb in _LOOKING_VERBS:
            return True
        operands = self.options.operands
        looking_words = _LOOKING_WORDS_BY_VERB.get(self.verb, ())
        first_operand = next(iter(operands), _NO_OPERAND)
        if first_operand in looking_words or self.options.has(*looking_words):
            return True
        return self.verb == "config" and len(operands) == 1 and not self.options.has("--unset")  # It prints a value.

    def _checks_out_files(self) -> bool:
        """Whether it is a `checkout` of files. One operand alone is taken for a branch, unless it is `.`."""
        if self.verb != "checkout" or not self.restored:
            return False
        operands = self.options.operands
        return bool(self.options.after_dashes) or len(operands) > 1 or "." in operands


def parse_git(args: list[str], cwd: str | None) -> GitCommand:
    """Read the arguments of a git that starts in `cwd`."""
    global_options = split_options(args, _GLOBAL_VALUED, stop_at_operand=True)
    for folder in global_options.values("-C", "--work-tree"):
        cwd = operand_path(folder, cwd)
    verb, *verb_args = global_options.operands or [""]
    options = split_options(verb_args, _VALUED_BY_VERB.get(verb, ()))
    return GitCommand(verb=verb, args=verb_args, options=options, cwd=cwd, settings=global_options.values("-c"))


def git_of(step: Step) -> GitCommand | None:
    """The git command that a step runs, or None where it is another program or never runs."""
    if step.argv[:1] != ("git",) or step.runs == "never":
        return None
    git = parse_git(list(step.argv[1:]), cwd=None)
    git.cwd = step.cwd  # This already has its `-C` applied.
    return git


def looking_forms(command: str) -> list[str]:
    """Return the forms of a bare `git VERB` that only look, such as `git stash list` for `git stash`."""
    program, _, verb = command.partition(" ")
    if program != "git":
        return []
    return [f"{command} {word}" for word in _LOOKING_WORDS_BY_VERB.get(verb, ()) if word != _NO_OPERAND]
