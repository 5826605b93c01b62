"""A bare client, for tests that send very many messages, spell URIs themselves or watch the server's process."""

import asyncio
import contextlib
import itertools
import json
import sys
from pathlib import Path

import psutil

from editor import PATIENCE, path_of


class Wire:
    def __init__(self, process):
        self.process = process
        self.diagnostics, self.warnings, self.buffers = {}, [], {}
        self.uri = Path.as_uri
        self._answers, self._numbers = {}, itertools.count(1)
        self._reading = asyncio.create_task(self._read())

    def send(self, method, params=None, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def ask(self, method, params=None, cancel=False):
        number = next(self._numbers)
        answer = self._answers[number] = asyncio.get_running_loop().create_future()
        self.send(method, params, id=number)
        if cancel:
            self.send("$/cancelRequest", {"id": number})
        return answer

    async def request(self, method, params=None):
        return (await asyncio.wait_for(self.ask(method, params), 4 * PATIENCE))["result"]

    async def start(self, *roots):
        folders = [{"uri": self.uri(root), "name": root.name} for root in roots]
        await self.request("initialize", {"processId": None, "capabilities": {}, "workspaceFolders": folders})
        self.send("initialized", {})

    def open(self, path):
        if path not in self.buffers:
            self.buffers[path] = text = path.read_bytes().decode() if path.is_file() else ""
            item = {"uri": self.uri(path), "languageId": "", "version": next(self._numbers), "text": text}
            self.send("textDocument/didOpen", {"textDocument": item})

    def type(self, path, text):
        self.open(path)
        self.buffers[path] = text
        document = {"uri": self.uri(path), "version": next(self._numbers)}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def save(self, path, text=None):
        if text is not None:
            self.type(path, text)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.buffers[path].encode())
        self.send("textDocument/didSave", {"textDocument": {"uri": self.uri(path)}})

    def close(self, path):
        del self.buffers[path]
        self.send("textDocument/didClose", {"textDocument": {"uri": self.uri(path)}})

    @property
    def shown(self):
        return {path_of(uri): items for uri, items in self.diagnostics.items()}

    async def until(self, condition):
        async with asyncio.timeout(4 * PATIENCE):
            while not condition():
                await asyncio.sleep(0.01)

    async def sees(self, path, number):
        await self.until(lambda: len(self.shown.get(path, ())) == number)
        return self.shown.get(path)

    def held(self):
        """What the server's process has of the system's resources."""
        process, notes = psutil.Process(self.process.pid), []
        for file in Path(f"/proc/{process.pid}/fdinfo").iterdir():
            with contextlib.suppress(FileNotFoundError):
                notes.append(file.read_text())
        return {
            "threads": process.num_threads(),
            "descriptors": len(notes),
            "instances": sum("inotify wd" in note for note in notes),
            "watches": sum(note.count("inotify wd") for note in notes),
            "processes": len(process.children(recursive=True)),
        }

    async def _read(self):
        with contextlib.suppress(asyncio.IncompleteReadError):
            while True:
                length = int((await self.process.stdout.readuntil(b"\r\n\r\n")).split()[1])
                message = json.loads(await self.process.stdout.readexactly(length))
                method, params = message.get("method"), message.get("params")
                if method is None:
                    self._answers.pop(message["id"]).set_result(message)
                elif method == "window/showMessage":
                    self.warnings.append(params["message"])
                elif params["diagnostics"]:
                    self.diagnostics[params["uri"]] = params["diagnostics"]
                else:
                    self.diagnostics.pop(params["uri"], None)


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextlib.asynccontextmanager
async def serving(prelude=""):
    """The real server, after some Python of the test's. It must end cleanly, and leave no process behind."""
    script = f"{prelude}\nfrom specgap.cli import main\nmain()"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", script, "server", **pipes)
    wire, log = Wire(process), asyncio.create_task(process.stderr.read())
    try:
        yield wire
        children = psutil.Process(process.pid).children(recursive=True)
        await wire.request("shutdown")
        wire.send("exit")
        assert await asyncio.wait_for(process.wait(), PATIENCE) == 0
        await wire.until(lambda: not any(map(is_running, children)))
        assert (await log).decode() == ""
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
            print((await log).decode(), file=sys.stderr)
