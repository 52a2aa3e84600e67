"""Cobertura's XML, which coverage.py, gcovr, coverlet, PHPUnit and many more can write."""

import re
from xml.etree import ElementTree

from supervisor.checking.coverage.formats.report import CoverageReport, DamagedReport

# Clover's XML has the same root element, but with `generated`.
_ROOT = re.compile(r"<(?:\w+:)?coverage(?![^>]*\sgenerated\s*=)[\s>]")


def is_its_start(text: str) -> bool:
    return text.lstrip().startswith("<") and _ROOT.search(text) is not None


def read(content: bytes) -> CoverageReport:
    try:
        root = ElementTree.fromstring(content)  # It fetches no DTD, and expat bounds what entities expand to.
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise DamagedReport(f"it is no well-formed XML: {error}") from None
    report = CoverageReport(bases=[(source.text or "").strip() for source in root.iterfind("{*}sources/{*}source")])
    for entry in root.iterfind(".//{*}class[@filename]"):  # A file with several classes has several.
        name = entry.attrib["filename"].strip()
        lines = report.lines_of(name)
        for line in entry.iterfind(".//{*}line"):
            try:
                lines.add([int(line.attrib["number"])], ran=float(line.attrib["hits"]) != 0)
            except (KeyError, ValueError):
                raise DamagedReport(f"a line of {name} lacks a `number` or `hits` in digits") from None
    return report
