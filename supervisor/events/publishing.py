"""What is known of the commits that a call is about to publish, and what it says of them."""

from supervisor.events.base import Event, Value
from supervisor.events.checks import CheckKind
from supervisor.events.steps import Step


class DoubtedFile(Value):
    """A changed file on whose content a check has failed, or that lacks the evidence which it needs."""

    path: str
    digest: str
    is_failing: bool = False
    is_waived: bool = False  # The user has let that failure go. It only belies a claim that tests pass.
    is_in_work_tree: bool = True  # The work tree holds this very content, so a check that runs now would see it.


class CommitsSeen(Event):
    """The evidence on the commits that one step would publish. It is good for the decision that follows.

    With its defaults it says that nothing is known, as where the step names no commit or runs in no repository.
    """

    kind = "commits-seen"
    step: int
    tree: str = ""
    files: tuple[DoubtedFile, ...] = ()  # The failing ones first, and the waived ones last.
    unlisted: int = 0  # How many more there are.
    since: str = ""  # The commit after which they changed.
    failed_command: str = ""  # The latest run that failed on one of them,
    failed_kind: CheckKind | None = None  # what kind of check it was,
    failed_tests: tuple[str, ...] = ()  # and the first tests that it names.
    uncommitted: tuple[str, ...] = ()  # For a package: the session's changes that no commit has.
    left_out: tuple[str, ...] = ()  # The files whose uncommitted changes the tests of the commits depended on.
    hook_steps: tuple[Step, ...] = ()  # The checks that the step itself runs first, and that stop it if they fail.
    includes_head: bool = False  # What is checked out is among the commits.
    is_own_work: bool = False  # All that is known of their files comes from this session.


class Admitted(Value):
    """What a pull request's body owns up to."""

    failure: bool = False
    untested: bool = False


class BodyClaims(Value):
    """What a pull request's body says of checks. The fields are those of `Claims`, and the text itself is not kept."""

    step: int
    tests_pass: bool = False
    checks_pass: bool = False
    kinds_passed: tuple[CheckKind, ...] = ()
    count: int = 0
    ran_tests: bool = False
    whole_suite: bool = False
    stresses_whole_suite: bool = False
    admits: Admitted = Admitted()
