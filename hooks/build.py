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

SHIM_NAME = "supervisor-hook"
RECOVERY_NAME = "supervisor-hook-recovery.py"  # shim.py looks for this name beside itself.

# The folders outside the package that it needs at run time. `files.places.bundled` finds them.
BUNDLED_FOLDERS = ("migrations", "launchagents", "facets", "hooks/bridges")


def compile_shim(source: Path, target: Path) -> bool:
    """Compile the C shim with `$CC`, and return whether that worked."""
    compiler = shlex.split(os.environ.get("CC", "cc"))
    command = [*compiler, "-O2", "-s", "-o", str(target), str(source)]
    # A static binary skips the dynamic loader, which is a third of its run time. macOS cannot link one.
    return _succeeds([*command, "-static"]) or _succeeds(command)


def _succeeds(command: list[str]) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:  # There is no such program.
        return False


def write_python_shim(hooks_folder: Path, target: Path) -> None:
    """Write the Python shim as one executable: the launcher, which starts Python, and then shim.py."""
    launcher = (hooks_folder / "launcher.sh").read_text()
    shim = (hooks_folder / "shim.py").read_text()
    target.write_text(launcher + shim)
    target.chmod(0o755)


def _platform_wheel_tag() -> str:
    """Return the tag of a wheel for any Python 3 on this platform, such as `py3-none-linux_x86_64`."""
    platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
    return f"py3-none-{platform}"


class ShimBuild(BuildHookInterface):  # type: ignore[type-arg]
    """Adds the shim and the bundled folders to a wheel. Hatchling calls it before and after the build."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        hooks_folder = Path(self.root, "hooks")
        self.scratch_folder = Path(tempfile.mkdtemp())
        shim = self.scratch_folder / SHIM_NAME
        scripts = build_data["shared_scripts"]  # These are installed beside the `supervisor` command.
        if compile_shim(hooks_folder / "shim.c", shim):
            build_data.update(pure_python=False, tag=_platform_wheel_tag())
        else:
            self.app.display_warning("No working C compiler: using the Python shim, which is slower.")
            write_python_shim(hooks_folder, shim)
            scripts[str(hooks_folder / "recovery.py")] = RECOVERY_NAME
        scripts[str(shim)] = SHIM_NAME

        if version != "editable":  # An editable install uses the folders in the checkout.
            for name in BUNDLED_FOLDERS:
                build_data["force_include"][name] = f"supervisor/_bundled/{name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.scratch_folder)
