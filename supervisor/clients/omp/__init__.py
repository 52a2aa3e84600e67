"""Support for oh-my-pi, through the extension in hooks/bridges/omp.js."""

from supervisor.clients.omp.adapter import OhMyPi

__all__ = ["OhMyPi"]
