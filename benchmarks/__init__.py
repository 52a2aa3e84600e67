"""Measurements of speed and accuracy. docs/performance.md and docs/accuracy.md have the figures."""
