"""Short lines that stand for a great deal of work. Each must end at once, and none may hide a command from a guard."""

import os

import pytest

from supervisor.observe import globs
from supervisor.runners.registry import LAUNCHERS
from supervisor.shell.analysis import analyse
from supervisor.text.paths import matches_glob
from tests.shell.project import Project, check_of, steps_of

LOOP = "for i in {a..t}; do "


class CountingProject(Project):
    lookups = 0

    def script(self, folder, launcher, task):
        self.lookups += 1
        return super().script(folder, launcher, task)


@pytest.mark.parametrize(
    "start",
    [
        LOOP * 3 + "rm {a..z}$i; done; done; done",
        "f() { x=$a$a$a$a; f; f; }; f",
        "x='eval $x $x'; eval $x",
        "".join(f"touch {number};" for number in range(400)) + ":",
    ],
    ids=["loops", "functions", "eval", "length"],
)
def test_a_command_behind_more_than_we_follow_is_still_listed(start):
    steps = steps_of(f"{start}; git push --force; cd /srv; rm -r data")
    push, removal = steps[-2:]
    assert (push.argv, push.runs) == (("git", "push", "--force"), "maybe")
    assert (removal.argv, removal.writes) == (("rm", "-r", "data"), ())
    assert sum(len(step.writes) for step in steps) < 3000


def test_tasks_that_call_each_other_share_one_budget():
    project = CountingProject({"test": "make test && " * 50 + "pytest"})
    [step] = analyse("make test", "/app", project).steps
    assert step.check.kind == "test"
    assert project.lookups < 500  # Of over 100,000 calls.


def test_a_recipe_that_many_need_runs_once():
    names = " ".join(f"part{number}" for number in range(8))
    makefile = f"test: {names}\n\tpytest\n" + "".join(f"{name}: {names}\n\techo {name}\n" for name in names.split())
    recipes = LAUNCHERS["make"].task_file.parse(makefile)
    assert recipes["test"].count("echo part1") == 1
    assert check_of("make test", recipes).runner == "pytest"


def test_the_end_of_a_huge_recipe_may_do_anything():
    recipes = LAUNCHERS["make"].task_file.parse("tidy:\n" + "\t# A comment.\n" * 5000 + "\truff format\n")
    assert [step.effect for step in steps_of(recipes["tidy"])] == ["unknown"]


def test_a_range_in_braces():
    assert steps_of("rm f{08..10}.{a,b}")[0].argv[1:] == ("f08.a", "f08.b", "f09.a", "f09.b", "f10.a", "f10.b")
    [write] = steps_of("rm f{1..9999999999}")[0].writes
    assert [matches_glob(f"/app/{name}", [write.path]) for name in ("f123456", "fig.png")] == [True, False]


@pytest.mark.parametrize("pattern", ["/app/*{1..9999999999}", "/app/" + "{a,b}" * 50, "/app/" + "*a" * 40 + "b"])
def test_a_glob_too_large_to_match_stands_for_all_below_its_start(pattern):
    assert matches_glob("/app/" + "a" * 200, [pattern])
    assert not matches_glob("/etc/" + "a" * 200, [pattern])


def test_a_glob_looks_at_a_bounded_number_of_names(tmp_path, monkeypatch):
    for number in range(40):
        (tmp_path / f"{number}.txt").touch()
    assert len(globs.GlobExpander().expand(f"{tmp_path}/*.txt")) == 40
    monkeypatch.setattr(globs, "MAX_NAMES", 30)
    assert 0 < len(globs.GlobExpander().expand(f"{tmp_path}/*.txt")) < 30


def test_a_name_that_is_not_utf_8_is_no_error(project, agent):
    name = os.fsdecode(b"caf\xe9.txt")
    try:
        (project.path / name).touch()
    except OSError:
        pytest.skip("this volume takes no such name")
    (project.path / "link").symlink_to(name)
    assert agent.propose("sed -i s/x/y/ *.txt link && git push --force").question
    agent.run("cat *.txt link; echo x >> link")
