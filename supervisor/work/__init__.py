"""Structured work: task rooms, pipelines and output contracts."""
