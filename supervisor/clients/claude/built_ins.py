"""What Claude Code brings along itself. Sessions use it and are offered it, but it is not the user's to prune."""

from collections.abc import Mapping

_SKILLS = """
    artifact-capabilities artifact-design batch claude-api claude-developer-platform claude-in-chrome code-review
    dataviz debug deep-research fewer-permission-prompts init insights keybindings-help less-permission-prompts loop
    plugin-authoring pr-comments review run schedule security-review simplify statusline team-onboarding update-config
    verify workflow-authoring
"""
# Transcripts record these as they do a skill that the user types.
_COMMANDS = """
    add-dir agents autocompact branch btw bug chrome clear color compact config context copy cost desktop diff doctor
    effort exit export extra-usage fast feedback fork goal help hooks ide install-github-app keybindings login logout
    mcp memory migrate-installer model output-style permissions plan plugin plugins privacy-settings quit
    rate-limit-options recap release-notes reload-plugins reload-skills remote-control remote-env rename resume rewind
    sandbox skill-doctor skills stats status tasks terminal-setup theme todos tui upgrade usage vim voice workflows
"""
_AGENTS = "Bash Explore Plan claude claude-code-guide fork general-purpose output-style-setup statusline-setup"
_SERVERS = "claude-in-chrome computer-use ide"

# By the topic under which their uses are counted.
BUILT_IN: Mapping[str, frozenset[str]] = {
    "skill": frozenset(f"{_SKILLS} {_COMMANDS}".split()),
    "agent": frozenset(_AGENTS.split()),
    "mcp": frozenset(_SERVERS.split()),
}
