"""Texts that give away more of the solution than the tests need."""

import pytest

from support import audit, run, write

BODY = """\
    head, _, rest = line.partition(":")
    if not rest.strip():
        raise ValueError(head)
    fields[head.lower()] = _tidy_value(rest)
"""
EXAMPLE = """\
    fields = dict(seen=True)
    result = parse("a: 1", fields)
    print(result, fields)
"""
TASK = {
    "base/heads.py": "def parse(line, fields): ...\n",
    "solution/heads.py": f'def _tidy_value(rest):\n    return rest\n\n\ndef parse(line, fields):\n    """As in:\n\n{EXAMPLE}    """\n{BODY}',
    "tests/test_heads.py": 'from heads import parse\n\n\ndef test_parse():\n    parse("a: 1", {})\n',
}
COPIED = "The text copies 4 lines of the solution's `heads.py`"


def hints(folder, text, files=TASK):
    findings = audit(write(folder, {"task.md": text, **files}))["findings"]
    return [finding["message"] for finding in findings if finding["rule"] == "overstated"]


def fenced(code, margin=""):
    return "Do this:\n\n```\n" + "".join(f"{margin}{line}\n" for line in code.splitlines()) + "```\n"


@pytest.mark.parametrize(
    "text",
    [fenced(BODY), fenced(BODY, "+"), fenced(BODY.replace('"', "'")), fenced(BODY).replace("\n", "\r\n")],
)
def test_a_copied_body_is_one_hint(tmp_path, text):
    assert hints(tmp_path, text) == [COPIED]


def test_the_hint_is_at_the_passage_of_an_addendum(tmp_path):
    manifest = '[task]\naddendum = "more.md"\n'
    files = {**TASK, "task.md": "Parse it.", "more.md": fenced(BODY), "specgap.toml": manifest}
    (finding,) = audit(write(tmp_path, files))["findings"]
    assert (finding["severity"], finding["place"]["line"]) == ("hint", 4)
    assert finding["place"]["path"].endswith("more.md")


@pytest.mark.parametrize(
    ("text", "more"),
    [
        (fenced(EXAMPLE), {}),
        (fenced("".join(BODY.splitlines(keepends=True)[:2])), {}),
        (
            fenced(
                "".join(f'File "heads.py", line 3, in _tidy_value\n{line}\n' for line in BODY.splitlines())
            ),
            {},
        ),
        (fenced(BODY), {"base/heads.py": f"def other(line, fields):\n{BODY}"}),
        (fenced(BODY), {"tests/test_model.py": f"def model(line, fields, _tidy_value):\n{BODY}"}),
        ("Add `_tidy_value`.", {"tests/test_tidy.py": "from heads import _tidy_value\n"}),
    ],
    ids=["example", "short", "traceback", "base", "tests", "tested"],
)
def test_what_gives_nothing_away(tmp_path, text, more):
    assert hints(tmp_path, text, TASK | more) == []


def test_the_lines_of_fix_raise_no_hint(tmp_path):
    files = {
        "task.md": "Parse it.\n",
        "base/heads.py": "",
        "solution/heads.py": "class _Row:\n    def cells(self): ...\n\n\ndef read_row(line) -> _Row:\n    return _Row()\n",
        "tests/test_heads.py": "from heads import read_row\n\n\ndef test_read():\n    read_row('')\n",
    }
    run("fix", write(tmp_path, files))
    text = (tmp_path / "task.md").read_text()
    assert "_Row" in text
    assert hints(tmp_path, text, files | {"task.md": text}) == []


@pytest.mark.parametrize(
    ("path", "code", "test", "private", "public"),
    [
        ("a.py", "def _cut_up(): ...\ndef join_up(): _cut_up(join_up)\n", "test_a.py", "_cut_up", "join_up"),
        ("a.go", "package a\nfunc cutUp() {}\nfunc JoinUp() { cutUp(); JoinUp() }\n", "a_test.go", "cutUp", "JoinUp"),
        ("a.ts", "const cutUp = () => {};\nfunction joinUp() { cutUp(); }\nexport { joinUp };\n", "a.test.ts", "cutUp", "joinUp"),
        ("a.js", "function cutUp() {}\nconst A = module.exports;\nA.joinUp = () => cutUp(A.joinUp);\n", "a.test.js", "cutUp", "joinUp"),
        ("A.java", "class A {\n  private void cutUp() {}\n  void joinUp() { cutUp(); joinUp(); }\n}\n", "ATest.java", "cutUp", "joinUp"),
        ("src/lib.rs", "fn cut_up() {}\npub fn join_up() { cut_up(); join_up() }\n", "tests/a.rs", "cut_up", "join_up"),
    ],
)  # fmt: skip
def test_a_private_helper_that_no_test_uses(tmp_path, path, code, test, private, public):
    files = {"base/README": "", f"solution/{path}": code, f"tests/{test}": "\n"}
    assert hints(tmp_path, f"Have `{public}` call `{private}`. Keep `{private}` short.", files) == [
        f"The text names `{private}`, a private part of `{path}` that no test uses"
    ]


def test_a_line_of_the_base_is_known_whatever_its_white_space(tmp_path):
    body = BODY.replace("(", '("\u00a0", ')
    files = {**TASK, "solution/heads.py": f"def parse(line, fields):\n{body}"}
    assert hints(tmp_path / "new", fenced(body), files) == [COPIED]
    moved = {"base/old.py": f"def parse(line, fields):\n{body}", "solution/old.py": ""}
    assert hints(tmp_path / "moved", fenced(body), files | moved) == []
