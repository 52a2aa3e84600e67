"""The scripted stand-in for the default client, for code that needs an agent and does not care which.

Hand its payloads to the shim under `Puppet.client_name`.
"""

from supervisor.clients.claude.puppet import Heard, Puppet

__all__ = ["Heard", "Puppet"]
