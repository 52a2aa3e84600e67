import base64

import pytest

from supervisor.events import BranchSeen
from supervisor.observe.branches import branch_of
from tests.past import Past
from tests.rig import TEST, write

# From git 2.56. The first has AUTO_MERGE, then HEAD on `main`. The second moves HEAD, and the third adds a tag.
REFTABLES = [
    "UkVGVAEAEAAAAAAAAAAAAQAAAAAAAAADcgAAhQBRQVVUT19NRVJHRQIBhfJr7gvqvYcpsdVlQ4YEFO8RhQAjSEVBRAAPcmVmcy9oZWFkcy9tYWlu"
    "AHlyZWZzL2hlYWRzL21haW4BAYXya+4L6r2HKbHVZUOGBBTvEYUAABwAAD0AAFQAA2cA",
    "UkVGVAEAEAAAAAAAAAAABAAAAAAAAAAEcgAAOQAjSEVBRAAQcmVmcy9oZWFkcy90b3BpYwAAHAABUkVG",
    "UkVGVAEAEAAAAAAAAAAABQAAAAAAAAAFcgAARABhcmVmcy90YWdzL3YxAAGF8mvuC+q9hymx1WVDhgQU7xGFAAAcAAFS",
]


def branches_logged(agent):
    return [record.event.branch for record in agent.records if isinstance(record.event, BranchSeen)]


def test_the_branch_is_logged_when_it_changes_and_only_then(project, agent):
    agent.run(f"git status && {TEST}")
    agent.stop()
    assert branches_logged(agent) == ["main"]
    agent.run("git switch -qc topic")
    assert branches_logged(agent) == ["main", "topic"]
    project.shell("git checkout -q --detach")
    agent.prompt("Go on.")
    assert branches_logged(agent) == ["main", "topic", ""]


def test_a_worktree_has_a_branch_of_its_own(project):
    project.shell("git worktree add -q .worktrees/fix -b fix/é")
    assert branches_logged(project.agent(folder=".worktrees/fix")) == ["fix/é"]


def test_a_rebase_is_still_on_its_branch(project):
    project.shell("git switch -qc topic && GIT_SEQUENCE_EDITOR='echo break >' git rebase -q -i HEAD")
    assert branches_logged(project.agent()) == ["topic"]


@pytest.mark.parametrize("head", ["", "garbage", "ref: refs/heads/.invalid\n"])
def test_a_head_that_cannot_be_read_is_not_known(tmp_path, head):
    write(tmp_path, {".git/HEAD": head})
    assert branch_of(str(tmp_path)) is None


def with_reftables(tree, tables):
    names = [f"{number}.ref" for number in range(len(tables))]
    write(tree, {".git/HEAD": "ref: refs/heads/.invalid\n", ".git/reftable/tables.list": "\n".join(names)})
    for name, table in zip(names, tables, strict=True):
        (tree / ".git/reftable" / name).write_bytes(table)
    return str(tree)


@pytest.mark.parametrize(("count", "branch"), [(1, "main"), (2, "topic"), (3, "topic")])
def test_the_newest_reftable_with_a_head_is_right(tmp_path, count, branch):
    assert branch_of(with_reftables(tmp_path, [base64.b64decode(table) for table in REFTABLES[:count]])) == branch


def test_a_reftable_that_is_cut_short_names_no_other_branch(tmp_path):
    older, newer = (base64.b64decode(table) for table in REFTABLES[:2])
    found = {branch_of(with_reftables(tmp_path, [older, newer[:length]])) for length in range(len(newer))}
    assert found == {None, "topic"}


def test_a_transcript_tells_its_branches_but_a_subagent_does_not(shared_home, project):
    past = Past(shared_home, project.path)
    for branch in ("main", "main", "", "topic", "HEAD"):
        past.add("user", message={"content": "Go on."}, gitBranch=branch)
    past.add("user", message={"content": "Look."}, gitBranch="other", isSidechain=True, agentId="a1")
    shared_home.cli("import", past.save(name="branches.jsonl"))
    events = [record.event for record in shared_home.records(past.session)]
    assert [event.branch for event in events if isinstance(event, BranchSeen)] == ["main", "topic", ""]
