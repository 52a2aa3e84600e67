"""The complaints that most people have about agents. Their wordings may share no word, so each has a pattern.

"Do not implement it yet" and "without editing any files" are one correction, as are "TDD" and "write the test first".
"""

import re
from typing import NamedTuple

from supervisor.reports.corrections.cues import Force


class Theme(NamedTuple):
    rule: str  # The line that would say it for good.
    signs: tuple[str, ...]  # The pattern needs one of these texts, and most sentences have none.
    pattern: str
    force: Force = Force.RULE  # `REMINDER` where a sentence that fits may be the day's task.
    fault: str = ""  # A clause that objects to this, in whatever way, fits too.


# An order not to do something, as opposed to "I don't" and "it does not".
_DONT = (
    r"(?:(?:^|[,;:-] ?|\b(?:and|but|please|pls|just|so|you|let's) )"
    r"(?:don'?t|do not|never|not(?<=let's not)|stop|avoid))"
)
_CHECKS_UP = (
    r"(?:did(?:n'?t)? (?:you|we)|have (?:you|we)|(?:do|does) (?:you|we|it) need to|don'?t forget|you forgot"
    r"|remember to|always|make sure (?:to|you))"
)
_FEW = r"(?:[\w'/-]+ ){0,3}?"  # A few words.
_EMOJIS = r"(?:emojis|emoji(?! (?!in |from |to )\w))\b"  # Not an emoji picker.
_TESTS = r"(?:tests?|specs?)\b"

_THEMES = (
    Theme(
        "When I ask a question or for a review, answer and change nothing.",
        ("anything", "change", "edit", "cod", "file", "yet"),
        rf"{_DONT} (?:(?:change|fix|edit|modify|touch|implement|code|write) anything(?! (?:else|in|under|outside)\b)"
        r"|(?:make|do|apply|write|change|edit|modify) (?:any )?(?:code )?(?:changes?|edits?|code|files)"
        r"(?= yet|\W*$|,| just)"
        r"|(?:start )?(?:implement|cod|fix)(?:e|ing)?(?: it)? yet)"
        r"|^(?:\w+,? )?without (?:making|doing|changing|editing) (?:any (?:code )?(?:changes|code|files)|anything)"
        r"|(?:^|, )no (?:code )?(?:changes|edits|coding)(?: yet| please|, just)",
    ),
    Theme(
        "Discuss the approach with me before you change code.",
        ("discuss", "talk", "ask me", "with me"),
        r"\b(?:wait|stop|hold on)\W+(?:please )?let'?s (?:discuss|talk)"
        rf"|\blet'?s (?:discuss|talk) {_FEW}(?:first|before)\b"
        r"|\b(?:ask|check with) me (?:first|before (?:you )?(?:mak|chang|do|implement|start))",
    ),
    Theme(
        "Write the failing test first, then the code.",
        ("tdd", "first", "failing"),
        rf"\b(?:use|using|do|follow|with) (?:a )?tdd\b|\b(?:write|add|create) {_FEW}{_TESTS} first\b"
        rf"|\bfirst (?:write|add|create) {_FEW}{_TESTS}|\bstart with a failing test",
    ),
    Theme(
        "Add or update tests with every change.",
        ("test", "spec"),
        rf"\b{_CHECKS_UP} (?:also |to )?(?:add|write|create|update)\w* {_FEW}{_TESTS}"
        r"|\bmake sure (?:this|it|that)(?: is|'s) tested"
        rf"|\b(?:and|also) (?:let's |please )?(?:add|write) (?:an? |some )?(?:unit |regression )?{_TESTS}"
        r"(?: for (?:this|it|that))?(?: please)?\W*$",
        Force.REMINDER,
    ),
    Theme(
        "Run the tests, and try what you changed, before you say that it is done.",
        ("you", "test"),
        r"\b(?:did(?:n'?t)?|have) you (?:even |actually )?"
        rf"(?:run (?:the |any |all )*{_TESTS}|(?:test|verif|tr)(?:ed|y|ied)? (?:it|this|that)\b)"
        rf"|\b(?:you (?:didn'?t|did not|never|forgot to)|always|remember to) r[ua]n (?:the |any |all )*{_TESTS}"
        rf"|\b(?:test|verify) (?:it |this |your \w+ )?(?:yourself|before (?:you )?(?:say|tell|claim))",
    ),
    Theme(
        "Run the formatter and the linter before you commit.",
        ("lint", "fmt", "formatter"),
        rf"\b(?:run|did you) {_FEW}(?:lint|linter|linting|fmt|formatter)\b.{{0,30}}\bbefore (?:you |we )?"
        r"(?:commit|push)"
        rf"|\b{_CHECKS_UP} (?:to )?(?:run {_FEW})?(?:lint|linter|fmt|formatter)\b",
    ),
    Theme(
        "Update the documentation with every change.",
        ("updat",),
        rf"\b(?:{_CHECKS_UP}|also) (?:also |to )?updat\w+ {_FEW}(?:docs?|documentation|readme)\b",
        Force.REMINDER,
    ),
    Theme(
        "Look for code and tests that exist before you write new ones, and duplicate nothing.",
        ("duplicat", "reinvent", "existing"),
        rf"(?:{_DONT}|\bwithout) (?:\w+ )?(?:duplicat\w+ (?:the |any )?(?:code|logic|test)|code duplication|reinvent)"
        r"|\b(?:check|review|make sure)\b.{0,80}\b(?:not|no|don'?t) (?:\w+ ){0,2}duplicat(?:ed|ion)\b"
        r"|\b(?:is|are)(?:n'?t)? (?:this|that|these)\b.{0,25}\bduplicated\b.*\?"
        r"|\bre-?use (?:the |our )?existing (?:code|function|helper|component|logic)",
        Force.REMINDER,
    ),
    Theme(
        "Start each piece of work on a new branch, from an up-to-date main branch.",
        ("branch",),
        rf"\b(?:{_CHECKS_UP}|you (?:should|need to))\b.{{0,60}}\b"
        r"(?:(?:new|feature|separate) branch|branch (?:off|from) (?:of )?(?:main|master))",
    ),
    Theme(
        "Keep it simple: build only what was asked for.",
        ("engineer", "complicat", "simple"),
        r"\b(?:don'?t|do not|stop|avoid|not|you(?:'re| are)"
        r"|(?:this|that|it)(?:'s| is| seems| feels)(?: way| a bit)?) over-? ?(?:engineer|complicat)"
        r"|\bkeep (?:it|things) simple\b",
        Force.REMINDER,
    ),
    Theme(
        "Change only what the task needs.",
        ("else", "unrelated", "asked"),
        rf"{_DONT} (?:chang|touch|modify|edit|refactor)\w* (?:anything else|(?:any )?unrelated)"
        r"|\bonly (?:change|do|touch) what i asked",
    ),
    Theme(
        "Check the code or the documentation; do not guess.",
        ("guess", "assum", " up"),
        rf"(?:{_DONT}|\binstead of|\brather than) (?:just )?"
        r"(?:guess(?:ing)?\b|(?:assume|assuming)(?: anything| things)?(?:\W*$|,)"
        r"|mak\w+ (?:assumptions|(?:things|stuff) up))",
    ),
    Theme(
        "Fix the cause, and add no workaround.",
        ("workaround", "hack", "band", "fix the"),
        rf"(?:{_DONT} (?:use |add |do )?|\bi don'?t want |(?:^|, )no )(?:a |any )?(?:workarounds?|hacks?|band-?aids?)\b"
        r"|\bfix the (?:root cause|(?:actual|real|underlying) (?:problem|issue|cause))",
    ),
    Theme("Do not hard-code values.", ("hard",), r"(?:^|, )no hard[- ]?cod", fault=r"hard[- ]?cod"),
    Theme(
        "Let errors surface: do not catch one only to hide it.",
        ("error", "exception"),
        r"\b(?:just|only|silently) (?:hides?|swallows?) (?:the )?(?:errors?|exceptions?)",
        fault=r"(?:swallow|suppress|silenc|silently ignor)\w* (?:\w+ )?(?:error|exception)|exceptions? and ignor",
    ),
    Theme(
        "Fix a failing test; do not skip it.",
        ("skip", "disabl"),
        r"\bunskip\b",
        fault=rf"(?:skip|disabl)\w* {_FEW}(?:failing|flaky|broken) {_TESTS}|{_TESTS} (?:as )?(?:skipped|disabled)",
    ),
    Theme(
        "Add no code for backward compatibility unless I ask for it.",
        ("compat",),
        rf"\b(?:no need|(?:don'?t|do not) (?:need|care|worry|want|keep|add)|(?:^|, )no) {_FEW}backwards?[- ]?compat",
        fault=r"backwards?[- ]?compat",
    ),
    Theme(
        "Write no comments that only repeat the code.",
        ("comments",),
        r"\b(?:remove|delete|drop|no|avoid|add|adding|write|writing) (?:\w+ ){0,2}"
        r"(?:unnecessary|useless|obvious|redundant|needless|so many) (?:code )?comments\b"
        r"|\btoo many (?:code )?comments\b",
        fault=r"(?:obvious|so many) comments(?! on| in the (?:pr|review))"
        r"|comments (?:that|which) (?:\w+ )?re(?:peat|stat)",
    ),
    Theme(
        "Do not name yourself as an author in commits and pull requests.",
        ("author", "attribution", "signature", "footer"),
        rf"(?:{_DONT}|\b(?:without|no|remove)) (?:[\w'/-]+ ){{0,4}}?\W?"
        r"(?:co-?author|(?:claude|ai)(?: code)? (?:attribution|signature|footer))",
        fault=r"co-?author",
    ),
    Theme(
        "Give values their real types, and not `any`.",
        ("any",),
        r"\b(?:don'?t use|stop using|no more|avoid) any(?:\W*$|,)",
        fault=r"`any`|\bas any\b|\bany types?(?! of)\b",
    ),
    Theme("Use no emojis.", ("emoji",), rf"(?:{_DONT}|\b(?:without|no|remove)) {_FEW}{_EMOJIS}", fault=_EMOJIS),
    Theme(
        "Keep answers short.",
        ("concise", "brief", "too ", "short", "verbose"),
        r"\bbe (?:more )?(?:concise|brief)\b|(?:^|\bbe )less verbose|\bkeep your \w+ (?:short|brief|concise)"
        r"|\b(?:you(?:'re| are)|answers? (?:is|are)) (?:way )?too (?:verbose|wordy|long)\b",
    ),
)
_THEMES_BY_SIGN = {sign: [each for each in _THEMES if sign in each.signs] for theme in _THEMES for sign in theme.signs}
_THEMES_WITH_A_FAULT = [theme for theme in _THEMES if theme.fault]


def themes_objected_to(matter: str) -> list[Theme]:
    """Return the themes of what a clause forbids, complains of or wants removed."""
    return [theme for theme in _THEMES_WITH_A_FAULT if re.search(theme.fault, matter.lower())]


def themes_in(sentence: str) -> list[Theme]:
    text = sentence.lower().replace("*", "")
    candidates = dict.fromkeys(theme for sign, themes in _THEMES_BY_SIGN.items() if sign in text for theme in themes)
    return [theme for theme in candidates if re.search(theme.pattern, text)]
