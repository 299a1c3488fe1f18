"""Regenerates the figures of docs/reference/accuracy.md through the real commands."""
