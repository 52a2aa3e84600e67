"""How the text of other sources is put into an agent's copy, and told from the agent's own text later.

A subagent does not load rules or expand imports as a session does. So its definition names what it needs, with
`inline: rules/x.md` or `contract: review`, and the install appends that text between two comments.
"""

import re
from typing import NamedTuple

from supervisor.files.markdown import Document

# What `inlined_block` makes.
_INLINED_BLOCK = re.compile(r"\n<!-- inlined from \S+ -->\n.*?\n<!-- end -->\n", re.DOTALL)


class InlineRequest(NamedTuple):
    """A source whose text an agent wants in its copy."""

    key: str  # The key of the agent's frontmatter that names it.
    name: str  # Its path within its layer.


def inline_requests(agent: Document) -> list[InlineRequest]:
    files = [InlineRequest("inline", name) for name in agent.values("inline")]
    contracts = [InlineRequest("contract", f"output-contracts/{name}.md") for name in agent.values("contract")]
    return files + contracts


def inlined_block(name: str, body: str) -> str:
    """The text to append to an agent for one source."""
    return f"\n<!-- inlined from {name} -->\n{body.strip()}\n<!-- end -->\n"


def without_inlined_blocks(text: str) -> str:
    return _INLINED_BLOCK.sub("", text)
