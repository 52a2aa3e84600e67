"""One page in the terminal, as Markdown and as HTML."""

import os
import re

import pytest
from markdown_it import MarkdownIt

from supervisor.cli import pages
from supervisor.reports.html import render_html
from supervisor.reports.markdown import render_markdown
from supervisor.reports.page import Card, CardItem, CardStep, Page, Section, Table

COMMAND = "supervisor prune " + "~/.claude/skills/a-long-name " * 5 + "--apply"
ODD_TEXTS = [
    "<img src=x>",
    "`<img src=x>`",
    "``<img src=x>`",
    "`a|<img src=x>`",
    "`a\\`<img src=x>`",
    "```\n<img src=x>",
]


def page_with(text, code=COMMAND):
    """Make a page that has a text in every place for prose."""
    card = Card(text, "3 faults", text, [CardItem("name", text)], [CardStep(text, code)])
    table = Table(("what", "size"), [(text, None)])
    return Page("Report", [Section("All", [text], table, cards=[card], footnote=text)])


def as_html(markdown):
    return MarkdownIt().enable("table").render(markdown)


@pytest.mark.parametrize("render", [render_html, lambda page: as_html(render_markdown(page))], ids=["html", "markdown"])
def test_code_is_code_and_other_text_is_text_in_every_place(render):
    shown = render(page_with("Run `a <b>` now."))
    assert shown.count("<code>a &lt;b&gt;</code>") == 7
    assert "&lt;code&gt;" not in shown
    assert ">unknown</td>" in shown
    for text in ODD_TEXTS:
        assert "<img" not in render(page_with(text, code=text)), text


@pytest.mark.parametrize("width", [80, 120])
def test_a_terminal_wraps_prose_and_never_a_command(width, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setattr("shutil.get_terminal_size", lambda: os.terminal_size((width, 24)))
    pages.print_page(page_with("Some words \x1b[2J and `a short command`. " * 9), row_limit=12)
    shown = capsys.readouterr().out
    lines = re.sub(r"\x1b\[\d+m", "", shown).splitlines()
    assert [line.strip() for line in lines if len(line) > width] == [COMMAND]
    assert "\x1b[2J" not in shown


def test_a_table_gives_up_the_width_of_its_headings_before_that_of_its_numbers(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setattr("shutil.get_terminal_size", lambda: os.terminal_size((80, 24)))
    table = Table(["tokens in each"] * 7, [[1_234_567] * 7])
    pages.print_page(Page("Report", [Section("", table=table)]), row_limit=None)
    assert capsys.readouterr().out.count("1,234,567") == 7


def test_the_short_form_names_every_action_and_says_what_it_leaves_out(capsys):
    items = [CardItem(f"skill {number}", "Unused.") for number in range(30)]
    cards = [Card(f"Action {number}", "1 fault", "", items) for number in range(1, 15)]
    page = Page("Report", [Section("What to do", cards=cards)])
    pages.print_page(page, row_limit=12)
    short = capsys.readouterr().out
    assert "14. Action 14 (1 fault)" in short
    assert short.count("`--all` lists 26 more.") == 10
    pages.print_page(page, row_limit=None)
    assert capsys.readouterr().out.count("skill 29") == 14
