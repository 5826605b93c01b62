"""Ten thousand seeded events, against the real server and its watcher. SOAK_SEED gives another sequence."""

import asyncio
import itertools
import json
import os
import random
import shutil
import sys
import time
from textwrap import dedent

import psutil
import pytest
from lsprotocol.converters import get_converter

import specgap
from editor import PATIENCE
from specgap.audit.auditor import Auditor
from specgap.audit.reach import with_reach
from specgap.audit.waivers import with_stale_waivers
from specgap.lsp.buffers import Buffer
from specgap.lsp.diagnostics import WHILE_TYPING, diagnostics
from specgap.lsp.mapper import Mapper
from specgap.lsp.obligations import marks
from specgap.lsp.views import Views
from specgap.obligations.preflight import Preflight
from specgap.report.data import document
from specgap.tasks.discovery import task_folders
from support import GO_TASK, PYTHON_TASK, commit, git, part, write
from wire import serving

EVENTS, CHECKPOINTS, WARM = 10_000, 10, 2
EVENTS_A_WAIT = 150
PYTHON, GO = ({name: dedent(text) for name, text in task.items()} for task in (PYTHON_TASK, GO_TASK))
WAIVER = "[[waiver]]\nname = 'max_jitter'\nreason = 'Known.'\n"
SHARED = ["", WAIVER, WAIVER.replace("max_jitter", "Drain"), "[rules]\nhidden-name = 'hint'\n", "[rules"]
TEXTS = ["", "Add `max_jitter`.\n", "Add `Drain`.\r\n", "`retry` must reject a negative `max_jitter`.\n"]
CONTENTS = {
    "task.md": TEXTS,
    "specgap.toml": [
        "",
        WAIVER,
        "[task]\nafter = ['../first']\n",
        "[task]\nafter = ['../second']\n",
        "[task",
    ],
    "base/net.py": [PYTHON["base/net.py"], PYTHON["solution/net.py"], "from more.net import *\n"],
    "base/more/net.py": [PYTHON["base/net.py"], PYTHON["solution/net.py"]],
    "solution/net.py": [PYTHON["solution/net.py"], "def retry(:\n", "def retry(call, tries): ...\n"],
    "tests/test_net.py": [PYTHON["tests/test_net.py"], "import net\n\nnet.retry(print, tries=2)\n"],
}
IN_CHECKOUT = {
    "task.md": TEXTS,
    "pool/pool.go": [GO["base/pool/pool.go"], GO["solution/pool/pool.go"]],
    "pool/more_test.go": ["package pool\n", "package pool\n\nvar _ = defaultSize\n"],
}
# Caches are emptied first, since how full they are is a matter of chance.
CENSUS = """
import functools, gc, pathlib, sys
from specgap.lsp.server import server

@server.feature("test/census")
def census(params):
    gc.unfreeze()
    cached = type(functools.cache(id))
    for cache in gc.get_objects():
        if type(cache) is cached:
            cache.cache_clear()
    server.session._desk._kept.clear()
    untold = set().union(*server.session._workspace._untold.values())
    gc.collect()
    paths = {each for each in gc.get_objects() if isinstance(each, pathlib.Path)}
    return len(paths - untold), sys.getallocatedblocks()
"""
converter = get_converter()


class Author:
    """Each event is a method. New files and folders have names that were never used before."""

    def __init__(self, folder, wire, seed):
        self.root, self.outside, self.wire = folder / "root", folder / "outside", wire
        self.checkout, self.upstream = self.root / "checkout", self.outside / "upstream"
        self.random, self.names, self.requests = random.Random(seed), itertools.count(), []
        manifest = "[task]\nbase = { repo = '.', rev = 'main' }\nchange = 'worktree'\n"
        for repo in (self.checkout, self.upstream):
            commit(repo, part(GO, "base") | {"specgap.toml": manifest, "task.md": ""})
            git(repo, "checkout", "-qb", "feature")
            commit(repo, part(GO, "solution") | part(GO, "tests"))
        self.reset()

    def reset(self):
        for path in list(self.wire.buffers):
            self.wire.close(path)
        for path in {*self.root.iterdir(), *self.outside.iterdir()} - {self.checkout, self.upstream}:
            self.remove(path)
        for repo in (self.checkout, self.upstream):
            git(repo, "checkout", "-qf", "feature")
            git(repo, "clean", "-qfd")
        for name in ("first", "second", "third", "group/one", "group/two"):
            write(self.root / name, PYTHON)
        write(self.root, {"second/specgap.toml": CONTENTS["specgap.toml"][2]})
        follows = (
            f"[task]\nbase = {{ repo = '{self.upstream}', rev = 'main' }}\nchange = {{ rev = 'HEAD' }}\n"
        )
        write(self.root / "follower", {"task.md": "", "specgap.toml": follows})
        (self.root / "linked").symlink_to(write(self.outside / "linked", PYTHON))
        self.homes = [
            self.root / name for name in ("first", "second", "third", "group/one", "group/two", "linked")
        ]

    def remove(self, path):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

    def home(self):
        """The first are chosen most, as a person keeps to a few tasks for a while."""
        return self.homes[min(self.random.randrange(len(self.homes)) for _ in range(3))]

    def file(self):
        chance = self.random.random()
        if chance < 0.004:
            return self.root / "specgap.toml", self.random.choice(SHARED)
        home, contents = (self.checkout, IN_CHECKOUT) if chance < 0.03 else (self.home(), CONTENTS)
        name = self.random.choice(["task.md", *contents])
        return home / name, self.random.choice(contents[name])

    def edit(self):
        self.wire.type(*self.file())

    def save(self):
        self.wire.save(*self.file())

    def close(self):
        if self.wire.buffers:
            self.wire.close(self.random.choice(list(self.wire.buffers)))

    def write(self):
        path, text = self.file()
        write(path.parent, {path.name: text})

    def write_atomically(self):
        path, text = self.file()
        name = f".swap{next(self.names)}"
        (write(path.parent, {name: text}) / name).replace(path)

    def delete_file(self):
        self.remove(self.file()[0])

    def rename_file(self):
        tests = sorted((self.home() / "tests").rglob("*.py"))
        if tests:
            tests[0].replace(tests[0].with_name(f"test_{next(self.names)}.py"))
        for extra in tests[2:]:
            extra.unlink()

    def replace_folder(self):
        home, name = self.home(), self.random.choice(["base", "tests", "solution"])
        self.remove(home / name)
        home.mkdir(parents=True, exist_ok=True)
        write(self.outside / "new", part(PYTHON, name)).rename(home / name)

    def rename_task(self):
        home = self.home()
        names = ["first", "second", f"task {next(self.names)}", f"group/deep{next(self.names)}/é"]
        new = self.root / self.random.choice(names)
        if home.exists() and new not in self.homes:
            new.parent.mkdir(parents=True, exist_ok=True)
            self.homes[self.homes.index(home)] = home.rename(new)

    def rename_group(self):
        """Away and back, so that what was watched by one name has had another."""
        if (group := self.root / "group").exists():
            away = group.rename(self.random.choice([self.root, self.outside]) / f"away{next(self.names)}")
            away.rename(group)

    def delete_task(self):
        self.remove(self.home())

    def create_task(self):
        home = self.home()
        self.remove(home)
        if self.random.random() < 0.3:
            home.parent.mkdir(parents=True, exist_ok=True)
            home.symlink_to(write(self.outside / f"linked{next(self.names)}", PYTHON))
        else:
            write(home, PYTHON)

    def check_out(self):
        repo = self.random.choice([self.checkout, self.upstream])
        git(repo, "checkout", "-qf", self.random.choice(["main", "feature"]))

    def cancel(self):
        at = {"textDocument": {"uri": self.file()[0].as_uri()}, "position": {"line": 0, "character": 5}}
        method = self.random.choice(["textDocument/hover", "textDocument/codeLens", "specgap/tasks"])
        self.requests.append(self.wire.ask(method, at if "/t" not in method else None, cancel=True))

    def act(self):
        weights = {
            self.edit: 44.5,
            self.save: 8,
            self.close: 6,
            self.write: 16,
            self.write_atomically: 7,
            self.delete_file: 2,
            self.rename_file: 3,
            self.replace_folder: 1.5,
            self.rename_task: 2,
            self.rename_group: 0.5,
            self.delete_task: 0.5,
            self.create_task: 1.5,
            self.check_out: 1.5,
            self.cancel: 6,
        }
        self.random.choices(list(weights), list(weights.values()))[0]()


def comparable(shown):
    """Whether a file counts as unsaved depends on when the server read it, which the test cannot know."""
    kept = {
        path: {json.dumps(item, sort_keys=True) for item in items if item["code"] not in WHILE_TYPING}
        for path, items in shown.items()
    }
    return {path: items for path, items in kept.items() if items}


def cold_run(root, texts):
    mapper = Mapper("utf-16", {path: Buffer(path.as_uri(), 0, text, False) for path, text in texts.items()})
    auditors = [
        Auditor(task) for task in sorted(task_folders(root, mapper.files), key=lambda task: task.home)
    ]
    alone = [auditor.run(texts) for auditor in auditors]
    cards = [Preflight(auditor).run(report, texts) for auditor, report in zip(auditors, alone, strict=True)]
    chained = with_reach(alone, lambda asked: [auditors[n].still_blocked(gaps) for n, gaps in asked])
    reports, shown = with_stale_waivers(chained, [root]), {}
    for report, card in zip(reports, cards, strict=True):
        for by_file in (diagnostics(report, mapper, Views(False)), marks.diagnostics(card, mapper)):
            for path, items in by_file.items():
                shown.setdefault(path, []).extend(map(converter.unstructure, items))
    return json.loads(json.dumps(document(reports))), comparable(shown)


async def agrees(author):
    """Nothing says when the last change on disk has reached the server, so it is asked until it agrees."""
    wire = author.wire
    for path in [path for path in wire.buffers if not path.is_file()]:
        wire.close(path)
    answers = await asyncio.wait_for(asyncio.gather(*author.requests), 4 * PATIENCE)
    assert {answer["error"]["code"] for answer in answers if "error" in answer} <= {-32800}
    author.requests.clear()
    expected, deadline = cold_run(author.root, wire.buffers), time.monotonic() + PATIENCE
    while (found := (await wire.request("specgap/tasks"), comparable(wire.shown))) != expected:
        if time.monotonic() > deadline:
            assert found[0] == expected[0]
            assert found[1] == expected[1]
        await asyncio.sleep(0.1)
    return json.dumps(found[0])


async def census(author):
    """Of the server, when the workspace is as it began."""
    author.reset()
    await agrees(author)
    await asyncio.sleep(0.3)
    await author.wire.request("specgap/tasks")
    paths, blocks = await author.wire.request("test/census")
    resident = psutil.Process(author.wire.process.pid).memory_info().rss >> 20
    return author.wire.held() | {"paths": paths, "blocks": blocks, "MiB": resident}


@pytest.mark.skipif(sys.platform != "linux", reason="counts inotify watches")
async def test_soak(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with serving(CENSUS) as wire:
        author, seen = Author(tmp_path, wire, int(os.environ.get("SOAK_SEED", "1"))), set()
        await wire.start(author.root)
        for checkpoint in range(1, CHECKPOINTS + 1):
            for _ in range(EVENTS // CHECKPOINTS):
                author.act()
                if author.random.randrange(EVENTS_A_WAIT) == 0:
                    await wire.request("specgap/overview")
                elif author.random.randrange(25) == 0:
                    await asyncio.sleep(author.random.random() / 200)
            seen.add(await agrees(author))
            if checkpoint == WARM:
                early = await census(author)
        for path in list(wire.buffers):
            wire.close(path)
        served, checked = json.loads(await agrees(author)), specgap.check(author.root)
        for each in (served, checked):
            each["tasks"].sort(key=lambda task: task["path"])
        assert served == checked
        late = await census(author)

    print(early, late)
    assert len(seen) == CHECKPOINTS
    assert wire.warnings == []
    assert (late["instances"], late["watches"]) == (1, early["watches"])
    # Pools of threads and of git readers fill up, and a worker may have come or gone.
    spare = {"threads": 6, "descriptors": 8, "processes": 5, "paths": 100, "blocks": 20_000, "MiB": 15}
    assert {name: late[name] - early[name] for name in spare if late[name] > early[name] + spare[name]} == {}
