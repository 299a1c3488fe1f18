"""Regenerates the figures of docs/reference/speed.md: elmpipe beside its peers, in one run."""
