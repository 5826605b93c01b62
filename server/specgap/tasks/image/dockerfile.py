"""The files that a Dockerfile puts in its image."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from specgap.model import Place, Span, placed
from specgap.positions import LINE_END
from specgap.tasks.image.machine import MOST_STEPS, Doubt, Machine, matching
from specgap.tasks.image.scripts import WORD_STEPS, Scripts
from specgap.tasks.image.shell import commands, expand
from specgap.tasks.image.trees import Written
from specgap.trees.limits import Budget
from specgap.trees.overlay import Overlay
from specgap.trees.tree import Tree, decode, join

TERMINAL_BENCH = "ghcr.io/laude-institute/t-bench/"
BARE_IMAGE = re.compile(
    r"(?:(?:docker\.io/|public\.ecr\.aws/docker/)?library/|docker\.io/)?"
    r"(?:scratch|ubuntu|debian|alpine|fedora|centos|rockylinux|buildpack-deps|python|pypy|node|golang|rust|gcc"
    r"|ruby|php|r-base|maven|gradle|openjdk|eclipse-temurin|amazoncorretto)(?:[:@].*)?"
    rf"|(?:{re.escape(TERMINAL_BENCH)}|ghcr\.io/astral-sh/uv|mcr\.microsoft\.com/devcontainers/|nvidia/cuda).*"
)
"""Images that hold tools, and no project."""

HEREDOC = re.compile(r"""(?<!<)<<-?(["']?)(\w+)\1""")
ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")


class Instruction(NamedTuple):
    verb: str
    text: str
    line: int
    heredoc: list[str]
    """Its lines, with the one that ends it."""


def build(text: str, file: Path, context: Tree, mount: tuple[str, Tree] | None) -> Machine:
    """The last stage. `mount` is the repository that it clones, and where."""
    with placed(Place(file)):
        return _build(text, file, context, mount)


def _build(text: str, file: Path, context: Tree, mount: tuple[str, Tree] | None) -> Machine:
    stages: dict[str, Machine] = {}
    machine = defaults = Machine(doubts=[Doubt("", "the Dockerfile has no `FROM`", Place(file))])
    for step in _instructions(text):
        place = Place(file, Span(step.line, 1, step.line + 1, 1))
        machine.budget.spend(WORD_STEPS + len(machine.variables) // 10 + len(machine.doubts))
        words = []
        for word in _words(step.text):
            words.append(expand(word, machine.variables))
            machine.budget.spend(WORD_STEPS, len(words[-1]))
        named = [word for word in words if not word.startswith("--")]
        if step.verb == "FROM" and named:
            image = expand(named[0], defaults.variables)
            if earlier := stages.get(image.lower()):
                machine = earlier.fork()
            else:
                machine = _start(image, place)
                machine.mount, machine.budget = mount, defaults.budget
                machine.variables |= defaults.variables
            stages[named[-1].lower() if len(named) > 2 else str(len(stages))] = machine
        elif step.verb == "WORKDIR" and named:
            machine.cwd = machine.path(named[0])
            machine.make_folder(machine.cwd)
        elif step.verb in ("ARG", "ENV") and words:
            pairs = [word.partition("=")[::2] for word in words if "=" in word]
            is_spaced = "=" not in words[0] and len(words) > 1
            machine.variables.update([(words[0], " ".join(words[1:]))] if is_spaced else pairs)
        elif step.verb in ("COPY", "ADD") and len(named) + bool(step.heredoc) > 1:
            _copy(machine, step, words, stages, context, place)
        elif step.verb == "RUN":
            _run(machine, step, file)
    return machine


def without_ignored(context: Tree) -> Tree:
    """The build context, less what its `.dockerignore` lists."""
    ignored: dict[str, None] = {}
    budget = Budget(MOST_STEPS, "reading `.dockerignore`")
    place = context.locate(".dockerignore", Span(1, 1, 1, 1))
    for line in map(str.strip, decode(context.read(".dockerignore") or b"").splitlines()):
        if line and not line.startswith("#"):
            budget.spend(WORD_STEPS, 0, place)
            for path, is_folder in matching(context, Machine().path(line.removeprefix("!"))):
                for file in context.walk(path) if is_folder else [path]:
                    budget.spend(1, 0, place)
                    ignored.pop(file, None)
                    ignored.update({} if line.startswith("!") else {file: None})
    return Overlay(context, ignored)


def _start(image: str, place: Place) -> Machine:
    machine = Machine()
    if image.startswith(TERMINAL_BENCH):
        machine.cwd = "app"
        machine.make_folder("app")
    if not BARE_IMAGE.fullmatch(image):
        machine.doubts.append(Doubt("", f"it may be in the Docker image `{image}`", place))
    return machine


def _run(machine: Machine, step: Instruction, file: Path) -> None:
    cwd, variables = machine.cwd, dict(machine.variables)
    script = re.sub(r"^(?:--\S+[\s\\]+)+", "", step.text)
    if HEREDOC.fullmatch(script.strip()):
        Scripts(machine).read("\n".join(step.heredoc[:-1]), file, step.line + 1)
    else:
        Scripts(machine).read(
            "\n".join((" ".join(_words(script)) if script[:2] == '["' else script, *step.heredoc)),
            file,
            step.line,
        )
    machine.cwd, machine.variables = cwd, variables


def _copy(
    machine: Machine,
    step: Instruction,
    words: list[str],
    stages: dict[str, Machine],
    tree: Tree,
    place: Place,
) -> None:
    *sources, word = (word for word in words if not word.startswith("--"))
    target, stage = machine.path(word), None
    if step.heredoc:
        text = "".join(f"{line}\n" for line in step.heredoc[:-1])
        machine.write(target, Written(text.encode(), place.file, step.line + 1), "")
        return
    if other := next((word.removeprefix("--from=") for word in words if word.startswith("--from=")), None):
        stage = stages.get(other.lower(), Machine())
        tree = stage.tree()
    is_into = word.endswith(("/", ".")) or machine.is_folder(target) or len(sources) > 1
    for source in sources:
        pattern = Machine().path(source)
        found = list(matching(tree, pattern))
        is_unpacked = step.verb == "ADD" and source.endswith(ARCHIVES)
        is_doubted = stage and (stage.clones or stage.doubt_about(pattern))
        if is_unpacked or is_doubted or not (found or "*" in source):
            is_file = is_into and not is_unpacked and "." in source.rpartition("/")[2].strip(".")
            path = join(target, source.rpartition("/")[2]) if is_file else target
            machine.doubts.append(Doubt(path, f"specgap cannot tell what `{source}` holds", place))
        for path, is_folder in found:
            if is_folder:
                machine.copy(tree, path, target)
            else:
                machine.write(join(target, path.rpartition("/")[2]) if is_into else target, tree, path)


def _words(text: str) -> list[str]:
    """As written, of the shell form or the JSON form."""
    flags, bracket, rest = text.partition("[")
    try:
        listed = json.loads(bracket + rest)
        return [*flags.split(), *(json.dumps(word, ensure_ascii=False) for word in listed)]
    except (ValueError, TypeError, RecursionError):
        return [word for command in commands(text)[:1] for word in command.words]


def _instructions(text: str) -> Iterator[Instruction]:
    lines = enumerate(LINE_END.split(text), 1)
    for number, line in lines:
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        parts = [line.strip()]
        while parts[-1].endswith("\\") and (more := next(lines, None)):
            is_skipped = not more[1].strip() or more[1].lstrip().startswith("#")
            parts.append("\\" if is_skipped else more[1].rstrip())
        verb, *rest = "\n".join(parts).split(maxsplit=1)
        heredoc: list[str] = []
        for _, name in HEREDOC.findall(rest[0]) if rest and verb.upper() in ("RUN", "COPY") else ():
            for _, line in lines:
                heredoc.append(line)
                if line.strip() == name:
                    break
        yield Instruction(verb.upper(), "".join(rest), number, heredoc)
