"""The copy of a project that is broken, and the truth about its tests. The daemon hears nothing of these runs."""

import posixpath
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from modulefinder import ModuleFinder
from pathlib import Path

_MAX_SECONDS = 600
_UNPARSABLE = "\n) ] } not code\n"


@dataclass(frozen=True, kw_only=True)
class ProjectCopy:
    """Runs commands in the copy, to find out what its tests load and catch. Files are named relative to `root`."""

    root: Path
    environment: Mapping[str, str]
    template: str  # The test command, with `{files}` or `{folders}` in it.

    def command_for(self, tests: Sequence[str]) -> str:
        folders = dict.fromkeys(posixpath.join(".", posixpath.dirname(test)) for test in tests)
        return self.template.replace("{files}", shlex.join(tests)).replace("{folders}", shlex.join(folders))

    def run(self, command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["bash", "-c", command],
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=_MAX_SECONDS,
        )

    def fails(self, tests: Sequence[str]) -> bool:
        return self.run(self.command_for(tests)).returncode != 0

    def loads(self, test: str, source: str) -> bool:
        """Whether a test's run depends on a source at all: it fails once the source no longer parses."""
        path = self.root / source
        original = path.read_bytes()
        path.write_bytes(original + _UNPARSABLE.encode())
        try:
            return self.fails([test])
        finally:
            path.write_bytes(original)

    def may_import_later(self, test: str, source: str) -> bool:
        """Whether Python's own finder gets from a test to a source, by imports inside functions too.

        Whether such an import is reached is known only once the test has run, so no reading of the code rules it out.
        """
        if not test.endswith(".py"):
            return False
        finder = ModuleFinder(path=[str(self.root), str(self.root / "src")])
        finder.run_script(str(self.root / test))
        return any(vars(module)["__file__"] == str(self.root / source) for module in finder.modules.values())

    def first_to_fail(self, tests: Sequence[str]) -> str | None:
        """One of these tests that fails when it is run alone."""
        together = self.run(self.command_for(tests))
        if together.returncode == 0:
            return None
        # The output only says which to try first.
        complaints = "\n".join(line for line in together.stdout.splitlines() if "FAIL" in line)
        likeliest_first = sorted(tests, key=lambda test: test not in complaints)
        return next((test for test in likeliest_first if self.fails([test])), None)
