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


def default_client() -> Client:
    """The client to assume where none is known."""
    return next(iter(CLIENTS.values()))


def folder_variables() -> list[str]:
    """The clients' own environment variables that move their folders. The daemon must see them as the user does."""
    return [client.folder_variable for client in CLIENTS.values() if client.folder_variable]


def home_folder_names() -> list[str]:
    """The clients' folders that an agent's file may wrongly spell as `~/NAME/...`."""
    return [client.home_folder_name for client in CLIENTS.values() if client.home_folder_name]


def is_instruction_file(name: str) -> bool:
    """Whether a file of this name holds a client's general instructions, as `AGENTS.md` does."""
    return any(name.startswith(client.instruction_prefixes) for client in CLIENTS.values())
