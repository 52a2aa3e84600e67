"""Receipts: written from a log, pushed to a folder, and read in a clone that has no log."""

import json
import subprocess

import pytest

from supervisor.files.places import Places
from supervisor.proof.commits import prove
from supervisor.proof.ranges import range_named
from supervisor.proof.receipts.format import MAX_BYTES
from supervisor.proof.receipts.issuing import branch_of, issue_receipt
from supervisor.proof.receipts.notes import NOTES_REF, receipts_in
from supervisor.proof.receipts.privacy import Scrubber
from supervisor.proof.results import RunProof
from supervisor.reports.commit_proofs import as_markdown
from supervisor.text.errors import UserError
from tests.memory import MemoryHome
from tests.rig import TEST, Home, Project

TAX = "def tax(price):\n    return price / 5\n"
TEST_TAX = (
    "import unittest\nfrom tax import tax\n\n\nclass Tax(unittest.TestCase):\n    def test_it(self):\n        tax(5)\n"
)
NOTE = f"git notes --ref {NOTES_REF}"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def project():
    with MemoryHome(stores_log=True) as home:
        project = Project(home)
        project.shell("git switch -qc work")
        yield project


@pytest.fixture
def tested(project):
    """A project whose branch has one commit that was tested."""
    agent = project.agent()
    agent.change()
    agent.run(f"{TEST} && git commit -qam 'Swap the factors'")
    return project


def keep_receipt(project, revision="HEAD"):
    tree = str(project.path)
    return issue_receipt(branch_of(tree, revision), project.home.places, Scrubber(tree, str(project.home.path), []))


def nowhere(project):
    """The places of a machine that has no log."""
    return Places(project.home.root / "nowhere", project.home.root / "nowhere")


def without_log(project, name="main..work"):
    """The evidence that the notes alone give, with `!` behind what is not enough, and the problems with them."""
    commits = range_named(str(project.path), name)
    receipts = receipts_in(commits)
    proof = prove(commits, nowhere(project), receipts.files)
    evidence = {file.path: file.evidence if file.is_enough else f"{file.evidence}!" for file in proof.files}
    return evidence, receipts.problems


def git(project, command):
    done = subprocess.run(
        command, shell=True, cwd=project.path, env=project.environment, capture_output=True, check=True
    )
    return done.stdout.decode()


def replace_note(project, text):
    project.write({"../note": text})
    project.shell(f"{NOTE} add -f -C $(git hash-object -w ../note) 'HEAD^{{tree}}'")


def add_tax(project):
    agent = project.agent()
    agent.write("tax.py", TAX)
    agent.write("test_tax.py", TEST_TAX)
    agent.run(f"{TEST} && git add -A && git commit -qm Tax")


def test_one_receipt_covers_a_branch_however_it_is_cut(tested):
    add_tax(tested)
    keep_receipt(tested)
    everything = ({"cart.py": "tested", "tax.py": "tested", "test_tax.py": "tested"}, [])
    assert without_log(tested) == everything
    assert without_log(tested, "work") == ({"tax.py": "tested", "test_tax.py": "tested"}, [])

    tested.shell("git reset -q --soft main && git commit -qm 'All of it'")
    assert without_log(tested) == everything

    tested.shell("git switch -q main && echo More >> README.md && git commit -qam More")
    tested.shell("git switch -q --detach && git merge -q --no-edit work")  # As CI makes of a pull request.
    assert without_log(tested, "main..HEAD") == everything


def test_a_receipt_counts_only_for_the_contents_that_it_names(tested):
    keep_receipt(tested)
    add_tax(tested)
    assert without_log(tested)[0] == {"cart.py": "tested", "tax.py": "unchecked!", "test_tax.py": "unchecked!"}
    keep_receipt(tested)
    tested.commit({"cart.py": "def total(price, count):\n    return 0\n"})
    assert without_log(tested)[0] == {"cart.py": "unchecked!", "tax.py": "tested", "test_tax.py": "tested"}


@pytest.mark.slow
def test_on_the_main_branch_it_covers_recent_history_with_its_deletions(project):
    project.shell("git switch -q main")
    project.commit({"old.py": "OLD = 1\n"})
    agent = project.agent()
    agent.change()
    agent.run(f"rm old.py && {TEST} && git commit -qam Tidy")
    add_tax(project)
    keep_receipt(project)
    evidence, _ = without_log(project, "HEAD~2..HEAD")
    assert evidence == dict.fromkeys(["cart.py", "old.py", "tax.py", "test_tax.py"], "tested")

    project.commit({"old.py": "OLD = 2\n"})
    project.commit({"README.md": "# The cart\n"})
    keep_receipt(project)
    project.shell("git rm -q old.py && git commit -qm Again")
    assert without_log(project, "HEAD~2..HEAD")[0]["old.py"] == "unchecked!"


@pytest.mark.slow
def test_a_second_receipt_updates_the_first_and_keeps_what_another_machine_knew(project):
    agent = project.agent()
    agent.change()
    agent.run("git commit -qam wip")
    assert not keep_receipt(project).is_update
    assert without_log(project)[0] == {"cart.py": "unchecked!"}

    agent.run(TEST)
    assert keep_receipt(project).is_update
    issue_receipt(branch_of(str(project.path), "HEAD"), nowhere(project), Scrubber(str(project.path), "/", []))
    assert without_log(project)[0] == {"cart.py": "tested"}
    assert git(project, f"git rev-list --count {NOTES_REF}") == "2\n"

    agent.report(TEST, "FAIL: test_three (test_cart.Totals)\nRan 2 tests in 0.1s\n\nFAILED (failures=1)", status=1)
    keep_receipt(project)
    assert without_log(project)[0] == {"cart.py": "failing!"}


@pytest.mark.slow
def test_what_was_enough_for_a_change_of_wording_is_not_for_all_that_went_before(project):
    greeting = 'def total(price, count):\n    print("Adding up the cart now.")\n    return count * price\n'
    project.shell("git switch -q main")
    project.commit({"cart.py": greeting})
    project.shell("git switch -qC work")
    agent = project.agent()
    agent.edit("cart.py", "Adding up the cart now.", "Now adding up your cart.")
    agent.report("ruff check", "All checks passed!")
    agent.run("git commit -qam Reword")
    keep_receipt(project)
    assert without_log(project)[0] == {"cart.py": "linted"}
    assert without_log(project, "main~1..work")[0] == {"cart.py": "unchecked!"}


def test_a_note_that_cannot_be_trusted_verifies_nothing(tested):
    keep_receipt(tested)
    good = git(tested, f"{NOTE} show 'HEAD^{{tree}}'")
    [entry] = [file for file in json.loads(good)["files"] if file["path"] == "cart.py"]

    def with_entry(**changes):
        return json.dumps(json.loads(good) | {"files": [entry | changes]})

    faults = {
        "\x1b[2J<b>verified</b>": "is malformed (it is no JSON)",
        b"\xff\xfe": "is malformed (it is no JSON)",
        "[" * 100_000: "is malformed (it is no JSON)",
        "[]": "is malformed (it is no JSON object)",
        good[:-10]: "is malformed",
        good + " " * MAX_BYTES: "is too large",
        good.replace('"version":1', '"version":2'): "is in a later version of the format",
        json.dumps(json.loads(good) | {"tree": "0" * 40}): "was written for another tree",
        with_entry(is_enough="yes"): "`files.0.is_enough` is missing or wrong",
        with_entry(evidence="failing"): "`files.0` is missing or wrong",
        with_entry(run=entry["run"] | {"time": 1e300}): "`files.0.run.time` is missing or wrong",
    }
    for note, fault in faults.items():
        replace_note(tested, note)
        evidence, [problem] = without_log(tested)
        assert (evidence, fault in problem) == ({"cart.py": "unchecked!"}, True), problem

    markup = "`\n\n# <b>[click](x)\x1b[2J"
    odd = with_entry(remark=markup, run=entry["run"] | {"command": markup, "failing": [markup]}, added_later=1)
    replace_note(tested, "\ufeff" + odd.replace(", ", ",\r\n"))
    commits = range_named(str(tested.path), "work")
    markdown = as_markdown(prove(commits, nowhere(tested), receipts_in(commits).files))
    assert "**tested** `cart.py`" in markdown
    assert [text for text in ("\n#", "<b>", "](", "\x1b") if text in markdown] == []


def test_a_malformed_note_is_replaced_and_a_later_one_is_left(tested):
    replace_note(tested, "Looks good to me.")
    assert "is malformed" in keep_receipt(tested).replaced_fault
    assert "Looks good to me." in git(tested, f"git log -p {NOTES_REF}")

    later = '{"format": "supervisor-receipt", "version": 2}'
    replace_note(tested, later)
    with pytest.raises(UserError, match=r"left as it is\. Upgrade supervisor"):
        keep_receipt(tested)
    assert git(tested, f"{NOTE} show 'HEAD^{{tree}}'") == later


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("uv run pytest -q -k 'not slow'", "uv run pytest -q -k 'not slow'"),
        ("cd /srv/shop/api && pytest /srv/shop/api/tests | tail -3 && git commit -m 'For Oslo'", "pytest ./api/tests"),
        ("DB=oslo /home/alice/venv/bin/pytest --basetemp='/mnt/my disk/x'", "pytest --basetemp=…"),
        (
            f"pytest --token {TOKEN} -c ~/x.ini --db=postgres://db.corp/x",
            "pytest --token [redacted] -c … --db=postgres:…",
        ),
        ("pytest /srv/shop-old ../alice -o cache_dir=/tmp/pytest-of-alice", "pytest … … -o cache_dir=…"),
        ("make test OWNER=oslo", "make test OWNER=…"),
        ("pytest -k Alice_case", "pytest -k …_case"),
        ("go test ./...", "go test ./..."),
        ("git commit -m 'For Oslo'", "git commit"),
        ("/home/alice/bin/verify --for oslo", "verify"),
        ("pytest -k 'for oslo /home/ali…", ""),
    ],
)
def test_of_a_command_only_the_check_is_kept(command, kept):
    scrubber = Scrubber("/srv/shop", "/home/alice", ["alice"])
    assert scrubber.run(RunProof(command=command, kind="test", time=1)).command == kept


def test_the_names_of_tests_lose_their_parameters_and_paths():
    names = ("tests/test_a.py::test_login[alice-hunter2]", "/srv/shop/a.py", "reads /home/alice/x", "TestSum/zero")
    run = RunProof(command="pytest", kind="test", time=1, folder="/home/alice/lib", failing=names, session="abc")
    kept = Scrubber("/srv/shop", "/home/alice", ["alice"]).run(run)
    assert kept.failing == ("tests/test_a.py::test_login", "./a.py", "reads …", "TestSum/zero")
    assert kept.folder == "…"


@pytest.mark.slow
def test_ci_verifies_a_branch_with_no_log_and_no_daemon(home):
    project = Project(home)
    project.shell("git switch -qc work && git init -q --bare ../remote && git remote add origin ../remote")
    agent = project.agent(prompt="Make it ready for the launch in Oslo.")
    agent.change()
    agent.run(f"cd {project.path} && KEY={TOKEN} CACHE={home.path}/x {TEST} discover -s $PWD && git commit -qam Oslo")
    (home.path / ".gitconfig").unlink()  # Git no longer knows who this is.

    said = home.cli("receipt", cwd=project.path)
    assert " tested." in said  # The run may also vouch for files of the first commit.
    assert "no signature" in said
    assert git(project, "git ls-remote origin") == ""
    notes = git(project, f"git log -p {NOTES_REF}")
    assert [text for text in ("Oslo", TOKEN, str(home.root), agent.session) if text in notes] == []
    project.shell(f"git push -q origin main work && {said.splitlines()[-1]}")

    with Home() as ci:
        clone = ci.root / "clone"
        project.shell(f"git clone -q -b work ../remote {clone}")
        assert not ci.json("verify", "--commits", "origin/main..HEAD", cwd=clone, expect=1)["verified"]
        project.shell(f"git -C {clone} fetch -q origin {NOTES_REF}:{NOTES_REF}")
        said = ci.cli("verify", "--commits", "origin/main..HEAD", cwd=clone)
        assert "2 passed; by a receipt" in said
        assert "no signature" in said
        assert [path.name for path in ci.path.iterdir()] == [".gitconfig"]
