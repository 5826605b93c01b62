"""One small task, stored in each of the folder formats."""

import json
from textwrap import dedent

from support import PYTHON_TASK, commit, git, part, write

TEXT = PYTHON_TASK["task.md"]
SCORED, KEPT = "tests/test_net.py::test_retry", "tests/test_old.py::test_old"
CANARY = "<!-- DATA: harbor-canary GUID 1 max_jitter -->\n\n"
SOLVED = PYTHON_TASK["solution/net.py"]
IN_CONTAINER = 'import sys\n\nsys.path.append("/app")\n' + PYTHON_TASK["tests/test_net.py"]


class Upstream:
    """The repository acme/net, with the task's change as its second commit."""

    def __init__(self, repos):
        self.repos, self.path = repos, repos / "acme/net"
        self.base = commit(
            self.path, part(PYTHON_TASK, "base") | {"tests/test_old.py": "def test_old(): ...\n"}
        )
        commit(self.path, {"net.py": SOLVED, "tests/test_net.py": PYTHON_TASK["tests/test_net.py"]})
        self.tests, self.solution = (
            git(self.path, "diff", "HEAD^", "--", p).encode() for p in ("tests", "net.py")
        )
        for tag in ("v1.0", "milestone-M1.1-start"):
            git(self.path, "tag", tag, "HEAD^")
        for tag in ("v1.1.0", "milestone-M1.1-end"):
            git(self.path, "tag", tag)


def as_json(value):
    return json.dumps(value, indent=1).encode() + b"\n"


def deepswe(upstream):
    return {
        "t/instruction.md": CANARY + TEXT,
        "t/task.toml": f'[metadata]\nrepository_url = "https://example.com/acme/net.git"\nbase_commit_hash = "{upstream.base[:7]}"\ndisplay_description = "`max_jitter`"\n',
        "t/environment/Dockerfile": "FROM example.com/private\n",
        "t/tests/test.patch": upstream.tests,
        "t/tests/grader.py": "import absent\n",
        "t/tests/config.json": as_json(
            {"f2p_node_ids": [SCORED], "p2p_node_ids": [KEPT], "grade": {"format": "ctrf"}}
        ),
        "t/solution/solution.patch": upstream.solution,
    }


def converted(upstream):
    row = {
        "repo": "acme/net",
        "base_commit": upstream.base,
        "patch": upstream.solution.decode(),
        "test_patch": upstream.tests.decode(),
        "requirements": "`max_jitter`",
        "fail_to_pass": repr([SCORED]),
        "pass_to_pass": json.dumps([KEPT]),
    }
    return {"t/instruction.md": TEXT, "t/task.toml": "", "t/tests/config.json": as_json(row)}


def harbor(upstream=None):
    return {
        "t/instruction.md": TEXT,
        "t/task.toml": 'version = "1.0"\n',
        "t/environment/Dockerfile": "FROM python:3.13-slim\nWORKDIR /app\nCOPY code/ .\n",
        "t/environment/code/net.py": PYTHON_TASK["base/net.py"],
        "t/tests/test.sh": "pytest /tests/test_net.py\n",
        "t/tests/test_net.py": IN_CONTAINER,
        "t/solution/solve.sh": f"#!/bin/bash\ncat > /app/net.py <<'EOF'\n{SOLVED}EOF\n",
    }


def terminal_bench(upstream=None):
    return {
        "t/task.yaml": f"# canary: `max_jitter`\ninstruction: |-\n  # Retry\n\n  {TEXT}\n# Who\nauthor_name:   Ada\n",
        "t/Dockerfile": "FROM ghcr.io/laude-institute/t-bench/python-3-13:1\nCOPY net.py .\n",
        "t/net.py": PYTHON_TASK["base/net.py"],
        "t/run-tests.sh": "uv run pytest $TEST_DIR/test_net.py\n",
        "t/tests/test_net.py": IN_CONTAINER,
        "t/solution.sh": f"cat <<EOF >net.py\n{SOLVED}EOF",
    }


def task_repo(upstream):
    return {
        "sweb.yaml": "splits: [test]\n",
        "t/task.yaml": f"base_commit: {upstream.base}\nrepo: acme/net\n",
        "t/problem_statement.md": TEXT,
        "t/hints.md": "`max_jitter`",
        "t/gold.patch": upstream.solution,
        "t/test.patch": upstream.tests,
        "t/tests.json": as_json({"FAIL_TO_PASS": [SCORED], "PASS_TO_PASS": [KEPT]}),
    }


def chain_rows(*steps):
    rows = ({"package": "net", "prev_ver": old, "next_ver": new, "specs": text} for old, new, text in steps)
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def swe_chain(upstream):
    results = {test: {"status": "passed"} for test in (SCORED, KEPT)} | {
        "tests/x.py::y": {"status": "failed"}
    }
    step = "net_1.0.0_to_1.1.0/1.1.0"
    return {
        "specgap.toml": '[dataset]\nrepos = { net = "acme/net" }\n',
        "data/net_1.0.0_to_1.1.0_specs_chain.jsonl": chain_rows(("1.0.0", "1.1.0", f'# "Net" é🎲\n\n{TEXT}')),
        f"metadata/{step}/synthetic/v1.1.0_specs.md": "`max_jitter`",
        f"metadata/{step}/differences/test_diff_v1.0.0_to_v1.1.0.diff": upstream.tests + b"\n",
        f"metadata/{step}/differences/code_diff_v1.0.0_to_v1.1.0_py.diff": upstream.solution + b"\n",
        f"oracle/{step}/v1.1.0_test_results.json": as_json({"results": results}),
    }


def swe_milestone(upstream):
    lists = {"fail_to_pass": [], "none_to_pass": [{"test_id": SCORED}], "pass_to_pass": [KEPT, "flaky"]}
    return {
        "t/metadata.json": as_json(
            {"repo_name": "acme/net", "test_dirs": ["**/tests/**"], "milestones": [{"id": "M1.1"}]}
        ),
        "t/srs/M1.1/SRS.md": TEXT,
        "t/test_results/M1.1/M1.1_classification.json": as_json(
            {"classification": {"fail_to_pass": ["other"]}, "stable_classification": lists}
        ),
        "t/test_results/M1.1/M1.1_filter_list.json": as_json({"invalid_pass_to_pass": ["flaky"]}),
    }


TEXT_FILES = {
    deepswe: "t/instruction.md",
    converted: "t/instruction.md",
    harbor: "t/instruction.md",
    terminal_bench: "t/task.yaml",
    task_repo: "t/problem_statement.md",
    swe_chain: "data/net_1.0.0_to_1.1.0_specs_chain.jsonl",
    swe_milestone: "t/srs/M1.1/SRS.md",
}


def stored(tmp_path, layout, changes=(), windows=False):
    """The benchmark's folder. Its repository is under tmp_path/repos, and a change to None drops a file."""
    files = layout(Upstream(tmp_path / "repos")) | dict(changes)
    data = {
        name: text if isinstance(text, bytes) else dedent(text).encode()
        for name, text in files.items()
        if text is not None
    }
    if windows:
        data = {name: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") + b"\r\n" for name, text in data.items()}
    return write(tmp_path / "set", data)
