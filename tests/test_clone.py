"""`specgap clone`, from repositories on this disk."""

import json

import pytest

from support import PYTHON_TASK, commit, git, part, run, run_json, write


def task(repo, rev):
    manifest = f'[task]\nbase = {{ repo = "{repo}", rev = "{rev}" }}'
    return {name: text for name, text in PYTHON_TASK.items() if not name.startswith("base/")} | {
        "specgap.toml": manifest
    }


@pytest.fixture
def clone(tmp_path):
    def clone(*more):
        done = run(
            "clone",
            tmp_path / "tasks",
            "--repos",
            tmp_path / "repos",
            "--from",
            (tmp_path / "host").as_uri(),
            "--format",
            "json",
            *more,
        )
        return done.returncode, {repo["name"]: repo for repo in json.loads(done.stdout)["repositories"]}

    return clone


def outcome(result):
    return result[0], [repo["status"] for repo in result[1].values()]


def test_clone_then_check(tmp_path, clone):
    remote = tmp_path / "host/acme/net"
    write(tmp_path / "tasks/one", task("acme/net", commit(remote, part(PYTHON_TASK, "base"))))
    assert "run `specgap clone`" in run("check", tmp_path / "tasks").stdout
    assert outcome(clone("--dry-run")) == (0, ["wanted"])
    assert not (tmp_path / "repos").exists()
    assert outcome(clone()) == (0, ["cloned"])
    assert outcome(clone()) == (0, ["present"])

    git(remote, "checkout", "-qb", "pull")
    hidden = commit(remote, {"more.py": ""})
    git(remote, "update-ref", "refs/pull/1/head", hidden)
    git(remote, "checkout", "-q", "main")
    git(remote, "branch", "-D", "pull")
    write(tmp_path / "tasks/two", task("acme/net", hidden))
    assert outcome(clone()) == (0, ["fetched"])
    tasks = run_json("check", tmp_path / "tasks", "--repos", tmp_path / "repos")["tasks"]
    assert [found["status"] for found in tasks] == ["gaps", "gaps"]


def test_one_failure_leaves_the_others_and_no_litter(tmp_path, clone):
    first = commit(tmp_path / "host/acme/net", {"a.py": ""})
    commit(tmp_path / "host/acme/old", {"b.py": ""})
    for name in ("gone", "net", "old"):
        write(tmp_path / "tasks" / name, task(f"acme/{name}", first))
    result = clone()
    assert outcome(result) == (2, ["error", "cloned", "error"])
    assert result[1]["acme/old"]["missing"] == [first]
    assert sorted(path.name for path in (tmp_path / "repos/acme").iterdir()) == ["net", "old"]


def test_a_users_own_clone_is_only_read(tmp_path, clone):
    remote = tmp_path / "host/acme/net"
    commit(remote, {"a.py": ""})
    git(tmp_path, "clone", "-q", remote, "repos/acme/net")
    write(tmp_path / "tasks/one", task("acme/net", commit(remote, {"b.py": ""})))
    before = git(tmp_path / "repos/acme/net", "for-each-ref")
    assert "fetch them yourself" in clone()[1]["acme/net"]["error"]
    assert git(tmp_path / "repos/acme/net", "for-each-ref") == before


@pytest.mark.parametrize("address", ["ext::touch {} ", "--upload-pack=touch {};"])
def test_an_address_runs_no_program(tmp_path, address):
    write(tmp_path / "one", task("acme/net", "main"))
    done = run(
        "clone",
        tmp_path / "one",
        "--repos",
        tmp_path / "repos",
        f"--from={address.format(tmp_path / 'ran')}",
        cwd=tmp_path,
    )
    assert done.returncode == 2
    assert not (tmp_path / "ran").exists()
