"""Repairs, as edits to a text. The command line writes them, and the editor hands them to its client."""
