"""The text that a solution adds: its strings, struct tags, markup and translations."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from specgap.audit.checks.literals.phrases import Phrase
from specgap.audit.checks.literals.strings import joined
from specgap.audit.lines import held
from specgap.audit.scene import Scene
from specgap.audit.words import squashed
from specgap.languages import language_of
from specgap.languages.roles import is_trial_run
from specgap.languages.sketch import Node

LONG_TABLE = 4
LARGEST_FILE = 1 << 20
TEXT_FILE = re.compile(
    r"(?i)(?:\.(?:html?|jinja2?|j2|tpl|tmpl|gohtml|hbs|mustache|ejs|njk|vue|svelte|ftl|properties)|_t)$"
    r"|(?:^|/)(?:i18n|l10n|locales?|lang(?:uages?)?|translations?|messages)/.*\.(?:json|ya?ml|toml)$"
)
MARKUP = re.compile(r"</?[a-zA-Z][\w:-]*(?:\s[^<>]*)?/?>")
HTTP_VERB = re.compile(r"^[A-Z]{3,7} (?=/)")
ATTRIBUTE = re.compile(r"""([\w:-]+)=(?:"([^"]*)"|'([^']*)')""")
ENTRY = re.compile(r"""\s*["']?[\w.:-]+["']?\s*[:=]\s*["']?(.*?)["']?,?\s*""")
TAG_KEY = re.compile(
    r'\b(?:json|yaml|toml|xml|mapstructure|env|form|query|url|bson|db|csv|long|flag):"([^",]+)'
)
ATTRIBUTE_NOUNS = {"class": "CSS class", "className": "CSS class", "id": "element id"}
TEST_ID = re.compile(r"(?i)test-?id|data-(?:test|cy|qa)")
NOUNS = (
    (re.compile(r"^(?:emit|dispatchEvent|CustomEvent)$"), "event"),
    (re.compile(r"(?i)^(?:get_?env|lookupenv|environ|env|var(?:_os)?)$"), "environment variable"),
    (
        re.compile(r"(?i)^(?:add_?(?:argument|option)|addoption|option|long|(?:bool|string|int)(?:var)?p?)$"),
        "flag",
    ),
    (re.compile(r"(?i)^(?:rename|alias|json(?:property|alias)|serializedname)$"), "key"),
    (
        re.compile(
            r"(?i)err|exception|warn|panic|bail|anyhow|^(?:assert|ensure|expect)$|^log|^(?:info|debug|fatal)f?$|^m(?:sg|essage)"
        ),
        "message",
    ),
)
TESTS_TEXT = re.compile(
    r"(?i)(?:has|trim|strip|cut|remove)_?(?:prefix|suffix)|(?:starts|ends)_?with|contains|includes"
)
MAKES_MAPPING = re.compile(r"dict|OrderedDict|jsonify")
NOT_OUTPUT = re.compile(r"require|import|import_module|[gs]etattr|hasattr|TypeVar|cast|cfg\w*|doc|deprecated")


class Supplied(NamedTuple):
    """`noun` is what to call it, if the code around it tells. It `reacts` if the solution compares with it.

    It `is_listed` if it is one entry of a long table of strings, which most often is some outside vocabulary.
    """

    phrase: Phrase
    path: str
    noun: str | None = None
    reacts: bool = False
    is_listed: bool = False


def supplied(scene: Scene) -> list[Supplied]:
    found = [each for string in joined(scene.in_solution("string")) for each in _in_string(*string)]
    for path, keyword in scene.in_solution("keyword"):
        if keyword.parent and MAKES_MAPPING.fullmatch(keyword.parent.name):
            found.append(Supplied(Phrase(keyword.name), path, "key"))
    for path in scene.sides.solution or ():
        if TEXT_FILE.search(path) and not language_of(path) and is_readable(held(scene.sides.after, path)):
            lines = scene.lines(scene.sides.after, path)
            for line in (lines[number - 1] for number in scene.solution_lines(path)):
                entry = None if MARKUP.search(line) else ENTRY.fullmatch(line)
                found += _in_text(path, entry[1] if entry else line, "text")
    return list({each.phrase.text: each for each in reversed(found) if each.phrase.words}.values())[::-1]


def is_readable(data: bytes) -> bool:
    return 0 < len(data) <= LARGEST_FILE and b"\0" not in data


def _in_string(path: str, node: Node, text: str) -> Iterator[Supplied]:
    holder = node.parent
    if holder is None or holder.parent is None or holder.form in ("block", "import") or is_trial_run(node):
        return
    around = list(islice(node.around(), 4))
    names = [
        outer.name for outer in around if outer.form in ("call", "decorator", "keyword", "assign", "index")
    ]
    names[1:1] = [outer.receiver.name for outer in around[:1] if outer.receiver]
    if names and (NOT_OUTPUT.fullmatch(names[0]) or "__all__" in names):
        return
    if keys := TAG_KEY.findall(text):
        yield from (Supplied(Phrase(key), path, "key") for key in keys)
    elif holder.form == "keyword" and (noun := _attribute_noun(holder.name)):
        yield from (Supplied(Phrase(word), path, noun) for word in text.split())
    else:
        noun = next((noun for name in names for pattern, noun in NOUNS if pattern.search(name)), None)
        if any(outer.form == "raise" or (outer.form, outer.tail) == ("assert", node) for outer in around):
            noun = "message"
        if (holder.form, node) in (("pair", holder.head), ("index", holder.tail)) and noun in (
            None,
            "message",
        ):
            noun = "key"
        reacts, is_listed = _reacts(node, around), _is_listed(node)
        for each in _in_text(path, text, noun):
            yield each._replace(reacts=reacts, is_listed=is_listed)


def _in_text(path: str, text: str, noun: str | None) -> Iterator[Supplied]:
    """Each class, id and piece of text in markup can be stated, or left unstated, by itself."""
    tags = MARKUP.findall(text) if re.search(r"</\w|/>|<\w+\s+[\w:-]+=", text) else []
    for name, double, single in ATTRIBUTE.findall(" ".join(tags)):
        own = _attribute_noun(name)
        for value in (double or single).split() if own else [double or single]:
            yield Supplied(Phrase(value), path, own or "attribute value")
    for piece in MARKUP.split(text) if tags else [text]:
        yield Supplied(Phrase(HTTP_VERB.sub("", piece)), path, noun)


def _attribute_noun(name: str) -> str | None:
    return "test id" if TEST_ID.search(name) else ATTRIBUTE_NOUNS.get(name) if name != "id" else None


def _is_listed(node: Node) -> bool:
    for outer in islice(node.around(), 2 * LONG_TABLE):
        entries = [
            entry.tail if entry.form == "pair" else entry for entry in outer.children[: 2 * LONG_TABLE]
        ]
        if outer.form in ("list", "record", "other", "case") and outer.type != "jsx_element":
            if sum(bool(entry and entry.form in ("string", "list")) for entry in entries) >= LONG_TABLE:
                return True
        elif outer.form != "pair":
            break
    return False


def fields(scene: Scene) -> dict[str, str]:
    """The names that may become keys when they are serialised, in no one spelling, each with its file."""
    return {squashed(node.text): path for path, node in scene.in_solution("name") if _is_field(node)}


def _is_field(name: Node) -> bool:
    holder = next(name.around(), name)
    if name.type == "shorthand_property_identifier" or (
        holder.form in ("pair", "keyword") and holder.head is name
    ):
        return True
    is_declared = name in holder.heads or holder.type in ("field_declaration", "formal_parameter")
    return (
        is_declared
        and holder.form != "function"
        and next(name.around("function", "type"), name).form == "type"
    )


def _reacts(node: Node, around: list[Node]) -> bool:
    inner = node
    for outer in around:
        if outer.form == "case":
            return inner in outer.heads or not outer.tails
        if outer.form == "call":
            return bool(TESTS_TEXT.fullmatch(outer.name) or outer.name.lower().startswith("equal"))
        if outer.form == "binary" and re.search(r"[=!]=|\bin\b", outer.operator):
            return True
        if outer.form not in ("list", "other"):
            break
        inner = outer
    return False
