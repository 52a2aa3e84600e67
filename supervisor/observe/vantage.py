"""Where an observer stands, and the looks at files that several observers take."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from supervisor.events import UNKNOWN, FileSeen
from supervisor.events.files import NO_BAR
from supervisor.observe.bar import bar_change, bar_of
from supervisor.observe.world import World
from supervisor.shell.analysis import CommandLine
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.paths import absolute

MAX_SEARCHED = 1 << 20  # How many characters of a prompt, a message or an edit are searched for patterns.
MAX_REFRESHED = 500  # How many changed files one hook looks at again.


@dataclass(slots=True)
class Vantage:
    """All that an observer may consult about one activity. It reads `state`, and never changes it."""

    world: World
    state: Session
    agent: str
    cwd: str
    now: float

    def resolve(self, path: str) -> str:
        """A path as the agent gave it, made absolute and with its links followed."""
        return self.world.canonical(absolute(path, self.cwd, self.world.home))

    def analyse(self, command: str) -> CommandLine:
        """Work out what a command line does. The commands that the policy names as checks count as such."""
        policy = self.state.policy
        configured = [check.command for check in policy.checks]
        configured += [guard.unless_passed for guard in policy.guards if guard.unless_passed]
        return self.world.analyse(command, self.cwd, tuple(configured), self.state.context.project)

    def look_at(self, named_path: str, *, with_bar: bool = False) -> Iterator[FileSeen]:
        """Say what a file holds, unless the state knows that already."""
        path = self.world.canonical(named_path)
        facts = self.world.file(path)
        is_news = self._is_news(path, facts.digest)

        if not self.world.live and facts.digest == UNKNOWN:
            # We cannot tell what it held at the time, so what we saw earlier no longer holds either.
            last_seen = self.state.files.get(path)
            if is_news and last_seen and last_seen.digest != UNKNOWN:
                yield FileSeen(path=path, digest=UNKNOWN)
            return

        bar = None
        if with_bar:
            bar = bar_of(path, self.world.text(path))
            is_news = is_news or bar_change(self.state.files[path].bar or NO_BAR, bar) is not None
        link_has_moved = self.state.aliases.get(named_path, named_path) != path
        if is_news or link_has_moved:
            link = named_path if named_path != path else ""
            yield FileSeen(path=path, digest=facts.digest, lines=facts.lines, bar=bar, named=link)

    def look_at_untested_changes(self, also: Collection[Change] = ()) -> Iterator[FileSeen]:
        """Look again at what changed since tests last passed. Git or the user may have put earlier content back."""
        if not self.world.live:
            return
        tested_at = self.state.checks.last_test_pass
        changes = self.state.edits.changes.values()
        untested = [change for change in changes if change.present.since > tested_at or change.undone or change in also]
        for change in untested[-MAX_REFRESHED:]:
            yield from self.look_at(change.path)

    def _is_news(self, path: str, digest: str) -> bool:
        last_seen = self.state.files.get(path)
        if last_seen is None or last_seen.digest != digest:
            return True
        change = self.state.edits.changes.get(path)
        return change is not None and change.present.digest != digest
