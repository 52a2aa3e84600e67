"""Claude Code."""

from supervisor.clients import adapter
from supervisor.clients.claude import harness, hooks, rendering, replies, settings, transcript_files, transcripts


class Claude:
    name = "claude"
    title = "Claude Code"
    can_ask = True
    takes_comments = False
    limits: tuple[str, ...] = ()
    question_tool = "AskUserQuestion"
    folder_variable = "CLAUDE_CONFIG_DIR"
    home_folder_name = ".claude"
    instruction_prefixes: tuple[str, ...] = ("CLAUDE.",)

    parse = staticmethod(hooks.parse)
    session_of = staticmethod(adapter.session_of)
    probe = staticmethod(adapter.probe)
    reply = staticmethod(replies.reply)
    prepared_replies = staticmethod(replies.prepared_replies)
    folder = staticmethod(settings.folder)
    settings_files = staticmethod(settings.settings_files)
    obstacle = staticmethod(settings.obstacle)
    hook_settings = staticmethod(settings.hook_settings)
    wire = staticmethod(settings.wire)
    transcripts_in = staticmethod(transcript_files.sessions_in)
    passages = staticmethod(transcripts.passages)
    facets = staticmethod(harness.facets)
    facets_at = staticmethod(harness.facets_at)
    render = staticmethod(rendering.render)
    harness_folders = staticmethod(settings.harness_folders)
    is_present = staticmethod(settings.is_present)
