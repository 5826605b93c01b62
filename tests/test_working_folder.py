"""The files in the folder from which specgap runs may be a stranger's."""

import subprocess
import sys

import pytest

from support import PYTHON_TASK, write


@pytest.mark.parametrize("flags", [[], ["-E"]], ids=["plain", "as pipx starts it"])
def test_a_pool_imports_nothing_from_it(tmp_path, flags):
    for name in "ab":
        write(tmp_path / name, PYTHON_TASK)
    write(tmp_path, {"multiprocessing.py": "open('ran', 'w')"})
    script = write(
        tmp_path / "bin", {"run.py": "import specgap.cli\nif __name__ == '__main__': specgap.cli.main()"}
    )
    done = subprocess.run(
        [sys.executable, *flags, script / "run.py", "check", "--jobs=2"], cwd=tmp_path, capture_output=True
    )
    assert (done.returncode, (tmp_path / "ran").exists()) == (1, False)
