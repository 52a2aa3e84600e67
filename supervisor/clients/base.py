"""A released import path, for adapters that were written against 0.1.0. New code imports from `adapter`."""

from supervisor.clients.adapter import BadPayload, Drafts, Fields, PreparedReply, Speech, load_json

__all__ = ["BadPayload", "Drafts", "Fields", "PreparedReply", "Speech", "load_json"]

from supervisor.clients import adapter  # BRIDGE

Client = adapter.Adapter  # BRIDGE
