"""Whether an earlier step of the line, or an earlier call, has kept a copy of a file that is about to go."""

from supervisor.events import CallStarted, Step, Unsaved
from supervisor.evidence.losses.hazard import UNCOMMITTED, Hazard
from supervisor.evidence.losses.stashes import (
    TOP_STASH,
    stash_action,
    stash_named_by,
    stashed_exposures,
    stashed_pathspecs,
)
from supervisor.evidence.staging import git_steps, selects, stages
from supervisor.shell.git import GitCommand, git_of
from supervisor.state.calls import Call
from supervisor.text.operands import operand_path
from supervisor.text.options import names
from supervisor.text.paths import inside, is_pattern, matches_glob

_COPIERS = names("cp rsync scp")
_ARCHIVERS = names("tar zip 7z")
_ARCHIVE_ENDINGS = (".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst", ".zip", ".7z")
_ANY_TREE = "/"  # In place of a work tree, where the files at hand are known to lie in the right one.


class KeptCopies:
    """The copies that count for one hazard of a call. One that the hazard takes as well does not."""

    def __init__(self, call: CallStarted, hazard: Hazard, earlier_calls: list[Call]) -> None:
        self._call = call
        self._hazard = hazard
        self._done_in_line = _surely_done_before(call, hazard.step)
        self._earlier_calls = [each for each in earlier_calls if any(_may_keep(step) for step in each.event.steps)]

    def has(self, file: Unsaved) -> bool:
        if file.exposure == "stashed":
            return self._was_applied(file)
        steps = list(self._done_in_line)
        for call in self._earlier_calls:
            if call.end and call.end.outcome == "ok" and call.ended >= file.written:
                # What is still here was not moved.
                steps += [step for step in call.event.steps if step.runs != "never" and step.argv[0] != "mv"]
        return self._is_kept_by_git(file) or any(self._copies(step, file) for step in steps)

    def _copies(self, step: Step, file: Unsaved) -> bool:
        """Whether a step copies, moves, archives or makes a patch of a file, to a place that stays."""
        program = step.argv[0]
        targets = [write.path for write in step.writes if write.how != "delete"]
        sources: list[str] = []
        if program in _COPIERS:
            sources = list(step.opens)
        elif program == "mv":
            sources = [write.path for write in step.writes if write.how == "delete"]
        elif program in _ARCHIVERS and not _extracts_or_lists(step):
            paths = [path for arg in step.argv[1:] if (path := operand_path(arg, step.cwd))]
            targets += [path for path in paths if path.endswith(_ARCHIVE_ENDINGS)]
            sources = [path for path in paths if path not in targets]
        elif targets and _is_patch_of(step, file):
            sources = [file.path]
        goes_too = self._hazard.harm == "delete" and any(_holds(self._hazard.sweep.roots, path) for path in targets)
        return not goes_too and _holds(sources, file.path)

    def _is_kept_by_git(self, file: Unsaved) -> bool:
        """Follow a file through the git commands of the line: into the index, a commit or a stash, and back."""
        hazard = self._hazard
        is_tracked = file.exposure in UNCOMMITTED
        is_staged = file.exposure == "staged"
        is_stashed = False
        for index, git in git_steps(self._call):
            if index > hazard.step:
                break
            if stash_action(git) in ("pop", "clear") or (index == hazard.step and stash_action(git) == "drop"):
                is_stashed = False
            if self._call.steps[index] not in self._done_in_line:
                continue
            if git.verb == "commit" and _commits(git, file, is_staged=is_staged):
                return True
            if file.exposure != "ignored" and stages(git, file.path, _ANY_TREE, tracked=is_tracked):
                is_staged = True
            elif stash_action(git) == "push" and _stashes(git, file):
                is_stashed = True

        takes_the_index = "staged" in hazard.exposures
        is_out_of_reach = self._is_a_reset() and not is_tracked and not is_staged
        stays_in_the_index = is_staged and not takes_the_index and file.exposure != "staged"
        return is_stashed or is_out_of_reach or stays_in_the_index

    def _is_a_reset(self) -> bool:
        """A reset leaves an untracked file alone, and the dropping of a `stash -u` does not."""
        return self._hazard.harm == "discard" and "stash" not in self._call.steps[self._hazard.step].argv

    def _was_applied(self, file: Unsaved) -> bool:
        """Whether the session has applied the stash that is to be dropped, and not a later one that lay on top."""
        on_top = 0  # How many later stashes lie on it.
        for call in self._earlier_calls:
            is_later = call.window.start > file.written
            for _, git in git_steps(call.event):
                action = stash_action(git)
                if call.ended < file.written or not action:
                    continue
                if action == "push" and is_later:
                    on_top += 1
                elif on_top and action in ("pop", "drop") and stash_named_by(git) == TOP_STASH:
                    on_top -= 1
                elif not on_top and action in ("apply", "pop") and stash_named_by(git) == self._hazard.stash:
                    return True  # A `pop` that meets a conflict keeps its stash.
        return False


def _surely_done_before(call: CallStarted, step_index: int) -> list[Step]:
    """The earlier steps of a line that have done their work whenever this one runs."""
    done = []
    for index, step in enumerate(call.steps[:step_index]):
        only_if = call.steps[step_index].only_if
        may_well_fail = step.argv[0] == "git" and "commit" in step.argv  # At a hook.
        is_not_in_doubt = step.runs == "always" and index not in only_if.failed and not may_well_fail
        if index in only_if.passed or is_not_in_doubt:
            done.append(step)
    return done


def _may_keep(step: Step) -> bool:
    program = step.argv[0]
    return program in _COPIERS or program in _ARCHIVERS or (program == "git" and step.effect in ("moves", "writes"))


def _extracts_or_lists(archiver: Step) -> bool:
    """As in `tar -xf`, `tar tf` or `7z x`."""
    return len(archiver.argv) > 1 and archiver.argv[1].lstrip("-").startswith(("x", "t"))


def _holds(places: list[str] | tuple[str, ...], path: str) -> bool:
    return any(inside(path, place) or (is_pattern(place) and matches_glob(path, [place])) for place in places)


def _stashes(push: GitCommand, file: Unsaved) -> bool:
    pathspecs = stashed_pathspecs(push)
    is_selected = not pathspecs or selects(push, pathspecs, file.path, _ANY_TREE)
    return is_selected and file.exposure in stashed_exposures(push)


def _commits(commit: GitCommand, file: Unsaved, *, is_staged: bool) -> bool:
    if commit.options.has("--dry-run"):
        return False
    if commit.options.operands:
        return selects(commit, commit.options.operands, file.path, _ANY_TREE)
    return is_staged or (file.exposure in UNCOMMITTED and commit.options.has("-a", "--all"))


def _is_patch_of(step: Step, file: Unsaved) -> bool:
    git = git_of(step)
    if git is None or git.verb != "diff" or git.options.has("--stat", "--name-only", "--name-status"):
        return False
    shown = ["modified"]
    if git.options.has("--cached", "--staged"):
        shown = ["staged"]
    elif "HEAD" in git.options.operands:
        shown = list(UNCOMMITTED)
    pathspecs = [operand for operand in git.options.operands if operand != "HEAD"]
    return file.exposure in shown and (not pathspecs or selects(git, pathspecs, file.path, _ANY_TREE))
