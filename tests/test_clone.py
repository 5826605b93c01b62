"""`specgap clone`, from repositories on this disk."""

import json

import pytest

from folder_formats import stored, swe_chain, swe_milestone
from rows import Depot, jsonl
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


def moved(tmp_path, layout, changes=()):
    """The benchmark as `tasks`, and its repository on the host."""
    stored(tmp_path, layout, changes).rename(tmp_path / "tasks")
    return (tmp_path / "repos").rename(tmp_path / "host") / "acme/net"


def test_a_release_that_is_tagged_later_is_fetched_from_the_mirror_given(tmp_path, clone):
    remote = moved(tmp_path, swe_chain)
    git(tmp_path, "clone", "-q", "--bare", "--no-tags", remote, "old/acme/net")
    result = clone("--from", (tmp_path / "old").as_uri())
    assert (outcome(result), result[1]["acme/net"]["missing"]) == ((2, ["error"]), ["refs/tags/1.0.0"])
    assert outcome(clone()) == (0, ["fetched"])
    assert run("check", tmp_path / "tasks", "--repos", tmp_path / "repos").returncode == 1


def test_a_milestone_needs_its_tags_or_their_hashes(tmp_path, clone):
    remote = moved(tmp_path, swe_milestone)
    git(remote, "tag", "-d", "milestone-M1.1-start", "milestone-M1.1-end")
    assert "out of the milestone's Docker image" in clone()[1]["acme/net"]["error"]
    start, end = git(remote, "rev-parse", "HEAD^", "HEAD").split()
    entry = {"id": "M1.1", "commit_sha_start": start, "commit_sha_end": end}
    write(tmp_path, {"tasks/t/metadata.json": json.dumps({"repo_name": "acme/net", "milestones": [entry]})})
    assert outcome(clone()) == (0, ["present"])


def test_a_commit_that_the_stand_in_lacks_comes_from_the_name_itself(tmp_path, clone):
    depot = Depot(tmp_path / "host")
    other = commit(tmp_path / "host/moved/depot", {"a.py": ""})
    rows = jsonl([depot.row("before", base_commit=other), depot.row("after")])
    settings = '[dataset]\nrepos."acme/depot" = "moved/depot"'
    write(tmp_path / "tasks", {"rows.jsonl": rows, "specgap.toml": settings})
    assert outcome(clone()) == (0, ["cloned", "cloned"])
    assert outcome(clone("--dry-run")) == (0, ["present"])
