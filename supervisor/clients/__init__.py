"""Adapters, one folder a client. Nothing outside them knows a client's field or tool names."""

from supervisor.clients.base import Client
from supervisor.clients.claude import Claude

CLIENTS: dict[str, Client] = {client.name: client for client in (Claude(),)}
