"""Git command lines."""

from dataclasses import dataclass

from supervisor.events import Effect, Step
from supervisor.shell.surroundings import located
from supervisor.text.options import Options, names, split_options

GLOBAL_VALUED = names("-C -c --git-dir --work-tree --namespace")
VALUED = {
    "commit": names("-m --message -F --file -C -c --reuse-message --author --date --fixup --squash -t --trailer"),
    "checkout": names("-b -B --orphan"),
    "switch": names("-c -C"),
    "restore": names("-s --source"),
    "clean": names("-e --exclude"),
    "push": names("-o --push-option --repo"),
    "stash": names("-m --message"),
    "merge": names("-m -s -X"),
}
LOOKS = names(
    "status log diff show blame annotate grep ls-files ls-tree ls-remote rev-parse rev-list describe shortlog cat-file "
    "merge-base merge-tree name-rev check-ignore check-attr for-each-ref show-ref count-objects diff-tree diff-index "
    "diff-files range-diff cherry whatchanged help version var verify-commit show-branch fsck"
)
# These only look when given one of these words, or (the empty word) no operand at all.
LOOKS_WITH = {
    "branch": ("", "--list", "-l", "--contains", "--merged", "--no-merged", "--points-at"),
    "tag": ("", "--list", "-l", "--contains", "--points-at"),
    "remote": ("", "show", "get-url"),
    "reflog": ("", "show"),
    "stash": ("list", "show"),
    "worktree": ("list",),
    "submodule": ("", "status"),
    "config": ("--get", "--get-all", "--get-regexp", "--list", "-l", "get", "list"),
    "apply": ("--check", "--stat"),
    "clean": ("-n", "--dry-run"),
}
MOVES = names("pull merge rebase switch checkout reset stash cherry-pick revert am bisect worktree submodule clone")
WRITES: dict[str, Effect] = {
    "apply": "unknown",
    "clean": "unknown",
    "rm": "writes",
    "mv": "writes",
    "restore": "writes",
}


@dataclass(slots=True)
class Git:
    verb: str
    options: Options
    cwd: str | None
    settings: list[str]

    @property
    def restored(self) -> list[str]:
        """The operands whose changes in the work tree it overwrites. To `checkout`, one may be a branch."""
        if self.verb == "restore":
            only_index = self.options.has("--staged", "-S") and not self.options.has("--worktree", "-W")
            return [] if only_index else self.options.operands
        if self.verb != "checkout" or self.options.has("-b", "-B", "--orphan", "--ours", "--theirs"):
            return []
        return self.options.operands if self.options.after_dashes is None else self.options.after_dashes

    @property
    def effect(self) -> Effect:
        words = {name for name, _ in self.options.given} | set(self.options.operands[:1] or [""])
        if not self.verb or self.verb in LOOKS or words.intersection(LOOKS_WITH.get(self.verb, ())):
            return "looks"
        if self.verb == "config" and len(self.options.operands) == 1 and not self.options.has("--unset"):
            return "looks"
        names_files = self.options.after_dashes or self.options.operands[1:] or "." in self.options.operands
        if self.verb == "checkout" and self.restored and names_files:
            return "writes"
        if self.options.has("--cached") or (self.verb == "restore" and not self.restored):
            return "acts"
        if self.verb in ("cherry-pick", "revert") and self.options.has("-n", "--no-commit"):
            return "unknown"
        return "moves" if self.verb in MOVES else WRITES.get(self.verb, "acts")

    def paths(self, operands: list[str]) -> list[str] | None:
        """None where one of them can't be known."""
        found = [located(operand, self.cwd) for operand in operands]
        return None if None in found else [path for path in found if path]


def parse_git(args: list[str], cwd: str | None) -> Git:
    front = split_options(args, GLOBAL_VALUED, stop_at_operand=True)
    for folder in front.values("-C", "--work-tree"):
        cwd = located(folder, cwd)
    verb, *rest = front.operands or [""]
    return Git(verb, split_options(rest, VALUED.get(verb, ())), cwd, front.values("-c"))


def git_of(step: Step) -> Git | None:
    """A step's `cwd` already has its `-C` applied."""
    if step.argv[:1] != ("git",) or step.runs == "never":
        return None
    git = parse_git(list(step.argv[1:]), None)
    git.cwd = step.cwd
    return git
