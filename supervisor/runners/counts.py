"""Reading a project's own test script, which follows no runner's format but counts its tests in one of the usual ways.

    7 passed, 0 failed        7/7 passed        PASS: 7  FAIL: 0        ALL TESTS PASSED        1..7 (TAP)

Scripts print anything, so a line counts only where it holds little else.
"""

import re
from collections import Counter
from collections.abc import Mapping

from supervisor.runners.outputs import MAX_FAILING_NAMES, OutputReading, shows_a_crash
from supervisor.text.options import names

_MAX_LINES = 400
_MAX_LINE = 120
_MAX_OTHER_WORDS = 1
_MAX_GAP = 2  # Counts that stand a line each still belong together.

_OUTCOME = r"(pass|fail|error|skip)(?:ed|ped|ing|es|ures?|s)?"
_UNIT = r"(?:(?:tests?|checks?|cases?|assertions?|scenarios?) )?"
_NUMBER = r"(\d{1,6})"
_OUT_OF = r" ?(?:/|of|out of) ?"
# `7/9 tests passed` or `passed: 7/9`
_SHARE = re.compile(
    rf"(?<![\d.]){_NUMBER}{_OUT_OF}{_NUMBER} {_UNIT}(?:all )?pass\w*|\bpassed:? +{_NUMBER}{_OUT_OF}{_NUMBER}"
)
# `failed: 2`, `FAIL=2`, `FAIL (2)` or `# fail 2`. But `PASS: 3 items add up` is about one test.
_LABELLED = re.compile(
    rf"\b{_OUTCOME}(?: ?[:=(] *| +){_NUMBER}\)?(?= *(?:$|[^\w .]|(?:pass|fail|error|skip|total|warn)))"
)
# `2 tests failed`
_COUNTED = re.compile(rf"(?<![\w.#]){_NUMBER} {_UNIT}{_OUTCOME}\b")
# `Test 3 passed` and `Step 2/5 passed` number a test, and count none.
_ONE_TEST = re.compile(r"\b(?:test|step|case|check|scenario) #?\d")
# So does `Item 3 failed`, unless the word in front belongs to a summary.
_WORD_BEFORE_A_COUNT = re.compile(r"\b([a-z]+) #?\d+ (?:passed|failed)\b")
_IN_WORDS = re.compile(r"\b(all|some) (?:\w+ ){0,2}(passed|failed)\b")
_SUMMARY_WORDS = names(
    "result results summary total test tests suite suites check checks done final in of out ms seconds and with all "
    "ran run info ok smoke integration packages ignored filtered warning warnings"
)

# `ok 1 - sums # SKIP no database`, and the plan: `1..7`.
_TAP_RESULT = re.compile(r"^(not )?ok \d+ ?(?:- )?([^#\n]*)(?:# *(skip|todo))?", re.MULTILINE | re.IGNORECASE)
_TAP_PLAN = re.compile(r"^1\.\.(\d{1,6})\b", re.MULTILINE)
# `FAIL: sums`, `[FAIL] sums`, or a cross in front.
_FAILED_TEST = re.compile(
    r"^ *(?:[✗✘❌] +(?:FAIL\w*:? )?|\[FAIL\w*\] |FAIL(?:ED)?:? ) *([^\W\d].{0,100})", re.MULTILINE
)


def read_counts(text: str) -> OutputReading:
    """What the counts in some output say. Nothing, where they disagree or the script crashed behind them."""
    reading = _read_tap(text)
    if reading.says:
        return reading

    lines = [line for line in text.split("\n") if line.strip()][-_MAX_LINES:]
    counts_by_line = {number: counts for number, line in enumerate(lines) if (counts := _counts_in(line.lower()))}
    summary = _last_summary(counts_by_line)
    if not {"pass", "fail"} & set(summary):
        return OutputReading()
    reading = _reading_of(summary)
    if reading.says == "bad":
        reading.failing = list(dict.fromkeys(_FAILED_TEST.findall(text)))[:MAX_FAILING_NAMES]
        return reading
    failed_earlier = any(counts.get("fail") for counts in counts_by_line.values())
    if failed_earlier or shows_a_crash("\n".join(lines[max(counts_by_line) + 1 :])):
        return OutputReading()
    return reading


def _read_tap(text: str) -> OutputReading:
    results = _TAP_RESULT.findall(text)
    failing = [name.strip() for failed, name, directive in results if failed and not directive]
    skipped = len([directive for _, _, directive in results if directive])
    is_complete = str(len(results)) in _TAP_PLAN.findall(text)
    if not failing and not is_complete:
        return OutputReading()
    reading = _reading_of({"pass": len(results) - len(failing) - skipped, "fail": len(failing), "skip": skipped})
    reading.failing = [name for name in dict.fromkeys(failing) if name][:MAX_FAILING_NAMES]
    return reading


def _counts_in(line: str) -> dict[str, int | None]:
    """How many tests a line says to have passed, failed and so on. None stands for "all" or "some"."""
    if len(line) > _MAX_LINE or ("pass" not in line and "fail" not in line and "skip" not in line):
        return {}
    words_in_front = set(_WORD_BEFORE_A_COUNT.findall(re.sub(rf"\b{_OUTCOME}(?= \d)", "", line)))
    if _ONE_TEST.search(line) or not words_in_front <= _SUMMARY_WORDS:
        return {}
    counts: Counter[str] = Counter()
    rest = line
    if share := _SHARE.search(line):
        passed, total = (int(digits) for digits in share.groups() if digits)
        counts["pass"] = passed
        rest = _SHARE.sub("", line)

    labelled = _LABELLED.findall(rest)
    counted = [(outcome, digits) for digits, outcome in _COUNTED.findall(rest)]
    # `pass 7 fail 0` and `7 pass 0 fail` each hold one pair in the other order too.
    for outcome, digits in max(labelled, counted, key=len):
        counts[outcome.replace("error", "fail")] += int(digits)
    if share and "fail" not in counts:
        counts["fail"] = max(total - passed - counts["skip"], 0)

    found: dict[str, int | None] = dict(counts)
    if not found and (in_words := _IN_WORDS.search(line)) and in_words.groups() != ("some", "passed"):
        found = {in_words[2].removesuffix("ed"): None}
        rest = _IN_WORDS.sub("", line)
    other_words = set(re.findall(r"[a-z]{2,}", re.sub(_OUTCOME, "", rest))) - _SUMMARY_WORDS
    if len(other_words) > _MAX_OTHER_WORDS:
        return {}
    return found


def _last_summary(counts_by_line: dict[int, dict[str, int | None]]) -> dict[str, int | None]:
    """The counts of the last lines that belong together. The later of two counts stands, and any before a mere word."""
    summary: dict[str, int | None] = {}
    below = max(counts_by_line, default=0)
    for number in reversed(counts_by_line):
        if below - number > _MAX_GAP:
            break
        below = number
        for outcome, count in counts_by_line[number].items():
            if summary.get(outcome) is None:
                summary[outcome] = count
    return summary


def _reading_of(counts: Mapping[str, int | None]) -> OutputReading:
    reading = OutputReading(passed=counts.get("pass"), failed=counts.get("fail"), skipped=counts.get("skip"))
    if counts.get("fail", 0) != 0:
        reading.says = "bad"
    elif reading.passed == 0:
        reading.says = "empty"
    else:
        reading.says = "good"
    return reading
