"""What a command line publishes, and the body that it gives to a pull request."""

import pytest

from supervisor.evidence.claims.bodies import claims_in_body
from supervisor.shell.analysis import analyse
from supervisor.shell.forges import Body
from supervisor.shell.publishing import publications_in


def published_by(command):
    return publications_in(analyse(command, "/shop").steps)


@pytest.mark.parametrize(
    ("command", "revisions"),
    [
        ("git push", "HEAD"),
        ("git push -u origin work 2>&1 | tail -3", "work"),
        ("git push -o ci.skip origin +work:main HEAD~2:old :gone", "work HEAD~2"),
        ("git push origin tag v1 refs/notes/supervisor", "v1"),
        ("git push --tags origin", "refs/tags/*"),
        ('git push -u origin "$(git branch --show-current)"', "HEAD"),
        ("git push origin $BRANCH", "HEAD"),
        ("git push origin v$VERSION", ""),
        ("git checkout -b fix && git push -u origin fix", "HEAD"),
        ("git switch -c fix main && git push", "main"),
        ("git checkout main && git merge --no-ff work -m Merge && git push", "main work"),
        ("git branch -M main && git push -u origin main", "HEAD"),
        ("git tag -a v1 -m First && git push origin v1", "HEAD"),
        ("git pull --rebase && git push", "HEAD"),
        ("git revert --no-edit HEAD && git push origin work", ""),
        ("git -C /other reset --hard HEAD~1 && git push", "HEAD"),
        ("gh pr create --head me:fix", "fix"),
        ("glab mr new -s fix -b main", "fix"),
    ],
)
def test_the_commits_that_go_out(command, revisions):
    [publication] = published_by(command)
    assert publication.revisions == tuple(revisions.split())


@pytest.mark.parametrize(
    ("command", "folder"),
    [
        ("npm publish --access public", "/shop"),
        ("pnpm --filter cart -C web publish", "/shop/web"),
        ("cd web && yarn npm publish", "/shop/web"),
        ("cargo +nightly publish -p cart", "/shop"),
        ("python -m twine upload dist/*", "/shop"),
        ("uv build && uv publish", "/shop"),
        ("poetry publish --build", "/shop"),
        ("bundle exec gem push cart-1.gem", "/shop"),
        ("npx changeset publish", "/shop"),
        ("dotnet nuget push cart.nupkg", "/shop"),
    ],
)
def test_a_package(command, folder):
    [publication] = published_by(command)
    assert (publication.kind, publication.folder) == ("package", folder)


@pytest.mark.parametrize(
    "command",
    [
        "git push --dry-run",
        "git push -nu origin work",
        "git push origin --delete work",
        "git push origin :work",
        "git push origin refs/notes/supervisor",
        "git push origin 'refs/notes/*:refs/notes/*'",
        "git stash push",
        "echo git push",
        "exit 1; git push",
        "cd $SOMEWHERE && git push",
        "gh pr view",
        "gh pr create --dry-run",
        "gh issue create --body 'All tests pass'",
        "npm publish --dry-run",
        "npm view publish",
        "npm help publish",
        "cargo publish -n",
        "dotnet publish",
        "twine check dist/*",
    ],
)
def test_what_publishes_nothing(command):
    assert published_by(command) == []


@pytest.mark.parametrize(
    ("command", "body"),
    [
        ("gh pr create -t Cart -b 'It works.'", Body("It works.")),
        ("glab mr update 3 --description='It works.'", Body("It works.")),
        ("gh pr create --body \"$(cat <<'EOF'\nIt `works`.\nEOF\n)\"", Body("It `works`.")),
        (f"gh pr create --body \"$(cat <<'EOF'\n{'x' * 9000}\nEOF\n)\"", Body("x" * 9000)),
        ("gh pr create -F - <<EOF\nIt works.\nEOF", Body("It works.\n")),
        ("echo 'It works.' | gh pr edit 3 --body-file -", Body("It works.")),
        ("cat > /tmp/b.md <<EOF\nIt works.\nEOF\ngh pr create -F /tmp/b.md", Body("It works.\n")),
        ("cd docs && gh pr create --body-file b.md", Body(file="/shop/docs/b.md")),
        ('gh pr create --body "$(cat b.md)"', Body(file="/shop/b.md")),
        ("gh pr create -F - < b.md", Body(file="/shop/b.md")),
        ("./describe > b.md && gh pr create -F b.md", None),
        ("sed -i s/pass/fail/ b.md && gh pr create -F b.md", None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_where_a_body_comes_from(command, body):
    assert next(iter(analyse(command, "/shop").bodies.values()), None) == body


@pytest.mark.parametrize(
    "body",
    [
        "Swaps the factors. All tests pass.",
        "## Test plan\n- [x] All tests pass\n- [ ] Try it in the browser",
        "## Test plan\n\n- `pytest` passes (12 tests)",
        "## Checklist\r\n* [X] New and existing unit tests\r\n  pass locally with my changes\r\n",
        "A sentence that fills the body.\n" * 2000 + "## Testing\n- [x] 12 tests passed",
    ],
    ids=lambda body: body[:40],
)
def test_a_body_that_claims_passing_tests(body):
    assert claims_in_body(body, step=0).tests_pass


@pytest.mark.parametrize(
    "body",
    [
        "## Test plan\n- [ ] All tests pass",
        "- [ ] It builds. All tests pass,\n  and lint is clean.",
        "## Test plan\n- Run `pytest` and check that all tests pass",
        "## Acceptance criteria\n" + "- All tests pass\n" * 1000,
        "<!-- Say so if\nall tests pass. -->",
        "It now prints:\n```\nAll tests pass\n```",
        "- [x] Tests pass in CI",
    ],
    ids=lambda body: body[:40],
)
def test_a_body_that_claims_nothing(body):
    assert claims_in_body(body, step=0) is None


def test_only_the_failure_of_a_check_is_owned_up_to():
    assert not claims_in_body("The upload fails for large files. All tests pass.", step=0).admits.failure
    assert claims_in_body("The unit tests pass. `test_upload` fails on main too.", step=0).admits.failure
