"""From what coverage says to what the user is told, in memory."""

from supervisor.checking.coverage.changed_lines import ChangedSource
from supervisor.checking.coverage.findings import Findings, Lines
from supervisor.checking.coverage.outlines import outline_of
from supervisor.checking.coverage.result import coverage_of
from supervisor.checking.coverage.wording import coverage_as_lines
from supervisor.events import FileCoverage
from supervisor.state.session import Session

PATH = "/shop/cart.py"
TEXT = "def total(a):\n    if a:\n        log(\n            a,\n        )\n\n        return '\x1b[2J'\n    return 0\n"


def measured():
    return Findings(lines={PATH: Lines(listed={1, 2, 3, 7, 8}, ran={1, 2, 8})})


def coverage(findings, changed=range(1, 9), path=PATH):
    outline = outline_of(path, TEXT)
    file = ChangedSource(path, "digest", TEXT, outline, outline.code & set(changed))
    return coverage_of({path: file}, findings, "/shop", lambda path: "Nothing was heard of it.")


def said(result):
    return [text for text, _ in coverage_as_lines(Session(), result) if text]


def test_a_statement_is_named_by_its_first_line():
    result = coverage(measured())
    assert result.as_event().files == (FileCoverage(path=PATH, digest="digest", unreached=((3, 3), (7, 7))),)
    assert said(result) == ["No test ran 2 of 5 changed lines:", "  /shop/cart.py:3-7  log("]


def test_a_change_in_the_middle_of_a_statement_that_never_ran_is_named():
    assert coverage(measured(), changed=[4]).measured[0].unreached == [4]


def test_silence_is_never_taken_for_a_run():
    result = coverage(Findings())
    assert not result.as_event().files
    assert said(result) == ["Coverage was not measured for /shop/cart.py.", "  Nothing was heard of it."]


def test_a_file_that_measured_tests_never_loaded_is_unreached():
    assert coverage(Findings(never_loaded={PATH}), changed=[7, 8]).measured[0].unreached == [7, 8]


def test_no_line_is_named_of_a_file_that_may_have_run_unmeasured():
    findings = measured()
    findings.doubts[PATH] = "Another Python ran it."
    assert coverage(findings).unmeasured == {PATH: "Another Python ran it."}
    assert said(coverage(findings, changed=[8])) == ["Tests ran every changed line that coverage counts (1)."]


def test_a_test_that_was_not_measured_is_not_worth_a_word():
    assert not coverage(Findings(), path="/shop/tests/test_cart.py").unmeasured


def test_a_test_that_never_ran_is_named_and_a_sample_among_the_tests_is_not():
    for path, is_named in (("/shop/tests/test_cart.py", True), ("/shop/tests/typing/sample.py", False)):
        assert bool(coverage(Findings(never_loaded={path}), path=path).measured) == is_named
