"""What needs no action, in a line for each kind. The report's tables have it in full."""

from collections import Counter
from collections.abc import Iterator, Sequence

from supervisor.files.places import tilde
from supervisor.reports.actions.lessons import calls_for_action
from supervisor.reports.audit_entry import AuditEntry
from supervisor.reports.figures import MAX_NAME_LENGTH
from supervisor.reports.report import Report
from supervisor.text.wording import counted, listed, one_line

_MAX_NAMED = 4


def describe_the_rest(report: Report) -> Iterator[str]:
    used = [entry for entry in report.entries if entry.status == "used" and entry.facet.kind != "hook"]
    if used:
        yield f"In use: {_names(sorted(used, key=lambda entry: -entry.uses))}."
    idle = report.idle_entries
    if needed := [entry for entry in idle if entry.advice != "wait" and not entry.facet.plugin]:
        yield f"Unused, but needed or marked to keep: {_names(needed)}."
    if in_plugins := [entry for entry in idle if entry.advice != "wait" and entry.facet.plugin]:
        yield f"Unused, but part of a plugin that stays: {_names(in_plugins)}."
    waiting = [entry for entry in idle if entry.advice == "wait"]
    if young := [entry for entry in waiting if entry.facet.delivery != "scoped"]:
        yield f"Too early to tell: {_names(young)}."
    if scoped := [entry for entry in waiting if entry.facet.delivery == "scoped"]:
        paths = listed((tilde(entry.facet.path) for entry in scoped), _MAX_NAMED)  # Many share a name.
        yield f"Loaded only with certain files, and no load is on record: {paths}."
    if report.put_aside:
        yield f"Not offered by the client, but put aside on purpose or part of a plugin: {_names(report.put_aside)}."
    if used_elsewhere := [absent for absent in report.absent if absent.uses]:
        yield f"Used, but not on disk: {listed((tilde(absent.name) for absent in used_elsewhere), _MAX_NAMED)}."
    if offered := _unused_elsewhere(report):
        sizes = [f"{tilde(name)} {tokens:,}" for name, tokens in offered.most_common()]
        yield f"Unused so far and not on disk, with their tokens a request: {listed(sizes, _MAX_NAMED)}."
    if heard := sorted((gate for gate in report.gates if gate.objections), key=lambda gate: -gate.objections):
        yield f"Objections: {listed((f'{gate.gate} {gate.objections:,}' for gate in heard), _MAX_NAMED)}."
    if settled := [lesson for lesson in report.corrections if not calls_for_action(lesson)]:
        bans = listed((f'"{one_line(lesson.text, MAX_NAME_LENGTH)}"' for lesson in settled), limit=2)
        yield f"In a rule already, with no case for a new guard: {bans}."
    if notes := report.notes:
        yield f"Lint has {counted(len(notes), 'note')}, on matters of taste or on plugins."


def _unused_elsewhere(report: Report) -> Counter[str]:
    """Return the tokens of what is still offered with no file here, and in no action. A plugin's parts count as one."""
    in_actions = {subject.name for action in report.actions for subject in action.subjects}
    tokens: Counter[str] = Counter()
    for absent in report.absent:
        if absent.is_current and not absent.uses and in_actions.isdisjoint((absent.name, absent.plugin)):
            tokens[absent.plugin or absent.name] += absent.tokens or 0
    return tokens


def _names(entries: Sequence[AuditEntry]) -> str:
    return listed((one_line(entry.facet.name, MAX_NAME_LENGTH) for entry in entries), _MAX_NAMED)
