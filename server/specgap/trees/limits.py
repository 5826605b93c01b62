"""The limits on files and paths that every kind of tree shares. docs/limits.md lists them."""

MAX_FILE_BYTES = 64 << 20
MAX_SOURCE_BYTES = 16 << 20
MAX_DEPTH = 100
MAX_FILES = 1_000_000
SOURCE_SUFFIXES = (".go", ".java", ".py", ".rs", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} folders"


def most_bytes(name: str) -> int:
    """A syntax tree takes many times the memory of its source."""
    return MAX_SOURCE_BYTES if name.endswith(SOURCE_SUFFIXES) else MAX_FILE_BYTES


def too_large(limit: int) -> str:
    return f"larger than the limit of {limit >> 20} MiB"
