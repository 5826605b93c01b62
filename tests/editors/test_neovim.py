"""The manual's set-up, in a real Neovim."""

import os
import re
import subprocess
import sys
from pathlib import Path

from support import PYTHON_TASK, audit, write

HERE = Path(__file__).parent


def test_warn_and_fix(program, tmp_path):
    (setup,) = re.findall(
        r"(?s)```lua\n(.*?)```", (HERE.parents[1] / "docs/editors.md").read_text(encoding="utf-8")
    )
    test = PYTHON_TASK["tests/test_net.py"].replace("print", '"🎲é"')
    task = write(tmp_path / "task", PYTHON_TASK | {"tests/test_net.py": test})
    write(tmp_path, {"setup.lua": setup})
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [
        program("nvim"),
        "--clean",
        "--headless",
        "-n",
        "-l",
        HERE / "neovim.lua",
        tmp_path / "setup.lua",
    ]
    subprocess.run(
        command, cwd=task, env=os.environ | {"PATH": path, "XDG_STATE_HOME": str(tmp_path)}, check=True
    )
    assert audit(task)["status"] == "clean"
