import pytest

from supervisor.proof.ranges import changed_files, range_named
from supervisor.text.errors import UserError
from tests.rig import FILES


def paths(tree, name):
    return [file.path for file in changed_files(range_named(str(tree), name))]


def test_a_range_holds_what_the_branch_adds_and_not_what_it_has_merged(project):
    project.shell(
        "add() { echo $1 >$1.py && git add -A && git commit -qm $1; }; git tag root && git switch -qc work && add a && "
        "git switch -q main && add b && git switch -q work && git merge -q main -m merge && git switch -q main && "
        "add c && git switch -q work"
    )
    assert paths(project.path, "main..work") == paths(project.path, "main...work") == ["a.py"]
    assert paths(project.path, "main..") == ["a.py"]
    assert paths(project.path, "work") == ["b.py"]  # A merge, against its first parent.
    assert paths(project.path, ":/^c") == ["c.py"]
    assert paths(project.path, "root") == sorted(FILES)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("main..nowhere", "`nowhere` is no commit"),
        ("--output=x", "is no commit"),
        ("HEAD:cart.py", "is no commit"),
        ("^main", "is no commit"),
        ("", "is no commit"),
        ("main..main", "holds no commit"),
    ],
)
def test_what_is_no_range_is_refused(project, name, message):
    with pytest.raises(UserError, match=message):
        range_named(str(project.path), name)


def test_a_shallow_clone_is_judged_only_as_far_as_it_reaches(project):
    project.commit({"a.py": "a\n"})
    project.commit({"b.py": "b\n"})
    project.shell("git clone -q --depth 2 file://$PWD ../shallow")
    shallow = project.path.parent / "shallow"
    assert paths(shallow, "HEAD~1..HEAD") == ["b.py"]
    for name in ("HEAD~1", "HEAD~2..HEAD"):
        with pytest.raises(UserError, match=r"shallow clone.*--unshallow"):
            paths(shallow, name)
