"""Commands that behave badly. The processes are real."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from supervisor.checking import output_files, processes
from supervisor.checking.execution import Progress, execute
from supervisor.checking.messages import Execution
from supervisor.checking.tree_lock import TreeBusy, tree_lock
from tests.rig import eventually


@pytest.fixture
def run(tmp_path):
    tree = tmp_path / "tree"
    tree.mkdir()

    def run(command, seconds=30, progress=None, **variables):
        environment = {"PATH": os.environ["PATH"], "TMPDIR": str(tmp_path), **variables}
        execution = Execution(command, command, str(tree), str(tree), environment, seconds, watched=[])
        return execute(execution, progress or Progress())

    return run


def has_ended(pid):
    """One that nobody has waited for yet has ended too."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(int(pid))], capture_output=True, text=True).stdout.strip()
    return not state or state.startswith("Z")


def test_a_command_gets_just_the_given_environment_and_no_input(run):
    done = run('cat; read -r answer </dev/tty; echo "$COLOUR/$HOME/"; exit 3', COLOUR="red")
    assert (done.ending, done.status) == ("exited", 3)
    assert done.output.endswith("red//\n")


def test_a_child_that_is_left_running_neither_holds_us_nor_stays(run):
    done = run("sleep 600 & echo $!")
    assert (done.ending, done.status) == ("exited", 0)
    eventually(lambda: has_ended(done.output))


def test_at_the_time_limit_even_a_deaf_child_in_a_group_of_its_own_is_ended(run, monkeypatch):
    monkeypatch.setattr(processes, "GRACE", 0.1)
    done = run("trap '' TERM; set -m; sleep 600 & echo $!; wait", seconds=0.3)
    assert done.ending == "timed out"
    eventually(lambda: has_ended(done.output))


@pytest.mark.slow
def test_an_interruption_ends_the_children(run):
    class Interrupting(Progress):
        def prints(self, chunk):
            self.pid = chunk
            self.prints = lambda chunk: None
            raise KeyboardInterrupt

    progress = Interrupting()
    with pytest.raises(KeyboardInterrupt):
        run("sleep 600 & echo $!; wait", progress=progress)
    eventually(lambda: has_ended(progress.pid))


def test_the_children_end_even_if_we_are_killed(tmp_path):
    script = (
        "import os; from supervisor.checking.processes import *\n"
        "def die(pid): os.write(1, pid); os.kill(os.getpid(), 9)\n"
        "run_process(Launch('sleep 600 & echo $!; wait', '/', os.environ), seconds=30, on_output=die,"
        " may_go_on=lambda: True)"
    )
    pid = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE).stdout
    eventually(lambda: has_ended(pid))


def test_of_a_flood_the_start_and_the_end_are_kept(run):
    done = run("echo first; head -c 50000000 /dev/zero; echo last")
    kept = Path(done.output_file).read_bytes()
    assert len(kept) < 6 << 20 and b"bytes are left out here" in kept
    assert kept.startswith(b"first") and kept.endswith(b"last\n")
    assert done.output.startswith("first") and done.output.endswith("last\n")


def test_output_is_private_and_old_files_go(run, monkeypatch):
    monkeypatch.setattr(output_files, "MAX_FILES", 2)
    files = [Path(run("echo").output_file) for _ in range(3)]
    assert len(list(files[0].parent.iterdir())) == 2 and files[-1].stat().st_mode & 0o077 == 0


def test_output_stays_out_of_the_tree_and_out_of_a_planted_link(tmp_path):
    assert tmp_path not in output_files.output_folder(str(tmp_path), {"TMPDIR": str(tmp_path)}).parents
    (tmp_path / f"supervisor-checks-{os.getuid()}").symlink_to(tmp_path)
    assert tmp_path not in output_files.output_folder("/elsewhere", {"TMPDIR": str(tmp_path)}).parents


def test_one_run_at_a_time_has_a_tree(tmp_path):
    lock = partial(tree_lock, str(tmp_path), may_wait=lambda: False)
    with lock(), pytest.raises(TreeBusy), lock():
        pass
    with lock():
        assert list(tmp_path.iterdir()) == []
