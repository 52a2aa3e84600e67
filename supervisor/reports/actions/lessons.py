"""Actions on what agents have been told and still get wrong: a rule to write or to sharpen, and a guard to add."""

import os
from collections.abc import Iterator, Sequence

from supervisor.files.places import tilde
from supervisor.reports.actions.action import Action, ActionKind, Paste, Subject
from supervisor.reports.actions.benefit import Benefit
from supervisor.reports.actions.commands import open_in_editor, shell_path
from supervisor.reports.corrections import Lesson


def calls_for_action(lesson: Lesson) -> bool:
    """What a rule says already calls for none, unless a guard can hold it, or the user has had to say it since."""
    if lesson.guard or lesson.new_rule:
        return True
    rule = lesson.rule
    return rule is not None and any(saying.time > rule.facet.date for saying in lesson.sayings)


def lesson_actions(lessons: Sequence[Lesson], users_policy_file: str) -> Iterator[Action]:
    for lesson in filter(calls_for_action, lessons):
        yield _action(lesson, users_policy_file)


def _action(lesson: Lesson, users_policy_file: str) -> Action:
    kind: ActionKind = "rule"
    pastes = []
    about_command = command = ""
    if rule := lesson.new_rule:
        pastes.append(Paste(f"Add this line to {tilde(rule.path)}:", rule.line, rule.path))
    if guard := lesson.guard:
        kind = "guard"
        policy_file = guard.policy_file or users_policy_file
        pastes.append(Paste(f"Add this at the end of {tilde(policy_file)}:", guard.toml.rstrip(), policy_file))
        if guard.policy_file:
            about_command = "A project's policy counts once you trust it:"
            command = f"(cd {shell_path(os.path.dirname(guard.policy_file))} && supervisor trust)"
    if lesson.rule and not pastes:
        kind = "unheeded-rule"
        about_command = f"Say it more plainly in line {lesson.rule.line}, or move it up:"
        command = open_in_editor([lesson.rule.path])

    sessions = set(lesson.sessions)
    if lesson.breaches:
        sessions.update(breach.session for breach in lesson.breaches.found)
    return Action(
        kind=kind,
        title=lesson.summary.removesuffix("."),
        benefit=Benefit(sessions=len(sessions)),
        evidence=lesson.evidence,
        subjects=[Subject(lesson.text, lesson.evidence, lesson.rule.path if lesson.rule else "")],
        about_command=about_command,
        command=command,
        pastes=pastes,
    )
