"""What a script does to a container's files. Whatever else may write code there is noted as a doubt."""

import re
from pathlib import Path

from specgap.languages import language_of
from specgap.model import Place, Span, SpecgapError, placed
from specgap.tasks.image.machine import Clone, Doubt, Machine, matching
from specgap.tasks.image.shell import IN_HEREDOC, MOST_BYTES, Command, Text, commands, expand, operands
from specgap.tasks.image.trees import Moved, Written, below
from specgap.trees.patch import apply_patch
from specgap.trees.tree import Tree, decode, join, parent

ASSIGNMENT = re.compile(r"(?s)([A-Za-z_]\w*)=(.*)")
FILE_NAME = re.compile(r"[\w./*${}-]+")
DIRNAME = r"""\$\(dirname "?\$(?:0|\{BASH_SOURCE\[0]})"?\)"""
OWN_FOLDER = re.compile(rf"""\$\(cd "?{DIRNAME}"? *&& *pwd\)|{DIRNAME}""")
MOST_SCRIPTS = 50
WORD_STEPS = 10
SHELLS = frozenset({"bash", "sh", "source", "."})
INSTALLERS = frozenset({"pip", "pip3", "uv", "uvx", "conda", "mamba", "poetry", "pipx"})
UNPACKERS = frozenset({"tar", "unzip", "7z", "unrar", "svn", "hg", "rsync"})
EDITORS = frozenset({"awk", "ed", "vim", "vi", "nano", "ln", "wget", "curl", "find", "xargs"})
INTERPRETER = re.compile(r"python[\d.]*|node|ruby")
WRITES = re.compile(r"""\bopen\(|\bwrite|\bshutil\.|\bsubprocess\.|\bos\.system""")
VALUED = frozenset({"-b", "--branch", "--depth", "-o", "--origin", "-c", "--filter", "-j", "--reference"})


class Scripts:
    """Reads a script that is at `home` in the machine, and those that it calls. `a || b` is read as `a`."""

    def __init__(self, machine: Machine, home: str = "$0") -> None:
        self._home = home
        self._machine = machine
        self._left = MOST_SCRIPTS
        self._place = Place(Path())

    def read(self, script: str, file: Path, line: int = 1) -> None:
        machine = self._machine
        outer, piped = [machine.cwd], None
        with placed(Place(file)):
            machine.budget.spend(0, len(script))
            found = commands(script, line)
        for command in found:
            outer += [machine.cwd] * (command.depth + 1 - len(outer))
            if command.depth + 1 < len(outer):
                machine.cwd = outer[command.depth + 1]
                del outer[command.depth + 1 :]
            if command.joint == "||" or not (command.words or command.output):
                continue
            self._place = Place(file, Span(command.line, 1, command.line + 1, 1))
            with placed(self._place):
                # Each word may be compared with every doubt, clone and variable.
                held = len(machine.doubts) + len(machine.clones) + len(machine.variables) // 50
                machine.budget.spend(len(command.words) * (WORD_STEPS + held // 4))
                piped = self._run(command, piped if command.joint == "|" else None)

    def _run(self, command: Command, piped: Tree | None) -> Tree | None:
        """What the command prints, if that is known."""
        machine = self._machine
        if not {"'", '"'}.isdisjoint(command.words):
            machine.doubts.append(Doubt(machine.cwd, "specgap cannot tell where a quote ends", self._place))
        words = [self._expanded(word) for word in command.words]
        while words and ((assigned := ASSIGNMENT.fullmatch(words[0])) or words[0] in ("export", "env")):
            machine.variables.update([(assigned[1], assigned[2])] if assigned else [])
            words.pop(0)
        given = piped
        if heredoc := command.heredoc:
            text = heredoc.text if command.is_literal else expand(heredoc.text, machine.variables, IN_HEREDOC)
            machine.budget.spend(0, len(text))
            given = self._written(Text(text, heredoc.line))
        elif command.input:
            given = self._file(self._expanded(command.input))
        printed = self._call(words, given) if words else Written(b"")
        machine.budget.spend(0, len(printed.data) if isinstance(printed, Written) else 0)
        if command.output is None:
            return printed
        self._put(self._expanded(command.output), printed, command.appends)
        return None

    def _call(self, words: list[str], given: Tree | None) -> Tree | None:
        name, arguments = words[0].rpartition("/")[2], words[1:]
        named = list(operands(arguments))
        if name == "cat":
            return self._joined([self._file(word) for word in named] or [given])
        if name in ("echo", "printf"):
            return _printed(name, arguments)
        if name == "tee":
            for word in named:
                self._put(word, given, "-a" in arguments)
            return given
        if name == "cd":
            self._enter(named[0] if named else "~")
        elif name in ("mkdir", "touch", "rm"):
            for word in named:
                self._make_or_remove(name, word)
        elif name in ("cp", "mv"):
            self._copy(named, moves=name == "mv")
        elif name == "patch":
            self._patch(arguments, given)
        elif name == "git":
            self._git(arguments, given)
        else:
            self._other(words, given)
        return None

    def _make_or_remove(self, name: str, word: str) -> None:
        if name == "mkdir":
            self._machine.make_folder(self._machine.path(word))
        elif name == "touch":
            self._put(word, Written(b""), appends=True)
        else:
            for path, _ in self._matching(word):
                self._machine.remove(path)

    def _other(self, words: list[str], given: Tree | None) -> None:
        machine, name, arguments = self._machine, words[0].rpartition("/")[2], words[1:]
        named = list(operands(arguments))
        if name in INSTALLERS or arguments[:2] == ["-m", "pip"]:
            listed = (
                decode(self._data(file))
                for word in named
                if word.endswith(".txt") and (file := self._file(word))
            )
            machine.installed.update(named, listed)
        elif name in UNPACKERS:
            if name != "tar" or re.search(r"^-?[a-z]*x|--extract", " ".join(arguments)):
                self._doubt(_option(arguments, "-C", "-d", "--directory") or ".", name)
        elif name in SHELLS and "-c" in arguments and named:
            self._nested(Written(named[0].encode()), keeps_folder=False)
        elif name in SHELLS or ("/" in words[0] and name.endswith(".sh")):
            script = (self._file(named[0]) if named else given) if name in SHELLS else self._file(words[0])
            if script:
                self._nested(script, keeps_folder=name in ("source", "."))
        elif name in ("sed", "perl"):
            if any(re.match(r"-[a-zA-Z0-9]*i|--in-place", word) for word in arguments):
                self._doubt_code(" ".join(arguments), name)
                if named and named[-1].rpartition("/")[2].startswith("$"):
                    self._doubt(named[-1], name)
        elif name in EDITORS:
            self._doubt_code(" ".join(arguments), name)
        elif INTERPRETER.fullmatch(name) and "-m" not in arguments:
            script = self._file(named[0]) if named and "-c" not in arguments else given
            program = decode(self._data(script)) if script else " ".join(arguments) * ("-c" in arguments)
            if WRITES.search(program):
                self._doubt_code(" ".join(re.findall(r"""["']([^"'\s]+)["']""", program)), name)

    def _nested(self, script: Tree, keeps_folder: bool) -> None:
        machine, place = self._machine, self._place
        self._left -= 1
        if self._left < 0:
            self._doubt("/", "source")
            return
        cwd, stored = machine.cwd, script.locate("", Span(1, 1, 1, 1)) or place
        self.read(decode(self._data(script)), stored.file, stored.span.line if stored.span else 1)
        machine.cwd, self._place = machine.cwd if keeps_folder else cwd, place

    def _enter(self, word: str) -> None:
        self._machine.cwd = self._machine.path(word)
        self._machine.make_folder(self._machine.cwd)

    def _put(self, word: str, content: Tree | None, appends: bool) -> None:
        old = self._file(word) if appends else None
        if old and content and not self._data(content):
            return
        whole = self._joined([old, content]) if old else content
        if whole is None or "$" in word:
            self._doubt_code(word, ">")
        else:
            self._machine.write(self._machine.path(word), whole, "")

    def _copy(self, named: list[str], moves: bool) -> None:
        if len(named) < 2:
            return
        machine, (*sources, word) = self._machine, named
        target, tree = machine.path(word), machine.tree()
        is_into = word.endswith("/") or machine.is_folder(target) or len(sources) > 1
        for source in sources:
            found = [] if "$" in word else self._matching(source)
            if not found or any(
                below(doubt.path, machine.path(source)) is not None for doubt in machine.doubts
            ):
                to = join(word, source.rstrip("/").rpartition("/")[2]) if is_into else word
                self._doubt(to, "mv" if moves else "cp")
            for path, is_folder in found:
                is_whole = not source.endswith("/.") and (is_into or len(found) > 1)
                to = join(target, path.rpartition("/")[2]) if is_whole else target
                if moves:
                    machine.remove(path)
                if is_folder:
                    machine.copy(tree, path, to)
                else:
                    machine.write(to, machine.holder(path) or tree, path)

    def _patch(self, arguments: list[str], given: Tree | None) -> None:
        stored = _option(arguments, "-i", "--input")
        folder = _option(arguments, "-d", "--directory") or "."
        is_plain = set(operands(arguments)) <= {stored, folder, "1"} and "-R" not in arguments
        self._apply((self._file(stored) if stored else given) if is_plain else None, folder, "patch")

    def _git(self, arguments: list[str], given: Tree | None) -> None:
        machine, folder = self._machine, "."
        while arguments[:1] in (["-C"], ["-c"]) and len(arguments) > 1:
            folder, arguments = arguments[1] if arguments[0] == "-C" else folder, arguments[2:]
        named = [w for w, flag in zip(arguments, ["", *arguments], strict=False) if flag not in VALUED]
        verb, *named = list(operands(named)) or [""]
        if verb == "clone" and named:
            name = (
                named[1] if len(named) > 1 else named[0].rstrip("/").rpartition("/")[2].removesuffix(".git")
            )
            path = machine.path(name)
            machine.make_folder(path)
            machine.clones.append(Clone(path, named[0], self._place, _option(arguments, "-b", "--branch")))
        elif verb in ("checkout", "reset", "switch") and "--" not in arguments:
            here = machine.path(folder)
            for number, clone in enumerate(machine.clones):
                if below(here, clone.folder) is not None and named and named[-1] != "HEAD":
                    machine.clones[number] = clone._replace(revision=named[-1])
        elif verb in ("apply", "am") and {"--check", "--stat"}.isdisjoint(arguments):
            for patch in [self._file(word) for word in named] or [given]:
                self._apply(None if "-R" in arguments else patch, folder, "git apply")
        elif verb in ("cherry-pick", "merge", "pull", "rebase", "revert") or (
            verb == "checkout" and len(named) > 1
        ):
            self._doubt(folder, f"git {verb}")

    def _apply(self, patch: Tree | None, word: str, program: str) -> None:
        machine = self._machine
        if patch is None:
            cause = f"specgap cannot tell what `{program}` writes here"
            machine.doubts.append(Doubt(machine.path(word), cause, self._place, is_patch=True))
            return
        folder, stored = machine.path(word), patch.locate("", Span(1, 1, 1, 1))
        # Blank lines in front give each line of the patch the number that it has in its script.
        text = "\n" * (stored.span.line - 1 if stored and stored.span else 0) + decode(self._data(patch))
        try:
            change, problems = apply_patch(text, machine.tree(folder), stored.file if stored else self._place)
        except SpecgapError as error:
            change, problems = {}, [error]
        machine.doubts += [Doubt(folder, error.cause, error.place or self._place, True) for error in problems]
        for path, tree in change.items():
            if tree:
                machine.write(join(folder, path), tree, path)
            else:
                machine.files[join(folder, path)] = None

    def _doubt(self, word: str, program: str) -> None:
        path = self._machine.path(word)
        while "$" in path:
            path = self._machine.cwd if word.startswith("$") else parent(path)
            word = ""
        cause = "what is written here" if program == ">" else f"what `{program}` writes here"
        self._machine.doubts.append(Doubt(path, f"specgap cannot tell {cause}", self._place))

    def _doubt_code(self, text: str, program: str) -> None:
        for word in filter(language_of, FILE_NAME.findall(text)):
            self._doubt(word.rpartition("/")[2] if word.startswith("//") else word, program)

    def _expanded(self, word: str) -> str:
        machine = self._machine
        expanded = expand(
            OWN_FOLDER.sub(self._home, word).replace("$(pwd)", "${PWD}"),
            machine.variables | {"PWD": f"/{machine.cwd}", "HOME": "/root"},
        )
        machine.budget.spend(0, len(expanded))
        return expanded

    def _matching(self, word: str) -> list[tuple[str, bool]]:
        return list(matching(self._machine.tree(), self._machine.path(word)))

    def _file(self, word: str) -> Tree | None:
        """The file, at the empty path."""
        path = self._machine.path(word)
        holder = self._machine.holder(path)
        return holder and Moved(holder, path, "")

    def _written(self, text: Text) -> Tree:
        return Written(text.text.encode(), self._place.file, text.line)

    def _data(self, file: Tree) -> bytes:
        data = file.read("") or b""
        self._machine.budget.spend(0, len(data))
        return data

    def _joined(self, parts: list[Tree | None]) -> Tree | None:
        if len(parts) == 1:
            return parts[0]
        known = [part for part in parts if part]
        if len(known) < len(parts) or sum(len(part.read("") or b"") for part in known) >= MOST_BYTES:
            return None
        return Written(b"".join(map(self._data, known)))


def _printed(name: str, arguments: list[str]) -> Tree | None:
    if name == "echo":
        text = " ".join(word for word in arguments if word not in ("-e", "-n"))
        ending = "" if "-n" in arguments else "\n"
        return Written(((text.replace("\\n", "\n") if "-e" in arguments else text) + ending).encode())
    form, *values = arguments or [""]
    if form.count("%") != form.count("%s") or form.count("%s") != bool(values):
        return None
    if len(form) * len(values) > MOST_BYTES:
        return None
    return Written(
        "".join(form.replace("\\n", "\n").replace("%s", value) for value in values or [""]).encode()
    )


def _option(arguments: list[str], *names: str) -> str | None:
    for word, following in zip(arguments, [*arguments[1:], None], strict=False):
        name, equals, value = word.partition("=")
        if name in names:
            return value if equals else following
    return None
