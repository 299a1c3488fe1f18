"""Measures the tables of docs/reference/evidence.md."""
