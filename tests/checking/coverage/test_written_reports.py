"""LCOV, Cobertura and the other reports that a check writes by itself."""

import os
import time

import pytest

from supervisor.checking.coverage import written_reports
from supervisor.checking.coverage.changed_lines import ChangedSource
from supervisor.checking.coverage.findings import Findings, Lines, Site
from supervisor.checking.coverage.outlines import outline_of

SOURCE = "one()\ntwo()\n"
LCOV = "TN:\nSF:{name}\nFN:1,one\nDA:1,1e+06,checksum\nDA:2,0\nLF:2\nend_of_record\n"
COBERTURA = """<?xml version="1.0" ?>
<!DOCTYPE coverage SYSTEM "coverage-04.dtd">
<coverage line-rate="0.5"><sources>{sources}</sources><packages><package><classes>
<class filename="{name}"><lines><line number="1" hits="0"/><line number="2" hits="0"/></lines></class>
<class filename="{name}"><lines><line number="1" hits="3"/></lines></class>
</classes></package></packages></coverage>
"""
ISTANBUL = (
    '{"src/cart.rb": {"path": "src/cart.rb", "s": {"0": 1, "1": 0}, '
    '"statementMap": {"0": {"start": {"line": 1}}, "1": {"start": {"line": 2}}}}}'
)
FIRST_RAN = Lines(listed={1, 2}, ran={1})


def lcov(name="src/cart.rb"):
    return LCOV.format(name=name)


def cobertura(name="src/cart.rb", sources=()):
    return COBERTURA.format(name=name, sources="".join(f"<source>{source}</source>" for source in sources))


@pytest.fixture
def read(tmp_path):
    """A function that takes a report, and returns its lines for the changed `src/cart.rb`, or else the obstacle."""
    tree = tmp_path.resolve()
    for name in ("src/cart.rb", "lib/cart.rb"):
        (tree / name).parent.mkdir()
        (tree / name).write_text(SOURCE)
    path = f"{tree}/src/cart.rb"
    file = ChangedSource(path, "digest", SOURCE, outline_of(path, SOURCE), frozenset({1, 2}))

    def write_and_read(content, name="build/report.info", encoding="utf-8", age=0):
        started = time.time() - 60
        report = tree / name
        report.parent.mkdir(exist_ok=True)
        report.write_bytes(content.replace("TREE", str(tree)).encode(encoding))
        os.utime(report, (time.time() - age,) * 2)
        findings = Findings()
        written_reports.collect(Site(str(tree), str(tree), {path: file}, tree), int(started * 1e9), findings)
        return findings.lines.get(path) or findings.obstacles.get(path)

    return write_and_read


@pytest.mark.parametrize("content", [lcov(), cobertura(), ISTANBUL])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_is_known_by_its_content_however_it_was_saved(read, content, encoding):
    assert read(content.replace("\n", "\r\n"), name="out/coverage", encoding=encoding) == FIRST_RAN


@pytest.mark.parametrize(
    "name",
    [
        "TREE/src/cart.rb",
        "./src/cart.rb",
        "../src/cart.rb",
        "src\\cart.rb",
        "/app/src/cart.rb",
        "file://TREE/src/cart.rb",
    ],
)
def test_a_file_is_found_however_it_is_named(read, name):
    assert read(lcov(name)) == FIRST_RAN


def test_cobertura_names_files_from_its_sources(read):
    assert read(cobertura("cart.rb", ["TREE/src"])) == FIRST_RAN


@pytest.mark.parametrize(
    "content",
    [
        lcov("lib/cart.rb"),
        lcov("/gems/vendor/src/cart.rb"),
        cobertura("cart.rb", ["TREE/lib"]),
        cobertura("cart.rb", ["TREE/src", "TREE/lib"]),
    ],
)
def test_another_file_of_the_same_name_vouches_for_nothing(read, content):
    assert read(content) is None


def test_a_report_from_before_the_check_is_not_read(read):
    assert read(lcov(), age=3600) is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lcov().removesuffix("end_of_record\n"), "no `end_of_record`"),
        (lcov().replace("DA:2,0", "DA:2,none"), "line 5"),
        (lcov().replace("DA:2,0", "DA:40,1"), "other content"),
        (cobertura()[:-30], "no well-formed XML"),
        (cobertura().replace(' hits="3"', ""), "`hits`"),
        (ISTANBUL[:-3], "not Istanbul's JSON"),
        ("mode: set\nshop/cart.go:1.1,", "line 2"),
    ],
)
def test_a_damaged_report_is_named_and_counts_for_nothing(read, content, cause):
    reason = read(content)
    assert reason.startswith("build/report.info ") and cause in reason


def test_any_languages_fresh_report_is_read_once(shop_with):
    files = {"src/cart.rb": "one()\n", "sample": lcov(), "test.sh": "cat sample > lcov.info\n", "lcov.info": lcov()}
    shop = shop_with(files)
    shop.declare("sh test.sh")
    assert shop.cover({"src/cart.rb": SOURCE})["unreached"] == {"src/cart.rb": [2]}

    result = shop.cover({"test.sh": "true\n"})  # The report is still there.
    assert not result["unreached"] and "LCOV or Cobertura" in result["unmeasured"]["src/cart.rb"]
