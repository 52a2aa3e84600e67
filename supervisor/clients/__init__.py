"""Adapters, one folder a client. Nothing outside them knows a client's field or tool names."""

from supervisor.clients.base import Client
from supervisor.clients.claude import Claude
from supervisor.clients.codex import Codex
from supervisor.clients.gemini import Gemini
from supervisor.clients.omp import OhMyPi
from supervisor.clients.opencode import OpenCode

_ALL: tuple[Client, ...] = (Claude(), Codex(), Gemini(), OpenCode(), OhMyPi())
CLIENTS = {client.name: client for client in _ALL}


def present() -> list[Client]:
    """With none, the first: it may be installed next."""
    return [client for client in _ALL if client.is_present()] or [_ALL[0]]
