import json
import resource
import subprocess

import pytest

from support import SPECGAP, write

TESTS = {
    "test_m.py": "def test_a():\n    assert {}\n",
    "m_test.go": "package m\nfunc TestA(t *T) {{ _ = {} }}\n",
    "m.test.ts": "it('a', () =>\n  expect({}))\n",
    "src/test/java/MTest.java": "class MTest {{\n  @Test void a() {{ f({}); }} }}\n",
    "tests/it.rs": "#[test]\nfn a() {{ {}; }}\n",
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize(
    "deep", ["f(" * 20_000 + ")" * 20_000, "x" + ".f()" * 20_000], ids=["calls", "chain"]
)
def test_source_that_is_nested_past_the_limit_is_refused_by_name(tmp_path, deep):
    for number, (path, test) in enumerate(TESTS.items()):
        files = {
            "task.md": "",
            "base/Cargo.toml": '[package]\nname = "m"\n',
            f"tests/{path}": test.format(deep),
        }
        write(tmp_path / str(number), files)
    done = subprocess.run(
        [*SPECGAP, "check", tmp_path, "--format=json"], capture_output=True, preexec_fn=capped
    )
    assert done.returncode == 2
    for path, task in zip(TESTS, json.loads(done.stdout)["tasks"], strict=True):
        assert f"`{path}`: line 2 is nested past the limit of 10,000 levels" in task["error"]
