"""What Claude Code calls its tools and models."""

from supervisor.clients.vocabulary import Vocabulary

_WITHOUT_COUNTERPART = """
    LS LSP NotebookEdit NotebookRead TodoWrite TodoRead BashOutput KillBash KillShell Monitor PowerShell SlashCommand
    TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop SendMessage TeamCreate TeamDelete ToolSearch
    EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree CronCreate CronDelete CronList ScheduleWakeup RemoteTrigger
    PushNotification Workflow ListMcpResourcesTool ReadMcpResourceTool
"""
# `sonnet`, `sonnet[1m]`, `claude-sonnet-4-5`, and a cloud's `us.anthropic.claude-sonnet-4-5-v1:0`.
_FAMILY = r"(?:{0}|(?:[\w.]+\.)?claude-(?:\d[\d-]*)?{0}\b[\w.:@-]*)(?:\[\w+\])?"

VOCABULARY = Vocabulary(
    tools={
        "Read": "read",
        "Grep": "search",
        "Glob": "search",
        "Edit": "edit",
        "MultiEdit": "edit",
        "Write": "edit",
        "Bash": "shell",
        "Agent": "agent",
        "Task": "agent",
        "Skill": "skill",
        "AskUserQuestion": "ask",
        "WebFetch": "web_fetch",
        "WebSearch": "web_search",
        **dict.fromkeys(_WITHOUT_COUNTERPART.split(), ""),
    },
    mcp_tool=r"mcp__(?P<server>.+?)(?:__(?P<tool>.+))?",
    models={
        _FAMILY.format("(?:opus|opusplan|fable|best)"): "large",
        _FAMILY.format("sonnet"): "medium",
        _FAMILY.format("haiku"): "small",
        r"default|arn:aws:bedrock:.+": "",
    },
)
