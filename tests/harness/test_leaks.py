import unicodedata

import pytest

from supervisor.harness.leaks import PublishedFile, leaks_in, private_strings, staged_files
from supervisor.text.errors import UserError


@pytest.mark.parametrize(
    ("name", "text", "is_found"),
    [
        ("田中太郎", "作者は田中太郎です。", True),
        ("田中 太郎", "作者は田中太郎です。", True),
        ("田中太郎", "作者は田中\n太郎です。", True),
        ("王伟", "请联系王伟先生", True),
        ("김철수", "작성자는김철수입니다", True),
        ("สมชาย", "ผู้เขียนคือสมชายครับ", True),
        ("Ada Byron", "作者はAda Byronです。", True),
        ("José", unicodedata.normalize("NFD", "by José."), True),
        ("Ada", "これはadapterです", False),
        ("Ada Byron", "adabyron", False),
        ("王", "国王", False),
    ],
)
def test_a_name_is_found_in_any_script(name, text, is_found):
    leaks = leaks_in([PublishedFile("a.md", text.encode())], private_strings({"name": name}), root="")
    assert bool(list(leaks)) == is_found


def test_searching_what_is_staged_runs_nothing_that_the_repository_configures(project, monkeypatch):
    project.write({"a.md": "staged\n", "spy": '#!/bin/sh\ntouch "$0.ran"\nexit 1\n', ".gitattributes": "* diff=spy\n"})
    spy = project.path / "spy"
    settings = [f"{key} {spy}" for key in ("core.fsmonitor", "diff.external", "diff.spy.textconv", "core.sshCommand")]
    settings += ["remote.origin.url nowhere.invalid:x", "remote.origin.promisor true"]
    project.shell("git add a.md && " + " && ".join(f"git config {setting}" for setting in settings))
    monkeypatch.chdir(project.path / "docs")
    assert list(staged_files()) == [PublishedFile("a.md", b"staged\n")]
    # Git would fetch an object that it lacks.
    project.shell(f"git -c core.fsmonitor= update-index --add --cacheinfo 100644,{'1' * 40},b.md")
    with pytest.raises(UserError, match=r"b\.md"):
        list(staged_files())
    assert not spy.with_suffix(".ran").exists()
