import os
import shutil
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / ".tools/bin"


@pytest.fixture(scope="session")
def program():
    """Finds a program that a test needs. Without it the test is skipped, except in CI, where it fails."""

    def find(name):
        found = shutil.which(name) or shutil.which(name, path=TOOLS)
        if found is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                f"not tested in a real editor: `{name}` is not installed"
            )
        return found

    return find
