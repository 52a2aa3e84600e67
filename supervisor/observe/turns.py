"""Observing the two ends of a turn: the user's prompt, and the agent's final message."""

import re

from supervisor.events import UNKNOWN, Event, FileRead, LintReported, Prompted, Step, Stopping
from supervisor.events.activity import Prompt, Stop
from supervisor.evidence.claims import Claims
from supervisor.evidence.debt import owed
from supervisor.observe.lint_reports import asks_for_a_lint_fix
from supervisor.observe.observation import Observation
from supervisor.observe.vantage import MAX_SEARCHED, Vantage
from supervisor.text.redact import ending, excerpt
from supervisor.text.wording import has_question_mark

# How many characters of each the log keeps.
MAX_PROMPT = 2000
MAX_MESSAGE = 3000
MAX_EXCUSE = 300

# `supervisor: skip`, unless quotes or backticks show that it is only being talked about.
SKIP = re.compile(r"(?<![`\"'\w])supervisor: ?skip\b(?![`\"'])", re.IGNORECASE)
# A line such as `**UNVERIFIED:** the database is down`, but not our own template with its `<why>`.
EXCUSE = re.compile(r"^[ \t>*_`-]*UNVERIFIED[*_`]*:[*_` \t]*(?!<why>)([^\s*_`].*)", re.MULTILINE)
CODE_BLOCK = re.compile(r"^ *```.*?(?:^ *```|\Z)", re.MULTILINE | re.DOTALL)


def observe_prompt(prompt: Prompt, vantage: Vantage) -> Observation:
    """The client shows the agent each file that a prompt mentions, so those count as read."""
    evidence: list[Event] = []
    for mention in prompt.mentions:
        path = vantage.resolve(mention.path)
        facts = vantage.world.file(path)
        is_text_file = facts.lines is not None
        # With no disk to ask, `@notes.md` is taken for a file, and `@alice` is not.
        looks_like_a_file = facts.digest == UNKNOWN and "." in mention.path
        if is_text_file or looks_like_a_file:
            evidence.append(
                FileRead(path=path, digest=facts.digest, ranges=mention.ranges, lines=facts.lines, via="mention")
            )

    text = prompt.text[:MAX_SEARCHED]
    is_from_a_person = not (prompt.by_agent or vantage.agent)
    prompted = Prompted(
        agent=vantage.agent,
        text=excerpt(text, MAX_PROMPT),
        words=vantage.state.policy.trigger_words_in(text),
        skip=is_from_a_person and _asks_to_skip(text),
        is_question=has_question_mark(text),
        by_agent=not is_from_a_person,
        turn=prompt.turn,
    )
    if asks_for_a_lint_fix(text):
        evidence.append(LintReported(agent=vantage.agent))
    return Observation(prompted, evidence)


def _asks_to_skip(text: str) -> bool:
    return "supervisor:" in text.lower() and SKIP.search(text) is not None  # The pattern is slow on a long prompt.


def observe_stop(stop: Stop, vantage: Vantage) -> Observation:
    """Keep the prose of a final message, in which gates look for claims, and refresh what the stop is judged on."""
    evidence: list[Event] = []
    if not vantage.agent:
        evidence += vantage.look_at_untested_changes(also=owed(vantage.state).standings)

    prose = CODE_BLOCK.sub("", stop.message[-MAX_SEARCHED:])
    running_lines = [vantage.analyse(command) for command in stop.commands]
    message = _shortened(prose)
    stopping = Stopping(
        agent=vantage.agent,
        message=message,
        disowns_failures=bool(vantage.state.checks.red) and Claims.of(message).admits.blames_elsewhere,
        excuse=_excuse_in(prose),
        tasks=stop.tasks,
        commands=tuple(line.text for line in running_lines if any(map(_may_check, line.steps))),
        cwd=vantage.cwd,
        planning=stop.planning,
    )
    return Observation(stopping, evidence)


def _may_check(step: Step) -> bool:
    return step.check is not None or step.runs_owed_checks


def _shortened(prose: str) -> str:
    """A long message loses its middle, since claims stand at its start as often as at its end."""
    if len(prose) > MAX_MESSAGE:
        half = MAX_MESSAGE // 2
        prose = f"{excerpt(prose, half)}\n{ending(prose, half - 1)}"
    return excerpt(prose.strip(), MAX_MESSAGE)


def _excuse_in(prose: str) -> str:
    match = EXCUSE.search(prose)
    if match is None:
        return ""
    return excerpt(match[1].strip("*_` \r"), MAX_EXCUSE)
