"""Where the peers run: a build may run a repository's code."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from shutil import which

from .options import given
from .process import Finished, timed

SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/sys/devices/system/cpu")
ETC = ("alternatives", "ld.so.*", "java*", "passwd")


@dataclass(frozen=True)
class Sandbox:
    """Has no network. Only `top` can be written, and only the system and `shown` can be read."""

    top: Path
    folder: Path
    shown: Iterable[Path] = ()
    env: Mapping[str, str | Path] = field(default_factory=dict)

    def run(self, command: Sequence[str | Path]) -> Finished:
        arguments: list[str | Path] = [
            program("bwrap"),
            "--unshare-all",
            "--die-with-parent",
            "--new-session",
        ]
        arguments += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        etc = (path for pattern in ETC for path in Path("/etc").glob(pattern))
        for path in (*map(Path, SYSTEM), *etc, *self.shown):
            arguments += ["--ro-bind-try", path, path]
        arguments += ["--bind", self.top, self.top, "--chdir", self.folder, "--clearenv"]
        for name, value in {"PATH": "/usr/bin:/bin", "HOME": "/tmp", "LANG": "C.UTF-8", **self.env}.items():
            arguments += ["--setenv", name, value]
        return timed([*arguments, "--", *command])


def program(name: str) -> Path:
    return Path(given(which(name), f"`{name}` on PATH")).resolve()
