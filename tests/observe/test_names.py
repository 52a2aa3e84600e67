"""One file under several names: through links, and on a volume that folds case."""

import os

import pytest

from supervisor.observe.exclusion import is_excluded
from supervisor.observe.world import Disk


@pytest.mark.parametrize(
    ("patterns", "folder", "expected"),
    [
        (["~/work/client-a"], "disk [1]/client-a/src", True),
        (["{root}/disk \\[1\\]/client-a"], "home/work/client-a", True),
        (["~/{work,play}/client-*/"], "moved", True),
        (["~/work/**/src"], "disk [1]/client-a/src", True),
        (["~/work/*", "!~/work/client-a"], "disk [1]/client-a", False),
        (["~/work/*", "!~/work/client-b"], "home/work/client-b", False),
        (["~/work/client-a"], "moved", False),
    ],
)
def test_exclude_holds_whichever_side_is_the_link(tmp_path, patterns, folder, expected):
    for name in ("home", "moved", "disk [1]/client-a/src"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "home/work").symlink_to("../disk [1]")
    (tmp_path / "disk [1]/client-b").symlink_to("../moved")
    patterns = tuple(pattern.replace("{root}", str(tmp_path)) for pattern in patterns)
    assert is_excluded(f"{tmp_path}/{folder}", patterns, home=f"{tmp_path}/home", session="s") == expected


def test_exclude_holds_for_the_folder_above_its_stars_and_for_worktrees(project):
    project.shell("git worktree add -q ../copy")
    for folder in (project.path, project.path.parent / "copy/docs"):
        assert is_excluded(str(folder), (f"{project.path}/**",), home="/nowhere", session="s")
    assert not is_excluded(str(project.path), (f"{project.path}/docs/**",), home="/nowhere", session="s")


@pytest.fixture
def volume(tmp_path, monkeypatch):
    """A folder in which `lstat` finds a name in any case. It stands in for such a volume, which few Linuxes have."""
    real_lstat = os.lstat

    def lstat(path, **options):
        if not str(path).startswith(f"{tmp_path}/"):
            return real_lstat(path, **options)
        found = tmp_path
        for name in str(path).removeprefix(f"{tmp_path}/").split("/"):
            found /= next((stored for stored in os.listdir(found) if stored.lower() == name.lower()), name)
        return real_lstat(found)

    monkeypatch.setattr(os, "lstat", lstat)
    return tmp_path


def test_a_file_has_one_name_where_case_is_folded(volume):
    (volume / "Src").mkdir()
    (volume / "Src/Cart.py").touch()
    (volume / "Link").symlink_to("src/CART.py")
    disk = Disk("/nowhere")
    assert disk.canonical(f"{volume}/SRC/cart.PY") == disk.canonical(f"{volume}/Link") == f"{volume}/Src/Cart.py"
    assert disk.canonical(f"{volume}/src/New.py") == f"{volume}/Src/New.py"
    [step] = disk.analyse("rm LINK", str(volume), (), "").steps
    assert [write.path for write in step.writes] == [f"{volume}/Link"]


def test_elsewhere_names_that_differ_in_case_are_two_files(tmp_path):
    (tmp_path / "a.py").touch()
    if (tmp_path / "A.PY").exists():
        pytest.skip("this volume folds case")
    (tmp_path / "A.PY").touch()
    assert [Disk("/nowhere").canonical(f"{tmp_path}/{name}")[-4:] for name in ("a.py", "A.PY")] == ["a.py", "A.PY"]


def test_a_loop_of_links_ends(tmp_path):
    (tmp_path / "a").symlink_to("b")
    (tmp_path / "b").symlink_to("a")
    assert Disk("/nowhere").canonical(f"{tmp_path}/a/c").startswith(str(tmp_path))
