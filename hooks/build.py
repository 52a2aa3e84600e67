"""The wheel's build hook: compile the C shim, or ship the Python one where that fails."""

import os
import platform
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

SHIM_NAME = "supervisor-hook"
RECOVERY_NAME = "supervisor-hook-recovery.py"  # shim.py looks for this name beside itself.

# The folders outside the package that it needs at run time. `files.places.bundled` finds them.
BUNDLED_FOLDERS = ("migrations", "launchagents", "facets", "hooks/bridges")

# By architecture, the first macOS that the shim is built for. From 11 on, pip takes no minor version but 0.
OLDEST_MACOS = {"arm64": "11.0", "x86_64": "10.13"}


def compile_shim(source: Path, target: Path) -> str | None:
    """Compile the C shim with `$CC`. Return the platform tag of a wheel that has it, or None if that did not work."""
    compiler = shlex.split(os.environ.get("CC", "cc"))
    command = [*compiler, "-O2", "-s", "-o", str(target), str(source)]
    python_platform = sysconfig.get_platform()  # Such as `linux-x86_64` or `macosx-14.6-arm64`.
    system, *_, architecture = python_platform.split("-")

    if system == "macosx":
        if architecture not in OLDEST_MACOS:  # A universal Python. The compiler builds for this machine alone.
            architecture = platform.machine()
        oldest = OLDEST_MACOS.get(architecture)
        if oldest and _succeeds(command, MACOSX_DEPLOYMENT_TARGET=oldest):
            return f"macosx_{oldest.replace('.', '_')}_{architecture}"
        return None

    own_tag = python_platform.replace("-", "_").replace(".", "_")
    # A static binary skips the dynamic loader, which is a third of its run time.
    # glibc's start-up asks the processor about itself, which in a virtual machine takes a third of what is left.
    with_musl = "CC" not in os.environ and _succeeds(["musl-gcc", *command[1:], "-static"])
    if with_musl or _succeeds([*command, "-static"]):
        return _static_linux_tag() or own_tag
    if _succeeds(command):
        return next(_linux_tags(), own_tag)
    return None


def _linux_tags() -> Iterator[str]:
    """This machine's tags that name a C library, its own version first. PyPI refuses a bare `linux_x86_64`."""
    return (tag for tag in platform_tags() if tag.startswith(("manylinux_", "musllinux_")))


def _static_linux_tag() -> str | None:
    """A static binary needs no C library, so it gets old versions of both."""
    tag = next(_linux_tags(), None)
    if tag is None:
        return None
    _family, _major, _minor, architecture = tag.split("_", 3)
    return f"manylinux_2_17_{architecture}.musllinux_1_1_{architecture}"


def _succeeds(command: list[str], **variables: str) -> bool:
    try:
        return subprocess.run(command, env=os.environ | variables, capture_output=True).returncode == 0
    except OSError:  # There is no such program.
        return False


def write_python_shim(hooks_folder: Path, target: Path) -> None:
    """Write the Python shim as one executable: the launcher, which starts Python, and then shim.py."""
    launcher = (hooks_folder / "launcher.sh").read_text()
    shim = (hooks_folder / "shim.py").read_text()
    target.write_text(launcher + shim)
    target.chmod(0o755)


class ShimBuild(BuildHookInterface):  # type: ignore[type-arg]
    """Adds the shim and the bundled folders to a wheel. Hatchling calls it before and after the build."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        hooks_folder = Path(self.root, "hooks")
        self.scratch_folder = Path(tempfile.mkdtemp())
        shim = self.scratch_folder / SHIM_NAME
        scripts = build_data["shared_scripts"]  # These are installed beside the `supervisor` command.
        if platform_tag := compile_shim(hooks_folder / "shim.c", shim):
            build_data.update(pure_python=False, tag=f"py3-none-{platform_tag}")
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
