"""Limits that take large input to reach, tried at a lower value."""

from support import PYTHON_TASK, audit, write


def test_the_length_of_a_chain(tmp_path, monkeypatch):
    monkeypatch.setattr("specgap.audit.chain.MAX_EARLIER", 2)
    for number in range(4):
        manifest = f"[task]\nafter = ['../{number - 1}']" if number else ""
        write(tmp_path / str(number), PYTHON_TASK | {"specgap.toml": manifest})
    assert audit(tmp_path / "2")["error"] is None
    assert "more tasks come before it than the limit of 2" in audit(tmp_path / "3")["error"]


def test_the_nodes_of_a_syntax_tree(tmp_path, monkeypatch):
    monkeypatch.setattr("specgap.languages.syntax.MOST_NODES", 500)
    error = audit(write(tmp_path, PYTHON_TASK | {"tests/test_wide.py": "a," * 300}))["error"]
    assert ("test_wide.py" in error, "more than the limit of 500 nodes" in error) == (True, True)
