"""What a Dockerfile and a task's scripts say about its code, with nothing run."""

import pytest

from folder_formats import SOLVED, Upstream, harbor, terminal_bench
from specgap.model import Span
from specgap.tasks.discovery import discover
from specgap.tasks.task import Origin
from specgap.trees.files import Files
from support import GO_TASK, PYTHON_TASK, audit, gaps, part, write

DOCKERFILE, SOLVE, TEST = "t/environment/Dockerfile", "t/solution/solve.sh", "t/tests/test.sh"
BASE = PYTHON_TASK["base/net.py"]
PATCH = "--- a/net.py\n+++ b/net.py\n@@ -1,2 +1,2 @@\n-def retry(call):\n+def retry(call, max_jitter=0):\n     return call()\n"


def laid_out(tmp_path, changes, layout=harbor):
    return write(tmp_path, {name: text for name, text in (layout() | changes).items() if text is not None})


def code(folder):
    (task,) = discover([folder])
    return task.code(Files(), None)


@pytest.mark.parametrize(
    "dockerfile",
    [
        "FROM python\nCOPY code /app\n",
        "FROM python\rCOPY code /app\r",
        'ARG V=3\nfrom python:${V}\nENV HOME_DIR /app\nCOPY --chown=a:b ["./code/net.py", "$HOME_DIR/"]\n',
        "FROM ubuntu\nWORKDIR /srv\nCOPY \\\n # All\n code/*.py \\\n ../app/\n",
        "FROM ubuntu\nCOPY . /tmp/in\nRUN mkdir /app && cd /tmp \\\n && cp -r in/code/. /app; rm -rf /tmp/in\n",
        "FROM ubuntu AS one\nCOPY code /src\nFROM debian\nCOPY --from=one /src /app\nCOPY --from=x/uv /uv /bin/\n",
        "FROM ubuntu AS one\nCOPY code /app\nFROM one\nRUN wget -O /app/data.csv $URL && tar -xf a.tgz -C /opt\n",
        f"FROM ubuntu\nCOPY <<EOF /app/net.py\n{BASE}EOF\n",
        f"FROM ubuntu\nRUN cat <<'EOF' > /app/net.py\n{BASE}EOF\n",
        "FROM ubuntu\nCOPY code /x\nRUN <<EOF\nmv /x /app\nEOF\n",
        "FROM ubuntu\nRUN printf 'def retry(call):\\n' >/app/net.py && echo '    return call()' >> /app/net.py\n",
    ],
)
def test_the_base_is_what_the_dockerfile_leaves(tmp_path, dockerfile):
    assert code(laid_out(tmp_path, {DOCKERFILE: dockerfile})).base.read("net.py").decode() == BASE


@pytest.mark.parametrize(
    ("dockerfile", "cause"),
    [
        (None, "the task has no Dockerfile"),
        ("COPY code /app\n", "has no `FROM`"),
        ("FROM acme/net:1\nCOPY code /app\n", "it may be in the Docker image `acme/net:1`"),
        ("FROM python\nRUN git clone https://example.com/acme/net /app\n", "at no fixed commit"),
        ("FROM python\nADD code.tar.gz /app\n", "what `code.tar.gz` holds"),
        ("FROM python\nCOPY --from=acme/net /src /app\n", "what `/src` holds"),
        ("FROM python\nWORKDIR /app\nRUN curl $URL | tar xz\n", "Dockerfile:3: the base cannot be known"),
        ("FROM python\nCOPY code /app\nRUN sed -i s/a/b/ /app/net.py\n", "what `sed` writes"),
        ("""FROM python\nRUN python -c "open('/app/net.py', 'w')"\n""", "what `python` writes"),
        ("FROM python\nRUN generate > /app/net.py\n", "what is written here"),
    ],
)
def test_a_base_that_cannot_be_known_is_an_error(tmp_path, dockerfile, cause):
    task = audit(laid_out(tmp_path, {DOCKERFILE: dockerfile}))
    assert (task["status"], task["needs"]) == ("error", [])
    assert cause in task["error"]


@pytest.mark.parametrize(
    "script",
    [
        f"F=/app/net.py\ncat > \"$F\" << 'EOF' && echo done\n{SOLVED}EOF\npython net.py > out.txt\n",
        f"(cd /tmp; touch x)\nif true; then\n\ttee net.py >/dev/null <<-EOF\n\t{SOLVED}\tEOF\nfi",
        f"cd /app 2>/dev/null || cd /testbed\ncat << 'P' | git apply -v -\n{PATCH}P\n",
        f"cat > /tmp/a.diff <<'P'\n{PATCH}P\ngit apply --check /tmp/a.diff\npatch --fuzz=5 -p1 -i /tmp/a.diff\n",
        "cd /; patch -p1 -d /app < /solution/fix.diff",
        "cp /solution/new/* /app/",
        "(cd /tmp); (cat /solution/new/net.py |\n tee net.py)",
        'cp "$(dirname "$0")/new/net.py" .',
        'DIR="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"\ncp -r "$DIR/new/." /app',
        "# It's `a` script\nbash /solution/more.sh",
    ],
)
def test_the_solution_is_what_its_script_writes(tmp_path, script):
    more = {
        "t/solution/fix.diff": PATCH,
        "t/solution/new/net.py": SOLVED,
        "t/solution/more.sh": "mv /solution/new/net.py net.py",
    }
    assert code(laid_out(tmp_path, {SOLVE: script.encode()} | more)).after.read("net.py").decode() == SOLVED


@pytest.mark.parametrize(
    "rest",
    [
        "sed -i 's/call/call, max_jitter=0/' net.py",
        "python3 - <<EOF\nopen('net.py', 'a').write('')\nEOF",
        "for f in a b; do cp /solution/$f.py /app; done",
        "curl $URL | patch -p1",
        "bash /solution/solve.sh",
        'for f in $(ls); do sed -i s/a/b/ "$f"; done',
        "echo 1 > a.py\n" + "cat a.py a.py > a.py\n" * 40,
        "echo 'unclosed",
    ],
)
def test_half_a_solution_is_none(tmp_path, rest):
    folder = laid_out(tmp_path, {SOLVE: f"echo 'X = 1' > other.py\n{rest}\n"})
    assert code(folder).solution is None
    assert gaps(audit(folder)) == ["max_jitter"]


def test_ignored_files_are_not_in_the_base(tmp_path):
    more = {f"t/environment/code/{name}": "" for name in ("answer.py", "old/a.py", "old/keep.py")}
    ignore = "# Not for solvers\n**/answer.py\ncode/old/\n!code/old/keep.py\n"
    base = code(laid_out(tmp_path, more | {"t/environment/.dockerignore": ignore})).base
    assert [path for path in base.walk() if path.endswith(".py")] == ["net.py", "old/keep.py"]


def test_variables_cannot_grow_without_end(tmp_path):
    assert "grow beyond" in audit(laid_out(tmp_path, {SOLVE: "A=a\n" + "A=$A$A\n" * 60}))["error"]


def test_a_test_patch_that_does_not_apply_is_an_error(tmp_path):
    script = f"cd /testbed\ngit apply <<'P'\n{PATCH}P\n"
    assert (
        "test.sh:4: the tests cannot be known: the patch does not apply"
        in audit(laid_out(tmp_path, {TEST: script}))["error"]
    )


def test_an_unquoted_heredoc_is_expanded(tmp_path):
    script = 'N=8\ncat >net.py <<EOF\nA = "\\"\\$N", $N\nEOF\n'
    assert code(laid_out(tmp_path, {SOLVE: script})).after.read("net.py") == b'A = "\\"$N", 8\n'


def test_what_a_solver_installs_is_no_gap(tmp_path):
    test = "import fastthing\nfrom shapes import area\n\n\ndef test_it():\n    fastthing.load(area)\n"
    script = "tar xf fastthing.tgz && pip install ./fastthing\necho 'def area(): ...' > shapes.py"
    assert gaps(
        audit(
            laid_out(
                tmp_path,
                {
                    "t/environment/code/net.py": None,
                    DOCKERFILE: "FROM python\n",
                    "t/tests/test_net.py": None,
                    "t/tests/test_outputs.py": test,
                    SOLVE: script,
                },
            )
        )
    ) == ["area", "shapes"]


def go_task(script):
    files = {f"t/environment/code/{name}": text for name, text in part(GO_TASK, "base").items()}
    return files | {
        "t/tests/test_net.py": None,
        "t/tests/pool_test.go": GO_TASK["tests/pool/pool_test.go"],
        "t/solution/pool.go": GO_TASK["solution/pool/pool.go"],
        SOLVE: "cp /solution/pool.go pool/",
        TEST: script,
    }


def test_tests_are_where_their_script_puts_them(tmp_path):
    task = audit(laid_out(tmp_path, go_task("cd /app/pool\ncp /tests/*_test.go .\ngo test")))
    assert gaps(task) == ["Drain", "defaultSize"]
    assert task["needs"][0]["uses"][0]["path"] == "pool/pool_test.go"


def test_a_test_that_is_copied_elsewhere_is_still_read(tmp_path):
    script = "cp /tests/test_net.py /tmp; cp /tests/data.txt /app; cp net.py copy.py; echo 1 > log"
    tests = code(laid_out(tmp_path, {TEST: script, "t/tests/data.txt": ""})).tests
    assert sorted(tests) == ["data.txt", "tests/test.sh", "tests/test_net.py"]


def test_tests_with_no_known_place_are_an_error(tmp_path):
    task = audit(laid_out(tmp_path, go_task("run-them")))
    assert "no script puts `pool_test.go` in the project; add `tests = `" in task["error"]
    assert task["needs"] == []


def test_a_pinned_clone_is_the_base_and_a_patch_in_a_script_has_its_lines(tmp_path):
    upstream = Upstream(tmp_path / "repos")
    dockerfile = f"FROM python\nRUN git clone -o origin https://example.com/acme/net.git /app/net\nWORKDIR /app/net\nENV AT={upstream.base}\nRUN git reset --hard $AT\n"
    runner = b"# Tests\ncat > /app/t.diff << 'EOF'\n%bEOF\npatch -p1 -i /app/t.diff\n" % upstream.tests
    folder = laid_out(
        tmp_path / "set",
        {"t/Dockerfile": dockerfile, "t/run-tests.sh": runner, "t/tests/test_net.py": None},
        terminal_bench,
    )
    (task,) = discover([folder])
    assert task.origin(Files()) == Origin("acme/net", (upstream.base,), "https://example.com/acme/net.git")
    assert gaps(audit(folder, repos=upstream.repos)) == ["max_jitter"]
    place = task.code(Files(), upstream.repos).before.locate("tests/test_net.py", Span(5, 18, 5, 28))
    assert place.file == folder / "t/run-tests.sh"
    assert (
        runner.splitlines()[place.span.line - 1][place.span.column - 1 : place.span.end_column - 1]
        == b"max_jitter"
    )


def test_a_compose_file_moves_the_dockerfile(tmp_path):
    files = terminal_bench()
    moved = {
        "t/Dockerfile": None,
        "t/net.py": None,
        "t/client/Dockerfile": files["t/Dockerfile"],
        "t/client/net.py": BASE,
    }
    compose = "services:\n  client:\n    build:\n      context: client\n    volumes:\n      - ${LOGS}:/logs\n"
    folder = laid_out(tmp_path, moved | {"t/docker-compose.yaml": compose}, terminal_bench)
    assert gaps(audit(folder)) == ["max_jitter"]
    write(folder, {"t/docker-compose.yaml": f"{compose}      - ./src:/app\n"})
    assert "a folder is mounted" in audit(folder)["error"]
