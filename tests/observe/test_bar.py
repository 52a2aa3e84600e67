"""Counting a file's suppressions. One that gives its reason hides nothing from a reviewer."""

import pytest

from supervisor.observe.bar import bar_of


@pytest.mark.parametrize(
    ("path", "line", "count"),
    [
        ("a.go", "remove(a) //nolint:errcheck,gosec", 1),
        ("a.go", "remove(a) //nolint:gosec // G104: best-effort cleanup", 0),
        ("a.py", "import a  # noqa: F401, E402  # type: ignore", 1),
        ("a.py", "import a  # noqa: F401  It registers itself.", 0),
        ("a.ts", "// eslint-disable-next-line no-console, no-alert", 1),
        ("a.ts", "// eslint-disable-next-line no-console -- a tool", 0),
    ],
)
def test_only_a_suppression_with_no_reason_counts(path, line, count):
    assert bar_of(path, line).suppressions == count
