"""Wording the two things that a lesson can offer: a line for an instruction file, and `[[guards]]` for a policy."""

import json
from collections.abc import Mapping, Sequence

from supervisor.clients import CLIENTS, default_client
from supervisor.clients.facet import Facet
from supervisor.gates import own_guards
from supervisor.policy.models import Guard
from supervisor.reports.corrections.cues import Force
from supervisor.reports.corrections.directives import is_timeless, without_openers
from supervisor.reports.corrections.lesson import QUOTING, NewRule
from supervisor.reports.corrections.repeats import Correction
from supervisor.shell.git import looking_forms
from supervisor.text.wording import as_sentence, one_line, printable

_MAX_MESSAGE = 200


def wording_of(correction: Correction) -> str:
    """A correction as a rule would put it, or else in the user's own words."""
    meaning = correction.meaning
    if meaning.ban and meaning.ban.is_daily_work and meaning.line:
        return f"{meaning.line.removesuffix('.')} unless I ask."
    own_words = without_openers(correction.text).rstrip(".!\\ ")
    if meaning.line and (meaning.theme or meaning.force >= Force.REMINDER):
        return printable(meaning.line)
    if meaning.force >= Force.REMINDER and is_timeless(own_words):
        return printable(as_sentence(own_words))
    # A request does not say when it is due, and a complaint is no order. Quoted, they claim no more than they say.
    return printable(f'{QUOTING}"{meaning.line.removesuffix(".") or own_words}".')


def new_rule_for(correction: Correction, project: str, client_name: str, facets: Sequence[Facet]) -> NewRule:
    """The line goes into the client's instruction file: the project's, or without one the user's own."""
    client = CLIENTS.get(client_name) or default_client()
    folder = project or str(client.folder())
    path = f"{folder}/{client.instruction_file}"
    loaded = [
        facet.path
        for facet in facets
        if (facet.kind, facet.delivery, facet.project) == ("instructions", "always", project)
        and client.name in facet.clients
        and facet.path.startswith(f"{folder}/")
        and facet.path.rpartition("/")[2] in (client.instruction_file, "AGENTS.md")
    ]
    if loaded and path not in loaded:
        path = loaded[0]
    return NewRule(path, f"- {wording_of(correction)}")


def guards_as_toml(guards: Sequence[Guard], message: str) -> str:
    """The daemon writes the monthly report, and has no memory to spare for a library that writes TOML."""
    tables = []
    for guard in guards:
        values = {
            "command": guard.command,
            "path": guard.path,
            "branch": guard.branch,
            "mode": guard.mode,
            "message": printable(one_line(message, _MAX_MESSAGE)),
        }
        tables.append(_table("guards", values))
        if looks := looking_forms(guard.command or ""):
            tables.append(_table("allow", {"gate": own_guards.GATE.name, "guard": guard.command, "commands": looks}))
    return "\n".join(tables)


def _table(name: str, values: Mapping[str, object]) -> str:
    # JSON's printable strings, and its lists of them, are TOML's too.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items() if value]
    return f"[[{name}]]\n" + "".join(lines)
