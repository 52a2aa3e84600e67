"""The wheel's build hook: compile the C shim, or ship the Python one where that fails."""

import os
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED_FOLDERS = ("migrations", "launchagents", "facets", "hooks/bridges")


def compile_shim(source: Path, target: Path) -> bool:
    compiler = [*shlex.split(os.environ.get("CC", "cc")), "-O2", "-s", "-o", str(target), str(source)]
    # A static binary skips the dynamic loader, which is a third of its run time. macOS has none.
    for linking in (["-static"], []):
        try:
            if subprocess.run(compiler + linking, capture_output=True).returncode == 0:
                return True
        except OSError:
            break
    return False


def write_python_shim(hooks: Path, target: Path) -> None:
    target.write_text((hooks / "launcher.sh").read_text() + (hooks / "shim.py").read_text())
    target.chmod(0o755)


class ShimBuild(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        hooks = Path(self.root, "hooks")
        self.scratch = Path(tempfile.mkdtemp())
        shim = self.scratch / "supervisor-hook"
        if compile_shim(hooks / "shim.c", shim):
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        else:
            self.app.display_warning("No working C compiler: using the Python shim, which is slower.")
            write_python_shim(hooks, shim)
            build_data["shared_scripts"][str(hooks / "recovery.py")] = "supervisor-hook-recovery.py"
        build_data["shared_scripts"][str(shim)] = shim.name
        if version != "editable":
            for name in BUNDLED_FOLDERS:
                build_data["force_include"][name] = f"supervisor/_bundled/{name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.scratch)
