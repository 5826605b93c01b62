"""Stored tasks: finding them, and reading each format into a `Brief` and a `Code`."""
