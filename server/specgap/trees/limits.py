"""The limits on files and paths that every kind of tree shares. docs/limits.md lists them."""

from specgap.model import Place, SpecgapError

MAX_FILE_BYTES = 64 << 20
MAX_SOURCE_BYTES = 5 << 20
MAX_DEPTH = 100
MAX_FILES = 1_000_000
SOURCE_SUFFIXES = (".go", ".java", ".py", ".rs", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
STEP_BYTES = 50
TOO_MANY = f"the code has more than the limit of {MAX_FILES:,} files and folders"
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} folders"


class Budget:
    """For work that a short input can make long. A step is a line or a file, or `STEP_BYTES` of text."""

    def __init__(self, steps: int, work: str) -> None:
        self.left = steps
        self._cause = f"{work} takes more than the limit of {steps:,} steps"

    def spend(self, steps: int, size: int = 0, place: Place | None = None) -> None:
        self.left -= steps + size // STEP_BYTES
        if self.left < 0:
            raise SpecgapError(self._cause, place)


def most_bytes(name: str) -> int:
    """A syntax tree takes many times the memory of its source."""
    return MAX_SOURCE_BYTES if name.endswith(SOURCE_SUFFIXES) else MAX_FILE_BYTES


def too_large(limit: int) -> str:
    return f"larger than the limit of {limit >> 20} MiB"
