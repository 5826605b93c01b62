"""An editor at the other end of `specgap server`'s pipes, with little enough in it to be left in the time."""

import json
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self, cast

import psutil

from .options import Options
from .process import family
from .table import NotMeasured

Json = dict[str, Any]
PATIENCE = 30
LONGEST_WORK = 1200
PUBLISH = "textDocument/publishDiagnostics"


class Client:
    def __init__(self, options: Options, root: Path) -> None:
        env = options.environment()
        self.launched = time.perf_counter()
        self._server = subprocess.Popen(
            [options.specgap, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, cwd=root
        )
        self.pid = self._server.pid
        self.published: list[str] = []
        """The files that have been sent a warning, in order."""
        self._root = root
        self._versions: dict[Path, int] = {}
        self._inbox: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self) -> Self:
        folders = [{"uri": self._root.as_uri(), "name": self._root.name}]
        self.request("initialize", {"processId": None, "capabilities": {}, "workspaceFolders": folders})
        self._send(method="initialized", params={})
        return self

    def __exit__(self, *_: object) -> None:
        self._server.kill()
        self._server.wait()

    def request(self, method: str, params: Json | None = None) -> Any:
        self._send(id=method, method=method, params=params)
        _, answer = self._until(lambda message: message.get("id") == method, f"answer to {method}")
        return answer["result"]

    def open(self, path: Path) -> None:
        self._versions[path] = 1
        document = {"uri": path.as_uri(), "languageId": "", "version": 1, "text": path.read_bytes().decode()}
        self._send(method="textDocument/didOpen", params={"textDocument": document})

    def type(self, path: Path, text: str) -> None:
        self._versions[path] += 1
        document = {"uri": path.as_uri(), "version": self._versions[path]}
        params = {"textDocument": document, "contentChanges": [{"text": text}]}
        self._send(method="textDocument/didChange", params=params)

    def save(self, path: Path, text: str) -> None:
        self.type(path, text)
        path.write_bytes(text.encode())
        self._send(method="textDocument/didSave", params={"textDocument": {"uri": path.as_uri()}})

    def sees(self, path: Path, name: str, is_there: bool = True) -> float:
        """When the diagnostics came, for the file's latest version, that have or lack the name as a gap."""

        def reflects(message: Json) -> bool:
            if message.get("method") != PUBLISH:
                return False
            params = message["params"]
            if (params["uri"], params.get("version")) != (path.as_uri(), self._versions[path]):
                return False
            said = (each["message"] for each in params["diagnostics"])
            return any(f"Tests need `{name}`" in text for text in said) == is_there

        return self._until(reflects, f"diagnostics of {path.name} with a change to {name}")[0]

    def idle(self, seconds: float) -> None:
        """Wait until the server and its children have used no CPU for so long."""
        deadline, before = time.perf_counter() + LONGEST_WORK, None
        while (now := self._activity()) is None or now != before:
            if time.perf_counter() > deadline:
                raise NotMeasured(f"the server was still busy after {LONGEST_WORK} s")
            before = now
            time.sleep(seconds)
        while not self._inbox.empty():
            self._next(PATIENCE)

    def _activity(self) -> float | None:
        with suppress(psutil.NoSuchProcess):
            return float(sum(sum(process.cpu_times()[:4]) for process in family(self.pid)))
        return None

    def _until(self, is_wanted: Callable[[Json], bool], what: str) -> tuple[float, Json]:
        deadline = time.perf_counter() + PATIENCE
        with suppress(queue.Empty):
            while True:
                arrival, message = self._next(max(0, deadline - time.perf_counter()))
                if is_wanted(message):
                    return arrival, message
        raise NotMeasured(f"no {what} within {PATIENCE} s")

    def _next(self, seconds: float) -> tuple[float, Json]:
        arrival, body = self._inbox.get(timeout=seconds)
        if not body:
            raise NotMeasured("the server stopped")
        message = json.loads(body)
        if message.get("method") == PUBLISH and message["params"]["diagnostics"]:
            self.published.append(message["params"]["uri"])
        return arrival, message

    def _send(self, **message: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        pipe = cast(IO[bytes], self._server.stdin)
        pipe.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        pipe.flush()

    def _read(self) -> None:
        pipe, length = cast(IO[bytes], self._server.stdout), 0
        for header in pipe:
            if header.lower().startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
            elif not header.strip():
                body = pipe.read(length)
                self._inbox.put((time.perf_counter(), body))
        self._inbox.put((0, b""))
