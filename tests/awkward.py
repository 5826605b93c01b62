"""Inputs on which a reader that backtracks or rescans would take minutes. test_limits.py runs this."""

from pathlib import Path

from specgap.audit.text import Text
from specgap.languages import LANGUAGES
from specgap.tasks.harbor import CANARY
from specgap.tasks.image.dockerfile import build
from specgap.tasks.image.project import _added_paths
from specgap.tasks.image.shell import commands
from specgap.tasks.image.trees import Empty
from specgap.tasks.manifest import parse_manifest
from specgap.trees.held import as_change
from specgap.trees.overlay import Overlay
from specgap.trees.patch import apply_patch

FILE = Path("file")

repeated = Overlay(Empty(), as_change({"f": b"a\n" * 200_000 + b"b\n"}))
change, _ = apply_patch("--- f\n+++ f\n@@ -1 +1 @@\n" + " a\n" * 80_000 + "-b\n+c\n", repeated, FILE)
assert change["f"].read("f") == b"a\n" * 200_000 + b"c\n"

for language in LANGUAGES:
    for start, unit in [("", "a "), ("", "A."), ("", "a::"), ("", "a./"), ("a.rs - ", "A"), ("test_", "1")]:
        for end in ("a.py", "!"):
            keys = language.read_id(start + unit * 30_000 + end).keys
            assert len(keys) < 2000

assert Text("a/" * 20_000).placing("z/a", str, False) is None
assert Text("a " * 30_000).placing("z/a", str, False) is None
assert Text("> " * 9999 + "a\n\n`kept`").naming("kept")
assert CANARY.match(" " * 500_000) is None
assert len(commands("${" * 50_000)[0].words) == 1
assert set(_added_paths('a = "/app"\n' + "sys.path.append(a)\n" * 30_000)) == {"/app"}

copies = "".join(f"RUN cp -r /{n} /{n + 1}\n" for n in range(600))
assert build(f"FROM python\nRUN echo x > /0/f\n{copies}", FILE, Empty(), None).tree().read("600/f") == b"x\n"

ids = [f"test_{n}" for n in range(30_000)]
manifest = parse_manifest(FILE, "[task]\nscored = [\n" + "".join(f'"{test}",\n' for test in ids) + "]")
assert [manifest.value(test).span.line for test in ids] == list(range(3, 30_003))
print("read")
